//! Acting on the verdicts of the [cull](super::cull): a particle is free and moves, is still and may rest, or survives.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::flight::Flight;
use super::particles::{Motion, State};
use super::strip::Strip;
use super::{OwnValues, Settings};
use crate::geometry::Vec2;
use crate::index::Cull;
use crate::lanes::{Lanes, inlined, unswitched, vector_at};
use crate::pipeline::RowSet;

/// A bit for each lane of a vector that is near something.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LaneSets {
    /// Those that have no velocity, and may rest.
    pub still: u16,
    pub survivors: u16,
}

/// What the loops over a strip only read.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub settings: &'a Settings<'a>,
    /// Those of the strip alone.
    pub own: &'a OwnValues<'a>,
    pub awake: Option<&'a RowSet>,
    /// How many lanes of the last vector are not particles.
    pub padding: usize,
    /// Memory to fetch meanwhile.
    pub upcoming: Option<[*const f32; 5]>,
}

impl LaneSets {
    #[inline(always)]
    fn keep(&mut self, lanes: u32) {
        self.still &= lanes as u16;
        self.survivors &= lanes as u16;
    }
}

/// Divides the particles at some `indices` of a strip, which fill whole vectors, into the free, the still and the
/// survivors. Returns how many vectors had a still particle.
#[inline(always)]
pub(super) fn classify<L: Lanes>(
    strip: &mut Strip<'_>,
    indices: Range<usize>,
    given: &Given<'_>,
    cull: &mut Cull<'_>,
    lanes: &mut [LaneSets],
) -> usize {
    let first = indices.start;
    let part = &mut strip.part(indices);
    let still_vectors = match given.own.acceleration {
        Some([ax, ay]) => move_free::<L, true>(part, first, [&ax[first..], &ay[first..]], given, cull, lanes),
        None => move_free::<L, false>(part, first, [&[]; 2], given, cull, lanes),
    };
    if let Some(awake) = given.awake {
        for (lanes, at) in lanes.iter_mut().zip((first..).step_by(L::WIDTH)) {
            lanes.keep(awake.lanes::<L>(at));
        }
    }
    if let (Some(last), 1..) = (lanes.last_mut(), given.padding) {
        last.keep(L::first_lanes(L::WIDTH - given.padding));
    }
    still_vectors
}

/// Moves the particles that the `cull` has found clear, and marks the others in `lanes`. Their `strip` starts at the
/// index `first` of the one that was culled. Returns how many vectors have a still particle.
///
/// `[ax, ay]` is read only if the particles have their `OWN` acceleration. Else the loop keeps its rules in registers.
fn move_free<L: Lanes, const OWN: bool>(
    strip: &mut Strip<'_>,
    first: usize,
    [ax, ay]: [&[f32]; 2],
    given: &Given<'_>,
    cull: &mut Cull<'_>,
    lanes: &mut [LaneSets],
) -> usize {
    L::enter(inlined!(move || {
        let settings = *given.settings;
        let len = strip.steps(&settings).len();
        let mut strip = strip.part(0..len);
        let [ax, ay] = if OWN { [&ax[..len], &ay[..len]] } else { [ax, ay] };
        let mut still_vectors = 0;
        let mut verdicts = cull.verdicts(first..first + len);
        unswitched::<L, _>(
            !OWN && settings.falls,
            inlined!(|falls| {
                let shared = Settings { falls, ..settings }.shared_rules();
                for (vector, lanes) in lanes[..len / L::WIDTH].iter_mut().enumerate() {
                    let at = vector * L::WIDTH;
                    if let Some(upcoming) = &given.upcoming {
                        upcoming.iter().for_each(|values| L::prefetch(values.wrapping_add(at)));
                    }
                    let mut rules = shared;
                    if OWN {
                        let (ax, ay) = (vector_at::<L, _>(ax, at), vector_at::<L, _>(ay, at));
                        rules = rules.accelerated(Vec2::new(L::load(ax), L::load(ay)));
                    }
                    let (disc, velocity) = strip.steps(&settings).start::<L>(at);
                    let flight = Flight::unchecked(State { disc, velocity }, &rules);
                    let position = flight.unchecked_end(rules.dt);
                    let verdict = verdicts.take::<L>(at);
                    let is_free = verdict.is_clear & flight.stays_finite(position);
                    strip.store(at, Motion { position, velocity: flight.end_velocity }, is_free, &rules);
                    let may_rest = !(is_free | verdict.is_near_mover);
                    let still =
                        if rules.falls { L::bits(may_rest & rules.may_be_held(flight.start_velocity)) } else { 0 };
                    *lanes = LaneSets { still: still as u16, survivors: (L::bits(!is_free) ^ still) as u16 };
                    still_vectors += usize::from(still != 0);
                }
            }),
        );
        still_vectors
    }))
}
