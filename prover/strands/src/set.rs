//! Strands and sets of them.

use super::refusal::require_distinct;
use super::{Refusal, Space};

/// One named party's commands, in the order in which it issues them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strand<C> {
    name: String,
    commands: Vec<C>,
}

impl<C> Strand<C> {
    /// A strand of at least one command.
    pub fn new(
        name: impl Into<String>,
        commands: impl IntoIterator<Item = C>,
    ) -> Result<Self, Refusal> {
        let (name, commands): (String, Vec<C>) = (name.into(), commands.into_iter().collect());
        if commands.is_empty() {
            return Err(Refusal::EmptyStrand(name));
        }
        Ok(Self { name, commands })
    }

    /// The party's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The party's commands.
    pub fn commands(&self) -> &[C] {
        &self.commands
    }
}

/// The strands that run against each other, numbered from 0 as declared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StrandSet<C> {
    strands: Vec<Strand<C>>,
    space: Space,
}

impl<C> StrandSet<C> {
    /// A set of 2 to 256 strands with distinct names.
    pub fn new(strands: impl IntoIterator<Item = Strand<C>>) -> Result<Self, Refusal> {
        let strands: Vec<Strand<C>> = strands.into_iter().collect();
        let space = Space::new(strands.iter().map(|strand| strand.commands.len()))?;
        require_distinct(strands.iter().map(Strand::name))?;
        Ok(Self { strands, space })
    }

    /// The strands, as declared.
    pub fn strands(&self) -> &[Strand<C>] {
        &self.strands
    }

    /// The strands' schedules.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The commands in the order that `material` stands for, each with its strand's name.
    pub fn merge(&self, material: &[u8]) -> Vec<(&str, &C)> {
        let mut positions: Vec<usize> = vec![0; self.strands.len()];
        let name_and_command = |&strand: &u8| {
            (self.strands[usize::from(strand)].name(), self.take(strand, &mut positions))
        };
        self.space.interpret(material).choices().iter().map(name_and_command).collect()
    }

    /// The command of `strand` at its place in `positions`, which moves on.
    pub(super) fn take(&self, strand: u8, positions: &mut [usize]) -> &C {
        let strand = usize::from(strand);
        positions[strand] += 1;
        &self.strands[strand].commands[positions[strand] - 1]
    }
}
