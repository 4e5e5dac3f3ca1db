//! Sweeps and steps of a million particles, in flight and settled. Threads need `--features parallel`.

mod support;

use circle_rect::*;
use criterion::{Criterion, criterion_group, criterion_main};
use support::common::index;
use support::common::scenes::{DT, Kind, Scene};
use support::{from_the_start, group};

const PARTICLES: usize = 1_000_000;
const GRAVITY: [f32; 2] = [0.0, -600.0 * DT];
const RESPONSE: Response = Response::new(0.5, 0.1);

/// Every particle rests on the floor and slides along it, with this frame's gravity added.
fn settled() -> Scene {
    let mut scene = Scene::new(Kind::Landing, 64, PARTICLES, 1);
    scene.swarm.step(DT, &index(&scene.colliders), Response::new(0.0, 0.0));
    scene.swarm.accelerate(GRAVITY);
    scene
}

/// Calls `entrant` with each backend's name, and with the fastest one on pools of one and two threads.
fn each_backend(mut entrant: impl FnMut(&str, Backend, &dyn Fn(&mut (dyn FnMut() + Send)))) {
    Backend::available().for_each(|backend| entrant(backend.name(), backend, &|work| work()));
    #[cfg(feature = "parallel")]
    for (name, threads) in [("1 thread", 1), ("2 threads", 2)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        entrant(name, Backend::detect().parallel(), &|work| pool.install(work));
    }
}

fn sweeps_and_steps(criterion: &mut Criterion) {
    let in_flight = |kind| Scene::new(kind, 1000, PARTICLES, 1).in_flight();
    let scenes = [
        ("in flight", in_flight(Kind::Scatter)),
        ("in flight, rotated", in_flight(Kind::Rotated)),
        ("settled", settled()),
    ];
    for (name, scene) in scenes {
        let (index, start) = (index(&scene.colliders), &scene.swarm);
        let (mut swarm, mut first, mut impacts) = (start.clone(), Vec::new(), Vec::new());
        Backend::SCALAR.sweep(&start.circles(), start.velocity(), DT, &index, &mut first).unwrap();
        let all = swarm.step_on(Backend::SCALAR, DT, &index, RESPONSE);
        let (end, mut group) = (swarm.motion_bits(), group(criterion, name, start.len()));
        each_backend(|entrant, backend, on_pool| {
            group.bench_function(format!("sweep/{entrant}"), |bencher| {
                bencher.iter(|| {
                    on_pool(&mut || {
                        backend.sweep(&start.circles(), start.velocity(), DT, &index, &mut impacts).unwrap()
                    })
                });
                assert!(impacts == first);
            });
            group.bench_function(format!("step/{entrant}"), |bencher| {
                from_the_start(
                    bencher,
                    &mut swarm,
                    // On the pool too, or the step would be charged for fetching its input from another core.
                    |swarm| on_pool(&mut || swarm.reset_to(start)),
                    |swarm| {
                        on_pool(&mut || {
                            backend.step(&mut swarm.particles(), DT, &index, RESPONSE, &mut impacts).unwrap()
                        });
                    },
                );
                assert!(impacts == all && swarm.motion_bits() == end);
            });
        });
    }
}

fn movers(criterion: &mut Criterion) {
    let scene = Scene::new(Kind::Scatter, 10_000, PARTICLES, 1).in_flight();
    let (fixed, start, mut impacts) = (index(&scene.colliders), &scene.swarm, Vec::new());
    let (mut group, mut swarm) = (group(criterion, "10000 rects/step", start.len()), start.clone());
    let with_movers = |speed| index(scene.clone().with_movers(100, speed).colliders);
    for (name, index) in
        [("fixed", &fixed), ("100 movers at 100", &with_movers(100.0)), ("100 movers at 1000", &with_movers(1000.0))]
    {
        let expected = start.clone().step_on(Backend::SCALAR, DT, index, RESPONSE);
        group.bench_function(name, |bencher| {
            from_the_start(
                bencher,
                &mut swarm,
                |swarm| swarm.reset_to(start),
                |swarm| {
                    batch_step(&mut swarm.particles(), DT, index, RESPONSE, &mut impacts).unwrap();
                },
            );
            assert!(impacts == expected);
        });
    }
}

criterion_group!(benches, sweeps_and_steps, movers);
criterion_main!(benches);
