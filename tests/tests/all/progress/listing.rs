//! A listing taken apart, so that a test can edit it. This reader shares nothing with the checker's.

use murphy::certify::Draft;
use murphy::encode::listing::{Rank, Writer};
use murphy_checker::semantics::mph::{Model, ProgressKind};
use murphy_formats::argument::{EntryBlock, read_chart};
use murphy_formats::manifest::{Answer, Goal, Question};
use murphy_formats::varint::Reader;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    pub network: Vec<u32>,
    pub parts: Vec<u32>,
    pub marks: Vec<u32>,
}

#[derive(Clone)]
pub struct Listing {
    draft: Draft,
    pub chart: Vec<EntryBlock>,
    pub trees: Vec<Vec<Rank>>,
    pub states: Vec<State>,
}

impl Listing {
    /// The listing that is the last section of an honest certificate.
    pub fn of(draft: &Draft) -> Self {
        let Question::Model(question) = &draft.question else { panic!("it is about no model") };
        let model = Model::load(&question.subject, &Default::default()).unwrap();
        let is_asked = |name: &String| question.goal == Goal::Progress(name.clone());
        let property = model.progress.iter().find(|it| is_asked(&it.name)).unwrap();
        let marks: usize =
            if draft.answer == Answer::Progresses { property.instances.len() } else { 0 };
        let trees: usize = if property.kind == ProgressKind::Possible { 0 } else { marks };

        let mut reader = Reader(&draft.sections.last().unwrap().1);
        let chart: Vec<EntryBlock> = read_chart(&mut reader).unwrap();
        let mut numbers = std::iter::from_fn(|| reader.u32().ok());
        let mut take = |count: usize| -> Vec<u32> { numbers.by_ref().take(count).collect() };
        let mut tree = |_| {
            let count = take(1)[0] as usize;
            take(2 * count).chunks(2).map(|it| Rank { depth: it[0], code: it[1] }).collect()
        };
        let trees: Vec<Vec<Rank>> = (0..trees).map(&mut tree).collect();
        let (mut states, mut network, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        while let [length, shared] = take(2)[..] {
            network.truncate(shared as usize);
            network.extend(take((length - shared) as usize));
            for _ in 0..=take(1)[0] {
                parts.truncate(take(1)[0] as usize);
                parts.extend(take(model.nodes.len() + 1 - parts.len()));
                states.push(State {
                    network: network.clone(),
                    parts: parts.clone(),
                    marks: take(marks),
                });
            }
        }
        let listing = Self { draft: draft.clone(), chart, trees, states };
        assert_eq!(listing.draft().sections, draft.sections);
        listing
    }

    /// The certificate with the listing as it now is.
    pub fn draft(&self) -> Draft {
        let mut writer = Writer::new(&self.chart, self.trees.iter().map(Vec::as_slice));
        for group in self.states.chunk_by(|one, next| one.network == next.network) {
            writer.group(&group[0].network, group.len());
            for state in group {
                writer.state(&state.parts, state.marks.iter().copied());
            }
        }
        let mut draft: Draft = self.draft.clone();
        draft.sections.last_mut().unwrap().1 = writer.finish();
        draft
    }

    /// The certificate after one edit.
    pub fn with(&self, edit: impl FnOnce(&mut Self)) -> Draft {
        let mut edited: Self = self.clone();
        edit(&mut edited);
        edited.draft()
    }
}
