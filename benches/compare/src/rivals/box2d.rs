//! Box2D's dynamic tree and its casts, called directly, with no world around them.
//!
//! Every call here passes pointers to live values, which Box2D does not keep. A callback's context is a pointer to the
//! closure whose type the callback was made for.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use boxdd_sys::ffi::*;
use circle_rect::{Collider, Shape};

use super::{Bounds, BroadPhase, Level, around};
use crate::common::swarm::Spark;

pub struct Tree(b2DynamicTree);

/// A collider as Box2D has it. It is already in its place, which spares each cast a change of frame.
pub enum Body {
    Polygon(b2Polygon),
    Circle(b2Circle),
}

/// Whether it was built with its assertions, which slow it.
pub fn has_assertions() -> bool {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    extern "C" fn note(_: *const c_char, _: *const c_char, _: c_int) -> c_int {
        HAS_FAILED.store(true, Ordering::Relaxed);
        0
    }
    // SAFETY: a box of no size fails an assertion and does no harm, and the handler says to go on.
    unsafe {
        b2SetAssertFcn(Some(note));
        b2MakeBox(0.0, 0.0);
    }
    HAS_FAILED.load(Ordering::Relaxed)
}

pub fn vec2([x, y]: [f32; 2]) -> b2Vec2 {
    b2Vec2 { x, y }
}

fn aabb([min_x, min_y, max_x, max_y]: Bounds) -> b2AABB {
    b2AABB { lowerBound: vec2([min_x, min_y]), upperBound: vec2([max_x, max_y]) }
}

impl Body {
    pub fn new(collider: &Collider) -> Self {
        if let Some(corners) = collider.corners() {
            // SAFETY: see the top of the file.
            return Self::Polygon(unsafe { b2MakePolygon(&b2ComputeHull(corners.map(vec2).as_ptr(), 3), 0.0) });
        }
        let center = vec2(collider.bounds().center());
        let ([half_x, half_y], [c, s]) = match collider.shape() {
            _ if collider.rounding() > 0.0 => return Self::Circle(b2Circle { center, radius: collider.rounding() }),
            Shape::Aligned(rect) => (rect.half(), [1.0, 0.0]),
            Shape::Rotated(rect) => (rect.half(), rect.axis()),
        };
        // SAFETY: it takes no pointer.
        Self::Polygon(unsafe { b2MakeOffsetBox(half_x, half_y, center, b2Rot { c, s }) })
    }
}

/// Keeps the first hit, and tells the tree how far it still has to look.
fn keep(first: &mut Option<(u32, f32)>, id: u32, output: b2CastOutput, until: f32) -> f32 {
    if output.hit {
        *first = Some((id, output.fraction));
    }
    if output.hit { output.fraction } else { until }
}

impl Tree {
    /// With the full rebuild that its docs advise for colliders that stand still.
    pub fn new(level: &Level) -> Self {
        // SAFETY: see the top of the file.
        unsafe {
            let mut tree = b2DynamicTree_Create(level.bounds.len() as c_int);
            for (id, &bounds) in (0..).zip(&level.bounds) {
                b2DynamicTree_CreateProxy(&mut tree, aabb(bounds), 1, id);
            }
            b2DynamicTree_Rebuild(&mut tree, true);
            Self(tree)
        }
    }

    #[inline(always)]
    pub fn cast(
        &self,
        bodies: &[Body],
        Spark { position: [x, y], velocity, radius }: Spark,
        dt: f32,
    ) -> Option<(u32, f32)> {
        let (translation, mut first) = (vec2(velocity.map(|speed| speed * dt)), None);
        let proxy = b2ShapeProxy { points: [vec2([x, y]); 8], count: 1, radius };
        let mut visit = |input: &b2BoxCastInput, id: u32| {
            let cast = &b2ShapeCastInput { proxy, translation, maxFraction: input.maxFraction, canEncroach: false };
            // SAFETY: see the top of the file.
            let output = unsafe {
                match &bodies[id as usize] {
                    Body::Polygon(polygon) => b2ShapeCastPolygon(polygon, cast),
                    Body::Circle(circle) => b2ShapeCastCircle(circle, cast),
                }
            };
            keep(&mut first, id, output, input.maxFraction)
        };
        let (input, (callback, context)) = (
            b2BoxCastInput { box_: aabb(around([x, y, radius])), translation, maxFraction: 1.0 },
            cast_callback(&mut visit),
        );
        // SAFETY: see the top of the file.
        unsafe { b2DynamicTree_BoxCast(&self.0, &input, 1, Some(callback), context) };
        first
    }

    /// For levels of polygons.
    #[inline(always)]
    pub fn ray(&self, bodies: &[Body], spark: Spark) -> Option<(u32, f32)> {
        let (input, mut first) = (
            b2RayCastInput { origin: vec2(spark.position), translation: vec2(spark.velocity), maxFraction: 1.0 },
            None,
        );
        let mut visit = |input: &b2RayCastInput, id: u32| {
            let Body::Polygon(polygon) = &bodies[id as usize] else { unreachable!("a ray among circles") };
            // SAFETY: see the top of the file.
            keep(&mut first, id, unsafe { b2RayCastPolygon(polygon, input) }, input.maxFraction)
        };
        let (callback, context) = cast_callback(&mut visit);
        // SAFETY: see the top of the file.
        unsafe { b2DynamicTree_RayCast(&self.0, &input, 1, Some(callback), context) };
        first
    }
}

type CastCallback<Input> = unsafe extern "C" fn(*const Input, c_int, u64, *mut c_void) -> f32;

fn cast_callback<Input, F: FnMut(&Input, u32) -> f32>(visit: &mut F) -> (CastCallback<Input>, *mut c_void) {
    unsafe extern "C" fn call<Input, F: FnMut(&Input, u32) -> f32>(
        input: *const Input,
        _: c_int,
        id: u64,
        context: *mut c_void,
    ) -> f32 {
        // SAFETY: see the top of the file.
        unsafe { (*context.cast::<F>())(&*input, id as u32) }
    }
    (call::<Input, F>, std::ptr::from_mut(visit).cast())
}

impl BroadPhase for Tree {
    #[inline]
    fn near(&mut self, circle: [f32; 3], mut found: impl FnMut(u32)) {
        fn query<F: FnMut(u32)>(tree: &b2DynamicTree, bounds: b2AABB, found: &mut F) {
            unsafe extern "C" fn call<F: FnMut(u32)>(_: c_int, id: u64, context: *mut c_void) -> bool {
                // SAFETY: see the top of the file.
                unsafe { (*context.cast::<F>())(id as u32) };
                true
            }
            // SAFETY: see the top of the file.
            unsafe { b2DynamicTree_QueryAll(tree, bounds, Some(call::<F>), std::ptr::from_mut(found).cast()) };
        }
        query(&self.0, aabb(around(circle)), &mut found);
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // SAFETY: the tree is not used again.
        unsafe { b2DynamicTree_Destroy(&mut self.0) }
    }
}
