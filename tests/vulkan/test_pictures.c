/* The example's pictures, on the KHR path, and on the cluster path where a device has it. */
#include "cli/tracer.h"
#include "io/image_file.h"
#include "renderer.h"
#include "vulkan_rig.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum {
    WIDTH = 240,
    HEIGHT = 160,
    PIXELS = WIDTH * HEIGHT
};

static clustess_vk_path path_under_test;
static bool keeps_frames;

static renderer renderer_of(vulkan_rig *self, uint64_t triangles) {
    clustess_view size = clustess_view_defaults();
    size.width = WIDTH;
    size.height = HEIGHT;
    return create_renderer(&self->device, self->scene.scene, self->scene.instances.items,
                           (uint32_t)self->scene.instances.count,
                           (clustess_amounts){.triangles = triangles}, keeps_frames, size);
}

static void send_points(vulkan_rig *self, uint32_t id) {
    update_points(&self->scene, id);
    ASSERT_OK(clustess_scene_mark_moved(self->scene.scene, &id, 1, NULL, &last_error));
}

static void displace_all(rig *scene, const host_cage *cage, float height) {
    image_list map = load_real_map("facade005_height.png");
    for (size_t face = 0; face < cage->materials.count; face++)
        if (!face || cage->materials.items[face] != cage->materials.items[face - 1])
            displace(scene, cage->materials.items[face], map.items, 1, scalar_displacement(height));
    release_images(&map);
}

static ray ray_of_pixel(const renderer *drawer, const shot *taken, size_t pixel) {
    const size_t row = pixel / WIDTH;
    return camera_ray(&taken->camera, &drawer->view, (float)(pixel % WIDTH) + 0.5f,
                      (float)row + 0.5f);
}

/* A ray within rounding of an edge may take either triangle, or pass a silhouette. */
static void assert_embree_agrees(vulkan_rig *self, const renderer *drawer, const shot *taken) {
    traced_pixel *pixels = read_pixels(drawer);
    host_frame *frame = &self->scene.frame;
    const flight_slot *last =
        &drawer->slots[(drawer->frame_count - 1) % CLUSTESS_VK_FRAMES_IN_FLIGHT];
    ASSERT_CHECK(download_frame(self->scene.context, last->frame.output, frame, &last_error));
    if (!frame->indices)
        frame->indices = indices_of_clusters(frame);
    assert_watertight(&self->scene);
    tracer *reference =
        create_tracer(frame, self->scene.instances.items, self->scene.instances.count, &last_error);
    float *depths = trace_depth(reference, &taken->camera, &drawer->view);
    size_t hits = 0, other_depths = 0, other_triangles = 0;
    for (size_t i = 0; i < PIXELS; i++) {
        other_depths += !(fabsf(pixels[i].depth - depths[i]) <= 1e-4f * depths[i]);
        ray_hit hit;
        if (!trace(reference, ray_of_pixel(drawer, taken, i), &hit))
            continue;
        hits++;
        other_triangles +=
            pixels[i].face != (float)frame->tiles[hit.tile].face ||
            !(point_distance(point_from(pixels[i].normal), point_normalized(hit.normal)) < 1e-2f);
    }
    ASSERT_BETWEEN(hits, (double)PIXELS / 8, (double)PIXELS * 7 / 8);
    ASSERT_AT_MOST(other_depths, 2);
    ASSERT_AT_MOST(other_triangles, (double)hits / 1000);
    free(depths);
    destroy_tracer(reference);
    free(pixels);
}

TEST(depths_faces_and_normals_agree_with_embree) {
    host_cage cages[] = {load_real_cage("spot.obj"), load_cage("tests/cages/loop_dome.obj"),
                         make_cube(1)};
    vulkan_rig self;
    open_vulkan_rig(&self, path_under_test, vkGetInstanceProcAddr);
    const float size = cage_diagonal(&cages[0]);
    add_cage(&self.scene, &cages[2]); /* with no instance, it has no BLAS */
    self.scene.objects.items[0].cage = NULL;
    add_instance(&self.scene, instance_at(place_cage(&self.scene, &cages[0]), 0.5f,
                                          (point){0.4f * size, 0, -0.3f * size}));
    add_instance(&self.scene,
                 instance_at(add_cage(&self.scene, &cages[1]),
                             0.5f * size / cage_diagonal(&cages[1]), (point){-0.45f * size, 0, 0}));
    displace_all(&self.scene, &cages[0], 0.01f * size);
    renderer drawer = renderer_of(&self, 60000);
    for (uint32_t frame = 0; frame < 6; frame++) {
        jiggle_cage(&cages[0], 0.002f * size, frame);
        send_points(&self, 1);
        const shot wanted = {
            camera_at((point){0.05f * size * (float)frame, 0.3f * size, size}, (point){0}),
            4 / (float)(1 + frame), 1, frame == 5, false};
        draw_frame(&drawer, &wanted);
        if (frame % 3 == 2)
            assert_embree_agrees(&self, &drawer, &wanted);
    }
    ASSERT_BETWEEN(drawer.counts.rate_scale, 0.01, 0.99);
    destroy_renderer(&drawer);
    close_vulkan_rig(&self);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        release_cage(&cages[i]);
}

static size_t count_escapes(const host_cage *cage, point inside) {
    vulkan_rig self;
    open_vulkan_rig(&self, path_under_test, vkGetInstanceProcAddr);
    place_cage(&self.scene, cage);
    displace_all(&self.scene, cage, 0.02f * cage_diagonal(cage));
    renderer drawer = renderer_of(&self, 100000);
    size_t escapes = 0;
    for (int side = 0; side < 6; side++) {
        float sight[3] = {0.01f, 0.02f, 0.03f};
        sight[side / 2] = side % 2 ? 1 : -1;
        shot wanted = {camera_at(inside, point_sum(inside, 1, point_from(sight))), 3, 1, false,
                       false};
        wanted.camera.fov_degrees = 100;
        draw_frame(&drawer, &wanted);
        traced_pixel *pixels = read_pixels(&drawer);
        for (size_t i = 0; i < PIXELS; i++)
            escapes += pixels[i].face < 0;
        free(pixels);
    }
    destroy_renderer(&drawer);
    close_vulkan_rig(&self);
    return escapes;
}

TEST(no_ray_escapes_a_closed_displaced_cage) {
    host_cage cages[] = {load_real_cage("spot.obj"), make_cube(10)};
    const point inside = {0.01f, 0.02f, 0.2f};
    while (cages[1].materials.count < 6)
        APPEND(cages[1].materials, 0);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        assert_int_equal(count_escapes(&cages[i], inside), 0);
    APPEND(cages[1].holes, 2);
    ASSERT_AT_LEAST(count_escapes(&cages[1], inside), 1000);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        release_cage(&cages[i]);
}

/* Each face of the cube has its own material, and only one is not opaque. */
TEST(rays_pass_only_the_material_that_is_cut_out) {
    host_cage cage = make_cube(10);
    while (cage.materials.count < 6)
        APPEND(cage.materials, (uint32_t)(cage.materials.count * 5 % 7));
    VkGeometryFlagsKHR flags[6];
    const point eye = {0.01f, 0.02f, 0.03f};
    for (uint32_t open_face = 0; open_face < 6; open_face += 2) {
        vulkan_rig self;
        open_vulkan_rig(&self, path_under_test, vkGetInstanceProcAddr);
        const uint32_t material = cage.materials.items[open_face];
        for (uint32_t i = 0; i < COUNT_OF(flags); i++)
            flags[i] = i == (material < 5 ? material : 5) ? 0 : VK_GEOMETRY_OPAQUE_BIT_KHR;
        self.device.options.material_flags = flags;
        self.device.options.material_count = COUNT_OF(flags);
        remake_glue(&self);
        place_cage(&self.scene, &cage);
        renderer drawer = renderer_of(&self, 20000);
        for (uint32_t face = 0; face < 6; face++) {
            double centre[3];
            evaluate_limit(self.scene.objects.items[0].reference,
                           (face_position){face, 0, 0.45, 0.57}, centre);
            shot wanted = {
                camera_at(eye, (point){(float)centre[0], (float)centre[1], (float)centre[2]}), 8, 1,
                false, false};
            wanted.camera.fov_degrees = 30;
            draw_frame(&drawer, &wanted);
            traced_pixel *pixels = read_pixels(&drawer);
            size_t escapes = 0;
            for (size_t i = 0; i < PIXELS; i++) {
                escapes += pixels[i].face < 0;
                assert_true(pixels[i].face < 0 || pixels[i].face == (float)face);
            }
            const bool is_open =
                !flags[cage.materials.items[face] < 5 ? cage.materials.items[face] : 5];
            ASSERT_BETWEEN(escapes, is_open ? PIXELS / 4 : 0, is_open ? PIXELS : 0);
            free(pixels);
        }
        destroy_renderer(&drawer);
        close_vulkan_rig(&self);
    }
    release_cage(&cage);
}

typedef struct watched_scene {
    vulkan_rig base;
    renderer drawer;
    shot wanted;
} watched_scene;

/* In units of all the triangles of tessellation 0. */
static void assert_work(watched_scene *self, uint32_t builds, uint32_t refits) {
    draw_frame(&self->drawer, &self->wanted);
    /* Lavapipe loses good triangles from any BLAS that has inactive ones. */
    if (!isnan(self->base.scene.objects.items[0].cage->points.items[3].x) ||
        self->base.device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        assert_embree_agrees(&self->base, &self->drawer, &self->wanted);
    const uint32_t triangles = triangles_of(&self->base.scene, 0);
    assert_int_equal(self->drawer.work.built_triangles, builds * triangles);
    assert_int_equal(self->drawer.work.refitted_triangles, refits * triangles);
}

static void turn_cage(host_cage *cage, float angle) {
    for (point *at = cage->points.items; at < cage->points.items + cage->points.count; at++)
        *at = (point){at->x * cosf(angle) - at->y * sinf(angle),
                      at->y * cosf(angle) + at->x * sinf(angle), at->z};
}

TEST(a_blas_is_kept_refitted_or_rebuilt_as_its_mesh_needs) {
    host_cage cages[] = {make_torus(8), make_cube(1)};
    watched_scene self = {
        .wanted = {camera_at((point){0, 4, 7.5f}, (point){0}), 1e6f, 1, false, false}};
    open_vulkan_rig(&self.base, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        place_cage(&self.base.scene, &cages[i]);
    self.drawer = renderer_of(&self.base, 20000);
    draw_frame(&self.drawer, &self.wanted);
    assert_work(&self, 0, 0);
    move_cage(&cages[0], 1, (point){1.5f, 0, 0});
    send_points(&self.base, 0);
    assert_work(&self, 0, 1);
    for (int step = 1; step <= 4; step++) {
        turn_cage(&cages[0], 0.3f);
        send_points(&self.base, 0);
        assert_work(&self, step == 3, step != 3);
    }
    assert_work(&self, 0, 0);

    /* A refit cannot make triangles inactive, nor active again. */
    const float good = cages[0].points.items[3].x;
    for (int step = 0; step < 3; step++) {
        cages[0].points.items[3].x = step ? good : NAN;
        send_points(&self.base, 0);
        assert_work(&self, step < 2, step == 2);
    }
    ASSERT_OK(clustess_scene_remove_instance(self.base.scene.scene, 1, &last_error));
    ASSERT_OK(clustess_scene_commit(self.base.scene.scene, NULL, &last_error));
    self.base.scene.objects.items[1].cage = NULL;
    self.base.scene.instances.count = 1;
    assert_work(&self, 0, 0);
    destroy_renderer(&self.drawer);
    close_vulkan_rig(&self.base);
    for (size_t i = 0; i < COUNT_OF(cages); i++)
        release_cage(&cages[i]);
}

/* The budget binds, and each frame gives most of it to another mesh. */
TEST(blases_find_room_in_a_pool_that_is_full_and_scattered) {
    host_cage cage = make_torus(6);
    vulkan_rig self;
    open_vulkan_rig(&self, CLUSTESS_VK_PATH_KHR, vkGetInstanceProcAddr);
    for (int i = 0; i < 9; i++)
        add_instance(&self.scene,
                     instance_at(add_cage(&self.scene, &cage), 1, (point){7 * (float)i, 0, 0}));
    renderer drawer = renderer_of(&self, 12000);
    for (uint32_t frame = 0, seed = 1; frame < 24; frame++) {
        const point target = {7 * (float)(int)(8.99f * next_random(&seed)), 0, 0};
        const shot wanted = {camera_at(point_sum(target, 1, (point){1, 5, 6}), target),
                             3 + 20 * next_random(&seed), 1, false, false};
        draw_frame(&drawer, &wanted);
        if (frame % 3 == 2)
            assert_embree_agrees(&self, &drawer, &wanted);
    }
    destroy_renderer(&drawer);
    close_vulkan_rig(&self);
    release_cage(&cage);
}

/* A step across the line of sight moves each pixel by the focal length over its distance. */
TEST(motion_vectors_match_a_known_movement) {
    host_cage cage = load_top();
    vulkan_rig self;
    open_vulkan_rig(&self, path_under_test, vkGetInstanceProcAddr);
    place_cage(&self.scene, &cage);
    displace_all(&self.scene, &cage, 0.05f);
    void *before = upload(&self.scene, cage.points.items, cage.points.count * sizeof(point));
    clustess_tessellation moving = tessellation_of(&self.scene, 0);
    moving.previous_points = before;
    ASSERT_OK(clustess_scene_set_tessellation(self.scene.scene, 0, &moving, &last_error));
    renderer drawer = renderer_of(&self, 100000);
    const float distance = 0.9f * cage_diagonal(&cage),
                focal_length = (float)HEIGHT / 2 / tanf(acosf(-1) / 8);
    const point steps[] = {{0, 0, 0}, {0.11f, -0.07f, 0}}, pans[] = {{0, 0, 0}, {0.04f, 0, 0}};
    for (size_t frame = 0; frame < COUNT_OF(steps); frame++) {
        move_cage(&cage, 1, steps[frame]);
        send_points(&self, 0);
        const shot wanted = {camera_at((point){pans[frame].x, 0, distance}, pans[frame]),
                             3 - (float)frame, 1, false, false};
        draw_frame(&drawer, &wanted);
        traced_pixel *pixels = read_pixels(&drawer);
        size_t hits = 0;
        for (const traced_pixel *pixel = pixels; pixel < pixels + PIXELS; pixel++) {
            const float scale = focal_length * pixel->depth / wanted.camera.near_distance;
            ASSERT_AT_MOST(hypotf(pixel->motion[0] - scale * (steps[frame].x - pans[frame].x),
                                  pixel->motion[1] + scale * steps[frame].y),
                           frame ? 1e-3 : 0);
            hits += pixel->face >= 0;
        }
        ASSERT_AT_LEAST(hits, (double)PIXELS / 10);
        free(pixels);
    }
    destroy_renderer(&drawer);
    clustess_buffer_destroy(self.scene.context, before);
    close_vulkan_rig(&self);
    release_cage(&cage);
}

/* Removes the file. */
static float largest_in_image(const char *prefix, const char *name) {
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%s%s", prefix, name);
    clustess_image image;
    if (!read_image(path, 1, &image, &last_error))
        FAIL_TEST("%s: %s", path, last_error.message);
    assert_int_equal(image.width * image.height, 96 * 64);
    float largest = 0;
    for (uint32_t i = 0; i < image.width * image.height; i++)
        largest =
            fmaxf(largest, image.format == CLUSTESS_TEXEL_FLOAT
                               ? fabsf(((const float *)image.texels)[i])
                               : powf((float)((const uint16_t *)image.texels)[i] / 65535, 2.2f));
    free((void *)image.texels);
    assert_int_equal(remove(path), 0);
    return largest;
}

/* Returns its exit status. */
static int run_example(char *prefix, char *option) {
    char *arguments[] = {getenv("CLUSTESS_PATH_TRACER"),
                         "examples/cages/top.obj",
                         prefix,
                         "--width=96",
                         "--height=64",
                         "--samples=2",
                         "--validate",
                         option,
                         path_under_test == CLUSTESS_VK_PATH_KHR ? "--khr" : "--validate",
                         backend_under_test == CLUSTESS_BACKEND_CPU ? "--cpu" : NULL,
                         NULL};
    pid_t child = 0;
    int status = -1;
    if (!arguments[0] || posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) != 0)
        FAIL_TEST("CLUSTESS_PATH_TRACER must name the example");
    waitpid(child, &status, 0);
    return status;
}

/* The mean difference between neighbours in a row. */
static double roughness_of_colours(const char *prefix) {
    char path[FILENAME_MAX];
    (void)snprintf(path, sizeof path, "%scolour.png", prefix);
    clustess_image image;
    ASSERT_CHECK(read_image(path, 1, &image, &last_error));
    const uint16_t *texels = image.texels;
    double sum = 0;
    for (size_t i = 1; i < (size_t)image.width * image.height; i++)
        sum += abs(texels[i] - texels[i - 1]);
    free((void *)texels);
    return sum / image.width / image.height;
}

TEST(the_example_writes_its_four_images_and_denoises_if_it_can) {
    char folder[] = "/tmp/clustess-XXXXXX", prefix[sizeof folder + 1];
    (void)snprintf(prefix, sizeof prefix, "%s/", mkdtemp(folder));
    assert_int_equal(run_example(prefix, "--whole"), 0);
    const double noise = roughness_of_colours(prefix);
#ifdef HAS_DENOISER
    assert_int_equal(run_example(prefix, "--denoise"), 0);
    ASSERT_BETWEEN(roughness_of_colours(prefix), 0.05 * noise, 0.6 * noise);
#else
    assert_int_not_equal(run_example(prefix, "--denoise"), 0);
    ASSERT_BETWEEN(roughness_of_colours(prefix), noise, noise);
#endif
    ASSERT_BETWEEN(largest_in_image(prefix, "colour.png"), 0.2, 1);
    ASSERT_BETWEEN(largest_in_image(prefix, "depth.exr"), 0.005, 0.05);
    ASSERT_BETWEEN(largest_in_image(prefix, "normal.exr"), 0.8, 1.001);
    ASSERT_BETWEEN(largest_in_image(prefix, "motion.exr"), 0.1, 10);
    assert_int_equal(rmdir(folder), 0);
}

static int run_on_path(clustess_vk_path path, const char *name) {
    const struct CMUnitTest of_any[] = {
        cmocka_unit_test(depths_faces_and_normals_agree_with_embree),
        cmocka_unit_test(rays_pass_only_the_material_that_is_cut_out),
        cmocka_unit_test(motion_vectors_match_a_known_movement),
        cmocka_unit_test(no_ray_escapes_a_closed_displaced_cage),
    };
    const struct CMUnitTest of_example[] = {
        cmocka_unit_test(the_example_writes_its_four_images_and_denoises_if_it_can)};
    path_under_test = path;
    keeps_frames = false;
    const int failures = cmocka_run_group_tests_name(name, of_any, NULL, NULL);
    keeps_frames = true;
    return failures + cmocka_run_group_tests_name("kept", of_any, NULL, NULL) +
           cmocka_run_group_tests_name("example", of_example, NULL, NULL);
}

int run_suite(void) {
    const struct CMUnitTest of_kept_blases[] = {
        cmocka_unit_test(a_blas_is_kept_refitted_or_rebuilt_as_its_mesh_needs),
        cmocka_unit_test(blases_find_room_in_a_pool_that_is_full_and_scattered),
    };
    int failures = require_vulkan_device() == CLUSTESS_VK_PATH_CLUSTERS
                       ? run_on_path(CLUSTESS_VK_PATH_CLUSTERS, "cluster path")
                       : 0;
    failures += run_on_path(CLUSTESS_VK_PATH_KHR, "KHR path");
    return failures + cmocka_run_group_tests_name("kept BLASes", of_kept_blases, NULL, NULL);
}
