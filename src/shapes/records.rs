//! The records that the batch calls write.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{Hit, Proximity};
use crate::lanes::Lanes;

/// The most rows that one batch call takes, so that every id fits a `u32`.
pub const MAX_ROWS: usize = u32::MAX as usize;

/// A circle and a rectangle that overlap or touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    /// The circle's row in the batch that was passed.
    pub circle: u32,
    /// The rectangle's id in an index, its row in a row-by-row target, or 0 for a single one.
    pub rect: u32,
}

/// Where and how deeply a circle overlaps a rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Contact {
    /// The circle's row, as in [`Pair`].
    pub circle: u32,
    /// The rectangle's id, as in [`Pair`].
    pub rect: u32,
    /// The unit vector from the rectangle toward the circle. A centre inside leaves by the nearest face.
    pub normal: [f32; 2],
    /// The point of the rectangle's boundary that is nearest to the centre.
    pub point: [f32; 2],
    /// Moving the circle by `normal * depth` leaves it touching. Negative for a gap, which only
    /// [`batch_nearest`](crate::batch_nearest) reports.
    pub depth: f32,
}

/// A moving circle reaching a rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Impact {
    /// The circle's row, as in [`Pair`].
    pub circle: u32,
    /// The rectangle's id, as in [`Pair`].
    pub rect: u32,
    /// The unit vector from the rectangle toward the circle.
    pub normal: [f32; 2],
    /// Where the two touch: on the rectangle's boundary, in the world, at that moment.
    pub point: [f32; 2],
    /// The time since the start of the step, in `0..=dt`.
    pub time: f32,
    /// The speed of approach along the normal, relative to the rectangle. Never negative.
    pub speed: f32,
}

/// What a collider did to a particle in one contact of a [`Step`](crate::Step::with_impulses).
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Impulse {
    /// The particle's row, as in [`Pair`].
    pub circle: u32,
    /// The collider's id, as in [`Pair`].
    pub rect: u32,
    /// The unit vector from the collider toward the particle.
    pub normal: [f32; 2],
    /// Where the two touch when the contact begins: on the collider's boundary, in the world.
    pub point: [f32; 2],
    /// The change of the particle's velocity, friction included. Times the particle's mass, its negative is the push
    /// on the collider.
    pub impulse: [f32; 2],
}

impl Contact {
    #[inline]
    pub(crate) fn new(circle: u32, rect: u32, Proximity { normal, point, depth, .. }: Proximity<f32>) -> Self {
        Self { circle, rect, normal: normal.into(), point: point.into(), depth }
    }

    /// For two shapes that touch. The depth is measured in another way, which may round it below zero.
    #[inline]
    pub(crate) fn of_overlap(circle: u32, rect: u32, proximity: Proximity<f32>) -> Self {
        Self::new(circle, rect, Proximity { depth: proximity.depth.larger(0.0), ..proximity })
    }
}

impl Impact {
    #[inline]
    pub(crate) fn new(circle: u32, rect: u32, &Hit { normal, point, time, speed, .. }: &Hit<f32>) -> Self {
        Self { circle, rect, normal: normal.into(), point: point.into(), time, speed }
    }
}
