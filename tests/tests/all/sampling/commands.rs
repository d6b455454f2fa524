//! `murphy sample`.

use serde_json::json;

use crate::support::{Sandbox, page};

#[test]
fn a_find_is_certified_and_only_the_shortest_known() {
    let sandbox = Sandbox::new();
    let command = "murphy sample corpus/ledger.mph --set ATOMIC_APPLY=false";
    let text = sandbox.run(command).exits(1).says("SHORTEST KNOWN").says("MoneyConserved").stdout;
    assert!(!text.contains("MINIMAL"));
    assert_eq!(sandbox.run(command).exits(1).stdout, text);
    sandbox.run("murphy-check murphy-out --expect counterexample").exits(0);

    let report =
        sandbox.run(&format!("{command} --property AtMostOnce --seed 3 --json -")).exits(1).json();
    assert_eq!((&report["violated"], &report["minimal"]), (&json!(["AtMostOnce"]), &json!(false)));
    assert!(report["length"].as_u64().unwrap() >= 9);

    // A longer run extends a shorter one.
    let explored = report["sampling"]["explored"].as_u64().unwrap();
    let limited = |samples| {
        sandbox
            .run(&format!("{command} --property AtMostOnce --seed 3 --samples {samples} --json -"))
    };
    assert_eq!(limited(explored).exits(1).json()["timeline"], report["timeline"]);
    limited(explored - 1).exits(3);
}

#[test]
fn finding_nothing_is_inconclusive() {
    let sandbox = Sandbox::new();
    for (arguments, mode, explored) in [
        ("corpus/two_phase.mph --samples 50", "sampled", 50),
        ("corpus/counter.mph --set ATOMIC=true --samples 2 --ceiling 6", "exhaustive", 6),
        ("corpus/counter.mph --set ATOMIC=true --samples 20 --ceiling 5", "sampled", 20),
    ] {
        let text = sandbox.run(&format!("murphy sample {arguments}")).exits(3).says("INCONCLUSIVE");
        assert!(!text.says(&format!("Tried {explored} ")).stdout.to_lowercase().contains("safe"));
        let report = sandbox.run(&format!("murphy sample {arguments} --json -")).exits(3).json();
        assert_eq!(
            (&report["verdict"], &report["certificates"]),
            (&json!("inconclusive"), &json!([]))
        );
        assert_eq!(
            (&report["sampling"]["mode"], &report["sampling"]["explored"]),
            (&json!(mode), &json!(explored))
        );
    }
    assert!(!sandbox.path("murphy-out").exists());
    sandbox
        .run("murphy sample corpus/ledger.mph --samples 1000000000 --timeout 0.2")
        .exits(3)
        .says("time limit");
}

#[test]
fn strands_are_walked_or_sampled_as_the_library_does() {
    let sandbox = Sandbox::new();
    let report = sandbox.run("murphy sample corpus/counter.mph --json -").exits(1).json();
    let sampling = &report["sampling"];
    assert_eq!(
        (&report["length"], &sampling["explored"], &sampling["schedules"]),
        (&json!(4), &json!(2), &json!("6"))
    );

    // Only one schedule in twenty lets the second strand finish before the first begins.
    sandbox.write(
        "late.mph",
        r#"strands "late"; shared done: int = 0;
        strand First repeat 3 { local began: bool = false; step s { assert began || done < 3; began = true; } }
        strand Second repeat 3 { step s { done += 1; } }"#,
    );
    let space = murphy::strands::Space::new([3, 3]).unwrap();
    for seed in 0..3 {
        let index =
            space.samples("late", seed).position(|drawn| drawn.choices()[..3] == [1; 3]).unwrap();
        let report = sandbox
            .run(&format!("murphy sample late.mph --ceiling 1 --seed {seed} --json -"))
            .exits(1)
            .json();
        assert_eq!(
            (&report["sampling"]["explored"], &report["length"]),
            (&json!(index + 1), &json!(4))
        );
    }
}

#[test]
fn sampling_refuses_what_it_cannot_do_and_reports_a_failed_start() {
    let sandbox = Sandbox::new();
    sandbox.run("murphy sample corpus/counter.mph --samples 0").exits(2);
    sandbox.run("murphy sample corpus/counter.mph --ceiling 0").exits(2);
    sandbox.run("murphy sample corpus/ledger.mph --ceiling 5").exits(2).says("for strands");
    sandbox
        .run("murphy sample corpus/ledger.mph --property TransferApplied")
        .exits(2)
        .says("reachable");
    sandbox.run("murphy sample corpus/ledger.mph --property Missing").exits(2).says("no property");
    sandbox.write("start.mph", r#"protocol "p"; node N { on start { assert false; } }"#);
    assert_eq!(sandbox.run("murphy sample start.mph --json -").exits(1).json()["length"], 0);
}

#[test]
fn the_manual_s_examples_do_what_it_says() {
    let (sandbox, manual) = (Sandbox::new(), page("reference/language.md"));
    let blocks = manual.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let is_whole = |block: &&str| block.starts_with("protocol ") || block.starts_with("strands ");
    let examples: Vec<&str> = blocks.filter(is_whole).collect();
    assert_eq!(examples.len(), 2);
    for (example, violated) in examples.iter().zip(["Answered", "NoLostUpdate"]) {
        sandbox.write("example.mph", example);
        assert_eq!(
            sandbox.run("murphy sample example.mph --json -").exits(1).json()["violated"],
            json!([violated])
        );
    }
}
