//! A whole step of one particle in `f64`, as docs/conventions.md describes it. It shares no code with the crate: an
//! impact is found by bisecting on the distance, its normal is the distance's gradient, and there is no skin.
//!
//! It takes particles that start clear, and colliders that do not spin.

use circle_rect::{Collider, Response};

use super::oracle::{Point, Polygon, along, dot, length, minus, wide};

/// How far a contact leaves a particle from the surface. Far below the rounding of `f32`, and far above that of `f64`.
const LIFT: f64 = 1e-9;
/// A slower impact is a graze.
const SLOWEST: f64 = 1e-4;
const STILL: Point = [0.0; 2];

#[derive(Debug)]
pub struct Outcome {
    pub position: Point,
    pub velocity: Point,
    /// The id, the time and the speed of each impact that is reported.
    pub impacts: Vec<(u32, f64, f64)>,
}

/// A surface as a particle meets it.
#[derive(Clone, Copy)]
struct Touch {
    id: usize,
    normal: Point,
    carried: Point,
}

impl Touch {
    fn closing(&self, velocity: Point) -> f64 {
        dot(minus(self.carried, velocity), self.normal)
    }

    /// The velocity after an `impulse` along the normal, with Coulomb's friction against a `belt`.
    fn pushed(&self, velocity: Point, impulse: f64, friction: f64, belt: f64) -> Point {
        let tangent = [self.normal[1], -self.normal[0]];
        let slip = dot(minus(velocity, self.carried), tangent) - belt;
        along(along(velocity, self.normal, impulse), tangent, -slip.clamp(-friction * impulse, friction * impulse))
    }
}

pub struct Model {
    colliders: Vec<(Collider, Polygon)>,
    response: Response,
    dt: f64,
}

impl Model {
    pub fn new(colliders: &[Collider], response: Response, dt: f32) -> Self {
        let colliders = colliders.iter().map(|&collider| (collider, Polygon::new(collider.shape())));
        Self { colliders: colliders.collect(), response, dt: dt.into() }
    }

    /// The least gap between a circle and the colliders at the start of the step.
    pub fn clearance(&self, center: Point, radius: f64) -> f64 {
        (0..self.colliders.len()).map(|id| self.gap(id, center, radius, 0.0)).fold(f64::INFINITY, f64::min)
    }

    pub fn step(&self, mut position: Point, mut velocity: Point, radius: f64) -> Outcome {
        let (response, dt, gravity) = (self.response, self.dt, wide(self.response.gravity()));
        let (mut now, mut impacts, mut landing) = (0.0, Vec::new(), along(velocity, gravity, dt));
        // The last surface, if the particle did not bounce off it, and the chord that it came on.
        let mut clung_to = None::<(Touch, Point)>;
        for bounce in 1.. {
            let chord = along(velocity, minus(landing, velocity), 0.5);
            let Some((time, touch)) = self.first_touch(position, chord, radius, now) else {
                return Outcome { position: along(position, chord, dt - now), velocity: landing, impacts };
            };
            velocity = along(velocity, minus(landing, velocity), time / (dt - now));
            (position, now) = (along(along(position, chord, time), touch.normal, LIFT), now + time);

            let (collider, speed) = (self.colliders[touch.id].0, touch.closing(velocity).max(0.0));
            if response.stops() || collider.absorbing() {
                impacts.push((touch.id as u32, now, speed));
                return Outcome { position, velocity: STILL, impacts };
            }
            let restitution = f64::from(collider.restitution().unwrap_or(response.restitution()));
            let friction = f64::from(collider.friction().unwrap_or(response.friction()));
            let (belt, pressure) = (collider.surface_speed().into(), (-dot(gravity, touch.normal)).max(0.0));
            let is_rounding = speed <= gravity[0].abs().max(gravity[1].abs()) * dt / 1024.0;
            let is_felt = speed >= response.rest_speed().into() && !is_rounding;
            let rests = !is_felt || 2.0 * restitution * speed <= pressure * dt;
            if is_felt && !(rests && speed <= pressure * dt) {
                impacts.push((touch.id as u32, now, speed));
            }

            // A flight that is curved away from the surface can meet it on its chord, and then only slides.
            velocity = along(velocity, touch.normal, touch.closing(velocity).min(0.0));
            velocity = touch.pushed(velocity, if rests { speed } else { (1.0 + restitution) * speed }, friction, belt);
            landing = along(velocity, gravity, dt - now);
            if rests {
                landing = touch.pushed(landing, pressure * (dt - now), friction, belt);
            }

            if let Some((last, arriving)) = clung_to.filter(|_| rests) {
                let leaving = along(velocity, minus(landing, velocity), 0.5);
                let sliding = along(arriving, touch.normal, touch.closing(arriving));
                let rounding = radius + f64::from(self.colliders[last.id].0.rounding());
                let is_touching = self.gap(last.id, position, radius, now) <= rounding / 16.0;
                if is_touching && last.closing(leaving).max(last.closing(sliding)) > SLOWEST {
                    velocity = shared_velocity(last, touch);
                    landing = velocity;
                }
            }
            if bounce == response.max_bounces() {
                return Outcome { position: along(position, touch.carried, dt - now), velocity, impacts };
            }
            clung_to = rests.then_some((touch, chord));
        }
        unreachable!()
    }

    fn first_touch(&self, position: Point, chord: Point, radius: f64, now: f64) -> Option<(f64, Touch)> {
        let touch_with = |(id, (collider, polygon)): (usize, &(Collider, Polygon))| {
            let (carried, left, gap) = (wide(collider.velocity()), self.dt - now, self.gap(id, position, radius, now));
            let (start, way) = (along(position, carried, -now), minus(chord, carried));
            if gap > length(way) * left || (collider.one_way().is_some() && gap < 0.0) {
                return None;
            }
            let time = polygon.first_touch(start, way, radius + f64::from(collider.rounding()), left)?;
            let touch = Touch { id, normal: polygon.normal(along(start, way, time)), carried };
            let blocks = collider.one_way().is_none_or(|side| dot(wide(side), touch.normal) > 0.0);
            (blocks && touch.closing(chord) > SLOWEST).then_some((time, touch))
        };
        self.colliders.iter().enumerate().filter_map(touch_with).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn gap(&self, id: usize, center: Point, radius: f64, now: f64) -> f64 {
        let (collider, polygon) = &self.colliders[id];
        polygon.distance(along(center, wide(collider.velocity()), -now)) - radius - f64::from(collider.rounding())
    }
}

/// The velocity that slides along both surfaces, by Cramer's rule. Parallel ones that close in have none.
fn shared_velocity(a: Touch, b: Touch) -> Point {
    let ([ax, ay], [bx, by], [p, q]) = (a.normal, b.normal, [a, b].map(|touch| dot(touch.carried, touch.normal)));
    let determinant = ax * by - ay * bx;
    if determinant == 0.0 { STILL } else { [(p * by - q * ay) / determinant, (ax * q - bx * p) / determinant] }
}
