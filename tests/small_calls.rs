//! A call of a few circles takes shorter ways than a large one, and gives the same records and the same errors.

mod common;

use circle_rect::*;
use common::brute_force::{Expected, assert_same};
use common::designs::Design;
use common::random::Random;
use common::scenes::{DT, KINDS, Kind, Scene};
use common::swarm::{Swarm, spark};
use common::{circle, edges, shifted};

/// Cuts a swarm into calls of one to six circles, which is on both sides of where the stages take over.
fn in_small_calls(swarm: &Swarm) -> impl Iterator<Item = Swarm> {
    let mut sparks = swarm.sparks();
    (1..=6).cycle().map(move |len| Swarm::from_iter(sparks.by_ref().take(len))).take_while(|few| few.len() > 0)
}

/// Compares each small call with brute force over the `colliders`, and returns how many records there were.
#[track_caller]
fn check(swarm: &Swarm, dt: f32, target: &impl Target, colliders: &[(u32, Collider)], label: &str) -> usize {
    let check_call = |few: Swarm| {
        let expected = Expected::new(&few, dt, |_| colliders.iter().copied());
        Backend::available().for_each(|backend| expected.check(backend, &few, target, label));
        expected.contacts.len() + expected.all_impacts.len()
    };
    in_small_calls(swarm).map(check_call).sum()
}

#[track_caller]
fn check_level(swarm: &Swarm, dt: f32, level: &RectIndex, label: &str) -> usize {
    check(swarm, dt, level, &Vec::from_iter(level.iter()), label)
}

#[test]
fn every_kind_of_level_at_any_reach_radius_and_speed() {
    for (kind, rects) in KINDS.into_iter().flat_map(|kind| [(kind, 7), (kind, 400)]) {
        let mut scene = Scene::new(kind, rects, 120, 501).with_outliers(502);
        // Some circles are within the reach of the grids, some a little past it, and some need the tree.
        scene.swarm.radius.iter_mut().zip([1.0, 4.0, 0.0, 12.0, 60.0].iter().cycle()).for_each(|(r, by)| *r *= by);
        for (reach, dt) in [(0.0, DT), (2.5, DT), (2.5, 1.0), (40.0, 10.0 * DT)] {
            let label = format!("{kind:?}, {rects} rectangles, reach {reach}, dt {dt}");
            assert!(check_level(&scene.swarm, dt, &scene.index(reach), &label) > 10, "{label}");
        }
    }
}

#[test]
fn round_one_way_moving_and_spinning_colliders_on_several_layers() {
    for (seed, kind) in (510..).zip(KINDS) {
        let Scene { colliders, swarm, .. } =
            Scene::new(kind, 60, 100, seed).dressed(seed).with_movers(9, 900.0).with_spinners(5, 20.0);
        let layered = colliders.iter().zip([1, 2, 3, 4, 8, 16, 32].iter().cycle());
        let level = RectIndex::new(layered.map(|(collider, &layers)| collider.with_layers(layers))).unwrap();
        for dt in [DT, 0.5] {
            assert!(check_level(&swarm, dt, &level, &format!("{kind:?}")) > 0);
            for mask in [2, 33] {
                let seen = Vec::from_iter(level.iter().filter(|(_, collider)| collider.layers() & mask != 0));
                check(&swarm, dt, &level.on_layers(mask), &seen, &format!("{kind:?}, mask {mask}"));
            }
        }
    }
}

#[test]
fn hostile_levels_and_circles() {
    let random = &mut Random::new(520);
    for round in 0..300 {
        let (level, swarm) = (random.hostile_level(round % 40), random.hostile_swarm(21));
        let (dt, reach) = (random.pick(&[0.0, 1e-30, 1.0, 1.0, 1e30]), random.pick(&[0.0, 1.0, 1e30]));
        let level = RectIndex::with_reach(level.iter().map(|(_, collider)| collider), reach).unwrap();
        check_level(&swarm, dt, &level, &format!("round {round}"));
    }
}

#[test]
fn a_level_that_is_edited_between_the_calls() {
    let Scene { colliders, swarm, side } = Scene::new(Kind::Scatter, 200, 60, 530);
    let (mut level, random) = (RectIndex::new(colliders).unwrap(), &mut Random::new(531));
    for round in 0..8 {
        for (id, collider) in Vec::from_iter(level.iter()) {
            match random.below(8) {
                0 => _ = level.remove(id).unwrap(),
                1 => level.set_shape(id, shifted(collider.shape(), random.point(-0.2 * side, 0.2 * side))).unwrap(),
                2 => _ = level.insert(shifted(collider.shape(), random.point(-9.0, 9.0))).unwrap(),
                _ => {}
            }
        }
        assert!(check_level(&swarm, 0.3, &level, &format!("round {round}")) > 0);
    }
}

#[test]
fn seams_are_joined_as_in_a_large_call() {
    let Scene { colliders, mut swarm, .. } = Design::Furnished.scene(600, 600, 540);
    let (level, mut all, mut contacts) = (RectIndex::new(colliders).unwrap(), Vec::new(), Vec::new());
    swarm.radius.fill(9.0);
    batch_contacts(&swarm.circles(), &level.without_seams(), &mut all).unwrap();
    let (mut joined, mut first) = (Vec::new(), 0);
    for few in in_small_calls(&swarm) {
        batch_contacts(&few.circles(), &level.without_seams(), &mut contacts).unwrap();
        joined.extend(contacts.iter().map(|&contact| Contact { circle: first + contact.circle, ..contact }));
        first += few.len() as u32;
    }
    batch_contacts(&swarm.circles(), &level, &mut contacts).unwrap();
    assert!(all.len() < contacts.len());
    assert_same(&joined, &all, "seams");
}

#[test]
fn bad_input_gets_the_same_errors_at_every_size() {
    let unit = edges(0.0, 0.0, 1.0, 1.0);
    let (level, bad) = (RectIndex::new([unit; 9]).unwrap(), Collider::new(unit).with_rounding(f32::NAN));
    let errors = |len: usize| {
        let swarm = Swarm::from_iter(vec![spark([0.5; 2], [1.0; 2], 1.0); len]);
        let (circles, velocity, longer) = (swarm.circles(), swarm.velocity(), vec![0.0; len + 1]);
        let (rects, mut flags) = (Rects::from_iter(vec![unit; len + 1]), vec![false; len + 2]);
        let (mut pairs, mut contacts, mut impacts) =
            (vec![Pair::default()], vec![Contact::default()], vec![Impact::default()]);
        let results = [
            batch_intersect(&circles, &rects, &mut flags),
            batch_intersect(&circles, &unit, &mut flags[..]),
            batch_intersect(&circles, &level, &mut flags[..]),
            batch_intersect(&circle(0.5, 0.5, 1.0), &rects, &mut flags[..]),
            batch_intersect(&circles, &bad, &mut flags),
            batch_pairs(&circles, &rects, &mut pairs),
            batch_pairs(&circles, &bad, &mut pairs),
            batch_contacts(&circles, &bad, &mut contacts),
            batch_nearest(&circles, f32::NAN, &level, &mut contacts),
            batch_sweep(&circles, velocity, -1.0, &level, &mut impacts),
            batch_sweep(&circles, [&swarm.vx, &longer], 1.0, &level, &mut impacts),
            batch_sweep_all(&circles, velocity, f32::INFINITY, &level, &mut impacts),
            batch_sweep_all(&circles, [&longer, &swarm.vy], 1.0, &level, &mut impacts),
        ];
        assert!(flags == vec![false; len + 2] && [pairs.len(), contacts.len(), impacts.len()] == [1; 3], "{len} rows");
        // The lengths that a message names are all that may differ.
        results.map(|result| result.unwrap_err().to_string().replace(|letter: char| letter.is_ascii_digit(), ""))
    };
    let of_a_large_call = errors(5000);
    for len in [0, 1, 4, 5, 8, 64, 65] {
        assert_eq!(errors(len), of_a_large_call, "{len} rows");
    }
}
