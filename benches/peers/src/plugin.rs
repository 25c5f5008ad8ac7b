//! The two frame rows through our Bevy plugin: whole updates of an app, with events on.

use std::hint::black_box;

use attributes_bevy::prelude::*;
use bevy::prelude::*;
use game_attributes::{AttributeSet, Rules};

use crate::contenders::{BevyGauge, Contender, Ours, Writer};
use crate::rows::{CROWD, FIVE, Row, spawned, strength};
use crate::timing::{medians, per_operation};
use crate::{Table, sheet};

#[derive(Resource, Default)]
struct Frame {
    number: usize,
    /// Of the five values of the first character.
    first_sum: f64,
}

pub fn measure() -> Table {
    check();
    let row = |(row, every): (Row, usize)| {
        let mut app = app(every);
        let ours = per_operation(move |count| (0..count).for_each(|_| app.update()));
        let entries = [("ours in Bevy", ours)].into_iter().chain(row.entry::<BevyGauge>());
        (row.name(), medians(entries.collect()))
    };
    [(Row::FrameTenth, 10), (Row::FrameAll, 1)].map(row).into()
}

/// In each frame, one character in `every` sets its strength.
fn app(every: usize) -> App {
    let (mut app, rules) = (App::new(), Rules::from_toml(sheet::TEXT).unwrap());
    let (five, key) =
        (FIVE.map(|it| rules.attribute(it.name()).unwrap()), rules.attribute("strength").unwrap());
    let mut geared = AttributeSet::new(&rules);
    geared.attach("gear").unwrap();
    app.add_plugins(AttributesPlugin::new(rules)).init_resource::<Frame>();
    let crowd = Vec::from_iter(
        (0..CROWD).map(|_| app.world_mut().spawn(Attributes::from(geared.clone())).id()),
    );
    let first = crowd[0];

    let write = move |mut owners: OwnersMut, mut frame: ResMut<Frame>| {
        frame.number += 1;
        for hero in crowd.iter().skip(frame.number % every).step_by(every) {
            owners.write(hero.owner(), |it| it.set_base(key, strength(frame.number))).unwrap();
        }
    };
    let read =
        move |owners: Owners, heroes: Query<Entity, With<Attributes>>, mut frame: ResMut<Frame>| {
            for hero in &heroes {
                let stats = owners.attributes(hero.owner()).unwrap();
                let sum = black_box(five.iter().map(|&it| stats.get(it).unwrap()).sum());
                if hero == first {
                    frame.first_sum = sum;
                }
            }
        };
    app.add_systems(Update, (write, read).chain());
    app
}

/// The app must read what a set alone does.
fn check() {
    let (mut app, mut alone) = (app(1), spawned::<Ours>(1));
    app.update();
    let (five, mut writer) = (FIVE.map(|it| alone.key(it)), alone.writer());
    writer.set_strength(0, strength(1));
    let wanted: f64 = five.iter().map(|&it| Ours::read(writer.character(0), it)).sum();
    assert_eq!(app.world().resource::<Frame>().first_sum, wanted);
}
