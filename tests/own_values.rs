//! Particles with a restitution, a friction or an acceleration of their own.

mod common;

use circle_rect::*;
use common::arena::{Arena, Furniture, POSES};
use common::brute_force::assert_same;
use common::designs::Design;
use common::options::{LAYOUTS, Listed, Options};
use common::random::Random;
use common::scenes::{DT, Scene};
use common::swarm::{Swarm, spark};
use common::{assert_near, edges, ground, index};

/// The response that has the values of a row. `None` if those are invalid.
fn response_of(options: &Options, row: usize) -> Option<Response> {
    let shared = options.response;
    let restitution = options.restitution.as_ref().map_or(shared.restitution(), |column| column[row]);
    let friction = options.friction.as_ref().map_or(shared.friction(), |column| column[row]);
    let is_valid = (0.0..=1.0).contains(&restitution)
        && (0.0..=f32::MAX).contains(&friction)
        && options.gravity(row).iter().all(|pull| pull.is_finite());
    let bouncing = Response::new(restitution, friction).with_rest_speed(shared.rest_speed());
    let response = if shared.stops() { shared } else { bouncing.with_max_bounces(shared.max_bounces()) };
    is_valid.then_some(response.with_gravity(options.gravity(row)))
}

/// Steps the swarm, and each of its particles alone with its own values in the response.
fn step_and_compare(options: &Options, swarm: &mut Swarm, level: &RectIndex, label: &str) {
    let mut expected = Listed::default();
    let step_alone = |(row, spark)| {
        let mut alone = Swarm::from_iter([spark]);
        if let Some(response) = response_of(options, row) {
            let Listed { impacts, impulses } = Options::new(options.dt, response).step(&mut alone, level, None);
            expected.impacts.extend(impacts.into_iter().map(|impact| Impact { circle: row as u32, ..impact }));
            expected.impulses.extend(impulses.into_iter().map(|impulse| Impulse { circle: row as u32, ..impulse }));
        }
        alone.sparks().next().unwrap()
    };
    let one_by_one: Swarm = swarm.sparks().enumerate().map(step_alone).collect();
    let found = options.step(swarm, level, None);
    assert_same(&swarm.motion_bits(), &one_by_one.motion_bits(), label);
    assert_same(&found.impacts, &expected.impacts, label);
    assert_same(&found.impulses, &expected.impulses, label);
}

/// Compares some frames, from the first to those in which many have settled, on every backend and in every layout.
fn play(mut options: Options, mut swarm: Swarm, mut level: RectIndex, label: &str) {
    let mut ways = Backend::available().flat_map(|backend| LAYOUTS.map(|layout| (backend, layout))).cycle();
    for frame in 0..120 {
        if frame % 10 == 0 {
            (options.backend, options.layout) = ways.next().unwrap();
            step_and_compare(&options, &mut swarm, &level, &format!("{label}, frame {frame}"));
        } else {
            options.step(&mut swarm, &level, None);
        }
        level.advance(options.dt).unwrap();
    }
}

#[test]
fn each_row_has_the_bits_of_a_response_with_its_values() {
    for seed in 0..20 {
        let Arena { level, swarm, dt, response, .. } = Arena::new(seed, Furniture::Movers, 250);
        let response = if seed % 9 == 8 { Response::STOP.with_gravity(response.gravity()) } else { response };
        let options = Options::new(dt, response).with_any_columns(swarm.len(), &mut Random::new(seed));
        play(options, swarm, level, &format!("arena {seed}"));
    }
    for (seed, design) in (0..).zip(Design::ALL) {
        let (Scene { colliders, swarm, .. }, random) = (design.scene(300, 1100, seed), &mut Random::new(seed));
        let options = Options::new(DT, random.response()).with_any_columns(swarm.len(), random);
        play(options, swarm, index(colliders), design.name());
    }
}

#[test]
fn a_column_of_equal_values_gives_the_bits_of_the_response() {
    for seed in 0..12 {
        let Arena { level, mut swarm, dt, response, .. } = Arena::new(seed, Furniture::BumpersAndBelts, 300);
        let column = |value| vec![value; swarm.len()];
        let other = Response::new(0.3, 0.1).with_rest_speed(response.rest_speed());
        let columns = Options {
            restitution: Some(column(response.restitution())),
            friction: Some(column(response.friction())),
            // Adding the other response's gravity of +0 to a -0 would change its sign.
            acceleration: Some(response.gravity().map(column)),
            ..Options::new(dt, other.with_max_bounces(response.max_bounces()).with_gravity([-0.0; 2]))
        };
        let mut plain = swarm.clone();
        for _ in 0..90 {
            let (found, expected) = (columns.step(&mut swarm, &level, None), plain.step(dt, &level, response));
            assert!(swarm.motion_bits() == plain.motion_bits(), "seed {seed}");
            assert_same(&found.impacts, &expected, "impacts");
        }
    }
}

#[test]
fn a_row_with_a_bad_value_is_left_as_it_is_and_changes_no_other() {
    let random = &mut Random::new(1);
    for round in 0..60 {
        let Scene { colliders, mut swarm, .. } =
            Design::ALL[round % Design::ALL.len()].scene(100, 150, round as u64).hastened(5.0);
        swarm.vx[..50].fill(0.0);
        swarm.vy[..50].fill(0.0);
        let mut options = Options::new(DT, random.response()).with_any_columns(swarm.len(), random);
        options.backend = Backend::available().cycle().nth(round).unwrap();
        for value in options.columns().flatten() {
            *value = if random.one_in(3) { random.hostile() } else { *value };
        }
        step_and_compare(&options, &mut swarm, &index(colliders), &format!("round {round}"));
    }
}

#[test]
fn a_column_of_the_wrong_length_is_named_and_nothing_changes() {
    let start: Swarm = (0..5).map(|row| spark([row as f32, 1.0], [0.0, -90.0], 0.5)).collect();
    for (name, bad) in ["restitution", "friction", "ax", "ay"].into_iter().zip(0..) {
        for (len, layout) in [0, 4, 6].into_iter().zip(LAYOUTS) {
            let column = |number| vec![0.0; if number == bad { len } else { 5 }];
            let options = Options {
                restitution: Some(column(0)),
                friction: Some(column(1)),
                acceleration: Some([column(2), column(3)]),
                layout,
                ..Options::new(DT, Response::default())
            };
            let (mut swarm, mut sleep) = (start.clone(), Sleep::new());
            let mut listed = Listed { impacts: vec![Impact::default()], impulses: vec![Impulse::default()] };
            let result = options.try_step(&mut swarm, &index(ground(2, 1)), Some(&mut sleep), &mut listed);
            assert_eq!(result, Err(Error::RaggedColumns { column: name, len, expected: 5 }));
            assert!(swarm.motion_bits() == start.motion_bits() && sleep.mask().is_empty());
            assert_eq!([listed.impacts.len(), listed.impulses.len()], [1, 1]);
        }
    }
}

#[test]
fn a_collider_s_own_surface_wins() {
    let level =
        index([Collider::new(edges(-9.0, -1.0, 0.0, 0.0)).with_restitution(0.25), edges(1.0, -1.0, 9.0, 0.0).into()]);
    let mut swarm: Swarm = [-5.0, 5.0].map(|x| spark([x, 1.0], [0.0, -80.0], 0.5)).into_iter().collect();
    Step::new(DT, Response::default()).with_restitution(&[0.75; 2]).run(&mut swarm.particles(), &level).unwrap();
    assert_eq!(swarm.vy, [20.0, 60.0]);
}

#[test]
fn friction_holds_against_a_light_wind_and_a_wall_against_a_strong_one() {
    for pose in POSES {
        let level =
            index([edges(-200.0, -9.0, 200.0, 0.0), edges(150.0, 0.0, 160.0, 50.0)].map(|rect| pose.block(rect)));
        let mut swarm: Swarm = [0.0, 0.0, 140.0].map(|x| pose.spark(([x, 1.0, 0.0, 0.0], 1.0))).into_iter().collect();
        // The floor can take 450 of a wind.
        let (ax, ay) = [440.0, 650.0, 650.0].map(|wind| pose.vector([wind, 0.0]).into()).into_iter().unzip();
        let options = Options { acceleration: Some([ax, ay]), ..Options::new(DT, pose.falling(0.0, 0.5)) };
        let impacts: usize = (0..60).map(|_| options.step(&mut swarm, &level, None).impacts.len()).sum();

        // Each of the 60 steps of a slide rounds its position and its velocity by less than a unit of skin.
        let tolerance = 60.0 * pose.skin(200.0);
        assert_near(pose.undo(swarm.state(0)), [0.0, 1.0, 0.0, 0.0], 4.0 * pose.skin(200.0));
        assert_near(pose.undo(swarm.state(1)), [100.0, 1.0, 200.0, 0.0], tolerance);
        assert_near(pose.undo(swarm.state(2)), [149.0, 1.0, 0.0, 0.0], 4.0 * pose.skin(200.0));
        assert_eq!(impacts, 1, "{pose:?}");
    }
}
