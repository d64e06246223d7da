//! Colours, fonts, and the small widgets that every panel has.

use std::sync::Arc;

use eframe::egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Frame, RichText, Stroke,
    TextStyle, Theme, Ui, Visuals, vec2,
};

pub const BACKDROP: Color32 = Color32::from_rgb(0x16, 0x19, 0x20);
pub const PANEL: Color32 = Color32::from_rgb(0x20, 0x24, 0x2e);
pub const CARD: Color32 = Color32::from_rgb(0x2a, 0x2f, 0x3c);
pub const RULE: Color32 = Color32::from_rgb(0x3a, 0x41, 0x52);
pub const TEXT: Color32 = Color32::from_rgb(0xdd, 0xe1, 0xea);
pub const FAINT: Color32 = Color32::from_rgb(0x93, 0x9b, 0xad);
pub const ACCENT: Color32 = Color32::from_rgb(0x5f, 0xc4, 0xd6);
pub const GOLD: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
pub const GOOD: Color32 = Color32::from_rgb(0x7d, 0xcf, 0x8e);
pub const BAD: Color32 = Color32::from_rgb(0xf2, 0x83, 0x83);

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("sans", dejavu::sans::regular()), ("mono", dejavu::sans_mono::regular())]
    {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }
    fonts.families.insert(FontFamily::Proportional, vec!["sans".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["mono".into(), "sans".into()]);
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        let sizes = [
            (TextStyle::Small, 10.5),
            (TextStyle::Body, 13.0),
            (TextStyle::Button, 13.0),
            (TextStyle::Heading, 18.0),
        ];
        style.text_styles.extend(sizes.map(|(text, size)| (text, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        (style.spacing.item_spacing, style.spacing.button_padding) =
            (vec2(7.0, 5.0), vec2(7.0, 3.0));
        style.interaction.selectable_labels = false;
        let mut visuals = Visuals {
            panel_fill: PANEL,
            window_fill: CARD,
            extreme_bg_color: BACKDROP,
            hyperlink_color: ACCENT,
            ..Visuals::dark()
        };
        (visuals.selection.bg_fill, visuals.selection.stroke.color) =
            (Color32::from_rgb(0x1f, 0x6a, 0x7b), Color32::WHITE);
        visuals.weak_text_color = Some(FAINT);
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
        (widgets.inactive.weak_bg_fill, widgets.inactive.bg_fill) = (RULE, RULE);
        widgets.noninteractive.bg_stroke = Stroke::new(1.0_f32, RULE);
        style.visuals = visuals;
    });
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(9.0);
    ui.label(RichText::new(title.to_uppercase()).small().color(FAINT).extra_letter_spacing(1.2));
}

/// Things that belong together, as wide as the panel.
pub fn card<T>(ui: &mut Ui, rim: Color32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let frame =
        Frame::new().fill(CARD).stroke(Stroke::new(1.0_f32, rim)).corner_radius(5).inner_margin(7);
    let fill = |ui: &mut Ui| {
        ui.set_width(ui.available_width());
        add(ui)
    };
    frame.show(ui, fill).inner
}

pub fn short(amount: townsfolk::Amount) -> String {
    townsfolk_draw::figure(amount.to_f64())
}

/// Names a box that has no label of its own, for screen readers.
pub fn name_box(response: &eframe::egui::Response, name: &str) {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
}

/// A bar that is filled to a share, with its figure and what it measures.
pub fn meter(ui: &mut Ui, share: f64, colour: Color32, figure: &str, text: &str) {
    ui.horizontal(|ui| {
        let (bar, _) = ui.allocate_exact_size(vec2(56.0, 7.0), eframe::egui::Sense::hover());
        ui.painter().rect_filled(bar, 3.0, RULE);
        ui.painter().rect_filled(
            bar.with_max_x(bar.left() + bar.width() * share.clamp(0.0, 1.0) as f32),
            3.0,
            colour,
        );
        ui.monospace(format!("{figure:<5}"));
        ui.add(eframe::egui::Label::new(RichText::new(text).color(colour)).truncate());
    });
}
