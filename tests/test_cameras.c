/* Every cage under cameras near, far, grazing and inside. */
#include "cage_files.h"
#include "rig.h"

static void holds_under_every_camera(void **state) {
    host_cage cage = load_cage(*state);
    const float size = cage_diagonal(&cage);
    const point centre = centre_of_bounds(cage_bounds(&cage));
    /* Along an edge of the first face, from just beside its start. */
    const point start = cage.points.items[cage.face_vertices.items[0]];
    const point along = point_difference(cage.points.items[cage.face_vertices.items[1]], start);
    const point askew = {0.48f, 0.36f, 0.8f}, beside = point_sum(start, 0.002f * size, askew);
    const point shots[][2] = {
        {point_sum(centre, 0.5f * size, askew), centre},
        {point_sum(centre, 40 * size, askew), centre},
        {beside, point_sum(point_sum(beside, 1, along), -0.001f * size, askew)},
        {centre, point_sum(centre, size, askew)}};
    rig tested = open_rig(), reference = open_rig_on(CLUSTESS_BACKEND_CPU);
    const bool is_compared = backend_under_test != CLUSTESS_BACKEND_CPU;
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 1500000;
    place_cage(&tested, &cage);
    use_budget(&tested, &budget);
    if (is_compared) {
        place_cage(&reference, &cage);
        use_budget(&reference, &budget);
    }
    for (size_t i = 0; i < COUNT_OF(shots); i++) {
        clustess_camera camera = camera_at(shots[i][0], shots[i][1]);
        camera.near_distance = 1e-3f * size;
        const clustess_view view = view_of(&camera, 640, 360);
        clustess_dicing dicing = screen_dicing(&view, 2);
        dicing.visibility |= i % 2 ? 0 : CLUSTESS_HIDE_BACK_FACING;
        run_frame(&tested, &dicing);
        assert_watertight(&tested);
        assert_on_limit_surface(&tested);
        if (is_compared)
            ASSERT_CHECK(check_same_frame(&tested.frame, run_frame(&reference, &dicing),
                                          2e-6f * size, &last_error));
    }
    close_rig(&tested);
    close_rig(&reference);
    release_cage(&cage);
}

int run_suite(void) {
    return run_on_files("cameras", cage_files, COUNT_OF(cage_files), holds_under_every_camera);
}
