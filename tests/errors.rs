//! Bad input is refused with its cause named, before anything is written.

mod common;

use circle_rect::*;
use common::swarm::spark;
use common::{circle, edges};

const UNIT: Rect = Rect::from_xywh(0.0, 0.0, 1.0, 1.0);
const NOT_AMOUNTS: [f32; 3] = [-0.5, f32::NAN, f32::INFINITY];

#[track_caller]
fn assert_names<T>(result: Result<T, Error>, causes: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(causes.iter().all(|cause| message.contains(cause)), "{message}");
}

#[test]
fn unequal_lengths() {
    let (circles, rects) = (Circles::from_iter([circle(0.0, 0.0, 1.0); 2]), Rects::from_iter([UNIT; 3]));
    let (mut flags, mut pairs, mut impacts) = (vec![false; 5], vec![Pair::default()], vec![Impact::default()]);
    assert_names(batch_intersect(&circles, &rects, &mut flags), &["2 circles", "3 rectangles", "RectIndex"]);
    assert_names(batch_intersect(&circles, &UNIT, &mut flags[..]), &["length 5", "2 rows"]);
    assert_names(batch_intersect(&circle(0.0, 0.0, 1.0), &rects, &mut flags[..1]), &["length 1", "3 rows"]);
    assert_names(batch_pairs(&Circles::from_iter([Circle::default()]), &rects, &mut pairs), &["1 circles", "3 rect"]);
    assert_names(
        batch_sweep(&circles, [&[0.0; 2], &[0.0; 7]], 1.0, &UNIT, &mut impacts),
        &["`vy` has length 7", "length 2"],
    );
    assert_eq!((flags, pairs.len(), impacts.len()), (vec![false; 5], 1, 1));
}

#[test]
fn ragged_columns() {
    assert_names(CircleSlices::new(&[0.0; 2], &[0.0; 2], &[1.0]), &["`radius` has length 1", "length 2"]);
    assert_names(CircleSlices::uniform(&[0.0; 2], &[0.0; 3], 1.0), &["`y` has length 3", "length 2"]);
    let [mut x, mut y, mut vx, mut vy] = [[0.0; 2]; 4];
    assert_names(Particles::new([&mut x, &mut y], [&mut vx, &mut vy], &[]), &["`radius` has length 0"]);
    assert_names(Particles::uniform([&mut x, &mut y], [&mut vx[..1], &mut vy], 1.0), &["`vx` has length 1"]);
    let [mut positions, mut velocities] = [[[0.0; 2]; 2]; 2];
    assert_names(InterleavedParticles::new(&mut positions, &mut velocities, &[1.0]), &["`radius` has length 1"]);
    assert_names(InterleavedParticles::uniform(&mut positions, &mut [], 1.0), &["`velocities` has length 0"]);
}

#[test]
fn an_index_refuses_bad_colliders_and_stays_as_it_was() {
    let (nan, runaway) = (edges(f32::NAN, 0.0, 1.0, 1.0), Collider::new(UNIT).with_velocity([f32::INFINITY, 0.0]));
    assert_names(RectIndex::new((0..20).map(|i| if i == 17 { nan } else { UNIT })), &["17", "NaN"]);
    assert_names(RectIndex::new([UNIT.into(), runaway]), &["collider 1", "velocity", "inf"]);
    NOT_AMOUNTS
        .iter()
        .for_each(|&reach| assert_names(RectIndex::with_reach([UNIT], reach), &["reach", &reach.to_string()]));

    let mut index = RectIndex::new([UNIT; 3]).unwrap();
    index.remove(1).unwrap();
    let before = index.clone();
    assert_names(index.insert(nan.rotated(0.0)), &["rectangle 1", "NaN"]);
    assert_names(index.set(0, runaway), &["velocity"]);
    assert_names(index.set_shape(2, nan), &["rectangle 2", "NaN"]);
    for id in [1, 99, u32::MAX] {
        assert_eq!(index.set(id, UNIT), Err(Error::UnknownId { id }));
        assert_eq!(index.set_shape(id, UNIT), Err(Error::UnknownId { id }));
        assert_names(index.remove(id), &[&id.to_string()]);
    }
    assert_eq!(index, before);
    assert_eq!(index.insert(UNIT), Ok(1));
}

#[test]
fn a_bad_step_moves_nothing() {
    let start = [spark([0.5, 2.0], [0.0, -9.0], 0.5)];
    let (mut particles, mut impacts, good) = (start, vec![Impact::default()], Response::new(0.5, 0.5));
    let mut step = |dt, target: Collider, response| batch_step(&mut particles, dt, &target, response, &mut impacts);
    for bad in NOT_AMOUNTS {
        assert_names(step(bad, UNIT.into(), good), &["dt", &bad.to_string()]);
        assert_names(batch_sweep(&Circles::new(), [&[], &[]], bad, &UNIT, &mut Vec::new()), &["dt"]);
        assert_names(step(1.0, UNIT.into(), Response::new(bad, 0.0)), &["restitution", &bad.to_string()]);
        assert_names(step(1.0, UNIT.into(), Response::new(0.0, bad)), &["friction"]);
        assert_names(step(1.0, UNIT.into(), good.with_rest_speed(bad)), &["rest speed"]);
    }
    for bad in [f32::NAN, f32::NEG_INFINITY] {
        assert_names(step(1.0, UNIT.into(), good.with_gravity([1.0, bad])), &["gravity", &bad.to_string()]);
    }
    assert_names(step(1.0, UNIT.into(), Response::new(1.5, 0.0)), &["restitution", "0..=1"]);
    assert_names(step(1.0, UNIT.into(), good.with_max_bounces(0)), &["bounce limit"]);
    assert_names(step(1.0, Collider::new(UNIT).with_velocity([0.0, f32::NAN]), good), &["velocity", "NaN"]);
    assert_eq!((particles, impacts.len()), (start, 1));
}

#[test]
fn what_is_past_the_limits_is_refused_at_once() {
    assert_names(RectIndex::new(std::iter::repeat(UNIT)), &[&MAX_RECTS.to_string()]);

    #[derive(Clone, Copy)]
    struct Nothing;

    impl Particle for Nothing {
        fn circle(&self) -> Circle {
            unreachable!()
        }

        fn velocity(&self) -> [f32; 2] {
            unreachable!()
        }

        fn set_motion(&mut self, _: [f32; 2], _: [f32; 2]) {}
    }

    #[cfg(target_pointer_width = "64")]
    assert_names(
        batch_step(&mut [Nothing; MAX_ROWS + 1], 1.0, &UNIT, Response::STOP, &mut ()),
        &["4294967296", "4294967295"],
    );
}

#[test]
fn a_bad_property_is_named_with_its_collider() {
    let plain = Collider::new(UNIT);
    let amounts = NOT_AMOUNTS.into_iter().flat_map(|bad| {
        let dressed = [plain.with_rounding(bad), plain.with_restitution(bad), plain.with_friction(bad)];
        dressed.into_iter().zip(["rounding", "restitution", "friction"]).map(move |(it, name)| (it, name, bad))
    });
    let others = [f32::NAN, f32::NEG_INFINITY].into_iter().flat_map(|bad| {
        let dressed = [
            plain.with_surface_speed(bad),
            plain.with_one_way([1.0, bad]),
            plain.with_spin(bad, [0.0; 2]),
            plain.with_spin(1.0, [bad, 0.0]),
        ];
        dressed.into_iter().zip(["surface speed", "one-way", "spin", "pivot"]).map(move |(it, name)| (it, name, bad))
    });
    let endless = Collider::new(edges(0.0, 0.0, f32::INFINITY, 1.0)).with_spin(2.0, [0.0; 2]);
    let mut index = RectIndex::new([UNIT; 3]).unwrap();
    for (bad, name, value) in
        amounts.chain(others).chain([(plain.with_one_way([0.0; 2]), "one-way", 0.0), (endless, "spin", 2.0)])
    {
        let value = &format!("value {value}");
        assert_names(RectIndex::new([plain, bad]), &[name, "collider 1", value]);
        assert_names(index.insert(bad), &[name, "collider 3", value]);
        assert_names(index.set_many([(0, plain.with_layers(4)), (2, bad)]), &[name, "collider 2", value]);
        assert_names(batch_pairs(&Circles::new(), &bad, &mut Vec::new()), &[name, "collider 0", value]);
        assert_names(batch_step(&mut [spark([0.0; 2], [0.0; 2], 1.0)], 1.0, &bad, Response::STOP, &mut ()), &[name]);
    }
    assert_eq!(index.set_many([(0, plain.with_layers(4)), (7, plain)]), Err(Error::UnknownId { id: 7 }));
    assert_eq!(index, RectIndex::new([UNIT; 3]).unwrap());
}

#[test]
fn advance_moves_everything_or_nothing() {
    let movers = [1.0, 3e38, 2.0].map(|speed| Collider::new(UNIT).with_velocity([speed, 0.0]));
    let mut index = RectIndex::new(movers).unwrap();
    assert_names(index.advance(2.0), &["collider 1", "range of f32"]);
    NOT_AMOUNTS.iter().for_each(|&dt| assert_names(index.advance(dt), &["dt"]));
    assert_eq!(index, RectIndex::new(movers).unwrap());
}

#[test]
fn a_nan_gap_is_refused_and_an_empty_level_gives_nothing() {
    let (ball, empty) = (circle(0.0, 0.0, 1.0), RectIndex::default());
    let (mut contacts, mut impacts) = (vec![Contact::default()], vec![Impact::default()]);
    assert_names(batch_nearest(&ball, f32::NAN, &UNIT, &mut contacts), &["max_gap", "NaN"]);
    assert_eq!(contacts.len(), 1);
    batch_nearest(&ball, f32::INFINITY, &empty, &mut contacts).unwrap();
    batch_sweep_all(&ball, [&[9.0], &[0.0]], 1.0, &empty, &mut impacts).unwrap();
    assert!(contacts.is_empty() && impacts.is_empty());
}
