//! A response. One with gravity is marked by a bounce limit of 0, after which come the true limit and the gravity.

use core::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Response;

/// In place of the bounce limit, says that more follows.
const MARK: u8 = 0;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Response", default)]
struct Stored {
    restitution: f32,
    friction: f32,
    rest_speed: f32,
    max_bounces: u8,
    stops: bool,
    #[serde(skip_serializing_if = "is_mark")]
    bounces: u8,
    #[serde(skip_serializing_if = "is_zero")]
    gravity: [f32; 2],
}

const FIELDS: &[&str] = &["restitution", "friction", "rest_speed", "max_bounces", "stops", "bounces", "gravity"];

fn is_mark(bounces: &u8) -> bool {
    *bounces == MARK
}

fn is_zero(gravity: &[f32; 2]) -> bool {
    *gravity == [0.0; 2]
}

impl Default for Stored {
    fn default() -> Self {
        Self::new(&Response::default())
    }
}

impl Stored {
    fn new(response: &Response) -> Self {
        let (limit, gravity) = (response.max_bounces(), response.gravity());
        let (max_bounces, bounces) = if is_zero(&gravity) { (limit, MARK) } else { (MARK, limit) };
        let (restitution, friction, rest_speed) = (response.restitution(), response.friction(), response.rest_speed());
        Self { restitution, friction, rest_speed, max_bounces, stops: response.stops(), bounces, gravity }
    }

    fn restore(self) -> Result<Response, crate::Error> {
        let base = Response::new(self.restitution, self.friction);
        base.check()?;
        let limit = if self.max_bounces == MARK { self.bounces } else { self.max_bounces };
        let response = if self.stops { Response::STOP } else { base };
        let response = response.with_rest_speed(self.rest_speed).with_max_bounces(limit).with_gravity(self.gravity);
        response.check().map(|()| response)
    }
}

impl Serialize for Response {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Response {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Response", FIELDS, ResponseVisitor)?.restore().map_err(de::Error::custom)
    }
}

struct ResponseVisitor;

impl<'de> Visitor<'de> for ResponseVisitor {
    type Value = Stored;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a response")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Stored, A::Error> {
        Stored::deserialize(MapAccessDeserializer::new(map))
    }

    /// Reads no further than the value goes, which a derived reader cannot know.
    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Stored, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A, at: usize) -> Result<T, A::Error> {
            fields.next_element()?.ok_or_else(|| de::Error::missing_field(FIELDS[at]))
        }
        let fields = &mut fields;
        let (restitution, friction, rest_speed) = (next(fields, 0)?, next(fields, 1)?, next(fields, 2)?);
        let (max_bounces, stops) = (next(fields, 3)?, next(fields, 4)?);
        let (bounces, gravity) =
            if max_bounces == MARK { (next(fields, 5)?, next(fields, 6)?) } else { (MARK, [0.0; 2]) };
        Ok(Stored { restitution, friction, rest_speed, max_bounces, stops, bounces, gravity })
    }
}
