//! What is seen: for each fighter, a health bar and its status icons.
//!
//! One follower makes a `Look`, so a panel is drawn again only when something on it has changed.

use attributes_bevy::game_attributes::{Failure, Host};
use attributes_bevy::prelude::*;
use bevy::prelude::*;

use crate::duel::{Attr, Fighter};

const DIM: Color = Color::srgb(0.65, 0.68, 0.75);

#[derive(Component, Default, PartialEq)]
struct Look {
    health: [u64; 2],
    numbers: String,
    /// The name of each status, and its stacks and time.
    statuses: Vec<(String, String)>,
}

#[derive(Component)]
struct Row;

/// Of a fighter. It is not a child, since it is no part of the fighter.
#[derive(Component)]
struct Panel(Entity);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(Color::srgb(0.06, 0.07, 0.1)))
        .follow_with(look)
        .add_systems(Startup, set_the_stage)
        .add_systems(Update, draw)
        .add_observer(add_a_panel);
}

fn look(host: &dyn Host, owner: Owner) -> Result<Option<Look>, Failure> {
    let (health, stats) = (host.health(owner)?, host.attributes(owner)?);
    let statuses = host.statuses(owner)?.iter().map(|it| {
        let stacks = if it.stacks() > 1 { format!("x{} ", it.stacks()) } else { String::new() };
        (it.name().into(), format!("{stacks}{}s", it.remaining().unwrap_or(0).div_ceil(1_000)))
    });
    Ok(Some(Look {
        health: [health.current(), health.max()],
        numbers: format!(
            "attack {}   speed {:.2}",
            stats.get(Attr::Attack)?,
            stats.get(Attr::AttackSpeed)?
        ),
        statuses: statuses.collect(),
    }))
}

fn set_the_stage(mut commands: Commands) {
    commands.spawn(Camera2d);
    let (width, height, padding) = (percent(100), percent(100), px(30).all());
    commands.spawn((Row, Node { width, height, padding, column_gap: px(30), ..default() }));
}

fn add_a_panel(added: On<Add<Fighter>>, mut commands: Commands, row: Single<Entity, With<Row>>) {
    let node = Node {
        width: percent(50),
        padding: px(24).all(),
        row_gap: px(16),
        flex_direction: FlexDirection::Column,
        border_radius: BorderRadius::all(px(12)),
        ..default()
    };
    let panel =
        commands.spawn((node, BackgroundColor(Color::srgb(0.11, 0.13, 0.18)), ChildOf(*row))).id();
    commands.entity(added.entity).insert((Look::default(), Panel(panel)));
}

fn draw(mut commands: Commands, fighters: Query<(&Archetype, &Look, &Panel), Changed<Look>>) {
    for (archetype, Look { health: [current, max], numbers, statuses }, &Panel(panel)) in &fighters
    {
        let icons = Vec::from_iter(statuses.iter().map(|(name, left)| icon(name, left)));
        commands.entity(panel).despawn_children().insert(children![
            text(archetype.name().replace('_', " "), 28.0, Color::WHITE),
            bar(*current as f32 / (*max).max(1) as f32),
            text(format!("{current} / {max}"), 18.0, Color::WHITE),
            text(numbers.clone(), 16.0, DIM),
            (
                Node { column_gap: px(8), flex_wrap: FlexWrap::Wrap, ..default() },
                Children::spawn(SpawnIter(icons.into_iter()))
            ),
        ]);
    }
}

fn bar(share: f32) -> impl Bundle {
    let border_radius = BorderRadius::all(px(6));
    let filled = Node { width: percent(100.0 * share), border_radius, ..default() };
    (
        Node { height: px(24), border_radius, ..default() },
        BackgroundColor(Color::BLACK),
        children![(filled, BackgroundColor(Color::hsl(120.0 * share, 0.6, 0.45)))],
    )
}

/// A disc with the status's initial, in a colour that its name picks.
fn icon(name: &str, left: &str) -> impl Bundle + use<> {
    let hue = name.bytes().fold(0.0, |hue, it| (hue * 7.0 + f32::from(it)) % 360.0);
    let (align_items, justify_content) = (AlignItems::Center, JustifyContent::Center);
    let disc = Node {
        width: px(48),
        height: px(48),
        border_radius: BorderRadius::MAX,
        align_items,
        justify_content,
        ..default()
    };
    let initial = String::from_iter(name.chars().take(1)).to_uppercase();
    (
        Node {
            width: px(82),
            row_gap: px(4),
            flex_direction: FlexDirection::Column,
            align_items,
            ..default()
        },
        children![
            (
                disc,
                BackgroundColor(Color::hsl(hue, 0.55, 0.42)),
                children![text(initial, 24.0, Color::WHITE)]
            ),
            text(name.into(), 12.0, Color::WHITE),
            text(left.into(), 12.0, DIM),
        ],
    )
}

fn text(words: String, size: f32, color: Color) -> impl Bundle {
    (Text(words), TextFont::from_font_size(size), TextColor(color))
}
