//! Every backend gives the same bits, on every platform. These are the tests that also run on other processors.

mod common;

use circle_rect::*;
use common::brute_force::{Expected, assert_same, assert_same_step};
use common::crowds::{MIXED, Vessel, every_pair_within};
use common::designs::Design;
use common::options::Options;
use common::polygons::{any_corners, fan, star};
use common::random::Random;
use common::scenes::{DT, KINDS, Kind, Scene};
use common::swarm::{Spark, Swarm};
use common::{bits, plus};

#[test]
fn no_backend_is_missing() {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    assert!(names.contains(&"scalar") && names.iter().any(|name| name.starts_with("wide")));
    assert_eq!(Backend::available().last(), Some(Backend::detect()));
    #[cfg(all(target_arch = "x86_64", feature = "std"))]
    {
        assert_eq!(names.contains(&"avx2"), std::is_x86_feature_detected!("avx2"));
        assert_eq!(names.contains(&"avx512"), std::is_x86_feature_detected!("avx512vl"));
    }
    // Read at compile time, because WebAssembly has no environment.
    if let Some(expected) = option_env!("CIRCLE_RECT_EXPECTED_BACKEND") {
        assert_eq!(Backend::detect().name(), expected);
    }
}

#[test]
fn rows_of_every_length_with_hostile_floats() {
    let random = &mut Random::new(3);
    for len in 0..=130 {
        let swarm = random.hostile_swarm(len);
        let aligned: Rects = (0..len).map(|_| random.hostile_rect()).collect();
        let rotated: RotatedRects = (0..len).map(|_| random.hostile_rotated()).collect();
        let (one, one_rotated) = (random.hostile_rect(), random.hostile_rotated());
        let expect = |of_row: &dyn Fn(usize) -> (usize, Collider)| {
            Expected::new(&swarm, 1.0, |row| [of_row(row)].into_iter().map(|(id, collider)| (id as u32, collider)))
        };
        for backend in Backend::available() {
            expect(&|row| (row, aligned.get(row).unwrap().into())).check(backend, &swarm, &aligned, "rows");
            expect(&|row| (row, rotated.get(row).unwrap().into())).check(backend, &swarm, &rotated, "rotated rows");
            expect(&|_| (0, one.into())).check(backend, &swarm, &one, "one");
            expect(&|_| (0, one_rotated.into())).check(backend, &swarm, &one_rotated, "one rotated");
        }
    }
}

#[test]
fn one_circle_meets_every_row() {
    fn check(backend: Backend, swarm: &Swarm, rows: &impl Target, shapes: Vec<Collider>) {
        let (circle, expected) =
            (swarm.circles().get(0).unwrap(), Expected::new(swarm, 1.0, |_| (0..).zip(shapes.clone())));
        let (mut mask, mut contacts, mut impacts) = (HitMask::new(), Vec::new(), Vec::new());
        backend.intersect(&circle, rows, &mut mask).unwrap();
        backend.contacts(&circle, rows, &mut contacts).unwrap();
        backend.sweep(&circle, swarm.velocity(), 1.0, rows, &mut impacts).unwrap();
        assert_eq!(mask, shapes.iter().map(|collider| circle.intersects(&collider.shape())).collect());
        assert_same(&contacts, &expected.contacts, backend.name());
        assert_same(&impacts, &expected.first_impacts, backend.name());
        backend.sweep_all(&circle, swarm.velocity(), 1.0, rows, &mut impacts).unwrap();
        assert_same(&impacts, &expected.all_impacts, backend.name());
        backend.nearest(&circle, f32::INFINITY, rows, &mut contacts).unwrap();
        assert_same(&contacts, &expected.nearest, backend.name());
    }
    let random = &mut Random::new(4);
    for len in (0..=130).chain([1500]) {
        let swarm = random.hostile_swarm(1);
        let aligned: Rects = (0..len).map(|_| random.hostile_rect()).collect();
        let rotated: RotatedRects = (0..len).map(|_| random.hostile_rotated()).collect();
        for backend in Backend::available() {
            check(backend, &swarm, &aligned, aligned.iter().map(Collider::new).collect());
            check(backend, &swarm, &rotated, rotated.iter().map(Collider::new).collect());
        }
    }
}

#[test]
fn unaligned_slices_and_a_uniform_radius() {
    let (swarm, rect) = (Random::new(5).hostile_swarm(700), Rect::from_xywh(0.0, 0.0, 1.0, 1.0));
    let (index, mut mask) = (RectIndex::new([rect]).unwrap(), HitMask::new());
    for (backend, skip) in Backend::available().flat_map(|backend| (0..9).map(move |skip| (backend, skip))) {
        let (x, y, radius) = (&swarm.x[skip..][..600], &swarm.y[9 - skip..][..600], &swarm.radius[skip / 2..][..600]);
        for circles in [CircleSlices::new(x, y, radius).unwrap(), CircleSlices::uniform(x, y, 0.75).unwrap()] {
            let expected: HitMask = (0..600).map(|row| circles.get(row).unwrap().intersects(&rect)).collect();
            backend.intersect(&circles, &rect, &mut mask).unwrap();
            assert_eq!(mask, expected);
            backend.intersect(&circles, &index, &mut mask).unwrap();
            assert_eq!(mask, expected);
        }
    }
}

#[test]
fn every_length_at_every_alignment() {
    fn check(circles: CircleSlices<'_>, target: &impl Target, shape: impl Fn(usize) -> Shape, label: &str) {
        let expected = Vec::from_iter((0..circles.len()).map(|row| circles.get(row).unwrap().intersects(&shape(row))));
        for backend in Backend::available() {
            // Stale hits must not survive.
            let (mut mask, mut flags) = (HitMask::from_iter([true; 140]), vec![true; expected.len()]);
            backend.intersect(&circles, target, &mut mask).unwrap();
            backend.intersect(&circles, target, &mut flags[..]).unwrap();
            assert!(flags == expected && mask == expected.iter().copied().collect(), "{label}, {backend:?}");
        }
    }
    let random = &mut Random::new(21);
    let Swarm { x, y, radius, .. } = random.hostile_swarm(150);
    for len in 0..=130 {
        let aligned: Rects = (0..len).map(|_| random.hostile_rect()).collect();
        let rotated: RotatedRects = (0..len).map(|_| random.hostile_rotated()).collect();
        let one = random.shape(2.0);
        // Sixteen floats fill a line of the cache, and the widest vector.
        for skip in 0..16 {
            let (x, y, radius) = (&x[skip..][..len], &y[skip * 3 % 16..][..len], &radius[15 - skip..][..len]);
            let label = &format!("{len} rows from {skip} on");
            for circles in [CircleSlices::new(x, y, radius).unwrap(), CircleSlices::uniform(x, y, 0.75).unwrap()] {
                check(circles, &aligned, |row| aligned.get(row).unwrap().into(), label);
                check(circles, &rotated, |row| rotated.get(row).unwrap().into(), label);
                check(circles, &Collider::new(one), |_| one, label);
            }
        }
    }
}

#[test]
fn hostile_levels() {
    let random = &mut Random::new(6);
    for round in 0..400 {
        let (level, swarm, response) =
            (random.hostile_level(round % 40), random.hostile_swarm(100), random.hostile_response());
        let (dt, reach) = (random.pick(&[0.0, 1e-30, 1.0, 1.0, 1e30]), random.pick(&[0.0, 1.0, 1e30]));
        let level = RectIndex::with_reach(level.iter().map(|(_, collider)| collider), reach).unwrap();
        let (expected, mut reference) = (Expected::new(&swarm, dt, |_| level.iter()), swarm.clone());
        let impacts = reference.step_on(Backend::SCALAR, dt, &level, response);
        let few = Swarm::from_iter(swarm.sparks().take(3));
        for backend in Backend::available() {
            let (mut moved, label) = (swarm.clone(), format!("round {round}, {backend:?}"));
            expected.check(backend, &swarm, &level, &label);
            Expected::new(&few, dt, |_| level.iter()).check(backend, &few, &level, &label);
            let found = moved.step_on(backend, dt, &level, response);
            assert_same_step(&swarm, (&moved, &found), (&reference, &impacts), &label);
        }
        for (before, after) in swarm.sparks().zip(reference.sparks()) {
            let motion = |spark: Spark| [spark.position, spark.velocity].concat();
            if motion(before).iter().all(|value| value.is_finite()) && before.radius >= 0.0 {
                assert!(motion(after).iter().all(|value| value.is_finite()), "{before:?} became {after:?}");
            } else {
                assert_same(&motion(after), &motion(before), "an invalid particle");
            }
        }
    }
}

#[test]
fn steps_on_every_kind_of_level_at_any_reach() {
    for kind in KINDS {
        let scene = Scene::new(kind, 200, 700, 7).with_outliers(7).with_movers(5, 400.0);
        let run = |backend, reach| {
            let (mut swarm, index) = (scene.swarm.clone(), scene.index(reach));
            let responses = [Response::new(0.5, 0.2), Response::new(0.0, 0.0), Response::STOP];
            let impacts = responses.map(|response| swarm.step_on(backend, 4.0 * DT, &index, response)).concat();
            (swarm.motion_bits(), impacts)
        };
        let (motion, impacts) = run(Backend::SCALAR, 0.0);
        assert!(impacts.len() > 50);
        for (backend, reach) in Backend::available().cycle().zip([50.0, 2.5, 6.0, 1.0, 0.0]) {
            let (other_motion, other_impacts) = run(backend, reach);
            assert_same(&other_impacts, &impacts, &format!("{kind:?}, {backend:?}, reach {reach}"));
            assert!(other_motion == motion, "{kind:?}, {backend:?}, reach {reach}");
        }
    }
}

/// Fowler, Noll and Vo's hash, a word at a time.
struct Hash(u64);

impl Hash {
    fn new() -> Self {
        Self(0xCBF2_9CE4_8422_2325)
    }

    fn mix(&mut self, words: &[u32]) {
        self.0 = words.iter().fold(self.0, |hash, &word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01B3));
    }

    /// Mixes in what is around the particles, and in their way.
    fn mix_queries(&mut self, backend: Backend, swarm: &Swarm, level: &RectIndex) {
        let (mut contacts, mut impacts) = (Vec::new(), Vec::new());
        let halos = CircleSlices::uniform(&swarm.x, &swarm.y, 3.0).unwrap();
        backend.contacts(&halos, &level.without_seams(), &mut contacts).unwrap();
        self.mix(bits(&contacts));
        backend.nearest(&halos, 9.0, level, &mut contacts).unwrap();
        self.mix(bits(&contacts));
        backend.sweep_all(&halos, swarm.velocity(), 0.1, level, &mut impacts).unwrap();
        self.mix(bits(&impacts));
    }

    /// A change to a pinned hash is a change to users' replays: make it only for a corrected result.
    #[track_caller]
    fn assert_is(&self, pinned: u64, label: &str) {
        assert!(self.0 == pinned, "{label}: the hash is {:#018X}", self.0);
    }
}

#[test]
fn a_long_mixed_simulation_has_a_pinned_hash() {
    for backend in Backend::available() {
        let Scene { mut colliders, mut swarm, .. } = Scene::new(Kind::Tiles, 300, 600, 8);
        colliders.extend(Scene::new(Kind::Rotated, 60, 0, 9).with_movers(6, 25.0).colliders);
        let (mut level, mut hash) = (RectIndex::new(colliders).unwrap(), Hash::new());
        for frame in 0..400 {
            swarm.accelerate([if frame % 100 < 50 { 2.0 } else { -2.0 }, -5.0]);
            let response = if frame == 200 { Response::STOP } else { Response::new(0.7, 0.1).with_rest_speed(8.0) };
            hash.mix(bits(&swarm.step_on(backend, DT, &level, response)));
            hash.mix(&swarm.motion_bits());
            for (id, mover) in level.clone().iter().filter(|(_, collider)| collider.velocity() != [0.0; 2]) {
                level.set_shape(id, common::shifted(mover.shape(), mover.velocity().map(|speed| speed * DT))).unwrap();
            }
        }
        hash.assert_is(0xBB49_563B_3FA7_BE79, backend.name());
    }
}

#[test]
fn gravity_and_every_property_of_a_collider_have_a_pinned_hash() {
    for backend in Backend::available() {
        let Scene { mut colliders, mut swarm, .. } = Scene::new(Kind::Tiles, 300, 400, 15).with_surfaces(15);
        let extras = Scene::new(Kind::Rotated, 100, 0, 16).dressed(16).with_movers(8, 25.0).with_spinners(12, 9.0);
        colliders.extend(extras.colliders);
        colliders.extend([Collider::circle([99.0, 90.0], 7.0), Collider::capsule([40.0, 60.0], [150.0, 93.0], 0.0)]);
        let (mut level, mut hash) = (RectIndex::new(colliders).unwrap(), Hash::new());
        for frame in 0..300 {
            let gravity = [30.0, if frame % 100 < 50 { 400.0 } else { -400.0 }];
            hash.mix(bits(&swarm.step_on(backend, DT, &level, Response::new(0.7, 0.1).with_gravity(gravity))));
            hash.mix(&swarm.motion_bits());
            level.advance(DT).unwrap();
            if frame % 30 == 0 {
                hash.mix_queries(backend, &swarm, &level);
            }
        }
        hash.assert_is(0x9A8E_CFE3_4B0F_1275, backend.name());
    }
}

#[test]
fn the_options_of_a_step_have_a_pinned_hash() {
    for backend in Backend::available() {
        let Scene { mut colliders, mut swarm, .. } = Scene::new(Kind::Tiles, 200, 300, 18).with_surfaces(18);
        colliders.extend(Scene::new(Kind::Rotated, 30, 0, 19).dressed(19).with_movers(3, 25.0).colliders);
        let (mut level, mut sleep, mut hash) = (RectIndex::new(colliders).unwrap(), Sleep::new(), Hash::new());
        let random = &mut Random::new(20);
        let mut column = |low, high| Vec::from_iter((0..300).map(|_| random.range(low, high)));
        let mut options = Options {
            restitution: Some(column(0.0, 0.5)),
            friction: Some(column(0.2, 1.0)),
            acceleration: Some([column(-200.0, 200.0), column(-200.0, 200.0)]),
            backend,
            ..Options::new(DT, Response::default().with_gravity([0.0, -900.0]))
        };
        for frame in 0..120 {
            options.impulse_layers = (frame < 60).then_some(u32::MAX);
            options.step(&mut swarm, &level, Some(&mut sleep)).bits().into_iter().for_each(|words| hash.mix(words));
            hash.mix(&swarm.motion_bits());
            hash.mix(&Vec::from_iter(sleep.mask().iter_hits().map(|row| row as u32)));
            level.advance(DT).unwrap();
        }
        assert!(sleep.mask().count() > 100);
        hash.assert_is(0xC580_5EC3_40DB_C1E9, backend.name());
    }
}

#[test]
fn a_crowd_and_its_pairs_have_a_pinned_hash() {
    for backend in Backend::available() {
        let Vessel { mut level, mut swarm, response, .. } = Vessel::drum(11, MIXED, 2.0, 22);
        level.insert(Collider::circle([-60.0, -70.0], 9.0).with_velocity([90.0, 0.0])).unwrap();
        swarm.columns().into_iter().for_each(|column| column.extend_from_within(..7));
        (swarm.radius[9], swarm.radius[10]) = (20.0, 0.0);
        let options = Options { backend, ..Options::new(DT, response) };
        let (crowd, mut pairs, mut hash) = (&mut Crowd::new(4), CirclePairs::new(), Hash::new());
        for _ in 0..50 {
            options.step_in(crowd, &mut swarm, &level).bits().into_iter().for_each(|words| hash.mix(words));
            hash.mix(&swarm.motion_bits());
            level.advance(DT).unwrap();
            backend.self_pairs(&swarm.circles(), &mut pairs).unwrap();
            hash.mix(pairs.as_flattened());
        }
        assert!(pairs[..] == every_pair_within(swarm.circles()));
        assert!(pairs.len() > 50);
        hash.assert_is(0x880E_8F5E_B724_1894, backend.name());
    }
}

#[test]
fn triangles_have_a_pinned_hash() {
    for backend in Backend::available() {
        let Scene { mut colliders, mut swarm, .. } = Design::SlopeTiles.scene(300, 300, 23);
        let (random, mut hash) = (&mut Random::new(24), Hash::new());
        let loose = (0..40).map(|_| {
            let middle = random.point(0.0, 330.0);
            Collider::triangle(any_corners(12.0, random).map(|corner| plus(corner, middle)))
        });
        let loose = Scene { colliders: loose.collect(), swarm: Swarm::default(), side: 0.0 };
        colliders.extend(loose.dressed(25).with_movers(4, 25.0).with_spinners(6, 9.0).colliders);
        for (row, rate) in [(0, 0.0), (1, 2.0)] {
            let middle = [swarm.x[row], swarm.y[row]];
            colliders
                .extend(fan(middle, &star(middle, 25.0, 9, random)).iter().map(|part| part.with_spin(rate, middle)));
        }
        let mut level = RectIndex::new(colliders).unwrap();
        let options = Options { backend, ..Options::new(DT, Response::new(0.7, 0.1).with_gravity([30.0, -400.0])) };
        for frame in 0..120 {
            if frame % 30 == 0 {
                hash.mix_queries(backend, &swarm, &level);
            }
            options.step(&mut swarm, &level, None).bits().into_iter().for_each(|words| hash.mix(words));
            hash.mix(&swarm.motion_bits());
            level.advance(DT).unwrap();
        }
        hash.assert_is(0x353A_28CE_8B15_E4B6, backend.name());
    }
}

/// `libm` promises no equal bits from one version to the next, and a rotation's axis comes from it.
#[test]
fn what_comes_from_libm_has_a_pinned_hash() {
    let (random, mut hash) = (&mut Random::new(17), Hash::new());
    for _ in 0..2000 {
        let angle = random.range(-1.0, 1.0) * random.pick(&[1e-5, 1.0, 7.0, 1e4, 1e30]);
        let blade = RotatedRect::new([3.0, 4.0], [1.0; 2], angle);
        let mut level = RectIndex::new([Collider::new(blade).with_spin(angle, [0.0; 2])]).unwrap();
        level.advance(0.37).unwrap();
        let (Some(Shape::Rotated(turned)), along) = (level.get(0).map(|blade| blade.shape()), random.point(-9.0, 9.0))
        else {
            panic!("a spinner is a rotated rectangle")
        };
        let capsule = Collider::capsule([0.0; 2], along, 1.0).bounds().max();
        hash.mix(bits(&[blade.axis(), turned.axis(), turned.center(), capsule]));
    }
    hash.assert_is(0xE3BA_BDD3_C001_857D, "libm");
}
