//! What a pass is worth: code that never runs, and bounds that cut timelines off.

use murphy::model::timeline::phrase::Phrase;
use murphy::walk::{self, Kinds};
use murphy_formats::ids::PartId;
use murphy_formats::timeline::Event;
use murphy_tests::{brute_force, random_model};

use super::check;
use crate::support::{Sandbox, repository};

#[test]
fn a_pass_says_what_it_is_worth() {
    let source = std::fs::read_to_string(repository("tests/tests/models/every_event.mph")).unwrap();
    let (text, report) = check(&source, "", 0);
    let expected = [
        "m.mph:20:12: the action `stuck` of Client can never run",
        "the timer `Unused` of Client can never run within these bounds: nothing arms it",
        "`on Never` of Server can never run within these bounds: nothing sends",
        "`on Late` of Server can never run",
        "m.mph:23:9: `assume tries < 2` cut timelines off",
        "the cap messages=2 cut timelines off",
        "partitions=1 cannot matter",
        "restarts=2 cannot matter beyond 1",
    ];
    assert!(text.contains("Advice (unverified):"));
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    assert_eq!(text.matches("can never run").count(), 4);
    assert_eq!(check(&source, "--jobs 1", 0).1["advice"], report["advice"]);

    let (text, _) = check(&source, "--bound crashes=0 --bound time=1 --bound messages=9", 0);
    let expected = [
        "`on restart` of Server can never run",
        "`Retry` of Client can never run",
        "no node is ever down",
    ];
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
    assert!(!text.contains("cut timelines off"), "{text}");
}

#[test]
fn code_that_is_merely_hard_to_reach_is_not_called_dead() {
    let source = r#"protocol "lock";
        node N {
            stable depth: int = 0;
            action guess(digit in 0..10) when depth < 40 { depth = if digit == depth % 7 { depth + 1 } else { 0 }; }
            action open when depth == 40 { depth = 0; }
            action beyond when depth == 41 { depth = 0; }
        }
        invariant Fine: N.depth <= 40;"#;
    let (text, _) = check(source, "", 0);
    assert!(text.contains("`beyond`") && !text.contains("`open`"), "{text}");
}

#[test]
fn nothing_that_brute_force_runs_is_called_dead() {
    let (sandbox, mut dead) = (Sandbox::new(), 0);
    for seed in 0..60 {
        let source = random_model::protocol(seed);
        sandbox.write("m.mph", &source);
        let model = brute_force::load(&source);
        let mut search = brute_force::BruteForce::new(&model);
        let can_fail = search.shortest_violation(&[]).is_some();
        let ran = sandbox.run("murphy check m.mph --property NoFailure --json -");
        let advice = ran.exits(can_fail.into()).json()["advice"].to_string();
        dead += advice.matches("can never run").count();
        let depths =
            search.states_by_depth().len().min(model.bounds.events.unwrap_or(u64::MAX) as usize);
        for depth in (0..depths).filter(|_| advice.contains("can never run")) {
            for cluster in search.layer(depth) {
                for event in walk::enabled_of(&model, cluster, Kinds::NO_PARTITIONS).unwrap() {
                    let phrase = Phrase::of(&model, cluster, &event).unwrap();
                    let name =
                        phrase.what.as_deref().unwrap_or_default().split('(').next().unwrap();
                    let site = match event {
                        Event::Deliver { .. } => format!("on {name}"),
                        Event::Restart { .. } => "on restart".into(),
                        Event::FireTimer { .. } | Event::Act { .. } => name.into(),
                        _ => continue,
                    };
                    let role = &model.roles[model.nodes[PartId(phrase.at.unwrap())].role].name;
                    assert!(
                        !advice.contains(&format!("`{site}` of {role} can")),
                        "seed {seed}: {advice}"
                    );
                }
            }
        }
    }
    assert!(dead > 10, "{dead}");
}

#[test]
fn a_settled_property_with_no_settled_state_is_flagged() {
    let source = r#"protocol "busy"; const BUSY = true;
        node N { action spin when BUSY {} }
        settled Vacuous: !BUSY;"#;
    let (text, report) = check(source, "", 0);
    assert!(text.contains("WARNING: no settled state was found"));
    assert!(report["warnings"][0].as_str().unwrap().contains("no settled state"));
    assert!(!check(source, "--set BUSY=false", 0).0.contains("WARNING"));
}
