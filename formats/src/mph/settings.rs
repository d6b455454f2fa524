//! The network and the bounds of a model that has several files.
//!
//! What a file states replaces what the files that it uses state, one bound at a time. If two files
//! state the same thing and neither uses the other, both statements stay, and the loader refuses
//! them as it would in one file.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{Item, Visibility};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Setting {
    Network,
    Bound(String),
}

/// The items, each given with the start of its file, without what is replaced and with one `bounds`.
pub fn merge(items: Vec<(usize, Item)>, visibility: &Visibility) -> Vec<Item> {
    let mut stated_in: BTreeMap<Setting, BTreeSet<usize>> = BTreeMap::new();
    for (file, item) in &items {
        for setting in settings_in(item) {
            stated_in.entry(setting).or_default().insert(*file);
        }
    }
    let is_replaced = |setting: Setting, file: usize| {
        stated_in[&setting].iter().any(|&other| other != file && visibility.sees(other, file))
    };

    let mut merged = Vec::new();
    let mut all_bounds = None;
    let mut files_with_bounds = BTreeSet::new();
    for (file, item) in items {
        match item {
            Item::Network { .. } if is_replaced(Setting::Network, file) => {}
            // A second `bounds` in one file stays apart, to be refused.
            Item::Bounds { at, mut bounds } if !files_with_bounds.contains(&file) => {
                files_with_bounds.insert(file);
                bounds.retain(|bound| !is_replaced(Setting::Bound(bound.name.text.clone()), file));
                let (_, kept) = all_bounds.get_or_insert((at, Vec::new()));
                kept.append(&mut bounds);
            }
            other => merged.push(other),
        }
    }
    let all_bounds = all_bounds.map(|(at, bounds)| Item::Bounds { at, bounds });
    all_bounds.into_iter().chain(merged).collect()
}

fn settings_in(item: &Item) -> Vec<Setting> {
    match item {
        Item::Network { .. } => vec![Setting::Network],
        Item::Bounds { bounds, .. } => {
            bounds.iter().map(|bound| Setting::Bound(bound.name.text.clone())).collect()
        }
        _ => Vec::new(),
    }
}
