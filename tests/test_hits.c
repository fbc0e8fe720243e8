/* Hit decoding, and motion. */
#include "cli/tracer.h"
#include "hit_query.h"
#include "limit_frame.h"

#ifdef CLUSTESS_HAS_CUDA
#include "kernels.h"
#endif

static void answer_queries(const rig *self, uint32_t id, const void *previous_points,
                           hit_query *queries, size_t count) {
    clustess_span tables;
    ASSERT_OK(clustess_mesh_get_tables(self->objects.items[id].mesh, CLUSTESS_TABLE_FORMAT, &tables,
                                       &last_error));
    const hit_sources from = {
        CLUSTESS_ADDRESS(self->output.clusters.data),     CLUSTESS_ADDRESS(self->output.tiles.data),
        CLUSTESS_ADDRESS(self->output.instances.data),    CLUSTESS_ADDRESS(tables.data),
        CLUSTESS_ADDRESS(self->objects.items[id].points), CLUSTESS_ADDRESS(previous_points)};
    for (size_t i = 0; backend_under_test == CLUSTESS_BACKEND_CPU && i < count; i++)
        answer_query(from, &queries[i]);
#ifdef CLUSTESS_HAS_CUDA
    if (backend_under_test == CLUSTESS_BACKEND_CUDA) {
        void *buffer = upload(self, queries, count * sizeof *queries);
        assert_true(answer_queries_on_gpu(from, buffer, (uint32_t)count));
        ASSERT_OK(clustess_buffer_download(self->context, queries, buffer, count * sizeof *queries,
                                           NULL, &last_error));
        clustess_buffer_destroy(self->context, buffer);
    }
#endif
}

static face_position position_of_hit(const clustess_hit *hit) {
    return (face_position){hit->face, hit->subface, hit->u, hit->v};
}

static point point_in_triangle(const host_frame *frame, const point *values,
                               const hit_query *query) {
    const uint32_t *at =
        frame->indices +
        (size_t)3 * (frame->clusters[query->cluster].first_triangle + query->primitive);
    return point_sum(
        point_sum(values[at[0]], query->b1, point_difference(values[at[1]], values[at[0]])),
        query->b2, point_difference(values[at[2]], values[at[0]]));
}

/* Each hit is followed by these, on the same triangle: its corners, its sides' middles, its centre.
 */
static const float landmarks[][2] = {{0, 0},       {1, 0},    {0, 1},          {0.5f, 0},
                                     {0.5f, 0.5f}, {0, 0.5f}, {0.333f, 0.333f}};
enum {
    QUERIES_PER_HIT = 1 + COUNT_OF(landmarks),
    MOST_HITS = 1500
};

typedef struct traced_hits {
    hit_query queries[MOST_HITS][QUERIES_PER_HIT];
    point places[MOST_HITS];
    uint32_t tiles[MOST_HITS];
    size_t count;
} traced_hits;

static traced_hits *trace_hits(const rig *self, float size) {
    const host_frame *frame = &self->frame;
    tracer *scene = create_tracer(frame, self->instances.items, 1, &last_error);
    assert_non_null(scene);
    traced_hits *hits = allocate_zeroed(1, sizeof *hits);
    uint32_t seed = 4;
    for (int attempt = 0; attempt < MOST_HITS; attempt++) {
        const point askew = {next_random(&seed) - 0.5f, next_random(&seed) - 0.5f,
                             next_random(&seed) - 0.5f};
        const point target =
            frame->vertices[(size_t)(next_random(&seed) * (float)frame->counts.used.vertices)];
        const ray path = {point_sum(target, size, askew),
                          point_sum((point){0.01f, 0.007f, -0.004f}, -1, askew)};
        ray_hit hit;
        if (!trace(scene, path, &hit))
            continue;
        const uint32_t cluster = frame->tiles[hit.tile].cluster;
        const clustess_primitive found = clustess_find_primitive(
            CLUSTESS_ADDRESS(frame->clusters), CLUSTESS_ADDRESS(frame->ranges), 0, hit.triangle);
        assert_int_equal(found.cluster_id, cluster);
        const clustess_corners corners =
            clustess_decode_corners(CLUSTESS_ADDRESS(frame->clusters), cluster, found.primitive);
        assert_memory_equal(corners.vertices, frame->indices + (size_t)3 * hit.triangle,
                            sizeof corners);
        for (size_t k = 0; k < QUERIES_PER_HIT; k++)
            hits->queries[hits->count][k] = (hit_query){.cluster = cluster,
                                                        .primitive = found.primitive,
                                                        .b1 = k ? landmarks[k - 1][0] : hit.u,
                                                        .b2 = k ? landmarks[k - 1][1] : hit.v};
        hits->tiles[hits->count] = hit.tile;
        hits->places[hits->count++] = point_sum(path.origin, hit.distance, path.direction);
    }
    ASSERT_AT_LEAST(hits->count, 300);
    destroy_tracer(scene);
    return hits;
}

static void assert_derivatives_match(const clustess_jet *made, const exact_jet *expected,
                                     double least_scale) {
    const double scale =
        sqrt(exact_dot(expected->du, expected->du) + exact_dot(expected->dv, expected->dv));
    ASSERT_AT_MOST(exact_distance(exact_of(point_from(made->du)), expected->du),
                   1e-3 * fmax(scale, least_scale));
    ASSERT_AT_MOST(exact_distance(exact_of(point_from(made->dv)), expected->dv),
                   1e-3 * fmax(scale, least_scale));
}

static void assert_answers_match(const rig *self, const rig_object *before, const hit_query *query,
                                 double size, bool has_derivatives) {
    const rig_object *object = &self->objects.items[0];
    const face_position at = position_of_hit(&query->hit);
    const exact_jet surface = limit_jet(object, POSITIONS, at);
    const exact moved = exact_sum(surface.value, -1, limit_jet(before, POSITIONS, at).value);
    ASSERT_AT_MOST(exact_distance(exact_of(point_from(query->surface.value)), surface.value),
                   1e-5 * size);
    ASSERT_AT_MOST(exact_distance(exact_of(point_from(query->motion.value)), moved), 1e-5 * size);
    if (query->primitive % 2 == 0)
        ASSERT_AT_MOST(exact_distance(exact_of(point_from(query->primvar.value)), surface.value),
                       1e-5 * size);
    const exact_jet uv = object->cage->uv_sets.count
                             ? limit_jet(object, 0, at)
                             : (exact_jet){{at.u, at.v, 0}, {1, 0, 0}, {0, 1, 0}};
    ASSERT_AT_MOST(exact_distance(exact_of(point_from(query->uv.value)), uv.value), 1e-5);
    if (has_derivatives) {
        assert_derivatives_match(&query->surface, &surface, 1e-3 * size);
        assert_derivatives_match(&query->uv, &uv, 1e-3);
    }
}

static void assert_hits_decode(host_cage *cage, bool is_nested) {
    const float size = cage_diagonal(cage);
    for (size_t face = 0; face < cage->materials.count; face++)
        cage->materials.items[face] = (uint32_t)face % 3;
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_INSTANCES | CLUSTESS_BUDGET_PREVIOUS_VERTICES;
    place_cage(&self, cage);
    const clustess_cage topology = describe_cage(cage);
    const rig_object before = {
        cage, create_oracle(&topology), NULL,
        upload(&self, cage->points.items, cage->points.count * sizeof(point)), NULL};
    jiggle_cage(cage, 0.002f * size, 1);
    update_points(&self, 0);
    clustess_tessellation moving = tessellation_of(&self, 0);
    moving.previous_points = before.points;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &moving, &last_error));
    clustess_view view;
    const clustess_dicing dicing =
        is_nested ? close_up_dicing(&self, &view, 5) : world_dicing(size / 120);
    const host_frame *frame = run_full_frame(&self, &dicing);

    host_frame previous = *frame;
    previous.vertices = frame->previous_vertices;
    const diced_cage earlier = {&previous, 0, cage, before.reference};
    ASSERT_CHECK(check_watertight(earlier, &last_error) &&
                 check_on_limit_surface(earlier, 1, 1e-5 * size, &last_error));

    traced_hits *hits = trace_hits(&self, size);
    answer_queries(&self, 0, before.points, hits->queries[0], hits->count * QUERIES_PER_HIT);
    size_t in_cells = 0;
    for (size_t i = 0; i < hits->count; i++) {
        const hit_query *queries = hits->queries[i];
        in_cells += (frame->tiles[hits->tiles[i]].flags & CLUSTESS_TILE_CELL) != 0;
        assert_int_equal(queries->hit.face, frame->tiles[hits->tiles[i]].face);
        assert_int_equal(queries->hit.material, cage->materials.count ? queries->hit.face % 3 : 0);
        assert_int_equal(queries->instance, 0);
        double chord_error = 0;
        for (size_t k = 0; k < QUERIES_PER_HIT; k++) {
            assert_answers_match(&self, &before, &queries[k], size, k == QUERIES_PER_HIT - 1);
            const float off =
                point_distance(point_from(queries[k].surface.value),
                               point_in_triangle(frame, frame->vertices, &queries[k]));
            if (k >= 1 && k <= 3)
                ASSERT_AT_MOST(off, 2e-5 * size);
            chord_error = k ? fmax(chord_error, off) : 0;
        }
        /* The landmarks sample the chord error, and a crease's can be twice as much between them.
         */
        ASSERT_AT_MOST(point_distance(point_from(queries->surface.value), hits->places[i]),
                       2 * chord_error + 2e-5 * size);
    }
    ASSERT_AT_LEAST(in_cells, is_nested ? 100 : 0);
    free(hits);
    destroy_oracle(before.reference);
    clustess_buffer_destroy(self.context, before.points);
    close_rig(&self);
}

static void traced_hits_decode_to_the_limit_surface(void **state) {
    host_cage cage = load_cage(*state);
    assert_hits_decode(&cage, false);
    release_cage(&cage);
}

TEST(left_handed_and_wide_patches_decode_too) {
    host_cage cages[] = {load_cage("tests/cages/fvar_islands.obj"),
                         load_cage("tests/cages/loop_dome.obj"), make_spindle(70)};
    project_uvs(&cages[2], 0.5f, 0.5f);
    for (size_t i = 0; i < COUNT_OF(cages); i++) {
        cages[i].flags = CLUSTESS_CAGE_LEFT_HANDED;
        assert_hits_decode(&cages[i], false);
        release_cage(&cages[i]);
    }
}

TEST(cells_decode_too) {
    host_cage cages[] = {load_top(), load_cage("tests/cages/fvar_islands.obj"),
                         load_cage("tests/cages/loop_dome.obj"), make_spindle(5)};
    cages[3].scheme = CLUSTESS_SCHEME_BILINEAR;
    for (uint32_t flags = 0; flags <= CLUSTESS_CAGE_LEFT_HANDED; flags += CLUSTESS_CAGE_LEFT_HANDED)
        for (size_t i = 0; i < COUNT_OF(cages); i++) {
            cages[i].flags = flags;
            assert_hits_decode(&cages[i], true);
        }
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        release_cage(&cages[i]);
}

TEST(an_unmoved_mesh_has_no_motion_while_its_rates_change) {
    static const float bumps[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(bumps, 2, 2, 1);
    for (int variant = 0; variant < 8; variant++) {
        host_cage cage = variant & 4 ? load_cage("tests/cages/loop_dome.obj") : load_top();
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_INSTANCES | CLUSTESS_BUDGET_PREVIOUS_VERTICES |
                             (variant & 1 ? CLUSTESS_BUDGET_NORMALS : 0);
        place_cage(&self, &cage);
        if (variant & 2)
            displace(&self, 0, &image, 1, scalar_displacement(0.1f));
        void *copy = upload(&self, cage.points.items, cage.points.count * sizeof(point));
        clustess_tessellation still = tessellation_of(&self, 0);
        still.previous_points = copy;
        ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &still, &last_error));
        uint64_t last_triangles = 0;
        for (int step = 0; step < 5; step++) {
            const clustess_view view =
                view_from((point){1, 1, 9 - 1.5f * (float)step}, (point){0}, 640, 360);
            const clustess_dicing dicing = screen_dicing(&view, 3);
            const host_frame *frame = run_full_frame(&self, &dicing);
            assert_int_not_equal(frame->counts.used.triangles, last_triangles);
            last_triangles = frame->counts.used.triangles;
            assert_memory_equal(frame->vertices, frame->previous_vertices,
                                frame->counts.used.vertices * sizeof(point));
            hit_query query = {.cluster = (uint32_t)step, .primitive = 1, .b1 = 0.2f, .b2 = 0.3f};
            answer_queries(&self, 0, copy, &query, 1);
            ASSERT_AT_MOST(point_length(point_from(query.motion.value)), 0);
        }
        clustess_buffer_destroy(self.context, copy);
        close_rig(&self);
        release_cage(&cage);
    }
}

TEST(a_hit_names_its_instance_unless_the_tessellation_is_shared) {
    host_cage cage = make_cube(0);
    rig self = open_rig();
    self.extra_outputs = CLUSTESS_BUDGET_INSTANCES;
    place_cage(&self, &cage);
    add_instance(&self, instance_at(0, 2, (point){0}));
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(4);
    const host_frame *frame = run_full_frame(&self, &dicing);
    hit_query queries[] = {{.cluster = frame->ranges[0].first_cluster},
                           {.cluster = frame->ranges[1].first_cluster}};
    answer_queries(&self, 0, self.objects.items[0].points, queries, 2);
    assert_int_equal(queries[0].instance, CLUSTESS_SHARED_TESSELLATION);
    assert_int_equal(queries[1].hit.tessellation, 1);
    assert_int_equal(queries[1].instance, 2);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    static const char *const files[] = {"examples/cages/*.obj", "tests/cages/[blfs]*.obj",
                                        "data/cages/s[pu]*.obj", "data/cages/osd_*.obj",
                                        "data/osd/*fvar*.obj"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(left_handed_and_wide_patches_decode_too),
        cmocka_unit_test(cells_decode_too),
        cmocka_unit_test(an_unmoved_mesh_has_no_motion_while_its_rates_change),
        cmocka_unit_test(a_hit_names_its_instance_unless_the_tessellation_is_shared),
    };
    return cmocka_run_group_tests_name("hits", tests, NULL, NULL) +
           run_on_files("traced hits", files, COUNT_OF(files),
                        traced_hits_decode_to_the_limit_surface);
}
