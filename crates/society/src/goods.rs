//! What the world file says of items, bags, shops and stockpiles.

use townsfolk_lang::{Amount, Def, Entry, Field, Names, Shape, fold};

use crate::{
    bags::Bag,
    format::TEXTS,
    reader::{Reader, Watched, word},
};

/// The keys of an item.
pub const ITEM_FIELDS: &[Field] = &[
    Field::optional("value", Shape::Number, "Its price. What has none is not for sale."),
    Field::optional("tags", TEXTS, "Words by which preferences, shops and stockpiles name it."),
    Field::optional("slot", Shape::Text, "Where it is worn or wielded. A slot holds one item."),
    Field::optional(
        "power",
        Shape::Number,
        "How good it is, and what it adds to `gear` when worn.",
    ),
];

pub(crate) const BAGS: Shape = Shape::Record(&[&[
    Field::optional("trade_size", Shape::Number, "How many items fill the trade bag. Default 10."),
    Field::optional(
        "prefer",
        Shape::List(&Shape::Record(&[&[
            Field::required("items", TEXTS, "Items, their tags or their slots."),
            Field::required("into", Shape::Word(&["hold", "equip", "trade"]), "The bag."),
            Field::optional("most", Shape::Number, "How many in all, the best first."),
            Field::optional("when", Shape::Text, "What must hold for this to count."),
        ]])),
        "Where loot goes, in order. The rest is for trade if it has a value, and is held if not.",
    ),
]]);

pub(crate) const SHOP: Shape = Shape::Either(&[
    Shape::Bool,
    Shape::Record(&[&[
        Field::optional("buys", TEXTS, "Items or their tags. Default all."),
        Field::optional("pays", Shape::Number, "The share of an item's value. Default 1."),
    ]]),
]);

pub(crate) const STOCKPILE: Shape = Shape::Either(&[
    Shape::Bool,
    Shape::Record(&[&[
        Field::optional("accepts", TEXTS, "Items or their tags. Default all."),
        Field::optional("size", Shape::Number, "How many items it holds in all. Default any."),
    ]]),
]);

pub(crate) const BARTER: Shape = Shape::Record(&[&[
    Field::optional("money", Shape::Text, "The bin that things are paid from. Default `gold`."),
    Field::optional(
        "goodwill",
        Shape::Number,
        "The money that is waived for each point of liking. Default 0.2.",
    ),
]]);

#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub value: Amount,
    pub power: Amount,
    /// Folded.
    pub slot: Option<String>,
    /// Folded: its name, its slot and its tags.
    pub words: Vec<String>,
}

/// Some items, the best first.
pub(crate) type Selection = Vec<u32>;

#[derive(Debug)]
pub(crate) struct Preference {
    pub items: Selection,
    pub into: Bag,
    pub most: Amount,
    pub when: Option<Watched>,
}

#[derive(Debug)]
pub(crate) struct Packing {
    pub trade_size: Amount,
    pub preferences: Vec<Preference>,
}

#[derive(Debug)]
pub(crate) struct Shop {
    pub buys: Selection,
    pub pays: Amount,
}

#[derive(Debug)]
pub(crate) struct Stockpile {
    pub accepts: Selection,
    pub size: Amount,
}

const MOST: i32 = 1_000_000_000;

impl Reader<'_> {
    /// By their index in the vocabulary.
    pub fn items(&mut self, entries: &[Entry]) -> Vec<Item> {
        let names: &Names = &self.state.words.items;
        let plain = |name| Item { words: vec![fold(name).into()], ..Item::default() };
        let mut items: Vec<_> = names.iter().map(plain).collect();
        for Entry { key, def, .. } in entries.iter().filter(|entry| entry.def.text().is_none()) {
            let Some(item) = names.find(key).map(|at| &mut items[at as usize]) else { continue };
            item.value = self.amount_to(def, "value", MOST).unwrap_or_default();
            item.power = self.amount_to(def, "power", MOST).unwrap_or_default();
            item.slot = word(def, "slot").map(|slot| fold(slot).into());
            let tags = def.items_of("tags").iter().filter_map(Def::text);
            item.words.extend(tags.map(|tag| fold(tag).into()).chain(item.slot.clone()));
        }
        items
    }

    /// All items if the key is missing.
    fn selection(&mut self, def: &Def, key: &str, items: &[Item]) -> Selection {
        let mut words = Vec::new();
        for name in def.items_of(key) {
            let text = name.text().unwrap_or_default();
            let known = items.iter().flat_map(|item| &item.words).map(String::as_str);
            if !known.clone().any(|word| word == fold(text)) {
                self.report.unknown(name.span, "item or tag", text, known);
            }
            words.push(fold(text).into_owned());
        }
        let is_meant = |item: &Item| item.words.iter().any(|word| words.contains(word));
        let meant = (0..).zip(items).filter(|(_, item)| def.get(key).is_none() || is_meant(item));
        let mut meant: Vec<_> = meant.collect();
        meant.sort_by_key(|(_, item)| (-item.power, -item.value));
        meant.into_iter().map(|(index, _)| index).collect()
    }

    pub fn packing(&mut self, def: &Def, items: &[Item]) -> Packing {
        let preference = |def: &Def| Preference {
            items: self.selection(def, "items", items),
            into: word(def, "into").and_then(|bag| bag.parse().ok()).unwrap_or(Bag::Hold),
            most: self.amount_to(def, "most", MOST).unwrap_or(Amount::MAX),
            when: self.watched(def, "when"),
        };
        let preferences = def.items_of("prefer").iter().map(preference).collect();
        let trade_size = self.amount_to(def, "trade_size", MOST).unwrap_or(10.into());
        Packing { trade_size: trade_size.max(Amount::ONE), preferences }
    }

    pub fn shop(&mut self, def: &Def, items: &[Item]) -> Shop {
        let mut buys = self.selection(def, "buys", items);
        buys.sort_by_key(|&item| -items[item as usize].value);
        Shop { buys, pays: self.amount_to(def, "pays", 1000).unwrap_or(Amount::ONE) }
    }

    pub fn stockpile(&mut self, def: &Def, items: &[Item]) -> Stockpile {
        let size = self.amount_to(def, "size", MOST).unwrap_or(Amount::MAX);
        Stockpile { accepts: self.selection(def, "accepts", items), size }
    }
}
