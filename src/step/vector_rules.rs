//! The rules of the few vectors that a pass takes through its stages together.

use super::particles::RowVector;
use super::{Rules, Settings};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::Stage;

/// Particles that have no values of their own share one set of rules, which is made once for the whole pass.
pub(super) struct VectorRules<'a, L: Lanes, const VECTORS: usize> {
    settings: &'a Settings<'a>,
    rules: Stage<Rules<L>, VECTORS>,
    /// The index of a vector's rules is its number with these bits: all of them, or none if the rules are shared.
    index_bits: usize,
}

impl<'a, L: Lanes, const VECTORS: usize> VectorRules<'a, L, VECTORS> {
    #[inline(always)]
    pub fn new(settings: &'a Settings<'a>) -> Self {
        let mut rules = Stage::new();
        rules.set(0, settings.shared_rules());
        Self { settings, rules, index_bits: if settings.own.any() { usize::MAX } else { 0 } }
    }

    /// Reads the own values of the `rows` of the first `vectors`.
    #[inline(always)]
    pub fn fetch(&mut self, vectors: usize, rows: impl Fn(usize) -> RowVector<L>) {
        if self.index_bits != 0 {
            self.rules.run(vectors, inlined!(|vector| self.settings.fetch_rules(rows(vector))));
        }
    }

    #[inline(always)]
    pub fn of(&self, vector: usize) -> &Rules<L> {
        &self.rules[vector & self.index_bits]
    }
}
