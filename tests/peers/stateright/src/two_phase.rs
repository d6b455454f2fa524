//! `corpus/two_phase.mph`. Sets of managers are bit masks. A broadcast stays in the network for
//! ever, so the coordinator's phase stands for it. Deliveries that change nothing are left out.

use stateright::{Model, Property};

use crate::Settings;
use crate::symmetry::Symmetric;

pub struct TwoPhase {
    managers: u8,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Working,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    coordinator: Phase,
    heard: u16,
    voted: u16,
    committed: u16,
    aborted: u16,
}

/// A manager is given by its bit.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Decide(Phase),
    Prepare(u16),
    Hear(u16),
    Commit(u16),
    Abort(u16),
}

impl TwoPhase {
    pub fn new(settings: &Settings) -> Self {
        Self { managers: settings.at_most("MANAGERS", 15) }
    }
}

impl State {
    /// Managers that have done nothing come last, where the unused bits are.
    fn sorted(&self) -> Self {
        let masks: [u16; 4] = [self.heard, self.voted, self.committed, self.aborted];
        let used: u32 = u16::BITS - masks.iter().fold(0, |all, mask| all | mask).leading_zeros();
        let mut keys = [0u16; u16::BITS as usize];
        let keys: &mut [u16] = &mut keys[..used as usize];
        for (manager, key) in keys.iter_mut().enumerate() {
            *key = masks.iter().rfold(0, |key, mask| key << 1 | mask >> manager & 1);
        }
        keys.sort_unstable();
        let [heard, voted, committed, aborted] =
            [0, 1, 2, 3].map(|field| keys.iter().fold(0, |mask, key| mask << 1 | key >> field & 1));
        Self { coordinator: self.coordinator, heard, voted, committed, aborted }
    }
}

impl Symmetric for TwoPhase {
    fn representative(&self) -> fn(&State) -> State {
        State::sorted
    }
}

impl Model for TwoPhase {
    type State = State;
    type Action = Action;

    fn init_states(&self) -> Vec<State> {
        vec![State::default()]
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        if state.coordinator == Phase::Working {
            actions.push(Action::Decide(Phase::Aborted));
            if state.heard == (1 << self.managers) - 1 {
                actions.push(Action::Decide(Phase::Committed));
            }
        }
        for manager in (0..self.managers).map(|index| 1u16 << index) {
            let working: bool = (state.voted | state.committed | state.aborted) & manager == 0;
            if working {
                actions.extend([Action::Prepare(manager), Action::Abort(manager)]);
            }
            actions.extend(match state.coordinator {
                Phase::Working if state.voted & !state.heard & manager != 0 => {
                    Some(Action::Hear(manager))
                }
                Phase::Committed if state.committed & manager == 0 => Some(Action::Commit(manager)),
                Phase::Aborted if state.aborted & manager == 0 && !working => {
                    Some(Action::Abort(manager))
                }
                _ => None,
            });
        }
    }

    fn next_state(&self, state: &State, action: Action) -> Option<State> {
        let mut state: State = *state;
        match action {
            Action::Decide(phase) => state.coordinator = phase,
            Action::Prepare(manager) => state.voted |= manager,
            Action::Hear(manager) => state.heard |= manager,
            Action::Abort(manager) => state.aborted |= manager,
            Action::Commit(manager) => {
                state.committed |= manager;
                state.aborted &= !manager;
            }
        }
        Some(state)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let consistent = |_: &Self, state: &State| state.committed == 0 || state.aborted == 0;
        vec![Property::always("Consistent", consistent)]
    }
}
