//! Particles in columns, as the crate likes them.

use circle_rect as cr;

#[derive(Clone, Default, PartialEq)]
pub struct Swarm {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub vx: Vec<f32>,
    pub vy: Vec<f32>,
    pub radius: Vec<f32>,
}

/// One particle.
#[derive(Clone, Copy)]
pub struct Row {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
}

impl Row {
    /// The crate leaves out a particle whose radius is negative.
    pub const SPARE: Self = Self { position: [-1e4; 2], velocity: [0.0; 2], radius: -1.0 };
}

impl Swarm {
    pub fn len(&self) -> usize {
        self.x.len()
    }

    pub fn columns(&mut self) -> [&mut Vec<f32>; 5] {
        [&mut self.x, &mut self.y, &mut self.vx, &mut self.vy, &mut self.radius]
    }

    /// New rows are spare.
    pub fn resize(&mut self, len: usize) {
        let old = self.len();
        self.columns().into_iter().for_each(|column| column.resize(len, 0.0));
        (old..len).for_each(|row| self.set(row, Row::SPARE));
    }

    pub fn is_spare(&self, row: usize) -> bool {
        self.radius[row] < 0.0
    }

    pub fn set(&mut self, row: usize, Row { position: [x, y], velocity: [vx, vy], radius }: Row) {
        self.columns().into_iter().zip([x, y, vx, vy, radius]).for_each(|(column, value)| column[row] = value);
    }

    pub fn position(&self, row: usize) -> [f32; 2] {
        [self.x[row], self.y[row]]
    }

    pub fn circles(&self) -> Result<cr::CircleSlices<'_>, cr::Error> {
        cr::CircleSlices::new(&self.x, &self.y, &self.radius)
    }

    pub fn particles(&mut self) -> Result<cr::Particles<'_>, cr::Error> {
        cr::Particles::new([&mut self.x, &mut self.y], [&mut self.vx, &mut self.vy], &self.radius)
    }
}
