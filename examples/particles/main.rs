//! A million particles fall through hundreds of walls and ramps, and sleep where they settle. The run is checked
//! against the scalar path with no sleep, timed, searched for leaks, and drawn.

mod arena;
#[path = "../common/mod.rs"]
mod common;
mod options;

use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use arena::Arena;
use circle_rect as cr;
use common::{Picture, Swarm, show_progress};
use options::Options;

const DT: f32 = 1.0 / 60.0;
const RESPONSE: cr::Response = cr::Response::new(0.5, 0.3).with_gravity([0.0, -300.0]);
/// How often a frame is run again on the scalar path.
const FRAMES_BETWEEN_CHECKS: u32 = 60;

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
    let arena = Arena::new(seed)?;
    let mut swarm = arena::bursts(count, seed)?;
    let mut picture = Picture::create(&options.out, arena::SIZE, 2.5, count)?;
    println!("{count} particles, {} rectangles, {frames} frames, backend {}", arena.level.len(), backend.name());

    let (mut leaked, mut impacts, mut bounces) = (cr::HitMask::new(), Vec::new(), 0);
    let mut sleep = cr::Sleep::new();
    let [mut total, mut checked, mut checked_scalar] = [Duration::ZERO; 3];
    for frame in 0..frames {
        let reference = ((frames - 1 - frame) % FRAMES_BETWEEN_CHECKS == 0).then(|| swarm.clone());
        let step = cr::Step::new(DT, RESPONSE).with_backend(backend).with_sleep(&mut sleep).with_impacts(&mut impacts);
        let time = run_timed(step, &mut swarm, &arena)?;
        (total, bounces) = (total + time, bounces + impacts.len());

        if let Some(mut reference) = reference {
            let mut reference_impacts = Vec::with_capacity(impacts.len());
            let step =
                cr::Step::new(DT, RESPONSE).with_backend(cr::Backend::SCALAR).with_impacts(&mut reference_impacts);
            checked_scalar += run_timed(step, &mut reference, &arena)?;
            checked += time;
            if reference != swarm || reference_impacts != impacts {
                return Err(format!("frame {frame} differs from the scalar path").into());
            }
        }
        arena.mark_leaks(&swarm, &mut leaked)?;
        picture.add(frame, &swarm, &arena.level)?;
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
    println!("leaks: {} particles were ever in a wall, in the sealed box or outside the arena", leaked.count());
    println!("picture: {}", std::path::absolute(&options.out)?.display());
    if leaked.any() { Err("particles leaked".into()) } else { Ok(()) }
}

/// The whole collision pass of one frame, and how long it took.
fn run_timed(step: cr::Step<'_>, swarm: &mut Swarm, arena: &Arena) -> Result<Duration, cr::Error> {
    let start = Instant::now();
    let Swarm { x, y, vx, vy } = swarm;
    step.run(&mut cr::Particles::uniform([x, y], [vx, vy], arena::RADIUS)?, &arena.level)?;
    Ok(start.elapsed())
}
