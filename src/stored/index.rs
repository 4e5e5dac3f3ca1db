//! A whole index: its colliders with their ids, the free ids, and the reach. The rest is built again, as no answer
//! depends on it.

use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, SeqAccess};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tail::{self, Sequence, WithTail};
use crate::index::Residue;
use crate::lanes::Quad;
use crate::{Collider, Error, RectIndex, Shape, memory};

/// The first format that has an index, and the newest.
const FORMAT_2: u32 = 2;
const FORMAT_3: u32 = 3;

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
    /// Present from format 3 on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pivots: Option<Vec<PartResidue<[f32; 2]>>>,
    /// Present if any collider is a triangle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    corners: Option<Vec<PartResidue<[[f32; 2]; 3]>>>,
}

type Loaded = Stored<Vec<Member>, Vec<u32>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Member {
    id: u32,
    collider: Collider,
    /// The residue of the shape.
    #[serde(default)]
    residue: Option<Quad>,
}

/// The residue of a collider's pivot, or of its corners.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PartResidue<T> {
    id: u32,
    residue: T,
}

fn format() -> u32 {
    FORMAT_3
}

impl WithTail for Loaded {
    const NAME: &'static str = "RectIndex";
    const FIELDS: &'static [&'static str] = &["format", "colliders", "free", "reach", "pivots", "corners"];

    fn from_sequence<'de, A: SeqAccess<'de>>(fields: &mut Sequence<A>) -> Result<Self, A::Error> {
        // An unknown format is named before its layout can cause a less helpful error.
        let format = known(fields.field()?).map_err(de::Error::custom)?;
        let colliders: Vec<Member> = fields.field()?;
        let has_triangle = colliders.iter().any(|member| member.collider.corners().is_some());
        Ok(Self {
            format,
            colliders,
            free: fields.field()?,
            reach: fields.field()?,
            pivots: if format == FORMAT_2 { None } else { fields.field()? },
            corners: if format == FORMAT_2 || !has_triangle { None } else { fields.field()? },
        })
    }
}

struct MembersOf<'a>(&'a RectIndex);

impl Serialize for MembersOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut members = serializer.serialize_seq(Some(self.0.len()))?;
        for (id, collider) in self.0.iter() {
            let residue = Some(self.0.store.residue(id).shape).filter(|&residue| residue != [0.0; 4]);
            members.serialize_element(&Member { id, collider, residue })?;
        }
        members.end()
    }
}

impl Serialize for RectIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_triangle = self.iter().any(|(_, collider)| collider.corners().is_some());
        let fits_format_2 = |id| {
            let residue = self.store.residue(id);
            residue == Residue::default() || (residue.pivot == [0.0; 2] && is_rotated_spinner(&self.store.collider(id)))
        };
        let is_format_2 = !has_triangle && self.store.ids().all(fits_format_2);
        let pivots = part_residues(self, |residue| residue.pivot).map_err(serde::ser::Error::custom)?;
        let corners = part_residues(self, |residue| residue.corners).map_err(serde::ser::Error::custom)?;
        Stored {
            format: if is_format_2 { FORMAT_2 } else { FORMAT_3 },
            colliders: MembersOf(self),
            free: self.store.vacant_ids(),
            reach: self.given_reach,
            pivots: (!is_format_2).then_some(pivots),
            corners: has_triangle.then_some(corners),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RectIndex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(tail::read(deserializer)?).map_err(de::Error::custom)
    }
}

/// Those that are not zero.
fn part_residues<T: Default + PartialEq>(
    index: &RectIndex,
    part: fn(Residue) -> T,
) -> Result<Vec<PartResidue<T>>, Error> {
    let all = index.store.ids().map(|id| PartResidue { id, residue: part(index.store.residue(id)) });
    let listed = all.filter(|part| part.residue != T::default());
    memory::collect(listed.clone().count(), listed)
}

/// In format 2, only these colliders have a residue.
fn is_rotated_spinner(collider: &Collider) -> bool {
    collider.turning().is_some() && matches!(collider.shape(), Shape::Rotated(_))
}

fn known(format: u32) -> Result<u32, Refusal> {
    if (FORMAT_2..=FORMAT_3).contains(&format) { Ok(format) } else { Err(Refusal::Format(format)) }
}

fn restore(Stored { format, colliders, free, reach, pivots, corners }: Loaded) -> Result<RectIndex, Refusal> {
    known(format)?;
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

    let mut index =
        RectIndex::with_store_only(by_id.iter().map(|slot| slot.flatten().copied().unwrap_or_default()), reach)?;
    for id in free {
        index.store.prepare_to_vacate()?;
        index.store.vacate(id);
    }
    for &Member { id, residue, .. } in &colliders {
        if let Some(shape) = residue {
            set_residue(&mut index, id, |residue| residue.shape = shape)?;
        }
    }
    for PartResidue { id, residue: pivot } in pivots.into_iter().flatten() {
        set_residue(&mut index, id, |residue| residue.pivot = pivot)?;
    }
    for PartResidue { id, residue: corners } in corners.into_iter().flatten() {
        set_residue(&mut index, id, |residue| residue.corners = corners)?;
    }
    Ok(index.with_broad_phase()?)
}

fn set_residue(index: &mut RectIndex, id: u32, change: impl FnOnce(&mut Residue)) -> Result<(), Refusal> {
    let collider = index.get(id).ok_or(Refusal::Residue(id))?;
    let mut residue = index.store.residue(id);
    change(&mut residue);
    if !residue.is_rounding_of(&collider) {
        return Err(Refusal::Residue(id));
    }
    Ok(index.store.set_residue(id, residue)?)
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
            Self::Format(format) => {
                write!(f, "the index has format {format}, but this release reads formats {FORMAT_2} and {FORMAT_3}")
            }
            Self::Gap { id, count } => {
                write!(f, "id {id} leaves a gap: the colliders and the free list have only {count} ids")
            }
            Self::Repeated { id, free: false } => write!(f, "id {id} is repeated among the colliders"),
            Self::Repeated { id, free: true } => write!(f, "id {id} is in the free list twice, or is also in use"),
            Self::Residue(id) => write!(f, "the residue of collider {id} is not a rounding error of its place"),
            Self::Invalid(error) => error.fmt(f),
        }
    }
}
