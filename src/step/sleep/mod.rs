//! Skipping the particles that are known to stay as they are.
//!
//! A step is a function of a particle, the settings and the colliders within its reach. So a particle that one step has
//! left as it was, and has listed nothing about, is left so by the next unless one of those has changed. Nothing here
//! knows why a particle stays. It only watches for a change: in the rows, in the [conditions], and on the [`WakeMap`]
//! of the movers and of the edits to the level. A step first has its rows [checked](check), and then [settled](settle).

mod bits;
mod check;
mod conditions;
mod reach;
mod rows;
mod settle;

use alloc::vec::Vec;
use core::fmt;

use super::{OwnValues, Settings};
use crate::index::{Level, Scene, WakeMap};
use crate::{Error, HitMask, memory};
pub(super) use check::Awake;
pub(crate) use conditions::Conditions;
pub(crate) use rows::SleepRows;

/// A cache with which a [`Step`](crate::Step) skips the particles that lie still.
///
/// It changes no bit of any result, and there is nothing to tell it. It notices by itself when a row, a setting or the
/// level has changed, and an edit or a mover wakes only the particles near it. Keep one for each batch of particles.
///
/// It takes at most 32 bytes a row, or 14 if the particles have no values of their own. Any change of `dt` wakes every
/// row, so step at a fixed rate.
///
/// ```
/// use circle_rect as cr;
///
/// let mut level = cr::RectIndex::new([0.0, 16.0].map(|x| cr::Rect::from_xywh(x, -16.0, 16.0, 16.0)))?;
/// let (mut x, mut y, mut vx, mut vy) = ([8.0, 24.0], [3.0; 2], [0.0; 2], [0.0; 2]);
/// let mut debris = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 1.0)?;
/// let response = cr::Response::new(0.3, 0.5).with_gravity([0.0, -900.0]);
/// let mut sleep = cr::Sleep::new();
/// for _ in 0..60 {
///     cr::Step::new(1.0 / 60.0, response).with_sleep(&mut sleep).run(&mut debris, &level)?;
/// }
/// assert!(sleep.mask().iter_hits().eq([0, 1]));
///
/// level.remove(0)?;
/// cr::Step::new(1.0 / 60.0, response).with_sleep(&mut sleep).run(&mut debris, &level)?;
/// assert!(sleep.mask().iter_hits().eq([1]));
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Sleep {
    /// Those of the last step. `None` if there was none, or if it did not end well.
    conditions: Option<Conditions>,
    still: HitMask,
    /// The still rows that the next step can skip.
    asleep: HitMask,
    /// How far from their centres a collider can matter to the sleepers.
    reach: f32,
    /// The rows that may depend on colliders beyond that, such as those that are buried. They sleep only while
    /// nothing in the level changes or moves.
    far_reaching: HitMask,
    /// During a step, the rows that fall asleep if it leaves them as they are.
    on_trial: HitMask,
    /// The `[x, y, radius]` at which each still row began its last step.
    discs: [Vec<f32>; 3],
    /// The same for the [own columns](super::OwnValues::columns). One that is not given is empty.
    own: [Vec<f32>; 4],
}

impl Sleep {
    /// A cache that knows of no row yet. It allocates in its first step.
    pub fn new() -> Self {
        Self::default()
    }

    /// The rows that lay still through the last step: they had no velocity before it or after it, and did not move.
    /// An invalid particle is not among them.
    pub fn mask(&self) -> &HitMask {
        &self.still
    }

    /// Removes the rows that `hits` marks, as [`HitMask::remove_from`] does from the caller's columns.
    ///
    /// Without this the results are the same, but every row that has moved up is woken.
    pub fn remove_hits(&mut self, hits: &HitMask) {
        self.masks().into_iter().for_each(|mask| mask.remove_hits(hits));
        self.columns().for_each(|column| hits.remove_from(column));
    }

    /// The same for [`HitMask::swap_remove_from`].
    pub fn swap_remove_hits(&mut self, hits: &HitMask) {
        hits.last_hits_first().for_each(|row| {
            self.masks().into_iter().for_each(|mask| mask.swap_remove(row));
            self.columns().filter(|column| row < column.len()).for_each(|column| _ = column.swap_remove(row));
        });
    }

    /// Reserves the memory for a step of so many `rows`, and changes nothing else.
    pub(crate) fn reserve(&mut self, rows: usize, own: &OwnValues<'_>) -> Result<(), Error> {
        self.on_trial.reserve_rows(rows)?;
        self.masks().into_iter().try_for_each(|mask| mask.reserve_rows(rows))?;
        self.columns().zip(column_lengths(rows, own)).try_for_each(|(column, len)| {
            // Growing by a sixteenth at a time, all seven columns and the masks stay within 32 bytes a row.
            let roomy = column.capacity() + column.capacity() / 16;
            if len > column.capacity() { memory::reserve_total(column, len.max(roomy)) } else { Ok(()) }
        })
    }

    /// Lends the rows to a `step`, for which memory has been [reserved](Self::reserve).
    pub(crate) fn during(
        &mut self,
        level: &Level<'_>,
        scene: &Scene<'_>,
        settings: &Settings<'_>,
        conditions: Conditions,
        rows: usize,
        step: &mut dyn FnMut(&mut SleepRows<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // If the step fails or a particle's method panics, the next one wakes all.
        let last = self.conditions.take().filter(|last| last.setup == conditions.setup);
        let edits = last.and_then(|last| level.edits_since(last.stamp));
        self.columns().zip(column_lengths(rows, &settings.own)).for_each(|(column, len)| column.resize(len, 0.0));
        if edits.is_none() {
            self.asleep.clear();
        }
        self.choose_reach(settings);
        let wake_map = WakeMap::new(scene, edits.into_iter().flatten(), self.reach, rows);
        step(&mut SleepRows::new(self, rows, wake_map.as_ref())?)?;
        self.conditions = Some(conditions);
        Ok(())
    }

    /// For a step of so many `rows` that skips none. Returns the mask of the still ones, with no row in it yet.
    pub(crate) fn wake_all(&mut self, rows: usize) -> Result<&mut HitMask, Error> {
        self.still.words_to_overwrite(rows)?.fill(0);
        self.conditions = None;
        Ok(&mut self.still)
    }

    /// Those that last from step to step.
    fn masks(&mut self) -> [&mut HitMask; 3] {
        [&mut self.still, &mut self.asleep, &mut self.far_reaching]
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        self.discs.iter_mut().chain(&mut self.own)
    }
}

/// Of the [`columns`](Sleep::columns), in a step of so many `rows`.
fn column_lengths(rows: usize, own: &OwnValues<'_>) -> impl Iterator<Item = usize> {
    [true; 3]
        .into_iter()
        .chain(own.columns().map(|column| column.is_some()))
        .map(move |is_used| if is_used { rows } else { 0 })
}

impl fmt::Debug for Sleep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sleep").field("rows", &self.still.len()).field("still", &self.still.count()).finish()
    }
}
