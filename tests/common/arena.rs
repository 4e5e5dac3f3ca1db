//! Small closed levels with every feature mixed, in any pose, and with every setting drawn at random.

use circle_rect::{CircleSlices, Collider, HitMask, Rect, RectIndex, Response, batch_intersect};

use super::polygons::{any_corners, fan, slope_tile, star};
use super::random::Random;
use super::swarm::{Spark, Swarm, spark};
use super::{edges, index, plus, turned};

/// From the middle of an arena to its walls.
pub const HALF: f32 = 100.0;
pub const GRAVITY: f32 = 900.0;

/// A way to put a scene elsewhere: turned by an angle, and then moved.
#[derive(Clone, Copy, Debug)]
pub struct Pose(pub f32, pub [f32; 2]);

pub const POSES: [Pose; 6] = [
    Pose(0.0, [0.0; 2]),
    Pose(0.0, [-3000.0, 700.0]),
    Pose(std::f32::consts::FRAC_PI_2, [0.0; 2]),
    Pose(std::f32::consts::PI, [90.0, 5.0]),
    Pose(0.7, [0.0; 2]),
    Pose(-2.3, [500.0, -1200.0]),
];

impl Pose {
    pub fn random(random: &mut Random) -> Self {
        let angle = if random.one_in(2) { 0.0 } else { random.angle() };
        let distance = random.pick(&[0.0, 0.0, 300.0, 3000.0]);
        Self(angle, random.vector(distance))
    }

    pub fn vector(self, vector: [f32; 2]) -> [f32; 2] {
        turned(vector, self.0)
    }

    pub fn point(self, point: [f32; 2]) -> [f32; 2] {
        plus(self.vector(point), self.1)
    }

    pub fn block(self, rect: Rect) -> Collider {
        if self.0 == 0.0 {
            return Rect::from_corners(self.point(rect.min()), self.point(rect.max())).into();
        }
        Rect::from_center_half(self.point(rect.center()), rect.half()).rotated(self.0).into()
    }

    pub fn capsule(self, a: [f32; 2], b: [f32; 2], radius: f32) -> Collider {
        Collider::capsule(self.point(a), self.point(b), radius)
    }

    pub fn triangle(self, corners: [[f32; 2]; 3]) -> Collider {
        Collider::triangle(corners.map(|corner| self.point(corner)))
    }

    pub fn chain(self, points: &[[f32; 2]], radius: f32) -> Vec<Collider> {
        points.windows(2).map(|ends| self.capsule(ends[0], ends[1], radius)).collect()
    }

    /// A response whose gravity pulls toward -y of the scene.
    pub fn falling(self, restitution: f32, friction: f32) -> Response {
        Response::new(restitution, friction).with_gravity(self.vector([0.0, -GRAVITY]))
    }

    /// A particle whose `[x, y, vx, vy]` is given in the scene.
    pub fn spark(self, ([x, y, vx, vy], radius): ([f32; 4], f32)) -> Spark {
        spark(self.point([x, y]), self.vector([vx, vy]), radius)
    }

    /// Its state in the scene after some `frames` of a step and `advance`, at `rate` frames a second.
    pub fn play(
        self,
        start: ([f32; 4], f32),
        [frames, rate]: [usize; 2],
        level: &[Collider],
        response: Response,
    ) -> [f32; 4] {
        let mut swarm = Swarm::from_iter([self.spark(start)]);
        swarm.run_at(rate, frames, &mut index(level), response);
        self.undo(swarm.state(0))
    }

    /// `[x, y, vx, vy]` in the scene, of the same in the world.
    pub fn undo(self, [x, y, vx, vy]: [f32; 4]) -> [f32; 4] {
        bytemuck::cast([turned([x - self.1[0], y - self.1[1]], -self.0), turned([vx, vy], -self.0)])
    }

    /// A unit of skin is two epsilons of a particle's place or of its offset from a collider's centre, and twice that
    /// for a point. This is at least as much, within `reach` of the scene's origin.
    pub fn skin(self, reach: f32) -> f32 {
        4.0 * f32::EPSILON * (self.1[0].abs().max(self.1[1].abs()) + 2.0 * reach)
    }
}

/// What an arena may have. Each kind has all that the ones before it have.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Furniture {
    /// Fixed, solid colliders that add no energy.
    Passive,
    Ledges,
    BumpersAndBelts,
    Movers,
}

#[derive(Clone)]
pub struct Arena {
    pub pose: Pose,
    pub level: RectIndex,
    pub swarm: Swarm,
    pub response: Response,
    pub dt: f32,
}

impl Arena {
    /// With at most so many particles, which start clear of every collider.
    pub fn new(seed: u64, furniture: Furniture, particles: usize) -> Self {
        let random = &mut Random::new(seed);
        let pose = Pose::random(random);
        let corners = [[-HALF, -HALF], [HALF, -HALF], [HALF, HALF], [-HALF, HALF], [-HALF, -HALF]];
        let mut colliders = pose.chain(&corners, random.pick(&[0.0, 0.0, 2.0]));
        for _ in 0..2 + random.below(10) {
            let pieces = structure(random, pose);
            let dress = dressing(random, pose, furniture);
            colliders.extend(pieces.into_iter().map(dress));
        }
        let level = index(colliders);

        let particle = |_| {
            let speed = if random.one_in(8) { 0.0 } else { random.scale(1.0, 3000.0) };
            spark(pose.point(random.point(-90.0, 90.0)), random.vector(speed), random.pick(&[0.0, 0.05, 0.5, 1.0, 4.0]))
        };
        let all: Swarm = (0..particles).map(particle).collect();
        let mut touching = HitMask::new();
        batch_intersect(&CircleSlices::uniform(&all.x, &all.y, 4.1).unwrap(), &level, &mut touching).unwrap();
        let mut clear = Vec::from_iter(all.sparks());
        touching.remove_from(&mut clear);

        let response = random.response();
        let response = response.with_gravity(pose.vector(response.gravity()));
        Self { pose, level, swarm: clear.into_iter().collect(), response, dt: random.frame_time() }
    }
}

/// A few colliders that belong together.
fn structure(random: &mut Random, pose: Pose) -> Vec<Collider> {
    let at @ [x, y] = random.point(-80.0, 80.0).map(f32::round);
    let rounding = random.pick(&[0.0, 0.0, 1.0]);
    let filled = |triangle: Collider| pose.triangle(triangle.corners().unwrap()).with_rounding(rounding);
    match random.below(10) {
        0 => vec![pose.block(Rect::from_center_half(at, random.point(0.0, 20.0))).with_rounding(rounding)],
        1 => vec![Rect::from_center_half(pose.point(at), random.point(0.0, 20.0)).rotated(random.angle()).into()],
        2 => (0..6).map(|tile| x + 8.0 * tile as f32).map(|x| pose.block(edges(x, y - 8.0, x + 8.0, y))).collect(),
        3 => {
            // Some pegs are exactly the width of a particle apart.
            let pitch = 8.0 + random.pick(&[-1.0, 0.0, 1.0, 2.0, 8.0]);
            (0..4).map(|peg| Collider::circle(pose.point([x + pitch * peg as f32, y]), 4.0)).collect()
        }
        4 => {
            let [left, right] = [(); 2].map(|()| [random.range(3.0, 50.0), random.scale(0.5, 50.0)]);
            pose.chain(&[plus(at, [-left[0], left[1]]), at, plus(at, right)], rounding)
        }
        5 => {
            let (radius, links) = (random.range(10.0, 50.0), random.pick(&[4, 12, 40]));
            let on_bowl = |link| plus(at, turned([radius, 0.0], -std::f32::consts::PI * link as f32 / links as f32));
            pose.chain(&Vec::from_iter((0..=links).map(on_bowl)), rounding)
        }
        6 => {
            let rise = random.pick(&[-8.0, 2.0, 4.0]);
            let joint = |tile: u8| plus(at, [8.0, rise].map(|step| step * f32::from(tile)));
            (0..5).map(|tile| filled(slope_tile(joint(tile), joint(tile + 1)))).collect()
        }
        7 => fan(at, &star(at, 20.0, 4 + random.below(9), random)).into_iter().map(filled).collect(),
        8 => vec![filled(Collider::triangle(any_corners(20.0, random).map(|corner| plus(at, corner))))],
        _ => vec![pose.capsule(at, plus(at, random.point(-70.0, 70.0)), rounding)],
    }
}

/// Gives the colliders of a structure their properties, the same to each.
fn dressing(random: &mut Random, pose: Pose, furniture: Furniture) -> impl Fn(Collider) -> Collider + use<> {
    let mut has = |least| furniture >= least && random.one_in(4);
    let [has_surface, is_ledge, is_bumper, is_belt, slides, spins] = [
        Furniture::Passive,
        Furniture::Ledges,
        Furniture::BumpersAndBelts,
        Furniture::BumpersAndBelts,
        Furniture::Movers,
        Furniture::Movers,
    ]
    .map(&mut has);
    let [restitution, friction] = random.point(0.1, 0.8);
    let (belt_speed, velocity) = (random.range(-100.0, 100.0), random.point(-40.0, 40.0));
    let (rate, pivot) = (random.range(-2.0, 2.0), pose.point(random.point(-50.0, 50.0)));
    move |mut collider| {
        if has_surface {
            collider = collider.with_restitution(restitution).with_friction(friction);
        }
        if is_ledge {
            collider = collider.with_one_way(pose.vector([0.0, 1.0]));
        }
        if is_bumper {
            collider = collider.with_restitution(1.1);
        }
        if is_belt {
            collider = collider.with_surface_speed(belt_speed);
        }
        if slides {
            collider = collider.with_velocity(velocity);
        }
        if spins { collider.with_spin(rate, pivot) } else { collider }
    }
}
