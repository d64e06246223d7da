use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use townsfolk_lang::{Amount, Key, Slot, Vocabulary};
use townsfolk_nav::{MapId, Place, Rect};

use crate::{
    Aspect, BinDef, Claims, Clock, Dice, Event, EventKind, Id, Kind, KindId, Layer, Ledger, Memory,
    Outbox, Purpose, Questions, Timer, Watcher, What, Wheel, bin::Level, watch::Watches,
};

/// The bins, links, names and timers of every thing.
pub struct State {
    /// The names that rules can use.
    pub words: Vocabulary,
    /// How many names of things the world was built with. Commands added the rest.
    pub(crate) built_names: usize,
    /// The kinds, by [`KindId`].
    pub kinds: Vec<Kind>,
    /// The host's functions, by their index in the vocabulary.
    pub functions: Vec<HostFunction>,
    /// How ticks relate to time.
    pub clock: Clock,
    /// The key of all randomness.
    pub seed: u64,
    /// The tick that is being stepped, or was stepped last.
    pub tick: u64,
    /// What sleeps.
    pub wheel: Wheel,
    /// What is taken.
    pub claims: Claims,
    /// Who waits for a decision.
    pub questions: Questions,
    /// The minds that have something to look at in the next step, in any order, maybe twice.
    pub stirred: Vec<Id>,
    /// The numbered timers whose watches have seen a change, in any order, maybe twice.
    pub alarms: Vec<Timer>,
    /// What the host will be told.
    pub outbox: Outbox,
    /// The bins of cells.
    pub layers: Vec<Layer>,
    /// What has become of each resource.
    pub ledger: Ledger,
    pub(crate) serial: u64,
    pub(crate) global: Id,
    pub(crate) holders: Vec<Holder>,
    pub(crate) tables: Vec<Table>,
    /// By index, an agent's row.
    pub(crate) rows: Vec<u32>,
    /// By row, the agents.
    pub(crate) agents: Vec<Id>,
    /// How many of the agents are characters.
    pub(crate) characters: usize,
    /// By name, who bears it.
    pub(crate) named: Vec<Option<Id>>,
    /// Keyed amounts that differ from their bin's start.
    pub(crate) keyed: BTreeMap<(Id, u32, Key), Amount>,
    /// The same entries where the key is a thing, by that thing, so that they go when it does.
    pub(crate) keyed_by: BTreeSet<(Id, Id, u32)>,
    /// By index, what each character believes. Empty in a world where none does.
    pub(crate) memories: Vec<Vec<Memory>>,
    /// By index, a tick that no memory is from before, unless it has faded. It is not saved.
    pub(crate) oldest_memories: Vec<u64>,
    pub(crate) watches: Watches,
}

/// A pure function of the host. `None` is a missing value.
pub type HostFunction = Arc<dyn Fn(&[Amount]) -> Option<Amount> + Send + Sync>;

/// Where a unit stands, and the cells that count as in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    /// Its position.
    pub place: Place,
    /// Its cells.
    pub area: Rect,
}

impl From<Place> for Site {
    fn from(place: Place) -> Self {
        Self { place, area: Rect::new(place.point.cell(), place.point.cell()) }
    }
}

/// Where the thing with some index is stored.
#[derive(Clone, Copy)]
pub(crate) struct Holder {
    pub id: Option<Id>,
    pub kind: KindId,
    pub slot: u32,
}

/// The things of one kind. Their order is saved, so a random choice among them can rest on it.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub ids: Vec<Id>,
    /// Empty until one of the things has one.
    pub handles: Vec<u64>,
    /// Empty until one of the things has one.
    pub names: Vec<u32>,
    /// Empty for agents, and for the global thing.
    pub sites: Vec<Site>,
    pub levels: Vec<Level>,
    pub links: Vec<Option<Id>>,
    /// Counts the times that a thing has come, gone or been moved.
    pub revision: u64,
}

const NONE: u32 = u32::MAX;

impl State {
    /// A state with no things, at tick 0.
    pub fn new(
        words: Vocabulary,
        kinds: Vec<Kind>,
        functions: Vec<HostFunction>,
        clock: Clock,
        seed: u64,
    ) -> Self {
        Self {
            tables: kinds.iter().map(|_| Table::default()).collect(),
            built_names: words.things.len(),
            words,
            kinds,
            functions,
            clock,
            seed,
            tick: 0,
            wheel: Wheel::new(0),
            claims: Claims::default(),
            questions: Questions::default(),
            stirred: Vec::new(),
            alarms: Vec::new(),
            outbox: Outbox::default(),
            layers: Vec::new(),
            ledger: Ledger::default(),
            serial: 0,
            global: Id::LEAST,
            holders: Vec::new(),
            rows: Vec::new(),
            agents: Vec::new(),
            characters: 0,
            named: Vec::new(),
            keyed: BTreeMap::new(),
            keyed_by: BTreeSet::new(),
            memories: Vec::new(),
            oldest_memories: Vec::new(),
            watches: Watches::default(),
        }
    }

    /// Makes room for so many more things of each kind, and no more.
    pub fn reserve(&mut self, counts: &[usize]) {
        let mut agents = 0;
        for ((table, kind), &count) in self.tables.iter_mut().zip(&self.kinds).zip(counts) {
            table.ids.reserve_exact(count);

            table.levels.reserve_exact(count * kind.bins.len());
            table.links.reserve_exact(count * kind.links.len());
            agents += if kind.agent { count } else { 0 };
        }
        self.holders.reserve_exact(counts.iter().sum());
        self.rows.reserve_exact(counts.iter().sum());
        self.agents.reserve_exact(agents);
    }

    pub(crate) fn admit(&mut self, id: Id, kind: KindId, site: Option<Site>) {
        let (table, def) = (&mut self.tables[kind.index()], &self.kinds[kind.index()]);
        if self.holders.len() <= id.index() {
            make_room(&mut self.holders, 1);
            make_room(&mut self.rows, 1);
            self.holders.resize(id.index() + 1, Holder { id: None, kind, slot: 0 });
            self.rows.resize(id.index() + 1, NONE);
        }
        self.holders[id.index()] = Holder { id: Some(id), kind, slot: table.ids.len() as u32 };
        make_room(&mut table.ids, 1);
        make_room(&mut table.levels, def.bins.len());
        table.ids.push(id);
        table.revision += 1;
        table.handles.extend((!table.handles.is_empty()).then_some(0));
        table.names.extend((!table.names.is_empty()).then_some(NONE));
        table.sites.extend(site);
        let since = self.tick;
        table.levels.extend(def.bins.iter().map(|bin| Level { amount: bin.start, since }));
        table.links.extend(def.links.iter().map(|_| None));
        def.bins
            .iter()
            .for_each(|bin| self.ledger.record(bin.name, bin.start.millionths().into(), 0));
    }

    /// Makes a unit one of another kind. It keeps its id, name and site, and the bins and links that
    /// both kinds have. What no longer fits is lost.
    pub fn recast(&mut self, id: Id, kind: KindId) {
        let Some((old, table, slot)) = self.entry(id) else { return };
        let held = |bin: &BinDef| Some((bin.name, self.bin_ahead(id, bin.name, 0)?));
        let amounts: Vec<_> = old.bins.iter().filter_map(held).collect();
        let links: Vec<_> = old.links.iter().map(|&link| (link, self.link(id, link))).collect();
        let (site, name) = (table.sites.get(slot).copied(), self.name(id).cloned());
        let handle = self.handle(id).unwrap_or(0);
        let ledger = std::mem::take(&mut self.ledger);
        self.leave_table(id);
        self.admit(id, kind, site);
        self.ledger = ledger;
        self.set_handle(id, handle);
        name.into_iter().for_each(|name| self.christen(id, &name));
        links.into_iter().for_each(|(link, to)| self.set_link(id, link, to));
        for bin in &self.kinds[kind.index()].bins {
            if amounts.iter().all(|held| held.0 != bin.name) {
                self.ledger.record(bin.name, bin.start.millionths().into(), 0);
            }
        }
        for (bin, before) in amounts {
            let kept = self.bin_def(id, Slot::Bin(bin)).map(|def| before.clamp(def.min, def.max));
            let after = kept.unwrap_or_default();
            self.write(id, Slot::Bin(bin), after);
            let net = i128::from(after.millionths()) - i128::from(before.millionths());
            self.ledger.record(bin, net, (-net).max(0));
        }
        self.notify(id, Aspect::Life);
    }

    pub(crate) fn add_row(&mut self, id: Id) {
        self.rows[id.index()] = self.agents.len() as u32;
        make_room(&mut self.agents, 1);
        self.agents.push(id);
        self.characters += usize::from(self.kind(id).is_some_and(|kind| !kind.carrier));
    }

    pub(crate) fn swap_with_last(&mut self, row: usize) {
        let last = self.agents.len() - 1;
        self.agents.swap(row, last);
        self.rows.swap(self.agents[row].index(), self.agents[last].index());
    }

    pub(crate) fn expel(&mut self, id: Id) {
        let Some(kind) = self.kind_id(id) else { return };
        for bin in self.kinds[kind.index()].bins.iter() {
            let held = i128::from(self.bin_ahead(id, bin.name, 0).unwrap_or_default().millionths());
            self.ledger.record(bin.name, -held, held);
        }
        self.notify(id, Aspect::Life);
        self.watches.remove_thing(id);
        self.watches.remove_watcher(id.into());
        self.stirred.extend(self.claims.line(id));
        self.claims.forget(id);
        self.memories.get_mut(id.index()).into_iter().for_each(|all| *all = Vec::new());
        let all_keys = (id, 0, Key::Item(0))..(id, NONE, Key::Item(0));
        for ((_, bin, key), _) in self.keyed.extract_if(all_keys, |_, _| true) {
            if let Key::Thing(key) = key {
                self.keyed_by.remove(&(Id::from_who(key), id, bin));
            }
        }
        let as_key = (id, Id::LEAST, 0)..(id, Id::GREATEST, 0);
        for (_, holder, bin) in self.keyed_by.extract_if(as_key, |_| true) {
            self.keyed.remove(&(holder, bin, Key::Thing(id.who())));
        }
        if let Some(row) = self.row(id) {
            self.agents.swap_remove(row);
            self.characters -= usize::from(!self.kinds[kind.index()].carrier);
            if let Some(moved) = self.agents.get(row) {
                self.rows[moved.index()] = row as u32;
            }
            self.rows[id.index()] = NONE;
        }
        self.leave_table(id);
    }

    fn leave_table(&mut self, id: Id) {
        self.count_off_links(id);
        let Some(Holder { kind, slot, .. }) = self.holder(id) else { return };
        let (table, at) = (&mut self.tables[kind.index()], slot as usize);
        let count = table.ids.len();
        table.revision += 1;
        if let Some(bearer) =
            table.names.get(at).and_then(|&name| self.named.get_mut(name as usize))
        {
            *bearer = None;
        }
        swap_remove_row(&mut table.ids, at, count);
        swap_remove_row(&mut table.handles, at, count);
        swap_remove_row(&mut table.names, at, count);
        swap_remove_row(&mut table.sites, at, count);
        swap_remove_row(&mut table.levels, at, count);
        swap_remove_row(&mut table.links, at, count);
        if let Some(moved) = table.ids.get(at) {
            self.holders[moved.index()].slot = slot;
        }
        self.holders[id.index()].id = None;
    }

    #[inline]
    fn holder(&self, id: Id) -> Option<Holder> {
        self.holders.get(id.index()).copied().filter(|holder| holder.id == Some(id))
    }

    #[inline]
    pub(crate) fn entry(&self, id: Id) -> Option<(&Kind, &Table, usize)> {
        let Holder { kind, slot, .. } = self.holder(id)?;
        Some((&self.kinds[kind.index()], &self.tables[kind.index()], slot as usize))
    }

    pub(crate) fn entry_mut(&mut self, id: Id) -> Option<(&Kind, &mut Table, usize)> {
        let Holder { kind, slot, .. } = self.holder(id)?;
        Some((&self.kinds[kind.index()], &mut self.tables[kind.index()], slot as usize))
    }

    /// Whichever thing has this index now.
    #[inline]
    pub fn at_index(&self, index: usize) -> Option<Id> {
        self.holders.get(index)?.id
    }

    /// Whether the thing exists.
    #[inline]
    pub fn is_alive(&self, id: Id) -> bool {
        self.holder(id).is_some()
    }

    /// The holder of the world's own bins.
    pub fn global(&self) -> Id {
        self.global
    }

    /// A living thing's kind.
    #[inline]
    pub fn kind_id(&self, id: Id) -> Option<KindId> {
        self.holder(id).map(|holder| holder.kind)
    }

    /// A living thing's kind.
    #[inline]
    pub fn kind(&self, id: Id) -> Option<&Kind> {
        self.entry(id).map(|(kind, ..)| kind)
    }

    /// The things of exactly this kind.
    pub fn of_kind(&self, kind: KindId) -> &[Id] {
        &self.tables[kind.index()].ids
    }

    /// A number that grows whenever a thing of a kind comes, goes or is moved. It is not saved.
    pub fn revision(&self, kind: KindId) -> u64 {
        self.tables[kind.index()].revision
    }

    /// Makes a kind's [`revision`](Self::revision) grow.
    pub fn revise(&mut self, kind: KindId) {
        self.tables[kind.index()].revision += 1;
    }

    /// The things of a kind, of the kinds that extend it, or with a tag, a kind at a time.
    pub fn of_class(&self, class: u32) -> impl Iterator<Item = &[Id]> + Clone {
        let tables = self.kinds.iter().zip(&self.tables);
        tables.filter(move |(kind, _)| kind.classes.contains(class as usize)).map(|(_, t)| &*t.ids)
    }

    /// The agents, by row.
    #[inline]
    pub fn agents(&self) -> &[Id] {
        &self.agents
    }

    /// The agents that have a mind. Their rows come first.
    #[inline]
    pub fn characters(&self) -> &[Id] {
        &self.agents[..self.characters]
    }

    /// The agents that have no mind. Their rows come last.
    #[inline]
    pub fn carriers(&self) -> &[Id] {
        &self.agents[self.characters..]
    }

    /// A living agent's place in the [`Roster`](crate::Roster)'s columns.
    #[inline]
    pub fn row(&self, id: Id) -> Option<usize> {
        self.row_at(id.index()).filter(|&row| self.agents[row] == id)
    }

    /// The row of whichever agent has this index now.
    #[inline]
    pub fn row_at(&self, index: usize) -> Option<usize> {
        self.rows.get(index).filter(|&&row| row != NONE).map(|&row| row as usize)
    }

    /// Where a unit stands.
    #[inline]
    pub fn site(&self, id: Id) -> Option<Site> {
        self.entry(id).and_then(|(_, table, slot)| table.sites.get(slot).copied())
    }

    /// Moves a unit.
    pub fn set_site(&mut self, id: Id, site: Site) {
        if let Some(old) = self.entry_mut(id).and_then(|(_, table, at)| table.sites.get_mut(at)) {
            *old = site;
            self.kind_id(id).into_iter().for_each(|kind| self.revise(kind));
            self.notify(id, Aspect::Place);
        }
    }

    /// The host's handle.
    pub fn handle(&self, id: Id) -> Option<u64> {
        self.entry(id).map(|(_, table, slot)| table.handles.get(slot).copied().unwrap_or(0))
    }

    /// Sets the host's handle.
    pub fn set_handle(&mut self, id: Id, handle: u64) {
        if let Some((_, table, slot)) = self.entry_mut(id)
            && (handle != 0 || !table.handles.is_empty())
        {
            table.handles.resize(table.ids.len(), 0);
            table.handles[slot] = handle;
        }
    }

    /// A thing's name, if it has one.
    pub fn name(&self, id: Id) -> Option<&Arc<str>> {
        self.name_index(id).map(|name| self.words.things.get(name))
    }

    /// The index of a thing's name in the vocabulary.
    #[inline]
    pub fn name_index(&self, id: Id) -> Option<u32> {
        self.entry(id)
            .and_then(|(_, table, slot)| table.names.get(slot).copied())
            .filter(|&name| name != NONE)
    }

    /// A thing's name, or else its kind and index, for people to read.
    pub fn label(&self, id: Id) -> Arc<str> {
        match (self.name(id), self.kind(id)) {
            (Some(name), _) => name.clone(),
            (None, Some(kind)) => {
                format!("{} #{}", kind.name.trim_matches(['(', ')']), id.index()).into()
            }
            (None, None) => "something that is gone".into(),
        }
    }

    /// Who bears a name of the vocabulary.
    #[inline]
    pub fn named(&self, name: u32) -> Option<Id> {
        self.named.get(name as usize).copied().flatten()
    }

    /// Who bears a name.
    pub fn find(&self, name: &str) -> Option<Id> {
        self.named(self.words.things.find(name)?)
    }

    /// Gives a nameless thing a name that nobody bears.
    pub fn christen(&mut self, id: Id, name: &str) {
        let name = self.words.things.intern(name);
        let Some((_, table, slot)) = self.entry_mut(id) else { return };
        table.names.resize(table.ids.len(), NONE);
        table.names[slot] = name;
        self.named.resize(self.words.things.len(), None);
        self.named[name as usize] = Some(id);
        self.notify(self.global, Aspect::Name(name));
    }

    /// Where a link leads, if the thing has it and that end lives.
    #[inline]
    pub fn link(&self, id: Id, link: u32) -> Option<Id> {
        let (kind, table, slot) = self.entry(id)?;
        table.links[slot * kind.links.len() + kind.link_slot(link)?].filter(|&to| self.is_alive(to))
    }

    /// Points a link, if the thing has it and [`can_link`](Self::can_link).
    pub fn set_link(&mut self, id: Id, link: u32, to: Option<Id>) {
        if !self.count_link(id, link, to) {
            return;
        }
        let Some((kind, table, slot)) = self.entry_mut(id) else { return };
        let Some(at) = kind.link_slot(link) else { return };
        table.links[slot * kind.links.len() + at] = to;
        self.notify(id, Aspect::Link(link));
    }

    /// Whether `holder` could claim a thing now.
    pub fn can_claim(&self, thing: Id, holder: Id) -> bool {
        self.kind(thing).is_some_and(|kind| self.claims.has_room(thing, kind.capacity, holder))
    }

    /// Whether `holder` could claim a thing now, or else wait in line for it.
    pub fn can_use(&self, thing: Id, holder: Id) -> bool {
        let queue = self.kind(thing).map_or(0, |kind| kind.queue) as usize;
        self.can_claim(thing, holder)
            || queue > 0 && self.claims.line(thing).nth(queue - 1).is_none()
    }

    /// Stirs an agent, or rings an alarm, whenever an aspect of a thing changes.
    pub fn watch(&mut self, watcher: impl Into<Watcher>, thing: Id, aspect: Aspect) {
        self.watches.add(watcher.into(), thing, aspect);
    }

    /// Makes these all that an alarm watches.
    pub fn rewatch(&mut self, timer: Timer, aspects: Vec<(Id, Aspect)>) {
        self.watches.replace(timer, aspects);
    }

    /// Ends all of a watcher's watches.
    pub fn unwatch(&mut self, watcher: impl Into<Watcher>) {
        self.watches.remove_watcher(watcher.into());
    }

    /// Stirs whoever watches this aspect.
    #[inline]
    pub fn notify(&mut self, thing: Id, aspect: Aspect) {
        if self.watches.watches_itself(thing, aspect) {
            self.stirred.push(thing);
        }
        if self.watches.is_watched(thing, aspect) {
            for watcher in self.watches.watchers(thing, aspect) {
                match watcher {
                    Watcher::Agent(id) => self.stirred.push(id),
                    Watcher::Alarm(timer) => self.alarms.push(timer),
                }
            }
        }
    }

    /// The random stream of a thing, this tick, for a purpose.
    #[inline]
    pub fn dice(&self, id: Id, purpose: Purpose) -> Dice {
        Dice::new(self.seed, id.to_bits(), self.tick, purpose)
    }

    /// Puts rows in the order in which they act this tick, each once. Who goes first changes from
    /// tick to tick, so that nobody always wins a tie.
    #[inline]
    pub fn sort_fairly(&self, rows: &mut Vec<usize>) {
        if rows.len() > 1 {
            let shuffle = self.dice(self.global, Purpose::Turn).below(u64::MAX);
            rows.sort_unstable_by_key(|&row| (row as u64 ^ shuffle).wrapping_mul(shuffle | 1));
            rows.dedup();
        }
    }

    /// A random stream for a command. It is new after each [`next_serial`](Self::next_serial).
    pub fn command_dice(&self, purpose: Purpose) -> Dice {
        Dice::new(self.seed, self.serial, self.tick, purpose)
    }

    /// What [`next_serial`](Self::next_serial) will give.
    pub fn peek_serial(&self) -> u64 {
        self.serial + 1
    }

    /// A number above zero that this world has not given out before.
    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Tells the host what happened to a thing, if it wants to hear of that kind.
    #[inline]
    pub fn post(&mut self, who: Id, map: MapId, kind: EventKind, what: impl FnOnce() -> What) {
        let tick = self.tick;
        self.outbox.post(kind, || Event { tick, who: Some(who), map: Some(map), what: what() });
    }
}

/// Makes room for more items. Doubling would leave a crowd's lists a third empty on average.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve_exact(more.max(4) + items.len() / 16);
    }
}

/// Removes one of `count` rows of equal width, moving the last into its place.
fn swap_remove_row<T: Copy>(items: &mut Vec<T>, row: usize, count: usize) {
    let width = items.len() / count;
    let last = items.len() - width;
    items.copy_within(last.., row * width);
    items.truncate(last);
}
