//! What the passes over a run of particles share.

use super::Rules;
use super::particles::Columns;
use crate::index::Scene;
use crate::pipeline::{Log, RowList};
use crate::query::Sealed;

pub(super) struct Context<'a, 'log, 'columns> {
    pub scene: &'a Scene<'a>,
    pub rules: &'a Rules,
    pub particles: &'a mut Columns<'columns>,
    pub pending: RowList<'a>,
    pub log: &'a mut Log<'log>,
    /// Which colliders are sealed in. It is created for the first particle that is inside a wall.
    pub sealed: &'a mut Option<Sealed>,
}
