//! The promises about memory. The allocator counts for the whole process, so this runs with no test harness beside it.

mod common;

use std::alloc::System;

use cap::Cap;
use circle_rect::*;
use common::crowds::{EQUAL, MIXED, Vessel, scatter};
use common::options::{Listed, Options};
use common::random::Random;
use common::scenes::{DT, KINDS, Kind, Scene};
use common::swarm::{Swarm, spark};
use common::{ground, index, shifted};

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

fn main() {
    let tests: [fn(); _] = [
        warm_calls_allocate_nothing,
        an_index_stays_within_its_bound,
        a_full_output_is_an_error,
        sleep_takes_at_most_32_bytes_a_row_and_then_allocates_nothing,
        a_full_sleep_or_list_of_impulses_is_an_error,
        pairs_take_memory_for_the_circles_and_the_pairs_and_then_allocate_nothing,
        pairs_that_do_not_fit_are_an_error,
        a_crowd_takes_memory_for_its_rows_and_then_allocates_nothing,
        a_full_crowd_is_an_error_that_moves_nothing,
        a_full_index_is_an_error,
        a_bulk_edit_is_whole_or_nothing_whichever_allocation_fails,
        a_streaming_world_keeps_its_memory,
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
        let scene = Scene::new(kind, 300, 2000, 80).with_outliers(80).with_movers(9, 900.0).with_spinners(2, 5.0);
        let (level, rects, swarm) = (scene.index(1.0), Rects::from_iter([Rect::default(); 2000]), &scene.swarm);
        let (mut mask, mut flags, mut pairs, mut contacts, mut impacts) =
            (HitMask::new(), vec![], vec![], vec![], vec![]);
        let (mut circles, mut moved, mut structs, mut points) = (Circles::new(), swarm.clone(), vec![], vec![]);
        let mut frame = || {
            circles.refill(swarm.sparks().map(|spark| spark.circle()));
            batch_intersect(&circles, &rects, &mut flags)?;
            batch_intersect(&circles, &level, &mut mask)?;
            batch_pairs(&circles, &level, &mut pairs)?;
            batch_contacts(&circles, &level.on_layers(1), &mut contacts)?;
            batch_sweep(&circles, swarm.velocity(), DT, &level, &mut impacts)?;
            batch_sweep_all(&circles, swarm.velocity(), DT, &level, &mut impacts)?;
            batch_nearest(&circles, 50.0, &level, &mut contacts)?;
            batch_contacts(&circles, &level.without_seams(), &mut contacts)?;
            points.clear();
            points.extend(swarm.sparks().map(|spark| spark.position).chain(swarm.sparks().map(|spark| spark.velocity)));
            let (positions, velocities) = points.split_at_mut(swarm.len());
            let mut interleaved = InterleavedParticles::new(positions, velocities, &swarm.radius)?;
            batch_step(&mut interleaved, DT, &level, Response::default(), &mut ())?;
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
    // The scenes have two broad-phase layers: the fixed colliders and the moving ones.
    let bound = |rects: usize| 768 * rects + (2 * (3 << 20)).min((16 << 10) * (rects + 2));
    for (kind, rects) in KINDS.into_iter().flat_map(|kind| [(kind, 3), (kind, 2000), (kind, 12_000)]) {
        let scene =
            Scene::new(kind, rects, 0, 81).with_surfaces(81).with_movers(rects / 20 + 1, 1.0).with_spinners(1, 1.0);
        // A lattice of tiles that is vast and almost empty is the worst case for the cell table.
        let spread = |(id, tile): (usize, &Collider)| {
            Collider::new(shifted(tile.shape(), [id % 99, id / 99].map(|at| at as f32 * 1600.0)))
        };
        within(bound(rects), || RectIndex::new(scene.colliders.iter().enumerate().map(spread))).unwrap();
        let random = &mut Random::new(81);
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
    let mut contacts = vec![Contact::default()];
    assert_eq!(within(99_000, || batch_nearest(&circles, 9.0, &level, &mut contacts)), Err(Error::OutOfMemory));
    let all = within(99_000, || batch_sweep_all(&circles, scene.swarm.velocity(), DT, &level, &mut impacts));
    assert!(all == Err(Error::OutOfMemory) && contacts.is_empty());
    assert!(flags == [true] && pairs.is_empty() && impacts.is_empty());

    let (mut starved, mut fed, response) = (scene.swarm.clone(), scene.swarm.clone(), Response::new(0.5, 0.1));
    fed.step(DT, &level, response);
    assert_eq!(
        within(99_000, || batch_step(&mut starved.particles(), DT, &level, response, &mut impacts)),
        Err(Error::OutOfMemory)
    );
    assert!(impacts.is_empty() && starved.motion_bits() == fed.motion_bits());
}

/// Balls on a floor, with every option.
fn lying(rows: usize) -> (Swarm, Options) {
    let options = Options {
        restitution: Some(vec![0.1; rows]),
        friction: Some(vec![0.5; rows]),
        acceleration: Some([vec![9.0; rows], vec![-900.0; rows]]),
        ..Options::new(DT, Response::default())
    };
    ((0..rows).map(|row| spark([(row % 150) as f32, 1.0], [0.0; 2], 1.0)).collect(), options)
}

fn sleep_takes_at_most_32_bytes_a_row_and_then_allocates_nothing() {
    let (mut level, mut sleep, mut listed) = (index(ground(10, 2)), Sleep::new(), Listed::default());
    level.insert(Collider::circle([50.0, 30.0], 3.0).with_velocity([1.0, 0.0])).unwrap();
    let mut bytes = 0;
    for rows in (1000..5000).step_by(37) {
        let (mut swarm, options) = lying(rows);
        let before = ALLOCATOR.allocated();
        options.step(&mut swarm, &level, Some(&mut sleep));
        bytes += ALLOCATOR.allocated() - before;
        assert!(bytes <= 32 * rows, "{bytes} bytes for {rows} rows");
    }

    let (mut swarm, mut options) = lying(5000);
    let spent: HitMask = (0..5000).map(|row| row % 100 == 0).collect();
    options.try_step(&mut swarm, &level, Some(&mut sleep), &mut listed).unwrap();
    listed.impulses.reserve(10_000);
    let before = ALLOCATOR.total_allocated();
    for _ in 0..9 {
        swarm.columns().into_iter().chain(options.columns()).for_each(|column| spent.remove_from(column));
        sleep.remove_hits(&spent);
        options.try_step(&mut swarm, &level, Some(&mut sleep), &mut listed).unwrap();
    }
    assert_eq!(ALLOCATOR.total_allocated(), before);
}

fn a_full_sleep_or_list_of_impulses_is_an_error() {
    let (level, (start, options)) = (index(ground(10, 2)), lying(5000));
    let mut expected = start.clone();
    options.step(&mut expected, &level, None);
    let (mut unmoved, mut unlisted) = (0, 0);
    for bytes in (0..30).map(|step| step * 9000) {
        let (mut swarm, mut sleep) = (start.clone(), Sleep::new());
        let mut listed = Listed { impacts: vec![Impact::default()], impulses: vec![Impulse::default()] };
        let result = within(bytes, || options.try_step(&mut swarm, &level, Some(&mut sleep), &mut listed));
        assert_eq!(result, Err(Error::OutOfMemory));
        let lists = [listed.impacts.len(), listed.impulses.len()];
        unmoved +=
            usize::from(swarm.motion_bits() == start.motion_bits() && lists == [1, 1] && sleep.mask().is_empty());
        unlisted += usize::from(swarm.motion_bits() == expected.motion_bits() && lists == [0, 0]);
    }
    assert!(unmoved > 5 && unlisted > 5 && unmoved + unlisted == 30, "{unmoved} and {unlisted}");

    // The rows whose impulses were lost have not fallen asleep for that.
    let (mut sleep, mut listed) = (Sleep::new(), Listed::default());
    (0..9).for_each(|_| _ = options.step(&mut expected, &level, Some(&mut sleep)));
    assert!(within(0, || options.try_step(&mut expected, &level, Some(&mut sleep), &mut listed)).is_err());
    assert_eq!(options.step(&mut expected, &level, Some(&mut sleep)).impulses.len(), 5000);
}

fn pairs_take_memory_for_the_circles_and_the_pairs_and_then_allocate_nothing() {
    for (count, cover) in [(100_000, 0.1), (100_000, 1.5), (1_000_000, 0.1), (1_000_000, 1.5), (5000, 200.0)] {
        let (mut swarm, mut pairs) = (scatter(count, cover, MIXED, 87), CirclePairs::new());
        (swarm.radius[7], swarm.x[8]) = (120.0, 1e30);
        let before = ALLOCATOR.allocated();
        batch_self_pairs(&swarm.circles(), &mut pairs).unwrap();
        let bytes = ALLOCATOR.allocated() - before;
        assert!(bytes <= 44 * count + 20 * pairs.len(), "{bytes} bytes for {count} circles and {} pairs", pairs.len());
        within(0, || batch_self_pairs(&swarm.circles(), &mut pairs)).unwrap();
    }
}

fn pairs_that_do_not_fit_are_an_error() {
    let (swarm, mut expected) = (scatter(3000, 3.0, MIXED, 88), CirclePairs::new());
    batch_self_pairs(&swarm.circles(), &mut expected).unwrap();
    let mut refused = 0;
    for bytes in (0..100).map(|step| step * 6000) {
        let mut pairs = CirclePairs::new();
        batch_self_pairs(&CircleSlices::uniform(&[0.0; 2], &[0.0; 2], 1.0).unwrap(), &mut pairs).unwrap();
        let result = within(bytes, || batch_self_pairs(&swarm.circles(), &mut pairs));
        assert!((result == Err(Error::OutOfMemory) && pairs.is_empty()) || (result.is_ok() && pairs == expected));
        refused += usize::from(result.is_err());
        batch_self_pairs(&swarm.circles(), &mut pairs).unwrap();
        assert!(pairs == expected);
    }
    assert!((10..90).contains(&refused), "{refused}");

    // Five billion pairs are refused with little of the memory that there is ever filled.
    let (spot, mut pairs, before) = (vec![0.0; 100_000], CirclePairs::new(), ALLOCATOR.allocated());
    let result = within(1 << 30, || batch_self_pairs(&CircleSlices::uniform(&spot, &spot, 1.0)?, &mut pairs));
    assert!(result == Err(Error::OutOfMemory) && ALLOCATOR.allocated() - before < 1 << 25);
}

fn a_crowd_takes_memory_for_its_rows_and_then_allocates_nothing() {
    for side in [316, 1000] {
        let (mut swarm, crowd) = (scatter(side * side, 0.9, EQUAL, 89), &mut Crowd::new(1));
        let before = ALLOCATOR.allocated();
        Options::new(DT, Response::default()).step_in(crowd, &mut swarm, &RectIndex::default());
        let bytes = ALLOCATOR.allocated() - before;
        assert!(bytes <= 256 * swarm.len(), "{bytes} bytes for {} rows", swarm.len());
    }

    let start = Vessel::drum(20, MIXED, 2.0, 89);
    let options = Options::new(DT, start.response).with_any_columns(400, &mut Random::new(89));
    let (crowd, sleep, listed) = (&mut Crowd::new(4), &mut Sleep::new(), &mut Listed::default());
    for bytes in [1 << 30, 1 << 30, 0] {
        let Vessel { mut level, mut swarm, .. } = start.clone();
        for _ in 0..60 {
            within(bytes, || options.try_step_in(crowd, &mut swarm, &level, Some(sleep), listed)).unwrap();
            level.advance(DT).unwrap();
        }
    }
}

fn a_full_crowd_is_an_error_that_moves_nothing() {
    let mut drum = Vessel::drum(20, MIXED, 2.0, 90);
    drum.play(40, &mut Crowd::new(4), Backend::detect());
    let (options, mut expected, mut refused) = (Options::new(DT, drum.response), drum.swarm.clone(), 0);
    options.step_in(&mut Crowd::new(4), &mut expected, &drum.level);
    for bytes in (0..200).map(|step| step * 1000) {
        let (mut swarm, crowd, sleep) = (drum.swarm.clone(), &mut Crowd::new(4), &mut Sleep::new());
        let listed = &mut Listed { impacts: vec![Impact::default()], impulses: vec![Impulse::default()] };
        if let Err(error) = within(bytes, || options.try_step_in(crowd, &mut swarm, &drum.level, Some(sleep), listed)) {
            assert!(error == Error::OutOfMemory && listed.impacts.is_empty() && listed.impulses.is_empty());
            assert!(swarm.motion_bits() == drum.swarm.motion_bits());
            options.step_in(crowd, &mut swarm, &drum.level);
            refused += 1;
        }
        assert!(swarm.motion_bits() == expected.motion_bits(), "within {bytes}");
    }
    assert!((20..190).contains(&refused), "{refused}");
}

fn a_full_index_is_an_error() {
    let scene = Scene::new(Kind::Rotated, 2000, 2000, 83);
    for bytes in (0..30).map(|step| step * 7_000) {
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

fn a_bulk_edit_is_whole_or_nothing_whichever_allocation_fails() {
    let [old, new] = [
        Scene::new(Kind::Tiles, 600, 900, 84),
        Scene::new(Kind::Rotated, 500, 0, 85).dressed(85).with_movers(200, 50.0),
    ];
    let (before, changes) = (RectIndex::new(&old.colliders).unwrap(), || (0..).zip(&new.colliders));
    let mut after = before.clone();
    after.set_many(changes()).unwrap();
    let step = |level: &RectIndex| old.swarm.clone().step(0.1, level, Response::new(0.5, 0.1));
    let (mut refused, mut made) = (0, 0);
    for bytes in (0..120).map(|step| step * step * 40) {
        let mut level = before.clone();
        let result = within(bytes, || level.set_many(changes()));
        let expected = if result.is_ok() { &after } else { &before };
        assert!(result.is_ok() || result == Err(Error::OutOfMemory));
        assert!(level == *expected && step(&level) == step(expected), "set_many within {bytes}");
        refused += usize::from(within(bytes / 8, || level.rebuild()).is_err());
        assert!(level == *expected && step(&level) == step(expected), "rebuild within {bytes}");
        made += usize::from(result.is_ok());
    }
    assert!((10..110).contains(&made) && refused > 10, "{made} made, {refused} refused");
}

fn a_streaming_world_keeps_its_memory() {
    for kind in [Kind::Tiles, Kind::Rotated] {
        let (chunk, mut level) = (Scene::new(kind, 500, 0, 86).colliders, RectIndex::default());
        let (mut ids, mut sizes) = (std::collections::VecDeque::with_capacity(9999), Vec::with_capacity(300));
        let empty = ALLOCATOR.allocated();
        for number in 0..300 {
            let place = [number as f32 * 720.0, (number / 40) as f32 * 720.0];
            ids.extend(chunk.iter().map(|wall| level.insert(shifted(wall.shape(), place)).unwrap()));
            ids.drain(..ids.len().saturating_sub(4 * chunk.len())).for_each(|id| _ = level.remove(id).unwrap());
            sizes.push(ALLOCATOR.allocated() - empty);
        }
        let [early, late] = [&sizes[..60], &sizes[60..]].map(|sizes| *sizes.iter().max().unwrap());
        assert!(late <= early + early / 4, "{kind:?}: {early} bytes became {late}");
    }
}
