//! What the checker learns on its way, kept for an editor: what each name means, and the type of the
//! code at one place. The checker's own rules decide both, so the editor cannot disagree with it.

use std::collections::BTreeMap;
use std::ops::Range;

use murphy_formats::mph::{Expr, File, Item, Member, Name, Variant};

use super::offers::{Offer, Slot};
use super::shape::Shape;
use super::{Checker, Frame, Global};
use crate::problem::{Problem, Spanned};

/// A name that the checker has met.
#[derive(Clone)]
pub struct Sighting {
    pub span: Range<usize>,
    /// Where the name of its declaration begins, if that is known.
    pub target: Option<usize>,
    pub is_built_in: bool,
}

impl Sighting {
    pub fn of(span: Range<usize>, target: usize) -> Self {
        Self { span, target: Some(target), is_built_in: false }
    }
}

/// Some code, with its type as it would be written.
pub struct Typed {
    pub span: Range<usize>,
    pub type_: String,
}

/// What is known at one offset.
#[derive(Default)]
pub struct Focus {
    /// The smallest expression or binding around it.
    pub typed: Option<Typed>,
    /// What sort of name stands there, and the names that could.
    pub slot: Option<Slot>,
    pub offers: Vec<Offer>,
}

pub struct Observed {
    pub problems: Vec<Problem>,
    pub sightings: Vec<Sighting>,
    pub focus: Focus,
}

/// The names that the checker's own tables do not place. A field or a timer goes with its group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Message(&'a str),
    Field(&'a str, &'a str),
    Timer(&'a str, &'a str),
}

#[derive(Default)]
pub(super) struct Notes<'a> {
    pub declared: BTreeMap<Key<'a>, usize>,
    sightings: Vec<Sighting>,
    at: Option<usize>,
    pub focus: Focus,
}

/// Checks `file`, and looks closely at one offset if it is given. The names in `overrides` are
/// sighted too, but their errors are not reported.
pub fn observe(file: &File, overrides: &[Expr], at: Option<usize>) -> Observed {
    let mut checker = Checker::new(file);
    checker.notes = Some(Notes { declared: declared(file), at, ..Notes::default() });
    checker.file(file);
    let problems: Vec<Problem> = std::mem::take(&mut checker.diagnostics);
    for value in overrides {
        checker.within(Frame::default(), |this| this.value(value));
    }
    for function in checker.generic_functions.clone().into_values() {
        function.type_params.iter().for_each(|param| checker.note_type(param));
    }
    let constant = checker.globals.values().find(|(name, _)| Some(name.at) == at);
    if let Some(&(name, Global::Const(None, _))) = constant {
        let shape: Shape = checker.shape_of(&name.text);
        checker.note_shape(name, &shape);
    }
    let Notes { sightings, focus, .. } = checker.notes.unwrap_or_default();
    Observed { problems, sightings, focus }
}

fn declared(file: &File) -> BTreeMap<Key<'_>, usize> {
    let mut declared: Vec<(Key, usize)> = Vec::new();
    for item in &file.items {
        if let Item::Message { name, .. } = item {
            declared.push((Key::Message(&name.text), name.at));
        } else if let Item::Group(group) = item {
            let owner: &str = &group.name.text;
            for member in &group.members {
                if let Member::Field { field, .. } = member {
                    declared.push((Key::Field(owner, &field.name.text), field.name.at));
                } else if let Member::Timer { name, .. } = member {
                    declared.push((Key::Timer(owner, &name.text), name.at));
                }
            }
        }
    }
    // Of two with one name, the first counts.
    declared.into_iter().rev().collect()
}

/// Each of these does nothing unless the checker is being observed.
impl<'a> Checker<'a> {
    pub(super) fn is_focus(&self, place: &impl Spanned) -> bool {
        self.notes.as_ref().is_some_and(|notes| notes.at == Some(place.span().start))
    }

    /// Notes that the name at `place` is declared at `target`.
    pub(super) fn note(&mut self, place: &impl Spanned, target: Option<usize>) {
        if let (Some(notes), Some(target)) = (&mut self.notes, target) {
            notes.sightings.push(Sighting::of(place.span(), target));
        }
    }

    fn note_undeclared(&mut self, place: &impl Spanned, is_built_in: bool) {
        if let Some(notes) = &mut self.notes {
            notes.sightings.push(Sighting { span: place.span(), target: None, is_built_in });
        }
    }

    pub(super) fn note_built_in(&mut self, place: &impl Spanned) {
        self.note_undeclared(place, true);
    }

    /// Inner code is checked first, so the first shape that is noted is the smallest one's.
    pub(super) fn note_shape(&mut self, place: &impl Spanned, shape: &Shape) {
        if let Some(Notes { at: Some(at), focus, .. }) = &mut self.notes
            && place.span().contains(at)
        {
            focus.typed.get_or_insert_with(|| Typed { span: place.span(), type_: shape.written() });
        }
    }

    pub(super) fn place_of(&self, key: &Key) -> Option<usize> {
        self.notes.as_ref()?.declared.get(key).copied()
    }

    fn own_field(&self, name: &str) -> Option<usize> {
        self.place_of(&Key::Field(&self.frame.group?.name.text, name))
    }

    fn place_of_global(&self, name: &str) -> Option<usize> {
        self.globals.get(name).map(|(declared, _)| declared.at)
    }

    pub(super) fn note_binding(&mut self, name: &Name, shape: &Shape) {
        self.note(name, Some(name.at));
        self.note_shape(name, shape);
        if self.is_focus(name) {
            self.offer(Slot::Pattern, Vec::new());
        }
    }

    /// Notes a name that stands by itself.
    pub(super) fn note_variable(&mut self, name: &str, place: &Expr) {
        if self.notes.is_none() {
            return;
        }
        let local = self.frame.locals.get(name).and_then(|all| all.last()).map(|local| local.at);
        let target = local.or_else(|| self.own_field(name)).or_else(|| self.place_of_global(name));
        self.note(place, target);
        if matches!(name, "self" | "sender" | "others" | "now") {
            self.note_built_in(place);
        }
        self.offer_values(place);
    }

    /// Notes the `f` of `self.f`.
    pub(super) fn note_own_field(&mut self, name: &Name) {
        self.note(name, self.own_field(&name.text));
    }

    /// Notes the name of a struct or an enum.
    pub(super) fn note_global(&mut self, name: &Name) {
        self.note(name, self.place_of_global(&name.text));
        self.offer_values(name);
    }

    pub(super) fn note_message(&mut self, name: &Name) {
        self.note(name, self.place_of(&Key::Message(&name.text)));
    }

    pub(super) fn note_timer(&mut self, name: &Name) {
        let key = self.frame.group.map(|group| Key::Timer(&group.name.text, &name.text));
        self.note(name, key.and_then(|key| self.place_of(&key)));
    }

    pub(super) fn note_type(&mut self, name: &'a Name) {
        if let Some(param) = self.type_parameters(name).iter().find(|it| it.text == name.text) {
            self.note(name, Some(param.at));
            self.note_shape(name, &Shape::Parameter(&name.text));
        } else if !matches!(&*name.text, "bool" | "int" | "node") {
            self.note(name, self.place_of_global(&name.text));
        }
        self.offer_types(name);
    }

    pub(super) fn note_variant(&mut self, variants: &[Variant], name: &Name) {
        let names = variants.iter().map(|variant| &variant.name);
        self.note(name, names.clone().find(|it| it.text == name.text).map(|it| it.at));
        if self.is_focus(name) {
            self.offer(Slot::Member, names.map(|it| Offer::Declared(it.at)).collect());
        }
    }

    /// Notes the name after a dot, or that of a field in a struct that is built.
    pub(super) fn note_member(&mut self, owner: &Shape<'a>, name: &Name, is_call: bool) {
        if self.notes.is_none() {
            return;
        }
        let mut targets: Vec<usize> = Vec::new();
        if let Shape::Node(role) = owner {
            for role in self.roles(*role) {
                targets.extend(if is_call {
                    self.members[role].functions.get(&*name.text).map(|it| it.name.at)
                } else {
                    self.place_of(&Key::Field(role, &name.text))
                });
            }
        } else if let Shape::Declared(owner) = owner
            && let Some(Global::Struct(fields)) = self.global(owner)
        {
            targets.extend(fields.iter().find(|it| it.name.text == name.text).map(|it| it.name.at));
        }
        if targets.is_empty() {
            let is_of_node: bool = matches!((owner, &*name.text), (Shape::Node(_), "index" | "up"));
            self.note_undeclared(name, is_of_node || owner.parts().is_some());
        }
        targets.into_iter().for_each(|target| self.note(name, Some(target)));
        self.offer_members(owner, name);
    }
}
