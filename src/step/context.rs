//! What the passes over a run of particles share.

use super::particles::Columns;
use super::reports::Reports;
use super::{Settings, SleepRows};
use crate::index::Scene;
use crate::pipeline::RowList;
use crate::query::Sealed;

/// In all of it, rows count from the start of the run.
pub(super) struct Context<'a, 'lists, 'columns> {
    pub scene: &'a Scene<'a>,
    pub settings: &'a Settings<'a>,
    pub particles: &'a mut Columns<'columns>,
    pub pending: RowList<'a>,
    pub reports: &'a mut Reports<'lists>,
    pub sleep: Option<&'a mut SleepRows<'a>>,
    /// Which colliders are sealed in. It is created for the first particle that is inside a wall.
    pub sealed: &'a mut Option<Sealed>,
}
