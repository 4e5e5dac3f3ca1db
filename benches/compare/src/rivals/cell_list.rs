//! The usual way to test circles against each other: a counting sort into a flat grid over their bounds.

use crate::common::swarm::Swarm;

#[derive(Clone, Copy, Default)]
pub struct Ball {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
    pub row: u32,
}

#[derive(Clone, Default)]
pub struct CellList {
    /// By cell. The cells go line by line, with an empty one at each end of a line and an empty line on top.
    pub balls: Vec<Ball>,
    width: usize,
    /// The cell of each row, and that of each ball.
    cells: [Vec<u32>; 2],
    /// The first ball of each cell.
    firsts: Vec<u32>,
}

/// Puts pairs in order, by their second row and then by their first.
#[derive(Default)]
pub struct PairOrder {
    firsts: Vec<u32>,
    by_second: Vec<[u32; 2]>,
}

impl CellList {
    /// With cells of so many of the largest `diameters` each way.
    pub fn fill(&mut self, swarm: &Swarm, diameters: f32) {
        let [[left, right], [bottom, top], [_, largest]] =
            [&swarm.x, &swarm.y, &swarm.radius].map(|column| bounds(column));
        let per_unit = 1.0 / (2.002 * largest * diameters);
        let line = |at: f32, from: f32| ((at - from) * per_unit) as u32;
        let width = line(right, left) + 3;
        self.width = width as usize;
        let Self { balls, cells: [of_rows, of_balls], firsts, .. } = self;
        of_rows.clear();
        of_rows.extend(swarm.x.iter().zip(&swarm.y).map(|(&x, &y)| line(y, bottom) * width + line(x, left) + 1));
        count_up(firsts, (line(top, bottom) + 2) as usize * width as usize + 1, of_rows.iter().copied());
        balls.resize(swarm.len(), Ball::default());
        of_balls.resize(swarm.len(), 0);
        let circles = swarm.x.iter().zip(&swarm.y).zip(&swarm.radius);
        for (row, (((&x, &y), &radius), &cell)) in circles.zip(&*of_rows).enumerate() {
            let place = take_place(firsts, cell);
            (balls[place], of_balls[place]) = (Ball { x, y, radius, row: row as u32 }, cell);
        }
    }

    /// The balls after this one that may touch it: up to the end of the next cell, and those of the three cells above.
    #[inline(always)]
    pub fn later_neighbours(&self, ball: usize) -> [std::ops::Range<usize>; 2] {
        let cell = self.cells[1][ball] as usize;
        let [beside, from, to] =
            [cell + 2, cell + self.width - 1, cell + self.width + 2].map(|cell| self.firsts[cell] as usize);
        [ball + 1..beside, from..to]
    }

    /// In no order. Each candidate is written and kept only if it touches, which spares a branch.
    pub fn pairs(&self, out: &mut Vec<[u32; 2]>) {
        let mut len = 0;
        for (at, ball) in self.balls.iter().enumerate() {
            let [beside, above] = self.later_neighbours(at);
            if out.len() < len + beside.len() + above.len() {
                out.resize(len + beside.len() + above.len() + 512, [0; 2]);
            }
            for run in [beside, above] {
                for other in &self.balls[run] {
                    out[len] = [ball.row.min(other.row), ball.row.max(other.row)];
                    len += usize::from(ball.touches(other));
                }
            }
        }
        out.truncate(len);
    }
}

impl Ball {
    #[inline(always)]
    pub fn touches(&self, other: &Self) -> bool {
        (self.x - other.x).powi(2) + (self.y - other.y).powi(2) <= (self.radius + other.radius).powi(2)
    }
}

impl PairOrder {
    pub fn sort(&mut self, pairs: &mut [[u32; 2]], rows: usize) {
        let Self { firsts, by_second } = self;
        by_second.resize(pairs.len(), [0; 2]);
        let mut pass = |from: &[[u32; 2]], to: &mut [[u32; 2]], side: usize| {
            count_up(firsts, rows, from.iter().map(|pair| pair[side]));
            from.iter().rev().for_each(|pair| to[take_place(firsts, pair[side])] = *pair);
        };
        pass(pairs, by_second, 1);
        pass(by_second, pairs, 0);
    }
}

/// Sixteen at a time, so that the compiler uses vectors.
fn bounds(values: &[f32]) -> [f32; 2] {
    let (mut least, mut greatest) = ([f32::MAX; 16], [f32::MIN; 16]);
    let mut take = |values: &[f32]| {
        for ((least, greatest), &value) in least.iter_mut().zip(&mut greatest).zip(values) {
            *least = if value < *least { value } else { *least };
            *greatest = if value > *greatest { value } else { *greatest };
        }
    };
    let (whole, rest) = values.as_chunks::<16>();
    whole.iter().for_each(|values| take(values));
    take(rest);
    [least.into_iter().fold(f32::MAX, f32::min), greatest.into_iter().fold(f32::MIN, f32::max)]
}

/// Gives each of `len` keys the place after its last item.
fn count_up(places: &mut Vec<u32>, len: usize, keys: impl Iterator<Item = u32>) {
    places.clear();
    places.resize(len, 0);
    keys.for_each(|key| places[key as usize] += 1);
    places.iter_mut().fold(0, |before, place| {
        *place += before;
        *place
    });
}

#[inline(always)]
fn take_place(places: &mut [u32], key: u32) -> usize {
    places[key as usize] -= 1;
    places[key as usize] as usize
}
