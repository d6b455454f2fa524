//! The names that could stand at the place that an editor asks about.

use murphy_formats::mph::{GroupKind, Name};

use super::call::{BUILT_IN, methods};
use super::effects::Site;
use super::observation::Key;
use super::shape::{Kind, Shape};
use super::{Checker, Global};
use crate::problem::Spanned;

/// The sort of place at which a name stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Value,
    /// After `.` or `::`.
    Member,
    Type,
    Pattern,
}

/// A name that could stand there.
pub enum Offer {
    /// The one that is declared at this offset.
    Declared(usize),
    Variable {
        name: String,
        type_: String,
    },
    Function(&'static str),
    Method {
        name: &'static str,
        signature: String,
    },
    TypeParameter(String),
}

fn variable(name: &str, shape: &Shape) -> Offer {
    Offer::Variable { name: name.into(), type_: shape.written() }
}

impl<'a> Checker<'a> {
    pub(super) fn offer(&mut self, slot: Slot, offers: Vec<Offer>) {
        if let Some(notes) = &mut self.notes {
            (notes.focus.slot, notes.focus.offers) = (Some(slot), offers);
        }
    }

    fn globals_to_offer(&self, wanted: fn(&Global) -> bool) -> impl Iterator<Item = Offer> {
        let globals = self.globals.values().filter(move |(_, global)| wanted(global));
        globals.map(|(name, _)| Offer::Declared(name.at))
    }

    /// The fields and functions of a group.
    fn members_to_offer(&self, group: &str) -> Vec<Offer> {
        let Some(members) = self.members.get(group) else { return Vec::new() };
        let fields = members.fields.keys().filter_map(|it| self.place_of(&Key::Field(group, it)));
        let functions = members.functions.values().map(|function| function.name.at);
        fields.chain(functions).map(Offer::Declared).collect()
    }

    pub(super) fn offer_values(&mut self, place: &impl Spanned) {
        if !self.is_focus(place) {
            return;
        }
        let mut offers: Vec<Offer> = Vec::new();
        for (name, locals) in &self.frame.locals {
            offers.extend(locals.last().map(|local| variable(name, &local.shape)));
        }
        if let Some(group) = self.frame.group {
            if self.frame.site != Site::Initial {
                offers.extend(self.members_to_offer(&group.name.text));
            }
            if group.kind != GroupKind::Monitor {
                let own = Shape::Node(Some(&group.name.text));
                offers.extend([variable("self", &own), variable("others", &Kind::Seq.of([own]))]);
            }
        }
        if self.frame.has_sender {
            offers.push(variable("sender", &Shape::Node(None)));
        }
        if !self.strands && !matches!(self.frame.site, Site::Constant | Site::Initial) {
            offers.push(variable("now", &Shape::Int));
        }
        offers.extend(self.globals_to_offer(|_| true));
        offers.extend(self.in_ensure().then_some(Offer::Function("old")));
        offers.extend(BUILT_IN.map(Offer::Function));
        self.offer(Slot::Value, offers);
    }

    pub(super) fn offer_types(&mut self, name: &Name) {
        if !self.is_focus(name) {
            return;
        }
        let params = self.type_parameters(name).iter();
        let mut offers: Vec<Offer> =
            params.map(|it| Offer::TypeParameter(it.text.clone())).collect();
        // A constant may begin a range.
        offers.extend(self.globals_to_offer(|global| match global {
            Global::Group(group) => group.kind != GroupKind::Monitor,
            Global::Function(_) | Global::Shared(_) => false,
            Global::Alias(_) | Global::Struct(_) | Global::Enum(_) | Global::Const(..) => true,
        }));
        self.offer(Slot::Type, offers);
    }

    pub(super) fn offer_members(&mut self, owner: &Shape<'a>, name: &Name) {
        if !self.is_focus(name) {
            return;
        }
        let mut offers: Vec<Offer> = Vec::new();
        match owner {
            Shape::Node(role) => {
                // Only a property can look into another node, though a function may serve one.
                let is_observer: bool = matches!(self.frame.site, Site::Property | Site::Function);
                let own: Option<&str> = self.frame.group.map(|group| &*group.name.text);
                if is_observer || (role.is_some() && *role == own) {
                    let roles = self.roles(*role).into_iter();
                    offers.extend(roles.flat_map(|role| self.members_to_offer(role)));
                }
                if !role.is_some_and(|role| self.is_kind(role, GroupKind::Monitor)) {
                    offers.push(variable("index", &Shape::Int));
                    if !self.strands && (is_observer || self.in_ensure()) {
                        offers.push(variable("up", &Shape::Bool));
                    }
                }
            }
            Shape::Declared(declared) => {
                if let Some(Global::Struct(fields)) = self.global(declared) {
                    offers.extend(fields.iter().map(|field| Offer::Declared(field.name.at)));
                }
            }
            Shape::Compound(Kind::Tuple, parts) => {
                let numbered = parts.iter().enumerate();
                offers.extend(numbered.map(|(position, it)| variable(&position.to_string(), it)));
            }
            _ => {
                for (name, param, result) in methods(owner) {
                    let param: String = param.map(|it| it.written()).unwrap_or_default();
                    let signature: String = match result {
                        Shape::Nothing => format!("fn {name}({param})"),
                        _ => format!("fn {name}({param}) -> {}", result.written()),
                    };
                    offers.push(Offer::Method { name, signature });
                }
            }
        }
        self.offer(Slot::Member, offers);
    }
}
