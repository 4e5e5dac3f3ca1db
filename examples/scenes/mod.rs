//! The levels that the examples and the playground share. The origin is the lower left corner, and y points up.

// Each example uses its own part.
#![allow(dead_code)]

pub mod cavern;
pub mod hourglass;
mod outline;
pub mod pinball;
mod swarm;

use circle_rect as cr;
pub use outline::Outline;
pub use swarm::{Row, Swarm};

pub const DT: f32 = 1.0 / 60.0;

pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// A level, where its particles come from, and where none may go.
pub trait Scene {
    fn size(&self) -> [f32; 2];

    fn response(&self) -> cr::Response;

    /// The colliders that the scene cannot do without, and the others.
    fn colliders(&self) -> Colliders;

    /// Sets how the colliders move during a `frame`. `advance` does the moving.
    fn animate(&mut self, frame: u32, level: &mut cr::RectIndex) -> Result<(), cr::Error>;

    fn newborn(&self, row: usize, random: &mut Random) -> Row;

    /// Whether only a way through an essential wall leads to a `point`. This asks the crate nothing.
    fn is_out_of_bounds(&self, point: [f32; 2]) -> bool;
}

pub struct Colliders {
    pub essential: Vec<cr::Collider>,
    pub furniture: Vec<cr::Collider>,
}

impl Colliders {
    /// The essential colliders get the first ids.
    pub fn index(&self) -> Result<cr::RectIndex, cr::Error> {
        cr::RectIndex::new(self.essential.iter().chain(&self.furniture))
    }
}

/// Whether no particle may ever be in a `collider`. A ledge lets them in from below, and a mover passes over those that
/// it squeezes against a wall.
pub fn is_wall(collider: &cr::Collider) -> bool {
    collider.one_way().is_none() && collider.spin().is_none_or(|(rate, _)| rate == 0.0)
}
