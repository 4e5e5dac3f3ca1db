//! A particle that meets a second surface while it still touches the first.
//!
//! Answered one at a time, the two would hand it back and forth with no time passing. So it takes the velocity that
//! neither blocks, and goes on from there along whichever surface leads away from the other.

use super::Rules;
use super::bounce::{Bounce, Contact};
use super::flight::Flight;
use crate::geometry::{Cast, Disc, Material, Obstacle, Side, Surface, Turn, Vec2, Wedge};
use crate::lanes::Lanes;

/// A particle still touches its last collider within this share of their radii, as sliding off a round corner gains a
/// little height.
const TOUCHING_SHARE: f32 = 1.0 / 16.0;
/// It may be so many units further: the skin is up to four on each side of a wedge.
const TOUCHING_UNITS: f32 = 8.0;

/// A collider a lane that a particle has met.
#[derive(Clone, Copy)]
pub(super) struct Touched<'a, L: Lanes> {
    pub obstacle: &'a Obstacle<L>,
    pub material: Material<L>,
}

impl<L: Lanes> Bounce<L> {
    /// Applies the rule to those `suspects` that are caught between the `first` collider, at the contact `last`, and the
    /// `second`. Returns those that have nothing left to do but ride.
    #[cfg_attr(optimised, inline(always))]
    pub fn resolve_two_contacts(
        &mut self,
        [first, second]: [Touched<'_, L>; 2],
        last: &Contact<L>,
        suspects: L::Mask,
        is_last_bounce: L::Mask,
        rules: &Rules,
    ) -> L::Mask {
        let Flight { cast: Cast { disc, elapsed, velocity: chord, .. }, launch, .. } = self.flight;
        let wedge = Wedge {
            first: Side { surface: surface_now(last, first.obstacle, disc.center, elapsed), material: first.material },
            second: Side { surface: self.contact.surface, material: second.material },
        };
        let (shared, squeezed) = wedge.shared_velocity();

        // Bounces find their own way out of a wedge, if there is one and enough of them are left.
        let cannot_bounce_out = self.has_no_room(last) & (wedge.is_corridor() | squeezed | is_last_bounce);
        let slides_into_both = last.clung & self.contact.clung & wedge.catches(last.arriving, chord);
        let slack = first.obstacle.grown(disc.radius).times(TOUCHING_SHARE) + self.impact.skin.units(TOUCHING_UNITS);
        let touches =
            first.obstacle.touches(first.obstacle.seen_at_start(Disc { radius: disc.radius + slack, ..disc }, elapsed));
        let caught =
            suspects & touches & (slides_into_both | cannot_bounce_out) & !wedge.opens_faster_than(launch, shared);
        if !L::any(caught) {
            return caught;
        }

        // In a corridor nothing is in the way of the particle's own speed along it.
        let start = Vec2::select(wedge.is_corridor(), launch, shared);
        let is_straight = !(first.obstacle.spins() | second.obstacle.spins());
        let mut wedged = self.flight.at(shared);
        for (along, other) in [(&wedge.second, &wedge.first), (&wedge.first, &wedge.second)] {
            let slide = self.flight.resting_on(along, start, rules);
            let is_finite = slide.cast.velocity.turnable() & slide.landing.turnable();
            let is_free = is_straight & is_finite & !other.surface.is_approached_at(slide.cast.velocity);
            wedged = Flight::select(is_free, &slide, &wedged);
        }

        // A fixed wall wins a squeeze, and the other collider passes over the particle. A ride decides between two movers.
        let both_move = first.obstacle.moves() & second.obstacle.moves();
        let stopped = self.flight.at(Vec2::zero()).grounded();
        let pinned = Flight::select(both_move, &self.flight.at(wedge.second.surface.velocity), &stopped);
        self.flight = Flight::select(caught, &Flight::select(squeezed, &pinned, &wedged), &self.flight);
        // The corner of a drum moves in an arc, which only a ride can follow.
        caught & both_move & (squeezed | (first.obstacle.spins() & second.obstacle.spins()))
    }
}

/// The surface of a contact as it is beside a `center` at a later `time`.
#[inline(always)]
fn surface_now<L: Lanes>(contact: &Contact<L>, obstacle: &Obstacle<L>, center: Vec2<L>, time: L) -> Surface<L> {
    let Some(spin) = obstacle.spin else { return contact.surface };
    let turned = Turn::by(spin.rate * (time - contact.time)).apply(contact.surface.normal);
    Surface {
        normal: Vec2::select(spin.turns(), turned, contact.surface.normal),
        velocity: obstacle.velocity_at(center, time),
    }
}
