//! The two frame rows through our Bevy plugin: whole updates of an app, with events on.

use std::hint::black_box;
use std::sync::{Arc, Mutex};

use attributes_bevy::prelude::*;
use bevy_app::prelude::*;
use game_attributes::{AttributeSet, Rules};
use our_bevy_ecs::prelude::*;

use crate::contenders::{BevyGauge, Contender, Ours, Writer};
use crate::rows::{CROWD, FIVE, Row, spawned, strength};
use crate::timing::{medians, per_operation};
use crate::{Table, sheet};

pub fn measure() -> Table {
    check();
    let row = |(row, every): (Row, usize)| {
        let mut app = app(every, Arc::default());
        let ours = per_operation(move |count| (0..count).for_each(|_| app.update()));
        let entries = [("ours in Bevy", ours)].into_iter().chain(row.entry::<BevyGauge>());
        (row.name(), medians(entries.collect()))
    };
    [(Row::FrameTenth, 10), (Row::FrameAll, 1)].map(row).into()
}

/// In each frame, one character in `every` sets its strength. `first_sum` gets the five values of the first.
fn app(every: usize, first_sum: Arc<Mutex<f64>>) -> App {
    let (mut app, rules) = (App::new(), Rules::from_toml(sheet::TEXT).unwrap());
    let (five, key) =
        (FIVE.map(|it| rules.attribute(it.name()).unwrap()), rules.attribute("strength").unwrap());
    let mut geared = AttributeSet::new(&rules);
    geared.attach("gear").unwrap();
    app.add_plugins(AttributesPlugin::new(rules));
    let crowd = Vec::from_iter(
        (0..CROWD).map(|_| app.world_mut().spawn(Attributes::from(geared.clone())).id()),
    );
    let first = crowd[0];

    let write = move |mut owners: OwnersMut, mut frame: Local<usize>| {
        *frame += 1;
        for hero in crowd.iter().skip(*frame % every).step_by(every) {
            owners.write(hero.owner(), |it| it.set_base(key, strength(*frame))).unwrap();
        }
    };
    let read = move |owners: Owners, heroes: Query<Entity, With<Attributes>>| {
        for hero in &heroes {
            let stats = owners.attributes(hero.owner()).unwrap();
            let sum = black_box(five.iter().map(|&it| stats.get(it).unwrap()).sum());
            if hero == first {
                *first_sum.lock().unwrap() = sum;
            }
        }
    };
    app.add_systems(Update, (write, read).chain());
    app
}

/// The app must read what a set alone does.
fn check() {
    let (read, mut alone) = (Arc::<Mutex<f64>>::default(), spawned::<Ours>(1));
    app(1, read.clone()).update();
    let (five, mut writer) = (FIVE.map(|it| alone.key(it)), alone.writer());
    writer.set_strength(0, strength(1));
    let wanted: f64 = five.iter().map(|&it| Ours::read(writer.character(0), it)).sum();
    assert_eq!(*read.lock().unwrap(), wanted);
}
