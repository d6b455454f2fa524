//! Declarations, types and patterns.

use murphy_formats::mph::{
    Expr, File, Function, Group, GroupKind, Item, Member, NamedExpr, Param, Progress, Type,
};
use pretty::DocAllocator as _;

use super::printer::{Document, Gap, INDENT, Printer};

/// Adds the expressions in `type_` to `found`, the last written first.
fn expressions<'t>(type_: &'t Type, found: &mut Vec<&'t Expr>) {
    match type_ {
        Type::Named(_) => {}
        Type::Range(only) | Type::Int(only) | Type::UInt(only) => found.push(only),
        Type::Tuple(parts) => parts.iter().rev().for_each(|part| expressions(part, found)),
        Type::Option(item) => expressions(item, found),
        Type::Array { item, length } => {
            found.push(length);
            expressions(item, found);
        }
        Type::Seq { item, capacity: most } | Type::Set { item, capacity: most } => {
            found.extend(most.as_deref());
            expressions(item, found);
        }
        Type::Map { key, value, capacity: most } => {
            found.extend(most.as_deref());
            expressions(value, found);
            expressions(key, found);
        }
    }
}

impl<'a> Printer<'a> {
    pub fn file(&mut self, file: &File) -> Document<'a> {
        let mut all: Document =
            self.gap(Gap::Statement) + self.token() + self.word() + self.semicolon();
        for item in &file.items {
            all += self.gap(Gap::Statement) + self.item(item) + self.semicolon();
        }
        all + self.gap(Gap::Statement)
    }

    fn item(&mut self, item: &Item) -> Document<'a> {
        let keyword: Document = self.prefix();
        keyword
            + match item {
                Item::Const { declared: type_, value, .. } => {
                    self.token() + type_.as_ref().map(|it| self.annotation(it)) + self.value(value)
                }
                Item::Type { aliased: type_, .. } => {
                    self.token() + self.infix() + self.type_(type_)
                }
                Item::Struct { fields, .. } => {
                    self.prefix() + self.list(|this, at| this.param(&fields[at]))
                }
                Item::Enum { variants, .. } => {
                    self.prefix()
                        + self.list(|this, at| {
                            this.token()
                                + this.arguments(|this, it| this.type_(&variants[at].types[it]))
                        })
                }
                Item::Function(function) => self.function(function),
                Item::Property { condition, .. } => self.property(condition),
                Item::Progress(progress) => self.progress(progress),
                Item::Message { params, .. } => self.token() + self.params(params),
                Item::Group(group) => self.group(group),
                Item::Network { .. } | Item::Use { .. } => self.token(),
                Item::Bounds { bounds, .. } => self.list(|this, at| {
                    let name: Document = this.token() + this.prefix();
                    name + match &bounds[at].limit {
                        Some(value) => this.expression(value),
                        None => this.token(),
                    }
                }),
                Item::Shared { field, initial: value } => self.param(field) + self.value(value),
            }
    }

    /// `Name: condition`
    fn property(&mut self, condition: &Expr) -> Document<'a> {
        let name: Document = self.token() + self.token();
        name + (self.gap(Gap::Line) + self.expression(condition)).nest(INDENT).group()
    }

    fn progress(
        &mut self,
        Progress { timely, ranges, trigger, goal, .. }: &Progress,
    ) -> Document<'a> {
        let kind: Document = self.arena.nil() + timely.then(|| self.prefix());
        let head: Document = kind + self.token() + self.ranges(ranges) + self.token();
        let mut claim: Document = self.gap(Gap::Line);
        if let Some(trigger) = trigger {
            let arrow = |this: &mut Self| this.gap(Gap::Line) + this.prefix();
            claim += (self.expression(trigger) + arrow(self) + self.expression(goal)).group();
        } else {
            claim += self.expression(goal);
        }
        head + claim.nest(INDENT).group()
    }

    /// `(name in range, …)`, if it is there.
    fn ranges(&mut self, ranges: &[NamedExpr]) -> Document<'a> {
        self.arguments(|this, at| this.token() + this.value(&ranges[at].value))
    }

    /// ` = value`
    pub fn value(&mut self, value: &Expr) -> Document<'a> {
        self.infix() + self.expression(value)
    }

    /// `: type`
    pub fn annotation(&mut self, type_: &Type) -> Document<'a> {
        self.prefix() + self.type_(type_)
    }

    fn param(&mut self, Param { declared: type_, .. }: &Param) -> Document<'a> {
        self.token() + self.annotation(type_)
    }

    fn params(&mut self, params: &[Param]) -> Document<'a> {
        self.arguments(|this, at| this.param(&params[at]))
    }

    fn body(&mut self, body: &Expr) -> Document<'a> {
        self.gap(Gap::Space) + self.expression(body)
    }

    fn function(&mut self, function: &Function) -> Document<'a> {
        let name: Document = self.token();
        let type_params = (self.peek() == "<").then(|| self.list(|this, _| this.token()));
        let head: Document = name + type_params + self.params(&function.params);
        let result = function.result.as_ref().map(|result| self.infix() + self.type_(result));
        head + result + self.body(&function.body)
    }

    fn group(&mut self, group: &Group) -> Document<'a> {
        let head: Document = self.arena.nil()
            + (group.kind == GroupKind::ReliableNode).then(|| self.prefix())
            + self.token()
            + group.count.as_ref().map(|it| self.token() + self.expression(it) + self.token())
            + group.repeat.as_ref().map(|repeat| self.value(repeat))
            + self.gap(Gap::Space);
        head + self.brackets(|this, mut gap| {
            let mut members: Document = this.arena.nil();
            for member in &group.members {
                members += this.gap(std::mem::replace(&mut gap, Gap::Statement));
                members += this.prefix() + this.member(member) + this.semicolon();
            }
            members
        })
    }

    fn member(&mut self, member: &Member) -> Document<'a> {
        match member {
            Member::Field { field, initial: value, .. } => self.param(field) + self.value(value),
            Member::Function(function) => self.function(function),
            Member::Step { body, .. } => self.token() + self.body(body),
            Member::On { guard, body, .. } => {
                let head: Document = self.token() + self.arguments(|this, _| this.pattern());
                self.guarded(head, guard.as_ref(), body)
            }
            Member::Ensure { condition, .. } => self.property(condition),
            Member::Timer { idle, params, body, .. } => {
                let timer: Document = self.arena.nil() + idle.then(|| self.prefix());
                timer + self.token() + self.params(params) + self.body(body)
            }
            Member::Action { fairness, ranges, guard, body, .. } => {
                let action: Document = self.arena.nil() + fairness.map(|_| self.prefix());
                let head: Document = action + self.token() + self.ranges(ranges);
                self.guarded(head, guard.as_ref(), body)
            }
        }
    }

    /// `head when guard body`
    fn guarded(&mut self, head: Document<'a>, guard: Option<&Expr>, body: &Expr) -> Document<'a> {
        let Some(guard) = guard else { return head + self.body(body) };
        let guard: Document = self.gap(Gap::Line) + self.prefix() + self.expression(guard);
        let head: Document = head + (guard.nest(INDENT) + self.gap(Gap::Line)).group();
        (head + self.block(body)).group()
    }

    fn type_(&mut self, type_: &Type) -> Document<'a> {
        let mut inside: Vec<&Expr> = Vec::new();
        expressions(type_, &mut inside);
        self.type_tokens(&mut inside)
    }

    /// The tree does not hold a type's parentheses, so the tokens lead.
    fn type_tokens(&mut self, inside: &mut Vec<&Expr>) -> Document<'a> {
        if let Some(expression) = inside.pop_if(|next| next.at == self.at()) {
            return self.expression(expression);
        }
        match self.peek() {
            "(" => self.tuple(|this, _| this.type_tokens(inside)),
            "[" => {
                let item: Document = self.token() + self.type_tokens(inside);
                item + self.prefix() + self.type_tokens(inside) + self.token()
            }
            _ => {
                let name: Document = self.token();
                name + (self.peek() == "<").then(|| self.list(|this, _| this.type_tokens(inside)))
            }
        }
    }

    pub fn pattern(&mut self) -> Document<'a> {
        match self.peek() {
            "(" => self.tuple(|this, _| this.pattern()),
            "-" => self.token() + self.token(),
            "Some" => self.token() + self.list(|this, _| this.pattern()),
            _ => {
                let name: Document = self.token();
                let variant = |this: &mut Self| {
                    this.token() + this.token() + this.arguments(|this, _| this.pattern())
                };
                name + (self.peek() == "::").then(|| variant(self))
            }
        }
    }
}
