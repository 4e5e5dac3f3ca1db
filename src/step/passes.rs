//! The order of the passes, each slower than the last and for fewer particles.
//!
//! 1. A *sieve* takes each strip, and finishes the particles that meet nothing. Where many have settled, it also finishes
//!    those that lie still. It *picks* the others.
//! 2. The picks that have one impact are finished in their lanes: in [`tiles`] if the level has rooms, and else among the
//!    colliders [`Nearby`].
//! 3. What is left goes from room to room, then among the colliders nearby, and last through [`general`].
//!
//! The few particles that a pass leaves wait for those of later strips, so that every pass runs on full vectors.

use super::buried::stop_buried;
use super::general;
use super::in_lane::{Context, Tally};
use super::nearby::{AmongOthers, Nearby};
use super::strip::{Strip, Unfinished};
use super::tiles::{self, InTiles, Tiles};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{RowList, STRIP, runs};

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
    /// Whether it is [`Nearby`].
    const LOOKS_NEARBY: bool;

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

pub(super) fn step_run<L: Lanes>(context: &mut Context<'_, '_, '_>, mood: &mut Mood) {
    let len = context.particles.len();
    match Tiles::new(context) {
        _ if !context.rules.fast_paths => runs(0..len, STRIP).for_each(|rows| {
            context.left.push_all(rows);
            late_passes::<L>(context, false);
        }),
        Some(tiles) if len == 1 && tiles::flies_alone(context, tiles) => {}
        Some(tiles) if len <= FEW => {
            context.left.push_all(0..len);
            tiles::finish::<L>(context, tiles);
            late_passes::<L>(context, false);
        }
        None if len <= FEW => {
            context.left.push_all(0..len);
            finish_left_nearby::<L>(context);
            late_passes::<L>(context, true);
        }
        Some(tiles) => in_tiles::<L>(context, tiles, mood),
        None => among_others::<L>(context, mood),
    }
}

// Each of these has its own frame, so that the stack holds the memory of only one.
#[inline(never)]
fn in_tiles<L: Lanes>(context: &mut Context<'_, '_, '_>, tiles: Tiles<'_>, mood: &mut Mood) {
    each_strip::<L, _>(context, &mut InTiles::new(tiles, &mut None), mood);
}

#[inline(never)]
fn among_others<L: Lanes>(context: &mut Context<'_, '_, '_>, mood: &mut Mood) {
    each_strip::<L, _>(context, &mut AmongOthers::new(context), mood);
}

#[inline(never)]
fn finish_left_nearby<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    context.picks = 0;
    Nearby::new(context, true).finish::<L>(context);
}

#[inline(always)]
fn each_strip<L: Lanes, P: FirstPass>(context: &mut Context<'_, '_, '_>, pass: &mut P, mood: &mut Mood) {
    let (mut staging, mut unfinished) = (None, Unfinished::new());
    let (scene, len) = (context.scene, context.particles.len());
    let tried_nearby = P::LOOKS_NEARBY && (scene.has_many_movers() || !scene.has_movers());
    // Of the rows since the picks were last finished.
    let (mut seen, mut still) = (0, 0);
    // The rows that the late passes have been through.
    let mut finished = 0;
    for rows in runs(0..len, STRIP) {
        if let Mood::Astray(strips) = *mood {
            (*mood, finished) = (if strips > 1 { Mood::Astray(strips - 1) } else { Mood::Flying }, rows.end);
            context.left.push_all(rows);
            late_passes::<L>(context, true);
            continue;
        }
        let is_last = rows.end == len;
        seen += rows.len();
        // The rows that do not fill a vector are picked with no look.
        let sieved = rows.start..if *mood == Mood::Busy { rows.start } else { rows.end - rows.len() % L::WIDTH };
        if !sieved.is_empty() {
            Strip::with::<L>(context.particles, sieved.clone(), &mut staging, |strip| {
                let from = context.left.len() - context.picks;
                pass.sieve::<L>(strip, *mood == Mood::Settled, &mut unfinished);
                L::enter(inlined!(|| strip.list::<L>(&unfinished, context.left)));
                pass.note_picks(strip, &context.left.rows()[context.picks..], from);
            });
            still += unfinished.still;
        }
        context.left.push_all(sieved.end..rows.end);
        if is_last || context.picks().len() > RowList::BACKLOG {
            let tally = pass.finish::<L>(context);
            *mood = match [tally.still + still, tally.bounced].map(|count| count as f32 / seen as f32) {
                [still, _] if still > P::SETTLED_AT && context.rules.rests() => Mood::Settled,
                [_, bounced] if bounced > BUSY_AT => Mood::Busy,
                _ => Mood::Flying,
            };
            (seen, still) = (0, 0);
        }
        if is_last || context.picks > RowList::BACKLOG {
            let general = late_passes::<L>(context, tried_nearby);
            if P::LOOKS_NEARBY && general as f32 > (rows.end - finished) as f32 * ASTRAY_AT {
                *mood = Mood::Astray(STRIPS_ASTRAY);
            }
            finished = rows.end;
        }
    }
}

/// Finishes every particle that is left. `tried_nearby` says whether each has been through that pass in full. Returns
/// how many needed the general path.
#[inline(never)]
fn late_passes<L: Lanes>(context: &mut Context<'_, '_, '_>, tried_nearby: bool) -> usize {
    let rules = context.rules;
    context.log.start_late();
    if let Some(tiles) = Tiles::new(context).filter(|_| rules.fast_paths && context.left.len() > 0) {
        tiles::step_listed::<L>(context, tiles);
        context.log.end_run();
    }
    if rules.fast_paths && context.left.len() > FEW {
        stop_buried::<L::Narrow>(context);
    }
    work::count(Work::LeftRooms, context.left.len());
    if rules.fast_paths && !tried_nearby && context.left.len() > 0 {
        finish_left_nearby::<L>(context);
        context.log.end_run();
    }
    let general = context.left.len();
    work::count(Work::General, general);
    if general > 0 {
        general::step::<L>(context);
    }
    context.picks = 0;
    context.log.end_late();
    general
}
