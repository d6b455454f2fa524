//! Which regions of a split tree hold one of some sample states.

use murphy_checker::cells::split::Region;
use murphy_formats::argument::Cell;

/// The value of each part, and then of the clock.
type Sample<'a> = &'a [u32];

/// A region, with the samples that lie in it.
struct Frame<'a> {
    region: Region,
    samples: Vec<Sample<'a>>,
    /// The position by which they are sorted.
    sorted_by: Option<usize>,
}

/// Answers for the regions of trees in preorder, each from the samples of its parent.
pub struct Guide<'a> {
    /// The regions around the last one. The first restricts nothing.
    around: Vec<Frame<'a>>,
    /// The position of the clock in a sample.
    clock: usize,
}

impl<'a> Guide<'a> {
    /// A guide for the samples of a model with so many `parts`.
    pub fn new(samples: Vec<Sample<'a>>, parts: usize) -> Self {
        Self {
            around: vec![Frame { region: Region::new(), samples, sorted_by: None }],
            clock: parts,
        }
    }

    /// Whether a sample lies in `region`.
    pub fn is_met(&mut self, region: &Region) -> bool {
        while self.around.pop_if(|outer| !lies_within(region, &outer.region)).is_some() {}
        let last: usize = self.around.len() - 1;
        let outer: &mut Frame = &mut self.around[last];
        let position =
            |cell: &Cell| if let Cell::Part(part) = cell { part.0 as usize } else { self.clock };
        let narrower =
            region.iter().filter(|&(cell, values)| outer.region.get(cell) != Some(values));
        let narrower: Vec<(usize, &Vec<u32>)> =
            narrower.map(|(cell, values)| (position(cell), values)).collect();
        let Some(&(first, values)) = narrower.first() else { return !outer.samples.is_empty() };
        let mut samples: Vec<Sample> = outer.near(first, values);
        samples.retain(|sample| {
            narrower.iter().all(|(at, values)| values.binary_search(&sample[*at]).is_ok())
        });
        if samples.is_empty() {
            return false;
        }
        self.around.push(Frame { region: region.clone(), samples, sorted_by: None });
        true
    }
}

impl<'a> Frame<'a> {
    /// The samples that have one of `values` at position `at`, or all of them if that is quicker.
    fn near(&mut self, at: usize, values: &[u32]) -> Vec<Sample<'a>> {
        if self.samples.len() <= values.len() {
            return self.samples.clone();
        }
        if self.sorted_by.replace(at) != Some(at) {
            self.samples.sort_unstable_by_key(|sample| sample[at]);
        }
        let with = |&value: &u32| {
            let from: usize = self.samples.partition_point(|sample| sample[at] < value);
            self.samples[from..].iter().copied().take_while(move |sample| sample[at] == value)
        };
        values.iter().flat_map(with).collect()
    }
}

fn lies_within(region: &Region, outer: &Region) -> bool {
    outer.iter().all(|(cell, allowed)| {
        let is_within = |values: &Vec<u32>| {
            values == allowed || values.iter().all(|value| allowed.binary_search(value).is_ok())
        };
        region.get(cell).is_some_and(is_within)
    })
}
