//! What stands in for `economy_stages.rs` in a build without the economy.

use townsfolk_lang::{Entry, Field, Report, Vocabulary};
use townsfolk_nav::MapId;
use townsfolk_store::{Damaged, Id, KindId, Site, Store};

use crate::{World, format::Gathered};

pub(crate) const ECONOMY_FIELDS: &[Field] = &[];
pub(crate) const UNIT_FIELDS: &[Field] = &[];

#[derive(Clone, Default)]
pub(crate) struct Economy {}

pub(crate) struct Sections;

pub(crate) fn sections(_: &mut Gathered, _: &mut Vocabulary) -> Sections {
    Sections
}

impl World {
    pub(crate) fn read_economy(&mut self, _: Sections, _: &[Entry], _: &mut Report) {}

    pub(crate) fn open_economy(&mut self) {}

    pub(crate) fn settle(&mut self) {}

    pub(crate) fn rearrange(&mut self, _: Id, change: impl FnOnce(&mut Self)) {
        change(self);
    }

    pub(crate) fn with_footprint(&self, _: KindId, site: Site) -> Site {
        site
    }

    pub(crate) fn welcome(&mut self, _: Id) {}

    pub(crate) fn take_leave(&mut self, _: Id) {}

    pub(crate) fn economy_notes(&self, _: Id) -> Vec<String> {
        Vec::new()
    }

    pub(crate) fn encode_economy(&self, bytes: Vec<u8>) -> Vec<u8> {
        bytes
    }

    pub(crate) fn decode_economy(
        &self,
        bytes: &[u8],
        _: &mut Store,
        _: &[MapId],
        _: &mut Vec<String>,
    ) -> Result<(Economy, Vec<Id>), Damaged> {
        match bytes {
            [] => Ok((Economy {}, Vec::new())),
            _ => Err(Damaged("the save has an economy, which this build leaves out".into())),
        }
    }
}

pub(crate) fn spell_out(bytes: &[u8]) -> Result<serde_json::Value, crate::SaveError> {
    Ok(serde_json::json!({ "bytes": bytes }))
}
