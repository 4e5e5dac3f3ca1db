//! A round of the [general path](super::general): one contact for each flight that has one.

use core::num::Wrapping;

use super::Rules;
use super::bounce::{Bounce, LastContact};
use super::context::Context;
use super::exchange::Exchange;
use super::flight::Flight;
use super::general::step_impact;
use super::history::History;
use super::joint::hit_on_open_face;
use super::particles::{Motion, RowVector};
use super::ride::{Ride, ride};
use super::step_up::step_up;
use super::two_contacts::Touched;
use crate::geometry::{Cast, CastPair, Disc, Hit, Side, Vec2, Wedge};
use crate::index::{Features, Scene};
use crate::lanes::{Indices, Ints, Lanes, MAX_WIDTH, Quad, inlined, set_bits};
use crate::pipeline::{Candidates, Group};
use crate::query::Casts;

/// The most contacts in a step that use up no bounce. It is enough for two turns of a loop of 256 segments.
pub(super) const MAX_FREE_CONTACTS: usize = 512;
/// After this many such contacts in a row at one position, a particle is jammed between more surfaces than two, and
/// stops.
const MAX_STALLS: u32 = 16;

pub(super) struct Round<'a, 'run, 'lists, 'columns> {
    pub context: &'a mut Context<'run, 'lists, 'columns>,
    /// From 1.
    pub number: usize,
    pub casts: &'a mut Casts,
    pub history: &'a mut History,
}

impl Round<'_, '_, '_, '_> {
    /// Gives each winner its next flight. They are packed to the front in place, as none goes to a later slot. Returns
    /// whether any flies on.
    pub fn play<L: Lanes>(&mut self, winners: &mut Candidates) -> bool {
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
        let colliders = &self.context.scene.colliders;
        let rows = slots.gather(&self.history.rows);
        let rules = &self.context.settings.rules::<L>(RowVector::any(rows));
        let flight = self.history.flight::<L>(self.casts, slots);
        let touched =
            Touched { obstacle: &colliders.obstacles::<L>(ids), material: colliders.materials(ids, rules.material()) };
        let last = if self.number > 1 { Some(self.history.contact::<L>(slots)) } else { None };
        let mut bounce = self.bounce(group, &flight, &touched, last.as_ref(), rules, present);

        let (mut out_of_bounces, jammed) = self.count(at, slots, &bounce, rules.max_bounces);
        let mut caught = L::everywhere(false);
        if let Some(last) = last {
            let suspects = bounce.follows(&last);
            if L::any(suspects) {
                let last_ids = slots.gather(&self.history.last_ids);
                let first = Touched {
                    obstacle: &colliders.obstacles(last_ids),
                    material: colliders.materials(last_ids, rules.material()),
                };
                let outcome = bounce.resolve_two_contacts(first, touched, &last, suspects, out_of_bounces, rules);
                caught = outcome.lanes;
                out_of_bounces = out_of_bounces | outcome.riders;
            }
        }
        if L::any(jammed) {
            bounce.flight = Flight::select(jammed, &bounce.flight.at(bounce.contact.surface.velocity), &bounce.flight);
            out_of_bounces = out_of_bounces | jammed;
        }
        let rides = L::bits(out_of_bounces & bounce.flight.goes_on(true)) & present;
        let mut next = Flight::select(out_of_bounces, &bounce.flight.stopped(), &bounce.flight);
        let end = keeping_bits(&flight, &mut next, rules.may_be_held(flight.start_velocity) & bounce.at_once, rules.dt);

        let Context { particles, reports, sleep, .. } = self.context;
        particles.scatter(RowVector::any(rows), end);
        reports.impacts.record(L::bits(bounce.impact.found) & present, rows, ids.vector(), &bounce.impact);
        if let Some(sleep) = sleep {
            sleep.reach_far(L::bits(!next.is_within_reach(&flight, rules)) & present, rows);
        }
        if reports.impulses.is_wanted() {
            let exchange = Exchange::new(ids.vector(), &bounce.impact, flight.end_velocity, next.end_velocity);
            let mut due_to_last = Vec2::zero();
            if let Some(last) = last {
                let last_ids = slots.gather(&self.history.last_ids);
                // A particle that has only stepped up goes on as it was.
                let has_touched = bounce.contact.surface.normal.nonzero();
                due_to_last = Vec2::select(has_touched, flight.lost_support(&last, &next, rules), Vec2::zero());
                if L::any(caught) {
                    let wedge = Wedge {
                        first: Side {
                            surface: last.surface,
                            material: colliders.materials(last_ids, rules.material()),
                        },
                        second: Side { surface: bounce.contact.surface, material: touched.material },
                    };
                    let share = { next }.wedge_share(&wedge, exchange.impulse - due_to_last, rules);
                    due_to_last = Vec2::select(caught, due_to_last + share, due_to_last);
                }
                reports.correct_impulses(colliders, present, rows, last_ids, due_to_last);
            }
            reports.record_impulses(colliders, present, rows, &exchange.without(due_to_last));
        }

        rows.store(&mut self.history.rows[at..]);
        self.history.set_contact(at, ids.vector(), &bounce.contact);
        self.history.set_flight(at, &next, self.casts);
        let among_movers = colliders.has(Features::MOVES);
        if among_movers && rides != 0 {
            let Vec2 { x, y } = bounce.impact.point;
            self.ride(at, rides, &L::spill_quads([bounce.flight.cast.disc.radius, x, y, L::zero()]));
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
        rules: &Rules<L>,
        present: u32,
    ) -> Bounce<L> {
        let is_first = last.is_none();
        let Touched { obstacle, mut material } = *touched;
        let pair = CastPair::in_step(&flight.cast, obstacle, rules.dt);
        let mut hit = step_impact(&pair, rules.stops, is_first);
        // This includes the padding lanes, which repeat a winner, as they write the same row.
        let stubs = L::bits(pair.stubs(&hit) & !material.halts);
        if stubs != 0 && obstacle.triangles.is_some() {
            let [slots, ids] = [group.rows.vector().spill(), group.items.vector().spill()];
            let [x, y, speed] = self.one_by_one(stubs, &slots, &ids, |scene, cast, id| {
                hit_on_open_face(scene, cast, id).map(|hit| [hit.normal.x, hit.normal.y, hit.speed])
            });
            let on_face = Hit { normal: Vec2::new(L::load(&x), L::load(&y)), speed: L::load(&speed), ..hit };
            hit = Hit::select(on_face.speed.gt(L::zero()), &on_face, &hit);
        }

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

        if stubs != 0 {
            let [slots, ids] = [group.rows.vector().spill(), group.items.vector().spill()];
            let [x, y] =
                self.one_by_one(stubs, &slots, &ids, |scene, cast, id| step_up(scene, cast, id).map(<[f32; 2]>::from));
            let mut lifted = *flight;
            lifted.cast.disc.center = Vec2::new(L::load(&x), L::load(&y));
            bounce.skip(lifted.cast.disc.center.finite(), &lifted);
        }

        let mut held = rules.may_be_held(flight.start_velocity) & L::everywhere(is_first);
        if L::any(held) {
            let support = pair.holds(&material, rules.gravity);
            held = held & support.found;
            bounce.hold(held, flight, &support);
        }
        debug_assert_eq!(L::bits(hit.found | held) & present, present, "a winner has no hit");
        bounce
    }

    /// What `find` gives for the cast and the collider of each of some `lanes`, as columns. The rest is NaN.
    #[inline(never)]
    fn one_by_one<const N: usize>(
        &self,
        lanes: u32,
        slots: &[u32],
        ids: &[u32],
        find: fn(&Scene<'_>, &Cast<f32>, u32) -> Option<[f32; N]>,
    ) -> [[f32; MAX_WIDTH]; N] {
        let mut columns = [[f32::NAN; MAX_WIDTH]; N];
        for lane in set_bits(lanes) {
            if let Some(values) = find(self.context.scene, &self.casts.get(slots[lane] as usize), ids[lane]) {
                columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
            }
        }
        columns
    }

    /// Counts a contact. Returns where the particle may have no more, and where it is jammed.
    #[inline(always)]
    fn count<L: Lanes>(
        &mut self,
        at: usize,
        slots: impl Indices<L::Ints>,
        bounce: &Bounce<L>,
        max_bounces: usize,
    ) -> (L::Mask, L::Mask) {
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

        let is_last_round = self.number == max_bounces + MAX_FREE_CONTACTS;
        let has_bounces_left = L::ints_lt(bounces, L::Ints::splat(max_bounces as u32));
        let flies = bounce.flight.cast.disc.radius.ge(L::zero());
        (!has_bounces_left | L::everywhere(is_last_round), flies & !L::ints_lt(stalls, L::Ints::splat(MAX_STALLS)))
    }

    /// Moves the particles in some `lanes` of the slots from `at` on with their last colliders. Each lane of the
    /// `contacts` starts with its radius, and the `[x, y]` at which it has touched that collider.
    #[inline(never)]
    fn ride(&mut self, at: usize, lanes: u32, contacts: &[Quad]) {
        let Context { scene, settings, particles, reports, .. } = self.context;
        // The impulses of the rides come after those that these rows have just had.
        reports.impulses.end_run();
        for (slot, [radius, x, y, _]) in set_bits(lanes).map(|lane| (Wrapping((at + lane) as u32), contacts[lane])) {
            let Flight { cast, end_velocity: velocity, .. } = self.history.flight::<f32>(self.casts, slot);
            let cast = Cast { disc: Disc { radius, ..cast.disc }, ..cast };
            let carrier = slot.gather(&self.history.last_ids).0;
            let normal = self.history.contact(slot).surface.normal;
            let row = RowVector::any(slot.gather(&self.history.rows));
            let Some(Ride { motion, last_hit }) = ride(scene, &settings.rules(row), cast, velocity, carrier, normal)
            else {
                continue;
            };
            particles.scatter(row, motion);
            if !reports.impulses.is_wanted() {
                continue;
            }
            let (id, normal, point) =
                last_hit.map_or((carrier, normal, Vec2::new(x, y)), |(id, hit)| (id, hit.normal, hit.point));
            let exchange = Exchange { ids: Wrapping(id), normal, point, impulse: motion.velocity - velocity };
            reports.record_impulses::<f32>(&scene.colliders, 1, row.numbers, &exchange);
        }
        reports.impulses.end_run();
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
