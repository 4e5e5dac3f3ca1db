//! One flight against one collider: what each kind of scan makes of the pair.

use super::findings::Finding;
use super::flights::{Flight, Flights};
use super::scene::Colliders;
use crate::geometry::{Approach, Body, Disc, Separation, Skin, Touch, Vec2};
use crate::index::Group;
use crate::lanes::Lanes;

/// What a scan looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The first impact, with no skin.
    Sweep,
    /// The first impact. Starting in overlap is one.
    Stop,
    /// The first impact.
    Bounce,
    /// The first impact, unless the flight has to be pushed out first: that has a negative rank.
    BounceOrPush,
    /// The first impact with a fixed collider.
    Shove,
    /// The deepest contact. Fixed colliders come before moving ones, and have a negative rank.
    Deepest,
}

/// A flight and a collider a lane, seen from the collider.
#[derive(Clone, Copy)]
pub(super) struct Encounter<L> {
    flight: Flight<L>,
    body: Body<L>,
    /// The collider's velocity, unless it is zero in every lane.
    carried: Option<Vec2<L>>,
    approach: Approach<L>,
    skin: Skin<L>,
}

impl<L: Lanes> Encounter<L> {
    #[inline(always)]
    pub fn new(rule: Rule, colliders: &Colliders<'_>, flights: &Flights, group: Group<'_>) -> Self {
        let (flight, body) = (flights.gather::<L>(group.rows), colliders.bodies::<L>(group.ids));
        // It is bare already, and saying so saves gathering the zeros.
        let flight = if rule == Rule::Sweep { flight.bare() } else { flight };
        let carried = colliders.velocities(group.ids);
        let (center, velocity) = match carried {
            Some(carried) => (flight.disc.center - carried * flight.elapsed, flight.velocity - carried),
            None => (flight.disc.center, flight.velocity),
        };
        let left = L::splat(flights.end) - flight.elapsed;
        let (skin, duration) = match rule {
            Rule::Sweep => (flight.skin, left),
            _ => (flight.skin.against(&body, center, flight.stride), Skin::look_ahead(left)),
        };
        Self { flight, body, carried, approach: Approach::new(center, velocity, duration, &body), skin }
    }

    /// A cheap test that is true wherever there is something to find.
    #[inline(always)]
    pub fn is_near(&self, rule: Rule) -> L::Mask {
        let radius = self.flight.disc.radius;
        let near = self.approach.may_touch(self.skin.outer_radius(radius), self.skin.push_radius(radius));
        if rule == Rule::Shove { near & !self.moves() } else { near }
    }

    /// The impact. Unless `corners` is set, the lanes that meet one find nothing and are returned as unsolved.
    #[inline(always)]
    pub fn impact(&self, rule: Rule, corners: bool) -> (Finding<L>, L::Mask) {
        let (Self { skin, flight, body, approach, .. }, radius) = (*self, self.flight.disc.radius);
        let trapped = if rule == Rule::Stop { self.starts_within(radius) } else { L::everywhere(false) };
        let mut touch = approach.first_touch(skin.impact_radius(radius), trapped, corners, &body);
        if rule != Rule::Sweep {
            touch.normal = skin.bridge(touch.normal, radius, &body);
        }
        if matches!(rule, Rule::Bounce | Rule::BounceOrPush) {
            // What is left of the speed along a normal after a bounce has taken it all away.
            let noise = (flight.velocity.magnitude() + approach.velocity.magnitude()) * L::splat(4.0 * f32::EPSILON);
            touch = skin.pressing(touch, &approach, &body, radius, noise);
        }
        let (normal, mut point, speed) = approach.impact(&touch, &body);
        let (Touch { mut found, time, .. }, mut rank) = (touch, touch.time);
        if let Some(carried) = self.carried {
            point = point + carried * (flight.elapsed + time);
        }
        if rule != Rule::Sweep {
            // A graze changes nothing, and would only use up a bounce.
            found = found & (speed.gt(L::splat(0.0)) | trapped);
            rank = skin.precedence(&touch, speed, radius);
        }
        if rule == Rule::BounceOrPush {
            let needs_push = self.needs_push();
            (found, rank) = (found | needs_push, L::select(needs_push, L::splat(-1.0), rank));
        }
        let unsolved = touch.on_corner & L::everywhere(!corners);
        let rank = L::select(found & !unsolved, rank, L::splat(f32::NAN));
        (Finding { rank, normal, point, time, speed, skin }, unsolved)
    }

    /// The contact, for [`Rule::Deepest`].
    #[inline(always)]
    pub fn contact(&self) -> Finding<L> {
        let (Self { body, skin, .. }, start, zero) = (*self, self.approach.start, L::splat(0.0));
        let (radius, moves) = (skin.rest_radius(self.flight.disc.radius), self.moves());
        let nearest = Separation::of(start, &body);
        let depth = nearest.depth(radius);
        let shallowness = (L::splat(1.0) / depth).within(L::splat(f32::MIN_POSITIVE), L::splat(f32::MAX));
        let rank = L::select(moves, shallowness, -shallowness);

        let other = Separation::of(start, &body.endless_along(nearest.normal));
        let has_other = nearest.distance.le(zero) & other.has_exit() & !moves;
        let sidestep = Vec2::select(has_other, body.world_vector(other.normal) * other.depth(radius), Vec2::zero());
        let normal = body.world_vector(nearest.normal);
        let rank = L::select(self.needs_push(), rank, L::splat(f32::NAN));
        Finding { rank, normal, point: sidestep, time: depth, speed: zero, skin }
    }

    #[inline(always)]
    fn moves(&self) -> L::Mask {
        self.carried.unwrap_or(Vec2::zero()).nonzero()
    }

    #[inline(always)]
    fn starts_within(&self, radius: L) -> L::Mask {
        Disc { center: self.approach.start, radius }.touches_locally(&self.body)
    }

    /// The whole plane has no way out, and pushes nothing.
    #[inline(always)]
    fn needs_push(&self) -> L::Mask {
        self.starts_within(self.skin.push_radius(self.flight.disc.radius)) & self.body.has_boundary()
    }
}
