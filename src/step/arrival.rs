//! The velocity with which a particle meets a surface.
//!
//! Under gravity the sweep follows a chord, which runs below the parabola. The parabola's velocity at the same time
//! would lose the energy of that height. But the square of a speed is linear in the distance fallen, and so is linear
//! along the chord, which gives the velocity that has the right energy where the particle is.
//!
//! The first impact of a step is more exact still, as its flight is a true parabola. It is answered at the moment when
//! that parabola reaches the plane of the surface, so the step ends where the closed form does.

use super::Rules;
use super::flight::Flight;
use crate::geometry::{Hit, Side};
use crate::lanes::Lanes;

/// A parabola reaches a ceiling before its chord does. The impact is moved earlier by at most the time that is left, so
/// [`Arrival::share`] is at most 2. That keeps the next chord from being far faster than the particle.
const MAX_SHARE: f32 = 2.0;

/// A particle at a surface. Sliding speeds are relative to the surface as a belt.
#[derive(Clone, Copy)]
pub(super) struct Arrival<L> {
    /// The speed of approach, along the normal.
    pub speed: L,
    /// The sliding speed where the sweep has stopped, and that at the moment when the impact is answered.
    pub sliding_here: L,
    pub sliding: L,
    /// The time from that moment to the end of the step, as a share of the time that the sweep has left.
    pub share: L,
    /// The mean sliding speed that the flight would have had in those two times.
    mean_of_share: L,
    mean_of_sweep: L,
    /// The speed toward the surface that the flight gains in a step.
    pub pressing: L,
}

impl<L: Lanes> Arrival<L> {
    /// For a flight that has one velocity.
    #[inline(always)]
    pub fn straight(flight: &Flight<L>, hit: &Hit<L>, side: &Side<L>) -> Self {
        Self::at_once(hit.speed, side.slip(flight.cast.velocity), L::zero())
    }

    /// For the flight of a whole step, which has stopped after the time `flown`.
    #[inline(always)]
    pub fn on_parabola(flight: &Flight<L>, hit: &Hit<L>, side: &Side<L>, flown: L, rules: &Rules<L>) -> Self {
        let pull = side.surface.local(rules.pull);
        let along_chord = flown / L::splat(rules.dt);
        let (first, last) = (hit.speed + pull.y.times(0.5), hit.speed - pull.y.times(0.5));
        let speed = speed_between(first, last, along_chord);
        // At the parabola's mean speed, the distance that is left along the normal takes this share of the time.
        let share = ((hit.speed + hit.speed) / (speed + last)).within(L::zero(), L::splat(MAX_SHARE));

        let start = side.slip(flight.start_velocity);
        let end = start + pull.x;
        let sliding = start + pull.x * (L::splat(1.0) - share * (L::splat(1.0) - along_chord));
        Self {
            speed,
            sliding_here: Self::sliding_between(flight, side, along_chord),
            sliding,
            share,
            mean_of_share: (sliding + end).times(0.5),
            mean_of_sweep: (start + end).times(0.5),
            pressing: -pull.y,
        }
    }

    /// For any later flight, which friction or a spinning surface may have shaped.
    #[inline(always)]
    pub fn on_chord(flight: &Flight<L>, hit: &Hit<L>, side: &Side<L>, flown: L, rules: &Rules<L>) -> Self {
        let Flight { cast, start_velocity, end_velocity } = *flight;
        let duration = cast.time_left(rules.dt);
        let along_chord = (flown / duration).within(L::zero(), L::splat(1.0));
        let first = hit.speed + (cast.velocity - start_velocity).dot(hit.normal);
        let last = hit.speed + (cast.velocity - end_velocity).dot(hit.normal);
        // In a very short flight the quotient is mostly rounding error. No real force on a flight is much stronger than
        // gravity, so the result is limited to twice that.
        let strongest = rules.pull.taxicab_norm().times(2.0);
        let pressing = ((last - first) * (L::splat(rules.dt) / duration)).within(L::zero(), strongest);
        Self::at_once(
            speed_between(first, last, along_chord),
            Self::sliding_between(flight, side, along_chord),
            pressing,
        )
    }

    /// Takes the speeds of a `straight` flight in some `lanes`. Those have no gravity, so they need nothing else.
    #[inline(always)]
    pub fn or_straight(self, lanes: L::Mask, straight: &Self) -> Self {
        Self {
            speed: L::select(lanes, straight.speed, self.speed),
            sliding_here: L::select(lanes, straight.sliding_here, self.sliding_here),
            ..self
        }
    }

    /// The mean sliding speed over the time that the sweep has left, if that after the impact is `mean`.
    #[inline(always)]
    pub fn chord_for(&self, mean: L) -> L {
        self.mean_of_sweep + self.share * (mean - self.mean_of_share)
    }

    /// An impact that is answered when the sweep stops.
    #[inline(always)]
    fn at_once(speed: L, sliding: L, pressing: L) -> Self {
        let share = L::splat(1.0);
        let zero = L::zero();
        Self { speed, sliding_here: sliding, sliding, share, mean_of_share: zero, mean_of_sweep: zero, pressing }
    }

    #[inline(always)]
    fn sliding_between(flight: &Flight<L>, side: &Side<L>, along_chord: L) -> L {
        let (first, last) = (side.slip(flight.start_velocity), side.slip(flight.end_velocity));
        let sign = (first + (last - first) * along_chord).sign();
        speed_between(first * sign, last * sign, along_chord) * sign
    }
}

/// The forward speed at some share of the distance from where it is `first` to where it is `last`, under a constant
/// force.
///
/// The limit matters where friction has turned a slide round, which then comes back slower than it left. It also keeps
/// the speed finite if the squares overflow.
#[inline(always)]
fn speed_between<L: Lanes>(first: L, last: L, share: L) -> L {
    let squared = first * first + (last - first) * (last + first) * share;
    L::zero().larger(squared).sqrt().smaller(first.larger(last).larger(L::zero()))
}
