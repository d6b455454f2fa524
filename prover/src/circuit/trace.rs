//! Counterexample traces, in AIGER's witness format and as ABC's `write_cex -a` writes them.

use murphy_formats::aiger::Aig;

use super::source::numbered_lines;
use crate::{Error, encode};

/// What ABC writes after the last inputs, on the same line. It writes no status and no property.
const END_FROM_ABC: &[u8] = b"# DONE";

/// A run of a circuit. Its inputs and latches are in the order of the circuit's file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    latches: Vec<bool>,
    /// The inputs of each state in turn.
    inputs: Vec<bool>,
    states: usize,
}

impl Trace {
    pub(super) fn new(latches: Vec<bool>, inputs: Vec<bool>, states: usize) -> Self {
        Self { latches, inputs, states }
    }

    /// The number of its steps, which is one less than that of its states.
    pub fn length(&self) -> u64 {
        self.states as u64 - 1
    }

    /// The latches of the first state.
    pub fn latches(&self) -> &[bool] {
        &self.latches
    }

    /// The inputs of each state.
    pub fn inputs(&self) -> impl Iterator<Item = &[bool]> {
        let width: usize = self.inputs.len() / self.states;
        (0..self.states).map(move |state| &self.inputs[state * width..][..width])
    }

    /// Keeps only so many of the first states.
    pub(super) fn truncate(&mut self, states: usize) {
        self.inputs.truncate(self.inputs.len() / self.states * states);
        self.states = states;
    }

    pub(super) fn section(&self) -> Vec<u8> {
        encode::circuit::trace(self.latches.iter().chain(&self.inputs).copied())
    }
}

/// A trace as a file gives it.
#[derive(Default)]
pub(super) struct Written {
    /// The positions of the properties that it claims to violate. With none, any will do.
    pub claimed: Vec<usize>,
    /// The latches of the first state, with `None` for an `x`.
    pub latches: Vec<Option<bool>>,
    /// The inputs of each state in turn. An `x` is 0, as the format says.
    pub inputs: Vec<bool>,
    pub states: usize,
}

type Line<'a> = (usize, &'a [u8]);

/// The traces in a file. There is at least one.
pub(super) fn read(text: &[u8], aig: &Aig) -> Result<Vec<Written>, Error> {
    if let Some(text) = text.trim_ascii_end().strip_suffix(END_FROM_ABC) {
        let ended: Vec<u8> = [text, b"\n."].concat();
        // `fold` adds a latch in place of the constraints.
        let spare: usize = usize::from(!aig.constraints.is_empty());
        return Ok(vec![read_run(&mut numbered_lines(&ended), aig, spare)?]);
    }
    let mut lines = numbered_lines(text).filter(|(_, line)| !line.starts_with(b"c")).peekable();
    let mut traces: Vec<Written> = Vec::new();
    let mut has_claim: bool = false;
    while let Some((number, status)) = lines.next() {
        match status {
            // Bounded model checkers tell their progress on lines such as `u7`.
            b"" | b"." | [b'u', ..] => {}
            b"0" | b"2" => {
                has_claim = true;
                lines.next_if(|(_, line)| matches!(line, [b'b' | b'j', ..]));
            }
            b"1" => {
                let claimed: Vec<usize> = read_properties(&mut lines, aig)?;
                traces.push(Written { claimed, ..read_run(&mut lines, aig, 0)? });
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "line {number}: expected a trace's status `1`, a witness circuit's `aag` or \
                     `aig`, or an invariant's `.i`; a file in text must be UTF-8, with LF or CRLF"
                )));
            }
        }
    }
    match (traces.is_empty(), has_claim) {
        (false, _) => Ok(traces),
        (true, false) => Err(Error::Invalid("it is empty".into())),
        (true, true) => Err(Error::Invalid(
            "it gives a result without evidence; import a witness circuit, or audit it to a depth \
             with `murphy check --bound events=N`"
                .into(),
        )),
    }
}

fn cut_short() -> Error {
    Error::Invalid("the trace is cut short: it does not end with a line `.`".into())
}

/// A line such as `b0` or `b0b2`.
fn read_properties<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    aig: &Aig,
) -> Result<Vec<usize>, Error> {
    let (number, line) = lines.find(|(_, line)| !line.is_empty()).ok_or_else(cut_short)?;
    let refuse = |why: &str| Error::Invalid(format!("line {number}: {why}"));
    let malformed = || refuse("expected the properties that are violated, such as `b0`");
    if line.contains(&b'j') {
        return Err(refuse("the trace is about a justice property, and liveness is not supported"));
    }
    let position = |digits: &[u8]| {
        let position: usize =
            String::from_utf8_lossy(digits).trim().parse().map_err(|_| malformed())?;
        if position >= aig.properties().len() {
            return Err(refuse(&format!("the model has no property b{position}")));
        }
        Ok(position)
    };
    line.strip_prefix(b"b").ok_or_else(malformed)?.split(|&it| it == b'b').map(position).collect()
}

/// The latches and the inputs, up to a line `.`. The latches may be followed by `spare` others.
fn read_run<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    aig: &Aig,
    spare: usize,
) -> Result<Written, Error> {
    let mut written = Written::default();
    let (number, first) = next_vector(lines, aig.latches.len() + spare)?;
    let is_folded: bool = first.len() == aig.latches.len() + spare;
    let first: &[u8] = if is_folded { &first[..aig.latches.len()] } else { first };
    written.latches = values((number, first), aig.latches.len(), "latch")?;
    loop {
        match next_vector(lines, aig.inputs)? {
            (number, b".") if written.states == 0 => {
                let why = format!("line {number}: a trace needs a line of inputs for each state");
                return Err(Error::Invalid(why));
            }
            (_, b".") => return Ok(written),
            line => {
                let inputs: Vec<Option<bool>> = values(line, aig.inputs, "input")?;
                written.inputs.extend(inputs.into_iter().map(Option::unwrap_or_default));
                written.states += 1;
            }
        }
    }
}

/// A blank line counts only where the circuit has nothing to put on it.
fn next_vector<'a>(
    lines: &mut impl Iterator<Item = Line<'a>>,
    width: usize,
) -> Result<Line<'a>, Error> {
    lines.find(|(_, line)| width == 0 || !line.is_empty()).ok_or_else(cut_short)
}

fn values((number, line): Line, width: usize, what: &str) -> Result<Vec<Option<bool>>, Error> {
    let value = |byte: &u8| match byte {
        b'0' | b'1' => Some(Some(*byte == b'1')),
        b'x' | b'X' => Some(None),
        _ => None,
    };
    let values: Option<Vec<Option<bool>>> = line.iter().map(value).collect();
    values.filter(|values| values.len() == width).ok_or_else(|| {
        let why =
            format!("expected `0`, `1` or `x` for each {what}, of which the model has {width}");
        Error::Invalid(format!("line {number}: {why}"))
    })
}
