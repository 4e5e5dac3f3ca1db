//! Whole frames of debris that is born, falls and lies still.

use circle_rect::{Backend, Response};

use super::frames::{Frames, race_frames, table_of_frames};
use super::{PARTICLES, designed};
use crate::common::designs::Design;
use crate::common::scenes::DT;
use crate::common::swarm::Swarm;
use crate::options::{EMITTERS, Game};
use crate::race::entrant;
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

impl Frames for Game {
    fn play_ours(&mut self, backend: Backend, sleeps: bool) {
        Game::play_ours(self, backend, sleeps);
    }

    fn rows_played(&self) -> usize {
        Game::rows_played(self)
    }

    fn swarm(&self) -> &Swarm {
        &self.emitter.swarm
    }
}

/// The tile loop knows only of the tiles, and digs for nothing.
pub fn emitters() -> Table {
    let mut table = table_of_frames("an emitter");
    let map = &TileMap::new(&designed(Design::Tiles).colliders);
    let theirs = |step: fn(&TileMap, [&mut Vec<f32>; 5], f32, Response)| {
        entrant(move |game: &mut Game| {
            game.play(|game, _| step(map, game.emitter.swarm.columns(), DT, game.emitter.response))
        })
    };
    for (name, design, chore) in EMITTERS {
        let tile_loops = vec![theirs(TileMap::step::<true>), theirs(TileMap::step::<false>)];
        race_frames(&mut table, name, &Game::new(design, chore, PARTICLES), tile_loops);
    }
    table
}
