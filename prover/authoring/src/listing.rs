//! What `murphy list` shows of a model.

use murphy_checker::semantics::mph::{Constant, Fairness, GroupKind, Model};
use murphy_formats::mph::{self, File, Item};

use crate::show;

/// The model's constants, nodes, network, bounds and properties, with the overrides in force.
pub fn listing(model: &Model) -> String {
    let set = |overrides: &[(String, String)], name: &str| -> &str {
        if overrides.iter().any(|(other, _)| other == name) { "  (overridden)" } else { "" }
    };
    let mut text =
        format!("{} \"{}\"\n", if model.strands { "strands" } else { "protocol" }, model.title);
    let mut section = |heading: &str, lines: Vec<String>| text += &section(heading, &lines);
    section("Uses", used_files(&model.subject.source));
    let constants = model.constants.iter().map(|Constant { name, value }| {
        format!("{name} = {}{}", show::value(model, value), set(&model.subject.constants, name))
    });
    section("Constants", constants.collect());
    // The role without a name holds the shared fields.
    let groups = model.roles.iter().filter(|role| !role.name.is_empty()).map(|role| {
        let count = if role.indexed { format!("[{}]", role.numbers.len()) } else { String::new() };
        let note: String = match role.kind {
            GroupKind::Node => String::new(),
            GroupKind::ReliableNode => "  (reliable)".into(),
            GroupKind::Monitor => "  (monitor)".into(),
            GroupKind::Strand if role.length == 1 => "  (1 step)".into(),
            GroupKind::Strand => format!("  ({} steps)", role.length),
        };
        format!("{}{count}{note}", role.name)
    });
    section(if model.strands { "Strands" } else { "Nodes" }, groups.collect());
    if !model.strands {
        let note: &str = if model.subject.network.is_some() { "  (overridden)" } else { "" };
        section("Network", vec![format!("{:?}{note}", model.network).to_lowercase()]);
        let bounds = &model.bounds;
        let budgets =
            bounds.listed_budgets().map(|it| (it.name(), bounds.budgets[it].map(u64::from)));
        let rest =
            [("messages", bounds.messages.map(u64::from)), ("time", Some(bounds.time.into()))];
        let all = [("events", bounds.events)].into_iter().chain(budgets).chain(rest);
        let lines = all.map(|(name, limit)| {
            let limit: String = limit.map_or_else(|| "unlimited".into(), |limit| limit.to_string());
            format!("{name} = {limit}{}", set(&model.subject.bounds, name))
        });
        section("Bounds", lines.collect());
    }
    section("Fair actions", fair_actions(model));
    let properties = (model.properties.iter()).map(|property| match property.ensured_by {
        Some(role) => format!("ensure {}  (in {})", property.name, model.roles[role].name),
        None => format!("{} {}", format!("{:?}", property.kind).to_lowercase(), property.name),
    });
    let progress = model.progress.iter().map(|property| {
        let timely: &str = if property.timely { "timely " } else { "" };
        let note: String = match property.instances.as_slice() {
            [only] if only.is_empty() => String::new(),
            [_] => "  (1 instance)".into(),
            all => format!("  ({} instances)", all.len()),
        };
        format!("{timely}{} {}{note}", property.kind.name(), property.name)
    });
    let built_in = ["invariant NoFailure  (built in)".into()];
    section("Properties", properties.chain(progress).chain(built_in).collect());
    text
}

/// What a library declares, with what it takes from others. `file` is the tree of its `source`, and
/// `needed` is what it names without declaring.
pub fn library_listing(source: &str, file: &File, needed: Vec<String>) -> String {
    let declarations = file.items.iter().filter_map(|item| {
        let (keyword, name) = match item {
            Item::Const { name, .. } => ("const".into(), name),
            Item::Type { name, .. } => ("type".into(), name),
            Item::Struct { name, .. } => ("struct".into(), name),
            Item::Enum { name, .. } => ("enum".into(), name),
            Item::Function(function) => ("fn".into(), &function.name),
            Item::Message { name, .. } => ("message".into(), name),
            Item::Group(group) => ("monitor".into(), &group.name),
            Item::Property { kind, name, .. } => (format!("{kind:?}").to_lowercase(), name),
            Item::Progress(progress) => (progress.kind.name().into(), &progress.name),
            _ => return None,
        };
        Some(format!("{keyword} {}", name.text))
    });
    let mut text = format!("library \"{}\"\n", file.title);
    for (heading, lines) in [
        ("Uses", used_files(source)),
        ("Declarations", declarations.collect()),
        ("Left for its users to declare", needed),
    ] {
        text += &section(heading, &lines);
    }
    text
}

fn used_files(source: &str) -> Vec<String> {
    mph::files(source).iter().filter_map(|file| file.name).map(String::from).collect()
}

fn section(heading: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{heading}\n  {}\n", lines.join("\n  "))
    }
}

/// Such as `strong Memory.Take`.
fn fair_actions(model: &Model) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for role in model.roles.iter().filter(|role| role.kind != GroupKind::Strand) {
        for action in &role.actions {
            let keyword: &str = match action.fairness {
                None => continue,
                Some(Fairness::Weak) => "fair",
                Some(Fairness::Strong) => "strong",
            };
            lines.push(format!("{keyword} {}.{}", role.name, action.name));
        }
    }
    lines
}
