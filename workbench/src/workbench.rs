//! The workbench itself: its rules, and the questions that wait for it.

use std::net::SocketAddr;
use std::path::Path;
use std::{fmt, io};

use game_attributes::{Failure, GameRules, Host, PlainHost, Problems, Save, SaveError};

use crate::open_save;
use crate::server::{Request, Route, Server};
use crate::source::Source;

type Opened = Result<(PlainHost, Vec<String>), SaveError>;

/// The page for one game's rules. It reads owners and never changes one: what is tried on the page is
/// tried on a copy. Dropping it stops the server.
pub struct Workbench {
    rules: GameRules,
    /// Counts the changes of the rules.
    pub(crate) revision: u64,
    pub(crate) source: Option<Source>,
    /// With what it is under the present rules.
    pub(crate) save: Option<(Save, Opened)>,
    server: Option<Server>,
}

impl Workbench {
    /// A workbench for the rules of a file, which the page can edit and will follow.
    ///
    /// # Errors
    ///
    /// Every problem that the files have.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Problems> {
        let (source, rules) = Source::open(path.as_ref())?;
        Ok(Self { source: Some(source), ..Self::new(&rules) })
    }

    /// A workbench for rules that it cannot edit.
    pub fn new(rules: &GameRules) -> Self {
        Self { rules: rules.clone(), revision: 0, source: None, save: None, server: None }
    }

    /// The last good rules.
    pub fn rules(&self) -> &GameRules {
        &self.rules
    }

    /// Puts the owners of a save on the page, in place of those of any other.
    ///
    /// # Errors
    ///
    /// As [`open_save`].
    pub fn show(&mut self, save: Save) -> Result<(), SaveError> {
        let opened = open_save(&self.rules, &save)?;
        self.save = Some((save, Ok(opened)));
        Ok(())
    }

    /// Starts to serve the page, on a thread of its own and to this machine alone. The port 0 is any that
    /// is free.
    ///
    /// # Errors
    ///
    /// If the port cannot be had.
    pub fn listen(&mut self, port: u16) -> io::Result<SocketAddr> {
        Ok(self.server.insert(Server::start(port)?).address)
    }

    /// Answers the questions that are waiting, about the owners of `host` too. Call it once a frame: with
    /// none, it returns at once. Gives the rules if they have changed, for the game to reload.
    pub fn answer(&mut self, host: &dyn Host) -> Option<&GameRules> {
        let (before, waiting) = (self.revision, self.server.as_ref()?.requests.try_iter());
        Vec::from_iter(waiting).into_iter().for_each(|request| self.handle(request, host));
        (self.revision != before).then_some(&self.rules)
    }

    /// Answers questions for as long as it [listens](Self::listen), with no game.
    pub fn run(mut self) {
        while let Some(request) = self.server.as_ref().and_then(|it| it.requests.recv().ok()) {
            self.handle(request, &PlainHost::new());
        }
    }

    fn handle(&mut self, Request { route, body, reply }: Request, live: &dyn Host) {
        let mut answer = || -> Result<_, Failure> {
            match route {
                Route::Question => self.reply(serde_json::from_slice(&body)?, live),
                Route::Save => {
                    Ok(self.show(Save::from_bytes(&body)?).map(|()| self.status(live))?)
                }
            }
        };
        // The page may have gone.
        _ = reply.send(answer().map(|it| it.to_string()).map_err(|it| it.to_string()));
    }

    /// Takes up any change of the files.
    pub(crate) fn follow(&mut self) {
        if let Some(rules) = self.source.as_mut().and_then(Source::follow) {
            self.save.iter_mut().for_each(|(save, opened)| *opened = open_save(&rules, save));
            (self.rules, self.revision) = (rules, self.revision + 1);
        }
    }
}

impl fmt::Debug for Workbench {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workbench")
            .field("address", &self.server.as_ref().map(|it| it.address))
            .finish_non_exhaustive()
    }
}
