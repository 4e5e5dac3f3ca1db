//! What must never happen over many steps: leaks, hops at seams, and jitter.

mod common;

use circle_rect::*;
use common::oracle::{Polygon, along, dot, minus, wide};
use common::polygons::{fan, star};
use common::random::Random;
use common::scenes::{DT, Kind, Scene};
use common::swarm::{Spark, Swarm, spark};
use common::{edges, plus, shifted, turned};

const DEAD: Response = Response::new(0.0, 0.0);
const RESPONSES: [Response; 4] = [DEAD, Response::new(1.0, 0.0), Response::new(0.4, 0.3), Response::STOP];
const ORIGINS: [[f32; 2]; 3] = [[0.0, 0.0], [300.0, -70.0], [20_000.0, -20_000.0]];

/// A convex room, whose walls cross at its corners.
struct Room {
    walls: Vec<Shape>,
    middle: [f32; 2],
}

impl Room {
    fn new(corners: &[[f32; 2]], angle: f32, origin: [f32; 2], thickness: f32) -> Self {
        let place = |point| plus(turned(point, angle), origin);
        let wall = |side: usize| {
            let (from, to) = (place(corners[side]), place(corners[(side + 1) % corners.len()]));
            let run = [to[0] - from[0], to[1] - from[1]];
            let (center, half) = (plus(from, run.map(|part| part / 2.0)), run[0].hypot(run[1]));
            match run {
                [_, 0.0] => Rect::from_center_half(center, [half, thickness]).into(),
                [0.0, _] => Rect::from_center_half(center, [thickness, half]).into(),
                _ => RotatedRect::from_axis(center, [half, thickness], run).into(),
            }
        };
        let middle =
            corners.iter().fold([0.0; 2], |sum, &corner| plus(sum, corner)).map(|sum| sum / corners.len() as f32);
        Self { walls: (0..corners.len()).map(wall).collect(), middle: place(middle) }
    }

    /// Every particle is on the inner side of every wall, and sunk in none.
    #[track_caller]
    fn assert_holds(&self, swarm: &Swarm, label: &str) {
        for &wall in &self.walls {
            let (center, across) = match wall {
                Shape::Aligned(rect) => {
                    (rect.center(), if rect.half()[0] > rect.half()[1] { [0.0, 1.0] } else { [1.0, 0.0] })
                }
                Shape::Rotated(rect) => (rect.center(), [-rect.axis()[1], rect.axis()[0]]),
            };
            let (polygon, side) = (Polygon::new(wall), |point| dot(minus(wide(point), wide(center)), wide(across)));
            for particle in swarm.sparks() {
                assert!(side(particle.position) * side(self.middle) > 0.0, "{label}: {particle:?} is beyond {wall:?}");
                let sunk = f64::from(particle.radius) - polygon.distance(wide(particle.position));
                assert!(sunk <= 0.0, "{label}: {particle:?} is {sunk} deep in {wall:?}");
            }
        }
    }

    fn swarm(&self, random: &mut Random, top_speed: f32) -> Swarm {
        let particle = |_| {
            let speed = random.scale(1.0, top_speed);
            spark(
                plus(self.middle, random.point(-0.05, 0.05)),
                random.vector(speed),
                random.pick(&[0.0, 1e-4, 0.05, 0.2]),
            )
        };
        (0..64).map(particle).collect()
    }
}

const SQUARE: &[[f32; 2]] = &[[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]];
const WEDGE: &[[f32; 2]] = &[[0.0, 0.0], [60.0, -1.0], [60.0, 1.0]];
const HEXAGON: &[[f32; 2]] =
    &[[0.0, 0.0], [900.0, 0.0], [1300.0, 700.0], [900.0, 1400.0], [0.0, 1400.0], [-400.0, 700.0]];

#[test]
fn nothing_leaks_at_any_speed_from_rooms_with_hairline_walls_or_sharp_wedges() {
    let random = &mut Random::new(50);
    for round in 0..216 {
        let (corners, origin, response) =
            ([SQUARE, WEDGE, HEXAGON][round % 3], ORIGINS[round / 3 % 3], RESPONSES[round / 9 % 4]);
        let angle = if random.one_in(3) { 0.0 } else { random.angle() };
        let room = Room::new(corners, angle, origin, random.pick(&[0.0, 0.0, 0.1]));
        let top_speed = random.pick(&[1e3, 1e8, 1e30]);
        let (level, mut swarm) = (RectIndex::new(&room.walls).unwrap(), room.swarm(random, top_speed));
        // Toward the first corner, which is the tip of the wedge.
        let gravity = turned([-random.scale(1.0, 1e4), random.range(-1.0, 1.0)], angle);
        for frame in 0..150 {
            swarm.accelerate(gravity);
            swarm.step(DT, &level, response);
            room.assert_holds(&swarm, &format!("round {round}, frame {frame}"));
        }
    }
}

#[test]
fn fixed_walls_win_a_squeeze() {
    let random = &mut Random::new(51);
    for round in 0..108 {
        let (origin, response) = (ORIGINS[round % 3], RESPONSES[round / 3 % 4]);
        let angle = if random.one_in(2) { 0.0 } else { random.angle() };
        let room = Room::new(SQUARE, angle, origin, random.pick(&[0.0, 0.01]));
        let (mut level, mut swarm) = (RectIndex::new(&room.walls).unwrap(), room.swarm(random, 100.0));
        let (tilt, speed) = (angle + random.pick(&[0.0, 0.02, 0.7]), random.scale(10.0, 300.0));
        let press = RotatedRect::new(plus(room.middle, turned([-14.0, 0.0], tilt)), [6.0, 30.0], tilt);
        let velocity = turned([speed, 0.0], tilt);
        let id = level.insert(Collider::new(press).with_velocity(velocity)).unwrap();
        for frame in 0..120 {
            level.set_shape(id, shifted(press.into(), velocity.map(|speed| speed * DT * frame as f32))).unwrap();
            swarm.step(DT, &level, response);
            room.assert_holds(&swarm, &format!("round {round}, frame {frame}"));
        }
    }
}

#[test]
fn nothing_sinks_into_a_tiled_level_at_twenty_times_the_usual_speed() {
    let Scene { colliders, mut swarm, .. } = Scene::new(Kind::Tiles, 2000, 2000, 52).in_flight().hastened(20.0);
    let (level, mut hits, mut bounces) = (RectIndex::new(colliders).unwrap(), HitMask::new(), 0);
    for _ in 0..300 {
        swarm.accelerate([0.0, 600.0 * DT]);
        bounces += swarm.step(DT, &level, Response::new(0.8, 0.1)).len();
        batch_intersect(&swarm.circles(), &level, &mut hits).unwrap();
        assert!(!hits.any());
    }
    assert!(bounces > 50_000);
}

/// A row of 400 tiles whose tops pass through `origin`, as a user would lay them.
fn tiled_floor([x, y]: [f32; 2], size: f32, angle: f32) -> impl Iterator<Item = Shape> {
    (-200..200).map(move |i| match i as f32 * size {
        left if angle == 0.0 => Rect::from_xywh(x + left, y, size, -size).into(),
        left => RotatedRect::new(plus([x, y], turned([left + size / 2.0, -size / 2.0], angle)), [size / 2.0; 2], angle)
            .into(),
    })
}

#[test]
fn a_slide_over_tiles_neither_hops_nor_slows() {
    let random = &mut Random::new(53);
    for round in 0..72 {
        let origin = [[0.0, 0.0], [0.3, 1234.567], [20_000.0, -20_000.0], [-50.0, 0.1]][round % 4];
        let (size, gravity, angle) =
            ([0.7, 1.0, 16.0][round / 4 % 3], [0.0, 0.2, 10.0][round / 12 % 3], [0.0, 0.4][round / 36]);
        let level = RectIndex::new(tiled_floor(origin, size, angle)).unwrap();
        let slider = |_| {
            let (radius, speed) = (random.scale(0.1, 2.0), random.range(-60.0, 60.0) * size);
            spark(plus(origin, turned([random.range(-9.0, 9.0), radius], angle)), turned([speed, 0.0], angle), radius)
        };
        let start: Swarm = (0..300).map(slider).collect();
        let mut swarm = start.clone();
        // On a slope every move and every contact rounds; on the level the velocity must keep its bits.
        let (speed_slack, height_slack) =
            (angle * size * 1e-2, 1e-6 * (origin[1].abs() + 200.0 * size) * (1.0 + 30.0 * angle));
        for frame in 0..150 {
            swarm.accelerate(turned([0.0, -gravity], angle));
            swarm.step(DT, &level, DEAD);
            for (before, now) in start.sparks().zip(swarm.sparks()) {
                let [_, height] = turned(plus(now.position, origin.map(|at| -at)), -angle);
                let [slowing, rising] = turned(plus(now.velocity, before.velocity.map(|speed| -speed)), -angle);
                let label = format_args!("round {round}, frame {frame}: {before:?} became {now:?} at {height}");
                assert!(slowing.abs() <= speed_slack && rising <= speed_slack, "{label}");
                assert!((height - now.radius).abs() <= height_slack && (rising == 0.0 || angle != 0.0), "{label}");
            }
        }
    }
}

#[test]
fn a_ball_slides_along_a_tiled_corridor_that_it_fits_exactly() {
    let level = RectIndex::new(tiled_floor([0.0, 8.0], 1.0, 0.0).chain(tiled_floor([0.0, 10.0], 1.0, 0.0))).unwrap();
    let mut balls: Swarm = (0..50).map(|i| spark([i as f32 * 0.37, 8.5], [20.0, 0.0], 0.5)).collect();
    for _ in 0..200 {
        balls.accelerate([0.0, -0.2]);
        balls.step(DT, &level, DEAD);
    }
    assert!(balls.sparks().all(|ball| ball.velocity == [20.0, 0.0] && (ball.position[1] - 8.5).abs() < 1e-3));
}

#[test]
fn a_resting_particle_keeps_its_bits_and_can_leave() {
    let groove =
        |slope: f32| [-slope, slope].map(|angle| Shape::from(RotatedRect::new([0.0; 2], [40.0, 0.0], angle))).to_vec();
    // Each with the height to drop from, and the friction.
    let beds = [
        (vec![edges(-40.0, -1.0, 40.0, 0.0).into()], 4.0, 0.0),
        (vec![RotatedRect::new([0.0; 2], [40.0, 0.5], 0.3).into()], 4.0, 0.6),
        (vec![edges(-9.0, -9.0, -0.35, 0.0).into(), edges(0.35, -9.0, 9.0, 0.0).into()], 0.45, 0.0),
        (groove(0.5), 4.0, 0.0),
        (groove(std::f32::consts::FRAC_PI_4), 4.0, 0.0),
        (groove(1.4), 4.0, 0.0),
    ];
    for ((bed, height, friction), origin) in beds.iter().flat_map(|bed| ORIGINS.map(|origin| (bed, origin))) {
        let level = RectIndex::new(bed.iter().map(|&shape| shifted(shape, origin))).unwrap();
        for response in [Response::new(0.0, *friction), Response::new(0.6, *friction).with_rest_speed(3.0)] {
            let drop = |i| spark(plus(origin, [i as f32 * 0.003 - 0.03, *height]), [0.0; 2], 0.5);
            let (mut swarm, mut settled) = ((0..20).map(drop).collect::<Swarm>(), Swarm::default());
            for frame in 0..1000 {
                swarm.accelerate([0.0, -100.0 * DT]);
                swarm.step(DT, &level, response);
                if frame == 800 {
                    settled = swarm.clone();
                }
                for (now, settled) in swarm.sparks().zip(settled.sparks()) {
                    assert!(
                        now == settled && now.velocity == [0.0; 2],
                        "{bed:?} at {origin:?}: {settled:?} became {now:?}"
                    );
                }
            }
            swarm.accelerate([0.0, 6.0]);
            assert!(swarm.step(0.5, &level, response).is_empty());
            let risen = |(now, settled): (Spark, Spark)| {
                minus(along(wide(settled.position), [0.0, 1.0], 3.0), wide(now.position))
            };
            assert!(swarm.sparks().zip(settled.sparks()).map(risen).all(|[dx, dy]| dx.abs() + dy.abs() < 0.02));
        }
    }
}

#[test]
fn elastic_bounces_gain_no_energy() {
    let (random, room) = (&mut Random::new(54), Room::new(SQUARE, 0.3, [0.0; 2], 0.5));
    let (level, start) = (RectIndex::new(&room.walls).unwrap(), room.swarm(random, 2e3));
    let mut swarm = start.clone();
    let bounces: usize = (0..600).map(|_| swarm.step(DT, &level, Response::new(1.0, 0.0)).len()).sum();
    let speed = |particle: Spark| particle.velocity[0].hypot(particle.velocity[1]);
    assert!(
        bounces > 10_000 && start.sparks().zip(swarm.sparks()).all(|(a, b)| (speed(b) / speed(a) - 1.0).abs() < 1e-3)
    );
}

/// CI also runs this in a release build, and unoptimised, where frames are largest. A main thread has 1 MiB on Windows.
#[test]
fn a_step_leaves_room_on_a_small_stack() {
    let stack = if cfg!(debug_assertions) { 768 << 10 } else { 128 << 10 };
    // The cull has a map of a few movers, and asks the grids about more.
    for ((kind, movers), backend) in [(Kind::Rotated, 20), (Kind::Tiles, 20), (Kind::Rotated, 100)]
        .into_iter()
        .flat_map(|level| Backend::available().map(move |backend| (level, backend)))
    {
        let mut scene = Scene::new(kind, 300, 2000, 1)
            .with_crates(9)
            .with_movers(movers, 1000.0)
            .with_spinners(3, 9.0)
            .with_outliers(2);
        // Some particles are born in a polygon that is fixed, and some in one that spins.
        for (middle, rate) in [([90.0; 2], 0.0), ([200.0; 2], 1.0)] {
            let rock = fan(middle, &star(middle, 40.0, 7, &mut Random::new(3)));
            scene.colliders.extend(rock.iter().map(|triangle| triangle.with_spin(rate, middle)));
        }
        let level = scene.index(1.0);
        let expected = scene.swarm.clone().step(DT, &level, DEAD);
        let (mut sparks, mut impacts) = (Vec::from_iter(scene.swarm.sparks()), Vec::new());
        let (mut sleep, mut impulses, friction) = (Sleep::new(), Vec::new(), vec![DEAD.friction(); sparks.len()]);
        std::thread::scope(|scope| {
            let step = Step::new(DT, DEAD).with_backend(backend).with_sleep(&mut sleep).with_friction(&friction);
            let step = step.with_impacts(&mut impacts).with_impulses(u32::MAX, &mut impulses);
            let step = || step.run(&mut sparks, &level).unwrap();
            std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, step).unwrap();
        });
        assert!(!impacts.is_empty());
        assert_eq!(common::bits(&impacts), common::bits(&expected));

        let crowd = &mut Crowd::new(2);
        std::thread::scope(|scope| {
            let step =
                Step::new(DT, DEAD).with_backend(backend).with_crowd(crowd).with_impulses(u32::MAX, &mut impulses);
            let step = || step.run(&mut sparks, &level).unwrap();
            std::thread::Builder::new().stack_size(stack).spawn_scoped(scope, step).unwrap();
        });
    }
}
