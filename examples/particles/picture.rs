//! An animated GIF of the level and of how many particles each pixel holds.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use circle_rect as cr;

use crate::arena::{SIZE, Swarm};

const WIDTH: usize = 640;
const HEIGHT: usize = 320;
const PIXEL: f32 = SIZE[0] / WIDTH as f32;
/// Every third frame at 60 a second is a picture each five hundredths.
const FRAMES_A_PICTURE: u32 = 3;
const HUNDREDTHS_A_PICTURE: u16 = 5;

/// The background, six densities of particles, and walls.
const PALETTE: [[u8; 3]; 8] = [
    [13, 17, 28],
    [70, 38, 74],
    [128, 48, 84],
    [192, 70, 72],
    [238, 120, 52],
    [252, 188, 80],
    [255, 244, 200],
    [120, 170, 210],
];
const DENSEST: u32 = 6;
const WALL: u8 = 7;

pub struct Picture {
    encoder: gif::Encoder<BufWriter<File>>,
    walls: cr::HitMask,
    /// How many particles make the fourth colour. Each doubling is one colour brighter.
    middling: u32,
}

impl Picture {
    pub fn create(path: &Path, level: &cr::RectIndex, count: usize) -> Result<Self, Box<dyn Error>> {
        let file = File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        let mut encoder = gif::Encoder::new(BufWriter::new(file), WIDTH as u16, HEIGHT as u16, PALETTE.as_flattened())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;

        let pixel = |at: usize| {
            cr::Circle::new([at % WIDTH, HEIGHT - 1 - at / WIDTH].map(|i| (i as f32 + 0.5) * PIXEL), PIXEL * 0.55)
        };
        let mut walls = cr::HitMask::new();
        cr::batch_intersect(&(0..WIDTH * HEIGHT).map(pixel).collect::<cr::Circles>(), level, &mut walls)?;
        Ok(Self { encoder, walls, middling: (count / 20_000).max(1) as u32 })
    }

    pub fn add(&mut self, frame: u32, swarm: &Swarm) -> Result<(), gif::EncodingError> {
        if !frame.is_multiple_of(FRAMES_A_PICTURE) {
            return Ok(());
        }
        let mut counts = vec![0_u32; WIDTH * HEIGHT];
        for (x, y) in swarm.x.iter().zip(&swarm.y) {
            let (column, row) = ((x / PIXEL) as usize, ((SIZE[1] - y) / PIXEL) as usize);
            counts[row.min(HEIGHT - 1) * WIDTH + column.min(WIDTH - 1)] += 1;
        }
        let brightness =
            |count: u32| (count.saturating_mul(16) / self.middling).checked_ilog2().map_or(0, |log| log.min(DENSEST));
        let mut pixels: Vec<_> = counts.into_iter().map(|count| brightness(count) as u8).collect();
        self.walls.iter_hits().for_each(|at| pixels[at] = WALL);
        let picture = gif::Frame::from_indexed_pixels(WIDTH as u16, HEIGHT as u16, pixels, None);
        self.encoder.write_frame(&gif::Frame { delay: HUNDREDTHS_A_PICTURE, ..picture })
    }

    pub fn finish(self) -> Result<(), Box<dyn Error>> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
