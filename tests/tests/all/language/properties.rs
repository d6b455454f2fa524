//! How properties are evaluated and split into instances.

use murphy_checker::semantics::mph::{PropertyValue, Read, Value};
use murphy_formats::ids::PartId;
use murphy_tests::brute_force::{BruteForce, safety_properties};

use super::{PRELUDE, check_table, model, start};

#[test]
fn properties_split_into_instances_that_agree_with_the_whole() {
    let table = "
        invariant P: all(p.term < 2 for p in Peer); --> True from [True, True]
        invariant P: all(all(a.next() != b.term for b in Peer if a != b) for a in Peer); --> False from [False, True]
        invariant P: all(n == 0 for p in Peer for n in 0..=p.term); --> False from [True, False]
        invariant P: all(false for p in Peer if p.term > 0); --> False from [True, False]
        invariant P: all(true for n in [1, 0] for m in 0..1 / n); --> Failed from [True, Failed]
        invariant P: all(true for Some(n) in [Some(1), None]); --> Failed from [Failed]
        invariant P: all({ a += 1; a < 2 } for a in [0] for b in 0..2); --> False from [False]
        invariant P: all({ let t = a; t += 1; t < 3 } for a in 0..2); --> True from [True, True]
        invariant P: any(p.up for p in Peer); --> True from [True]
        invariant P: all(false for p in []); --> True from []
        fn all(s: Seq<bool>) -> bool { false } invariant P: all([true]); --> False from [False]
        reachable P: any(p.term == 1 for p in Peer); --> True from [False, True]
        reachable P: any(1 / p.term == 1 for p in Peer); --> Failed from [Failed, True]
        reachable P: all(p.term == 1 for p in Peer); --> False from [False]
    ";
    check_table(table, true, |property| {
        let model = model(&format!("{PRELUDE} {property}"));
        let cluster = start(&model);
        let name =
            |truth: PropertyValue| format!("{truth:?}").split('(').next().unwrap().to_owned();
        let world = |read: Read| match read {
            Read::Slot { part, slot } => Some(cluster.parts[PartId(part.0)][slot as usize].clone()),
            Read::Clock => None,
        };
        let instances = model.instances(0).unwrap();
        let each: Vec<String> =
            instances.iter().map(|one| name(model.evaluate(one, &world).unwrap())).collect();
        format!("{} from [{}]", name(cluster.holds(&model, 0).unwrap()), each.join(", "))
    });
    let model = model(&format!(
        "{PRELUDE} invariant P: all(p.term > now for p in Peer); bounds {{ time: 0 }}"
    ));
    let second = &model.instances(0).unwrap()[1];
    assert_eq!(
        model.evaluate(second, &|_| None).unwrap(),
        PropertyValue::Needs(Read::Slot { part: PartId(1), slot: 2 })
    );
    let fields = |read: Read| (read != Read::Clock).then_some(Value::Int(1));
    assert_eq!(model.evaluate(second, &fields).unwrap(), PropertyValue::Needs(Read::Clock));
}

#[test]
fn a_failing_evaluation_violates_and_is_no_witness() {
    let model = model(
        "node N { stable n: 0..3 = 2; action Down when n > 0 { n -= 1; } }
        invariant Divides: 2 / N.n > 0; settled Rests: N.n == 9; reachable Zero: 0 / N.n == N.n;",
    );
    let mut search = BruteForce::new(&model);
    assert_eq!(search.shortest_violation(&safety_properties(&model)).unwrap().len(), 2);
    assert_eq!(search.layer(2)[0].violated(&model, &[0, 1, 2]).unwrap(), [0, 1]);
    assert_eq!(search.shortest_witness(2), None);
}
