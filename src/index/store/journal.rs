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
    /// After a collider has entered under an `id`.
    #[inline(always)]
    pub(in crate::index) fn after(self, id: u32, record: &Record) -> Self {
        // The last number keeps a record of zeros from leaving the first stamp as it is.
        let mut stamp = self.mixed([id, record.features.0, record.layers, 1]);
        for (field, quad) in Field::ALL.into_iter().zip(record.quads) {
            if field.is_needed_for(record.features) {
                stamp = stamp.mixed(bytemuck::cast(quad));
            }
        }
        if let Some(triangle) = &record.triangle {
            stamp = triangle.bits().into_iter().fold(stamp, Self::mixed);
        }
        stamp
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

    /// Notes that a collider has entered under an `id`, if it is a fixed one.
    #[inline(always)]
    pub fn enter(&mut self, id: u32, record: &Record) {
        if !record.features.has(Features::MOVES) {
            self.push(Aabb::from_edges(record.quads[Field::Bounds as usize]), self.stamp.after(id, record));
        }
    }

    #[inline]
    fn push(&mut self, bounds: Aabb, next: Stamp) {
        if self.entries.len() == ENTRIES {
            self.entries.pop_front();
        }
        // With no memory the entries are dropped, which only wakes more sleepers.
        match self.entries.try_reserve_exact(ENTRIES - self.entries.len()) {
            Ok(()) => self.entries.push_back((self.stamp, bounds)),
            Err(_) => self.entries.clear(),
        }
        self.stamp = next;
    }
}

impl Store {
    /// Notes that what is under an `id` is about to leave, if that is a fixed collider.
    #[inline(always)]
    pub(super) fn note_leaving(&mut self, id: u32) {
        if !self.features(id).has(Features::MOVES | Features::VACANT) {
            self.journal.push(self.bounds(id), self.journal.stamp.mixed([id, Features::VACANT.0, 0, 1]));
        }
    }
}
