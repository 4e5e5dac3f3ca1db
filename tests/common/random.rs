//! Seeded values that are the same on every platform.

use circle_rect::{Circle, Collider, Rect, RectIndex, Response, RotatedRect, Shape};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::swarm::{Swarm, spark};

#[rustfmt::skip]
const HOSTILE: [f32; 16] = [
    f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0, 1e-42, -1e-42, f32::MIN_POSITIVE,
    f32::MAX, f32::MIN, 1e19, -2e19, 1e30, 1e-22, 1e-30, -1.0,
];

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// Made from raw bits, so that pinned results do not depend on how `rand` samples a range.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.0.next_u64() >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.0.next_u64() % end as u64) as usize
    }

    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn point(&mut self, low: f32, high: f32) -> [f32; 2] {
        [self.range(low, high), self.range(low, high)]
    }

    /// As likely in one decade as in another.
    pub fn scale(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.range(libm::logf(low), libm::logf(high)))
    }

    pub fn angle(&mut self) -> f32 {
        self.range(-7.0, 7.0)
    }

    /// A vector of this length, in any direction.
    pub fn vector(&mut self, length: f32) -> [f32; 2] {
        let (sin, cos) = libm::sincosf(self.angle());
        [cos * length, sin * length]
    }

    /// A rectangle of either kind around the origin, with coordinates of about `size`. Some are flat.
    pub fn shape(&mut self, size: f32) -> Shape {
        let half = self.point(0.0, size).map(|half| if self.one_in(8) { 0.0 } else { half });
        let rect = Rect::from_center_half(self.point(-size, size), half);
        if self.one_in(2) { rect.into() } else { rect.rotated(self.angle()).into() }
    }

    /// Mostly a small number, and otherwise a NaN, an infinity, a zero, a subnormal or an extreme.
    pub fn hostile(&mut self) -> f32 {
        if self.one_in(5) { self.pick(&HOSTILE) } else { (self.range(-1.0, 4.0) * 4.0).round() / 4.0 }
    }

    pub fn hostile_point(&mut self) -> [f32; 2] {
        [self.hostile(), self.hostile()]
    }

    pub fn hostile_circle(&mut self) -> Circle {
        Circle::new(self.hostile_point(), self.hostile())
    }

    pub fn hostile_rect(&mut self) -> Rect {
        Rect::from_corners(self.hostile_point(), self.hostile_point())
    }

    pub fn hostile_swarm(&mut self, len: usize) -> Swarm {
        (0..len).map(|_| spark(self.hostile_point(), self.hostile_point(), self.hostile())).collect()
    }

    /// As many of `tries` colliders as an index accepts. Half the levels have only plain, fixed ones.
    pub fn hostile_level(&mut self, tries: usize) -> RectIndex {
        let (mut level, kinds) = (RectIndex::default(), self.pick(&[1, 24]));
        for _ in 0..tries {
            let mut collider =
                if self.one_in(3) { Collider::new(self.hostile_rotated()) } else { self.hostile_rect().into() };
            if kinds > 1 && self.one_in(4) {
                collider = Collider::triangle([(); 3].map(|()| self.hostile_point()));
            }
            for _ in 0..2 {
                collider = match self.below(kinds) {
                    1 | 2 => collider.with_velocity(self.hostile_point()),
                    3 | 4 => collider.with_rounding(self.hostile()),
                    5 => collider.with_spin(self.hostile(), self.hostile_point()),
                    6 => collider.with_one_way(self.hostile_point()),
                    7 => collider.with_restitution(self.hostile()).with_absorbing(self.one_in(3)),
                    8 => collider.with_surface_speed(self.hostile()).with_friction(self.hostile()),
                    _ => collider,
                };
            }
            _ = level.insert(collider);
        }
        level
    }

    /// A bouncing response with every setting drawn at random. Its gravity, if any, is toward -y.
    pub fn response(&mut self) -> Response {
        let [bouncy, rough] = self.point(0.0, 1.0);
        let (rest_speed, max_bounces) = (self.scale(1.0, 100.0), 1 + self.below(4) as u8);
        Response::new(self.pick(&[0.0, bouncy, bouncy, 1.0]), self.pick(&[0.0, rough, rough, 3.0]))
            .with_rest_speed(self.pick(&[0.0, 0.0, rest_speed]))
            .with_max_bounces(self.pick(&[8, 8, max_bounces, 255]))
            .with_gravity([0.0, self.pick(&[0.0, -90.0, -900.0, -900.0])])
    }

    pub fn frame_time(&mut self) -> f32 {
        1.0 / self.pick(&[30.0, 60.0, 60.0, 144.0, 240.0])
    }

    pub fn hostile_response(&mut self) -> Response {
        let response =
            self.pick(&[Response::STOP, Response::new(1.0, 1e30), Response::new(0.0, 0.0), Response::new(0.5, 0.5)]);
        let gravity = self.hostile_point().map(|pull| if pull.is_finite() { pull } else { 0.0 });
        if self.one_in(2) { response } else { response.with_gravity(gravity) }
    }

    pub fn hostile_rotated(&mut self) -> RotatedRect {
        RotatedRect::new(self.hostile_point(), self.hostile_point(), self.hostile())
    }
}
