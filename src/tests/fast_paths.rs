//! The fast paths give the bits of the general one.

use core::ops::Range;

use super::common::arena::{Arena, Furniture};
use super::common::brute_force::{Expected, assert_same, assert_same_step};
use super::common::designs::Design;
use super::common::options::{Listed, Options};
use super::common::random::Random;
use super::common::scenes::{DT, KINDS, Kind, Scene, TILE};
use super::common::swarm::{Spark, Swarm};
use super::common::{edges, index, plus, shifted, turned};
use crate::index::{self, Level};
use crate::pipeline::runs;
use crate::shapes::Radii;
use crate::step::{Columns, Lists, Motions, Settings, StepKernel};
use crate::{Backend, Collider, Rect, RectIndex, Response};

/// Every setting is drawn at random. Gravity is mostly along an axis, where particles settle.
fn any_response(random: &mut Random) -> Response {
    let (response, slant) = (random.response(), random.angle());
    let gravity = match (response.gravity(), random.below(6)) {
        ([_, pull], 0) => [pull, 0.0],
        ([_, pull], 1) => [0.0, -pull],
        (gravity, 2 | 3) => turned(gravity, slant),
        (gravity, _) => gravity,
    };
    if random.one_in(8) { Response::STOP } else { response }.with_gravity(gravity)
}

fn step_generally(swarm: &mut Swarm, level: &RectIndex, layers: u32, response: Response) -> Listed {
    let settings = &Settings { fast_paths: false, ..Settings::new(DT, response) };
    let mut listed = Listed::default();
    let rows = swarm.len();
    index::Scene::with(&Level::Index { index: level, layers: Some(layers) }, DT, rows, |scene| {
        let Swarm { x, y, vx, vy, radius } = swarm;
        let particles = &mut |step: crate::step::EachRun<'_>| {
            step(&mut Columns { motions: Motions::Split([x, y, vx, vy]), radii: Radii::Each(radius) });
        };
        let lists =
            Lists { impacts: Some(&mut listed.impacts), impulses: Some(&mut listed.impulses), layers: u32::MAX };
        Backend::detect()
            .dispatch(StepKernel { particles, first: 0, rows, scene, settings, sleep: None, lists })
            .unwrap();
    });
    listed
}

/// Runs some responses for long enough that many particles settle, on the backends in turn.
fn compare(start: &Swarm, level: &RectIndex, layers: u32, label: &str) {
    let mut backends = Backend::available().cycle();
    let random =
        &mut Random::new(label.bytes().fold(start.len() as u64, |seed, byte| seed.rotate_left(7) ^ u64::from(byte)));
    for response in [(); 6].map(|()| any_response(random)) {
        let (mut swarm, mut level) = (start.clone(), level.clone());
        for frame in 0..90 {
            if frame % 18 < 2 {
                let ([start, mut general, mut silent, mut weighed], backend) =
                    ([(); 4].map(|()| swarm.clone()), backends.next().unwrap());
                let label = format!("{label}, {response:?}, frame {frame}, {backend:?}");
                let expected = step_generally(&mut general, &level, layers, response);
                let impacts = swarm.step_on(backend, DT, &level.on_layers(layers), response);
                assert_same_step(&start, (&swarm, &impacts), (&general, &expected.impacts), &label);
                let options = Options { backend, lists_impacts: false, ..Options::new(DT, response) };
                let impulses = options.step(&mut weighed, &level.on_layers(layers), None).impulses;
                assert_same(&impulses, &expected.impulses, &label);
                backend.step(&mut silent.particles(), DT, &level.on_layers(layers), response, &mut ()).unwrap();
                assert_same(&silent.motion_bits(), &general.motion_bits(), &label);
            } else {
                swarm.step(DT, &level.on_layers(layers), response);
            }
            level.advance(DT).unwrap();
        }
    }
}

fn compare_scene(scene: Scene, label: &str) {
    compare(&scene.swarm, &index(&scene.colliders), u32::MAX, label);
}

fn tiles(seed: u64) -> Scene {
    Scene::new(Kind::Tiles, 400, 900, seed).hastened(5.0)
}

#[test]
fn on_every_kind_of_level_with_bad_particles_among_the_good() {
    for (seed, kind) in (300..).zip(KINDS).filter(|&(_, kind)| kind != Kind::Identical) {
        compare_scene(Scene::new(kind, 150, 700, seed).hastened(3.0).with_outliers(seed), &format!("{kind:?}"));
    }
}

#[test]
fn in_the_levels_of_designers() {
    for (seed, design) in (380..).zip(Design::ALL) {
        compare_scene(design.scene(600, 900, seed).hastened(5.0), design.name());
    }
}

#[test]
fn in_the_levels_of_designers_after_edits() {
    for (seed, design) in (390..).zip(Design::ALL) {
        let (Scene { colliders, swarm, .. }, random) =
            (design.scene(600, 700, seed).hastened(5.0), &mut Random::new(seed));
        let mut level = index(&colliders);
        for _ in 0..colliders.len().div_ceil(4) {
            let id = random.below(colliders.len()) as u32;
            let by = [(); 2].map(|()| random.pick(&[-TILE, 0.0, 0.0, TILE, 5.5]));
            match level.get(id) {
                None => _ = level.insert(random.pick(&colliders)).unwrap(),
                Some(_) if random.one_in(2) => _ = level.remove(id).unwrap(),
                Some(old) => level.set_shape(id, shifted(old.shape(), by)).unwrap(),
            }
        }
        level.validate();
        compare(&swarm, &level, u32::MAX, &format!("edited {design:?}"));
    }
}

/// Of three colliders that tie, one is a run, whose name is not the id of the tile that is hit.
#[test]
fn where_copies_of_a_tile_lie_on_two_layers() {
    let tile = |x, y, layers| Collider::new(Rect::from_xywh(x, y, 1.0, 9.0)).with_layers(layers);
    let level = index([
        tile(384.0, 710.0, 1),
        tile(384.0, 719.0, 1),
        tile(384.0, 710.0, 1),
        tile(390.0, 764.0, 2),
        tile(382.0, 746.0, 2),
        tile(384.0, 710.0, 2),
        tile(387.0, 755.0, 2),
    ]);
    let start =
        Swarm::from_iter([Spark { position: [383.941_44, 718.0444], velocity: [28.2, -28.8], radius: 0.0 }; 20]);
    for backend in Backend::available() {
        let impacts = start.clone().step_on(backend, 0.1, &level, Response::new(0.0, 0.0).with_gravity([0.0, -10.0]));
        assert_eq!(Vec::from_iter(impacts.iter().map(|impact| impact.rect)), [0; 20]);
    }

    let (mut scene, random) = (tiles(398), &mut Random::new(398));
    let copies = Vec::from_iter(scene.colliders.iter().flat_map(|tile| [*tile; 2]).filter(|_| !random.one_in(3)));
    scene.colliders.extend(copies.iter().map(|tile| tile.with_layers(1 << random.below(3))));
    scene.colliders.reverse();
    compare_scene(scene.with_surfaces(398), "copies");
}

/// Of the colliders that a stopped particle starts in, the one with the lowest id is reported, be that in a run or not.
#[test]
fn where_a_particle_is_trapped_in_a_run_and_in_a_crate() {
    let floor = Vec::from_iter((0..8).map(|tile| Rect::from_xywh(tile as f32 * TILE, 0.0, TILE, TILE)));
    let sunk_crate = [edges(40.0, 10.0, 46.0, 20.0)];
    let start = Swarm::from_iter([Spark { position: [39.8, 16.2], velocity: [5.0, 0.0], radius: 0.5 }; 20]);
    for (level, lowest) in [(index(floor.iter().chain(&sunk_crate)), 2), (index(sunk_crate.iter().chain(&floor)), 0)] {
        for backend in Backend::available() {
            let impacts = start.clone().step_on(backend, DT, &level, Response::STOP);
            assert_eq!(Vec::from_iter(impacts.iter().map(|impact| impact.rect)), [lowest; 20]);
        }
    }
}

/// Every collider ahead then ties at the time 0, whichever the tree proposes first.
#[test]
fn at_speeds_at_which_times_underflow() {
    let Scene { colliders, swarm, .. } = tiles(399).stretched([1e-10; 2], [0.0; 2]).hastened(1e30).hastened(1e15);
    let (level, response) = (index(colliders), Response::new(0.5, 0.0).with_max_bounces(1));
    let (mut fast, mut general) = (swarm.clone(), swarm.clone());
    let expected = step_generally(&mut general, &level, u32::MAX, response).impacts;
    let impacts = fast.step(DT, &level, response);
    assert_same_step(&swarm, (&fast, &impacts), (&general, &expected), "underflow");

    let alone = swarm.sparks().flat_map(|spark| Swarm::from_iter([spark]).step(DT, &level, response));
    assert!(alone.map(|impact| impact.rect).eq(expected.iter().map(|impact| impact.rect)));
    Expected::new(&swarm, DT, |_| level.iter()).check(Backend::detect(), &swarm, &level, "underflow");
}

/// A lookup far from every collider may find the cell of another page, whose runs seem endless.
#[test]
fn far_from_a_level_along_its_floors_and_walls() {
    let room = |origin: [f32; 2]| {
        let tile = move |i: u8, j: u8| Rect::from_xywh(origin[0] + f32::from(i), origin[1] + f32::from(j), 1.0, 1.0);
        let thick = move |i: u8| Rect::from_xywh(origin[0] + f32::from(i), origin[1] - 60.0, 1.0, 40.0);
        (0..12).flat_map(move |at| [tile(at, 0), tile(0, at + 1), thick(at)])
    };
    let random = &mut Random::new(397);
    for level in [index(room([0.0; 2])), index(room([0.0; 2]).chain(room([3e3, -9e3])))] {
        let particle = |number: u16| {
            let (far, near) = (f32::from(number / 2) * 16.0 - 262_144.0, random.range(-62.0, 4.0));
            let position = if number.is_multiple_of(2) {
                [far + random.range(0.0, 12.0), near]
            } else {
                [near / 9.0 + 4.0, far + 5.0]
            };
            Spark { position, velocity: random.vector(120.0), radius: 0.1 }
        };
        let start: Swarm = (0..u16::MAX).map(particle).collect();
        let (mut fast, mut general, response) = (start.clone(), start.clone(), Response::new(1.0, 0.0));
        let expected = step_generally(&mut general, &level, u32::MAX, response).impacts;
        let impacts = fast.step(DT, &level, response);
        assert_same_step(&start, (&fast, &impacts), (&general, &expected), "far away");
    }
}

#[test]
fn in_arenas_with_every_feature() {
    for seed in 0..12 {
        let Arena { level, swarm, .. } =
            Arena::new(seed, [Furniture::BumpersAndBelts, Furniture::Movers][seed as usize % 2], 300);
        compare(&swarm, &level, u32::MAX, &format!("arena {seed}"));
    }
}

#[test]
fn in_the_corners_of_tiles_with_few_bounces_and_signed_zeros() {
    let random = &mut Random::new(311);
    let tile = |i: i16, j: i16| Rect::from_xywh(f32::from(i) * TILE, f32::from(j) * TILE, TILE, TILE);
    let level = index((-4..4).map(|i| tile(i, -1)).chain((0..8).flat_map(|j| [tile(-2, j), tile(1, j)])));
    let particle = |_| {
        let velocity = [(); 2].map(|()| random.pick(&[0.0, -0.0, -0.0, -600.0, 600.0, 2e3]));
        let position = [random.pick(&[-0.0, -0.0, -14.0, 14.0, 5.0]), random.pick(&[1.0, 1.000_001_4, 2.0, 4.0])];
        Spark { position, velocity, radius: 1.0 }
    };
    let swarm: Swarm = (0..1500).map(particle).collect();
    (0..6).for_each(|round| compare(&swarm, &level, u32::MAX, &format!("corners {round}")));
}

#[test]
fn on_hostile_floats() {
    let random = &mut Random::new(310);
    for round in 0..400 {
        let (level, start) = (random.hostile_level(round % 40), random.hostile_swarm(100));
        let (mut general, response) = (start.clone(), random.hostile_response());
        let expected = step_generally(&mut general, &level, u32::MAX, response).impacts;
        for backend in Backend::available() {
            let (mut swarm, label) = (start.clone(), format!("round {round}, {backend:?}, {response:?}"));
            let impacts = swarm.step_on(backend, DT, &level, response);
            assert_same_step(&start, (&swarm, &impacts), (&general, &expected), &label);
        }
    }
}

#[test]
fn on_tiles_of_any_size_shape_and_origin() {
    let lattices = [
        ([1.0, 1.0], [-160.0, -160.0]),
        ([0.043, 0.043], [0.3, -7.7]),
        ([3.0, 0.7], [5e4, -3e5]),
        ([1e-9, 1e-9], [0.0; 2]),
    ];
    for (seed, (scale, origin)) in (320..).zip(lattices) {
        compare_scene(tiles(seed).stretched(scale, origin), &format!("tiles at {origin:?}"));
    }
}

/// The way from a run to the tile that is hit guesses that all are as long as the first.
#[test]
fn on_runs_of_unequal_tiles() {
    let Scene { colliders, swarm, .. } = tiles(325);
    // Every third line of the lattice moves, so the tiles are a quarter, one, or one and three quarters as long.
    let warp = |at: f32| at + if (at / TILE).rem_euclid(3.0) == 1.0 { 0.75 * TILE } else { 0.0 };
    let level = index(colliders.iter().map(|tile| {
        let ([min_x, min_y], [max_x, max_y]) = (tile.bounds().min().map(warp), tile.bounds().max().map(warp));
        edges(min_x, min_y, max_x, max_y)
    }));
    compare(&swarm, &level, u32::MAX, "unequal tiles");
    let expected = Expected::new(&swarm, 0.3, |_| level.iter());
    Backend::available().for_each(|backend| expected.check(backend, &swarm, &level, "unequal tiles"));
}

fn boxes(seed: u64, haste: f32) -> Scene {
    Scene::new(Kind::Scatter, 200, 900, seed).hastened(haste)
}

#[test]
fn among_boxes_of_any_size_and_origin_at_any_speed() {
    // In the third and the fourth the margin of a circle is some ticks, and in the fifth it is wider than any window.
    let places = [
        ([1.0, 1.0], [-200.0, -200.0], 20.0),
        ([0.043, 0.3], [0.3, -7.7], 40.0),
        ([1.0, 1.0], [-6.3e5, 0.0], 5.0),
        ([1.0, 1.0], [0.0, 8.4e5], 5.0),
        ([1.0, 1.0], [1.7e7, -1.7e7], 5.0),
        ([1e-9, 1e-9], [0.0; 2], 10.0),
        ([1e12, 1e12], [0.0; 2], 10.0),
    ];
    for (seed, (scale, origin, haste)) in (350..).zip(places) {
        compare_scene(boxes(seed, haste).stretched(scale, origin), &format!("boxes of {scale:?} at {origin:?}"));
    }
}

#[test]
fn with_spares_parked_far_away_in_a_heap_and_across_planks() {
    let mut parked = boxes(360, 5.0);
    parked.colliders.extend([-9e3, 1e30].map(|far| Collider::new(edges(far, far, far, far))));
    (0..900)
        .step_by(7)
        .zip([f32::MAX, -1e9, 3e3, -9e3].into_iter().cycle())
        .for_each(|(row, x)| parked.swarm.x[row] = x);
    compare_scene(parked, "parked");

    let mut heap = boxes(361, 5.0);
    heap.colliders.extend(boxes(362, 0.0).stretched([0.2; 2], [99.0; 2]).colliders.into_iter().take(60));
    compare_scene(heap, "a heap");

    let mut planks = boxes(363, 15.0);
    planks.colliders.extend(Scene::new(Kind::Planks, 200, 0, 363).colliders.into_iter().take(12));
    compare_scene(planks, "planks");
}

#[test]
fn among_triangles() {
    for (seed, kind) in (410..).zip([Kind::Tiles, Kind::Rotated, Kind::Planks, Kind::FarAway, Kind::WholeNumbers]) {
        let scene = Scene::new(kind, 100, 500, seed).hastened(4.0).with_outliers(seed).cut_in_two();
        compare_scene(scene, &format!("{kind:?} in halves"));
    }
    let dressed = boxes(415, 4.0).cut_in_two().dressed(415).with_movers(9, 60.0).with_spinners(4, 6.0);
    compare_scene(dressed, "dressed triangles");
}

#[test]
fn on_whole_numbers_among_tiles() {
    let mut scene = tiles(330);
    let Swarm { x, y, vx, vy, radius } = &mut scene.swarm;
    x.iter_mut().chain(y).for_each(|at| *at = (*at / 4.0).round() * 4.0);
    vx.iter_mut().chain(vy).for_each(|speed| *speed = (*speed / 240.0).round() * 240.0);
    radius.iter_mut().zip([0.0, 4.0, 0.0, 8.0, 1.0].into_iter().cycle()).for_each(|(radius, whole)| *radius = whole);
    compare_scene(scene, "whole numbers");
}

#[test]
fn within_a_few_ulps_of_the_seams_between_tiles() {
    let mut scene = tiles(338);
    let Swarm { x, vx, .. } = &mut scene.swarm;
    for (x, ulps) in x.iter_mut().zip((-12..=12).cycle()) {
        *x = f32::from_bits(((*x / TILE).round() * TILE).to_bits().wrapping_add_signed(ulps));
    }
    vx.fill(0.0);
    compare_scene(scene, "seams");
}

#[test]
fn among_crates_movers_and_every_property() {
    compare_scene(tiles(331).with_crates(30), "crates");
    compare_scene(tiles(332).with_surfaces(332), "surfaces");
    compare_scene(tiles(333).with_crates(30).dressed(333).with_movers(9, 60.0).with_spinners(4, 6.0), "everything");
    let mut few = tiles(336);
    let lift = |spark: Spark| Collider::circle(spark.position, 9.0).with_velocity([20.0, -9.0]);
    few.colliders.extend(few.swarm.sparks().take(3).map(lift));
    compare_scene(few.with_spinners(1, 6.0), "a few movers");
    compare_scene(Scene::new(Kind::Rotated, 150, 5000, 337).hastened(50.0), "far past the reach");
    let scattered = |seed| Scene::new(Kind::Rotated, 150, 900, seed).hastened(3.0);
    compare_scene(scattered(334).dressed(334).with_movers(9, 200.0).with_spinners(4, 6.0), "scattered");
    compare_scene(scattered(335).with_movers(150, 60.0), "a horde");
}

#[test]
fn among_movers_that_are_marked_on_a_map() {
    let levels =
        [(Kind::Tiles, 1.0, 0.0), (Kind::Tiles, 0.37, -200.0), (Kind::Tiles, 1.0, 3e5), (Kind::Scatter, 1.0, 0.0)];
    for (seed, (kind, scale, origin)) in (370..).zip(levels) {
        let Scene { mut colliders, mut swarm, .. } =
            Scene::new(kind, 3000, 3200, seed).hastened(6.0).stretched([scale; 2], [origin; 2]);
        let (random, crowd) = (&mut Random::new(seed), swarm.sparks().take(12).collect::<Vec<_>>());
        for (number, Spark { position, .. }) in crowd.into_iter().enumerate() {
            let mover = Collider::new(Rect::from_center_half(position, random.point(scale, 9.0 * scale)));
            let haste = if number % 4 == 0 { 900.0 } else { 50.0 };
            colliders.push(if number == 1 {
                mover.with_spin(5.0, position)
            } else {
                mover.with_velocity(random.vector(haste * scale))
            });
            // Particles around it, of which some are far faster or larger than the others.
            for row in (number..3200).step_by(24) {
                [swarm.x[row], swarm.y[row]] = plus(position, random.point(-60.0 * scale, 60.0 * scale));
                let speed = random.scale(60.0, 5e3) * scale;
                ([swarm.vx[row], swarm.vy[row]], swarm.radius[row]) =
                    (random.vector(speed), random.scale(0.5, 20.0) * scale);
            }
        }
        let (level, label) = (&index(&colliders), format!("{kind:?} at {origin}"));
        for (backend, response) in Backend::available().cycle().zip([(); 6].map(|()| any_response(random))) {
            let (mut fast, mut general) = (swarm.clone(), swarm.clone());
            let expected = step_generally(&mut general, level, u32::MAX, response).impacts;
            let impacts = fast.step_on(backend, DT, level, response);
            assert_same_step(&swarm, (&fast, &impacts), (&general, &expected), &label);
        }
        // Small calls draw no map.
        let sweep = |rows: Range<usize>| {
            let (some, mut hits): (Swarm, _) = (swarm.sparks().take(rows.end).skip(rows.start).collect(), Vec::new());
            crate::batch_sweep(&some.circles(), some.velocity(), DT, level, &mut hits).unwrap();
            hits.into_iter().map(move |hit| (hit.circle as usize + rows.start, hit.rect, hit.time))
        };
        assert!(sweep(0..3200).eq(runs(0..3200, 400).flat_map(sweep)), "{label}");
    }
}

#[test]
fn on_some_layers_of_a_level_that_has_been_dug_and_built_on() {
    let (scene, random) = (tiles(336), &mut Random::new(336));
    for kinds in [2, 9] {
        let mut level = index(
            scene
                .colliders
                .iter()
                .map(|tile| tile.with_layers(if random.one_in(4) { 1 << random.below(kinds) } else { 1 })),
        );
        for id in (0..level.len() as u32).filter(|id| id % 5 == 0) {
            let tile = level.remove(id).unwrap();
            let by = [(); 2].map(|()| random.pick(&[-16.0, 0.0, 16.0, 32.0, 5.5]));
            level.insert(Collider::new(shifted(tile.shape(), by)).with_layers(1)).unwrap();
        }
        compare(&scene.swarm, &level, 0b1010_0101, "edited");
    }
}
