//! Structs whose last fields are present only if an earlier one says so.
//!
//! A binary format names no field, so a derived reader would take the next value for the missing ones.

use core::fmt;
use core::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Its derived reader serves wherever the fields have names.
pub(super) trait WithTail: DeserializeOwned {
    const NAME: &'static str;
    const FIELDS: &'static [&'static str];

    /// Reads the fields in order, and no further than the value goes.
    fn from_sequence<'de, A: SeqAccess<'de>>(fields: &mut Sequence<A>) -> Result<Self, A::Error>;
}

/// The fields that are still to be read.
pub(super) struct Sequence<A> {
    values: A,
    names: &'static [&'static str],
}

impl<'de, A: SeqAccess<'de>> Sequence<A> {
    pub fn field<T: Deserialize<'de>>(&mut self) -> Result<T, A::Error> {
        let name = self.names[0];
        self.names = &self.names[1..];
        self.values.next_element()?.ok_or_else(|| de::Error::missing_field(name))
    }
}

pub(super) fn read<'de, T: WithTail, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_struct(T::NAME, T::FIELDS, Reader(PhantomData))
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: WithTail> Visitor<'de> for Reader<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {}", T::NAME)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<T, A::Error> {
        T::from_sequence(&mut Sequence { values, names: T::FIELDS })
    }
}
