//! The promises about memory. The allocator counts for the whole process, so this runs with no test harness beside it.

mod common;

use std::alloc::System;

use cap::Cap;
use circle_rect::*;
use common::random::Random;
use common::scenes::{DT, KINDS, Kind, Scene};
use common::shifted;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() {
    let tests: [fn(); 4] = [
        warm_calls_allocate_nothing,
        an_index_stays_within_its_bound,
        a_full_output_is_an_error,
        a_full_index_is_an_error,
    ];
    tests.iter().for_each(|test| test());
    println!("{} passed, 0 failed", tests.len());
}

/// Runs `work` with at most `bytes` more than is allocated now.
fn within<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    ALLOCATOR.set_limit(ALLOCATOR.allocated() + bytes).unwrap();
    let result = work();
    ALLOCATOR.set_limit(usize::MAX).unwrap();
    result
}

fn warm_calls_allocate_nothing() {
    for kind in KINDS {
        let scene = Scene::new(kind, 300, 2000, 80).with_outliers(80).with_movers(9, 900.0);
        let (level, rects, swarm) = (scene.index(1.0), Rects::from_iter([Rect::default(); 2000]), &scene.swarm);
        let (mut mask, mut flags, mut pairs, mut contacts, mut impacts) =
            (HitMask::new(), vec![], vec![], vec![], vec![]);
        let (mut circles, mut moved, mut structs) = (Circles::new(), swarm.clone(), vec![]);
        let mut frame = || {
            circles.refill(swarm.sparks().map(|spark| spark.circle()));
            batch_intersect(&circles, &rects, &mut flags)?;
            batch_intersect(&circles, &level, &mut mask)?;
            batch_pairs(&circles, &level, &mut pairs)?;
            batch_contacts(&circles, &level.on_layers(1), &mut contacts)?;
            batch_sweep(&circles, swarm.velocity(), DT, &level, &mut impacts)?;
            moved.reset_to(swarm);
            batch_step(&mut moved.particles(), DT, &level, Response::new(0.5, 0.1), &mut impacts)?;
            structs.clear();
            structs.extend(swarm.sparks());
            Backend::detect().step(&mut structs, DT, &level, Response::STOP, &mut ())
        };
        frame().unwrap();
        let before = ALLOCATOR.total_allocated();
        frame().unwrap();
        assert_eq!(ALLOCATOR.total_allocated(), before, "{kind:?}");
    }
}

/// The limit covers the peak of each build. An edit that lacks memory for a rebuild still succeeds, so edits are
/// measured instead.
fn an_index_stays_within_its_bound() {
    let bound = |rects| 256 * rects + (1 << 20);
    for (kind, rects) in KINDS.into_iter().flat_map(|kind| [(kind, 3), (kind, 2000), (kind, 40_000)]) {
        let (scene, random) = (Scene::new(kind, rects, 0, 81).with_movers(rects / 2, 1.0), &mut Random::new(81));
        let rects = scene.colliders.len();
        for reach in [0.0, 30.0, 1e30] {
            within(bound(rects), || RectIndex::with_reach(&scene.colliders, reach)).unwrap();
        }
        let (before, mut index) = (ALLOCATOR.allocated(), RectIndex::default());
        let check = |rects| assert!(ALLOCATOR.allocated() - before <= bound(rects), "{kind:?}, {rects} rectangles");
        for (count, collider) in scene.colliders.iter().enumerate() {
            index.insert(collider).unwrap();
            check(count + 1);
        }
        for _ in 0..rects {
            let id = random.below(rects);
            index.set_shape(id as u32, shifted(scene.colliders[id].shape(), random.vector(scene.side / 4.0))).unwrap();
            check(rects);
        }
    }
}

fn a_full_output_is_an_error() {
    let scene = Scene::new(Kind::Landing, 64, 20_000, 82);
    let (level, circles, large) = (scene.index(2.5), scene.swarm.circles(), Circle::new([0.0; 2], 1e4));
    let (mut flags, mut pairs, mut impacts) = (vec![true], vec![Pair::default()], Vec::new());
    assert_eq!(within(100, || batch_intersect(&circles, &level, &mut flags)), Err(Error::OutOfMemory));
    assert_eq!(within(100, || batch_pairs(&large, &level, &mut pairs)), Err(Error::OutOfMemory));
    assert_eq!(
        within(99_000, || batch_sweep(&circles, scene.swarm.velocity(), DT, &level, &mut impacts)),
        Err(Error::OutOfMemory)
    );
    assert!(flags == [true] && pairs.is_empty() && impacts.is_empty());

    let (mut starved, mut fed, response) = (scene.swarm.clone(), scene.swarm.clone(), Response::new(0.5, 0.1));
    fed.step(DT, &level, response);
    assert_eq!(
        within(99_000, || batch_step(&mut starved.particles(), DT, &level, response, &mut impacts)),
        Err(Error::OutOfMemory)
    );
    assert!(impacts.is_empty() && starved.motion_bits() == fed.motion_bits());
}

fn a_full_index_is_an_error() {
    let scene = Scene::new(Kind::Rotated, 2000, 2000, 83);
    for bytes in (0..30).map(|step| step * 10_000) {
        assert_eq!(within(bytes, || RectIndex::new(&scene.colliders)).err(), Some(Error::OutOfMemory));

        // Whichever allocation fails, the index holds exactly what went in, and finds it.
        let mut index = RectIndex::default();
        let added =
            within(bytes, || scene.colliders.iter().take_while(|&collider| index.insert(collider).is_ok()).count());
        let (fresh, mut expected, mut found) = (RectIndex::new(&scene.colliders[..added]).unwrap(), vec![], vec![]);
        batch_pairs(&scene.swarm.circles(), &fresh, &mut expected).unwrap();
        batch_pairs(&scene.swarm.circles(), &index, &mut found).unwrap();
        assert!(index == fresh && found == expected);
    }
}
