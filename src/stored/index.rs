//! A whole index: its colliders with their ids, the free ids, and the reach. The rest is built again, as no answer depends
//! on it.

use alloc::vec::Vec;
use core::fmt;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::index::Residue;
use crate::{Collider, Error, RectIndex, Shape, memory};

const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename = "RectIndex", deny_unknown_fields)]
struct Stored<Members, Ids> {
    #[serde(default = "format")]
    format: u32,
    colliders: Members,
    /// The last is given out first.
    #[serde(default)]
    free: Ids,
    #[serde(default)]
    reach: Option<f32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    id: u32,
    collider: Collider,
    #[serde(default)]
    residue: Option<Residue>,
}

fn format() -> u32 {
    FORMAT
}

struct MembersOf<'a>(&'a RectIndex);

impl Serialize for MembersOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_seq(Some(self.0.len()))?;
        for (id, collider) in self.0.iter() {
            let residue = Some(self.0.store.residue(id)).filter(|&residue| residue != [0.0; 4]);
            members.serialize_element(&Member { id, collider, residue })?;
        }
        members.end()
    }
}

impl Serialize for RectIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { format: FORMAT, colliders: MembersOf(self), free: self.store.vacant_ids(), reach: self.given_reach }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RectIndex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(Stored::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn restore(Stored { format, colliders, free, reach }: Stored<Vec<Member>, Vec<u32>>) -> Result<RectIndex, Refusal> {
    if format != FORMAT {
        return Err(Refusal::Format(format));
    }
    // Every id up to the highest is in use or free, so nothing is allocated for ids that the data does not list.
    let count = colliders.len() + free.len();
    let mut by_id: Vec<Option<Option<&Collider>>> = memory::collect(count, core::iter::repeat(None))?;
    for (id, collider) in
        colliders.iter().map(|member| (member.id, Some(&member.collider))).chain(free.iter().map(|&id| (id, None)))
    {
        match by_id.get_mut(id as usize).ok_or(Refusal::Gap { id, count })?.replace(collider) {
            None => {}
            Some(first) => return Err(Refusal::Repeated { id, free: first.and(collider).is_none() }),
        }
    }

    let mut index = RectIndex::unfiled(by_id.iter().map(|slot| slot.flatten().copied().unwrap_or_default()), reach)?;
    for id in free {
        index.store.prepare_to_vacate()?;
        index.store.vacate(id);
    }
    for Member { id, collider, residue } in &colliders {
        match *residue {
            Some(residue) if is_rounding_of(collider, residue) => index.store.set_residue(*id, residue),
            Some(_) => return Err(Refusal::Residue(*id)),
            None => {}
        }
    }
    Ok(index.filed()?)
}

fn is_rounding_of(collider: &Collider, residue: Residue) -> bool {
    let (Some(_), Shape::Rotated(rect)) = (collider.turning(), collider.shape()) else { return false };
    let pose = rect.center().into_iter().chain(rect.axis());
    pose.zip(residue).all(|(value, residue)| residue.abs() <= value.abs() * f32::EPSILON + f32::MIN_POSITIVE)
}

/// Why a stored index was refused.
enum Refusal {
    Format(u32),
    Gap { id: u32, count: usize },
    Repeated { id: u32, free: bool },
    Residue(u32),
    Invalid(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Invalid(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(format) => write!(f, "the index has format {format}, but this release reads format {FORMAT}"),
            Self::Gap { id, count } => {
                write!(f, "id {id} leaves a gap: the colliders and the free list have only {count} ids")
            }
            Self::Repeated { id, free: false } => write!(f, "id {id} is repeated among the colliders"),
            Self::Repeated { id, free: true } => write!(f, "id {id} is in the free list twice, or is also in use"),
            Self::Residue(id) => write!(f, "the residue of collider {id} is not a rounding error of a spinner"),
            Self::Invalid(error) => error.fmt(f),
        }
    }
}
