//! One libFuzzer program for every target. `MURPHY_FUZZ_TARGET` names the one to run.

#![no_main]

mod mutate;
mod targets;

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};

use targets::{Dice, TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name: String = std::env::var("MURPHY_FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.into_iter().find(|target| target.0 == name);
    found.expect("MURPHY_FUZZ_TARGET must name a target")
});

fuzz_target!(|input: &[u8]| {
    // A refusal is a right answer. Only a panic, a hang or too much memory is a fault.
    let _ = TARGET.1(input);
});

fuzz_mutator!(|input: &mut [u8], size: usize, most: usize, seed: u32| {
    let (old, dice) = (&input[..size], &mut Dice(seed.into()));
    let new: Vec<u8> = match TARGET.0 {
        "container" if dice.below(2) == 0 => mutate::under_checksum(old),
        "container" | "checker" => mutate::container(old, dice),
        "aiger" if old.starts_with(b"aig") => mutate::bytes(old),
        _ => mutate::text(old, dice),
    };
    let length: usize = new.len().min(most);
    input[..length].copy_from_slice(&new[..length]);
    length
});
