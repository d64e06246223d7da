//! The economy's part of a world file.

use townsfolk_lang::{Field, Shape};
use townsfolk_store::{Layer, Store};

const COUNT: Shape = Shape::Integer(1, 1_000_000);
const TARGETS: Shape = Shape::Several(&Shape::Text);
const RADIUS: Field = Field::optional(
    "radius",
    Shape::Integer(0, Layer::WIDEST as i128),
    "A layer is read and written over the cells this near. Default 0.",
);
const EVERY: Field = Field::optional("every", Shape::Text, "It has one turn in each such period.");
const WHEN: Field = Field::optional("when", Shape::Text, "What must hold.");
const THEN: Field =
    Field::optional("then", Shape::Text, "Its effects, applied whole or not at all.");

const RULE: Shape = Shape::Shared(
    "rule",
    &Shape::Record(&[&[
        EVERY,
        Field::optional(
            "on",
            Shape::Word(&["created", "destroyed"]),
            "It runs once, at this moment.",
        ),
        WHEN,
        THEN,
        Field::optional(
            "times",
            Shape::Several(&COUNT),
            "How often it applies at once: a number, or [least, most].",
        ),
        RADIUS,
        Field::optional("cells", COUNT, "For a zone or a layer, how many random cells it tries."),
        Field::optional("event", Shape::Text, "The name of the signal that it sends the host."),
        Field::optional("noise", Shape::Number, "How many cells away characters hear it."),
        Field::optional("else", Shape::Text, "The rule to try if this one fails."),
        Field::optional(
            "with",
            TARGETS,
            "Its `target`: a kind or tag with any `where`, a name, or a link.",
        ),
        Field::optional(
            "within",
            Shape::Integer(0, 1_000_000),
            "How many cells away its target or lot can be.",
        ),
        Field::optional(
            "pick",
            Shape::Word(&["fair", "nearest", "random", "each"]),
            "Which of several targets. Default \"fair\".",
        ),
        Field::optional("create", Shape::Text, "The kind of unit or character that it makes."),
        Field::optional(
            "become",
            Shape::Text,
            "The kind that its unit, or a zone's target, turns into.",
        ),
        Field::optional("destroy", Shape::Text, "The thing that it removes, such as \"self\"."),
        Field::optional("send", Shape::Text, "The kind of carrier that it sends."),
        Field::optional(
            "to",
            TARGETS,
            "The carrier's destination, as for `with`. Later ones are alternatives.",
        ),
        Field::optional("carry", Shape::Named(&Shape::Number), "What the carrier takes there."),
        Field::optional("fetch", Shape::Named(&Shape::Number), "What the carrier brings back."),
        Field::optional("arrive", Shape::Text, "Effects on arrival, with the carrier as `self`."),
        Field::optional("stay", Shape::Text, "How long the carrier stays before it comes back."),
        Field::optional(
            "returns",
            Shape::Bool,
            "Whether the carrier comes back with nothing to fetch.",
        ),
        Field::optional(
            "fallback",
            TARGETS,
            "Where a load goes that cannot be delivered. Default its sender.",
        ),
    ]]),
);
const RULES: Field =
    Field::optional("rules", Shape::Named(&RULE), "Rules that run by themselves, by name.");

const LAYER: Shape = Shape::Record(&[&[
    Field::required("map", Shape::Text, "The map whose cells it covers."),
    Field::optional("start", Shape::Number, "The starting amount of each cell. Default 0."),
    Field::optional("min", Shape::Number, "The least amount of a cell. Default 0."),
    Field::optional("max", Shape::Number, "The greatest amount of a cell. Default 50000000."),
    Field::optional("clamp", Shape::Bool, "Effects stop at the range instead of failing."),
    Field::optional(
        "fill",
        Shape::Named(&Shape::Number),
        "Other starting amounts, by area or hotspot.",
    ),
    Field::optional("every", Shape::Text, "How often it diffuses and drifts."),
    Field::optional(
        "diffuse",
        Shape::Number,
        "The share, 0 to 1, that a cell gives its neighbours.",
    ),
    Field::optional(
        "wind",
        Shape::List(&Shape::Either(&[Shape::Number, Shape::Text])),
        "The shares, -1 to 1, that move one cell right and down: two numbers or expressions.",
    ),
    RULES,
]]);

const ZONE: Shape = Shape::Record(&[&[
    Field::optional("at", TARGETS, "The areas or hotspots that are painted with it at the start."),
    RULES,
]]);

/// The keys of a world file that the economy reads.
pub const ECONOMY_FIELDS: &[Field] = &[
    Field::optional(
        "resources",
        Shape::Several(&Shape::Text),
        "The bins and layers that the ledger follows.",
    ),
    Field::optional("layers", Shape::Named(&LAYER), "A bin for each cell of a map, by name."),
    Field::optional(
        "zones",
        Shape::Named(&ZONE),
        "Painted regions whose rules build on them, by name.",
    ),
    RULES,
    Field::optional(
        "most_carriers",
        Shape::Integer(0, Store::MOST_THINGS as i128),
        "The most carriers at once. If it is stated, memory for them is set aside. Default 1000000.",
    ),
];

/// The keys of a kind that the economy reads.
pub const UNIT_FIELDS: &[Field] = &[
    RULES,
    Field::optional("footprint", Shape::Text, "The cells that a unit covers, such as \"2x3\"."),
    Field::optional("build_cost", Shape::Text, "The effects of the player's building one."),
    Field::optional("build_when", Shape::Text, "What must hold of a lot, which is `self`."),
    Field::optional(
        "occupancy",
        Shape::Text,
        "The bin that counts the characters who claim the unit.",
    ),
    Field::optional(
        "counts",
        Shape::Named(&Shape::Text),
        "Bins that count the links to the unit, each with its link. The bin's `max` limits them.",
    ),
    Field::optional("carrier", Shape::Bool, "Whether its things are carriers, which rules send."),
    Field::optional("travels_on", Shape::Text, "The network that a carrier keeps to."),
    Field::optional(
        "reach",
        Shape::Integer(0, 64),
        "How far from a network a carrier serves a unit. Default 2.",
    ),
    Field::optional(
        "along",
        Shape::Record(&[&[EVERY, WHEN, THEN, RADIUS]]),
        "What a carrier does to the cells that it passes.",
    ),
];
