//! A million sparks burst into a furnished level, sleep where they settle, and are born again in turn. The run is
//! checked against the scalar path with no sleep, timed, searched for leaks, and drawn.

#[path = "../common/mod.rs"]
mod common;
mod options;
#[path = "../scenes/mod.rs"]
mod scenes;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use circle_rect as cr;
use common::{Picture, mark_leaks, show_progress};
use options::Options;
use rand::SeedableRng;
use scenes::cavern::{Cavern, LIFE};
use scenes::{DT, Random, Scene, Swarm, is_wall};

/// How often a frame is run again on the scalar path.
const FRAMES_BETWEEN_CHECKS: u32 = 60;
/// A spark that runs exactly along a wall may overlap it by three skins, which is 0.002 at the far end of this level.
const ROUNDING: f32 = 0.003;

fn main() -> ExitCode {
    match Options::from_args().map_err(Into::into).and_then(|options| options.as_ref().map_or(Ok(()), run)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let Options { count, frames, seed, backend, .. } = *options;
    let (mut scene, mut swarm, mut random) = (Cavern::new(), Swarm::default(), Random::seed_from_u64(seed));
    let (mut level, response) = (scene.colliders().index()?, scene.response());
    swarm.columns().into_iter().try_for_each(|column| column.try_reserve_exact(count))?;
    swarm.resize(count);
    (0..count).for_each(|row| swarm.set(row, scene.newborn(row, &mut random)));
    let mut picture = Picture::create(&options.out, scene.size(), 1.6, count)?;
    println!("{count} particles, {} colliders, {frames} frames, backend {}", level.len(), backend.name());

    let (mut leaked, mut impacts, mut bounces) = (cr::HitMask::new(), Vec::new(), 0);
    let (mut sleep, mut contacts) = (cr::Sleep::new(), Vec::new());
    let [mut total, mut checked, mut checked_scalar] = [Duration::ZERO; 3];
    for frame in 0..frames {
        scene.animate(frame, &mut level)?;
        let turn = frame as usize % LIFE;
        for row in turn * count / LIFE..(turn + 1) * count / LIFE {
            swarm.set(row, scene.newborn(row, &mut random));
        }

        let reference = ((frames - 1 - frame) % FRAMES_BETWEEN_CHECKS == 0).then(|| swarm.clone());
        let step = cr::Step::new(DT, response).with_backend(backend).with_sleep(&mut sleep).with_impacts(&mut impacts);
        let time = run_timed(step, &mut swarm, &level)?;
        (total, bounces) = (total + time, bounces + impacts.len());

        if let Some(mut reference) = reference {
            let mut reference_impacts = Vec::with_capacity(impacts.len());
            let step =
                cr::Step::new(DT, response).with_backend(cr::Backend::SCALAR).with_impacts(&mut reference_impacts);
            checked_scalar += run_timed(step, &mut reference, &level)?;
            checked += time;
            if reference != swarm || reference_impacts != impacts {
                return Err(format!("frame {frame} differs from the scalar path").into());
            }
        }
        level.advance(DT)?;
        mark_leaks(&scene, &swarm, &mut leaked);
        mark_sunk(&swarm, &level, &mut contacts, &mut leaked)?;
        picture.add(frame, &swarm, &level)?;
        show_progress(frame + 1, frames);
    }
    picture.finish()?;

    let milliseconds = |time: Duration, frames: u32| time.as_secs_f64() * 1e3 / f64::from(frames);
    let checks = frames.div_ceil(FRAMES_BETWEEN_CHECKS);
    println!("step: {:.2} ms a frame, {bounces} bounces in all", milliseconds(total, frames));
    println!("sleep: {} particles lie still in the last frame", sleep.mask().count());
    println!(
        "check: {checks} frames equal the scalar path with no sleep, in {:.2} ms a frame against its {:.2} ms",
        milliseconds(checked, checks),
        milliseconds(checked_scalar, checks),
    );
    println!("leaks: {} particles were ever in a wall, in the sealed vault or outside the level", leaked.count());
    println!("picture: {}", std::path::absolute(&options.out)?.display());
    if leaked.any() { Err("particles leaked".into()) } else { Ok(()) }
}

/// The whole collision pass of one frame, and how long it took.
fn run_timed(step: cr::Step<'_>, swarm: &mut Swarm, level: &cr::RectIndex) -> Result<Duration, cr::Error> {
    let start = Instant::now();
    step.run(&mut swarm.particles()?, level)?;
    Ok(start.elapsed())
}

/// Adds the particles that overlap a wall to `leaked`.
fn mark_sunk(
    swarm: &Swarm,
    level: &cr::RectIndex,
    contacts: &mut Vec<cr::Contact>,
    leaked: &mut cr::HitMask,
) -> Result<(), cr::Error> {
    cr::batch_contacts(&swarm.circles()?, level, contacts)?;
    let sunk = contacts.iter().filter(|contact| contact.depth > ROUNDING);
    for contact in sunk.filter(|contact| level.get(contact.rect).is_some_and(|collider| is_wall(&collider))) {
        leaked.set(contact.circle as usize, true);
    }
    Ok(())
}
