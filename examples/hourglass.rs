//! Sand runs through an hourglass whose walls have no thickness. Then the glass is turned over, with the sand in it.

mod common;

use std::error::Error;
use std::f32::consts::PI;
use std::ops::Range;
use std::time::{Duration, Instant};

use circle_rect as cr;
use common::{Picture, Swarm, is_inside, mark_leaks, show_progress, sides};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The picture is a square, with the neck of the glass in its middle.
const MIDDLE: f32 = 330.0;
const HALF_HEIGHT: f32 = 300.0;
const RADII: Range<f32> = 1.5..2.1;
/// The sand is about 50 grains deep, and its fastest grains go 600 units a second.
const SUBSTEPS: u8 = 12;
const SAND: cr::Response = cr::Response::new(0.2, 0.2).with_gravity([0.0, -500.0]);

const DT: f32 = 1.0 / 60.0;
const FRAMES: u32 = 960;
/// The frames in which the glass makes its half turn.
const TURN: Range<u32> = 630..780;
const OUT: &str = "hourglass.gif";

fn main() -> Result<(), Box<dyn Error>> {
    let walls = Vec::from_iter(sides(&outline(0.0)).map(|[from, to]| cr::Collider::capsule(from, to, 0.0)));
    let mut level = cr::RectIndex::new(walls)?;
    let (mut sand, radii, shades) = fill_upper_bulb();
    let mut picture = Picture::create(OUT.as_ref(), [2.0 * MIDDLE; 2], 1.0, radii.len())?;
    let (mut crowd, mut leaked) = (cr::Crowd::new(SUBSTEPS), cr::HitMask::new());
    let (mut time, mut run_through) = (Duration::ZERO, 0);
    for frame in 0..FRAMES {
        if frame == TURN.start {
            run_through = sand.y.iter().filter(|&&y| y < MIDDLE).count();
        }
        if frame == TURN.start || frame == TURN.end {
            let rate = if frame == TURN.start { PI / (TURN.len() as f32 * DT) } else { 0.0 };
            let turning = Vec::from_iter(level.iter().map(|(id, wall)| (id, wall.with_spin(rate, [MIDDLE; 2]))));
            level.set_many(turning)?;
        }

        let start = Instant::now();
        let Swarm { x, y, vx, vy } = &mut sand;
        cr::Step::new(DT, SAND)
            .with_crowd(&mut crowd)
            .run(&mut cr::Particles::new([x, y], [vx, vy], &radii)?, &level)?;
        level.advance(DT)?;
        time += start.elapsed();

        let turned = (frame + 1).clamp(TURN.start, TURN.end) - TURN.start;
        mark_leaks(&outline(PI * turned as f32 / TURN.len() as f32), &sand, &mut leaked);
        picture.add_discs(frame, cr::CircleSlices::new(&sand.x, &sand.y, &radii)?, &shades, &level)?;
        show_progress(frame + 1, FRAMES);
    }
    picture.finish()?;

    println!("{} grains: {:.2?} a frame, {run_through} ran through before the turn", radii.len(), time / FRAMES);
    println!("leaks: {} grains were ever outside the glass", leaked.count());
    println!("picture: {}", std::path::absolute(OUT)?.display());
    if leaked.any() { Err("grains leaked".into()) } else { Ok(()) }
}

/// The corners of the glass, turned by an `angle`.
fn outline(angle: f32) -> Vec<[f32; 2]> {
    let right = (-16..=16).map(|corner| {
        let height = corner as f32 / 16.0;
        [15.0 + 123.0 * (2.0 * height.abs()).sin().powf(1.5), HALF_HEIGHT * height]
    });
    let (sin, cos) = angle.sin_cos();
    let corners = right.clone().chain(right.map(|[x, y]| [-x, -y]));
    corners.map(|[x, y]| [MIDDLE + x * cos - y * sin, MIDDLE + x * sin + y * cos]).collect()
}

/// Grains that do not touch yet, their radii, and their shades, which lie in layers.
fn fill_upper_bulb() -> (Swarm, Vec<f32>, Vec<u8>) {
    let (glass, pitch, mut random) = (outline(0.0), 2.0 * RADII.end, Xoshiro256PlusPlus::seed_from_u64(1));
    let (mut sand, mut radii, mut shades) = (Swarm::default(), Vec::new(), Vec::new());
    for line in 4..(HALF_HEIGHT / pitch) as u8 {
        for column in 0..(2.0 * MIDDLE / pitch) as u8 {
            let [x, y] = [(f32::from(column) + f32::from(line % 2) / 2.0) * pitch, MIDDLE + f32::from(line) * pitch];
            if is_inside(&glass, [x - pitch, y]) && is_inside(&glass, [x + pitch, y]) {
                [&mut sand.x, &mut sand.y, &mut sand.vx, &mut sand.vy]
                    .into_iter()
                    .zip([x, y, 0.0, 0.0])
                    .for_each(|(column, value)| column.push(value));
                radii.push(random.random_range(RADII));
                shades.push([3, 5, 4, 6][usize::from(line / 7 % 4)]);
            }
        }
    }
    (sand, radii, shades)
}
