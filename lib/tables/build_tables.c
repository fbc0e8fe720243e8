#include "build_tables.h"

#include "borders.h"
#include "cage_check.h"
#include "failure.h"
#include "gather.h"

#include "loop_leaf.h"
#include "plan_cost.h"

typedef struct surface_entry {
    patch_kind kind;
    clustess_patch_type type;
    uint32_t position; /* in its own array */
} surface_entry;

/* The words of a new surface of the entry's kind, or NULL when memory runs out. */
static uint32_t *add_words(const gatherer *gather, host_tables *tables, surface_entry *entry,
                           size_t count) {
    word_array *surfaces = &tables->surfaces[gather->uvs ? UV_SURFACES : entry->kind];
    entry->position = (uint32_t)surfaces->count;
    return ARRAY_EXTEND(gather->allocator, *surfaces, count) ? surfaces->items + entry->position
                                                             : NULL;
}

static bool add_spline(const gatherer *gather, host_tables *tables, const spline_form *form,
                       surface_entry *entry) {
    bool is_creased = false;
    for (int side = 0; side < 4; side++)
        is_creased = is_creased || form->sharpnesses[side] > 0;
    entry->kind = is_creased ? KIND_CREASED : KIND_PLAIN;
    entry->type = is_creased ? CLUSTESS_PATCH_CREASED : CLUSTESS_PATCH_PLAIN;
    uint32_t *words = add_words(gather, tables, entry, SURFACE_SHARPNESS + (is_creased ? 4 : 0));
    if (!words)
        return false;
    for (int i = 0; i < 16; i++)
        words[i] = gather->vertices.items[form->points[i]];
    if (is_creased)
        memcpy(words + SURFACE_SHARPNESS, form->sharpnesses, sizeof form->sharpnesses);
    return true;
}

/* Even regular Loop triangles have plans. */
static clustess_patch_type type_of_plan(const neighbourhood *shape) {
    if (!(shape->flags & RULES_LOOP) || !ct_is_regular_triangle(shape))
        return CLUSTESS_PATCH_IRREGULAR;
    const fan *fans = shape->fans.items;
    return fans[0].is_closed && fans[1].is_closed && fans[2].is_closed ? CLUSTESS_PATCH_PLAIN
                                                                       : CLUSTESS_PATCH_CREASED;
}

static bool add_planned(const gatherer *gather, host_tables *tables, surface_entry *entry) {
    uint32_t index = 0;
    if (!ct_find_plan(&tables->plans, &gather->shape, &index))
        return false;
    const size_t padded = round_up(gather->vertices.count, 4);
    entry->kind = is_wide_plan(&tables->plans.plans.items[index]) ? KIND_WIDE : KIND_IRREGULAR;
    entry->type = type_of_plan(&gather->shape);
    uint32_t *words = add_words(gather, tables, entry, SURFACE_POINTS + padded);
    if (!words)
        return false;
    words[SURFACE_PLAN] = index;
    words[SURFACE_BLOCK_COUNT] = (uint32_t)(padded / 4);
    words[SURFACE_TYPE] = entry->type;
    for (size_t i = 0; i < padded; i++)
        words[SURFACE_POINTS + i] = gather->vertices.items[i < gather->vertices.count ? i : 0];
    return true;
}

static bool add_surface(gatherer *gather, uint32_t corner, host_tables *tables,
                        surface_entry *entry) {
    if (!ct_gather_face(gather, corner))
        return false;
    spline_form form;
    return ct_find_spline_form(&gather->shape, &form) ? add_spline(gather, tables, &form, entry)
                                                      : add_planned(gather, tables, entry);
}

/* Where a corner is in the caller's face. */
static uint32_t given_corner(const cage_topology *topology, uint32_t corner) {
    const uint32_t face = topology->corners[corner].face, size = face_size(topology, face);
    const uint32_t index = corner - topology->face_starts[face];
    return topology->flags & CLUSTESS_CAGE_LEFT_HANDED ? (size - index) % size : index;
}

static bool describe_patch(gatherer *gather, const patch_origin *origin, host_tables *tables,
                           patch *piece) {
    const cage_topology *topology = gather->topology;
    surface_entry entry;
    if (!add_surface(gather, origin->corner, tables, &entry))
        return false;
    const uint32_t face = topology->corners[origin->corner].face;
    *piece = (patch){
        .surface = entry.position,
        .material = origin->material,
        .face = face,
        .subface = (uint16_t)given_corner(topology, origin->corner),
        .kind = (uint8_t)entry.kind,
        .flags =
            (uint8_t)((is_one_patch(topology, face) ? 0 : CLUSTESS_TILE_SUBFACE) |
                      (topology->flags & CLUSTESS_CAGE_LEFT_HANDED ? CLUSTESS_TILE_TRANSPOSED : 0) |
                      (topology->flags & RULES_LOOP ? CLUSTESS_TILE_LOOP : 0))};
    tables->patches_by_type[entry.type]++;
    return true;
}

static clustess_status room_status(bool has_room, clustess_error *error) {
    return has_room ? CLUSTESS_OK : NO_MEMORY(error, "the mesh's tables");
}

/* Of the positions, or of one UV set. */
static clustess_status describe_surfaces(gatherer *gather, const patch_list *origins,
                                         host_tables *tables, host_uv_set *set,
                                         clustess_error *error) {
    TRY(ct_check_plan_cost(gather, origins, error));
    bool ok = set || ARRAY_EXTEND(gather->allocator, tables->patches, origins->count);
    for (size_t i = 0; ok && i < origins->count; i++) {
        surface_entry entry;
        ok = set ? add_surface(gather, origins->items[i].corner, tables, &entry) &&
                       ARRAY_PUSH(gather->allocator, set->surfaces, entry.position + entry.kind)
                 : describe_patch(gather, &origins->items[i], tables, &tables->patches.items[i]);
    }
    return room_status(ok, error);
}

static clustess_status describe_patches(const clustess_allocator *allocator,
                                        const cage_topology *topology, const patch_list *origins,
                                        host_tables *tables, clustess_error *error) {
    gatherer gather;
    const clustess_status status = ct_start_gatherer(&gather, allocator, topology, NULL)
                                       ? describe_surfaces(&gather, origins, tables, NULL, error)
                                       : room_status(false, error);
    ct_release_gatherer(&gather);
    return status;
}

static clustess_status describe_uv_set(const clustess_allocator *allocator,
                                       const cage_topology *topology, const patch_list *origins,
                                       const clustess_uv_set *given, host_tables *tables,
                                       host_uv_set *set, clustess_error *error) {
    const uint32_t corners = topology->face_starts[topology->face_count];
    uint32_t *values = ct_allocate(allocator, corners, sizeof *values);
    for (uint32_t corner = 0; values && corner < corners; corner++)
        values[corner] =
            (uint32_t)given->indices[topology->face_starts[topology->corners[corner].face] +
                                     given_corner(topology, corner)];
    const uv_channel channel = {values, given->value_count, given->interpolation};
    gatherer gather;
    const bool ok = ct_start_gatherer(&gather, allocator, topology, &channel) && values &&
                    ARRAY_EXTEND(allocator, set->values, given->value_count);
    for (size_t i = 0; ok && i < given->value_count; i++)
        set->values.items[i] = make_vec3(given->values[2 * i], given->values[2 * i + 1], 0);
    const clustess_status status =
        ok ? describe_surfaces(&gather, origins, tables, set, error) : room_status(false, error);
    ct_release_gatherer(&gather);
    ct_release(allocator, values);
    return status;
}

static bool join_surfaces(host_tables *tables) {
    uint64_t starts[SURFACE_ARRAYS + 1] = {0};
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        starts[i + 1] = starts[i] + tables->surfaces[i].count;
    for (size_t i = 0; i < tables->patches.count; i++)
        tables->patches.items[i].surface += (uint32_t)starts[tables->patches.items[i].kind];
    for (const host_uv_set *set = tables->uv_sets; set < tables->uv_sets + CLUSTESS_MAX_UV_SETS;
         set++)
        for (size_t i = 0; i < set->surfaces.count; i++)
            set->surfaces.items[i] += (uint32_t)starts[UV_SURFACES];
    return starts[SURFACE_ARRAYS] <= UINT32_MAX;
}

static clustess_status build_patches(const clustess_allocator *allocator, const clustess_cage *cage,
                                     const clustess_uv_set *uv_sets, const cage_topology *topology,
                                     patch_list *origins, host_tables *tables,
                                     clustess_error *error) {
    TRY(room_status(ct_list_patches(allocator, cage, topology, origins), error));
    TRY(describe_patches(allocator, topology, origins, tables, error));
    for (size_t i = 0; i < cage->uv_set_count; i++)
        TRY(describe_uv_set(allocator, topology, origins, &uv_sets[i], tables, &tables->uv_sets[i],
                            error));
    TRY(room_status(join_surfaces(tables) &&
                        ARRAY_EXTEND(allocator, tables->links, origins->count) &&
                        ct_link_borders(allocator, topology, origins, tables->patches.items,
                                        tables->links.items, &tables->edge_count),
                    error));
    tables->needs_stitch =
        ct_mark_equal_borders(tables->patches.items, (uint32_t)origins->count,
                              tables->surfaces[KIND_PLAIN].items, tables->links.items);
    return room_status(ct_find_warnings(allocator, cage, topology, tables->patches.items,
                                        origins->count, &tables->warnings),
                       error);
}

clustess_status ct_build_tables(const clustess_allocator *allocator, const clustess_cage *cage,
                                host_tables *tables, clustess_error *error) {
    *tables = (host_tables){.plans.trees.allocator = allocator};
    clustess_uv_set uv_sets[CLUSTESS_MAX_UV_SETS];
    TRY(ct_check_cage(allocator, cage, error));
    TRY(ct_read_uv_sets(cage, uv_sets, error));
    cage_topology topology = {0};
    clustess_status status = ct_build_topology(allocator, cage, &topology, error);
    patch_list origins = {0};
    if (status == CLUSTESS_OK)
        status = build_patches(allocator, cage, uv_sets, &topology, &origins, tables, error);
    ct_release(allocator, origins.items);
    ct_release_topology(allocator, &topology);
    return status;
}

void ct_release_tables(const clustess_allocator *allocator, host_tables *tables) {
    ct_release(allocator, tables->patches.items);
    ct_release(allocator, tables->links.items);
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        ct_release(allocator, tables->surfaces[i].items);
    for (size_t i = 0; i < CLUSTESS_MAX_UV_SETS; i++) {
        ct_release(allocator, tables->uv_sets[i].surfaces.items);
        ct_release(allocator, tables->uv_sets[i].values.items);
    }
    ct_release_plan_library(&tables->plans);
}
