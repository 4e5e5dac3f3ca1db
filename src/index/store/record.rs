//! A collider as the store keeps it: a quad for each column, and the features that say which columns matter.

use core::ops::BitOr;

use super::triangle::TriangleRecord;
use crate::geometry::{Aabb, Frame, OrientedBox};
use crate::index::footprint::Footprint;
use crate::index::margins::spin_margin;
use crate::lanes::{Lanes, Quad, inlined, unlikely, unrolled};
use crate::shapes::{Collider, Core, Rect, RotatedRect, Shape};

/// What sets colliders apart from fixed, sharp, axis-aligned ones. A level pays only for the features that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features(pub(in crate::index) u32);

impl Features {
    pub const NONE: Self = Self(0);
    /// A triangle is rotated too: its core in the store is the rotated rectangle around it.
    pub const ROTATED: Self = Self(1);
    pub const ROUNDED: Self = Self(1 << 1);
    pub const ONE_WAY: Self = Self(1 << 2);
    pub const ABSORBS: Self = Self(1 << 3);
    /// A restitution, a friction or a surface speed of its own, or absorbing.
    pub const MATERIAL: Self = Self(1 << 4);
    pub const MOVES: Self = Self(1 << 5);
    pub const SPINS: Self = Self(1 << 6);
    /// The collider has a pivot, even if its rate of spin is zero.
    pub const HAS_PIVOT: Self = Self(1 << 7);
    pub const TRIANGLE: Self = Self(1 << 8);
    /// The features that a query about a single moment ignores.
    pub const BEHAVIOUR: Self = Self(Self::ONE_WAY.0 | Self::ABSORBS.0 | Self::MOVES.0 | Self::SPINS.0);
    pub(in crate::index) const COUNT: usize = 9;
    /// Not a collider at all, but a free id.
    pub(super) const VACANT: Self = Self(1 << Self::COUNT);

    #[inline(always)]
    pub(in crate::index) fn of(collider: &Collider) -> Self {
        let &Collider { restitution, friction, surface_speed, absorbing, .. } = collider;
        Self::ROTATED.when(!matches!(collider.core, Core::Rect(Shape::Aligned(_))))
            | Self::TRIANGLE.when(matches!(collider.core, Core::Triangle(_)))
            | Self::ROUNDED.when(collider.rounding != 0.0)
            | Self::ONE_WAY.when(collider.one_way.is_some())
            | Self::ABSORBS.when(absorbing)
            | Self::MATERIAL.when(restitution.or(friction).is_some() || surface_speed != 0.0 || absorbing)
            | Self::MOVES.when(collider.moves())
            | Self::SPINS.when(collider.turning().is_some())
            | Self::HAS_PIVOT.when(collider.spin.is_some())
    }

    /// Whether any of `others` is among these.
    #[inline(always)]
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    #[inline(always)]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline(always)]
    fn when(self, condition: bool) -> Self {
        Self(self.0 * u32::from(condition))
    }
}

impl BitOr for Features {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The four values that one column of the store has for each collider.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// `[min_x, min_y, max_x, max_y]` of the core, in its own frame.
    Edges,
    /// `[x, y, cos, sin]`
    Frame,
    /// The edges of the AABB in the world, with the rounding and a margin. Without this column the edges of the core
    /// serve.
    Bounds,
    /// `[rounding, one_way_x, one_way_y, 0]`
    Outline,
    /// `[restitution, friction, surface_speed, absorbs]`. NaN leaves one of the first two to the response.
    Material,
    /// `[vx, vy, rate, speed]`. The speed is the greatest along an axis of any point.
    Motion,
    /// `[x, y]`, and then the [`Residue`](super::Residue) of those.
    Pivot,
    /// The shape's [`Residue`](super::Residue).
    Residue,
}

impl Field {
    pub const ALL: [Self; 8] = [
        Self::Edges,
        Self::Frame,
        Self::Bounds,
        Self::Outline,
        Self::Material,
        Self::Motion,
        Self::Pivot,
        Self::Residue,
    ];

    #[inline(always)]
    pub fn is_needed_for(self, features: Features) -> bool {
        features.has(match self {
            Self::Edges => return true,
            // Advancing turns an axis-aligned spinner into a rotated one.
            Self::Frame => Features::ROTATED | Features::SPINS,
            Self::Bounds => Features::ROTATED | Features::ROUNDED | Features::SPINS,
            Self::Outline => Features::ROUNDED | Features::ONE_WAY,
            Self::Material => Features::MATERIAL,
            Self::Motion | Self::Residue => Features::MOVES,
            Self::Pivot => Features::HAS_PIVOT,
        })
    }

    /// What a collider has in this one of a store's `columns`, which need not exist.
    #[inline(always)]
    pub fn read(self, columns: &[impl AsRef<[Quad]>; Self::ALL.len()], id: u32) -> Quad {
        let stored = columns[self as usize].as_ref().get(id as usize).copied();
        stored.unwrap_or_else(|| self.plain(columns[Self::Edges as usize].as_ref()[id as usize]))
    }

    /// What a collider with these edges and no features has in this column.
    #[inline(always)]
    pub fn plain(self, edges: Quad) -> Quad {
        match self {
            Self::Edges | Self::Bounds => edges,
            Self::Frame => Frame::IDENTITY,
            Self::Material => [f32::NAN, f32::NAN, 0.0, 0.0],
            Self::Outline | Self::Motion | Self::Pivot | Self::Residue => [0.0; 4],
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::index) struct Record {
    pub(super) quads: [Quad; Field::ALL.len()],
    pub(super) triangle: Option<TriangleRecord>,
    pub features: Features,
    pub layers: u32,
}

impl Record {
    #[inline(never)]
    pub fn new(collider: &Collider) -> Self {
        Self::new_inlined(collider)
    }

    /// For a loop over many colliders, which then writes the fields straight to the store.
    #[inline(always)]
    pub fn new_inlined(collider: &Collider) -> Self {
        let Collider {
            core: shape,
            layers,
            velocity: [vx, vy],
            rounding,
            one_way,
            spin,
            restitution,
            friction,
            surface_speed,
            absorbing,
        } = *collider;
        let (triangle, core @ OrientedBox { min, max, frame }) = match shape {
            Core::Rect(shape) => (None, shape.oriented_box()),
            Core::Triangle(corners) => {
                unlikely();
                let (triangle, core) = TriangleRecord::new(corners);
                (Some(triangle), core)
            }
        };
        let features = Features::of(collider);

        let edges = [min.x, min.y, max.x, max.y];
        let [one_way_x, one_way_y] = one_way.unwrap_or_default();
        let (rate, [pivot_x, pivot_y]) = spin.unwrap_or_default();
        let mut margin = rounding;
        let mut speed = vx.abs().larger(vy.abs());
        if rate != 0.0 {
            let hub = core.local_point([pivot_x, pivot_y].into());
            let arm = (min - hub).abs().larger((max - hub).abs());
            let arm = (libm::sqrt(f64::from(arm.x) * f64::from(arm.x) + f64::from(arm.y) * f64::from(arm.y)) as f32
                + rounding)
                .smaller(f32::MAX);
            margin += spin_margin(pivot_x.abs().larger(pivot_y.abs()), arm);
            speed = (speed + rate.abs() * arm).smaller(f32::MAX);
        }
        let bounds = match shape {
            Core::Triangle(corners) => {
                Footprint::bounds_of_triangle(&core, Aabb::from_edges(Rect::around(corners).edges()), margin).edges()
            }
            _ if Field::Bounds.is_needed_for(features) => Footprint::new(&core, margin).bounds.edges(),
            _ => edges,
        };
        let quads = [
            edges,
            frame.map_or(Frame::IDENTITY, Frame::quad),
            bounds,
            [rounding, one_way_x, one_way_y, 0.0],
            [restitution.unwrap_or(f32::NAN), friction.unwrap_or(f32::NAN), surface_speed, absorbing.into()],
            [vx, vy, rate, speed],
            [pivot_x, pivot_y, 0.0, 0.0],
            [0.0; 4],
        ];
        Self { quads, triangle, features, layers }
    }

    /// The record of an `id` in a store's columns.
    #[inline(always)]
    pub(super) fn read(
        columns: &[impl AsRef<[Quad]>; Field::ALL.len()],
        triangles: &[TriangleRecord],
        id: u32,
        features: Features,
        layers: u32,
    ) -> Self {
        let triangle = features.has(Features::TRIANGLE).then(|| triangles[id as usize]);
        let mut quads = [[0.0; 4]; _];
        unrolled::<{ Field::ALL.len() }>(inlined!(|at| quads[at] = Field::ALL[at].read(columns, id)));
        Self { quads, triangle, features, layers }
    }

    /// The quads are compared as values. Taking their address would keep the whole record in memory.
    #[inline(always)]
    pub(super) fn has_same_bits(&self, other: &Self) -> bool {
        let bits = |quads: [Quad; Field::ALL.len()]| bytemuck::cast::<_, [u128; Field::ALL.len()]>(quads);
        (self.features, self.layers) == (other.features, other.layers)
            && bits(self.quads) == bits(other.quads)
            && self.triangle.map(TriangleRecord::bits) == other.triangle.map(TriangleRecord::bits)
    }

    #[inline]
    pub fn collider(&self) -> Collider {
        let [edges, [x, y, cos, sin], _, outline, material, [vx, vy, rate, _], [pivot_x, pivot_y, ..], _] = self.quads;
        let [rounding, one_way_x, one_way_y, _] = outline;
        let [restitution, friction, surface_speed, _] = material;
        let has = |feature| self.features.has(feature);
        let unless_nan = |value: f32| (!value.is_nan()).then_some(value);
        Collider {
            core: match &self.triangle {
                Some(triangle) => Core::Triangle(triangle.corners()),
                None if has(Features::ROTATED) => {
                    Core::Rect(RotatedRect::from_fields([x, y, edges[2], edges[3], cos, sin]).into())
                }
                None => Core::Rect(Rect::from_edges(edges).into()),
            },
            layers: self.layers,
            velocity: [vx, vy],
            rounding,
            one_way: has(Features::ONE_WAY).then_some([one_way_x, one_way_y]),
            spin: has(Features::HAS_PIVOT).then_some((rate, [pivot_x, pivot_y])),
            restitution: unless_nan(restitution),
            friction: unless_nan(friction),
            surface_speed,
            absorbing: has(Features::ABSORBS),
        }
    }
}
