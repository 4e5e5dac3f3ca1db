//! The colliders as they are some time into a step, for the substeps of a crowd.
//!
//! The movers are advanced as [`RectIndex::advance`](crate::RectIndex::advance) would, in a copy of the columns that
//! hold their places. So no formula needs to know that a substep starts late.

use alloc::vec::Vec;

use super::{Features, Field, Stamp, StoreView, TriangleRecord};
use crate::index::{Level, Scene};
use crate::lanes::Quad;
use crate::{Error, memory};

/// All that a motion changes, but for the bounds. Those stay as they are at time 0, from where the broad phase sweeps
/// them.
const FIELDS: [Field; 3] = [Field::Edges, Field::Frame, Field::Pivot];

#[derive(Default)]
pub(crate) struct Poses {
    columns: [Vec<Quad>; FIELDS.len()],
    triangles: Vec<TriangleRecord>,
    /// That of the level whose fixed colliders the columns have.
    stamp: Option<Stamp>,
}

impl Poses {
    /// Copies the fixed colliders of a `scene` that has movers, unless they are here already.
    pub fn prepare(&mut self, level: &Level<'_>, scene: &Scene<'_>) -> Result<(), Error> {
        if !scene.has_movers() {
            return Ok(());
        }
        let is_same_level = self.stamp.take() == Some(level.stamp());
        for (copy, field) in self.columns.iter_mut().zip(FIELDS) {
            refresh(copy, scene.colliders.columns[field as usize], is_same_level)?;
        }
        refresh(&mut self.triangles, scene.colliders.triangles, is_same_level)?;
        self.stamp = Some(level.stamp());
        Ok(())
    }

    /// The `scene` that was prepared, as it is at some `time` within its step.
    pub fn scene_at<'a>(&'a mut self, time: f64, scene: &Scene<'a>) -> Scene<'a> {
        let at_start = &scene.colliders;
        if !scene.has_movers() || time == 0.0 {
            return scene.with_colliders(*at_start);
        }
        for id in scene.mover_ids() {
            let advanced = at_start.record(id).advanced(time);
            for (copy, field) in self.columns.iter_mut().zip(FIELDS).filter(|(copy, _)| !copy.is_empty()) {
                copy[id as usize] = advanced.quads[field as usize];
            }
            if let Some(triangle) = advanced.triangle {
                self.triangles[id as usize] = triangle;
            }
        }
        let mut view: StoreView<'a> = *at_start;
        view.columns[Field::Bounds as usize] = at_start.bounds();
        self.columns.iter().zip(FIELDS).for_each(|(copy, field)| view.columns[field as usize] = copy);
        view.triangles = &self.triangles;
        if view.has(Features::SPINS) {
            view.features = view.features | Features::ROTATED;
        }
        scene.with_colliders(view)
    }
}

/// Copies a `column`, unless the `copy` has it already.
fn refresh<T: Copy + Default>(copy: &mut Vec<T>, column: &[T], is_same_level: bool) -> Result<(), Error> {
    if !is_same_level || copy.len() != column.len() {
        memory::resize(copy, column.len())?;
        copy.copy_from_slice(column);
    }
    Ok(())
}
