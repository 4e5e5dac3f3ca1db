//! An animated GIF of the level and of its particles: how many each pixel holds, or each as a disc.

use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use circle_rect as cr;

use crate::scenes::{Outline, Swarm};

/// Every third frame at 60 a second is a picture each five hundredths.
const FRAMES_A_PICTURE: u32 = 3;
const HUNDREDTHS_A_PICTURE: u16 = 5;

/// The background, six densities of particles, and the outline and the inside of a collider.
const PALETTE: [[u8; 3]; 9] = [
    [13, 17, 28],
    [70, 38, 74],
    [128, 48, 84],
    [192, 70, 72],
    [238, 120, 52],
    [252, 188, 80],
    [255, 244, 200],
    [120, 170, 210],
    [48, 74, 104],
];
const DENSEST: u32 = 6;
const OUTLINE: u8 = 7;
const INSIDE: u8 = 8;

pub struct Picture {
    encoder: gif::Encoder<BufWriter<File>>,
    width: usize,
    height: usize,
    /// A pixel's side in the world, whose origin is the lower left corner.
    side: f32,
    /// A point for each pixel, so that the crate itself can say what covers it.
    pixels: cr::Circles,
    /// How many particles make the fourth colour. Each doubling is one colour brighter.
    middling: u32,
}

impl Picture {
    /// A picture of a world of some `size`, for `count` particles.
    pub fn create(path: &Path, size: [f32; 2], side: f32, count: usize) -> Result<Self, Box<dyn Error>> {
        let [width, height] = size.map(|length| (length / side) as usize);
        let file = File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        let mut encoder = gif::Encoder::new(BufWriter::new(file), width as u16, height as u16, PALETTE.as_flattened())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;

        let pixel =
            |at: usize| cr::Circle::new([at % width, height - 1 - at / width].map(|i| (i as f32 + 0.5) * side), 0.0);
        let (pixels, middling) = ((0..width * height).map(pixel).collect(), (count / 20_000).max(1) as u32);
        Ok(Self { encoder, width, height, side, pixels, middling })
    }

    pub fn add(&mut self, frame: u32, swarm: &Swarm, level: &cr::RectIndex) -> Result<(), Box<dyn Error>> {
        if !frame.is_multiple_of(FRAMES_A_PICTURE) {
            return Ok(());
        }
        let Self { width, height, side, middling, .. } = *self;
        let mut counts = vec![0_u32; width * height];
        for (x, y) in swarm.x.iter().zip(&swarm.y) {
            let (column, row) = (((x / side) as usize).min(width - 1), ((y / side) as usize).min(height - 1));
            counts[(height - 1 - row) * width + column] += 1;
        }
        let brightness =
            |count: u32| (count.saturating_mul(16) / middling).checked_ilog2().map_or(0, |log| log.min(DENSEST));
        self.write(counts.into_iter().map(|count| brightness(count) as u8).collect(), level)
    }

    /// The same with each circle as a disc, in one of its `shades` from 1 to 6.
    pub fn add_discs(
        &mut self,
        frame: u32,
        circles: cr::CircleSlices<'_>,
        shades: &[u8],
        level: &cr::RectIndex,
    ) -> Result<(), Box<dyn Error>> {
        if !frame.is_multiple_of(FRAMES_A_PICTURE) {
            return Ok(());
        }
        let mut covered = cr::CirclePairs::new();
        cr::batch_cross_pairs(&circles, &self.pixels, &mut covered)?;
        let mut colours = vec![0; self.pixels.len()];
        covered.iter().for_each(|&[row, pixel]| colours[pixel as usize] = shades[row as usize]);
        self.write(colours, level)
    }

    /// The `particles` go over the level, as those that lie on a wall share its pixels.
    fn write(&mut self, particles: Vec<u8>, level: &cr::RectIndex) -> Result<(), Box<dyn Error>> {
        let mut colours = vec![0; particles.len()];
        let mut walls = cr::HitMask::new();
        cr::batch_intersect(&self.pixels, level, &mut walls)?;
        walls.iter_hits().for_each(|at| colours[at] = INSIDE);
        for (_, collider) in level.iter() {
            Outline(collider.outline().collect()).sides().for_each(|ends| self.draw_line(ends, &mut colours));
        }
        colours.iter_mut().zip(particles).filter(|&(_, shade)| shade > 0).for_each(|(colour, shade)| *colour = shade);
        let picture = gif::Frame::from_indexed_pixels(self.width as u16, self.height as u16, colours, None);
        Ok(self.encoder.write_frame(&gif::Frame { delay: HUNDREDTHS_A_PICTURE, ..picture })?)
    }

    fn draw_line(&self, ends: [[f32; 2]; 2], colours: &mut [u8]) {
        let [[ax, ay], [bx, by]] = ends.map(|end| end.map(|at| at / self.side));
        let steps = (bx - ax).abs().max((by - ay).abs()).ceil().max(1.0);
        for share in (0..=steps as u32).map(|step| step as f32 / steps) {
            let (column, row) = (ax + (bx - ax) * share, ay + (by - ay) * share);
            if (0.0..self.width as f32).contains(&column) && (0.0..self.height as f32).contains(&row) {
                colours[(self.height - 1 - row as usize) * self.width + column as usize] = OUTLINE;
            }
        }
    }

    pub fn finish(self) -> Result<(), Box<dyn Error>> {
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
