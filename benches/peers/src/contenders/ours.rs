use game_attributes::{Attachment, Attribute, AttributeSet, Bundle, ModifierDef, Rules};

use super::{Contender, Writer};
use crate::sheet::{self, Stat};

pub struct Ours {
    rules: Rules,
    strength: Attribute,
    gear: Bundle,
    buff: Bundle,
    sets: Vec<AttributeSet>,
}

impl Contender for Ours {
    const NAME: &'static str = "ours";
    const MAY_ALLOCATE: bool = false;

    type Character = AttributeSet;
    type Key = Attribute;

    fn new() -> Self {
        let rules = Rules::from_toml(sheet::TEXT).unwrap();
        Self {
            strength: rules.attribute("strength").unwrap(),
            gear: rules.bundle("gear").unwrap(),
            buff: Bundle::new(&rules, ModifierDef::new("strength", sheet::BUFF)).unwrap(),
            sets: Vec::new(),
            rules,
        }
    }

    fn key(&self, stat: Stat) -> Attribute {
        self.rules.attribute(stat.name()).unwrap()
    }

    fn spawn(&mut self, count: usize) {
        self.sets.extend((0..count).map(|_| {
            let mut set = AttributeSet::new(&self.rules);
            set.attach(&self.gear).unwrap();
            set
        }));
    }

    fn despawn_all(&mut self) {
        self.sets.clear();
    }

    fn writer(&mut self) -> impl Writer<AttributeSet> {
        self
    }

    fn characters(&mut self) -> impl Iterator<Item = &AttributeSet> {
        self.sets.iter()
    }

    #[inline]
    fn read(set: &AttributeSet, key: Attribute) -> f64 {
        set.get(key).unwrap()
    }

    fn read_name(set: &AttributeSet, name: &str) -> f64 {
        set.get(name).unwrap()
    }
}

impl Writer<AttributeSet> for &mut Ours {
    type Buff = Attachment;

    fn character(&self, index: usize) -> &AttributeSet {
        &self.sets[index]
    }

    fn set_strength(&mut self, index: usize, strength: f32) {
        self.sets[index].set_base(self.strength, strength).unwrap();
    }

    fn add_buff(&mut self, index: usize) -> Attachment {
        self.sets[index].attach(&self.buff).unwrap()
    }

    fn remove_buff(&mut self, index: usize, buff: Attachment) {
        self.sets[index].detach(buff).unwrap();
    }
}
