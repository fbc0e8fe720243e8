/* A map that is updated gives the frames of one that was made with those texels. */
#include "rig.h"

/* A plane that shows all of one map. */
typedef struct canvas {
    host_cage plane;
    rig scene;
    clustess_map *map;
} canvas;

static void open_canvas(canvas *self, const clustess_image *image) {
    self->plane = make_plane(1, 1);
    project_uvs(&self->plane, 0.5f, image->udim ? 1.5f : 0.5f);
    self->scene = open_rig();
    place_cage(&self->scene, &self->plane);
    ASSERT_OK(clustess_map_create(self->scene.context, image, 1, &self->map, &last_error));
    clustess_displacement how = scalar_displacement(0.3f);
    how.kind =
        image->channels < 3 ? CLUSTESS_DISPLACE_ALONG_NORMAL : CLUSTESS_DISPLACE_TANGENT_SPACE;
    how.map = self->map;
    ASSERT_OK(clustess_scene_set_displacement(self->scene.scene, 0, &how, &last_error));
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 10000;
    use_budget(&self->scene, &budget);
}

static void close_canvas(canvas *self) {
    clustess_map_destroy(self->map);
    close_rig(&self->scene);
    release_cage(&self->plane);
}

/* From one segment to more than the map has texels, so that every level is read. */
static bool have_equal_frames(canvas *first, canvas *second) {
    bool are_equal = true;
    for (uint32_t rate = 1; rate <= 64; rate *= 2) {
        clustess_dicing dicing = uniform_dicing(rate);
        dicing.flags = CLUSTESS_DICING_DETERMINISTIC;
        const host_frame *frame = run_frame(&first->scene, &dicing);
        are_equal &= memcmp(frame->vertices, run_frame(&second->scene, &dicing)->vertices,
                            frame->counts.used.vertices * sizeof(point)) == 0;
    }
    return are_equal;
}

static uint32_t random_below(uint32_t end, uint32_t *seed) {
    return (uint32_t)(next_random(seed) * (float)end) % end;
}

static void paint(const clustess_image *box, unsigned char *texels, uint32_t *seed) {
    const size_t bytes = (size_t)1 << box->format;
    for (size_t y = 0; y < box->height; y++) {
        for (size_t i = 0; i < (size_t)box->width * box->channels; i++) {
            const float value = next_random(seed);
            const uint32_t bits = random_below(1 << 16, seed);
            memcpy(texels + y * box->row_bytes + i * bytes,
                   box->format == CLUSTESS_TEXEL_FLOAT ? (const void *)&value : &bits, bytes);
        }
    }
}

TEST(updated_regions_reach_every_level_and_the_wrapped_edges) {
    for (uint32_t round = 0, seed = 1; round < 48; round++) {
        clustess_image image = clustess_image_defaults();
        image.width = 1 + random_below(30, &seed);
        image.height = 1 + random_below(30, &seed);
        image.format = (clustess_texel_format)(round % 3);
        image.channels = 1 + round % 4;
        image.udim = round % 5 ? 0 : 1012;
        const size_t texel_bytes = (size_t)image.channels << image.format;
        image.row_bytes = texel_bytes * image.width;
        unsigned char *texels = allocate_zeroed(image.height, image.row_bytes);
        image.texels = texels;
        paint(&image, texels, &seed);
        canvas updated, fresh;
        open_canvas(&updated, &image);

        clustess_image region = image;
        region.width = 1 + random_below(image.width, &seed);
        region.height = 1 + random_below(image.height, &seed);
        const uint32_t x = random_below(image.width - region.width + 1, &seed),
                       y = random_below(image.height - region.height + 1, &seed);
        const size_t corner = y * image.row_bytes + x * texel_bytes;
        paint(&region, texels + corner, &seed);
        open_canvas(&fresh, &image);
        assert_false(have_equal_frames(&updated, &fresh));
        char *buffer = upload(&updated.scene, texels, image.height * image.row_bytes);
        region.texels = buffer + corner;
        ASSERT_OK(clustess_map_update(updated.map, &region, x, y, 0, 1, NULL, &last_error));
        assert_true(have_equal_frames(&updated, &fresh));
        clustess_buffer_destroy(updated.scene.context, buffer);
        close_canvas(&updated);
        close_canvas(&fresh);
        free(texels);
    }
}

TEST(a_surface_that_is_raised_into_view_is_seen_after_the_next_commit) {
    const float flat = 0, raised = 100;
    clustess_image image = float_image(&flat, 1, 1, 1);
    canvas self;
    open_canvas(&self, &image);
    const clustess_view view = view_from((point){0, 0, 20}, (point){0, 0, 40}, 64, 64);
    clustess_dicing dicing = uniform_dicing(8);
    dicing.views = &view;
    dicing.view_count = 1;
    dicing.hidden_rate = 1;
    assert_int_equal(run_frame(&self.scene, &dicing)->counts.used.triangles, 2);
    void *buffer = upload(&self.scene, &raised, sizeof raised);
    image.texels = buffer;
    ASSERT_OK(clustess_map_update(self.map, &image, 0, 0, raised, raised, NULL, &last_error));
    ASSERT_OK(clustess_scene_commit(self.scene.scene, NULL, &last_error));
    assert_int_equal(run_frame(&self.scene, &dicing)->counts.used.triangles, 128);
    ASSERT_BETWEEN(self.scene.frame.vertices[0].z, 29.999, 30.001);
    clustess_buffer_destroy(self.scene.context, buffer);
    close_canvas(&self);
}

#define ASSERT_UPDATE_REFUSED(words, ...)                                                          \
    ASSERT_REFUSED(clustess_map_update(__VA_ARGS__, NULL, &last_error), CLUSTESS_INVALID_ARGUMENT, \
                   words)

TEST(regions_that_do_not_suit_the_map_are_refused) {
    const uint8_t texels[4 * 2 * 3] = {0};
    const clustess_image image = {sizeof image, texels, 0, 4, 2, CLUSTESS_TEXEL_UNORM8, 3, 1012, 0};
    canvas self;
    open_canvas(&self, &image);
    ASSERT_UPDATE_REFUSED("map is NULL", NULL, &image, 0, 0, 0, 1);
    ASSERT_UPDATE_REFUSED("region is NULL", self.map, NULL, 0, 0, 0, 1);
    ASSERT_UPDATE_REFUSED("not within 4 by 2", self.map, &image, 1, 0, 0, 1);
    ASSERT_UPDATE_REFUSED("not within 4 by 2", self.map, &image, 0, UINT32_MAX, 0, 1);
    ASSERT_UPDATE_REFUSED("finite and in order", self.map, &image, 0, 0, 1, 0);
    ASSERT_UPDATE_REFUSED("finite and in order", self.map, &image, 0, 0, 0, NAN);
    clustess_image bad[] = {image, image, image, image, image};
    bad[0].udim = 1002;
    bad[1].udim = 1500;
    bad[2].udim = 0;
    bad[3].channels = 1;
    bad[4].format = CLUSTESS_TEXEL_FLOAT;
    const char *const words[] = {"no such image", "no such image", "1001 to 2000", "has three",
                                 "made of integers"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ASSERT_UPDATE_REFUSED(words[i], self.map, &bad[i], 0, 0, 0, 1);
    close_canvas(&self);
}

int run_suite(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updated_regions_reach_every_level_and_the_wrapped_edges),
        cmocka_unit_test(a_surface_that_is_raised_into_view_is_seen_after_the_next_commit),
        cmocka_unit_test(regions_that_do_not_suit_the_map_are_refused),
    };
    return cmocka_run_group_tests_name("map updates", tests, NULL, NULL);
}
