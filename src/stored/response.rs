//! A response. One with gravity is marked by a bounce limit of 0, after which come the true limit and the gravity.

use serde::de::{self, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::tail::{self, Sequence, WithTail};
use crate::Response;

/// The mark that is stored as the bounce limit to say that more fields follow.
const MARK: u8 = 0;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Response", default, deny_unknown_fields)]
struct Stored {
    restitution: f32,
    friction: f32,
    rest_speed: f32,
    max_bounces: Limit,
    stops: bool,
    #[serde(skip_serializing_if = "Limit::is_absent")]
    bounces: Limit,
    #[serde(skip_serializing_if = "is_zero")]
    gravity: [f32; 2],
}

/// A bounce limit that text may leave out. It is stored as a plain number.
#[derive(Clone, Copy)]
struct Limit(Option<u8>);

impl Limit {
    fn is_absent(&self) -> bool {
        self.0.is_none()
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.unwrap_or(MARK).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u8::deserialize(deserializer).map(|limit| Self(Some(limit)))
    }
}

fn is_zero(gravity: &[f32; 2]) -> bool {
    *gravity == [0.0; 2]
}

impl Default for Stored {
    fn default() -> Self {
        Self { max_bounces: Limit(None), ..Self::new(&Response::default()) }
    }
}

impl Stored {
    fn new(response: &Response) -> Self {
        let limit = Limit(Some(response.max_bounces()));
        let [max_bounces, bounces] =
            if is_zero(&response.gravity()) { [limit, Limit(None)] } else { [Limit(Some(MARK)), limit] };
        Self {
            restitution: response.restitution(),
            friction: response.friction(),
            rest_speed: response.rest_speed(),
            max_bounces,
            stops: response.stops(),
            bounces,
            gravity: response.gravity(),
        }
    }

    fn restore<E: de::Error>(self) -> Result<Response, E> {
        let limit = match (self.max_bounces.0, self.bounces.0) {
            (None, None) => Response::default().max_bounces(),
            (Some(limit), None) | (None | Some(MARK), Some(limit)) => limit,
            (Some(first), Some(second)) if first == second => first,
            (Some(first), Some(second)) => {
                return Err(E::custom(format_args!("`max_bounces` is {first}, but `bounces` is {second}")));
            }
        };
        let base = Response::new(self.restitution, self.friction);
        base.check().map_err(E::custom)?;
        let response = if self.stops { Response::STOP } else { base };
        let response = response.with_rest_speed(self.rest_speed).with_max_bounces(limit).with_gravity(self.gravity);
        response.check().map(|()| response).map_err(E::custom)
    }
}

impl WithTail for Stored {
    const NAME: &'static str = "Response";
    const FIELDS: &'static [&'static str] =
        &["restitution", "friction", "rest_speed", "max_bounces", "stops", "bounces", "gravity"];

    fn from_sequence<'de, A: SeqAccess<'de>>(fields: &mut Sequence<A>) -> Result<Self, A::Error> {
        let head = Self {
            restitution: fields.field()?,
            friction: fields.field()?,
            rest_speed: fields.field()?,
            max_bounces: fields.field()?,
            stops: fields.field()?,
            ..Self::default()
        };
        if head.max_bounces.0 != Some(MARK) {
            return Ok(head);
        }
        Ok(Self { bounces: fields.field()?, gravity: fields.field()?, ..head })
    }
}

impl Serialize for Response {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Response {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        tail::read::<Stored, D>(deserializer)?.restore()
    }
}
