//! The economy's part in loading, in a step, in a thing's life and in a save.
//!
//! `no_economy.rs` has the same items for a build without it.

use townsfolk_lang::{Def, Entry, Report, Vocabulary};
use townsfolk_nav::MapId;
use townsfolk_sim::{Deed, SavedEconomy, Sections};
pub(crate) use townsfolk_sim::{ECONOMY_FIELDS, Economy, UNIT_FIELDS};
use townsfolk_store::{Damaged, EventKind, Id, KindId, Purpose, Site, Store, Timer, What};

use crate::{SaveError, World, costs::stage, format::Gathered};

/// Takes the economy's sections, and adds the names that every rule can use.
pub(crate) fn sections(gathered: &mut Gathered, words: &mut Vocabulary) -> Sections {
    let [layers, zones, rules] = ["layers", "zones", "rules"].map(|key| gathered.table(key));
    let resources = gathered.list("resources");
    let most_carriers = gathered.setting("most_carriers").and_then(Def::integer);
    let sections = Sections { resources, layers, zones, rules, most_carriers };
    sections.declare(words);
    sections
}

impl World {
    pub(crate) fn read_economy(
        &mut self,
        sections: Sections,
        kinds: &[Entry],
        report: &mut Report,
    ) {
        self.economy =
            Economy::read(&sections, kinds, &self.motion.geography, &mut self.store.state, report);
    }

    pub(crate) fn open_economy(&mut self) {
        self.economy.open(&mut self.store, &mut self.motion);
    }

    #[inline]
    pub(crate) fn has_economy(&self) -> bool {
        self.economy.is_in_use()
    }

    /// Bodies move, then carriers and rules have their turns, and then minds see the outcome.
    pub(crate) fn wake_with_economy(&mut self, due: &[Timer], purpose: Purpose) {
        self.work.legs += stage!(self, Bodies, self.act(|bodies, _, _| bodies.advance(due))) as u64;
        stage!(self, Economy, {
            self.economy.begin(&mut self.store, &mut self.motion, due, &self.threads);
            self.settle();
        });
        if self.motion.needs_repair() {
            stage!(self, Repair, self.motion.repair(&mut self.store, &self.threads));
        }
        stage!(self, Minds, {
            let thoughts = self.motion.bodies(&mut self.store, |bodies, _| {
                self.minds.think(bodies, &mut self.brains, due, purpose, &self.threads)
            });
            self.work.thoughts += thoughts as u64;
        });
        stage!(self, Economy, {
            self.economy.count_claims(&mut self.store.state);
            self.economy.warm_routes(&self.motion);
        });
        (self.work.rules, self.work.carriers) = (self.economy.turns, self.economy.sent);
    }

    /// Takes the turns that are due, and carries out what they call for.
    pub(crate) fn settle(&mut self) {
        while let Some(deed) = self.economy.next(&mut self.store, &mut self.motion) {
            match deed {
                Deed::Create(kind, site) => _ = self.spawn_kind(kind, site),
                Deed::Become(id, kind) => self.recast(id, kind),
                Deed::Destroy(id) => self.remove_only(id),
                Deed::Noise { name, at, cells, from } => {
                    let from = from.filter(|&id| self.exists(id));
                    self.cast(|cast| cast.make_noise(&name, at, cells, from));
                }
            }
        }
        self.economy.count_claims(&mut self.store.state);
    }

    fn recast(&mut self, id: Id, kind: KindId) {
        let state = &self.store.state;
        let Some((site, old)) = state.site(id).zip(state.kind(id)) else { return };
        let walls_change = old.blocks != state.kinds[kind.index()].blocks;
        self.rearrange(id, |world| {
            if walls_change {
                world.set_footprint(id, false);
            }
            world.store.state.recast(id, kind);
            world.store.state.recount_links(&[id]);
            if walls_change {
                world.set_footprint(id, true);
            }
        });
        self.economy.count_claims_on(&mut self.store.state, id);
        self.store.state.post(id, site.place.map, EventKind::Became, || What::Became);
    }

    /// Lets `change` give a unit another kind or site.
    pub(crate) fn rearrange(&mut self, id: Id, change: impl FnOnce(&mut Self)) {
        self.economy.strike_off(&self.store.state, id);
        change(self);
        self.economy.enlist(&mut self.store.state, id);
    }

    /// A unit's site, given the cell that it was put at.
    pub(crate) fn with_footprint(&self, kind: KindId, site: Site) -> Site {
        self.economy.site_for(kind, site)
    }

    pub(crate) fn welcome(&mut self, id: Id) {
        self.economy.welcome(&mut self.store, &mut self.motion, id);
    }

    pub(crate) fn take_leave(&mut self, id: Id) {
        self.economy.dismiss(&mut self.store, &mut self.motion, id);
    }

    /// The lines that the economy adds to a thing's `why`.
    pub(crate) fn economy_notes(&self, id: Id) -> Vec<String> {
        self.survey(|survey| match self.economy.errand_of(survey, id) {
            Some(errand) => vec![errand],
            None => self.economy.rules_of(survey, id).iter().map(ToString::to_string).collect(),
        })
    }

    /// Adds the economy's part to a save. A world that uses none has none.
    pub(crate) fn encode_economy(&self, bytes: Vec<u8>) -> Vec<u8> {
        if !self.has_economy() {
            return bytes;
        }
        postcard::to_extend(&SavedEconomy::of(&self.economy, &self.store.state), bytes)
            .expect("plain numbers, text and lists always encode")
    }

    /// The economy of a restored store, and the carriers that must go.
    pub(crate) fn decode_economy(
        &self,
        bytes: &[u8],
        store: &mut Store,
        maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<(Economy, Vec<Id>), Damaged> {
        let saved: SavedEconomy = match bytes {
            [] => SavedEconomy::default(),
            _ => postcard::from_bytes(bytes).map_err(|_| Damaged::part("economy"))?,
        };
        saved.restore(&self.economy, store, maps, notes)
    }
}

/// The economy's part of a save, for comparing.
pub(crate) fn spell_out(bytes: &[u8]) -> Result<serde_json::Value, SaveError> {
    let saved =
        (!bytes.is_empty()).then(|| postcard::from_bytes::<SavedEconomy>(bytes)).transpose();
    // By way of text, since a ledger's numbers can be too long for anything else.
    let text = saved.ok().and_then(|saved| serde_json::to_string(&saved).ok());
    text.and_then(|text| serde_json::from_str(&text).ok()).ok_or(SaveError::Damaged)
}
