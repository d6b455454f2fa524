//! Declarations and types.

use super::{expression::SUM, *};

const COMMON: &str = "const type struct enum fn invariant settled reachable";

impl<'a> Cursor<'a> {
    pub fn file(&mut self) -> Parsed<File> {
        let strands: bool = self.keyword("protocol strands")? == "strands";
        let mut file = File { strands, title: self.before(Self::string, ";")?, items: Vec::new() };
        let own: &str =
            if strands { "shared strand" } else { "message node reliable monitor network bounds" };
        while !self.peek(0).is_empty() {
            file.items.push(self.item(&format!("{COMMON} {own}"))?);
        }
        Ok(file)
    }

    fn item(&mut self, allowed: &str) -> Parsed<Item> {
        let at: usize = self.next.at;
        let variant: Rule<_> = |this| Ok((this.name()?, this.arguments(Self::type_)?));
        let item = match self.keyword(allowed)? {
            "struct" => return Ok(Item::Struct(self.name()?, self.list("{", Self::param, "}")?)),
            "enum" => return Ok(Item::Enum(self.name()?, self.list("{", variant, "}")?)),
            "fn" => return self.function().map(Item::Function),
            "bounds" => return Ok(Item::Bounds(at, self.list("{", Self::bound, "}")?)),
            "node" => return self.group(GroupKind::Node),
            "reliable" => return self.after("node", |this| this.group(GroupKind::ReliableNode)),
            "monitor" => return self.group(GroupKind::Monitor),
            "strand" => return self.group(GroupKind::Strand),
            "const" => Item::Const(self.name()?, self.maybe(":", Self::type_)?, self.value()?),
            "type" => Item::Type(self.name()?, self.after("=", Self::type_)?),
            "message" => Item::Message(self.name()?, self.arguments(Self::param)?),
            "shared" => Item::Shared(self.param()?, self.value()?),
            "network" => match self.keyword("unordered fifo persistent")? {
                "unordered" => Item::Network(at, Network::Unordered),
                "fifo" => Item::Network(at, Network::Fifo),
                _ => Item::Network(at, Network::Persistent),
            },
            "invariant" => self.property(PropertyKind::Invariant)?,
            "settled" => self.property(PropertyKind::Settled)?,
            _ => self.property(PropertyKind::Reachable)?,
        };
        self.expect(";").map(|()| item)
    }

    pub fn value(&mut self) -> Parsed<Expr> {
        self.after("=", Self::expression)
    }

    fn param(&mut self) -> Parsed<Param> {
        Ok((self.name()?, self.after(":", Self::type_)?))
    }

    fn property(&mut self, kind: PropertyKind) -> Parsed<Item> {
        Ok(Item::Property(kind, self.name()?, self.after(":", Self::expression)?))
    }

    fn bound(&mut self) -> Parsed<(Name, Option<Expr>)> {
        let name: Name = self.before(Self::name, ":")?;
        Ok((name, (!self.eat("unlimited")).then(|| self.expression()).transpose()?))
    }

    fn function(&mut self) -> Parsed<Function> {
        let (name, params) = (self.name()?, self.list("(", Self::param, ")")?);
        Ok(Function { name, params, result: self.maybe("->", Self::type_)?, body: self.block()? })
    }

    fn group(&mut self, kind: GroupKind) -> Parsed<Item> {
        let (name, mut members): (Name, Vec<Member>) = (self.name()?, Vec::new());
        let has_count: bool = kind != GroupKind::Monitor && self.eat("[");
        let count = has_count.then(|| self.before(Self::expression, "]")).transpose()?;
        let repeats: bool = kind == GroupKind::Strand && self.eat("repeat");
        let repeat: Option<Expr> = repeats.then(|| self.expression()).transpose()?;
        self.expect("{")?;
        while !self.eat("}") {
            members.push(self.member(kind)?);
        }
        Ok(Item::Group(Group { kind, name, count, repeat, members }))
    }

    fn member(&mut self, kind: GroupKind) -> Parsed<Member> {
        let word: &str = self.keyword(match kind {
            GroupKind::Strand => "local step }",
            GroupKind::Monitor => "ghost on fn }",
            _ => "stable volatile ghost on timer idle action fn }",
        })?;
        let is_boot: bool = matches!(self.peek(0), "start" | "restart");
        Ok(match word {
            "stable" => self.field(Storage::Stable)?,
            "volatile" => self.field(Storage::Volatile)?,
            "ghost" => self.field(Storage::Ghost)?,
            "local" => self.field(Storage::Local)?,
            "fn" => Member::Function(self.function()?),
            "step" => Member::Step(self.name()?, self.block()?),
            "on" if is_boot && kind == GroupKind::Monitor => return self.expected("a message"),
            "on" if is_boot => Member::On(self.name()?, Vec::new(), self.block()?),
            "on" => Member::On(self.name()?, self.arguments(Self::pattern)?, self.block()?),
            "action" => {
                let range: Rule<_> = |it| Ok((it.name()?, it.after("in", Self::expression)?));
                let (name, ranges) = (self.name()?, self.arguments(range)?);
                let guard: Option<Expr> = self.maybe("when", Self::expression)?;
                Member::Action { name, ranges, guard, body: self.block()? }
            }
            _ => {
                let idle: bool = word == "idle";
                let name: Name = if idle { self.after("timer", Self::name) } else { self.name() }?;
                let params: Vec<Param> = self.arguments(Self::param)?;
                Member::Timer { idle, name, params, body: self.block()? }
            }
        })
    }

    fn field(&mut self, storage: Storage) -> Parsed<Member> {
        Ok(Member::Field(storage, self.param()?, self.before(Self::value, ";")?))
    }

    pub fn type_(&mut self) -> Parsed<Type> {
        self.nested(|this| match this.peek(0) {
            _ if this.peek(1) == "<" => this.generic(),
            _ if this.opens_a_sum() => this.range(),
            _ if this.at_name() => this.name().map(Type::Named),
            _ if this.eat("(") => this.tuple(Self::type_, |_, all| Type::Tuple(all)),
            _ if this.eat("[") => {
                let item: Type = this.before(Self::type_, ";")?;
                Ok(Type::Array(item.into(), this.before(Self::expression, "]")?.into()))
            }
            "-" | "if" | "match" => this.range(),
            _ => this.expected("a type"),
        })
    }

    /// Whether what follows the next word or bracketed group shows it to begin a range's bound.
    /// A token is scanned once for each bracket around it, which the nesting limit bounds.
    fn opens_a_sum(&self) -> bool {
        let mut open: usize = 0;
        let closes = |skip: &usize| {
            open += usize::from(matches!(self.peek(*skip), "(" | "[" | "{"));
            open -= usize::from(matches!(self.peek(*skip), ")" | "]" | "}") && open > 0);
            open == 0 || self.peek(*skip).is_empty()
        };
        let next: &str = (0..).find(closes).map_or("", |last| self.peek(last + 1));
        self.at_integer() || is_among(next, ".. ..= . ( [ + - * / %")
    }

    fn range(&mut self) -> Parsed<Type> {
        let (at, low, dots) = (self.next.at, self.operand(SUM)?, self.keyword(".. ..=")?);
        let range = if dots == ".." { Operator::Range } else { Operator::RangeInclusive };
        let form = Form::Binary(range, low, self.operand(SUM)?);
        Ok(Type::Range(self.finish(at, form).into()))
    }

    /// A type with arguments.
    fn generic(&mut self) -> Parsed<Type> {
        let part: Rule<Box<Type>> = |this| this.type_().map(Box::new);
        let generic = match self.before(|it| it.keyword("Int UInt Option Seq Set Map"), "<")? {
            "Int" => Type::Int(self.operand(SUM)?.into()),
            "UInt" => Type::UInt(self.operand(SUM)?.into()),
            "Option" => Type::Option(part(self)?),
            "Seq" => Type::Seq(part(self)?, self.capacity()?),
            "Set" => Type::Set(part(self)?, self.capacity()?),
            _ => Type::Map(part(self)?, self.after(",", part)?, self.capacity()?),
        };
        self.eat(",");
        if self.peek(0) != ">=" {
            return self.expect(">").map(|()| generic);
        }
        // In `Set<T>= set()` the closing bracket has run into the next symbol.
        (self.end, self.next) = (self.next.at + 1, Token { at: self.next.at + 1, text: "=" });
        Ok(generic)
    }

    fn capacity(&mut self) -> Parsed<Option<Box<Expr>>> {
        let stated: bool = self.eat(",") && !self.peek(0).starts_with('>');
        stated.then(|| self.operand(SUM).map(Box::new)).transpose()
    }
}
