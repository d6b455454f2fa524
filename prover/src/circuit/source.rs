//! A circuit, as it was read.

use std::io::Read as _;
use std::path::Path;

use murphy_formats::aiger::{Aig, File, Renumbering};
use murphy_formats::container::SectionKind;
use murphy_formats::foreign::{Compression, Form};
use murphy_formats::manifest::{Answer, CircuitQuestion, Digest, Question};
use murphy_formats::text::escape;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::base::files::shown;
use crate::base::input::Input;
use crate::base::watch::Watch;
use crate::certify::Draft;

/// A device may never end, and no circuit within the limits comes near this size.
const MOST_BYTES: u64 = 4 << 30;

/// A sequential circuit with its safety properties.
#[derive(Clone, Debug)]
pub struct Circuit {
    pub(super) aig: Aig,
    /// A witness's mapping names the literals of the file.
    pub(super) renumbering: Renumbering,
    /// The symbol of each property that has one, by its name.
    symbols: FxHashMap<String, String>,
    /// The circuit as a certificate holds it, and the hash of that.
    section: Vec<u8>,
    hash: Digest,
}

impl Circuit {
    /// The circuit in the content of an AIGER file, in text or binary.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it is malformed, or has liveness properties.
    pub fn parse(aiger: impl AsRef<[u8]>) -> Result<Self, Error> {
        let File { aig, renumbering, notes } = File::read(aiger.as_ref())?;
        let kind: u8 = if aig.bad.is_empty() { b'o' } else { b'b' };
        let symbols = notes.symbols.iter().filter(|symbol| symbol.kind == kind).map(|symbol| {
            (aig.property_name(symbol.position), String::from_utf8_lossy(symbol.name).into())
        });
        let symbols: FxHashMap<String, String> = symbols.collect();
        let section: Vec<u8> = aig.encode();
        Ok(Self { aig, renumbering, symbols, hash: Digest::of(&section), section })
    }

    /// The circuit in an AIGER file, which may be compressed with gzip, xz, bzip2 or zstd. The path
    /// `-` is standard input.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the file cannot be read, and as for [`parse`](Self::parse).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(path.as_ref(), Watch::default())
    }

    /// The same, for as long as `watch` allows.
    pub(super) fn read(path: &Path, watch: Watch) -> Result<Self, Error> {
        Self::parse(read_whole(path, watch)?).map_err(|error| in_file(&shown(path), error))
    }

    /// The number of its inputs.
    pub fn inputs(&self) -> usize {
        self.aig.inputs
    }

    /// The number of its latches.
    pub fn latches(&self) -> usize {
        self.aig.latches.len()
    }

    /// The number of its AND gates.
    pub fn gates(&self) -> usize {
        self.aig.gates.len()
    }

    /// The names of its properties: `b0`, `b1` and so on for its bad states or, if it has none,
    /// `o0`, `o1` and so on for its outputs.
    pub fn properties(&self) -> Vec<String> {
        (0..self.aig.properties().len()).map(|position| self.aig.property_name(position)).collect()
    }

    /// What the symbol table calls a property, such as `b0`. No certificate holds that.
    pub fn symbol(&self, property: &str) -> Option<&str> {
        self.symbols.get(property).map(String::as_str)
    }

    /// The positions of the properties that are `wanted`, or with none of them all.
    pub(super) fn positions(&self, wanted: &[String]) -> Result<Vec<usize>, Error> {
        let names: Vec<String> = self.properties();
        let mut is_wanted: Vec<bool> = vec![wanted.is_empty(); names.len()];
        for word in wanted {
            let by_symbol = |name: &String| self.symbol(name) == Some(word);
            let by_name = names.iter().position(|name| name == word);
            let Some(position) = by_name.or_else(|| names.iter().position(by_symbol)) else {
                let known: String = match &names[..] {
                    [] => "none".into(),
                    [only] => format!("only {only}"),
                    [first, .., last] => format!("{first} to {last}"),
                };
                let why = format!("the circuit has no property `{word}`; it has {known}");
                return Err(Error::Invalid(escape(&why)));
            };
            is_wanted[position] = true;
        }
        Ok((0..names.len()).filter(|&position| is_wanted[position]).collect())
    }

    /// The question about the `asked` properties, whose positions ascend.
    pub(super) fn question(&self, events: Option<u64>, asked: &[usize]) -> CircuitQuestion {
        let all = 0..self.aig.properties().len();
        let left_out = all.filter(|position| asked.binary_search(position).is_err());
        let left_out: Vec<u32> = left_out.map(|position| position as u32).collect();
        CircuitQuestion { circuit: self.hash, events, left_out }
    }

    /// The certificate whose sections are the circuit and then `evidence`.
    pub(super) fn draft(
        &self,
        question: &CircuitQuestion,
        answer: Answer,
        evidence: impl IntoIterator<Item = (SectionKind, Vec<u8>)>,
    ) -> Draft {
        let mut sections = vec![(SectionKind::Circuit, self.section.clone())];
        sections.extend(evidence);
        Draft { question: Question::Circuit(question.clone()), answer, sections }
    }
}

/// The plain content of a file that may be compressed.
pub(super) fn read_whole(path: &Path, watch: Watch) -> Result<Vec<u8>, Error> {
    let mut input = Input::open(path, watch)?;
    let mut bytes: Vec<u8> = Vec::new();
    let read = (&mut input).take(MOST_BYTES + 1).read_to_end(&mut bytes);
    input.finish()?;
    if read.map_err(|error| Error::io(path, &error))? as u64 > MOST_BYTES {
        let why = format!("a circuit or a witness may have at most {} GiB", MOST_BYTES >> 30);
        return Err(in_file(&shown(path), Error::Invalid(why)));
    }
    if let Some(compression) = Compression::of(&bytes) {
        let why = format!("it {}", Form::Compressed(compression));
        return Err(in_file(&shown(path), Error::Invalid(why)));
    }
    Ok(bytes)
}

/// Names the file in an error about its content.
pub(super) fn in_file(name: &str, error: Error) -> Error {
    let Error::Invalid(why) = error else { return error };
    Error::Invalid(format!("{name}: {why}"))
}

/// Each line of a text after its number, without a byte-order mark or the blanks around it.
pub(super) fn numbered_lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    let text: &[u8] = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    (1..).zip(text.split_inclusive(|&byte| byte == b'\n').map(<[u8]>::trim_ascii))
}
