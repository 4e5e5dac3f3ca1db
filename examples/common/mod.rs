//! What the examples that draw have in common.

mod picture;

use std::io::{self, IsTerminal};

pub use picture::Picture;

/// Particles in columns, as the crate likes them.
#[derive(Clone, Default, PartialEq)]
pub struct Swarm {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub vx: Vec<f32>,
    pub vy: Vec<f32>,
}

/// One line that is rewritten on a terminal, and a line a quarter in a log.
pub fn show_progress(done: u32, frames: u32) {
    if io::stderr().is_terminal() {
        eprint!("\rframe {done} of {frames}{}", if done == frames { "\n" } else { "" });
    } else if done.is_multiple_of(frames.div_ceil(4)) {
        eprintln!("frame {done} of {frames}");
    }
}
