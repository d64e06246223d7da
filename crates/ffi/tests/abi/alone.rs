//! Routes and plans, with no world.

use std::ptr::null;

use crate::*;

#[test]
fn a_grid_is_routed_over_and_edited() {
    let (open, cell) = ([1, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1], |x, y| FolkCell { x, y });
    unsafe {
        let grid = get(|out| folk_create_grid(4, 3, open.as_ptr(), out));
        let route = |to, out, room, count| {
            folk_grid_route(grid, cell(0, 0), to, out, room, count, null_mut())
        };
        assert_eq!(
            all(|out, room, count| route(cell(0, 2), out, room, count)),
            [cell(3, 0), cell(3, 2), cell(0, 2)]
        );
        ok(folk_grid_set(grid, cell(3, 1), 0));
        refused(route(cell(0, 2), null_mut(), 0, null_mut()), FolkFailed, "");
        refused(route(cell(i32::MAX, -1), null_mut(), 0, null_mut()), FolkInvalid, "off the grid");
        refused(folk_grid_set(grid, cell(4, 0), 1), FolkInvalid, "");
        ok(folk_destroy_grid(grid));
        refused(
            folk_create_grid(u32::MAX, 2, open.as_ptr(), &mut null_mut()),
            FolkInvalid,
            "at most",
        );
    }
}

#[test]
fn a_plan_is_found_or_its_lack_is_explained() {
    let bins =
        [c"wood", c"gold", c"ore"].map(|name| FolkAmount { name: name.as_ptr(), amount: 0.0 });
    let ada = FolkPlanThing {
        name: c"Ada".as_ptr(),
        kind: null(),
        bins: bins.as_ptr(),
        bin_count: 3,
        reserved: [0; 4],
    };
    let rules = [(c"chop", c"self.wood += 1"), (c"sell", c"self.wood -= 2; self.gold += 1")];
    let rules = rules.map(|(name, then)| FolkPlanRule {
        name: name.as_ptr(),
        when: null(),
        then: then.as_ptr(),
        cost: null(),
        target: null(),
        reserved: [0; 4],
    });
    let mut def = FolkPlanDef {
        things: &raw const ada,
        thing_count: 1,
        rules: rules.as_ptr(),
        rule_count: 2,
        ..default(folk_init_plan_def)
    };
    def.goal = c"self.gold >= 1".as_ptr();
    let mut plan = get(|out| unsafe { folk_plan(&raw const def, out) });
    assert_eq!(
        items(plan.steps, plan.step_count).into_iter().map(string).collect::<String>(),
        "(chop)(chop)(sell)"
    );
    assert_eq!((plan.cost, plan.optimal), (3.0, 1));
    def.goal = c"self.ore >= 1".as_ptr();
    refused(unsafe { folk_plan(&raw const def, &raw mut plan) }, FolkFailed, "no plan");

    def.pddl_domain =
        c"(define (domain d) (:predicates (lit)) (:action light :parameters () :effect (lit)))"
            .as_ptr();
    def.pddl_problem = c"(define (problem p) (:domain d) (:init) (:goal (lit)))".as_ptr();
    assert_eq!(get(|out| unsafe { folk_plan(&raw const def, out) }).step_count, 1);
}
