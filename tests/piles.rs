//! How a crowd behaves: it keeps every grain, gains no energy, comes to rest, and follows its closed forms.

mod common;

use std::f32::consts::TAU;

use circle_rect::*;
use common::crowds::{EQUAL, GRAVITY, MIXED, RADIUS, SAND, Vessel, overlaps};
use common::options::Options;
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Spark, Swarm, spark};
use common::{assert_near, edges, index, turned};

/// The share of an overlap that a particle is pushed through in a substep, as the conventions give it.
const STIFFNESS: f32 = 0.3;

/// For each grain, at a mass of 1.
fn mean_energy(swarm: &Swarm) -> f64 {
    let energy = |[_, y, vx, vy]: [f32; 4]| f64::from(GRAVITY * y + (vx * vx + vy * vy) / 2.0);
    (0..swarm.len()).map(|row| energy(swarm.state(row))).sum::<f64>() / swarm.len() as f64
}

fn top_speed(swarm: &Swarm) -> f32 {
    swarm.vx.iter().zip(&swarm.vy).map(|(vx, vy)| vx.hypot(*vy)).fold(0.0, f32::max)
}

/// Plays some `seconds`, during which the energy must not rise from one half of a second to the next.
#[track_caller]
fn settle(vessel: &mut Vessel, seconds: usize, label: &str) {
    let crowd = &mut Crowd::new(10);
    for _ in 0..2 * seconds {
        let before = mean_energy(&vessel.swarm);
        vessel.play(30, crowd, Backend::detect());
        // The springs give back the height by which a landing has pressed them together. The mean grain lies on eight
        // layers, each of which may have been short by 6% of the radius.
        let after = mean_energy(&vessel.swarm);
        assert!(
            after <= before + f64::from(GRAVITY * RADIUS / 2.0),
            "{label}: the energy rose from {before} to {after}"
        );
    }
    let [worst, mean] = overlaps(&vessel.swarm);
    assert!(worst < 0.3 && mean < 0.04, "{label}: overlaps of {worst} at worst and {mean} on average");
    assert!(top_speed(&vessel.swarm) < RADIUS / 2.0, "{label}: a speed of {}", top_speed(&vessel.swarm));
}

#[test]
fn piles_keep_every_grain_gain_no_energy_and_come_to_rest() {
    let surfaces = [(0.0, 0.0), (0.5, 0.5), (1.0, 0.0), (0.0, 2.0)];
    for (seed, (restitution, friction)) in (0..).zip(surfaces) {
        for radii in [EQUAL, MIXED] {
            let response = Response::new(restitution, friction).with_gravity(SAND.gravity());
            let mut pile = Vessel { response, ..Vessel::pile([20, 20], radii, seed) };
            settle(&mut pile, 6, &format!("{radii:?}, {response:?}"));
            assert_eq!(pile.leaks(0.0), 0);
        }
    }
}

#[test]
fn every_grain_runs_through_an_hourglass() {
    for (seed, radii) in (0..).zip([EQUAL, MIXED]) {
        let mut glass = Vessel::hourglass([20, 20], radii, seed);
        settle(&mut glass, 8, &format!("{radii:?}"));
        assert!(glass.leaks(0.0) == 0 && glass.swarm.y.iter().all(|&y| y < 0.0));
    }
}

#[test]
fn a_drum_lifts_its_grains_and_keeps_them() {
    for (seed, (radii, rate)) in (0..).zip([(EQUAL, 1.0), (MIXED, -2.0), (MIXED, 12.0)]) {
        let (mut drum, crowd) = (Vessel::drum(14, radii, rate, seed), &mut Crowd::new(10));
        let mut sideways = 0.0;
        for frame in 1..=180 {
            drum.play(1, crowd, Backend::detect());
            assert_eq!(drum.leaks(rate * DT * frame as f32), 0, "at a rate of {rate}, in frame {frame}");
            sideways += drum.swarm.x.iter().sum::<f32>() / drum.swarm.len() as f32 / 180.0;
        }
        assert!(rate.abs() > 9.0 || sideways * rate.signum() > RADIUS, "{sideways} to the side at a rate of {rate}");

        let stopped = Vec::from_iter(drum.level.iter().map(|(id, wall)| (id, wall.with_spin(0.0, [0.0; 2]))));
        drum.level.set_many(stopped).unwrap();
        settle(&mut drum, 5, &format!("after a rate of {rate}"));
        assert_eq!(drum.leaks(rate * DT * 180.0), 0);
    }
}

#[test]
fn no_pressure_pushes_a_grain_through_a_wall() {
    for (substeps, gravity) in [(1, GRAVITY), (2, 1e5), (12, 1e8)] {
        let response = Response::new(0.3, 0.1).with_gravity([gravity / 3.0, -gravity]);
        let mut pile = Vessel { response, ..Vessel::pile([8, 40], MIXED, 1) };
        pile.swarm.radius.iter_mut().step_by(9).for_each(|radius| *radius = 0.0);
        pile.play(60, &mut Crowd::new(substeps), Backend::detect());
        assert_eq!(pile.leaks(0.0), 0, "{substeps} substeps");
    }
}

#[test]
fn a_piston_compresses_a_pile_and_nothing_passes_it() {
    let mut pile = Vessel::pile([10, 10], EQUAL, 2);
    let piston =
        pile.level.insert(Collider::capsule([-9.0, 130.0], [120.0, 130.0], 0.0).with_velocity([0.0, -50.0])).unwrap();
    pile.play(120, &mut Crowd::new(6), Backend::detect());
    assert_near([pile.level.get(piston).unwrap().bounds().center()[1]], [30.0], 1e-3);
    assert!(pile.leaks(0.0) == 0 && pile.swarm.y.iter().all(|&y| y <= 30.0 - RADIUS + 1e-3));
}

/// The contact under `k` balls bears their weight, `k g`, with `STIFFNESS * overlap / h²`.
#[test]
fn a_column_sinks_by_its_closed_form_and_the_floor_bears_its_weight() {
    const BALLS: usize = 30;
    for substeps in [4, 12] {
        let mut column: Swarm =
            (0..BALLS).map(|row| spark([0.0, RADIUS * (2 * row + 1) as f32], [0.0; 2], RADIUS)).collect();
        let (floor, crowd) = (edges(-9.0, -1.0, 9.0, 0.0), &mut Crowd::new(substeps));
        let options = Options::new(DT, Response::new(0.8, 0.0).with_gravity(SAND.gravity()));
        let listed = (0..300).map(|_| options.step_in(crowd, &mut column, &floor)).last().unwrap();
        // The drag can hold up to 15% of each ball's weight.
        let h = DT / f32::from(substeps);
        for above in 1..BALLS {
            let expected = above as f32 * GRAVITY * h * h / STIFFNESS;
            let overlap = 2.0 * RADIUS - (column.y[BALLS - above] - column.y[BALLS - above - 1]);
            assert_near([overlap], [expected], 0.16 * expected);
        }
        let weight = BALLS as f32 * GRAVITY * DT;
        assert_near([listed.impulses.iter().map(|contact| contact.impulse[1]).sum()], [weight], 0.16 * weight);
        assert!(listed.impacts.is_empty() && listed.impulses.len() == usize::from(substeps));
    }
}

#[test]
fn two_balls_keep_their_momentum_and_lose_most_of_the_energy_of_their_collision() {
    let cases =
        [(60.0, RADIUS), (5.0, RADIUS), (100.0, RADIUS), (600.0, RADIUS), (60.0, 40.0), (200.0, 0.5), (200.0, 0.0)];
    for ((speed, other_radius), shared) in
        cases.into_iter().flat_map(|case| [(case, 0.0), (case, -30.0), (case, 900.0)])
    {
        let first = spark([-other_radius - RADIUS - 0.5, 0.0], [shared + speed, 0.0], RADIUS);
        let mut two = Swarm::from_iter([first, spark([0.0; 2], [shared, 0.0], other_radius)]);
        let (options, crowd) = (Options::new(DT, Response::default()), &mut Crowd::new(8));
        (0..20).for_each(|_| _ = options.step_in(crowd, &mut two, &RectIndex::default()));
        // Each sums its overlaps in millionths of its own radius, which for the largest is 0.006 of a velocity.
        assert_near([two.vx[0] + two.vx[1], two.vy[0], two.vy[1]], [2.0 * shared + speed, 0.0, 0.0], 0.05);
        assert!((0.0..0.6 * speed).contains(&(two.vx[1] - two.vx[0])), "{speed}, {other_radius}: {:?}", two.vx);
    }
}

#[test]
fn a_hose_of_particles_born_in_overlap_keeps_its_speed() {
    for substeps in [1, 8, 32] {
        let (random, mut hose, crowd) = (&mut Random::new(5), Swarm::default(), &mut Crowd::new(substeps));
        for _ in 0..40 {
            let born = (0..10).map(|_| spark(random.point(-8.0, 8.0), [random.range(570.0, 630.0), 0.0], RADIUS));
            hose = hose.sparks().chain(born).collect();
            Options::new(DT, Response::default()).step_in(crowd, &mut hose, &RectIndex::default());
        }
        assert!(hose.vx.iter().all(|vx| (560.0..630.1).contains(vx)) && hose.vy.iter().all(|vy| vy.abs() < 60.1));
    }
}

#[test]
fn a_crowd_that_slides_round_a_smooth_ring_gains_no_energy() {
    let corner = |number: u16| turned([200.0, 0.0], TAU * f32::from(number % 256) / 256.0);
    let ring = index((0..256).map(|side| Collider::capsule(corner(side), corner(side + 1), 0.0)));
    for (substeps, gravity, speed) in [(5, GRAVITY, 0.0), (16, GRAVITY, 0.0), (16, 0.0, 600.0)] {
        let grain = |row: u16| {
            let angle = -0.15 - 0.05 * f32::from(row / 4);
            spark(turned([195.0 - 8.5 * f32::from(row % 4), 0.0], angle), turned([0.0, -speed], angle), RADIUS)
        };
        let (mut swarm, crowd) = (Swarm::from_iter((0..60).map(grain)), &mut Crowd::new(substeps));
        let energy = |swarm: &Swarm| {
            swarm
                .sparks()
                .map(|one| gravity * (one.position[1] + 200.0) + one.velocity[0].hypot(one.velocity[1]).powi(2) / 2.0)
                .sum::<f32>()
        };
        let (start, options) = (energy(&swarm), Options::new(DT, Response::default().with_gravity([0.0, -gravity])));
        for frame in 0..600 {
            options.step_in(crowd, &mut swarm, &ring);
            assert!(energy(&swarm) < 1.001 * start, "{substeps} substeps, frame {frame}: {}", energy(&swarm) / start);
        }
    }
}

#[test]
fn a_burst_that_hits_a_wall_at_any_angle_gets_no_faster() {
    for (substeps, angle) in [(8, 0.0), (8, 0.35), (16, 0.35), (16, 0.8), (64, 0.0)] {
        let wall = Collider::capsule(turned([40.0, -900.0], angle), turned([40.0, 900.0], angle), 0.0);
        let mut burst = Swarm::from_iter(vec![spark([0.0; 2], turned([600.0, 0.0], angle), RADIUS); 200]);
        let crowd = &mut Crowd::new(substeps);
        for _ in 0..30 {
            Options::new(DT, Response::default()).step_in(crowd, &mut burst, &wall);
            assert!(top_speed(&burst) < 606.0, "{substeps} substeps at {angle}: {}", top_speed(&burst));
        }
    }
}

#[test]
fn a_file_of_grains_rests_in_a_narrow_tube() {
    for width in [8.05, 8.5] {
        let tube =
            index([edges(-1.0, 0.0, 0.0, 999.0), edges(width, 0.0, width + 1.0, 999.0), edges(-1.0, -1.0, 99.0, 0.0)]);
        let mut file: Swarm =
            (0..20_u8).map(|row| spark([4.02, 5.0 + 9.0 * f32::from(row)], [0.0; 2], RADIUS)).collect();
        let crowd = &mut Crowd::new(12);
        (0..300).for_each(|_| _ = Options::new(DT, SAND).step_in(crowd, &mut file, &tube));
        assert_eq!(top_speed(&file), 0.0, "{width}");
    }
}

#[test]
fn a_pile_rides_a_lift_at_any_speed_with_its_own_weight() {
    for velocity in [[0.0, 30.0], [0.0, 100.0], [0.0, 300.0], [0.0, -300.0], [300.0, 0.0]] {
        let (mut pile, crowd) = (Vessel::pile([10, 12], EQUAL, 6), &mut Crowd::new(8));
        pile.play(90, crowd, Backend::detect());
        for share in (1..=60).map(|frame| frame as f32 / 60.0) {
            let faster = |(id, wall): (u32, Collider)| (id, wall.with_velocity(velocity.map(|speed| speed * share)));
            pile.level.set_many(Vec::from_iter(pile.level.iter().map(faster))).unwrap();
            pile.play(1, crowd, Backend::detect());
        }
        pile.play(360, crowd, Backend::detect());
        let impulses = Options::new(DT, SAND).step_in(crowd, &mut pile.swarm, &pile.level).impulses;
        let weight = impulses.iter().map(|contact| contact.impulse[1]).sum::<f32>() / (120.0 * GRAVITY * DT);
        assert!((0.85..1.15).contains(&weight) && overlaps(&pile.swarm)[1] < 0.02, "{velocity:?}: {weight}");
    }
}

#[test]
fn a_silo_that_drains_leaves_no_tower_at_its_walls() {
    for (seed, friction) in [(7, 0.0), (8, 0.3), (9, 0.0)] {
        let response = Response::new(0.0, friction).with_gravity(SAND.gravity());
        let (mut silo, crowd) = (Vessel { response, ..Vessel::pile([12, 40], EQUAL, seed) }, &mut Crowd::new(8));
        silo.play(180, crowd, Backend::detect());
        let floor = [[0.0, 40.0], [83.0, 123.0]].map(|[from, to]| Collider::capsule([from, 0.0], [to, 0.0], 0.0));
        silo.level.set(0, floor[0]).unwrap();
        silo.level.insert(floor[1]).unwrap();
        silo.play(600, crowd, Backend::detect());
        let top = silo.swarm.y.iter().copied().fold(0.0, f32::max);
        assert!(top < 12.0 * RADIUS, "{top} with a friction of {friction}");
    }
}

#[test]
fn one_very_short_step_leaves_a_pile_at_rest() {
    let (mut start, crowd) = (Vessel::pile([10, 30], EQUAL, 10), &mut Crowd::new(8));
    start.play(240, crowd, Backend::detect());
    for dt in [0.0, 1e-30, 1e-9, 1e-6, 1e-4] {
        let mut pile = start.clone();
        Options::new(dt, SAND).step_in(crowd, &mut pile.swarm, &pile.level);
        for _ in 0..20 {
            assert!(top_speed(&pile.swarm) < 2.0 * RADIUS, "{dt}: {}", top_speed(&pile.swarm));
            pile.play(1, crowd, Backend::detect());
        }
    }
}

#[test]
fn particles_born_on_one_spot_part_gently_at_any_scale_and_unit_of_time() {
    let cases = [(2, 4.0, 0.0, DT), (50, 4.0, 0.0, DT), (400, 0.01, 3.0, DT), (50, 4.0, 1e5, DT), (50, 1e9, 0.0, 16.0)];
    for (count, radius, at, dt) in cases {
        let mut heap = Swarm::from_iter(vec![spark([at; 2], [0.0; 2], radius); count]);
        let (options, crowd) = (Options::new(dt, Response::default()), &mut Crowd::new(4));
        for _ in 0..180 {
            options.step_in(crowd, &mut heap, &RectIndex::default());
            assert!(top_speed(&heap) * dt <= 0.2501 * radius, "{count} of {radius}: a speed of {}", top_speed(&heap));
        }
        assert!(overlaps(&heap)[0] * RADIUS < 0.1 * radius, "{count} of {radius}");
        // They have parted in every direction.
        let spread = |column: &[f32]| column.iter().map(|value| (value - at).abs()).sum::<f32>();
        assert!(count < 50 || (0.6..1.6).contains(&(spread(&heap.x) / spread(&heap.y))), "{count} of {radius}");
    }
}

#[test]
fn specks_leave_a_giant_and_do_not_throw_it() {
    let random = &mut Random::new(3);
    let mut swarm: Swarm =
        (0..40).map(|row| spark(random.point(-9.0, 9.0), [0.0; 2], [0.0, 1e-4, 1.0][row % 3])).collect();
    swarm.radius[0] = 30.0;
    let (options, crowd) = (Options::new(DT, Response::default()), &mut Crowd::new(4));
    (0..120).for_each(|_| _ = options.step_in(crowd, &mut swarm, &RectIndex::default()));
    assert!(overlaps(&swarm)[0] < 0.01 && top_speed(&swarm) < 15.01, "{:?}", overlaps(&swarm));
}

#[test]
fn a_horde_gathers_at_a_wall_with_no_gravity() {
    let wall = index([Collider::capsule([-400.0, 0.0], [400.0, 0.0], 0.0)]);
    let (mut horde, crowd) = (Vessel::pile([20, 15], MIXED, 4).swarm, &mut Crowd::new(4));
    let mut options = Options::new(DT, Response::default());
    for _ in 0..360 {
        let steer = |enemy: Spark| {
            let way = [-enemy.position[0], -20.0 - enemy.position[1]];
            <(f32, f32)>::from(
                [0, 1].map(|axis| 4.0 * (60.0 * way[axis] / way[0].hypot(way[1]) - enemy.velocity[axis])),
            )
        };
        let (ax, ay) = horde.sparks().map(steer).unzip();
        options.acceleration = Some([ax, ay]);
        options.step_in(crowd, &mut horde, &wall);
    }
    assert!(horde.sparks().all(|enemy| enemy.position[1] >= enemy.radius));
    // Packed to 80%, they fill a disc around their goal that is cut off by the wall, and has a radius of 127.
    let furthest = horde.sparks().map(|enemy| enemy.position[0].hypot(enemy.position[1] + 20.0)).fold(0.0, f32::max);
    assert!((110.0..150.0).contains(&furthest) && overlaps(&horde)[1] < 0.04, "{furthest}, {:?}", overlaps(&horde));
}
