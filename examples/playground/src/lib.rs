//! What the page calls, and what it is told. Only numbers cross the border, so no bindings are generated.

#[path = "../../scenes/mod.rs"]
mod scenes;
#[path = "../../../benches/support/tile_loop.rs"]
#[allow(dead_code)]
mod tile_loop;
mod world;

use circle_rect as cr;
use world::{Kind, World};

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn show_scene(width: f32, height: f32, count: usize, max_count: usize, has_tiles: bool);
    safe fn show_response(gravity: f32, restitution: f32, friction: f32);
    /// Five columns of floats, and two masks with a bit for each row.
    safe fn draw_particles(len: usize, columns: *const *const f32, asleep: *const u64, leaked: *const u64);
    safe fn draw_collider(style: Style, len: usize, outline: *const [f32; 2]);
    safe fn fail(len: usize, message: *const u8);
}

#[repr(u32)]
enum Style {
    Essential,
    Wall,
    OneWay,
    Lively,
    Ignored,
}

#[unsafe(no_mangle)]
extern "C" fn open_scene(kind: Kind) -> Option<Box<World>> {
    let world = report(World::new(kind))?;
    let ([width, height], response) = (world.scene.size(), world.response);
    show_scene(width, height, world.swarm.len(), world.max_count, kind == Kind::Sparks);
    show_response(-response.gravity()[1], response.restitution(), response.friction());
    Some(Box::new(world))
}

#[unsafe(no_mangle)]
extern "C" fn close_scene(_: Box<World>) {}

#[unsafe(no_mangle)]
extern "C" fn set_count(world: &mut World, count: usize) {
    report(world.set_count(count));
}

#[unsafe(no_mangle)]
extern "C" fn set_response(world: &mut World, gravity: f32, restitution: f32, friction: f32) {
    world.response = cr::Response::new(restitution, friction).with_gravity([0.0, -gravity]);
}

#[unsafe(no_mangle)]
extern "C" fn use_tile_loop(world: &mut World, is_on: bool) {
    report(world.use_tile_loop(is_on));
}

#[unsafe(no_mangle)]
extern "C" fn pour(world: &mut World, x: f32, y: f32) {
    report(world.pour([x, y]));
}

#[unsafe(no_mangle)]
extern "C" fn add_wall(world: &mut World, from_x: f32, from_y: f32, to_x: f32, to_y: f32, radius: f32) {
    report(world.add(cr::Collider::capsule([from_x, from_y], [to_x, to_y], radius)));
}

/// The slope is solid down to the level of its lower end.
#[unsafe(no_mangle)]
extern "C" fn add_slope(world: &mut World, low_x: f32, low_y: f32, high_x: f32, high_y: f32) {
    report(world.add(cr::Collider::triangle([[low_x, low_y], [high_x, low_y], [high_x, high_y]])));
}

#[unsafe(no_mangle)]
extern "C" fn add_box(world: &mut World, x: f32, y: f32, other_x: f32, other_y: f32) {
    report(world.add(cr::Rect::from_corners([x, y], [other_x, other_y]).into()));
}

#[unsafe(no_mangle)]
extern "C" fn dig(world: &mut World, x: f32, y: f32, radius: f32) {
    report(world.dig(cr::Circle::new([x, y], radius)));
}

/// A frame is these three calls, so that the page can time the step alone.
#[unsafe(no_mangle)]
extern "C" fn start_frame(world: &mut World) {
    report(world.start_frame());
}

#[unsafe(no_mangle)]
extern "C" fn step(world: &mut World) {
    report(world.step());
}

#[unsafe(no_mangle)]
extern "C" fn count_leaks(world: &mut World) -> usize {
    report(world.count_leaks());
    world.leaks
}

#[unsafe(no_mangle)]
extern "C" fn draw(world: &mut World) {
    let mut outline = Vec::new();
    for (id, collider) in world.level.iter() {
        let style = match collider {
            _ if world.tiles.is_some() && !tile_loop::is_tile(&collider) => Style::Ignored,
            _ if collider.one_way().is_some() => Style::OneWay,
            _ if collider.restitution().is_some() || collider.surface_speed() != 0.0 => Style::Lively,
            _ if id < world.essential => Style::Essential,
            _ => Style::Wall,
        };
        outline.clear();
        outline.extend(collider.outline());
        draw_collider(style, outline.len(), outline.as_ptr());
    }
    let columns = world.swarm.columns().map(|column| column.as_ptr());
    let [asleep, leaked] = [world.sleep.mask(), &world.leaked].map(|mask| {
        let mut words = mask.words().to_vec();
        words.resize(world.swarm.len().div_ceil(64), 0);
        words
    });
    draw_particles(world.swarm.len(), columns.as_ptr(), asleep.as_ptr(), leaked.as_ptr());
}

fn report<T>(result: Result<T, cr::Error>) -> Option<T> {
    result.map_err(|error| error.to_string()).inspect_err(|message| fail(message.len(), message.as_ptr())).ok()
}
