//! The formulas, each written once for any [`Lanes`](crate::lanes::Lanes). Nothing here knows of batches or levels.
//!
//! A lane's result never depends on its neighbours. The few branches only skip work that no lane needs, and a property
//! that is `None` gives the same bits as its default in every lane.

mod aabb;
mod approach;
mod bounce;
mod cast;
mod cast_pair;
mod conservative_advancement;
mod obstacle;
mod one_way;
mod oriented_box;
mod overlap;
mod separation;
mod shortcuts;
mod skin;
mod spin;
mod target;
mod triangle;
mod vec2;
mod wedge;

pub(crate) use aabb::Aabb;
pub(crate) use approach::{Approach, TimeOfImpact, rounding_speed};
pub(crate) use bounce::{Material, Side, Surface};
pub(crate) use cast::{Cast, Hit};
pub(crate) use cast_pair::{CastPair, UNDERFLOW};
pub(crate) use obstacle::{Obstacle, Proximity};
pub(crate) use oriented_box::{Frame, OrientedBox};
pub(crate) use overlap::Disc;
pub(crate) use separation::Separation;
pub(crate) use skin::{Skin, tilt};
pub(crate) use spin::{Rotation, Spin};
pub(crate) use triangle::{Triangle, Triangles};
pub(crate) use vec2::Vec2;
pub(crate) use wedge::Wedge;
