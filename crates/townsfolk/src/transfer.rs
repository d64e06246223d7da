//! A character that leaves one world and enters another.

use serde::{Deserialize, Serialize};
use townsfolk_mind::PackedGoals;
use townsfolk_store::{Id, KindId, Luggage};

use crate::{
    Command, Error, Spawn, World,
    replay::record,
    save::{seal, unseal},
    systems::SYSTEMS,
};

const SIGNATURE: &[u8; 8] = b"TOWNSCHR";

/// Format 1. Its fields and their order are the bytes.
#[derive(Serialize, Deserialize)]
struct Traveller {
    kind: String,
    name: Option<String>,
    handle: u64,
    luggage: Luggage,
    goals: PackedGoals,
    /// By the name of a system.
    parts: Vec<(String, Vec<u8>)>,
}

impl World {
    /// A character as bytes that another world can [`admit`](Self::admit): its kind, name, handle,
    /// bins, bags and goals, and its links, likings and beliefs about things that have names.
    /// [`despawn`](Self::despawn) it once it has arrived.
    pub fn pack(&self, id: Id) -> Result<Vec<u8>, Error> {
        let traveller = Traveller {
            goals: self.brains[self.row(id)?].pack_goals(&self.minds.library),
            kind: self.kind(id)?.into(),
            name: self.name(id).map(String::from),
            handle: self.handle(id)?,
            luggage: self.store.state.pack(id).ok_or(Error::Gone(id))?,
            parts: SYSTEMS
                .iter()
                .filter_map(|it| Some((it.name().into(), it.pack(self, id)?)))
                .collect(),
        };
        Ok(seal(
            SIGNATURE,
            &postcard::to_stdvec(&traveller).expect("text and numbers always encode"),
        ))
    }

    /// Spawns a [packed](Self::pack) character at a place, with the routine of its kind here.
    ///
    /// It is refused if this world lacks its kind or any of its bins, items or goals. Its links,
    /// likings and beliefs count where this world has a thing of the same name.
    pub fn admit(&mut self, packed: &[u8], at: &str) -> Result<Id, Error> {
        record!(self.admit(packed, at), Command::Admit { packed: packed.into(), at: at.into() });
        let traveller =
            unseal(SIGNATURE, packed).ok().and_then(|body| postcard::from_bytes(body).ok());
        let Traveller { kind, name, handle, luggage, goals, parts } =
            traveller.ok_or_else(|| {
                Error::invalid("this is not a packed character, or it is damaged or newer")
            })?;
        let state = &self.store.state;
        let is_character =
            |&id: &u32| state.kinds.get(id as usize).is_some_and(|it| it.agent && !it.carrier);
        let id = state.words.classes.find(&kind).filter(is_character);
        let id = id.ok_or_else(|| {
            Error::invalid(format!("this world has no characters of kind `{kind}`"))
        })?;
        if let Some(misfit) = state.misfit(KindId(id), &luggage) {
            return Err(Error::invalid(format!(
                "a `{kind}` of this world has no room for its `{misfit}`"
            )));
        }
        self.cast(|cast| cast.check_goals(&goals)).map_err(Error::mistake)?;
        let spawn = Spawn::new(&kind, at).handle(handle);
        let id = self.spawn(name.iter().fold(spawn, |spawn, name| spawn.name(name)))?;
        self.store.state.unpack(id, &luggage);
        self.cast(|cast| cast.unpack_goals(id, &goals));
        for (name, part) in &parts {
            SYSTEMS.iter().filter(|it| it.name() == name).for_each(|it| it.unpack(self, id, part));
        }
        Ok(id)
    }
}
