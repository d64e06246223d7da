//! A character's three bags, and a tribe's needs and members.

use eframe::egui::{Button, Frame, Popup, RichText, Sense, Ui};
use townsfolk::{
    Id,
    society::{Bag, Stack},
};

use crate::{
    session::Session,
    theme::{BAD, FAINT, GOLD, GOOD, TEXT, meter, section, short},
};

const BAGS: [(Bag, &str); 3] = [(Bag::Hold, "Hold"), (Bag::Equip, "Equip"), (Bag::Trade, "Trade")];

/// Items move by a drag, or by the menu that a click opens. Returns whether the thing has bags.
pub fn bags(ui: &mut Ui, session: &mut Session, id: Id) -> bool {
    let Ok(stacks) = session.world.bags(id) else { return false };
    section(ui, "Bags");
    ui.columns(BAGS.len(), |columns| {
        for (ui, (bag, title)) in columns.iter_mut().zip(BAGS) {
            let frame = Frame::new().inner_margin(4).corner_radius(5);
            let (_, dropped) = ui.dnd_drop_zone::<Stack, _>(frame, |ui| {
                ui.set_min_size([ui.available_width(), 48.0].into());
                ui.label(RichText::new(title).small().color(FAINT));
                stacks
                    .iter()
                    .filter(|stack| stack.bag == bag)
                    .for_each(|stack| item(ui, session, id, stack));
            });
            if let Some(stack) = dropped.filter(|stack| stack.bag != bag) {
                let moved = session.world.move_item(id, &stack.item, stack.count, stack.bag, bag);
                session.report(moved);
            }
        }
    });
    true
}

fn item(ui: &mut Ui, session: &mut Session, id: Id, stack: &Stack) {
    let count =
        if stack.count == 1.into() { String::new() } else { format!("{} ", short(stack.count)) };
    let text = RichText::new(format!("{count}{}", stack.item))
        .size(12.0)
        .color(if stack.equipped { GOLD } else { TEXT });
    let button = ui.add(Button::new(text).frame(false).truncate().sense(Sense::click_and_drag()));
    button.dnd_set_drag_payload(stack.clone());
    Popup::menu(&button).show(|ui| {
        for (bag, title) in BAGS.into_iter().filter(|it| it.0 != stack.bag) {
            for (count, text) in [(stack.count, "Move"), (1.into(), "Move one")]
                .into_iter()
                .take(if stack.count > 1.into() { 2 } else { 1 })
            {
                if ui.button(format!("{text} to {title}")).clicked() {
                    let moved = session.world.move_item(id, &stack.item, count, stack.bag, bag);
                    session.report(moved);
                }
            }
        }
        if stack.pinned && ui.button("Leave it to the character").clicked() {
            let freed = session.world.unpin_item(id, &stack.item);
            session.report(freed);
        }
    });
    let worn = if stack.equipped { ", in use" } else { "" };
    button.on_hover_text(format!(
        "{}: worth {}{worn}. Drag it to another bag.",
        stack.item,
        short(stack.value)
    ));
}

/// A tribe's needs and members, or the way from a member to its tribe.
pub fn tribe(ui: &mut Ui, session: &mut Session, id: Id) {
    const MOST_MEMBERS: usize = 40;
    let world = &session.world;
    let (title, things) = match world.tribe(id) {
        Some(tribe) => {
            section(ui, "Needs");
            for need in &tribe.needs {
                let urgency = need.urgency.to_f64();
                let colour = if need.critical {
                    BAD
                } else if urgency > 0.0 {
                    GOLD
                } else {
                    GOOD
                };
                meter(ui, 1.0 - urgency, colour, &short(need.level), &need.name);
            }
            (format!("Members · {}", tribe.members.len()), tribe.members)
        }
        None => ("Tribe".into(), world.tribe_of(id).unwrap_or_default().into_iter().collect()),
    };
    if !things.is_empty() {
        section(ui, &title);
        let chosen = ui.horizontal_wrapped(|ui| {
            things.into_iter().take(MOST_MEMBERS).fold(None, |chosen, it| {
                ui.link(&*world.label(it)).clicked().then_some(it).or(chosen)
            })
        });
        chosen.inner.into_iter().for_each(|it| session.go_to(it));
    }
}
