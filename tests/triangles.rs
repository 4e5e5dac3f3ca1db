//! Single triangles: known answers, agreement with an oracle, and what a collider that is one can do.

mod common;

use circle_rect::*;
use common::arena::{POSES, Pose};
use common::brute_force::Expected;
use common::oracle::{Outline, along, dot, length, minus, wide};
use common::polygons::any_corners;
use common::random::Random;
use common::scenes::{DT, KINDS, Scene};
use common::swarm::{Swarm, after, spark};
use common::{assert_near, circle, edges, index, plus, turned};

const RAMP: [[f32; 2]; 3] = [[0.0, 0.0], [40.0, 0.0], [40.0, 30.0]];
const EPSILON: f64 = f32::EPSILON as f64;

fn nearest(circle: Circle, collider: &Collider) -> Contact {
    let mut contacts = Vec::new();
    batch_nearest(&circle, f32::INFINITY, collider, &mut contacts).unwrap();
    contacts[0]
}

fn touches(circle: Circle, collider: &Collider) -> bool {
    let mut hit = [false];
    batch_intersect(&circle, collider, &mut hit[..]).unwrap();
    hit[0]
}

fn sweep(circle: Circle, [vx, vy]: [f32; 2], dt: f32, collider: &Collider) -> Option<Impact> {
    let mut impacts = Vec::new();
    batch_sweep(&circle, [&[vx], &[vy]], dt, collider, &mut impacts).unwrap();
    impacts.pop()
}

/// The greatest distance from a point to a corner, or between two corners.
fn extent(corners: [[f32; 2]; 3], point: [f32; 2]) -> f64 {
    let points = [point, corners[0], corners[1], corners[2]].map(wide);
    points.iter().flat_map(|&a| points.map(|b| length(minus(a, b)))).fold(0.0, f64::max)
}

#[test]
fn faces_corners_and_the_inside_in_every_order_of_the_corners() {
    let [a, b, c] = RAMP;
    for corners in [[a, b, c], [b, c, a], [c, a, b], [c, b, a], [b, a, c], [a, c, b]] {
        let ramp = Collider::triangle(corners);
        for (case, collider, expected) in [
            (circle(17.0, 19.0, 6.0), ramp, [-0.6, 0.8, 20.0, 15.0, 1.0]),
            (circle(-3.0, -4.0, 6.0), ramp, [-0.6, -0.8, 0.0, 0.0, 1.0]),
            (circle(43.0, -4.0, 1.0), ramp, [0.6, -0.8, 40.0, 0.0, -4.0]),
            (circle(21.2, 13.4, 1.0), ramp, [-0.6, 0.8, 20.0, 15.0, 3.0]),
            (circle(38.0, 9.0, 0.0), ramp, [1.0, 0.0, 40.0, 9.0, 2.0]),
            (circle(17.0, 19.0, 4.0), ramp.with_rounding(2.0), [-0.6, 0.8, 18.8, 16.6, 1.0]),
        ] {
            let Contact { normal: [nx, ny], point: [x, y], depth, .. } = nearest(case, &collider);
            assert_near([nx, ny, x, y, depth], expected, 1e-5);
            assert_eq!(touches(case, &collider), depth > 0.0);
        }
        assert!(!touches(circle(5.0, 25.0, 3.0), &ramp) && touches(circle(9.0, 0.0, 0.0), &ramp));
        assert_eq!((ramp.corners(), ramp.shape()), (Some(corners), edges(0.0, 0.0, 40.0, 30.0).into()));
    }
}

/// The bound is that of docs/conventions.md.
#[test]
fn distances_and_contacts_agree_with_the_oracle() {
    let (random, mut inside, mut outside) = (&mut Random::new(600), 0, 0);
    for _ in 0..60_000 {
        let size = random.scale(1e-12, 1e17);
        let corners = any_corners(size, random);
        // Many are very near a corner or a face, where the choice of the face is hardest.
        let ([from, to], share) = ([(); 2].map(|()| random.pick(&corners)), random.range(-0.1, 1.1));
        let (on_line, off) = ([0, 1].map(|k| from[k] + (to[k] - from[k]) * share), size * random.scale(1e-8, 1.0));
        let center = if random.one_in(2) { random.point(-size, size) } else { plus(on_line, random.vector(off)) };
        let (case, collider) = (Circle::new(center, off * random.range(0.0, 2.0)), Collider::triangle(corners));

        let (outline, radius) = (Outline::new(&corners), f64::from(case.radius()));
        let distance = outline.distance(wide(center));
        let bound = 2.0 * EPSILON * radius + 3.0 * EPSILON * extent(corners, center);
        let Contact { normal, point, depth, .. } = nearest(case, &collider);
        assert!((f64::from(depth) - (radius - distance)).abs() <= bound, "{case:?} {corners:?}");
        assert!((distance - radius).abs() <= bound || touches(case, &collider) == (distance < radius));

        // A point in the world is rounded to its own coordinates as well.
        let tolerance = 2.0 * bound + 2.0 * EPSILON * f64::from(size);
        assert!((length(wide(normal)) - 1.0).abs() < 1e-6 && outline.distance(wide(point)).abs() <= tolerance);
        assert!(length(minus(along(wide(point), wide(normal), distance), wide(center))) <= tolerance);
        let freed = outline.distance(along(wide(center), wide(normal), depth.into()));
        assert!(depth < 0.0 || (freed - radius).abs() <= tolerance, "{case:?} {corners:?}");
        *(if distance < 0.0 { &mut inside } else { &mut outside }) += 1;
    }
    assert!(inside > 3_000 && outside > 3_000);
}

#[test]
fn sweeps_agree_with_the_oracle() {
    let (random, mut hits, mut misses) = (&mut Random::new(601), 0, 0);
    for _ in 0..12_000 {
        let size = random.scale(1e-9, 1e12);
        let (corners, dt) = (any_corners(size, random), random.scale(1e-3, 1e2));
        let radius = if random.one_in(4) { 0.0 } else { size * random.scale(1e-4, 2.0) };
        let (range, off) = (size * random.scale(0.1, 1e3), radius.max(size * 1e-6) * random.scale(0.1, 100.0));
        let (start, aim) = (random.vector(range), plus(random.pick(&corners), random.vector(off)));
        let pace = random.range(0.8, 2.0) / dt;
        let velocity = [0, 1].map(|k| (aim[k] - start[k]) * pace);

        let (outline, from, way, r) = (Outline::new(&corners), wide(start), wide(velocity), f64::from(radius));
        // The bound is that of docs/conventions.md.
        let slack = 8.0 * EPSILON * (extent(corners, start) + r) + 4.0 * EPSILON * f64::from(size + range);
        if outline.distance(from) <= r + slack {
            continue;
        }
        // The time must lie between those of a slightly larger and a slightly smaller circle.
        let [earliest, latest] = [r + slack, r - slack].map(|radius| outline.first_touch(from, way, radius, dt.into()));
        let label = format!("{start:?} {velocity:?} {radius} {corners:?}");
        let Some(impact) = sweep(Circle::new(start, radius), velocity, dt, &Collider::triangle(corners)) else {
            assert_eq!(latest, None, "{label}");
            misses += 1;
            continue;
        };
        let (time, normal) = (f64::from(impact.time), wide(impact.normal));
        assert!(earliest.is_some_and(|earliest| earliest <= time) && time <= latest.unwrap_or(dt.into()), "{label}");
        assert!((length(normal) - 1.0).abs() < 1e-6 && outline.distance(wide(impact.point)).abs() <= slack, "{label}");
        assert!(length(minus(along(wide(impact.point), normal, r), along(from, way, time))) <= 2.0 * slack, "{label}");
        assert!((f64::from(impact.speed) + dot(normal, way)).abs() <= 1e-5 * length(way), "{label}");
        hits += 1;
    }
    assert!(hits > 2_000 && misses > 2_000);
}

#[test]
fn an_index_of_triangles_answers_as_each_does_alone() {
    for (seed, kind) in (610..).zip(KINDS) {
        let scene = Scene::new(kind, 25, 150, seed).with_outliers(seed).cut_in_two();
        let scene = if seed % 2 == 0 { scene.dressed(seed).with_movers(3, 90.0).with_spinners(2, 5.0) } else { scene };
        let level = index(&scene.colliders);
        let expected = Expected::new(&scene.swarm, 5.0 * DT, |_| level.iter());
        let one = Collider::triangle([[0.0, 9.0], [scene.side, 0.0], [40.0, scene.side]]).with_rounding(1.0);
        let alone = Expected::new(&scene.swarm, 5.0 * DT, |_| [(0, one)].into_iter());
        for backend in Backend::available() {
            expected.check(backend, &scene.swarm, &level, &format!("{kind:?}"));
            alone.check(backend, &scene.swarm, &one, "one triangle");
        }
    }
}

#[test]
fn one_with_no_area_is_the_segment_or_the_point_that_it_covers() {
    let (a, b, middle) = ([0.0, 0.0], [8.0, 6.0], [4.0, 3.0]);
    for corners in [[a, b, middle], [middle, b, a], [a, a, b], [a, b, b], [b, a, b]] {
        let flat = Collider::triangle(corners);
        assert_near(
            [nearest(circle(16.0, 12.0, 1.0), &flat).depth, nearest(circle(1.0, 7.0, 1.0), &flat).depth],
            [-9.0, -4.0],
            1e-5,
        );
        assert!(!touches(circle(12.0, 9.0, 4.9), &flat) && !touches(circle(-4.0, -3.0, 0.0), &flat));
        let along_it = sweep(circle(16.0, 12.0, 5.0), [-8.0, -6.0], 1.0, &flat).unwrap();
        assert_near([along_it.time, along_it.normal[0], along_it.normal[1]], [0.5, 0.8, 0.6], 1e-5);
    }
    let (point, peg) = (Collider::triangle([middle; 3]).with_rounding(2.0), Collider::circle(middle, 2.0));
    assert_eq!(nearest(circle(1.0, 7.0, 1.0), &point), nearest(circle(1.0, 7.0, 1.0), &peg));
}

#[test]
fn nothing_passes_through_a_needle_or_past_its_blunt_corner() {
    let random = &mut Random::new(602);
    for _ in 0..300 {
        let (pose, height) = (Pose::random(random), random.scale(1e-7, 3.0));
        let needle = pose.triangle([[-100.0, 0.0], [random.pick(&[0.0, 30.0]), height], [100.0, 0.0]]);
        let side = random.pick(&[-1.0, 1.0]);
        let shot = |_| {
            let aim = [random.pick(&[0.0, 30.0]) + random.pick(&[-1.0, 1.0]) * random.scale(1e-6, 9.0), height];
            let way = turned([0.0, -side * 12.0], random.range(-1.0, 1.0));
            let radius = random.pick(&[0.0, 0.0, 1e-3, 0.5]);
            pose.spark(([aim[0] - way[0], aim[1] - way[1], way[0] * 120.0, way[1] * 120.0], radius))
        };
        let mut swarm: Swarm = (0..100).map(shot).collect();
        let response = random.pick(&[Response::STOP, Response::new(0.0, 9.0), Response::new(0.1, 0.0)]);
        (0..2).for_each(|_| _ = swarm.step(DT, &needle, response));
        let outline = Outline::new(&needle.corners().unwrap());
        for row in 0..swarm.len() {
            let [x, y, ..] = pose.undo(swarm.state(row));
            assert!(y * side > -pose.skin(1.0) || x.abs() > 99.0, "{pose:?}, {height}: {x}, {y}");
            assert!(outline.distance(wide([swarm.x[row], swarm.y[row]])) > f64::from(swarm.radius[row]));
        }
    }
}

#[test]
fn a_one_way_roof_blocks_with_both_slopes_and_nothing_else() {
    let random = &mut Random::new(603);
    for _ in 0..3000 {
        let (pose, [left, right]) = (Pose::random(random), [(); 2].map(|()| random.scale(4.0, 200.0)));
        let roof = pose.triangle([[-left, 0.0], [0.0, 20.0], [right, 0.0]]).with_one_way(pose.vector([0.0, 1.0]));
        let roof = roof.with_rounding(random.pick(&[0.0, 0.0, 1.0])).with_spin(random.pick(&[0.0, 0.01]), pose.1);

        // One falls and one rises, both through the same point of the roof. Neither is as slanted as a slope.
        let (share, radius) = (random.scale(1e-4, 0.9), random.pick(&[0.0, 0.5, 4.0]));
        let ([x, y], vx) = ([random.pick(&[-left, right]) * share, 20.0 * (1.0 - share)], random.range(-9.0, 9.0));
        let through = |vy: f32| pose.spark(([x - vx, y - vy, vx * 120.0, vy * 120.0], radius));
        let impacts = Swarm::from_iter([-60.0, 60.0].map(through)).step(DT, &roof, Response::STOP);
        assert!(impacts.iter().map(|impact| impact.circle).eq([0]), "{roof:?}: {x}, {vx}, {radius}: {impacts:?}");
        assert!(touches(Circle::new(pose.point([0.0, 5.0]), 0.0), &roof));
    }
}

#[test]
fn a_one_way_spike_does_not_block_with_its_base() {
    let response = Response::default().with_gravity([0.0, -900.0]);
    for (height, radius) in [60.0, 100.0, 1000.0].into_iter().flat_map(|height| [(height, 0.0), (height, 0.5)]) {
        let spike = Collider::triangle([[0.0, 0.0], [8.0, 0.0], [4.0, height]]).with_one_way([0.0, 1.0]);
        let end = after(60, spark([3.0, 5.0], [0.0; 2], radius), &index([spike]), response);
        assert_near(end, [3.0, 5.0 - 450.0, 0.0, -900.0], 0.01);
    }
}

#[test]
fn a_ball_rests_slides_and_is_carried_as_on_a_box() {
    let slope = [[-400.0, -300.0], [400.0, 300.0], [400.0, -300.0]];
    let ball = ([-3.0, 4.0, 0.0, 0.0], 5.0);
    for pose in POSES {
        let play = |level: Collider, friction| pose.play(ball, [30, 60], &[level], pose.falling(0.0, friction));
        // Gravity along the slope is 540, and the load is 720.
        assert_near(play(pose.triangle(slope), 0.8), ball.0, 0.01);
        assert_near(play(pose.triangle(slope), 0.5), [-21.0, -9.5, -72.0, -54.0], 0.02);
        assert_near(play(pose.triangle(slope).with_friction(0.0), 0.8), [-57.0, -36.5, -216.0, -162.0], 0.02);
        let lift = pose.triangle(slope).with_velocity(pose.vector([0.0, 10.0]));
        assert_near(play(lift, 0.8)[2..].try_into().unwrap(), [0.0, 10.0], 0.02);
    }
}

#[test]
fn it_advances_without_drift_and_keeps_the_corners_that_it_shares() {
    let far = RAMP.map(|corner| plus(corner, [9000.0, 0.0]));
    let halves = [far, [far[2], [9000.0, 30.0], far[0]]];
    let rate = std::f32::consts::TAU;
    let mut level =
        index(halves.map(|half| Collider::triangle(half).with_spin(rate, far[1]).with_velocity([0.0, 1e-3])));
    for frame in 0..64_000 {
        level.advance(1.0 / 64.0).unwrap();
        // An edit that leaves the corners where they are changes nothing.
        let id = frame % 2;
        level.set(id, level.get(id).unwrap().with_friction(0.5)).unwrap();
    }
    let [first, second] = [0, 1].map(|id| level.get(id).unwrap().corners().unwrap());
    assert_eq!([first[0], first[2]], [second[2], second[0]]);
    // The rate is a turn only to within half an epsilon, which is 0.015 at the longest arm after a thousand turns.
    first.into_iter().zip(far).for_each(|(corner, start)| assert_near(corner, plus(start, [0.0, 1.0]), 0.015));

    level.set_shape(0, edges(0.0, 0.0, 1.0, 2.0)).unwrap();
    assert_eq!(
        level.get(0).map(|rect| (rect.corners(), rect.bounds().max(), rect.friction())),
        Some((None, [1.0, 2.0], Some(0.5)))
    );
}

#[test]
fn a_corner_that_is_not_finite_is_an_error_that_names_the_collider() {
    let mut level = index([Collider::triangle(RAMP)]);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let broken = Collider::triangle([[0.0, 0.0], [1.0, 0.0], [1.0, bad]]);
        let mut ball = Swarm::from_iter([spark([0.0; 2], [1.0; 2], 1.0)]);
        for (error, id) in [
            (RectIndex::new([Collider::default(), Collider::default(), broken]).unwrap_err(), 2),
            (level.insert(broken).unwrap_err(), 1),
            (level.set(0, broken).unwrap_err(), 0),
            (batch_intersect(&ball.circles(), &broken, &mut HitMask::new()).unwrap_err(), 0),
            (batch_step(&mut ball.particles(), DT, &broken, Response::STOP, &mut ()).unwrap_err(), 0),
        ] {
            assert_eq!(
                error.to_string(),
                format!("the corner of collider {id} must be finite, but has the value {bad}")
            );
        }
        assert_eq!(broken.outline().count(), 0);
    }
    assert!(level == index([Collider::triangle(RAMP)]));

    let mut runaway = index([Collider::triangle([[0.0; 2], [3e38, 0.0], [0.0, 1.0]]).with_velocity([1e38, 0.0])]);
    assert!(matches!(runaway.advance(1.0), Err(Error::MotionOverflow { id: 0, .. })));
}

#[test]
fn an_outline_goes_once_around_any_collider() {
    let random = &mut Random::new(604);
    for _ in 0..2000 {
        let shapes = [Collider::new(random.shape(9.0)), Collider::triangle(any_corners(9.0, random))];
        let collider = random.pick(&shapes).with_rounding(random.pick(&[0.0, 0.5, 20.0]));
        let points = Vec::from_iter(collider.outline());
        assert!(points.iter().all(|&point| nearest(Circle::new(point, 0.0), &collider).depth.abs() < 2e-5));

        // A chord of a 32nd of a turn is within half a percent of the radius of its arc.
        let probe = random.point(-40.0, 40.0);
        let error =
            Outline::new(&points).distance(wide(probe)) + f64::from(nearest(Circle::new(probe, 0.0), &collider).depth);
        assert!(error.abs() <= 0.005 * f64::from(collider.rounding()) + 2e-5, "{collider:?}");
        let next = points.iter().cycle().skip(1);
        assert!(points.iter().zip(next).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f32>() > -1e-4);
    }
    assert_eq!(Collider::circle([0.0; 2], 1.0).outline().count(), 32);
    assert!(Collider::capsule([0.0; 2], [2.0, 0.0], 0.0).outline().eq([[0.0, 0.0], [2.0, 0.0]]));
    let floor = Collider::new(edges(f32::NEG_INFINITY, -1.0, f32::INFINITY, 0.0)).with_rounding(1.0);
    assert!(floor.outline().all(|[x, y]| x.is_infinite() && (-2.0..=1.0).contains(&y)));
}
