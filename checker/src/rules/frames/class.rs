//! The frames that a question asks about, in their order.
//!
//! A class bounds the numbers of points, values, stages and quorums. For each size within the
//! bounds it has one frame for each family of quorums that `families` lists. That covers every
//! frame within the bounds up to a renaming of points. No formula can name a point, so renaming the
//! points of a model or a countermodel gives another, and one frame stands for all its renamings.

use std::collections::hash_map::Entry;
use std::iter::Peekable;

use murphy_formats::theory::{Class, Theory};
use murphy_formats::{Result, require};

use super::families::Families;
use crate::base::intern::Map;
use crate::semantics::theory::{Allowance, Frame};

/// Frames, each derived when it is asked for. It must not be used after an error.
pub type FrameIterator<'a> = Box<dyn Iterator<Item = Result<Frame>> + 'a>;

/// The frames of `class` in order, or without a class the one frame that `theory` declares.
pub fn frames<'a>(
    theory: &'a Theory,
    class: Option<Class>,
    allowance: &'a Allowance,
) -> Result<FrameIterator<'a>> {
    let Some(class) = class else {
        return Ok(Box::new(std::iter::once_with(|| Frame::declared(theory, allowance))));
    };
    let fewest_values = theory.values.len().max(1) as u64;
    let has_room = u64::from(class.values) >= fewest_values;
    require!(has_room, "the bound on values must be at least {fewest_values}");
    require!(
        class.points > 0 && class.stages > 0 && class.quorums > 0,
        "a bound of the class is 0"
    );
    let mut walk = ClassWalk {
        sizes: sizes(class, fewest_values).peekable(),
        next_family: 0,
        families: Map::default(),
        most_quorums: class.quorums as usize,
        stutter: theory.stutter,
    };
    Ok(Box::new(std::iter::from_fn(move || walk.next_frame(allowance).transpose())))
}

/// How many points, values and stages a frame has.
#[derive(Clone, Copy)]
struct FrameSize {
    points: usize,
    values: usize,
    stages: usize,
}

/// Every size within the bounds: by ascending sum, then by points, and then by values.
#[expect(
    clippy::arithmetic_side_effects,
    reason = "each term has 32 bits, and the ranges leave at least 1 after each subtraction"
)]
fn sizes(class: Class, fewest_values: u64) -> impl Iterator<Item = FrameSize> {
    let most_points = u64::from(class.points);
    let most_values = u64::from(class.values);
    let most_stages = u64::from(class.stages);
    let sums = 1 + fewest_values + 1..=most_points + most_values + most_stages;
    sums.flat_map(move |sum| {
        // The points must leave room for the fewest values and for one stage.
        (1..=most_points.min(sum - fewest_values - 1)).flat_map(move |points| {
            // The values must leave between one stage and the most.
            let rest = sum - points;
            let least = fewest_values.max(rest.saturating_sub(most_stages));
            (least..=most_values.min(rest - 1)).map(move |values| FrameSize {
                points: points as usize,
                values: values as usize,
                stages: (rest - values) as usize,
            })
        })
    })
}

/// A place in a class.
struct ClassWalk<Sizes: Iterator> {
    /// The size in hand, and those after it.
    sizes: Peekable<Sizes>,
    /// How many frames of that size have been given.
    next_family: usize,
    /// By the number of points. Sizes with as many points share their families.
    families: Map<usize, Families>,
    most_quorums: usize,
    stutter: bool,
}

impl<Sizes: Iterator<Item = FrameSize>> ClassWalk<Sizes> {
    fn next_frame(&mut self, allowance: &Allowance) -> Result<Option<Frame>> {
        while let Some(&FrameSize { points, values, stages }) = self.sizes.peek() {
            let families = match self.families.entry(points) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(room) => room.insert(Families::new(points, self.most_quorums)?),
            };
            if let Some(family) = families.get(self.next_family, allowance)? {
                self.next_family = self.next_family.strict_add(1);
                let quorums = family.iter().map(|set| set.points().collect()).collect();
                let frame = Frame { points, values, stages, stutter: self.stutter, quorums };
                return Ok(Some(frame.sorted()));
            }
            self.sizes.next();
            self.next_family = 0;
        }
        Ok(None)
    }
}
