//! The `list` rule and its engine against brute force, and the chart's memo against the interpreter.

use murphy::encode;
use murphy::model::{Count, count_with};
use murphy::search::{Engine, SECOND};
use murphy_checker::Error;
use murphy_checker::cells::chart::{Chart, StateId, StimulusId};
use murphy_checker::semantics::cluster::Cluster;
use murphy_checker::semantics::mph::{End, Given, Model, Trigger, Value};
use murphy_formats::argument::{Argument, EntryBlock};
use murphy_formats::container::SectionKind;
use murphy_formats::ids::PartId;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Subject};
use murphy_formats::varint::{self, Reader};
use murphy_tests::brute_force::BruteForce;
use murphy_tests::forge::honest::{absence_draft, limits, prove, settings, verify};
use murphy_tests::forge::oracle::{self, Fact};
use murphy_tests::forge::questions::{self, load, seeds};

/// A listed state, as its numbers.
#[derive(Clone)]
struct Listed {
    numbers: Vec<u64>,
    /// The position of its first time among them.
    first_time: usize,
}

fn read_list(argument: &Argument) -> Vec<Listed> {
    let (mut reader, mut list) = (Reader(argument.bulk), Vec::new());
    while !reader.is_empty() {
        let mut numbers: Vec<u64> = Vec::new();
        let mut read = |count: u64| {
            numbers.extend((0..count).map(|_| reader.u64().unwrap()));
            numbers[numbers.len() - 1]
        };
        let settings = read(1);
        read(2 * settings);
        let further = read(1);
        if !argument.head.closed {
            read(2 * (further + 1));
        }
        let first_time = 1 + 2 * settings as usize + usize::from(!argument.head.closed);
        list.push(Listed { numbers, first_time });
    }
    list
}

fn with_list(argument: &Argument, list: &[Listed]) -> Vec<u8> {
    let mut bulk: Vec<u8> = Vec::new();
    for &number in list.iter().flat_map(|listed| &listed.numbers) {
        varint::put(&mut bulk, number);
    }
    encode::argument(&Argument { bulk: &bulk, ..argument.clone() })
}

/// The engine lists exactly what is reached, and as early as it is. So the checker must refuse a
/// list that lacks a state, or begins it later, or gives it one more event.
fn refuse_each_weakening(question: &ModelQuestion, answer: Answer, bytes: &[u8]) -> usize {
    let argument = Argument::parse(bytes).unwrap();
    let list = read_list(&argument);
    assert_eq!(with_list(&argument, &list), bytes);
    let mut forgeries: Vec<Vec<Listed>> = Vec::new();
    for position in (0..list.len()).step_by(list.len().div_ceil(6)) {
        let mut shorter = list.clone();
        shorter.remove(position);
        forgeries.push(shorter);
        let first_time = list[position].first_time;
        for number in first_time..list[position].numbers.len().min(first_time + 2) {
            let mut later = list.clone();
            later[position].numbers[number] += 1;
            forgeries.push(later);
        }
    }
    for forgery in &forgeries {
        let draft = absence_draft(question, answer, with_list(&argument, forgery));
        let verdict = verify(&draft, &limits(1));
        assert!(matches!(verdict, Err(Error::Rejected(_))), "{verdict:?}: {question:?}");
    }
    forgeries.len()
}

/// Compares the engine's answers with brute force, and forges them. Gives the number of forgeries.
fn examine(question: &ModelQuestion) -> usize {
    let fact = oracle::decide(question, usize::MAX);
    let (drafts, stopped) = prove(question, &settings(Engine::List, 1, 5 * SECOND));
    assert_eq!(stopped, None, "{question:?}");
    let mut forgeries = 0;
    for draft in &drafts {
        assert!(!fact.refutes(&question.goal, draft.answer), "{:?}: {question:?}", draft.answer);
        verify(draft, &limits(1)).unwrap_or_else(|error| panic!("{error}: {question:?}"));
        let [(SectionKind::Argument, bytes)] = &draft.sections[..] else { continue };
        forgeries += refuse_each_weakening(question, draft.answer, bytes);
        if let Fact::Shortest(length) = fact {
            for answer in [Answer::NoneShorter(length + 1), Answer::Safe] {
                assert!(
                    verify(&absence_draft(question, answer, bytes.clone()), &limits(1)).is_err()
                );
            }
        }
    }
    forgeries
}

#[test]
fn no_list_of_a_random_model_can_be_weakened() {
    let all = seeds(40).flat_map(questions::random);
    let forgeries: usize = all.map(|question| examine(&question)).sum();
    assert!(forgeries > 500, "{forgeries}");
}

/// Random models have no choice that is wide enough for a fan.
#[test]
fn a_wide_choice_that_is_run_again_is_kept_once() {
    // `Pick` reads `y`, so its code is run for each of 300 values, and always has the same 300 steps.
    let source: &str = r#"protocol "again";
        reliable node A {
            stable x: int = 0;
            stable y: int = 0;
            action Pick when y >= 0 { x = choose(0..300); y = 0; }
            action Step when x == 0 && y < 299 { y += 1; }
        }"#;
    let model = load(&Subject { source: source.into(), ..Subject::default() });
    let mut few_items = limits(1);
    few_items.items = 20_000;
    let start: Cluster = Cluster::initial(&model).unwrap().unwrap();
    let mut chart = Chart::new(&model, &[start.into()], &few_items);
    chart.allow_fans();
    chart.run(&EntryBlock { part: PartId(0), states: 0..599, stimuli: 0..1 }).unwrap();
    assert_eq!(chart.state_count(PartId(0)), 599);
}

#[test]
fn wide_choices_agree_with_brute_force() {
    let bodies = [
        "x = choose(0..17);",
        "x = choose(0..17); y = (y + 1) % 3;",
        "x = choose(0..17); if x > 8 { y = 1; }",
        "let c = choose(0..17); if c > 0 { x = c; }",
        "x = choose(y..y + 16); assert x + y < 19;",
        "x = choose(0..20); assume x != y; if x == 3 { send Hint to B; }",
        "x = choose(0..17); emit Saw(x % 3);",
        "x = choose(i for i in 0..18 if i != now);",
        "x = choose(0..17); if x == 5 { arm Bump() after 2; }",
        "x = choose(0..4) + 4 * choose(0..5); crashpoint;",
    ];
    let mut facts: Vec<Fact> = Vec::new();
    for body in bodies {
        for invariant in ["A.x < 20", "A.x + A.y < 18 || now < 1"] {
            let source = format!(
                "protocol \"wide\";
                 message Hint;
                 message Saw(x: int);
                 node A {{
                     stable x: int = 0;
                     volatile y: int = 0;
                     action Pick {{ {body} }}
                     action Step when x == 7 && y < 2 {{ y += 1; }}
                     timer Bump() {{ y = 2; }}
                 }}
                 reliable node B {{ on Hint {{}} }}
                 monitor M {{ ghost last: int = 0; on Saw(x) {{ assume x != last; last = x; }} }}
                 invariant P: {invariant};
                 bounds {{ time: 2, messages: 1, crashes: 1, restarts: 1, timers: 1 }}"
            );
            let subject = Subject { source, ..Subject::default() };
            let goal = Goal::Safety(vec!["P".into()]);
            let question = ModelQuestion { subject, after: Vec::new(), goal };
            examine(&question);
            facts.push(oracle::decide(&question, usize::MAX));
            if invariant == "A.x < 20" {
                let model = load(&question.subject);
                let counted = count_with(&model, &settings(Engine::List, 1, SECOND)).unwrap();
                let expected = Count::States(BruteForce::new(&model).states().len().into());
                assert_eq!(counted, expected, "{body}");
            }
        }
    }
    assert!(facts.contains(&Fact::Never) && facts.iter().any(|fact| *fact != Fact::Never));
}

/// The next slots of each step of `trigger` at time 0, each from a run that remembers nothing.
fn plain_steps(model: &Model, node: PartId, slots: &[Value], trigger: &Trigger) -> Vec<Vec<Value>> {
    let (mut found, mut open) = (Vec::new(), vec![Vec::new()]);
    while let Some(choices) = open.pop() {
        let given = Given { choices: &choices, ..Given::default() };
        let step = model.step(node, slots, trigger, given).unwrap();
        if let Some(&outcomes) = step.options.get(choices.len()) {
            open.extend((0..outcomes).rev().map(|choice| [&choices[..], &[choice]].concat()));
        } else if matches!(step.end, End::Failed(_)) {
            found.push(slots.to_vec());
        } else if !step.end.is_disabled() {
            found.push(step.state.unwrap_or_else(|| slots.to_vec()));
        }
    }
    found
}

/// Each of these would go wrong if a read were not noted, or candidates were kept too long.
#[test]
fn a_chart_that_remembers_steps_has_those_of_the_interpreter() {
    let source = "protocol \"memo\";
        node A {
            stable a: 0..3 = 0;
            stable b: 0..3 = 0;
            volatile c: [0..2; 2] = [0, 0];
            fn bump() -> int { b = (b + 1) % 3; b }
            action Branch { if a == 0 { b = 2; } else { a = b; } }
            action Overwrite { a = choose(0..3); b = a; }
            action Keep(i in 0..2) when c[i] == 0 || b == 1 { c[i] = 1 - c[i]; }
            action Nested { a = choose(0..=choose(0..3)); b = choose(0..=a); }
            action Effect { a = choose(0..=bump()); }
            action Local { let n = 0; a = choose({ n += 1; 0..=n }); b = n; }
            action Arm when a == 2 { arm T(b); crashpoint; cancel T(0); }
            timer T(n: 0..3) { a = n + b; }
        }
        bounds { crashes: 1, restarts: 1 }";
    let model = load(&Subject { source: source.into(), ..Subject::default() });
    let (node, start) = (PartId(0), Cluster::initial(&model).unwrap().unwrap());
    let mut chart = Chart::new(&model, &[start.into()], &model.limits);
    let mut state: u32 = 0;
    while state < chart.state_count(node) {
        chart.run(&EntryBlock { part: node, states: state..state + 1, stimuli: 0..1 }).unwrap();
        let slots = chart.slots(node, StateId(state));
        let triggers = model.own_triggers(node, &slots, 0).unwrap().value;
        let expected = triggers.iter().flat_map(|each| plain_steps(&model, node, &slots, each));
        let entry = chart.entry(node, StateId(state), StimulusId::OWN_MOVES).unwrap();
        let charted = entry.iter().map(|transition| chart.slots(node, transition.next));
        assert_eq!(Vec::from_iter(charted), Vec::from_iter(expected), "{slots:?}");
        state += 1;
    }
    assert!(state > 100, "{state}");
}
