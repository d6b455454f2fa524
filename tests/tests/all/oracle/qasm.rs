//! An exported OpenQASM file, read back and run without any of the prover's code.

use std::collections::{BTreeMap, HashMap};

pub struct Program {
    pub qubits: usize,
    /// Each gate's name and qubits, with the loop unrolled.
    pub gates: Vec<(String, Vec<usize>)>,
}

impl Program {
    pub fn read(text: &str) -> Self {
        let mut registers = HashMap::new();
        let (mut qubits, mut gates, mut repeat) = (0, Vec::new(), (0, 0));
        let number = |text: &str| text.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>();
        for line in text.lines() {
            let (word, rest) = line.trim_end_matches(';').split_once(' ').unwrap_or((line, ""));
            match word {
                _ if word.starts_with("qubit[") => {
                    registers.insert(rest, qubits..qubits + number(word).unwrap());
                    qubits += number(word).unwrap();
                }
                "for" => repeat = (gates.len(), number(rest.split_once(':').unwrap().1).unwrap()),
                "}" => {
                    let body = repeat.0..gates.len();
                    (1..repeat.1).for_each(|_| gates.extend_from_within(body.clone()));
                }
                "x" | "h" if !rest.contains('[') => {
                    gates.extend(registers[rest].clone().map(|qubit| (word.into(), vec![qubit])));
                }
                "x" | "h" | "cx" | "ccx" => {
                    let operands = rest.split(", ").map(|operand| {
                        let (name, index) = operand.split_once('[').unwrap();
                        registers[name].clone().nth(number(index).unwrap()).unwrap()
                    });
                    gates.push((word.into(), operands.collect()));
                }
                _ => assert!(
                    ["OPENQASM", "include", "//", "measured"].contains(&word)
                        || word.starts_with("bit["),
                    "{line}"
                ),
            }
        }
        Self { qubits, gates }
    }

    /// Runs every gate on every input. Only the mark may change.
    pub fn marked(&self, bits: usize) -> Vec<u32> {
        let inputs = 1_usize << bits;
        let mut start = vec![vec![0_u64; inputs.div_ceil(64)]; self.qubits];
        for (bit, words) in start.iter_mut().enumerate().take(bits) {
            (0..inputs).for_each(|at| words[at / 64] |= (at as u64 >> bit & 1) << (at % 64));
        }
        let mut end = start.clone();
        for (name, operands) in &self.gates {
            let (&target, controls) = operands.split_last().unwrap();
            assert!(name != "h" && !controls.contains(&target));
            let mut words = std::mem::take(&mut end[target]);
            for (at, word) in words.iter_mut().enumerate() {
                *word ^= controls.iter().fold(!0, |all, &control| all & end[control][at]);
            }
            end[target] = words;
        }
        let mark = end.remove(bits);
        start.remove(bits);
        assert!(start == end, "a schedule or work qubit has changed");
        (0..inputs as u32).filter(|at| mark[*at as usize / 64] >> (at % 64) & 1 == 1).collect()
    }

    /// The chance of each schedule, from the amplitudes of all the qubits.
    pub fn probabilities(&self, bits: usize) -> Vec<f64> {
        let mut state = vec![(vec![false; self.qubits], 1.0)];
        for (name, operands) in &self.gates {
            let (&target, controls) = operands.split_last().unwrap();
            if name != "h" {
                for (basis, _) in &mut state {
                    basis[target] ^= controls.iter().all(|&control| basis[control]);
                }
                continue;
            }
            let mut next = BTreeMap::new();
            for (mut basis, amplitude) in state {
                let sign = if basis[target] { -1.0 } else { 1.0 };
                for (value, sign) in [(false, 1.0), (true, sign)] {
                    basis[target] = value;
                    *next.entry(basis.clone()).or_insert(0.0) += sign * amplitude / 2_f64.sqrt();
                }
            }
            state = next.into_iter().collect();
        }
        let mut chances = vec![0.0; 1 << bits];
        for (basis, amplitude) in state {
            let schedule: usize = (0..bits).map(|bit| usize::from(basis[bit]) << bit).sum();
            chances[schedule] += amplitude * amplitude;
        }
        chances
    }
}
