//! Each job at a size and at ten times that, and a million owners on one thread and on two.

use std::hint::black_box;

use game_attributes::*;

use crate::rows::{FIVE, strength};
use crate::timing::{Sampler, elapsed, medians};
use crate::{Table, sheet};

const MILLION: usize = 1_000_000;

/// Does its work at a size.
type Job = fn(usize);

pub fn measure() -> Table {
    let jobs: [(&str, usize, Job); 9] = [
        ("attributes", 2_000, attributes),
        ("formula chain", 2_000, formula_chain),
        ("bundles", 2_000, bundles),
        ("modifiers", 1_000, |size| modifiers(size, "")),
        ("formula modifiers", 1_000, |size| modifiers(size, "+ root")),
        ("owners", 2_000, owners),
        ("parent chain", 1_000, parent_chain),
        ("statuses", 100, statuses),
        ("saved owners", 2_000, saved_owners),
    ];
    let mut table = Table::new();
    for (name, size, job) in jobs {
        let time = |size| -> Sampler { Box::new(move || elapsed(|| job(size)).as_nanos() as f64) };
        let peak = |size| allocation_counter::measure(|| job(size)).bytes_max as f64;
        table.push((name.into(), medians(vec![("time", time(size)), ("at 10x", time(size * 10))])));
        table.push((
            format!("{name}, peak"),
            vec![("bytes", peak(size)), ("at 10x", peak(size * 10))],
        ));
    }
    table.push(("a million".into(), medians(vec![("two threads", frame(2)), ("one", frame(1))])));
    table
}

fn lines(size: usize, line: impl Fn(usize) -> String) -> String {
    (0..size).map(|it| line(it) + "\n").collect()
}

/// Loads rules, and reads all of a set before and after a write to `root`.
fn load_and_read(text: &str) {
    let mut set = AttributeSet::new(&Rules::from_toml(text).unwrap());
    black_box(set.reader().values().unwrap());
    set.set_base("root", 2).unwrap();
    black_box(set.reader().values().unwrap());
}

fn attributes(size: usize) {
    load_and_read(&format!(
        "[attributes]\nroot = 1\n{}",
        lines(size, |it| format!("a{it} = 'root + {it}'"))
    ))
}

fn formula_chain(size: usize) {
    let links = lines(size, |it| format!("a{} = 'a{it} + 1'", it + 1));
    load_and_read(&format!("[attributes]\nroot = 1\na0 = 'root'\n{links}"))
}

fn bundles(size: usize) {
    let all = lines(size, |it| {
        format!("b{it}.modifiers = [{{ attribute = 'x', value = 'root + {it}' }}]")
    });
    load_and_read(&format!("attributes = {{ root = 1, x = 0 }}\n[bundles]\n{all}"))
}

/// Attaches that many to one attribute, reads it, and detaches them.
fn modifiers(size: usize, input: &str) {
    let mut set = AttributeSet::new(&Rules::from_toml("attributes = { root = 1, x = 0 }").unwrap());
    let attach = |it: usize| {
        set.attach(ModifierDef::new("x", format!("{} {input}", it * 7_919 % size))).unwrap()
    };
    let all = Vec::from_iter((0..size).map(attach));
    black_box(set.get("x").unwrap());
    all.into_iter().for_each(|it| _ = set.detach(it).unwrap());
}

fn crowd(size: usize) -> (GameRules, PlainHost) {
    let text = format!("{}\n[archetypes.hero]\nhealth = 100", sheet::TEXT);
    let (rules, mut host) = (GameRules::from_toml(&text).unwrap(), PlainHost::new());
    for _ in 0..size {
        let hero = rules.spawn(&mut host, "hero").unwrap();
        host.write(hero, |it| it.attach("gear")).unwrap();
        host.hit(hero, &Hit::new(host.attributes(hero).unwrap().get("dps").unwrap() / 100.0))
            .unwrap();
    }
    host.advance(1).unwrap();
    (rules, host)
}

fn owners(size: usize) {
    black_box(crowd(size));
}

fn saved_owners(size: usize) {
    let (rules, mut host) = crowd(size);
    let saver = Saver::new(&rules);
    let bytes = saver.save(&host).unwrap().to_bytes();
    saver.restore(&mut host, Save::from_bytes(&bytes).unwrap()).unwrap();
}

/// Builds it from the top, reads at its foot, and despawns it.
fn parent_chain(size: usize) {
    let (_, mut host) = crowd(1);
    let top = host.owners().next().unwrap();
    let foot = (0..size).fold(top, |parent, _| {
        let child = host.spawn();
        host.set_parent(child, parent).map(|()| child).unwrap()
    });
    black_box(host.attributes(foot).unwrap().get("dps").unwrap());
    host.despawn(top).unwrap();
}

/// One owner gets that many kinds, each of which ticks ten times and ends.
fn statuses(size: usize) {
    let all = lines(size, |it| format!("s{it} = {{ duration = 100, period = 10, heal = true }}"));
    let rules =
        GameRules::from_toml(&format!("archetypes.it.health = 9\n[statuses]\n{all}")).unwrap();
    let mut host = PlainHost::new();
    let owner = rules.spawn(&mut host, "it").unwrap();
    rules
        .statuses
        .statuses()
        .for_each(|it| _ = host.apply_status(owner, &Application::of(it)).unwrap());
    host.advance(100).unwrap();
}

/// A frame in which every character sets its strength and reads five values.
fn frame(threads: usize) -> Sampler {
    let rules = Rules::from_toml(sheet::TEXT).unwrap();
    let (five, key) =
        (FIVE.map(|it| rules.attribute(it.name()).unwrap()), rules.attribute("strength").unwrap());
    let mut geared = AttributeSet::new(&rules);
    geared.attach("gear").unwrap();
    let (mut sets, mut turn) = (vec![geared; MILLION], 0);
    Box::new(move || {
        turn += 1;
        let play = |part: &mut [AttributeSet]| {
            for set in part {
                set.set_base(key, strength(turn)).unwrap();
                black_box(five.iter().map(|&it| set.get(it).unwrap()).sum::<f64>());
            }
        };
        let parts = sets.chunks_mut(MILLION / threads);
        let time = elapsed(|| {
            std::thread::scope(|scope| parts.for_each(|it| _ = scope.spawn(move || play(it))))
        });
        time.as_nanos() as f64
    })
}
