/* Kept frames hold what whole ones would, write only what has changed, and say what that was. */
#include "rig.h"

enum {
    GROUND,
    TORUS,
    SPINDLE,
    CRATE,
    OBJECTS
};

enum {
    MAP_SIDE = 32,
    ALL_SPANS = CLUSTESS_BUDGET_INDICES | CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS |
                CLUSTESS_BUDGET_PREVIOUS_VERTICES | CLUSTESS_BUDGET_FACES |
                CLUSTESS_BUDGET_INSTANCES
};

/* One scene, in a rig that keeps its frames and in others that it is compared with. */
typedef struct stage {
    rig scene;
    clustess_map *map;
    void *previous_points[OBJECTS];
    host_frame lying; /* the last frame, as it lies */
} stage;

enum {
    KEPT,
    WHOLE,
    KEPT_ON_CPU /* only when the first is not */
};

typedef struct world {
    host_cage cages[OBJECTS];
    stage stages[3];
    size_t stage_count;
    uint32_t spans, seed;
    point eye;
    clustess_view view;
    clustess_dicing dicing;
    bool is_placed[OBJECTS], was_moved[OBJECTS];
    uint32_t instances[OBJECTS];
} world;

#define FOR_STAGES(name, self)                                                                     \
    for (stage * (name) = (self)->stages; (name) < (self)->stages + (self)->stage_count; (name)++)

static uint32_t random_below(world *self, uint32_t end) {
    return (uint32_t)(next_random(&self->seed) * (float)end) % end;
}

static void set_displacement(world *self, uint32_t material, float scale) {
    FOR_STAGES(each, self) {
        clustess_displacement how = scalar_displacement(scale);
        how.map = each->map;
        ASSERT_OK(clustess_scene_set_displacement(each->scene.scene, material,
                                                  scale != 0 ? &how : NULL, &last_error));
    }
}

static void set_limits(world *self, clustess_amounts limits, bool has_new_output) {
    /* What a kept frame's lists add to the cost of a cluster. */
    static uint32_t list_bytes[4096];
    for (size_t i = 0; i < COUNT_OF(list_bytes); i++)
        list_bytes[i] = 12;
    FOR_STAGES(each, self) {
        const bool is_whole = each == &self->stages[WHOLE];
        clustess_budget budget = clustess_budget_defaults();
        budget.limits = limits;
        budget.flags = self->spans | (is_whole ? 0 : CLUSTESS_BUDGET_KEPT);
        budget.cluster_bytes = is_whole ? list_bytes : NULL;
        ASSERT_OK(clustess_scene_set_budget(each->scene.scene, &budget, &last_error));
        if (has_new_output)
            use_budget(&each->scene, &budget);
    }
}

static void set_placed(world *self, uint32_t id, bool is_placed) {
    FOR_STAGES(each, self) {
        if (is_placed)
            self->instances[id] = add_instance(&each->scene, instance_at(id, 1, (point){0}));
        else
            ASSERT_OK(clustess_scene_remove_instance(each->scene.scene, self->instances[id],
                                                     &last_error));
    }
    self->is_placed[id] = is_placed;
}

/* Gives tessellation `id` the mesh and the points of an object. */
static void wear(world *self, uint32_t id, uint32_t object) {
    FOR_STAGES(each, self) {
        clustess_tessellation worn = tessellation_of(&each->scene, object);
        worn.previous_points = each->previous_points[object];
        ASSERT_OK(clustess_scene_set_tessellation(each->scene.scene, id, &worn, &last_error));
    }
}

static void make_cages(host_cage *cages) {
    cages[GROUND] = make_plane(2, 6);
    cages[TORUS] = make_torus(7);
    cages[SPINDLE] = make_spindle(7);
    cages[CRATE] = make_cube(1.5f);
    for (uint32_t id = 0; id < OBJECTS; id++) {
        project_uvs(&cages[id], 0.11f, 0.3f);
        if (id == CRATE)
            fan_into_triangles(&cages[id], CLUSTESS_SCHEME_LOOP);
        if (id != GROUND)
            move_cage(&cages[id], 0.4f, (point){2 * (float)id - 4, 0.5f, 1});
        cages[id].materials.count = 0;
        for (uint32_t face = 0; face < cages[id].face_sizes.count; face++)
            APPEND(cages[id].materials, id == GROUND ? 0 : id == TORUS ? face / 5 % 3 : 2);
    }
}

static void open_world(world *self, uint32_t spans, uint32_t seed) {
    *self = (world){.stage_count = backend_under_test == CLUSTESS_BACKEND_CPU ? 2 : 3,
                    .spans = spans,
                    .seed = seed,
                    .eye = {0, -5, 2.5f}};
    make_cages(self->cages);
    float texels[MAP_SIDE * MAP_SIDE];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = next_random(&self->seed);
    const clustess_image image = float_image(texels, MAP_SIDE, MAP_SIDE, 1);
    FOR_STAGES(each, self) {
        each->scene = each == self->stages ? open_rig() : open_rig_on(CLUSTESS_BACKEND_CPU);
        ASSERT_OK(clustess_map_create(each->scene.context, &image, 1, &each->map, &last_error));
        for (uint32_t id = 0; id < OBJECTS; id++) {
            const host_cage *cage = &self->cages[id];
            add_cage(&each->scene, cage);
            each->previous_points[id] =
                upload(&each->scene, cage->points.items, cage->points.count * sizeof(point));
        }
    }
    for (uint32_t id = 0; id < OBJECTS; id++) {
        wear(self, id, id);
        set_placed(self, id, true);
    }
    set_displacement(self, 0, 0.15f);
    set_limits(self, (clustess_amounts){.triangles = 150000}, true);
    self->dicing = nested(screen_dicing(&self->view, 2));
    self->dicing.flags |= CLUSTESS_DICING_DETERMINISTIC;
}

static void close_world(world *self) {
    FOR_STAGES(each, self) {
        for (uint32_t id = 0; id < OBJECTS; id++)
            clustess_buffer_destroy(each->scene.context, each->previous_points[id]);
        release_frame(&each->lying);
        clustess_map_destroy(each->map);
        close_rig(&each->scene);
    }
    for (uint32_t id = 0; id < OBJECTS; id++)
        release_cage(&self->cages[id]);
}

static void remember_points(world *self, uint32_t id) {
    const host_cage *cage = &self->cages[id];
    FOR_STAGES(each, self) {
        ASSERT_OK(clustess_buffer_upload(each->scene.context, each->previous_points[id],
                                         cage->points.items, cage->points.count * sizeof(point),
                                         NULL, &last_error));
    }
}

static void send_points(world *self, uint32_t id) {
    FOR_STAGES(each, self) {
        update_points(&each->scene, id);
        if (each != &self->stages[WHOLE])
            ASSERT_OK(clustess_scene_mark_moved(each->scene.scene, &id, 1, NULL, &last_error));
    }
    self->was_moved[id] = true;
}

static void move_object(world *self, uint32_t id, float amount) {
    jiggle_cage(&self->cages[id], amount, random_below(self, 1000));
    send_points(self, id);
}

static void paint_map(world *self) {
    float texels[16];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = next_random(&self->seed);
    const uint32_t x = random_below(self, MAP_SIDE - 4), y = random_below(self, MAP_SIDE - 4);
    FOR_STAGES(each, self) {
        void *buffer = upload(&each->scene, texels, sizeof texels);
        const clustess_image region = float_image(buffer, 4, 4, 1);
        ASSERT_OK(clustess_map_update(each->map, &region, x, y, 0, 1, NULL, &last_error));
        clustess_buffer_destroy(each->scene.context, buffer);
    }
}

static void assert_same_places(const host_frame *first, const host_frame *second) {
    assert_memory_equal(&first->changes.frame, &second->changes.frame,
                        sizeof first->changes - offsetof(clustess_changes, frame));
    assert_memory_equal(first->clusters, second->clusters,
                        first->changes.cluster_end * sizeof *first->clusters);
}

static void assert_within_limits(const stage *kept) {
    const clustess_amounts limits = info_of(&kept->scene).limits, *used = &kept->lying.counts.used;
    ASSERT_AT_MOST(used->triangles, limits.triangles);
    ASSERT_AT_MOST(used->bytes, limits.bytes);
    ASSERT_AT_MOST(kept->lying.changes.vertex_end, limits.vertices);
    ASSERT_AT_MOST(kept->lying.changes.tile_end, limits.tiles);
    ASSERT_AT_MOST(kept->lying.changes.cluster_end, limits.clusters);
}

/* Runs and checks a frame. Objects then stand still, as far as the next one knows. */
static const clustess_changes *step(world *self) {
    self->view = view_from(self->eye, (point){0.3f * self->eye.x, 0.5f, 0}, 240, 160);
    FOR_STAGES(each, self) {
        ASSERT_OK(clustess_scene_commit(each->scene.scene, NULL, &last_error));
        run_frame(&each->scene, &self->dicing);
        if (each == &self->stages[WHOLE])
            continue;
        host_frame lying = {0};
        ASSERT_CHECK(
            download_as_it_lies(each->scene.context, &each->scene.output, &lying, &last_error));
        ASSERT_CHECK(check_changes(&each->lying, &lying, &last_error));
        release_frame(&each->lying);
        each->lying = lying;
    }
    const stage *kept = &self->stages[KEPT];
    assert_within_limits(kept);
    if (self->dicing.patience == 0)
        ASSERT_CHECK(
            check_same_bytes(&kept->scene.frame, &self->stages[WHOLE].scene.frame, &last_error));
    if (self->stage_count > KEPT_ON_CPU) {
        assert_same_places(&kept->lying, &self->stages[KEPT_ON_CPU].lying);
        ASSERT_CHECK(check_same_bytes(&kept->scene.frame, &self->stages[KEPT_ON_CPU].scene.frame,
                                      &last_error));
    }
    for (uint32_t id = 0; id < OBJECTS; id++) {
        if (self->was_moved[id])
            remember_points(self, id);
        self->was_moved[id] = false;
    }
    return &kept->lying.changes;
}

/* A mesh with previous points is written once more after it is added, as after any move. */
static void settle(world *self) {
    assert_true(step(self)->is_whole);
    assert_int_equal(step(self)->new_clusters, 0);
}

static void assert_placed_are_watertight(const world *self) {
    for (uint32_t id = 0; id < OBJECTS; id++)
        if (self->is_placed[id])
            ASSERT_CHECK(
                check_watertight(diced_object(&self->stages[KEPT].scene, id), &last_error));
}

static uint32_t changes_to(const world *self, uint32_t id) {
    return self->stages[KEPT].lying.tessellation_changes[id] & ~(uint32_t)CLUSTESS_CHANGE_SLID;
}

static point random_offset(world *self) {
    const float x = next_random(&self->seed), y = next_random(&self->seed),
                z = next_random(&self->seed);
    return (point){x - 0.5f, y - 0.5f, z - 0.5f};
}

static void change_something(world *self) {
    const uint32_t id = random_below(self, OBJECTS);
    switch (random_below(self, 16)) {
    case 0:
        self->eye = point_sum((point){0, -4, 3}, 5, random_offset(self));
        break;
    case 1:
    case 2:
        move_object(self, id, 0.02f);
        break;
    case 3:
        set_placed(self, id, !self->is_placed[id]);
        break;
    case 4:
        set_displacement(self, id % 3, 0.07f * (float)random_below(self, 3));
        break;
    case 5:
        paint_map(self);
        break;
    case 6: {
        const uint64_t triangles = 20000 + random_below(self, 130000);
        const clustess_amounts limits[] = {{.triangles = triangles},
                                           {.triangles = 150000, .vertices = triangles / 2},
                                           {.triangles = 150000, .clusters = triangles / 150 + 200},
                                           {.triangles = 150000, .bytes = 40 * triangles}};
        set_limits(self, limits[id], false);
        break;
    }
    case 7:
        self->dicing.segment_length = 1 + 4 * next_random(&self->seed);
        self->dicing.flags ^= id ? 0 : CLUSTESS_DICING_SPLIT_POLES;
        break;
    case 8:
        /* For one frame, another mesh takes its id. */
        wear(self, id, (id + 1) % OBJECTS);
        step(self);
        wear(self, id, id);
        break;
    case 9:
        break;
    default:
        self->eye = point_sum(self->eye, 0.15f, random_offset(self));
    }
}

/* Returns the share of frames that were not whole. */
static float run_randomly(uint32_t spans, float patience, uint32_t seed, uint32_t frames) {
    world self;
    open_world(&self, spans, seed);
    self.dicing.patience = patience;
    uint32_t kept = 0;
    for (uint32_t frame = 0; frame < frames; frame++) {
        kept += !step(&self)->is_whole;
        if (patience > 0 || frame % 8 == 0)
            assert_placed_are_watertight(&self);
        change_something(&self);
        if (frame % 3 == 0)
            self.eye = point_sum(self.eye, 0.1f, random_offset(&self));
    }
    close_world(&self);
    print_message("%u of %u frames were kept\n", kept, frames);
    return (float)kept / (float)frames;
}

static uint32_t frames_of_run(uint32_t usual) {
    const char *factor = getenv("CLUSTESS_LONGER_RUNS");
    return usual * (factor ? (uint32_t)strtoul(factor, NULL, 10) : 1);
}

TEST(random_runs_hold_the_bytes_of_whole_frames) {
    ASSERT_BETWEEN(run_randomly(ALL_SPANS, 0, 1, frames_of_run(250)), 0.7, 0.999);
    ASSERT_AT_LEAST(run_randomly(0, 0, 2, frames_of_run(250)), 0.7);
}

TEST(random_runs_with_patience_stay_watertight_and_within_budget) {
    ASSERT_AT_LEAST(run_randomly(ALL_SPANS, 1, 3, frames_of_run(120)), 0.7);
}

/* The library would put the right faces back. */
static void spoil_faces(world *self, uint32_t flip) {
    FOR_STAGES(each, self) {
        host_frame *frame = each->lying.faces ? &each->lying : &each->scene.frame;
        const size_t count = each->lying.faces ? frame->changes.vertex_end : 0;
        for (size_t i = 0; i < count; i++)
            frame->faces[i] ^= flip;
        ASSERT_OK(clustess_buffer_upload(each->scene.context, each->scene.output.faces.data,
                                         frame->faces, count * sizeof(uint32_t), NULL,
                                         &last_error));
    }
}

TEST(a_still_frame_writes_nothing_and_a_flight_writes_little) {
    world self;
    open_world(&self, ALL_SPANS, 4);
    settle(&self);
    const clustess_changes *changes = step(&self);
    assert_false(changes->is_whole || changes->changed_tessellations ||
                 changes->rewritten_triangles || changes->gone_clusters);

    /* With patience, step compares each frame with the last, but not with a whole one. */
    self.dicing.patience = 1e-9f;
    spoil_faces(&self, ~0u);
    uint64_t rewritten = 0, total = 0;
    for (int frame = 0; frame < 20; frame++) {
        self.eye = point_sum((point){0}, 0.995f, self.eye);
        rewritten += step(&self)->rewritten_triangles;
        total += self.stages[KEPT].lying.counts.used.triangles;
    }
    ASSERT_BETWEEN((double)rewritten / (double)total, 1e-3, 0.15);
    close_world(&self);
}

TEST(removing_a_mesh_leaves_the_others_where_they_are) {
    world self;
    open_world(&self, ALL_SPANS, 5);
    settle(&self);
    const uint32_t clusters = self.stages[KEPT].lying.ranges[TORUS].cluster_count;
    set_placed(&self, TORUS, false);
    const clustess_changes *changes = step(&self);
    assert_int_equal(changes->gone_clusters, clusters);
    assert_int_equal(changes->changed_tessellations, 1);
    assert_int_equal(changes->rewritten_triangles, 0);
    set_placed(&self, TORUS, true);
    assert_int_equal(step(&self)->new_clusters, clusters);
    assert_int_equal(changes->changed_tessellations, 1);
    close_world(&self);
}

static bool has_motion(const world *self, uint32_t id) {
    const host_frame *frame = &self->stages[KEPT].scene.frame;
    const clustess_range *range = &frame->ranges[id];
    bool moves = false;
    for (uint32_t i = range->first_vertex; i < range->first_vertex + range->vertex_count; i++)
        moves |= !same_bits(frame->vertices[i], frame->previous_vertices[i]);
    return moves;
}

TEST(motion_starts_and_stops_with_the_mesh) {
    world self;
    open_world(&self, ALL_SPANS, 6);
    self.dicing.mode = CLUSTESS_RATE_UNIFORM;
    self.dicing.visibility = 0;
    settle(&self);
    for (uint32_t frame = 0; frame < 4; frame++) {
        if (frame < 2)
            move_object(&self, SPINDLE, 0.02f);
        assert_int_equal(step(&self)->changed_tessellations, frame < 3);
        assert_int_equal(changes_to(&self, SPINDLE), frame < 3 ? CLUSTESS_CHANGE_MOVED : 0);
        assert_int_equal(has_motion(&self, SPINDLE), frame < 2);
    }
    close_world(&self);
}

TEST(a_mesh_with_a_bad_point_is_inactive_until_that_is_mended) {
    world self;
    open_world(&self, ALL_SPANS, 7);
    step(&self);
    const point good = self.cages[TORUS].points.items[3];
    for (uint32_t frame = 0; frame < 8; frame++) {
        self.cages[TORUS].points.items[3].y = frame < 4 ? NAN : good.y;
        if (frame % 4 == 0)
            send_points(&self, TORUS);
        self.eye.x += frame % 2 ? 0 : 0.3f;
        step(&self);
        assert_int_equal(self.stages[KEPT].lying.counts.inactive_triangles > 0, frame < 4);
    }
    close_world(&self);
}

TEST(patience_holds_rates_for_a_while_and_not_across_a_cut) {
    world self;
    open_world(&self, ALL_SPANS, 8);
    self.dicing.patience = 1;
    step(&self);
    const host_frame *whole = &self.stages[WHOLE].scene.frame;
    uint32_t rebuilds = 0, refits = 0, frames = 40;
    for (uint32_t frame = 0; frame < frames; frame++) {
        self.eye = point_sum((point){0}, 0.99f, self.eye);
        move_object(&self, GROUND, 1e-3f);
        step(&self);
        assert_placed_are_watertight(&self);
        rebuilds += changes_to(&self, GROUND) == CLUSTESS_CHANGE_NEW;
        refits += changes_to(&self, GROUND) == CLUSTESS_CHANGE_MOVED;
        ASSERT_BETWEEN((double)triangles_of(&self.stages[KEPT].scene, GROUND) /
                           whole->ranges[GROUND].triangle_count,
                       0.7, 1.4);
    }
    ASSERT_BETWEEN(rebuilds, 2, frames / 3.0);
    assert_int_equal(rebuilds + refits, frames);
    self.eye = (point){3, 9, 12};
    step(&self);
    assert_int_equal(triangles_of(&self.stages[KEPT].scene, GROUND),
                     whole->ranges[GROUND].triangle_count);

    /* However little is out of date, a still scene catches up. */
    self.eye.z -= 1;
    for (int frame = 0; frame < 100 && (frame < 2 || memcmp(&whole->counts.used,
                                                            &self.stages[KEPT].lying.counts.used,
                                                            sizeof whole->counts.used) != 0);
         frame++)
        step(&self);
    self.dicing.patience = 0;
    assert_int_equal(step(&self)->rewritten_triangles, 0);
    close_world(&self);
}

TEST(another_output_or_zeroed_changes_give_a_whole_frame) {
    world self;
    open_world(&self, ALL_SPANS, 9);
    step(&self);
    FOR_STAGES(each, &self) {
        const clustess_changes zeros = {0};
        const clustess_span span = each->scene.output.changes;
        ASSERT_OK(clustess_buffer_upload(each->scene.context, span.data, &zeros, span.bytes, NULL,
                                         &last_error));
    }
    assert_true(step(&self)->is_whole);
    assert_false(step(&self)->is_whole);
    FOR_STAGES(each, &self) {
        clustess_span *normals = &each->scene.output.normals;
        void *other = NULL;
        ASSERT_OK(clustess_buffer_create(each->scene.context, normals->bytes, &other, &last_error));
        clustess_buffer_destroy(each->scene.context, normals->data);
        normals->data = other;
    }
    assert_true(step(&self)->is_whole);
    close_world(&self);
}

TEST(a_plain_mesh_of_a_kept_frame_is_that_of_a_whole_one) {
    world self;
    open_world(&self, ALL_SPANS, 10);
    for (int frame = 0; frame < 3; frame++) {
        step(&self);
        self.eye.x += 0.5f;
    }
    for (uint32_t id = 0; id < OBJECTS; id++) {
        clustess_plain_mesh meshes[2];
        for (size_t i = 0; i < 2; i++) {
            meshes[i] = clustess_plain_mesh_defaults();
            const rig *scene = &self.stages[i].scene;
            ASSERT_OK(clustess_plain_mesh_create(scene->scene, &scene->output, id, &meshes[i], NULL,
                                                 &last_error));
        }
        assert_int_equal(meshes[0].vertex_count, meshes[1].vertex_count);
        assert_int_equal(meshes[0].triangle_count, meshes[1].triangle_count);
        assert_memory_equal(meshes[0].vertices, meshes[1].vertices,
                            meshes[0].vertex_count * sizeof(point));
        assert_memory_equal(meshes[0].indices, meshes[1].indices,
                            meshes[0].triangle_count * sizeof(uint32_t[3]));
        for (size_t i = 0; i < 2; i++)
            clustess_plain_mesh_destroy(self.stages[i].scene.context, &meshes[i]);
    }
    close_world(&self);
}

static void lift(void *user, const clustess_vertex_batch *batch) {
    (void)user;
    for (size_t i = 0; i < batch->cluster->vertex_count; i++)
        batch->vertices[3 * i + 2] += 0.1f * sinf(5 * batch->vertices[3 * i]);
}

TEST(the_renderer_displaces_each_cluster_once) {
    if (backend_under_test != CLUSTESS_BACKEND_CPU)
        skip();
    world self;
    open_world(&self, CLUSTESS_BUDGET_INDICES, 11);
    for (int frame = 0; frame < 6; frame++) {
        self.view = view_from(self.eye, (point){0}, 240, 160);
        self.eye.x += 0.2f;
        FOR_STAGES(each, &self) {
            run_frame(&each->scene, &self.dicing);
            ASSERT_OK(clustess_scene_move_vertices(each->scene.scene, &each->scene.output, lift,
                                                   NULL, 0, &last_error));
            fetch_frame(&each->scene);
        }
        ASSERT_CHECK(check_same_bytes(&self.stages[KEPT].scene.frame,
                                      &self.stages[WHOLE].scene.frame, &last_error));
    }
    close_world(&self);
}

TEST(misuse_is_refused_by_name) {
    world self;
    open_world(&self, 0, 12);
    rig *kept = &self.stages[KEPT].scene;
    const uint32_t unknown = OBJECTS;
    ASSERT_REFUSED(clustess_scene_mark_moved(kept->scene, &unknown, 1, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "tessellation 4");
    ASSERT_REFUSED(clustess_scene_mark_moved(kept->scene, NULL, 1, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "NULL");
    clustess_dicing dicing = uniform_dicing(2);
    ASSERT_OK(clustess_scene_set_dicing(kept->scene, &dicing, NULL, &last_error));
    ASSERT_REFUSED(clustess_scene_tessellate(kept->scene, &kept->output, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "CLUSTESS_DICING_NESTED");
    dicing = nested(dicing);
    dicing.patience = NAN;
    ASSERT_REFUSED(clustess_scene_set_dicing(kept->scene, &dicing, NULL, &last_error),
                   CLUSTESS_INVALID_ARGUMENT, "patience");
    dicing.patience = 0;
    ASSERT_OK(clustess_scene_set_dicing(kept->scene, &dicing, NULL, &last_error));
    clustess_output output = kept->output;
    output.gone_clusters = (clustess_span){0};
    ASSERT_REFUSED(clustess_scene_tessellate(kept->scene, &output, NULL, &last_error),
                   CLUSTESS_BUDGET_TOO_SMALL, "output.gone_clusters");
    close_world(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_runs_hold_the_bytes_of_whole_frames),
        cmocka_unit_test(random_runs_with_patience_stay_watertight_and_within_budget),
        cmocka_unit_test(a_still_frame_writes_nothing_and_a_flight_writes_little),
        cmocka_unit_test(removing_a_mesh_leaves_the_others_where_they_are),
        cmocka_unit_test(motion_starts_and_stops_with_the_mesh),
        cmocka_unit_test(a_mesh_with_a_bad_point_is_inactive_until_that_is_mended),
        cmocka_unit_test(patience_holds_rates_for_a_while_and_not_across_a_cut),
        cmocka_unit_test(another_output_or_zeroed_changes_give_a_whole_frame),
        cmocka_unit_test(a_plain_mesh_of_a_kept_frame_is_that_of_a_whole_one),
        cmocka_unit_test(the_renderer_displaces_each_cluster_once),
        cmocka_unit_test(misuse_is_refused_by_name),
    };
    return cmocka_run_group_tests_name("kept frames", tests, NULL, NULL);
}
