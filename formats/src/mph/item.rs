//! Declarations: at top level, and in a group.

use super::parser::Parser;
use super::tree::{
    Bound, Fairness, File, Function, Group, GroupKind, Item, Member, NamedExpr, Param, Progress,
    ProgressKind, PropertyKind, Storage, Variant, Visibility,
};
use crate::cursor::Parsed;
use crate::manifest::Network;
use crate::text::SourceError;

/// The keywords that begin a file.
pub const HEADERS: &[&str] = &["protocol", "strands", "library"];

/// The keywords that begin a declaration at top level.
const IN_ANY_FILE: &[&str] = &[
    "const",
    "type",
    "struct",
    "enum",
    "fn",
    "invariant",
    "settled",
    "reachable",
    "eventually",
    "stabilizes",
    "possible",
    "timely",
    "use",
];
const IN_A_PROTOCOL: &[&str] = &["message", "node", "reliable", "monitor", "network", "bounds"];
const IN_A_LIBRARY: &[&str] = &["message", "monitor"];
const IN_A_STRANDS_FILE: &[&str] = &["shared", "strand"];

/// The keywords that begin a member of a group, and the brace that may come instead.
fn in_group(kind: GroupKind) -> &'static [&'static str] {
    match kind {
        GroupKind::Strand => &["local", "step", "}"],
        GroupKind::Monitor => &["ghost", "on", "fn", "}"],
        GroupKind::Node | GroupKind::ReliableNode => &[
            "stable", "volatile", "ghost", "on", "timer", "idle", "action", "fair", "strong",
            "ensure", "fn", "}",
        ],
    }
}

/// The top level. Each production but the first two begins after its keyword.
impl Parser<'_> {
    pub fn file(&mut self) -> Parsed<File> {
        let header = self.one_of(HEADERS)?;
        let (strands, library) = (header == "strands", header == "library");
        let title = self.string()?;
        self.expect(";")?;
        let own_keywords = match header {
            "strands" => IN_A_STRANDS_FILE,
            "library" => IN_A_LIBRARY,
            _ => IN_A_PROTOCOL,
        };
        let keywords = [IN_ANY_FILE, own_keywords].concat();
        let mut items = Vec::new();
        while !self.at_end() {
            items.push(self.item(&keywords)?);
        }
        Ok(File { strands, library, title, items, visibility: Visibility::default() })
    }

    fn item(&mut self, keywords: &[&str]) -> Parsed<Item> {
        let at = self.next.at;
        match self.one_of(keywords)? {
            "use" => self.used_file(),
            "const" => self.constant(),
            "type" => self.alias(),
            "struct" => {
                Ok(Item::Struct { name: self.name()?, fields: self.list("{", Self::param, "}")? })
            }
            "enum" => {
                Ok(Item::Enum { name: self.name()?, variants: self.list("{", Self::variant, "}")? })
            }
            "fn" => self.function().map(Item::Function),
            "invariant" => self.property(PropertyKind::Invariant),
            "settled" => self.property(PropertyKind::Settled),
            "reachable" => self.property(PropertyKind::Reachable),
            "eventually" => self.progress(ProgressKind::Eventually, false),
            "stabilizes" => self.progress(ProgressKind::Stabilizes, false),
            "possible" => self.progress(ProgressKind::Possible, false),
            "timely" => match self.one_of(&["eventually", "stabilizes"])? {
                "eventually" => self.progress(ProgressKind::Eventually, true),
                _ => self.progress(ProgressKind::Stabilizes, true),
            },
            "message" => self.message(),
            "node" => self.group(GroupKind::Node),
            "reliable" => self.following("node", |this| this.group(GroupKind::ReliableNode)),
            "monitor" => self.group(GroupKind::Monitor),
            "network" => Ok(Item::Network { at, network: self.network()? }),
            "bounds" => Ok(Item::Bounds { at, bounds: self.list("{", Self::bound, "}")? }),
            "shared" => self.shared(),
            "strand" => self.group(GroupKind::Strand),
            other => unreachable!("`{other}` is in no list of keywords"),
        }
    }

    fn used_file(&mut self) -> Parsed<Item> {
        let at = self.next.at;
        let path = self.string()?;
        self.expect(";")?;
        Ok(Item::Use { at, path })
    }

    fn constant(&mut self) -> Parsed<Item> {
        let name = self.name()?;
        let declared = self.maybe(":", Self::type_)?;
        let value = self.following("=", Self::expression)?;
        self.expect(";")?;
        Ok(Item::Const { name, declared, value })
    }

    fn alias(&mut self) -> Parsed<Item> {
        let name = self.name()?;
        let aliased = self.following("=", Self::type_)?;
        self.expect(";")?;
        Ok(Item::Type { name, aliased })
    }

    fn property(&mut self, kind: PropertyKind) -> Parsed<Item> {
        let name = self.name()?;
        let condition = self.following(":", Self::expression)?;
        self.expect(";")?;
        Ok(Item::Property { kind, name, condition })
    }

    fn progress(&mut self, kind: ProgressKind, timely: bool) -> Parsed<Item> {
        let name = self.name()?;
        let ranges = self.arguments(Self::named_range)?;
        let first = self.following(":", Self::expression)?;
        if kind == ProgressKind::Stabilizes && self.peek(0) == "~>" {
            return Err(SourceError::new(self.next.at, "a `stabilizes` has no trigger"));
        }
        let (trigger, goal) = match self.maybe("~>", Self::expression)? {
            Some(goal) => (Some(first), goal),
            None => (None, first),
        };
        self.expect(";")?;
        Ok(Item::Progress(Progress { timely, kind, name, ranges, trigger, goal }))
    }

    fn message(&mut self) -> Parsed<Item> {
        let name = self.name()?;
        let params = self.arguments(Self::param)?;
        self.expect(";")?;
        Ok(Item::Message { name, params })
    }

    fn network(&mut self) -> Parsed<Network> {
        let network = match self.one_of(&["unordered", "fifo", "persistent"])? {
            "unordered" => Network::Unordered,
            "fifo" => Network::Fifo,
            _ => Network::Persistent,
        };
        self.expect(";")?;
        Ok(network)
    }

    fn shared(&mut self) -> Parsed<Item> {
        let field = self.param()?;
        let initial = self.following("=", Self::expression)?;
        self.expect(";")?;
        Ok(Item::Shared { field, initial })
    }

    fn function(&mut self) -> Parsed<Function> {
        let name = self.name()?;
        let is_generic = self.peek(0) == "<";
        let type_params = if is_generic { self.list("<", Self::name, ">")? } else { Vec::new() };
        let params = self.list("(", Self::param, ")")?;
        let result = self.maybe("->", Self::type_)?;
        Ok(Function { name, type_params, params, result, body: self.block()? })
    }

    fn group(&mut self, kind: GroupKind) -> Parsed<Item> {
        let name = self.name()?;
        let mut group = Group { kind, name, count: None, repeat: None, members: Vec::new() };
        if kind != GroupKind::Monitor && self.eat("[") {
            group.count = Some(self.expression()?);
            self.expect("]")?;
        }
        if kind == GroupKind::Strand {
            group.repeat = self.maybe("repeat", Self::expression)?;
        }
        self.expect("{")?;
        while !self.eat("}") {
            group.members.push(self.member(kind)?);
        }
        Ok(Item::Group(group))
    }
}

/// The items of lists.
impl Parser<'_> {
    fn param(&mut self) -> Parsed<Param> {
        Ok(Param { name: self.name()?, declared: self.following(":", Self::type_)? })
    }

    fn variant(&mut self) -> Parsed<Variant> {
        Ok(Variant { name: self.name()?, types: self.arguments(Self::type_)? })
    }

    fn bound(&mut self) -> Parsed<Bound> {
        let name = self.name()?;
        self.expect(":")?;
        let limit = if self.eat("unlimited") { None } else { Some(self.expression()?) };
        Ok(Bound { name, limit })
    }

    fn named_range(&mut self) -> Parsed<NamedExpr> {
        Ok(NamedExpr { name: self.name()?, value: self.following("in", Self::expression)? })
    }
}

/// The members of a group. Each production but the first begins after its keyword.
impl Parser<'_> {
    fn member(&mut self, kind: GroupKind) -> Parsed<Member> {
        match self.one_of(in_group(kind))? {
            "stable" => self.field(Storage::Stable),
            "volatile" => self.field(Storage::Volatile),
            "ghost" => self.field(Storage::Ghost),
            "local" => self.field(Storage::Local),
            "on" => self.handler(kind),
            "timer" => self.timer(false),
            "idle" => self.following("timer", |this| this.timer(true)),
            "action" => self.action(None),
            "fair" => self.following("action", |this| this.action(Some(Fairness::Weak))),
            "strong" => self.following("action", |this| this.action(Some(Fairness::Strong))),
            "ensure" => self.ensure(),
            "fn" => self.function().map(Member::Function),
            "step" => Ok(Member::Step { name: self.name()?, body: self.block()? }),
            other => unreachable!("`{other}` has ended the group"),
        }
    }

    fn field(&mut self, storage: Storage) -> Parsed<Member> {
        let field = self.param()?;
        let initial = self.following("=", Self::expression)?;
        self.expect(";")?;
        Ok(Member::Field { storage, field, initial })
    }

    fn handler(&mut self, kind: GroupKind) -> Parsed<Member> {
        let is_for_message = !matches!(self.peek(0), "start" | "restart");
        if kind == GroupKind::Monitor && !is_for_message {
            return self.expected("a message");
        }
        let name = self.name()?;
        let patterns = if is_for_message { self.arguments(Self::pattern)? } else { Vec::new() };
        if self.peek(0) == "when" && (kind == GroupKind::Monitor || !is_for_message) {
            return self.expected("`{` (only a node's handler of a message has a guard)");
        }
        let guard = self.maybe("when", Self::expression)?;
        Ok(Member::On { name, patterns, guard, body: self.block()? })
    }

    fn ensure(&mut self) -> Parsed<Member> {
        let name = self.name()?;
        let condition = self.following(":", Self::expression)?;
        self.expect(";")?;
        Ok(Member::Ensure { name, condition })
    }

    fn timer(&mut self, idle: bool) -> Parsed<Member> {
        let name = self.name()?;
        let params = self.arguments(Self::param)?;
        Ok(Member::Timer { idle, name, params, body: self.block()? })
    }

    fn action(&mut self, fairness: Option<Fairness>) -> Parsed<Member> {
        let name = self.name()?;
        let ranges = self.arguments(Self::named_range)?;
        let guard = self.maybe("when", Self::expression)?;
        Ok(Member::Action { fairness, name, ranges, guard, body: self.block()? })
    }
}
