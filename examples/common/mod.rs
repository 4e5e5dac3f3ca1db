//! What the examples that draw have in common.

// Each example uses its own part.
#![allow(dead_code)]

mod picture;

use std::io::{self, IsTerminal};

use circle_rect as cr;
pub use picture::Picture;

use crate::scenes::{Scene, Swarm};

/// Adds the particles that are out of the bounds of a `scene` to `leaked`.
pub fn mark_leaks(scene: &impl Scene, swarm: &Swarm, leaked: &mut cr::HitMask) {
    for row in (0..swarm.len()).filter(|&row| scene.is_out_of_bounds(swarm.position(row))) {
        leaked.set(row, true);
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
