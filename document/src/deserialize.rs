//! Hands a tree to serde, for the tables whose schema is the game's own.

use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};

use crate::{Node, Problems, Text, Value};

impl Node {
    /// Turns this value into any type that serde can read.
    ///
    /// ```
    /// # use attributes_document::{Node, Problems};
    /// #[derive(serde::Deserialize)]
    /// struct Icon { file: String, frames: Option<u8> }
    ///
    /// let icon: Icon = Node::parse("icon.toml", b"file = 'sword.png'")?.deserialize()?;
    /// assert_eq!((icon.file.as_str(), icon.frames), ("sword.png", None));
    /// # Ok::<(), Problems>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the value does not have the shape of `T`.
    pub fn deserialize<'de, T: Deserialize<'de>>(&'de self) -> Result<T, Problems> {
        T::deserialize(Tree(self)).map_err(|error| self.problem(error.to_string()).into())
    }
}

struct Tree<'de>(&'de Node);

fn map(
    entries: &[(Text, Node)],
) -> MapDeserializer<'_, impl Iterator<Item = (&str, Tree<'_>)>, Error> {
    MapDeserializer::new(entries.iter().map(|(key, node)| (key.as_str(), Tree(node))))
}

impl<'de> IntoDeserializer<'de> for Tree<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Tree<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.0.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Integer(value) => visitor.visit_i64(*value),
            Value::Float(value) => visitor.visit_f64(*value),
            Value::String(text) | Value::Date(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => {
                SeqDeserializer::new(items.iter().map(Tree)).deserialize_any(visitor)
            }
            Value::Table(entries) => map(entries).deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match &self.0.value {
            Value::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            Value::Table(entries) => visitor.visit_enum(MapAccessDeserializer::new(map(entries))),
            _ => self.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
