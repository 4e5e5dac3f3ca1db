//! Whole frames of debris that is born, falls and lies still.

use circle_rect::{Backend, Response};

use super::{PARTICLES, avx2, backend_named, designed, table_of_frames};
use crate::common::designs::Design;
use crate::common::scenes::DT;
use crate::options::{EMITTERS, Game};
use crate::race::{Team, entrant, race_from};
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

/// The tile loop knows only of the tiles, and digs for nothing.
pub fn emitters() -> Table {
    let mut table = table_of_frames("an emitter");
    let (map, avx512) = (&TileMap::new(&designed(Design::Tiles).colliders), backend_named("avx512"));
    let ours = |backend: Option<Backend>, sleeps| {
        Team::from_iter(backend.map(|backend| entrant(move |game: &mut Game| game.play_ours(backend, sleeps))))
    };
    let theirs = |step: fn(&TileMap, [&mut Vec<f32>; 5], f32, Response)| {
        entrant(move |game: &mut Game| {
            game.play(|game, _| step(map, game.emitter.swarm.columns(), DT, game.emitter.response))
        })
    };
    for (name, design, chore) in EMITTERS {
        let start = Game::new(design, chore, PARTICLES);
        let teams = [
            ours(Some(avx2()), true),
            ours(Some(avx2()), false),
            vec![theirs(TileMap::step::<true>), theirs(TileMap::step::<false>)],
            ours(avx512, true),
            ours(avx512, false),
        ];
        let (times, games) = race_from(&start, start.rows_played(), teams);
        let bits = |game: &Game| game.emitter.swarm.motion_bits();
        assert!(games[..2].iter().chain(&games[4..]).all(|game| bits(game) == bits(&games[0])), "{name}");
        table.add(name, &times, 2..3);
    }
    table
}
