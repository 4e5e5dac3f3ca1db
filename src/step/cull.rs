//! The first pass, which takes the particles where they lie in memory. It moves those that meet nothing, leaves those
//! that rest as they are, and lists the *survivors*.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Rules;
use super::context::Context;
use super::flight::Flight;
use super::particles::{Motion, State};
use super::rest::find_restless;
use super::still_list::StillList;
use super::strip::{Staging, Strip};
use crate::index::Cull;
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::Scratch;

/// The memory of the pass, which is cleared once for a call.
pub(super) struct FirstPass<'a> {
    cull: Cull<'a>,
    /// One for each vector of a strip.
    lanes: &'a mut [LaneSets],
    still: StillList<'a>,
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
        Self { cull, lanes: bytemuck::cast_slice_mut(scratch.column()), still: StillList::new(scratch), staging: None }
    }
}

/// Culls at most a strip of `rows`. `upcoming` is memory to fetch meanwhile.
#[inline(never)]
pub(super) fn cull<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    rows: Range<usize>,
    upcoming: Option<[*const f32; 5]>,
) {
    let Context { scene, rules, particles, pending, .. } = context;
    let FirstPass { cull, lanes, still, staging } = first_pass;
    let vectors = rows.len() / L::WIDTH;
    let remainder = vectors * L::WIDTH..rows.len();
    Strip::with::<L>(particles, rows.clone(), staging, |mut strip| {
        if vectors == 0 {
            cull.run::<f32>(scene, &strip.steps(rules));
        } else {
            cull.run::<L>(scene, &strip.steps(rules));
            classify::<L>(&mut strip, 0..remainder.start, rules, cull, upcoming, &mut lanes[..vectors], still);
        }
        if !remainder.is_empty() {
            // These move one at a time, and then make up a last vector.
            let singles = &mut lanes[vectors..][..remainder.len()];
            classify::<f32>(&mut strip, remainder.clone(), rules, cull, None, singles, still);
            singles[0].survivors = singles.iter().rfold(0, |set, single| set << 1 | single.survivors);
        }
    });
    if still.len() > 0 {
        let restless = &mut |index: usize| lanes[index / L::WIDTH].survivors |= 1 << (index % L::WIDTH);
        find_restless::<L>(scene, rules, still, restless);
        still.clear();
    }
    L::enter(inlined!(|| {
        let vectors = lanes.iter().zip(rows.step_by(L::WIDTH));
        pending.extend(
            vectors.map(inlined!(|(lanes, first): (&LaneSets, _)| (lanes.survivors.into(), L::Ints::ramp(first)))),
        );
    }));
}

/// Divides the particles at some `indices` of a strip, which fill whole vectors, into the free, the `still` and the
/// survivors.
#[inline(always)]
fn classify<L: Lanes>(
    strip: &mut Strip<'_>,
    indices: Range<usize>,
    rules: &Rules,
    cull: &mut Cull<'_>,
    upcoming: Option<[*const f32; 5]>,
    lanes: &mut [LaneSets],
    still: &mut StillList<'_>,
) {
    let part = &mut strip.part(indices.clone());
    if move_free::<L>(part, indices.start, rules, cull, upcoming, lanes) {
        still.extend::<L>(indices.start, &part.steps(rules), lanes.iter().map(|lanes| lanes.still.into()));
    }
}

/// Moves the particles that the `cull` has found clear, and marks the others in `lanes`. Their `strip` starts at the
/// index `first` of the one that was culled. Returns whether any is still.
fn move_free<L: Lanes>(
    strip: &mut Strip<'_>,
    first: usize,
    rules: &Rules,
    cull: &mut Cull<'_>,
    upcoming: Option<[*const f32; 5]>,
    lanes: &mut [LaneSets],
) -> bool {
    L::enter(inlined!(move || {
        let rules = *rules;
        let len = strip.steps(&rules).len() / L::WIDTH * L::WIDTH;
        let mut strip = strip.part(0..len);
        let mut any_still = 0;
        let lanes = &mut lanes[..len / L::WIDTH];
        let mut verdicts = cull.verdicts(first..first + len);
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
