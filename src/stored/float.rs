//! Floats that need not be finite.

use alloc::format;
use core::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An `f32` that survives JSON, which has no numbers for infinity and NaN.
///
/// In text it may be a number or a name, so the reader has to take whatever the format finds. Values that are always
/// finite are plain `f32`s instead, which the format reads itself.
#[derive(Clone, Copy, Default)]
pub(super) struct Float(pub f32);

const NAMED: [(&str, f32); 3] = [("inf", f32::INFINITY), ("-inf", f32::NEG_INFINITY), ("nan", f32::NAN)];

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match NAMED.iter().find(|(_, named)| *named == self.0 || (named.is_nan() && self.0.is_nan())) {
            Some((name, _)) if serializer.is_human_readable() => serializer.serialize_str(name),
            _ => serializer.serialize_f32(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(FloatVisitor).map(Self)
        } else {
            f32::deserialize(deserializer).map(Self)
        }
    }
}

struct FloatVisitor;

impl<'de> Visitor<'de> for FloatVisitor {
    type Value = f32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number in the range of f32, "inf", "-inf" or "nan""#)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f32, E> {
        // Half way between two `f32`s, rounding again may go the wrong way. The shortest digits of the `f64` are those
        // that were written, so they decide.
        if value.is_finite() && (value.next_down() as f32 != value.next_up() as f32) {
            return self.visit_str(&format!("{value:e}"));
        }
        let overflows = value.is_finite() && (value as f32).is_infinite();
        if overflows { Err(E::invalid_value(Unexpected::Float(value), &self)) } else { Ok(value as f32) }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f32, E> {
        let named = NAMED.iter().find(|(name, _)| *name == text);
        let value =
            named.map(|&(_, value)| value).or_else(|| text.parse().ok().filter(|value: &f32| value.is_finite()));
        value.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    /// Formats that keep a number's digits hand them over as the one entry of a map: XML, and JSON with `serde_json`'s
    /// `arbitrary_precision`.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<f32, A::Error> {
        match (map.next_entry::<IgnoredAny, alloc::string::String>()?, map.next_key::<IgnoredAny>()?) {
            (Some((_, digits)), None) => self.visit_str(&digits),
            _ => Err(de::Error::invalid_type(Unexpected::Map, &self)),
        }
    }
}

pub(super) type Point = [Float; 2];

pub(super) fn stored(point: [f32; 2]) -> Point {
    point.map(Float)
}

pub(super) fn plain(point: Point) -> [f32; 2] {
    point.map(|Float(value)| value)
}
