//! Edits to a cover. Each gives `None` where it does not apply.

use std::collections::BTreeSet;

use murphy_formats::ids::PartId;
use rand::Rng;
use rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom};

use super::Cover;
use crate::forge::Dice;
use crate::forge::edits::{Edit, disorder, nudge, position, remove};

/// The edits, after each of which a cover might still be valid.
pub const EDITS: [(&str, Edit); 11] = [
    ("element left out", Edit::Cover(remove_element)),
    ("element's set", Edit::Cover(change_element_set)),
    ("element's message", Edit::Cover(change_message)),
    ("element's counter", Edit::Cover(change_counter)),
    ("state of a set", Edit::Cover(change_state)),
    ("pointer left out", Edit::Cover(|cover, dice| remove(&mut cover.pointers, dice))),
    ("pointers reordered", Edit::Cover(|cover, dice| disorder(&mut cover.pointers, dice))),
    ("false pointer", Edit::Cover(change_pointer)),
    ("generator", Edit::Cover(change_generator)),
    ("generator added", Edit::Cover(add_generator)),
    ("product of symmetries", Edit::Cover(change_product)),
];

/// Leaves out the last element, whose own pointers are last too. Those to it go astray or away.
fn remove_element(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    cover.elements.pop()?;
    let gone = cover.elements.len() as u32;
    cover.pointers.truncate(cover.pointers.len().checked_sub(dice.random_range(0..4) / 2)?);
    if dice.random() {
        cover.pointers.retain(|pointer| pointer.element != gone);
    }
    for pointer in cover.pointers.iter_mut().filter(|pointer| pointer.element == gone) {
        pointer.element = position(&cover.elements, dice)? as u32;
    }
    Some(())
}

fn change_element_set(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    nudge(cover.elements.choose_mut(dice)?.sets.choose_mut(dice)?, dice)
}

fn change_message(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    change_member(&mut cover.elements.choose_mut(dice)?.messages, dice)
}

fn change_counter(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    nudge(cover.elements.choose_mut(dice)?.counters.choose_mut(dice)?, dice)
}

fn change_state(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    change_member(cover.sets.choose_mut(dice)?.choose_mut(dice)?, dice)
}

/// Removes a member, adds a neighbour of it, or does both.
fn change_member(members: &mut BTreeSet<u32>, dice: &mut Dice) -> Option<()> {
    let mut member: u32 = *members.iter().choose(dice)?;
    let choice: u32 = dice.random_range(0..3);
    if choice > 0 {
        members.remove(&member);
    }
    if choice < 2 {
        nudge(&mut member, dice)?;
        members.insert(member);
    }
    Some(())
}

fn change_pointer(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    let pointer = cover.pointers.choose_mut(dice)?;
    nudge(*[&mut pointer.element, &mut pointer.symmetry].choose_mut(dice)?, dice)
}

fn change_generator(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    disorder(cover.generators.choose_mut(dice)?, dice)
}

/// Adds the swap of two neighbours, and keeps the meaning of every symmetry's number.
fn add_generator(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    let mut images: Vec<PartId> =
        (1..cover.sets.len() as u32).map(|next| PartId(next - 1)).collect();
    let first: usize = position(images.get(1..)?, dice)?;
    images.swap(first, first + 1);
    cover.generators.push(images);
    let pointed = cover.pointers.iter_mut().map(|pointer| &mut pointer.symmetry);
    for symmetry in pointed.chain(cover.products.iter_mut().flatten()) {
        *symmetry += u32::from(*symmetry as usize >= cover.generators.len());
    }
    Some(())
}

fn change_product(cover: &mut Cover, dice: &mut Dice) -> Option<()> {
    let product: &mut [u32; 2] = cover.products.choose_mut(dice)?;
    match [0, 1, 2].choose(dice)? {
        2 => product.reverse(),
        &factor => nudge(&mut product[factor], dice)?,
    }
    Some(())
}
