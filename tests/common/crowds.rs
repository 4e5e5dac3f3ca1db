//! Circles among each other: scattered for the pairs, and in vessels for a crowd. The y axis points up.

use std::f32::consts::{PI, TAU};

use circle_rect::{Backend, CirclePairs, CircleSlices, Collider, Crowd, RectIndex, Response, Step};

use super::random::Random;
use super::scenes::DT;
use super::swarm::{Swarm, spark};
use super::{index, turned};

pub const GRAVITY: f32 = 900.0;
pub const SAND: Response = Response::new(0.0, 0.0).with_gravity([0.0, -GRAVITY]);
/// The mean radius of the grains.
pub const RADIUS: f32 = 4.0;
/// The least and the greatest radius.
pub const EQUAL: [f32; 2] = [RADIUS; 2];
pub const MIXED: [f32; 2] = [2.0, 6.0];

/// The name, the share of the plane that they would cover, and the radii of some scattered circles.
pub const SCATTERS: [(&str, f32, [f32; 2]); 4] = [
    ("sparse, equal", 0.1, EQUAL),
    ("sparse, mixed", 0.1, MIXED),
    ("dense, equal", 1.5, EQUAL),
    ("dense, mixed", 1.5, MIXED),
];

/// Circles at random in a square, whose areas add up to the `cover` of it.
pub fn scatter(count: usize, cover: f32, [least, greatest]: [f32; 2], seed: u64) -> Swarm {
    let random = &mut Random::new(seed);
    let mean_square = (least * least + least * greatest + greatest * greatest) / 3.0;
    let side = (count as f32 * PI * mean_square / cover).sqrt();
    (0..count).map(|_| spark(random.point(0.0, side), [0.0; 2], random.range(least, greatest))).collect()
}

/// The pairs of two batches that touch, by trying them all.
pub fn every_pair(first: CircleSlices<'_>, second: CircleSlices<'_>) -> Vec<[u32; 2]> {
    let valid = |circles: CircleSlices<'_>| {
        let all = (0..circles.len()).map(|row| (row as u32, circles.get(row).unwrap()));
        Vec::from_iter(
            all.filter(|(_, circle)| circle.center().iter().all(|at| at.is_finite()) && circle.radius() >= 0.0),
        )
    };
    let (second, mut pairs) = (valid(second), Vec::new());
    for (a, one) in valid(first) {
        for &(b, other) in &second {
            let [x, y] = [0, 1].map(|axis| one.center()[axis] - other.center()[axis]);
            let (squared, reach) = (x * x + y * y, one.radius() + other.radius());
            if squared.is_finite() && squared <= reach * reach {
                pairs.push([a, b]);
            }
        }
    }
    pairs
}

/// The same within one batch.
pub fn every_pair_within(circles: CircleSlices<'_>) -> Vec<[u32; 2]> {
    every_pair(circles, circles).into_iter().filter(|[a, b]| a < b).collect()
}

/// The worst and the mean overlap of the grains that touch, as shares of [`RADIUS`].
pub fn overlaps(swarm: &Swarm) -> [f32; 2] {
    let mut pairs = CirclePairs::new();
    Backend::detect().self_pairs(&swarm.circles(), &mut pairs).unwrap();
    let Swarm { x, y, radius, .. } = swarm;
    let depths = pairs.iter().map(|pair| {
        let [a, b] = pair.map(|row| row as usize);
        (radius[a] + radius[b] - (x[a] - x[b]).hypot(y[a] - y[b])) / RADIUS
    });
    [depths.clone().fold(0.0, f32::max), depths.sum::<f32>() / pairs.len().max(1) as f32]
}

/// Grains within walls of no thickness.
#[derive(Clone)]
pub struct Vessel {
    pub level: RectIndex,
    pub swarm: Swarm,
    pub response: Response,
    /// The corners of the walls, as they are at first.
    pub outline: Vec<[f32; 2]>,
}

impl Vessel {
    /// A box from the origin, into which some `columns` and `rows` of grains drop. Equal ones settle to four fifths of
    /// those rows.
    pub fn pile([columns, rows]: [usize; 2], radii: [f32; 2], seed: u64) -> Self {
        let pitch = pitch(radii);
        let [width, height] = [pitch * columns as f32 + 3.0, pitch * rows as f32 * 2.0];
        let outline = vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
        Self::new(outline, |wall| wall, grains([pitch / 2.0 + 0.5; 2], [columns, rows], radii, seed))
    }

    /// Two such boxes, with a funnel from the upper to the lower. Its neck is at the origin.
    pub fn hourglass([columns, rows]: [usize; 2], radii: [f32; 2], seed: u64) -> Self {
        let pitch = pitch(radii);
        let (half, neck) = (pitch * (columns + 1) as f32 / 2.0, pitch * (2.5 + columns as f32 / 40.0));
        let top = half + pitch * (rows + 2) as f32;
        let right = [[half, -top], [half, -half], [neck, 0.0], [half, half], [half, top]];
        let outline = right.into_iter().chain(right.map(|[x, y]| [-x, -y])).collect();
        Self::new(outline, |wall| wall, grains([pitch - half, half + pitch], [columns, rows], radii, seed))
    }

    /// A rough drum of eight sides around the origin, which turns at some `rate`. It starts with a square of grains.
    pub fn drum(side: usize, radii: [f32; 2], rate: f32, seed: u64) -> Self {
        let half = pitch(radii) * side as f32 / 2.0;
        let outline = (0..8).map(|corner| turned([1.7 * half, 0.0], TAU * corner as f32 / 8.0)).collect();
        let turning = |wall: Collider| wall.with_friction(0.6).with_spin(rate, [0.0; 2]);
        Self::new(outline, turning, grains([-half; 2], [side; 2], radii, seed))
    }

    fn new(outline: Vec<[f32; 2]>, dress: impl Fn(Collider) -> Collider, swarm: Swarm) -> Self {
        let walls = sides(&outline).map(|(from, to)| dress(Collider::capsule(from, to, 0.0)));
        Self { level: index(walls), swarm, response: SAND, outline }
    }

    pub fn play(&mut self, frames: usize, crowd: &mut Crowd, backend: Backend) {
        for _ in 0..frames {
            let step = Step::new(DT, self.response).with_crowd(crowd).with_backend(backend);
            step.run(&mut self.swarm.particles(), &self.level).unwrap();
            self.level.advance(DT).unwrap();
        }
    }

    /// How many centres are outside the outline, once that has turned by an `angle`. A ray from one inside crosses it
    /// an odd number of times.
    pub fn leaks(&self, angle: f32) -> usize {
        let is_inside = |[x, y]: [f32; 2]| {
            let crosses = |&([ax, ay], [bx, by]): &([f32; 2], [f32; 2])| {
                (ay > y) != (by > y) && x < ax + (y - ay) / (by - ay) * (bx - ax)
            };
            sides(&self.outline).filter(crosses).count() % 2 == 1
        };
        self.swarm.sparks().filter(|grain| !is_inside(turned(grain.position, -angle))).count()
    }
}

fn sides(outline: &[[f32; 2]]) -> impl Iterator<Item = ([f32; 2], [f32; 2])> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

/// How far apart the grains start.
fn pitch([_, greatest]: [f32; 2]) -> f32 {
    2.0 * greatest + 2.0
}

/// A jittered lattice from a `corner`, in random order.
fn grains([left, bottom]: [f32; 2], [columns, rows]: [usize; 2], radii: [f32; 2], seed: u64) -> Swarm {
    let random = &mut Random::new(seed);
    let mut places = Vec::from_iter(0..columns * rows);
    (1..places.len()).for_each(|row| places.swap(row, random.below(row + 1)));
    let grain = |place: usize| {
        let [x, y] = [place % columns, place / columns].map(|line| pitch(radii) * line as f32 + random.range(0.0, 2.0));
        spark([left + x, bottom + y], [0.0; 2], random.range(radii[0], radii[1]))
    };
    places.into_iter().map(grain).collect()
}
