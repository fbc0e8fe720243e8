/* Values that are not finite make their own triangles inactive, and change nothing else. */
#include "rig.h"

static const float poisons[] = {NAN, INFINITY, -INFINITY};

enum {
    VICTIM = 1 /* of three tessellations */
};

typedef struct trio {
    rig set;
    host_cage healthy, victim;
    clustess_view view;
    host_frame clean;
    uint32_t dicing_flags;
} trio;

static void open_trio(trio *self, host_cage victim, uint32_t outputs) {
    *self = (trio){open_rig(),
                   load_top(),
                   victim,
                   view_from((point){1, 2, 5}, (point){0}, 320, 180),
                   {.vertices = NULL},
                   CLUSTESS_DICING_DETERMINISTIC};
    self->victim.materials.count = 0;
    for (size_t i = 0; i < self->victim.face_sizes.count; i++)
        APPEND(self->victim.materials, 77);
    self->set.extra_outputs = outputs;
    for (int i = 0; i < 3; i++)
        place_cage(&self->set, i == VICTIM ? &self->victim : &self->healthy);
}

static void close_trio(trio *self) {
    release_frame(&self->clean);
    close_rig(&self->set);
    release_cage(&self->healthy);
    release_cage(&self->victim);
}

/* Rate 0 is from the camera. */
static clustess_dicing dicing_of(const trio *self, uint32_t rate) {
    clustess_dicing dicing = rate ? uniform_dicing(rate) : screen_dicing(&self->view, 2);
    dicing.flags = self->dicing_flags;
    return dicing;
}

static void keep_clean_frame(trio *self, uint32_t rate) {
    const clustess_dicing dicing = dicing_of(self, rate);
    assert_int_equal(run_full_frame(&self->set, &dicing)->counts.inactive_triangles, 0);
    ASSERT_CHECK(download_frame(self->set.context, &self->set.output, &self->clean, &last_error));
}

static bool is_inactive(point vertex) {
    assert_true(isnan(vertex.x) ||
                (isfinite(vertex.x) && isfinite(vertex.y) && isfinite(vertex.z)));
    return isnan(vertex.x);
}

/* Returns the share of the victim's triangles that is inactive. */
static double run_poisoned_frame(trio *self, uint32_t rate) {
    const clustess_dicing dicing = dicing_of(self, rate);
    const host_frame *frame = run_full_frame(&self->set, &dicing);
    ASSERT_AT_MOST(frame->counts.used.triangles, self->clean.counts.used.triangles);
    uint32_t inactive = 0;
    for (const uint32_t *at = frame->indices;
         at < frame->indices + 3 * frame->counts.used.triangles; at += 3)
        inactive += is_inactive(frame->vertices[at[0]]) + is_inactive(frame->vertices[at[1]]) +
                        is_inactive(frame->vertices[at[2]]) >
                    0;
    assert_int_equal(frame->counts.inactive_triangles, inactive);
    for (uint32_t id = 0; id < 3; id += 2) {
        const clustess_range *now = &frame->ranges[id], *before = &self->clean.ranges[id];
        assert_int_equal(now->vertex_count, before->vertex_count);
        assert_memory_equal(frame->vertices + now->first_vertex,
                            self->clean.vertices + before->first_vertex,
                            now->vertex_count * sizeof(point));
    }
    for (size_t i = 0; frame->normals && i < frame->counts.used.vertices; i++)
        ASSERT_BETWEEN(point_length(frame->normals[i]), 0.999, 1.001);
    return (double)inactive / triangles_of(&self->set, VICTIM);
}

static void poison_points(host_cage victim, uint32_t outputs) {
    trio self;
    open_trio(&self, victim, outputs);
    const uint32_t rates[] = {0, 2, 9};
    uint32_t seed = 1;
    for (size_t i = 0; i < 3 * COUNT_OF(rates); i++) {
        keep_clean_frame(&self, rates[i / 3]);
        float *coordinate = (float *)self.victim.points.items +
                            (size_t)(next_random(&seed) * 2.999f * (float)victim.points.count);
        const float kept = *coordinate;
        *coordinate = poisons[i % 3];
        update_points(&self.set, VICTIM);
        ASSERT_BETWEEN(run_poisoned_frame(&self, rates[i / 3]), 1e-9, 0.7);
        *coordinate = kept;
        update_points(&self.set, VICTIM);
    }
    close_trio(&self);
}

TEST(control_points_of_every_kind_of_patch) {
    for (uint32_t outputs = 0; outputs <= CLUSTESS_BUDGET_NORMALS;
         outputs += CLUSTESS_BUDGET_NORMALS) {
        host_cage torus = make_torus(12);
        poison_points(triangulate_cage(&torus), outputs);
        poison_points(torus, outputs);
        poison_points(make_plane(8, 1), outputs);
        poison_points(load_top(), outputs);
        poison_points(make_spindle(70), outputs);
    }
}

static void set_live_transform(trio *self, uint32_t instance_id, const void *live) {
    clustess_instance instance = instance_at(VICTIM, 1, (point){0});
    instance.live_object_to_world = live;
    ASSERT_OK(clustess_scene_set_instance(self->set.scene, instance_id, &instance, &last_error));
}

TEST(transforms_unless_another_instance_shares_the_tessellation) {
    for (uint32_t i = 0; i < 2 * COUNT_OF(poisons); i++) {
        trio self;
        open_trio(&self, load_top(), 0);
        const uint32_t rate = i % 2 * 5;
        keep_clean_frame(&self, rate);
        clustess_instance spoilt = instance_at(VICTIM, 1, (point){0});
        spoilt.object_to_world[2 * i + 1] = poisons[i / 2];
        void *live = upload(&self.set, spoilt.object_to_world, sizeof spoilt.object_to_world);
        set_live_transform(&self, VICTIM, live);
        ASSERT_BETWEEN(run_poisoned_frame(&self, rate), 1, 1);
        add_instance(&self.set, instance_at(VICTIM, 1, (point){0}));
        ASSERT_BETWEEN(run_poisoned_frame(&self, rate), 0, 0);
        assert_memory_equal(self.set.frame.vertices, self.clean.vertices,
                            self.clean.counts.used.vertices * sizeof(point));
        clustess_buffer_destroy(self.set.context, live);
        close_trio(&self);
    }
}

TEST(texels_of_scalar_and_vector_maps) {
    for (uint32_t i = 0; i < 3 * COUNT_OF(poisons); i++) {
        host_cage plane = make_plane(4, 1);
        project_uvs(&plane, 0.5f, 0.5f);
        trio self;
        open_trio(&self, plane, i % 2 ? CLUSTESS_BUDGET_NORMALS : 0);
        float texels[16][16][3] = {0};
        const clustess_image image = float_image(&texels[0][0][0], 16, 16, 3);
        clustess_displacement how = scalar_displacement(0.1f);
        how.kind = (clustess_displacement_kind)(i / 3);
        displace(&self.set, 77, &image, 1, how);
        keep_clean_frame(&self, 8);
        texels[3][4][0] = poisons[i % 3];
        displace(&self.set, 77, &image, 1, how);
        ASSERT_BETWEEN(run_poisoned_frame(&self, 8), 0.004, 0.1);
        close_trio(&self);
    }
}

TEST(points_and_texels_of_cells) {
    for (uint32_t i = 0; i < 2 * COUNT_OF(poisons); i++) {
        host_cage plane = make_plane(6, 15);
        project_uvs(&plane, 0.1f, 0.5f);
        trio self;
        open_trio(&self, plane, i % 2 ? CLUSTESS_BUDGET_NORMALS : 0);
        self.dicing_flags |= CLUSTESS_DICING_NESTED;
        float texels[16][16] = {0};
        const clustess_image image = float_image(&texels[0][0], 16, 16, 1);
        displace(&self.set, 77, &image, 1, scalar_displacement(0.1f));
        keep_clean_frame(&self, 0);
        ASSERT_AT_LEAST(count_cell_sizes(&self.clean), 1);
        if (i < COUNT_OF(poisons))
            texels[7][8] = poisons[i];
        else
            self.victim.points.items[8].y = poisons[i % COUNT_OF(poisons)];
        displace(&self.set, 77, &image, 1, scalar_displacement(0.1f));
        update_points(&self.set, VICTIM);
        ASSERT_BETWEEN(run_poisoned_frame(&self, 0), 1e-9, 0.2);
        close_trio(&self);
    }
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_points_of_every_kind_of_patch),
        cmocka_unit_test(transforms_unless_another_instance_shares_the_tessellation),
        cmocka_unit_test(texels_of_scalar_and_vector_maps),
        cmocka_unit_test(points_and_texels_of_cells),
    };
    return cmocka_run_group_tests_name("inactive", tests, NULL, NULL);
}
