#include "build_tables.h"

#include "base/failure.h"
#include "borders.h"
#include "cage_check.h"
#include "cage_mending.h"
#include "filter_fits.h"
#include "polygon_normals.h"
#include "surfaces.h"
#include "unplanned.h"

/* Where a corner is in the caller's face. */
static uint32_t given_corner(const cage_topology *topology, uint32_t corner) {
    const uint32_t face = topology->corners[corner].face, size = face_size(topology, face);
    const uint32_t index = corner - topology->face_starts[face];
    return topology->flags & CLUSTESS_CAGE_LEFT_HANDED ? (size - index) % size : index;
}

static patch_record describe_patch(const cage_topology *topology, const mended_cage *mended,
                                   const patch_origin *origin, surface_entry entry) {
    const uint32_t face = topology->corners[origin->corner].face;
    return (patch_record){
        .surface = entry.position,
        .material = origin->material,
        .face = given_face(mended->given_faces, face),
        .subface = (uint16_t)(mended->subfaces ? mended->subfaces[face]
                                               : given_corner(topology, origin->corner)),
        .kind = entry.kind,
        .flags =
            (uint8_t)((is_one_patch(topology, face) ? 0 : CLUSTESS_TILE_SUBFACE) |
                      (topology->flags & CLUSTESS_CAGE_LEFT_HANDED ? CLUSTESS_TILE_TRANSPOSED : 0) |
                      (topology->flags & RULES_LOOP ? CLUSTESS_TILE_LOOP : 0))};
}

static clustess_status room_status(bool has_room, clustess_error *error) {
    return has_room ? CLUSTESS_OK : NO_MEMORY(error, "the mesh's tables");
}

/* All that lasts only while the tables are built. */
typedef struct builder {
    const clustess_allocator *allocator;
    mended_cage mended;
    build_threads workers;
    cage_topology topology;
    patch_list origins;
    ARRAY(surface_entry) entries;
    word_array uv_of_corner; /* or its normal */
    fan_list uv_fans;
    bool fits_filters;
} builder;

static clustess_status describe_patches(builder *self, host_tables *tables, clustess_error *error) {
    const size_t count = self->origins.count;
    TRY(room_status(ARRAY_EXTEND(self->allocator, self->entries, count) &&
                        ARRAY_EXTEND(self->allocator, tables->traits, count) &&
                        ARRAY_EXTEND(self->allocator, tables->patches, count),
                    error));
    TRY(ct_find_surfaces(&self->workers, &self->topology, NULL, &self->origins, tables,
                         self->entries.items, &tables->fans, error));
    for (size_t i = 0; i < count; i++) {
        tables->patches.items[i] = describe_patch(&self->topology, &self->mended,
                                                  &self->origins.items[i], self->entries.items[i]);
        tables->patches_by_type[self->entries.items[i].type]++;
    }
    return CLUSTESS_OK;
}

/* From the caller's order of corners to the topology's. */
static bool list_by_corner(builder *self, const int32_t *indices) {
    const cage_topology *topology = &self->topology;
    const uint32_t corners = topology->face_starts[topology->face_count];
    self->uv_of_corner.count = 0;
    if (!ARRAY_EXTEND(self->allocator, self->uv_of_corner, corners))
        return false;
    for (uint32_t corner = 0; corner < corners; corner++)
        self->uv_of_corner.items[corner] =
            (uint32_t)indices[topology->face_starts[topology->corners[corner].face] +
                              given_corner(topology, corner)];
    return true;
}

static bool fit_filters(builder *self, const uv_channel *channel, const vec3 *uvs,
                        host_tables *tables) {
    const size_t first = tables->filter_fits.count;
    return !self->fits_filters || !self->origins.count ||
           (ARRAY_EXTEND(self->allocator, tables->filter_fits, self->origins.count) &&
            ct_fit_filters(self->allocator, &self->topology, channel, uvs, &self->origins,
                           tables->filter_fits.items + first));
}

static clustess_status describe_uv_set(builder *self, const clustess_uv_set *given,
                                       host_tables *tables, host_uv_set *set,
                                       clustess_error *error) {
    const cage_topology *topology = &self->topology;
    TRY(room_status(list_by_corner(self, given->indices) &&
                        ARRAY_EXTEND(self->allocator, set->values, given->value_count) &&
                        ARRAY_EXTEND(self->allocator, set->surfaces, self->origins.count) &&
                        ARRAY_EXTEND(self->allocator, set->corners, self->origins.count),
                    error));
    for (size_t i = 0; given->values && i < given->value_count; i++)
        set->values.items[i] = make_vec3(given->values[2 * i], given->values[2 * i + 1], 0);
    const uv_channel channel = {self->uv_of_corner.items, given->value_count, given->interpolation};
    ct_release_fan_list(self->allocator, &self->uv_fans);
    self->uv_fans = (fan_list){.point_count = tables->uv_rings.count};
    TRY(ct_find_surfaces(&self->workers, topology, &channel, &self->origins, tables,
                         self->entries.items, &self->uv_fans, error));
    const size_t ring_points = self->uv_fans.point_count - tables->uv_rings.count;
    TRY(room_status(ARRAY_EXTEND(self->allocator, tables->uv_rings, ring_points), error));
    ct_make_rings(&self->uv_fans, tables->book.rules.items, set->values.items,
                  tables->uv_rings.items);
    for (size_t i = 0; i < self->origins.count; i++) {
        set->surfaces.items[i] = self->entries.items[i].position + self->entries.items[i].kind;
        ct_find_uv_corners(topology, &channel, self->origins.items[i].corner,
                           set->corners.items[i].at);
    }
    return room_status(fit_filters(self, &channel, set->values.items, tables), error);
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

static clustess_status build_patches(builder *self, host_tables *tables, clustess_error *error) {
    const clustess_cage *cage = &self->mended.cage;
    TRY(ct_mend_cage(&self->mended, &tables->warnings, error));
    TRY(ct_build_topology(self->allocator, cage, &self->topology, error));
    TRY(room_status(ct_list_patches(&self->workers, cage, &self->topology, &self->origins), error));
    TRY(describe_patches(self, tables, error));
    for (size_t i = 0; i < cage->uv_set_count; i++)
        TRY(describe_uv_set(self, &self->mended.uv_sets[i], tables, &tables->uv_sets[i], error));
    return room_status(join_surfaces(tables) &&
                           (cage->uv_set_count || fit_filters(self, NULL, NULL, tables)),
                       error);
}

static clustess_status link_patches(builder *self, host_tables *tables, clustess_error *error) {
    const size_t count = self->origins.count;
    TRY(room_status(ARRAY_EXTEND(self->allocator, tables->links, count) &&
                        ARRAY_EXTEND(self->allocator, tables->twins, count) &&
                        ct_link_borders(self->allocator, &self->topology, &self->origins,
                                        tables->patches.items, tables->links.items,
                                        tables->twins.items, &tables->edge_count),
                    error));
    TRY(room_status(
        ct_list_supports(self->allocator, &self->topology, &self->origins, &tables->supports),
        error));
    const int32_t *normals = self->mended.cage.normal_indices;
    if (self->mended.cage.scheme == CLUSTESS_SCHEME_NONE)
        TRY(room_status(
            (!normals || list_by_corner(self, normals)) &&
                ct_list_polygon_normals(self->allocator, &self->topology, &self->origins,
                                        normals ? self->uv_of_corner.items : NULL, tables),
            error));
    if (ct_splits_normals(&self->topology))
        TRY(room_status(ARRAY_EXTEND(self->allocator, tables->normal_links, count) &&
                            ct_link_normals(self->allocator, &self->topology, &self->origins,
                                            tables->patches.items, tables->normal_links.items),
                        error));
    tables->needs_stitch =
        ct_mark_equal_borders(&self->workers, tables->patches.items, (uint32_t)count,
                              tables->surfaces[KIND_PLAIN].items, tables->links.items);
    return room_status(ct_find_warnings(self->allocator, &self->mended.cage,
                                        self->mended.given_faces, &self->topology,
                                        tables->patches.items, tables->traits.items, count,
                                        &tables->warnings),
                       error);
}

clustess_status ct_build_tables(const clustess_context_options *options, const clustess_cage *cage,
                                plan_store *store, host_tables *tables, clustess_error *error) {
    builder self = {.allocator = &options->host_allocator,
                    .mended = {.allocator = &options->host_allocator, .cage = *cage},
                    .fits_filters =
                        serves_frames(store) && (cage->flags & CLUSTESS_CAGE_FIT_FILTER)};
    *tables = (host_tables){.book.allocator = self.allocator};
    TRY(ct_check_cage(self.allocator, cage, error));
    TRY(ct_read_uv_sets(cage, self.mended.uv_sets, error));
    TRY(ct_start_build_threads(options, cage->face_count, &self.workers, error));
    tables->holdings = ct_open_holdings(store, cage->face_count);
    clustess_status status = build_patches(&self, tables, error);
    if (status == CLUSTESS_OK && serves_frames(store))
        status = link_patches(&self, tables, error);
    ct_stop_build_threads(&self.workers);
    ct_release(self.allocator, self.uv_of_corner.items);
    ct_close_rule_book(&tables->book);
    ct_release_fan_list(self.allocator, &self.uv_fans);
    ct_release(self.allocator, self.entries.items);
    ct_release(self.allocator, self.origins.items);
    ct_release_topology(self.allocator, &self.topology);
    ct_release_mended_cage(&self.mended);
    return status;
}

void ct_release_tables(const clustess_allocator *allocator, host_tables *tables) {
    ct_release(allocator, tables->patches.items);
    ct_release(allocator, tables->traits.items);
    ct_release(allocator, tables->links.items);
    ct_release(allocator, tables->normal_links.items);
    ct_release(allocator, tables->twins.items);
    ct_release(allocator, tables->normal_corners.items);
    ct_release(allocator, tables->filter_fits.items);
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        ct_release(allocator, tables->surfaces[i].items);
    for (size_t i = 0; i < CLUSTESS_MAX_UV_SETS; i++) {
        ct_release(allocator, tables->uv_sets[i].surfaces.items);
        ct_release(allocator, tables->uv_sets[i].values.items);
        ct_release(allocator, tables->uv_sets[i].corners.items);
    }
    ct_release(allocator, tables->supports.starts.items);
    ct_release(allocator, tables->supports.edges.items);
    ct_release(allocator, tables->book.rules.items);
    ct_release(allocator, tables->uv_rings.items);
    ct_release_fan_list(allocator, &tables->fans);
    ct_close_holdings(&tables->holdings);
}
