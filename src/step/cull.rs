//! The first pass, which takes the particles a strip at a time. It moves those that meet nothing, leaves those that rest
//! as they are, and lists the *survivors*.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::context::Context;
use super::flight::Flight;
use super::packed::Packed;
use super::particles::{Motion, State};
use super::rest::find_restless;
use super::screen::screen;
use super::still_list::{StillList, StillValues};
use super::strip::{Staging, Strip, StripRows};
use super::{OwnValues, Settings};
use crate::geometry::Vec2;
use crate::index::{Cull, Scene};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::{RowSet, Scratch};

/// The memory of the pass, which is cleared once for a call.
pub(super) struct FirstPass<'a> {
    cull: Cull<'a>,
    /// One for each vector of a strip.
    lanes: &'a mut [LaneSets],
    still: StillList<'a>,
    still_values: StillValues,
    pub staging: Staging<4>,
    /// For the [`screen`].
    chords: Staging<2>,
}

/// A strip for the pass.
pub(super) enum Source<'a> {
    InPlace {
        rows: Range<usize>,
        /// By index, if any of them sleeps.
        awake: Option<&'a RowSet>,
        /// Whether to fetch the next strip meanwhile.
        fetch_ahead: bool,
    },
    Packed(&'a mut Packed),
}

/// A bit for each lane of a vector that is near something.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LaneSets {
    /// Those that have no velocity, and may rest.
    still: u16,
    survivors: u16,
}

/// What the loops over a strip only read.
#[derive(Clone, Copy)]
struct Given<'a> {
    settings: &'a Settings<'a>,
    /// Those of the strip alone.
    own: &'a OwnValues<'a>,
    awake: Option<&'a RowSet>,
    /// How many lanes of the last vector are not particles.
    padding: usize,
    /// Memory to fetch meanwhile.
    upcoming: Option<[*const f32; 5]>,
}

impl LaneSets {
    #[inline(always)]
    fn keep(&mut self, lanes: u32) {
        self.still &= lanes as u16;
        self.survivors &= lanes as u16;
    }
}

impl<'a> FirstPass<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        let cull = Cull::new(scratch);
        let lanes = bytemuck::cast_slice_mut(scratch.column());
        Self {
            cull,
            lanes,
            still: StillList::new(scratch),
            still_values: StillValues::new(),
            staging: Staging::new(),
            chords: Staging::new(),
        }
    }
}

#[inline(never)]
pub(super) fn cull<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    mut source: Source<'_>,
) {
    let Context { scene, settings, particles, pending, reports, .. } = context;
    let FirstPass { cull, lanes, still, still_values, staging, chords } = first_pass;
    let mut given = Given { settings, own: &settings.own, awake: None, padding: 0, upcoming: None };
    let own;
    let (mut strip, rows) = match &mut source {
        Source::InPlace { rows, awake, fetch_ahead } => {
            given.awake = *awake;
            given.upcoming = fetch_ahead.then(|| particles.addresses(rows.end));
            if settings.own.any() {
                own = settings.own.slice(rows.clone());
                given.own = &own;
            }
            (Strip::take::<L>(particles, rows.clone(), staging), StripRows::From(rows.start))
        }
        Source::Packed(packed) => {
            given.padding = packed.len().wrapping_neg() % L::WIDTH;
            let (strip, rows);
            (strip, own, rows) = packed.strip::<L>(&settings.own);
            given.own = &own;
            (strip, rows)
        }
    };
    let (strip, given) = (&mut strip, &given);
    let len = strip.x.len();
    let vectors = len / L::WIDTH;
    let remainder = vectors * L::WIDTH..len;
    if vectors == 0 {
        search::<f32>(cull, scene, strip, given, chords);
    } else {
        search::<L>(cull, scene, strip, given, chords);
        classify::<L>(strip, 0..remainder.start, given, cull, &mut lanes[..vectors], still, still_values);
    }
    if !remainder.is_empty() {
        // These move one at a time, and then make up a last vector.
        let singles = &mut lanes[vectors..][..remainder.len()];
        classify::<f32>(strip, remainder.clone(), given, cull, singles, still, still_values);
        singles[0].survivors = singles.iter().rfold(0, |set, single| set << 1 | single.survivors);
    }
    if still.len() > 0 {
        let restless = &mut |index: usize| lanes[index / L::WIDTH].survivors |= 1 << (index % L::WIDTH);
        find_restless::<L>(scene, settings, still, still_values, &rows, reports, restless);
        still.clear();
    }
    let survivors = lanes[..len.div_ceil(L::WIDTH)].iter().map(|lanes| u32::from(lanes.survivors));
    match rows {
        StripRows::From(first) => pending.extend_from::<L>(first, survivors),
        StripRows::Listed(rows) => L::enter(inlined!(|| {
            pending.extend(survivors.zip(rows.chunks_exact(L::WIDTH).map(inlined!(|rows| L::Ints::load(rows)))));
        })),
    }
    if let Source::InPlace { rows, .. } = source {
        Strip::put_back::<L>(particles, rows, staging);
    }
}

/// Finds out which particles of a `strip` are clear.
#[inline(always)]
fn search<L: Lanes>(
    cull: &mut Cull<'_>,
    scene: &Scene<'_>,
    strip: &Strip<'_>,
    &Given { settings, own, .. }: &Given<'_>,
    chords: &mut Staging<2>,
) {
    let mut steps = strip.steps(settings);
    if own.any() {
        steps = screen::<L>(steps, own, settings, cull, chords);
    }
    cull.run::<L>(scene, &steps);
}

/// Divides the particles at some `indices` of a strip, which fill whole vectors, into the free, the `still` and the
/// survivors.
#[inline(always)]
fn classify<L: Lanes>(
    strip: &mut Strip<'_>,
    indices: Range<usize>,
    given: &Given<'_>,
    cull: &mut Cull<'_>,
    lanes: &mut [LaneSets],
    still: &mut StillList<'_>,
    still_values: &mut StillValues,
) {
    let first = indices.start;
    let own = given.own;
    let part = &mut strip.part(indices);
    let any_still = match own.acceleration {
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
    if any_still {
        let sets = lanes.iter().map(|lanes| lanes.still.into());
        if own.any() {
            still_values.extend::<L>(still, first, own, sets.clone());
        }
        still.extend::<L>(first, &part.steps(given.settings), sets);
    }
}

/// Moves the particles that the `cull` has found clear, and marks the others in `lanes`. Their `strip` starts at the
/// index `first` of the one that was culled. Returns whether any is still.
///
/// `[ax, ay]` is read only if the particles have their `OWN` acceleration. Else the loop keeps its rules in registers.
fn move_free<L: Lanes, const OWN: bool>(
    strip: &mut Strip<'_>,
    first: usize,
    [ax, ay]: [&[f32]; 2],
    given: &Given<'_>,
    cull: &mut Cull<'_>,
    lanes: &mut [LaneSets],
) -> bool {
    L::enter(inlined!(move || {
        let settings = *given.settings;
        let len = strip.steps(&settings).len() / L::WIDTH * L::WIDTH;
        let mut strip = strip.part(0..len);
        let [ax, ay] = if OWN { [&ax[..len], &ay[..len]] } else { [ax, ay] };
        let mut any_still = 0;
        let lanes = &mut lanes[..len / L::WIDTH];
        let mut verdicts = cull.verdicts(first..first + len);
        for (vector, lanes) in lanes.iter_mut().enumerate() {
            let at = vector * L::WIDTH;
            if let Some(upcoming) = &given.upcoming {
                upcoming.iter().for_each(|values| L::prefetch(values.wrapping_add(at)));
            }
            let mut rules = settings.shared_rules();
            if OWN {
                let indices = at..at + L::WIDTH;
                rules = rules.accelerated(Vec2::new(L::load(&ax[indices.clone()]), L::load(&ay[indices])));
            }
            let (disc, velocity) = strip.steps(&settings).start::<L>(at);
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
