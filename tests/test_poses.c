/* One mesh in several poses and displacements: time steps, and hits on the displaced surface. */
#include "limit_frame.h"

enum {
    STEPS = 5
};

static const float bumps[] = {0.1f, 0.9f, 0.4f, 0.6f};

static void displace_by_bumps(rig *self, uint32_t material, float scale) {
    const clustess_image image = float_image(bumps, 2, 2, 1);
    displace(self, material, &image, 1, scalar_displacement(scale));
}

static host_cage make_subject(clustess_scheme scheme) {
    host_cage cage = make_spindle(6);
    project_uvs(&cage, 0.4f, 0.1f);
    cage.scheme = scheme;
    if (has_triangle_patches(&cage))
        fan_into_triangles(&cage, scheme);
    return cage;
}

static clustess_dicing steady(clustess_dicing dicing) {
    dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
    return dicing;
}

TEST(tessellations_of_one_mesh_wear_their_own_displacements) {
    host_cage cage = make_subject(CLUSTESS_SCHEME_CATMULL_CLARK);
    const float scales[] = {0.1f, 0, -0.05f};
    const uint32_t offsets[] = {0, 5, UINT32_MAX};
    const clustess_dicing dicing = steady(nested(world_dicing(0.05f)));
    rig self = open_rig();
    place_cage(&self, &cage);
    clustess_tessellation copy = tessellation_of(&self, 0);
    for (uint32_t i = 0, id = 0; i < COUNT_OF(scales); i++) {
        copy.displacement_offset = offsets[i];
        if (i) {
            ASSERT_OK(clustess_scene_add_tessellation(self.scene, &copy, &id, &last_error));
            add_instance(&self, instance_at(id, 1, (point){0}));
        }
        if (scales[i] != 0)
            displace_by_bumps(&self, offsets[i], scales[i]);
    }
    const host_frame *frame = run_full_frame(&self, &dicing);
    for (uint32_t i = 0; i < COUNT_OF(scales); i++) {
        rig alone = open_rig();
        place_cage(&alone, &cage);
        if (scales[i] != 0)
            displace_by_bumps(&alone, 0, scales[i]);
        const host_frame *expected = run_full_frame(&alone, &dicing);
        assert_int_equal(frame->ranges[i].vertex_count, expected->counts.used.vertices);
        assert_memory_equal(frame->vertices + frame->ranges[i].first_vertex, expected->vertices,
                            expected->counts.used.vertices * sizeof(point));
        close_rig(&alone);
    }

    /* A kept frame sees the change. */
    self.extra_outputs = CLUSTESS_BUDGET_KEPT;
    const clustess_dicing even = nested(uniform_dicing(4));
    const point pushed = run_full_frame(&self, &even)->vertices[0];
    copy.displacement_offset = 5;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &copy, &last_error));
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    assert_int_equal(run_frame(&self, &even)->changes.changed_tessellations, 1);
    ASSERT_AT_LEAST(point_distance(frame->vertices[0], pushed), 0.005);
    assert_on_limit_surface(&self);
    close_rig(&self);
    release_cage(&cage);
}

/* Tessellation 1 has no steps. Returns their buffer. */
static void *add_steps(rig *self, host_cage *cage, host_cage poses[STEPS]) {
    const size_t count = cage->points.count;
    point *points = allocate_zeroed(STEPS * count, sizeof *points);
    for (uint32_t step = 0; step < STEPS; step++) {
        poses[step] = *cage;
        poses[step].points.items =
            memcpy(points + step * count, cage->points.items, count * sizeof *points);
        jiggle_cage(&poses[step], 0.03f * (float)step, step);
    }
    place_cage(self, cage);
    place_cage(self, cage);
    void *buffer = upload(self, points, STEPS * count * sizeof *points);
    clustess_tessellation blurred = tessellation_of(self, 0);
    blurred.step_points = buffer;
    blurred.step_count = STEPS;
    ASSERT_OK(clustess_scene_set_tessellation(self->scene, 0, &blurred, &last_error));
    return buffer;
}

static void assert_steps_are_frames(clustess_scheme scheme, bool is_displaced) {
    host_cage cage = make_subject(scheme), poses[STEPS];
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS;
    void *buffer = add_steps(&self, &cage, poses);
    if (is_displaced)
        displace_by_bumps(&self, 0, 0.05f);
    clustess_dicing dicing = steady(uniform_dicing(5));
    run_full_frame(&self, &dicing);
    for (uint32_t step = STEPS; step--;) {
        rig expected = open_rig();
        expected.extra_outputs = self.extra_outputs;
        /* The rest pose decides the packing. */
        place_cage(&expected, &cage);
        place_cage(&expected, &cage);
        expected.objects.items[0].cage = &poses[step];
        update_points(&expected, 0);
        if (is_displaced)
            displace_by_bumps(&expected, 0, 0.05f);
        ASSERT_OK(clustess_scene_fill_step(self.scene, &self.output, step, NULL, &last_error));
        ASSERT_CHECK(
            check_same_bytes(fetch_frame(&self), run_full_frame(&expected, &dicing), &last_error));
        close_rig(&expected);
    }

    /* Rates that follow the camera stay those of the frame. */
    clustess_view view;
    dicing = close_up_dicing(&self, &view, 12);
    const clustess_counts counts = run_full_frame(&self, &dicing)->counts;
    ASSERT_OK(clustess_scene_fill_step(self.scene, &self.output, STEPS - 1, NULL, &last_error));
    assert_memory_equal(&fetch_frame(&self)->counts, &counts, sizeof counts);
    self.objects.items[0].cage = &poses[STEPS - 1];
    update_points(&self, 0);
    assert_watertight(&self);
    if (!is_displaced)
        assert_on_limit_surface(&self);
    clustess_buffer_destroy(self.context, buffer);
    close_rig(&self);
    free(poses->points.items);
    release_cage(&cage);
}

TEST(a_time_step_has_the_bytes_of_a_frame_in_its_pose) {
    for (uint32_t variant = 0; variant < 8; variant++)
        assert_steps_are_frames((clustess_scheme)(variant / 2), variant % 2);
}

TEST(a_step_is_refused_by_name) {
    host_cage cage = make_subject(CLUSTESS_SCHEME_BILINEAR), poses[STEPS];
    rig self = open_rig();
    void *buffer = add_steps(&self, &cage, poses);
    const clustess_dicing dicing = nested(uniform_dicing(4));
    run_full_frame(&self, &dicing);
    ASSERT_REFUSED(clustess_scene_fill_step(self.scene, &self.output, STEPS, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "more than 5 steps");
    clustess_output shorter = self.output;
    shorter.vertices.bytes -= sizeof(point);
    ASSERT_REFUSED(clustess_scene_fill_step(self.scene, &shorter, 0, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "the frame's had");
    self.extra_outputs = CLUSTESS_BUDGET_KEPT;
    run_full_frame(&self, &dicing);
    ASSERT_REFUSED(clustess_scene_fill_step(self.scene, &self.output, 0, NULL, &last_error),
                   CLUSTESS_UNSUPPORTED, "CLUSTESS_BUDGET_KEPT");
    clustess_tessellation bad = tessellation_of(&self, 0);
    bad.step_count = 2;
    ASSERT_REFUSED(clustess_scene_set_tessellation(self.scene, 0, &bad, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "step_points");
    clustess_buffer_destroy(self.context, buffer);
    close_rig(&self);
    free(poses->points.items);
    release_cage(&cage);
}

#define HEIGHT 0.2

static exact pushed_limit(const rig_object *object, face_position at) {
    return exact_sum(limit_jet(object, POSITIONS, at).value, HEIGHT, limit_normal(object, at));
}

static double distance_to(clustess_vector made, exact expected) {
    return exact_distance(exact_of(point_from(made.at)), expected);
}

/* An even push leaves the normals as they are. The torus also turns over, so its heights do. */
TEST(a_hit_gives_the_displaced_position_normal_and_motion) {
    host_cage cages[] = {make_torus(6), make_torus(6)};
    for (point *at = cages[1].points.items; at < cages[1].points.items + cages[1].points.count;
         at++)
        *at = (point){at->x, 0.8f * at->y - 0.6f * at->z, 0.8f * at->z + 0.6f * at->y};
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_PREVIOUS_VERTICES;
    place_cage(&self, &cages[0]);
    add_cage(&self, &cages[1]);
    const rig_object *objects = self.objects.items;
    clustess_tessellation moving = tessellation_of(&self, 0);
    moving.previous_points = objects[1].points;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &moving, &last_error));
    const clustess_image image = float_image(&(float){1}, 1, 1, 1);
    displace(&self, 0, &image, 1, scalar_displacement((float)HEIGHT));
    const clustess_dicing dicing = uniform_dicing(40);
    const host_frame *frame = run_full_frame(&self, &dicing);
    clustess_span span;
    ASSERT_OK(clustess_mesh_get_tables(objects->mesh, CLUSTESS_TABLE_FORMAT, &span, &last_error));
    void *tables = allocate_zeroed(span.bytes, 1);
    ASSERT_OK(
        clustess_buffer_download(self.context, tables, span.data, span.bytes, NULL, &last_error));
    const uint64_t clusters = CLUSTESS_ADDRESS(frame->clusters),
                   vertices = CLUSTESS_ADDRESS(frame->vertices);
    for (uint32_t id = 0, seed = 1; id < frame->counts.used.clusters; id++) {
        const uint32_t primitive = id % frame->clusters[id].triangle_count;
        const float b1 = 0.5f * next_random(&seed), b2 = 0.5f * next_random(&seed);
        const clustess_hit hit =
            clustess_decode_hit(clusters, CLUSTESS_ADDRESS(frame->tiles), id, primitive, b1, b2);
        const clustess_corners corners = clustess_decode_corners(clusters, id, primitive);
        const clustess_displaced found = clustess_hit_displaced(
                                     vertices, CLUSTESS_ADDRESS(frame->normals),
                                     CLUSTESS_ADDRESS(frame->previous_vertices), corners, b1, b2),
                                 bare = clustess_hit_displaced(vertices, 0, 0, corners, b1, b2);
        const face_position at = {hit.face, hit.subface, hit.u, hit.v};
        const exact position = pushed_limit(objects, at),
                    motion = exact_sum(position, -1, pushed_limit(objects + 1, at));
        ASSERT_AT_MOST(distance_to(found.position, position), 1e-3);
        ASSERT_AT_MOST(distance_to(found.normal, limit_normal(objects, at)), 1e-3);
        ASSERT_AT_MOST(distance_to(bare.normal, limit_normal(objects, at)), 0.03);
        ASSERT_AT_MOST(distance_to(found.motion, motion), 1e-3);
        ASSERT_BETWEEN(distance_to(bare.motion, (exact){0, 0, 0}), 0, 0);
        ASSERT_AT_MOST(
            distance_to(clustess_hit_lifted_motion(CLUSTESS_ADDRESS(tables), hit, bare.position,
                                                   CLUSTESS_ADDRESS(cages[0].points.items),
                                                   CLUSTESS_ADDRESS(cages[1].points.items), 12),
                        motion),
            1e-3);
    }
    free(tables);
    close_rig(&self);
    release_cage(&cages[0]);
    release_cage(&cages[1]);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tessellations_of_one_mesh_wear_their_own_displacements),
        cmocka_unit_test(a_time_step_has_the_bytes_of_a_frame_in_its_pose),
        cmocka_unit_test(a_step_is_refused_by_name),
        cmocka_unit_test(a_hit_gives_the_displaced_position_normal_and_motion),
    };
    return cmocka_run_group_tests_name("poses", tests, NULL, NULL);
}
