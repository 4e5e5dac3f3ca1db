//! What the neighbours of a particle see of it in a substep.
//!
//! The step takes one acceleration for the whole substep, so springs that lose no energy would be measured in its
//! middle. They are measured at its end. A pair that closes in then pushes harder than one that parts, which damps
//! them.

use alloc::vec::Vec;

use super::neighbours::NeighbourLists;
use super::slots::{Slots, own_values};
use crate::geometry::{Disc, Vec2};
use crate::lanes::{Kernel, Lanes, Quad, inlined, vector_at_mut, vectors};
use crate::pipeline::Schedule;
use crate::step::Settings;
use crate::{Backend, Error, memory};

/// A particle that is larger or further out takes no part in the crowd, as its distances could overflow.
const MAX_RADIUS: f32 = 1e18;
const MAX_COORDINATE: f32 = 1e30;
/// Where such a particle or an invalid one is heading. Its distance from any other is infinite, but its offset is
/// finite, so it brings no NaN into a sum.
const NOWHERE: f32 = 1e38;

/// Where a particle a lane is heading, and at what velocity.
#[derive(Clone, Copy)]
pub(super) struct Forecast<L> {
    pub center: Vec2<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> Forecast<L> {
    /// For the vector of slots from `at` on, with their radii. The `settings` are those of a substep.
    #[inline(always)]
    pub fn new(slots: &Slots, at: usize, settings: &Settings<'_>) -> (Self, L) {
        let (disc, velocity) = slots.vector::<L>(at);
        let center = disc.center + velocity * L::splat(settings.dt);
        let is_in_range = center.taxicab_norm().le(L::splat(MAX_COORDINATE)) & disc.radius.le(L::splat(MAX_RADIUS));
        let takes_part = is_in_range & settings.are_valid(at, disc, velocity);
        (Self { center: Vec2::select(takes_part, center, Vec2::splat([NOWHERE; 2])), velocity }, disc.radius)
    }

    #[inline(always)]
    pub fn from_fields([x, y, vx, vy]: [L; 4]) -> Self {
        Self { center: Vec2::new(x, y), velocity: Vec2::new(vx, vy) }
    }

    #[inline(always)]
    pub fn takes_part(&self) -> L::Mask {
        self.center.x.lt(L::splat(NOWHERE))
    }
}

/// Those of all the slots, in the latest substep.
#[derive(Default)]
pub(super) struct Forecasts {
    pub quads: Vec<Quad>,
    /// For each vector of slots, whether any has a velocity, or another forecast than in the substep before.
    moves: Vec<bool>,
    /// The same for those and their neighbours. Any other vector has the pushes that it had.
    pub stirred: Vec<bool>,
}

impl Forecasts {
    pub fn resize(&mut self, backend: Backend, slots: &Slots) -> Result<(), Error> {
        memory::resize(&mut self.quads, slots.padded_len())?;
        let vectors = slots.padded_len() / backend.width();
        [&mut self.moves, &mut self.stirred].into_iter().try_for_each(|flags| memory::resize(flags, vectors))
    }

    /// For a substep with these `settings`. Given some `lists`, it stops and returns false if those do not hold.
    pub fn write(
        &mut self,
        backend: Backend,
        slots: &Slots,
        settings: &Settings<'_>,
        lists: Option<&NeighbourLists>,
    ) -> bool {
        let settings = &Settings { own: own_values(&slots.own), ..*settings };
        let schedule = Schedule::new(backend, self.quads.len(), Schedule::LIGHT_PART);
        let parts = self.quads.chunks_mut(schedule.part).zip(self.moves.chunks_mut(schedule.part / backend.width()));
        let write =
            |((quads, moves), first)| backend.dispatch(WriteForecasts { slots, lists, settings, first, quads, moves });
        schedule.try_for_each(parts.zip((0..).step_by(schedule.part)), write).is_ok()
    }

    /// Finds the vectors that are stirred, which are all unless the last substep `is_comparable`.
    pub fn stir(&mut self, backend: Backend, lists: &NeighbourLists, is_comparable: bool) {
        let moving = self.moves.iter().enumerate().filter(|(_, moves)| **moves);
        // With more that move, few would be left unmarked.
        let marks = is_comparable && moving.clone().count() < self.moves.len() / 2;
        self.stirred.fill(!marks);
        let (stirred, shift) = (&mut self.stirred[..], backend.width().ilog2());
        for (vector, _) in moving.take_while(|_| marks) {
            stirred[vector] = true;
            lists.of_vector(vector).iter().for_each(|slot| stirred[(slot >> shift) as usize] = true);
        }
    }
}

/// A particle has left its fat circle.
#[derive(Clone, Copy)]
struct Outdated;

/// The slots from the `first` on.
struct WriteForecasts<'a> {
    slots: &'a Slots,
    lists: Option<&'a NeighbourLists>,
    settings: &'a Settings<'a>,
    first: usize,
    quads: &'a mut [Quad],
    moves: &'a mut [bool],
}

impl Kernel for WriteForecasts<'_> {
    type Output = Result<(), Outdated>;

    fn run<L: Lanes>(self) -> Self::Output {
        let Self { slots, lists, settings, first, quads, moves } = self;
        L::enter(inlined!(move || {
            let settings = &{ *settings };
            for (vector, moves) in moves.iter_mut().enumerate() {
                let (at, quads) = (first + vector * L::WIDTH, vector_at_mut::<L, _>(quads, vector * L::WIDTH));
                let (forecast @ Forecast { center, velocity }, radius) = Forecast::<L>::new(slots, at, settings);
                if let Some(lists) = lists
                    && L::any(forecast.takes_part() & !lists.hold_for(at, Disc { center, radius }))
                {
                    return Err(Outdated);
                }
                let fields = [center.x, center.y, velocity.x, velocity.y];
                *moves = L::any(forecast.takes_part() & velocity.nonzero()) || differ(fields, quads);
                if *moves {
                    L::store_quads(fields, quads);
                }
            }
            Ok(())
        }))
    }
}

/// Whether any bit of some `fields` is not as in the `quads`.
#[inline(always)]
fn differ<L: Lanes>(fields: [L; 4], quads: &[Quad]) -> bool {
    let before = L::from_quads(inlined!(|lane| &quads[lane]));
    let [x, y, vx, vy]: [L; 4] =
        vectors(inlined!(|field| L::from_bits(fields[field].to_bits() - before[field].to_bits())));
    L::any(!L::is_zero(x.to_bits() | y.to_bits() | vx.to_bits() | vy.to_bits()))
}
