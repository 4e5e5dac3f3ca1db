//! Tens of thousands of balls on a pinball table, with a curved wall of no thickness, pegs, bumpers, triangular
//! slingshots, a one-way gate, a belt, flippers and a drain.

#[path = "../common/mod.rs"]
mod common;
mod table;

use std::error::Error;
use std::time::{Duration, Instant};

use circle_rect as cr;
use common::{Picture, Swarm, mark_leaks, show_progress};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use table::{LANE, RADIUS, SIZE, Table};

const BALLS: usize = 40_000;
const FRAMES: u32 = 600;
/// The balls come into play over so many frames.
const LAUNCH_FRAMES: usize = 200;
const DT: f32 = 1.0 / 60.0;
const STEEL: cr::Response = cr::Response::new(0.5, 0.02).with_gravity([0.0, -420.0]);
const OUT: &str = "pinball.gif";

fn main() -> Result<(), Box<dyn Error>> {
    let (mut table, mut balls, mut random) = (Table::new()?, Swarm::default(), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut picture = Picture::create(OUT.as_ref(), SIZE, 1.25, 2 * BALLS)?;
    let (mut impacts, mut leaked, mut drained) = (Vec::new(), cr::HitMask::new(), 0);
    let mut times = Vec::new();
    for frame in 0..FRAMES {
        // The plunger takes the balls that have drained, and new ones until all are in play.
        let (old, new) = (balls.x.len(), BALLS.min(balls.x.len() + BALLS / LAUNCH_FRAMES));
        let Swarm { x, y, vx, vy } = &mut balls;
        [&mut *x, y, vx, vy].into_iter().for_each(|column| column.resize(new, 0.0));
        let sunk = impacts.iter().filter(|impact: &&cr::Impact| impact.rect == table.drain);
        drained += sunk.clone().count();
        for row in sunk.map(|impact| impact.circle as usize).chain(old..new) {
            (x[row], y[row]) = (LANE + random.random_range(2.0..28.0), random.random_range(12.0..30.0));
            (vx[row], vy[row]) = (0.0, random.random_range(640.0..830.0));
        }

        let start = Instant::now();
        table.flip(frame)?;
        cr::batch_step(&mut cr::Particles::uniform([x, y], [vx, vy], RADIUS)?, DT, &table.level, STEEL, &mut impacts)?;
        table.level.advance(DT)?;
        times.extend((new == BALLS).then(|| start.elapsed()));

        mark_leaks(&table.outline, &balls, &mut leaked);
        picture.add(frame, &balls, &table.level)?;
        show_progress(frame + 1, FRAMES);
    }
    picture.finish()?;

    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    println!(
        "{BALLS} balls, {} colliders: {mean:.2?} a frame, {drained} drained and launched again",
        table.level.len()
    );
    println!("leaks: {} balls were ever outside the table", leaked.count());
    println!("picture: {}", std::path::absolute(OUT)?.display());
    if leaked.any() { Err("balls leaked".into()) } else { Ok(()) }
}
