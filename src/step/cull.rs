//! The first pass, which takes the particles a strip at a time. It moves those that meet nothing, leaves those that rest
//! as they are, and lists the *survivors*.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::context::Context;
use super::flight::Flight;
use super::particles::{Columns, Motion, State};
use super::rest::find_restless;
use super::settings::suits_fast_paths;
use super::still_list::StillList;
use super::strip::{Copies, Staging, Strip, StripRows};
use super::{Rules, Settings};
use crate::index::{Cull, Scene, Steps};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::{RowSet, Scratch};

/// The memory of the pass, which is cleared once for a call.
pub(super) struct FirstPass<'a> {
    cull: Cull<'a>,
    /// One for each vector of a strip.
    lanes: &'a mut [LaneSets],
    still: StillList<'a>,
    copies: Copies,
    /// The velocities along the chords of particles that have their own acceleration.
    chords: Staging<2>,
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
    rows: &'a StripRows<'a>,
    /// By index, if any sleeps.
    awake: Option<&'a RowSet>,
    /// Memory to fetch meanwhile.
    upcoming: Option<&'a [*const f32; 5]>,
}

impl<'a> FirstPass<'a> {
    #[inline(always)]
    pub fn new(scratch: &mut Scratch<'a>) -> Self {
        let cull = Cull::new(scratch);
        let lanes = bytemuck::cast_slice_mut(scratch.column());
        Self { cull, lanes, still: StillList::new(scratch), copies: Copies::new(), chords: Staging::new() }
    }

    /// At most a strip of `rows`, as columns.
    #[inline(always)]
    pub fn read<'b, L: Lanes>(
        &'b mut self,
        particles: &'b mut Columns<'_>,
        rows: Range<usize>,
        settings: &Settings<'_>,
    ) -> Steps<'b> {
        self.copies.take::<L>(particles, &StripRows::Run(rows)).into_steps(settings)
    }
}

/// Culls a strip of `rows`, or those of them that are `awake`. `upcoming` is memory to fetch meanwhile.
#[inline(never)]
pub(super) fn cull<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    first_pass: &mut FirstPass<'_>,
    rows: &StripRows<'_>,
    awake: Option<&RowSet>,
    upcoming: Option<[*const f32; 5]>,
) {
    let Context { scene, settings, particles, pending, reports, .. } = context;
    let FirstPass { cull, lanes, still, copies, chords } = first_pass;
    let given = &Given { settings, rows, awake, upcoming: upcoming.as_ref() };
    let vectors = rows.len() / L::WIDTH;
    let remainder = vectors * L::WIDTH..rows.len();
    let strip = &mut copies.take::<L>(particles, rows);
    if vectors == 0 {
        search::<f32>(cull, scene, strip.steps(settings), given, chords);
    } else {
        search::<L>(cull, scene, strip.steps(settings), given, chords);
        classify::<L>(strip, 0..remainder.start, given, cull, &mut lanes[..vectors], still);
    }
    if !remainder.is_empty() {
        // These move one at a time, and then make up a last vector.
        let singles = &mut lanes[vectors..][..remainder.len()];
        classify::<f32>(strip, remainder.clone(), given, cull, singles, still);
        singles[0].survivors = singles.iter().rfold(0, |set, single| set << 1 | single.survivors);
    }
    copies.put_back::<L>(particles, rows);
    if still.len() > 0 {
        let restless = &mut |index: usize| lanes[index / L::WIDTH].survivors |= 1 << (index % L::WIDTH);
        find_restless::<L>(scene, settings, still, rows, reports, restless);
        still.clear();
    }
    let survivors = lanes[..rows.len().div_ceil(L::WIDTH)].iter().map(|lanes| u32::from(lanes.survivors));
    match rows {
        StripRows::Run(rows) => pending.extend_from::<L>(rows.start, survivors),
        StripRows::Listed(rows) => L::enter(inlined!(|| {
            for (lanes, at) in survivors.zip((0..).step_by(L::WIDTH)) {
                pending.push_lanes(lanes, L::load_columns([bytemuck::cast_slice(rows)], at)[0].to_bits());
            }
        })),
    }
}

/// Finds out which of some `steps` are clear. The search takes one pull for all. So particles that have their own go
/// to it with none, and with the velocities of their `chords`.
#[inline(always)]
fn search<L: Lanes>(
    cull: &mut Cull<'_>,
    scene: &Scene<'_>,
    steps: Steps<'_>,
    &Given { settings, rows, .. }: &Given<'_>,
    chords: &mut Staging<2>,
) {
    let mut steps = steps;
    if settings.own.acceleration.is_some() {
        let [x, y, ..] = steps.columns;
        let [vx, vy] = chords.columns(steps.len());
        find_chords::<L>(&steps, settings, rows, [vx, vy]);
        steps = Steps { columns: [x, y, vx, vy], pull: [0.0; 2], ..steps };
    }
    cull.run::<L>(scene, &steps);
}

fn find_chords<L: Lanes>(steps: &Steps<'_>, settings: &Settings<'_>, rows: &StripRows<'_>, [vx, vy]: [&mut [f32]; 2]) {
    L::enter(inlined!(move || {
        let (steps, settings) = (*steps, *settings);
        let (vx, vy) = (&mut vx[..steps.len()], &mut vy[..steps.len()]);
        for at in steps.vectors::<L>() {
            let (disc, velocity) = steps.start::<L>(at);
            // In a lane with no gravity this chord is off by at most an underflow, which the margins cover.
            let own = settings.shared_rules().with_gravity(settings.gravity(rows.vector(at)));
            let rules = Rules { falls: true, weightless: None, ..own };
            let chord = Flight::unchecked(State { disc, velocity }, &rules).cast.velocity;
            chord.x.store(&mut vx[at..]);
            chord.y.store(&mut vy[at..]);
        }
    }));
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
) {
    let first = indices.start;
    let part = &mut strip.part(indices);
    let any_still = if given.settings.own.any() {
        move_free::<L, true>(part, first, given, cull, lanes)
    } else {
        move_free::<L, false>(part, first, given, cull, lanes)
    };
    if let Some(awake) = given.awake {
        for (lanes, at) in lanes.iter_mut().zip((first..).step_by(L::WIDTH)) {
            let awake = awake.lanes::<L>(at) as u16;
            *lanes = LaneSets { still: lanes.still & awake, survivors: lanes.survivors & awake };
        }
    }
    if any_still {
        still.extend::<L>(first, &part.steps(given.settings), lanes.iter().map(|lanes| lanes.still.into()));
    }
}

/// Moves the particles that the `cull` has found clear, and marks the others in `lanes`. Their `strip` starts at the
/// index `first` of the one that was culled. Returns whether any is still.
///
/// Unless the particles have values of their `OWN`, the loop keeps its rules in registers.
fn move_free<L: Lanes, const OWN: bool>(
    strip: &mut Strip<'_>,
    first: usize,
    given: &Given<'_>,
    cull: &mut Cull<'_>,
    lanes: &mut [LaneSets],
) -> bool {
    L::enter(inlined!(move || {
        let Given { settings, rows, upcoming, .. } = *given;
        let settings = *settings;
        let len = strip.steps(&settings).len() / L::WIDTH * L::WIDTH;
        let mut strip = strip.part(0..len);
        let mut any_still = 0;
        let lanes = &mut lanes[..len / L::WIDTH];
        let mut verdicts = cull.verdicts(first..first + len);
        for (vector, lanes) in lanes.iter_mut().enumerate() {
            let at = vector * L::WIDTH;
            if let Some(upcoming) = upcoming {
                upcoming.iter().for_each(|values| L::prefetch(values.wrapping_add(at)));
            }
            let rules = if OWN { settings.own_rules(rows.vector(first + at)) } else { settings.shared_rules() };
            let is_suited = if OWN { suits_fast_paths(rules.pull) } else { L::everywhere(true) };
            let (disc, velocity) = strip.steps(&settings).start::<L>(at);
            let flight = Flight::unchecked(State { disc, velocity }, &rules);
            let position = flight.unchecked_end(rules.dt);
            let verdict = verdicts.take::<L>(at);
            let is_free = verdict.is_clear & flight.stays_finite(position) & is_suited;
            strip.store(at, Motion { position, velocity: flight.end_velocity }, is_free, &rules);
            let may_rest = !(is_free | verdict.is_near_mover) & is_suited;
            let still = if rules.falls { L::bits(may_rest & rules.may_be_held(flight.start_velocity)) } else { 0 };
            *lanes = LaneSets { still: still as u16, survivors: (L::bits(!is_free) ^ still) as u16 };
            any_still |= still;
        }
        any_still != 0
    }))
}
