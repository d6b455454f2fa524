//! Finding the function that a call runs.

use murphy_checker::semantics::mph::{Model, NodeId};
use murphy_formats::mph::{File, Function, Item, Member};

/// A function, and the node, strand or monitor that it runs on if it is a role's.
#[derive(Clone, Copy)]
pub struct Callee<'f> {
    pub function: &'f Function,
    pub me: Option<NodeId>,
}

impl<'f> Callee<'f> {
    /// What `name(…)` calls in code of `me`, unless it is built in. A role's function hides a
    /// top-level one.
    pub fn named(model: &Model, file: &'f File, name: &str, me: Option<NodeId>) -> Option<Self> {
        let own: Option<Self> = me.and_then(|me| Self::member(model, file, name, me));
        own.or_else(|| Some(Self { function: find(file, None, name)?, me: None }))
    }

    /// The function with this name in the role of `me`.
    pub fn member(model: &Model, file: &'f File, name: &str, me: NodeId) -> Option<Self> {
        Some(Self { function: find(file, Some(&model.role(me).name), name)?, me: Some(me) })
    }
}

/// Whether some function has this name, at top level or in a role.
pub fn is_declared(file: &File, name: &str) -> bool {
    functions(file).iter().any(|(_, function)| function.name.text == name)
}

fn find<'f>(file: &'f File, role: Option<&str>, name: &str) -> Option<&'f Function> {
    let mut all = functions(file).into_iter();
    all.find(|(of, function)| *of == role && function.name.text == name).map(|(_, found)| found)
}

/// Every function, with the name of its role if it has one.
fn functions(file: &File) -> Vec<(Option<&str>, &Function)> {
    let mut all: Vec<(Option<&str>, &Function)> = Vec::new();
    for item in &file.items {
        if let Item::Function(function) = item {
            all.push((None, function));
        }
        let Item::Group(group) = item else { continue };
        for member in &group.members {
            if let Member::Function(function) = member {
                all.push((Some(&group.name.text), function));
            }
        }
    }
    all
}
