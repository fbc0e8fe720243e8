/* A plain mesh holds its frame's triangles, and shares every vertex that no seam parts. */
#include "io/key_ids.h"
#include "rig.h"
#include "tangles.h"

enum {
    ATTRIBUTES = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_PREVIOUS_VERTICES |
                 CLUSTESS_BUDGET_FACES
};

static clustess_plain_mesh plain_mesh_of(const rig *self, uint32_t id) {
    clustess_plain_mesh mesh = clustess_plain_mesh_defaults();
    ASSERT_OK(clustess_plain_mesh_create(self->scene, &self->output, id, &mesh, NULL, &last_error));
    return mesh;
}

static point vector_at(const float *values, size_t vertex) {
    return point_from(values + 3 * vertex);
}

static point uv_at(const float *uvs, size_t vertex) {
    return (point){uvs[2 * vertex], uvs[2 * vertex + 1], 0};
}

static bool has_area(const float *vertices, const uint32_t corners[3]) {
    const point a = vector_at(vertices, corners[0]), b = vector_at(vertices, corners[1]),
                c = vector_at(vertices, corners[2]);
    return !same_bits(a, b) && !same_bits(b, c) && !same_bits(c, a) && !isnan(a.x + b.x + c.x);
}

static void assert_same_vertex(const clustess_plain_mesh *mesh, uint32_t own,
                               const host_frame *frame, uint32_t theirs) {
    assert_in_range(own, 0, mesh->vertex_count - 1);
    assert_true(same_bits(vector_at(mesh->vertices, own), frame->vertices[theirs]));
    assert_true(
        same_bits(vector_at(mesh->vertices, mesh->first_copies[own]), frame->vertices[theirs]));
    if (frame->previous_vertices)
        assert_true(
            same_bits(vector_at(mesh->previous_vertices, own), frame->previous_vertices[theirs]));
    if (frame->normals)
        ASSERT_AT_MOST(point_distance(vector_at(mesh->normals, own), frame->normals[theirs]), 1e-3);
    if (frame->uvs[0])
        ASSERT_AT_MOST(point_distance(uv_at(mesh->uvs[0], own), uv_at(frame->uvs[0], theirs)),
                       1e-5);
}

/* Returns how many of the mesh's triangles have two corners in one place. */
static uint32_t assert_holds_frame(const clustess_plain_mesh *mesh, const host_frame *frame,
                                   uint32_t id) {
    const clustess_range *range = &frame->ranges[id];
    uint32_t flat = 0;
    size_t next = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        flat += !has_area(mesh->vertices, mesh->indices + (size_t)3 * i);
    uint32_t matched = 0;
    for (uint32_t i = 0; i < range->cluster_count; i++) {
        const clustess_cluster *cluster = &frame->clusters[range->first_cluster + i];
        for (size_t k = 0; k < cluster->triangle_count; k++) {
            const uint32_t *corners = frame->indices + 3 * (cluster->first_triangle + k);
            if (!has_area((const float *)frame->vertices, corners))
                continue;
            while (next < mesh->triangle_count &&
                   !has_area(mesh->vertices, mesh->indices + 3 * next))
                next++;
            assert_true(next < mesh->triangle_count);
            for (size_t corner = 0; corner < 3; corner++)
                assert_same_vertex(mesh, mesh->indices[3 * next + corner], frame, corners[corner]);
            assert_int_equal(mesh->materials[next], cluster->material);
            if (frame->faces)
                assert_int_equal(mesh->faces[next], frame->faces[corners[0]]);
            next++, matched++;
        }
    }
    assert_int_equal(matched + flat, mesh->triangle_count);
    return flat;
}

static uint32_t count_points(const clustess_plain_mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        count += mesh->first_copies[i] == i;
    return count;
}

/* Each edge is run once in each direction. */
static void assert_is_closed(const clustess_plain_mesh *mesh, uint32_t euler_characteristic) {
    key_ids edges = {0};
    const size_t count = (size_t)3 * mesh->triangle_count;
    for (int is_back = 0; is_back < 2; is_back++) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t from = mesh->first_copies[mesh->indices[i]],
                           to = mesh->first_copies[mesh->indices[i - i % 3 + (i + 1) % 3]];
            id_of_key(&edges, (id_key){{is_back ? to : from, is_back ? from : to, 0, 0}});
        }
        assert_int_equal(edges.keys.count, count);
    }
    assert_int_equal(count_points(mesh), mesh->triangle_count / 2 + euler_characteristic);
    release_key_ids(&edges);
}

/* Copies of a point differ clearly in some attribute, and not at all in the others. */
static void assert_splits_only_at_seams(const clustess_plain_mesh *mesh) {
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t first = mesh->first_copies[i];
        const float apart[2] = {
            point_distance(vector_at(mesh->normals, i), vector_at(mesh->normals, first)),
            point_distance(uv_at(mesh->uvs[0], i), uv_at(mesh->uvs[0], first))};
        assert_true(first == i || apart[0] + apart[1] > 0);
        for (int k = 0; k < 2; k++)
            assert_true(apart[k] == 0 || apart[k] > 1e-5f);
    }
}

/* Every second face takes its UVs from an island of its own material. */
static void add_islands(host_cage *cage) {
    project_uvs(cage, 0.2f, 0.5f);
    host_uv_set *set = cage->uv_sets.items;
    const size_t floats = set->values.count;
    for (size_t i = 0; i < floats; i++) {
        const float moved = set->values.items[i] + 0.25f;
        APPEND(set->values, moved);
    }
    cage->materials.count = 0;
    for (size_t face = 0, corner = 0; face < cage->face_sizes.count; face++) {
        const uint32_t island = face / 3 % 2;
        APPEND(cage->materials, island);
        for (int32_t i = 0; i < cage->face_sizes.items[face]; i++)
            set->indices.items[corner++] += (int32_t)(island * floats / 2);
    }
}

static void assert_closed_at_any_rates(host_cage cage, uint32_t euler_characteristic) {
    jiggle_cage(&cage, 0.05f, 1);
    add_islands(&cage);
    rig self = open_rig();
    place_cage(&self, &cage);
    const uint32_t id = place_cage(&self, &cage); /* so that its range does not start at 0 */
    const float texels[] = {0, 1, 0.3f, 0.6f};
    const clustess_image image = float_image(texels, 2, 2, 1);
    displace(&self, 1, &image, 1, scalar_displacement(0.02f));
    clustess_view view;
    const clustess_dicing dicings[] = {uniform_dicing(1), uniform_dicing(18), world_dicing(0.11f),
                                       close_up_dicing(&self, &view, 24)};
    for (size_t i = 0; i < 2 * COUNT_OF(dicings); i++) {
        self.extra_outputs = i % 2 ? ATTRIBUTES : 0;
        const host_frame *frame = run_full_frame(&self, &dicings[i / 2]);
        clustess_plain_mesh mesh = plain_mesh_of(&self, id);
        assert_int_equal(assert_holds_frame(&mesh, frame, id), 0);
        assert_is_closed(&mesh, euler_characteristic);
        if (self.extra_outputs)
            assert_splits_only_at_seams(&mesh);
        else
            assert_int_equal(count_points(&mesh), mesh.vertex_count);
        assert_true(!mesh.normals == !self.extra_outputs && !mesh.uvs[1]);
        clustess_plain_mesh_destroy(self.context, &mesh);
    }
    ASSERT_AT_LEAST(count_cell_sizes(&self.frame), 2);
    close_rig(&self);
    release_cage(&cage);
}

TEST(closed_cages_give_closed_meshes_under_every_scheme) {
    assert_closed_at_any_rates(make_torus(4), 0);
    assert_closed_at_any_rates(make_cube(10), 2);
    host_cage cage = make_spindle(5);
    host_cage triangles = triangulate_cage(&cage);
    assert_closed_at_any_rates(cage, 2);
    assert_closed_at_any_rates(triangles, 2);
    cage = make_spindle(5);
    cage.flags |= CLUSTESS_CAGE_LEFT_HANDED;
    assert_closed_at_any_rates(cage, 2);
    cage = make_spindle(4);
    cage.scheme = CLUSTESS_SCHEME_BILINEAR;
    assert_closed_at_any_rates(cage, 2);
}

static uint32_t count_vertices_at_rate_4(host_cage cage, uint32_t outputs) {
    rig self = open_rig();
    self.extra_outputs = outputs;
    place_cage(&self, &cage);
    const clustess_dicing dicing = uniform_dicing(4);
    const host_frame *frame = run_full_frame(&self, &dicing);
    clustess_plain_mesh mesh = plain_mesh_of(&self, 0);
    assert_holds_frame(&mesh, frame, 0);
    const uint32_t count = mesh.vertex_count;
    clustess_plain_mesh_destroy(self.context, &mesh);
    assert_null(mesh.indices);
    close_rig(&self);
    release_cage(&cage);
    return count;
}

TEST(vertices_are_shared_by_topology_and_split_by_seams) {
#define PAIR "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 1 0\n"
#define UVS "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvt 2 0\nvt 2 1\nf 1/1 2/2 3/3 4/4\n"
    static const struct {
        const char *text;
        uint32_t vertex_count;
    } cases[] = {{PAIR UVS "f 2/2 5/5 6/6 3/3\n", 45},
                 {PAIR UVS "f 2/1 5/5 6/6 3/4\n", 50},
                 {PAIR UVS "f 2/2 5/5 6/6 3/4\n", 49}, /* a seam that ends at a vertex */
                 {PAIR UVS "f 2/3 5/5 6/6 3/2\n", 50}, /* the same two UVs, swapped */
                 {PAIR UVS "f 2/2 5/5 3/3\n", 25 + 19 - 5},
                 {PAIR UVS "v 1 0 0\nv 1 1 0\nf 7/2 5/5 6/6 8/3\n", 50}, /* they only touch */
                 {PAIR "f 1 2 3 4\nf 2 5 6 3\n", 50}};                   /* patches' own UVs */
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(count_vertices_at_rate_4(cage_from_text(cases[i].text), ATTRIBUTES),
                         cases[i].vertex_count);
    assert_int_equal(count_vertices_at_rate_4(make_cube(10), 0), 6 * 16 + 2);
    assert_int_equal(count_vertices_at_rate_4(make_cube(10), CLUSTESS_BUDGET_NORMALS), 6 * 25);
    assert_int_equal(count_vertices_at_rate_4(make_cube(2), CLUSTESS_BUDGET_NORMALS), 6 * 16 + 2);
}

TEST(tangled_cages_keep_their_triangles) {
    host_cage tidy = load_top();
    for (uint32_t number = 1; number <= 40; number++) {
        uint32_t seed = number;
        host_cage cage = make_tangle(&tidy, random_choices(&seed));
        rig self = open_rig();
        self.extra_outputs = CLUSTESS_BUDGET_UVS | CLUSTESS_BUDGET_FACES;
        place_cage(&self, &cage);
        const clustess_dicing dicing = number % 2 ? world_dicing(0.1f) : nested(world_dicing(0.1f));
        const host_frame *frame = run_full_frame(&self, &dicing);
        clustess_plain_mesh mesh = plain_mesh_of(&self, 0);
        assert_holds_frame(&mesh, frame, 0);
        clustess_plain_mesh_destroy(self.context, &mesh);
        close_rig(&self);
        release_cage(&cage);
    }
    release_cage(&tidy);
}

TEST(inactive_triangles_and_their_nans_are_left_out) {
    host_cage cage = make_plane(8, 1);
    rig self = open_rig();
    place_cage(&self, &cage);
    cage.points.items[0].y = INFINITY;
    update_points(&self, 0);
    const clustess_dicing dicing = uniform_dicing(3);
    const host_frame *frame = run_full_frame(&self, &dicing);
    clustess_plain_mesh mesh = plain_mesh_of(&self, 0);
    ASSERT_AT_LEAST(frame->counts.inactive_triangles, 18);
    assert_int_equal(assert_holds_frame(&mesh, frame, 0), 0);
    for (size_t i = 0; i < (size_t)3 * mesh.vertex_count; i++)
        assert_true(isfinite(mesh.vertices[i]));
    clustess_plain_mesh_destroy(self.context, &mesh);
    close_rig(&self);
    release_cage(&cage);
}

TEST(only_a_frame_of_the_last_commit_will_do) {
#define CREATE(id, mesh)                                                                           \
    clustess_plain_mesh_create(self.scene, &self.output, id, mesh, NULL, &last_error)
    host_cage large = make_plane(4, 1), small = make_plane(1, 1);
    rig self = open_rig();
    place_cage(&self, &large);
    const uint32_t unplaced = add_cage(&self, &small);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(&self, &dicing);
    clustess_plain_mesh mesh = plain_mesh_of(&self, unplaced);
    assert_int_equal(mesh.vertex_count + mesh.triangle_count, 0);
    clustess_plain_mesh_destroy(self.context, &mesh);
    ASSERT_REFUSED(CREATE(2, &mesh), CLUSTESS_INVALID_ARGUMENT, "no tessellation 2");
    ASSERT_REFUSED(CREATE(0, NULL), CLUSTESS_INVALID_ARGUMENT, "mesh is NULL");

    const clustess_tessellation swapped = tessellation_of(&self, unplaced);
    ASSERT_OK(clustess_scene_set_tessellation(self.scene, 0, &swapped, &last_error));
    mesh = plain_mesh_of(&self, 0);
    assert_int_equal(mesh.triangle_count, 16 * 8);
    clustess_plain_mesh_destroy(self.context, &mesh);
    ASSERT_OK(clustess_scene_commit(self.scene, NULL, &last_error));
    ASSERT_REFUSED(CREATE(0, &mesh), CLUSTESS_INVALID_ARGUMENT, "no frame of tessellation 0");
    close_rig(&self);
    release_cage(&large);
    release_cage(&small);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_cages_give_closed_meshes_under_every_scheme),
        cmocka_unit_test(vertices_are_shared_by_topology_and_split_by_seams),
        cmocka_unit_test(tangled_cages_keep_their_triangles),
        cmocka_unit_test(inactive_triangles_and_their_nans_are_left_out),
        cmocka_unit_test(only_a_frame_of_the_last_commit_will_do),
    };
    return cmocka_run_group_tests_name("plain_mesh", tests, NULL, NULL);
}
