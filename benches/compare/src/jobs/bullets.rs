//! Whole frames of bullets that fly until they hit something, and are then fired again.

use circle_rect::{Backend, Impact, RectIndex, Response, Sleep, Step};

use super::frames::{Frames, race_frames, table_of_frames};
use super::{avx2, designed};
use crate::common::designs::Design;
use crate::common::index;
use crate::common::scenes::DT;
use crate::common::swarm::Swarm;
use crate::race::alone;
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

/// How many frames are timed together.
const FRAMES: usize = 30;

#[derive(Clone)]
struct Volley<'a> {
    level: RectIndex,
    bullets: Swarm,
    /// Bullets as they are fired, and which of those comes next.
    shots: &'a Swarm,
    next: usize,
    sleep: Sleep,
    impacts: Vec<Impact>,
    spent: Vec<u32>,
}

impl Frames for Volley<'_> {
    fn play_ours(&mut self, backend: Backend, sleeps: bool) {
        for _ in 0..FRAMES {
            let step = Step::new(DT, Response::STOP).with_backend(backend).with_impacts(&mut self.impacts);
            let step = if sleeps { step.with_sleep(&mut self.sleep) } else { step };
            step.run(&mut self.bullets.particles(), &self.level).unwrap();
            self.level.advance(DT).unwrap();
            fire_again(&mut self.bullets, self.shots, &mut self.next, self.impacts.iter().map(|impact| impact.circle));
        }
    }

    fn rows_played(&self) -> usize {
        FRAMES * self.bullets.len()
    }

    fn swarm(&self) -> &Swarm {
        &self.bullets
    }
}

impl Volley<'_> {
    fn play_the_tile_loop(&mut self, map: &TileMap) {
        for _ in 0..FRAMES {
            map.shoot(self.bullets.columns(), DT, &mut self.spent);
            fire_again(&mut self.bullets, self.shots, &mut self.next, self.spent.iter().copied());
        }
    }
}

/// Gives some `rows` the `next` shots.
fn fire_again(bullets: &mut Swarm, shots: &Swarm, next: &mut usize, rows: impl Iterator<Item = u32>) {
    let Swarm { x, y, vx, vy, radius } = bullets;
    for row in rows.map(|row| row as usize) {
        [x[row], y[row], vx[row], vy[row]] = shots.state(*next);
        radius[row] = shots.radius[*next];
        *next = if *next + 1 < shots.len() { *next + 1 } else { 0 };
    }
}

/// The bullets go at up to 300 units a second along each axis. The tile loop knows only of the tiles.
pub fn bullets() -> Table {
    let mut table = table_of_frames("bullets");
    let map = &TileMap::new(&designed(Design::Tiles).colliders);
    for design in [Design::Tiles, Design::Merged, Design::TwoLayers, Design::Furnished, Design::Movers] {
        let scene = designed(design).hastened(5.0);
        let (level, shots) = (index(&scene.colliders), &scene.swarm);
        let mut start = Volley {
            level,
            bullets: shots.clone(),
            shots,
            next: 0,
            sleep: Sleep::new(),
            impacts: Vec::new(),
            spent: Vec::new(),
        };
        (0..2).for_each(|_| start.play_ours(avx2(), true));
        race_frames(&mut table, design.name(), &start, alone(|all: &mut Volley| all.play_the_tile_loop(map)));
    }
    table
}
