#include "depth_pyramid.h"

#include "backend/schedule.h"
#include "view.h"

enum {
    MAX_DEPTH_PIXELS = 32768
};

clustess_status clustess_depth_pyramid_create(clustess_context *context, uint32_t width,
                                              uint32_t height, clustess_depth_pyramid **pyramid,
                                              clustess_error *error) {
    REQUIRE(pyramid, error);
    *pyramid = NULL;
    REQUIRE(context, error);
    if (!width || !height || width > MAX_DEPTH_PIXELS || height > MAX_DEPTH_PIXELS)
        return INVALID(error, "the depth buffer is %u by %u pixels, but each side must be 1 to %d",
                       width, height, MAX_DEPTH_PIXELS);
    clustess_depth_pyramid *made = ct_allocate(host_allocator(context), 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "a depth pyramid");
    made->context = context;
    pyramid_header *shape = &made->shape;
    shape->width = width;
    shape->height = height;
    /* Queries span up to five texels, so they never go above a level of four. */
    shape->level_count = max_u32(bit_width(max_u32(width, height) - 1), 3) - 2;
    uint32_t texels = 0;
    for (uint32_t level = 0; level < shape->level_count; level++) {
        shape->level_starts[level] = texels;
        texels += texels_across(width, level) * texels_across(height, level);
    }
    void *memory = NULL;
    clustess_status status =
        clustess_buffer_create(context, sizeof *shape + texels * sizeof(float), &memory, error);
    made->memory = memory;
    if (status == CLUSTESS_OK)
        status = clustess_buffer_upload(context, memory, shape, sizeof *shape, NULL, error);
    if (status == CLUSTESS_OK)
        *pyramid = made;
    else
        clustess_depth_pyramid_destroy(made);
    return status;
}

void clustess_depth_pyramid_destroy(clustess_depth_pyramid *pyramid) {
    if (!pyramid)
        return;
    clustess_buffer_destroy(pyramid->context, pyramid->memory);
    ct_release(host_allocator(pyramid->context), pyramid);
}

clustess_status clustess_depth_pyramid_build(clustess_depth_pyramid *pyramid, const float *depth,
                                             size_t row_bytes, const clustess_view *view,
                                             void *stream, clustess_error *error) {
    REQUIRE(pyramid, error);
    REQUIRE(depth, error);
    pyramid_header header = pyramid->shape;
    if (row_bytes < header.width * sizeof *depth ||
        (row_bytes | (uintptr_t)depth) % sizeof *depth != 0)
        return INVALID(error, "row_bytes is %zu, but rows must hold %u aligned floats", row_bytes,
                       header.width);
    TRY(ct_require_backend_memory(pyramid->context, depth, "", "depth", stream, error));
    clustess_view drawn_with;
    view_settings checked;
    TRY(ct_read_view(view, "view", &drawn_with, &checked, error));
    memcpy(header.world_to_clip, drawn_with.world_to_clip, sizeof header.world_to_clip);
    header.depth_sign = drawn_with.reversed_z ? -1 : 1;
    return ct_build_pyramid(submit_to(pyramid->context, stream, error), pyramid->memory, &header,
                            depth, row_bytes);
}
