//! Handles that outlive the rules that made them.

use foldhash::HashMap;

use super::attribute::NameHash;
use super::{Attribute, Rules, RulesId};
use crate::node::NodeId;
use crate::set::SavedBundle;
use crate::{Bundle, Error};

pub(super) struct Heritage {
    /// The rules whose place these have taken, directly or not.
    ancestors: Vec<RulesId>,
    nodes: HashMap<NameHash, NodeId>,
}

impl Rules {
    /// Lets the handles of `old`, and those that it has inherited, work with these rules wherever
    /// they have the same name. A reload calls this. Only the first call on any rules counts.
    ///
    /// Such a handle is looked up at each use, so resolve those of hot loops again.
    pub fn inherit(&self, old: &Self) {
        self.0.heritage.get_or_init(|| {
            let older = old.0.heritage.get().into_iter().flat_map(|it| &it.ancestors);
            let attributes = self.authored().0.vocabulary.attributes.iter();
            Heritage {
                ancestors: older.copied().chain([old.0.id]).collect(),
                nodes: attributes.map(|it| (it.handle.name, it.handle.node)).collect(),
            }
        });
    }

    /// Whether the two came from one load, whatever sets have defined since.
    pub fn is(&self, other: &Self) -> bool {
        self.0.id == other.0.id
    }

    #[cold]
    pub(super) fn inherited_node(&self, handle: Attribute) -> Option<NodeId> {
        self.heritage_from(handle.rules)?.nodes.get(&handle.name).copied()
    }

    #[cold]
    pub(super) fn inherited_bundle(&self, old: &Bundle) -> Result<Bundle, Error> {
        self.heritage_from(old.0.rule.rules).ok_or(Error::ForeignHandle)?;
        SavedBundle::uncaptured(old).revive(self)
    }

    fn heritage_from(&self, ancestor: RulesId) -> Option<&Heritage> {
        self.0.heritage.get().filter(|it| it.ancestors.contains(&ancestor))
    }
}
