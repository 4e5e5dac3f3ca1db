//! All that a step depends on, but for the rows themselves and the movers.

use crate::index::{Level, Stamp};
use crate::step::{Lists, Settings};

#[derive(Clone, Copy)]
pub(crate) struct Conditions {
    /// A change of these wakes every row.
    pub(super) setup: Setup,
    /// Of the fixed colliders.
    pub(super) stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setup {
    /// The bits of `dt` and of the response's numbers. The sign of a zero may show in a result.
    numbers: [u32; 6],
    max_bounces: u8,
    stops: bool,
    /// Which of the [own columns](crate::step::OwnValues::columns) are given.
    own_columns: [bool; 4],
    seen_layers: Option<u32>,
    /// A row that has a record stays awake, so it matters which are listed.
    lists_impacts: bool,
    impulse_layers: Option<u32>,
}

impl Conditions {
    pub fn new(&Settings { dt, response, own, .. }: &Settings<'_>, level: &Level<'_>, lists: &Lists<'_>) -> Self {
        let [gravity_x, gravity_y] = response.gravity();
        let numbers = [dt, response.restitution(), response.friction(), response.rest_speed(), gravity_x, gravity_y];
        let setup = Setup {
            numbers: numbers.map(f32::to_bits),
            max_bounces: response.max_bounces(),
            stops: response.stops(),
            own_columns: own.columns().map(|column| column.is_some()),
            seen_layers: if let Level::Index { layers, .. } = *level { layers } else { None },
            lists_impacts: lists.impacts.is_some(),
            impulse_layers: lists.impulses.is_some().then_some(lists.layers),
        };
        Self { setup, stamp: level.stamp() }
    }
}
