//! The settings of a call, from which each vector of particles gets its [`Rules`].

use core::ops::Range;

use super::OwnValues;
use super::flight::Flight;
use super::particles::{RowVector, State};
use super::rules::Rules;
use crate::Response;
use crate::geometry::{Disc, Vec2};
use crate::lanes::{Lanes, inlined};
use crate::shapes::{is_finite_and_not_negative, is_restitution};

/// The fast paths do not test for overflow, so they run only with a time step above this and a pull below
/// [`MAX_FAST_PATH_PULL`]. A flight that stays within the area that they cover then cannot have overflowed.
const MIN_FAST_PATH_DT: f32 = 1e-15;
/// The limit on the velocity that gravity adds in a step, for the fast paths.
const MAX_FAST_PATH_PULL: f32 = 1e30;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings<'a> {
    pub dt: f32,
    pub response: Response,
    pub own: OwnValues<'a>,
    /// The velocity that the response's gravity adds in a whole step.
    pub pull: [f32; 2],
    /// Whether the response has any gravity.
    pub falls: bool,
    /// Whether any path but the general one may be used.
    pub fast_paths: bool,
}

impl<'a> Settings<'a> {
    #[inline]
    pub fn new(dt: f32, response: Response) -> Self {
        let pull = response.gravity().map(|gravity| gravity * dt);
        let fast_paths = dt > MIN_FAST_PATH_DT && suits_fast_paths(Vec2::from(pull));
        Self {
            dt,
            response,
            own: OwnValues::default(),
            pull,
            falls: Vec2::from(response.gravity()).nonzero(),
            fast_paths,
        }
    }

    /// For a run of the call's `rows`, which then count from zero.
    #[inline]
    pub(super) fn of_run(&self, rows: Range<usize>) -> Self {
        Self { own: self.own.slice(rows), ..*self }
    }

    /// The gravity and the restitution of the vector of rows from the `first` on.
    #[inline(always)]
    pub fn gravity_and_restitution<L: Lanes>(&self, first: usize) -> (Vec2<L>, L) {
        let Rules { gravity, restitution, .. } = self.rules_from(first);
        (gravity, restitution)
    }

    /// Where the particles of that vector are valid.
    #[inline(always)]
    pub fn are_valid<L: Lanes>(&self, first: usize, disc: Disc<L>, velocity: Vec2<L>) -> L::Mask {
        Flight::start(State { disc, velocity }, &self.rules_from(first).all_falling()).is_valid()
    }

    #[inline(always)]
    fn rules_from<L: Lanes>(&self, first: usize) -> Rules<L> {
        if self.own.any() { self.own_rules(RowVector::starting_at(first)) } else { self.shared_rules() }
    }

    /// The rules of particles that have no values of their own.
    #[inline(always)]
    pub(super) fn shared_rules<L: Lanes>(&self) -> Rules<L> {
        let Self { dt, response, pull, falls, .. } = *self;
        Rules {
            dt,
            rest_speed: response.rest_speed(),
            max_bounces: response.max_bounces().into(),
            stops: response.stops(),
            falls,
            weightless: if falls { None } else { Some(L::everywhere(true)) },
            gravity: Vec2::splat(response.gravity()),
            pull: Vec2::splat(pull),
            restitution: L::splat(response.restitution()),
            friction: L::splat(response.friction()),
        }
    }

    /// The rules of some `rows`. One that has an invalid value gets a gravity of NaN. Its velocity at the end of the
    /// step is then not finite, so every pass leaves it as it is.
    #[inline(always)]
    fn own_rules<L: Lanes>(&self, rows: RowVector<L>) -> Rules<L> {
        let mut rules = self.shared_rules::<L>();
        let mut is_valid = L::everywhere(true);
        if let Some(column) = self.own.restitution {
            [rules.restitution] = rows.read([column]);
            is_valid = is_restitution(rules.restitution);
        }
        if let Some(column) = self.own.friction {
            [rules.friction] = rows.read([column]);
            is_valid = is_valid & is_finite_and_not_negative(rules.friction);
        }
        // Adding -0 changes no bit.
        let [x, y] = if let Some(columns) = self.own.acceleration { rows.read(columns) } else { [L::splat(-0.0); 2] };
        rules.accelerated(Vec2::new(L::select(is_valid, x, L::splat(f32::NAN)), y))
    }

    /// The rules of some `rows`, for a long pass. Their own values are read by a call, so that the pass does not grow.
    #[inline(always)]
    pub(super) fn rules<L: Lanes>(&self, rows: RowVector<L>) -> Rules<L> {
        if self.own.any() { self.fetch_rules(rows) } else { self.shared_rules() }
    }

    /// [`own_rules`](Self::own_rules) as a call.
    #[inline(always)]
    pub(super) fn fetch_rules<L: Lanes>(&self, rows: RowVector<L>) -> Rules<L> {
        let rows = &rows;
        L::enter(inlined!(move || self.own_rules(*rows)))
    }
}

/// Where the fast paths can take a particle to which gravity adds this `pull` in a step.
#[inline(always)]
pub(super) fn suits_fast_paths<L: Lanes>(pull: Vec2<L>) -> L::Mask {
    pull.taxicab_norm().lt(L::splat(MAX_FAST_PATH_PULL))
}
