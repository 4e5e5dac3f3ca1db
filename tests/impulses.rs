//! Impulses add up to the change of velocity, and each is that of its own collider.

mod common;

use circle_rect::*;
use common::arena::{Arena, Furniture, GRAVITY, POSES, Pose};
use common::brute_force::assert_same;
use common::designs::Design;
use common::options::{LAYOUTS, Options};
use common::random::Random;
use common::scenes::{DT, Scene};
use common::swarm::{Swarm, spark};
use common::{assert_near, edges, ground, index, plus, turned};

/// What gravity adds to a velocity in a step.
const WEIGHT: f32 = GRAVITY * DT;

/// Steps for some frames, and checks the impulses of each. Returns how many there were.
fn assert_impulses_add_up(options: &Options, mut swarm: Swarm, mut level: RectIndex, label: &str) -> usize {
    let mut count = 0;
    for frame in 0..100 {
        let before = swarm.clone();
        let impulses = options.step(&mut swarm, &level, None).impulses;
        assert!(impulses.is_sorted_by_key(|impulse| impulse.circle), "{label}");
        let mut rest = &impulses[..];
        for row in 0..swarm.len() {
            let own = rest.split_off(..rest.partition_point(|impulse| impulse.circle as usize == row)).unwrap();
            let pull = options.gravity(row).map(|gravity| gravity * options.dt);
            let terms = own.iter().map(|record| record.impulse).chain([pull, [before.vx[row], before.vy[row]]]);
            let sum = terms.clone().fold([0.0; 2], |[x, y], term| [x + f64::from(term[0]), y + f64::from(term[1])]);
            // No velocity on the way is larger than all the terms together. An impulse is a difference of two of those,
            // and has two corrections. Each of the three rounds by half an epsilon, as does the adding of gravity.
            let largest: f32 = terms.map(|[x, y]| x.abs() + y.abs()).sum();
            let tolerance = f64::from(largest * f32::EPSILON * (1.5 * own.len() as f32 + 0.5));
            let errors = [sum[0] - f64::from(swarm.vx[row]), sum[1] - f64::from(swarm.vy[row])];
            assert!(errors.iter().all(|error| error.abs() <= tolerance), "{label}, {frame}, {errors:?}, {own:?}");
            for Impulse { normal: [x, y], impulse, .. } in own {
                // A normal is turned out of its collider's frame, whose axis is also a unit only to an epsilon.
                assert!((x.hypot(*y) - 1.0).abs() <= 4.0 * f32::EPSILON && *impulse != [0.0; 2], "{label}: {own:?}");
            }
        }
        count += impulses.len();
        level.advance(options.dt).unwrap();
    }
    count
}

#[test]
fn they_add_up_among_wedges_belts_and_spinners() {
    let mut count = 0;
    for seed in 0..60 {
        let (Arena { level, swarm, dt, response, .. }, random) =
            (Arena::new(seed, Furniture::Movers, 150), &mut Random::new(seed));
        let response = if seed % 10 == 9 { Response::STOP.with_gravity(response.gravity()) } else { response };
        let options = Options { layout: random.pick(&LAYOUTS), ..Options::new(dt, response) };
        let options = if seed % 2 == 0 { options.with_any_columns(swarm.len(), random) } else { options };
        count += assert_impulses_add_up(&options, swarm, level, &format!("arena {seed}"));
    }
    assert!(count > 100_000, "{count}");
}

#[test]
fn they_add_up_in_the_levels_of_designers_for_particles_in_walls_too() {
    for (seed, design) in (0..).zip(Design::ALL) {
        let Scene { colliders, mut swarm, .. } = design.scene(300, 600, seed).hastened(4.0);
        swarm.y.iter_mut().step_by(9).for_each(|y| *y -= 30.0);
        let options = Options::new(DT, Response::new(0.3, 0.4).with_gravity([0.0, -GRAVITY]));
        assert!(assert_impulses_add_up(&options, swarm, index(colliders), design.name()) > 5000);
    }
}

#[test]
fn some_layers_give_a_part_of_the_whole_list_and_change_nothing_else() {
    for seed in 0..12 {
        let Arena { level, mut swarm, dt, response, .. } = Arena::new(seed, Furniture::Movers, 200);
        let mut level = index(level.iter().map(|(id, collider)| collider.with_layers(1 << (id % 3))));
        let all = Options::new(dt, response);
        for backend in Backend::available().cycle().take(60) {
            let [mut some, mut plain] = [swarm.clone(), swarm.clone()];
            let mut expected = all.step(&mut swarm, &level, None);
            expected.impulses.retain(|impulse| impulse.rect % 3 != 1);
            let found = Options { impulse_layers: Some(5), backend, ..all.clone() }.step(&mut some, &level, None);
            assert_same(&found.impulses, &expected.impulses, "impulses");
            assert_same(&found.impacts, &plain.step(dt, &level, response), "impacts");
            assert!(some.motion_bits() == plain.motion_bits() && swarm.motion_bits() == plain.motion_bits());
            level.advance(dt).unwrap();
        }
    }
}

/// The sum of the impulses of each collider in the last of some `frames`, in the scene.
fn last_impulses<const N: usize>(
    pose: Pose,
    level: [Collider; N],
    start: [f32; 4],
    frames: usize,
    response: Response,
) -> [[f32; 2]; N] {
    let (mut swarm, options) = (Swarm::from_iter([pose.spark((start, 1.0))]), Options::new(DT, response));
    let last = (0..frames).map(|_| options.step(&mut swarm, &index(level), None)).reduce(|_, later| later).unwrap();
    let mut sums = [[0.0; 2]; N];
    for Impulse { rect, impulse, .. } in last.impulses {
        sums[rect as usize] = plus(sums[rect as usize], turned(impulse, -pose.0));
    }
    sums
}

/// The ends of a collider are rounded by a unit of skin, which turns its normal by that over its length of at least 20.
/// That turns an impulse of some `size`, and by a few times as much where two share it.
fn tolerance(pose: Pose, size: f32) -> f32 {
    4.0 * size * pose.skin(100.0) / 20.0
}

#[test]
fn the_sides_of_a_groove_share_a_weight_as_statics_says() {
    for pose in POSES {
        // The sides rise at 45 degrees and at atan(1/2). Their pushes cancel across, and add up to the weight.
        let sides = [pose.capsule([-40.0, 40.0], [0.0; 2], 0.0), pose.capsule([0.0; 2], [80.0, 40.0], 0.0)];
        let [left, right] = last_impulses(pose, sides, [0.0, 3.0, 0.0, 0.0], 120, pose.falling(0.0, 0.0));
        assert_near(left, [WEIGHT / 3.0, WEIGHT / 3.0], tolerance(pose, WEIGHT));
        assert_near(right, [-WEIGHT / 3.0, WEIGHT * 2.0 / 3.0], tolerance(pose, WEIGHT));
    }
}

#[test]
fn a_floor_bears_the_weight_of_a_ball_that_bounces_off_a_wall() {
    for pose in POSES {
        let level = [edges(-99.0, -20.0, 99.0, 0.0), edges(2.0, 0.0, 22.0, 20.0)].map(|rect| pose.block(rect));
        let level = [level[0].with_restitution(0.0), level[1]];
        let [floor, wall] = last_impulses(pose, level, [-2.0, 1.0, 120.0, 0.0], 2, pose.falling(0.5, 0.0));
        assert_near(floor, [0.0, WEIGHT], tolerance(pose, 180.0));
        assert_near(wall, [-180.0, 0.0], tolerance(pose, 180.0));
    }
}

#[test]
fn a_belt_presses_a_ball_against_a_wall_with_its_friction() {
    for pose in POSES {
        let belt = pose.block(edges(-99.0, -20.0, 99.0, 0.0)).with_surface_speed(50.0).with_friction(0.4);
        let level = [belt, pose.block(edges(2.0, 0.0, 22.0, 20.0))];
        let [belt, wall] = last_impulses(pose, level, [0.0, 1.0, 0.0, 0.0], 60, pose.falling(0.0, 0.0));
        assert_near(belt, [0.4 * WEIGHT, WEIGHT], tolerance(pose, WEIGHT));
        assert_near(wall, [-0.4 * WEIGHT, 0.0], tolerance(pose, WEIGHT));
    }
}

#[test]
fn a_walker_is_grounded_in_every_frame_on_the_tile_under_it() {
    let (level, mut walker) = (index(ground(20, 2)), Swarm::from_iter([spark([7.0, 4.0], [0.0; 2], 4.0)]));
    let options = Options::new(DT, Response::new(0.0, 0.2).with_gravity([0.0, -GRAVITY]));
    for _ in 0..120 {
        walker.vx[0] = 100.0;
        let x = walker.x[0];
        let [Impulse { rect, normal, point, impulse, .. }] = options.step(&mut walker, &level, None).impulses[..]
        else {
            panic!("not one contact at {x}")
        };
        assert_eq!((rect, normal, point), ((x / 16.0) as u32, [0.0, 1.0], [x, 0.0]));
        // The impulse is a difference of speeds of 100.
        assert_near(impulse, [-0.2 * WEIGHT, WEIGHT], 100.0 * f32::EPSILON);
    }
}

#[test]
fn a_floor_bears_a_ball_under_a_press_whichever_has_the_lower_id() {
    let floor = Collider::new(edges(-500.0, -16.0, 500.0, 0.0));
    let press = Collider::new(edges(-50.0, 8.5, 50.0, 24.5)).with_velocity([0.0, -20.0]);
    for (colliders, floor_id) in [([floor, press], 0), ([press, floor], 1)] {
        let (mut level, mut ball) = (index(colliders), Swarm::from_iter([spark([0.0, 4.0], [0.0; 2], 4.0)]));
        let options = Options::new(DT, Response::new(0.0, 0.5).with_gravity([0.0, -GRAVITY]));
        for frame in 0..50 {
            let impulses = options.step(&mut ball, &level, None).impulses;
            level.advance(DT).unwrap();
            let of_floor: f32 = impulses.iter().filter(|it| it.rect == floor_id).map(|it| it.impulse[1]).sum();
            let pulls = impulses.iter().any(|it| it.impulse[1] * it.normal[1] < -WEIGHT * f32::EPSILON);
            assert!(of_floor >= WEIGHT * (1.0 - f32::EPSILON) && !pulls, "frame {frame}: {impulses:?}");
        }
    }
}

#[test]
fn a_floor_bears_a_walker_that_pushes_against_a_steep_slope() {
    for (top, friction) in [([40.0, 80.0], 0.3), ([40.0, 80.0], 0.8), ([60.0, 80.0], 0.5), ([34.0, 80.0], 0.5)] {
        let level = index([edges(-500.0, -16.0, 500.0, 0.0).into(), Collider::capsule([20.0, 0.0], top, 0.0)]);
        let mut walker = Swarm::from_iter([spark([14.0, 4.0], [0.0; 2], 4.0)]);
        let options = Options::new(DT, Response::new(0.0, friction).with_gravity([0.0, -GRAVITY]));
        let mut stuck = 0;
        for _ in 0..60 {
            let before = walker.state(0);
            walker.vx[0] = 100.0;
            let impulses = options.step(&mut walker, &level, None).impulses;
            if walker.state(0) == before {
                stuck += 1;
                assert!(impulses.iter().any(|it| it.rect == 0 && it.impulse[1] >= WEIGHT / 2.0), "{impulses:?}");
            }
        }
        assert!(stuck > 30, "{top:?}, {friction}: {stuck}");
    }
}

#[test]
fn a_ramp_bears_a_ball_that_a_rough_belt_locks_against_it() {
    let belt = RotatedRect::from_axis([88.153_48, 20.267_733], [7.503_311, 3.159_262], [0.946_038_66, 0.324_053_8]);
    let ramp =
        RotatedRect::from_axis([66.548_29, 24.909_468], [18.314_892, 0.752_486_3], [0.744_056_94, -0.668_116_15]);
    let level = index([
        Collider::new(belt).with_friction(1.6).with_surface_speed(-50.0),
        Collider::new(ramp).with_friction(1.0),
    ]);
    let mut ball = Swarm::from_iter([spark([77.046_13, 20.526_438], [0.0; 2], 3.0)]);
    let impulses =
        Options::new(DT, Response::default().with_gravity([100.0, -GRAVITY])).step(&mut ball, &level, None).impulses;
    assert!(impulses.iter().any(|it| it.rect == 1 && it.impulse[1] >= WEIGHT), "{impulses:?}");
}

#[test]
fn none_has_a_nan_for_a_particle_of_infinite_radius() {
    let level = index([-20.0, 20.0].map(|y| Collider::new(edges(-9.0, y, 9.0, y + 1.0)).with_velocity([0.0, -y])));
    let mut giant = Swarm::from_iter([spark([0.0; 2], [3.0, 0.0], f32::INFINITY)]);
    let options = Options::new(DT, Response::default().with_max_bounces(1).with_gravity([0.0, -GRAVITY]));
    let impulses = Vec::from_iter((0..9).flat_map(|_| options.step(&mut giant, &level, None).impulses));
    assert!(!impulses.is_empty() && impulses.iter().flat_map(|it| it.point).all(|at| !at.is_nan()), "{impulses:?}");
}
