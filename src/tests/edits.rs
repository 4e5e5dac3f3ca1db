//! After any run of edits the index is valid, and answers as a fresh one does.

use super::common::brute_force::{Expected, assert_same};
use super::common::random::Random;
use super::common::scenes::{DT, KINDS, Kind, Scene};
use super::common::{index, plus, shifted};
use crate::{Backend, Collider, RectIndex, Response};

/// One of the colliders of a level, or of the `spares`, changed a little.
fn variant(level: &RectIndex, id: u32, spares: &[Collider], random: &mut Random) -> Collider {
    let old = level.get(id).filter(|_| !random.one_in(6)).unwrap_or(random.pick(spares));
    let by = random.pick(&[[0.0; 2], [16.0, 0.0], [0.0, -32.0], [0.3, 0.1], [900.0, 0.0]]);
    let triangle = old.corners().map(|corners| Collider::triangle(corners.map(|corner| plus(corner, by))));
    let moved = Collider { core: triangle.unwrap_or(shifted(old.shape(), by).into()).core, ..old };
    match random.below(12) {
        0 => moved.with_layers(random.below(16) as u32),
        1 => moved.with_velocity(random.point(-90.0, 90.0)),
        2 => moved.with_velocity([0.0; 2]),
        _ => moved,
    }
}

fn edit(level: &mut RectIndex, spares: &[Collider], random: &mut Random) {
    let ids = Vec::from_iter(level.iter().map(|(id, _)| id));
    let id = random.pick(&ids);
    match random.below(100) {
        0 => level.rebuild().unwrap(),
        1..4 => {
            let (count, mut expected) =
                (random.pick(&[2, 30, ids.len() * 2]), std::collections::BTreeMap::from_iter(level.iter()));
            let changes = Vec::from_iter((0..count).map(|_| {
                let id = random.pick(&ids);
                (id, variant(level, id, spares, random))
            }));
            expected.extend(changes.iter().copied());
            level.set_many(changes).unwrap();
            assert!(level.iter().eq(expected));
        }
        4..20 => level.advance(random.pick(&[0.0, DT, DT, 0.3])).unwrap(),
        20..45 => _ = level.remove(id).unwrap(),
        45..70 => _ = level.insert(variant(level, id, spares, random)).unwrap(),
        _ => level.set(id, variant(level, id, spares, random)).unwrap(),
    }
}

#[test]
fn seeded_runs_of_every_edit() {
    for (seed, kind) in (500..).zip(KINDS.into_iter().chain([Kind::Tiles; 3]).chain([Kind::Scatter; 2])) {
        let (random, scene) = (&mut Random::new(seed), Scene::new(kind, 150, 120, seed).with_outliers(seed));
        let spares = [kind, kind, Kind::Planks, Kind::EndlessWalls].map(|kind| Scene::new(kind, 30, 0, seed));
        let halves = Scene::new(kind, 15, 0, seed).cut_in_two();
        let spares = Vec::from_iter(
            spares.into_iter().chain([halves]).flat_map(|spares| spares.dressed(seed).with_spinners(2, 5.0).colliders),
        );
        let mut level = index(&scene.colliders);
        for number in 0..600 {
            edit(&mut level, &spares, random);
            if number % 10 == 0 {
                level.validate();
            }
            if number % 150 == 30 {
                let (backend, label) =
                    (random.pick(&Vec::from_iter(Backend::available())), format!("{kind:?}, edit {number}"));
                let seen = |_| level.iter().filter(|(_, collider)| collider.layers() & 5 != 0);
                Expected::new(&scene.swarm, DT, seen).check(backend, &scene.swarm, &level.on_layers(5), &label);

                // A free id is an unseen collider in the fresh index, so that the others keep theirs.
                let slots = 0..=level.iter().last().unwrap().0;
                let fresh = index(slots.map(|id| level.get(id).unwrap_or(Collider::default().with_layers(0))));
                let [(edited, impacts), (unedited, expected)] = [&level, &fresh].map(|level| {
                    let (mut swarm, falling) =
                        (scene.swarm.clone(), Response::new(0.5, 0.2).with_gravity([0.0, -900.0]));
                    let impacts = swarm.step_on(backend, 0.1, &level.on_layers(u32::MAX), falling);
                    (swarm.motion_bits(), impacts)
                });
                assert_same(&impacts, &expected, &label);
                assert_same(&edited, &unedited, &label);
            }
        }
    }
}
