//! A sequence diagram in SVG: a lane for each node or strand, and a row for each event.
//!
//! A message is an arrow from the row in which it was sent to the row in which it arrives.

use std::collections::HashMap;
use std::fmt;

use murphy_checker::semantics::cluster::{Cluster, InFlight, Partition};
use murphy_checker::semantics::mph::Model;
use murphy_formats::ids::PartId;

use super::text::Text;
use crate::model::timeline::Explanation;
use crate::model::timeline::phrase::{lane_names, lanes, start_line, verb};
use crate::model::timeline::{Replay, ReplayedEvent};
use crate::report::account::Telling;
use crate::report::narration;
use crate::walk::EventKind;

const ROW: i64 = 42;
/// Above the row of the initial state.
const TOP: i64 = 54;
/// The room for the events' numbers.
const GUTTER: i64 = 36;
/// The lanes share this width, if each then has enough.
const WIDTH: i64 = 650;
const NARROWEST_LANE: i64 = 124;
/// The panel beside the diagram has the rest of a longer label.
const WIDEST_LABEL: i64 = 240;
/// Of the font of labels, roughly.
const CHARACTER: i64 = 7;

#[derive(Clone, Copy)]
struct Point {
    x: i64,
    y: i64,
}

struct Diagram<'a> {
    replay: &'a Replay<'a>,
    lane: i64,
    width: i64,
}

/// Where an event at a node is drawn, and where its message's arrow starts.
#[derive(Clone, Copy)]
struct Spot {
    at: Point,
    origin: Option<Point>,
}

fn row(step: usize) -> i64 {
    TOP + ROW * step as i64
}

pub fn write(
    page: &mut fmt::Formatter,
    explanation: &Explanation,
    telling: Option<Telling>,
) -> fmt::Result {
    let replay: &Replay = &explanation.replay;
    let count: i64 = lanes(replay.model).len().max(1) as i64;
    let longest = lane_names(replay.model).iter().map(String::len).max().unwrap_or(0) as i64;
    let lane: i64 = (WIDTH / count).max(NARROWEST_LANE).max(longest * (CHARACTER + 1) + 28);
    let diagram = Diagram { replay, lane, width: GUTTER + lane * count };
    let last: usize = replay.events.len();
    let sequel: Option<String> = telling.and_then(|telling| telling.sequel());
    let first_verdict: usize = last + 1 + usize::from(sequel.is_some());
    let rows: usize = first_verdict + explanation.evaluations.len();
    let (width, height) = (diagram.width, row(rows - 1) + ROW / 2 + 4);
    writeln!(
        page,
        r#"<svg viewBox="0 0 {width} {height}" style="max-width: {width}px; min-width: calc({width}px * 0.8)" role="img" aria-label="Sequence diagram">"#
    )?;
    if let Some((telling, sequel)) = telling.zip(sequel) {
        diagram.write_sequel(page, telling.account.way_in, &sequel)?;
    }
    diagram.write_lanes(page)?;
    // The arrows come first, so that none is drawn over a label.
    let spots: Vec<Option<Spot>> = diagram.spots();
    for (step, (replayed, spot)) in (1..).zip(replay.events.iter().zip(&spots)) {
        if let Some(Spot { at, origin: Some(origin) }) = *spot {
            write!(page, r#"<g class="arrow {}" data-step="{step}">"#, verb(replayed.phrase.kind))?;
            write_arrow(page, origin, at)?;
            writeln!(page, "</g>")?;
        }
    }
    writeln!(page, r#"<g class="event" data-step="0">"#)?;
    diagram.write_band(page, 0, "row", "The initial state")?;
    if let Some(line) = start_line(&replay.choices) {
        diagram.write_caption(page, 0, &line)?;
    }
    for InFlight { message, .. } in &replay.opening.flight {
        write!(
            page,
            r#"<circle class="mark" cx="{}" cy="{}" r="3"/>"#,
            diagram.column(message.sender.0),
            row(0)
        )?;
    }
    writeln!(page, "</g>")?;
    for (step, (replayed, spot)) in (1..).zip(replay.events.iter().zip(spots)) {
        diagram.write_event(page, step, replayed, spot)?;
    }
    for (step, evaluation) in (first_verdict..).zip(&explanation.evaluations) {
        let fate: &str = narration::fate(evaluation);
        diagram.write_band(page, step, fate, "")?;
        diagram.write_caption(page, step, &narration::verdict(explanation, evaluation))?;
    }
    writeln!(page, "</svg>")
}

impl Diagram<'_> {
    fn column(&self, lane: u32) -> i64 {
        GUTTER + self.lane * i64::from(lane) + self.lane / 2
    }

    /// The spot of each event that happens at a node.
    fn spots(&self) -> Vec<Option<Spot>> {
        let opening = self.replay.opening.flight.iter();
        let mut origins: HashMap<u64, Point> = opening
            .map(|InFlight { id, message }| {
                (*id, Point { x: self.column(message.sender.0), y: row(0) })
            })
            .collect();
        let spot = |(step, replayed): (usize, &ReplayedEvent)| {
            let mut at = Point { x: self.column(replayed.phrase.at?), y: row(step) };
            let origin: Option<Point> = replayed.phrase.id.and_then(|id| origins.get(&id).copied());
            // What befalls a message on its way is drawn short of its recipient.
            if let Some(origin) = origin.filter(|_| replayed.phrase.kind != EventKind::Deliver) {
                at.x += if origin.x < at.x { -self.lane / 3 } else { self.lane / 3 };
            }
            origins.extend(replayed.sent.iter().map(|InFlight { id, .. }| (*id, at)));
            Some(Spot { at, origin })
        };
        (1..).zip(&self.replay.events).map(spot).collect()
    }

    /// Each lane, row by row: broken while its node is down, and tinted by its side of a partition.
    fn write_lanes(&self, page: &mut fmt::Formatter) -> fmt::Result {
        for (number, name) in (0..).zip(lane_names(self.replay.model)) {
            let x: i64 = self.column(number);
            let wide: i64 = self.lane - 16;
            let left: i64 = x - wide / 2;
            write!(
                page,
                r#"<rect class="head" x="{left}" y="4" width="{wide}" height="26" rx="6"/>"#
            )?;
            writeln!(page, r#"<text class="name" x="{x}" y="21">{}</text>"#, Text(&name))?;
            writeln!(page, r#"<path class="lane" d="M{x} 30V{}"/>"#, row(0))?;
            for step in 0..=self.replay.events.len() {
                let state: &Cluster = self.replay.state(step);
                let y: i64 = row(step);
                let tall: i64 = if step == self.replay.events.len() { ROW / 2 } else { ROW };
                if let Some(side) = side_of(state, number) {
                    let size = format!(r#"width="{wide}" height="{tall}""#);
                    write!(page, r#"<rect class="side {side}" x="{left}" y="{y}" {size}/>"#)?;
                }
                let is_up = self.replay.model.strands || Model::is_up(&state.parts[PartId(number)]);
                let class: &str = if is_up { "lane" } else { "lane down" };
                write!(page, r#"<path class="{class}" d="M{x} {y}v{tall}"/>"#)?;
            }
        }
        Ok(())
    }

    fn write_band(
        &self,
        page: &mut fmt::Formatter,
        step: usize,
        class: &str,
        title: &str,
    ) -> fmt::Result {
        let (y, width) = (row(step) - ROW / 2 + 3, self.width);
        writeln!(
            page,
            r#"<rect class="{class}" y="{y}" width="{width}" height="{}" rx="6"><title>{}</title></rect>"#,
            ROW - 6,
            Text(title)
        )
    }

    /// A frame around the events after the `way_in`, and a last row that says what becomes of them.
    fn write_sequel(&self, page: &mut fmt::Formatter, way_in: usize, text: &str) -> fmt::Result {
        let after_last: usize = self.replay.events.len() + 1;
        let (top, width) = (row(way_in + 1) - ROW / 2 + 1, self.width - 2);
        let height: i64 = row(after_last) + ROW / 2 - 2 - top;
        writeln!(
            page,
            r#"<g class="sequel"><rect x="1" y="{top}" width="{width}" height="{height}" rx="6"/>"#
        )?;
        self.write_caption(page, after_last, text)?;
        writeln!(page, "</g>")
    }

    /// Text across all the lanes.
    fn write_caption(&self, page: &mut fmt::Formatter, step: usize, text: &str) -> fmt::Result {
        let text: String = shortened(text, self.width - 2 * GUTTER);
        writeln!(
            page,
            r#"<text class="caption" x="{}" y="{}">{}</text>"#,
            (self.width + GUTTER) / 2,
            row(step) + 4,
            Text(&text)
        )
    }

    fn write_event(
        &self,
        page: &mut fmt::Formatter,
        step: usize,
        replayed: &ReplayedEvent,
        spot: Option<Spot>,
    ) -> fmt::Result {
        let (phrase, y) = (&replayed.phrase, row(step));
        let (verb, what) = (verb(phrase.kind), phrase.what.as_deref().unwrap_or_default());
        writeln!(page, r#"<g class="event {verb}" data-step="{step}">"#)?;
        self.write_band(page, step, "row", &phrase.display(self.replay.model).to_string())?;
        writeln!(page, r#"<text class="number" x="{}" y="{}">{step}</text>"#, GUTTER - 10, y + 4)?;
        let Some(Spot { at, origin }) = spot else {
            write!(page, r#"<path class="rule" d="M{GUTTER} {y}H{}"/>"#, self.width)?;
            self.write_caption(page, step, &format!("{verb} {what}"))?;
            return writeln!(page, "</g>");
        };
        write_mark(page, phrase.kind, at)?;
        let mut label: String = match phrase.kind {
            EventKind::Deliver | EventKind::Act | EventKind::Step => what.into(),
            _ => format!("{verb} {what}"),
        };
        if phrase.crashing {
            write_mark(page, EventKind::Crash, at)?;
            label = format!("crash during {label}");
        }
        self.write_label(page, &label, at, origin, !replayed.sent.is_empty())?;
        writeln!(page, "</g>")
    }

    /// Places the label of an event `at` a point, clear of the arrow from `origin` and of any that leave.
    fn write_label(
        &self,
        page: &mut fmt::Formatter,
        label: &str,
        at: Point,
        origin: Option<Point>,
        sends: bool,
    ) -> fmt::Result {
        let label: String = shortened(label, WIDEST_LABEL);
        // The label goes on the side that the arrow does not come from, if it has room there.
        let (left, right) = (at.x - GUTTER - 14, self.width - at.x - 14);
        let needed: i64 = (label.chars().count() as i64 * CHARACTER).min(left.max(right));
        let prefers_left: bool = origin.is_some_and(|origin| origin.x > at.x);
        let is_left: bool = if prefers_left { left >= needed } else { right < needed };
        // It stands below an arrow that arrives on its side, and above those that leave.
        let is_crossed: bool =
            origin.is_some_and(|origin| origin.x != at.x && is_left == (origin.x < at.x));
        let drop: i64 = if is_crossed {
            17
        } else if sends {
            -5
        } else {
            4
        };
        let (anchor, x, room) =
            if is_left { ("end", at.x - 14, left) } else { ("start", at.x + 14, right) };
        write!(
            page,
            r#"<text class="label" text-anchor="{anchor}" x="{x}" y="{}">{}</text>"#,
            at.y + drop,
            Text(&shortened(&label, room))
        )
    }
}

/// The class of the side of the partition that a node is on, if it is on one.
fn side_of(state: &Cluster, node: u32) -> Option<&'static str> {
    let Partition { first, second } = state.partition.as_ref()?;
    let sides = [("first", first), ("second", second)];
    sides.into_iter().find(|(_, nodes)| nodes.contains(&node)).map(|(class, _)| class)
}

fn write_arrow(page: &mut fmt::Formatter, from: Point, to: Point) -> fmt::Result {
    // A message to its own sender bows out, so as not to hide in the lane.
    let bend = if from.x == to.x { Point { x: to.x - 44, y: (from.y + to.y) / 2 } } else { from };
    let angle: f64 = ((to.y - bend.y) as f64).atan2((to.x - bend.x) as f64).to_degrees();
    write!(
        page,
        r#"<path class="message" d="M{} {}Q{} {} {} {}"/>"#,
        from.x, from.y, bend.x, bend.y, to.x, to.y
    )?;
    writeln!(
        page,
        r#"<path class="tip" d="M-5 0l-10-4v8z" transform="translate({} {}) rotate({angle:.0})"/>"#,
        to.x, to.y
    )
}

fn write_mark(page: &mut fmt::Formatter, kind: EventKind, Point { x, y }: Point) -> fmt::Result {
    let (class, shape) = match kind {
        EventKind::Crash | EventKind::Drop => ("cross", "m-7-7l14 14m0-14l-14 14"),
        EventKind::Restart => ("mark", "m0-8l8 14h-16z"),
        EventKind::FireTimer => ("hollow", "m0-8a8 8 0 1 0 .01 0m0 3v5h4"),
        EventKind::Duplicate => ("hollow", "m-6-6h9v9h-9zm3 3h9v9h-9z"),
        EventKind::Act => ("mark", "m0-7l7 7l-7 7l-7-7z"),
        _ => ("mark", "m0-5a5 5 0 1 0 .01 0"),
    };
    writeln!(page, r#"<path class="{class}" d="M{x} {y}{shape}"/>"#)
}

fn shortened(text: &str, room: i64) -> String {
    let most = (room / CHARACTER).max(2) as usize;
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}
