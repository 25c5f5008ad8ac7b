//! The game's own components that a system lets hooks see.

use std::any::{Any, TypeId};

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryData, QueryItem, ROQueryItem};
use game_attributes::Parcel;

/// `&'static C` for a component that hooks read, `&'static mut C` for one that they or crafting write to, or a
/// tuple of those. Name it once, as in `type Shown = (&'static Morale, &'static mut Bag)`.
///
/// Bevy must know what a system touches, and that includes what hooks touch for it. An operation whose hook
/// asks for any other type fails, with an error that names the type.
pub trait Declared: Send + Sync + 'static {
    #[doc(hidden)]
    type Data: QueryData + 'static;

    #[doc(hidden)]
    fn has(kind: TypeId) -> bool;

    #[doc(hidden)]
    fn find<'w>(item: ROQueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<&'w dyn Any>;

    #[doc(hidden)]
    fn find_mut<'w>(item: QueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<Mut<'w, dyn Any>>;

    #[doc(hidden)]
    fn put(entity: &mut EntityWorldMut<'_>, parcel: &mut dyn Parcel);

    #[doc(hidden)]
    fn discard(entity: &mut EntityWorldMut<'_>, kind: TypeId);
}

macro_rules! component {
    ($reference:ty, $bound:path, |$item:ident| $lend:expr) => {
        impl<C: $bound> Declared for $reference {
            type Data = Option<Self>;

            fn has(kind: TypeId) -> bool {
                kind == TypeId::of::<C>()
            }

            fn find<'w>(
                item: ROQueryItem<'w, '_, Self::Data>,
                kind: TypeId,
            ) -> Option<&'w dyn Any> {
                Some(item.filter(|_| Self::has(kind))?)
            }

            fn find_mut<'w>(
                $item: QueryItem<'w, '_, Self::Data>,
                kind: TypeId,
            ) -> Option<Mut<'w, dyn Any>> {
                if Self::has(kind) { $lend } else { None }
            }

            fn put(entity: &mut EntityWorldMut<'_>, parcel: &mut dyn Parcel) {
                parcel.open::<C>().map(|it| entity.insert(it));
            }

            fn discard(entity: &mut EntityWorldMut<'_>, kind: TypeId) {
                Self::has(kind).then(|| entity.remove::<C>());
            }
        }
    };
}

component!(&'static C, Component, |_item| None);
component!(&'static mut C, Component<Mutability = Mutable>, |item| Some(
    item?.map_unchanged(|it| it as &mut dyn Any)
));

macro_rules! tuples {
    () => { tuples!(@impl); };
    ($first:ident $($rest:ident)*) => {
        tuples!(@impl $first $($rest)*);
        tuples!($($rest)*);
    };
    (@impl $($each:ident)*) => {
        #[allow(non_snake_case, unused_variables, reason = "one pattern serves every length")]
        impl<$($each: Declared),*> Declared for ($($each,)*) {
            type Data = ($($each::Data,)*);

            fn has(kind: TypeId) -> bool {
                false $(|| $each::has(kind))*
            }

            fn find<'w>(($($each,)*): ROQueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<&'w dyn Any> {
                None$(.or_else(|| $each::find($each, kind)))*
            }

            fn find_mut<'w>(($($each,)*): QueryItem<'w, '_, Self::Data>, kind: TypeId) -> Option<Mut<'w, dyn Any>> {
                None$(.or_else(|| $each::find_mut($each, kind)))*
            }

            fn put(entity: &mut EntityWorldMut<'_>, parcel: &mut dyn Parcel) {
                $($each::put(entity, parcel);)*
            }

            fn discard(entity: &mut EntityWorldMut<'_>, kind: TypeId) {
                $($each::discard(entity, kind);)*
            }
        }
    };
}

tuples!(A B C D E F G H I J K L);
