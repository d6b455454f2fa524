//! A random model means the same in one file and in several.

use murphy_checker::semantics::cluster::Cluster;
use murphy_tests::brute_force::{BruteForce, load};
use murphy_tests::random_model::{self, respell::respell};

fn first_layers(source: &str) -> Vec<Vec<Cluster>> {
    let model = load(source);
    let mut search = BruteForce::new(&model);
    (0..4).map(|depth| search.layer(depth).to_vec()).collect()
}

#[test]
fn respelling_uses_each_construct_and_changes_no_state() {
    let mut all = String::new();
    for seed in (0..36).step_by(3) {
        for plain in [random_model::protocol(seed), random_model::strands(seed)] {
            let respelled: String = respell(&plain);
            assert!(first_layers(&plain) == first_layers(&respelled), "{respelled}");
            all += &respelled;
        }
    }
    for construct in ["larger(x, ", "min_by(", "has_nothing(seen)", "with(log", "M1(to)", "self.x"]
    {
        assert!(all.contains(construct), "{construct}");
    }
    assert!(random_model::protocol(1).contains("#file"));
}
