/* CLUSTESS_CAGE_FIT_FILTER, on planes whose heights can be read off their z. */
#include "rig.h"

typedef float painter(float u, float v);

typedef struct painted_plane {
    painter *paint;
    uint32_t width, height, udim_tiles;
    int32_t side;          /* in quads */
    float uv_size, length; /* it is centred on the map. The second stretches x */
    clustess_scheme scheme;
    uint32_t flags;
} painted_plane;

static void displace_by_painter(rig *self, const painted_plane *plane) {
    const size_t tiles = plane->udim_tiles ? plane->udim_tiles : 1,
                 size = (size_t)plane->width * plane->height;
    float *texels = allocate_zeroed(tiles * size, sizeof *texels);
    clustess_image images[2];
    for (size_t i = 0; i < tiles * size; i++) {
        const size_t tile = i / size, row = i % size / plane->width;
        texels[i] =
            plane->paint((float)tile + ((float)(i % plane->width) + 0.5f) / (float)plane->width,
                         1 - ((float)row + 0.5f) / (float)plane->height);
        images[tile] = float_image(texels + tile * size, plane->width, plane->height, 1);
        images[tile].udim = plane->udim_tiles ? 1001 + (uint32_t)tile : 0;
    }
    displace(self, 0, images, tiles, scalar_displacement(1));
    free(texels);
}

/* The frame has UVs, and is the same on the CPU. Release it. */
static host_frame dice_plane(const painted_plane *plane, clustess_dicing dicing) {
    host_cage cage = make_plane(plane->side, 1);
    project_uvs(&cage, plane->uv_size / 2, 0.5f);
    for (size_t i = 0; i < cage.points.count; i++) {
        cage.points.items[i].x *= plane->length;
        cage.uv_sets.items->values.items[2 * i] *= plane->udim_tiles ? (float)plane->udim_tiles : 1;
    }
    cage.uv_interpolation = CLUSTESS_UV_LINEAR_ALL;
    if (plane->scheme != CLUSTESS_SCHEME_CATMULL_CLARK)
        fan_into_triangles(&cage, plane->scheme);
    cage.flags = plane->flags | CLUSTESS_CAGE_SKIP_BAD_PARTS;
    dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
    rig rigs[] = {open_rig(), open_rig_on(CLUSTESS_BACKEND_CPU)};
    for (size_t i = 0; i < (backend_under_test == CLUSTESS_BACKEND_CPU ? 1 : 2); i++) {
        rigs[i].extra_outputs = CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_NORMALS;
        place_cage(&rigs[i], &cage);
        displace_by_painter(&rigs[i], plane);
        ASSERT_CHECK(
            check_same_bytes(run_full_frame(&rigs[i], &dicing), &rigs->frame, &last_error));
    }
    const host_frame frame = rigs->frame;
    rigs->frame = (host_frame){0};
    close_rig(&rigs[0]);
    close_rig(&rigs[1]);
    release_cage(&cage);
    return frame;
}

/* From what `expected` paints, over the vertices at least `margin` from the map's edges in v. */
static float worst_error(const painted_plane *plane, clustess_dicing dicing, painter *expected,
                         float margin) {
    host_frame frame = dice_plane(plane, dicing);
    float worst = 0;
    for (size_t i = 0; i < frame.counts.used.vertices; i++) {
        const float *uv = frame.uvs[0] + 2 * i;
        if (fminf(uv[1], 1 - uv[1]) >= margin &&
            fminf(uv[0], 1 - uv[0] + (float)plane->udim_tiles) >= margin)
            worst = fmaxf(worst, fabsf(frame.vertices[i].z - expected(uv[0], uv[1])));
    }
    release_frame(&frame);
    return worst;
}

static float ridge(float u, float v) {
    (void)u;
    return powf(sinf(3.14159265f * v), 2);
}

static float three_ridges(float u, float v) {
    return 0.5f * ridge(u, 3 * v);
}

TEST(relief_across_a_long_step_is_kept) {
    for (uint32_t variant = 0; variant < 8; variant++) {
        painted_plane plank = {ridge,
                               1024,
                               32,
                               0,
                               variant < 4 ? 1 : 2,
                               1,
                               32,
                               (clustess_scheme)(variant % 4),
                               CLUSTESS_CAGE_FIT_FILTER};
        const clustess_dicing dicing = variant < 4 ? uniform_dicing(16) : nested(uniform_dicing(8));
        ASSERT_AT_MOST(worst_error(&plank, dicing, ridge, 0), 0.03);
        plank.flags = 0;
        ASSERT_AT_LEAST(worst_error(&plank, dicing, ridge, 0), 0.4);
    }
}

/* With stripes that have a little under two periods to a step of the grid. */
static float striped_ridges(float u, float v) {
    return three_ridges(u, v) + 0.25f * cosf(6.2831853f * 120 * u);
}

TEST(detail_along_a_long_step_is_still_averaged) {
    const painted_plane plank = {
        striped_ridges,          1024, 128, 0, 1, 1, 8, CLUSTESS_SCHEME_CATMULL_CLARK,
        CLUSTESS_CAGE_FIT_FILTER};
    /* A box of one step leaves 0.016 of them. Nearer the island's border, the filter narrows. */
    ASSERT_AT_MOST(worst_error(&plank, uniform_dicing(64), three_ridges, 0.25f), 0.021);
}

/* The island spans 0.3 to 0.7, and has one texel of padding. */
static float island(float u, float v) {
    return fmaxf(fabsf(u - 0.5f), fabsf(v - 0.5f)) < 0.2f + 1.5f / 256 ? 0.5f : 0;
}

static float half(float u, float v) {
    (void)u, (void)v;
    return 0.5f;
}

TEST(nothing_comes_from_outside_an_island) {
    for (uint32_t variant = 0; variant < 48; variant++) {
        painted_plane plane = {island,
                               256,
                               variant % 5 ? 256 : 1024,
                               0,
                               1 + 3 * (int32_t)(variant / 16),
                               0.4f,
                               variant % 7 ? 1 : 6,
                               (clustess_scheme)(variant % 4),
                               CLUSTESS_CAGE_FIT_FILTER};
        const uint32_t rate = 1 + variant / 4 % 4 * (variant / 4 % 4);
        const clustess_dicing dicing = variant % 3
                                           ? world_dicing(2 / (float)rate / (float)plane.side)
                                           : nested(uniform_dicing(rate));
        ASSERT_AT_MOST(worst_error(&plane, dicing, half, 0), 1e-6);
        plane.flags = 0;
        if (variant < 8)
            ASSERT_AT_LEAST(worst_error(&plane, dicing, half, 0), 0.05);
    }
}

static float ramp(float u, float v) {
    return 0.4f * u + 0.2f * v;
}

TEST(a_ramp_stays_one_across_udim_tiles_and_up_to_its_edges) {
    for (int32_t side = 1; side <= 3; side++) {
        painted_plane plane = {
            ramp, 256, 256, 2, side, 1, 2, CLUSTESS_SCHEME_CATMULL_CLARK, CLUSTESS_CAGE_FIT_FILTER};
        ASSERT_AT_MOST(worst_error(&plane, uniform_dicing(4), ramp, 0), 0.6 * 0.51 / 256);
        plane.flags = 0;
        ASSERT_AT_LEAST(worst_error(&plane, uniform_dicing(4), ramp, 0), 0.01);
    }
}

static float noise(float u, float v) {
    uint32_t seed = (uint32_t)(1e3f * u) * 7919 + (uint32_t)(1e3f * v);
    return next_random(&seed);
}

TEST(square_steps_inside_an_island_have_the_plain_filters_bits) {
    painted_plane plane = {noise, 512, 512, 0, 8, 1, 1, CLUSTESS_SCHEME_CATMULL_CLARK, 0};
    host_frame plain = dice_plane(&plane, uniform_dicing(16));
    plane.flags = CLUSTESS_CAGE_FIT_FILTER;
    host_frame fitted = dice_plane(&plane, uniform_dicing(16));
    size_t others = 0;
    for (size_t i = 0; i < plain.counts.used.vertices; i++) {
        const bool is_same = same_bits(plain.vertices[i], fitted.vertices[i]);
        assert_true(is_same ||
                    fmaxf(fabsf(plain.vertices[i].x), fabsf(plain.vertices[i].y)) > 0.9f);
        others += !is_same;
    }
    ASSERT_AT_LEAST(others, 500);
    release_frame(&plain);
    release_frame(&fitted);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relief_across_a_long_step_is_kept),
        cmocka_unit_test(detail_along_a_long_step_is_still_averaged),
        cmocka_unit_test(nothing_comes_from_outside_an_island),
        cmocka_unit_test(a_ramp_stays_one_across_udim_tiles_and_up_to_its_edges),
        cmocka_unit_test(square_steps_inside_an_island_have_the_plain_filters_bits),
    };
    return cmocka_run_group_tests_name("fitted filter", tests, NULL, NULL);
}
