//! Small evidence for progress that asks for much work or memory.

use murphy::certify::Draft;
use murphy::encode::{self, listing::Rank};
use murphy::model::Model;
use murphy_checker::cells::chart::Chart;
use murphy_checker::cells::exact::Truths;
use murphy_checker::semantics::mph;
use murphy_checker::semantics::start::Starts;
use murphy_checker::{Error, Limits};
use murphy_formats::codec;
use murphy_formats::container::SectionKind;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question, Subject};
use murphy_formats::timeline::{Event, Sequel, Stall};

use super::listing::Listing;
use super::{decide, draft_of, rejection};

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    change(&mut limits);
    limits
}

/// The evidence that is `cheap` passes these limits. That which is `dear` is valid too, but stops at
/// the limit that `flag` sets.
#[track_caller]
fn assert_only_cheap_passes(cheap: &Draft, dear: &Draft, limits: &Limits, flag: &str) {
    let error = |draft: &Draft| murphy_checker::verify(&draft.to_bytes(), limits).err();
    assert_eq!((error(cheap), rejection(dear)), (None, None));
    let error: Option<Error> = error(dear);
    assert!(matches!(&error, Some(Error::Limit(why)) if why.contains(flag)), "{error:?}");
}

#[test]
fn a_deep_tree_is_charged_even_in_the_last_state() {
    let source = "protocol \"p\";
        reliable node N {
            stable n: 0..2 = 0;
            action Leave when n == 0 { n = 1; }
            strong action Back when n == 1 { n = 0; }
            fair action Idle(i in 0..200) when n == 1 {}
        }
        eventually G: N.n == 0;";
    const DEPTH: u32 = 10_000;
    let proof: Draft = draft_of(&decide(&Model::new(source), "G"));
    let deep: Draft = Listing::of(&proof).with(|it| {
        let code: u32 = it.trees[0][0].code;
        it.trees[0] = (0..DEPTH).map(|depth| Rank { depth, code }).collect();
        it.states[1].marks = vec![DEPTH];
    });
    assert_only_cheap_passes(&proof, &deep, &limits(|it| it.work = 500_000), "--max-work");
}

/// A loop of 100 deliveries, in each state of which an action is offered with other `arguments`.
fn loop_that_offers(arguments: &str) -> Draft {
    let source = format!(
        "protocol \"p\"; message M; const LARGE = [[0; 5000]];
         reliable node N {{
             stable k: 0..100 = 0;
             on start {{ send M to self; }}
             on M {{ k = (k + 1) % 100; send M to self; }}
             fair action A({arguments}) {{}}
         }}
         eventually G: false;"
    );
    let subject = Subject { source, ..Subject::default() };
    let goal = Goal::Progress("G".into());
    let events = (0..100).map(|message| Event::Deliver { message, choices: Vec::new() });
    let stall = Stall { instance: 0, sequel: Sequel::Loop(events.collect()) };
    Draft {
        question: Question::Model(ModelQuestion { subject, after: Vec::new(), goal }),
        answer: Answer::Stalls(0),
        sections: vec![
            (SectionKind::Timeline, encode::timeline(&[])),
            (SectionKind::Stall, codec::encode(&stall)),
        ],
    }
}

#[test]
fn the_arguments_of_a_loops_obligations_are_charged() {
    let cheap: Draft = loop_that_offers("j in [k]");
    let built: Draft = loop_that_offers("x in [[k; 2000]]");
    assert_only_cheap_passes(&cheap, &built, &limits(|it| it.items = 50_000), "--max-items");
    let compared: Draft = loop_that_offers("x in LARGE, j in [k]");
    assert_only_cheap_passes(&cheap, &compared, &limits(|it| it.work = 300_000), "--max-work");
}

#[test]
fn the_memo_of_truths_shrinks_with_the_limit_on_items() {
    const TIMES: u32 = 1000;
    let source = "protocol \"p\"; node N {} eventually G: now % 2 == 0; bounds { time: 1000 }";
    let subject = Subject { source: source.into(), ..Subject::default() };
    // A truth that is remembered costs less the second time.
    let remembered = |limits: &Limits| {
        let model = mph::Model::load(&subject, limits).unwrap();
        let chart = Chart::new(&model, &Starts::of(&model).unwrap().states, limits);
        let mut truths = Truths::new(&chart, &model.progress[0]);
        let mut cost = |now: u32| {
            let before: u64 = model.meter.work();
            assert_eq!(truths.get(0, &[], now).unwrap().unwrap().goal, now.is_multiple_of(2));
            model.work_since(before)
        };
        (0..TIMES).filter(|&now| cost(now) > cost(now)).count()
    };
    assert_eq!(remembered(&Limits::default()), TIMES as usize);
    assert!((1..200).contains(&remembered(&limits(|it| it.items = 1000))));
}
