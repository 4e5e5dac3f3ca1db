//! Where walls meet, move or hold a particle: no particle is lost, left behind or stuck.

mod common;

use circle_rect::*;
use common::arena::{POSES, Pose};
use common::oracle::{Polygon, wide};
use common::random::Random;
use common::scenes::{DT, Kind, Scene};
use common::swarm::{Swarm, after, spark};
use common::{assert_near, edges, ground, index, plus, turned};

const SLIDING: Response = Response::new(0.0, 0.0);

fn wall(pose: Pose, rect: Rect, velocity: [f32; 2]) -> Collider {
    pose.block(rect).with_velocity(pose.vector(velocity))
}

/// The state of one particle after some frames, with all given in the scene's own frame.
fn after_in(pose: Pose, frames: usize, start: ([f32; 4], f32), walls: &[Collider], response: Response) -> [f32; 4] {
    let walls = Vec::from_iter(walls.iter().map(|own| wall(pose, own.bounds(), own.velocity())));
    pose.play(start, [frames, 60], &walls, response.with_gravity(pose.vector(response.gravity())))
}

fn falling(response: Response) -> Response {
    response.with_gravity([0.0, -980.0])
}

#[test]
fn a_blade_pushes_a_ball_along_a_floor() {
    for (pose, speed) in POSES.into_iter().flat_map(|pose| [(pose, 100.0), (pose, 300.0)]) {
        let walls = [
            edges(-100.0, -10.0, 400.0, 0.0).into(),
            Collider::new(edges(-4.0, 0.0, 0.0, 50.0)).with_velocity([speed, 0.0]),
        ];
        let ball = after_in(pose, 60, ([3.0, 2.01, 0.0, 0.0], 2.0), &walls, falling(SLIDING));
        assert_near(ball, [speed + 2.0, 2.0, speed, 0.0], 0.05);
    }
}

#[test]
fn a_lift_keeps_a_ball_that_slides_into_the_wall_of_its_shaft() {
    let walls = [
        edges(50.0, -100.0, 60.0, 200.0).into(),
        Collider::new(edges(-50.0, -4.0, 50.0, 0.0)).with_velocity([0.0, 600.0]),
    ];
    for pose in POSES {
        let ball = after_in(pose, 4, ([47.0, 2.01, 50.0, 600.0], 2.0), &walls, falling(SLIDING));
        assert_near(ball, [48.0, 42.0, 0.0, 600.0], 0.05);
    }
}

#[test]
fn a_ball_that_has_used_up_its_bounces_rides_with_its_crate() {
    let sides =
        [[-2.0, -2.0, 2.0, 104.0], [100.0, -2.0, 2.0, 104.0], [0.0, -2.0, 100.0, 2.0], [0.0, 100.0, 100.0, 2.0]];
    let walls = sides.map(|[x, y, w, h]| Collider::new(Rect::from_xywh(x, y, w, h)).with_velocity([600.0, 0.0]));
    for pose in POSES {
        let [x, ..] = after_in(pose, 1, ([3.0, 50.0, 600.0, 3e5], 2.0), &walls, Response::new(0.9, 0.0));
        assert_near([x], [13.0], 0.05);
    }
}

#[test]
fn a_moving_cup_keeps_all_that_it_holds() {
    let random = &mut Random::new(70);
    for pose in POSES {
        let velocity = random.vector(400.0);
        let sides = [
            edges(-21.0, -21.0, 21.0, -20.0),
            edges(-21.0, 20.0, 21.0, 21.0),
            edges(-21.0, -21.0, -20.0, 21.0),
            edges(20.0, -21.0, 21.0, 21.0),
        ];
        let mut level = index(sides.map(|side| wall(pose, side, velocity)));
        let ball = |_| {
            let speed = random.scale(10.0, 1e5);
            spark(pose.point(random.point(-15.0, 15.0)), random.vector(speed), random.range(0.2, 2.0))
        };
        let mut balls: Swarm = (0..200).map(ball).collect();
        balls.run(60, &mut level, falling(Response::new(0.9, 0.1).with_max_bounces(3)));
        let cup = Polygon::new(RotatedRect::new(pose.point(velocity), [20.0; 2], pose.0).into());
        assert!(balls.sparks().all(|ball| cup.distance(wide(ball.position)) < 0.0), "{pose:?}");
    }
}

/// Nothing is squeezed: the movers are paddles far apart, and they stop short of the walls.
#[test]
fn paddles_among_fixed_walls_pass_over_nothing() {
    let random = &mut Random::new(71);
    for (round, pose) in POSES.into_iter().cycle().take(24).enumerate() {
        let floor = ground(40, 1).map(|tile| wall(pose, tile, [0.0; 2]));
        let speed = random.range(50.0, 400.0);
        let blade = wall(pose, edges(18.0, 0.0, 20.0, 400.0), [speed, 0.0]);
        let mut level = index(floor.chain([blade]));
        let ball = |_| {
            spark(
                pose.point([random.range(25.0, 90.0), random.range(3.0, 30.0)]),
                random.vector(30.0),
                random.range(0.1, 2.5),
            )
        };
        let mut balls: Swarm = (0..150).map(ball).collect();
        let response = Response::new([0.0, 0.3][round % 2], random.pick(&[0.0, 0.6]));
        balls.run(45, &mut level, response.with_gravity(turned([0.0, -980.0], pose.0)));
        for ball in balls.sparks() {
            let [x, y] = turned(plus(ball.position, pose.1.map(|at| -at)), -pose.0);
            assert!(x > 20.0 + 0.75 * speed && (y > 0.0 || x > 640.0), "{pose:?}: {ball:?} is at {x}, {y}");
        }
    }
}

#[test]
fn a_point_aimed_at_a_corner_that_two_walls_share_stays_in_its_room() {
    let mut impacts = Vec::new();
    for ([w, h], origin) in (1..9)
        .flat_map(|w| (1..9).map(move |h| [w, h].map(|half| half as f32)))
        .zip([0.0, 64.0, -1000.0].into_iter().cycle())
    {
        let walls = [[w, -h, w + 16.0, h], [-w, h, w, h + 16.0], [-w - 16.0, -h, -w, h], [-w, -h - 16.0, w, -h]];
        let room = index(walls.map(|wall| wall.map(|edge| edge + origin)).map(|[a, b, c, d]| edges(a, b, c, d)));
        let aims = [[w, h], [-w, h], [w, -h], [-w, -h]]
            .into_iter()
            .flat_map(|corner| [70.0, 100.0, 333.0, 1e3].map(|pace| corner.map(|at| at * pace)));
        let points: Swarm = aims.map(|velocity| spark([origin; 2], velocity, 0.0)).collect();
        batch_sweep(&points.circles(), points.velocity(), DT, &room, &mut impacts).unwrap();
        assert_eq!(impacts.len(), points.len());
        impacts.iter().for_each(|hit| assert_near([hit.time * points.vx[hit.circle as usize].abs()], [w], 1e-5));
        for response in [Response::new(0.5, 0.1), Response::STOP] {
            let mut moved = points.clone();
            moved.step(DT, &room, response);
            assert!(
                moved
                    .sparks()
                    .all(|point| (point.position[0] - origin).abs() <= w && (point.position[1] - origin).abs() <= h)
            );
        }
    }
}

/// Random floats never tie. Here every start, velocity and edge is a whole number.
#[test]
fn nothing_leaks_on_whole_numbers() {
    let (random, mut hits) = (&mut Random::new(72), HitMask::new());
    for response in [Response::new(1.0, 0.0), SLIDING, falling(Response::new(0.5, 0.5))] {
        let Scene { colliders, swarm, .. } = Scene::new(Kind::Tiles, 300, 1500, 72);
        let snapped = |at: f32| (at / 16.0).floor() * 16.0 + 8.0;
        let particle = |position: [f32; 2]| {
            let velocity = [(); 2].map(|()| random.pick(&[-16.0, -8.0, -4.0, 0.0, 4.0, 8.0, 24.0]) / DT);
            spark(position.map(snapped), velocity, random.pick(&[0.0, 0.0, 1.0, 4.0]))
        };
        let (mut level, mut swarm) =
            (index(colliders), Swarm::from_iter(swarm.sparks().map(|old| old.position).map(particle)));
        for _ in 0..40 {
            swarm.run(1, &mut level, response);
            batch_intersect(&swarm.circles(), &level, &mut hits).unwrap();
            assert!(!hits.any());
        }
    }
}

#[test]
fn nothing_sticks_at_the_joint_of_almost_collinear_planks() {
    let planks = index([
        RotatedRect::from_axis([5192.4355, 4970.508], [4.9998803, 1.0], [0.9988521, -0.047901537]),
        RotatedRect::from_axis([5202.426, 4970.038], [4.9999547, 1.0], [0.99893486, -0.046142995]),
    ]);
    let [x, ..] = after(1, spark([5197.4746, 4971.2705], [169.76178, -24.474527], 0.0), &planks, SLIDING);
    assert_near([x], [5200.32], 0.1);

    // A road of planks that wobbles by a few thousandths of a radian.
    let random = &mut Random::new(73);
    for origin in [0.0, 300.0, 5000.0] {
        let mut joints = vec![[origin; 2]];
        (0..40).for_each(|last| joints.push(plus(joints[last], turned([10.0, 0.0], random.range(-0.053, -0.047)))));
        let mut road = index(joints.windows(2).map(|ends| Collider::capsule(ends[0], ends[1], 0.0)));
        let slider = |radius| spark([origin + random.range(1.0, 9.0), origin + radius + 0.1], [170.0, -8.0], radius);
        let mut sliders: Swarm = [0.0, 0.01, 0.5, 3.0].repeat(25).into_iter().map(slider).collect();
        sliders.run(90, &mut road, falling(SLIDING));
        assert!(sliders.sparks().all(|slider| slider.velocity[0] > 230.0), "at {origin}: {sliders:?}");
    }
}

#[test]
fn a_ball_enters_a_gap_of_exactly_its_width() {
    let roof = ground(20, 1).map(|tile| Rect::from_xywh(tile.min()[0], 16.0, 16.0, 16.0));
    let corridor = Vec::from_iter(ground(20, 1).chain(roof).map(Collider::new));
    for (pose, restitution) in POSES.into_iter().flat_map(|pose| [(pose, 0.0), (pose, 1.0)]) {
        let ball = after_in(pose, 120, ([-20.0, 8.0, 100.0, 0.0], 8.0), &corridor, Response::new(restitution, 0.0));
        assert_near(ball, [180.0, 8.0, 100.0, 0.0], 0.5);
    }
}

#[test]
fn a_spark_born_in_a_wall_comes_out_by_the_shortest_way() {
    let nook =
        [edges(0.0, 0.0, 16.0, 16.0), edges(0.0, -16.0, 16.0, 0.0), edges(16.0, -16.0, 32.0, 0.0)].map(Collider::new);
    let ground = Vec::from_iter(ground(8, 3).map(Collider::new));
    for pose in POSES {
        for [x, y] in [[16.0, -0.01], [16.2, -0.5], [15.5, 0.2]] {
            let out = after_in(pose, 120, ([x, y, 0.0, 0.0], 1.0), &nook, falling(Response::new(0.0, 0.5)));
            assert_near(out, [17.0, 1.0, 0.0, 0.0], 0.5);
        }
        for [x, y] in [[63.5, -1.0], [64.0, -3.0], [70.0, -12.0]] {
            assert_near(after_in(pose, 1, ([x, y, 0.0, 0.0], 1.0), &ground, SLIDING), [x, 1.0, 0.0, 0.0], 0.05);
        }
    }
}

#[test]
fn every_spark_born_at_an_impact_is_clear_after_one_step() {
    let Scene { colliders, mut swarm, .. } = Scene::new(Kind::Tiles, 600, 4000, 74).in_flight().hastened(60.0);
    let (level, random, mut hits) = (index(colliders), &mut Random::new(74), HitMask::new());
    let impacts = swarm.step(DT, &level, Response::STOP);
    let born = |impact: &Impact| {
        spark(plus(impact.point, random.point(-0.9, 0.9)), random.vector(50.0), random.range(0.0, 1.0))
    };
    let mut sparks: Swarm = impacts.iter().map(born).collect();
    sparks.step(DT, &level, SLIDING);
    batch_intersect(&sparks.circles(), &level, &mut hits).unwrap();
    assert!(sparks.len() > 1500 && !hits.any(), "{} of {} are still in a wall", hits.count(), sparks.len());
}

#[test]
fn a_spark_born_on_a_thin_wall_leaves_on_the_side_that_it_heads_for() {
    let random = &mut Random::new(75);
    for (pose, radius) in POSES.into_iter().flat_map(|pose| [0.0, 1e-3, 0.5].map(|radius| (pose, radius))) {
        // Some shots strike the joint itself.
        let wall = index(pose.chain(&[[-60.0, -9.0], [0.0; 2], [60.0, -9.0]], 0.0));
        let shot = |_| {
            let (aim, side) = (random.range(-50.0, 50.0) * random.pick(&[1.0, 1e-3]), random.pick(&[-1.0, 1.0]));
            pose.spark(([aim, 20.0 * side, 0.0, -3e3 * side], 1.0))
        };
        let impacts = Swarm::from_iter((0..400).map(shot)).step(DT, &wall, Response::STOP);
        assert_eq!(impacts.len(), 400);
        let born = |impact: &Impact| {
            let velocity = turned(impact.normal.map(|part| part * 100.0), random.range(-1.0, 1.0));
            spark(impact.point, if random.one_in(4) { velocity.map(|speed| -speed) } else { velocity }, radius)
        };
        let start: Swarm = impacts.iter().map(born).collect();
        let mut sparks = start.clone();
        assert!(sparks.step(DT, &wall, Response::new(0.5, 0.0)).is_empty(), "{pose:?}, {radius}");
        for row in 0..400 {
            let ([.., heading], [x, y, ..]) = (pose.undo(start.state(row)), pose.undo(sparks.state(row)));
            assert!((y + 0.15 * x.abs()) * heading > 0.0, "{pose:?}, {radius}: {:?}", start.state(row));
        }
    }
}

#[test]
fn a_spark_born_near_a_sharp_corner_stays_on_its_side_of_the_wall() {
    for (pose, angle) in POSES.into_iter().flat_map(|pose| [(pose, 0.5), (pose, 1.05)]) {
        let corner = pose.chain(&[[100.0, 0.0], [0.0; 2], turned([100.0, 0.0], angle)], 0.5);
        for x in [2.1, 3.0, 5.0] {
            let [x, y, ..] = pose.play(([x, 0.5, 0.0, 100.0], 2.0), [1, 60], &corner, Response::new(0.4, 0.2));
            assert!(y > 2.49 && turned([x, y], -angle)[1] < -2.49, "{pose:?}: {x}, {y}");
        }
    }
}

#[test]
fn a_point_near_the_origin_goes_from_a_floor_up_a_long_ramp() {
    let home = POSES[0];
    for (joint, length, rise) in [(0.0, 100.0, 0.1), (0.0, 2000.0, 0.002), (100.0, 2000.0, 0.75), (0.0, 400.0, -0.1)] {
        let road = home.chain(&[[joint - 100.0, 0.0], [joint, 0.0], [joint + length, length * rise]], 0.0);
        for response in [SLIDING, home.falling(0.0, 0.0), home.falling(0.5, 0.0)] {
            let [x, y, vx, _] = home.play(([joint - 10.0, 1e-7, 150.0, 0.0], 0.0), [6, 60], &road, response);
            assert!(x > joint + 2.0 && y >= (x - joint) * rise && vx > 60.0, "{joint}, {rise}: {x}, {y}, {vx}");
        }
    }
}

#[test]
fn a_spark_with_no_velocity_that_is_born_on_a_thin_floor_stays_on_top() {
    for pose in POSES {
        let floor = [pose.capsule([-9.0, 0.0], [9.0, 0.0], 0.0)];
        assert_near(pose.play(([0.0; 4], 0.5), [9, 60], &floor, pose.falling(0.0, 0.5)), [0.0, 0.5, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_particle_too_deep_to_leave_stays() {
    let mut buried: Swarm = (0..100).map(|i| spark([100.0 + i as f32, -150.0], [5.0, 9.0], 1.0)).collect();
    assert_eq!(buried.run(3, &mut index(ground(20, 20)), falling(SLIDING)), 0);
    assert!((0..100).all(|row| buried.state(row) == [100.0 + row as f32, -150.0, 0.0, 0.0]));
}

#[test]
fn a_graze_hides_no_real_impact() {
    let (walled, mut impacts) = (index(ground(20, 1).chain([edges(60.0, 0.0, 64.0, 20.0)])), Vec::new());
    let mut sweep = |center, radius, [vx, vy]: [f32; 2]| {
        batch_sweep(&Circle::new(center, radius), [&[vx], &[vy]], 1.0, &walled, &mut impacts).unwrap();
        (impacts[0].rect, impacts[0].time, impacts[0].speed)
    };
    assert_eq!(sweep([8.0, 2.0], 2.0, [100.0, 0.0]), (20, 0.5, 100.0));
    assert_eq!(sweep([8.0, 2.0], 2.0, [16.0, 0.0]), (1, 0.5, 0.0));
    assert_eq!(sweep([32.0, 10.0], 0.0, [0.0, -100.0]), (1, 0.1, 100.0));
}
