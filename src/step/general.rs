//! The step of any particle, which defines the result.
//!
//! A block of flights races its candidates. Those that hit something are packed together, bounce, and race again, so each
//! round runs on full vectors however few or many collide. What few particles ever need, being [pushed out](push_out) and
//! [riding](ride), is done one at a time.

use core::num::Wrapping;

use super::Rules;
use super::bounce::{Bounce, Contact};
use super::flight::Flight;
use super::history::History;
use super::in_lane::Context;
use super::particles::{Columns, Motion, Rows};
use super::push_out::{mend_skin, push_out};
use super::ride::ride;
use super::step_up::step_up;
use super::two_contacts::Touched;
use crate::geometry::{Cast, Disc, Hit, Meeting, Obstacle, Surface, Vec2};
use crate::index::{Features, Scene, Table};
use crate::lanes::{Indices, Ints, Lanes, MAX_WIDTH, inlined, set_bits};
use crate::pipeline::{Candidates, Group, Log};
use crate::query::{CASTS, Casts, Judge, Race, Rank, Sealed};

/// What comes before every impact at the start of a step, as an order. Only being trapped comes earlier still.
const PUSH_OUT_OF_OVERLAP: f32 = -3.0;
const HOLD: f32 = -2.0;
const PUSH_FOR_SKIN: f32 = -1.0;
const PUSHES: [f32; 2] = [PUSH_OUT_OF_OVERLAP, PUSH_FOR_SKIN];

/// The most contacts in a step that use up no bounce. It is enough for two turns of a loop of 256 segments.
const MAX_FREE_CONTACTS: usize = 512;
/// After so many of those in a row at one place, a particle is jammed between more surfaces than two, and stops.
const MAX_STALLS: u32 = 16;

/// Each contact rounds a particle's place by up to half an ulp, perhaps always toward a wall that it runs along. From so many
/// on, its skin is mended between them.
const CONTACTS_ON_ONE_SKIN: usize = 4;

/// Steps the particles that are left.
#[inline(never)]
pub(super) fn step<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, rules, particles, left, log, sealed, .. } = context;
    // Not in a tuple, through which an unoptimised build would copy them twice, each time to new stack.
    let mut race = Race::new(rules.dt);
    let mut history = History::new();
    let mut winners = Candidates::new();
    let judge = FirstStrike { rules, table: &scene.table, moment: Moment::InFlight };
    for rows in left.take().chunks(CASTS) {
        launch::<L>(&mut history, &mut race.casts, rules, particles, rows);
        race.run::<L>(scene, FirstStrike { moment: Moment::Start(&history), ..judge });
        let mut push = |flight, _| push_out(scene, rules, flight, sealed.get_or_insert_with(Sealed::new));
        if relaunch_pushed(&mut history, &mut race, particles, rules.dt, &mut push) {
            race.resume::<L>(scene, judge);
        }
        for number in 1..=rules.max_bounces() + MAX_FREE_CONTACTS {
            race.leaders.list_winners(race.casts.len, &mut winners);
            race.casts.len = winners.len;
            let mut round =
                Round { scene, rules, number, casts: &mut race.casts, history: &mut history, particles, log };
            let any_flying = winners.len > 0 && round.play::<L>(&mut winners);
            log.end_run();
            if !any_flying {
                break;
            }
            if number < CONTACTS_ON_ONE_SKIN {
                race.run::<L>(scene, judge);
                continue;
            }
            race.run::<L>(scene, FirstStrike { moment: Moment::Late, ..judge });
            let mut mend = |flight, id| mend_skin(scene, flight, id);
            if relaunch_pushed(&mut history, &mut race, particles, rules.dt, &mut mend) {
                race.resume::<L>(scene, judge);
            }
        }
    }
}

/// Starts a flight for each row, and moves its particle as if that met nothing.
fn launch<L: Lanes>(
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
            let rows = Rows::<L>::ascending(&history.rows[at..]);
            let flight = Flight::start(particles.gather(rows), rules);
            history.set_flight(at, &flight, casts);
            particles.scatter(rows, flight.end(rules.dt));
        }
    }));
}

/// Replaces each flight that needs a push with what `push` makes of it and of the collider's id, and passes over the others.
/// Returns whether there was any.
#[inline(never)]
fn relaunch_pushed(
    history: &mut History,
    race: &mut Race,
    particles: &mut Columns<'_>,
    dt: f32,
    push: &mut dyn FnMut(Flight<f32>, u32) -> Flight<f32>,
) -> bool {
    if !race.leaders.has_any(0..race.casts.len, PUSHES) {
        return false;
    }
    for slot in 0..race.casts.len {
        if race.leaders.rank(slot).is_none_or(|rank| !PUSHES.contains(&rank.value())) {
            race.casts.pass_over(slot);
            continue;
        }
        let flight = push(history.flight(&race.casts, Wrapping(slot as u32)), race.leaders.id(slot));
        history.set_flight(slot, &flight, &mut race.casts);
        particles.scatter(Rows::any(Wrapping(history.rows[slot])), flight.end(dt));
        race.leaders.forget(slot..slot + 1);
    }
    true
}

/// Puts first what a flight meets first.
#[derive(Clone, Copy)]
struct FirstStrike<'a> {
    rules: &'a Rules,
    table: &'a Table<'a>,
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

impl Judge for FirstStrike<'_> {
    #[inline(always)]
    fn rank<L: Lanes>(self, pairs: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints> {
        let Self { rules, table, moment } = self;
        let meeting = Meeting::in_step(cast, obstacle, rules.dt);
        if !L::any(meeting.is_near()) {
            return Rank::by(L::zero(), L::everywhere(false));
        }
        let Hit { mut found, mut order, .. } = strike(&meeting, rules, matches!(moment, Moment::Start(_)));
        if !rules.rests() || matches!(moment, Moment::InFlight) {
            return Rank::by(order, found);
        }

        let is_only_skin = !(meeting.overlaps() | obstacle.moves());
        // One that has stopped is raced again only while others fly, so nothing may happen to it.
        let may_push =
            if let Moment::Late = moment { is_only_skin & cast.velocity.nonzero() } else { !order.negative() };
        let pushes = meeting.needs_push() & may_push;
        let push = L::select(is_only_skin, L::splat(PUSH_FOR_SKIN), L::splat(PUSH_OUT_OF_OVERLAP));
        (found, order) = (found | pushes, L::select(pushes, push, order));
        if let Moment::Start(history) = moment {
            let [launch, _] = history.velocities::<L>(pairs.rows);
            let still = rules.may_be_held(launch);
            if L::any(still) {
                let held = still & meeting.holds(&table.materials(pairs.items, rules.material()), rules.gravity()).0;
                (found, order) = (found | held, L::select(held, L::splat(HOLD), order));
            }
        }
        Rank::by(order, found)
    }

    fn time_to_beat(rank: Rank<u32>) -> f32 {
        rank.value().larger(0.0)
    }
}

#[inline(always)]
fn strike<L: Lanes>(meeting: &Meeting<'_, L>, rules: &Rules, at_start: bool) -> Hit<L> {
    let trapped = if at_start { meeting.is_trapped(rules.response.stops()) } else { L::everywhere(false) };
    meeting.strike(rules.rests(), trapped)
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
        let (rules, table) = (self.rules, &self.scene.table);
        let flight = self.history.flight::<L>(self.casts, slots);
        let touched =
            Touched { obstacle: &table.obstacles::<L>(ids), material: table.materials(ids, rules.material()) };
        let last = if self.number > 1 { Some(self.history.contact::<L>(slots)) } else { None };
        let mut bounce = self.bounce(group, &flight, &touched, last.as_ref(), present);

        let (mut spent, jammed) = self.count(at, slots, &bounce);
        if let Some(last) = last {
            let suspects = bounce.follows(&last);
            if L::any(suspects) {
                let last_ids = slots.gather(&self.history.last_ids);
                let first = Touched {
                    obstacle: &table.obstacles(last_ids),
                    material: table.materials(last_ids, rules.material()),
                };
                spent = spent | bounce.resolve_two_contacts([first, touched], &last, suspects, spent, rules);
            }
        }
        if L::any(jammed) {
            bounce.flight = Flight::select(jammed, &bounce.flight.at(bounce.contact.surface.velocity), &bounce.flight);
            spent = spent | jammed;
        }
        let rides = L::bits(spent & bounce.flight.goes_on(true)) & present;
        let mut next = Flight::select(spent, &bounce.flight.grounded(), &bounce.flight);
        let end = keeping_bits(&flight, &mut next, rules.may_be_held(flight.launch) & bounce.at_once, rules.dt);

        let rows = slots.gather(&self.history.rows);
        rows.store(&mut self.history.rows[at..]);
        self.history.set_contact(at, ids.vector(), &bounce.contact);
        self.history.set_flight(at, &next, self.casts);
        self.particles.scatter(Rows::any(rows), end);
        self.log.record(L::bits(bounce.impact.found) & present, rows, ids.vector(), &bounce.impact);
        let among_movers = table.has(Features::MOVES);
        if among_movers && rides != 0 {
            self.ride(at, rides, &bounce.flight.cast.disc.radius.spill());
        }
        L::any(next.goes_on(among_movers))
    }

    /// What the collider that has won makes of a flight by itself.
    #[inline(always)]
    fn bounce<L: Lanes>(
        &self,
        group: Group<'_, L::Ints>,
        flight: &Flight<L>,
        touched: &Touched<'_, L>,
        last: Option<&Contact<L>>,
        present: u32,
    ) -> Bounce<L> {
        let (rules, is_first, Touched { obstacle, mut material }) = (self.rules, last.is_none(), *touched);
        let meeting = Meeting::in_step(&flight.cast, obstacle, rules.dt);
        let hit = strike(&meeting, rules, is_first);

        // A particle that no push could free lies in the collider. It does not strike that anew in every step, nor the wall
        // that it is pressed against.
        let mut is_sunk = meeting.overlaps();
        if let Some(last) = last {
            is_sunk = is_sunk | (last.is_sunk & !flight.cast.time_until(&hit).positive());
        }
        is_sunk = is_sunk & !material.halts;
        material.restitution = L::select(is_sunk, L::zero(), material.restitution);
        let carried = obstacle.velocity_at(hit.point, flight.cast.elapsed + hit.time);
        let mut bounce = flight.bounce(&hit, carried, material, rules, is_first);
        bounce.flight = bounce.flight.following(obstacle, &hit, material, rules.dt);
        bounce.contact.is_sunk = is_sunk;
        bounce.impact.found = bounce.impact.found & !is_sunk;
        bounce.counts = bounce.counts & !is_sunk;

        // Also in the lanes that only repeat a winner, as they write the same row.
        let stubs = L::bits(meeting.stubs(&hit) & !material.halts);
        if stubs != 0 {
            let [x, y] = self.step_up(stubs, &group.rows.vector().spill(), &group.items.vector().spill());
            let mut lifted = *flight;
            lifted.cast.disc.center = Vec2::new(L::load(&x), L::load(&y));
            bounce.skip(lifted.cast.disc.center.finite(), &lifted);
        }

        let mut held = rules.may_be_held(flight.launch) & L::everywhere(is_first);
        if L::any(held) {
            let (holds, normal) = meeting.holds(&material, rules.gravity());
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
        let [zero, one] = [L::Ints::splat(0), L::Ints::splat(1)];
        let (mut bounces, mut stalls) = (zero, zero);
        if self.number > 1 {
            (bounces, stalls) = (slots.gather(&self.history.bounces), slots.gather(&self.history.stalls));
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
            let Flight { cast, landing: velocity, .. } = self.history.flight::<f32>(self.casts, slot);
            let cast = Cast { disc: Disc { radius, ..cast.disc }, ..cast };
            let (carrier, normal) = (slot.gather(&self.history.last_ids).0, self.history.contact(slot).surface.normal);
            if let Some(motion) = ride(self.scene, self.rules, cast, velocity, carrier, normal) {
                self.particles.scatter(Rows::any(slot.gather(&self.history.rows)), motion);
            }
        }
    }
}

/// Where the `next` flight ends. The particles that `stay` had no velocity `before` it, and no time has passed. Adding zero to
/// their coordinates would turn -0 into 0, so they are given back their own.
#[inline(always)]
fn keeping_bits<L: Lanes>(before: &Flight<L>, next: &mut Flight<L>, stay: L::Mask, dt: f32) -> Motion<L> {
    let stay = stay & !(next.cast.disc.center - before.cast.disc.center).nonzero();
    next.cast.disc.center = Vec2::select(stay, before.cast.disc.center, next.cast.disc.center);
    let is_still = stay & !(next.cast.velocity.nonzero() | next.landing.nonzero());
    Motion::select(is_still, Motion { position: before.cast.disc.center, velocity: before.launch }, next.end(dt))
}
