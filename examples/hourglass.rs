//! Sand runs through an hourglass whose walls have no thickness. Then the glass is turned over, with the sand in it.

mod common;
mod scenes;

use std::error::Error;
use std::time::{Duration, Instant};

use circle_rect as cr;
use common::{Picture, mark_leaks, show_progress};
use rand::SeedableRng;
use scenes::hourglass::{Hourglass, MIDDLE, SUBSTEPS, TURN};
use scenes::{DT, Random, Scene, Swarm};

const FRAMES: u32 = 960;
const GRAINS_A_SHADE: usize = 300;
const OUT: &str = "hourglass.gif";

fn main() -> Result<(), Box<dyn Error>> {
    let (mut scene, mut sand, mut random) = (Hourglass::new(), Swarm::default(), Random::seed_from_u64(1));
    let mut level = scene.colliders().index()?;
    sand.resize(scene.capacity());
    (0..sand.len()).for_each(|row| sand.set(row, scene.newborn(row, &mut random)));
    let shades = Vec::from_iter((0..sand.len()).map(|row| [3, 5, 4, 6][row / GRAINS_A_SHADE % 4]));

    let mut picture = Picture::create(OUT.as_ref(), scene.size(), 1.0, sand.len())?;
    let (mut crowd, mut leaked) = (cr::Crowd::new(SUBSTEPS), cr::HitMask::new());
    let (mut time, mut run_through) = (Duration::ZERO, 0);
    for frame in 0..FRAMES {
        if frame == TURN.start {
            run_through = sand.y.iter().filter(|&&y| y < MIDDLE).count();
        }
        scene.animate(frame, &mut level)?;

        let start = Instant::now();
        cr::Step::new(DT, scene.response()).with_crowd(&mut crowd).run(&mut sand.particles()?, &level)?;
        level.advance(DT)?;
        time += start.elapsed();

        mark_leaks(&scene, &sand, &mut leaked);
        picture.add_discs(frame, sand.circles()?, &shades, &level)?;
        show_progress(frame + 1, FRAMES);
    }
    picture.finish()?;

    println!("{} grains: {:.2?} a frame, {run_through} ran through before the turn", sand.len(), time / FRAMES);
    println!("leaks: {} grains were ever outside the glass", leaked.count());
    println!("picture: {}", std::path::absolute(OUT)?.display());
    if leaked.any() { Err("grains leaked".into()) } else { Ok(()) }
}
