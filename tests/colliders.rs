//! Round colliders, and surfaces.

mod common;

use circle_rect::*;
use common::oracle::{Polygon, along, length, minus, wide};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Swarm, after, spark};
use common::{assert_near, edges, index, plus, turned};

const SLIDING: Response = Response::new(0.0, 0.0).with_gravity([0.0, -900.0]);

/// `[normal, point, depth]`
fn contact(center: [f32; 2], radius: f32, collider: Collider) -> Option<[f32; 5]> {
    let mut contacts = Vec::new();
    batch_contacts(&Circle::new(center, radius), &index([collider]), &mut contacts).unwrap();
    contacts.pop().map(|Contact { normal: [nx, ny], point: [x, y], depth, .. }| [nx, ny, x, y, depth])
}

#[test]
fn circles_capsules_and_rounded_boxes() {
    let (peg, root) = (Collider::circle([0.0; 2], 2.0), 0.5_f32.sqrt());
    assert_eq!(contact([0.0, 2.5], 1.0, peg), Some([0.0, 1.0, 0.0, 2.0, 0.5]));
    assert_eq!(contact([0.0; 2], 1.0, peg), Some([0.0, 1.0, 0.0, 2.0, 3.0]));
    assert!(contact([3.0, 0.0], 1.0, peg).is_some() && contact([2.2, 2.2], 1.0, peg).is_none());
    assert_eq!(Collider::capsule([0.0; 2], [0.0; 2], 2.0), peg);

    let found = contact([4.0, 6.0], 0.5, Collider::capsule([0.0; 2], [10.0; 2], 1.0)).unwrap();
    assert_near(found, [-root, root, 5.0 - root, 5.0 + root, 1.5 - 2.0 * root], 1e-5);
    let soft = Collider::new(edges(0.0, 0.0, 4.0, 2.0)).with_rounding(1.0);
    assert!(contact([5.0, 1.0], 0.0, soft).is_some() && contact([4.8, 2.8], 0.0, soft).is_none());

    let mut impacts = Vec::new();
    batch_sweep(&Circle::new([-10.0, 1.8], 1.0), [&[20.0], &[0.0]], 1.0, &peg, &mut impacts).unwrap();
    let Impact { time, normal: [nx, ny], point: [x, y], speed, .. } = impacts[0];
    assert_near([time, nx, ny, x, y, speed], [0.38, -0.8, 0.6, -1.6, 1.2, 16.0], 1e-5);

    let line = index([Collider::capsule([-50.0, -20.0], [50.0, 20.0], 0.0)]);
    assert_near(after(1, spark([1.0, 9.0], [0.0, -1e4], 0.0), &line, Response::STOP), [1.0, 0.4, 0.0, 0.0], 1e-3);
}

#[test]
fn rounded_contacts_and_sweeps_agree_with_the_oracle() {
    let (random, mut nearest, mut impacts, mut hits) = (&mut Random::new(76), Vec::new(), Vec::new(), 0);
    for _ in 0..4000 {
        let size = random.scale(1e-6, 1e9);
        let (shape, [rounding, radius]) = (random.shape(size), random.point(0.0, size));
        let (start, aim) = (random.point(-6.0 * size, 6.0 * size), random.point(-3.0 * size, 3.0 * size));
        let (collider, case, velocity) = (
            Collider::new(shape).with_rounding(rounding),
            Circle::new(start, radius),
            [0, 1].map(|k| aim[k] - start[k]),
        );
        let (polygon, from, both) = (Polygon::new(shape), wide(start), f64::from(rounding) + f64::from(radius));
        // The bound of a sweep: four epsilons of the longest way and of the shapes.
        let slack = 4.0 * f64::from(f32::EPSILON * 16.0 * size);
        let is_on_surface = |point| (polygon.distance(wide(point)) - f64::from(rounding)).abs() <= slack;

        batch_nearest(&case, f32::INFINITY, &collider, &mut nearest).unwrap();
        assert!((f64::from(nearest[0].depth) - (both - polygon.distance(from))).abs() <= slack);
        assert!(is_on_surface(nearest[0].point));
        if polygon.distance(from) <= both + slack {
            continue;
        }
        batch_sweep(&case, [&[velocity[0]], &[velocity[1]]], 1.0, &collider, &mut impacts).unwrap();
        let [earliest, latest] =
            [both + slack, both - slack].map(|radius| polygon.first_touch(from, wide(velocity), radius, 1.0));
        let Some(&Impact { time, normal, point, .. }) = impacts.first() else {
            assert_eq!(latest, None);
            continue;
        };
        assert!((earliest.unwrap()..=latest.unwrap_or(1.0)).contains(&time.into()) && is_on_surface(point));
        assert!(
            length(minus(along(wide(point), wide(normal), radius.into()), along(from, wide(velocity), time.into())))
                <= 2.0 * slack
        );
        hits += 1;
    }
    assert!(hits > 1000);
}

/// A star around `origin`, so that it has joints of both kinds.
fn outline(random: &mut Random, origin: [f32; 2]) -> Vec<[f32; 2]> {
    let corners = 3 + random.below(40);
    (0..corners)
        .map(|at| {
            plus(origin, turned([random.range(30.0, 60.0), 0.0], std::f32::consts::TAU * at as f32 / corners as f32))
        })
        .collect()
}

/// By the parity of the sides that a ray crosses.
fn encloses(outline: &[[f32; 2]], point: [f32; 2]) -> bool {
    let sides = outline
        .iter()
        .zip(outline.iter().cycle().skip(1))
        .map(|(&a, &b)| [a, b].map(|end| minus(wide(end), wide(point))));
    sides.filter(|[a, b]| (a[1] > 0.0) != (b[1] > 0.0) && (a[0] * b[1] - a[1] * b[0] > 0.0) == (b[1] > a[1])).count()
        % 2
        == 1
}

#[test]
fn nothing_leaks_from_a_closed_chain_even_if_aimed_at_its_joints() {
    let random = &mut Random::new(77);
    for round in 0..60 {
        let origin = [[0.0; 2], [300.0, -70.0], [9000.0, 9000.0]][round % 3];
        let (outline, rounding) = (outline(random, origin), random.pick(&[0.0, 0.0, 0.5]));
        let links = outline.iter().zip(outline.iter().cycle().skip(1));
        let mut chain = index(links.map(|(&a, &b)| Collider::capsule(a, b, rounding)));
        let shot = |_| {
            let (joint, pace) = (random.pick(&outline), random.scale(3.0, 1e4));
            spark(origin, [0, 1].map(|k| (joint[k] - origin[k]) * pace), random.pick(&[0.0, 0.0, 1e-3, 1.0]))
        };
        let (mut shots, response) =
            (Swarm::from_iter((0..100).map(shot)), [SLIDING, Response::new(1.0, 0.0), Response::STOP][round / 3 % 3]);
        for frame in 0..60 {
            shots.run(1, &mut chain, response);
            assert!(shots.sparks().all(|shot| encloses(&outline, shot.position)), "round {round}, frame {frame}");
        }
    }
}

#[test]
fn a_slide_along_a_straight_chain_keeps_its_speed() {
    for (rounding, radius, angle) in [(0.0, 0.0, 0.3), (0.0, 1.0, -0.6), (2.0, 0.0, 0.0), (0.5, 0.5, 2.0)] {
        let joint = |at: u16| plus([200.0, -90.0], turned([f32::from(at) * 7.0, 0.0], angle));
        let chain = index((0..40).map(|at| Collider::capsule(joint(at), joint(at + 1), rounding)));
        let slider =
            spark(plus(joint(1), turned([0.0, rounding + radius + 0.01], angle)), turned([200.0, 0.0], angle), radius);
        let [_, _, vx, vy] = after(60, slider, &chain, SLIDING.with_gravity(turned([0.0, -900.0], angle)));
        // Rounding the joints tilts each link by up to 5e-6, and gravity pulls along that.
        assert_near(turned([vx, vy], -angle), [200.0, 0.0], 0.05);
    }
}

#[test]
fn each_collider_answers_with_its_own_surface() {
    let slab = |at: f32| Collider::new(Rect::from_xywh(100.0 * at, -16.0, 100.0, 16.0));
    let level = index([
        slab(0.0),
        slab(1.0).with_restitution(0.0),
        slab(2.0).with_restitution(1.5),
        slab(3.0).with_friction(0.0),
    ]);
    for (at, velocity) in (0..).zip([[42.0, 80.0], [50.0, 0.0], [35.0, 150.0], [60.0, 80.0]]) {
        let [_, _, vx, vy] =
            after(1, spark([50.0 + 100.0 * at as f32, 2.0], [60.0, -100.0], 1.0), &level, Response::new(0.8, 0.1));
        assert_near([vx, vy], velocity, 1e-4);
    }
}

#[test]
fn a_wall_deflects_a_shot_into_an_enemy_that_absorbs_it() {
    let room = index([
        edges(10.0, -9.0, 11.0, 9.0).into(),
        Collider::new(edges(-11.0, -9.0, -10.0, 9.0)).with_absorbing(true),
    ]);
    let mut shots = Swarm::from_iter([spark([0.0; 2], [6000.0, 0.0], 1.0), spark([-10.5, 0.0], [9.0, 0.0], 1.0)]);
    let impacts = shots.step(DT, &room, Response::new(1.0, 0.0));
    assert!(impacts.iter().map(|impact| (impact.circle, impact.rect)).eq([(0, 0), (0, 1), (1, 1)]));
    assert_near(shots.state(0), [-9.0, 0.0, 0.0, 0.0], 1e-3);
    assert_eq!((shots.state(1), impacts[2].time), ([-10.5, 0.0, 0.0, 0.0], 0.0));
}

#[test]
fn a_belt_carries_by_friction_alone() {
    let (belt, drop) = (
        index([Collider::new(edges(0.0, -16.0, 640.0, 0.0)).with_surface_speed(240.0)]),
        spark([2.0, 5.0], [0.0, -400.0], 0.5),
    );
    let [_, y, vx, _] = after(90, drop, &belt, Response::new(0.0, 0.5).with_gravity(SLIDING.gravity()));
    assert_near([y, vx], [0.5, 240.0], 1e-3);
    assert_near(after(90, drop, &belt, SLIDING), [2.0, 0.5, 0.0, 0.0], 1e-3);
    assert_eq!(after(10, spark([641.5, -8.0], [0.0; 2], 0.5), &belt, Response::new(0.5, 0.5)), [641.5, -8.0, 0.0, 0.0]);
}

#[test]
fn between_two_bumpers_a_particle_stays_finite_and_inside() {
    for restitution in [1.5, 1e3, 3e38] {
        let mut level = index(
            [-11.0, 10.0].map(|x| Collider::new(Rect::from_xywh(x, -9.0, 1.0, 18.0)).with_restitution(restitution)),
        );
        let mut balls: Swarm = (0..20).map(|i| spark([i as f32 * 0.3, 0.0], [300.0, 0.0], i as f32 * 0.1)).collect();
        for _ in 0..3000 {
            balls.run(1, &mut level, Response::default());
            assert!(
                balls.sparks().all(|ball| ball.position[0].abs() + ball.radius < 10.0 && ball.velocity[0].is_finite())
            );
        }
        assert!(balls.vx.iter().all(|vx| vx.abs() == 1e18));
    }
}

#[test]
fn every_property_survives_an_index_and_a_new_shape() {
    let dressed = |rect: Rect| {
        let surface =
            Collider::new(rect).with_restitution(1.2).with_friction(0.3).with_surface_speed(4.0).with_absorbing(true);
        surface
            .with_rounding(1.0)
            .with_one_way([0.0, 3.0])
            .with_spin(2.0, [5.0, 5.0])
            .with_layers(6)
            .with_velocity([1.0, 2.0])
    };
    let mut level = index([dressed(edges(0.0, 0.0, 1.0, 1.0))]);
    level.set_shape(0, edges(2.0, 2.0, 4.0, 4.0)).unwrap();
    let found = level.get(0).unwrap();
    assert_eq!(found, dressed(edges(2.0, 2.0, 4.0, 4.0)));
    assert_eq!(
        (found.restitution(), found.friction(), found.surface_speed(), found.absorbing()),
        (Some(1.2), Some(0.3), 4.0, true)
    );
    assert_eq!((found.rounding(), found.one_way(), found.spin()), (1.0, Some([0.0, 3.0]), Some((2.0, [5.0, 5.0]))));
}
