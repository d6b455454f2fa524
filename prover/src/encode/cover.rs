//! Writing the evidence of the `cover` rule.

use murphy_formats::varint;

/// The element that holds a result, and the symmetry that takes the result there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The element's number.
    pub element: u32,
    /// The symmetry's number: 0 for the identity, then the generators, then the products.
    pub symmetry: u32,
}

/// Writes the four lists of a cover. Each can be added to at any time.
pub struct CoverWriter {
    has_symmetries: bool,
    products: List,
    sets: Vec<List>,
    elements: List,
    pointers: Vec<u8>,
}

/// Items end to end, which are written after their count.
#[derive(Clone, Default)]
struct List {
    count: u32,
    bytes: Vec<u8>,
}

impl List {
    /// Begins an item, and gives its number.
    fn begin(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }

    fn put(&mut self, number: u32) {
        varint::put(&mut self.bytes, number.into());
    }

    /// A count, and then for each of `numbers` how many it skips.
    fn put_ascending(&mut self, numbers: impl ExactSizeIterator<Item = u32>) {
        self.put(numbers.len() as u32);
        let mut least: u32 = 0;
        for number in numbers {
            self.put(number - least);
            least = number + 1;
        }
    }
}

impl CoverWriter {
    /// A cover of a model with so many `parts`. Each of `products` names two earlier symmetries.
    pub fn new(parts: usize, generators: usize, products: &[[u32; 2]]) -> Self {
        let mut list = List::default();
        for &[first, second] in products {
            list.begin();
            list.put(first);
            list.put(second);
        }
        Self {
            has_symmetries: generators + products.len() > 0,
            products: list,
            sets: vec![List::default(); parts],
            elements: List::default(),
            pointers: Vec::new(),
        }
    }

    /// Adds a set of the ascending `states` of a part, and gives its number.
    pub fn add_set(&mut self, part: usize, states: impl ExactSizeIterator<Item = u32>) -> u32 {
        let number: u32 = self.sets[part].begin();
        self.sets[part].put_ascending(states);
        number
    }

    /// Adds an element: a set for each part, the tracked counters, and the ascending `messages`.
    pub fn add_element(
        &mut self,
        sets: &[u32],
        counters: &[u32],
        messages: impl ExactSizeIterator<Item = u32>,
    ) {
        self.elements.begin();
        for &number in sets.iter().chain(counters) {
            self.elements.put(number);
        }
        self.elements.put_ascending(messages);
    }

    /// Adds the next pointer. The first is that of the start.
    pub fn add_pointer(&mut self, pointer: Pointer) {
        varint::put(&mut self.pointers, pointer.element.into());
        if self.has_symmetries {
            varint::put(&mut self.pointers, pointer.symmetry.into());
        }
    }

    /// The bulk of the argument.
    pub fn finish(self) -> Vec<u8> {
        let mut bytes: Vec<u8> = Vec::new();
        for list in [self.products].into_iter().chain(self.sets).chain([self.elements]) {
            varint::put(&mut bytes, list.count.into());
            bytes.extend(list.bytes);
        }
        bytes.extend(self.pointers);
        bytes
    }
}
