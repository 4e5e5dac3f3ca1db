//! The step of any particle, which defines the result.
//!
//! A closest-hit query runs on a block of flights. Those that hit something are packed together, bounce, and are
//! queried again, so each round runs on full vectors however few or many collide. What few particles ever need, being
//! [pushed out](push_out) and [riding](ride), is done one at a time.

use core::num::Wrapping;

use super::Rules;
use super::bounce::{Bounce, LastContact};
use super::context::Context;
use super::flight::Flight;
use super::history::History;
use super::particles::{Columns, Motion, RowVector};
use super::push_out::{mend_skin, push_out};
use super::ride::ride;
use super::step_up::step_up;
use super::two_contacts::Touched;
use crate::geometry::{Cast, CastPair, Disc, Hit, Obstacle, Surface, Vec2};
use crate::index::{Features, Scene, StoreView};
use crate::lanes::{Indices, Ints, Lanes, MAX_WIDTH, inlined, set_bits};
use crate::pipeline::{Candidates, Group, Log};
use crate::query::{CASTS, Casts, ClosestHitQuery, HitKey, Rank, Sealed};

/// The [orders](Hit::order) of the events that come before every impact at the start of a step. Only being trapped
/// comes earlier still.
const PUSH_OUT_OF_OVERLAP: f32 = -3.0;
const HOLD: f32 = -2.0;
const PUSH_FOR_SKIN: f32 = -1.0;
const PUSHES: [f32; 2] = [PUSH_OUT_OF_OVERLAP, PUSH_FOR_SKIN];

/// The most contacts in a step that use up no bounce. It is enough for two turns of a loop of 256 segments.
const MAX_FREE_CONTACTS: usize = 512;
/// After this many such contacts in a row at one position, a particle is jammed between more surfaces than two, and
/// stops.
const MAX_STALLS: u32 = 16;

/// Each contact rounds a particle's position by up to half an ulp, perhaps always toward a wall that it runs along.
/// After this many contacts in a step, its skin is mended before each further one.
pub(super) const CONTACTS_ON_ONE_SKIN: usize = 4;

/// Steps the particles that are pending.
#[inline(never)]
pub(super) fn step<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, rules, particles, pending, log, sealed, .. } = context;
    // These are large. In one tuple, an unoptimised build would copy them twice, each time to new stack space.
    let mut query = ClosestHitQuery::new(rules.dt);
    let mut history = History::new();
    let mut winners = Candidates::new();
    let key = FirstImpact { rules, colliders: &scene.colliders, moment: Moment::InFlight };
    for rows in pending.take().chunks(CASTS) {
        start_flights::<L>(&mut history, &mut query.casts, rules, particles, rows);
        query.run::<L>(scene, FirstImpact { moment: Moment::Start(&history), ..key });
        let mut push = |flight, _| push_out(scene, rules, flight, sealed.get_or_insert_with(Sealed::new));
        if restart_pushed(&mut history, &mut query, particles, rules.dt, &mut push) {
            query.resume::<L>(scene, key);
        }
        for number in 1..=rules.max_bounces() + MAX_FREE_CONTACTS {
            query.best.list_winners(query.casts.len, &mut winners);
            query.casts.len = winners.len;
            let mut round =
                Round { scene, rules, number, casts: &mut query.casts, history: &mut history, particles, log };
            let any_flying = winners.len > 0 && round.play::<L>(&mut winners);
            log.end_run();
            if !any_flying {
                break;
            }
            if number < CONTACTS_ON_ONE_SKIN {
                query.run::<L>(scene, key);
                continue;
            }
            query.run::<L>(scene, FirstImpact { moment: Moment::Late, ..key });
            let mut mend = |flight, id| mend_skin(scene, flight, id);
            if restart_pushed(&mut history, &mut query, particles, rules.dt, &mut mend) {
                query.resume::<L>(scene, key);
            }
        }
    }
}

/// Starts a flight for each row, and moves its particle as if that met nothing.
fn start_flights<L: Lanes>(
    history: &mut History,
    casts: &mut Casts,
    rules: &Rules,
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
            let flight = Flight::start(particles.gather(rows), rules);
            history.set_flight(at, &flight, casts);
            particles.scatter(rows, flight.end(rules.dt));
        }
    }));
}

/// Replaces each flight that needs a push with what `push` makes of it and of the collider's id, and passes over the
/// others. Returns whether there was any.
#[inline(never)]
fn restart_pushed(
    history: &mut History,
    query: &mut ClosestHitQuery,
    particles: &mut Columns<'_>,
    dt: f32,
    push: &mut dyn FnMut(Flight<f32>, u32) -> Flight<f32>,
) -> bool {
    if !query.best.has_any(0..query.casts.len, PUSHES) {
        return false;
    }
    for slot in 0..query.casts.len {
        if query.best.rank(slot).is_none_or(|rank| !PUSHES.contains(&rank.value())) {
            query.casts.pass_over(slot);
            continue;
        }
        let flight = push(history.flight(&query.casts, Wrapping(slot as u32)), query.best.id(slot));
        history.set_flight(slot, &flight, &mut query.casts);
        particles.scatter(RowVector::any(Wrapping(history.rows[slot])), flight.end(dt));
        query.best.forget(slot..slot + 1);
    }
    true
}

/// The hit key of a step, which ranks colliders by when a flight meets them.
#[derive(Clone, Copy)]
struct FirstImpact<'a> {
    rules: &'a Rules,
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
        let Self { rules, colliders, moment } = self;
        let pair = CastPair::in_step(cast, obstacle, rules.dt);
        if !L::any(pair.is_near()) {
            return Rank::by(L::zero(), L::everywhere(false));
        }
        let Hit { mut found, mut order, .. } = step_impact(&pair, rules, matches!(moment, Moment::Start(_)));
        if !rules.rests() || matches!(moment, Moment::InFlight) {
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
            let still = rules.may_be_held(history.velocities::<L>(pairs.rows).start);
            if L::any(still) {
                let held = still & pair.holds(&colliders.materials(pairs.items, rules.material()), rules.gravity()).0;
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

/// The hit of a flight, which may be trapped if it is `at_start` of the step.
#[inline(always)]
pub(super) fn step_impact<L: Lanes>(pair: &CastPair<'_, L>, rules: &Rules, at_start: bool) -> Hit<L> {
    let trapped = if at_start { pair.is_trapped(rules.response.stops()) } else { L::everywhere(false) };
    pair.time_of_impact(rules.rests(), trapped)
}

/// One contact for each flight that has one.
struct Round<'a, 'log, 'columns> {
    scene: &'a Scene<'a>,
    rules: &'a Rules,
    /// From 1.
    number: usize,
    casts: &'a mut Casts,
    history: &'a mut History,
    particles: &'a mut Columns<'columns>,
    log: &'a mut Log<'log>,
}

impl Round<'_, '_, '_> {
    /// Gives each winner its next flight. They are packed to the front in place, as none goes to a later slot. Returns
    /// whether any flies on.
    fn play<L: Lanes>(&mut self, winners: &mut Candidates) -> bool {
        let mut any_flying = false;
        L::enter(inlined!(|| {
            winners
                .for_each::<L>(inlined!(|group, count| any_flying |= self.contact::<L>(group, L::first_lanes(count))));
        }));
        any_flying
    }

    #[inline(always)]
    fn contact<L: Lanes>(&mut self, group: Group<'_, L::Ints>, present: u32) -> bool {
        let Group { at, rows: slots, items: ids } = group;
        let rules = self.rules;
        let colliders = &self.scene.colliders;
        let flight = self.history.flight::<L>(self.casts, slots);
        let touched =
            Touched { obstacle: &colliders.obstacles::<L>(ids), material: colliders.materials(ids, rules.material()) };
        let last = if self.number > 1 { Some(self.history.contact::<L>(slots)) } else { None };
        let mut bounce = self.bounce(group, &flight, &touched, last.as_ref(), present);

        let (mut out_of_bounces, jammed) = self.count(at, slots, &bounce);
        if let Some(last) = last {
            let suspects = bounce.follows(&last);
            if L::any(suspects) {
                let last_ids = slots.gather(&self.history.last_ids);
                let first = Touched {
                    obstacle: &colliders.obstacles(last_ids),
                    material: colliders.materials(last_ids, rules.material()),
                };
                out_of_bounces = out_of_bounces
                    | bounce.resolve_two_contacts(first, touched, &last, suspects, out_of_bounces, rules);
            }
        }
        if L::any(jammed) {
            bounce.flight = Flight::select(jammed, &bounce.flight.at(bounce.contact.surface.velocity), &bounce.flight);
            out_of_bounces = out_of_bounces | jammed;
        }
        let rides = L::bits(out_of_bounces & bounce.flight.goes_on(true)) & present;
        let mut next = Flight::select(out_of_bounces, &bounce.flight.stopped(), &bounce.flight);
        let end = keeping_bits(&flight, &mut next, rules.may_be_held(flight.start_velocity) & bounce.at_once, rules.dt);

        let rows = slots.gather(&self.history.rows);
        rows.store(&mut self.history.rows[at..]);
        self.history.set_contact(at, ids.vector(), &bounce.contact);
        self.history.set_flight(at, &next, self.casts);
        self.particles.scatter(RowVector::any(rows), end);
        self.log.record(L::bits(bounce.impact.found) & present, rows, ids.vector(), &bounce.impact);
        let among_movers = colliders.has(Features::MOVES);
        if among_movers && rides != 0 {
            self.ride(at, rides, &bounce.flight.cast.disc.radius.spill());
        }
        L::any(next.goes_on(among_movers))
    }

    /// The bounce off the closest collider alone, before the rule for two contacts.
    #[inline(always)]
    fn bounce<L: Lanes>(
        &self,
        group: Group<'_, L::Ints>,
        flight: &Flight<L>,
        touched: &Touched<'_, L>,
        last: Option<&LastContact<L>>,
        present: u32,
    ) -> Bounce<L> {
        let rules = self.rules;
        let is_first = last.is_none();
        let Touched { obstacle, mut material } = *touched;
        let pair = CastPair::in_step(&flight.cast, obstacle, rules.dt);
        let hit = step_impact(&pair, rules, is_first);

        // A particle that no push could free lies in the collider. It does not hit that collider anew in every step,
        // nor the wall that it is pressed against.
        let mut is_sunk = pair.overlaps();
        if let Some(last) = last {
            is_sunk = is_sunk | (last.is_sunk & !flight.cast.time_until(&hit).positive());
        }
        is_sunk = is_sunk & !material.halts;
        material.restitution = L::select(is_sunk, L::zero(), material.restitution);
        let surface_velocity = obstacle.velocity_at(hit.point, flight.cast.elapsed + hit.time);
        let mut bounce = flight.bounce(&hit, surface_velocity, material, rules, is_first);
        bounce.flight = bounce.flight.following(obstacle, &hit, material, rules.dt);
        bounce.contact.is_sunk = is_sunk;
        bounce.impact.found = bounce.impact.found & !is_sunk;
        bounce.counts = bounce.counts & !is_sunk;

        // This includes the padding lanes, which repeat a winner, as they write the same row.
        let stubs = L::bits(pair.stubs(&hit) & !material.halts);
        if stubs != 0 {
            let [x, y] = self.step_up(stubs, &group.rows.vector().spill(), &group.items.vector().spill());
            let mut lifted = *flight;
            lifted.cast.disc.center = Vec2::new(L::load(&x), L::load(&y));
            bounce.skip(lifted.cast.disc.center.finite(), &lifted);
        }

        let mut held = rules.may_be_held(flight.start_velocity) & L::everywhere(is_first);
        if L::any(held) {
            let (holds, normal) = pair.holds(&material, rules.gravity());
            held = held & holds;
            bounce.hold(held, flight, Surface { normal, velocity: Vec2::zero() });
        }
        debug_assert_eq!(L::bits(hit.found | held) & present, present, "a winner has no hit");
        bounce
    }

    /// The `[x, y]` from which the casts in some `lanes` clear the ends of their colliders, and else NaN.
    #[inline(never)]
    fn step_up(&self, lanes: u32, slots: &[u32], ids: &[u32]) -> [[f32; MAX_WIDTH]; 2] {
        let [mut x, mut y] = [[f32::NAN; MAX_WIDTH]; 2];
        for lane in set_bits(lanes) {
            if let Some(center) = step_up(self.scene, &self.casts.get(slots[lane] as usize), ids[lane]) {
                [x[lane], y[lane]] = center.into();
            }
        }
        [x, y]
    }

    /// Counts a contact. Returns where the particle may have no more, and where it is jammed.
    #[inline(always)]
    fn count<L: Lanes>(&mut self, at: usize, slots: impl Indices<L::Ints>, bounce: &Bounce<L>) -> (L::Mask, L::Mask) {
        let (zero, one) = (L::Ints::splat(0), L::Ints::splat(1));
        let mut bounces = zero;
        let mut stalls = zero;
        if self.number > 1 {
            bounces = slots.gather(&self.history.bounces);
            stalls = slots.gather(&self.history.stalls);
        }
        bounces = L::select_ints(bounce.counts, bounces + one, bounces);
        stalls = L::select_ints(bounce.at_once & !bounce.counts, stalls + one, zero);
        bounces.store(&mut self.history.bounces[at..]);
        stalls.store(&mut self.history.stalls[at..]);

        let is_last_round = self.number == self.rules.max_bounces() + MAX_FREE_CONTACTS;
        let has_bounces_left = L::ints_lt(bounces, L::Ints::splat(self.rules.max_bounces() as u32));
        let flies = bounce.flight.cast.disc.radius.ge(L::zero());
        (!has_bounces_left | L::everywhere(is_last_round), flies & !L::ints_lt(stalls, L::Ints::splat(MAX_STALLS)))
    }

    /// Moves the particles in some `lanes` of the slots from `at` on with their last colliders.
    #[inline(never)]
    fn ride(&mut self, at: usize, lanes: u32, radii: &[f32]) {
        for (slot, radius) in set_bits(lanes).map(|lane| (Wrapping((at + lane) as u32), radii[lane])) {
            let Flight { cast, end_velocity: velocity, .. } = self.history.flight::<f32>(self.casts, slot);
            let cast = Cast { disc: Disc { radius, ..cast.disc }, ..cast };
            let carrier = slot.gather(&self.history.last_ids).0;
            let normal = self.history.contact(slot).surface.normal;
            if let Some(motion) = ride(self.scene, self.rules, cast, velocity, carrier, normal) {
                self.particles.scatter(RowVector::any(slot.gather(&self.history.rows)), motion);
            }
        }
    }
}

/// Where the `next` flight ends. The particles that `stay` had no velocity `before` it, and no time has passed. Adding
/// zero to their coordinates would turn -0 into 0, so they are given back their own.
#[inline(always)]
fn keeping_bits<L: Lanes>(before: &Flight<L>, next: &mut Flight<L>, stay: L::Mask, dt: f32) -> Motion<L> {
    let stay = stay & !(next.cast.disc.center - before.cast.disc.center).nonzero();
    next.cast.disc.center = Vec2::select(stay, before.cast.disc.center, next.cast.disc.center);
    let is_still = stay & !(next.cast.velocity.nonzero() | next.end_velocity.nonzero());
    Motion::select(
        is_still,
        Motion { position: before.cast.disc.center, velocity: before.start_velocity },
        next.end(dt),
    )
}
