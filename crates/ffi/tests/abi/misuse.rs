//! Wrong calls are errors, and change nothing.

use std::{ffi::c_void, ptr::null};

use crate::*;

#[test]
fn each_wrong_argument_has_its_result_and_its_reason() {
    let world = Owned::new(YARD);
    let (w, ada, zoe, gold) = (world.0, world.find(c"Ada"), world.find(c"Zoë"), c"gold".as_ptr());
    ok(unsafe { folk_despawn(w, zoe) });
    let (before, here) = (world.hash(), world.place(c"yard 1,1"));
    let (mut number, mut id, nan) = (0.0, 0, FolkVec2 { x: f32::NAN, y: 0.0 });
    let far = FolkArea {
        map: here.map,
        min: FolkCell { x: i32::MIN, y: i32::MIN },
        max: FolkCell { x: i32::MAX, y: i32::MAX },
    };
    unsafe {
        refused(folk_step(null_mut()), FolkNull, "`world`");
        refused(folk_find(w, null(), &raw mut id), FolkNull, "`name`");
        refused(folk_find(w, c"Ada".as_ptr(), null_mut()), FolkNull, "`out`");
        refused(folk_characters(w, null_mut(), 9, null_mut()), FolkNull, "`out`");
        refused(folk_spawn(w, null(), null_mut()), FolkNull, "`def`");
        refused(folk_spawn(w, &default(folk_init_spawn_def), null_mut()), FolkNull, "`kind`");
        refused(folk_spawn(w, &std::mem::zeroed(), null_mut()), FolkInvalid, "too small");
        refused(
            folk_spawn(w, &FolkSpawnDef { size: 999, ..default(folk_init_spawn_def) }, null_mut()),
            FolkInvalid,
            "newer",
        );
        refused(folk_find(w, c"Zo\xeb".as_ptr(), &raw mut id), FolkInvalid, "not UTF-8");
        refused(folk_find(w, c"Adda".as_ptr(), &raw mut id), FolkInvalid, "Ada");
        for id in [0, 7, zoe, u64::MAX] {
            refused(folk_bin(w, id, gold, &raw mut number), FolkGone, "");
        }
        refused(folk_set_bin(w, ada, gold, f64::NAN), FolkInvalid, "NaN");
        refused(folk_set_bin(w, ada, gold, 99.0), FolkFailed, "range");
        refused(folk_advance(w, f64::INFINITY), FolkInvalid, "`seconds`");
        refused(folk_steer(w, ada, nan), FolkInvalid, "not finite");
        refused(
            folk_teleport(w, ada, FolkPlace { position: nan, ..here }),
            FolkInvalid,
            "not finite",
        );
        refused(
            folk_teleport(w, ada, FolkPlace { map: u32::MAX, ..here }),
            FolkInvalid,
            "no such map",
        );
        refused(folk_teleport(w, ada, FolkPlace { map: 0, ..here }), FolkInvalid, "zero");
        refused(folk_set_tiles(w, far, c"wall".as_ptr()), FolkInvalid, "");
        refused(folk_report_positions(w, &ada, &here.position, usize::MAX), FolkInvalid, "long");
        refused(folk_set_body(w, ada, c"speed = ".as_ptr()), FolkInvalid, "TOML");
        refused(folk_order(w, ada, c"['go to".as_ptr(), null_mut()), FolkInvalid, "TOML");
        refused(folk_apply(w, c"{\"Fly\": 1}".as_ptr(), null_mut()), FolkInvalid, "Fly");
        refused(folk_console(w, c"fly".as_ptr(), null_mut()), FolkInvalid, "unknown command");
        refused(folk_restore(w, [1, 2, 3].as_ptr(), 3, null_mut()), FolkBadSave, "save");
        for kind in [-1, 63, i32::MAX] {
            let def = FolkFilterDef {
                kinds: &raw const kind,
                kind_count: 1,
                ..default(folk_init_filter_def)
            };
            refused(folk_set_event_filter(w, &raw const def), FolkInvalid, "not a kind");
        }
    }
    assert_eq!(world.hash(), before);
}

#[test]
fn a_short_array_is_never_overrun_and_learns_its_length() {
    let world = Owned::new(YARD);
    let (w, zoe, mut count) = (world.0, world.find(c"Zoë"), 0);
    unsafe {
        let mut name = [7; 6];
        refused(
            folk_label(w, zoe, name.as_mut_ptr(), 4, &raw mut count),
            FolkShortBuffer,
            "4 of 5",
        );
        assert_eq!((name, count), ([7; 6], 4));
        ok(folk_label(w, zoe, name.as_mut_ptr(), 5, null_mut()));
        assert_eq!((string(name.as_ptr()), name[5]), ("Zoë".into(), 7));
        let mut bodies: [FolkBody; 2] = std::mem::zeroed();
        refused(
            folk_bodies(w, 0, bodies.as_mut_ptr(), 1, &raw mut count),
            FolkShortBuffer,
            "1 of 2",
        );
        assert_eq!((bodies[1].id, count), (0, 2));
    }
}

#[test]
fn a_broken_world_gives_its_file_and_line() {
    refused(
        Owned::with(&YARD.replace("speed", "sped"), |_| {}).err().unwrap(),
        FolkBadWorld,
        "world.toml:5",
    );
    refused(
        Owned::with(YARD, |def| def.file_count = 0).err().unwrap(),
        FolkInvalid,
        "`folder` or `files`",
    );
    let mut world = ptr::dangling_mut();
    refused(
        unsafe { folk_load_world(c"no/such".as_ptr(), &raw mut world) },
        FolkBadWorld,
        "no/such",
    );
    assert!(world.is_null());
    ok(unsafe { folk_destroy_world(world) });
}

#[test]
fn a_call_from_inside_another_is_refused() {
    unsafe extern "C" fn meddle(world: *mut c_void, _: *const f64) -> f64 {
        let results = unsafe { [folk_step(*world.cast()), folk_destroy_world(*world.cast())] };
        f64::from(results == [FolkBusy; 2])
    }
    let slot = std::cell::Cell::new(null_mut::<FolkWorld>());
    let function = FolkFunction {
        name: c"meddle".as_ptr(),
        callback: Some(meddle),
        user: slot.as_ptr().cast(),
        argument_count: 1,
        reserved: [0; 4],
    };
    let world =
        Owned::with(YARD, |def| (def.functions, def.function_count) = (&function, 1)).unwrap();
    slot.set(world.0);
    assert_eq!(get(|out| unsafe { folk_evaluate(world.0, 0, 0, c"meddle(1)".as_ptr(), out) }), 1.0);
}
