//! The level, the particles, and what counts as a leak.

use std::collections::TryReserveError;

use circle_rect as cr;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::Swarm;

pub const SIZE: [f32; 2] = [1600.0, 800.0];
pub const RADIUS: f32 = 0.5;

const BOUNDS: cr::Rect = cr::Rect::from_corners([0.0; 2], SIZE);
/// A box with walls of no thickness, which starts empty and must stay so.
const SEALED: cr::Rect = cr::Rect::from_xywh(700.0, 90.0, 200.0, 90.0);

pub struct Arena {
    pub level: cr::RectIndex,
}

impl Arena {
    pub fn new(seed: u64) -> Result<Self, cr::Error> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut colliders: Vec<cr::Collider> = [BOUNDS, SEALED].iter().flat_map(sides).map(Into::into).collect();
        for (row, column) in (0..8).flat_map(|row| (0..25).map(move |column| (row, column))) {
            let center = [(column as f32 + 0.25 + (row % 2) as f32 * 0.5) * 64.0, 230.0 + row as f32 * 52.0];
            let tilt = random.random_range(0.35..0.9) * if random.random() { 1.0 } else { -1.0 };
            colliders.push(match random.random_range(0..3) {
                0 => cr::Rect::from_center_half(center, [5.0, 5.0]).into(),
                _ => cr::RotatedRect::new(center, [random.random_range(10.0..22.0), 1.5], tilt).into(),
            });
        }
        // A floor of tiles, with steps in it.
        let height = |column: i32| (column - 50).abs() / 12 * 16 + 16;
        colliders.extend(
            (0..100).map(|i| cr::Collider::new(cr::Rect::from_xywh(i as f32 * 16.0, 0.0, 16.0, height(i) as f32))),
        );
        Ok(Self { level: cr::RectIndex::new(colliders)? })
    }

    /// Adds the particles that are where none may be to `leaked`.
    pub fn mark_leaks(&self, swarm: &Swarm, leaked: &mut cr::HitMask) -> Result<(), cr::Error> {
        let (circles, mut hits) = (cr::CircleSlices::uniform(&swarm.x, &swarm.y, RADIUS)?, cr::HitMask::new());
        cr::batch_intersect(&circles, &self.level, &mut hits)?;
        *leaked |= &hits;
        cr::batch_intersect(&circles, &SEALED, &mut hits)?;
        *leaked |= &hits;
        cr::batch_intersect(&circles, &BOUNDS, &mut hits)?;
        *leaked |= &!&hits;
        Ok(())
    }
}

/// The four sides of a rectangle, as rectangles of no thickness.
fn sides(rect: &cr::Rect) -> [cr::Rect; 4] {
    let ([left, bottom], [right, top]) = (rect.min(), rect.max());
    let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
    std::array::from_fn(|side| cr::Rect::from_corners(corners[side], corners[(side + 1) % 4]))
}

/// Three bursts above the ramps.
pub fn bursts(count: usize, seed: u64) -> Result<Swarm, TryReserveError> {
    let (mut swarm, mut random) = (Swarm::default(), Xoshiro256PlusPlus::seed_from_u64(seed));
    let Swarm { x, y, vx, vy } = &mut swarm;
    [&mut *x, y, vx, vy].into_iter().try_for_each(|column| column.try_reserve_exact(count))?;
    for _ in 0..count {
        let (sin, cos) = random.random_range(0.0..std::f32::consts::TAU).sin_cos();
        let (burst, spread) = (random.random_range(0..3) as f32, random.random::<f32>().sqrt());
        x.push(SIZE[0] * (0.2 + 0.3 * burst) + cos * spread * 20.0);
        y.push(SIZE[1] - 110.0 + sin * spread * 20.0);
        vx.push(cos * spread * 170.0);
        vy.push(sin * spread * 170.0);
    }
    Ok(swarm)
}
