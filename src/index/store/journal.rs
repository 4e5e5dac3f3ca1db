//! Where the fixed colliders have been edited lately, so that a sleeper can tell whether it must wake.
//!
//! Movers are not in it. Each call looks at where those are.

use alloc::collections::VecDeque;

use super::{Features, Field, Record, Store};
use crate::geometry::Aabb;

/// How many entries are kept, which takes 8 KiB. Replacing a collider makes two. So it is enough for a frame's digging
/// and explosions, and loading a large chunk wakes every sleeper once.
const ENTRIES: usize = 256;

/// An odd number with no pattern in its bits: 2^128 over the golden ratio.
const MULTIPLIER: u128 = 0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835;

/// A 128-bit hash of every fixed collider that has entered or left a level, in order.
///
/// Levels with the same stamp have the same fixed colliders. A count of the edits would not do, as two clones can take
/// different courses, and a count for the whole process would need atomics that small targets lack.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp(u128);

#[derive(Clone, Default)]
pub(in crate::index) struct Journal {
    pub stamp: Stamp,
    /// The stamp before each entry, and the bounds of the collider that entered or left. The oldest is first.
    entries: VecDeque<(Stamp, Aabb)>,
}

impl Stamp {
    /// After a collider has entered under an `id`, or has left.
    #[inline]
    pub(in crate::index) fn after(self, id: u32, record: &Record) -> Self {
        // The last number keeps a record of zeros from leaving the first stamp as it is.
        let head = self.mixed([id, record.features.0, record.layers, 1]);
        let fields = Field::ALL.into_iter().filter(|field| field.is_needed_for(record.features));
        fields.fold(head, |stamp, field| stamp.mixed(record.quads[field as usize].map(f32::to_bits)))
    }

    /// A product carries each bit only upward, so the upper half is folded back. After two rounds each bit of the
    /// `words` has a say in every bit of the stamp.
    #[inline]
    fn mixed(self, words: [u32; 4]) -> Self {
        let round = |bits: u128| {
            let product = bits.wrapping_mul(MULTIPLIER);
            product ^ product >> 64
        };
        Self(round(round(self.0 ^ bytemuck::cast::<_, u128>(words))))
    }
}

impl Journal {
    /// The bounds of all that has changed since the level had a `stamp`. `None` if it never had, or too long ago.
    pub fn since(&self, stamp: Stamp) -> Option<impl Iterator<Item = Aabb> + Clone> {
        let first = if stamp == self.stamp {
            self.entries.len()
        } else {
            self.entries.iter().rposition(|&(before, _)| before == stamp)?
        };
        Some(self.entries.range(first..).map(|&(_, bounds)| bounds))
    }
}

impl Store {
    /// Makes an entry if there is a fixed collider under an `id`. It has just entered, or is about to leave.
    #[inline(always)]
    pub(super) fn note(&mut self, id: u32) {
        if !self.features(id).has(Features::MOVES | Features::VACANT) {
            self.make_entry(id);
        }
    }

    fn make_entry(&mut self, id: u32) {
        let (record, bounds) = (self.record(id), self.bounds(id));
        let Journal { stamp, entries } = &mut self.journal;
        if entries.len() == ENTRIES {
            entries.pop_front();
        }
        // With no memory the entries are dropped, which only wakes more sleepers.
        match entries.try_reserve_exact(ENTRIES - entries.len()) {
            Ok(()) => entries.push_back((*stamp, bounds)),
            Err(_) => entries.clear(),
        }
        *stamp = stamp.after(id, &record);
    }
}
