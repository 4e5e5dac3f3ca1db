//! The thresholds and ties of a step, each pinned from both sides.

mod common;

use circle_rect::*;
use common::swarm::{Spark, Swarm, spark};
use common::{assert_near, edges, index};

const DEAD: Response = Response::new(0.0, 0.0);
const ELASTIC: Response = Response::new(1.0, 0.0);

/// Far along x, where a unit of skin is large, and at y = 0, where `f32` can tell small parts of one apart.
const FAR: f32 = 4096.0;
const RADIUS: f32 = 1.0 / 16.0;
const UNIT: f32 = 2.0 * f32::EPSILON * FAR;

fn step(particle: Spark, dt: f32, target: &impl StepTarget, response: Response) -> (Spark, Vec<Impact>) {
    let mut swarm = Swarm::from_iter([particle]);
    let impacts = swarm.step(dt, target, response);
    (swarm.sparks().next().unwrap(), impacts)
}

fn floor() -> Rect {
    edges(FAR - 8.0, -1.0, FAR + 8.0, 0.0)
}

/// A particle some units of skin above the floor.
fn hovering(units: f32, velocity: [f32; 2]) -> Spark {
    spark([FAR, RADIUS + units * UNIT], velocity, RADIUS)
}

fn units_above(particle: Spark) -> f32 {
    (particle.position[1] - RADIUS) / UNIT
}

#[test]
fn a_contact_leaves_6_to_12_ulps() {
    for height in (0..400).map(|step| 30.0 * 1.03_f32.powi(step)) {
        let (ulp, floor) = (height.next_up() - height, edges(-9.0, 0.0, 9.0, height));
        let (landed, _) = step(spark([0.0, height * 1.001 + 0.01], [0.0, -height * 0.002], 0.0), 9.0, &floor, DEAD);
        // Storing the position rounds it by up to one more.
        let ulps = (landed.position[1] - height) / ulp;
        assert!((5.0..=13.0).contains(&ulps), "{ulps} ulps at {height}");
    }
}

#[test]
fn a_path_that_comes_within_one_unit_has_an_impact_and_stops_at_three() {
    let falling_to = |units: f32| step(hovering(20.0, [0.0, (units - 20.0) * UNIT]), 1.0, &floor(), DEAD);
    let ((missed, none), (hit, one)) = (falling_to(1.05), falling_to(0.95));
    assert_eq!((none.len(), one.len()), (0, 1));
    assert_near([units_above(missed), units_above(hit)], [1.05, 3.0], 0.01);
}

#[test]
fn a_particle_that_starts_within_two_units_is_pushed_to_three() {
    let from = |units| units_above(step(hovering(units, [0.0; 2]), 1.0, &floor(), DEAD).0);
    assert_near([from(1.95), from(2.05)], [3.0, 2.05], 0.01);
}

#[test]
fn a_particle_that_presses_from_within_four_units_rests_at_once() {
    let from = |units| step(hovering(units, [0.0, -0.5 * UNIT]), 1.0, &floor(), DEAD);
    let ((resting, impacts), (sinking, none)) = (from(3.95), from(4.05));
    assert_eq!((resting, impacts[0].time), (hovering(3.95, [0.0; 2]), 0.0));
    assert!(none.is_empty() && (units_above(sinking) - 3.55).abs() < 0.01);
}

/// A ball falls on the corner of a post and on a floor, the corner first by some `lead`.
#[test]
fn a_corner_yields_to_a_face_that_is_reached_within_one_unit() {
    let first_hit = |lead: f32| {
        // The ball's centre is 3/5 of its radius past the corner, so it meets that with 4/5 of it left.
        let radius = 5.0 + UNIT;
        let post = edges(FAR - 9.0, -9.0, FAR - 3.0, radius - (radius * radius - 9.0).sqrt() + lead * UNIT);
        step(spark([FAR, 6.0], [0.0, -2.0], 5.0), 1.0, &index([post, floor()]), Response::STOP).1[0].rect
    };
    // The unit counts along the corner's normal, which is 4/5 of the way down.
    assert_eq!([first_hit(1.15), first_hit(1.35)], [1, 0]);
}

#[test]
fn a_crack_or_a_step_within_one_unit_deflects_nothing() {
    // The same along y, so that the crack's width can be set finely.
    let sideways = |half_crack: f32| {
        let walls = [-1.0, 1.0].map(|side| edges(FAR, side * half_crack * UNIT, FAR + 1.0, side * 9.0));
        step(spark([FAR - 2.0, 0.0], [2.0, 0.0], 1.0), 1.0, &index(walls), ELASTIC).1[0].normal[1]
    };
    assert!(sideways(0.9) == 0.0 && sideways(1.1) != 0.0);

    // On a turned rectangle it is the height that counts, which is the square of the way past the corner over twice
    // the radius.
    let slab = RotatedRect::from_axis([FAR + 4.0, -4.0], [4.0, 4.0], [0.0, 1.0]);
    let tilt = |sunk: f32| {
        let ball = spark([FAR - (2.0 * sunk * UNIT).sqrt(), 2.0], [0.0, -2.0], 1.0);
        step(ball, 1.0, &slab, ELASTIC).1[0].normal[0]
    };
    assert!(tilt(0.9) == 0.0 && tilt(1.1) < 0.0);
}

/// Planks that meet at the origin, and rise by `slope` on each side.
fn groove(slope: f32) -> RectIndex {
    index([-slope, slope].map(|rise| RotatedRect::from_axis([0.0; 2], [40.0, 0.0], [1.0, rise])))
}

#[test]
fn a_groove_holds_a_particle_unless_its_sides_count_as_parallel() {
    let end_speed = |slope: f32| {
        let pressed = spark([0.0, 0.5 * (1.0 + slope * slope).sqrt()], [0.0, -10.0], 0.5);
        step(pressed, 0.1, &groove(slope), DEAD).0.velocity[0].abs()
    };
    // The sine between the normals is twice the slope, and its threshold a thousandth.
    assert!(end_speed(0.00055) == 0.0 && end_speed(0.00045) > 0.0);
    assert!(end_speed(0.3) == 0.0 && end_speed(3.0) == 0.0);
}

#[test]
fn a_particle_slides_through_a_valley_that_it_only_passes() {
    let (passed, _) = step(spark([-2.0, 0.8], [10.0, -1.5], 0.5), 0.5, &groove(0.1), DEAD);
    assert!(passed.position[0] > 2.5 && passed.velocity[0] > 9.0, "{passed:?}");
}

#[test]
fn of_equal_impacts_the_lowest_id_counts() {
    let (tile, ball) = (edges(0.0, -1.0, 4.0, 0.0), spark([2.0, 2.0], [0.0, -4.0], 0.5));
    let mut level = index([edges(50.0, 0.0, 51.0, 1.0), tile, tile, tile]);
    level.set(0, tile).unwrap();
    let (mut impacts, mut nearest) = (Vec::new(), Vec::new());
    batch_sweep(&ball.circle(), [&[0.0], &[-4.0]], 1.0, &level, &mut impacts).unwrap();
    batch_nearest(&ball.circle(), 9.0, &level, &mut nearest).unwrap();
    assert_eq!([impacts[0].rect, nearest[0].rect, step(ball, 1.0, &level, ELASTIC).1[0].rect], [0; 3]);
}

/// A ray that enters a box exactly at its corner meets both faces at once.
#[test]
fn a_tie_between_two_faces_goes_to_y() {
    for [x, y] in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]] {
        let impact =
            Circle::new([3.0 * x, 3.0 * y], 0.0).sweep([-4.0 * x, -4.0 * y], 1.0, &edges(-1.0, -1.0, 1.0, 1.0));
        assert_eq!(impact.map(|impact| (impact.time, impact.normal)), Some((0.5, [0.0, y])));
    }
}

#[test]
fn a_fixed_wall_pushes_before_a_moving_one() {
    // The lid reaches deeper into the ball, and would press it into the floor.
    let lid = Collider::new(edges(-9.0, 0.5, 9.0, 9.0)).with_velocity([1e-3, 0.0]);
    let (pushed, _) =
        step(spark([0.0, 0.4], [0.0; 2], 0.5), 0.0, &index([lid, edges(-9.0, -1.0, 9.0, 0.0).into()]), DEAD);
    assert!(pushed.position[1] > 0.5 && pushed.position[1] < 0.501, "{pushed:?}");
}

#[test]
fn a_wedge_between_two_moving_walls_gives_the_velocity_that_neither_blocks() {
    let jaw = |rise: f32, velocity| {
        Collider::new(RotatedRect::from_axis([0.0; 2], [99.0, 0.0], [4.0, rise])).with_velocity(velocity)
    };
    // The normals are [3, -4] / 5 and [3, 4] / 5, and the jaws come at 8 and 4 along them.
    let jaws = index([jaw(3.0, [0.0, -10.0]), jaw(-3.0, [0.0, 5.0])]);
    let (pip, _) = step(spark([5.0 / 3.0 + 0.01, 0.0], [0.0; 2], 1.0), 1.0, &jaws, DEAD);
    assert_near(pip.velocity, [10.0, -2.5], 1e-4);
    assert_near(pip.position, [5.0 / 3.0 + 10.0, -2.5], 1e-3);
}

#[test]
fn a_point_that_passes_at_exactly_one_unit_has_no_impact() {
    let ledge = edges(FAR + 1.0, -1.0, FAR + 2.0, 0.0);
    let (passed, impacts) = step(spark([FAR, UNIT], [4.0, 0.0], 0.0), 1.0, &ledge, ELASTIC);
    assert_eq!((passed.position, impacts), ([FAR + 4.0, UNIT], vec![]));
    assert_eq!(step(spark([FAR, UNIT * 0.5], [4.0, 0.0], 0.0), 1.0, &ledge, ELASTIC).1.len(), 1);
}

#[test]
fn a_squeeze_stops_a_particle_at_its_second_impact() {
    let lid = Collider::new(edges(-9.0, 3.0, 9.0, 4.0)).with_velocity([0.0, -8.0]);
    let level = index([edges(-9.0, -1.0, 9.0, 0.0).into(), lid]);
    let (squeezed, impacts) = step(spark([0.0, 1.5], [8.0, 0.0], 1.0), 0.25, &level, DEAD);
    assert!(impacts.iter().map(|impact| impact.rect).eq([1, 0]));
    assert_eq!(squeezed.velocity, [0.0; 2]);
    // The skin is about a millionth here.
    assert_near(squeezed.position, [1.0, 1.0], 1e-5);
}
