//! Times some jobs on the default backend and on the scalar path, and prints a line of JSON for each. run.mjs builds
//! this in every way, and makes the tables.

#[path = "../../../tests/common/mod.rs"]
mod common;
mod host;
#[path = "../../support/plain.rs"]
#[allow(dead_code)]
mod plain;
#[path = "../../support/tile_loop.rs"]
#[allow(dead_code)]
mod tile_loop;

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;

use circle_rect::{Backend, HitMask, Sleep, Step};
use common::designs::Design;
use common::emitter::Emitter;
use common::frames::{Frame, Phase};
use common::scenes::{DT, Kind, Scene};
use common::swarm::Swarm;
use common::{bits, index};
use tile_loop::TileMap;

/// Few enough for an unoptimised build to let them settle in some seconds.
const PARTICLES: usize = 1 << 14;
const TILES: usize = 10_000;
/// This also gives node the time to optimise.
const MILLISECONDS_A_JOB: f64 = 1000.0;

fn main() {
    for phase in Phase::ALL {
        job(&phase.name(), || step(Design::Tiles, phase));
    }
    job("furnished, falling", || step(Design::Furnished, Phase::Falling));
    job("movers, falling", || step(Design::Movers, Phase::Falling));
    job("an emitter with sleep", emitter);

    let Scene { colliders, swarm, .. } = &Scene::new(Kind::Scatter, 1000, PARTICLES, 1);
    let (circles, level) = (&swarm.circles(), &index(colliders));
    job("pairs", || records(|backend, out| backend.pairs(circles, level, out).unwrap()));
    job("contacts", || records(|backend, out| backend.contacts(circles, level, out).unwrap()));
    job("sweeps", || records(|backend, out| backend.sweep(circles, swarm.velocity(), 0.1, level, out).unwrap()));
    job("nearest", || records(|backend, out| backend.nearest(circles, f32::INFINITY, level, out).unwrap()));
    job("row by row", row_by_row);
}

/// Nanoseconds a particle.
struct Times {
    /// The usual backend, and the scalar path.
    backends: [f64; 2],
    tile_loop: Option<f64>,
    /// A hash of the answer.
    answer: u64,
}

fn job(name: &str, run: impl FnOnce() -> Times) {
    if host::wants(name) {
        let Times { backends: [default, scalar], tile_loop, answer } = run();
        let tile_loop = tile_loop.map_or("null".into(), |time| time.to_string());
        host::print(&format!(r#"["{name}", "{answer}", {default}, {scalar}, {tile_loop}]"#));
    }
}

fn step(design: Design, phase: Phase) -> Times {
    let Frame { level, swarm, response } = &Frame::new(&design.scene(TILES, PARTICLES, 1), phase);
    let tiles = TileMap::new(&Design::Tiles.scene(TILES, 0, 1).colliders);
    let ([default, scalar, branching, branchless], [ours, reference, ..]) = race(
        swarm,
        |copy| copy.reset_to(swarm),
        |entrant, swarm: &mut Swarm| match entrant {
            0 | 1 => backend(entrant).step(&mut swarm.particles(), DT, level, *response, &mut ()).unwrap(),
            2 => tiles.step::<true>(swarm.columns(), DT, *response),
            _ => tiles.step::<false>(swarm.columns(), DT, *response),
        },
    );
    let answer = agreed([&ours.motion_bits(), &reference.motion_bits()]);
    Times { backends: [default, scalar], tile_loop: Some(branching.min(branchless)), answer }
}

fn emitter() -> Times {
    let start = Emitter::new(&Design::Tiles.scene(TILES, PARTICLES, 1));
    let step = |entrant, (Emitter { level, swarm, response, .. }, sleep): &mut (Emitter, Sleep)| {
        let step = Step::new(DT, *response).with_backend(backend(entrant));
        step.with_sleep(sleep).run(&mut swarm.particles(), level).unwrap();
    };
    // The first steps find the sleepers.
    let mut start = (start, Sleep::new());
    for _ in 0..3 {
        step(0, &mut start);
        start.0.emit();
    }
    let reset = |(emitter, sleep): &mut (Emitter, Sleep)| {
        emitter.swarm.reset_to(&start.0.swarm);
        sleep.clone_from(&start.1);
    };
    let (backends, [(ours, _), (reference, _)]) = race(&start, reset, step);
    Times { backends, tile_loop: None, answer: agreed([&ours.swarm.motion_bits(), &reference.swarm.motion_bits()]) }
}

fn records<R: bytemuck::Pod>(query: impl Fn(Backend, &mut Vec<R>)) -> Times {
    let (backends, [ours, reference]) = race(&Vec::new(), |_| {}, |entrant, out| query(backend(entrant), out));
    Times { backends, tile_loop: None, answer: agreed([bits(&ours), bits(&reference)]) }
}

fn row_by_row() -> Times {
    let (circles, rects) = &plain::rows(PARTICLES);
    let intersect = |entrant, hits: &mut HitMask| backend(entrant).intersect(circles, rects, hits).unwrap();
    let (backends, [ours, reference]) = race(&HitMask::new(), |_| {}, intersect);
    Times { backends, tile_loop: None, answer: agreed([bits(ours.words()), bits(reference.words())]) }
}

/// The fastest that most players have, or the scalar path.
fn backend(entrant: usize) -> Backend {
    let usual = Backend::available().filter(|backend| backend.name() != "avx512").last();
    [usual.unwrap(), Backend::SCALAR][entrant]
}

/// The best time of each of `N` entrants, which take turns, and what it has made of its copy of `start`.
fn race<T: Clone, const N: usize>(
    start: &T,
    reset: impl Fn(&mut T),
    run: impl Fn(usize, &mut T),
) -> ([f64; N], [T; N]) {
    let (mut best, mut copies) = ([f64::INFINITY; N], std::array::from_fn(|_| start.clone()));
    let deadline = host::milliseconds() + MILLISECONDS_A_JOB;
    for _ in (0..).take_while(|&turn| turn < 5 || host::milliseconds() < deadline) {
        for (entrant, copy) in copies.iter_mut().enumerate() {
            reset(copy);
            let began = host::milliseconds();
            run(entrant, black_box(copy));
            best[entrant] = best[entrant].min((host::milliseconds() - began) * 1e6 / PARTICLES as f64);
        }
    }
    (best, copies)
}

/// The hash of an answer on which both backends agree.
fn agreed([ours, reference]: [&[u32]; 2]) -> u64 {
    assert!(ours == reference, "the backends differ");
    let mut hasher = DefaultHasher::new();
    ours.iter().for_each(|&word| hasher.write_u32(word));
    hasher.finish()
}
