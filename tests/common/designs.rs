//! Levels of the kinds that designers make, with particles in their open space. Gravity pulls toward -y.

use std::collections::BTreeSet;

use circle_rect::{Collider, Rect};

use super::polygons::{quadrangle, slope_tile};
use super::random::Random;
use super::scenes::{Kind, Scene, TILE};
use super::swarm::Spark;
use super::{edges, plus};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Design {
    /// Rooms dug out of equal tiles.
    Tiles,
    /// The same solid, with the tiles merged into large rectangles.
    Merged,
    /// The same tiles, with runs of them on a second layer.
    TwoLayers,
    /// The same tiles, with slopes, one-way ledges and round pegs.
    Furnished,
    /// The same, with solid triangles as the slopes.
    SlopeTiles,
    /// The furnished level, with a dozen lifts and fans.
    Movers,
    /// One chain of segments, between two walls.
    Hills,
    /// The same hills, with a slope tile under each segment.
    SlopedHills,
    /// The same hills, filled with two tall triangles under each segment.
    FilledHills,
    /// A box of four walls.
    FourWalls,
}

impl Design {
    pub const ALL: [Self; 10] = [
        Self::Tiles,
        Self::Merged,
        Self::TwoLayers,
        Self::Furnished,
        Self::SlopeTiles,
        Self::Movers,
        Self::Hills,
        Self::SlopedHills,
        Self::FilledHills,
        Self::FourWalls,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tiles => "tiles",
            Self::Merged => "merged",
            Self::TwoLayers => "two layers",
            Self::Furnished => "furnished",
            Self::SlopeTiles => "slope tiles",
            Self::Movers => "movers",
            Self::Hills => "hills",
            Self::SlopedHills => "hills of slope tiles",
            Self::FilledHills => "filled hills",
            Self::FourWalls => "four walls",
        }
    }

    /// A level as large as one of so many `tiles`. No particle starts in contact.
    pub fn scene(self, tiles: usize, particles: usize, seed: u64) -> Scene {
        let (mut scene, random) = (Scene::new(Kind::Tiles, tiles, particles, seed), &mut Random::new(!seed));
        let map = TileMap::new(&scene.colliders);
        match self {
            Self::Tiles => {}
            Self::Merged => scene.colliders = map.merged(),
            Self::TwoLayers => {
                let on_layer = |(id, tile): (usize, &Collider)| tile.with_layers(1 << (id / 7 % 2));
                scene.colliders = scene.colliders.iter().enumerate().map(on_layer).collect();
            }
            Self::Furnished => scene.colliders.extend(map.furniture(segment, 0, random)),
            Self::SlopeTiles => scene.colliders.extend(map.furniture(slope_tile, 0, random)),
            Self::Movers => scene.colliders.extend(map.furniture(segment, 12, random)),
            Self::Hills => scene = hills(scene, |a, b| vec![segment(a, b)], random),
            Self::SlopedHills => scene = hills(scene, |a, b| vec![slope_tile(a, b)], random),
            Self::FilledHills => {
                scene = hills(scene, |a, b| quadrangle([a, b, [b[0], -100.0], [a[0], -100.0]]).to_vec(), random);
            }
            Self::FourWalls => scene = Scene { colliders: Vec::new(), ..scene }.walled(),
        }
        scene.in_flight()
    }
}

/// The row and the column of each solid tile.
#[derive(Clone)]
struct TileMap(BTreeSet<[i32; 2]>);

impl TileMap {
    fn new(tiles: &[Collider]) -> Self {
        let place = |tile: &Collider| tile.bounds().center().map(|at| (at / TILE) as i32);
        Self(tiles.iter().map(place).map(|[column, row]| [row, column]).collect())
    }

    fn is_solid(&self, column: i32, row: i32) -> bool {
        self.0.contains(&[row, column])
    }

    /// Grows each rectangle along its row, and then upward, as level editors do.
    fn merged(mut self) -> Vec<Collider> {
        let mut rects = Vec::new();
        while let Some(&[bottom, left]) = self.0.first() {
            let right = (left..).find(|&column| !self.is_solid(column, bottom)).unwrap();
            let top = (bottom..).find(|&row| !(left..right).all(|column| self.is_solid(column, row))).unwrap();
            self.0.retain(|&[row, column]| !((bottom..top).contains(&row) && (left..right).contains(&column)));
            rects.push(Rect::from_corners(corner(left, bottom), corner(right, top)).into());
        }
        rects
    }

    /// Slopes in some of the corners of the floors, and then `movers`, ledges and pegs where there is space all round.
    fn furniture(&self, slope: Between<Collider>, movers: usize, random: &mut Random) -> Vec<Collider> {
        let &[rows, columns] = self.0.last().unwrap();
        let open = (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row)));
        let open = Vec::from_iter(open.filter(|&(column, row)| !self.is_solid(column, row)));
        let mut pieces = Vec::new();
        for &(column, row) in open.iter().filter(|&&(column, row)| self.is_solid(column, row - 1)) {
            let walls = [-1, 1].map(|side| self.is_solid(column + side, row));
            if walls[0] != walls[1] && random.one_in(3) {
                let [left, right] = walls.map(i32::from);
                pieces.push(slope(corner(column, row + left), corner(column + 1, row + right)));
            }
        }
        let has_space =
            |&(column, row): &(i32, i32)| (-2..=2).all(|x| (-1..=1).all(|y| !self.is_solid(column + x, row + y)));
        let mut spots = Vec::from_iter(open.iter().copied().filter(has_space));
        for number in 0..movers + open.len() / 80 {
            if spots.is_empty() {
                break;
            }
            let (column, row) = random.pick(&spots);
            spots.retain(|other| (other.0 - column).abs() > 3 || (other.1 - row).abs() > 1);
            let middle = plus(corner(column, row), [TILE / 2.0; 2]);
            let bar = |half| Collider::new(Rect::from_center_half(middle, [half, 2.0]));
            pieces.push(match (number < movers, number % 4) {
                (true, 0) => bar(20.0).with_spin(2.5, middle),
                (true, 1) => bar(16.0).with_velocity([0.0, 3.0]),
                (true, _) => bar(16.0).with_velocity([4.0, 0.0]),
                (false, 0) => Collider::circle(middle, 5.0),
                (false, _) => bar(24.0).with_one_way([0.0, 1.0]),
            });
        }
        pieces
    }
}

/// Makes the part of a level whose surface leads from one point to another.
type Between<T> = fn([f32; 2], [f32; 2]) -> T;

fn segment(a: [f32; 2], b: [f32; 2]) -> Collider {
    Collider::capsule(a, b, 0.0)
}

fn corner(column: i32, row: i32) -> [f32; 2] {
    [column as f32 * TILE, row as f32 * TILE]
}

/// Replaces the level with a chain of `pieces`, and spreads the particles over it.
fn hills(Scene { swarm, side, .. }: Scene, pieces: Between<Vec<Collider>>, random: &mut Random) -> Scene {
    let (segments, phase) = ((side / 8.0) as usize, random.angle());
    let height = |joint: f32| 60.0 * libm::sinf(joint * 0.09 + phase) + 9.0 * libm::sinf(joint * 0.4);
    let joint = |number: usize| [number as f32 * 12.0, height(number as f32)];
    let width = joint(segments)[0];
    let chain = (0..segments).flat_map(|number| pieces(joint(number), joint(number + 1)));
    let walls = [edges(-20.0, -200.0, 0.0, 1300.0), edges(width, -200.0, width + 20.0, 1300.0)].map(Collider::new);
    let above = |spark| Spark { position: [random.range(2.0, width - 2.0), random.range(70.0, 200.0)], ..spark };
    Scene { colliders: chain.chain(walls).collect(), swarm: swarm.sparks().map(above).collect(), side: width }
}
