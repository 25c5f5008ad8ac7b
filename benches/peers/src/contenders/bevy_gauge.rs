//! bevy_gauge takes the formulas as data. They are compiled once, and a stat has a node for its
//! flat or percent modifiers only if it needs one.

use bevy::ecs::system::SystemState;
use bevy::prelude::{App, Entity, QueryState};
use bevy_gauge::attribute_id::{AttributeId, Interner};
use bevy_gauge::prelude::{Attributes, AttributesMut, AttributesPlugin, Expr, Modifier};

use super::{Contender, Writer};
use crate::sheet::{self, Base, Stat};

pub struct BevyGauge {
    app: App,
    writer: SystemState<AttributesMut<'static, 'static>>,
    reader: QueryState<&'static Attributes>,
    /// All that makes one character, inputs first.
    modifiers: Vec<(String, Modifier)>,
    entities: Vec<Entity>,
}

fn modifiers() -> Vec<(String, Modifier)> {
    let (bases, gear) = sheet::data();
    let expression = |formula: &str| Modifier::Expr(Expr::compile(formula, None).unwrap());
    let mut modifiers = Vec::new();
    for (stat, base) in bases {
        let (name, gear) = (stat.name(), gear.iter().filter(|gear| gear.stat == stat));
        let mut add = |part: &str, modifier| modifiers.push((format!("{name}{part}"), modifier));
        if !gear.clone().any(|gear| gear.is_percent) {
            gear.for_each(|gear| add("", gear.value.into()));
            match base {
                Base::Number(number) => add("", number.into()),
                Base::Formula(formula) => add("", expression(&formula)),
            }
            continue;
        }
        gear.for_each(|it| add(if it.is_percent { "_percent" } else { "_flat" }, it.value.into()));
        let base = match base {
            Base::Number(number) => {
                add("_base", number.into());
                format!("{name}_base")
            }
            Base::Formula(formula) => formula,
        };
        add("", expression(&format!("({base} + {name}_flat) * (1 + {name}_percent)")));
    }
    modifiers
}

impl Contender for BevyGauge {
    const NAME: &'static str = "bevy_gauge";

    type Character = Attributes;
    type Key = AttributeId;

    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(AttributesPlugin);
        let (writer, reader) = (SystemState::new(app.world_mut()), app.world_mut().query());
        Self { app, writer, reader, modifiers: modifiers(), entities: Vec::new() }
    }

    fn key(&self, stat: Stat) -> AttributeId {
        Interner::global().get_or_intern(stat.name())
    }

    fn spawn(&mut self, count: usize) {
        let (world, first) = (self.app.world_mut(), self.entities.len());
        self.entities.extend(world.spawn_batch((0..count).map(|_| Attributes::new())));
        let mut attributes = self.writer.get_mut(world).unwrap();
        for &entity in &self.entities[first..] {
            self.modifiers
                .iter()
                .for_each(|(name, it)| attributes.add_modifier(entity, name, it.clone()));
        }
    }

    fn despawn_all(&mut self) {
        // Despawning one entity scans the whole graph, and a fresh app is the same state sooner.
        *self = Self::new();
    }

    fn writer(&mut self) -> impl Writer<Attributes> {
        (self.writer.get_mut(self.app.world_mut()).unwrap(), &self.entities[..])
    }

    fn characters(&mut self) -> impl Iterator<Item = &Attributes> {
        self.reader.iter(self.app.world())
    }

    fn read(attributes: &Attributes, key: AttributeId) -> f64 {
        attributes.get(key).into()
    }

    fn read_name(attributes: &Attributes, name: &str) -> f64 {
        attributes.value(name).into()
    }
}

impl Writer<Attributes> for (AttributesMut<'_, '_>, &[Entity]) {
    type Buff = ();

    fn character(&self, index: usize) -> &Attributes {
        self.0.get_attributes(self.1[index]).unwrap()
    }

    fn set_strength(&mut self, index: usize, strength: f32) {
        self.0.set_base(self.1[index], "strength_base", strength);
    }

    fn add_buff(&mut self, index: usize) {
        self.0.add_modifier(self.1[index], "strength_flat", sheet::BUFF);
    }

    fn remove_buff(&mut self, index: usize, (): ()) {
        self.0.remove_modifier(self.1[index], "strength_flat", &sheet::BUFF.into());
    }
}
