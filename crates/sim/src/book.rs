//! All that the world's files say of the economy, compiled.

use std::{ops::Range, sync::Arc};

use townsfolk_lang::{Amount, Code, Def, Entry, Mistake, Report, Vocabulary};
use townsfolk_motion::{BodyDef, Geography, Layout};
use townsfolk_nav::{MapId, Rect};
use townsfolk_store::{BinDef, Kind, Layer, Rule, State};

use crate::{
    rule_def::{MarketDef, Owner, RuleDef, RuleReader, Source},
    sweeps::{Sweep, Work},
};

/// The economy's sections of a world, gathered from all its files.
#[derive(Default)]
pub struct Sections {
    /// `resources`
    pub resources: Vec<Def>,
    /// `layers`
    pub layers: Vec<Entry>,
    /// `zones`
    pub zones: Vec<Entry>,
    /// `rules`
    pub rules: Vec<Entry>,
    /// `most_carriers`
    pub most_carriers: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Book {
    pub rules: Vec<RuleDef>,
    pub markets: Vec<MarketDef>,
    /// By kind. The global thing's has the world's own rules.
    pub kinds: Vec<Blueprint>,
    pub zones: Vec<ZoneDef>,
    /// The layers as they start.
    pub layers: Vec<Layer>,
    pub sweeps: Vec<Sweep>,
    /// The rules that try random cells, and where.
    pub samplers: Vec<(usize, Ground)>,
    pub resources: Vec<u32>,
    pub most_carriers: Option<usize>,
    /// Whether a step has anything to do, and a save anything to hold.
    pub in_use: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Ground {
    Zone(usize),
    Layer(usize),
}

/// What the economy knows of a kind.
#[derive(Default)]
pub(crate) struct Blueprint {
    pub rules: Range<usize>,
    /// The markets in which its units stand.
    pub markets: Vec<usize>,
    /// Whether carriers set out from its units, or make for them.
    pub is_stop: bool,
    /// The layers that its rules use, each with the rows nearest to a unit that they reach.
    pub underfoot: Vec<(usize, i32)>,
    pub footprint: Option<[i32; 2]>,
    /// `build_when` and `build_cost`.
    pub building: Rule,
    pub occupancy: Option<u32>,
    pub body: BodyDef,
    pub network: Option<MapId>,
    pub reach: i32,
}

pub(crate) struct ZoneDef {
    pub name: Arc<str>,
    pub rules: Range<usize>,
    pub painted: Vec<(MapId, Rect)>,
}

/// The most cells in a layer, in an area, or in all zones at the start.
pub(crate) const MOST_CELLS: u64 = 1 << 24;
/// The most cells in all layers.
const MOST_LAYERED: u64 = 1 << 27;

pub(crate) fn cell_count(Rect { min, max }: Rect) -> u64 {
    (u64::from(max.x.abs_diff(min.x)) + 1) * (u64::from(max.y.abs_diff(min.y)) + 1)
}

impl Sections {
    /// Makes the layers' names bins, so that every rule of the world can use them.
    pub fn declare(&self, words: &mut Vocabulary) {
        self.layers.iter().for_each(|layer| _ = words.bins.intern(&layer.key));
    }
}

impl Book {
    /// Reads the sections and the flattened kinds, and puts the layers in the state.
    pub fn read(
        sections: &Sections,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) -> Self {
        let fits = layers_fit(&sections.layers, geography, report);
        let read = |entry| layer(entry, fits, geography, state, report);
        state.layers = sections.layers.iter().map(read).collect();
        for (entry, kind) in kinds.iter().zip(&mut state.kinds) {
            read_counts(&entry.def, kind, &state.words, report);
        }
        let mut book = Self {
            layers: state.layers.clone(),
            most_carriers: sections.most_carriers,
            ..Self::default()
        };
        let mut reader = RuleReader { state, report, rules: Vec::new(), markets: Vec::new() };
        for (entry, kind) in kinds.iter().zip(&state.kinds) {
            book.kinds.push(Blueprint::read(&entry.def, kind, geography, &mut reader));
        }
        book.kinds[0].rules = reader.read_all(Owner::World, "(world)", &sections.rules);
        for (index, entry) in sections.layers.iter().enumerate() {
            book.read_passes(index, entry, &mut reader);
        }
        let mut zoned = 0;
        for Entry { key, def, span } in &sections.zones {
            let rules =
                reader.read_all(Owner::Zone, &format!("(zone) {key}"), def.entries_of("rules"));
            book.samplers.extend(rules.clone().map(|rule| (rule, Ground::Zone(book.zones.len()))));
            let read = |def| reader.report.read(def, |text| area(text, geography, state));
            let mut painted: Vec<_> = def.items_of("at").iter().filter_map(read).collect();
            zoned += painted.iter().map(|&(_, area)| cell_count(area)).sum::<u64>();
            if zoned > MOST_CELLS {
                reader
                    .report
                    .error(*span, format!("the zones have at most {MOST_CELLS} cells in all"));
                book.zones.iter_mut().for_each(|zone| zone.painted.clear());
                painted.clear();
            }
            book.zones.push(ZoneDef { name: key.as_str().into(), rules, painted });
        }
        (book.rules, book.markets) = (reader.rules, reader.markets);
        for (blueprint, kind) in
            book.kinds.iter_mut().zip(&state.kinds).filter(|(_, kind)| !kind.agent)
        {
            let stands_in =
                |&market: &usize| kind.classes.contains(book.markets[market].class as usize);
            blueprint.markets = (0..book.markets.len()).filter(stands_in).collect();
            let own = &book.rules[blueprint.rules.clone()];
            let mut sought = book
                .rules
                .iter()
                .filter(|rule| rule.errand().is_some())
                .flat_map(|rule| &rule.targets);
            blueprint.is_stop = own.iter().any(|rule| rule.errand().is_some())
                || sought.any(
                    |seek| matches!(seek.source, Source::Market(market, _) if stands_in(&market)),
                );
            for rule in own {
                let reach = i32::from(rule.radius.min(1));
                for (layer, _) in rule.rule.then.own_bins().filter_map(|bin| state.layer(bin)) {
                    blueprint.underfoot.extend((-reach..=reach).map(|row| (layer as usize, row)));
                }
            }
            blueprint.underfoot.sort_unstable();
            blueprint.underfoot.dedup();
        }
        book.resources =
            sections.resources.iter().filter_map(|def| resource(def, state, report)).collect();
        book.resources.sort_by_key(|&bin| state.words.bins.get(bin));
        book.resources.dedup();
        book.in_use = !(book.rules.is_empty()
            && book.layers.is_empty()
            && book.zones.is_empty()
            && book.resources.is_empty())
            || book.kinds.iter().any(|kind| kind.occupancy.is_some())
            || state.kinds.iter().flat_map(|kind| &kind.bins).any(|bin| bin.counts.is_some());
        book
    }

    fn read_passes(
        &mut self,
        index: usize,
        Entry { key, def, .. }: &Entry,
        reader: &mut RuleReader<'_>,
    ) {
        let (state, entries) = (reader.state, def.entries_of("rules"));
        let period = reader.period(def);
        let diffuse = def.get("diffuse").and_then(|def| {
            let share = def.amount().filter(|share| (Amount::ZERO..=Amount::ONE).contains(share));
            share.ok_or_else(|| _ = reader.report.error(def.span, "`diffuse` is from 0 to 1")).ok()
        });
        let wind = def.get("wind").and_then(|def| wind(def, &state.words, reader.report));
        match (def.get("every"), def.get("diffuse").or(def.get("wind"))) {
            (None, Some(def)) => {
                _ = reader.report.error(def.span, "this needs the layer's `every`")
            }
            (Some(def), None) => {
                _ = reader.report.error(def.span, "a layer's `every` needs `diffuse` or `wind`")
            }
            _ => {}
        }
        let flows = diffuse.map(Work::Diffuse).into_iter().chain(wind.map(Work::Wind));
        self.sweeps
            .extend(flows.filter_map(|work| Some(Sweep { layer: index, period: period?, work })));
        for (number, entry) in
            reader.read_all(Owner::Layer, &format!("(layer) {key}"), entries).zip(entries)
        {
            let rule = &reader.rules[number];
            let (None, Some(period)) = (rule.cells, rule.period()) else {
                self.samplers.push((number, Ground::Layer(index)));
                continue;
            };
            let here = |(layer, other): (u32, &Layer)| {
                (other.map == state.layers[index].map).then_some(layer as usize)
            };
            let written = rule.rule.then.on_own_bins().map(|effect| here(state.layer(effect?.0)?));
            let Some(mut written) = written.collect::<Option<Vec<_>>>() else {
                let help = "to change anything else, give it `cells`".to_owned();
                let message = "a rule on all cells changes only `self`'s layers on this map";
                reader
                    .report
                    .error(entry.def.get("then").unwrap_or(def).span, message)
                    .advise(help);
                continue;
            };
            written.sort_unstable();
            written.dedup();
            self.sweeps.extend((!written.is_empty()).then_some(Sweep {
                layer: index,
                period,
                work: Work::Rule(number, written),
            }));
        }
    }
}

impl Blueprint {
    fn read(def: &Def, kind: &Kind, geography: &Geography, reader: &mut RuleReader<'_>) -> Self {
        let words = &reader.state.words;
        for Entry { key, span, .. } in def.entries() {
            let why = match &**key {
                "footprint" | "build_cost" | "build_when" | "occupancy" | "counts"
                    if kind.agent =>
                {
                    "is for units"
                }
                "travels_on" | "reach" | "along" if !kind.carrier => "needs `carrier = true`",
                "rules" | "behaviour" | "moved_by" if kind.carrier => {
                    "is not for a carrier, which only carries"
                }
                _ => continue,
            };
            reader.report.error(*span, format!("`{key}` {why}"));
        }
        let mut rules = reader.read_all(Owner::Kind(kind), &kind.name, def.entries_of("rules"));
        if let Some(along) = def.get("along") {
            if along.get("every").is_none() {
                reader.report.error(along.span, "`along` needs `every`");
            }
            let entry = Entry { key: "along".into(), span: along.span, def: along.clone() };
            let rule = reader.read(Owner::Kind(kind), &kind.name, &entry);
            reader.rules.push(rule);
            rules.end += 1;
        }
        let report = &mut *reader.report;
        let when =
            def.get("build_when").and_then(|def| report.read(def, |text| words.condition(text)));
        let then =
            def.get("build_cost").and_then(|def| report.read(def, |text| words.effects(text)));
        let own_bin = |name: &str| {
            let known = kind.bins.iter().map(|bin| &**words.bins.get(bin.name));
            let bin = words.bins.find(name).filter(|&bin| kind.bin_slot(bin).is_some());
            bin.ok_or_else(|| Mistake::unknown("bin", name, known, 0..name.len()))
        };
        let network =
            |name: &str| find_map(name, "network", geography, |layout| layout == Layout::Network);
        Self {
            rules,
            markets: Vec::new(),
            is_stop: false,
            underfoot: Vec::new(),
            footprint: def.get("footprint").and_then(|def| report.read(def, footprint)),
            building: Rule { when: when.unwrap_or_default(), then: then.unwrap_or_default() },
            occupancy: def.get("occupancy").and_then(|def| report.read(def, own_bin)),
            body: BodyDef::default().with(def, geography, report),
            network: def.get("travels_on").and_then(|def| report.read(def, network)),
            reach: def.get("reach").and_then(Def::integer).unwrap_or(2),
        }
    }
}

/// Marks the bins that count links or claims.
fn read_counts(def: &Def, kind: &mut Kind, words: &Vocabulary, report: &mut Report) {
    for Entry { key, span, def } in def.entries_of("counts") {
        let link = report.read(def, |name| words.links.resolve("link", name, 0..name.len()));
        let Some(slot) = words.bins.find(key).and_then(|bin| kind.bin_slot(bin)) else {
            let known = kind.bins.iter().map(|bin| &**words.bins.get(bin.name));
            report.unknown(*span, &format!("bin of a {}", kind.name), key, known);
            continue;
        };
        let bin = &kind.bins[slot];
        if bin.drifts() || bin.start != Amount::ZERO || bin.min != Amount::ZERO {
            report.error(
                *span,
                format!("`{key}` is a count, so it starts at 0 and has only a `max`"),
            );
        } else if link.is_some() && kind.bins.iter().any(|bin| bin.counts == link) {
            report.error(def.span, "another bin counts this link already");
        }
        (kind.bins[slot].counts, kind.bins[slot].is_reckoned) = (link, true);
    }
    let occupancy = def.get("occupancy").and_then(Def::text).and_then(|it| words.bins.find(it));
    kind.bins.iter_mut().for_each(|bin| bin.is_reckoned |= Some(bin.name) == occupancy);
}

fn find_map(
    name: &str,
    what: &str,
    geography: &Geography,
    fits: impl Fn(Layout) -> bool,
) -> Result<MapId, Mistake> {
    let maps = || geography.maps().filter(|(_, entry)| fits(entry.layout));
    let found = geography.find_map(name).filter(|&map| maps().any(|fitting| fitting.0 == map));
    found.ok_or_else(|| {
        Mistake::unknown(what, name, maps().map(|(_, entry)| &*entry.name), 0..name.len())
    })
}

fn footprint(text: &str) -> Result<[i32; 2], Mistake> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=256).contains(side));
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| {
        Mistake::new(format!("`{text}` is not a footprint"), 0..text.len())
            .help("write one like `2x3`, with sides from 1 to 256")
    })
}

/// Reads an area, or the name of a hotspot or a map.
fn area(text: &str, geography: &Geography, state: &State) -> Result<(MapId, Rect), Mistake> {
    let named = state.find(text).and_then(|thing| state.site(thing));
    let site = named.map_or_else(|| geography.parse_site(text), Ok)?;
    match cell_count(site.area) {
        ..=MOST_CELLS => Ok((site.place.map, site.area)),
        _ => Err(Mistake::new(format!("this has more than {MOST_CELLS} cells"), 0..text.len())),
    }
}

fn wind(def: &Def, words: &Vocabulary, report: &mut Report) -> Option<[Code; 2]> {
    let [right, down] = def.items() else {
        report.error(def.span, "`wind` has two parts: to the right, and down");
        return None;
    };
    let [right, down] = [right, down].map(|part| match part.amount() {
        Some(share) if share.max(-share) > Amount::ONE => {
            report.error(part.span, "each part of `wind` is from -1 to 1");
            None
        }
        Some(share) => words.number(&share.to_string()).ok(),
        None => report.read(part, |text| words.number(text)),
    });
    Some([right?, down?])
}

/// Whether all layers together have few enough cells. Each that alone has too many has its own error.
fn layers_fit(layers: &[Entry], geography: &Geography, report: &mut Report) -> bool {
    let mut total = 0;
    layers.iter().all(|layer| {
        let map = layer.def.get("map").and_then(|name| geography.find_map(name.text()?));
        let cells = map.and_then(|map| geography.map(map)).map(|map| cell_count(map.bounds));
        total += cells.filter(|&cells| cells <= MOST_CELLS).unwrap_or(0);
        if total > MOST_LAYERED {
            report
                .error(layer.span, format!("the layers have at most {MOST_LAYERED} cells in all"));
        }
        total <= MOST_LAYERED
    })
}

/// One with errors has a single cell, so that the rules that use it add no errors of their own.
fn layer(
    Entry { key, span, def }: &Entry,
    fits: bool,
    geography: &Geography,
    state: &State,
    report: &mut Report,
) -> Layer {
    // Within these, a difference times a share fits in 63 bits.
    let furthest = Amount::from(50_000_000);
    let name = state.words.bins.find(key).unwrap_or_default();
    if let Some(kind) = state.kinds.iter().find(|kind| kind.bin_slot(name).is_some()) {
        let help = "a rule reads a layer as a bin of what stands on it, so the names must differ"
            .to_owned();
        let whose = kind.name.trim_matches(['(', ')']);
        report.error(*span, format!("`{key}` is also a bin of `{whose}`")).advise(help);
    }
    let bounded =
        if def.get("max").is_some() { def.clone() } else { def.clone().with("max", furthest) };
    let bin = BinDef::read(name, &bounded, &state.clock, report);
    if bin.min < -furthest || def.get("max").and_then(Def::amount) > Some(furthest) {
        report.error(*span, format!("a layer's amounts lie within {furthest} of 0"));
    }
    let map = def.get("map").filter(|_| fits).and_then(|def| {
        report.read(def, |name| {
            let map = find_map(name, "map", geography, |_| true)?;
            area(name, geography, state).map(|_| map)
        })
    });
    let bounds = map
        .and_then(|map| geography.map(map))
        .map_or(townsfolk_nav::Cell::default().into(), |map| map.bounds);
    let cells = vec![bin.start.millionths(); cell_count(bounds) as usize];
    let mut layer = Layer { bin, map: map.unwrap_or(MapId::from_index(0)), bounds, cells };
    for fill in def.entries_of("fill").iter().filter(|_| map.is_some()) {
        let amount = layer.bin.read_amount(&fill.def, report).unwrap_or(layer.bin.start);
        match area(&fill.key, geography, state) {
            Ok((map, area)) if map == layer.map => {
                for cell in area.cells() {
                    if let Some(index) = layer.index(cell) {
                        layer.cells[index] = amount.millionths();
                    }
                }
            }
            Ok(_) => _ = report.error(fill.span, "this is not on the layer's map"),
            Err(Mistake { message, help, .. }) => _ = report.error(fill.span, message).advise(help),
        }
    }
    layer
}

fn resource(def: &Def, state: &State, report: &mut Report) -> Option<u32> {
    let (key, span) = (def.text()?, &def.span);
    let Some(name) = state.words.bins.find(key) else {
        report.unknown(*span, "bin or layer", key, state.words.bins.iter());
        return None;
    };
    let drifts = |kind: &&Kind| kind.bins.iter().any(|bin| bin.name == name && bin.drifts());
    if let Some(kind) = state.kinds.iter().find(drifts) {
        let help =
            "the ledger follows only what rules and commands change; use a rule with `every`"
                .to_owned();
        report
            .error(*span, format!("`{key}` drifts in `{}`, so it cannot be a resource", kind.name))
            .advise(help);
    }
    Some(name)
}
