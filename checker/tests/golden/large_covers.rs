//! Short covers that ask for far more work or memory than their size.

use crate::large::{each, expect};

const NODES: u32 = 30;
const ITEMS: &str = "limit the limit of 100000 items (--max-items)";
const WORK: &str = "limit the limit of 1000000 units of work (--max-work)";

/// What becomes of a cover, with these settings, of a model with so many nodes.
#[track_caller]
fn argue(declarations: &str, nodes: u32, settings: &[(&str, &str)], outcome: &str) {
    let source = format!("protocol \"large\"; const NODES = {nodes}; {declarations}");
    let cells = each(0..=nodes, |part| format!("part({part}) "));
    let claim = [("source", &*source), ("ask", "safety"), ("answer", "safe")];
    let evidence = [("evidence", "argument"), ("rule", "cover closed"), ("cells", &*cells)];
    let limits = [("limits", "items=100000 work=5000000")];
    expect(&[&claim[..], &evidence, &limits, settings].concat(), outcome, "");
}

fn permutation(image: impl Fn(u32) -> u32) -> String {
    format!("[{}] ", each(0..NODES, |node| format!("{} ", image(node))))
}

fn swap(one: u32, other: u32) -> String {
    permutation(|node| if node == one || node == other { one + other - node } else { node })
}

/// Two generators that give every order of the nodes.
fn swap_and_rotation() -> String {
    swap(0, 1) + &permutation(|node| (node + 1) % NODES)
}

#[test]
fn the_start_may_have_an_image_for_every_order_of_the_nodes() {
    let generators = [("generators", &*swap_and_rotation())];
    argue("node A[NODES] { stable order: Seq<A> = A; }", NODES, &generators, ITEMS);
    let in_flight = "message M(order: Seq<A>);
                     node A[NODES] { on start { send M(A) to self; } on M(_) {} }";
    argue(in_flight, NODES, &generators, ITEMS);
}

/// The box fixes which half of the nodes has voted, so it has 155 million images. With every swap as
/// a generator they are made far faster than they get their turn, and must be charged at once.
#[test]
fn a_box_may_have_an_image_for_every_half_of_the_nodes() {
    let model = "node A[NODES] { stable voted: bool = false; action Go { voted = true; } }
                 invariant P: !all(a.voted == (a.index < NODES / 2) for a in A);";
    let chart = each(0..NODES, |part| format!("part {part}, states 0..=1, stimuli 0\n"));
    let (splits, start) =
        (format!("evaluate*{}", 2 * NODES + 1), each(0..=NODES, |_| "[0]".into()));
    let every_swap = each(0..NODES, |one| each(0..one, |other| swap(one, other)));
    for generators in [swap_and_rotation(), every_swap] {
        let settings = [
            ("ask", "safety P"),
            ("generators", &*generators),
            ("chart", &*chart),
            ("splits", &*splits),
            ("elements", &*start),
            ("pointers", "0"),
        ];
        argue(model, NODES, &settings, ITEMS);
    }
}

/// A node with 999 steps from its first state, each to a state of its own. The cover has one element
/// for all the states, and then so many `elements` for the first alone.
#[track_caller]
fn wide(generators: usize, products: usize, elements: usize, outcome: &str) {
    let model = "node A {
                     stable n: int = 0;
                     action Go when n == 0 { n = choose(0..40) * 25 + choose(0..25); }
                 }";
    let settings = [
        ("chart", "part 0, states 0..=999, stimuli 0"),
        ("generators", &"[0]".repeat(generators)),
        ("products", &"[0 0]".repeat(products)),
        ("elements", &format!("[0..=999] [0]\n{}", "[0] [0]\n".repeat(elements))),
        ("pointers", &format!("0*{}", elements + 1)),
        ("limits", "work=1000000"),
    ];
    argue(model, 1, &settings, outcome);
}

#[test]
fn generators_products_and_elements_each_pay_for_the_states_that_they_pass() {
    wide(2, 2, 2, "accepted");
    wide(200, 0, 0, WORK);
    wide(0, 2_000, 0, WORK);
    wide(0, 0, 1_000, WORK);
}
