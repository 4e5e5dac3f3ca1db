//! A pinball table with a curved wall of no thickness, pegs, bumpers, triangular slingshots, a one-way gate, a belt,
//! flippers and a drain.

use std::f32::consts::PI;

use circle_rect as cr;
use rand::RngExt;

use super::{Colliders, Outline, Random, Row, Scene};

/// The id of the drain, which absorbs the balls. The two flippers have the next ones.
pub const DRAIN: u32 = 0;
/// The balls come into play over so many frames.
pub const LAUNCH_FRAMES: usize = 200;
const RADIUS: f32 = 0.6;
/// Where the plunger's lane starts.
const LANE: f32 = 380.0;

/// The outer wall: two slopes down to the drain, the lane's floor, and an arch of so many links.
const LOWER_CORNERS: [[f32; 2]; 8] = [
    [10.0, 190.0],
    [125.0, 110.0],
    [125.0, 10.0],
    [265.0, 10.0],
    [265.0, 110.0],
    [LANE, 190.0],
    [LANE, 10.0],
    [410.0, 10.0],
];
const ARCH_LINKS: u16 = 40;

/// Each flipper's pivot, and the side that it points to.
const FLIPPERS: [([f32; 2], f32); 2] = [([125.0, 106.0], 1.0), ([265.0, 106.0], -1.0)];
/// A flipper turns up for so many frames, down for as many, and rests for the rest of its period.
const STROKE: u32 = 5;
const PERIOD: u32 = 50;
const FLIP_RATE: f32 = 12.0;

pub struct Pinball {
    wall: Outline,
}

impl Pinball {
    pub fn new() -> Self {
        let angles = (0..=ARCH_LINKS).map(|link| (PI * f32::from(link) / f32::from(ARCH_LINKS)).sin_cos());
        let arch = angles.map(|(sin, cos)| [210.0 + 200.0 * cos, 430.0 + 200.0 * sin]);
        Self { wall: Outline(LOWER_CORNERS.into_iter().chain(arch).collect()) }
    }
}

impl Scene for Pinball {
    fn size(&self) -> [f32; 2] {
        [420.0, 640.0]
    }

    fn response(&self) -> cr::Response {
        cr::Response::new(0.5, 0.02).with_gravity([0.0, -420.0])
    }

    fn colliders(&self) -> Colliders {
        let drain = cr::Collider::new(cr::Rect::from_xywh(125.0, 10.0, 140.0, 8.0)).with_absorbing(true);
        let flippers = FLIPPERS.map(|([x, y], side)| cr::Collider::capsule([x, y], [x + side * 54.0, y - 28.0], 4.0));

        let peg = |row: u8, column: u8| {
            [50.0 + 26.0 * f32::from(column) + 13.0 * f32::from(row % 2), 470.0 + 22.0 * f32::from(row)]
        };
        let pegs =
            (0..4).flat_map(|row| (row / 2..12 - row).map(move |column| cr::Collider::circle(peg(row, column), 3.0)));
        let bumpers = [[110.0, 380.0], [195.0, 335.0], [280.0, 380.0]]
            .map(|at| cr::Collider::circle(at, 22.0).with_restitution(1.25));
        let slingshots =
            [[[60.0, 230.0], [60.0, 190.0], [115.0, 150.0]], [[330.0, 260.0], [330.0, 190.0], [275.0, 150.0]]]
                .map(|corners| cr::Collider::triangle(corners).with_rounding(3.0).with_restitution(1.1));
        let lane = cr::Collider::capsule([LANE, 190.0], [LANE, 440.0], 0.0);
        let gate = cr::Collider::capsule([LANE, 440.0], [408.0, 460.0], 0.5).with_one_way([0.0, 1.0]);
        let belt =
            cr::Collider::capsule([10.0, 262.0], [140.0, 270.0], 4.0).with_surface_speed(160.0).with_friction(1.0);
        Colliders {
            essential: [drain].into_iter().chain(flippers).chain(self.wall.walls()).collect(),
            furniture: pegs.chain(bumpers).chain(slingshots).chain([lane, gate, belt]).collect(),
        }
    }

    fn animate(&mut self, frame: u32, level: &mut cr::RectIndex) -> Result<(), cr::Error> {
        for ((id, (pivot, side)), delay) in (DRAIN + 1..).zip(FLIPPERS).zip([0, PERIOD / 2]) {
            let direction = [1.0, -1.0].get(((frame + delay) % PERIOD / STROKE) as usize).unwrap_or(&0.0);
            let flipper = level.get(id).ok_or(cr::Error::UnknownId { id })?;
            level.set(id, flipper.with_spin(direction * side * FLIP_RATE, pivot))?;
        }
        Ok(())
    }

    /// The plunger shoots it up the lane.
    fn newborn(&self, _: usize, random: &mut Random) -> Row {
        let position = [LANE + random.random_range(2.0..28.0), random.random_range(12.0..30.0)];
        Row { position, velocity: [0.0, random.random_range(640.0..830.0)], radius: RADIUS }
    }

    fn is_out_of_bounds(&self, point: [f32; 2]) -> bool {
        !self.wall.holds(point)
    }
}
