use townsfolk::{Id, World};

/// Red, green, blue and opacity, from the high byte down.
pub type Colour = u32;

/// The ground of a picture.
pub const PAPER: Colour = 0xfbf9_f4ff;
/// Text on paper.
pub const INK: Colour = 0x2b2f_3aff;
/// Doors.
pub const DOOR: Colour = 0x1f7a_8cff;
/// What keeps text on a map legible.
pub const HALO: Colour = 0xffff_ffd8;
pub(crate) const FLOOR: Colour = 0xece5_d5ff;
pub(crate) const SKY: Colour = 0xdfec_f5ff;
pub(crate) const WOOD: Colour = 0x9a6b_3fff;
pub(crate) const PATH: Colour = 0xd9c7_a0ff;
pub(crate) const HOTSPOT: Colour = 0xf2b7_0526;
pub(crate) const CROWD: Colour = 0xd134_4bc0;
pub(crate) const ZONES: [Colour; 4] = [0x0aa5_c950, 0xe03a_9c48, 0xf08c_0050, 0x3fa3_4d58];
pub(crate) const CARRIERS: [Colour; 4] = [0x1111_11ff, 0xf08c_00ff, 0x0aa5_c9ff, 0xe03a_9cff];

/// The colour of a tile or terrain. The usual names look like what they mean.
pub fn tile_colour(name: &str) -> Colour {
    const OTHERS: [Colour; 4] = [PATH, 0xcdc3_dcff, 0xe3c0_b4ff, 0xbfd6_cfff];
    match &*name.to_lowercase().replace([' ', '-'], "_") {
        "floor" => FLOOR,
        "wall" => 0x565d_6eff,
        "ladder" | "platform" | "bridge" => WOOD,
        "deep_water" | "sea" => 0x79ac_d6ff,
        "water" | "lake" => 0x9cc7_e6ff,
        "river" => 0x6aa9_e0ff,
        "sand" | "beach" => 0xf1e4_b3ff,
        "grass" => 0xc5dc_a8ff,
        "forest" | "trees" => 0x7fb0_79ff,
        "desert" => 0xe8cd_8cff,
        "marsh" | "swamp" => 0x8fbb_a8ff,
        "tundra" | "ice" => 0xd7e0_d6ff,
        "mountain" | "rock" => 0xa59b_8fff,
        "snow" => 0xf6f6_f4ff,
        "road" => 0xc9a0_6aff,
        "town" => 0xdc95_76ff,
        "lava" => 0xe86a_3aff,
        "gate" => DOOR,
        name => OTHERS[name.bytes().map(usize::from).sum::<usize>() % OTHERS.len()],
    }
}

/// The colour of a character and of its trail.
pub fn person_colour(id: Id) -> Colour {
    const PEOPLE: [Colour; 6] =
        [0xd134_4bff, 0x2563_c9ff, 0x1d8a_4aff, 0x8b3f_c4ff, 0xd96a_0bff, 0xc22e_91ff];
    PEOPLE[id.index() % PEOPLE.len()]
}

/// The colour of the layer with a number. Water is blue and woods are green.
pub fn layer_colour(world: &World, number: usize) -> Colour {
    const OTHERS: [Colour; 4] = [0xd96a_0bff, 0x7b2f_b4ff, 0xc22e_91ff, 0x0b8f_9cff];
    match world.layers().get(number).map(|layer| layer.name().to_lowercase()).as_deref() {
        Some("water") => 0x2563_c9ff,
        Some("forest" | "lumber" | "trees" | "wood") => 0x1d8a_4aff,
        _ => OTHERS[number % OTHERS.len()],
    }
}

pub(crate) fn with_opacity(colour: Colour, opacity: u8) -> Colour {
    colour & !0xff | u32::from(opacity)
}
