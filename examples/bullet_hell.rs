//! The frame loop of a bullet-hell game: a horde that moves and fires, shots that pierce, shots that home, and grazing.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use circle_rect as cr;

const DT: f32 = 1.0 / 60.0;
const FRAMES: u32 = 600;
const WALLS: u32 = 1 << 0;
const PLAYER: u32 = 1 << 1;
const ENEMIES: u32 = 1 << 2;

const FIELD: cr::Rect = cr::Rect::from_xywh(0.0, 0.0, 1600.0, 1600.0);
const SHIP: [f32; 2] = [800.0, 100.0];
const HORDE: u32 = 2000;
const BULLET_RADIUS: f32 = 2.0;
const GRAZE_RADIUS: f32 = 12.0;
const HOMING_RANGE: f32 = 200.0;

/// Positions and velocities, as a game with a `Vec2` keeps them.
#[derive(Default)]
struct Bullets {
    positions: Vec<[f32; 2]>,
    velocities: Vec<[f32; 2]>,
}

impl Bullets {
    fn fire(&mut self, from: [f32; 2], angle: f32, speed: f32) {
        self.positions.push(from);
        self.velocities.push([angle.cos() * speed, angle.sin() * speed]);
    }

    /// Halts each bullet at the first thing in its way, and lists those impacts.
    fn fly(&mut self, target: &impl cr::StepTarget, impacts: &mut Vec<cr::Impact>) -> Result<(), cr::Error> {
        let mut bullets = cr::InterleavedParticles::uniform(&mut self.positions, &mut self.velocities, BULLET_RADIUS)?;
        cr::batch_step(&mut bullets, DT, target, cr::Response::STOP, impacts)
    }

    fn remove(&mut self, spent: &cr::HitMask) {
        spent.remove_from(&mut self.positions);
        spent.remove_from(&mut self.velocities);
    }

    fn circles(&self, radius: f32) -> impl Iterator<Item = cr::Circle> {
        self.positions.iter().map(move |&position| cr::Circle::new(position, radius))
    }
}

/// Each enemy circles around its own place in the formation. With its velocity, it also hits the shots that it moves onto.
fn enemy(id: u32, frame: u32) -> cr::Collider {
    let (sin, cos) = (frame as f32 * DT * 2.0 + id as f32).sin_cos();
    let center = [(id % 50) as f32 * 30.0 + 65.0 + 25.0 * cos, (id / 50) as f32 * 26.0 + 520.0 + 25.0 * sin];
    cr::Collider::circle(center, 5.0).with_velocity([-50.0 * sin, 50.0 * cos]).with_layers(ENEMIES)
}

fn main() -> Result<(), cr::Error> {
    let ([left, bottom], [right, top]) = (FIELD.min(), FIELD.max());
    let corners = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]];
    let walls = corners.windows(2).map(|side| cr::Collider::capsule(side[0], side[1], 0.0).with_layers(WALLS));
    // The enemies come first, so their ids are below `HORDE`.
    let mut level = cr::RectIndex::new((0..HORDE).map(|id| enemy(id, 0)).chain(walls))?;
    let ship = cr::Collider::circle(SHIP, 4.0).with_layers(PLAYER);
    let player = level.insert(ship)?;

    let (mut bullets, mut missiles) = (Bullets::default(), Bullets::default());
    let (mut impacts, mut nearest, mut circles) = (Vec::new(), Vec::new(), cr::Circles::new());
    let [mut spent, mut grazing, mut grazed] = [const { cr::HitMask::new() }; 3];
    let ([mut pierced, mut homed, mut taken, mut grazes], mut busy) = ([0; 4], Duration::ZERO);
    for frame in 0..FRAMES {
        let start = Instant::now();
        level.set_many((0..HORDE).map(|id| (id, enemy(id, frame))))?;

        // A fan of beams crosses the field in one frame, and hurts all that is in its way.
        let beams: [f32; 9] = std::array::from_fn(|beam| TAU / 4.0 + (beam as f32 - 4.0) * 0.1);
        let [vx, vy] = [f32::cos, f32::sin].map(|part| beams.map(|angle| part(angle) * top / DT));
        circles.refill(beams.map(|_| cr::Circle::new(SHIP, 1.0)));
        cr::batch_sweep_all(&circles, [&vx, &vy], DT, &level.on_layers(ENEMIES), &mut impacts)?;
        pierced += impacts.len();

        // A missile turns toward the nearest enemy in range. A contact's normal points the other way.
        (0..8).for_each(|tube| missiles.fire(SHIP, (frame * 8 + tube) as f32 * 0.37 % (TAU / 2.0), 400.0));
        circles.refill(missiles.circles(0.0));
        cr::batch_nearest(&circles, HOMING_RANGE, &level.on_layers(ENEMIES), &mut nearest)?;
        for cr::Contact { circle, normal, .. } in &nearest {
            let velocity = &mut missiles.velocities[*circle as usize];
            *velocity = [0, 1].map(|axis| velocity[axis] * 0.8 - normal[axis] * 80.0);
        }
        missiles.fly(&level.on_layers(WALLS | ENEMIES), &mut impacts)?;
        homed += impacts.iter().filter(|impact| impact.rect < HORDE).count();
        spent.set_from_impacts(&impacts);
        missiles.remove(&spent);

        // The horde's bullets see the walls and the player.
        for id in (frame % 25..HORDE).step_by(25) {
            bullets.fire(enemy(id, frame).bounds().center(), (id + frame) as f32 * 0.7, 140.0);
        }
        bullets.fly(&level.on_layers(WALLS | PLAYER), &mut impacts)?;
        taken += impacts.iter().filter(|impact| impact.rect == player).count();
        spent.set_from_impacts(&impacts);

        // A graze scores once, in the frame that a bullet comes near.
        circles.refill(bullets.circles(GRAZE_RADIUS));
        cr::batch_intersect(&circles, &ship, &mut grazing)?;
        grazing.and_not(&grazed);
        grazes += grazing.count();
        grazed |= &grazing;

        // Removing bullets renumbers the rest, so the mask that outlives the frame loses the same rows.
        bullets.remove(&spent);
        grazed.remove_hits(&spent);
        busy += start.elapsed();
    }
    println!("{HORDE} enemies and, in the end, {} bullets: {:.0?} a frame", bullets.positions.len(), busy / FRAMES);
    println!("{pierced} hits by beams, {homed} by missiles, {taken} taken, {grazes} grazes");
    Ok(())
}
