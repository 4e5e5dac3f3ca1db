//! The bounce loop, which keeps each particle in its lane: find the first impact, bounce, and go on until nothing is
//! met.
//!
//! Nearly all the survivors of the cull have one contact at most, and that on a face. So the *quick* pass runs just one
//! turn of the loop, for faces alone. The *thorough* pass starts the few others again, and also takes corners, more
//! contacts and longer paths. A particle that a pass cannot finish is left untouched.

use super::Rules;
use super::bounce::{Bounce, LastContact};
use super::candidate::{Candidate, Outcome};
use super::context::Context;
use super::exchange::Exchange;
use super::faces::Faces;
use super::flight::Flight;
use super::general::CONTACTS_ON_ONE_SKIN;
use super::narrow::Narrow;
use super::particles::{Motion, RowVector, State};
use super::reports::Reports;
use super::vector_rules::VectorRules;
use crate::geometry::{CastPair, Hit, Vec2};
use crate::index::{Ahead, Features, Neighbours, Scene};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::{Stage, runs};

/// After more contacts a skin may need mending, which only the general path does.
const THOROUGH_CONTACTS: usize = CONTACTS_ON_ONE_SKIN - 1;

/// The chain from a row to its neighbours is too long for the processor to start on the next vector meanwhile. So the
/// quick pass takes this many through each lookup together. An unoptimised build would gain nothing by that, and has no
/// stack to spare.
const VECTORS: usize = if cfg!(optimised) { 8 } else { 1 };

/// Runs the quick pass on the pending rows from the position `from` on.
#[inline(never)]
pub(super) fn quick<L: Lanes>(context: &mut Context<'_, '_, '_>, from: usize) {
    let Context { scene, settings, particles, pending, reports, .. } = context;
    let (scene, settings) = (*scene, *settings);
    scene.colliders.enter_with::<L, _>(
        features_of(scene),
        inlined!(move |colliders| {
            let mut rules = VectorRules::<L, VECTORS>::new(settings);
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
                rules.fetch(vectors, inlined!(|vector| rows[vector]));
                flights.run(vectors, inlined!(|vector| Flight::start(states[vector], rules.of(vector))));
                Neighbours::find(
                    &mut neighbours,
                    vectors,
                    scene,
                    inlined!(|vector| {
                        let (flight, narrow) = (&flights[vector], Narrow { scene, colliders, rules: rules.of(vector) });
                        Ahead {
                            may_bounce: true,
                            ..Ahead::whole(&flight.cast, narrow.duration(&flight.cast), narrow.can_start(flight))
                        }
                    }),
                );
                for vector in 0..vectors {
                    let (flight, numbers) = (&flights[vector], rows[vector].numbers);
                    let rules = rules.of(vector);
                    let narrow = Narrow { scene, colliders, rules };
                    let present = L::first_lanes(positions.len() - vector * L::WIDTH);
                    let mut faces = Faces::new(narrow, &flight.cast, &mut neighbours[vector], &mut obstacles);
                    let Outcome { free, first } = faces.first_hit(&flight.cast);
                    let mut done = free | !flight.is_valid();
                    let mut motion = Motion::select(done, flight.end(rules.dt), states[vector].motion());
                    if let Some(turn) = Turn::take(narrow, flight, &first, None, 1, reports.are_wanted()) {
                        let next = &turn.bounce.flight;
                        let ends = turn.lanes & !faces.flies_on(next, turn.lanes);
                        done = done | ends;
                        motion = Motion::select(ends, next.end(rules.dt), motion);
                        if reports.are_wanted() {
                            let obstacle = colliders.obstacles(turn.ids);
                            let point =
                                CastPair::in_step(&flight.cast, &obstacle, rules.dt).point_on_face(first.hit.time);
                            let impact = &Hit { point, ..turn.bounce.impact };
                            reports.impacts.record(L::bits(ends & impact.found) & present, numbers, turn.ids, impact);
                            if reports.impulses.is_wanted() {
                                let exchange = Exchange::new(turn.ids, impact, flight.end_velocity, next.end_velocity);
                                reports.record_impulses(&scene.colliders, L::bits(ends) & present, numbers, &exchange);
                            }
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
    let Context { scene, settings, particles, pending, reports, .. } = context;
    let (scene, settings) = (*scene, *settings);
    L::enter(inlined!(move || {
        let colliders = &scene.colliders.with_features(features_of(scene));
        let mut rules = VectorRules::<L, 1>::new(settings);
        let mut neighbours = Stage::new();
        let mut contacts = Stage::<Reportable<L>, THOROUGH_CONTACTS>::new();
        pending.drop_finished::<L>(
            from,
            inlined!(|rows, present| {
                let state = particles.gather::<L>(RowVector::any(rows));
                rules.fetch(1, inlined!(|_| RowVector::any(rows)));
                let rules = rules.of(0);
                let narrow = Narrow { scene, colliders, rules };
                let mut flight = Flight::start(state, rules);
                let mut flying = narrow.can_start(&flight);
                let mut done = !flight.is_valid();
                let mut last = None;
                let mut reported = 0;
                for number in 1..THOROUGH_CONTACTS + 2 {
                    let Outcome { free, first } =
                        narrow.first_impact(&flight.cast, flying, number > 1, &mut neighbours);
                    done = done | free;
                    // The last turn only finds out who is free.
                    if number > THOROUGH_CONTACTS {
                        break;
                    }
                    let Some(turn) = Turn::take(narrow, &flight, &first, last.as_ref(), number, reports.are_wanted())
                    else {
                        break;
                    };
                    if reports.are_wanted() {
                        contacts.set(reported, turn.contact(&flight, last.as_ref(), rules));
                        reported += 1;
                    }
                    flight = Flight::select(turn.lanes, &turn.bounce.flight, &flight);
                    last = Some(turn.bounce.contact);
                    flying = turn.lanes & flight.goes_on(scene.has_movers());
                    done = done | (turn.lanes & !flying);
                    if !L::any(flying) {
                        break;
                    }
                }
                particles.scatter(RowVector::any(rows), Motion::select(done, flight.end(rules.dt), state.motion()));
                for number in 0..reported {
                    let last_ids = contacts[number.saturating_sub(1)].exchange.ids;
                    contacts[number].report(reports, scene, L::bits(done) & present, rows, last_ids);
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
    #[cfg_attr(optimised, inline(always))]
    fn take(
        narrow: Narrow<'_, '_, L>,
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
        if number >= rules.max_bounces {
            // It also counts the bounces, and lets a particle that has none left ride with a mover.
            let out_of_bounces = bounce.counts & bounce.flight.goes_on(true);
            lanes = lanes & !(out_of_bounces & L::everywhere(scene.has_movers() || number > 1));
            bounce.flight = Flight::select(out_of_bounces, &bounce.flight.stopped(), &bounce.flight);
        }
        Some(Self { lanes, bounce, ids })
    }

    /// What there is to report of this turn, which has ended a `flight`.
    #[inline(always)]
    fn contact(&self, flight: &Flight<L>, last: Option<&LastContact<L>>, rules: &Rules<L>) -> Reportable<L> {
        let Self { lanes, ids, bounce: Bounce { flight: next, impact, .. } } = self;
        let exchange = Exchange::new(*ids, impact, flight.end_velocity, next.end_velocity);
        let due_to_last = if let Some(last) = last { flight.lost_support(last, next, rules) } else { Vec2::zero() };
        Reportable { lanes: L::bits(*lanes), impact: *impact, exchange, due_to_last }
    }
}

/// A contact of the thorough pass, which is reported only if the pass goes on to finish its particle.
struct Reportable<L: Lanes> {
    lanes: u32,
    impact: Hit<L>,
    exchange: Exchange<L>,
    due_to_last: Vec2<L>,
}

impl<L: Lanes> Reportable<L> {
    /// For the `finished` lanes, whose contacts before this one were with the colliders `last_ids`.
    #[inline(always)]
    fn report(&self, reports: &mut Reports<'_>, scene: &Scene<'_>, finished: u32, rows: L::Ints, last_ids: L::Ints) {
        let Self { lanes, impact, exchange, due_to_last } = self;
        let lanes = lanes & finished;
        reports.impacts.record(lanes & L::bits(impact.found), rows, exchange.ids, impact);
        if reports.impulses.is_wanted() {
            reports.correct_impulses(&scene.colliders, lanes, rows, last_ids, *due_to_last);
            reports.record_impulses(&scene.colliders, lanes, rows, &exchange.without(*due_to_last));
        }
        reports.end_run();
    }
}

/// Absorbing matters here only as a material. A particle that starts in overlap is finished only if every collider
/// stops it.
#[inline(always)]
fn features_of(scene: &Scene<'_>) -> Features {
    scene.colliders.features.without(Features::ABSORBS)
}
