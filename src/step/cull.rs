//! The first pass, which takes the particles where they lie in memory. It moves those that meet nothing, leaves those
//! that rest as they are, and lists the *survivors*.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Rules;
use super::context::Context;
use super::flight::Flight;
use super::particles::{Motion, State};
use super::rest::find_restless;
use super::strip::{Staging, Strip};
use crate::index::Cull;
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::Scratch;

/// The memory of the pass, which is cleared once for a call.
pub(super) struct FirstPass<'a> {
    cull: Cull<'a>,
    /// One for each vector of a strip.
    lanes: &'a mut [LaneSets],
    /// The indices in the strip of the still particles.
    still: &'a mut [u32],
    staging: Option<Staging>,
}

/// A bit for each lane of a vector that is near something.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LaneSets {
    /// Those that have no velocity, and may rest.
    still: u16,
    survivors: u16,
}

impl<'a> FirstPass<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        let cull = Cull::new(scratch);
        Self { cull, lanes: bytemuck::cast_slice_mut(scratch.column()), still: scratch.column(), staging: None }
    }
}

/// Culls at most a strip of `rows`, which fill whole vectors. `upcoming` is memory to fetch meanwhile.
#[inline(never)]
pub(super) fn cull<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    rows: Range<usize>,
    upcoming: Option<[*const f32; 5]>,
) {
    let Context { scene, particles, pending, .. } = context;
    let FirstPass { cull, lanes, still, staging } = first_pass;
    let rules = *context.rules;
    let lanes = &mut lanes[..rows.len() / L::WIDTH];
    Strip::with::<L>(particles, rows.clone(), staging, |mut strip| {
        cull.run::<L>(scene, strip.steps(&rules));
        let any_still = move_free::<L>(&mut strip, rules, cull, upcoming, lanes);
        if any_still {
            let len = list_still::<L>(lanes, still);
            let restless = &mut |index: usize| lanes[index / L::WIDTH].survivors |= 1 << (index % L::WIDTH);
            find_restless::<L>(&scene.away_from_movers(), strip.steps(&rules), rules, still, len, restless);
        }
    });
    L::enter(inlined!(|| {
        let vectors = lanes.iter().zip(rows.step_by(L::WIDTH));
        pending.extend(
            vectors.map(inlined!(|(lanes, first): (&LaneSets, _)| (lanes.survivors.into(), L::Ints::ramp(first)))),
        );
    }));
}

/// Moves the particles that the `cull` has found clear, and sorts the others into `lanes`. Returns whether any is
/// still.
fn move_free<L: Lanes>(
    strip: &mut Strip<'_>,
    rules: Rules,
    cull: &mut Cull<'_>,
    upcoming: Option<[*const f32; 5]>,
    lanes: &mut [LaneSets],
) -> bool {
    L::enter(inlined!(move || {
        let len = strip.steps(&rules).len::<L>();
        let mut strip = strip.trimmed(len);
        let mut any_still = 0;
        let lanes = &mut lanes[..len / L::WIDTH];
        let mut verdicts = cull.verdicts(len);
        for (vector, lanes) in lanes.iter_mut().enumerate() {
            let at = vector * L::WIDTH;
            if let Some(upcoming) = &upcoming {
                upcoming.iter().for_each(|values| L::prefetch(values.wrapping_add(at)));
            }
            let (disc, velocity) = strip.steps(&rules).start::<L>(at);
            let flight = Flight::unchecked(State { disc, velocity }, &rules);
            let position = flight.unchecked_end(rules.dt);
            let verdict = verdicts.take::<L>(at);
            let is_free = verdict.is_clear & flight.stays_finite(position);
            strip.store(at, Motion { position, velocity: flight.end_velocity }, is_free, &rules);
            let may_rest = !(is_free | verdict.is_near_mover);
            let still = if rules.falls { L::bits(may_rest & rules.may_be_held(flight.start_velocity)) } else { 0 };
            *lanes = LaneSets { still: still as u16, survivors: (L::bits(!is_free) ^ still) as u16 };
            any_still |= still;
        }
        any_still != 0
    }))
}

/// Lists the index of each still particle, followed by a vector of zeros. Returns how many there are.
fn list_still<L: Lanes>(sets: &[LaneSets], indices: &mut [u32]) -> usize {
    L::enter(inlined!(move || {
        let mut len = 0;
        for (vector, lanes) in sets.iter().enumerate() {
            L::Ints::ramp(vector * L::WIDTH).compress_store(lanes.still.into(), &mut indices[len..]);
            len += lanes.still.count_ones() as usize;
        }
        L::Ints::splat(0).store(&mut indices[len..]);
        len
    }))
}
