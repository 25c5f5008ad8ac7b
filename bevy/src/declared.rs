//! The game's own components that a system lets hooks see.

use std::any::{Any, TypeId};

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryItem, ReadOnlyQueryData};

/// A tuple of up to twelve components, as in `Owners<(Morale, Weather)>`.
///
/// Bevy must know what a system reads, and that includes what providers read for it. A read whose
/// provider asks for any other type fails, with an error that names the type.
pub trait Declared: 'static {
    /// What is queried for them.
    type Data: ReadOnlyQueryData + 'static;

    /// Whether `kind` is one of them.
    fn has(kind: TypeId) -> bool;

    /// The one that has the type `kind`, if the entity has it.
    fn find<'w>(item: QueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<&'w dyn Any>;
}

macro_rules! declared {
    () => { declared!(@impl); };
    ($first:ident $($rest:ident)*) => {
        declared!(@impl $first $($rest)*);
        declared!($($rest)*);
    };
    (@impl $($component:ident)*) => {
        #[allow(non_snake_case, unused_variables, reason = "one pattern serves every length")]
        impl<$($component: Component),*> Declared for ($($component,)*) {
            type Data = ($(Option<&'static $component>,)*);

            fn has(kind: TypeId) -> bool {
                [$(TypeId::of::<$component>()),*].contains(&kind)
            }

            fn find<'w>(item: QueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<&'w dyn Any> {
                let ($($component,)*) = item;
                $(if kind == TypeId::of::<$component>() {
                    return Some($component?);
                })*
                None
            }
        }
    };
}

declared!(A B C D E F G H I J K L);
