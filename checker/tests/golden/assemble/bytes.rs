//! The building blocks of the format.

use murphy_formats::manifest::Digest;

#[derive(Default)]
pub struct Bytes(pub Vec<u8>);

impl Bytes {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
    }

    pub fn hash(&self) -> [u8; 32] {
        Digest::of(&self.0).0
    }

    /// Seven bits a byte, lowest first, with the top bit set on all but the last.
    pub fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// A number of binary DIMACS or LRAT: twice its magnitude, and one more if it is negative.
    pub fn signed(&mut self, number: i64) {
        self.varint(2 * number.unsigned_abs() + u64::from(number < 0));
    }

    pub fn block(&mut self, content: &Bytes) {
        self.varint(content.0.len() as u64);
        self.raw(&content.0);
    }

    /// An integer of a structured value, or the number of an alternative.
    pub fn integer(&mut self, number: u64) {
        let (marker, width): (&[u8], usize) = match number {
            0..=250 => (&[], 1),
            251..=0xffff => (&[0xfb], 2),
            0x1_0000..=0xffff_ffff => (&[0xfc], 4),
            _ => (&[0xfd], 8),
        };
        self.raw(marker);
        self.raw(&number.to_le_bytes()[..width]);
    }

    pub fn boolean(&mut self, truth: bool) {
        self.0.push(truth.into());
    }

    pub fn string(&mut self, text: &str) {
        self.integer(text.len() as u64);
        self.raw(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.integer(items.len() as u64);
        for item in items {
            write(self, item);
        }
    }

    pub fn integers(&mut self, numbers: &[u64]) {
        self.list(numbers, |bytes, &number| bytes.integer(number));
    }

    pub fn optional<T>(&mut self, item: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.boolean(item.is_some());
        if let Some(item) = item {
            write(self, item);
        }
    }
}
