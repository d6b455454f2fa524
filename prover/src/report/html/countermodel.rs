//! A theory's countermodel: its quorums, and a table of truth values for each stage.

use std::collections::HashMap;
use std::fmt;

use murphy_formats::text::escape;
use serde_json::Value;

use super::text::Text;
use crate::theory::Countermodel;

/// Each atom, with its value at each point.
type Table<'a> = Vec<(String, Vec<&'a str>)>;

pub fn write(page: &mut fmt::Formatter, countermodel: &Countermodel) -> fmt::Result {
    let (stage, point, failing) = countermodel.failure();
    let property: String = escape(countermodel.property());
    writeln!(
        page,
        r#"<section class="card"><h2>{} is f at {}</h2>"#,
        Text(&property),
        Text(&countermodel.place())
    )?;
    writeln!(
        page,
        r#"<p>Every axiom is valid here. <span class="truth t">t</span> is true, <span class="truth b">b</span> both, and <span class="truth f">f</span> false.</p>"#
    )?;
    writeln!(page, r#"<h3>Quorums</h3><p class="quorums">"#)?;
    for quorum in countermodel.quorums() {
        let class: &str = if quorum == failing { "bad" } else { "" };
        writeln!(
            page,
            r#"<span class="{class}">{{{}}}</span>"#,
            Text(&escape(&quorum.join(", ")))
        )?;
    }
    writeln!(page, r#"</p><div class="stages">"#)?;
    let json: Value = countermodel.json();
    for (number, table) in tables(&json, countermodel.stages()).iter().enumerate() {
        write!(page, "<table><caption>Stage {number}</caption><tr><td></td>")?;
        for name in countermodel.points() {
            let class: &str = if (number, name.as_str()) == (stage, point) { "bad" } else { "" };
            write!(page, r#"<th class="{class}">{}</th>"#, Text(&escape(name)))?;
        }
        for (atom, truths) in table {
            write!(page, "</tr>\n<tr><th>{}</th>", Text(&escape(atom)))?;
            truths.iter().try_for_each(|truth| {
                write!(page, r#"<td class="truth {0}">{0}</td>"#, Text(truth))
            })?;
        }
        writeln!(page, "</tr></table>")?;
    }
    writeln!(page, "</div></section>")
}

fn tables(json: &Value, stages: usize) -> Vec<Table<'_>> {
    let mut tables: Vec<Table> = vec![Vec::new(); stages];
    let mut rows: HashMap<(usize, String), usize> = HashMap::new();
    for cell in json["valuation"].as_array().into_iter().flatten() {
        let arguments: Vec<&str> =
            cell["args"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let mut atom: String = cell["predicate"].as_str().unwrap_or_default().into();
        if !arguments.is_empty() {
            atom += &format!("({})", arguments.join(", "));
        }
        let stage = cell["time"].as_u64().unwrap_or_default() as usize;
        let table: &mut Table = &mut tables[stage];
        let row: usize = *rows.entry((stage, atom.clone())).or_insert(table.len());
        if row == table.len() {
            table.push((atom, Vec::new()));
        }
        table[row].1.extend(cell["value"].as_str());
    }
    tables
}
