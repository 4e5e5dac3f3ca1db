//! The step of any particle, which defines the result.
//!
//! A closest-hit query runs on a block of flights. Those that hit something are packed together, bounce, and are
//! queried again, so each round runs on full vectors however few or many collide. What few particles ever need, being
//! [pushed out](push_out) and [riding](super::ride), is done one at a time.

use core::num::Wrapping;

use super::Settings;
use super::context::Context;
use super::exchange::Exchange;
use super::flight::Flight;
use super::history::History;
use super::particles::{Columns, RowVector};
use super::push_out::{mend_skin, push_out};
use super::round::{MAX_FREE_CONTACTS, Round};
use crate::geometry::{Cast, CastPair, Hit, Obstacle, Proximity};
use crate::index::StoreView;
use crate::lanes::{Indices, Lanes, inlined};
use crate::pipeline::{Candidates, Group, RowList};
use crate::query::{CASTS, Casts, ClosestHitQuery, HitKey, Rank, Sealed};

/// The [orders](Hit::order) of the events that come before every impact at the start of a step. Only being trapped
/// comes earlier still.
const PUSH_OUT_OF_OVERLAP: f32 = -3.0;
const HOLD: f32 = -2.0;
const PUSH_FOR_SKIN: f32 = -1.0;
const PUSHES: [f32; 2] = [PUSH_OUT_OF_OVERLAP, PUSH_FOR_SKIN];

/// Each contact rounds a particle's position by up to half an ulp, perhaps always toward a wall that it runs along.
/// After this many contacts in a step, its skin is mended before each further one.
pub(super) const CONTACTS_ON_ONE_SKIN: usize = 4;

/// Steps the particles that are pending.
#[inline(never)]
pub(super) fn step<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, settings, .. } = *context;
    // These are large. In one tuple, an unoptimised build would copy them twice, each time to new stack space.
    let mut query = ClosestHitQuery::new(settings.dt);
    let mut history = History::new();
    let mut winners = Candidates::new();
    let key = FirstImpact { settings, colliders: &scene.colliders, moment: Moment::InFlight };
    let mut pending = core::mem::replace(&mut context.pending, RowList::new(&mut []));
    for rows in pending.take().chunks(CASTS) {
        start_flights::<L>(&mut history, &mut query.casts, settings, context.particles, rows);
        query.run::<L>(scene, FirstImpact { moment: Moment::Start(&history), ..key });
        if restart_pushed(context, &mut history, &mut query, Push::Out) {
            query.resume::<L>(scene, key);
        }
        for number in 1..=usize::from(settings.response.max_bounces()) + MAX_FREE_CONTACTS {
            query.best.list_winners(query.casts.len, &mut winners);
            query.casts.len = winners.len;
            let mut round = Round { context, number, casts: &mut query.casts, history: &mut history };
            let any_flying = winners.len > 0 && round.play::<L>(&mut winners);
            context.reports.end_run();
            if !any_flying {
                break;
            }
            if number < CONTACTS_ON_ONE_SKIN {
                query.run::<L>(scene, key);
                continue;
            }
            query.run::<L>(scene, FirstImpact { moment: Moment::Late, ..key });
            if restart_pushed(context, &mut history, &mut query, Push::MendSkin) {
                query.resume::<L>(scene, key);
            }
        }
    }
    context.pending = pending;
}

/// Starts a flight for each row, and moves its particle as if that met nothing.
fn start_flights<L: Lanes>(
    history: &mut History,
    casts: &mut Casts,
    settings: &Settings<'_>,
    particles: &mut Columns<'_>,
    rows: &[u32],
) {
    let padded = rows.len().next_multiple_of(L::WIDTH);
    history.rows[..rows.len()].copy_from_slice(rows);
    history.rows[rows.len()..padded].fill(rows[rows.len() - 1]);
    casts.len = rows.len();
    L::enter(inlined!(|| {
        for at in (0..padded).step_by(L::WIDTH) {
            let rows = RowVector::<L>::ascending(&history.rows[at..]);
            let flight = Flight::start(particles.gather(rows), &settings.rules(rows));
            history.set_flight(at, &flight, casts);
            particles.scatter(rows, flight.end(settings.dt));
        }
    }));
}

#[derive(Clone, Copy)]
enum Push {
    /// At the start of the step.
    Out,
    MendSkin,
}

/// Replaces each flight that needs a `push` with the one from where that leaves it, and passes over the others. Returns
/// whether there was any.
#[inline(never)]
fn restart_pushed(
    Context { scene, settings, particles, reports, sleep, sealed, .. }: &mut Context<'_, '_, '_>,
    history: &mut History,
    query: &mut ClosestHitQuery,
    push: Push,
) -> bool {
    if !query.best.has_any(0..query.casts.len, PUSHES) {
        return false;
    }
    for slot in 0..query.casts.len {
        if query.best.rank(slot).is_none_or(|rank| !PUSHES.contains(&rank.value())) {
            query.casts.pass_over(slot);
            continue;
        }
        let (row, id) = (RowVector::any(Wrapping(history.rows[slot])), query.best.id(slot));
        let flight = history.flight(&query.casts, Wrapping(slot as u32));
        let pushed = match push {
            Push::Out => push_out(scene, &settings.rules(row), flight, sealed.get_or_insert_with(Sealed::new)),
            Push::MendSkin => mend_skin(scene, flight, id),
        };
        history.set_flight(slot, &pushed, &mut query.casts);
        particles.scatter(row, pushed.end(settings.dt));
        query.best.forget(slot..slot + 1);
        if let Some(sleep) = sleep {
            sleep.reach_far(1, row.numbers);
        }
        // A push changes the velocity only to pay for a climb, or to stop a particle that is buried.
        if reports.impulses.is_wanted() && pushed.end_velocity != flight.end_velocity {
            let Proximity { normal, point, .. } = scene.colliders.obstacle(id).proximity(flight.cast.disc);
            let impulse = pushed.end_velocity - flight.end_velocity;
            let exchange = Exchange { ids: Wrapping(id), normal, point, impulse };
            reports.record_impulses::<f32>(&scene.colliders, 1, row.numbers, &exchange);
        }
    }
    reports.end_run();
    true
}

/// The hit key of a step, which ranks colliders by when a flight meets them.
#[derive(Clone, Copy)]
struct FirstImpact<'a> {
    settings: &'a Settings<'a>,
    colliders: &'a StoreView<'a>,
    moment: Moment<'a>,
}

/// What can happen to a flight beside an impact.
#[derive(Clone, Copy)]
enum Moment<'a> {
    /// The step has only begun. A particle may be trapped or pushed out by an overlap, or be held still.
    Start(&'a History),
    InFlight,
    /// After many contacts, its skin may need mending.
    Late,
}

impl HitKey for FirstImpact<'_> {
    #[inline(always)]
    fn rank<L: Lanes>(self, pairs: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints> {
        let Self { settings, colliders, moment } = self;
        let stops = settings.response.stops();
        let pair = CastPair::in_step(cast, obstacle, settings.dt);
        if !L::any(pair.is_near()) {
            return Rank::by(L::zero(), L::everywhere(false));
        }
        let Hit { mut found, mut order, .. } = step_impact(&pair, stops, matches!(moment, Moment::Start(_)));
        if stops || matches!(moment, Moment::InFlight) {
            return Rank::by(order, found);
        }

        let is_only_skin = !(pair.overlaps() | obstacle.moves());
        // A particle that has stopped is queried again only if others still fly, so nothing may happen to it.
        let may_push =
            if let Moment::Late = moment { is_only_skin & cast.velocity.nonzero() } else { !order.negative() };
        let pushes = pair.needs_push() & may_push;
        let push = L::select(is_only_skin, L::splat(PUSH_FOR_SKIN), L::splat(PUSH_OUT_OF_OVERLAP));
        found = found | pushes;
        order = L::select(pushes, push, order);
        if let Moment::Start(history) = moment {
            let velocity = history.velocities::<L>(pairs.rows).start;
            if L::any(velocity.is_zero()) {
                let rules = settings.rules::<L>(RowVector::any(pairs.rows.gather(&history.rows)));
                let support = pair.holds(&colliders.materials(pairs.items, rules.material()), rules.gravity);
                let held = rules.may_be_held(velocity) & support.found;
                found = found | held;
                order = L::select(held, L::splat(HOLD), order);
            }
        }
        Rank::by(order, found)
    }

    fn time_to_beat(rank: Rank<u32>) -> f32 {
        rank.value().larger(0.0)
    }
}

/// The hit of a flight, which may be trapped if it is `at_start` of the step. The response `stops` particles, or
/// lets them rest.
#[inline(always)]
pub(super) fn step_impact<L: Lanes>(pair: &CastPair<'_, L>, stops: bool, at_start: bool) -> Hit<L> {
    let trapped = if at_start { pair.is_trapped(stops) } else { L::everywhere(false) };
    pair.time_of_impact(!stops, trapped)
}
