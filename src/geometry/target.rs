//! What a moving circle is tested against: one rectangle, and the radius at which its centre touches that.

use super::one_way::OneWay;
use super::{Obstacle, OrientedBox, Skin};
use crate::lanes::Lanes;

/// An obstacle a lane, as a circle on some path meets it.
#[derive(Clone, Copy)]
pub(super) struct Target<L: Lanes> {
    /// The obstacle's core, or the face of a triangle that lies ahead.
    pub part: OrientedBox<L>,
    pub one_way: Option<OneWay<L>>,
    /// That part, and the circle's radius plus the obstacle's rounding. For a one-way obstacle, both have been adjusted
    /// by [`OneWay::raised`].
    pub core: OrientedBox<L>,
    pub radius: L,
}

impl<L: Lanes> Target<L> {
    /// The `radius` includes the obstacle's rounding.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(obstacle: &Obstacle<'_, L>, part: OrientedBox<L>, radius: L, skin: Skin<L>) -> Self {
        let one_way = OneWay::of(obstacle, &part, radius, skin);
        let (core, radius) = match &one_way {
            Some(one_way) => one_way.raised(&part, radius),
            None => (part, radius),
        };
        Self { part, one_way, core, radius }
    }
}
