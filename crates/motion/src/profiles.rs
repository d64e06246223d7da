//! How bodies move: the `profiles` section, and the keys of a kind that concern its body.

use townsfolk_lang::{Amount, Def, Field, Names, Report, Shape, fold};
use townsfolk_nav::{Profile, ProfileId, SideProfile, Terrain};

use crate::Geography;

const FACTORS: Shape = Shape::Named(&Shape::Either(&[Shape::Number, Shape::Bool]));

/// One table of the `profiles` section.
pub const PROFILE: Shape = Shape::Record(&[&[
    Field::optional("size", Shape::Integer(1, 32), "The body's width in cells. Default 1."),
    Field::optional("diagonals", Shape::Bool, "Whether it steps diagonally. Default true."),
    Field::optional("smooth", Shape::Bool, "Whether it walks straight at any angle."),
    Field::optional("terrain", FACTORS, "Each terrain's cost factor, or false for no entry."),
    Field::optional(
        "paths",
        FACTORS,
        "The cost factor of paths with a tag, or false to shun them.",
    ),
    Field::optional("height", Shape::Integer(1, 16), "Side view: its height in cells. Default 1."),
    Field::optional(
        "jump",
        Shape::Integer(0, 16),
        "Side view: the highest ledge it gets on. Default 3.",
    ),
    Field::optional(
        "reach",
        Shape::Integer(1, 16),
        "Side view: its longest jump in cells. Default 4.",
    ),
    Field::optional("fall", Shape::Integer(0, 65_535), "Side view: its longest fall. Default any."),
    Field::optional(
        "climb",
        Shape::Either(&[Shape::Number, Shape::Bool]),
        "Side view: the cost factor of ladders, or false for no climbing. Default 1.5.",
    ),
    Field::optional(
        "drops_through",
        Shape::Bool,
        "Side view: whether it can drop through platforms.",
    ),
]]);

/// The keys of a kind, or of a spawn, that concern its body.
pub const BODY_FIELDS: &[Field] = &[
    Field::optional("speed", Shape::Number, "Cells a second of playing time. Default 1.5."),
    Field::optional("profile", Shape::Text, "Its movement profile."),
    Field::optional("solid", Shape::Bool, "Whether it keeps its cell to itself."),
    Field::optional(
        "moved_by",
        Shape::Word(&["library", "host"]),
        "With \"host\", the game's own physics moves it.",
    ),
    Field::optional(
        "arrive_within",
        Shape::Number,
        "For a body that the host moves, how near counts as there. Default 1.",
    ),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct ProfileDef {
    pub profile: Profile,
    pub size: i32,
    pub smooth: bool,
    /// By tile, for a steered body, which follows no route that could tell it.
    pub efforts: Vec<f32>,
}

impl ProfileDef {
    pub fn read(def: &Def, tiles: &Names, tags: &Names, report: &mut Report) -> Self {
        let size = def.get("size").and_then(Def::integer).unwrap_or(1);
        let smooth = def.get("smooth").and_then(Def::bool).unwrap_or(false);
        let mut profile = Profile::default().size(size).side(side_profile(def, report));
        if def.get("diagonals").and_then(Def::bool) == Some(false) {
            profile = profile.four_way();
        }
        if smooth {
            profile = profile.smooth();
        }
        let mut efforts = vec![1.0; tiles.len()];
        for entry in def.entries_of("terrain") {
            match (tiles.find(&entry.key), factor(&entry.def, report)) {
                (Some(tile), factor) => {
                    profile = profile.terrain(Terrain(tile as u8), factor);
                    efforts[tile as usize] = factor as f32;
                }
                _ => _ = report.unknown(entry.span, "terrain", &entry.key, tiles.iter()),
            }
        }
        for entry in def.entries_of("paths") {
            if tags.find(&entry.key).is_none() {
                report.unknown(entry.span, "tag of a path", &entry.key, tags.iter());
            }
            let factor = factor(&entry.def, report);
            profile = profile.attribute(fold(&entry.key), factor);
        }
        Self { profile, size: size as i32, smooth, efforts }
    }
}

fn side_profile(def: &Def, report: &mut Report) -> SideProfile {
    let settings: [(_, fn(_, _) -> _); 4] = [
        ("height", SideProfile::height),
        ("jump", SideProfile::jump),
        ("reach", SideProfile::reach),
        ("fall", SideProfile::fall),
    ];
    let mut side = SideProfile::default();
    for (key, set) in settings {
        side = def.get(key).and_then(Def::integer).map_or(side, |cells| set(side, cells));
    }
    if let Some(climb) = def.get("climb").filter(|climb| climb.bool() != Some(true)) {
        let factor = factor(climb, report);
        if factor < 1.0 {
            report.error(climb.span, "climbing costs at least as much as walking, which is 1");
        }
        side = side.climb(factor);
    }
    def.get("drops_through").and_then(Def::bool).map_or(side, |can| side.drops_through(can))
}

fn factor(def: &Def, report: &mut Report) -> f64 {
    match (def.bool(), def.amount().unwrap_or_default().to_f64()) {
        (Some(false), _) => f64::INFINITY,
        (_, factor) if (0.001..=65.0).contains(&factor) => factor,
        _ => {
            report.error(def.span, "a cost factor is from 0.001 to 65, or `false` for no entry");
            1.0
        }
    }
}

/// How a new body moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyDef {
    /// Millionths of a cell a second.
    pub(crate) speed: u32,
    pub(crate) profile: ProfileId,
    pub(crate) solid: bool,
    pub(crate) hosted: bool,
    /// In points.
    pub(crate) radius: u32,
}

/// The speed of a body that states none.
pub const USUAL_SPEED: Amount = Amount::from_millionths(1_500_000);

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            speed: USUAL_SPEED.millionths() as u32,
            profile: ProfileId::DEFAULT,
            solid: false,
            hosted: false,
            radius: 256,
        }
    }
}

impl BodyDef {
    /// This body with the [`BODY_FIELDS`] of a kind or spawn laid over it.
    pub fn with(mut self, def: &Def, geography: &Geography, report: &mut Report) -> Self {
        let mut bounded = |key, noun| {
            let def = def.get(key)?;
            let amount = def.amount()?;
            let fits = (Amount::from_millionths(10_000)..=1000.into()).contains(&amount);
            if !fits {
                report.error(def.span, format!("{noun} from 0.01 to 1000"));
            }
            fits.then_some(amount)
        };
        if let Some(speed) = bounded("speed", "a speed, in cells a second, is") {
            self.speed = speed.millionths() as u32;
        }
        if let Some(radius) = bounded("arrive_within", "a radius, in cells, is") {
            self.radius = (radius.millionths() * 256 / 1_000_000) as u32;
        }
        let profiles = &geography.base.profile_names;
        let profile = |name: &str| profiles.resolve("profile", name, 0..name.len());
        if let Some(index) = def.get("profile").and_then(|def| report.read(def, profile)) {
            self.profile = ProfileId::from_index(index as usize);
        }
        self.solid = def.get("solid").and_then(Def::bool).unwrap_or(self.solid);
        self.hosted = def.get("moved_by").map_or(self.hosted, |by| by.text() == Some("host"));
        let span = def.get("solid").map_or(def.span, |solid| solid.span);
        if self.solid && self.hosted {
            report.error(span, "the host's physics keeps its bodies apart; they cannot be `solid`");
        } else if self.solid && geography.base.profiles[self.profile.index()].smooth {
            report
                .error(span, "a `solid` body goes cell by cell, so its profile cannot be `smooth`");
        }
        self
    }

    /// Its movement profile.
    pub fn profile(&self) -> ProfileId {
        self.profile
    }
}
