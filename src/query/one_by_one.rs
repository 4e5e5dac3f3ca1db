//! The queries of a call with only a few circles, each of which searches the level by itself.
//!
//! The stages of a block pay off over many circles, and just to clear their lists takes longer than these searches.
//! The formulas and the ranks are the same, and so are the bits.

use alloc::vec::Vec;

use super::first_hit::{Earliest, rank_in_sweep};
use super::nearest::{path_within_gap, rank_by_gap};
use super::overlaps::path_of_overlap;
use super::sweepers::sweep;
use super::{HitKey, Rank};
use crate::geometry::{Cast, Obstacle, Vec2};
use crate::index::{Features, Order, Path, Scene, StoreView, Then};
use crate::pipeline::{Keyed, put_in_order};
use crate::{Backend, CircleSlices, Contact, Error, Impact, Pair, memory};

/// A query of at most [`MAX_ROWS`](Self::MAX_ROWS) circles.
#[derive(Clone, Copy)]
pub(crate) struct OneByOne<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub scene: &'a Scene<'a>,
    /// For the nodes of the trees.
    pub backend: Backend,
}

impl OneByOne<'_> {
    /// With more circles than this, the stages are faster.
    pub const MAX_ROWS: usize = 4;

    /// A bit for each row that touches anything.
    pub fn intersect(&self) -> u64 {
        let mut hits = 0;
        for row in 0..self.circles.len() {
            self.each_touching(row, |_, _| {
                hits |= 1 << row;
                Then::Stop
            });
        }
        hits
    }

    pub fn pairs(&self, out: &mut Vec<Pair>) -> Result<(), Error> {
        self.list(out, |row, list| self.each_touching(row, |rect, _| list.push(Pair { circle: row as u32, rect })))
    }

    pub fn contacts(&self, out: &mut Vec<Contact>) -> Result<(), Error> {
        self.list(out, |row, list| {
            self.each_touching(row, |rect, obstacle| {
                list.push(Contact::of_overlap(row as u32, rect, obstacle.proximity(self.circles.disc(row))))
            });
        })
    }

    pub fn nearest(&self, max_gap: f32, out: &mut Vec<Contact>) -> Result<(), Error> {
        let colliders = &self.shapes();
        self.list(out, |row, list| {
            let disc = self.circles.disc(row);
            let path = |best: Option<Rank<u32>>| path_within_gap(disc, best.map_or(max_gap, Rank::value));
            let rank = |id| {
                let proximity = colliders.obstacle(id).proximity(disc);
                (rank_by_gap(disc, -proximity.depth, max_gap, true).found(), Contact::new(row as u32, id, proximity))
            };
            self.best(path, rank).map(|contact| list.push(contact));
        })
    }

    pub fn first_hits(&self, velocity: [&[f32]; 2], out: &mut Vec<Impact>) -> Result<(), Error> {
        let scene = self.scene;
        self.list(out, |row, list| {
            let cast = self.cast(row, velocity);
            let path = |best| Path::of_cast(&cast, scene.dt.min(Earliest::time_to_search(best)));
            let rank = |id| {
                let hit = sweep(&cast, &scene.colliders.obstacle(id), scene.dt);
                (rank_in_sweep(&hit).found(), Impact::new(row as u32, id, &hit))
            };
            self.best(path, rank).map(|impact| list.push(impact));
        })
    }

    pub fn all_hits(&self, velocity: [&[f32]; 2], out: &mut Vec<Impact>) -> Result<(), Error> {
        let scene = self.scene;
        self.list(out, |row, list| {
            let cast = self.cast(row, velocity);
            let Some(path) = Path::of_cast(&cast, scene.dt) else { return };
            scene.search_along(self.backend, path, Order::Any, |id| {
                let hit = sweep(&cast, &scene.colliders.obstacle(id), scene.dt);
                if hit.found { list.push(Impact::new(row as u32, id, &hit)) } else { Then::GoOn }
            });
        })
    }

    /// Appends what `find` lists for each row, in order.
    #[inline(always)]
    fn list<R: Keyed>(&self, out: &mut Vec<R>, find: impl Fn(usize, &mut List<'_, R>)) -> Result<(), Error> {
        for row in 0..self.circles.len() {
            let start = out.len();
            let mut list = List { out, result: Ok(()) };
            find(row, &mut list);
            list.result?;
            if out.len() > start + 1 {
                put_in_order(out, start);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn each_touching(&self, row: usize, mut found: impl FnMut(u32, &Obstacle<f32>) -> Then) {
        let disc = self.circles.disc(row);
        let Some(path) = path_of_overlap(disc) else { return };
        self.scene.search_along(self.backend, path, Order::Any, |id| {
            let obstacle = &self.shapes().obstacle(id);
            if obstacle.touches(disc) { found(id, obstacle) } else { Then::GoOn }
        });
    }

    /// The record of the collider with the lowest `rank`, and of those the lowest id. `path` gives what is left to
    /// search, given the best rank so far.
    #[inline(always)]
    fn best<R>(
        &self,
        path: impl Fn(Option<Rank<u32>>) -> Option<Path>,
        rank: impl Fn(u32) -> (Option<Rank<u32>>, R),
    ) -> Option<R> {
        let mut best = None;
        self.scene.search_along(self.backend, path(None)?, Order::NearestFirst, |id| match rank(id) {
            (Some(rank), record) if best.as_ref().is_none_or(|&(key, _)| (rank, id) < key) => {
                best = Some(((rank, id), record));
                path(Some(rank)).map_or(Then::Stop, Then::Follow)
            }
            _ => Then::GoOn,
        });
        best.map(|(_, record)| record)
    }

    /// The colliders, for a query in which nothing moves.
    #[inline(always)]
    fn shapes(&self) -> StoreView<'_> {
        self.scene.colliders.ignoring(Features::BEHAVIOUR)
    }

    #[inline(always)]
    fn cast(&self, row: usize, [vx, vy]: [&[f32]; 2]) -> Cast<f32> {
        Cast::bare(self.circles.disc(row), Vec2::new(vx[row], vy[row])).checked()
    }
}

/// The output, and whether it could grow.
struct List<'a, R> {
    out: &'a mut Vec<R>,
    result: Result<(), Error>,
}

impl<R> List<'_, R> {
    /// Stops the search if there is no memory for the record.
    #[inline(always)]
    fn push(&mut self, record: R) -> Then {
        self.result = memory::reserve(self.out, 1).map(|()| self.out.push(record));
        if self.result.is_ok() { Then::GoOn } else { Then::Stop }
    }
}
