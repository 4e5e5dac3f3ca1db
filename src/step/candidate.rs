//! The hits of a vector of casts, while the bounce loop looks for the first.

use crate::geometry::{Hit, Obstacle, Vec2};
use crate::index::Name;
use crate::lanes::Lanes;

/// What one collider means to a cast a lane.
#[derive(Clone, Copy)]
pub(super) struct Candidate<L: Lanes> {
    /// It is `found` where it is known to the bit. Its order is then exact, and else a lower bound: infinite for a
    /// miss.
    pub hit: Hit<L>,
    pub names: Name<L>,
    pub surface_velocity: Vec2<L>,
}

/// Some lanes are `free`, in some the `first` hit is found, and of the others nothing is known.
#[derive(Clone, Copy)]
pub(super) struct Outcome<L: Lanes> {
    pub free: L::Mask,
    pub first: Candidate<L>,
}

impl<L: Lanes> Candidate<L> {
    /// A miss but in some `lanes`.
    #[inline(always)]
    pub fn new(hit: Hit<L>, names: Name<L>, lanes: L::Mask, obstacle: &Obstacle<L>) -> Self {
        let hit = Hit { found: hit.found & lanes, order: L::select(lanes, hit.order, L::splat(f32::INFINITY)), ..hit };
        // No hit on a spinner counts as found, and any other collider has one velocity everywhere.
        let surface_velocity = Obstacle { spin: None, ..*obstacle }.velocity_at(hit.point, hit.time);
        Self { hit, names, surface_velocity }
    }

    #[inline(always)]
    pub fn miss() -> Self {
        let hit = Hit { order: L::splat(f32::INFINITY), ..Hit::nothing() };
        Self { hit, names: Name::nothing(), surface_velocity: Vec2::zero() }
    }

    #[inline(always)]
    pub fn is_miss(&self) -> L::Mask {
        self.hit.order.gt(L::splat(f32::MAX))
    }

    /// The one with the lower order. In a tie the lower id wins where `ids_decide`, and else the hit is not found.
    /// Nor is it if either is not, since that one may stand for a tie with a lower id still.
    #[inline(always)]
    pub fn or_earlier(&self, next: &Self, ids_decide: L::Mask) -> Self {
        let is_tie = next.hit.order.equals(self.hit.order);
        let has_lower_id = is_tie & ids_decide & L::ints_lt(next.names.ids(), self.names.ids());
        let mut earlier = Self::select(next.hit.order.lt(self.hit.order) | has_lower_id, next, self);
        earlier.hit.found = earlier.hit.found & (!is_tie | (ids_decide & self.hit.found & next.hit.found));
        earlier
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        Self {
            hit: Hit::select(mask, &yes.hit, &no.hit),
            names: Name::select(mask, yes.names, no.names),
            surface_velocity: Vec2::select(mask, yes.surface_velocity, no.surface_velocity),
        }
    }
}
