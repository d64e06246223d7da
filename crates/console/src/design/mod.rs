//! The world as it would start: its files, and the edits that they lack.
//!
//! An edit is only noted when it is made, and the files are rewritten when somebody asks for them.
//! So an edit costs the same however large the world is, and outlives a change to the files on disk.

mod drawing;
mod files;
mod pages;

use std::sync::Arc;

pub(crate) use files::{Files, about};
use toml_edit::{InlineTable, Value};
use townsfolk::{IVec2, Id};

use crate::Fallible;

#[derive(Clone, Default)]
pub(crate) struct Design {
    source: Arc<Files>,
    edits: Vec<Arc<Edit>>,
}

#[derive(Clone)]
pub(crate) enum Edit {
    /// A new map.
    Map {
        name: String,
        rows: String,
        is_side_view: bool,
    },
    Tiles {
        map: String,
        corners: [IVec2; 2],
        tile: String,
    },
    Door(InlineTable),
    /// Removes the doors with a name or an end that is one of these.
    RemoveDoors(Vec<String>),
    Spawn(Id, InlineTable),
    /// Sets a key of a thing's `spawn` table.
    Amend(Thing, Vec<String>, Value),
    Remove(Thing),
    ForgetIds,
    /// A heading and its script, for a `.scene` file.
    Passage(String),
    /// Sets or removes a key, in the file that has it.
    Define(Vec<String>, Option<Value>),
}

/// All that helps to find the table that a thing was made from.
#[derive(Clone)]
pub(crate) struct Thing {
    pub id: Id,
    pub name: Option<String>,
    pub kind: String,
    /// The ways to write where it stands, unless it is a character.
    pub places: Vec<String>,
}

impl Design {
    pub fn new(source: Files) -> Self {
        Self { source: source.into(), edits: Vec::new() }
    }

    /// The same edits, to other files.
    pub fn rebased(&self, source: Files) -> Self {
        Self { source: source.into(), edits: self.edits.clone() }
    }

    /// The same design for a world that starts anew, in which ids mean other things.
    pub fn settled(&self) -> Self {
        let mut design = self.clone();
        design.edits.extend(self.edits.last().map(|_| Edit::ForgetIds.into()));
        design
    }

    pub fn source(&self) -> &Files {
        &self.source
    }

    pub fn len(&self) -> usize {
        self.edits.len()
    }

    pub fn push(&mut self, edit: Edit) {
        self.edits.push(edit.into());
    }

    /// The files with the edits made, and a line for each edit that they cannot hold.
    pub fn files(&self) -> Fallible<(Arc<Files>, Vec<String>)> {
        if self.edits.is_empty() {
            return Ok((self.source.clone(), Vec::new()));
        }
        let mut pages = pages::Pages::parse(&self.source)?;
        let mut lost: Vec<_> =
            self.edits.iter().filter_map(|edit| pages.edit(edit).err()).collect();
        lost.dedup();
        let mut files = Files::clone(&self.source);
        files.texts.extend(pages.changed());
        for edit in &self.edits {
            if let Edit::Passage(passage) = &**edit {
                let text = files.texts.entry("console.scene".into()).or_default();
                text.extend(
                    [if text.is_empty() { "" } else { "\n" }, passage, "\n"].concat().bytes(),
                );
            }
        }
        Ok((files.into(), lost))
    }
}
