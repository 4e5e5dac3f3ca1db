//! A strip of circles that move in a straight line, as the cull reads them.

use core::convert::identity;
use core::marker::PhantomData;

use crate::geometry::{Disc, Vec2};
use crate::index::margins::{PATH_SLACK, padded_half};
use crate::lanes::{Lanes, inlined, trimmed, vector_at};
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

/// See [`Steps::vectors`]. A chain of adaptors would stay a call in a build that is optimised for size.
pub(crate) struct VectorStarts<L> {
    next: usize,
    len: usize,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Iterator for VectorStarts<L> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.len < L::WIDTH || self.next >= self.len {
            return None;
        }
        let at = self.next.min(self.len - L::WIDTH);
        self.next += L::WIDTH;
        Some(at)
    }
}

impl Steps<'_> {
    /// The length, with the fact about it that spares the loops their bounds checks.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.columns[0].len().min(STRIP)
    }

    /// A copy for a loop to keep in registers, from which the compiler can see that the columns are equally long.
    #[inline(always)]
    pub fn trimmed(&self) -> Self {
        let len = self.len();
        Self { columns: trimmed(&self.columns, len), radii: self.radii.slice(0..len), ..*self }
    }

    /// Where each vector starts. The last overlaps the one before, if the circles do not fill it. There is none if they
    /// are too few for one.
    #[inline(always)]
    pub fn vectors<L: Lanes>(&self) -> VectorStarts<L> {
        VectorStarts { next: 0, len: self.len(), lanes: PhantomData }
    }

    /// The circles from `at` on, and their velocities at the start.
    #[inline(always)]
    pub fn start<L: Lanes>(&self, at: usize) -> (Disc<L>, Vec2<L>) {
        let ([x, y, vx, vy], len) = (self.columns, self.len());
        // Some column is read in any case, as a bounds check under a branch would stay in the caller's loop.
        let radii = if let Radii::Each(radii) = self.radii { radii } else { x };
        let load = identity(inlined!(|column: &[f32]| L::load(vector_at::<L, _>(&column[..len], at))));
        let radius = load(radii);
        let radius = if let Radii::Uniform(radius) = self.radii { L::splat(radius) } else { radius };
        (Disc::new(load(x), load(y), radius), Vec2::new(load(vx), load(vy)))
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
        L::short(inlined!(|| {
            let halfway = self.velocity * L::splat(self.duration * 0.5);
            let margin = self.circle.radius + L::splat(self.error) + self.circle.center.max_norm().times(PATH_SLACK);
            (self.circle.center + halfway, padded_half(halfway.abs() + Vec2::both(margin)))
        }))
    }
}
