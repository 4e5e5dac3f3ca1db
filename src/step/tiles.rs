//! The step in a tiled level, where a particle's room says what it can hit.

use core::num::Wrapping;

use super::Rules;
use super::bounce::Contact;
use super::flight::Flight;
use super::in_lane::{Context, Finder, Finding, Tally};
use super::particles::{Motion, Rows, State};
use super::passes::FirstPass;
use super::strip::{Strip, Unfinished, Verdict};
use crate::geometry::{Cast, Disc, Hit, Skin, Vec2};
use crate::index::{Beyond, Clearance, Features, Leg, Room, Rooms, Scene, Uncharted, Wall};
use crate::lanes::{Ints, Lanes, Listed, MAX_WIDTH, inlined};
use crate::pipeline::{STAGE_VECTORS, STRIP, Stage};
use crate::query::Others;

/// With more impacts than this, a particle is as fast in the general path.
const ROUNDS: usize = 3;
/// How many rooms a particle may cross between two impacts.
const HOPS: usize = 8;

/// The first pass in a level that has rooms.
pub(super) struct InTiles<'a> {
    tiles: Tiles<'a>,
    cells: [u32; STRIP],
    others: Others<'a>,
}

impl<'a> InTiles<'a> {
    #[inline]
    pub fn new(tiles: Tiles<'a>, others: Others<'a>) -> Self {
        Self { tiles, cells: [0; _], others }
    }
}

impl FirstPass for InTiles<'_> {
    /// Looking for still particles costs a fifth of what finishing one without that does.
    const SETTLED_AT: f32 = 0.2;

    #[inline(never)]
    fn sieve<L: Lanes>(&mut self, strip: &mut Strip<'_>, settled: bool, unfinished: &mut Unfinished) {
        let (tiles @ Tiles { scene, rooms, rules, .. }, Self { cells, others, .. }) = (self.tiles, self);
        rooms.locate::<L>(strip.positions(), cells);
        strip.search::<L>(scene, rules, others);
        let (cells, others) = (&*cells, &*others);
        if !settled {
            return L::enter(inlined!(|| {
                let sieve = rooms.sieve::<L>();
                strip.sieve::<L>(
                    rules,
                    unfinished,
                    inlined!(|at, flight, end| {
                        let (free, _) =
                            sieve.look(Listed::new(&cells[at..]), among_tiles(flight, end, others, at).cast.disc, end);
                        Verdict { free, still: None }
                    }),
                );
            }));
        }
        L::enter(inlined!(|| {
            let (sieve, table) = (rooms.sieve::<L>(), scene.table);
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, end| {
                    let (cell, flight @ Flight { cast, .. }) =
                        (Listed::new(&cells[at..]), among_tiles(flight, end, others, at));
                    let (free, room) = sieve.look(cell, cast.disc, end);
                    let (hit, ids) = rooms.resting(&tiles.clearance(&cast), &room, cell);
                    let holds = table.materials(ids, rules.material()).holds(hit.normal, rules.gravity());
                    let still = hit.found & holds & rules.may_be_held(flight.launch);
                    Verdict { free, still: Some(still & cast.disc.can_move(cast.velocity)) }
                }),
            );
        }));
    }

    fn finish<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) -> Tally {
        finish::<L>(context, self.tiles)
    }
}

/// Takes out the flights that may meet something that the rooms do not know of.
#[inline(always)]
fn among_tiles<L: Lanes>(flight: &Flight<L>, end: Vec2<L>, others: &Others<'_>, at: usize) -> Flight<L> {
    Flight { cast: flight.cast.only(others.are_far(at, flight.cast.disc, end)), ..*flight }
}

/// The sieve for a run of one particle. Returns whether that has finished it.
#[inline]
pub(super) fn flies_alone(context: &mut Context<'_, '_, '_>, Tiles { rooms, rules, uncharted, .. }: Tiles<'_>) -> bool {
    let row = Rows::<f32>::any(Wrapping(0));
    let flight = Flight::unchecked(context.particles.gather(row), &rules);
    let (disc, end) = (flight.cast.disc, flight.unchecked_end(rules.dt));
    let is_free = uncharted.is_empty() && rooms.sieve().look(rooms.cell(disc.center), disc, end).0;
    if is_free {
        context.particles.scatter(row, Motion { position: end, velocity: flight.landing });
    }
    is_free
}

/// Finishes the picks that stay in their room, or bounce once off its wall.
#[inline(never)]
pub(super) fn finish<L: Lanes>(context: &mut Context<'_, '_, '_>, tiles: Tiles<'_>) -> Tally {
    L::enter(inlined!(|| {
        let mut finder = InRoom { tiles, rooms: Stage::new(), legs: Stage::new(), beyond: Stage::new() };
        context.finish::<L>(&tiles.scene.table, &mut finder)
    }))
}

/// Finishes the listed particles that have a few impacts, each perhaps some rooms away.
#[inline(never)]
pub(super) fn step_listed<L: Lanes>(context: &mut Context<'_, '_, '_>, tiles: Tiles<'_>) {
    L::enter(inlined!(|| {
        let (Context { scene, rules, particles, left, log, .. }, rooms) = (context, tiles.rooms);
        left.drop_finished::<L>(inlined!(|rows, present| {
            let before = particles.gather::<L>(Rows::any(rows));
            let (mut flight, mut impacts) = (Flight::start(before, rules), [None::<(Hit<L>, L::Ints)>; ROUNDS]);
            let mut active = flight.cast.disc.radius.ge(L::zero());
            let (mut done, mut last) = (!active, None::<Contact<L>>);
            for number in 1..=ROUNDS + 1 {
                let (center, circle) = (flight.cast.disc.center, tiles.clearance(&flight.cast));
                // One with no velocity may be held by two surfaces together, which only the general path knows.
                let moving = tiles.clear_of_others(&flight.cast, active & !rules.may_be_held(flight.launch));
                let wall = rooms.first_wall(&circle, rooms.room_of(center), moving, HOPS);
                done = done | wall.free;
                if number > ROUNDS || !L::any(wall.found) {
                    break;
                }
                let mut finding = tiles.finding(&wall, flight.cast.skin);
                let mut bounce = finding.bounce(&flight, number, &scene.table, rules, scene.has_movers());
                active = finding.hit.found;
                if let Some(last) = &last {
                    active = active & !bounce.follows(last);
                }
                (flight, last) = (Flight::select(active, &bounce.flight, &flight), Some(bounce.contact));
                impacts[number - 1] = Some((bounce.impact, finding.ids));
                let goes_on = flight.goes_on(scene.has_movers());
                (done, active) = (done | (active & !goes_on), active & goes_on);
                if !L::any(active) {
                    break;
                }
            }
            particles.scatter(Rows::any(rows), Motion::select(done, flight.end(rules.dt), before.motion()));
            let start = log.len();
            for (impact, ids) in impacts.iter().flatten() {
                let round_start = log.len();
                log.record(L::bits(done & impact.found) & present, rows, *ids, impact);
                log.merge_since(start, round_start);
            }
            L::bits(done)
        }));
    }));
}

#[derive(Clone, Copy)]
pub(super) struct Tiles<'a> {
    scene: &'a Scene<'a>,
    rooms: &'a Rooms,
    rules: Rules,
    uncharted: &'a Uncharted,
    /// Whether anything asks which collider was hit.
    needs_ids: bool,
}

impl<'a> Tiles<'a> {
    #[inline(always)]
    pub fn new(&Context { scene, uncharted, rules, ref log, .. }: &Context<'a, '_, '_>) -> Option<Self> {
        let needs_ids = log.is_wanted() || scene.table.has(Features::MATERIAL);
        Some(Self { scene, rooms: scene.rooms()?, rules: *rules, uncharted, needs_ids })
    }

    /// Those of some `lanes` whose stretch comes near nothing that the rooms do not know of.
    #[inline(always)]
    fn clear_of_others<L: Lanes>(&self, cast: &Cast<L>, lanes: L::Mask) -> L::Mask {
        self.uncharted.clear_lanes(self.scene, cast, cast.time_left(self.rules.dt), lanes)
    }

    #[inline(always)]
    fn clearance<L: Lanes>(&self, cast: &Cast<L>) -> Clearance<L> {
        let Cast { disc: Disc { center, radius }, velocity, skin, .. } = *cast;
        Clearance {
            center,
            velocity,
            duration: Skin::look_ahead(cast.time_left(self.rules.dt)),
            impact_radius: skin.impact_radius(radius),
            resting_radius: if self.rules.rests() { Some(skin.outer_radius(radius)) } else { None },
            push_radius: skin.push_radius(radius),
            skin,
            corners_yield: true,
        }
    }

    #[inline(always)]
    fn finding<L: Lanes>(&self, wall: &Wall<L>, skin: Skin<L>) -> Finding<L> {
        let ids = if self.needs_ids { self.rooms.owners::<L>(wall.cell) } else { L::Ints::splat(0) };
        Finding { free: wall.free, held: L::everywhere(false), hit: wall.hit(skin), ids, carried: Vec2::zero() }
    }
}

/// Finds the impacts on the walls of each particle's own room.
struct InRoom<'a, L: Lanes> {
    tiles: Tiles<'a>,
    rooms: Stage<Room<L>>,
    legs: Stage<Leg<L>>,
    beyond: Stage<Beyond<L>>,
}

impl<L: Lanes> Finder<L> for InRoom<'_, L> {
    #[inline(always)]
    fn prepare(&mut self, _: usize, states: &Stage<State<L>>, vectors: usize) {
        let Self { tiles, rooms, legs, beyond } = self;
        // A gather takes its cells from a list, which must be written well before that if the processor is not to wait.
        let mut cells = [[0; MAX_WIDTH]; STAGE_VECTORS];
        for (vector, cells) in cells[..vectors].iter_mut().enumerate() {
            tiles.rooms.cell(states[vector].disc.center).store(cells);
        }
        rooms.run(
            vectors,
            inlined!(|vector| tiles.rooms.room_in(Listed::new(&cells[vector]), states[vector].disc.center)),
        );
        legs.run(
            vectors,
            inlined!(|vector| {
                let cast = Flight::start(states[vector], &tiles.rules).cast;
                let (room, circle) = (&rooms[vector], tiles.clearance(&cast));
                tiles.rooms.leg(&circle, room, tiles.clear_of_others(&cast, room.holds_start(&circle)))
            }),
        );
        for (vector, cells) in cells[..vectors].iter_mut().enumerate() {
            let circle = tiles.clearance(&Flight::unchecked(states[vector], &tiles.rules).cast);
            tiles.rooms.cell_beyond(&circle, &legs[vector]).store(cells);
        }
        beyond.run(vectors, inlined!(|vector| tiles.rooms.beyond(Listed::new(&cells[vector]))));
    }

    #[inline(always)]
    fn find(&self, vector: usize, cast: &Cast<L>, still: L::Mask) -> Finding<L> {
        let (Tiles { scene, rules, .. }, leg) = (&self.tiles, &self.legs[vector]);
        let mut finding = self.tiles.finding(&leg.wall(&self.tiles.clearance(cast), &self.beyond[vector]), cast.skin);
        if L::any(still) {
            let holds = scene.table.materials(finding.ids, rules.material()).holds(finding.hit.normal, rules.gravity());
            finding.held = still & finding.hit.found & leg.pressing & holds;
        }
        finding
    }

    #[inline(always)]
    fn is_free(&self, vector: usize, cast: &Cast<L>, active: L::Mask) -> L::Mask {
        self.tiles.clear_of_others(cast, active & self.rooms[vector].holds(&self.tiles.clearance(cast)))
    }
}
