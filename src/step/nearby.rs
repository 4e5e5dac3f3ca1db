//! The step among the few colliders that each particle comes near, whatever their shape.

use super::Rules;
use super::flight::Flight;
use super::in_lane::{Context, Finder, Finding, Tally};
use super::particles::State;
use crate::geometry::{Cast, Hit, Meeting, Vec2};
use crate::index::{Features, NearList, NearLists, Scene, Table, Uncharted};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::Stage;

/// Finishes picks among the colliders near them, but leaves those near a spinner. Unless it `takes_movers` it leaves those
/// near any mover, and runs faster. Some lists may have been `found` already.
#[inline(never)]
pub(super) fn finish<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    takes_movers: bool,
    found: Option<&NearLists>,
) -> Tally {
    let (scene, uncharted, rules) = (context.scene, context.uncharted, *context.rules);
    let (table, unwanted) =
        if takes_movers { (scene.table, Features::SPINS) } else { (scene.fixed_table(), Features::MOVES) };
    // Absorbing matters here only as a material, because a particle that starts in overlap is left.
    let table = &table.ignoring(Features::ABSORBS | Features::SPINS);
    L::enter(inlined!(|| {
        context.finish::<L>(table, &mut Among { scene, uncharted, table, rules, unwanted, found, lists: Stage::new() })
    }))
}

/// Finds the impacts on the colliders in each particle's list.
struct Among<'a, L: Lanes> {
    scene: &'a Scene<'a>,
    uncharted: &'a Uncharted,
    table: &'a Table<'a>,
    rules: Rules,
    unwanted: Features,
    found: Option<&'a NearLists>,
    lists: Stage<NearList<L>>,
}

impl<L: Lanes> Finder<L> for Among<'_, L> {
    #[inline(always)]
    fn prepare(&mut self, first: usize, states: &Stage<State<L>>, vectors: usize) {
        let Self { scene, uncharted, rules, unwanted, found, .. } = *self;
        self.lists.run(
            vectors,
            inlined!(|vector| {
                if let Some(found) = found
                    && let Some(list) = found.load(first + vector * L::WIDTH, scene, unwanted)
                {
                    return list;
                }
                let cast = Flight::start(states[vector], &rules).cast;
                NearList::new(scene, uncharted, &cast, L::splat(rules.dt), cast.disc.radius.ge(L::zero()), unwanted)
            }),
        );
    }

    #[inline(always)]
    fn find(&self, vector: usize, cast: &Cast<L>, still: L::Mask) -> Finding<L> {
        let (mut best, mut best_ids, mut carried) = (Hit::nothing(), L::Ints::splat(0), Vec2::zero());
        let near = &self.lists[vector];
        let (mut known, mut held) = (near.known, L::everywhere(false));
        for place in 0.. {
            let Some((ids, present)) = near.get(place, known) else { break };
            let obstacle = self.table.obstacles::<L>(ids);
            let cast = &cast.only(present);
            let meeting = Meeting::in_step(cast, &obstacle, self.rules.dt);
            if place > 0 && !L::any(meeting.is_near()) {
                continue;
            }
            known = known & !meeting.has_lost_skin();
            if L::any(still & present) {
                let material = self.table.materials(ids, self.rules.material());
                held = held | (still & present & meeting.holds(&material, self.rules.gravity()).0);
            }
            let hit = meeting.strike(self.rules.rests(), L::everywhere(false));
            known = known & !meeting.stubs(&hit);
            let comes_first = hit.order.lt(best.order) | (hit.order.le(best.order) & L::ints_lt(ids, best_ids));
            let wins = present & hit.found & (!best.found | comes_first);
            (best, best_ids) = if place == 0 {
                (Hit { found: wins, ..hit }, ids)
            } else {
                (Hit::select(wins, &hit, &best), L::select_ints(wins, ids, best_ids))
            };
            if self.table.has(Features::MOVES) {
                carried = Vec2::select(wins, obstacle.velocity_at(hit.point, L::zero()), carried);
            }
        }
        let hit = Hit { found: known & best.found, ..best };
        Finding { free: known & !best.found, held: known & held, hit, ids: best_ids, carried }
    }

    #[inline(always)]
    fn is_free(&self, _: usize, cast: &Cast<L>, active: L::Mask) -> L::Mask {
        let Self { scene, uncharted, table, rules, unwanted, .. } = *self;
        let near = NearList::<L>::new(scene, uncharted, cast, cast.time_left(rules.dt), active, unwanted);
        let mut free = near.known;
        for place in 0.. {
            let Some((ids, present)) = near.get(place, free) else { break };
            free = free & !(present & Meeting::in_step(cast, &table.obstacles::<L>(ids), rules.dt).may_strike());
        }
        free
    }
}
