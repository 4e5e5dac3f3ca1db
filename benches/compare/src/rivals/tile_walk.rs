//! Walks over a map of tiles: along a ray, and through the caves.

use super::tile_loop::{TILE, TileMap, line};
use crate::common::swarm::Spark;

impl TileMap {
    /// Walks a ray from tile to tile, and gives the share of its velocity at which it enters a solid one.
    #[inline(always)]
    pub fn ray(&self, Spark { position, velocity, .. }: Spark) -> Option<f32> {
        let (mut tile, paces) = (position.map(line), velocity.map(|speed| speed.abs().recip()));
        let border = |axis: usize| (tile[axis] + usize::from(velocity[axis] > 0.0)) as f32 * TILE;
        let (mut next, steps) = (
            [0, 1].map(|axis| (border(axis) - position[axis]).abs() * paces[axis]),
            velocity.map(|speed| speed.signum() as isize),
        );
        loop {
            let time;
            if next[0] < next[1] {
                (time, tile[0], next[0]) = (next[0], tile[0].wrapping_add_signed(steps[0]), next[0] + TILE * paces[0]);
            } else {
                (time, tile[1], next[1]) = (next[1], tile[1].wrapping_add_signed(steps[1]), next[1] + TILE * paces[1]);
            }
            if self.solid[self.place(tile[0], tile[1]).filter(|_| time <= 1.0)?] {
                return Some(time);
            }
        }
    }

    /// A function that gives the same number to points that a way through open tiles connects, and none to one in a wall
    /// or off the map.
    pub fn caves(&self) -> impl Fn([f32; 2]) -> Option<usize> {
        let mut caves = vec![None; self.solid.len()];
        for seed in 0..caves.len() {
            let mut reached = vec![seed];
            while let Some(at) = reached.pop() {
                // The level's border is solid, so an open tile has four neighbours.
                if !self.solid[at] && caves[at].is_none() {
                    caves[at] = Some(seed);
                    reached.extend([at - 1, at + 1, at - self.size[0], at + self.size[0]]);
                }
            }
        }
        move |[x, y]| caves[self.place(line(x), line(y))?]
    }
}
