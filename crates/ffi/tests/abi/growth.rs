//! What lets a program that was built with an earlier header use a later library.

use crate::*;

#[test]
fn the_library_serves_headers_up_to_its_own_minor_version() {
    let own = folk_version();
    [own, own + 1, own - (1 << 8)].into_iter().for_each(|header| ok(folk_check_version(header)));
    for header in [own + (1 << 8), own + (1 << 16)] {
        refused(folk_check_version(header), FolkInvalid, "the header is of townsfolk");
    }
}

#[test]
fn a_verb_whose_spare_room_is_not_zero_is_refused() {
    let verb = FolkVerb { name: c"cast".as_ptr(), waits: 0, reserved: [0, 0, 0, 1] };
    let world = Owned::with(YARD, |def| (def.verbs, def.verb_count) = (&raw const verb, 1));
    refused(world.err().unwrap(), FolkInvalid, "`reserved` is not zero in `verbs`");
}

/// A size that is too small by one shows that the definition does not end in padding.
#[test]
#[cfg(target_pointer_width = "64")]
fn each_definition_is_taken_from_its_released_size_on() {
    fn check<T>(init: unsafe extern "C" fn(*mut T, usize) -> FolkResult, released: usize) {
        let mut def = default(init);
        ok(unsafe { init(&raw mut def, released) });
        refused(unsafe { init(&raw mut def, released - 1) }, FolkInvalid, "too small");
    }
    check(folk_init_world_def, 96);
    check(folk_init_spawn_def, 72);
    check(folk_init_order_def, 32);
    check(folk_init_filter_def, 56);
    check(folk_init_plan_def, 80);
    check(folk_init_job_def, 64);
    check(folk_init_encounter_def, 40);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn every_other_struct_keeps_its_released_size() {
    macro_rules! sizes {
        ($($name:ident $size:literal)*) => {
            $(assert_eq!(size_of::<$name>(), $size, stringify!($name));)*
        };
    }
    sizes! {
        FolkAccount 88  FolkAdvice 88  FolkAmount 16  FolkArea 20  FolkBelief 104
    FolkBody 80  FolkBranch 40  FolkCarrier 72  FolkCell 8  FolkDeal 80
    FolkDoor 72  FolkEvent 152  FolkFile 24  FolkFunction 64  FolkGoal 72
    FolkGoalStep 72  FolkHeading 64  FolkInteraction 72  FolkJob 104  FolkLink 32
    FolkMapInfo 88  FolkOrderWhy 64  FolkPair 16  FolkPlace 12  FolkPlan 64
    FolkPlanRule 72  FolkPlanThing 64  FolkPrompt 112  FolkQuest 80  FolkReach 16
    FolkScriptInfo 80  FolkSkirmish 112  FolkStack 64  FolkStageCost 32  FolkTime 40
    FolkTopic 56  FolkTopicLink 40  FolkTribe 136  FolkVec2 8  FolkVerb 48
    FolkWhy 104  FolkLaunch 16
    }
}
