//! broccoli's tree, which is made for finding pairs from nothing in each frame.

use ::broccoli::aabb::ManySwappable;
use ::broccoli::axgeom::Rect;
use ::broccoli::{Tree, rect};

use super::cell_list::Ball;
use crate::common::swarm::Swarm;

/// Each circle is kept in the tree with its box, or else only its row is.
#[derive(Default)]
pub struct Broccoli {
    with_balls: Vec<ManySwappable<(Rect<f32>, Ball)>>,
    with_rows: Vec<ManySwappable<(Rect<f32>, u32)>>,
}

impl Broccoli {
    /// In no order.
    pub fn pairs(&mut self, swarm: &Swarm, keeps_balls: bool, out: &mut Vec<[u32; 2]>) {
        let ball = |row: u32| {
            let at = row as usize;
            Ball { x: swarm.x[at], y: swarm.y[at], radius: swarm.radius[at], row }
        };
        // The boxes are rounded, so they have a margin.
        let around = |Ball { x, y, radius, .. }: Ball| {
            let half = radius * 1.001;
            rect(x - half, x + half, y - half, y + half)
        };
        out.clear();
        let mut test = |a: Ball, b: Ball| {
            if a.touches(&b) {
                out.push([a.row.min(b.row), a.row.max(b.row)]);
            }
        };
        let balls = (0..swarm.len() as u32).map(ball);
        if keeps_balls {
            self.with_balls.clear();
            self.with_balls.extend(balls.map(|ball| ManySwappable((around(ball), ball))));
            Tree::new(&mut self.with_balls).find_colliding_pairs(|a, b| test(a.0.1, b.0.1));
        } else {
            self.with_rows.clear();
            self.with_rows.extend(balls.map(|ball| ManySwappable((around(ball), ball.row))));
            Tree::new(&mut self.with_rows).find_colliding_pairs(|a, b| test(ball(a.0.1), ball(b.0.1)));
        }
    }
}
