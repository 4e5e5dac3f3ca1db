//! The test for a particle that lies still on one fixed surface, and so keeps its bits.
//!
//! A particle that only two surfaces together can hold is left to the general path.

use super::Rules;
use super::flight::Flight;
use super::particles::State;
use crate::geometry::{Cast, CastPair, Disc, Vec2};
use crate::index::{Ahead, Features, Neighbours, Scene, Shortlist, Steps, StoreView};
use crate::lanes::{Lanes, Listed, inlined, set_bits};
use crate::pipeline::{Stage, runs};

/// How many vectors go through each stage together, so that their lookups overlap.
const VECTORS: usize = 8;

/// Calls `restless` with each of the first `len` indices in `still` whose particle does not rest. Those particles have
/// no velocity, and the list goes on to the end of its last vector.
#[inline(never)]
pub(super) fn find_restless<L: Lanes>(
    scene: &Scene<'_>,
    steps: Steps<'_>,
    rules: Rules,
    still: &[u32],
    len: usize,
    restless: &mut dyn FnMut(usize),
) {
    scene.fixed_colliders().ignoring(Features::ABSORBS).enter::<L, _>(inlined!(move |colliders| {
        let mut casts = Stage::<Cast<L>, VECTORS>::new();
        let mut neighbours = Stage::<Neighbours<L>, VECTORS>::new();
        let mut shortlists = Stage::<Shortlist<L>, VECTORS>::new();
        for positions in runs(0..len, VECTORS * L::WIDTH) {
            let vectors = positions.len().div_ceil(L::WIDTH).min(VECTORS);
            let still = &still[positions.start..];
            casts.run(vectors, inlined!(|vector| gather_still(steps, &still[vector * L::WIDTH..], &rules)));
            Neighbours::find(
                &mut neighbours,
                vectors,
                scene,
                inlined!(|vector| Ahead::whole(&casts[vector], L::splat(rules.dt), casts[vector].disc.valid())),
            );
            shortlists.run(
                vectors,
                inlined!(|vector| neighbours[vector].shortlist(scene, &casts[vector], L::splat(rules.dt))),
            );
            for vector in 0..vectors {
                let present = L::first_lanes(positions.len() - vector * L::WIDTH);
                let rests = L::bits(rests(scene, colliders, &rules, &casts[vector], &shortlists[vector]));
                set_bits(present & !rests).for_each(|lane| restless(still[vector * L::WIDTH + lane] as usize));
            }
        }
    }));
}

/// The casts of the first vector of some `indices`.
#[inline(always)]
fn gather_still<L: Lanes>(steps: Steps<'_>, indices: &[u32], rules: &Rules) -> Cast<L> {
    let indices = Listed::new(indices);
    let [x, y] = L::gather_columns([steps.columns[0], steps.columns[1]], indices);
    Flight::unchecked(State { disc: Disc::new(x, y, steps.radii.gather(indices)), velocity: Vec2::zero() }, rules).cast
}

/// Where a collider on the `shortlist` holds the particle, and none overlaps it or moves.
#[inline(always)]
fn rests<L: Lanes>(
    scene: &Scene<'_>,
    colliders: &StoreView<'_>,
    rules: &Rules,
    cast: &Cast<L>,
    shortlist: &Shortlist<L>,
) -> L::Mask {
    let mut is_held = L::everywhere(false);
    let mut lanes = shortlist.known;
    for &names in &shortlist.names {
        let is_present = lanes & names.is_present();
        if !L::any(is_present) {
            break;
        }
        if scene.has_movers() {
            lanes = lanes & !(is_present & scene.colliders.have::<L>(names.ids(), Features::MOVES));
        }
        let obstacle = scene.obstacles(colliders, names);
        let pair = CastPair::in_step(cast, &obstacle, rules.dt);
        lanes = lanes & !(is_present & pair.overlaps());
        let mut material = rules.material();
        if colliders.has(Features::MATERIAL) {
            material = colliders.materials(scene.tiles_at(names, cast.disc.center, is_present & lanes).ids, material);
        }
        is_held = is_held | (is_present & pair.holds(&material, rules.gravity()).0);
    }
    is_held & lanes
}
