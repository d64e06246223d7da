use std::{borrow::Cow, collections::HashMap, ops::Range, sync::Arc};

use unicode_normalization::UnicodeNormalization;

use crate::Mistake;

/// A set of names, each with a dense index in order of adding.
///
/// Names are told apart by [`fold`], and keep the spelling that came first.
#[derive(Clone, Debug, Default)]
pub struct Names {
    spellings: Vec<Arc<str>>,
    // Only looked up, never iterated, so its order cannot reach the simulation.
    indices: HashMap<Box<str>, u32>,
}

impl Names {
    /// The index of the name, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let index = self.spellings.len() as u32;
            self.spellings.push(name.trim().nfc().collect::<String>().into());
            self.indices.insert(fold(name).into(), index);
            index
        })
    }

    /// Adds a name, or returns `None` if it is already there.
    pub fn add(&mut self, name: &str) -> Option<u32> {
        self.find(name).is_none().then(|| self.intern(name))
    }

    /// Lets each old name find its new one, where that is here and the old one is not.
    pub fn add_aliases(&mut self, aliases: &[[Box<str>; 2]]) {
        for [old, new] in aliases {
            if let (None, Some(index)) = (self.find(old), self.find(new)) {
                self.indices.insert(fold(old).into(), index);
            }
        }
    }

    /// The index of the name.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.indices.get(&*fold(name)).copied()
    }

    /// The index of the name, or a mistake at `at` that calls it an unknown `what`.
    pub fn resolve(&self, what: &str, name: &str, at: Range<usize>) -> Result<u32, Mistake> {
        self.find(name).ok_or_else(|| Mistake::unknown(what, name, self.iter(), at))
    }

    /// The spelling of a name.
    pub fn get(&self, index: u32) -> &Arc<str> {
        &self.spellings[index as usize]
    }

    /// The spellings, by index.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.spellings.iter().map(|name| &**name)
    }

    /// Forgets every name but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.spellings.truncate(count);
        self.indices.retain(|_, index| (*index as usize) < count);
    }

    /// How many names there are.
    pub fn len(&self) -> usize {
        self.spellings.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.spellings.is_empty()
    }
}

/// The form in which names are compared: lower case, accents composed, and any run of spaces,
/// hyphens and underscores as one underscore. So `Old Tom` is `old_tom` in a rule.
pub fn fold(name: &str) -> Cow<'_, str> {
    let plain = |part: &str| {
        !part.is_empty() && part.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    if name.split('_').all(plain) {
        return name.into();
    }
    let lower: String = name.to_lowercase().nfc().collect();
    let words = lower.split(|c: char| c.is_whitespace() || c == '_' || c == '-');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").into()
}

/// The candidate that `name` is most likely a misspelling of, if any is close.
pub fn suggest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let name = fold(name);
    let length = name.chars().count();
    let allowed = (length / 3).max(1);
    if length > LONGEST {
        return None;
    }
    (candidates.into_iter())
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < length)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_however_it_is_typed() {
        let mut names = Names::default();
        let zoe = names.intern("Old Zoë");
        for typed in ["old_zoë", "OLD  ZOË", "Old-Zoe\u{308}", " old\u{a0}zoë "] {
            assert_eq!(names.find(typed), Some(zoe), "{typed}");
        }
        assert_eq!(names.find("Old Zoe"), None);
        assert_eq!(names.add("old zoë"), None);
        assert_eq!(&**names.get(zoe), "Old Zoë");
    }

    #[test]
    fn only_close_names_are_suggested() {
        assert_eq!(suggest("bakrey", ["square", "bakery"]), Some("bakery"));
        assert_eq!(suggest("behavior", ["behaviour"]), Some("behaviour"));
        assert_eq!(suggest("mill", ["square", "bakery"]), None);
    }
}
