//! The step agrees with a plain model in `f64`.

mod common;

use circle_rect::*;
use common::model::{Model, Outcome};
use common::oracle::{length, minus, wide};
use common::scenes::{DT, Kind, Scene};

const PARTICLES: usize = 400;
const FALLING: Response = Response::new(0.5, 0.3).with_gravity([40.0, -900.0]);

/// Position, velocity, and the time and speed of each impact, all as lengths.
fn lengths(outcome: &Outcome, dt: f64, top_speed: f64) -> Vec<f64> {
    let impacts = outcome.impacts.iter().flat_map(|&(_, time, speed)| [time * top_speed, speed * dt]);
    outcome.position.into_iter().chain(outcome.velocity.map(|speed| speed * dt)).chain(impacts).collect()
}

fn farthest(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// Steps a scene for some frames, and compares each particle that starts one clear. Returns how many impacts that was.
fn compare(Scene { colliders, mut swarm, side }: Scene, response: Response, dt: f32, label: &str) -> usize {
    let (mut level, mut compared, mut skipped, mut seen) = (RectIndex::new(colliders).unwrap(), 0, 0, 0);
    for frame in 0..6 {
        let model = Model::new(&Vec::from_iter(level.iter().map(|(_, collider)| collider)), response, dt);
        let (before, impacts) = (swarm.clone(), swarm.step(dt, &level, response));
        for ((row, start), end) in (0..).zip(before.sparks()).zip(swarm.sparks()) {
            let (position, velocity, radius) = (wide(start.position), wide(start.velocity), f64::from(start.radius));
            if model.clearance(position, radius) <= 0.0 {
                continue;
            }
            let own = impacts.iter().filter(|impact| impact.circle == row);
            let own = own.map(|impact| (impact.rect, impact.time.into(), impact.speed.into())).collect();
            let found = Outcome { position: wide(end.position), velocity: wide(end.velocity), impacts: own };

            // The crate's particle is larger by its skin, of at most four units of two epsilons of its place. So the
            // model also steps one that much smaller, and a few starts that much aside. Their spread is what one skin
            // does to this particle; each bounce adds another.
            let skin = 8.0 * f64::from(f32::EPSILON) * (f64::from(side) + length(position));
            let nudged = [[0.0, 0.0, -skin], [skin, 0.0, -skin], [0.0, skin, -skin], [-skin, -skin, -1.5 * skin]]
                .map(|[dx, dy, dr]| model.step(minus(position, [dx, dy]), velocity, radius + dr));
            let expected = model.step(position, velocity, radius);
            let ids = |outcome: &Outcome| Vec::from_iter(outcome.impacts.iter().map(|impact| impact.0));
            let measure = |outcome| lengths(outcome, dt.into(), length(velocity));
            let spread = nudged.iter().map(|other| farthest(&measure(other), &measure(&expected))).fold(0.0, f64::max);
            if nudged.iter().any(|other| ids(other) != ids(&expected)) || spread > 1e3 * skin {
                skipped += 1;
                continue;
            }
            let tolerance = (spread + skin) * f64::from(response.max_bounces());
            let agrees = ids(&found) == ids(&expected) && farthest(&measure(&found), &measure(&expected)) <= tolerance;
            assert!(agrees, "{label}, frame {frame}, {start:?}:\n   found {found:?}\nexpected {expected:?}");
            (compared, seen) = (compared + 1, seen + expected.impacts.len());
        }
        level.advance(dt).unwrap();
    }
    assert!(skipped * 10 < compared, "{label}: {skipped} particles were on a knife's edge, and {compared} not");
    seen
}

fn scene(kind: Kind, seed: u64) -> Scene {
    Scene::new(kind, 40, PARTICLES, seed).in_flight().hastened(5.0)
}

#[test]
fn fixed_walls() {
    let responses = [Response::new(1.0, 0.0), Response::new(0.6, 0.2).with_rest_speed(40.0), Response::STOP];
    for (seed, kind) in (100..).zip([Kind::Tiles, Kind::Scatter, Kind::Rotated]) {
        for response in responses.into_iter().chain([Response::new(0.0, 0.1), responses[0].with_max_bounces(2)]) {
            assert!(compare(scene(kind, seed), response, 4.0 * DT, &format!("{kind:?}, {response:?}")) > 100);
        }
    }
}

#[test]
fn gravity() {
    for (seed, kind) in (110..).zip([Kind::Tiles, Kind::Scatter, Kind::Rotated]) {
        for response in [FALLING, Response::new(0.1, 0.8).with_gravity([0.0, 2e3])] {
            assert!(compare(scene(kind, seed), response, 3.0 * DT, &format!("{kind:?}, {response:?}")) > 100);
        }
    }
}

#[test]
fn round_and_one_way_colliders_and_surfaces() {
    for (seed, response) in (120..).zip([Response::new(0.8, 0.1), FALLING]) {
        assert!(compare(scene(Kind::Rotated, seed).dressed(seed), response, 3.0 * DT, &format!("{response:?}")) > 100);
    }
}

/// The walls are far apart, as the model has no rule for a squeeze.
#[test]
fn moving_walls() {
    for (seed, response) in (130..).zip([Response::new(0.8, 0.1), FALLING, Response::STOP]) {
        let Scene { colliders, swarm, side } = scene(Kind::Rotated, seed).with_movers(40, 30.0);
        let placed = colliders.iter().take(16).zip(0..).map(|(collider, at)| {
            let ([x, y], to) = (collider.bounds().center(), [at % 4, at / 4].map(|line| line as f32 * 50.0 + 25.0));
            Collider::new(common::shifted(collider.shape(), [to[0] - x, to[1] - y])).with_velocity(collider.velocity())
        });
        let scene = Scene { colliders: placed.collect(), swarm, side };
        assert!(compare(scene, response, 3.0 * DT, &format!("{response:?}")) > 50);
    }
}
