//! The first pass, which takes the particles a strip at a time. It moves those that meet nothing, sets aside those that
//! may rest, and lists the *survivors*.

use core::ops::Range;

use super::classify::{Given, LaneSets, classify};
use super::context::Context;
use super::packed::Packed;
use super::rest::test_for_rest;
use super::screen::screen;
use super::still_list::{StillList, StillValues};
use super::strip::{Staging, Strip, StripRows};
use crate::index::{Cull, Scene};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::{RowSet, STRIP, Scratch};

/// A strip of awake particles seldom has more vectors with one that has just come to rest.
const FEW_STILL_VECTORS: usize = 3;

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

    /// How many particles wait for the test for rest.
    #[inline(always)]
    pub fn still(&self) -> usize {
        self.still.len()
    }

    /// Makes survivors of those of them that do not rest.
    #[inline(always)]
    pub fn test_for_rest<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) {
        let Context { scene, settings, pending, reports, .. } = context;
        if self.still.len() > 0 {
            test_for_rest::<L>(scene, settings, &mut self.still, &mut self.still_values, reports, pending);
        }
    }
}

/// Takes one strip through the pass.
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
    let [mut still_vectors, mut still_singles] = [0; 2];
    if vectors == 0 {
        search::<f32>(cull, scene, strip, given, chords);
    } else {
        search::<L>(cull, scene, strip, given, chords);
        still_vectors = classify::<L>(strip, 0..remainder.start, given, cull, &mut lanes[..vectors]);
    }
    let (of_vectors, singles) = lanes[..vectors + remainder.len()].split_at_mut(vectors);
    if !remainder.is_empty() {
        // These move one at a time, and then make up a last vector.
        still_singles = classify::<f32>(strip, remainder.clone(), given, cull, singles);
        singles[0].survivors = singles.iter().rfold(0, |set, single| set << 1 | single.survivors);
    }
    if still.len() + still_vectors * L::WIDTH + still_singles > STRIP {
        test_for_rest::<L>(scene, settings, still, still_values, reports, pending);
    }
    if still_vectors > 0 {
        still.extend::<L>(&rows, 0, &strip.steps(settings), of_vectors, still_vectors <= FEW_STILL_VECTORS);
    }
    if still_singles > 0 {
        still.extend::<f32>(&rows, remainder.start, &strip.steps(settings), singles, false);
    }
    let survivors = lanes[..len.div_ceil(L::WIDTH)].iter().map(|lanes| u32::from(lanes.survivors));
    match rows {
        StripRows::From(first) => pending.extend_from::<L>(first, survivors),
        StripRows::Listed(rows) => L::enter(inlined!(|| {
            let vectors = survivors.zip(rows.chunks_exact(L::WIDTH));
            pending.extend(vectors.map(inlined!(|(lanes, rows)| (lanes, L::Ints::load(rows)))));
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
