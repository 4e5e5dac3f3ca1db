//! A strip of circles that move in a straight line, as the cull reads them.

use crate::geometry::{Disc, Vec2};
use crate::index::margins::{PATH_SLACK, padded_half};
use crate::lanes::Lanes;
use crate::pipeline::STRIP;
use crate::shapes::Radii;

/// At most [`STRIP`] circles.
#[derive(Clone, Copy)]
pub(crate) struct Steps<'a> {
    /// `[x, y, vx, vy]`
    pub columns: [&'a [f32]; 4],
    pub radii: Radii<'a>,
    /// What gravity adds to each velocity during the step.
    pub pull: [f32; 2],
    pub duration: f32,
}

/// A circle a lane, and its mean velocity for some time.
#[derive(Clone, Copy)]
pub(in crate::index) struct MovingDisc<L> {
    pub circle: Disc<L>,
    pub velocity: Vec2<L>,
    pub duration: f32,
    /// How far the path may be from that of the step itself, by rounding.
    pub error: f32,
}

impl Steps<'_> {
    /// The length, with the fact about it that spares the loops their bounds checks.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.columns[0].len().min(STRIP)
    }

    /// Where each vector starts. The last overlaps the one before, if the circles do not fill it. There is none if they
    /// are too few for one.
    #[inline(always)]
    pub fn vectors<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L> {
        let last = self.len().saturating_sub(L::WIDTH);
        let vectors = if self.len() < L::WIDTH { 0 } else { self.len().div_ceil(L::WIDTH) };
        (0..vectors).map(move |vector| last.min(vector * L::WIDTH))
    }

    /// The circles from `at` on, and their velocities at the start.
    #[inline(always)]
    pub fn start<L: Lanes>(&self, at: usize) -> (Disc<L>, Vec2<L>) {
        let ([x, y, vx, vy], len, rows) = (self.columns, self.len(), at..at + L::WIDTH);
        let center = Vec2::new(L::load(&x[..len][rows.clone()]), L::load(&y[..len][rows.clone()]));
        let velocity = Vec2::new(L::load(&vx[..len][rows.clone()]), L::load(&vy[..len][rows.clone()]));
        (Disc { center, radius: self.radii.slice(0..len).slice(rows).load(0) }, velocity)
    }

    /// The velocity is that along the chord but for rounding, and takes half of the work.
    #[inline(always)]
    pub(super) fn load<L: Lanes>(&self, at: usize) -> MovingDisc<L> {
        let (circle, start_velocity) = self.start::<L>(at);
        let error = Vec2::from(self.pull).max_norm() * self.duration * f32::EPSILON;
        MovingDisc {
            circle,
            error,
            velocity: start_velocity + Vec2::splat(self.pull) * L::splat(0.5),
            duration: self.duration,
        }
    }
}

impl<L: Lanes> MovingDisc<L> {
    /// The centre and the half sizes of a box around the whole step, with its skin.
    #[inline(always)]
    pub(super) fn swept_box(&self) -> (Vec2<L>, Vec2<L>) {
        let halfway = self.velocity * L::splat(self.duration * 0.5);
        let margin = self.circle.radius + L::splat(self.error) + self.circle.center.max_norm().times(PATH_SLACK);
        (self.circle.center + halfway, padded_half(halfway.abs() + Vec2::both(margin)))
    }
}
