//! The table, and what counts as a leak.

use std::f32::consts::PI;

use circle_rect as cr;

use crate::common::sides;

pub const SIZE: [f32; 2] = [420.0, 640.0];
pub const RADIUS: f32 = 0.6;
/// Where the plunger's lane starts.
pub const LANE: f32 = 380.0;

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

pub struct Table {
    pub level: cr::RectIndex,
    pub drain: u32,
    flippers: [u32; 2],
    pub outline: Vec<[f32; 2]>,
}

impl Table {
    pub fn new() -> Result<Self, cr::Error> {
        let arch = (0..=ARCH_LINKS).map(|link| (PI * f32::from(link) / f32::from(ARCH_LINKS)).sin_cos());
        let outline: Vec<_> = LOWER_CORNERS
            .into_iter()
            .chain(arch.map(|(sin, cos)| [210.0 + 200.0 * cos, 430.0 + 200.0 * sin]))
            .collect();
        let wall = sides(&outline).map(|[a, b]| cr::Collider::capsule(a, b, 0.0));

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
        let mut level =
            cr::RectIndex::new(wall.chain(pegs).chain(bumpers).chain(slingshots).chain([lane, gate, belt]))?;

        let drain =
            level.insert(cr::Collider::new(cr::Rect::from_xywh(125.0, 10.0, 140.0, 8.0)).with_absorbing(true))?;
        let [left, right] = FLIPPERS
            .map(|([x, y], side)| level.insert(cr::Collider::capsule([x, y], [x + side * 54.0, y - 28.0], 4.0)));
        Ok(Self { level, drain, flippers: [left?, right?], outline })
    }

    /// Sets how the flippers turn during a frame. `advance` does the turning.
    pub fn flip(&mut self, frame: u32) -> Result<(), cr::Error> {
        for ((id, (pivot, side)), delay) in self.flippers.into_iter().zip(FLIPPERS).zip([0, PERIOD / 2]) {
            let direction = [1.0, -1.0].get(((frame + delay) % PERIOD / STROKE) as usize).unwrap_or(&0.0);
            let flipper = self.level.get(id).ok_or(cr::Error::UnknownId { id })?;
            self.level.set(id, flipper.with_spin(direction * side * FLIP_RATE, pivot))?;
        }
        Ok(())
    }
}
