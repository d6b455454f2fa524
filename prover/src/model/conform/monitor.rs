//! A log as a monitor, in a file that uses the model.
//!
//! The lines are constants, and the monitor keeps only its position in each stream. No text of the
//! log reaches the source: its values are written from the model's own names and numbers.

use std::collections::BTreeSet;

use murphy_checker::semantics::mph::{Compound, MessageKind, Model, Type, TypeId, Value};
use murphy_formats::manifest::{Goal, ModelQuestion, Subject};
use murphy_formats::mph::{self, Item};
use murphy_formats::{codec, text};

use super::log::{Line, Log};
use crate::Error;
use crate::walk::show;

/// The lines in one constant. The interpreter limits the steps of each.
const PAGE: usize = 1000;

/// The questions about one log and one model.
pub struct Monitor {
    /// The generated file with the model's, and the model's overrides.
    subject: Subject,
    through: String,
    spare: String,
    property: String,
    full_score: u64,
}

impl Monitor {
    pub fn new(model: &Model, log: &Log) -> Result<Self, Error> {
        let source: &str = &model.subject.source;
        let files = mph::files(source);
        let mut used = String::from("model.mph");
        while files.iter().any(|file| file.name == Some(used.as_str())) {
            used.insert(0, '_');
        }
        let words = files.iter().flat_map(|file| mph::tokens(file.text).unwrap_or_default());
        let mut names = Names(words.map(|token| token.text.into()).collect());
        let writer = Writer::new(model, log, &mut names);
        let own: String = writer.file(&used, &mut names);
        require_built_ins(source, &own)?;

        let source: String = own + &mph::heading(&used) + source;
        if source.len() > codec::MAX_BYTES - (1 << 20) {
            return Err(Error::Stopped("the log is too long for one certificate".into()));
        }
        let Writer { through, spare, property, .. } = writer;
        let subject = Subject { source, ..model.subject.clone() };
        Ok(Self { subject, through, spare, property, full_score: log.full_score() })
    }

    /// The question whether some timeline has a score of at least `through`.
    ///
    /// A model with no initial state is rejected, so where every start strays from the log, `spare`
    /// must let its emissions pass. No value of that changes the answer.
    pub fn question(&self, through: u64, spare: u64) -> ModelQuestion {
        let mut subject: Subject = self.subject.clone();
        if through != self.full_score {
            subject.constants.push((self.through.clone(), through.to_string()));
        }
        if spare != 0 {
            subject.constants.push((self.spare.clone(), spare.to_string()));
        }
        subject.constants.sort();
        ModelQuestion { subject, after: Vec::new(), goal: Goal::Reach(self.property.clone()) }
    }

    /// The score that `asked` is about, if it is one of these questions.
    pub fn score_in(&self, asked: &ModelQuestion) -> Option<u64> {
        // Most questions are about other logs, and must not cost a copy of the source.
        if asked.subject.source != self.subject.source {
            return None;
        }
        let number = |name: &String| {
            let (_, given) = asked.subject.constants.iter().find(|(other, _)| other == name)?;
            given.parse::<u64>().ok()
        };
        let through: u64 = number(&self.through).unwrap_or(self.full_score);
        let own: ModelQuestion = self.question(through, number(&self.spare).unwrap_or(0));
        (own == *asked && through <= self.full_score).then_some(through)
    }

    /// What a question that is none of these is about.
    pub fn difference(&self, asked: &ModelQuestion) -> &'static str {
        let [ours, theirs] = [&self.subject, &asked.subject].map(|it| mph::files(&it.source));
        if ours[1..].iter().map(|it| it.text).ne(theirs[1..].iter().map(|it| it.text)) {
            "another model, or no log"
        } else if ours[0].text != theirs[0].text {
            "another log, or this one read with other options"
        } else {
            "other constants, bounds or network, or another question"
        }
    }
}

/// The generated file could not call a built-in function that the model has replaced.
fn require_built_ins(source: &str, own: &str) -> Result<(), Error> {
    let file = mph::parse(source).map_err(|error| mph::placed(&error, source))?;
    for item in &file.items {
        if let Item::Function(mph::Function { name, .. }) | Item::Struct { name, .. } = item
            && ["set", "map"].contains(&name.text.as_str())
            && [' ', '(', '['].iter().any(|before| own.contains(&format!("{before}{}(", name.text)))
        {
            let name: String = text::escape(&name.text);
            return Err(Error::Invalid(format!(
                "the model declares its own `{name}`, and the log's values need the built-in one; \
                 rename it"
            )));
        }
    }
    Ok(())
}

/// The words that are in use.
struct Names(BTreeSet<String>);

impl Names {
    fn fresh(&mut self, wanted: &str) -> String {
        let mut name = String::from(wanted);
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// How often the lines of one kind give an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Given {
    Never,
    Sometimes,
    Always,
}

struct Writer<'a> {
    model: &'a Model,
    log: &'a Log,
    /// For each observed kind, ascending, how its arguments are given.
    kinds: Vec<(MessageKind, Vec<Given>)>,
    through: String,
    spare: String,
    property: String,
    line: String,
    end: String,
    pages: String,
    stream: String,
    stream_of: String,
    upcoming: String,
    see: String,
    matches: String,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, log: &'a Log, names: &mut Names) -> Self {
        let given = |kind: MessageKind, position: usize| {
            let lines = log.streams.iter().flatten().filter(|line| line.kind == kind);
            let mut gives = lines.map(|line| line.arguments[position].is_some());
            match (gives.clone().any(|it| it), gives.all(|it| it)) {
                (false, _) => Given::Never,
                (true, false) => Given::Sometimes,
                (true, true) => Given::Always,
            }
        };
        let of_kind = |&kind: &MessageKind| {
            (kind, (0..model.messages[kind].params.len()).map(|at| given(kind, at)).collect())
        };
        Self {
            model,
            log,
            kinds: log.observed.iter().map(of_kind).collect(),
            through: names.fresh("THROUGH"),
            spare: names.fresh("SPARE"),
            property: names.fresh("Explained"),
            line: names.fresh("Line"),
            end: names.fresh("End"),
            pages: names.fresh("PAGES"),
            stream: names.fresh("stream"),
            stream_of: names.fresh("stream_of"),
            upcoming: names.fresh("upcoming"),
            see: names.fresh("see"),
            matches: names.fresh("matches"),
        }
    }

    /// The monitor's last field is `explained`, which [`refute`](super::refute) relies on.
    fn file(&self, used: &str, names: &mut Names) -> String {
        let Self { log, through, spare, property, line, end, pages, .. } = self;
        let Self { stream, stream_of, upcoming, see, matches, .. } = self;
        let [monitor, next, missed, explained, logger] =
            ["Log", "next", "missed", "explained", "logger"].map(|name| names.fresh(name));
        let (length, full_score) = (log.length, log.full_score());
        let variants: String = self.kinds.iter().map(|it| self.variant(it.0, &it.1)).collect();
        let handlers: String =
            self.kinds.iter().map(|it| self.handler(it.0, &it.1, &logger, names)).collect();
        let streams: String = self.streams(&logger);
        let lengths = log.streams.iter().map(|lines| lines.len() + 1);
        let starts: Vec<usize> =
            lengths.scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))).collect();
        let open_end: String = if log.is_open_ended {
            format!("\n        if {upcoming}({stream}) is {line}::{end} {{ return; }}")
        } else {
            String::new()
        };
        let constants: String = self.constants(names);
        format!(
            r#"// A log, as a monitor of the model that this file uses. `murphy conform` wrote it.
protocol "a log";

use "{used}";

// How many lines to explain. One more than there are means that nothing may follow the last.
const {through} = {full_score};
// How many emissions may stray from the log. Once one has, no further line is explained.
const {spare} = 0;

// A line has the node that emits, and the arguments that the log gives.
enum {line} {{
    {end},
{variants}}}

monitor {monitor} {{
    // Order counts only within a stream. This is the position of each one's next line.
    ghost {next}: Seq<int> = {starts:?};
    ghost {missed}: int = 0;
    ghost {explained}: int = 0;

    // A node that is not logged has none.
    fn {stream_of}({logger}: node) -> Option<int> {{{streams}
    }}

    fn {upcoming}({stream}: int) -> {line} {{
        {pages}[{next}[{stream}] / {PAGE}][{next}[{stream}] % {PAGE}]
    }}

    fn {see}({stream}: int, {matches}: bool) {{
        if {explained} >= {through} {{ return; }}{open_end}
        if {matches} && {missed} == 0 {{
            {next}[{stream}] += 1;
            {explained} += 1;
        }} else {{
            {missed} += 1;
            assume {missed} <= {spare};
        }}
    }}
{handlers}}}

reachable {property}:
    {monitor}.{explained} >= {through} || {monitor}.{explained} == {length} && {monitor}.{missed} == 0;

// The streams, one after another.
{constants}"#
        )
    }

    /// The body of the function that gives a node's stream.
    fn streams(&self, logger: &str) -> String {
        let mut body = String::new();
        for (node, stream) in self.model.nodes.iter().zip(&self.log.stream_of) {
            if *stream != Some(0) {
                let node: String = show::value(self.model, &Value::Node(node.id));
                body += &format!("\n        if {logger} == {node} {{ return {stream:?}; }}");
            }
        }
        body + "\n        Some(0)"
    }

    fn variant(&self, kind: MessageKind, given: &[Given]) -> String {
        let signature = &self.model.messages[kind];
        let mut types = String::from("node");
        for (&declared, given) in signature.types.iter().zip(given) {
            match given {
                Given::Never => {}
                Given::Sometimes => types += &format!(", Option<{}>", self.shape(declared)),
                Given::Always => types += &format!(", {}", self.shape(declared)),
            }
        }
        format!("    {}({types}),\n", signature.name)
    }

    /// A type without its ranges, roles and lengths, which the log's values are known to fit.
    fn shape(&self, declared: TypeId) -> String {
        match &self.model.types[declared] {
            Type::Any => unreachable!("only a function has type parameters"),
            Type::Bool => "bool".into(),
            Type::Int | Type::Range { .. } => "int".into(),
            Type::Node | Type::Role(_) => "node".into(),
            Type::Struct(signature) => signature.name.clone(),
            Type::Enum { name, .. } => name.clone(),
            Type::Items { compound, types, .. } => {
                let items: Vec<String> = types.iter().map(|&item| self.shape(item)).collect();
                let items: String = items.join(", ");
                match compound {
                    Compound::Option => format!("Option<{items}>"),
                    Compound::Seq => format!("Seq<{items}>"),
                    Compound::Set => format!("Set<{items}>"),
                    Compound::Map => format!("Map<{items}>"),
                    Compound::Tuple | Compound::Record { .. } | Compound::Timer(_) => {
                        format!("({items},)")
                    }
                }
            }
        }
    }

    fn handler(
        &self,
        kind: MessageKind,
        given: &[Given],
        logger: &str,
        names: &mut Names,
    ) -> String {
        let Self { line, stream, stream_of, upcoming, see, matches, .. } = self;
        let signature = &self.model.messages[kind];
        let (mut patterns, mut bound) = (Vec::<String>::new(), String::from(logger));
        let mut test = format!("{logger} == sender");
        for (argument, &given) in signature.params.iter().zip(given) {
            if given == Given::Never {
                patterns.push("_".into());
                continue;
            }
            let [emitted, logged] = ["emitted", "logged"]
                .map(|side| names.fresh(&format!("{side}_{}_{argument}", signature.name)));
            bound += &format!(", {logged}");
            test += &format!("\n                    && {emitted} == {logged}");
            if given == Given::Sometimes {
                test += &format!(".unwrap_or({emitted})");
            }
            patterns.push(emitted);
        }
        let name: &str = &signature.name;
        let patterns: String = patterns.join(", ");
        format!(
            "
    on {name}({patterns}) {{
        if let Some({stream}) = {stream_of}(sender) {{
            let {matches} = match {upcoming}({stream}) {{
                {line}::{name}({bound}) => {test},
                _ => false,
            }};
            {see}({stream}, {matches});
        }}
    }}
"
        )
    }

    fn constants(&self, names: &mut Names) -> String {
        let mut items: Vec<String> = Vec::new();
        for lines in &self.log.streams {
            items.extend(lines.iter().map(|line| self.item(line)));
            items.push(format!("    {}::{},\n", self.line, self.end));
        }
        let (mut text, mut pages) = (String::new(), Vec::<String>::new());
        for page in items.chunks(PAGE) {
            let name: String = names.fresh(&format!("PAGE_{}", pages.len()));
            text += &format!("const {name} = [\n{}];\n", page.concat());
            pages.push(name);
        }
        text + &format!("const {} = [{}];\n", self.pages, pages.join(", "))
    }

    fn item(&self, line: &Line) -> String {
        let model: &Model = self.model;
        let (_, given) = &self.kinds[self.kinds.partition_point(|(kind, _)| *kind < line.kind)];
        let mut values: Vec<Value> = vec![Value::Node(model.nodes[line.node].id)];
        for (argument, given) in line.arguments.iter().zip(given) {
            match given {
                Given::Never | Given::Always => values.extend(argument.clone()),
                Given::Sometimes => {
                    values.push(Value::new(Compound::Option, Vec::from_iter(argument.clone())));
                }
            }
        }
        let name: &str = show::message_name(model, line.kind);
        format!("    {}::{},\n", self.line, show::call(model, name, &values))
    }
}
