//! The circles of a sweep, with their velocities.

use core::ops::Range;

use crate::CircleSlices;
use crate::geometry::{Cast, CastPair, Disc, Hit, Obstacle, Vec2};
use crate::index::Steps;
use crate::lanes::{Lanes, Listed};
use crate::pipeline::consecutive_from;

#[derive(Clone, Copy)]
pub(super) struct Sweepers<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub velocity: [&'a [f32]; 2],
}

impl Sweepers<'_> {
    #[inline]
    pub fn steps(&self, rows: Range<usize>, duration: f32) -> Steps<'_> {
        let columns = [self.circles.x, self.circles.y, self.velocity[0], self.velocity[1]];
        let columns = columns.map(|column| &column[rows.clone()]);
        Steps { columns, radii: self.circles.radii.slice(rows), pull: [0.0; 2], duration }
    }

    /// The rows from `at` on.
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> Cast<L> {
        let [x, y, vx, vy] = L::load_columns([self.circles.x, self.circles.y, self.velocity[0], self.velocity[1]], at);
        Cast::bare(Disc::new(x, y, self.circles.radii.load(at)), Vec2::new(vx, vy))
    }

    /// The first vector of some ascending `rows`, of which only the last may repeat.
    #[inline(always)]
    pub fn ascending<L: Lanes>(&self, rows: &[u32]) -> Cast<L> {
        match consecutive_from::<L>(rows) {
            Some(first) => self.load(first),
            None => self.gather(rows),
        }
    }

    /// The first vector of a list of `rows`.
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, rows: &[u32]) -> Cast<L> {
        let rows = Listed::new(rows);
        let [x, y, vx, vy] =
            L::gather_columns([self.circles.x, self.circles.y, self.velocity[0], self.velocity[1]], rows);
        Cast::bare(Disc::new(x, y, self.circles.radii.gather(rows)), Vec2::new(vx, vy))
    }
}

/// The hit of a cast's circle and velocity on an obstacle, within `dt`.
#[inline(always)]
pub(super) fn sweep<L: Lanes>(cast: &Cast<L>, obstacle: &Obstacle<L>, dt: f32) -> Hit<L> {
    CastPair::in_sweep(&Cast::bare(cast.disc, cast.velocity), obstacle, dt).sweep()
}
