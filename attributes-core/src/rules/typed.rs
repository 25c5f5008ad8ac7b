//! Attributes as a game's own constants.

use crate::{Problems, Rules, Text};

/// Defines an enum whose variants stand for attributes, wherever a name does. It has `ALL` and `name()`.
/// [Check it](Rules::require) at start-up, and no typo is left to find in the middle of a fight.
///
/// ```
/// # use attributes_core::{AttributeSet, Rules, attribute_enum};
/// attribute_enum! {
///     pub enum Attr { Strength = "strength", Attack = "attack" }
/// }
///
/// let rules = Rules::from_toml("attributes = { strength = 10, attack = 'strength * 2' }")?;
/// rules.require(Attr::ALL)?;
///
/// let mut hero = AttributeSet::new(&rules);
/// hero.set_base(Attr::Strength, 12)?;
/// assert_eq!(hero.get(Attr::Attack)?, 24.0);
/// # Ok::<(), attributes_core::Error>(())
/// ```
#[macro_export]
macro_rules! attribute_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $kind:ident { $($(#[$each:meta])* $variant:ident = $name:literal),+ $(,)? }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $kind { $($(#[$each])* $variant),+ }

        impl $kind {
            /// Every one, in order.
            $visibility const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// Its name in the rules.
            $visibility const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl ::core::convert::AsRef<str> for $kind {
            fn as_ref(&self) -> &str {
                self.name()
            }
        }

        impl $crate::ToAttribute for $kind {
            #[inline]
            fn to_attribute(
                &self,
                rules: &$crate::Rules,
            ) -> ::core::result::Result<$crate::Attribute, $crate::Error> {
                rules.attribute(self.name())
            }
        }
    };
}

impl Rules {
    /// Checks that these rules have all the attributes that a game's code names, as constants or as an
    /// [`attribute_enum`].
    ///
    /// # Errors
    ///
    /// A problem for each that they lack, with the nearest name.
    pub fn require(
        &self,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for name in names.into_iter().filter(|it| self.find_attribute(it.as_ref()).is_none()) {
            let known = self.attributes().map(|it| it.0);
            problems.unknown("attribute", &Text::from(name.as_ref()), known);
        }
        problems.locate_since(0, || "which the game's code names".into());
        problems.or(())
    }
}
