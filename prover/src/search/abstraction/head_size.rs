//! Whether the head of an argument stays within the size that the format allows.

use murphy_checker::cells::system::System;
use murphy_formats::argument::{Cell, MessageId};
use murphy_formats::codec;

/// What the cells and the queues' contents may take. The rest is left for the split trees.
const ROOM: usize = codec::MAX_BYTES / 8 * 7;

/// The size of a system that only grows. Each queue is measured once.
#[derive(Default)]
pub struct HeadSize {
    queues: usize,
    queue_bytes: usize,
}

impl HeadSize {
    /// Whether a head can hold `system` as it is now.
    pub fn admits(&mut self, system: &System) -> bool {
        for contents in &system.queues.items()[self.queues..] {
            self.queue_bytes += size_of::<Vec<MessageId>>() + size_of_val(&contents[..]);
        }
        self.queues = system.queues.len();
        self.queue_bytes + system.cells.len() * size_of::<Cell>() <= ROOM
    }
}

#[cfg(test)]
mod tests {
    use murphy_formats::argument::{Head, Rule};

    use super::*;

    #[test]
    fn the_largest_head_that_is_admitted_can_be_decoded() {
        let (mut system, mut size) = (System::default(), HeadSize::default());
        let mut queues: Vec<Vec<MessageId>> = Vec::new();
        while size.admits(&system) {
            queues.push(vec![MessageId(queues.len() as u32); 1 << 19]);
            system.queues.number(queues[queues.len() - 1].clone());
        }
        queues.pop();
        assert!(queues.len() >= 16);
        let (cells, splits) = (Vec::new(), Vec::new());
        let head = Head { rule: Rule::Sets, closed: false, lossless: false, cells, queues, splits };
        codec::decode::<Head>(&codec::encode(&head), "head").unwrap();
    }
}
