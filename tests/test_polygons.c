/* Polygon meshes keep their shape, and are displaced and shaded along their normals. */
#include "rig.h"

enum {
    ALL_OUTPUTS = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_PREVIOUS_VERTICES
};

static point area_of_triangle(const host_frame *frame, size_t triangle) {
    const uint32_t *at = frame->indices + 3 * triangle;
    const point first = frame->vertices[at[0]];
    return point_sum((point){0}, 0.5f,
                     point_cross(point_difference(frame->vertices[at[1]], first),
                                 point_difference(frame->vertices[at[2]], first)));
}

/* The outline is counter-clockwise. It is laid into a tilted plane, after a face that is skipped.
 */
static void assert_covered_once(float (*outline)[2], int32_t size, uint32_t variant) {
    const point across = point_normalized((point){1, 0.3f * (float)variant, -0.2f}),
                normal = point_normalized(
                    point_cross(across, (point){0.1f, 1, (float)(variant % 3) - 1})),
                up = point_cross(normal, across);
    host_cage cage = {.scheme = CLUSTESS_SCHEME_NONE,
                      .flags = CLUSTESS_CAGE_SKIP_BAD_PARTS | variant % 2};
    int32_t vertices[CLUSTESS_MAX_VALENCE];
    double area = 0;
    for (int32_t i = 0; i < size; i++) {
        const float *at = outline[i], *next = outline[(i + 1) % size];
        area += 0.5 * (at[0] * next[1] - at[1] * next[0]);
        APPEND(cage.points, point_sum(point_sum((point){3, -2, 1}, at[0], across), at[1], up));
        vertices[(i + (int32_t)variant) % size] = i;
    }
    add_face(&cage, (int32_t[]){0, 1}, 2);
    add_face(&cage, vertices, size);
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(1);
    const host_frame *frame = run_full_frame(&self, &dicing);
    assert_int_equal(frame->counts.used.triangles, size - 2);
    double sum = 0;
    for (size_t i = 0; i < frame->counts.used.triangles; i++) {
        const float own = point_dot(area_of_triangle(frame, i), normal) * (variant % 2 ? -1.0f : 1);
        ASSERT_AT_LEAST(own, 1e-9);
        sum += own;
        assert_int_equal(frame->tiles[i].face, 1);
        ASSERT_AT_MOST(frame->tiles[i].subface, size - 3);
    }
    ASSERT_BETWEEN(sum, 0.9999 * area, 1.0001 * area);
    assert_int_equal(count_open_edges(frame), size);
    close_rig(&self);
    release_cage(&cage);
}

TEST(concave_faces_are_covered_once) {
    float dart[][2] = {{0, 0}, {4, 0}, {1, 1}, {0, 4}},
          comb[][2] = {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                       {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}},
          with_straight_corners[][2] = {{0, 0}, {1, 0}, {2, 0}, {3, 0},
                                        {3, 1}, {3, 2}, {0, 2}, {0, 1}},
          star[CLUSTESS_MAX_VALENCE][2];
    for (uint32_t variant = 0, seed = 1; variant < 8; variant++) {
        assert_covered_once(dart, COUNT_OF(dart), variant);
        assert_covered_once(comb, COUNT_OF(comb), variant);
        assert_covered_once(with_straight_corners, COUNT_OF(with_straight_corners), variant);
        const int32_t size = 8 << variant;
        for (int32_t i = 0; i < size; i++) {
            const float angle = 6.2831853f * (float)i / (float)size,
                        radius = 1 + 3 * next_random(&seed);
            star[i][0] = radius * cosf(angle);
            star[i][1] = radius * sinf(angle);
        }
        assert_covered_once(star, size, variant);
    }
}

TEST(a_face_that_meets_itself_around_a_hole_leaves_that_open) {
    host_cage cage =
        cage_from_text("v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\n"
                       "v 2 1 0\nf 1 2 3 4 1 5 6 7 8 5\n");
    cage.scheme = CLUSTESS_SCHEME_NONE;
    cage.flags = CLUSTESS_CAGE_SKIP_BAD_PARTS;
    rig self = open_rig();
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(3);
    const host_frame *frame = run_full_frame(&self, &dicing);
    double sum = 0;
    for (size_t i = 0; i < frame->counts.used.triangles; i++)
        sum += fabsf(area_of_triangle(frame, i).z);
    ASSERT_BETWEEN(sum, 7.9999, 8.0001);
    close_rig(&self);
    release_cage(&cage);
}

static void push_by(rig *self, float height) {
    const float one = 1;
    const clustess_image image = float_image(&one, 1, 1, 1);
    displace(self, 0, &image, 1, scalar_displacement(height));
}

TEST(triangles_stay_flat_and_closed_in_cells_and_alike_on_both_back_ends) {
    host_cage cage = make_spindle(7);
    project_uvs(&cage, 1, 0);
    fan_into_triangles(&cage, CLUSTESS_SCHEME_NONE);
    jiggle_cage(&cage, 0.1f, 1);
    rig rigs[] = {open_rig(), open_rig_on(CLUSTESS_BACKEND_CPU)};
    const float texels[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(texels, 2, 2, 1);
    for (int step = 0; step < 4; step++) {
        clustess_view view;
        for (size_t i = 0; i < COUNT_OF(rigs); i++) {
            if (step == 0)
                place_cage(&rigs[i], &cage);
            if (step == 2)
                displace(&rigs[i], 0, &image, 1, scalar_displacement(1e-3f));
            rigs[i].extra_outputs = ALL_OUTPUTS | CLUSTESS_BUDGET_UVS;
            clustess_dicing dicing =
                step % 2 ? close_up_dicing(rigs, &view, 8) : world_dicing(0.13f);
            dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
            run_full_frame(&rigs[i], &dicing);
        }
        ASSERT_CHECK(check_same_bytes(&rigs[0].frame, &rigs[1].frame, &last_error));
        assert_int_equal(count_cell_sizes(&rigs->frame) > 1, step % 2);
        assert_watertight(rigs);
        assert_int_equal(count_open_edges(&rigs->frame), 0);
        if (step < 2)
            assert_on_limit_surface(rigs);
    }
    close_rig(&rigs[0]);
    close_rig(&rigs[1]);
    release_cage(&cage);
}

/* With these normals, by the corners of its triangles. */
static void assert_pushed_along(const rig *self, const point *vertices, const point *points,
                                const point *normals, float height, bool checks_normals) {
    const host_cage *cage = self->objects.items->cage;
    const int32_t *indices =
        cage->normal_indices.count ? cage->normal_indices.items : cage->face_vertices.items;
    for (size_t i = 0; i < self->frame.counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(&self->frame, i);
        FOR_EACH_VERTEX (at, &grid) {
            const face_position place =
                position_of_sample(grid.tile, grid_sample(&grid, at.x, at.y));
            const float weights[] = {(float)(1 - place.u - place.v), (float)place.u,
                                     (float)place.v};
            point base = {0}, normal = {0};
            for (size_t k = 0, corner = (size_t)3 * place.face; k < 3; k++, corner++) {
                base = point_sum(base, weights[k], points[cage->face_vertices.items[corner]]);
                normal = point_sum(normal, weights[k], normals[indices[corner]]);
            }
            normal = point_normalized(normal);
            ASSERT_AT_MOST(point_distance(vertices[at.vertex], point_sum(base, height, normal)),
                           2e-6);
            if (checks_normals)
                ASSERT_AT_MOST(point_distance(self->frame.normals[at.vertex], normal), 1e-5);
        }
    }
}

static void scatter_normals(const host_cage *cage, point *normals, uint32_t seed) {
    for (size_t i = 0; i < cage->points.count; i++)
        normals[i] =
            point_sum(cage->points.items[i], next_random(&seed), (point){0.3f, -0.2f, 0.1f});
}

TEST(authored_normals_displace_and_shade_and_may_change_every_frame) {
    for (uint32_t flags = 0; flags <= CLUSTESS_CAGE_LEFT_HANDED; flags++) {
        host_cage cage = make_cube(0);
        fan_into_triangles(&cage, CLUSTESS_SCHEME_NONE);
        cage.flags = flags;
        point normals[2][8];
        scatter_normals(&cage, normals[1], 1);
        rig self = open_rig();
        self.extra_outputs = ALL_OUTPUTS;
        place_cage(&self, &cage);
        void *buffer = upload(&self, normals, sizeof normals);
        clustess_tessellation shaded = tessellation_of(&self, 0);
        shaded.normals = buffer;
        shaded.previous_normals = shaded.normals + COUNT_OF(*normals) * 3;
        ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &shaded, &last_error));
        const clustess_dicing dicing = uniform_dicing(7);
        for (uint32_t frame = 0; frame < 4; frame++) {
            const float height = frame < 2 ? 0 : 0.2f;
            if (frame == 2)
                push_by(&self, height);
            scatter_normals(&cage, normals[0], 2 + frame);
            ASSERT_OK(clustess_buffer_upload(self.context, buffer, normals, sizeof normals, NULL,
                                             &last_error));
            run_full_frame(&self, &dicing);
            assert_pushed_along(&self, self.frame.vertices, cage.points.items, normals[0], height,
                                !flags || frame < 2);
            assert_pushed_along(&self, self.frame.previous_vertices, cage.points.items, normals[1],
                                height, false);
        }
        clustess_buffer_destroy(self.context, buffer);
        close_rig(&self);
        release_cage(&cage);
    }
}

/* However its faces are cut, a box's corners have the same angle on each. */
TEST(smooth_normals_follow_the_points) {
    host_cage cage = make_cube(0);
    fan_into_triangles(&cage, CLUSTESS_SCHEME_NONE);
    rig self = open_rig();
    self.extra_outputs = ALL_OUTPUTS;
    place_cage(&self, &cage);
    point normals[8];
    memcpy(normals, cage.points.items, sizeof normals);
    const clustess_dicing dicing = uniform_dicing(4);
    for (int frame = 0; frame < 2; frame++) {
        for (size_t i = 0; frame && i < COUNT_OF(normals); i++) {
            const point at = cage.points.items[i], normal = normals[i];
            cage.points.items[i] =
                (point){0.6f * 3 * at.x - 0.8f * at.y, 0.8f * 3 * at.x + 0.6f * at.y, at.z};
            normals[i] = (point){0.6f * normal.x - 0.8f * normal.y,
                                 0.8f * normal.x + 0.6f * normal.y, normal.z};
        }
        update_points(&self, 0);
        const host_frame *made = run_full_frame(&self, &dicing);
        for (size_t i = 0; i < made->counts.used.vertices; i++)
            for (size_t k = 0; k < COUNT_OF(normals); k++)
                if (point_distance(made->vertices[i], cage.points.items[k]) < 1e-5f)
                    ASSERT_AT_MOST(point_distance(made->normals[i], point_normalized(normals[k])),
                                   1e-4);
    }
    close_rig(&self);
    release_cage(&cage);
}

TEST(hard_edges_split_normals_and_stay_closed) {
    host_cage cage = make_cube(0);
    cage.scheme = CLUSTESS_SCHEME_NONE;
    cage.flags = CLUSTESS_CAGE_SKIP_BAD_PARTS;
    for (size_t corner = 0; corner < cage.face_vertices.count; corner++) {
        if (corner % 4 == 0)
            APPEND(cage.normals,
                   point_sum(cage.points.items[cage.face_vertices.items[corner]], 1,
                             cage.points.items[cage.face_vertices.items[corner + 2]]));
        APPEND(cage.normal_indices, (int32_t)corner / 4);
    }
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS;
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(&self, &dicing);
    clustess_plain_mesh mesh = clustess_plain_mesh_defaults();
    ASSERT_OK(clustess_plain_mesh_create(self.scene, &self.output, 0, &mesh, NULL, &last_error));
    assert_int_equal(mesh.vertex_count, 6 * 9);
    for (size_t i = 0; i < (size_t)3 * mesh.triangle_count; i++)
        ASSERT_AT_MOST(point_distance(point_from(mesh.normals + (size_t)3 * mesh.indices[i]),
                                      point_normalized(cage.normals.items[mesh.faces[i / 3]])),
                       1e-6);
    clustess_plain_mesh_destroy(self.context, &mesh);
    push_by(&self, 0.1f);
    assert_int_equal(count_open_edges(run_full_frame(&self, &dicing)), 0);

    clustess_tessellation bare = tessellation_of(&self, 0);
    bare.normals = NULL;
    ASSERT_REFUSED(clustess_scene_set_tessellation(self.scene, 0, &bare, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "there are normal_indices");
    clustess_mesh *refused = NULL;
    clustess_cage described = describe_cage(&cage);
    described.normal_count = 5;
    ASSERT_REFUSED(clustess_mesh_create(self.context, &described, &refused, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "normal_indices[20] is 5");
    described.scheme = CLUSTESS_SCHEME_BILINEAR;
    ASSERT_REFUSED(clustess_mesh_create(self.context, &described, &refused, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "only for CLUSTESS_SCHEME_NONE");
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concave_faces_are_covered_once),
        cmocka_unit_test(a_face_that_meets_itself_around_a_hole_leaves_that_open),
        cmocka_unit_test(triangles_stay_flat_and_closed_in_cells_and_alike_on_both_back_ends),
        cmocka_unit_test(authored_normals_displace_and_shade_and_may_change_every_frame),
        cmocka_unit_test(smooth_normals_follow_the_points),
        cmocka_unit_test(hard_edges_split_normals_and_stay_closed),
    };
    return cmocka_run_group_tests_name("polygon meshes", tests, NULL, NULL);
}
