//! All that the society has read from the world file. It never changes afterwards.

use std::sync::Arc;

use townsfolk_lang::{Amount, Condition, Def, Entry, Names, Report, Span, fold};
use townsfolk_motion::Geography;
use townsfolk_store::{Kind, KindId, State};

use crate::{
    custom::Custom,
    format::{MEMBER_OF, PILE, PROPERTY_OF, Sections, WORKSITE},
    goods::{Item, Packing, Shop, Stockpile},
    reader::{Formula, Reader, flag, names_of, word},
    rulebase::{Opening, Rulebase, Technique},
    task::{Task, Trade},
};

#[derive(Debug, Default)]
pub(crate) struct Content {
    /// By kind.
    pub roles: Vec<Role>,
    pub items: Vec<Item>,
    pub goodwill: Amount,
    /// Hauling, the jobs, and then each tribe type's rules.
    pub tasks: Vec<Task>,
    /// Of hauling and the jobs.
    pub job_names: Names,
    pub sorts_of_work: Names,
    pub techniques: Vec<Technique>,
    pub technique_names: Names,
    pub rulebases: Vec<Rulebase>,
    pub openings: Vec<Opening>,
    pub pile: Option<KindId>,
    pub worksite: Option<KindId>,
    /// The links to a tribe from a member, and from a unit.
    pub tribe: Option<u32>,
    pub of_tribe: Option<u32>,
    // The bins that it knows by name, where the world has them.
    pub money: Option<u32>,
    pub health: Option<u32>,
    pub trade_fill: Option<u32>,
    pub trade_stars: Option<u32>,
    pub gear: Option<u32>,
    pub equipped: Option<u32>,
    pub members: Option<u32>,
    pub stage: Option<u32>,
    pub intelligence: Option<u32>,
}

/// What a kind is to the society.
#[derive(Debug)]
pub(crate) struct Role {
    pub packing: Option<Packing>,
    pub shop: Option<Shop>,
    pub stockpile: Option<Stockpile>,
    pub drops: bool,
    /// Whether it is a character that has `work` or can belong to a tribe.
    pub enrols: bool,
    /// By sort of work; empty with no `work`.
    pub trades: Vec<Option<Trade>>,
    pub declines: Option<Condition>,
    pub carries: Amount,
    /// The jobs that have a `post_when` for it.
    pub standing_jobs: Vec<usize>,
    pub custom: Option<Custom>,
    pub rulebase: Option<usize>,
    pub aggressor: Arc<str>,
    pub moves: Formula,
    pub dies: bool,
}

impl Content {
    /// `kinds` are flattened, and in the order of their ids.
    pub fn read(
        sections: &Sections,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) -> Self {
        let content = Self::read_with(sections, kinds, &mut Reader { state, geography, report });
        for (kind, role) in state.kinds.iter_mut().zip(&content.roles) {
            let tally = kind.bins.iter_mut().find(|bin| Some(bin.name) == content.members);
            if let Some(bin) = tally.filter(|_| role.custom.is_some()) {
                (bin.counts, bin.is_reckoned) = (content.tribe, true);
            }
            if role.packing.is_some() {
                let plain = [content.trade_fill, content.trade_stars, content.gear];
                let plain = kind.bins.iter_mut().filter(|bin| plain.contains(&Some(bin.name)));
                let keyed = kind.keyed.iter_mut().filter(|bin| Some(bin.name) == content.equipped);
                plain.chain(keyed).for_each(|bin| bin.is_reckoned = true);
            }
        }
        content
    }

    fn read_with(sections: &Sections, kinds: &[Entry], reader: &mut Reader<'_>) -> Self {
        let words = &reader.state.words;
        let unit = |name| {
            let kind = words.classes.find(name).map(KindId);
            kind.filter(|kind| reader.state.kinds.get(kind.index()).is_some_and(|it| !it.agent))
        };
        let barter = sections.barter.clone().unwrap_or(Def::table());
        let mut content = Self {
            pile: unit(PILE),
            worksite: unit(WORKSITE),
            items: reader.items(&sections.items),
            goodwill: (reader.amount_to(&barter, "goodwill", 1_000_000))
                .unwrap_or(Amount::from_millionths(200_000)),
            techniques: sections.techniques.iter().map(|entry| reader.technique(entry)).collect(),
            technique_names: names_of(&sections.techniques),
            openings: sections.skirmishes.iter().filter_map(|def| reader.opening(def)).collect(),
            tribe: words.links.find(MEMBER_OF).filter(|_| !sections.tribes.is_empty()),
            of_tribe: words.links.find(PROPERTY_OF),
            money: words.bins.find(sections.money()),
            health: words.bins.find("health"),
            trade_fill: words.bins.find("trade_fill"),
            trade_stars: words.bins.find("trade_stars"),
            gear: words.bins.find("gear"),
            equipped: words.keyed.find("equipped"),
            members: words.bins.find("members"),
            stage: words.bins.find("stage"),
            intelligence: words.bins.find("intelligence"),
            ..Self::default()
        };
        if let Some(money) = barter.get("money") {
            reader.one_of(money, "bin", &words.bins);
        }
        content.rulebases = (sections.rulebases.iter())
            .map(|entry| reader.rulebase(entry, &content.technique_names, &content.techniques))
            .collect();
        let haul = Entry { key: "haul".into(), span: Span::default(), def: Def::table() };
        for job in [&haul].into_iter().chain(&sections.jobs) {
            match content.job_names.add(&job.key) {
                Some(_) => content.tasks.push(reader.task(job, None, &mut content.sorts_of_work)),
                None => _ = reader.report.error(job.span, "the job `haul` is built in"),
            }
        }
        content.job_names.add_aliases(&words.aliases);
        content.technique_names.add_aliases(&words.aliases);
        let mut customs = Vec::new();
        for (Entry { key, span, .. }, kind) in kinds.iter().zip(&reader.state.kinds) {
            let tribe = sections.tribes.iter().find(|tribe| fold(&tribe.key) == fold(key));
            if tribe.is_some() && kind.agent {
                reader.report.error(*span, "a tribe is a unit, and has no `speed` or `behaviour`");
            }
            customs.push(tribe.map(|tribe| content.read_custom(tribe, kind, reader)));
        }
        let rulebases = names_of(&sections.rulebases);
        content.roles = (kinds.iter().zip(&reader.state.kinds).zip(customs))
            .map(|((entry, kind), custom)| content.role(entry, kind, custom, &rulebases, reader))
            .collect();
        for (Entry { key, span, .. }, kind) in kinds.iter().zip(&reader.state.kinds) {
            let is_needed =
                || content.tasks.len() > 1 || content.roles.iter().any(|role| role.drops);
            if kind.agent && [PILE, WORKSITE].contains(&&*fold(key)) && is_needed() {
                reader
                    .report
                    .error(*span, format!("bags and jobs need `{key}` to be a kind of unit"));
            }
        }
        content
    }

    fn read_custom(&mut self, tribe: &Entry, kind: &Kind, reader: &mut Reader<'_>) -> Custom {
        let read = |rule| {
            let task = reader.task(rule, Some(&tribe.key), &mut self.sorts_of_work);
            let site = task.at.filter(|_| task.answers.is_none());
            self.tasks.push(task);
            (self.tasks.len() - 1, site)
        };
        let rules = tribe.def.entries_of("rules").iter().map(read).collect();
        reader.custom(&tribe.def, kind, rules)
    }

    fn role(
        &self,
        Entry { def, .. }: &Entry,
        kind: &Kind,
        custom: Option<Custom>,
        rulebases: &Names,
        reader: &mut Reader<'_>,
    ) -> Role {
        let set = |key| def.get(key).filter(|value| value.bool() != Some(false));
        let is_character = kind.agent && !kind.carrier;
        for key in ["work", "declines", "hauls", "moves"].into_iter().filter(|_| !is_character) {
            if let Some(given) = set(key) {
                let help = "a kind with a `speed` or a `behaviour` is a character".to_owned();
                reader
                    .report
                    .error(given.span, format!("only a character has `{key}`"))
                    .advise(help);
            }
        }
        let has_money = self.money.is_some_and(|bin| kind.bin_slot(bin).is_some());
        if let Some(shop) = set("shop").filter(|_| !has_money) {
            reader.report.error(shop.span, "a shop needs a bin for its money");
        }
        let is_posted = |task: &Task| {
            task.post_when.is_some() && task.at.is_some_and(|at| kind.classes.contains(at as usize))
        };
        let has_link = self.tribe.is_some_and(|link| kind.link_slot(link).is_some());
        let keeps_items =
            ["packing", "work", "stockpile"].into_iter().any(|key| set(key).is_some());
        Role {
            packing: set("packing").map(|def| reader.packing(def, &self.items)),
            shop: set("shop").map(|def| reader.shop(def, &self.items)),
            stockpile: set("stockpile").map(|def| reader.stockpile(def, &self.items)),
            drops: flag(def, "drops").unwrap_or(keeps_items),
            enrols: is_character && (has_link || set("work").is_some()),
            trades: set("work")
                .map(|def| reader.trades(def, &self.sorts_of_work))
                .unwrap_or_default(),
            declines: reader.condition(def, "declines"),
            carries: reader
                .amount_to(def, "hauls", 1_000_000)
                .unwrap_or(10.into())
                .max(Amount::ONE),
            standing_jobs: (0..self.tasks.len()).filter(|&at| is_posted(&self.tasks[at])).collect(),
            custom,
            rulebase: def.get("rulebase").and_then(|def| reader.one_of(def, "rulebase", rulebases)),
            aggressor: word(def, "aggressor").map_or(kind.name.clone(), |name| name.trim().into()),
            moves: reader.formula_or(def, "moves", 3),
            dies: flag(def, "dies").unwrap_or(true),
        }
    }
}
