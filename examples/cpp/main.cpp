// A game with its own physics and its own verb. The library decides where the smith goes and when
// she hammers; the game moves her, and says when the hammering is over.
//
//   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/smithy
#include <townsfolk.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

constexpr std::string_view WORLD = R"(
maps.forge.rows = """
....#.....
....#.....
..........
"""
hotspots.anvil = "forge 8,0"

[kinds.smith]
speed = 3
moved_by = "host"
bins = { swords = 0 }

[[spawn]]
name = "Edda"
kind = "smith"
at = "forge 1,0"
)";

void check(FolkResult result) {
    if (result != FOLK_OK) throw std::runtime_error(folk_last_error());
}

// The world comes from memory, as it would from a game's packed assets.
auto make_world() {
    FolkFile file{"world.toml", reinterpret_cast<const uint8_t *>(WORLD.data()), WORLD.size()};
    FolkVerb hammer{};
    hammer.name = "hammer", hammer.waits = true;
    FolkWorldDef def = folk_default_world_def();
    def.files = &file, def.file_count = 1;
    def.verbs = &hammer, def.verb_count = 1;
    FolkWorld *world;
    check(folk_create_world(&def, &world));
    return std::unique_ptr<FolkWorld, decltype(&folk_destroy_world)>(world, folk_destroy_world);
}

// A body with inertia: it takes a moment to come round to where it is told to head.
struct Physics {
    FolkVec2 velocity{0, 0};

    FolkVec2 move(const FolkHeading &heading, float seconds) {
        velocity.x += (heading.direction.x * heading.speed - velocity.x) * 12 * seconds;
        velocity.y += (heading.direction.y * heading.speed - velocity.y) * 12 * seconds;
        return {heading.position.x + velocity.x * seconds, heading.position.y + velocity.y * seconds};
    }
};

int main() {
    check(folk_check_version(FOLK_VERSION));
    auto owner = make_world();
    FolkWorld *world = owner.get();
    FolkId edda;
    check(folk_find(world, "Edda", &edda));
    check(folk_order(world, edda, "['go to anvil', 'hammer 20', 'apply self.swords += 1']", nullptr));

    Physics physics;
    uint64_t ticket = 0;
    int blows_left = 0;
    for (int frame = 0; frame < 300; frame++) {
        check(folk_step(world));

        FolkHeading heading;
        check(folk_headings(world, &heading, 1, nullptr));
        FolkVec2 position = physics.move(heading, 1.0f / 30);
        check(folk_report_positions(world, &edda, &position, 1));

        const FolkEvent *events;
        size_t count;
        check(folk_events(world, &events, &count));
        for (const FolkEvent *event = events; event != events + count; event++) {
            if (event->kind == FOLK_EVENT_VERB) {
                std::cout << "Edda begins to " << event->name << " at x = " << position.x << "\n";
                ticket = event->number, blows_left = std::stoi(event->text);
            } else if (event->kind == FOLK_EVENT_VERB_STOPPED) {
                blows_left = 0;
            }
        }
        if (blows_left > 0 && --blows_left == 0) check(folk_finish_verb(world, edda, ticket, nullptr));
    }

    double swords;
    check(folk_bin(world, edda, "swords", &swords));
    std::cout << "Swords made: " << swords << "\n";
}
