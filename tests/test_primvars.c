/* Primvars at every vertex, against OpenSubdiv. Hits have the same code: see hit_query.h. */
#include "rig.h"

enum {
    STRIDE = 5 /* in floats; those past a primvar's own are NaN */
};

/* One float of the values, as OpenSubdiv's position or UV on the same cage. */
static oracle *oracle_of_float(const host_cage *cage, uint32_t interpolation, const float *values,
                               size_t count) {
    const bool is_vertex = interpolation == CLUSTESS_PRIMVAR_VERTEX;
    const size_t size = is_vertex ? 3 : 2;
    float *spread = allocate_zeroed(count, size * sizeof(float));
    for (size_t i = 0; i < count; i++)
        spread[size * i] = values[STRIDE * i];
    clustess_cage described = describe_cage(cage);
    clustess_uv_set set = {sizeof set, spread, cage->face_vertices.items, (uint32_t)count,
                           CLUSTESS_UV_LINEAR_ALL};
    if (interpolation == CLUSTESS_PRIMVAR_FACE_VARYING) {
        set.indices = cage->uv_sets.items->indices.items;
        set.interpolation = cage->uv_interpolation;
    }
    described.rest_points = is_vertex ? spread : described.rest_points;
    described.uv_sets = &set;
    described.uv_set_count = !is_vertex;
    oracle *made = create_oracle(&described);
    free(spread);
    return made;
}

static size_t count_values(const host_cage *cage, uint32_t interpolation) {
    return interpolation == CLUSTESS_PRIMVAR_UNIFORM        ? cage->face_sizes.count
           : interpolation == CLUSTESS_PRIMVAR_FACE_VARYING ? cage->uv_sets.items->values.count / 2
                                                            : cage->points.count;
}

static void assert_float_matches(const rig *self, const clustess_primvar *primvar,
                                 const float *values, const float *written) {
    const host_frame *frame = &self->frame;
    const host_cage *cage = self->objects.items[primvar->tessellation].cage;
    oracle *reference =
        primvar->interpolation == CLUSTESS_PRIMVAR_UNIFORM
            ? NULL
            : oracle_of_float(cage, primvar->interpolation, values, primvar->value_count);
    const size_t end =
        frame->cluster_ids ? frame->changes.cluster_end : frame->counts.used.clusters;
    for (const clustess_cluster *cluster = frame->clusters; cluster < frame->clusters + end;
         cluster++) {
        for (size_t i = 0; i < cluster->tile_count; i++) {
            const tile_grid grid = grid_of_tile(frame, cluster->first_tile + i);
            FOR_EACH_VERTEX (at, &grid) {
                const float made = written[(size_t)primvar->floats * at.vertex];
                const face_position place =
                    position_of_sample(grid.tile, grid_sample(&grid, at.x, at.y));
                double expected[3] = {0};
                if (cluster->tessellation != primvar->tessellation)
                    expected[0] = 7;
                else if (!reference)
                    expected[0] = values[(size_t)STRIDE * place.face];
                else if (primvar->interpolation == CLUSTESS_PRIMVAR_VERTEX)
                    evaluate_limit(reference, place, expected);
                else
                    evaluate_uv_limit(reference, 0, place, expected);
                ASSERT_AT_MOST(fabs(made - expected[0]), is_beside_corner(place) ? 2e-3 : 1e-5);
            }
        }
    }
    destroy_oracle(reference);
}

/* The other tessellation's places must keep their 7. */
static void assert_primvar_matches(rig *self, uint32_t interpolation, uint32_t floats) {
    clustess_primvar primvar = clustess_primvar_defaults();
    primvar.tessellation = 1;
    primvar.interpolation = interpolation;
    primvar.floats = floats;
    primvar.stride = STRIDE * sizeof(float);
    primvar.value_count = count_values(self->objects.items[1].cage, interpolation);
    const size_t room = self->output.vertices.bytes / sizeof(point) * floats;
    float *values = allocate_zeroed(primvar.value_count, primvar.stride),
          *written = allocate_zeroed(room, sizeof(float));
    for (uint32_t i = 0, seed = floats; i < STRIDE * primvar.value_count; i++)
        values[i] = i % STRIDE < floats ? next_random(&seed) : NAN;
    for (size_t i = 0; i < room; i++)
        written[i] = 7;
    void *buffer =
        upload(self, values, (STRIDE * (primvar.value_count - 1) + floats) * sizeof(float));
    primvar.values = buffer;
    const clustess_span span = {upload(self, written, room * sizeof(float)), room * sizeof(float)};
    ASSERT_OK(clustess_scene_write_primvars(self->scene, &self->output, &primvar, 1, span, NULL,
                                            &last_error));
    ASSERT_OK(
        clustess_buffer_download(self->context, written, span.data, span.bytes, NULL, &last_error));
    for (uint32_t i = 0; i < floats; i++)
        assert_float_matches(self, &primvar, values + i, written + i);
    clustess_buffer_destroy(self->context, buffer);
    clustess_buffer_destroy(self->context, span.data);
    free(values);
    free(written);
}

/* Its faces take turns at three islands. */
static void add_seams(host_cage *cage) {
    host_uv_set set = {0};
    for (size_t i = 0; i < 6 * cage->points.count; i++)
        APPEND(set.values, (float)i);
    for (size_t face = 0, corner = 0; face < cage->face_sizes.count; face++)
        for (int32_t i = 0; i < cage->face_sizes.items[face]; i++, corner++)
            APPEND(set.indices, 3 * cage->face_vertices.items[corner] + (int32_t)(face / 5 % 3));
    add_uv_set(cage, set);
}

TEST(every_kind_matches_opensubdiv_in_every_scheme) {
    host_cage other = make_cube(1);
    for (uint32_t variant = 0; variant < 8; variant++) {
        host_cage cage = make_spindle(5);
        add_crease(&cage, cage.face_vertices.items[0], cage.face_vertices.items[1], 1.5f);
        cage.scheme = (clustess_scheme)(variant / 2);
        if (has_triangle_patches(&cage))
            fan_into_triangles(&cage, cage.scheme);
        add_seams(&cage);
        cage.flags = variant % 2;
        cage.uv_interpolation = variant / 2 == CLUSTESS_SCHEME_NONE
                                    ? CLUSTESS_UV_LINEAR_ALL
                                    : (clustess_uv_interpolation)variant;
        rig self = open_rig();
        place_cage(&self, &other);
        place_cage(&self, &cage);
        clustess_budget budget = clustess_budget_defaults();
        budget.limits.triangles = 6000;
        budget.flags = variant % 2 ? CLUSTESS_BUDGET_KEPT : 0;
        use_budget(&self, &budget);
        for (int frame = 0; frame < 2; frame++) {
            const clustess_view view =
                view_from((point){1, 0.4f * (float)frame, 2}, (point){0}, 60, 40);
            const clustess_dicing dicing =
                variant % 2 ? nested(screen_dicing(&view, 4)) : world_dicing(0.23f);
            run_frame(&self, &dicing);
        }
        ASSERT_CHECK(download_as_it_lies(self.context, &self.output, &self.frame, &last_error));
        for (uint32_t interpolation = 0; interpolation < 4; interpolation++)
            assert_primvar_matches(&self, interpolation, 1 + (interpolation + variant) % 4);
        close_rig(&self);
        release_cage(&cage);
    }
    release_cage(&other);
}

enum {
    MANY = 250
};

TEST(one_call_serves_many_tessellations_and_a_set_needs_no_values) {
    host_cage cage = make_cube(0);
    add_seams(&cage);
    clustess_cage described = describe_cage(&cage);
    described.flags = CLUSTESS_CAGE_WELD_UVS;
    rig self = open_rig();
    add_cage(&self, &cage);
    described.uv_sets =
        &(clustess_uv_set){sizeof(clustess_uv_set), NULL, cage.uv_sets.items->indices.items, 24,
                           CLUSTESS_UV_LINEAR_ALL};
    clustess_tessellation copy = tessellation_of(&self, 0);
    ASSERT_OK(clustess_mesh_create(self.context, &described, &copy.mesh, &last_error));
    float values[MANY][24];
    for (size_t i = 0; i < (size_t)MANY * 24; i++)
        values[i / 24][i % 24] = (float)(i - i % 24 + i % 3);
    float *buffer = upload(&self, values, sizeof values);
    clustess_primvar primvars[MANY];
    for (size_t i = 0; i < MANY; i++) {
        primvars[i] = (clustess_primvar){
            sizeof *primvars, buffer + 24 * i, 24, 0, 1, 0, CLUSTESS_PRIMVAR_FACE_VARYING, 0, 0};
        ASSERT_OK(clustess_scene_add_tessellation(self.scene, &copy, &primvars[i].tessellation,
                                                  &last_error));
        add_instance(&self, instance_at(primvars[i].tessellation, 1, (point){0}));
    }
    clustess_mesh_destroy(copy.mesh);
    const clustess_dicing dicing = uniform_dicing(2);
    const host_frame *frame = run_full_frame(&self, &dicing);
    float *written = allocate_zeroed(frame->counts.used.vertices, sizeof(float));
    clustess_span span = {NULL, frame->counts.used.vertices * sizeof(float)};
    span.data = upload(&self, written, span.bytes);
#define WRITE(count)                                                                               \
    clustess_scene_write_primvars(self.scene, &self.output, primvars, count, span, NULL,           \
                                  &last_error)
    ASSERT_OK(WRITE(MANY));
    ASSERT_OK(
        clustess_buffer_download(self.context, written, span.data, span.bytes, NULL, &last_error));
    for (size_t i = 0; i < frame->counts.used.tiles; i++) {
        const tile_grid grid = grid_of_tile(frame, i);
        FOR_EACH_VERTEX (at, &grid)
            ASSERT_AT_MOST(
                fabsf(written[at.vertex] -
                      (float)(24 * (grid.cluster->tessellation - 1) + (grid.tile->face == 5))),
                1e-3);
    }

    const clustess_primvar good = primvars[1];
    const struct {
        uint32_t *field, value;
        const char *words;
    } faults[] = {{&primvars[1].tessellation, MANY + 1, "no tessellation"},
                  {&primvars[1].floats, 5, "1 to 4"},
                  {&primvars[1].floats, 2, "as the first"},
                  {&primvars[1].stride, 6, "stride"},
                  {&primvars[1].interpolation, 4, "names none"},
                  {&primvars[1].uv_set, 1, "has 1 sets"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++, primvars[1] = good) {
        *faults[i].field = faults[i].value;
        ASSERT_REFUSED(WRITE(2), CLUSTESS_INVALID_ARGUMENT, faults[i].words);
    }
    primvars[1].value_count = 23;
    ASSERT_REFUSED(WRITE(2), CLUSTESS_INVALID_ARGUMENT, "needs 24");
    span.bytes--;
    ASSERT_REFUSED(WRITE(1), CLUSTESS_INVALID_ARGUMENT, "written needs");
    free(written);
    clustess_buffer_destroy(self.context, span.data);
    clustess_buffer_destroy(self.context, buffer);
    close_rig(&self);
    release_cage(&cage);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_matches_opensubdiv_in_every_scheme),
        cmocka_unit_test(one_call_serves_many_tessellations_and_a_set_needs_no_values),
    };
    return cmocka_run_group_tests_name("primvars", tests, NULL, NULL);
}
