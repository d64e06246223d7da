use toml_edit::{Item, Key, TableLike, value};
use townsfolk::{IVec2, World};
use unicode_normalization::UnicodeNormalization;

use super::pages::{child, get, put};

/// A map's `rows` and `legend`, while they are being edited.
pub(super) struct Drawing {
    rows: Vec<Vec<char>>,
    /// Each sign and its tile's name key. Of two with one sign, the first counts.
    legend: Vec<(char, String)>,
    /// The entries that the map's table lacks.
    added: Vec<(char, String)>,
}

impl Drawing {
    /// Reads a map that has `rows` or a `size`.
    pub fn read(map: &dyn TableLike) -> Option<Self> {
        let text = |key| get(map, key).and_then(Item::as_str);
        let rows = match text("rows") {
            Some(rows) => rows
                .lines()
                .map(str::trim)
                .filter(|row| !row.is_empty())
                .map(|row| row.nfc().collect())
                .collect(),
            None => {
                let (width, height) = text("size")?.split_once(['x', 'X', '×'])?;
                let [width, height] = [width, height].map(|side| side.trim().parse::<u16>().ok());
                vec![vec!['.'; width?.into()]; height?.into()]
            }
        };
        let mut legend = Vec::new();
        for (tile, signs) in
            get(map, "legend").and_then(Item::as_table_like).iter().flat_map(|it| it.iter())
        {
            let signs = signs.as_str()?.nfc().filter(|sign| !sign.is_whitespace());
            legend.extend(signs.map(|sign| (sign, World::name_key(tile))));
        }
        let usual = [('#', "wall"), ('.', "floor"), ('H', "ladder"), ('=', "platform")];
        let is_side_view = text("view").is_some_and(|view| World::name_key(view) == "side");
        legend.extend(
            usual[..if is_side_view { 4 } else { 2 }]
                .iter()
                .map(|&(sign, tile)| (sign, tile.into())),
        );
        Some(Self { rows, legend, added: Vec::new() })
    }

    pub fn paint(&mut self, [min, max]: [IVec2; 2], tile: &str) {
        let sign = self.sign(tile);
        for row in self.rows.iter_mut().take(max.y as usize + 1).skip(min.y as usize) {
            row.iter_mut()
                .take(max.x as usize + 1)
                .skip(min.x as usize)
                .for_each(|cell| *cell = sign);
        }
    }

    fn sign(&mut self, tile: &str) -> char {
        let key = World::name_key(tile);
        let meaning =
            |sign: char| self.legend.iter().find(|known| known.0 == sign).map(|known| &known.1);
        if let Some(known) = self.legend.iter().find(|known| meaning(known.0) == Some(&key)) {
            return known.0;
        }
        let apt = (key == "water")
            .then_some('~')
            .into_iter()
            .chain(key.chars().filter(char::is_ascii_alphabetic));
        let mut signs = apt.chain('A'..='Z').chain('a'..='z').chain('\u{4e00}'..='\u{9fa5}');
        let sign = signs.find(|&sign| meaning(sign).is_none()).unwrap_or('?');
        self.legend.push((sign, key));
        self.added.push((sign, tile.into()));
        sign
    }

    pub fn write(self, map: &mut dyn TableLike) {
        let rows: String =
            self.rows.into_iter().flat_map(|row| row.into_iter().chain(['\n'])).collect();
        // The comment above `size` is its key's.
        let size = map.iter().map(|entry| entry.0).find(|key| World::name_key(key) == "size");
        if let Some(comment) =
            size.and_then(|size| map.key(size)).map(|key| key.leaf_decor().clone())
        {
            put(map, "size", None);
            map.entry_format(&Key::new("rows").with_leaf_decor(comment)).or_insert(value(""));
        }
        for (sign, tile) in self.added {
            put(child(map, "legend"), &tile, Some(value(sign.to_string())));
        }
        put(map, "rows", Some(value(rows)));
    }
}
