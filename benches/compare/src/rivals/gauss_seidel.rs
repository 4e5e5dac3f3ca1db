//! The usual loop for a pile: move, part each overlapping pair in turn, clamp to the box, and take the velocity from
//! how far each ball has come. Nothing is swept, and the box is its only level.

use super::cell_list::CellList;
use crate::common::crowds::GRAVITY;
use crate::common::scenes::DT;
use crate::common::swarm::Swarm;

/// As in a crowd, a pile needs this share of gravity as a drag to come to rest.
const DRAG: f32 = 0.1;

pub struct GaussSeidel {
    cells: CellList,
    width: f32,
    substeps: usize,
    iterations: usize,
}

impl GaussSeidel {
    pub fn new(width: f32, [substeps, iterations]: [usize; 2]) -> Self {
        Self { cells: CellList::default(), width, substeps, iterations }
    }

    pub fn step(&mut self, swarm: &mut Swarm) {
        let duration = DT / self.substeps as f32;
        for _ in 0..self.substeps {
            let Swarm { x, y, vx, vy, .. } = swarm;
            for (((x, y), vx), vy) in x.iter_mut().zip(y).zip(vx).zip(vy) {
                let kept = 1.0 - (DRAG * GRAVITY * duration / (*vx * *vx + *vy * *vy).sqrt()).min(1.0);
                *vx *= kept;
                *vy = *vy * kept - GRAVITY * duration;
                *x += *vx * duration;
                *y += *vy * duration;
            }
            self.cells.fill(swarm, 1.0);
            (0..self.iterations).for_each(|_| self.part());
            for ball in &self.cells.balls {
                let row = ball.row as usize;
                swarm.vx[row] += (ball.x - std::mem::replace(&mut swarm.x[row], ball.x)) * duration.recip();
                swarm.vy[row] += (ball.y - std::mem::replace(&mut swarm.y[row], ball.y)) * duration.recip();
            }
        }
    }

    fn part(&mut self) {
        for at in 0..self.cells.balls.len() {
            let mut ball = self.cells.balls[at];
            for run in self.cells.later_neighbours(at) {
                for other in &mut self.cells.balls[run] {
                    let ([x, y], apart) = ([other.x - ball.x, other.y - ball.y], ball.radius + other.radius);
                    let squared = x * x + y * y;
                    if 0.0 < squared && squared < apart * apart {
                        let half = apart / 2.0 / squared.sqrt() - 0.5;
                        (other.x, other.y) = (other.x + x * half, other.y + y * half);
                        (ball.x, ball.y) = (ball.x - x * half, ball.y - y * half);
                    }
                }
            }
            // No later ball moves this one.
            ball.x = ball.x.min(self.width - ball.radius).max(ball.radius);
            ball.y = ball.y.max(ball.radius);
            self.cells.balls[at] = ball;
        }
    }
}
