//! Condition 3: no element meets the image of a property box.
//!
//! The boxes are closed under the generators, which closes them under the whole group, since each
//! generator has finite order. So the states that are forbidden are compared, and never the text of
//! a property. An element meets a box if each part has a state that is in both, and the box has a
//! time that is not below the element's clock.

use murphy_formats::argument::Cell;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::{Result, define_id};

use super::costs;
use super::elements::{ElementId, Elements, SetId};
use super::symmetry::{Group, Symmetry, as_set};
use crate::base::id_vec::IdVec;
use crate::base::intern::{Map, Numbering};
use crate::base::meter::Meter;
use crate::cells::chart::{Chart, StateId};
use crate::cells::problem::Problem;
use crate::cells::relation::{Constraint, Named, Relation};

define_id! {
    /// The number of a list of states, which many boxes share.
    struct ListId;
}

/// A property box, in terms of parts.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PartBox {
    /// The states that it admits of each part, unless that is all of them.
    states: IdVec<PartId, Option<ListId>>,
    /// The last time that it admits.
    until: u32,
    /// The position of its property.
    property: usize,
}

/// An element that meets a box of a property.
pub struct Meeting {
    pub element: ElementId,
    pub property: usize,
}

/// The property boxes, with all their images.
pub struct Forbidden<'a> {
    chart: &'a Chart<'a>,
    lists: Numbering<ListId, Vec<StateId>>,
    boxes: Numbering<u32, PartBox>,
}

/// A bit for each box of one batch.
type Mask = u64;

impl<'a> Forbidden<'a> {
    pub fn new(problem: &'a Problem, group: &Group, meter: &Meter) -> Result<Self> {
        let (lists, boxes) = (Numbering::default(), Numbering::default());
        let mut forbidden = Self { chart: &problem.chart, lists, boxes };
        for named in problem.property_boxes()? {
            let new = forbidden.in_parts(problem, named);
            forbidden.add(new, meter)?;
        }
        forbidden.close_under(group.generators(), meter)?;
        Ok(forbidden)
    }

    /// A box in terms of parts. To leave a constraint out could only make it larger.
    fn in_parts(&mut self, problem: &Problem, named: Named<usize>) -> PartBox {
        let Named { name: property, relations } = named;
        let states = self.chart.parts.ids().map(|_| None).collect();
        let mut new = PartBox { states, until: u32::MAX, property };
        for Constraint { level, relation } in relations {
            let Relation::Pairs(pairs) = relation else { continue };
            let values = pairs.iter().map(|pair| pair.value);
            let cell = problem.system.cells[level];
            if let Cell::Part(part) = cell {
                new.states[part] = Some(self.lists.number(values.map(StateId).collect()));
            } else if cell == Cell::Clock {
                new.until = values.max().unwrap_or(u32::MAX);
            }
        }
        new
    }

    /// Adds a box. It is charged at once, since one box can have an image for every generator.
    fn add(&mut self, new: PartBox, meter: &Meter) -> Result {
        let known = self.boxes.len();
        self.boxes.number(new);
        if self.boxes.len() > known {
            meter.hold(costs::box_bytes(self.chart.parts.len()))?;
        }
        Ok(())
    }

    fn close_under(&mut self, generators: &[Symmetry], meter: &Meter) -> Result {
        let mut list_images: Vec<Map<(PartId, ListId), ListId>> =
            generators.iter().map(|_| Map::default()).collect();
        let mut next: u32 = 0;
        while self.boxes.has(next) {
            let original = self.boxes[next].clone();
            for (generator, known) in generators.iter().zip(&mut list_images) {
                meter.spend(costs::lookups_work(original.states.len()))?;
                let mut image = original.clone();
                for (part, &list) in original.states.with_ids() {
                    image.states[generator.parts[part]] = match list {
                        Some(list) => Some(self.image_of(part, list, generator, known, meter)?),
                        None => None,
                    };
                }
                self.add(image, meter)?;
            }
            next = next.strict_add(1);
        }
        Ok(())
    }

    /// The image of a list of `part`'s states. `known` has this generator's earlier answers.
    fn image_of(
        &mut self,
        part: PartId,
        list: ListId,
        generator: &Symmetry,
        known: &mut Map<(PartId, ListId), ListId>,
        meter: &Meter,
    ) -> Result<ListId> {
        if let Some(&image) = known.get(&(part, list)) {
            return Ok(image);
        }
        let states = as_set(self.lists[list].iter().map(|&state| generator.states[part][state]));
        meter.hold(costs::list_bytes(&states))?;
        let image = self.lists.number(states);
        known.insert((part, list), image);
        Ok(image)
    }

    /// An element that meets a box, if one does. The boxes are tried a word's worth at a time.
    pub fn first_meeting(&self, elements: &Elements, meter: &Meter) -> Result<Option<Meeting>> {
        for batch in self.boxes.items().chunks(Mask::BITS as usize) {
            meter.spend(costs::batch_work(self.chart, elements))?;
            let mut masks: Vec<(PartId, IdVec<SetId, Mask>)> = Vec::new();
            for part in self.chart.parts.ids() {
                if batch.iter().any(|one| one.states[part].is_some()) {
                    masks.push((part, self.masks(batch, part, &elements.sets[part])));
                }
            }
            for id in elements.ids() {
                let element = elements.get(id);
                let met = masks
                    .iter()
                    .fold(Mask::MAX, |met, (part, by_set)| met & by_set[element.set(*part)]);
                if met == 0 {
                    continue;
                }
                for (bit, one) in bits().zip(batch) {
                    if met & bit != 0 && element.counters.clock <= one.until {
                        return Ok(Some(Meeting { element: id, property: one.property }));
                    }
                }
            }
        }
        Ok(None)
    }

    /// For each of a part's `sets`, the boxes of `batch` that admit one of its states.
    fn masks(&self, batch: &[PartBox], part: PartId, sets: &[Vec<StateId>]) -> IdVec<SetId, Mask> {
        let mut admit_all: Mask = 0;
        let mut by_state: Vec<Mask> = vec![0; self.chart.parts[part].states.len()];
        for (bit, one) in bits().zip(batch) {
            match one.states[part] {
                None => admit_all |= bit,
                Some(list) => {
                    for state in &self.lists[list] {
                        by_state[state.index()] |= bit;
                    }
                }
            }
        }
        let mask_of = |states: &Vec<StateId>| {
            states.iter().fold(admit_all, |mask, state| mask | by_state[state.index()])
        };
        sets.iter().map(mask_of).collect()
    }
}

/// Each bit of a mask, lowest first.
fn bits() -> impl Iterator<Item = Mask> {
    (0..Mask::BITS).map(|position| Mask::strict_shl(1, position))
}
