//! A particle that meets a second surface while it still touches the first.
//!
//! Answered one at a time, the two would hand it back and forth with no time passing. So it takes the velocity that
//! neither blocks, and goes on from there along whichever surface leads away from the other.

use super::Rules;
use super::bounce::{Bounce, LastContact};
use super::flight::Flight;
use crate::geometry::{Cast, Disc, Material, Obstacle, Rotation, Side, Surface, Vec2, Wedge};
use crate::lanes::Lanes;

/// A particle still touches its last collider within this share of their radii, as sliding off a round corner gains a
/// little height.
const TOUCHING_SHARE: f32 = 1.0 / 16.0;
/// The particle may be this many units of skin further away, as the skin is up to four units on each side of a wedge.
const TOUCHING_UNITS: f32 = 8.0;

/// A collider a lane that a particle has met.
#[derive(Clone, Copy)]
pub(super) struct Touched<'a, L: Lanes> {
    pub obstacle: &'a Obstacle<'a, L>,
    pub material: Material<L>,
}

/// The lanes that the rule has caught.
pub(super) struct Caught<L: Lanes> {
    pub lanes: L::Mask,
    /// Those of them that have nothing left to do but ride.
    pub riders: L::Mask,
}

impl<L: Lanes> Bounce<L> {
    /// A test that is true wherever the rule catches a particle between surfaces that do not spin. It is false for one
    /// that slides over the joint of a chain. The `material` is that of the second surface.
    #[cfg_attr(optimised, inline(always))]
    pub fn may_be_caught(&self, last: &LastContact<L>, material: Material<L>) -> L::Mask {
        // The material of the first surface matters only to a particle that is caught.
        let [first, second] =
            [Side { surface: last.surface, material }, Side { surface: self.contact.surface, material }];
        self.has_no_clearance(last) | self.slides_into_both(last, &Wedge { first, second })
    }

    #[inline(always)]
    fn slides_into_both(&self, last: &LastContact<L>, wedge: &Wedge<L>) -> L::Mask {
        last.no_rebound & self.contact.no_rebound & wedge.catches(last.arriving, self.flight.cast.velocity)
    }

    /// Applies the rule to those `suspects` that are caught between the `first` collider, at the contact `last`, and
    /// the `second`.
    #[cfg_attr(optimised, inline(always))]
    pub fn resolve_two_contacts(
        &mut self,
        first: Touched<'_, L>,
        second: Touched<'_, L>,
        last: &LastContact<L>,
        suspects: L::Mask,
        is_last_bounce: L::Mask,
        rules: &Rules<L>,
    ) -> Caught<L> {
        let Flight { cast: Cast { disc, elapsed, .. }, start_velocity, .. } = self.flight;
        let wedge = Wedge {
            first: Side { surface: surface_now(last, first.obstacle, disc.center, elapsed), material: first.material },
            second: Side { surface: self.contact.surface, material: second.material },
        };
        let (shared, squeezed) = wedge.shared_velocity();

        // Bounces find their own way out of a wedge, if there is one and enough of them are left.
        let cannot_bounce_out = self.has_no_clearance(last) & (wedge.is_corridor() | squeezed | is_last_bounce);
        let slack = first.obstacle.grown(disc.radius).times(TOUCHING_SHARE) + self.impact.skin.units(TOUCHING_UNITS);
        let touches =
            first.obstacle.touches(first.obstacle.seen_at_start(Disc { radius: disc.radius + slack, ..disc }, elapsed));
        let caught = suspects
            & touches
            & (self.slides_into_both(last, &wedge) | cannot_bounce_out)
            & !wedge.opens_faster_than(start_velocity, shared);
        if !L::any(caught) {
            return Caught { lanes: caught, riders: caught };
        }

        // In a corridor nothing blocks the particle's own speed along it.
        let start = Vec2::select(wedge.is_corridor(), start_velocity, shared);
        let is_straight = !(first.obstacle.spins() | second.obstacle.spins());
        let mut wedged = self.flight.at(shared);
        for (along, other) in [(&wedge.second, &wedge.first), (&wedge.first, &wedge.second)] {
            let slide = self.flight.resting_on(along, start, rules);
            let is_finite = slide.cast.velocity.has_finite_norm() & slide.end_velocity.has_finite_norm();
            let is_free = is_straight & is_finite & !other.surface.is_approached_at(slide.cast.velocity);
            wedged = Flight::select(is_free, &slide, &wedged);
        }

        // A fixed wall wins a squeeze, and the other collider passes over the particle. A ride decides between two
        // movers.
        let both_move = first.obstacle.moves() & second.obstacle.moves();
        let stopped = self.flight.at(Vec2::zero()).stopped();
        let pinned = Flight::select(both_move, &self.flight.at(wedge.second.surface.velocity), &stopped);
        self.flight = Flight::select(caught, &Flight::select(squeezed, &pinned, &wedged), &self.flight);
        // The corner of a drum moves in an arc, which only a ride can follow.
        let riders = caught & both_move & (squeezed | (first.obstacle.spins() & second.obstacle.spins()));
        Caught { lanes: caught, riders }
    }
}

/// The surface of a contact as it is beside a `center` at a later `time`.
#[inline(always)]
fn surface_now<L: Lanes>(contact: &LastContact<L>, obstacle: &Obstacle<L>, center: Vec2<L>, time: L) -> Surface<L> {
    let Some(spin) = obstacle.spin else { return contact.surface };
    let rotated = Rotation::by(spin.rate * (time - contact.time)).apply(contact.surface.normal);
    Surface {
        normal: Vec2::select(spin.turns(), rotated, contact.surface.normal),
        velocity: obstacle.velocity_at(center, time),
    }
}
