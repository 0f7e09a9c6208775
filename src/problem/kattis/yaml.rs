//! Values that the format lets be written in several shapes.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

/// Unlike an untagged enum, it keeps numbers as they were typed.
#[derive(Clone, Debug)]
pub(super) enum Loose {
    Text(String),
    /// A number or a truth value as YAML understands it, and where it is written.
    Interpreted(String, Option<Range<usize>>),
    List(Vec<String>),
    Map(BTreeMap<String, Loose>),
}

impl Loose {
    /// A list's items or a text's words. A map has none.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::List(items) => Some(items.clone()),
            _ => Some(self.text()?.split_whitespace().map(Into::into).collect()),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Interpreted(text, _) = self { Some(text) } else { None }
    }

    /// Makes `No` and `1e9` what they are in the `document`, and not `false` and `1000000000.0`.
    pub fn restore_spelling(&mut self, document: &str) {
        match self {
            Self::Interpreted(_, Some(place)) => {
                if let Some(written) = document.get(place.clone()) {
                    *self = Self::Text(written.into());
                }
            }
            Self::Map(entries) => entries.values_mut().for_each(|value| value.restore_spelling(document)),
            _ => {}
        }
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value: Unplaced(mut value), defined, .. } = Spanned::deserialize(deserializer)?;
        if let Self::Interpreted(_, place) = &mut value {
            let span = defined.span().byte_offset().zip(defined.span().byte_len());
            *place = span.map(|(start, length)| start as usize..(start + length) as usize);
        }
        Ok(value)
    }
}

struct Unplaced(Loose);

impl<'de> Deserialize<'de> for Unplaced {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShape).map(Self)
    }
}

/// Writes the visitor's method for each of these types.
macro_rules! visit_interpreted {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: Error>(self, value: $type) -> Result<Loose, E> {
            Ok(Loose::Interpreted(value.to_string(), None))
        }
    )*};
}

struct AnyShape;

impl<'de> Visitor<'de> for AnyShape {
    type Value = Loose;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a text, a list or a map")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Loose, E> {
        Ok(Loose::Text(text.into()))
    }

    visit_interpreted!(visit_bool: bool, visit_f64: f64, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Loose, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Loose::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Loose, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(entries)).map(Loose::Map)
    }
}
