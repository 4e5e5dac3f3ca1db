//! What the neighbours of a particle see of it in a substep.
//!
//! The step takes one acceleration for the whole substep, so springs that lose no energy would be measured in its
//! middle. They are measured at its end. A pair that closes in then pushes harder than one that parts, which damps
//! them.

use super::neighbours::NeighbourLists;
use super::slots::Slots;
use crate::geometry::{Disc, Vec2};
use crate::lanes::{Kernel, Lanes, Quad, inlined, vector_at_mut};
use crate::step::Settings;

/// A larger particle takes no part in the crowd, as the squares of its distances could overflow.
const MAX_RADIUS: f32 = 1e18;
/// The forecast of a particle that takes no part. It overlaps nothing, and brings no NaN into a sum.
pub(super) const ABSENT: Quad = [0.0, 0.0, f32::NEG_INFINITY, 0.0];

/// Where a particle a lane is heading.
#[derive(Clone, Copy)]
pub(super) struct Forecast<L> {
    pub disc: Disc<L>,
    /// The square of the speed at which it would end the substep, if it met nothing.
    pub speed_squared: L,
}

impl<L: Lanes> Forecast<L> {
    /// For the vector of slots from `at` on. The `settings` are those of a substep.
    #[inline(always)]
    pub fn new(slots: &Slots, at: usize, settings: &Settings<'_>) -> Self {
        let (disc, velocity) = slots.vector::<L>(at);
        let (is_valid, end_velocity) = settings.free_flight(at, disc, velocity);
        let center = disc.center + velocity * L::splat(settings.dt);
        let takes_part = is_valid & center.finite() & disc.radius.le(L::splat(MAX_RADIUS));
        Self {
            disc: Disc {
                center: Vec2::select(takes_part, center, Vec2::zero()),
                radius: L::select(takes_part, disc.radius, L::splat(f32::NEG_INFINITY)),
            },
            speed_squared: end_velocity.dot(end_velocity),
        }
    }

    #[inline(always)]
    pub fn from_fields([x, y, radius, speed_squared]: [L; 4]) -> Self {
        Self { disc: Disc::new(x, y, radius), speed_squared }
    }

    #[inline(always)]
    pub fn takes_part(&self) -> L::Mask {
        self.disc.radius.ge(L::zero())
    }
}

/// Writes the forecasts of the slots from the `first` on. Returns whether the lists of neighbours hold for those.
pub(super) struct WriteForecasts<'a> {
    pub slots: &'a Slots,
    pub neighbours: &'a NeighbourLists,
    pub settings: &'a Settings<'a>,
    pub first: usize,
    pub forecasts: &'a mut [Quad],
}

impl Kernel for WriteForecasts<'_> {
    type Output = bool;

    fn run<L: Lanes>(self) -> bool {
        let Self { slots, neighbours, settings, first, forecasts } = self;
        L::enter(inlined!(move || {
            let settings = &{ *settings };
            let mut has_left = L::everywhere(false);
            for at in (0..forecasts.len()).step_by(L::WIDTH) {
                let forecast @ Forecast { disc, speed_squared } = Forecast::<L>::new(slots, first + at, settings);
                let fields = [disc.center.x, disc.center.y, disc.radius, speed_squared];
                L::store_quads(fields, vector_at_mut::<L, _>(forecasts, at));
                has_left = has_left | (forecast.takes_part() & !neighbours.hold_for(first + at, disc));
            }
            !L::any(has_left)
        }))
    }
}
