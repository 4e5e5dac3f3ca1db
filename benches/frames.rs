//! Whole steps in frames as games have them, and what each feature of a level adds to one.

mod support;

use circle_rect::*;
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use support::common::designs::Design;
use support::common::frames::{Frame, Phase};
use support::common::scenes::{DT, Kind, Scene};
use support::common::swarm::Spark;
use support::features::with_and_without;
use support::{from_the_start, group};

const PARTICLES: usize = 1 << 16;

fn tiles() -> Scene {
    Scene::new(Kind::Tiles, 10_000, PARTICLES, 1).in_flight()
}

/// Times a backend's step, and checks it against the scalar path.
fn time(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, backend: Backend, frame: &Frame) {
    let Frame { level, swarm: start, response } = frame;
    let (mut swarm, mut expected) = (start.clone(), start.clone());
    expected.step_on(Backend::SCALAR, DT, level, *response);
    group.throughput(criterion::Throughput::Elements(start.len() as u64)).bench_function(name, |bencher| {
        from_the_start(
            bencher,
            &mut swarm,
            |swarm| swarm.reset_to(start),
            |swarm| backend.step(&mut swarm.particles(), DT, level, *response, &mut ()).unwrap(),
        );
        assert!(swarm.motion_bits() == expected.motion_bits());
    });
}

fn four_frames(criterion: &mut Criterion) {
    for phase in Phase::ALL {
        let (frame, mut group) =
            (Frame::new(&tiles(), phase), group(criterion, &format!("tiles/{}", phase.name()), PARTICLES));
        Backend::available().for_each(|backend| time(&mut group, backend.name(), backend, &frame));
    }
}

fn designs(criterion: &mut Criterion) {
    for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
        let mut group = group(criterion, &format!("designs/{}", phase.name()), PARTICLES);
        for design in Design::ALL {
            time(&mut group, design.name(), Backend::detect(), &Frame::new(&design.scene(10_000, PARTICLES, 1), phase));
        }
    }
}

fn features(criterion: &mut Criterion) {
    for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
        for (feature, [with, without]) in with_and_without(&tiles(), phase) {
            let mut group = group(criterion, &format!("{feature}/{}", phase.name()), PARTICLES);
            time(&mut group, "with", Backend::detect(), &with);
            time(&mut group, "without", Backend::detect(), &without);
        }
    }
}

fn triangles(criterion: &mut Criterion) {
    for (name, scene, segments) in support::triangles::levels(PARTICLES) {
        for phase in Phase::ALL {
            let [with, without] = &support::triangles::with_and_without(&scene, &segments, phase);
            let mut group = group(criterion, &format!("triangles/{name}/{}", phase.name()), PARTICLES);
            time(&mut group, "as segments", Backend::detect(), without);
            Backend::available().for_each(|backend| time(&mut group, backend.name(), backend, with));
        }
    }
}

fn layouts(criterion: &mut Criterion) {
    for phase in [Phase::Flying, Phase::Falling] {
        let frame @ Frame { level, swarm, response } = &Frame::new(&tiles(), phase);
        let mut group = group(criterion, &format!("layouts/{}", phase.name()), PARTICLES);
        time(&mut group, "columns", Backend::detect(), frame);

        let start = [|spark: Spark| spark.position, |spark: Spark| spark.velocity]
            .map(|of| Vec::from_iter(swarm.sparks().map(of)));
        group.bench_function("pairs", |bencher| {
            from_the_start(
                bencher,
                &mut start.clone(),
                |pairs| pairs.clone_from(&start),
                |[positions, velocities]| {
                    let mut particles = InterleavedParticles::new(positions, velocities, &swarm.radius).unwrap();
                    batch_step(&mut particles, DT, level, *response, &mut ()).unwrap();
                },
            );
        });
        let start = Vec::from_iter(swarm.sparks());
        group.bench_function("structs", |bencher| {
            from_the_start(
                bencher,
                &mut start.clone(),
                |structs| structs.clone_from(&start),
                |structs| batch_step(structs, DT, level, *response, &mut ()).unwrap(),
            );
        });
    }
}

/// Dropping rows from a particle's five columns, beside copying them.
fn removal(criterion: &mut Criterion) {
    let (start, random) = ([(); 5].map(|()| vec![1.0_f32; PARTICLES]), &mut support::common::random::Random::new(1));
    let (mut group, mut columns) = (group(criterion, "removal", PARTICLES), start.clone());
    group.bench_function("a plain copy", |bencher| {
        bencher.iter(|| std::hint::black_box(&mut columns).clone_from(&start))
    });
    for one_in in [100, 10] {
        let spent: HitMask = (0..PARTICLES).map(|_| random.one_in(one_in)).collect();
        group.bench_function(format!("one in {one_in}"), |bencher| {
            from_the_start(
                bencher,
                &mut columns,
                |columns| columns.clone_from(&start),
                |columns| columns.iter_mut().for_each(|column| spent.remove_from(column)),
            );
            assert_eq!(columns[4].len(), PARTICLES - spent.count());
        });
    }
}

criterion_group!(benches, four_frames, designs, features, triangles, layouts, removal);
criterion_main!(benches);
