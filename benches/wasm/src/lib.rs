//! The four frames of the comparison. WebAssembly has no clock, so run.mjs does the timing.

#[path = "../../../tests/common/mod.rs"]
mod common;

use circle_rect::batch_step;
use common::frames::{Frame, Phase};
use common::scenes::{DT, Kind, Scene};
use common::swarm::Swarm;

/// A frame, and the particles that are stepped from it.
pub struct Bench(Frame, Swarm);

// SAFETY: nothing else in the module has any of the exported names.
#[unsafe(no_mangle)]
pub extern "C" fn prepare(phase: usize) -> Box<Bench> {
    let frame = Frame::new(&Scene::new(Kind::Tiles, 10_000, 1 << 16, 1).in_flight(), Phase::ALL[phase]);
    let swarm = frame.swarm.clone();
    Box::new(Bench(frame, swarm))
}

/// Puts the particles back, and returns how many they are.
#[unsafe(no_mangle)]
pub extern "C" fn reset(Bench(frame, swarm): &mut Bench) -> usize {
    swarm.reset_to(&frame.swarm);
    swarm.len()
}

#[unsafe(no_mangle)]
pub extern "C" fn step(Bench(frame, swarm): &mut Bench) {
    batch_step(&mut swarm.particles(), DT, &frame.level, frame.response, &mut ()).unwrap();
}
