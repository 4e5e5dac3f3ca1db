//! The test for a particle that lies still on one fixed surface, and so keeps its bits.
//!
//! A particle that only two surfaces together can hold is left to the general path.

use super::exchange::Exchange;
use super::flight::Flight;
use super::particles::State;
use super::reports::Reports;
use super::still_list::{StillList, StillValues};
use super::{Rules, Settings};
use crate::geometry::{Cast, CastPair, Hit, Obstacle, OrientedBox, Vec2};
use crate::index::{Ahead, Features, FirstBounds, Name, Neighbours, Scene, Shortlist, StoreView};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::{RowList, RowSet, Stage, runs};

/// How many vectors go through each stage together, so that their lookups overlap.
const VECTORS: usize = 4;
/// With more rows than this, what the stages hand on pushes the cells out of the cache.
const MAX_ROWS: usize = 32;

/// Empties the list of `still` particles, and adds those that do not rest to the `pending` rows.
#[inline(never)]
pub(super) fn test_for_rest<L: Lanes>(
    scene: &Scene<'_>,
    settings: &Settings<'_>,
    still: &mut StillList<'_>,
    values: &mut StillValues,
    reports: &mut Reports<'_>,
    pending: &mut RowList<'_>,
) {
    still.pad::<L>();
    values.gather::<L>(still, &settings.own);
    let mut restless = RowSet::default();
    find_restless::<L>(scene, settings, still, values, reports, &mut restless);
    if restless.is_empty() { still.clear() } else { pending.merge(still.take(&restless)) }
}

/// Adds the position of each `still` particle that does not rest to the `restless`.
#[inline(always)]
fn find_restless<L: Lanes>(
    scene: &Scene<'_>,
    settings: &Settings<'_>,
    still: &StillList<'_>,
    values: &StillValues,
    reports: &mut Reports<'_>,
    restless: &mut RowSet,
) {
    let fixed_only = scene.away_from_movers();
    let scene = fixed_only.as_ref().unwrap_or(scene);
    scene.colliders.enter_with::<L, _>(
        scene.fixed_features.without(Features::ABSORBS),
        inlined!(move |colliders| {
            let shared = &settings.shared_rules::<L>();
            let mut casts = Stage::<Cast<L>, VECTORS>::new();
            let mut neighbours = Stage::<Neighbours<L>, VECTORS>::new();
            let mut bounds = Stage::<FirstBounds<L>, VECTORS>::new();
            let mut shortlists = Stage::<Shortlist<L>, VECTORS>::new();
            for positions in runs(0..still.len(), MAX_ROWS.min(VECTORS * L::WIDTH)) {
                let vectors = positions.len().div_ceil(L::WIDTH).min(VECTORS);
                casts.run(
                    vectors,
                    inlined!(|vector| {
                        let at = positions.start + vector * L::WIDTH;
                        let (disc, rules) = (still.discs(at), &values.rules(at, shared, &settings.own));
                        Flight::unchecked(State { disc, velocity: Vec2::zero() }, rules).cast
                    }),
                );
                Neighbours::find(
                    &mut neighbours,
                    vectors,
                    scene,
                    inlined!(|vector| Ahead::whole(&casts[vector], L::splat(settings.dt), casts[vector].disc.valid())),
                );
                bounds.run(vectors, inlined!(|vector| neighbours[vector].first_bounds(scene)));
                shortlists.run(
                    vectors,
                    inlined!(|vector| {
                        let surroundings = neighbours[vector].surroundings(casts[vector].disc.center);
                        neighbours[vector].shortlist(scene, &bounds[vector], &surroundings)
                    }),
                );
                for vector in 0..vectors {
                    let at = positions.start + vector * L::WIDTH;
                    let rules = &values.rules(at, shared, &settings.own);
                    let mut resting = rests(
                        scene,
                        colliders,
                        rules,
                        &casts[vector],
                        &shortlists[vector],
                        inlined!(|names| {
                            if !(colliders.are_plain() && scene.is_one_table) {
                                return scene.obstacles(colliders, names);
                            }
                            // A plain box is its own bounds.
                            Obstacle::plain(OrientedBox::aligned(
                                neighbours[vector].bounds_of(names, &bounds[vector]).edges(),
                            ))
                        }),
                    );
                    let present = L::first_lanes(still.len() - at);
                    if reports.impulses.is_wanted() {
                        let support;
                        (resting, support) =
                            find_support(scene, &{ *rules }, &casts[vector], &shortlists[vector], resting);
                        reports.record_impulses(
                            &scene.colliders,
                            present & L::bits(resting),
                            still.rows::<L>(at),
                            &support,
                        );
                    }
                    restless.insert_lanes(at, present & !L::bits(resting));
                }
            }
        }),
    );
}

/// Where a collider on the `shortlist` holds the particle, and none overlaps it or moves.
#[inline(always)]
fn rests<'a, L: Lanes>(
    scene: &Scene<'_>,
    colliders: &StoreView<'_>,
    rules: &Rules<L>,
    cast: &Cast<L>,
    shortlist: &Shortlist<L>,
    obstacles: impl Fn(Name<L>) -> Obstacle<'a, L>,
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
        let obstacle = obstacles(names).in_lanes(is_present);
        let pair = CastPair::in_step(cast, &obstacle, rules.dt);
        lanes = lanes & !(is_present & pair.overlaps());
        let mut material = rules.material();
        if colliders.has(Features::MATERIAL) {
            material = colliders.materials(scene.tiles_at(names, cast.disc.center, is_present & lanes).ids, material);
        }
        is_held = is_held | (is_present & pair.holds(&material, rules.gravity).found);
    }
    is_held & lanes
}

/// Those of the `resting` lanes that just one collider can hold, and the impulse from that. The general path decides
/// between two.
#[inline(always)]
fn find_support<L: Lanes>(
    scene: &Scene<'_>,
    rules: &Rules<L>,
    cast: &Cast<L>,
    shortlist: &Shortlist<L>,
    resting: L::Mask,
) -> (L::Mask, Exchange<L>) {
    L::enter(inlined!(move || {
        let mut lanes = resting;
        let mut ids = L::Ints::splat(0);
        let mut support = Hit::nothing();
        for &names in &shortlist.names {
            let is_present = lanes & names.is_present();
            if !L::any(is_present) {
                break;
            }
            let tile = scene.tiles_at(names, cast.disc.center, is_present);
            let obstacle = scene.colliders.obstacles(tile.ids);
            let material = scene.colliders.materials(tile.ids, rules.material());
            let hit = CastPair::in_step(cast, &obstacle, rules.dt).holds(&material, rules.gravity);
            let holds = is_present & hit.found;
            let is_at_seam = is_present & !hit.skin.rests_clear_of_seam(tile.from_seam, cast.disc.radius);
            lanes = lanes & !is_at_seam & !(holds & support.found);
            ids = L::select_ints(holds, tile.ids, ids);
            support = Hit::select(holds, &hit, &support);
        }
        (lanes & support.found, Exchange::new(ids, &support, rules.pull, Vec2::zero()))
    }))
}
