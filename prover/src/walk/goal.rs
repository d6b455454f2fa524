//! What a search looks for.

use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline::NO_FAILURE;
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{Model, PropertyKind, PropertyValue};
use murphy_formats::manifest;

use crate::Error;

/// What a search looks for. A property is named by its position in the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A failed step, or a state that violates one of these invariants and `settled` properties,
    /// which are in declared order.
    Violation(Vec<usize>),
    /// A state in which this `reachable` is true.
    Witness(usize),
    /// A state to which the `settled` properties apply.
    Settled,
}

impl Goal {
    /// The goals that ask about the properties with these names, or with no names about all. The
    /// first is the one [`Violation`](Self::Violation), and a witness of each `reachable` follows.
    /// A progress property may be named too, but no single state decides it, so it has no goal.
    pub fn select(model: &Model, names: &[String]) -> Result<Vec<Self>, Error> {
        let declared = model.properties.iter().map(|property| property.name.as_str());
        let progress = model.progress.iter().map(|property| property.name.as_str());
        let known: Vec<&str> = declared.chain(progress).chain([NO_FAILURE]).collect();
        if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::Invalid(format!(
                "there is no property named {}; the properties are {}",
                murphy_formats::text::escape(unknown),
                known.join(", ")
            )));
        }
        let (reachable, safety): (Vec<usize>, Vec<usize>) = (0..model.properties.len())
            .filter(|&position| {
                names.is_empty() || names.contains(&model.properties[position].name)
            })
            .partition(|&position| model.properties[position].kind == PropertyKind::Reachable);
        let witnesses = reachable.into_iter().map(Self::Witness);
        Ok([Self::Violation(safety)].into_iter().chain(witnesses).collect())
    }

    /// The goal that a certificate about `model` stores.
    pub fn from_stored(model: &Model, stored: &manifest::Goal) -> Result<Self, Error> {
        let properties = Sought::new(model, stored)?.properties;
        Ok(match stored {
            manifest::Goal::Safety(_) => Self::Violation(properties),
            manifest::Goal::Reach(_) => Self::Witness(properties[0]),
            manifest::Goal::Settled => Self::Settled,
            manifest::Goal::Progress(_) => unreachable!("nothing is sought for such a goal"),
        })
    }

    /// The goal as a certificate stores it.
    pub fn stored(&self, model: &Model) -> manifest::Goal {
        let name = |&position: &usize| model.properties[position].name.clone();
        match self {
            Self::Violation(properties) => {
                manifest::Goal::Safety(properties.iter().map(name).collect())
            }
            Self::Witness(property) => manifest::Goal::Reach(name(property)),
            Self::Settled => manifest::Goal::Settled,
        }
    }

    /// The properties that it asks about.
    pub fn properties(&self) -> &[usize] {
        match self {
            Self::Violation(properties) => properties,
            Self::Witness(property) => std::slice::from_ref(property),
            Self::Settled => &[],
        }
    }

    /// Whether it is a violation, which a failed step is too.
    pub fn is_violation(&self) -> bool {
        matches!(self, Self::Violation(_))
    }

    /// Whether it asks about a `settled` property, which is tested only if some state is settled.
    pub fn has_settled_property(&self, model: &Model) -> bool {
        self.properties().iter().any(|&at| model.properties[at].kind == PropertyKind::Settled)
    }

    /// The form that the checker's functions take.
    pub fn sought(&self) -> Sought {
        match self {
            Self::Violation(properties) => Sought::violation(properties.clone()),
            Self::Witness(property) => Sought::witness(vec![*property]),
            Self::Settled => Sought::settled(),
        }
    }

    /// Whether `cluster` is a state that it looks for.
    pub fn is_met(&self, model: &Model, cluster: &Cluster) -> Result<bool, murphy_checker::Error> {
        Ok(match self {
            Self::Violation(properties) => !cluster.violated(model, properties)?.is_empty(),
            Self::Witness(property) => cluster.holds(model, *property)? == PropertyValue::True,
            Self::Settled => cluster.is_settled(model)?,
        })
    }
}
