//! The permutations of nodes that a search takes for symmetries.
//!
//! It starts from all permutations within each role. Where a step or a property turns out to tell
//! two nodes apart, their class is split.

use std::sync::OnceLock;

use murphy_checker::semantics::mph::Model;
use murphy_formats::ids::{Id, PartId};
use rustc_hash::FxHashMap;

/// The most members of a group. Every one is tried on every successor, and has a column in the
/// tables of images. This is the number of orders of six nodes.
const LARGEST: usize = 720;

/// The number of a member, as the `cover` rule counts them.
pub type Member = u32;

/// The member that changes nothing.
pub const IDENTITY: Member = 0;

/// Classes of nodes, any two of which may swap within their class.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classes(pub Vec<Vec<PartId>>);

impl Classes {
    /// The nodes of each role, in classes that are as large as [`LARGEST`] allows.
    pub fn of_roles(model: &Model) -> Self {
        let nodes: Vec<PartId> = model.nodes.ids().collect();
        let mut roles: Vec<&[PartId]> =
            nodes.chunk_by(|&a, &b| model.nodes[a].id.role == model.nodes[b].id.role).collect();
        roles.sort_by_key(|role| std::cmp::Reverse(role.len()));
        let mut classes: Vec<Vec<PartId>> = Vec::new();
        let mut order: usize = 1;
        for role in roles {
            let mut size: usize = 1;
            while size < role.len() && order * (size + 1) <= LARGEST {
                size += 1;
                order *= size;
            }
            // The first node of a role is the one that most often has a part of its own to play.
            classes.push(role[role.len() - size..].to_vec());
        }
        classes.retain(|class| class.len() > 1);
        Self(classes)
    }

    /// The classes in which two nodes stay together only if they `may_swap`, which is transitive.
    pub fn split<E>(
        &self,
        mut may_swap: impl FnMut(PartId, PartId) -> Result<bool, E>,
    ) -> Result<Self, E> {
        let mut split: Vec<Vec<PartId>> = Vec::new();
        for class in &self.0 {
            let first_piece: usize = split.len();
            'nodes: for &node in class {
                for piece in &mut split[first_piece..] {
                    if may_swap(piece[0], node)? {
                        piece.push(node);
                        continue 'nodes;
                    }
                }
                split.push(vec![node]);
            }
        }
        split.retain(|class| class.len() > 1);
        Ok(Self(split))
    }
}

/// The image of each of so many `parts` when two of them swap.
pub fn swap(parts: usize, one: PartId, other: PartId) -> Vec<PartId> {
    let mut images: Vec<PartId> = PartId::below(parts).collect();
    images.swap(one.index(), other.index());
    images
}

/// Every permutation within some classes: the identity, the swaps of neighbours, and their products.
pub struct Group {
    /// How many members after the identity are generators.
    pub generators: usize,
    /// For each later member, the earlier one and the generator that give it, one after the other.
    pub products: Vec<[Member; 2]>,
    /// By member, the image of each part.
    images: Vec<Vec<PartId>>,
    /// By part and member, the part whose image it is.
    sources: Vec<Vec<PartId>>,
    numbers: FxHashMap<Vec<PartId>, Member>,
    /// By first and second member, their product. Most searches never ask for one.
    table: OnceLock<Vec<Vec<Member>>>,
}

impl Group {
    /// The group of `classes`, in a model with so many `parts`.
    pub fn new(classes: &Classes, parts: usize) -> Self {
        let neighbours = classes.0.iter().flat_map(|class| class.windows(2));
        let mut images: Vec<Vec<PartId>> = vec![PartId::below(parts).collect()];
        images.extend(neighbours.map(|pair| swap(parts, pair[0], pair[1])));
        let mut group = Self {
            generators: images.len() - 1,
            products: Vec::new(),
            numbers: images.iter().cloned().zip(0..).collect(),
            images,
            sources: Vec::new(),
            table: OnceLock::new(),
        };
        let mut first: Member = 1;
        while (first as usize) < group.order() {
            for second in 1..=group.generators as Member {
                let product: Vec<PartId> = group.compose(first, second);
                if !group.numbers.contains_key(&product) {
                    group.numbers.insert(product.clone(), group.order() as Member);
                    group.images.push(product);
                    group.products.push([first, second]);
                }
            }
            first += 1;
        }
        group.sources = vec![vec![PartId(0); group.order()]; parts];
        for (member, images) in group.images.iter().enumerate() {
            for (source, image) in images.iter().enumerate() {
                group.sources[image.index()][member] = PartId::at(source);
            }
        }
        group
    }

    /// How many members it has.
    #[inline]
    pub fn order(&self) -> usize {
        self.images.len()
    }

    /// Every member.
    pub fn members(&self) -> std::ops::Range<Member> {
        0..self.order() as Member
    }

    /// What each generator makes of the nodes, which are all parts but the last.
    pub fn generator_images(&self) -> Vec<Vec<PartId>> {
        let of_nodes = |images: &Vec<PartId>| images[..images.len() - 1].to_vec();
        self.images[1..=self.generators].iter().map(of_nodes).collect()
    }

    /// What `member` makes of `part`.
    #[inline]
    pub fn image(&self, member: Member, part: PartId) -> PartId {
        self.images[member as usize][part.index()]
    }

    /// By member, the part that it makes `part` of.
    #[inline]
    pub fn sources(&self, part: PartId) -> &[PartId] {
        &self.sources[part.index()]
    }

    /// The member that does `first` and then `second`.
    pub fn then(&self, first: Member, second: Member) -> Member {
        self.table.get_or_init(|| self.multiplication_table())[first as usize][second as usize]
    }

    fn multiplication_table(&self) -> Vec<Vec<Member>> {
        let begin_row = |first: Member| -> Vec<Member> {
            let seconds = 0..=self.generators as Member;
            seconds.map(|second| self.numbers[&self.compose(first, second)]).collect()
        };
        let mut table: Vec<Vec<Member>> = self.members().map(begin_row).collect();
        for first in 0..self.order() {
            for &[earlier, generator] in &self.products {
                let product = table[table[first][earlier as usize] as usize][generator as usize];
                table[first].push(product);
            }
        }
        table
    }

    /// The member that undoes `member`.
    pub fn inverse(&self, member: Member) -> Member {
        let sources: Vec<PartId> = self.sources.iter().map(|row| row[member as usize]).collect();
        self.numbers[&sources]
    }

    /// The member that swaps two nodes of one class.
    pub fn swap(&self, one: PartId, other: PartId) -> Member {
        self.numbers[&swap(self.sources.len(), one, other)]
    }

    fn compose(&self, first: Member, second: Member) -> Vec<PartId> {
        self.images[first as usize].iter().map(|&part| self.image(second, part)).collect()
    }
}
