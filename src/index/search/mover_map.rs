//! Where a few movers go during one call. For the cull and the lanes, the map takes the place of their grids.
//!
//! The index never knows `dt`, so each call maps the swept AABBs itself. A mover has one bit. For each side of a box, a
//! table says which movers do not lie wholly beyond that side, so four lookups give those that a box of any size may
//! meet.

use super::Scene;
use crate::geometry::Aabb;
use crate::lanes::{Indices, Ints, Lanes};
use crate::memory::ShortList;

const BITS: usize = 32;
/// How many steps each table takes across the bounds of the movers.
const LINES: usize = 512;
/// Two lines share a number. That along y has the top bits, so a shift alone gives an index that needs no check.
const Y_SHIFT: usize = (u32::BITS - LINES.ilog2()) as usize;
/// A call of fewer circles would not repay the making of a map.
const MIN_ROWS: usize = 512;
/// Lines that are further apart than so many reaches of the movers' grid tell less than that does.
const MAX_LINE_IN_REACHES: f32 = 4.0;

pub(super) struct MoverMap {
    /// By side of a box, and then by line.
    tables: [[u32; LINES]; 4],
    /// The edges of the bounds of all the movers, where the lines of each side start.
    origins: [f32; 4],
    /// They are negative for the upper sides, whose lines count downward.
    lines_per_unit: [f32; 4],
    /// By bit.
    ids: [u32; BITS],
}

/// The id and the swept AABB of each visible mover, and the bounds of all those.
pub(super) struct Movers {
    each: ShortList<(u32, Aabb), BITS>,
    all: Aabb,
}

impl Movers {
    /// `None` if a call of so many `rows` does better without a map. That includes movers that are too few to have a
    /// grid.
    #[inline]
    pub fn worth_a_map(scene: &Scene<'_>, rows: usize) -> Option<Self> {
        let views = scene.views.iter().filter(|view| view.dt.is_some());
        if rows < MIN_ROWS || scene.mover_count() > BITS {
            return None;
        }
        let reach = views.filter_map(|view| Some(view.grids.first()?.layout.reach)).reduce(f32::min)?;
        let mut movers = ShortList::<(u32, Aabb), BITS>::default();
        scene.movers().for_each(|mover| movers.push(mover));
        let all = movers.iter().fold(Aabb::EMPTY, |all, (_, swept)| all.union(&swept.clamped()));
        (all.size().max_norm() / LINES as f32 <= reach * MAX_LINE_IN_REACHES).then_some(Self { each: movers, all })
    }
}

impl MoverMap {
    pub fn new(Movers { each: movers, all }: &Movers) -> Self {
        // The last line is beyond every mover.
        let [x, y]: [f32; 2] = all.size().into();
        let lines_per_unit = [x, y, -x, -y].map(|size| (LINES - 2) as f32 / size);
        let mut map = Self { tables: [[0; _]; _], origins: all.edges(), lines_per_unit, ids: [0; _] };
        for (bit, &(id, swept)) in movers.iter().enumerate() {
            map.ids[bit] = id;
            for side in 0..4 {
                let line = map.line(side, swept.edges()[side ^ 2]).0 as usize;
                map.tables[side][line] |= 1 << bit;
            }
        }
        for table in &mut map.tables {
            (1..LINES).rev().for_each(|line| table[line - 1] |= table[line]);
        }
        map
    }

    /// The line never falls as an edge moves inward, however it rounds. An edge that has overflowed to NaN excludes
    /// nothing.
    #[inline(always)]
    fn line<L: Lanes>(&self, side: usize, edge: L) -> L::Ints {
        let line = (edge - L::splat(self.origins[side])).times(self.lines_per_unit[side]);
        line.within(L::zero(), L::splat((LINES - 1) as f32)).truncate()
    }

    /// The lines of the sides of some `bounds`: those of the lower sides in one number, and those of the upper in
    /// another.
    #[inline(always)]
    pub fn lines<L: Lanes>(&self, Aabb { min, max }: &Aabb<L>) -> [L::Ints; 2] {
        [self.line(0, min.x) | self.line(1, min.y) << Y_SHIFT, self.line(2, max.x) | self.line(3, max.y) << Y_SHIFT]
    }

    /// The bits of the movers that a box with these [`lines`](Self::lines) may meet.
    #[inline(always)]
    pub fn between(&self, lower: u32, upper: u32) -> u32 {
        let movers = |side: usize, line: u32| self.tables[side][line as usize % LINES];
        movers(0, lower) & movers(1, lower >> Y_SHIFT) & movers(2, upper) & movers(3, upper >> Y_SHIFT)
    }

    /// The same for some `bounds`.
    #[inline(always)]
    pub fn near<L: Lanes>(&self, bounds: &Aabb<L>) -> L::Ints {
        let [lower, upper] = self.lines(bounds);
        let (mut movers, upper) = (lower.spill(), upper.spill());
        for lane in 0..L::WIDTH {
            movers[lane] = self.between(movers[lane], upper[lane]);
        }
        L::Ints::load(&movers)
    }

    /// Takes the lowest out of some `bits`, and returns the id of its mover. That means nothing in a lane that has
    /// none.
    #[inline(always)]
    pub fn take_first<L: Lanes>(&self, bits: &mut L::Ints) -> L::Ints {
        let lowest = *bits & (L::Ints::splat(0) - *bits);
        *bits = *bits - lowest;
        // The exponent of a power of two is 127 more than the number of its bit.
        let bit = ((L::from_ints(lowest).to_bits() >> 23) + L::Ints::splat(1)) & L::Ints::splat(BITS as u32 - 1);
        bit.gather(&self.ids)
    }
}
