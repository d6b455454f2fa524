//! Declarations and types.

use super::cursor::{Cursor, Parsed};
use super::expression::{SUM, operator};
use super::{Expr, File, Form, Function, Group, GroupKind, Item, Member, Name};
use super::{Network, Param, PropertyKind, Storage, Type};

const COMMON: &str = "const type struct enum fn invariant settled reachable";

impl<'a> Cursor<'a> {
    /// Takes one of `words`, which have a space between each two.
    fn keyword(&mut self, words: &str) -> Parsed<&'a str> {
        if words.split(' ').any(|word| word == self.peek(0)) {
            return Ok(self.take());
        }
        self.expected(&format!("one of `{}`", words.replace(' ', "`, `")))
    }

    pub fn file(&mut self) -> Parsed<File> {
        let strands: bool = self.keyword("protocol strands")? == "strands";
        let mut file = File { strands, title: self.string()?, items: Vec::new() };
        self.expect(";")?;
        let own: &str =
            if strands { "shared strand" } else { "message node reliable monitor network bounds" };
        while !self.peek(0).is_empty() {
            file.items.push(self.item(&format!("{COMMON} {own}"))?);
        }
        Ok(file)
    }

    fn item(&mut self, allowed: &str) -> Parsed<Item> {
        let at: usize = self.at();
        let item = match self.keyword(allowed)? {
            "struct" => return Ok(Item::Struct(self.name()?, self.braced(Self::param)?)),
            "enum" => return self.enumeration(),
            "fn" => return self.function().map(Item::Function),
            "bounds" => return Ok(Item::Bounds(at, self.braced(Self::bound)?)),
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

    fn braced<T>(&mut self, rule: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("{")?;
        self.list("}", rule)
    }

    fn value(&mut self) -> Parsed<Expr> {
        self.after("=", Self::expression)
    }

    fn param(&mut self) -> Parsed<Param> {
        Ok((self.name()?, self.after(":", Self::type_)?))
    }

    fn property(&mut self, kind: PropertyKind) -> Parsed<Item> {
        Ok(Item::Property(kind, self.name()?, self.after(":", Self::expression)?))
    }

    fn enumeration(&mut self) -> Parsed<Item> {
        let name: Name = self.name()?;
        if self.peek(1) == "}" {
            return self.refuse("an enum needs a variant");
        }
        Ok(Item::Enum(name, self.braced(|this| Ok((this.name()?, this.arguments(Self::type_)?)))?))
    }

    fn bound(&mut self) -> Parsed<(Name, Option<Expr>)> {
        let name: Name = self.name()?;
        self.expect(":")?;
        Ok((name, (!self.eat("unlimited")).then(|| self.expression()).transpose()?))
    }

    fn function(&mut self) -> Parsed<Function> {
        let (name, params) = (self.name()?, self.after("(", |this| this.list(")", Self::param))?);
        Ok(Function { name, params, result: self.maybe("->", Self::type_)?, body: self.block()? })
    }

    fn group(&mut self, kind: GroupKind) -> Parsed<Item> {
        let mut group =
            Group { kind, name: self.name()?, count: None, repeat: None, members: Vec::new() };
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

    fn member(&mut self, kind: GroupKind) -> Parsed<Member> {
        let word: &str = self.keyword(match kind {
            GroupKind::Strand => "local step }",
            GroupKind::Monitor => "ghost on fn }",
            _ => "stable volatile ghost on timer idle action fn }",
        })?;
        Ok(match word {
            "stable" => self.field(Storage::Stable)?,
            "volatile" => self.field(Storage::Volatile)?,
            "ghost" => self.field(Storage::Ghost)?,
            "local" => self.field(Storage::Local)?,
            "fn" => Member::Function(self.function()?),
            "step" => Member::Step(self.name()?, self.block()?),
            "on" if !matches!(self.peek(0), "start" | "restart") => {
                Member::On(self.name()?, self.arguments(Self::pattern)?, self.block()?)
            }
            "on" if kind == GroupKind::Monitor => return self.expected("a message"),
            "on" => Member::On(self.name()?, Vec::new(), self.block()?),
            "action" => {
                let range =
                    |this: &mut Self| Ok((this.name()?, this.after("in", Self::expression)?));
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
        let field = Member::Field(storage, self.param()?, self.value()?);
        self.expect(";").map(|()| field)
    }

    pub fn type_(&mut self) -> Parsed<Type> {
        self.nested(|this| match this.peek(0) {
            "Int" | "UInt" | "Option" | "Seq" | "Set" | "Map" if this.peek(1) == "<" => {
                this.generic()
            }
            _ if this.opens_a_sum() => this.range(),
            _ if this.at_name() => this.name().map(Type::Named),
            _ if this.eat("(") => this.tuple(Self::type_, |_, all| Type::Tuple(all)),
            _ if this.eat("[") => {
                let (item, length) = (this.type_()?, this.after(";", Self::expression)?);
                this.expect("]").map(|()| Type::Array(item.into(), length.into()))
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
            match self.peek(*skip) {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open = open.saturating_sub(1),
                _ => {}
            }
            open == 0 || self.peek(*skip).is_empty()
        };
        let next: &str = (0..).find(closes).map_or("", |last| self.peek(last + 1));
        self.at_integer()
            || matches!(next, ".." | "..=" | "." | "(" | "[")
            || operator(next).is_some_and(|(level, _)| level >= SUM)
    }

    fn range(&mut self) -> Parsed<Type> {
        let (at, low) = (self.at(), self.operand(SUM)?);
        let Some((_, Some(range))) = operator(self.keyword(".. ..=")?) else {
            return self.expected("a range");
        };
        let form = Form::Binary(range, low, self.operand(SUM)?);
        Ok(Type::Range(self.finish(at, form).into()))
    }

    fn generic(&mut self) -> Parsed<Type> {
        let (name, _bracket) = (self.take(), self.take());
        let generic = match name {
            "Int" => Type::Int(self.operand(SUM)?.into()),
            "UInt" => Type::UInt(self.operand(SUM)?.into()),
            "Option" => Type::Option(self.type_()?.into()),
            "Seq" => Type::Seq(self.type_()?.into(), self.capacity()?),
            "Set" => Type::Set(self.type_()?.into(), self.capacity()?),
            _ => {
                let (key, value) = (self.type_()?, self.after(",", Self::type_)?);
                Type::Map(key.into(), value.into(), self.capacity()?)
            }
        };
        self.eat(",");
        self.expect(">").map(|()| generic)
    }

    fn capacity(&mut self) -> Parsed<Option<Box<Expr>>> {
        let stated: bool = self.eat(",") && !self.peek(0).starts_with('>');
        stated.then(|| self.operand(SUM).map(Box::new)).transpose()
    }
}
