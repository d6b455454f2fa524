//! Whether a [sketch](super::sketch) can come to rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use murphy_checker::Error;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pool;
use super::sketch::{Sketch, Sketcher};

/// What will become of a state if no further fault happens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It can come to rest, or to a step of which a sketch cannot tell.
    MayRest,
    /// It never comes to rest.
    Doomed,
    /// The work ran out first.
    Unknown,
}

/// The fates that have been decided.
#[derive(Default)]
pub struct Outlook {
    known: FxHashMap<Rc<Sketch>, Fate>,
}

/// A sketch that a search has met, and the position of the one that it came from.
struct Met {
    sketch: Rc<Sketch>,
    parent: Option<usize>,
}

impl Outlook {
    /// The fate of `sketch`, as far as about `work` can tell.
    pub fn fate(
        &mut self,
        sketcher: &mut Sketcher,
        sketch: Sketch,
        work: u64,
    ) -> Result<Fate, Error> {
        sketcher.table.ration.charge(sketch.work())?;
        if let Some(&known) = self.known.get(&sketch) {
            return Ok(known);
        }
        let sketch: Rc<Sketch> = Rc::new(sketch);
        let fate: Fate = self.search(sketcher, &sketch, work / 2)?;
        if fate == Fate::Unknown && pool::never_rests(sketcher, &sketch, work / 2)? {
            self.known.insert(sketch, Fate::Doomed);
            return Ok(Fate::Doomed);
        }
        Ok(fate)
    }

    /// Visits the sketches that follow `root` until one is at rest. To get there soon, it goes on
    /// from the latest of those with the fewest messages.
    fn search(
        &mut self,
        sketcher: &mut Sketcher,
        root: &Rc<Sketch>,
        work: u64,
    ) -> Result<Fate, Error> {
        let end: u64 = sketcher.table.ration.spent() + work;
        let mut met: Vec<Met> = vec![Met { sketch: Rc::clone(root), parent: None }];
        let mut seen: FxHashSet<Rc<Sketch>> = FxHashSet::from_iter([Rc::clone(root)]);
        let mut open: BinaryHeap<(Reverse<usize>, usize)> = BinaryHeap::from([(Reverse(0), 0)]);
        while let Some((_, position)) = open.pop() {
            if sketcher.table.ration.spent() > end {
                return Ok(Fate::Unknown);
            }
            let Some(successors) =
                self.successors_unless_resting(sketcher, &met[position].sketch)?
            else {
                let way = std::iter::successors(Some(position), |&child| met[child].parent);
                self.known.extend(way.map(|each| (Rc::clone(&met[each].sketch), Fate::MayRest)));
                return Ok(Fate::MayRest);
            };
            for sketch in successors.into_iter().map(Rc::new) {
                if seen.insert(Rc::clone(&sketch)) {
                    sketcher.table.ration.add(sketch.work());
                    open.push((Reverse(sketch.flight.len()), met.len()));
                    met.push(Met { sketch, parent: Some(position) });
                }
            }
        }
        self.known.extend(met.into_iter().map(|each| (each.sketch, Fate::Doomed)));
        Ok(Fate::Doomed)
    }

    /// The successors whose fate is not known, or nothing if it shows that `sketch` may rest.
    fn successors_unless_resting(
        &self,
        sketcher: &mut Sketcher,
        sketch: &Sketch,
    ) -> Result<Option<Vec<Sketch>>, Error> {
        let Some(steps) = sketcher.steps(sketch)? else { return Ok(None) };
        // A message in flight has a step, even if that is blocked.
        if !sketcher.any_is_pending(&steps) {
            return Ok(None);
        }
        let mut undecided: Vec<Sketch> = Vec::new();
        for &step in &steps {
            for next in sketcher.successors(sketch, &[step])? {
                match self.known.get(&next) {
                    Some(Fate::MayRest) => return Ok(None),
                    Some(Fate::Doomed) => {}
                    Some(Fate::Unknown) | None => undecided.push(next),
                }
            }
        }
        Ok(Some(undecided))
    }
}
