//! The `cover` rule: an inductive invariant, given as a list of elements up to symmetry.
//!
//! An *element* has a set of states for each part, a set of messages, and a value for each tracked
//! counter (see [`counters`]). It *holds* a cluster if each part's state is in its set, each message
//! in flight is in the set of messages, and each counter is at least the element's.
//!
//! **Statement.** The evidence lists permutations of the nodes, which generate a group G, and
//! elements. Call a cluster *covered* if some element holds its image under some member of G. If
//!
//! 1. each permutation maps the chart onto itself,
//! 2. every start is covered,
//! 3. no element meets the image of a property box under any member of G, and
//! 4. each step that an element allows is charted, does not fail, and leads to covered clusters,
//!
//! then no timeline of any length ends in what is sought.
//!
//! **Why it is sound.** We show that each event leads from a covered cluster to a covered one.
//! A drop, a duplicate, a partition, a healing and the passing of time change no part, add no new
//! message and lower no counter, so the same element holds the result. Any other event is a step of
//! a node. Let g take the cluster into an element. By 1, the step's entry is charted if its image
//! under g is, with transitions that are each other's images. The element allows that image, so by 4
//! it is charted, does not fail, and some h takes its result into an element. Then g followed by h
//! does so for the step's own result. So by 2 every reachable cluster is covered. One that is sought
//! lies in a property box. Its image under g would lie both in an element and in the image of that
//! box, which 3 rules out.
//!
//! Neither the starts nor the properties need be symmetric. If they are not, 2 and 3 are merely
//! harder to meet. The order of a FIFO network, the `messages` cap and the test that nothing is in
//! flight are all ignored, and each of them only disables a step or narrows a box.
//!
//! **Example.** Two like nodes may each vote once, by a message to a third. Three elements cover
//! this: nobody has voted; the first has, and its vote may be in flight; both have. The second
//! node's vote leads from the first element to the image of the second under the swap of the two.

mod closure;
mod costs;
pub mod counters;
mod elements;
mod forbidden;
mod moves;
pub mod symmetry;

use murphy_formats::argument::Head;
use murphy_formats::ids::PartId;
use murphy_formats::varint::Reader;
use murphy_formats::{Result, reject, require};

use self::closure::Closure;
use self::counters::Tracked;
use self::elements::Elements;
use self::forbidden::{Forbidden, Meeting};
use self::symmetry::Group;
use crate::base::meter::Meter;
use crate::cells::problem::Problem;

/// Checks that the elements in `bulk` settle `problem`, up to the symmetries that `generators` give.
pub(crate) fn check(
    problem: &Problem,
    head: &Head,
    generators: &[Vec<PartId>],
    bulk: &[u8],
) -> Result {
    require!(head.closed, "a cover is about every depth, so it must be closed");
    require!(
        !head.lossless && head.queues.is_empty(),
        "a cover is not lossless, and has no queues"
    );
    let (chart, meter) = (&problem.chart, Meter::new(&problem.chart.model.limits));
    let tracked = Tracked::new(&problem.chart.model.bounds, &head.cells)?;

    let mut evidence = Reader(bulk);
    let group = Group::read(&mut evidence, chart, generators, &meter)?;
    let elements = Elements::read(&mut evidence, chart, &head.cells, &meter)?;

    let mut closure = Closure::new(problem, &tracked, &group, &elements, evidence, &meter);
    closure.require_starts_covered()?;

    let forbidden = Forbidden::new(problem, &group, &meter)?;
    if let Some(Meeting { element, property }) = forbidden.first_meeting(&elements, &meter)? {
        let property = &chart.model.properties[property].name;
        reject!("element {element} meets a box of the property {property}, or an image of one");
    }

    for element in elements.ids() {
        closure.require_steps_covered(element)?;
    }
    closure.finish()
}
