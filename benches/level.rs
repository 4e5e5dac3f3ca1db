//! Pairs and contacts against a level, and building and editing its index.

mod support;

use std::cell::LazyCell;

use circle_rect::*;
use criterion::{Criterion, criterion_group, criterion_main};
use support::common::random::Random;
use support::common::scenes::{Kind, Scene};
use support::common::{index, shifted};
use support::group;

/// A scene with its index, and the pairs that the scalar path finds.
fn prepared(kind: Kind, rects: usize, particles: usize) -> (Scene, RectIndex, Vec<Pair>) {
    let scene = Scene::new(kind, rects, particles, 1);
    let (index, mut expected) = (index(&scene.colliders), Vec::new());
    Backend::SCALAR.pairs(&scene.swarm.circles(), &index, &mut expected).unwrap();
    (scene, index, expected)
}

fn pairs(criterion: &mut Criterion) {
    let by_rects = [16, 1000, 100_000, 1_000_000].map(|rects| (Kind::Scatter, rects, 1_000_000));
    let by_particles = [100_000, 10_000_000].map(|particles| (Kind::Scatter, 1000, particles));
    let by_kind = [Kind::Rotated, Kind::Tiles, Kind::Clumps, Kind::VastFloor, Kind::MixedSizes, Kind::Planks];
    for (kind, rects, particles) in
        by_rects.into_iter().chain(by_particles).chain(by_kind.map(|kind| (kind, 1000, 1_000_000)))
    {
        // Lazy, so that a benchmark that is filtered out costs nothing.
        let (prepared, mut pairs) = (LazyCell::new(|| prepared(kind, rects, particles)), Vec::new());
        let mut group = group(criterion, &format!("pairs/{kind:?}/{rects} rects/{particles} particles"), particles);
        for backend in Backend::available() {
            group.bench_function(backend.name(), |bencher| {
                let (scene, index, expected) = &*prepared;
                bencher.iter(|| backend.pairs(&scene.swarm.circles(), index, &mut pairs).unwrap());
                assert!(pairs == *expected);
            });
        }
    }
}

fn other_queries(criterion: &mut Criterion) {
    let (scene, index, expected) = prepared(Kind::Scatter, 1000, 1_000_000);
    let (mut group, circles) = (group(criterion, "queries", scene.swarm.len()), scene.swarm.circles());
    let (mut contacts, mut hits) = (Vec::new(), HitMask::new());
    for backend in Backend::available() {
        group.bench_function(format!("contacts/{}", backend.name()), |bencher| {
            bencher.iter(|| backend.contacts(&circles, &index, &mut contacts).unwrap());
            assert!(
                contacts.iter().map(|&Contact { circle, rect, .. }| Pair { circle, rect }).eq(expected.iter().copied())
            );
        });
        group.bench_function(format!("touches any/{}", backend.name()), |bencher| {
            bencher.iter(|| backend.intersect(&circles, &index, &mut hits).unwrap());
            assert!(
                hits.iter_hits().eq(expected.chunk_by(|a, b| a.circle == b.circle).map(|run| run[0].circle as usize))
            );
        });
    }

    let (structs, mut columns, mut pairs) = (Vec::from_iter(scene.swarm.sparks()), Circles::new(), Vec::new());
    group.bench_function("pairs from structs, with the refill", |bencher| {
        bencher.iter(|| {
            columns.refill(structs.iter().map(Particle::circle));
            batch_pairs(&columns, &index, &mut pairs).unwrap();
        });
        assert!(pairs == expected);
    });
}

fn build(criterion: &mut Criterion) {
    for rects in [1000, 100_000, 1_000_000] {
        let scene = LazyCell::new(|| Scene::new(Kind::Scatter, rects, 0, 1));
        group(criterion, "build", rects).bench_function(rects.to_string(), |bencher| {
            let scene = &*scene;
            bencher.iter(|| assert_eq!(index(&scene.colliders).len(), rects));
        });
    }
}

/// 100 of 100,000 rectangles move in every frame: the same ones, which drift, or any, which jump across the level.
fn edits(criterion: &mut Criterion) {
    let (scene, fresh, _) = prepared(Kind::Scatter, 100_000, 1_000_000);
    let (random, mut pairs, mut expected) = (&mut Random::new(2), Vec::new(), Vec::new());
    for (name, jumps) in [("drifting", false), ("jumping", true)] {
        let mut edited = fresh.clone();
        let mut frame = |index: &mut RectIndex| {
            for mover in 0..100 {
                let id = if jumps { random.below(100_000) as u32 } else { mover };
                let shape = index.get(id).unwrap().shape();
                let ([x, y], [to_x, to_y]) = (shape.bounds().center(), random.point(0.0, scene.side));
                index.set_shape(id, shifted(shape, if jumps { [to_x - x, to_y - y] } else { [0.5, -0.25] })).unwrap();
            }
        };
        (0..5000).for_each(|_| frame(&mut edited));
        let rebuilt = index(edited.iter().map(|(_, collider)| collider));
        batch_pairs(&scene.swarm.circles(), &rebuilt, &mut expected).unwrap();
        for (state, index) in [("fresh", &rebuilt), ("after 5000 frames", &edited)] {
            group(criterion, &format!("edits/{name}/pairs"), scene.swarm.len()).bench_function(state, |bencher| {
                bencher.iter(|| batch_pairs(&scene.swarm.circles(), index, &mut pairs).unwrap());
                assert!(pairs == expected);
            });
        }
        group(criterion, &format!("edits/{name}"), 100)
            .bench_function("set_shape", |bencher| bencher.iter(|| frame(&mut edited)));
    }
}

criterion_group!(benches, pairs, other_queries, build, edits);
criterion_main!(benches);
