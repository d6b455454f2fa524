//! Reading an AIGER file, and holding it to its header.

use super::lines::{Lines, numbers};
use super::symbols::Notes;
use super::text::{self, Renumbering};
use super::{Aig, Latch, Signal};
use crate::{Result, reject, require, varint};

/// The most that any number in a header may be.
const MOST_OF_A_KIND: u64 = 100_000_000;
/// The most inputs. A binary file spends no byte on them, so its length does not limit them.
const MOST_INPUTS: u64 = 5_000_000;

const NAMES: [&str; 7] =
    ["variables", "inputs", "latches", "outputs", "gates", "bad states", "constraints"];

/// All that an AIGER file holds.
pub struct File<'a> {
    /// The circuit.
    pub aig: Aig,
    /// From the file's literals to the circuit's signals.
    pub renumbering: Renumbering,
    /// The symbol table and the comment.
    pub notes: Notes<'a>,
}

/// What a file declares.
pub(super) struct Header {
    pub is_binary: bool,
    pub inputs: usize,
    pub latches: usize,
    pub outputs: usize,
    pub gates: usize,
    pub bad: usize,
    pub constraints: usize,
}

fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// Whether these are the first bytes of an AIGER file.
pub fn has_header(start: &[u8]) -> bool {
    match without_byte_order_mark(start).trim_ascii_start() {
        [b'a', b'a' | b'i', b'g', b' ' | b'\t', rest @ ..] => {
            rest.trim_ascii_start().first().is_some_and(u8::is_ascii_digit)
        }
        _ => false,
    }
}

impl<'a> File<'a> {
    /// Reads a file in text or in binary.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        require!(
            has_header(bytes),
            "this is not AIGER, which begins with `aag` or `aig` and numbers; if the file is in \
             UTF-16 or another encoding, save it as UTF-8"
        );
        let mut lines = Lines { rest: without_byte_order_mark(bytes), number: 0, greatest: 0 };
        let header = Header::read(&mut lines)?;
        let (aig, renumbering) = if header.is_binary {
            let aig = read_binary(&mut lines, &header)?;
            (aig, Renumbering::Unchanged { greatest: lines.greatest })
        } else {
            text::read(&mut lines, &header)?
        };
        Ok(Self { aig, renumbering, notes: Notes::read(lines, &header)? })
    }
}

impl Header {
    fn read(lines: &mut Lines) -> Result<Self> {
        let start: &[u8] = lines.rest;
        let line: &[u8] = lines.next_line().unwrap_or_default();
        let is_binary = line.starts_with(b"aig");
        let is_converted = start[..start.len().strict_sub(lines.rest.len())].ends_with(b"\r\n");
        require!(
            !(is_binary && is_converted),
            "the lines of this binary file end in CRLF, so it was damaged by being copied as text"
        );
        require!(!line.contains(&b'\r'), "a carriage return ends no line; use LF or CRLF");
        let Some([counts @ .., justice, fairness]) = numbers::<9>(&line[b"aig".len()..], 5) else {
            reject!("the header must hold the five numbers M I L O A, and then up to four more");
        };
        require!(
            justice == 0 && fairness == 0,
            "it has justice properties or fairness constraints, and liveness is not supported"
        );
        for (count, name) in counts.into_iter().zip(NAMES) {
            let most = if name == "inputs" { MOST_INPUTS } else { MOST_OF_A_KIND };
            require!(count <= most, "the header's count of {name} is over the limit of {most}");
        }

        let [greatest, inputs, latches, outputs, gates, bad, constraints] =
            counts.map(|count| count as usize);
        let defined = inputs.strict_add(latches).strict_add(gates);
        // Only a file in text may leave variables unused.
        require!(
            if is_binary { defined == greatest } else { defined <= greatest },
            "the header's M is {greatest}, but its inputs, latches and gates are {defined}"
        );
        require!(
            latches.strict_add(gates) <= lines.rest.len(),
            "the body disagrees with the header: it is too short for {latches} latches and \
             {gates} gates"
        );
        lines.greatest = greatest;
        Ok(Self { is_binary, inputs, latches, outputs, gates, bad, constraints })
    }

    /// Reads the outputs, the bad states and the constraints, which both forms write alike.
    pub fn read_lists(&self, lines: &mut Lines, aig: &mut Aig) -> Result {
        aig.outputs = lines.list(self.outputs, "an output (one literal)")?;
        aig.bad = lines.list(self.bad, "a bad state (one literal)")?;
        aig.constraints = lines.list(self.constraints, "a constraint (one literal)")?;
        Ok(())
    }
}

impl Latch {
    /// A file says that a latch has no reset by giving the latch itself.
    pub(super) fn new(own: Signal, next: Signal, reset: Signal) -> Self {
        Self { next, reset: (reset != own).then_some(reset) }
    }
}

fn read_binary(lines: &mut Lines, header: &Header) -> Result<Aig> {
    let mut aig = Aig { inputs: header.inputs, ..Aig::default() };
    for _ in 0..header.latches {
        let [next, reset] = lines.signals(1, "a latch (one or two literals)")?;
        aig.latches.push(Latch::new(Signal::of(aig.variables()), next, reset));
    }
    header.read_lists(lines, &mut aig)?;

    let mut reader = varint::Reader(lines.rest);
    aig.gates.reserve(header.gates);
    for _ in 0..header.gates {
        let Signal(own) = Signal::of(aig.variables());
        let (Ok(first), Ok(second)) = (reader.u32(), reader.u32()) else {
            reject!("the body disagrees with the header: the gate {own} is missing or damaged");
        };
        require!(first > 0, "there is a cycle: the gate {own} depends on itself");
        let Some(lesser) = own.checked_sub(first).and_then(|it| it.checked_sub(second)) else {
            reject!("the body disagrees with the header: the gate {own} reads a literal below 0");
        };
        aig.gates.push([Signal(own.strict_sub(first)), Signal(lesser)]);
    }
    lines.rest = reader.0;
    Ok(aig)
}
