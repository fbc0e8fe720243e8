/* Nested dicing follows the picture of the displaced surface, and holds still. */
#include "costly_cages.h"
#include "io/key_ids.h"
#include "limit_frame.h"
#include "screen.h"
#include "workloads.h"

#define AMPLITUDE 0.4f

static int compare_floats(const void *first, const void *second) {
    return (*(const float *)first > *(const float *)second) -
           (*(const float *)first < *(const float *)second);
}

/* It frees the values. */
static float take_percentile(float_list *values, size_t percent) {
    if (!values->count)
        FAIL_TEST("nothing was measured");
    qsort(values->items, values->count, sizeof(float), compare_floats);
    const float found = values->items[(values->count - 1) * percent / 100];
    free(values->items);
    *values = (float_list){0};
    return found;
}

/* 200 units wide in x and y, with a map that repeats every 4. */
typedef struct ground {
    rig set;
    host_cage cage;
    image_list map;
} ground;

static void open_ground(ground *self, int32_t faces, const char *map_name) {
    *self = (ground){open_rig(), make_ground(faces), load_real_map(map_name)};
    place_cage(&self->set, &self->cage);
    displace(&self->set, 0, self->map.items, 1, scalar_displacement(AMPLITUDE));
}

static void close_ground(ground *self) {
    close_rig(&self->set);
    release_cage(&self->cage);
    release_images(&self->map);
}

/* What the finest dicing comes to. */
static double true_height(const ground *self, point at) {
    const clustess_image *image = self->map.items;
    const int side = (int)image->width;
    const double x = at.x / 4.0 * side - 0.5, y = at.y / 4.0 * side - 0.5;
    double height = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int column = (int)floor(x) + corner % 2, row = (int)floor(y) + corner / 2;
        height +=
            (1 - fabs(x - column)) * (1 - fabs(y - row)) *
            ((const uint16_t *)image->texels)[(~row & (side - 1)) * side + (column & (side - 1))];
    }
    return AMPLITUDE * height / UINT16_MAX;
}

static float pixels_between(const clustess_view *view, point from, point to) {
    point pixels[2];
    project(view, from, &pixels[0]);
    project(view, to, &pixels[1]);
    return point_distance(pixels[0], pixels[1]);
}

static bool is_seen(const clustess_view *view, point at) {
    point pixel;
    return project(view, at, &pixel);
}

TEST(cost_follows_the_picture_and_not_the_cage) {
    const clustess_camera camera = walker();
    const clustess_view view = view_of(&camera, 960, 540);
    const clustess_dicing dicing = nested(screen_dicing(&view, 1));
    ground coarse, fine;
    open_ground(&coarse, 2 * 2, "rock058_height.png");
    open_ground(&fine, 256 * 256, "rock058_height.png");
    const host_frame *frame = run_full_frame(&coarse.set, &dicing);
    const uint64_t triangles = frame->counts.used.triangles,
                   of_fine = measure(&fine.set, &dicing).triangles;
    uint64_t behind = 0;
    for (size_t i = 0; i < frame->counts.used.clusters; i++)
        behind += frame->vertices[frame->clusters[i].first_vertex].y < camera.eye[1] - 1
                      ? frame->clusters[i].triangle_count
                      : 0;
    print_message("%.2f M triangles, %.3f M of them behind; %.2f M in 256x256 quads\n",
                  (double)triangles / 1e6, (double)behind / 1e6, (double)of_fine / 1e6);
    /* The suite's own map is all cliffs, and takes a quarter more than the rock. */
    ASSERT_BETWEEN(triangles, 2e6, has_real_data() ? 1e7 : 1.1e7);
    ASSERT_AT_MOST(triangles, 1.25 * (double)of_fine);
    ASSERT_AT_MOST(100 * behind, triangles);
    ASSERT_AT_LEAST(highest_rate(&coarse.set, 0), 4 * CLUSTESS_MAX_RATE);
    assert_watertight(&coarse.set);
    close_ground(&coarse);
    close_ground(&fine);
}

/* Of the triangles with a corner in view. Each one's longest side is taken for a diagonal. */
static float longest_segment(const host_frame *frame, const clustess_view *view) {
    float longest = 0;

    for (const uint32_t *at = frame->indices;
         at < frame->indices + 3 * frame->counts.used.triangles; at += 3) {
        const point a = frame->vertices[at[0]], b = frame->vertices[at[1]],
                    c = frame->vertices[at[2]];
        if (!is_seen(view, a) && !is_seen(view, b) && !is_seen(view, c))
            continue;
        const float first = pixels_between(view, a, b), second = pixels_between(view, b, c);
        longest = fmaxf(longest, fmaxf(fminf(first, second),
                                       fminf(fmaxf(first, second), pixels_between(view, c, a))));
    }
    return longest;
}

/* Slopes of up to 0.5. */
static void displace_by_hills(rig *self) {
    float texels[64 * 64];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = 0.5f + 0.5f * sinf(0.09817477f * (float)(i % 64)) *
                               cosf(0.09817477f * floorf((float)i / 64));
    const clustess_image image = float_image(texels, 64, 64, 1);
    displace(self, 0, &image, 1, scalar_displacement(0.64f));
}

TEST(no_segment_on_a_plain_or_on_hills_is_twice_too_long_with_any_lens) {
    host_cage quads = make_ground(4),
              cages[] = {make_ground(4), make_ground(40 * 40), triangulate_cage(&quads)};
    const float lenses[] = {8, 45, 100, 140, 0};
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        rig self = open_rig();
        place_cage(&self, &cages[i]);
        for (size_t k = 0; k < 4 * COUNT_OF(lenses); k++) {
            const float lens = lenses[k / 2 % COUNT_OF(lenses)];
            if (k == 2 * COUNT_OF(lenses))
                displace_by_hills(&self);
            clustess_camera camera = walker();
            camera.fov_degrees = fmaxf(lens, 1);
            camera.orthographic_height = lens > 0 ? 0 : 3;
            camera.target[2] = k % 2 ? -9 : 0.5f;
            const clustess_view view = view_of(&camera, 480, 270);
            const clustess_dicing dicing = nested(screen_dicing(&view, 4));
            const float longest = longest_segment(run_full_frame(&self, &dicing), &view);
            ASSERT_BETWEEN(longest, 3, 8);
        }
        close_rig(&self);
        release_cage(&cages[i]);
    }
    release_cage(&quads);
}

/* Of the segments with an end at the vertex that is highest in y. */
static float longest_at_summit(const host_frame *frame, const clustess_view *view) {
    const float top = bounds_of(frame->vertices, frame->counts.used.vertices).high.y;
    float longest = 0;
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        FOR_EACH_VERTEX (at, &grid) {
            const point here = frame->vertices[at.vertex];
            const bool has_next = at.x < grid.width;
            if (has_next && fmaxf(here.y, frame->vertices[at.vertex + 1].y) == top)
                longest =
                    fmaxf(longest, pixels_between(view, here, frame->vertices[at.vertex + 1]));
        }
    }
    return longest;
}

TEST(splitting_poles_shortens_their_segments) {
    static const int32_t valences[] = {5, 6, 12, 40};
    for (size_t i = 0; i < 2 * COUNT_OF(valences); i++) {
        host_cage cage = make_spindle(valences[i / 2]);
        if (i % 2)
            fan_into_triangles(&cage, CLUSTESS_SCHEME_LOOP);
        rig self = open_rig();
        place_cage(&self, &cage);
        for (int step = 0; step < 4; step++) {
            const clustess_view view =
                view_from((point){0.1f, 2.5f + 0.3f * (float)step, 0.2f}, (point){0}, 512, 512);
            clustess_dicing dicing = nested(screen_dicing(&view, 2));
            const uint64_t unsplit = measure(&self, &dicing).triangles;
            dicing.flags |= CLUSTESS_DICING_SPLIT_POLES;
            const host_frame *frame = run_full_frame(&self, &dicing);
            ASSERT_BETWEEN(longest_at_summit(frame, &view), 0.5, 4);
            /* docs/limits.md names the few that pass 4, elsewhere on so tight a bend. */
            ASSERT_BETWEEN(longest_segment(frame, &view), 2, 4.5);
            ASSERT_AT_MOST(frame->counts.used.triangles, 2 * unsplit);
        }
        assert_watertight(&self);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(a_sheet_that_a_map_or_its_bias_brings_close_is_diced_for_where_it_is) {
    host_cage cage = make_plane(8, 0.5f);
    rig self = open_rig();
    place_cage(&self, &cage);
    for (int variant = 0; variant < 4; variant++) {
        const float texel = (float)(variant % 2);
        const clustess_image image = float_image(&texel, 1, 1, 1);
        clustess_displacement how = scalar_displacement(4);
        how.bias = 4 - 4 * texel;
        displace(&self, 0, &image, 1, how);
        const clustess_view view =
            view_from((point){variant < 2 ? 0 : 2, 0, 5}, (point){0, 0, 4}, 512, 512);
        const clustess_dicing dicing = nested(screen_dicing(&view, 4));
        ASSERT_BETWEEN(longest_segment(run_full_frame(&self, &dicing), &view), 2, 8);
    }
    close_rig(&self);
    release_cage(&cage);
}

static point centre_of_triangle(const host_frame *frame, size_t triangle) {
    point sum = {0, 0, 0};
    for (size_t i = 3 * triangle; i < 3 * triangle + 3; i++)
        sum = point_sum(sum, 1.0f / 3, frame->vertices[frame->indices[i]]);
    return sum;
}

/* In pixels, at the centres of the triangles in view. */
static float height_error(const ground *self, const clustess_view *view, size_t percent) {
    float_list errors = {0};
    for (size_t i = 0; i < self->set.frame.counts.used.triangles; i += 7) {
        const point made = centre_of_triangle(&self->set.frame, i);
        if (is_seen(view, made))
            APPEND(errors, pixels_between(view, made,
                                          (point){made.x, made.y, (float)true_height(self, made)}));
    }
    return take_percentile(&errors, percent);
}

/* The deviation of the heights in view: of vertices on the borders of patches, over the others'. */
static double relief_of_borders(const host_frame *frame, const clustess_view *view) {
    double sums[2][3] = {{0}}, deviations[2];
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        FOR_EACH_VERTEX (at, &grid) {
            const point made = frame->vertices[at.vertex];
            double *sum = sums[is_inside_patch(grid.tile, grid_sample(&grid, at.x, at.y))];
            if (made.y > 20 && is_seen(view, made)) {
                sum[0] += 1;
                sum[1] += made.z;
                sum[2] += made.z * made.z;
            }
        }
    }
    for (int i = 0; i < 2; i++)
        deviations[i] = sqrt(sums[i][2] / sums[i][0] - pow(sums[i][1] / sums[i][0], 2));
    return deviations[0] / deviations[1];
}

TEST(rocks_keep_their_silhouettes_and_borders_their_relief) {
    require_real_data();
    const clustess_camera camera = walker();
    const clustess_view view = view_of(&camera, 960, 540);
    const clustess_dicing dicing = nested(screen_dicing(&view, 1));
    for (int32_t side = 2; side <= 256; side *= 128) {
        ground self;
        open_ground(&self, side * side, "rock058_height.png");
        run_full_frame(&self.set, &dicing);
        const float error = height_error(&self, &view, 95);
        print_message("95%% of heights are within %.2f pixels; borders have %.2f of the relief\n",
                      error, relief_of_borders(&self.set.frame, &view));
        ASSERT_AT_MOST(error, 0.7);
        if (side > 2)
            ASSERT_BETWEEN(relief_of_borders(&self.set.frame, &view), 0.9, 1.1);
        close_ground(&self);
    }
}

TEST(flatness_spares_the_flat_parts_of_a_facade_and_never_adds) {
    require_real_data();
    host_cage cage = make_plane(1, 1);
    project_uvs(&cage, 0.5f, 0.5f);
    image_list map = load_real_map("facade005_height.png");
    rig self = open_rig();
    place_cage(&self, &cage);
    displace(&self, 0, map.items, 1, scalar_displacement(0.01f));
    const float distances[] = {1.5f, 0.7f, 0.3f, 0.1f};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        const clustess_view view =
            view_from((point){0.1f, -0.05f, distances[i]}, (point){0}, 1280, 720);
        clustess_dicing dicing = nested(screen_dicing(&view, 1));
        const double full = (double)measure(&self, &dicing).triangles;
        dicing.flatness = 0.25f;
        const double spared = (double)run_full_frame(&self, &dicing)->counts.used.triangles;
        print_message("From %g: %.2f M triangles with flatness, and %.2f M without\n", distances[i],
                      spared / 1e6, full / 1e6);
        assert_watertight(&self);
        ASSERT_AT_MOST(spared, i < 2 ? full : full / 2);
        ASSERT_AT_LEAST(bounds_of(self.frame.vertices, self.frame.counts.used.vertices).high.z,
                        0.006);
    }
    close_rig(&self);
    release_images(&map);
    release_cage(&cage);
}

TEST(flatness_stops_at_a_plateau_and_within_a_texel_once_that_is_roughened) {
    host_cage cage = make_plane(1, 1);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_view view = view_from((point){0, 0, 3}, (point){0}, 1024, 1024);
    clustess_dicing dicing = nested(screen_dicing(&view, 1));
    dicing.flatness = 0.25f;
    float texels[64 * 64];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = 0.7f;
    clustess_image image = float_image(texels, 64, 64, 1);
    clustess_displacement how = scalar_displacement(0.01f);
    ASSERT_OK(clustess_map_create(self.context, &image, 1, &how.map, &last_error));
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, &how, &last_error));
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles, 2);

    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = next_random(&seed);
    void *noise = upload(&self, texels, sizeof texels);
    image = float_image(noise, 9, 9, 1);
    ASSERT_OK(clustess_map_update(how.map, &image, 20, 37, 0, 1, NULL, &last_error));
    ASSERT_BETWEEN(run_full_frame(&self, &dicing)->counts.used.triangles, 2 * 18 * 18, 128 * 128);
    assert_int_equal(highest_rate(&self, 0), 2 * 64);
    clustess_buffer_destroy(self.context, noise);
    clustess_map_destroy(how.map);
    close_rig(&self);
    release_cage(&cage);
}

static id_key key_of_point(point at) {
    id_key key = {{0, 0, 0, 0}};
    memcpy(key.words, &at, sizeof at);
    return key;
}

static id_key key_of_triangle(key_ids *points, const host_frame *frame, size_t triangle) {
    id_key key = {{0, 0, 0, 0}};
    for (size_t i = 0; i < 3; i++)
        key.words[i] =
            id_of_key(points, key_of_point(frame->vertices[frame->indices[3 * triangle + i]]));
    return key;
}

static point place_in_patch(const tile_grid *grid, uint32_t vertex) {
    grid_cursor at = {0, 0, 0};
    while (at.vertex < vertex)
        at = next_in_grid(grid, at);
    const clustess_sample sample = grid_sample(grid, at.x, at.y);
    return (point){(float)sample.u / (float)sample.u_steps, (float)sample.v / (float)sample.v_steps,
                   0};
}

static float area_between(point at, point from, point to) {
    return (from.x - at.x) * (to.y - at.y) - (from.y - at.y) * (to.x - at.x);
}

/* Whether the tile has that place in its patch, and where. */
static bool find_in_tile(const tile_grid *grid, point place, point *found, bool *is_vertex) {
    const point low = place_in_patch(grid, 0), high = place_in_patch(grid, grid->vertex_count - 1);
    if (place.x < low.x || place.y < low.y || place.x > high.x || place.y > high.y)
        return false;
    for (uint32_t i = 0; i < clustess_tile_triangles(grid->width, grid->height); i++) {
        uint32_t corners[3];
        clustess_triangle_corners(grid->width, grid->height, i, corners);
        float weights[3], sum = 0, least = 0;
        for (int k = 0; k < 3; k++) {
            sum += weights[k] = area_between(place, place_in_patch(grid, corners[(k + 1) % 3]),
                                             place_in_patch(grid, corners[(k + 2) % 3]));
            least = fminf(least, weights[k]);
        }
        if (least < 0 || !(sum > 0))
            continue;
        *found = (point){0};
        for (int k = 0; k < 3; k++)
            *found = point_sum(*found, weights[k] / sum, grid->vertices[corners[k]]);
        *is_vertex = fmaxf(weights[0], fmaxf(weights[1], weights[2])) == sum;
        return true;
    }
    return false;
}

/* In pixels, from where that place on the surface was. */
static void note_jump(const host_frame *before, const tile_grid *grid, grid_cursor at,
                      const clustess_view *view, float_list jumps[2]) {
    const point place = place_in_patch(grid, at.vertex - grid->first_vertex);
    for (size_t i = 0; i < before->counts.used.tiles; i++) {
        point found;
        bool is_vertex = false;
        if (before->tiles[i].patch != grid->tile->patch)
            continue;
        const tile_grid earlier = grid_of_tile(before, i);
        if (find_in_tile(&earlier, place, &found, &is_vertex)) {
            APPEND(jumps[is_vertex], pixels_between(view, found, grid_point(grid, at.x, at.y)));
            return;
        }
    }
}

static void assert_steady(rig *self, clustess_camera camera) {
    clustess_view view = view_of(&camera, 640, 360);
    const clustess_dicing dicing = nested(screen_dicing(&view, 1));
    const host_frame *frame = run_full_frame(self, &dicing);
    key_ids points = {0}, triangles = {0};
    for (size_t i = 0; i < frame->counts.used.triangles; i++)
        id_of_key(&triangles, key_of_triangle(&points, frame, i));
    const size_t old_points = points.keys.count, old_triangles = triangles.keys.count;
    host_frame first = {0};
    ASSERT_CHECK(download_frame(self->context, &self->output, &first, &last_error));

    const point target = point_from(camera.target);
    store_point(camera.eye,
                point_sum(target, 0.995f, point_difference(point_from(camera.eye), target)));
    view = view_of(&camera, 640, 360);
    run_full_frame(self, &dicing);
    size_t kept = 0;
    for (size_t i = 0; i < frame->counts.used.triangles; i++)
        kept += id_of_key(&triangles, key_of_triangle(&points, frame, i)) < old_triangles;
    float_list jumps[2] = {0};
    for (size_t i = 0, changed = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        FOR_EACH_VERTEX (at, &grid)
            if (is_seen(&view, frame->vertices[at.vertex]) &&
                id_of_key(&points, key_of_point(frame->vertices[at.vertex])) >= old_points &&
                changed++ % 7 == 0)
                note_jump(&first, &grid, at, &view, jumps);
    }
    const double share = (double)kept / (double)frame->counts.used.triangles;
    const float of_new = take_percentile(&jumps[0], 99), of_moved = take_percentile(&jumps[1], 99);
    print_message("%.1f%% keep their bits. 99%% of moved vertices jump by %.2f pixels, and of new "
                  "ones by %.2f\n",
                  100 * share, of_moved, of_new);
    ASSERT_AT_LEAST(share, 0.95);
    ASSERT_AT_MOST(of_moved, 0.5);
    ASSERT_AT_MOST(of_new, 1);
    release_frame(&first);
    release_key_ids(&points);
    release_key_ids(&triangles);
}

TEST(displaced_cages_hold_still_as_the_eye_comes_closer) {
    require_real_data();
    static const char *const names[] = {"spot.obj", "osd_car.obj", "mh_base.obj"};
    image_list images = load_real_map("rock058_height.png");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        host_cage cage = load_real_cage(names[i]);
        const float size = cage_diagonal(&cage);
        const point centre = centre_of_bounds(cage_bounds(&cage));
        rig self = open_rig();
        place_cage(&self, &cage);
        displace(&self, 0, images.items, 1, scalar_displacement(0.01f * size));
        assert_steady(
            &self, camera_at(point_sum(centre, 0.8f * size, (point){0.48f, 0.36f, 0.8f}), centre));
        close_rig(&self);
        release_cage(&cage);
    }
    release_images(&images);
}

TEST(the_ground_holds_still_as_the_eye_comes_closer) {
    require_real_data();
    ground self;
    open_ground(&self, 2 * 2, "rock058_height.png");
    assert_steady(&self.set, walker());
    close_ground(&self);
}

TEST(a_mesh_is_diced_for_the_view_of_its_previous_points_too) {
    const clustess_view view = view_from((point){0, 0, 2}, (point){0}, 640, 360);
    const clustess_dicing dicing = nested(screen_dicing(&view, 2));
    host_cage cages[] = {load_top(), make_plane(1, 9)};
    const point ways[] = {{100, 0, 0}, {0, 0, -100}};
    for (size_t i = 0; i < 2 * COUNT_OF(cages); i++) {
        host_cage *cage = &cages[i / 2];
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_PREVIOUS_VERTICES;
        place_cage(&self, cage);
        const uint64_t in_view = run_full_frame(&self, &dicing)->counts.used.triangles;
        const float longest = longest_segment(&self.frame, &view);
        void *before = upload(&self, cage->points.items, cage->points.count * sizeof(point));
        move_cage(cage, 1, ways[i % 2]);
        update_points(&self, 0);
        ASSERT_AT_MOST(20 * measure(&self, &dicing).triangles, in_view);
        clustess_tessellation moved = tessellation_of(&self, 0);
        moved.previous_points = before;
        ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &moved, &last_error));
        host_frame streak = *run_full_frame(&self, &dicing);
        ASSERT_BETWEEN(streak.counts.used.triangles, in_view, 1.1 * (double)in_view);
        assert_watertight(&self);
        streak.vertices = streak.previous_vertices;
        ASSERT_AT_MOST(longest_segment(&streak, &view), 1.01 * longest);
        ASSERT_CHECK(check_watertight(
            (diced_cage){&streak, 0, cage, self.objects.items[0].reference}, &last_error));
        move_cage(cage, 1, point_sum((point){0}, -1, ways[i % 2]));
        clustess_buffer_destroy(self.context, before);
        close_rig(&self);
    }
    release_cage(&cages[0]);
    release_cage(&cages[1]);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cost_follows_the_picture_and_not_the_cage),
        cmocka_unit_test(no_segment_on_a_plain_or_on_hills_is_twice_too_long_with_any_lens),
        cmocka_unit_test(splitting_poles_shortens_their_segments),
        cmocka_unit_test(a_sheet_that_a_map_or_its_bias_brings_close_is_diced_for_where_it_is),
        cmocka_unit_test(rocks_keep_their_silhouettes_and_borders_their_relief),
        cmocka_unit_test(flatness_spares_the_flat_parts_of_a_facade_and_never_adds),
        cmocka_unit_test(flatness_stops_at_a_plateau_and_within_a_texel_once_that_is_roughened),
        cmocka_unit_test(displaced_cages_hold_still_as_the_eye_comes_closer),
        cmocka_unit_test(the_ground_holds_still_as_the_eye_comes_closer),
        cmocka_unit_test(a_mesh_is_diced_for_the_view_of_its_previous_points_too),
    };
    return cmocka_run_group_tests_name("nested rates", tests, NULL, NULL);
}
