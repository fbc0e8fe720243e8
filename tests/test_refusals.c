/* The API names what is wrong with its input, and stays usable. */
#include "rig.h"

#define ASSERT_INVALID(call, words) ASSERT_REFUSED(call, CLUSTESS_INVALID_ARGUMENT, words)

/* Spoils one field of a fresh copy of `good`. */
#define ASSERT_SPOILT(value, good, field, bad, call, words)                                        \
    do {                                                                                           \
        (value) = (good);                                                                          \
        (value).field = (bad);                                                                     \
        ASSERT_INVALID(call, words);                                                               \
    } while (0)

static void assert_still_works(rig *self, const host_cage *cube) {
    const uint32_t id = place_cage(self, cube);
    const clustess_dicing dicing = uniform_dicing(2);
    run_full_frame(self, &dicing);
    assert_int_equal(triangles_of(self, id), 48);
    close_rig(self);
}

TEST(broken_cages) {
    host_cage cube = make_cube(2);
    rig self = open_rig();
    const clustess_cage good = describe_cage(&cube);
    clustess_cage cage;
    clustess_mesh *mesh = NULL;
#define REFUSE_CAGE(field, bad, words)                                                             \
    ASSERT_SPOILT(cage, good, field, bad,                                                          \
                  clustess_mesh_create(self.context, &cage, &mesh, &last_error), words)
    REFUSE_CAGE(struct_size, 0, "struct_size");
    REFUSE_CAGE(point_count, 7, "face_vertex_indices[6] is 7");
    REFUSE_CAGE(face_count, 0, "no faces");
    REFUSE_CAGE(face_count, 5, "add up to 20");
    REFUSE_CAGE(face_vertex_counts, ((int32_t[]){4, 4, 2, 6, 4, 4}), "face 2 has 2");
    REFUSE_CAGE(face_vertex_indices, NULL, "face_vertex_indices is NULL");
    REFUSE_CAGE(crease_sharpness_count, 5, "crease_sharpness_count");
    REFUSE_CAGE(crease_indices, ((int32_t[24]){0, 7}), "crease 0 joins vertices 0 and 7");
    REFUSE_CAGE(crease_sharpnesses, ((float[12]){1, -1}), "crease_sharpnesses[1]");
    REFUSE_CAGE(crease_sharpnesses, ((float[12]){NAN}), "crease_sharpnesses[0]");
    REFUSE_CAGE(hole_count, 1, "hole_indices is NULL");
    REFUSE_CAGE(interpolate_boundary, (clustess_boundary)3, "interpolate_boundary");
    REFUSE_CAGE(flags, 1u << 20, "flags");
    REFUSE_CAGE(scheme, CLUSTESS_SCHEME_LOOP, "face 0 has 4 vertices");
    REFUSE_CAGE(uv_set_count, 1, "uv_sets is NULL");
    project_uvs(&cube, 1, 0);
    cube.uv_sets.items[0].indices.items[3] = 8;
    cage = describe_cage(&cube);
    ASSERT_INVALID(clustess_mesh_create(self.context, &cage, &mesh, &last_error),
                   "uv_sets[0].indices[3] is 8");
    cube.uv_sets.items[0].indices.items[3] = 1;
    ASSERT_INVALID(clustess_mesh_create(self.context, NULL, &mesh, &last_error), "cage");
    assert_int_equal(clustess_mesh_create(NULL, &good, &mesh, NULL), CLUSTESS_INVALID_ARGUMENT);
    assert_null(mesh);
    assert_still_works(&self, &cube);
    release_cage(&cube);
}

TEST(broken_cameras_and_dicing) {
    host_cage cube = make_cube(0);
    rig self = open_rig();
    const clustess_view good_view = view_from((point){1, 2, 3}, (point){0}, 64, 64);
    clustess_view view = good_view;
    clustess_camera camera;
#define REFUSE_CAMERA(field, bad, words)                                                           \
    ASSERT_SPOILT(camera, clustess_camera_defaults(), field, bad,                                  \
                  clustess_view_look_at(&view, &camera, &last_error), words)
    REFUSE_CAMERA(eye[2], -1, "same point");
    REFUSE_CAMERA(eye[0], NAN, "finite");
    REFUSE_CAMERA(up[1], 0, "camera.up");
    REFUSE_CAMERA(fov_degrees, 180, "field of view");
    REFUSE_CAMERA(near_distance, 0, "near and far");
    const clustess_dicing good = screen_dicing(&view, 1);
    clustess_dicing dicing;
#define REFUSE_DICING(field, bad, words)                                                           \
    ASSERT_SPOILT(dicing, good, field, bad,                                                        \
                  clustess_scene_set_dicing(self.scene, &dicing, NULL, &last_error), words)
    REFUSE_DICING(view_count, 0, "need a view");
    REFUSE_DICING(view_count, 5, "view_count");
    REFUSE_DICING(views, NULL, "views");
    REFUSE_DICING(segment_length, 0, "segment_length");
    REFUSE_DICING(max_rate, 4097, "max_rate");
    REFUSE_DICING(hidden_rate, 0, "hidden_rate");
    REFUSE_DICING(flatness, NAN, "flatness");
#define REFUSE_VIEW(field, bad, words)                                                             \
    ASSERT_SPOILT(view, good_view, field, bad,                                                     \
                  clustess_scene_set_dicing(self.scene, &good, NULL, &last_error), words)
    REFUSE_VIEW(width, 0, "views[0] is 0 by 64");
    REFUSE_VIEW(world_to_clip[5], INFINITY, "world_to_clip[5]");
    view = clustess_view_defaults();
    ASSERT_INVALID(clustess_scene_set_dicing(self.scene, &good, NULL, &last_error), "singular");
    assert_still_works(&self, &cube);
    release_cage(&cube);
}

TEST(broken_scene_edits) {
    host_cage cube = make_cube(0);
    rig self = open_rig(), other = open_rig();
    const clustess_instance good = instance_at(add_cage(&self, &cube), 1, (point){0});
    self.objects.items[0].cage = NULL;
    add_cage(&other, &cube);
    clustess_instance instance;
#define REFUSE_INSTANCE(field, bad, words)                                                         \
    ASSERT_SPOILT(instance, good, field, bad,                                                      \
                  clustess_scene_add_instance(self.scene, &instance, NULL, &last_error), words)
    REFUSE_INSTANCE(tessellation, 1, "no tessellation 1");
    REFUSE_INSTANCE(rate_scale, -1, "rate_scale");
    REFUSE_INSTANCE(object_to_world[3], NAN, "object_to_world[3]");
    ASSERT_INVALID(clustess_scene_remove_instance(self.scene, 0, &last_error), "no instance 0");
    clustess_tessellation tessellation;
#define REFUSE_TESSELLATION(field, bad, words)                                                     \
    ASSERT_SPOILT(tessellation, tessellation_of(&self, 0), field, bad,                             \
                  clustess_scene_set_tessellation(self.scene, 0, &tessellation, &last_error),      \
                  words)
    REFUSE_TESSELLATION(points, NULL, "points");
    REFUSE_TESSELLATION(point_stride, 10, "point_stride");
    REFUSE_TESSELLATION(mesh, other.objects.items[0].mesh, "another context");
    close_rig(&other);
    assert_still_works(&self, &cube);
    release_cage(&cube);
}

TEST(broken_maps_and_displacements) {
    host_cage cube = make_cube(0);
    rig self = open_rig();
    const clustess_image good = float_image((float[4]){0}, 2, 2, 1);
    clustess_image image;
    clustess_displacement sound = scalar_displacement(0), how;
#define REFUSE_IMAGE(field, bad, words)                                                            \
    ASSERT_SPOILT(image, good, field, bad,                                                         \
                  clustess_map_create(self.context, &image, 1, &sound.map, &last_error), words)
    REFUSE_IMAGE(texels, NULL, "texels");
    REFUSE_IMAGE(width, 0, "0 by 2");
    REFUSE_IMAGE(channels, 5, "5 channels");
    REFUSE_IMAGE(row_bytes, 7, "row_bytes");
    REFUSE_IMAGE(udim, 1000, "udim");
    ASSERT_OK(clustess_map_create(self.context, &good, 1, &sound.map, &last_error));
#define REFUSE_DISPLACEMENT(field, bad, words)                                                     \
    ASSERT_SPOILT(how, sound, field, bad,                                                          \
                  clustess_scene_set_displacement(self.scene, 0, &how, &last_error), words)
    REFUSE_DISPLACEMENT(map, NULL, "map");
    REFUSE_DISPLACEMENT(kind, CLUSTESS_DISPLACE_TANGENT_SPACE, "three channels");
    REFUSE_DISPLACEMENT(scale, NAN, "finite");
    REFUSE_DISPLACEMENT(uv_set, 8, "uv_set");
    sound.uv_set = 1;
    place_cage(&self, &cube);
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, &sound, &last_error));
    ASSERT_INVALID(clustess_scene_commit(self.scene, NULL, &last_error),
                   "UV set 1, but the mesh of tessellation 0 has 0");
    ASSERT_OK(clustess_scene_set_displacement(self.scene, 0, NULL, &last_error));
    clustess_map_destroy(sound.map);
    assert_still_works(&self, &cube);
    release_cage(&cube);
}

TEST(a_shorter_struct_keeps_the_defaults_of_the_fields_it_lacks) {
    host_cage cube = make_cube(0);
    rig self = open_rig();
    place_cage(&self, &cube);
    clustess_dicing dicing = uniform_dicing(3);
    dicing.struct_size = offsetof(clustess_dicing, hidden_rate);
    dicing.hidden_rate = 0;
    assert_int_equal(run_full_frame(&self, &dicing)->counts.used.triangles, 6 * 18);
    close_rig(&self);
    release_cage(&cube);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broken_cages),
        cmocka_unit_test(broken_cameras_and_dicing),
        cmocka_unit_test(broken_scene_edits),
        cmocka_unit_test(broken_maps_and_displacements),
        cmocka_unit_test(a_shorter_struct_keeps_the_defaults_of_the_fields_it_lacks),
    };
    return cmocka_run_group_tests_name("refusals", tests, NULL, NULL);
}
