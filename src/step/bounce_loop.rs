//! The bounce loop, which keeps each particle in its lane: find the first impact, bounce, and go on until nothing is
//! met.
//!
//! Nearly all the survivors of the cull have one contact at most, and that on a face. So the *quick* pass runs just one
//! turn of the loop, for faces alone. The *thorough* pass starts the few others again, and also takes corners, more
//! contacts and longer paths. A particle that a pass cannot finish is left untouched.

use super::bounce::{Bounce, LastContact};
use super::candidate::{Candidate, Outcome};
use super::context::Context;
use super::faces::Faces;
use super::flight::Flight;
use super::general::CONTACTS_ON_ONE_SKIN;
use super::narrow::Narrow;
use super::particles::{Motion, RowVector, State};
use crate::geometry::{CastPair, Hit};
use crate::index::{Ahead, Neighbours};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::{Stage, runs};

/// After more contacts a skin may need mending, which only the general path does.
const THOROUGH_CONTACTS: usize = CONTACTS_ON_ONE_SKIN - 1;

/// The chain from a row to its neighbours is too long for the processor to start on the next vector meanwhile. So the
/// quick pass takes this many through each lookup together.
const VECTORS: usize = 4;

/// Runs the quick pass on the pending rows from the position `from` on.
#[inline(never)]
pub(super) fn quick<L: Lanes>(context: &mut Context<'_, '_, '_>, from: usize) {
    let Context { scene, particles, pending, log, .. } = context;
    let (scene, rules) = (*scene, context.rules);
    scene.colliders.enter_with::<L, _>(
        Narrow::features_of(scene),
        inlined!(move |colliders| {
            let rules = *rules;
            let narrow = Narrow { scene, colliders, rules: &rules };
            let mut rows = Stage::<RowVector<L>, VECTORS>::new();
            let mut states = Stage::<State<L>, VECTORS>::new();
            let mut flights = Stage::<Flight<L>, VECTORS>::new();
            let mut neighbours = Stage::<Neighbours<L>, VECTORS>::new();
            let mut obstacles = Stage::new();
            for positions in runs(from..pending.rewind::<L>(from), VECTORS * L::WIDTH) {
                let vectors = positions.len().div_ceil(L::WIDTH).min(VECTORS);
                rows.run(
                    vectors,
                    inlined!(|vector| RowVector::ascending(pending.ahead(positions.start + vector * L::WIDTH))),
                );
                states.run(vectors, inlined!(|vector| particles.gather(rows[vector])));
                flights.run(vectors, inlined!(|vector| Flight::start(states[vector], &rules)));
                Neighbours::find(
                    &mut neighbours,
                    vectors,
                    scene,
                    inlined!(|vector| {
                        let flight = &flights[vector];
                        Ahead {
                            may_bounce: true,
                            ..Ahead::whole(&flight.cast, narrow.duration(&flight.cast), narrow.can_start(flight))
                        }
                    }),
                );
                for vector in 0..vectors {
                    let (flight, numbers) = (&flights[vector], rows[vector].numbers);
                    let present = L::first_lanes(positions.len() - vector * L::WIDTH);
                    let mut faces = Faces::new(narrow, &flight.cast, &mut neighbours[vector], &mut obstacles);
                    let Outcome { free, first } = faces.first_hit(&flight.cast);
                    let mut done = free | is_invalid(flight);
                    let mut motion = Motion::select(done, flight.end(rules.dt), states[vector].motion());
                    if let Some(turn) = Turn::take(narrow, flight, &first, None, 1, log.is_wanted()) {
                        let next = &turn.bounce.flight;
                        let ends = turn.lanes & !faces.flies_on(next, turn.lanes);
                        done = done | ends;
                        motion = Motion::select(ends, next.end(rules.dt), motion);
                        if log.is_wanted() {
                            let lanes = L::bits(ends & turn.bounce.impact.found) & present;
                            let obstacle = colliders.obstacles(turn.ids);
                            let point =
                                CastPair::in_step(&flight.cast, &obstacle, rules.dt).point_on_face(first.hit.time);
                            log.record(lanes, numbers, turn.ids, &Hit { point, ..turn.bounce.impact });
                        }
                    }
                    particles.scatter(rows[vector], motion);
                    pending.push_lanes(present & !L::bits(done), numbers);
                }
            }
        }),
    );
}

/// Runs the thorough pass on the pending rows from the position `from` on.
#[inline(never)]
pub(super) fn thorough<L: Lanes>(context: &mut Context<'_, '_, '_>, from: usize) {
    let Context { scene, particles, pending, log, .. } = context;
    let (scene, rules) = (*scene, *context.rules);
    L::enter(inlined!(move || {
        let narrow =
            Narrow { scene, colliders: &scene.colliders.with_features(Narrow::features_of(scene)), rules: &rules };
        let mut neighbours = Stage::new();
        pending.drop_finished::<L>(
            from,
            inlined!(|rows, present| {
                let state = particles.gather::<L>(RowVector::any(rows));
                let mut flight = Flight::start(state, &rules);
                let mut flying = narrow.can_start(&flight);
                let mut done = is_invalid(&flight);
                let mut last = None;
                let mut impacts = [None; THOROUGH_CONTACTS];
                for number in 1..THOROUGH_CONTACTS + 2 {
                    let Outcome { free, first } =
                        narrow.first_impact(&flight.cast, flying, number > 1, &mut neighbours);
                    done = done | free;
                    // The last turn only finds out who is free.
                    if number > THOROUGH_CONTACTS {
                        break;
                    }
                    let Some(turn) = Turn::take(narrow, &flight, &first, last.as_ref(), number, log.is_wanted()) else {
                        break;
                    };
                    flight = Flight::select(turn.lanes, &turn.bounce.flight, &flight);
                    last = Some(turn.bounce.contact);
                    impacts[number - 1] =
                        Some((Hit { found: turn.lanes & turn.bounce.impact.found, ..turn.bounce.impact }, turn.ids));
                    flying = turn.lanes & flight.goes_on(scene.has_movers());
                    done = done | (turn.lanes & !flying);
                    if !L::any(flying) {
                        break;
                    }
                }
                particles.scatter(RowVector::any(rows), Motion::select(done, flight.end(rules.dt), state.motion()));
                let first_impact = log.len();
                for (impact, ids) in impacts.iter().flatten() {
                    let run = log.len();
                    log.record(L::bits(done & impact.found) & present, rows, *ids, impact);
                    log.merge_since(first_impact, run);
                }
                L::bits(done)
            }),
        );
    }));
}

/// One turn of the loop, for a vector of particles.
struct Turn<L: Lanes> {
    /// Those that have bounced. Any other that had a hit is given up.
    lanes: L::Mask,
    bounce: Bounce<L>,
    /// Of the colliders that were hit. They are right for any tile of a run only if the impacts are reported.
    ids: L::Ints,
}

impl<L: Lanes> Turn<L> {
    /// Bounces a flight off its `first` hit, as its contact `number`. `None` if no lane has a hit.
    #[inline(always)]
    fn take(
        narrow: Narrow<'_>,
        flight: &Flight<L>,
        first: &Candidate<L>,
        last: Option<&LastContact<L>>,
        number: usize,
        reports: bool,
    ) -> Option<Self> {
        let Narrow { scene, colliders, rules } = narrow;
        if !L::any(first.hit.found) {
            return None;
        }
        let (ids, mut lanes) = narrow.identify(first, &flight.cast, reports);
        let material = colliders.materials(ids, rules.material());
        let mut bounce = flight.bounce(&first.hit, first.surface_velocity, material, rules, number == 1);
        if let Some(last) = last {
            // Only the general path takes a particle that is caught between two surfaces.
            let is_caught = bounce.follows(last) & bounce.may_be_caught(last, material);
            lanes = lanes & !is_caught & !rules.may_be_held(flight.start_velocity);
        }
        if number >= rules.max_bounces() {
            // It also counts the bounces, and lets a particle that has none left ride with a mover.
            let out_of_bounces = bounce.counts & bounce.flight.goes_on(true);
            lanes = lanes & !(out_of_bounces & L::everywhere(scene.has_movers() || number > 1));
            bounce.flight = Flight::select(out_of_bounces, &bounce.flight.stopped(), &bounce.flight);
        }
        Some(Self { lanes, bounce, ids })
    }
}

/// Such a particle is done at once, and its flight ends where it starts.
#[inline(always)]
fn is_invalid<L: Lanes>(flight: &Flight<L>) -> L::Mask {
    !flight.cast.disc.radius.ge(L::zero())
}
