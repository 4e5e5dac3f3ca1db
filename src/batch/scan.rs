//! For each flight of a tile, the one rectangle that matters: the first that it hits, or the one that it is deepest in.
//!
//! Candidates go through three sieves, and are packed after each so that the costlier formulas run on full vectors: a
//! box test, the faces, and the round corners.

use core::marker::PhantomData;

use super::encounter::{Encounter, Rule};
use super::findings::Findings;
use super::flights::Flights;
use super::scene::{Colliders, Scene};
use crate::index::{Candidates, Drift, Path, Refine, Search};
use crate::lanes::Lanes;

/// For up to this many pairs, one pass that solves corners too is faster than two.
const FEW_PAIRS: usize = 24;

/// A tile of flights, and the means to scan them against a scene.
pub(super) struct Scanner<'a> {
    pub scene: &'a Scene<'a>,
    pub drift: Drift<'a>,
    pub flights: Flights,
    pub findings: Findings,
    search: Search,
}

impl<'a> Scanner<'a> {
    #[inline]
    pub const fn new(scene: &'a Scene<'a>, drift: Drift<'a>) -> Self {
        Self { scene, drift, flights: Flights::new(), findings: Findings::new(), search: Search::new() }
    }

    /// Replaces the findings. `first` is the row of the first flight, which only a row-by-row scene needs.
    pub fn scan<L: Lanes>(&mut self, rule: Rule, first: usize) {
        let Self { scene, drift, flights, findings, search } = self;
        // Pushing out happens at time 0, where the grids know of every collider.
        let drift = if matches!(rule, Rule::Shove | Rule::Deepest) { Drift::default() } else { *drift };
        findings.reset::<L>(flights.len);
        let mut scan = Scan::<L> { rule, scene, flights, findings, lanes: PhantomData };
        scene.search::<L>(search, first, flights.boxes(), drift, &mut scan);
    }
}

struct Scan<'a, L> {
    rule: Rule,
    scene: &'a Scene<'a>,
    flights: &'a Flights,
    findings: &'a mut Findings,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Scan<'_, L> {
    fn keep_near(&self, candidates: &mut Candidates) {
        let Self { rule, flights, .. } = *self;
        enter::<L>(
            self.scene,
            rule,
            #[inline(always)]
            move |colliders, rule| {
                candidates.retain::<L>(
                    #[inline(always)]
                    |group| {
                        L::bits(Encounter::<L>::new(rule, &colliders, flights, group).is_near(rule))
                            & colliders.visible(group.ids)
                    },
                );
            },
        );
    }

    /// Offers what each pair finds, and keeps the pairs that meet a corner unless `CORNERS` is set.
    fn evaluate<const CORNERS: bool>(&mut self, candidates: &mut Candidates) {
        let Self { rule, scene, flights, .. } = *self;
        self.findings.weigh(candidates.len, |findings| {
            enter::<L>(
                scene,
                rule,
                #[inline(always)]
                move |colliders, rule| {
                    candidates.retain::<L>(
                        #[inline(always)]
                        |group| {
                            let encounter = Encounter::<L>::new(rule, &colliders, flights, group);
                            let (finding, unsolved) = if CORNERS && rule == Rule::Deepest {
                                (encounter.contact(), L::everywhere(false))
                            } else {
                                encounter.impact(rule, CORNERS)
                            };
                            findings.offer(group, finding);
                            L::bits(unsolved)
                        },
                    );
                },
            );
        });
    }
}

/// [`Scene::enter`], with `work` compiled apart for a sweep, which needs none of the code for the skin. One lane
/// is measurably slower that way, so it keeps the general code.
#[inline(always)]
fn enter<L: Lanes>(scene: &Scene<'_>, rule: Rule, work: impl FnOnce(Colliders<'_>, Rule)) {
    match rule {
        Rule::Sweep if L::WIDTH > 1 => scene.enter::<L, _>(
            #[inline(always)]
            move |colliders| work(colliders, Rule::Sweep),
        ),
        _ => scene.enter::<L, _>(
            #[inline(always)]
            move |colliders| work(colliders, rule),
        ),
    }
}

impl<L: Lanes> Refine for Scan<'_, L> {
    fn decide(&mut self, candidates: &mut Candidates) {
        self.keep_near(candidates);
        if candidates.len > FEW_PAIRS && self.rule != Rule::Deepest {
            self.evaluate::<false>(candidates);
        }
        if candidates.len > 0 {
            self.evaluate::<true>(candidates);
        }
    }

    fn path(&self, slot: usize) -> Option<Path> {
        // A rank is never below its impact's time, so nothing that is reached later than the best rank can beat it.
        let best = if self.rule == Rule::Deepest { 0.0 } else { self.findings.rank(slot) };
        self.flights.path(slot, best).filter(|_| best >= 0.0)
    }
}
