#include "build_tables.h"

#include "borders.h"
#include "cage_check.h"
#include "failure.h"
#include "gather.h"

/* The words of a new surface for `piece`, or NULL when memory runs out. */
static uint32_t *add_surface(const gatherer *gather, host_tables *tables, patch *piece,
                             patch_kind kind, size_t word_count) {
    word_array *surfaces = &tables->surfaces[kind];
    piece->kind = (uint8_t)kind;
    piece->surface = (uint32_t)surfaces->count;
    return ARRAY_EXTEND(gather->allocator, *surfaces, word_count) ? surfaces->items + piece->surface
                                                                  : NULL;
}

static bool add_spline(const gatherer *gather, host_tables *tables, patch *piece,
                       const spline_form *form) {
    bool is_creased = false;
    for (int side = 0; side < 4; side++)
        is_creased = is_creased || form->sharpnesses[side] > 0;
    uint32_t *words = add_surface(gather, tables, piece, is_creased ? KIND_CREASED : KIND_PLAIN,
                                  SURFACE_SHARPNESS + (is_creased ? 4 : 0));
    if (!words)
        return false;
    for (int i = 0; i < 16; i++)
        words[i] = gather->vertices.items[form->points[i]];
    if (is_creased)
        memcpy(words + SURFACE_SHARPNESS, form->sharpnesses, sizeof form->sharpnesses);
    return true;
}

static bool add_irregular(const gatherer *gather, host_tables *tables, patch *piece) {
    uint32_t index = 0;
    if (!ct_find_plan(&tables->plans, &gather->shape, &index))
        return false;
    const size_t padded = round_up(gather->vertices.count, 4);
    uint32_t *words =
        add_surface(gather, tables, piece,
                    is_wide_plan(&tables->plans.plans.items[index]) ? KIND_WIDE : KIND_IRREGULAR,
                    SURFACE_POINTS + padded);
    if (!words)
        return false;
    words[SURFACE_PLAN] = index;
    words[SURFACE_BLOCK_COUNT] = (uint32_t)(padded / 4);
    for (size_t i = 0; i < padded; i++)
        words[SURFACE_POINTS + i] = gather->vertices.items[i < gather->vertices.count ? i : 0];
    return true;
}

static bool describe_patch(gatherer *gather, const patch_origin *origin, host_tables *tables,
                           patch *piece) {
    const cage_topology *topology = gather->topology;
    const bool is_reversed = topology->flags & CLUSTESS_CAGE_LEFT_HANDED;
    piece->face = topology->corners[origin->corner].face;
    piece->material = origin->material;
    const uint32_t size = face_size(topology, piece->face);
    const uint32_t corner = origin->corner - topology->face_starts[piece->face];
    piece->subface = (uint16_t)(is_reversed ? (size - corner) % size : corner);
    piece->flags = (uint8_t)((size == 4 ? 0 : CLUSTESS_TILE_SUBFACE) |
                             (is_reversed ? CLUSTESS_TILE_TRANSPOSED : 0));
    if (!ct_gather_face(gather, origin->corner))
        return false;
    spline_form form;
    return ct_find_spline_form(&gather->shape, &form) ? add_spline(gather, tables, piece, &form)
                                                      : add_irregular(gather, tables, piece);
}

static bool join_surfaces(host_tables *tables) {
    uint64_t starts[KIND_COUNT + 1] = {0};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        starts[kind + 1] = starts[kind] + tables->surfaces[kind].count;
    for (size_t i = 0; i < tables->patches.count; i++)
        tables->patches.items[i].surface += (uint32_t)starts[tables->patches.items[i].kind];
    return starts[KIND_COUNT] <= UINT32_MAX;
}

static bool build_patches(const clustess_allocator *allocator, const clustess_cage *cage,
                          const cage_topology *topology, host_tables *tables) {
    gatherer gather;
    patch_list origins = {0};
    bool ok = ct_start_gatherer(&gather, allocator, topology) &&
              ct_list_patches(allocator, cage, topology, &origins) &&
              ARRAY_EXTEND(allocator, tables->patches, origins.count) &&
              ARRAY_EXTEND(allocator, tables->links, origins.count);
    for (size_t i = 0; ok && i < origins.count; i++)
        ok = describe_patch(&gather, &origins.items[i], tables, &tables->patches.items[i]);
    ok = ok && join_surfaces(tables) &&
         ct_link_borders(allocator, topology, &origins, tables->patches.items, tables->links.items,
                         &tables->edge_count);
    ct_release(allocator, origins.items);
    ct_release_gatherer(&gather);
    return ok;
}

clustess_status ct_build_tables(const clustess_allocator *allocator, const clustess_cage *cage,
                                host_tables *tables, clustess_error *error) {
    *tables = (host_tables){.plans.trees.allocator = allocator};
    TRY(ct_check_cage(allocator, cage, error));
    cage_topology topology = {0};
    clustess_status status = ct_build_topology(allocator, cage, &topology, error);
    if (status == CLUSTESS_OK && !build_patches(allocator, cage, &topology, tables))
        status = NO_MEMORY(error, "the mesh's tables");
    ct_release_topology(allocator, &topology);
    return status;
}

void ct_release_tables(const clustess_allocator *allocator, host_tables *tables) {
    ct_release(allocator, tables->patches.items);
    ct_release(allocator, tables->links.items);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        ct_release(allocator, tables->surfaces[kind].items);
    ct_release_plan_library(&tables->plans);
}
