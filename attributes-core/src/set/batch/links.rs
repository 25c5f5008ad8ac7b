//! The writes that can reach other owners, to keep a link and its inverse in step.

use attributes_owner_chain::{Owner, Registry};

use super::{Batch, Change, Place};
use crate::read::{NOBODY, Source};
use crate::{AttributeSet, Error, Snapshot};

impl Batch<'_> {
    /// Points a link at another owner, or with `None` unbinds it.
    ///
    /// If the link has an inverse, that is pointed back here, and whoever either of the two was
    /// paired with before is let go. So one call hands a sword from one wielder to another.
    ///
    /// # Errors
    ///
    /// [`Error::Unknown`] for the link, [`Error::NoHost`], and those of
    /// [`attributes`](crate::ReadAttributes::attributes) for `target`. With an inverse, also [`Error::Unpaired`].
    pub fn link(&mut self, link: &str, target: impl Into<Option<Owner>>) -> Result<(), Error> {
        let (me, set) = (self.owner(), self.set()?);
        let inverse = set.inverse_of(set.link_id(link)?).cloned();
        let target = target.into().map(|target| {
            let Place::Hosted(host, _) = &self.place else { return Err(Error::NoHost) };
            let holder =
                host.read(|host| Source::nearest(host, target).map(|(holder, _)| holder))?;
            Ok(if inverse.is_some() { holder } else { target })
        });
        let target = target.transpose()?;
        self.whole(|batch| {
            let old = batch.bind(me, link, target)?;
            let Some(inverse) = inverse else { return Ok(()) };
            batch.let_go(old.filter(|_| old != target), &inverse, me);
            if let Some(target) = target {
                let rival = batch.bind(target, &inverse, Some(me));
                let rival = rival.map_err(|_| Error::Unpaired {
                    partner: target,
                    inverse: inverse.to_string(),
                })?;
                batch.let_go(rival.filter(|&rival| rival != me), link, target);
            }
            Ok(())
        })
    }

    /// Rewinds to `snapshot`, with no event. Combiners come from the host's registry. A link that
    /// has an inverse takes its partner back, as by [`link`](Self::link).
    ///
    /// # Errors
    ///
    /// As [`AttributeSet::restore`].
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let rules = self.rules()?;
        let restore = |registry: &Registry| AttributeSet::from_snapshot(&rules, snapshot, registry);
        let restored = match &self.place {
            Place::Alone(_) => restore(Registry::EMPTY),
            Place::Hosted(host, _) => host.read(|host| restore(host.registry())),
        }?;
        let links = |set: &AttributeSet| {
            Vec::from_iter(set.links().map(|(name, it)| (name.to_owned(), it)))
        };
        let (old_links, links) = (links(self.set()?), links(&restored));
        self.whole(|batch| {
            old_links.iter().try_for_each(|(link, _)| batch.link(link, None))?;
            let before = Box::new(std::mem::replace(batch.set()?, restored));
            batch.done.push(Change::Restored { before });
            // A partner with no set may be yet to load, so its link stays as it was saved.
            links.iter().try_for_each(|(link, target)| match batch.place.set(Some(*target)) {
                Ok(_) => batch.link(link, *target),
                Err(_) => Ok(()),
            })
        })
    }

    fn owner(&self) -> Owner {
        if let Place::Hosted(_, owner) = self.place { owner } else { NOBODY }
    }

    /// Points a link of `owner`, and gives where it led before.
    fn bind(
        &mut self,
        owner: Owner,
        link: &str,
        target: Option<Owner>,
    ) -> Result<Option<Owner>, Error> {
        let set = self.place.set(Some(owner))?;
        let link = set.link_id(link)?;
        let before = set.bind(link, target);
        self.done.extend((before != target).then_some(Change::Link { owner, link, before }));
        Ok(before)
    }

    /// Unbinds a link of `owner`, if that is still there and the link leads to `partner`.
    fn let_go(&mut self, owner: Option<Owner>, link: &str, partner: Owner) {
        let Some(owner) = owner else { return };
        let set = self.place.set(Some(owner));
        if set.is_ok_and(|set| set.linked_by_name(link) == Some(partner)) {
            _ = self.bind(owner, link, None);
        }
    }
}
