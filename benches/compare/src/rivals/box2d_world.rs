//! A pile as a world of Box2D, on one thread. The balls have no friction and cannot turn, and nothing is swept.
//!
//! Every call here passes pointers to live values, which Box2D does not keep, and ids of a world that exists.

use boxdd_sys::ffi::*;

use super::box2d::vec2;
use crate::common::crowds::GRAVITY;
use crate::common::scenes::DT;
use crate::common::swarm::Swarm;

/// Box2D's tolerances are in metres. This makes a ball a metre across, which is the size that it is tuned for.
const METRE: f32 = 8.0;

pub struct World {
    id: b2WorldId,
    balls: Vec<b2BodyId>,
    substeps: i32,
}

impl World {
    /// The `swarm` in a box from the origin, of some size.
    pub fn new(swarm: &Swarm, [width, height]: [f32; 2], substeps: i32, sleeps: bool) -> Self {
        let point = |point: [f32; 2]| vec2(point.map(|length| length / METRE));
        // SAFETY: see the top of the file.
        unsafe {
            let id = b2CreateWorld(&b2WorldDef {
                gravity: point([0.0, -GRAVITY]),
                // Box2D lowers this to the stiffest that its substeps allow.
                contactHertz: 1e4,
                enableSleep: sleeps,
                enableContinuous: false,
                ..b2DefaultWorldDef()
            });
            let mut shape = b2DefaultShapeDef();
            shape.material.friction = 0.0;
            let ground = b2CreateBody(id, &b2DefaultBodyDef());
            let thick = 4.0 * METRE;
            let (floor, side) = ([width / 2.0 + thick, thick], [thick, height / 2.0]);
            for (center, half) in
                [([width / 2.0, -thick], floor), ([-thick, side[1]], side), ([width + thick, side[1]], side)]
            {
                let wall = b2MakeOffsetBox(half[0] / METRE, half[1] / METRE, point(center), b2Rot { c: 1.0, s: 0.0 });
                b2CreatePolygonShape(ground, &shape, &wall);
            }
            let balls = swarm.sparks().map(|ball| {
                let mut body = b2BodyDef {
                    type_: b2BodyType_b2_dynamicBody,
                    position: point(ball.position),
                    ..b2DefaultBodyDef()
                };
                body.motionLocks.angularZ = true;
                let body = b2CreateBody(id, &body);
                b2CreateCircleShape(body, &shape, &b2Circle { center: vec2([0.0; 2]), radius: ball.radius / METRE });
                body
            });
            Self { id, balls: balls.collect(), substeps }
        }
    }

    pub fn step(&mut self) {
        // SAFETY: see the top of the file.
        unsafe { b2World_Step(self.id, DT, self.substeps) }
    }

    pub fn read_positions(&self, swarm: &mut Swarm) {
        for (row, &ball) in self.balls.iter().enumerate() {
            // SAFETY: see the top of the file.
            let position = unsafe { b2Body_GetPosition(ball) };
            (swarm.x[row], swarm.y[row]) = (position.x * METRE, position.y * METRE);
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: the world is not used again.
        unsafe { b2DestroyWorld(self.id) }
    }
}
