//! The order of the passes, each slower than the last and for fewer particles.
//!
//! 1. A *sieve* takes each strip, and finishes the particles that meet nothing. Where many have settled, it also finishes
//!    those that lie still. It *picks* the others.
//! 2. The picks that have one impact are finished in their lanes: in [`tiles`] if the level has rooms, and else among the
//!    colliders [`nearby`].
//! 3. What is left goes from room to room, then among the colliders nearby, and last through [`general`].
//!
//! The few particles that a pass leaves wait for those of later strips, so that every pass runs on full vectors.

use core::ops::Range;

use super::buried::stop_buried;
use super::general;
use super::in_lane::{Context, Tally};
use super::nearby;
use super::scattered::Scattered;
use super::strip::{Strip, Unfinished};
use super::tiles::{self, InTiles, Tiles};
use crate::index::NearLists;
use crate::lanes::{Lanes, inlined};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{RowList, STRIP, runs};
use crate::query::Others;

/// So few particles do not repay clearing the memory for a sieve or a search.
const FEW: usize = 32;
/// With more than this share of impacts, a sieve would not save what it costs.
const BUSY_AT: f32 = 2.0 / 3.0;
/// If more than this share reaches the general path among scattered colliders, searching for all of them twice costs more
/// than sending it all. It then has so many strips before the other passes are tried again.
const ASTRAY_AT: f32 = 1.0 / 3.0;
const STRIPS_ASTRAY: u8 = 15;

/// The first two passes for one kind of level.
pub(super) trait FirstPass {
    /// The share of still particles from which it pays to look for them.
    const SETTLED_AT: f32;

    /// Finishes the particles that meet nothing, and those that lie still if many have `settled`.
    fn sieve<L: Lanes>(&mut self, strip: &mut Strip<'_>, settled: bool, unfinished: &mut Unfinished);

    /// Keeps what the sieve has learnt about the `picks` from the place `from` on.
    fn note_picks(&mut self, _strip: &Strip<'_>, _picks: &[u32], _from: usize) {}

    /// Finishes the picks that it can, and leaves the others for the late passes.
    fn finish<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) -> Tally;
}

/// What most of the last particles did, which says how best to take the next. It changes no result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mood {
    /// They met nothing.
    Flying,
    /// Enough of them lay still for the sieve to look for that.
    Settled,
    /// They had an impact and moved on.
    Busy,
    /// They needed the general path, as those do that are far past the reach. So many more strips go straight there.
    Astray(u8),
}

impl Mood {
    /// Whether the next strip goes straight to the general path.
    fn skips_strip(&mut self) -> bool {
        let Self::Astray(strips) = *self else { return false };
        *self = if strips > 1 { Self::Astray(strips - 1) } else { Self::Flying };
        true
    }
}

pub(super) fn step_run<L: Lanes>(context: &mut Context<'_, '_, '_>, mood: &mut Mood) {
    let (len, tiles) = (context.particles.len(), Tiles::new(context));
    if len > FEW || !context.rules.fast_paths {
        return in_strips::<L>(context, tiles, mood);
    }
    if len == 1 && tiles.is_some_and(|tiles| tiles::flies_alone(context, tiles)) {
        return;
    }
    context.left.push_all(0..len);
    match tiles {
        Some(tiles) => _ = tiles::finish::<L>(context, tiles),
        None => finish_left_nearby::<L>(context),
    }
    late_passes::<L>(context, tiles, tiles.is_none());
}

/// Takes turns between the first passes and the late ones, so that the stack never holds the memory of both.
#[inline(never)]
fn in_strips<L: Lanes>(context: &mut Context<'_, '_, '_>, tiles: Option<Tiles<'_>>, mood: &mut Mood) {
    let (scene, mut rows) = (context.scene, 0..context.particles.len());
    let tried_nearby = tiles.is_none() && (scene.has_many_movers() || !scene.has_movers());
    while !rows.is_empty() {
        let first = rows.start;
        if !context.rules.fast_paths || mood.skips_strip() {
            rows.start += rows.len().min(STRIP);
            context.left.push_all(first..rows.start);
            context.log.start_late();
            last_pass::<L>(context);
            continue;
        }
        rows.start = match tiles {
            Some(tiles) => in_tiles::<L>(context, tiles, rows.clone(), mood),
            None => among_scattered::<L>(context, rows.clone(), mood),
        };
        let general = late_passes::<L>(context, tiles, tried_nearby);
        if tiles.is_none() && general as f32 > (rows.start - first) as f32 * ASTRAY_AT {
            *mood = Mood::Astray(STRIPS_ASTRAY);
        }
    }
}

// Each of these has its own frame too.
#[inline(never)]
fn in_tiles<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    tiles: Tiles<'_>,
    rows: Range<usize>,
    mood: &mut Mood,
) -> usize {
    Others::with(context.uncharted, |others| each_strip::<L, _>(context, &mut InTiles::new(tiles, others), rows, mood))
}

#[inline(never)]
fn among_scattered<L: Lanes>(context: &mut Context<'_, '_, '_>, rows: Range<usize>, mood: &mut Mood) -> usize {
    let mut lists;
    let lists = if context.scene.buckets().is_some() {
        None
    } else {
        lists = NearLists::new();
        Some(&mut lists)
    };
    Others::with(context.uncharted, |others| {
        each_strip::<L, _>(context, &mut Scattered::new(context, others, lists), rows, mood)
    })
}

#[inline(never)]
fn finish_left_nearby<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    context.picks = 0;
    nearby::finish::<L>(context, true, None);
}

/// Takes `all` the rows through a pass, or as many as leave enough for the late passes. Returns where it has stopped.
#[inline(always)]
fn each_strip<L: Lanes, P: FirstPass>(
    context: &mut Context<'_, '_, '_>,
    pass: &mut P,
    all: Range<usize>,
    mood: &mut Mood,
) -> usize {
    let (mut staging, mut unfinished) = (None, Unfinished::new());
    // Of the rows since the picks were last finished.
    let (mut seen, mut still) = (0, 0);
    // A vector that straddles two cache lines is slower to load and to store.
    let head = if all.len() > 4 * STRIP { context.particles.rows_until_aligned::<L>(all.start) } else { 0 };
    context.left.push_all(all.start..all.start + head);
    for rows in runs(all.start + head..all.end, STRIP) {
        seen += rows.len();
        // The rows that do not fill a vector are picked with no look.
        let sieved = rows.start..if *mood == Mood::Busy { rows.start } else { rows.end - rows.len() % L::WIDTH };
        if !sieved.is_empty() {
            Strip::with::<L>(context.particles, sieved.clone(), context.out_of_cache, &mut staging, |strip| {
                let from = context.left.len() - context.picks;
                pass.sieve::<L>(strip, *mood == Mood::Settled, &mut unfinished);
                L::enter(inlined!(|| strip.list::<L>(&unfinished, context.left)));
                pass.note_picks(strip, &context.left.rows()[context.picks..], from);
            });
            still += unfinished.still;
        }
        context.left.push_all(sieved.end..rows.end);
        if rows.end == all.end || context.picks().len() > RowList::BACKLOG {
            let tally = pass.finish::<L>(context);
            *mood = match [tally.still + still, tally.bounced].map(|count| count as f32 / seen as f32) {
                [still, _] if still > P::SETTLED_AT => Mood::Settled,
                [_, bounced] if bounced > BUSY_AT => Mood::Busy,
                _ => Mood::Flying,
            };
            (seen, still) = (0, 0);
        }
        if context.picks > RowList::BACKLOG {
            return rows.end;
        }
    }
    all.end
}

/// Finishes every particle that is left. `tried_nearby` says whether each has been through that pass in full. Returns
/// how many needed the general path.
#[inline(never)]
fn late_passes<L: Lanes>(context: &mut Context<'_, '_, '_>, tiles: Option<Tiles<'_>>, tried_nearby: bool) -> usize {
    context.log.start_late();
    if let Some(tiles) = tiles.filter(|_| context.left.len() > 0) {
        tiles::step_listed::<L>(context, tiles);
        context.log.end_run();
    }
    if context.left.len() > FEW {
        stop_buried::<L::Narrow>(context);
    }
    work::count(Work::LeftRooms, context.left.len());
    if !tried_nearby && context.left.len() > 0 {
        finish_left_nearby::<L>(context);
        context.log.end_run();
    }
    last_pass::<L>(context)
}

/// Ends the late passes with the general path, and returns how many particles that has stepped.
#[inline(always)]
fn last_pass<L: Lanes>(context: &mut Context<'_, '_, '_>) -> usize {
    let general = context.left.len();
    work::count(Work::General, general);
    if general > 0 {
        general::step::<L>(context);
    }
    context.picks = 0;
    context.log.end_late();
    general
}
