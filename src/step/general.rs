//! The step of any particle, which defines the result.
//!
//! A block of flights races its candidates. Those that hit something are packed together, bounce, and race again, so each
//! round runs on full vectors however few or many collide. What few particles ever need, being [pushed out](push_out) and
//! [riding](ride), is done one at a time.

use core::num::Wrapping;

use super::flight::{Bounce, Contact, Flight, Rules};
use super::in_lane::Context;
use super::particles::{Columns, Motion, Rows, State};
use super::push_out::{Pushed, push_out};
use super::ride::ride;
use crate::geometry::{Cast, Disc, Hit, Meeting, Obstacle, Surface, Turn, Vec2};
use crate::index::{Features, Scene, Table};
use crate::lanes::{Indices, Ints, Lanes, Quad, inlined, set_bits};
use crate::pipeline::{Candidates, Group, Log};
use crate::query::{CASTS, Casts, Judge, Race, Rank, Sealed};

/// The order of an overlap that calls for a push: before every impact, and after being trapped.
const PUSH: f32 = -1.0;
/// A particle still touches its last collider within this many radii and units of skin. Sliding off a round corner gains
/// a little height, and the skin is up to four units on each side of a wedge.
const TOUCHING: [f32; 2] = [1.0625, 8.0];

/// Steps the particles that are left.
#[inline(never)]
pub(super) fn step<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, rules, particles, left, log, sealed, .. } = context;
    // Not in a tuple, through which an unoptimised build would copy them twice, each time to new stack.
    let mut race = Race::new(rules.dt);
    let mut history = History::new();
    let mut winners = Candidates::new();
    for rows in left.take().chunks(CASTS) {
        history.launch::<L>(&mut race.casts, rules, particles, rows);
        race.run::<L>(scene, FirstStrike { rules, at_start: true });
        if race.leaders.has_any(0..rows.len(), PUSH) {
            history.push_out(&mut race, scene, rules, particles, sealed.get_or_insert_with(Sealed::new));
            race.resume::<L>(scene, FirstStrike { rules, at_start: false });
        }
        for number in 1..=rules.rounds() {
            race.leaders.list_winners(race.casts.len, &mut winners);
            race.casts.len = winners.len;
            let mut round =
                Round { scene, rules, number, casts: &mut race.casts, history: &mut history, particles, log };
            let any_flying = winners.len > 0 && round.play::<L>(&mut winners);
            log.end_run();
            if !any_flying {
                break;
            }
            race.run::<L>(scene, FirstStrike { rules, at_start: false });
        }
    }
}

/// Puts first what a flight meets first.
#[derive(Clone, Copy)]
struct FirstStrike<'a> {
    rules: &'a Rules,
    /// Whether the step has only begun, so that an overlap traps a particle or has it pushed out.
    at_start: bool,
}

impl FirstStrike<'_> {
    #[inline(always)]
    fn hit<L: Lanes>(self, meeting: &Meeting<'_, L>) -> Hit<L> {
        let trapped =
            if self.at_start { meeting.is_trapped(self.rules.response.stops()) } else { L::everywhere(false) };
        meeting.strike(self.rules.rests(), trapped)
    }
}

impl Judge for FirstStrike<'_> {
    #[inline(always)]
    fn rank<L: Lanes>(self, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints> {
        let meeting = Meeting::in_step(cast, obstacle, self.rules.dt);
        if !L::any(meeting.is_near()) {
            return Rank::by(L::zero(), L::everywhere(false));
        }
        let Hit { found, order, .. } = self.hit(&meeting);
        let pushes = if self.at_start && self.rules.rests() {
            meeting.needs_push() & !order.negative()
        } else {
            L::everywhere(false)
        };
        Rank::by(L::select(pushes, L::splat(PUSH), order), found | pushes)
    }

    fn time_to_beat(rank: Rank<u32>) -> f32 {
        rank.value().larger(0.0)
    }
}

/// What each flight has beside its cast, by slot.
#[repr(C, align(64))]
struct History {
    rows: [u32; CASTS],
    /// `[launch, landing]`
    velocities: [Quad; CASTS],
    /// Of the last impact: the collider, `[normal, velocity]` of its surface, and `[arriving, time, 1 if it clung]`.
    last_ids: [u32; CASTS],
    surfaces: [Quad; CASTS],
    arrivals: [Quad; CASTS],
}

impl History {
    #[inline]
    const fn new() -> Self {
        Self {
            rows: [0; _],
            velocities: [[0.0; 4]; _],
            last_ids: [0; _],
            surfaces: [[0.0; 4]; _],
            arrivals: [[0.0; 4]; _],
        }
    }

    /// Starts a flight for each row, and moves its particle as if that met nothing.
    fn launch<L: Lanes>(&mut self, casts: &mut Casts, rules: &Rules, particles: &mut Columns<'_>, rows: &[u32]) {
        let padded = rows.len().next_multiple_of(L::WIDTH);
        self.rows[..rows.len()].copy_from_slice(rows);
        self.rows[rows.len()..padded].fill(rows[rows.len() - 1]);
        casts.len = rows.len();
        L::enter(inlined!(|| {
            for at in (0..padded).step_by(L::WIDTH) {
                let rows = Rows::<L>::ascending(&self.rows[at..]);
                let flight = Flight::start(particles.gather(rows), rules);
                self.set_flight(at, &flight, casts);
                particles.scatter(rows, flight.end(rules.dt));
            }
        }));
    }

    /// Makes `flight` that of the slots from `at` on.
    #[inline(always)]
    fn set_flight<L: Lanes>(&mut self, at: usize, Flight { cast, launch, landing }: &Flight<L>, casts: &mut Casts) {
        casts.set(at, cast);
        L::store_quads([launch.x, launch.y, landing.x, landing.y], &mut self.velocities[at..]);
    }

    /// Starts the flights that need a push again from where that leaves them, and passes over the others.
    #[inline(never)]
    fn push_out(
        &mut self,
        race: &mut Race,
        scene: &Scene<'_>,
        rules: &Rules,
        particles: &mut Columns<'_>,
        sealed: &mut Sealed,
    ) {
        for slot in 0..race.casts.len {
            if race.leaders.rank(slot).is_none_or(|rank| rank.value() != PUSH) {
                race.casts.pass_over(slot);
                continue;
            }
            let flight = self.flight::<f32>(&race.casts, Wrapping(slot as u32));
            let flight = match push_out(scene, flight.cast, sealed) {
                Pushed::To(disc) => Flight::start(State { disc, velocity: flight.launch }, rules),
                Pushed::Buried => flight.at(Vec2::zero()).grounded(),
            };
            self.set_flight(slot, &flight, &mut race.casts);
            particles.scatter(Rows::any(Wrapping(self.rows[slot])), flight.end(rules.dt));
            race.leaders.forget(slot..slot + 1);
        }
    }

    #[inline(always)]
    fn flight<L: Lanes>(&self, casts: &Casts, slots: impl Indices<L::Ints>) -> Flight<L> {
        let [launch_x, launch_y, landing_x, landing_y] = L::gather_quads(&self.velocities, slots);
        Flight {
            cast: casts.gather(slots),
            launch: Vec2::new(launch_x, launch_y),
            landing: Vec2::new(landing_x, landing_y),
        }
    }

    #[inline(always)]
    fn contact<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> Contact<L> {
        let [normal_x, normal_y, vx, vy] = L::gather_quads(&self.surfaces, slots);
        let [arriving_x, arriving_y, time, clung] = L::gather_quads(&self.arrivals, slots);
        let surface = Surface { normal: Vec2::new(normal_x, normal_y), velocity: Vec2::new(vx, vy) };
        Contact { surface, clung: clung.positive(), arriving: Vec2::new(arriving_x, arriving_y), time }
    }

    #[inline(always)]
    fn set_contact<L: Lanes>(
        &mut self,
        at: usize,
        ids: L::Ints,
        &Contact { surface, clung, arriving, time }: &Contact<L>,
    ) {
        ids.store(&mut self.last_ids[at..]);
        L::store_quads(
            [surface.normal.x, surface.normal.y, surface.velocity.x, surface.velocity.y],
            &mut self.surfaces[at..],
        );
        L::store_quads(
            [arriving.x, arriving.y, time, L::select(clung, L::splat(1.0), L::zero())],
            &mut self.arrivals[at..],
        );
    }
}

/// One impact for each flight that has one.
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
        let table = &self.scene.table;
        L::enter(inlined!(|| {
            winners.for_each::<L>(inlined!(
                |group, count| any_flying |= self.bounce::<L>(table, group, L::first_lanes(count))
            ));
        }));
        any_flying
    }

    #[inline(always)]
    fn bounce<L: Lanes>(
        &mut self,
        table: &Table<'_>,
        Group { at, rows: slots, items: ids }: Group<'_, L::Ints>,
        present: u32,
    ) -> bool {
        let (rules, among_movers) = (self.rules, table.has(Features::MOVES));
        let (flight, obstacle) = (self.history.flight::<L>(self.casts, slots), table.obstacles::<L>(ids));
        let hit =
            FirstStrike { rules, at_start: self.number == 1 }.hit(&Meeting::in_step(&flight.cast, &obstacle, rules.dt));
        debug_assert_eq!(L::bits(hit.found) & present, present, "a winner has no hit");
        let (carried, material) =
            (obstacle.velocity_at(hit.point, flight.cast.elapsed + hit.time), table.materials(ids, rules.material()));
        let mut bounce = flight.bounce(&hit, carried, material, rules, rules.falls || table.has(Features::SPINS));
        bounce.flight = bounce.flight.following(&obstacle, &hit, material, rules.dt);

        let mut spent = L::everywhere(self.number == rules.rounds());
        if self.number > 1 {
            spent = spent | self.wedge(table, slots, &obstacle, &hit, &mut bounce);
        }
        let rides = L::bits(spent & bounce.flight.goes_on(true)) & present;
        let next = Flight::select(spent, &bounce.flight.grounded(), &bounce.flight);

        let rows = slots.gather(&self.history.rows);
        rows.store(&mut self.history.rows[at..]);
        self.history.set_contact(at, ids.vector(), &bounce.contact);
        self.history.set_flight(at, &next, self.casts);
        self.particles.scatter(Rows::any(rows), next.end(rules.dt));
        self.log.record(L::bits(bounce.impact.found) & present, rows, ids.vector(), &bounce.impact);
        if among_movers && rides != 0 {
            self.ride(at, rides, &bounce.flight.cast.disc.radius.spill());
        }
        L::any(next.goes_on(among_movers))
    }

    /// Gives the particles that are caught between this collider and their last the velocity that neither blocks. Returns
    /// those that have nothing left to do but ride.
    #[cfg_attr(optimised, inline(always))]
    fn wedge<L: Lanes>(
        &self,
        table: &Table<'_>,
        slots: impl Indices<L::Ints>,
        obstacle: &Obstacle<L>,
        hit: &Hit<L>,
        bounce: &mut Bounce<L>,
    ) -> L::Mask {
        let (mut last, Cast { disc, elapsed, .. }) = (self.history.contact::<L>(slots), bounce.flight.cast);
        let last_obstacle = table.obstacles::<L>(slots.gather(&self.history.last_ids));
        if let Some(spin) = last_obstacle.spin {
            let turned = Turn::by(spin.rate * (elapsed - last.time)).apply(last.surface.normal);
            last.surface = Surface {
                normal: Vec2::select(spin.turns(), turned, last.surface.normal),
                velocity: last_obstacle.velocity_at(disc.center, elapsed),
            };
        }
        let (wedge, caught) = bounce.after(&last);
        if !L::any(caught) {
            return caught;
        }
        let center = disc.center + last_obstacle.displacement(disc.center, elapsed, -elapsed);
        let radius =
            disc.radius + last_obstacle.grown(disc.radius).times(TOUCHING[0] - 1.0) + hit.skin.units(TOUCHING[1]);
        let caught = caught & last_obstacle.touches(Disc { center, radius });
        let (shared, squeezed) = wedge.shared_velocity();
        let (squeezed, both_move) = (squeezed | !shared.turnable(), last_obstacle.moves() & obstacle.moves());

        // A fixed wall wins a squeeze, and the other collider passes over the particle.
        let stopped = bounce.flight.at(Vec2::zero()).grounded();
        let wedged = Flight::select(
            squeezed & !both_move,
            &stopped,
            &bounce.flight.at(Vec2::select(squeezed, wedge.second.velocity, shared)),
        );
        bounce.flight = Flight::select(caught, &wedged, &bounce.flight);
        // The corner of a drum moves in an arc, which only a ride can follow.
        caught & both_move & (squeezed | (last_obstacle.spins() & obstacle.spins()))
    }

    /// Moves the particles in some `lanes` of the slots from `at` on with their last colliders.
    #[inline(never)]
    fn ride(&mut self, at: usize, lanes: u32, radii: &[f32]) {
        for (slot, radius) in set_bits(lanes).map(|lane| (Wrapping((at + lane) as u32), radii[lane])) {
            let Flight { cast, launch: velocity, .. } = self.history.flight::<f32>(self.casts, slot);
            let (cast, surface) =
                (Cast { disc: Disc { radius, ..cast.disc }, ..cast }, self.history.contact::<f32>(slot).surface);
            let motion: Motion<f32> =
                ride(self.scene, cast, velocity, slot.gather(&self.history.last_ids).0, surface.normal);
            self.particles.scatter(Rows::any(slot.gather(&self.history.rows)), motion);
        }
    }
}
