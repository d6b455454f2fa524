//! The frames that a question asks about, in their order.
//!
//! A class holds, for each size, every union-closed family of nonempty sets of points that has the
//! whole set, up to a renaming of points. No formula names a point, so a renaming changes no answer.
//!
//! No family is missed. Taking a minimal member out of a family leaves a smaller one, which by
//! induction is listed under some renaming; and each listed family is extended by every set. An
//! extension is passed over only if some renaming makes it equal to a family already found.

use super::*;

/// Sets of points as bit masks, by size and then by mask.
type Family = Vec<u64>;

/// Takes a frame, and says whether another is wanted.
pub type More<'a> = dyn FnMut(Frame) -> Result<bool> + 'a;

/// Gives `more` each frame of `class` in order, or else the declared frame.
pub fn each_frame(theory: &Theory, class: Option<Class>, meter: &Meter, more: &mut More) -> Result {
    let Some(class) = class else { return more(Frame::declared(theory, meter)?).map(drop) };
    let [most_points, most_values, most_stages, most_quorums] =
        [class.points, class.values, class.stages, class.quorums].map(|most| most as usize);
    let least_values: usize = theory.values.len().max(1);
    require!(most_values >= least_values, "the bound on values must be at least {least_values}");
    require!(![most_points, most_stages, most_quorums].contains(&0), "a bound of the class is 0");
    let mut by_points: Map<usize, Families> = Map::default();
    for sum in least_values + 2..=most_points + most_values + most_stages {
        for points in 1..=most_points.min(sum - least_values - 1) {
            within(points, 63, "points in a search")?;
            let families = by_points.entry(points).or_insert_with(|| Families::new(points));
            let rest: usize = sum - points;
            let fewest: usize = least_values.max(rest.saturating_sub(most_stages));
            for values in fewest..=most_values.min(rest - 1) {
                for index in 0.. {
                    let Some(family) = families.get(index, most_quorums, meter)? else { break };
                    let quorums = family.iter().map(|&set| members(set).collect()).collect();
                    if !more(Frame::new(theory, [points, values, rest - values], quorums))? {
                        return Ok(());
                    }
                }
            }
        }
    }
    Ok(())
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    (0..(u64::BITS - set.leading_zeros()) as usize).filter(move |point| set >> point & 1 == 1)
}

/// The families on a number of points, found as they are asked for.
struct Families {
    whole: u64,
    listed: Vec<Family>,
    /// Found but not yet listed, with their numbers of members.
    waiting: BTreeSet<(usize, Family)>,
    /// The standard renaming of each extension so far.
    found: BTreeSet<Family>,
}

impl Families {
    fn new(points: usize) -> Self {
        let whole: u64 = (1 << points) - 1;
        let waiting = BTreeSet::from([(1, vec![whole])]);
        Self { whole, listed: Vec::new(), waiting, found: BTreeSet::new() }
    }

    /// The family at `index`, which is at most one past the last that was asked for, among those
    /// with at most `most` members.
    fn get(&mut self, index: usize, most: usize, meter: &Meter) -> Result<Option<&Family>> {
        let is_new: bool = index == self.listed.len();
        if is_new && let Some((size, family)) = self.waiting.pop_first() {
            for set in (1..self.whole).take_while(|_| size < most) {
                meter.charge(size)?;
                let unions = family.iter().flat_map(|&old| [old, old | set]);
                let mut larger: Family = unions.chain([set]).collect();
                larger.sort_by_key(|&member| (member.count_ones(), member));
                larger.dedup();
                let standard = || renamed(&larger, self.whole, vec![0; larger.len()], meter);
                if (size + 1..=most).contains(&larger.len()) && self.found.insert(standard()?) {
                    self.waiting.insert((larger.len(), larger));
                }
            }
            within(self.found.len() * size, meter.limits.items, "quorums in a class")?;
            self.listed.push(family);
        }
        Ok(self.listed.get(index))
    }
}

/// The least of the renamings of `family` that take points in the order of the sizes of the members
/// that hold them. Two families have the same one exactly if each is a renaming of the other.
/// `image` has the members as renamed so far, and `left` the points still to rename.
fn renamed(family: &[u64], left: u64, mut image: Family, meter: &Meter) -> Result<Family> {
    meter.charge(family.len() * left.count_ones() as usize)?;
    let holders = |point: usize| family.iter().filter(move |&&set| set >> point & 1 == 1);
    let sizes = |point: usize| holders(point).map(|set| set.count_ones());
    let Some(first) = members(left).min_by(|&a, &b| sizes(a).cmp(sizes(b))) else {
        image.sort_unstable();
        return Ok(image);
    };
    let mut images: BTreeSet<Family> = BTreeSet::new();
    for point in members(left).filter(|&point| sizes(point).eq(sizes(first))) {
        // Points that are in the same members give the same images.
        if members(left).find(|&twin| holders(twin).eq(holders(point))) == Some(point) {
            let longer = image.iter().zip(family).map(|(new, old)| new << 1 | old >> point & 1);
            images.insert(renamed(family, left ^ 1 << point, longer.collect(), meter)?);
        }
    }
    Ok(images.pop_first().expect("the first point is tried"))
}
