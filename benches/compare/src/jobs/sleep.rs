//! Sleep, and the other options of a step.

use circle_rect::Sleep;

use super::{PARTICLES, tile_level};
use crate::common::frames::{Frame, Phase};
use crate::common::options::{Listed, Options};
use crate::common::swarm::Swarm;
use crate::options::{EMITTERS, Game, each_option};
use crate::race::{entrant, fastest, race_from, race_steps};
use crate::rivals::tile_loop::TileMap;
use crate::table::Table;

/// The tile loop knows only of the tiles, and digs for nothing.
pub fn emitters() -> Table {
    let mut table = Table::new(&["a running emitter", "with sleep", "without", "tile loop", "gain"]);
    let map = &TileMap::new(&tile_level().colliders);
    for (name, design, chore) in EMITTERS {
        let start = Game::new(design, chore, PARTICLES);
        let theirs = |step: fn(&TileMap, &mut Swarm, _)| {
            entrant(move |game: &mut Game| {
                game.play(|game, _| step(map, &mut game.emitter.swarm, game.emitter.response))
            })
        };
        let entrants = vec![
            entrant(|game: &mut Game| game.play_ours(true)),
            entrant(|game: &mut Game| game.play_ours(false)),
            theirs(TileMap::step::<true>),
            theirs(TileMap::step::<false>),
        ];
        let (times, games) = race_from(&start, start.rows_played(), entrants);
        assert!(games[0].emitter.swarm.motion_bits() == games[1].emitter.swarm.motion_bits(), "{name}");
        table.add(name, &fastest(&times, [1, 1, 2]), 2..);
    }
    table
}

/// The gain of the step without an option is what that option costs.
pub fn options() -> Table {
    let mut table = Table::new(&["a step and an option", "without", "with", "cost"]);
    for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
        let frame @ Frame { level, swarm, .. } = &Frame::new(&tile_level(), phase);
        let step = |options: Options, mut sleep: Option<Sleep>| {
            let mut listed = Listed::default();
            entrant(move |swarm: &mut Swarm| options.try_step(swarm, level, sleep.as_mut(), &mut listed).unwrap())
        };
        let (plain, options) = each_option(frame);
        let jobs = options.into_iter().map(|(name, options)| (name, options, None));
        for (name, options, sleep) in [("sleep", plain.clone(), Some(Sleep::new()))].into_iter().chain(jobs) {
            let times = race_steps(swarm, vec![step(plain.clone(), None), step(options, sleep)]);
            table.add(&format!("{}, {name}", phase.name()), &times, 1..);
        }
    }
    table
}
