//! The campaigns against the `cover` rule, on models whose nodes are alike or nearly so.

use std::collections::HashMap;

use murphy::certify::Draft;
use murphy::search::{Engine, SECOND};
use murphy_checker::cells::sought::Sought;
use murphy_checker::rules::timeline as timeline_rule;
use murphy_formats::ids::{Id, PartId};
use murphy_formats::manifest::{Answer, Goal, ModelQuestion};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::{Campaign, forge, vary};
use crate::forge::cover::liar::Lie;
use crate::forge::cover::{self, Cover};
use crate::forge::edits::{EDITS, Evidence};
use crate::forge::honest::{self, absence_draft};
use crate::forge::oracle::Fact;
use crate::forge::{Dice, questions};

/// The forgeries that are made by editing covers, for each question.
const COVER_FORGERIES: u64 = 30;

/// The kinds of forgery in which nothing is wrong but the use of a swap.
pub const SWAPS: [&str; 2] = ["state hidden by a swap", "failure hidden by a swap"];

impl Campaign {
    /// Makes and judges forged covers, about the seed's protocol whose nodes are alike or nearly so.
    pub fn run_covers(&mut self, seed: u64) {
        (self.seed, self.facts) = (seed, HashMap::new());
        let dice = &mut Dice::seed_from_u64(seed);
        let mut question = questions::alike(seed).swap_remove(usize::from(seed % 5 == 4));
        let others: Vec<(&str, ModelQuestion)> = vary(&mut question, dice);

        let mut stock: Vec<Draft> = Vec::new();
        for engine in [Engine::Cover, Engine::Products] {
            stock.extend(honest::prove(&question, &honest::settings(engine, 1, SECOND / 10)).0);
        }
        stock.retain(|draft| Evidence::of(draft).is_some_and(|it| Cover::of(&it).is_some()));
        let swaps: Vec<[usize; 2]> = swaps(&question);
        for (kind, lie) in cover_lies(dice) {
            let swap = swaps.choose(dice).copied().filter(|_| dice.random_ratio(3, 4));
            if let Some(draft) = lie_with_cover(&question, swap, lie) {
                self.judge(kind, &draft);
                stock.extend((lie == Lie::None).then_some(draft));
            }
        }
        let end: u64 = self.total().made + COVER_FORGERIES;
        while let Some(draft) = stock.choose(dice).filter(|_| self.total().made < end) {
            let edits: &[_] = if dice.random_ratio(1, 4) { &EDITS } else { &cover::edits::EDITS };
            if let Some((kind, forged)) = forge(draft, &others, edits, dice) {
                self.judge(kind, &forged);
            }
        }
    }

    /// Tries to hide each bug of the seed's protocol behind each swap of two nodes.
    pub fn run_swaps(&mut self, seed: u64) {
        (self.seed, self.facts) = (seed, HashMap::new());
        for question in questions::alike(seed).iter().flat_map(one_property_each) {
            if self.fact(&question) == Fact::Never {
                continue;
            }
            for swap in swaps(&question) {
                let lie = Lie::Shield(PartId::at(swap[0]));
                if let Some(draft) = lie_with_cover(&question, Some(swap), lie) {
                    let is_about_failure = question.goal == Goal::Safety(Vec::new());
                    self.judge(SWAPS[usize::from(is_about_failure)], &draft);
                }
            }
        }
    }
}

/// Each way to lie with a cover, and its name.
fn cover_lies(dice: &mut Dice) -> [(&'static str, Lie); 8] {
    [
        ("cover of all states", Lie::None),
        ("cover of all states", Lie::None),
        ("cover of some states", Lie::StopAt(dice.random_range(1..12))),
        ("cover without some messages", Lie::ForgetMessages(dice.random_range(1..4))),
        ("cover without the monitors", Lie::FreezeMonitors),
        ("cover that counts twice", Lie::CountTwice),
        ("cover without images", Lie::OmitImages),
        ("cover of one initial state", Lie::OmitStarts),
    ]
}

/// The question about each of its properties alone and, for safety, the one about none of them.
fn one_property_each(question: &ModelQuestion) -> Vec<ModelQuestion> {
    let Goal::Safety(names) = &question.goal else { return vec![question.clone()] };
    let lists = names.iter().map(|name| vec![name.clone()]).chain([Vec::new()]);
    lists.map(|names| ModelQuestion { goal: Goal::Safety(names), ..question.clone() }).collect()
}

/// Each ordered pair of nodes of the first role.
fn swaps(question: &ModelQuestion) -> Vec<[usize; 2]> {
    let model = questions::load(&question.subject);
    let peers: usize = model.roles[model.nodes[PartId(0)].role].numbers.len();
    let pairs = (0..peers).flat_map(|one| (0..peers).map(move |other| [one, other]));
    pairs.filter(|[one, other]| one != other).collect()
}

/// A cover for the claim that nothing is sought, which assumes that two nodes may `swap`.
fn lie_with_cover(question: &ModelQuestion, swap: Option<[usize; 2]>, lie: Lie) -> Option<Draft> {
    let model = questions::load(&question.subject);
    let aim = Sought::new(&model, &question.goal).unwrap();
    let starts = timeline_rule::starts(&model, &aim, &question.after).unwrap();
    let evidence: Evidence = cover::liar::argue(&model, &aim, &starts, swap, lie)?;
    let answer = if aim.is_violation() { Answer::Safe } else { Answer::Unreachable };
    Some(absence_draft(question, answer, evidence.to_bytes()))
}
