/* Every cage at uniform rates: watertight, on the limit surface, and the same on both back ends. */
#include "cage_files.h"
#include "rig.h"

static void assert_rate_everywhere(const host_frame *frame, uint32_t rate) {
    const uint32_t even = rate + rate % 2;
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const uint32_t found = finest_rate(&frame->tiles[i]);
        ASSERT_BETWEEN(found, frame->tiles[i].flags & CLUSTESS_TILE_SUBFACE ? even : rate, even);
    }
}

static void holds_at_every_rate(void **state) {
    static const struct {
        uint32_t rate;
        size_t most_faces;
    } runs[] = {{1, SIZE_MAX},  {2, SIZE_MAX}, {3, SIZE_MAX}, {5, SIZE_MAX},
                {6, 2000},      {7, SIZE_MAX}, {8, SIZE_MAX}, {9, 2000},
                {16, SIZE_MAX}, {100, 100},    {1000, 6}};
    host_cage cage = load_cage(*state);
    rig tested = open_rig(), reference = open_rig_on(CLUSTESS_BACKEND_CPU);
    const bool is_compared = backend_under_test != CLUSTESS_BACKEND_CPU;
    place_cage(&tested, &cage);
    if (is_compared)
        place_cage(&reference, &cage);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        if (cage.face_sizes.count > runs[i].most_faces)
            continue;
        const clustess_dicing dicing = uniform_dicing(runs[i].rate);
        assert_rate_everywhere(run_full_frame(&tested, &dicing), runs[i].rate);
        assert_watertight(&tested);
        assert_on_limit_surface(&tested);
        if (is_compared)
            ASSERT_CHECK(check_same_frame(&tested.frame, run_full_frame(&reference, &dicing),
                                          2e-6f * cage_diagonal(&cage), &last_error));
    }
    close_rig(&tested);
    close_rig(&reference);
    release_cage(&cage);
}

int run_suite(void) {
    return run_on_files("uniform rates", cage_files, COUNT_OF(cage_files), holds_at_every_rate);
}
