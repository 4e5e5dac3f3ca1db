//! What must always hold, for seeded crowds with every feature mixed.

mod common;

use circle_rect::*;
use common::arena::{Arena, Furniture, GRAVITY, HALF, Pose};
use common::brute_force::assert_same;
use common::oracle::{dot, length, minus, wide};
use common::random::Random;
use common::swarm::{Spark, Swarm};
use common::{assert_near, edges, index};

const ARENAS: u64 = 60;
const PARTICLES: usize = 120;
const FRAMES: usize = 300;

/// One particle's step.
#[derive(Debug)]
struct Move<'a> {
    before: Spark,
    after: Spark,
    impacts: &'a [Impact],
}

/// Plays an arena, and shows `check` the row and the move of each particle in each frame.
fn watch(arena: &mut Arena, mut check: impl FnMut(usize, &Move<'_>)) {
    for _ in 0..FRAMES {
        let before = arena.swarm.clone();
        let impacts = arena.swarm.step(arena.dt, &arena.level, arena.response);
        arena.level.advance(arena.dt).unwrap();
        let mut rest = &impacts[..];
        for (row, (before, after)) in before.sparks().zip(arena.swarm.sparks()).enumerate() {
            let impacts;
            (impacts, rest) = rest.split_at(rest.iter().take_while(|impact| impact.circle as usize == row).count());
            check(row, &Move { before, after, impacts });
        }
    }
}

fn speed(particle: Spark) -> f64 {
    length(wide(particle.velocity))
}

#[test]
fn nothing_leaves_a_particle_with_a_velocity_moves_and_one_that_stays_put_reports_nothing() {
    for seed in 0..ARENAS {
        let mut arena = Arena::new(seed, Furniture::Movers, PARTICLES);
        let (pose, dt) = (arena.pose, arena.dt);
        // A slower particle does not get across its own skin in a step.
        let slowest = f64::from(8.0 * pose.skin(HALF) / dt);
        let mut waited = [0; PARTICLES];
        watch(&mut arena, |row, step @ Move { before, after, impacts }| {
            let [x, y, ..] = pose.undo([after.position[0], after.position[1], 0.0, 0.0]);
            assert!(x.abs().max(y.abs()) < HALF + pose.skin(HALF), "seed {seed}: {step:?}");

            // One that has taken time to bounce back to its place has moved. Turning round in a corner may take a step, and
            // so may the arrival of a mover that pins it.
            let stays = before.position == after.position && impacts.iter().all(|impact| impact.time < dt * 1e-3);
            let is_astir = (speed(*after) > slowest || !impacts.is_empty()) && speed(*after) < 1e4;
            waited[row] = if stays && is_astir { waited[row] + 1 } else { 0 };
            assert!(waited[row] <= 3, "seed {seed}: {step:?}");
        });
    }
}

#[test]
fn energy_never_rises_without_a_bumper_belt_or_mover() {
    for seed in 100..100 + ARENAS {
        let mut arena = Arena::new(seed, Furniture::Passive, PARTICLES);
        let (gravity, origin, skin) = (wide(arena.response.gravity()), wide(arena.pose.1), arena.pose.skin(HALF));
        let energy =
            |particle: Spark| speed(particle).powi(2) / 2.0 - dot(gravity, minus(wide(particle.position), origin));
        let mut bounds = Vec::from_iter(arena.swarm.sparks().map(energy));
        watch(&mut arena, |row, step| {
            // A skin may be made whole once, by up to four units. Each step also rounds the place, and with each of a few
            // contacts the speed.
            let once = length(gravity) * f64::from(4.0 * skin);
            let each =
                once / 16.0 + speed(step.before).powi(2) * f64::from(f32::EPSILON) * (4 + step.impacts.len()) as f64;
            assert!(energy(step.after) <= bounds[row] + each + once, "seed {seed}: {step:?}");
            bounds[row] = (bounds[row] + each).min(energy(step.after));
        });
    }
}

#[test]
fn debris_comes_to_rest_and_keeps_its_bits() {
    let random = &mut Random::new(430);
    for seed in 200..200 + ARENAS {
        let Arena { pose, mut level, mut swarm, .. } = Arena::new(seed, Furniture::Ledges, PARTICLES);
        let (debris, rate) =
            (pose.falling(random.range(0.0, 0.7), random.range(0.2, 1.0)), random.pick(&[30, 60, 144]));
        swarm.run_at(rate, 15 * rate, &mut level, debris);
        let settled = swarm.motion_bits();
        assert_eq!(swarm.run_at(rate, 5, &mut level, debris), 0, "seed {seed}");
        assert!(swarm.motion_bits() == settled && swarm.sparks().all(|ball| ball.velocity == [0.0; 2]), "seed {seed}");
    }
}

#[test]
fn nothing_moves_further_than_its_speed_and_the_movers_reach_allow() {
    for (seed, furniture) in (300..300 + ARENAS).zip([Furniture::Ledges, Furniture::Movers].into_iter().cycle()) {
        let mut arena = Arena::new(seed, furniture, PARTICLES);
        // With no friction a wedge of movers may rightly shoot a particle out at any speed, and a wall then stop it.
        arena.response = arena.pose.falling(arena.response.restitution(), 0.5);
        let (dt, skin) = (f64::from(arena.dt), f64::from(arena.pose.skin(HALF)));
        // No point of a mover is faster than this, and none is further than this from the mover's outside.
        let (mover_speed, mover_depth) = if furniture == Furniture::Movers { (500.0, 21.0) } else { (0.0, 0.0) };
        watch(&mut arena, |_, step @ Move { before, after, impacts }| {
            let struck = impacts.iter().map(|impact| f64::from(impact.speed)).sum::<f64>();
            let fastest = speed(*before).max(speed(*after)) + struck + f64::from(GRAVITY) * dt + mover_speed;
            // Two ledges may each lift a particle by its radius and their rounding.
            let pushed = mover_depth + 2.0 * (f64::from(before.radius) + 1.0) + 64.0 * skin;
            assert!(
                length(minus(wide(after.position), wide(before.position))) <= fastest * dt + pushed,
                "seed {seed}: {step:?}"
            );
        });
    }
}

#[test]
fn a_surface_cut_into_pieces_acts_as_the_whole_one() {
    let random = &mut Random::new(431);
    for round in 0..ARENAS {
        let (pose, rate) = (Pose::random(random), random.pick(&[30, 60, 240]));
        let (rounding, thickness) = (random.pick(&[0.0, 0.0, 1.0]), random.pick(&[0.0, 8.0]));
        let (belt_speed, velocity) =
            (random.pick(&[0.0, 0.0, 30.0]), pose.vector([random.pick(&[0.0, 0.0, 20.0]), 0.0]));
        let is_one_way = random.one_in(3);
        let road = |pieces: u16| {
            let edge = move |at: u16| 1024.0 / f32::from(pieces) * f32::from(at) - 512.0;
            index((0..pieces).map(|at| {
                let piece = pose.block(edges(edge(at), -thickness, edge(at + 1), 0.0)).with_rounding(rounding);
                let piece = piece.with_surface_speed(belt_speed).with_velocity(velocity);
                if is_one_way { piece.with_one_way(pose.vector([0.0, 1.0])) } else { piece }
            }))
        };
        let downhill = [random.pick(&[0.0, 300.0]), -GRAVITY];
        let response =
            Response::new(random.pick(&[0.0, 0.3]), random.pick(&[0.0, 0.2, 1.0])).with_gravity(pose.vector(downhill));
        let drop = |_| {
            let [x, vx] = random.point(-150.0, 150.0);
            pose.spark(([x, random.range(5.0, 20.0), vx, 0.0], random.pick(&[0.0, 0.5, 3.0])))
        };
        let start: Swarm = (0..PARTICLES).map(drop).collect();
        let [on_pieces, on_whole] = [64, 1].map(|pieces| {
            let mut swarm = start.clone();
            swarm.run_at(rate, rate, &mut road(pieces), response);
            swarm
        });
        // The two skins differ by a few units, which can decide whether the last small bounce is a rest. That moves its
        // friction by up to a frame.
        let frame = GRAVITY / (rate * rate) as f32;
        for row in 0..PARTICLES {
            let tolerance = frame + 2.0 * rate as f32 * pose.skin(512.0);
            let (cut, whole) = (on_pieces.state(row), on_whole.state(row));
            assert!(
                cut.iter().zip(whole).all(|(cut, whole)| (cut - whole).abs() <= tolerance),
                "round {round}: {cut:?}, {whole:?}"
            );
        }
    }
}

#[test]
fn a_collider_that_is_out_of_reach_changes_no_bit() {
    let all = [Furniture::Passive, Furniture::Ledges, Furniture::BumpersAndBelts, Furniture::Movers];
    for (seed, furniture) in (400..400 + ARENAS).zip(all.into_iter().cycle()) {
        let Arena { pose, mut level, mut swarm, response, dt } = Arena::new(seed, furniture, PARTICLES);
        // Some are born in the walls.
        let random = &mut Random::new(seed);
        (0..20).for_each(|row| [swarm.x[row], swarm.y[row]] = pose.point(random.point(-90.0, 90.0)));
        let place = pose.point([0.0, 5e4]);
        let stranger =
            Collider::new(RotatedRect::new(place, [1.0; 2], 0.5)).with_rounding(1.0).with_one_way([1.0, 2.0]);
        let (mut wider, mut twin) = (level.clone(), swarm.clone());
        wider.insert(stranger.with_spin(1.0, place).with_absorbing(true).with_surface_speed(3.0)).unwrap();
        for frame in 0..100 {
            let label = format!("seed {seed}, frame {frame}");
            assert_same(&twin.step(dt, &wider, response), &swarm.step(dt, &level, response), &label);
            assert_same(&twin.motion_bits(), &swarm.motion_bits(), &label);
            [&mut level, &mut wider].into_iter().for_each(|level| level.advance(dt).unwrap());
        }
    }
}

#[test]
fn a_distant_rotated_box_changes_no_push() {
    let (block, ball) = (edges(96.0, 96.0, 112.0, 112.0), ([100.0, 111.0, 0.0, 0.0], 1.0));
    let all = [block.into(), RotatedRect::new([900.0, 0.0], [1.0; 2], 0.5).into()];
    let [alone, with] =
        [&all[..1], &all].map(|level| Pose(0.0, [0.0; 2]).play(ball, [1, 60], level, Response::default()));
    assert_near(alone, [100.0, 113.0, 0.0, 0.0], 1e-3);
    assert_same(&alone, &with, "a push");
}
