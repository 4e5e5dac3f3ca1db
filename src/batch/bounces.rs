//! The rounds of a step: each takes the flights that hit something to their contacts, and sends them on.

use super::flights::Flight;
use super::log::Log;
use super::scan::{Finding, Rule, Scanner};
use super::scene::Scene;
use crate::geometry::{Disc, Skin, Surface, Vec2, caught_between};
use crate::index::{Candidates, Group, TILE};
use crate::lanes::{Lanes, MAX_WIDTH, Quad};
use crate::{Impact, Response};

/// What a flight remembers of its last impact.
#[derive(Clone, Copy)]
struct Memory {
    row: u32,
    rect: u32,
    time: f32,
}

pub(super) struct Bounces {
    response: Response,
    hits: Candidates,
    /// By slot, from the second round on.
    memories: [Memory; TILE],
    /// The last impact's normal, or zero if the particle bounced off, and the velocity that it arrived with.
    last_contacts: [Quad; TILE],
}

impl Bounces {
    #[inline(always)]
    pub const fn new(response: Response) -> Self {
        let memories = [Memory { row: 0, rect: 0, time: 0.0 }; TILE];
        Self { response, hits: Candidates::new(), memories, last_contacts: [[0.0; 4]; TILE] }
    }

    /// Finishes the step of a tile that has been launched and scanned. `circle` gives the id of one of its rows.
    pub fn play<L: Lanes>(
        &mut self,
        scanner: &mut Scanner<'_>,
        motion: &mut [&mut [f32]; 4],
        log: &mut Log<'_>,
        circle: impl Fn(u32) -> u32,
    ) {
        let rounds = if self.response.stops() { 1 } else { self.response.max_bounces() };
        for round in 1..=rounds {
            scanner.findings.list::<L>(scanner.flights.len, [0.0, f32::INFINITY], &mut self.hits);
            scanner.flights.len = self.hits.len;
            if self.hits.len == 0 {
                return;
            }
            let any_flying = self.bounce::<L>(scanner, motion, log, round == 1, round == rounds);
            log.end_round(&circle);
            if !any_flying {
                return;
            }
            scanner.scan::<L>(Rule::Bounce, 0);
        }
    }

    /// One round. The flights that hit are packed to the front in place, as none moves to a later slot.
    fn bounce<L: Lanes>(
        &mut self,
        scanner: &mut Scanner<'_>,
        motion: &mut [&mut [f32]; 4],
        log: &mut Log<'_>,
        first: bool,
        last: bool,
    ) -> bool {
        let Self { response, hits, memories, last_contacts } = self;
        let (Scanner { flights, findings, scene, .. }, response) = (scanner, *response);
        let len = motion[0].len();
        let [x, y, vx, vy] = motion.each_mut().map(|column| &mut column[..len]);
        L::enter(
            #[inline(always)]
            move || {
                let (scene, dt, zero, mut any_flying) = (**scene, L::splat(flights.end), L::splat(0.0), false);
                let count = hits.len;
for group @ Group { at, .. } in hits.groups::<L>() {
                    let (flight, hit) = (flights.gather::<L>(group.rows), findings.gather::<L>(group.rows));
                    let surface = Surface { normal: hit.normal, velocity: scene.velocities(group.ids) };
                    let lively = hit.speed.ge(L::splat(response.rest_speed())) | L::everywhere(response.stops());
                    let restitution = L::select(lively, L::splat(response.restitution()), zero);
                    let clings = !restitution.gt(zero);

                    let mut next = hit.arrive(&flight, dt, response.stops());
                    let mut flying = L::everywhere(!last);
                    if !response.stops() {
                        next.velocity =
                            surface.bounce(flight.velocity, hit.speed, restitution, L::splat(response.friction()));
                    }
                    if !first && L::any(clings) {
                        let past = Past::gather(memories, last_contacts, &scene, group);
                        let (wedged, resting) = past.wedges(&scene, surface, &next, hit.skin);
                        next.velocity = Vec2::select(wedged & clings, resting, next.velocity);
                        flying = flying & (!(wedged & clings) | resting.nonzero());
                    }
                    let representable = next.velocity.turnable();
                    next.velocity = Vec2::select(representable, next.velocity, flight.velocity);
                    flying = flying & representable & (next.velocity.nonzero() | L::everywhere(scene.moves()));
                    let next = next.only(flying);
                    flights.set(at, next);
                    any_flying |= L::any(flying);

                    let normal = Vec2::select(clings, hit.normal, Vec2::zero());
                    L::store_quads(
                        [normal.x, normal.y, flight.velocity.x, flight.velocity.y],
                        &mut last_contacts[at..],
                    );

                    let end = next.after(dt - next.elapsed);
                    let ends = L::spill_quads([end.x, end.y, next.velocity.x, next.velocity.y]);
                    let (times, reported) = ((flight.elapsed + hit.time).smaller(dt).spill(), L::bits(lively));
                    for lane in 0..L::WIDTH.min(count - at) {
                        let (slot, rect) = (group.rows[lane], group.ids[lane]);
                        let before =
                            if first { Memory { row: slot, rect, time: 0.0 } } else { memories[slot as usize % TILE] };
                        // The particle stops short of each impact, so the next may seem to come before it.
                        let (row, time) = (before.row as usize, times[lane].larger(before.time));
                        memories[(at + lane) % TILE] = Memory { rect, time, ..before };
                        [x[row], y[row], vx[row], vy[row]] = ends[lane];
                        let Finding { normal, point, speed, .. } = findings.gather::<f32>(&[slot]);
                        let impact = Impact {
                            circle: before.row,
                            rect,
                            normal: normal.into(),
                            point: point.into(),
                            time,
                            speed,
                        };
                        log.push_if(reported >> lane & 1 == 1, impact);
                    }
                }
                any_flying
            },
        )
    }
}

impl<L: Lanes> Finding<L> {
    /// How long `flight` goes on before it stops for this impact, with its skin intact.
    #[inline(always)]
    pub fn stop_time(&self, flight: &Flight<L>) -> L {
        let arrival = self.skin.at_least(flight.after(self.time).magnitude());
        self.skin.stop_time(arrival, self.time, self.speed)
    }

    /// The flight standing at this impact. One that `halts` needs no room to slide on.
    #[inline(always)]
    fn arrive(&self, flight: &Flight<L>, dt: L, halts: bool) -> Flight<L> {
        let time = if halts { Skin::surely_before(self.time) } else { self.stop_time(flight) };
        let center = flight.after(time);
        Flight {
            disc: Disc { center, ..flight.disc },
            velocity: Vec2::zero(),
            elapsed: (flight.elapsed + time).smaller(dt),
            skin: flight.skin.at_least(center.magnitude()),
            stride: flight.stride,
        }
    }
}

/// The previous impact of one vector of flights.
struct Past<L> {
    rects: [u32; MAX_WIDTH],
    surface: Surface<L>,
    arriving: Vec2<L>,
}

impl<L: Lanes> Past<L> {
    #[inline(always)]
    fn gather(memories: &[Memory; TILE], last_contacts: &[Quad; TILE], scene: &Scene<'_>, group: Group<'_>) -> Self {
        let mut rects = [0; MAX_WIDTH];
        for (rect, &slot) in rects.iter_mut().zip(group.rows) {
            *rect = memories[slot as usize % TILE].rect;
        }
        let [normal_x, normal_y, vx, vy] = L::gather_from_tile(last_contacts, group.rows);
        let surface = Surface { normal: Vec2::new(normal_x, normal_y), velocity: scene.velocities(&rects) };
        Self { rects, surface, arriving: Vec2::new(vx, vy) }
    }

    /// Which particles are wedged between this impact and the next, at `surface`, and the velocity of rest there: zero
    /// if either collider is fixed.
    #[inline(always)]
    fn wedges(&self, scene: &Scene<'_>, surface: Surface<L>, next: &Flight<L>, skin: Skin<L>) -> (L::Mask, Vec2<L>) {
        let mut wedged = caught_between([self.surface, surface], self.arriving, next.velocity);
        if L::any(wedged) {
            // Sliding off a round corner gains a little height, which still counts as touching it.
            let radius = next.disc.radius * L::splat(1.0625) + skin.0 * L::splat(8.0);
            let center = next.disc.center - self.surface.velocity * next.elapsed;
            wedged = wedged & Disc { center, radius }.touches(&scene.bodies(&self.rects));
        }
        (wedged, Vec2::select(self.surface.velocity.nonzero(), surface.velocity, Vec2::zero()))
    }
}
