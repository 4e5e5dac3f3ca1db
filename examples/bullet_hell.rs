//! The frame loop of a bullet-hell game: layers, a moving enemy, bullets removed on impact, and a graze mask.

use circle_rect as cr;

const DT: f32 = 1.0 / 60.0;
const WALLS: u32 = 1 << 0;
const PLAYER: u32 = 1 << 1;
const ENEMY: u32 = 1 << 2;
const GRAZE_RADIUS: f32 = 12.0;

#[derive(Clone, Copy)]
struct Bullet {
    position: [f32; 2],
    velocity: [f32; 2],
}

impl cr::Particle for Bullet {
    fn circle(&self) -> cr::Circle {
        cr::Circle::new(self.position, 2.0)
    }

    fn velocity(&self) -> [f32; 2] {
        self.velocity
    }

    fn set_motion(&mut self, position: [f32; 2], velocity: [f32; 2]) {
        *self = Self { position, velocity };
    }
}

fn main() -> Result<(), cr::Error> {
    let walls = [[0.0, 0.0, 400.0, 0.0], [0.0, 600.0, 400.0, 0.0], [0.0, 0.0, 0.0, 600.0], [400.0, 0.0, 0.0, 600.0]];
    let mut level = cr::RectIndex::new(
        walls.map(|[x, y, w, h]| cr::Collider::new(cr::Rect::from_xywh(x, y, w, h)).with_layers(WALLS)),
    )?;
    let ship = cr::Rect::from_center_half([200.0, 80.0], [4.0, 6.0]);
    let player = level.insert(cr::Collider::new(ship).with_layers(PLAYER))?;
    let enemy = level.insert(cr::Collider::default().with_layers(ENEMY))?;

    let (mut shots, mut bullets, mut impacts) = (Vec::new(), Vec::new(), Vec::new());
    let (mut halos, [mut spent, mut grazing, mut grazed]) = (cr::Circles::new(), [const { cr::HitMask::new() }; 3]);
    let (mut enemy_x, mut hits_dealt, mut hits_taken, mut grazes) = (200.0, 0, 0, 0);
    for frame in 0..600 {
        // With its velocity, the enemy also hits the shots that it moves onto during the step.
        let enemy_speed = 150.0 * (frame as f32 * DT * 1.5).cos();
        let hull = cr::Rect::from_center_half([enemy_x, 480.0], [30.0, 12.0]);
        level.set(enemy, cr::Collider::new(hull).with_layers(ENEMY).with_velocity([enemy_speed, 0.0]))?;

        shots.push(Bullet { position: [200.0, 90.0], velocity: [0.0, 3000.0] });
        bullets.extend((0..24).map(|arm| {
            let (sin, cos) = (arm as f32 * std::f32::consts::TAU / 24.0 + frame as f32 * 0.07).sin_cos();
            Bullet { position: [enemy_x, 480.0], velocity: [cos * 140.0, sin * 140.0] }
        }));

        // Each side's bullets see the walls and the other side.
        cr::batch_step(&mut shots, DT, &level.on_layers(WALLS | ENEMY), cr::Response::STOP, &mut impacts)?;
        hits_dealt += impacts.iter().filter(|impact| impact.rect == enemy).count();
        spent.set_from_impacts(&impacts);
        spent.remove_from(&mut shots);

        cr::batch_step(&mut bullets, DT, &level.on_layers(WALLS | PLAYER), cr::Response::STOP, &mut impacts)?;
        hits_taken += impacts.iter().filter(|impact| impact.rect == player).count();
        spent.set_from_impacts(&impacts);

        // A graze scores once, in the frame that a bullet comes near.
        halos.refill(bullets.iter().map(|bullet| cr::Circle::new(bullet.position, GRAZE_RADIUS)));
        cr::batch_intersect(&halos, &ship, &mut grazing)?;
        grazing.and_not(&grazed);
        grazes += grazing.count();
        grazed |= &grazing;

        // Removing bullets renumbers the rest, so the mask that outlives the frame loses the same rows.
        spent.remove_from(&mut bullets);
        grazed.remove_hits(&spent);
        enemy_x += enemy_speed * DT;
    }
    println!(
        "after 10 s: {} bullets in flight, {hits_dealt} hits dealt, {hits_taken} taken, {grazes} grazes",
        bullets.len()
    );
    Ok(())
}
