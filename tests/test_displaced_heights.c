/* Displaced positions, against plain references. */
#include "limit_frame.h"

enum {
    MAP_SIDE = 1024
};

static double texel_at(const clustess_image *image, int x, int y) {
    return ((const uint16_t *)image->texels)[(MAP_SIDE - 1 - y) * MAP_SIDE + x] / 65535.0;
}

/* A summed-area table, bottom row first, gives any box's mean without mip levels. */
static double *sum_texels(const clustess_image *image) {
    assert_true(image->width == MAP_SIDE && image->height == MAP_SIDE);
    double(*sums)[MAP_SIDE + 1] = allocate_zeroed(MAP_SIDE + 1, sizeof *sums);
    for (int y = 0; y < MAP_SIDE; y++)
        for (int x = 0; x < MAP_SIDE; x++)
            sums[y + 1][x + 1] =
                texel_at(image, x, y) + sums[y][x + 1] + sums[y + 1][x] - sums[y][x];
    return sums[0];
}

/* Bilinear between the means of boxes of `side` texels, in a repeating map. */
static double filtered(const double *sums, exact uv, int side) {
    const int boxes = MAP_SIDE / side;
    const double x = uv.x * boxes - 0.5, y = uv.y * boxes - 0.5;
    double height = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int column = (int)floor(x) + corner % 2, row = (int)floor(y) + corner / 2;
        const double *low = sums + (ptrdiff_t)side * ((row & (boxes - 1)) * (MAP_SIDE + 1) +
                                                      (column & (boxes - 1)));
        const double *high = low + (ptrdiff_t)side * (MAP_SIDE + 1);
        height += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
                  (high[side] - high[0] - low[side] + low[0]) / (side * side);
    }
    return height;
}

/* The filter that the manual describes. */
static double reference_height(const double *sums, const clustess_tile *tile, face_position at,
                               const exact_jet *uv) {
    const exact none = {0, 0, 0};
    const double along_u = (double)MAP_SIDE * exact_distance(uv->du, none),
                 along_v = (double)MAP_SIDE * exact_distance(uv->dv, none);
    const double distances[] = {at.v, 1 - at.u, 1 - at.v, at.u};
    double closeness = 0, weights = 0, of_sides = 0;
    for (int side = 0; side < 4; side++) {
        const double near = fmax(1 - 4 * distances[side], 0),
                     weight = near / (distances[side] + 1e-12);
        closeness = fmax(closeness, near);
        weights += weight;
        of_sides += weight * (side % 2 ? along_v : along_u) / tile->rates[side];
    }
    const double inner = fmax(along_u / tile->grid_width, along_v / tile->grid_height);
    const double spacing =
        fmin(fmax(closeness > 0 ? inner + closeness * (of_sides / weights - inner) : inner, 1),
             MAP_SIDE);
    const int side = 1 << (int)log2(spacing);
    const double coarser = spacing / side - 1;
    return (1 - coarser) * filtered(sums, uv->value, side) +
           (coarser > 0 ? coarser * filtered(sums, uv->value, 2 * side) : 0);
}

/* Corners are left out, and unless the cage is `is_seamless`, all borders of patches. */
static void assert_matches_reference(const host_cage *cage, const char *map_name,
                                     bool is_seamless) {
    image_list images = load_real_map(map_name);
    double *sums = sum_texels(images.items);
    const float size = cage_diagonal(cage);
    clustess_displacement how = scalar_displacement(0.02f * size);
    how.bias = -0.005f * size;
    rig self = open_rig();
    place_cage(&self, cage);
    displace(&self, 0, images.items, 1, how);
    const clustess_dicing dicings[] = {uniform_dicing(6), world_dicing(size / 150)};
    for (size_t k = 0; k < COUNT_OF(dicings); k++) {
        run_full_frame(&self, &dicings[k]);
        for (size_t i = 0; i < self.frame.counts.used.tiles; i++) {
            const tile_grid grid = grid_of_tile(&self.frame, i);
            FOR_EACH_VERTEX (vertex, &grid) {
                const clustess_sample sample = grid_sample(&grid, vertex.x, vertex.y);
                if (is_seamless ? sample.u % sample.u_steps + sample.v % sample.v_steps == 0
                                : !is_inside_patch(grid.tile, sample))
                    continue;
                const face_position at = position_of_sample(grid.tile, sample);
                const exact_jet uv = limit_jet(&self.objects.items[0], 0, at);
                const exact expected =
                    exact_sum(limit_jet(&self.objects.items[0], POSITIONS, at).value,
                              how.scale * reference_height(sums, grid.tile, at, &uv) + how.bias,
                              limit_normal(&self.objects.items[0], at));
                ASSERT_AT_MOST(
                    exact_distance(exact_of(self.frame.vertices[vertex.vertex]), expected),
                    1e-5 * size + 1e-3 * how.scale);
            }
        }
    }
    close_rig(&self);
    free(sums);
    release_images(&images);
}

TEST(real_cages_match_the_reference_away_from_seams) {
    require_real_data();
    host_cage spot = load_real_cage("spot.obj"), car = load_real_cage("osd_car.obj");
    assert_matches_reference(&spot, "rock058_height.png", false);
    assert_matches_reference(&spot, "facade005_height.png", false);
    assert_matches_reference(&car, "rock058_height.png", false);
    release_cage(&spot);
    release_cage(&car);
}

/* Both patches of an edge must agree with the reference, so the filter is continuous across it. */
TEST(a_seamless_cage_matches_it_across_patches_too) {
    host_cage cage = make_plane(5, 1);
    jiggle_cage(&cage, 0.12f, 9);
    project_uvs(&cage, 0.9f, 0.3f);
    assert_matches_reference(&cage, "facade005_height.png", true);
    release_cage(&cage);
}

TEST(a_low_rate_gives_the_filtered_height_and_not_aliasing) {
    image_list images = load_real_map("facade005_height.png");
    host_cage cage = make_plane(1, 1);
    project_uvs(&cage, 0.5f, 0.5f);
    rig self = open_rig();
    place_cage(&self, &cage);
    displace(&self, 0, images.items, 1, scalar_displacement(1));
    const clustess_dicing dicing = uniform_dicing(8);
    const tile_grid grid = grid_of_tile(run_full_frame(&self, &dicing), 0);
    double worst_of_point_samples = 0;
    for (int i = 0; i < 49; i++) {
        const int x = 1 + i % 7, y = 1 + i / 7;
        double mean = 0; /* over the four quads around the vertex */
        for (int k = 0; k < 256 * 256; k++)
            mean += texel_at(images.items, 128 * (x - 1) + k % 256, 128 * (y - 1) + k / 256) /
                    (256 * 256);
        ASSERT_BETWEEN(grid_point(&grid, (uint32_t)x, (uint32_t)y).z, mean - 1e-3, mean + 1e-3);
        worst_of_point_samples =
            fmax(worst_of_point_samples, fabs(texel_at(images.items, 128 * x, 128 * y) - mean));
    }
    ASSERT_AT_LEAST(worst_of_point_samples, 0.1);
    close_rig(&self);
    release_cage(&cage);
    release_images(&images);
}

/* How far a plane of radius 4, whose UVs in set 1 are its own x and y, moves at (x, y). */
static point offset_at(const clustess_image *images, size_t count, clustess_displacement how,
                       float x, float y) {
    host_cage cage = make_plane(8, 4);
    project_uvs(&cage, 0, 0);
    project_uvs(&cage, 1, 0);
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_UVS << 1;
    place_cage(&self, &cage);
    how.uv_set = 1;
    displace(&self, 0, images, count, how);
    const clustess_dicing dicing = uniform_dicing(8);
    const host_frame *frame = run_full_frame(&self, &dicing);
    point offset = {NAN, NAN, NAN};
    for (size_t i = 0; i < frame->counts.used.vertices; i++)
        if (hypotf(frame->uvs[1][2 * i] - x, frame->uvs[1][2 * i + 1] - y) < 1e-4f)
            offset = point_difference(frame->vertices[i], (point){x, y, 0});
    close_rig(&self);
    release_cage(&cage);
    return offset;
}

#define ASSERT_HEIGHT(images, count, how, x, y, height)                                            \
    ASSERT_AT_MOST(point_distance(offset_at(images, count, how, x, y), (point){0, 0, height}), 1e-4)

TEST(all_formats_read_alike_from_the_second_uv_set_with_the_first_row_on_top) {
    static const uint8_t bytes[] = {0, 9, 51, 9, 7, 7, 102, 9, 255, 9};
    static const uint16_t words[] = {0, 13107, 26214, 65535};
    static const float floats[] = {0, 0.2f, 0.4f, 1};
    const clustess_image images[] = {
        {sizeof(clustess_image), bytes, 6, 2, 2, CLUSTESS_TEXEL_UNORM8, 2, 0, 0},
        {sizeof(clustess_image), words, 0, 2, 2, CLUSTESS_TEXEL_UNORM16, 1, 0, 0},
        float_image(floats, 2, 2, 1)};
    clustess_displacement how = scalar_displacement(2);
    how.bias = -1;
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        ASSERT_HEIGHT(&images[i], 1, how, 0.25f, 0.25f, -0.2f);
        ASSERT_HEIGHT(&images[i], 1, how, 0.75f, 0.75f, -0.6f);
        ASSERT_HEIGHT(&images[i], 1, how, 0.5f, 0.25f, 0.4f);
    }
}

TEST(each_wrap_mode_continues_the_map_its_own_way) {
    static const float texels[] = {1, 2, 3, 4};
    const clustess_image image = float_image(texels, 4, 1, 1);
    /* At u = -0.375, 1 and 1.125. */
    static const float heights[][3] = {{3, 2.5f, 1}, {1, 4, 4}, {2, 4, 4}, {0, 2, 0}};
    for (int wrap = CLUSTESS_WRAP_REPEAT; wrap <= CLUSTESS_WRAP_BLACK; wrap++) {
        clustess_displacement how = scalar_displacement(1);
        how.wrap_u = (clustess_wrap)wrap;
        ASSERT_HEIGHT(&image, 1, how, -0.375f, 2.5f, heights[wrap][0]);
        ASSERT_HEIGHT(&image, 1, how, 1, 2.5f, heights[wrap][1]);
        ASSERT_HEIGHT(&image, 1, how, 1.125f, 2.5f, heights[wrap][2]);
    }
}

TEST(udim_tiles_have_their_own_sizes_and_missing_ones_are_zero) {
    static const float low = 1, wide[] = {2, 3}, odd[] = {9, 9, 9, 0, 0, 0, 0, 0, 0};
    clustess_image images[] = {float_image(&low, 1, 1, 1), float_image(wide, 2, 1, 1),
                               float_image(odd, 3, 3, 1)};
    images[0].udim = 1001;
    images[1].udim = 1003;
    images[2].udim = 1012;
    const clustess_displacement how = scalar_displacement(1);
    ASSERT_HEIGHT(images, 3, how, 0.5f, 0.5f, 1);
    ASSERT_HEIGHT(images, 3, how, 1.5f, 0.5f, 0);
    ASSERT_HEIGHT(images, 3, how, 2.125f, 0.5f, 2);
    ASSERT_HEIGHT(images, 3, how, 2.875f, 0.5f, 3);
    ASSERT_HEIGHT(images, 3, how, 1.5f, 1.875f, 9);
    ASSERT_HEIGHT(images, 3, how, -0.5f, 0.5f, 0);
    ASSERT_HEIGHT(images, 3, how, 0.5f, 3.5f, 0);

    /* A face that fills one tile reads it right to its border, and at rate 1 gets its mean. */
    host_cage cage = make_plane(1, 1);
    project_uvs(&cage, 0.5f, 1.5f);
    rig self = open_rig();
    place_cage(&self, &cage);
    displace(&self, 0, images, 3, how);
    const clustess_dicing dicing = uniform_dicing(1);
    const bounds extent = bounds_of(run_full_frame(&self, &dicing)->vertices, 4);
    ASSERT_BETWEEN(extent.low.z, 2.9999, extent.high.z);
    ASSERT_AT_MOST(extent.high.z, 3.0001);
    close_rig(&self);
    release_cage(&cage);
}

static host_frame displaced_frame(const host_cage *cage, const clustess_image *image,
                                  clustess_displacement how) {
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_UVS;
    place_cage(&self, cage);
    displace(&self, 0, image, 1, how);
    clustess_dicing dicing = uniform_dicing(6);
    dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
    const host_frame frame = *run_full_frame(&self, &dicing);
    assert_watertight(&self);
    self.frame = (host_frame){0};
    close_rig(&self);
    return frame;
}

TEST(vectors_follow_the_object_or_the_uvs) {
    static const float vector[] = {0.1f, 0.2f, 0.3f};
    const clustess_image image = float_image(vector, 1, 1, 3);
    /* A quad that faces +x. U rises along +z, and V along +y, which mirrors it, or along -y. */
#define FACING_X                                                                                   \
    "v 0 0 0\nv 0 1 0\nv 0 1 1\nv 0 0 1\nt interpolateboundary 1/0/0 1\nf 1/1 2/2 3/3 4/4\n"
    static const struct {
        const char *text;
        clustess_displacement_kind kind;
        point moved;
    } cases[] = {{FACING_X "vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\n",
                  CLUSTESS_DISPLACE_OBJECT_SPACE,
                  {0.1f, 0.2f, 0.3f}},
                 {FACING_X "vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\n",
                  CLUSTESS_DISPLACE_TANGENT_SPACE,
                  {0.3f, 0.2f, 0.1f}},
                 {FACING_X "vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\n",
                  CLUSTESS_DISPLACE_TANGENT_SPACE,
                  {0.3f, -0.2f, 0.1f}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        host_cage cage = cage_from_text(cases[i].text);
        clustess_displacement how = scalar_displacement(1);
        how.kind = cases[i].kind;
        host_frame frame = displaced_frame(&cage, &image, how);
        const tile_grid grid = grid_of_tile(&frame, 0);
        FOR_EACH_VERTEX (at, &grid)
            ASSERT_AT_MOST(point_distance(frame.vertices[at.vertex],
                                          point_sum(cases[i].moved, 1.0f / 6,
                                                    (point){0, (float)at.x, (float)at.y})),
                           1e-5);
        release_frame(&frame);
        release_cage(&cage);
    }
}

static void reverse_faces(const host_cage *cage, int32_t *indices) {
    for (size_t face = 0; face < cage->face_sizes.count;
         indices += cage->face_sizes.items[face++]) {
        for (int32_t low = 0, high = cage->face_sizes.items[face] - 1; low < high; low++, high--) {
            const int32_t moved = indices[low];
            indices[low] = indices[high];
            indices[high] = moved;
        }
    }
}

TEST(a_left_handed_twin_has_the_same_uvs_and_displaces_alike) {
    static const char *const paths[] = {"tests/cages/fvar_islands.obj",
                                        "tests/cages/loop_dome.obj"};
    static const float texels[] = {1, 0, 2, 0.5f, 1, 0, -1, 2, 1, 0, 0, 3};
    const clustess_image image = float_image(texels, 2, 2, 3);
    for (size_t variant = 0; variant < 4; variant++) {
        host_cage right = load_cage(paths[variant / 2]), left = load_cage(paths[variant / 2]);
        reverse_faces(&left, left.face_vertices.items);
        reverse_faces(&left, left.uv_sets.items[0].indices.items);
        left.flags = CLUSTESS_CAGE_LEFT_HANDED;
        clustess_displacement how = scalar_displacement(0.1f);
        how.kind = variant % 2 ? CLUSTESS_DISPLACE_TANGENT_SPACE : CLUSTESS_DISPLACE_ALONG_NORMAL;
        host_frame frames[] = {displaced_frame(&right, &image, how),
                               displaced_frame(&left, &image, how)};
        const size_t count = frames[0].counts.used.vertices;
        assert_int_equal(frames[1].counts.used.vertices, count);
        size_t matched = 0, inner = 0;
        for (size_t tile = 0; tile < frames[0].counts.used.tiles; tile++) {
            const tile_grid grid = grid_of_tile(&frames[0], tile);
            FOR_EACH_VERTEX (at, &grid) {
                if (!is_inside_patch(grid.tile, grid_sample(&grid, at.x, at.y)))
                    continue;
                const float *uv = frames[0].uvs[0] + (size_t)2 * at.vertex;
                inner++;
                for (size_t k = 0; k < count; k++)
                    matched += point_distance(frames[0].vertices[at.vertex],
                                              frames[1].vertices[k]) < 1e-5f &&
                               hypotf(uv[0] - frames[1].uvs[0][2 * k],
                                      uv[1] - frames[1].uvs[0][2 * k + 1]) < 1e-5f;
            }
        }
        ASSERT_BETWEEN(matched, inner > 100 ? inner : SIZE_MAX, inner);
        release_frame(&frames[0]);
        release_frame(&frames[1]);
        release_cage(&right);
        release_cage(&left);
    }
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_cages_match_the_reference_away_from_seams),
        cmocka_unit_test(a_seamless_cage_matches_it_across_patches_too),
        cmocka_unit_test(a_low_rate_gives_the_filtered_height_and_not_aliasing),
        cmocka_unit_test(all_formats_read_alike_from_the_second_uv_set_with_the_first_row_on_top),
        cmocka_unit_test(each_wrap_mode_continues_the_map_its_own_way),
        cmocka_unit_test(udim_tiles_have_their_own_sizes_and_missing_ones_are_zero),
        cmocka_unit_test(vectors_follow_the_object_or_the_uvs),
        cmocka_unit_test(a_left_handed_twin_has_the_same_uvs_and_displaces_alike),
    };
    return cmocka_run_group_tests_name("displaced heights", tests, NULL, NULL);
}
