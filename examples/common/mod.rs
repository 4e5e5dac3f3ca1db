//! What the examples that draw have in common.

// Each example uses its own part.
#![allow(dead_code)]

mod picture;

use std::io::{self, IsTerminal};

use circle_rect as cr;
pub use picture::Picture;

/// Particles in columns, as the crate likes them.
#[derive(Clone, Default, PartialEq)]
pub struct Swarm {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub vx: Vec<f32>,
    pub vy: Vec<f32>,
}

/// The ends of each side of a closed outline.
pub fn sides(outline: &[[f32; 2]]) -> impl Iterator<Item = [[f32; 2]; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

/// This asks the crate nothing: a ray from inside an outline crosses an odd number of its sides.
pub fn is_inside(outline: &[[f32; 2]], [x, y]: [f32; 2]) -> bool {
    let crosses =
        |[[ax, ay], [bx, by]]: &[[f32; 2]; 2]| (*ay > y) != (*by > y) && x < ax + (bx - ax) * (y - ay) / (by - ay);
    sides(outline).filter(crosses).count() % 2 == 1
}

/// Adds the particles that are outside an `outline` to `leaked`.
pub fn mark_leaks(outline: &[[f32; 2]], swarm: &Swarm, leaked: &mut cr::HitMask) {
    for (row, (&x, &y)) in swarm.x.iter().zip(&swarm.y).enumerate() {
        if !is_inside(outline, [x, y]) {
            leaked.set(row, true);
        }
    }
}

/// One line that is rewritten on a terminal, and a line a quarter in a log.
pub fn show_progress(done: u32, frames: u32) {
    if io::stderr().is_terminal() {
        eprint!("\rframe {done} of {frames}{}", if done == frames { "\n" } else { "" });
    } else if done.is_multiple_of(frames.div_ceil(4)) {
        eprintln!("frame {done} of {frames}");
    }
}
