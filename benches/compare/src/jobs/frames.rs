//! The race of whole frames beside the tile loop, which emitters and bullets share.

use circle_rect::Backend;

use super::{avx2, backend_named};
use crate::common::swarm::Swarm;
use crate::race::{Team, entrant, race_from};
use crate::table::Table;

/// A game that plays a run of frames.
pub trait Frames: Clone {
    fn play_ours(&mut self, backend: Backend, sleeps: bool);
    /// How many rows a run steps, over all its frames.
    fn rows_played(&self) -> usize;
    fn swarm(&self) -> &Swarm;
}

pub fn table_of_frames(job: &'static str) -> Table {
    Table::new(&[job, "with sleep", "without sleep", "tile loop", "gain", "AVX-512 with sleep", "AVX-512 without"])
}

/// Adds a row to such a `table`. All our ways must end with the same bits.
pub fn race_frames<T: Frames>(table: &mut Table, name: &str, start: &T, tile_loops: Team<'_, T>) {
    let ours = |backend: Option<Backend>, sleeps| {
        Team::from_iter(backend.map(|backend| entrant(move |game: &mut T| game.play_ours(backend, sleeps))))
    };
    let (avx2, avx512, theirs) = (Some(avx2()), backend_named("avx512"), 2..2 + tile_loops.len());
    let teams = [ours(avx2, true), ours(avx2, false), tile_loops, ours(avx512, true), ours(avx512, false)];
    let (times, mut ends) = race_from(start, start.rows_played(), teams);
    ends.drain(theirs);
    assert!(ends.iter().all(|end| end.swarm().motion_bits() == ends[0].swarm().motion_bits()), "{name}");
    table.add(name, &times, 2..3);
}
