//! Work and memory that a certificate could ask for are charged to a limit.

use murphy::certify::Draft;
use murphy::encode::seal;
use murphy::theory::{self, Bounds, Options, Theory};
use murphy_checker::cells::chart::Chart;
use murphy_checker::semantics::cluster::{Applied, Cluster};
use murphy_checker::semantics::mph::Model;
use murphy_checker::semantics::start::Starts;
use murphy_checker::{Error, Limits, verify};
use murphy_formats::argument::EntryBlock;
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::dimacs::put_clause;
use murphy_formats::ids::PartId;
use murphy_formats::manifest::{Answer, Goal, ModelQuestion, Question, Subject};
use murphy_formats::theory::TheoryQuestion;
use murphy_formats::timeline::Event;
use murphy_formats::{codec, varint};

use crate::support::Sandbox;

const ACT: Event = Event::Act { node: 0, offer: 0, choices: Vec::new() };

fn limits(edit: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::default();
    edit(&mut limits);
    limits
}

fn subject(items: &str) -> Subject {
    Subject { source: format!("protocol \"audit\";\n{items}"), ..Subject::default() }
}

/// What the first action of the first node does.
fn act(items: &str, limits: &Limits) -> Result<Applied, Error> {
    let model = Model::load(&subject(items), limits)?;
    Cluster::initial(&model)?.unwrap().apply(&model, &ACT)
}

#[track_caller]
fn assert_limit<T>(result: Result<T, Error>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::Limit(_))), "{error:?}");
}

#[test]
fn a_payload_is_charged_for_each_recipient() {
    let send = |copies: u32| {
        let items = format!(
            "message M(all: Seq<int>);
             node A {{ on M(_) {{}} action Go {{ send M([0; 1000]) to [self; {copies}]; }} }}"
        );
        act(&items, &limits(|limits| limits.steps = 100_000))
    };
    assert_eq!(send(2), Ok(Applied::Done));
    assert_limit(send(1000));
}

#[test]
fn a_shared_initial_value_is_charged_for_each_node() {
    let load = |nodes: u32| {
        let items = format!(
            "struct S {{ all: Seq<int> }}
             const BIG = S(all: [0; 1000]);
             node A[{nodes}] {{ stable s: S = BIG; }}"
        );
        Model::load(&subject(&items), &limits(|limits| limits.items = 100_000))
    };
    assert!(load(2).is_ok());
    assert_limit(load(1000));
}

#[test]
fn an_ensure_is_charged_for_each_node() {
    let load = |nodes: u32| {
        let ensures: String = (0..100).map(|number| format!("ensure E{number}: true;")).collect();
        let items = format!("node A[{nodes}] {{ {ensures} }}");
        Model::load(&subject(&items), &limits(|limits| limits.items = 100_000))
    };
    assert!(load(2).is_ok());
    assert_limit(load(1000));
}

/// Asserts that a model's starts are listed with 2 in place of its `#`, and refused with 400. So
/// many ways to start are allowed, if they are small.
#[track_caller]
fn assert_starts_are_charged(items: &str) {
    let list = |ways: &str| {
        let limits = limits(|limits| limits.items = 100_000);
        let model = Model::load(&subject(&items.replace('#', ways)), &limits).unwrap();
        Starts::of(&model).map(|starts| starts.states.len())
    };
    assert_eq!(list("2"), Ok(2));
    assert_limit(list("400"));
}

#[test]
fn each_way_to_start_is_charged_for_what_it_copies() {
    let fields = |storage: &str| -> String {
        (0..1000).map(|number| format!("{storage} f{number}: int = 0;")).collect()
    };
    // All but two ways are dropped, so only the listing of ways can be charged for them.
    assert_starts_are_charged(&format!(
        "node A {{ {} on start {{ f0 = choose(0..#); choose(0..min(1, 2 / (f0 + 1))); }} }}",
        fields("stable")
    ));
    assert_starts_are_charged(&format!(
        "message M; node A {{ on start {{ choose(0..#); emit M; }} }}
         monitor W {{ {} on M {{ f0 = 1; }} }}",
        fields("ghost")
    ));
    assert_starts_are_charged(
        "node A { on start { choose(0..#); } }
         node B { on start { for i in 0..1000 { choose([0]); } } }",
    );
}

#[test]
fn a_value_that_starts_share_is_charged_for_each() {
    for holder in ["stable all: Seq<int> = [0; 1000];", "on start { send M([0; 1000]) to self; }"] {
        assert_starts_are_charged(&format!(
            "message M(all: Seq<int>);
             node A {{ on M(_) {{}} {holder} }}
             node B {{ on start {{ choose(0..#); }} }}"
        ));
    }
}

#[test]
fn a_small_write_to_a_large_value_is_charged_in_a_chart() {
    let chart = |side: u32| {
        let items = format!(
            "node A {{
                 stable grid: Seq<Seq<int>> = [[0; {side}]; {side}];
                 action Go {{ choose(0..1000); grid[0][0] = 1; }}
             }}"
        );
        let limits = limits(|limits| limits.work = 5_000_000);
        let model = Model::load(&subject(&items), &limits)?;
        let mut chart = Chart::new(&model, &[Cluster::initial(&model)?.unwrap().into()], &limits);
        chart.run(&EntryBlock { part: PartId(0), states: 0..1, stimuli: 0..1 })
    };
    assert_eq!(chart(2), Ok(()));
    assert_limit(chart(100));
}

#[test]
fn a_timeline_cannot_pile_up_memory() {
    let replay = |length: usize| {
        let items = format!(
            "message M(all: Seq<int>);
             node A {{
                 stable n: int = 0;
                 on M(_) {{}}
                 action Go {{ n += 1; assert n < {length}; send M([n; 10000]) to self; }}
             }}"
        );
        let goal = Goal::Safety(Vec::new());
        let question =
            Question::Model(ModelQuestion { subject: subject(&items), after: vec![], goal });
        let sections = vec![(SectionKind::Timeline, codec::encode(&vec![ACT; length]))];
        let draft = Draft { question, answer: Answer::Counterexample(length as u64), sections };
        verify(&draft.to_bytes(), &limits(|limits| limits.items = 200_000))
    };
    assert_eq!(replay(3).unwrap()[0].fact("violated"), ["NoFailure"]);
    assert_limit(replay(100));
}

#[test]
fn sorting_searching_copying_and_large_integers_cost_more_than_visiting() {
    let load = |constant: &str, steps: u64| {
        let items = format!("const ALL = 0..2000; const X = {constant};");
        Model::load(&subject(&items), &limits(|limits| limits.steps = steps)).map(drop)
    };
    let pairs = [
        ("set((i * 1, [i]) for i in ALL)", "set((i * -1, [i]) for i in ALL)", 60_000),
        ("map(([i % 8; 8], 0) for i in ALL)", "map(([i; 8], 0) for i in ALL)", 160_000),
        ("1000..3000", "10000000000000000000..10000000000000002000", 10_000),
        (
            "9223372036854770000..9223372036854772000",
            "9223372036854775800..9223372036854777800",
            10_000,
        ),
        (
            "{ let all = ALL; for i in 0..100 { all[i] = 0; } }",
            "{ for i in 0..100 { let all = ALL; all[i] = 0; } }",
            50_000,
        ),
    ];
    for (cheap, costly, steps) in pairs {
        assert_eq!(load(cheap, steps), Ok(()), "{cheap}");
        assert_limit(load(costly, steps));
    }
}

#[test]
fn the_messages_of_failing_guards_are_charged() {
    let guard = |text: &str| {
        let items = format!(
            "node A {{ action Go(x in 0..1000) when {{ assert false, \"{text}\"; true }} {{}} }}"
        );
        act(&items, &limits(|limits| limits.steps = 40_000))
    };
    assert!(matches!(guard("no"), Ok(Applied::Failed(_))));
    assert_limit(guard(&"o".repeat(1000)));
}

#[test]
fn the_guards_of_all_nodes_share_the_limit_on_work() {
    let items = "node A[200] { action Go when any(n < 0 for n in 0..1000) {} }";
    let settle = |work: u64| {
        let model = Model::load(&subject(items), &limits(|limits| limits.work = work)).unwrap();
        (Cluster::initial(&model).unwrap().unwrap().is_settled(&model), model.meter.work())
    };
    let (settled, all) = settle(u64::MAX);
    assert_eq!(settled, Ok(true));
    let (stopped, spent) = settle(all / 10);
    assert_limit(stopped);
    assert!(spent < all / 5, "{spent} of {all}");
}

#[test]
fn names_and_strings_have_a_greatest_length() {
    for length in [1000, 2000] {
        let word = "w".repeat(length);
        for items in [format!("node {word} {{}}"), format!("fn f() {{ assert true, \"{word}\"; }}")]
        {
            match Model::load(&subject(&items), &Limits::default()) {
                Ok(_) => assert_eq!(length, 1000),
                Err(error) => assert!(length == 2000 && error.to_string().contains("1024 bytes")),
            }
        }
    }
}

#[test]
fn a_source_past_a_limit_of_its_parser_is_no_rejection() {
    let sandbox = Sandbox::new();
    let check = |question: Question, answer: Answer| {
        sandbox.write("claim.cert", Draft { question, answer, sections: Vec::new() }.to_bytes());
        sandbox.run("murphy-check claim.cert")
    };
    let model = |subject: Subject| {
        let question = ModelQuestion { subject, after: Vec::new(), goal: Goal::Safety(Vec::new()) };
        check(Question::Model(question), Answer::Safe)
    };
    let deep = "(".repeat(300);
    for (value, code, reason) in [
        (deep.as_str(), 3, "limit of 256"),
        (&"9".repeat(1025), 3, "limit of 1024"),
        ("(", 1, "expected an expression"),
    ] {
        let written = subject(&format!("const A = {value};"));
        sandbox.write("model.mph", &written.source);
        sandbox.run("murphy check model.mph").exits(2).says(reason);
        model(written).exits(code).says(reason);
        let constants = vec![("A".into(), value.into())];
        model(Subject { constants, ..subject("const A = 1;") }).exits(code).says(reason);
    }
    let theory = |question| check(Question::Theory(question), Answer::Inconsistent);
    let source = |formula: &str| format!("```muql\naxiom A: {formula}\n```\n");
    for (formula, code, reason) in [
        (deep.as_str(), 3, "limit of 256"),
        (&"w".repeat(1001), 3, "limit of 1000 bytes"),
        (&"t & ".repeat(100_001), 3, "limit of 100000 nodes"),
        (&",".repeat(1_000_001), 3, "limit of 1000000 tokens"),
        ("(", 1, "expected a formula"),
    ] {
        sandbox.write("theory.md", source(formula));
        sandbox.run("murphy check theory.md").exits(2).says(reason);
        let written = TheoryQuestion { source: source(formula), ..Default::default() };
        theory(written).exits(code).says(reason);
        let replaced = vec![("A".into(), formula.into())];
        let changed = TheoryQuestion { source: source("t"), replaced, ..Default::default() };
        theory(changed).exits(code).says(reason);
    }
}

#[test]
fn a_failure_does_not_write_out_a_huge_number() {
    let huge = format!("0x{}", "f".repeat(500));
    for statement in [format!("n = {huge}"), format!("n = [0][{huge}]")] {
        let items = format!("node A {{ stable n: 0..2 = 0; action Go {{ {statement}; }} }}");
        let Ok(Applied::Failed(failure)) = act(&items, &Limits::default()) else {
            panic!("{items}")
        };
        assert!(failure.message.contains("a number of 2000 bits"), "{}", failure.message);
    }
}

/// It is consistent on the frame that it declares, and not on any frame with one point.
const SPLIT: &str = "```muql
points p q
values v
stages 1
quorums {p,q}
predicate P/0
axiom Split: ∃Q◇T(P) ∧ ∃Q◇F(P)
```
";

#[test]
fn a_search_that_the_prover_sized_does_not_make_a_theory_inconsistent() {
    let (mut bounds, sandbox) = (Bounds::default(), Sandbox::new());
    bounds.max_points = 1;
    let report =
        theory::search(&Theory::parse(SPLIT).unwrap(), &bounds, &Options::default()).unwrap();
    let (_, bytes) = report.certificates().next().unwrap();
    sandbox.write("split.md", SPLIT);
    sandbox.write("small.wcert", bytes);
    let line = "murphy-check --model split.md --expect inconsistent small.wcert";
    sandbox.run(line).exits(1).says("add --claim");
    let verdicts = verify(bytes, &Limits::default()).unwrap();
    sandbox.run(&format!("{line} --claim {}", verdicts[0].claim())).exits(0);
}

#[test]
fn the_refutations_of_a_theory_share_one_limit() {
    let mut bounds = Bounds::default();
    bounds.max_points = 1;
    let report =
        theory::search(&Theory::parse(SPLIT).unwrap(), &bounds, &Options::default()).unwrap();
    let (_, bytes) = report.certificates().next().unwrap();

    // Two needless steps that visit a million literals. Variable 1 is always true, by clause 1.
    let mut padding: Vec<u8> = Vec::new();
    let long: Vec<i32> = (1000..2000).collect();
    for (id, last, hints) in [(9000, 1, vec![1]), (9001, 2000, vec![9000; 1000])] {
        padding.push(b'a');
        varint::put(&mut padding, 2 * id);
        put_clause(&mut padding, &[&[last], &long[..]].concat());
        put_clause(&mut padding, &hints);
    }
    let mut container = Container::parse(bytes).unwrap();
    let pad = |&(kind, bytes): &(SectionKind, &[u8])| match kind {
        SectionKind::Lrat => [&padding, bytes].concat(),
        _ => bytes.to_vec(),
    };
    let padded: Vec<Vec<u8>> = container.sections.iter().map(pad).collect();
    assert!(padded.len() > 3);
    container.sections.iter_mut().zip(&padded).for_each(|(section, bytes)| section.1 = bytes);
    let check = |work: u64| verify(&seal(&container), &limits(|limits| limits.work = work));
    assert_eq!(check(20_000_000).unwrap()[0].word(), "inconsistent");
    assert_limit(check(2_000_000));
}

/// Sixteen small counterexamples, of which the first `costly` take millions of steps to check.
fn small_certificates(costly: usize, item: &str) -> Vec<Draft> {
    let draft = |number: usize| {
        let count = if number < costly { 500_000 } else { 1 };
        let search = format!("any(i < 0 for i in 0..{count})");
        let subject = subject(&format!("node A{number} {{}} {}", item.replace('#', &search)));
        let goal = Goal::Safety(vec!["P".into()]);
        Draft {
            question: Question::Model(ModelQuestion { subject, after: Vec::new(), goal }),
            answer: Answer::Counterexample(0),
            sections: vec![(SectionKind::Timeline, codec::encode(&Vec::<Event>::new()))],
        }
    };
    (0..16).map(draft).collect()
}

fn packed(certificates: Vec<Draft>) -> Vec<u8> {
    murphy::certify::Bundle { certificates, reports: Vec::new() }.into_package()
}

#[test]
fn the_certificates_of_a_package_share_one_limit() {
    let limits = limits(|limits| limits.total_work = 6_000_000);
    for item in ["invariant P: #;", "const C: bool = #; invariant P: C;"] {
        assert_limit(verify(&packed(small_certificates(16, item)), &limits));
        // What the cheap ones leave goes to the one that needs it.
        assert_eq!(verify(&packed(small_certificates(1, item)), &limits).unwrap().len(), 16);
    }
}

#[test]
fn the_files_of_a_folder_share_one_limit_whatever_the_threads() {
    let (sandbox, drafts) = (Sandbox::new(), small_certificates(12, "invariant P: #;"));
    for draft in &drafts {
        sandbox.write(&format!("all/{}", draft.claim().file_name()), draft.to_bytes());
    }
    sandbox.write("all/again.wpk", packed(drafts));
    let check = |options: &str| sandbox.run(&format!("murphy-check all --brief {options}"));
    let limited = check("--max-total-work 6000000 --jobs 1").exits(3).says("--max-total-work");
    assert!(limited.stdout.ends_with("FAILED: 8 accepted, 24 not\n"), "{}", limited.stdout);
    assert_eq!(limited.stdout, check("--max-total-work 6000000 --jobs 5").exits(3).stdout);
    check("").exits(0);
}
