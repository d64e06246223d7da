//! The selected thing: what it does and why, and what it holds.

use eframe::egui::{Button, DragValue, Grid, RichText, Ui};
use townsfolk::{Amount, Id, OrderWhy, Why};

use crate::{
    goals,
    session::Session,
    society,
    theme::{ACCENT, BAD, FAINT, GOOD, RULE, TEXT, card, meter, name_box, section, short},
};

/// Returns a bin that is to be charted.
pub fn show(ui: &mut Ui, session: &mut Session) -> Option<String> {
    let Some((id, why)) = session.selected.and_then(|id| Some((id, session.world.why(id).ok()?)))
    else {
        return overview(ui, session);
    };
    let world = &session.world;
    ui.heading(&*world.label(id));
    let place = world
        .place_of(id)
        .and_then(|place| world.describe(place))
        .map(|place| format!(" at {place}"));
    ui.weak(format!("{}{}", world.kind(id).unwrap_or_default(), place.unwrap_or_default()));
    ui.horizontal_wrapped(|ui| {
        session.sights.follows ^=
            ui.add(Button::new("Follow").selected(session.sights.follows)).clicked();
        if session.character().is_some() {
            let was_player = session.console.player() == Some(id);
            let button = ui
                .add(Button::new("Play as").selected(was_player))
                .on_hover_text("Walk with W, A, S and D, or the arrows");
            if button.clicked() {
                session.play_as(Some(id).filter(|_| !was_player));
            }
            if let Some(player) = session
                .console
                .player()
                .filter(|&player| player != id && ui.button("Talk to").clicked())
            {
                let begun = session.world.talk(player, id);
                session.transcript.calls = begun.is_ok();
                session.report(begun);
            }
        }
    });
    society::tribe(ui, session, id);
    reasons(ui, session, id, &why);
    if session.character().is_some() {
        goals::show(ui, session, id, &why.goals);
    }
    let has_bags = society::bags(ui, session, id);

    let (world, owner) = (&session.world, session.word_for(id));
    let bins = owned(world.bins_of(id).unwrap_or_default());
    let items: Vec<_> = world
        .items_of(id)
        .unwrap_or_default()
        .into_iter()
        .filter(|_| !has_bags)
        .map(|(item, count)| (format!("bag[{item}]"), count))
        .collect();
    let is_named = world.name(id).is_some();
    let charted = amounts(ui, session, "Bins", &owner, &[bins, items].concat());
    links(ui, session, id);
    beliefs(ui, session, id, &why);
    charted.map(|bin| if is_named { format!("{owner}.{bin}") } else { bin })
}

fn owned(bins: Vec<(&str, Amount)>) -> Vec<(String, Amount)> {
    bins.into_iter().map(|(bin, amount)| (bin.into(), amount)).collect()
}

fn overview(ui: &mut Ui, session: &mut Session) -> Option<String> {
    let world = &session.world;
    ui.heading("The world");
    ui.weak("Click a character or a unit to see why it does what it does.");
    section(ui, "Counts");
    Grid::new("counts").min_col_width(110.0).show(ui, |ui| {
        for (what, count) in [
            ("characters", world.characters().len()),
            ("units", world.units().len()),
            ("carriers", world.carriers().len()),
        ] {
            ui.label(what);
            ui.monospace(count.to_string());
            ui.end_row();
        }
    });
    let rules = world.rules(None).unwrap_or_default();
    notes(ui, "Rules", rules.iter().map(ToString::to_string));
    let globals = owned(world.globals());
    amounts(ui, session, "Globals", "global", &globals).map(|bin| format!("global.{bin}"))
}

fn reasons(ui: &mut Ui, session: &mut Session, id: Id, why: &Why) {
    if !why.orders.is_empty() || why.status.is_some() {
        section(ui, "Why");
    }
    for order in &why.orders {
        card(ui, if order.running { ACCENT } else { RULE }, |ui| {
            order_heading(ui, session, id, order);
            // The steps of a goal are in its stack, further down.
            let is_goal = |action: &&String| {
                why.goals.iter().flat_map(|goal| &goal.steps).any(|step| step.name == **action)
            };
            let actions: Vec<_> = order.actions.iter().filter(|action| !is_goal(action)).collect();
            for (depth, &action) in actions.iter().enumerate() {
                ui.horizontal_top(|ui| {
                    ui.add_space(depth.min(8) as f32 * 9.0);
                    let is_innermost = depth + 1 == actions.len();
                    ui.add(
                        eframe::egui::Label::new(RichText::new(action).color(if is_innermost {
                            TEXT
                        } else {
                            FAINT
                        }))
                        .wrap(),
                    );
                });
            }
            why.status
                .iter()
                .filter(|_| order.running)
                .for_each(|status| _ = ui.colored_label(GOOD, status));
        });
    }
    if !why.orders.iter().any(|order| order.running) {
        why.status.iter().for_each(|status| _ = ui.colored_label(GOOD, status));
    }
    why.state.iter().for_each(|state| _ = ui.weak(format!("in the state {state}")));
    scores(ui, why);
    notes(ui, "Plan", why.plan.iter().enumerate().map(|(at, step)| format!("{}. {step}", at + 1)));
    notes(ui, "Notes", why.notes.iter().cloned());
    if let Some(last) = &why.last_failure {
        section(ui, &format!("Last failure · {}", session.world.time_at(last.tick)));
        ui.colored_label(BAD, format!("{}: {}", last.action, last.failure));
        why.earlier_failures
            .iter()
            .for_each(|it| _ = ui.weak(format!("{}: {}", it.action, it.failure)));
    }
}

fn scores(ui: &mut Ui, why: &Why) {
    if !why.options.is_empty() {
        section(ui, "Scores");
    }
    let most = why.options.iter().map(|option| option.score.to_f64()).fold(1.0, f64::max);
    for option in &why.options {
        let text = format!("{}{}", option.name, if option.resting { " (rests)" } else { "" });
        meter(
            ui,
            option.score.to_f64() / most,
            if option.running { ACCENT } else { FAINT },
            &short(option.score),
            &text,
        );
    }
}

/// All that a character believes. What its plan rests on is lit.
fn beliefs(ui: &mut Ui, session: &Session, id: Id, why: &Why) {
    let beliefs = session.world.beliefs(id).unwrap_or_default();
    if !beliefs.is_empty() {
        section(ui, "Beliefs");
    }
    for belief in &beliefs {
        let colour = if why.beliefs.contains(belief) { ACCENT } else { FAINT };
        ui.label(RichText::new(belief.to_string()).size(12.0).color(colour));
    }
}

fn order_heading(ui: &mut Ui, session: &mut Session, id: Id, order: &OrderWhy) {
    ui.horizontal(|ui| {
        let name = match (order.order, &order.reaction) {
            (Some(number), _) => format!("Order {number}"),
            (_, Some(reaction)) => format!("Reaction {reaction}"),
            _ => "Routine".into(),
        };
        ui.colored_label(if order.running { ACCENT } else { FAINT }, name);
        let state = match (order.running, order.begun) {
            (true, _) => "running",
            (_, true) => "suspended",
            _ => "waiting",
        };
        ui.label(
            RichText::new(format!("priority {} · {state}", order.priority)).small().color(FAINT),
        );
        if let Some(number) = order.order.filter(|_| ui.small_button("Cancel").clicked()) {
            let cancelled = session.world.cancel(id, number);
            session.report(cancelled);
        }
    });
}

fn notes(ui: &mut Ui, title: &str, lines: impl ExactSizeIterator<Item = String>) {
    if lines.len() > 0 {
        section(ui, title);
        card(ui, RULE, |ui| lines.for_each(|line| _ = ui.label(line)));
    }
}

/// Bins that can be dragged to other amounts. Returns one that is to be charted.
fn amounts(
    ui: &mut Ui,
    session: &mut Session,
    title: &str,
    owner: &str,
    bins: &[(String, Amount)],
) -> Option<String> {
    let mut charted = None;
    if !bins.is_empty() {
        section(ui, title);
    }
    Grid::new(title).min_col_width(110.0).show(ui, |ui| {
        for (bin, amount) in bins {
            let label = ui.link(bin).on_hover_text("Chart it");
            charted = label.clicked().then(|| bin.clone()).or(charted.take());
            // A drag is one edit, made when it ends.
            let key = ui.id().with((owner, bin));
            let mut value = ui.data(|data| data.get_temp(key)).unwrap_or(amount.to_f64());
            let pace = if value.abs() <= 1.0 && value.fract() != 0.0 { 0.005 } else { 0.25 };
            let field = DragValue::new(&mut value)
                .speed(pace)
                .custom_formatter(|value, _| ((value * 1e3).round() / 1e3).to_string())
                .update_while_editing(false);
            let field = ui.add_sized([90.0, 20.0], field);
            name_box(&field, &format!("Amount of {bin}"));
            if field.dragged() {
                ui.data_mut(|data| data.insert_temp(key, value));
            } else if field.drag_stopped() || field.changed() {
                ui.data_mut(|data| data.remove::<f64>(key));
                if (value - amount.to_f64()).abs() >= 5e-4 {
                    session.execute(&format!(
                        "set {owner}.{} {}",
                        bin.replace(' ', "_"),
                        (value * 1e3).round() / 1e3
                    ));
                }
            }
            ui.end_row();
        }
    });
    charted
}

fn links(ui: &mut Ui, session: &mut Session, id: Id) {
    let (world, mut chosen) = (&session.world, None);
    let claims = world
        .claimants(id)
        .unwrap_or_default()
        .into_iter()
        .take(20)
        .map(|who| ("claimed by", Some(who)));
    let links: Vec<_> = world.links_of(id).unwrap_or_default().into_iter().chain(claims).collect();
    if !links.is_empty() {
        section(ui, "Links");
    }
    Grid::new("links").min_col_width(110.0).show(ui, |ui| {
        for (link, to) in links {
            ui.label(link);
            match to {
                Some(to) => chosen = ui.link(&*world.label(to)).clicked().then_some(to).or(chosen),
                None => drop(ui.weak("none")),
            }
            ui.end_row();
        }
    });
    chosen.into_iter().for_each(|to| session.go_to(to));
}
