//! Sand in an hourglass whose walls have no thickness. Now and then the glass is turned over, with the sand in it.

use std::f32::consts::PI;
use std::ops::Range;

use circle_rect as cr;
use rand::RngExt;

use super::{Colliders, DT, Outline, Random, Row, Scene};

/// The scene is a square, with the neck of the glass in its middle.
pub const MIDDLE: f32 = 330.0;
/// The sand is about 50 grains deep, and its fastest grains go 600 units a second.
pub const SUBSTEPS: u8 = 12;
/// The frames in which the glass makes its first half turn. Then all starts again.
pub const TURN: Range<u32> = 630..780;
const HALF_HEIGHT: f32 = 300.0;
const RADII: Range<f32> = 1.5..2.1;

pub struct Hourglass {
    /// By the end of this frame.
    angle: f32,
    glass: Outline,
    /// Where grains fit in the upper bulb without touching, from the bottom up.
    places: Vec<[f32; 2]>,
}

impl Hourglass {
    pub fn new() -> Self {
        let (glass, pitch) = (glass(0.0), 2.0 * RADII.end);
        let lattice = (4..(HALF_HEIGHT / pitch) as u8).flat_map(|line| {
            let (shift, y) = (f32::from(line % 2) / 2.0, MIDDLE + f32::from(line) * pitch);
            (0..(2.0 * MIDDLE / pitch) as u8).map(move |column| [(f32::from(column) + shift) * pitch, y])
        });
        let places = lattice.filter(|&[x, y]| glass.holds([x - pitch, y]) && glass.holds([x + pitch, y])).collect();
        Self { angle: 0.0, glass, places }
    }

    /// How many grains a bulb takes.
    pub fn capacity(&self) -> usize {
        self.places.len()
    }
}

impl Scene for Hourglass {
    fn size(&self) -> [f32; 2] {
        [2.0 * MIDDLE; 2]
    }

    fn response(&self) -> cr::Response {
        cr::Response::new(0.2, 0.2).with_gravity([0.0, -500.0])
    }

    fn colliders(&self) -> Colliders {
        Colliders { essential: self.glass.walls().collect(), furniture: Vec::new() }
    }

    /// All that the level has turns with the glass.
    fn animate(&mut self, frame: u32, level: &mut cr::RectIndex) -> Result<(), cr::Error> {
        let frame = frame % TURN.end;
        let frames_turned = (frame + 1).saturating_sub(TURN.start);
        self.angle = PI * frames_turned as f32 / TURN.len() as f32;
        self.glass = glass(self.angle);
        if frame == 0 || TURN.contains(&frame) {
            let rate = if frame == 0 { 0.0 } else { PI / (TURN.len() as f32 * DT) };
            let turning = Vec::from_iter(level.iter().map(|(id, wall)| (id, wall.with_spin(rate, [MIDDLE; 2]))));
            level.set_many(turning)?;
        }
        Ok(())
    }

    fn newborn(&self, row: usize, random: &mut Random) -> Row {
        let position = turned(self.places[row].map(|coordinate| coordinate - MIDDLE), self.angle);
        Row { position, velocity: [0.0; 2], radius: random.random_range(RADII) }
    }

    fn is_out_of_bounds(&self, point: [f32; 2]) -> bool {
        !self.glass.holds(point)
    }
}

fn glass(angle: f32) -> Outline {
    let right = (-16..=16).map(|corner| {
        let height = corner as f32 / 16.0;
        [15.0 + 123.0 * (2.0 * height.abs()).sin().powf(1.5), HALF_HEIGHT * height]
    });
    let corners = right.clone().chain(right.map(|[x, y]| [-x, -y]));
    Outline(corners.map(|corner| turned(corner, angle)).collect())
}

/// The point at an offset from the neck, when the glass has turned by an `angle`.
fn turned([x, y]: [f32; 2], angle: f32) -> [f32; 2] {
    let (sin, cos) = angle.sin_cos();
    [MIDDLE + x * cos - y * sin, MIDDLE + x * sin + y * cos]
}
