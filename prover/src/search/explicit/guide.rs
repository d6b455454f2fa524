//! Which regions of a split tree hold one of some sample states.

use murphy_checker::cells::split::Region;
use murphy_formats::argument::Cell;
use murphy_formats::ids::Id as _;

/// The value of each part, and then of the clock.
type Sample<'a> = &'a [u32];

/// A region, with the samples that lie in it.
struct Enclosure<'a> {
    region: Region,
    samples: Vec<Sample<'a>>,
    /// The position by which they are sorted.
    sorted_by: Option<usize>,
}

/// What a region allows at one position of a sample, ascending.
struct Restriction<'r> {
    position: usize,
    values: &'r [u32],
}

/// Answers for the regions of trees in preorder, each from the samples of its parent.
pub struct Guide<'a> {
    /// The regions around the last one. The first restricts nothing.
    around: Vec<Enclosure<'a>>,
    /// The position of the clock in a sample.
    clock: usize,
}

impl<'a> Guide<'a> {
    /// A guide for the samples of a model with so many `parts`.
    pub fn new(samples: Vec<Sample<'a>>, parts: usize) -> Self {
        Self {
            around: vec![Enclosure { region: Region::new(), samples, sorted_by: None }],
            clock: parts,
        }
    }

    /// Whether a sample lies in `region`.
    pub fn is_met(&mut self, region: &Region) -> bool {
        while self.around.last().is_some_and(|outer| !lies_within(region, &outer.region)) {
            self.around.pop();
        }
        let outer = self.around.last_mut().expect("every region lies within the first");
        let mut narrower: Vec<Restriction> = Vec::new();
        for (cell, values) in region {
            if outer.region.get(cell) != Some(values) {
                let position: usize =
                    if let Cell::Part(part) = cell { part.index() } else { self.clock };
                narrower.push(Restriction { position, values });
            }
        }
        let Some(first) = narrower.first() else { return !outer.samples.is_empty() };
        let mut samples: Vec<Sample> = outer.candidates(first);
        samples.retain(|sample| narrower.iter().all(|restriction| restriction.admits(sample)));
        if samples.is_empty() {
            return false;
        }
        self.around.push(Enclosure { region: region.clone(), samples, sorted_by: None });
        true
    }
}

impl Restriction<'_> {
    fn admits(&self, sample: Sample) -> bool {
        self.values.binary_search(&sample[self.position]).is_ok()
    }
}

impl<'a> Enclosure<'a> {
    /// The samples that a restriction admits, or all of them if that is quicker.
    fn candidates(&mut self, &Restriction { position, values }: &Restriction) -> Vec<Sample<'a>> {
        if self.samples.len() <= values.len() {
            return self.samples.clone();
        }
        if self.sorted_by != Some(position) {
            self.samples.sort_unstable_by_key(|sample| sample[position]);
            self.sorted_by = Some(position);
        }
        let with_value = |&value: &u32| {
            let first: usize = self.samples.partition_point(|sample| sample[position] < value);
            self.samples[first..]
                .iter()
                .copied()
                .take_while(move |sample| sample[position] == value)
        };
        values.iter().flat_map(with_value).collect()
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
