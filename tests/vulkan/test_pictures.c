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

static renderer renderer_of(vulkan_rig *self, uint64_t triangles) {
    clustess_view size = clustess_view_defaults();
    size.width = WIDTH;
    size.height = HEIGHT;
    return create_renderer(&self->device, self->scene.scene, self->scene.instances.items,
                           (uint32_t)self->scene.instances.count,
                           (clustess_amounts){.triangles = triangles}, size);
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
        update_points(&self.scene, 1);
        const shot wanted = {
            camera_at((point){0.05f * size * (float)frame, 0.3f * size, size}, (point){0}),
            4 / (float)(1 + frame), 1, frame == 5};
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
        shot wanted = {camera_at(inside, point_sum(inside, 1, point_from(sight))), 3, 1, false};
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
        update_points(&self.scene, 0);
        const shot wanted = {camera_at((point){pans[frame].x, 0, distance}, pans[frame]),
                             3 - (float)frame, 1, false};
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

TEST(the_example_writes_its_four_images) {
    char folder[] = "/tmp/clustess-XXXXXX", prefix[sizeof folder + 1];
    (void)snprintf(prefix, sizeof prefix, "%s/", mkdtemp(folder));
    char *arguments[] = {getenv("CLUSTESS_PATH_TRACER"),
                         "examples/cages/top.obj",
                         prefix,
                         "--width=96",
                         "--height=64",
                         "--samples=2",
                         "--validate",
                         path_under_test == CLUSTESS_VK_PATH_KHR ? "--khr" : "--validate",
                         backend_under_test == CLUSTESS_BACKEND_CPU ? "--cpu" : NULL,
                         NULL};
    pid_t child = 0;
    int status = -1;
    if (!arguments[0] || posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) != 0)
        FAIL_TEST("CLUSTESS_PATH_TRACER must name the example");
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    ASSERT_BETWEEN(largest_in_image(prefix, "colour.png"), 0.2, 1);
    ASSERT_BETWEEN(largest_in_image(prefix, "depth.exr"), 0.005, 0.05);
    ASSERT_BETWEEN(largest_in_image(prefix, "normal.exr"), 0.8, 1.001);
    ASSERT_BETWEEN(largest_in_image(prefix, "motion.exr"), 0.1, 10);
    assert_int_equal(rmdir(folder), 0);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depths_faces_and_normals_agree_with_embree),
        cmocka_unit_test(no_ray_escapes_a_closed_displaced_cage),
        cmocka_unit_test(motion_vectors_match_a_known_movement),
        cmocka_unit_test(the_example_writes_its_four_images),
    };
    path_under_test = require_vulkan_device();
    const int failures = path_under_test == CLUSTESS_VK_PATH_CLUSTERS
                             ? cmocka_run_group_tests_name("cluster path", tests, NULL, NULL)
                             : 0;
    path_under_test = CLUSTESS_VK_PATH_KHR;
    return failures + cmocka_run_group_tests_name("KHR path", tests, NULL, NULL);
}
