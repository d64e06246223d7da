/* Runs a world for five minutes, prints what is said, and checks a save.
 *
 *   cc -std=c99 main.c $(pkg-config --cflags --libs townsfolk) -o folk && ./folk worlds/town
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <townsfolk.h>

/* Every call returns a result, and a refused one has a reason. */
static void check(FolkResult result) {
    if (result != FOLK_OK) {
        fprintf(stderr, "%s\n", folk_last_error());
        exit(1);
    }
}

static void show_events(FolkWorld *world) {
    const FolkEvent *events;
    size_t count;
    check(folk_events(world, &events, &count));
    for (size_t i = 0; i < count; i++) {
        char name[256];
        if (events[i].kind == FOLK_EVENT_SAY &&
            folk_label(world, events[i].who, name, sizeof name, NULL) == FOLK_OK) {
            printf("%s: %s\n", name, events[i].text);
        }
    }
}

int main(int argc, char **argv) {
    check(folk_check_version(FOLK_VERSION));
    FolkWorldDef def = folk_default_world_def();
    def.folder = argc > 1 ? argv[1] : "worlds/town";
    def.threads = 1;
    FolkWorld *world;
    check(folk_create_world(&def, &world));

    /* The library writes into your arrays, and says how many items there are. */
    enum { MOST = 4096 };
    static FolkId ids[MOST];
    static FolkVec2 positions[MOST];
    size_t count;
    check(folk_characters(world, ids, MOST, &count));
    check(folk_order(world, ids[0], "['say Hello from the host', 'wander 4']", NULL));

    /* A frame is three calls, however many characters there are. A game would let real time pass,
     * with folk_advance. */
    for (int frame = 0; frame < 9000; frame++) {
        check(folk_step(world));
        show_events(world);
        check(folk_positions(world, positions, MOST, &count));
    }

    /* An id whose thing is gone gives FOLK_GONE, and never names another. */
    FolkWhy why;
    if (folk_why(world, ids[0], &why) == FOLK_OK) {
        printf("At %.1f, %.1f: %s\n", positions[0].x, positions[0].y, why.text);
    }

    /* Without an array, a call says how long one has to be. */
    size_t size;
    folk_save(world, NULL, 0, &size);
    uint8_t *save = malloc(size);
    check(folk_save(world, save, size, NULL));
    check(folk_skip(world, "1h"));
    check(folk_restore(world, save, size, NULL));
    free(save);

    uint64_t hash;
    check(folk_hash(world, &hash));
    printf("hash %016" PRIx64 "\n", hash);
    check(folk_destroy_world(world));
    return 0;
}
