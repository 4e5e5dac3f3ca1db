//! What a step does to one particle, with known answers.

mod common;

use circle_rect::*;
use common::brute_force::assert_same;
use common::scenes::{DT, Kind, Scene};
use common::swarm::{Spark, Swarm, spark};
use common::{assert_near, edges};

const ELASTIC: Response = Response::new(1.0, 0.0);
const DEAD: Response = Response::new(0.0, 0.0);

/// Checks `[x, y, vx, vy]` after one step, and returns the impacts.
#[track_caller]
fn check(particle: Spark, dt: f32, target: &impl StepTarget, response: Response, expected: [f32; 4]) -> Vec<Impact> {
    let (mut particles, mut impacts) = ([particle], Vec::new());
    batch_step(&mut particles, dt, target, response, &mut impacts).unwrap();
    let [Spark { position: [x, y], velocity: [vx, vy], .. }] = particles;
    // The skin is at most 12 ulps of the largest coordinate here, 14, and a bounce can double it.
    assert_near([x, y, vx, vy], expected, 1e-4);
    impacts
}

fn level<const N: usize>(rects: [[f32; 4]; N]) -> RectIndex {
    RectIndex::new(rects.map(|[a, b, c, d]| edges(a, b, c, d))).unwrap()
}

fn two_tiles() -> RectIndex {
    level([[0.0, -1.0, 4.0, 0.0], [4.0, -1.0, 8.0, 0.0]])
}

#[test]
fn both_of_two_simultaneous_impacts_count() {
    let nook = level([[-1.0, -1.0, 0.0, 8.0], [-1.0, -1.0, 8.0, 0.0]]);
    let impacts = check(spark([2.0, 2.0], [-4.0, -4.0], 0.5), 1.0, &nook, ELASTIC, [3.0, 3.0, 4.0, 4.0]);
    assert!(impacts.iter().map(|impact| (impact.rect, impact.speed)).eq([(0, 4.0), (1, 4.0)]));
    assert_near([impacts[0].time, impacts[1].time], [0.375; 2], 1e-5);
}

#[test]
fn a_corner_bounces_by_its_own_normal() {
    let block = edges(0.0, 0.0, 4.0, 2.0);
    let impacts = check(spark([7.0, 14.0], [0.0, -16.0], 5.0), 1.0, &block, ELASTIC, [14.68, 8.24, 15.36, 4.48]);
    assert_near(impacts[0].normal, [0.6, 0.8], 1e-5);
    assert_eq!(impacts[0].point, [4.0, 2.0]);
}

#[test]
fn friction_is_coulombs_and_never_reverses() {
    check(spark([1.0, 1.0], [3.0, -2.0], 0.5), 0.5, &two_tiles(), Response::new(0.0, 0.5), [2.25, 0.5, 2.0, 0.0]);
    check(spark([1.0, 1.0], [3.0, -2.0], 0.5), 0.5, &two_tiles(), Response::new(1.0, 0.5), [2.0, 1.0, 1.0, 2.0]);
    check(spark([1.0, 1.0], [3.0, -2.0], 0.5), 0.5, &two_tiles(), Response::new(0.0, 9.0), [1.75, 0.5, 0.0, 0.0]);
}

#[test]
fn below_the_rest_speed_an_impact_neither_bounces_nor_is_reported() {
    let falling = spark([1.0, 1.0], [3.0, -2.0], 0.5);
    assert!(check(falling, 0.5, &two_tiles(), ELASTIC.with_rest_speed(2.1), [2.5, 0.5, 3.0, 0.0]).is_empty());
    assert_eq!(check(falling, 0.5, &two_tiles(), ELASTIC.with_rest_speed(2.0), [2.5, 1.0, 3.0, 2.0]).len(), 1);
}

#[test]
fn a_particle_that_uses_up_its_bounces_stays_at_the_last_contact() {
    let (shaft, ball) = (level([[-1.0, -9.0, 0.0, 9.0], [2.0, -9.0, 3.0, 9.0]]), spark([1.0, 0.0], [100.0, 10.0], 0.5));
    let impacts = check(ball, 1.0, &shaft, ELASTIC, [0.5, 0.75, 100.0, 10.0]);
    assert!(impacts.iter().map(|impact| impact.rect).eq([1, 0, 1, 0, 1, 0, 1, 0]));
    assert!(impacts.is_sorted_by(|a, b| a.time < b.time));
    check(ball, 1.0, &shaft, ELASTIC.with_max_bounces(1), [1.5, 0.05, -100.0, 10.0]);
}

#[test]
fn overlap_is_pushed_out_and_not_reported() {
    assert!(check(spark([3.625, 0.5], [5.0, 0.0], 0.75), 0.1, &two_tiles(), DEAD, [4.125, 0.75, 5.0, 0.0]).is_empty());
    // The nearest face is the seam, which leads nowhere.
    check(spark([3.9, -0.3], [0.0; 2], 0.5), 0.0, &two_tiles(), DEAD, [3.9, 0.5, 0.0, 0.0]);
    let nook = level([[-1.0, -1.0, 0.0, 8.0], [-1.0, -1.0, 8.0, 0.0]]);
    check(spark([0.2, 0.1], [0.0; 2], 0.5), 0.0, &nook, DEAD, [0.5, 0.5, 0.0, 0.0]);
    let plane = Rect::from_center_half([0.0; 2], [f32::INFINITY; 2]);
    assert!(check(spark([1.0, 1.0], [2.0, -2.0], 0.5), 1.0, &plane, DEAD, [3.0, -1.0, 2.0, -2.0]).is_empty());
}

#[test]
fn overlap_with_both_sides_of_a_wedge_is_pushed_up_out_of_it() {
    let sides = [-1.0, 1.0].map(|side| RotatedRect::from_axis([0.0; 2], [20.0, 0.0], [side * 7.0, 24.0]));
    let (wedge, mut ball) = (RectIndex::new(sides).unwrap(), Swarm::from_iter([spark([0.1, 3.0], [0.0; 2], 1.0)]));
    ball.step(0.0, &wedge, DEAD);
    assert_near([ball.x[0], ball.y[0]], [0.0, 25.0 / 7.0], 1e-3);
}

#[test]
fn a_paddle_bats_and_a_lift_carries() {
    let paddle = Collider::new(edges(0.0, -4.0, 1.0, 4.0)).with_velocity([4.0, 0.0]);
    let impacts =
        check(spark([3.5, 0.0], [0.0; 2], 0.5), 1.0, &RectIndex::new([paddle]).unwrap(), ELASTIC, [7.5, 0.0, 8.0, 0.0]);
    assert_near(impacts[0].point, [3.0, 0.0], 1e-4);
    let lift = Collider::new(edges(-9.0, -1.0, 9.0, 0.0)).with_velocity([1.0, 2.0]);
    check(spark([0.0, 0.5], [0.0, -1.0], 0.5), 1.0, &lift, Response::new(0.0, 1.0), [1.0, 2.5, 1.0, 2.0]);
}

#[test]
fn a_bullet_halts_at_its_first_impact_however_that_comes_about() {
    let target = edges(0.0, 0.0, 4.0, 2.0);
    let time = |bullet, target: Collider, end| {
        Vec::from_iter(check(bullet, 1.0, &target, Response::STOP, end).iter().map(|i| i.time))
    };
    assert_eq!(time(spark([1.0, 1.5], [0.0, 9.0], 0.5), target.into(), [1.0, 1.5, 0.0, 0.0]), [0.0]);
    assert_eq!(time(spark([1.0, 2.5], [0.0, 0.0], 0.5), target.into(), [1.0, 2.5, 0.0, 0.0]), [0.0]);
    assert_near([time(spark([1.0, 6.5], [1.0, -8.0], 0.5), target.into(), [1.5, 2.5, 0.0, 0.0])[0]], [0.5], 1e-5);
    let charging = Collider::new(target).with_velocity([10.0, 0.0]);
    assert_near([time(spark([9.5, 1.0], [0.0, 0.0], 0.5), charging, [9.5, 1.0, 0.0, 0.0])[0]], [0.5], 1e-5);
}

#[test]
fn a_step_sees_only_the_layers_asked_for() {
    let level = RectIndex::new(
        [1, 2].map(|layer| Collider::new(Rect::from_xywh(layer as f32 * 2.0, -1.0, 1.0, 2.0)).with_layers(layer)),
    );
    check(spark([0.0; 2], [9.0, 0.0], 0.5), 1.0, &level.unwrap().on_layers(2), DEAD, [3.5, 0.0, 0.0, 0.0]);
}

#[test]
fn structs_pairs_chunks_and_single_particles_equal_columns() {
    equal_columns(Scene::new(Kind::Rotated, 200, 1500, 40).with_outliers(40).with_movers(9, 200.0), [0.0; 2]);
    equal_columns(Scene::new(Kind::Tiles, 200, 5000, 42).with_outliers(42).with_surfaces(42), [0.0, -900.0]);
}

fn equal_columns(scene: Scene, gravity: [f32; 2]) {
    let (level, mut columns) = (scene.index(2.5), scene.swarm.clone());
    let response = Response::new(0.5, 0.1).with_gravity(gravity);
    let expected = columns.step(9.0 * DT, &level, response);
    assert!(expected.is_sorted_by_key(|impact| (impact.circle, impact.time.to_bits())));

    let (mut structs, mut impacts) = (Vec::from_iter(scene.swarm.sparks()), Vec::new());
    batch_step(&mut structs, 9.0 * DT, &level, response, &mut impacts).unwrap();
    assert_same(&impacts, &expected, "structs");
    assert!(Swarm::from_iter(structs).motion_bits() == columns.motion_bits());

    let [mut positions, mut velocities] =
        [|p: Spark| p.position, |p: Spark| p.velocity].map(|of| Vec::from_iter(scene.swarm.sparks().map(of)));
    let mut interleaved = InterleavedParticles::new(&mut positions, &mut velocities, &scene.swarm.radius).unwrap();
    batch_step(&mut interleaved, 9.0 * DT, &level, response, &mut impacts).unwrap();
    assert_same(&impacts, &expected, "interleaved");
    let pairs = positions.into_iter().zip(velocities).map(|(position, velocity)| spark(position, velocity, 0.0));
    assert!(Swarm::from_iter(pairs).motion_bits() == columns.motion_bits());

    // Alone, a particle has no bad neighbour to be changed by.
    for rows in [1, 20, 700] {
        let (mut chunked, mut all) = (scene.swarm.clone(), Vec::new());
        for (first, mut chunk) in (0..).step_by(rows).zip(chunked.particles().chunks_mut(rows)) {
            batch_step(&mut chunk, 9.0 * DT, &level, response, &mut impacts).unwrap();
            all.extend(impacts.iter().map(|&impact| Impact { circle: first + impact.circle, ..impact }));
        }
        assert_same(&all, &expected, "chunks");
        assert!(chunked.motion_bits() == columns.motion_bits());
    }

    let mut unrecorded = scene.swarm.clone();
    batch_step(&mut unrecorded.particles(), 9.0 * DT, &level, response, &mut ()).unwrap();
    assert!(unrecorded.motion_bits() == columns.motion_bits());
}

#[test]
fn one_rectangle_as_a_target_equals_an_index_of_it() {
    let Scene { colliders, swarm, .. } = Scene::new(Kind::Rotated, 4, 2000, 41).with_outliers(41).with_movers(2, 50.0);
    for collider in colliders.into_iter().chain([edges(9.0, 9.0, 30.0, 20.0).into()]) {
        // A second, rotated rectangle out of reach makes the index pass every one through a frame.
        let unseen = Collider::new(Rect::default().rotated(1.0)).with_layers(0);
        let (index, mut alone, mut indexed) =
            (RectIndex::new([collider, unseen]).unwrap(), swarm.clone(), swarm.clone());
        assert_same(&alone.step(0.2, &collider, ELASTIC), &indexed.step(0.2, &index.on_layers(1), ELASTIC), "impacts");
        assert!(alone.motion_bits() == indexed.motion_bits());
    }
}
