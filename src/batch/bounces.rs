//! The rounds of a step: each takes the flights that hit something to their contacts, and sends them on.

use super::encounter::Rule;
use super::findings::Finding;
use super::flights::Flight;
use super::log::Log;
use super::scan::Scanner;
use super::scene::Colliders;
use crate::geometry::{Disc, Skin, Surface, Vec2, caught_between};
use crate::index::{Candidates, Group, TILE};
use crate::lanes::{Lanes, MAX_WIDTH, Quad};
use crate::{Impact, Response};

/// The columns `[x, y, vx, vy]` of a tile.
pub(super) type Motion<'a> = [&'a mut [f32]; 4];

pub(super) struct Bounces {
    response: Response,
    hits: Candidates,
    history: History,
}

/// What each flight keeps from its last impact, by slot.
#[repr(C, align(32))]
struct History {
    /// The flight's row in the tile.
    rows: [u32; TILE],
    rects: [u32; TILE],
    times: [f32; TILE],
    /// The normal, or zero if the particle bounced off, and the velocity that it arrived with.
    contacts: [Quad; TILE],
}

#[derive(Clone, Copy)]
struct Round {
    first: bool,
    last: bool,
}

impl Bounces {
    #[inline]
    pub const fn new(response: Response) -> Self {
        let history = History { rows: [0; _], rects: [0; _], times: [0.0; _], contacts: [[0.0; 4]; _] };
        Self { response, hits: Candidates::new(), history }
    }

    /// Finishes the step of a tile that has been launched and scanned. `circle` gives the id of one of its rows.
    pub fn play<L: Lanes>(
        &mut self,
        scanner: &mut Scanner<'_>,
        motion: &mut Motion<'_>,
        log: &mut Log<'_>,
        circle: impl Fn(u32) -> u32,
    ) {
        let rounds = if self.response.stops() { 1 } else { self.response.max_bounces() };
        for number in 1..=rounds {
            let round = Round { first: number == 1, last: number == rounds };
            scanner.findings.list::<L>(scanner.flights.len, [0.0, f32::INFINITY], &mut self.hits);
            scanner.flights.len = self.hits.len;
            if self.hits.len == 0 {
                return;
            }
            let any_flying = self.bounce::<L>(scanner, motion, round);
            self.report(scanner, log, &circle);
            if !any_flying {
                return;
            }
            scanner.scan::<L>(Rule::Bounce, 0);
        }
    }

    /// Gives each flight that hit its next stretch, and moves its particle as if that met nothing. The flights are
    /// packed to the front in place, as none goes to a later slot. Returns whether any flies on.
    fn bounce<L: Lanes>(&mut self, scanner: &mut Scanner<'_>, motion: &mut Motion<'_>, round: Round) -> bool {
        let (Self { response, hits, history }, Scanner { flights, findings, scene, .. }) = (self, scanner);
        let scene = *scene;
        scene.enter::<L, _>(
            #[inline(always)]
            move |colliders| {
                let (response, dt, zero, mut any_flying) = (*response, L::splat(flights.end), L::splat(0.0), false);
                let len = motion[0].len();
                let [x, y, vx, vy] = motion.each_mut().map(|column| &mut column[..len]);
                for Group { at, rows: slots, ids: places } in hits.groups::<L>() {
                    let rects: [u32; MAX_WIDTH] = core::array::from_fn(|lane| findings.rect(places[lane % L::WIDTH]));
                    let group = Group { at, rows: slots, ids: &rects[..L::WIDTH] };
                    let (flight, hit) = (flights.gather::<L>(slots), findings.gather::<L>(places));
                    let carried = colliders.velocities(&rects);
                    let surface = Surface { normal: hit.normal, velocity: carried.unwrap_or(Vec2::zero()) };
                    let restitution = L::select(
                        hit.speed.ge(L::splat(response.rest_speed())),
                        L::splat(response.restitution()),
                        zero,
                    );
                    let clings = restitution.le(zero);

                    let (mut next, mut flying) =
                        (arrive(&flight, &hit, dt, response.stops()), L::everywhere(!round.last));
                    if !response.stops() {
                        next.velocity =
                            surface.bounce(flight.velocity, hit.speed, restitution, L::splat(response.friction()));
                    }
                    if !round.first && L::any(clings) {
                        let (wedged, resting) = history.wedges(&colliders, slots, surface, &next, hit.skin);
                        next.velocity = Vec2::select(wedged & clings, resting, next.velocity);
                        flying = flying & (!(wedged & clings) | resting.nonzero());
                    }
                    let representable = next.velocity.turnable();
                    next.velocity = Vec2::select(representable, next.velocity, flight.velocity);
                    flying = flying & representable & (next.velocity.nonzero() | L::everywhere(scene.moves()));
                    next = next.only(flying);
                    any_flying |= L::any(flying);
                    flights.set(at, next);

                    let (time, normal) =
                        ((flight.elapsed + hit.time).smaller(dt), Vec2::select(clings, hit.normal, Vec2::zero()));
                    history.record(round, group, time, [normal.x, normal.y, flight.velocity.x, flight.velocity.y]);
                    let end = next.after(dt - next.elapsed);
                    let ends = L::spill_quads([end.x, end.y, next.velocity.x, next.velocity.y]);
                    for (&row, end) in history.rows[at..][..L::WIDTH].iter().zip(ends) {
                        let row = row as usize;
                        [x[row], y[row], vx[row], vy[row]] = end;
                    }
                }
                any_flying
            },
        )
    }

    fn report(&self, scanner: &Scanner<'_>, log: &mut Log<'_>, circle: impl Fn(u32) -> u32) {
        let History { rows, times, .. } = &self.history;
        let impacts = self.hits.ids[..self.hits.len].iter().zip(rows).zip(times);
        let impacts =
            impacts.map(|((&place, &row), &time)| Impact { time, ..scanner.findings.impact(place, circle(row)) });
        log.add_round(impacts, if self.response.stops() { 0.0 } else { self.response.rest_speed() });
    }
}

/// The flight standing at its impact. One that `halts` needs no room to slide on.
#[inline(always)]
fn arrive<L: Lanes>(flight: &Flight<L>, hit: &Finding<L>, dt: L, halts: bool) -> Flight<L> {
    let time = if halts { Skin::surely_before(hit.time) } else { flight.time_until(hit) };
    let center = flight.after(time);
    Flight {
        disc: Disc { center, ..flight.disc },
        velocity: Vec2::zero(),
        elapsed: (flight.elapsed + time).smaller(dt),
        skin: flight.skin.at_least(center.magnitude()),
        stride: flight.stride,
    }
}

impl History {
    /// Moves the history of the flights in `group` to their new slots, and adds their impacts to it.
    #[inline(always)]
    fn record<L: Lanes>(
        &mut self,
        round: Round,
        Group { at, rows: slots, ids }: Group<'_>,
        mut time: L,
        contact: [L; 4],
    ) {
        let mut rows = [0; MAX_WIDTH];
        rows[..L::WIDTH].copy_from_slice(slots);
        if !round.first {
            rows = rows.map(|slot| self.rows[slot as usize % TILE]);
            // A particle stops short of each impact, so the next may seem to come before it.
            let [before] = L::gather_columns([&self.times], slots);
            time = time.larger(before);
        }
        self.rows[at..][..L::WIDTH].copy_from_slice(&rows[..L::WIDTH]);
        self.rects[at..][..L::WIDTH].copy_from_slice(ids);
        time.store(&mut self.times[at..]);
        L::store_quads(contact, &mut self.contacts[at..]);
    }

    /// Which particles are wedged between their last impact and the one at `surface`, and the velocity of rest there:
    /// zero if either collider is fixed.
    #[inline(always)]
    fn wedges<L: Lanes>(
        &self,
        colliders: &Colliders<'_>,
        slots: &[u32],
        surface: Surface<L>,
        next: &Flight<L>,
        skin: Skin<L>,
    ) -> (L::Mask, Vec2<L>) {
        let rects: [u32; MAX_WIDTH] = core::array::from_fn(|lane| self.rects[slots[lane % L::WIDTH] as usize % TILE]);
        let [normal_x, normal_y, vx, vy] = L::gather_from_tile(&self.contacts, slots);
        let last = Surface {
            normal: Vec2::new(normal_x, normal_y),
            velocity: colliders.velocities(&rects).unwrap_or(Vec2::zero()),
        };
        let mut wedged = caught_between([last, surface], Vec2::new(vx, vy), next.velocity);
        if L::any(wedged) {
            // Sliding off a round corner gains a little height, which still counts as touching it.
            let radius = next.disc.radius * L::splat(1.0625) + skin.0 * L::splat(8.0);
            let center = next.disc.center - last.velocity * next.elapsed;
            wedged = wedged & Disc { center, radius }.touches(&colliders.bodies(&rects));
        }
        (wedged, Vec2::select(last.velocity.nonzero(), surface.velocity, Vec2::zero()))
    }
}
