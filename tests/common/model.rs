//! A whole step of one particle in `f64`, as docs/conventions.md describes it. It shares no code with the crate: an
//! impact is found by bisecting on the distance, its normal is the distance's gradient, and there is no skin.
//!
//! It takes particles that start clear, and colliders that do not spin. A one-way collider must have a width and a height.

use circle_rect::{Collider, Response, Shape};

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
    friction: f64,
    belt: f64,
    /// Whether the particle is already in the collider, as it can be in a one-way one.
    is_sunk: bool,
}

/// From a place and a velocity now, to those at the end of the step.
#[derive(Clone, Copy)]
struct Flight {
    start: Point,
    launch: Point,
    end: Point,
    landing: Point,
}

impl Touch {
    fn tangent(&self) -> Point {
        [self.normal[1], -self.normal[0]]
    }

    fn closing(&self, velocity: Point) -> f64 {
        dot(minus(self.carried, velocity), self.normal)
    }

    fn slip(&self, velocity: Point) -> f64 {
        dot(minus(velocity, self.carried), self.tangent()) - self.belt
    }

    fn velocity(&self, slip: f64, leaving: f64) -> Point {
        along(along(self.carried, self.tangent(), slip + self.belt), self.normal, leaving)
    }

    /// The velocity after an impact, with Coulomb's friction.
    fn bounced(&self, slip: f64, speed: f64, rebound: f64) -> Point {
        let grip = self.friction * (speed + rebound);
        self.velocity(slip - slip.clamp(-grip, grip), rebound)
    }

    /// The flight for some `time`, on the surface if the particle `rests`. A slide goes on in stretches of one acceleration.
    fn fly(&self, start: Point, launch: Point, gravity: Point, mut time: f64, rests: bool) -> Flight {
        let pressure = if rests { (-dot(gravity, self.normal)).max(0.0) } else { 0.0 };
        let (pull, grip) = (along(gravity, self.normal, pressure), self.friction * pressure);
        let (mut end, mut landing, mut slip) = (start, launch, self.slip(launch));
        while time > 0.0 {
            let downhill = dot(pull, self.tangent());
            let friction = if slip == 0.0 { -downhill.clamp(-grip, grip) } else { -grip * slip.signum() };
            let until_stop = -slip / (downhill + friction);
            let stretch = if until_stop > 0.0 { until_stop.min(time) } else { time };
            let acceleration = along(pull, self.tangent(), friction);
            end = along(along(end, landing, stretch), acceleration, stretch * stretch / 2.0);
            (landing, slip, time) = (along(landing, acceleration, stretch), 0.0, time - stretch);
        }
        Flight { start, launch, end, landing }
    }
}

impl Flight {
    fn chord(&self, time: f64) -> Point {
        minus(self.end, self.start).map(|way| way / time)
    }
}

/// The speed that has the right energy at some share of the way from the speed `first` to `last`.
fn by_energy(first: f64, last: f64, share: f64) -> f64 {
    ((1.0 - share) * first * first + share * last * last).sqrt().min(first.max(last).max(0.0))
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

    pub fn step(&self, start: Point, launch: Point, radius: f64) -> Outcome {
        let (response, dt, gravity) = (self.response, self.dt, wide(self.response.gravity()));
        let end = along(along(start, launch, dt), gravity, dt * dt / 2.0);
        let mut flight = Flight { start, launch, end, landing: along(launch, gravity, dt) };
        let (mut now, mut bounces, mut impacts) = (0.0, 0, Vec::new());
        // The last surface, if the particle did not bounce off it.
        let mut clung_to = None::<Touch>;
        for contact in 0.. {
            let (duration, chord) = (dt - now, flight.chord(dt - now));
            let Some((time, touch)) = self.first_touch(flight.start, chord, radius, now) else { break };
            let here = along(along(flight.start, chord, time), touch.normal, LIFT);
            now += time;

            let (collider, share) = (self.colliders[touch.id].0, time / duration);
            let [first, last] = [flight.launch, flight.landing].map(|velocity| touch.closing(velocity));
            let speed = by_energy(first, last, share);
            if response.stops() || collider.absorbing() {
                impacts.push((touch.id as u32, now, speed));
                return Outcome { position: here, velocity: STILL, impacts };
            }
            let restitution =
                if touch.is_sunk { 0.0 } else { collider.restitution().unwrap_or(response.restitution()) };
            let gained = ((last - first) * dt / duration).min(2.0 * (gravity[0].abs() + gravity[1].abs()) * dt);
            let pressing = (-dot(gravity, touch.normal) * dt).max(gained).max(0.0);
            let is_rounding = speed <= gravity[0].abs().max(gravity[1].abs()) * dt / 1024.0;
            let is_felt = speed >= response.rest_speed().into() && !is_rounding;
            let rests = !is_felt || 2.0 * f64::from(restitution) * speed <= pressing;
            let rebound = if rests { 0.0 } else { f64::from(restitution) * speed };
            if is_felt && !(rests && speed <= pressing) && !touch.is_sunk {
                impacts.push((touch.id as u32, now, speed));
                bounces += u8::from(4.0 * (speed + rebound) > (touch.slip(chord) + touch.belt).abs());
            }

            let [from, to] = [flight.launch, flight.landing].map(|velocity| touch.slip(velocity));
            let sign = (from + (to - from) * share).signum();
            let launch = touch.bounced(sign * by_energy(sign * from, sign * to, share), speed, rebound);
            let next = if contact == 0 {
                // The moment at which the parabola reaches the surface's plane, by its mean speed toward that.
                let moment = (dt - 2.0 * touch.closing(chord) * (dt - now) / (speed + last)).max(2.0 * now - dt);
                let on_parabola = along(along(start, flight.launch, moment), gravity, moment * moment / 2.0);
                let on_plane = along(here, touch.carried, moment - now);
                let place = along(on_plane, touch.tangent(), dot(minus(on_parabola, on_plane), touch.tangent()));
                let leaving = touch.bounced(touch.slip(along(flight.launch, gravity, moment)), speed, rebound);
                touch.fly(place, leaving, gravity, dt - moment, rests)
            } else {
                touch.fly(here, launch, gravity, dt - now, rests)
            };
            flight = Flight { start: here, launch, ..next };

            if let Some(last) = clung_to.filter(|_| rests) {
                let rounding = radius + f64::from(self.colliders[last.id].0.rounding());
                let is_touching = self.gap(last.id, here, radius, now) <= rounding / 16.0;
                if is_touching && last.closing(flight.chord(dt - now)) > SLOWEST {
                    flight = out_of_wedge([last, touch], here, gravity, dt - now);
                }
            }
            if bounces == response.max_bounces() {
                return Outcome { position: along(here, touch.carried, dt - now), velocity: flight.launch, impacts };
            }
            clung_to = rests.then_some(touch);
        }
        Outcome { position: flight.end, velocity: flight.landing, impacts }
    }

    fn first_touch(&self, position: Point, chord: Point, radius: f64, now: f64) -> Option<(f64, Touch)> {
        let touch_with = |(id, (collider, polygon)): (usize, &(Collider, Polygon))| {
            let (carried, left, gap) = (wide(collider.velocity()), self.dt - now, self.gap(id, position, radius, now));
            let (start, way) = (along(position, carried, -now), minus(chord, carried));
            if gap > length(way) * left {
                return None;
            }
            let (rounding, face) = (f64::from(collider.rounding()), Face::of(collider));
            let (time, normal) = match face {
                Some(face) if rounding == 0.0 => {
                    (face.entry(start, way, radius).filter(|&time| time <= left)?, face.normal)
                }
                _ => {
                    let time =
                        if gap < 0.0 { 0.0 } else { polygon.first_touch(start, way, radius + rounding, left)? };
                    let sunk_in = face.filter(|_| gap < 0.0);
                    (time, sunk_in.map_or_else(|| polygon.normal(along(start, way, time)), |face| face.normal))
                }
            };
            let least_height = rounding.min((radius + rounding) * std::f64::consts::FRAC_1_SQRT_2);
            let passes = |face: Face| {
                dot(way, face.normal) > SLOWEST || face.height(along(start, way, time)) < least_height - LIFT
            };
            let friction = collider.friction().unwrap_or(self.response.friction()).into();
            let (belt, is_sunk) = (collider.surface_speed().into(), gap < 0.0 && time == 0.0);
            let touch = Touch { id, normal, carried, friction, belt, is_sunk };
            (!face.is_some_and(passes) && touch.closing(chord) > SLOWEST).then_some((time, touch))
        };
        self.colliders.iter().enumerate().filter_map(touch_with).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn gap(&self, id: usize, center: Point, radius: f64, now: f64) -> f64 {
        let (collider, polygon) = &self.colliders[id];
        polygon.distance(along(center, wide(collider.velocity()), -now)) - radius - f64::from(collider.rounding())
    }
}

/// The face with which a one-way collider blocks.
#[derive(Clone, Copy)]
struct Face {
    middle: Point,
    normal: Point,
    half_length: f64,
}

impl Face {
    fn of(collider: &Collider) -> Option<Self> {
        let direction = wide(collider.one_way()?);
        let rect = match collider.shape() {
            Shape::Aligned(rect) => rect.rotated(0.0),
            Shape::Rotated(rect) => rect,
        };
        let ([cos, sin], [width, height]) = (wide(rect.axis()), wide(rect.half()));
        let faces = [([cos, sin], width, height), ([-sin, cos], height, width)].into_iter().flat_map(
            |(axis, depth, half_length)| {
                [axis, minus(STILL, axis)].map(|normal| Self {
                    middle: along(wide(rect.center()), normal, depth),
                    normal,
                    half_length,
                })
            },
        );
        let bias = |face: &Self| if face.half_length == width.max(height) { 1.01 } else { 1.0 };
        faces.max_by(|a, b| (dot(a.normal, direction) * bias(a)).total_cmp(&(dot(b.normal, direction) * bias(b))))
    }

    fn height(&self, point: Point) -> f64 {
        dot(minus(point, self.middle), self.normal)
    }

    /// When a centre that sinks is first over the face, and within `radius` of it.
    fn entry(&self, start: Point, way: Point, radius: f64) -> Option<f64> {
        let tangent = [self.normal[1], -self.normal[0]];
        let ends = [-self.half_length, self.half_length];
        let [a, b] = ends.map(|end| (end - dot(minus(start, self.middle), tangent)) / dot(way, tangent));
        let low_enough = (radius - self.height(start)) / dot(way, self.normal);
        Some(a.min(b).max(low_enough).max(0.0)).filter(|&time| time <= a.max(b))
    }
}

/// The flight of a particle that is caught between two surfaces: along one that leads away from the other, or with both.
fn out_of_wedge([first, second]: [Touch; 2], start: Point, gravity: Point, time: f64) -> Flight {
    let launch = shared_velocity(first, second);
    let slides =
        [(first, second), (second, first)].map(|(on, other)| (on.fly(start, launch, gravity, time, true), other));
    let free = slides.into_iter().find(|(slide, other)| other.closing(slide.chord(time)) <= SLOWEST);
    free.map_or(Flight { start, launch, end: along(start, launch, time), landing: launch }, |(slide, _)| slide)
}

/// The velocity that slides along both surfaces, by Cramer's rule. Parallel ones that close in have none.
fn shared_velocity(a: Touch, b: Touch) -> Point {
    let ([ax, ay], [bx, by], [p, q]) = (a.normal, b.normal, [a, b].map(|touch| dot(touch.carried, touch.normal)));
    let determinant = ax * by - ay * bx;
    if determinant == 0.0 { STILL } else { [(p * by - q * ay) / determinant, (ax * q - bx * p) / determinant] }
}
