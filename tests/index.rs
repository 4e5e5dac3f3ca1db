//! The index equals brute force: on every kind of level, at any reach, and after edits.

mod common;

use circle_rect::*;
use common::brute_force::{Expected, assert_same};
use common::random::Random;
use common::scenes::{DT, KINDS, Kind, Scene};
use common::swarm::{Swarm, spark};
use common::{circle, edges, shifted};

fn rects_touching(case: Circle, target: &impl Target) -> Vec<u32> {
    let mut pairs = Vec::new();
    batch_pairs(&case, target, &mut pairs).unwrap();
    pairs.iter().map(|pair| pair.rect).collect()
}

#[test]
fn every_kind_of_level_at_any_reach() {
    for (kind, rects) in KINDS.into_iter().flat_map(|kind| [(kind, 7), (kind, 600)]) {
        let scene = Scene::new(kind, rects, 1300, 10).with_outliers(11);
        let unhinted = RectIndex::new(&scene.colliders).unwrap();
        let expected = Expected::new(&scene.swarm, DT, |_| (0..).zip(scene.colliders.iter().copied()));
        assert!(expected.contacts.len() > 100);
        for index in [0.0, 1.0, 2.5, 40.0, 1e30].map(|reach| scene.index(reach)).iter().chain([&unhinted]) {
            Backend::available()
                .for_each(|backend| expected.check(backend, &scene.swarm, index, &format!("{kind:?}, {index:?}")));
        }
    }
}

#[test]
fn round_one_way_moving_and_spinning_colliders() {
    for (seed, kind) in (200..).zip(KINDS) {
        let scene = Scene::new(kind, 60, 300, seed)
            .dressed(seed)
            .with_movers(9, 300.0)
            .with_spinners(5, 20.0)
            .with_outliers(seed);
        let level = RectIndex::new(&scene.colliders).unwrap();
        let expected = Expected::new(&scene.swarm, DT, |_| level.iter());
        Backend::available().for_each(|backend| expected.check(backend, &scene.swarm, &level, &format!("{kind:?}")));
    }
}

/// Long rays hop from window to window. Half of them here run along the lines of the lattice, or through its corners.
#[test]
fn long_rays_through_tiles() {
    for (seed, scale, origin) in [(18, [1.0; 2], [0.0; 2]), (19, [0.37, 0.11], [-900.0, 1234.5])] {
        let mut scene = Scene::new(Kind::Tiles, 500, 2000, seed).hastened(10.0);
        let Swarm { x, y, vx, vy, radius } = &mut scene.swarm;
        for row in (0..2000).step_by(2) {
            for column in [&mut *x, y, vx, vy] {
                column[row] = (column[row] / 8.0).round() * 8.0;
            }
            (vx[row], radius[row]) = ([vx[row], 0.0, vy[row]][row / 2 % 3], [0.0, 0.0, 4.0, 8.0][row / 6 % 4]);
        }
        let scene = scene.stretched(scale, origin);
        let level = RectIndex::new(&scene.colliders).unwrap();
        let expected = Expected::new(&scene.swarm, 1.0, |_| level.iter());
        Backend::available().for_each(|backend| expected.check(backend, &scene.swarm, &level, "rays"));
    }
}

/// Radii are within a few ulps of touching and paths end there, so any margin that the index lacks shows.
#[test]
fn borderline_pairs_at_every_magnitude() {
    let random = &mut Random::new(12);
    for _ in 0..120 {
        let size = random.scale(1e-18, 1e14);
        let offset = random.pick(&[0.0, 1e2, 1e4, 1e6]) * size.min(1e11);
        let offset = random.vector(offset);
        let place =
            |random: &mut Random| shifted(shifted(random.shape(size), random.point(-9.0 * size, 9.0 * size)), offset);
        let shapes: Vec<_> = (0..40).map(|_| place(random)).collect();
        let reach = size * random.scale(0.01, 2.0);
        let borderline = |_| {
            let (shape, away) = (random.pick(&shapes), place(random).bounds().center());
            let radius = random.pick(&[reach, reach, 0.0, reach * 3.0]);
            let Some(Contact { normal, point, .. }) = Circle::new(away, 1e18).contact(&shape) else { unreachable!() };
            let travel = random.pick(&[0.0, reach, 1e3 * size]);
            let gap = (radius + travel) * (1.0 + random.range(-3e-7, 3e-7));
            spark([0, 1].map(|k| point[k] + normal[k] * gap), normal.map(|part| -part * travel), radius)
        };
        let swarm: Swarm = (0..300).map(borderline).collect();
        let index = RectIndex::with_reach(&shapes, reach).unwrap();
        Expected::new(&swarm, 1.0, |_| index.iter()).check(Backend::detect(), &swarm, &index, &format!("size {size}"));
    }
}

#[test]
fn random_edits_keep_ids_and_answers() {
    for (seed, kind) in (20..).zip(KINDS) {
        let (random, scene) = (&mut Random::new(seed), Scene::new(kind, 300, 300, seed).with_outliers(seed));
        let spares = [kind, kind, Kind::Planks, Kind::EndlessWalls, Kind::TwoScales]
            .map(|kind| Scene::new(kind, 40, 0, 1).colliders)
            .concat();
        let mut model: Vec<_> = scene.colliders.iter().copied().map(Some).collect();
        let mut index = RectIndex::new(&scene.colliders).unwrap();
        for edit in 0..1500 {
            let (id, new) =
                (random.below(model.len()) as u32, random.pick(&spares).with_layers(random.below(4) as u32));
            match (model[id as usize], random.below(4)) {
                (None, _) | (_, 0) => {
                    let id = index.insert(new).unwrap() as usize;
                    assert_eq!(id == model.len(), model.iter().all(Option::is_some), "free ids are used first");
                    model.resize(model.len().max(id + 1), None);
                    assert_eq!(model[id].replace(new), None);
                }
                (Some(old), 1) => {
                    let moved = shifted(old.shape(), random.point(-20.0, 20.0));
                    index.set_shape(id, moved).unwrap();
                    model[id as usize] = Some(Collider::new(moved).with_layers(old.layers()));
                }
                (Some(_), 2) if random.one_in(2) => {
                    index.set(id, new).unwrap();
                    model[id as usize] = Some(new);
                }
                (Some(_), _) => assert_eq!(index.remove(id).ok(), model[id as usize].take()),
            }
            if edit % 250 == 20 {
                let live = || (0..).zip(&model).filter_map(|(id, collider)| Some((id, (*collider)?)));
                assert!(index.iter().eq(live()) && index.len() == live().count());
                let (backend, label) =
                    (random.pick(&Vec::from_iter(Backend::available())), format!("{kind:?}, edit {edit}"));
                Expected::new(&scene.swarm, DT, |_| live()).check(backend, &scene.swarm, &index, &label);
                let on_layer = |_| live().filter(|(_, collider)| collider.layers() & 2 != 0);
                Expected::new(&scene.swarm, DT, on_layer).check(backend, &scene.swarm, &index.on_layers(2), &label);
            }
        }
    }
}

#[test]
fn a_level_grows_from_nothing_and_empties_again() {
    let (scene, mut index) = (Scene::new(Kind::Rotated, 400, 200, 13).with_outliers(13), RectIndex::default());
    let check = |index: &RectIndex| {
        Expected::new(&scene.swarm, DT, |_| index.iter()).check(Backend::detect(), &scene.swarm, index, "")
    };
    for _ in 0..2 {
        for (count, collider) in scene.colliders.iter().enumerate() {
            if count < 12 || count % 50 == 0 {
                check(&index);
            }
            index.insert(collider).unwrap();
        }
        for id in 0..400 {
            index.remove(id).unwrap();
            if !(12..388).contains(&id) || id % 50 == 0 {
                check(&index);
            }
        }
        assert!(index.is_empty());
    }
}

#[test]
fn moving_colliders_equal_the_earliest_of_each_alone() {
    for (movers, speed, particles) in
        [(1, 9e3, 900), (20, 50.0, 900), (20, 300.0, 900), (300, 1e3, 900), (300, 1e5, 9), (20, 300.0, 9)]
    {
        let Scene { colliders, swarm, .. } =
            Scene::new(Kind::Rotated, 300, particles, 14).with_outliers(14).with_movers(movers, speed);
        let (mut all, mut impacts) = (Vec::new(), Vec::new());
        for (rect, collider) in (0..).zip(&colliders) {
            batch_sweep(&swarm.circles(), swarm.velocity(), 0.1, collider, &mut impacts).unwrap();
            all.extend(impacts.iter().map(|&impact| Impact { rect, ..impact }));
        }
        all.sort_by_key(|impact| (impact.circle, impact.speed == 0.0, impact.time.to_bits()));
        all.dedup_by_key(|impact| impact.circle);
        // Edits give the velocities, as well as the constructor.
        let mut edited = RectIndex::new(colliders.iter().map(|collider| collider.with_velocity([1.0, 0.0]))).unwrap();
        (0..).zip(&colliders).for_each(|(id, collider)| edited.set(id, collider).unwrap());
        for (backend, index) in
            Backend::available().cycle().zip([&edited, &RectIndex::new(&colliders).unwrap(), &edited])
        {
            backend.sweep(&swarm.circles(), swarm.velocity(), 0.1, index, &mut impacts).unwrap();
            assert_same(&impacts, &all, backend.name());
        }
    }
}

#[test]
fn a_pair_that_spans_cells_comes_once_at_any_radius() {
    let specks = (0..500).map(|i| Rect::from_xywh(10.0 + i as f32, 10.0, 0.5, 0.5));
    let index = RectIndex::with_reach(specks.chain([edges(-3.0, -3.0, 3.0, 3.0)]), 0.1).unwrap();
    assert_eq!(rects_touching(circle(0.0, 0.0, 1.5), &index), [500]);
    assert_eq!(rects_touching(circle(0.0, 0.0, 1e4), &index), Vec::from_iter(0..501));
}

#[test]
fn layers_survive_a_move_and_the_plain_index_ignores_them() {
    let square = edges(0.0, 0.0, 2.0, 2.0);
    let layered = [
        Collider::new(square).with_layers(1),
        Collider::new(square.rotated(0.5)).with_layers(2),
        Collider::new(square).with_layers(0),
    ];
    let mut index = RectIndex::new(layered.map(|collider| collider.with_velocity([1.0, 2.0]))).unwrap();
    assert_eq!(rects_touching(circle(1.0, 1.0, 0.1), &index.on_layers(2)), [1]);
    assert_eq!(rects_touching(circle(1.0, 1.0, 0.1), &index), [0, 1, 2]);
    let far = edges(5000.0, 0.0, 5002.0, 2.0);
    index.set_shape(0, far).unwrap();
    assert_eq!(index.get(0), Some(Collider::new(far).with_layers(1).with_velocity([1.0, 2.0])));
    assert_eq!(rects_touching(circle(5001.0, 1.0, 0.1), &index.on_layers(1)), [0]);
}

/// Looking at every pair would take ten billion tests.
#[test]
fn a_hundred_thousand_identical_rectangles_and_circles() {
    let (index, case) = (RectIndex::new(vec![edges(0.0, 0.0, 1.0, 1.0); 100_000]).unwrap(), circle(0.5, 0.5, 0.1));
    let mut hits = HitMask::new();
    batch_intersect(&Circles::from_iter(vec![case; 100_000]), &index, &mut hits).unwrap();
    assert_eq!(hits.count(), 100_000);
    assert_eq!(rects_touching(case, &index), Vec::from_iter(0..100_000));
}
