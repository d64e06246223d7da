//! How much characters like each other before anything has passed between them.

use townsfolk_lang::{Amount, Entry, Field, Report, Shape, Vocabulary};

use crate::Kind;

/// One table of the `factions` section.
pub const FACTION: Shape = Shape::Record(&[&[Field::optional(
    "likes",
    Shape::Named(&Shape::Number),
    "How much its members like those of each faction, kind or tag at first, from -100 to 100.",
)]]);

/// Fills in what each kind likes. A faction is a kind or a tag, and where several apply they add up.
pub fn read_factions(
    factions: &[Entry],
    kinds: &mut [Kind],
    words: &Vocabulary,
    report: &mut Report,
) {
    let classes: Vec<_> = kinds.iter().map(|kind| kind.classes.clone()).collect();
    let mut class = |Entry { key, span, .. }: &Entry| {
        let found = words.classes.find(key);
        if found.is_none() {
            let known = words.classes.iter().filter(|name| !name.starts_with('('));
            report.unknown(*span, "kind or tag", key, known);
        }
        found.map(|class| class as usize)
    };
    for faction in factions {
        let Some(own) = class(faction) else { continue };
        for liked in faction.def.entries_of("likes") {
            let Some((other, by)) = class(liked).zip(liked.def.amount()) else { continue };
            for kind in kinds.iter_mut().filter(|kind| kind.classes.contains(own)) {
                let start = kind.keyed_bin(Kind::LIKING).map_or(Amount::ZERO, |bin| bin.start);
                kind.likes.resize(classes.len(), start);
                for (liking, _) in
                    kind.likes.iter_mut().zip(&classes).filter(|(_, c)| c.contains(other))
                {
                    *liking = liking.checked_add(by).unwrap_or(by);
                }
            }
        }
    }
    for kind in kinds {
        if let Some((min, max)) = kind.keyed_bin(Kind::LIKING).map(|bin| (bin.min, bin.max)) {
            kind.likes.iter_mut().for_each(|liking| *liking = (*liking).clamp(min, max));
        }
    }
}
