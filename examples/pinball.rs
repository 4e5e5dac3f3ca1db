//! Tens of thousands of balls on a pinball table that has every kind of collider.

mod common;
mod scenes;

use std::error::Error;
use std::time::{Duration, Instant};

use circle_rect as cr;
use common::{Picture, mark_leaks, show_progress};
use rand::SeedableRng;
use scenes::pinball::{DRAIN, LAUNCH_FRAMES, Pinball};
use scenes::{DT, Random, Scene, Swarm};

const BALLS: usize = 40_000;
const FRAMES: u32 = 600;
const OUT: &str = "pinball.gif";

fn main() -> Result<(), Box<dyn Error>> {
    let (mut scene, mut balls, mut random) = (Pinball::new(), Swarm::default(), Random::seed_from_u64(1));
    let mut level = scene.colliders().index()?;
    let mut picture = Picture::create(OUT.as_ref(), scene.size(), 1.25, 2 * BALLS)?;
    let (mut impacts, mut leaked, mut drained) = (Vec::<cr::Impact>::new(), cr::HitMask::new(), 0);
    let mut times = Vec::new();
    for frame in 0..FRAMES {
        // The plunger takes the balls that have drained, and new ones until all are in play.
        let (old, new) = (balls.len(), BALLS.min(balls.len() + BALLS / LAUNCH_FRAMES));
        balls.resize(new);
        let sunk = impacts.iter().filter(|impact| impact.rect == DRAIN);
        drained += sunk.clone().count();
        for row in sunk.map(|impact| impact.circle as usize).chain(old..new) {
            balls.set(row, scene.newborn(row, &mut random));
        }

        let start = Instant::now();
        scene.animate(frame, &mut level)?;
        cr::batch_step(&mut balls.particles()?, DT, &level, scene.response(), &mut impacts)?;
        level.advance(DT)?;
        times.extend((new == BALLS).then(|| start.elapsed()));

        mark_leaks(&scene, &balls, &mut leaked);
        picture.add(frame, &balls, &level)?;
        show_progress(frame + 1, FRAMES);
    }
    picture.finish()?;

    let mean = times.iter().sum::<Duration>() / times.len() as u32;
    println!("{BALLS} balls, {} colliders: {mean:.2?} a frame, {drained} drained and launched again", level.len());
    println!("leaks: {} balls were ever outside the table", leaked.count());
    println!("picture: {}", std::path::absolute(OUT)?.display());
    if leaked.any() { Err("balls leaked".into()) } else { Ok(()) }
}
