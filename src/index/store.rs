//! The colliders of an index, by id, laid out for the kernels to gather.

use alloc::vec::Vec;

use crate::geometry::{Body, Frame, Vec2};
use crate::lanes::{Lanes, Quad, vectors};
use crate::shapes::{Collider, Rect, RotatedRect, Shape};
use crate::{Error, memory};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Vacant,
    Aligned,
    Rotated,
}

#[derive(Clone, Copy)]
struct Properties {
    velocity: [f32; 2],
    layers: u32,
    /// Where the id is in `movers`, if it is.
    place: u32,
    kind: Kind,
}

#[derive(Clone, Default)]
pub(crate) struct Store {
    /// In the rectangle's own frame. Apart from the rest, because a level with nothing rotated reads only these.
    edges: Vec<Quad>,
    frames: Vec<Quad>,
    properties: Vec<Properties>,
    vacant: Vec<u32>,
    movers: Vec<u32>,
    /// A bit for each id, set if it is in `movers`.
    moving: Vec<u32>,
    rotated: usize,
}

impl Store {
    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.slots() - self.vacant.len()
    }

    /// One more than the highest id so far.
    pub fn slots(&self) -> usize {
        self.properties.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.slots() as u32).filter(|&id| self.properties[id as usize].kind != Kind::Vacant)
    }

    /// The ids of the colliders with a velocity.
    pub fn movers(&self) -> &[u32] {
        &self.movers
    }

    pub fn get(&self, id: u32) -> Option<Collider> {
        self.properties.get(id as usize).filter(|properties| properties.kind != Kind::Vacant)?;
        Some(self.collider(id))
    }

    /// For an id that is in use.
    #[inline]
    pub fn collider(&self, id: u32) -> Collider {
        let Properties { velocity, layers, .. } = self.properties[id as usize];
        Collider::new(self.shape(id)).with_layers(layers).with_velocity(velocity)
    }

    /// For an id that is in use.
    #[inline]
    pub fn shape(&self, id: u32) -> Shape {
        let edges = self.edges[id as usize];
        if self.rotated == 0 || self.properties[id as usize].kind != Kind::Rotated {
            return Rect::from_edges(edges).into();
        }
        let [x, y, cos, sin] = self.frames[id as usize];
        RotatedRect::from_fields([x, y, edges[2], edges[3], cos, sin]).into()
    }

    /// The edges by id, if nothing is rotated.
    #[inline(always)]
    pub fn aligned_edges(&self) -> Option<&[Quad]> {
        (self.rotated == 0).then_some(&self.edges)
    }

    #[inline(always)]
    pub fn framed_bodies<L: Lanes>(&self, ids: &[u32]) -> Body<L> {
        Body::aligned(L::gather_quads(&self.edges, ids)).in_frame(L::gather_quads(&self.frames, ids))
    }

    /// `None` if none of these colliders moves, which a bitmap tells with far fewer cache misses.
    #[inline(always)]
    pub fn velocities<L: Lanes>(&self, ids: &[u32]) -> Option<Vec2<L>> {
        if self.movers.is_empty() || L::look_up(&self.moving, ids) == 0 {
            return None;
        }
        let [x, y] = vectors(
            #[inline(always)]
            |axis| {
                L::from_fn(
                    #[inline(always)]
                    |lane| self.properties[ids[lane] as usize].velocity[axis],
                )
            },
        );
        Some(Vec2::new(x, y))
    }

    /// A bit for each of the ids whose collider is on one of the `layers`.
    #[inline(always)]
    pub fn on_layers(&self, ids: &[u32], layers: u32) -> u32 {
        ids.iter().rev().fold(0, |bits, &id| bits << 1 | u32::from(self.properties[id as usize].layers & layers != 0))
    }

    /// The id that [`add`](Self::add) gives next.
    pub fn next_id(&self) -> u32 {
        self.vacant.last().copied().unwrap_or(self.slots() as u32)
    }

    /// Makes room for `more` new ids.
    #[inline]
    pub fn reserve_slots(&mut self, more: usize) -> Result<(), Error> {
        memory::reserve_tightly(&mut self.edges, more)?;
        memory::reserve_tightly(&mut self.frames, more)?;
        memory::reserve_tightly(&mut self.moving, more.div_ceil(32))?;
        memory::reserve_tightly(&mut self.properties, more)
    }

    /// Stores `collider` under the next id, or changes nothing.
    #[inline]
    pub fn add(&mut self, collider: &Collider) -> Result<(), Error> {
        let id = self.next_id();
        memory::reserve_tightly(&mut self.movers, collider.moves().into())?;
        if self.vacant.pop().is_none() {
            self.reserve_slots(1)?;
            self.edges.push([0.0; 4]);
            self.frames.push(Frame::IDENTITY);
            self.moving.resize(self.edges.len().div_ceil(32), 0);
            self.properties.push(Properties { velocity: [0.0; 2], layers: 0, place: 0, kind: Kind::Vacant });
        }
        self.occupy(id, collider);
        Ok(())
    }

    /// Replaces the collider of an id that is in use, or changes nothing.
    pub fn replace(&mut self, id: u32, collider: &Collider) -> Result<(), Error> {
        let starts_moving = collider.moves() && !self.collider(id).moves();
        memory::reserve_tightly(&mut self.movers, starts_moving.into())?;
        self.vacate(id);
        self.occupy(id, collider);
        Ok(())
    }

    /// Frees an id that is in use, or changes nothing.
    pub fn remove(&mut self, id: u32) -> Result<(), Error> {
        memory::reserve_tightly(&mut self.vacant, 1)?;
        self.vacate(id);
        self.vacant.push(id);
        Ok(())
    }

    #[inline]
    fn occupy(&mut self, id: u32, collider: &Collider) {
        let Body { min, max, frame } = collider.shape().body();
        let (slot, place) = (id as usize, self.movers.len() as u32);
        let kind = if frame.is_some() { Kind::Rotated } else { Kind::Aligned };
        self.edges[slot] = [min.x, min.y, max.x, max.y];
        self.frames[slot] =
            frame.map_or(Frame::IDENTITY, |Frame { origin, axis }| [origin.x, origin.y, axis.x, axis.y]);
        self.properties[slot] = Properties { velocity: collider.velocity(), layers: collider.layers(), place, kind };
        self.rotated += usize::from(kind == Kind::Rotated);
        if collider.moves() {
            self.movers.push(id);
            self.moving[slot / 32] |= 1 << (id % 32);
        }
    }

    fn vacate(&mut self, id: u32) {
        let Properties { place, kind, .. } = self.properties[id as usize];
        if self.collider(id).moves() {
            self.moving[id as usize / 32] &= !(1 << (id % 32));
            self.movers.swap_remove(place as usize);
            if let Some(&swapped) = self.movers.get(place as usize) {
                self.properties[swapped as usize].place = place;
            }
        }
        self.rotated -= usize::from(kind == Kind::Rotated);
        self.properties[id as usize].kind = Kind::Vacant;
    }
}
