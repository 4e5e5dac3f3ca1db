//! Fountains of sparks in a level of tiles that has slopes, one-way ledges, pegs and fans. Its vault is sealed, and
//! must stay empty.

use std::f32::consts::{FRAC_PI_2, TAU};

use circle_rect as cr;
use rand::RngExt;

use super::{Colliders, DT, Random, Row, Scene};

/// `X` is a tile that seals the level or the vault `:`, and `#` is any other. `/` and `\` are slopes, `-` is a ledge,
/// `o` a peg, `+` a fan and `*` a fountain.
const MAP: &str = include_str!("cavern.txt");
/// For how many frames a spark lives.
pub const LIFE: usize = 300;
const TILE: f32 = 16.0;
const RADIUS: f32 = 0.5;
/// One spark in so many is a stray, which flies in any direction, at up to two tiles a frame.
const SPARKS_A_STRAY: u32 = 12;
const TOP_SPEED: f32 = 2.0 * TILE / DT;

pub struct Cavern {
    /// From the bottom up.
    lines: Vec<&'static [u8]>,
    fountains: Vec<[f32; 2]>,
    time: f32,
}

impl Cavern {
    pub fn new() -> Self {
        let lines = Vec::from_iter(MAP.lines().rev().map(str::as_bytes));
        let fountains = cells(&lines).filter(|&(sign, _)| sign == b'*').map(|(_, cell)| cell.center()).collect();
        Self { lines, fountains, time: 0.0 }
    }
}

impl Scene for Cavern {
    fn size(&self) -> [f32; 2] {
        [self.lines[0].len(), self.lines.len()].map(|tiles| tiles as f32 * TILE)
    }

    fn response(&self) -> cr::Response {
        cr::Response::new(0.45, 0.3).with_gravity([0.0, -600.0])
    }

    fn colliders(&self) -> Colliders {
        let essential = cells(&self.lines).filter(|&(sign, _)| sign == b'X').map(|(_, cell)| cell.into());
        let furniture = cells(&self.lines).filter_map(|(sign, cell)| {
            let ([left, bottom], [right, top], [x, y]) = (cell.min(), cell.max(), cell.center());
            Some(match sign {
                b'#' => cell.into(),
                b'/' => cr::Collider::triangle([[left, bottom], [right, bottom], [right, top]]),
                b'\\' => cr::Collider::triangle([[left, bottom], [right, bottom], [left, top]]),
                b'-' => cr::Collider::new(cr::Rect::from_xywh(left, top, TILE, -3.0)).with_one_way([0.0, 1.0]),
                b'o' => cr::Collider::circle([x, y], 7.0),
                b'+' => cr::Collider::capsule([x - 40.0, y], [x + 40.0, y], 3.0).with_spin(2.5, [x, y]),
                _ => return None,
            })
        });
        Colliders { essential: essential.collect(), furniture: furniture.collect() }
    }

    /// The fans always spin, and only the fountains sway.
    fn animate(&mut self, frame: u32, _: &mut cr::RectIndex) -> Result<(), cr::Error> {
        self.time = frame as f32 * DT;
        Ok(())
    }

    fn newborn(&self, row: usize, random: &mut Random) -> Row {
        let fountain = row % self.fountains.len();
        let (angle, speed) = if random.random_ratio(1, SPARKS_A_STRAY) {
            (random.random_range(0.0..TAU), random.random_range(0.0..TOP_SPEED))
        } else {
            let sway = 0.6 * (0.9 * self.time + 2.0 * fountain as f32).sin();
            let spread = random.random_range(-0.2..0.2) + random.random_range(-0.2..0.2);
            (FRAC_PI_2 + sway + spread, random.random_range(260.0..440.0))
        };
        let (sin, cos) = angle.sin_cos();
        Row { position: self.fountains[fountain], velocity: [cos * speed, sin * speed], radius: RADIUS }
    }

    fn is_out_of_bounds(&self, point: [f32; 2]) -> bool {
        // A negative coordinate counts as zero, which is in the border.
        let [column, line] = point.map(|coordinate| (coordinate / TILE) as usize);
        matches!(self.lines.get(line).and_then(|line| line.get(column)), None | Some(b'X' | b':'))
    }
}

/// The sign and the square of each cell of the map.
fn cells(lines: &[&[u8]]) -> impl Iterator<Item = (u8, cr::Rect)> {
    lines.iter().zip(0_u16..).flat_map(|(signs, line)| {
        let cell = move |column| cr::Rect::from_xywh(f32::from(column) * TILE, f32::from(line) * TILE, TILE, TILE);
        signs.iter().copied().zip((0_u16..).map(cell))
    })
}
