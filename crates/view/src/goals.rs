//! A character's goals as stacks, with the player's means to nudge them.

use eframe::egui::{
    Align, Button, ComboBox, Key, Label, Layout, RichText, TextEdit, Ui, WidgetInfo, WidgetType,
};
use townsfolk::{GoalStack, GoalStep, Id};

use crate::{
    session::Session,
    theme::{ACCENT, BAD, FAINT, GOLD, GOOD, RULE, TEXT, card, name_box, section, short},
};

pub fn show(ui: &mut Ui, session: &mut Session, id: Id, stacks: &[GoalStack]) {
    section(ui, "Goals");
    for (number, stack) in stacks.iter().enumerate() {
        let rim = if stack.chosen { ACCENT } else { RULE };
        ui.push_id(number, |ui| card(ui, rim, |ui| one(ui, session, id, stack)));
    }
    let key = ui.id().with("new goal");
    let mut text: String = ui.data(|data| data.get_temp(key)).unwrap_or_default();
    let field = ui.add(
        TextEdit::singleline(&mut text)
            .hint_text("Add a goal, or a condition")
            .desired_width(f32::INFINITY),
    );
    name_box(&field, "Add a goal");
    if field.lost_focus()
        && ui.input(|input| input.key_pressed(Key::Enter))
        && !text.trim().is_empty()
    {
        let added = session.world.set_goal(id, &text, 3).inspect(|()| text.clear());
        session.report(added);
    }
    ui.data_mut(|data| data.insert_temp(key, text));
}

/// The next step is on top, and the goal itself at the bottom.
fn one(ui: &mut Ui, session: &mut Session, id: Id, stack: &GoalStack) {
    let [goal, above @ ..] = &stack.steps[..] else { return };
    ui.spacing_mut().item_spacing.y = 2.0;
    for (depth, step) in above.iter().rev().enumerate() {
        ui.horizontal(|ui| {
            ui.colored_label(if depth == 0 && stack.chosen { GOOD } else { FAINT }, &step.name);
            if step.merged {
                let stars = RichText::new(format!("⇄ {}★", short(step.stars))).small().color(GOLD);
                ui.label(stars)
                    .on_hover_text("Another goal has this step too, and the higher rating counts.");
            }
            branches(ui, session, id, step);
        });
    }
    ui.horizontal(|ui| {
        ui.add(Label::new(RichText::new(&goal.name).color(TEXT).strong()).truncate());
        branches(ui, session, id, goal);
    });
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for stars in 1..=4_u8 {
            let is_lit = stack.stars.to_f64().round() >= f64::from(stars);
            let star = RichText::new(if is_lit { "★" } else { "☆" }).size(16.0).color(if is_lit {
                GOLD
            } else {
                FAINT
            });
            let button = ui.add(Button::new(star).frame(false));
            button.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Button, true, format!("Rate {} {stars}", goal.name))
            });
            if button.clicked() {
                let rated = session.world.set_goal(id, &goal.name, stars);
                session.report(rated);
            }
        }
        ui.add_space(8.0);
        let (state, colour) = match stack {
            GoalStack { reached: true, .. } => ("reached".into(), GOOD),
            GoalStack { blocked: true, .. } => ("blocked for now".into(), BAD),
            _ if stack.stars.to_f64() > 4.0 => ("at once".into(), GOLD),
            _ => (format!("effort {}", short(stack.effort)), FAINT),
        };
        ui.label(RichText::new(state).small().color(colour));
        let drops = ui
            .with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.add(Button::new("×").frame(false))
            })
            .inner;
        drops.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("Drop {}", goal.name))
        });
        if drops.on_hover_text("Drop this goal").clicked() {
            let dropped = session.world.drop_goal(id, &goal.name);
            session.report(dropped);
        }
    });
}

/// The drop-down of a step that splits.
fn branches(ui: &mut Ui, session: &mut Session, id: Id, step: &GoalStep) {
    if step.branches.len() < 2 {
        return;
    }
    let before = step.taken.filter(|_| step.overridden);
    let sort = RichText::new(if step.any { "OR" } else { "AND" })
        .small()
        .color(if step.overridden { GOLD } else { TEXT });
    let mut chosen = before;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let menu =
            ComboBox::from_id_salt(&step.name).selected_text(sort).width(52.0).show_ui(ui, |ui| {
                ui.style_mut().wrap_mode = Some(eframe::egui::TextWrapMode::Extend);
                ui.selectable_value(&mut chosen, None, "Its own choice");
                for (number, branch) in step.branches.iter().enumerate() {
                    let state = if branch.reached {
                        "reached".into()
                    } else {
                        format!("effort {}", short(branch.effort))
                    };
                    let text = format!("{}  ·  {state}", branch.name);
                    ui.add_enabled_ui(!branch.reached, |ui| {
                        ui.selectable_value(&mut chosen, Some(number), text)
                    });
                }
            });
        name_box(&menu.response, &format!("Branch of {}", step.name));
    });
    if chosen != before {
        let result = session.world.choose_branch(id, &step.name, chosen);
        session.report(result);
    }
}
