//! The formulas, each written once for any [`Lanes`](crate::lanes::Lanes). Nothing here knows of slices or memory.
//!
//! A lane's result never depends on its neighbours. The few branches only skip work that no lane needs.

mod body;
mod bounce;
mod contact;
mod overlap;
mod skin;
mod sweep;
mod vec2;

pub(crate) use body::{Body, Frame};
pub(crate) use bounce::{Surface, caught_between};
pub(crate) use contact::Separation;
pub(crate) use overlap::Disc;
pub(crate) use skin::Skin;
pub(crate) use sweep::{Approach, Touch};
pub(crate) use vec2::Vec2;
