#include "mesh.h"

#include "kernel/layout/queues.h"
#include "tables/hit_tables.h"
#include "tables/table_block.h"

/* Besides those that ct_join_tables always adds. */
enum {
    PART_TRAITS,
    PART_LINKS,
    PART_NORMAL_LINKS,
    PART_TWINS,
    PART_SUPPORT_STARTS,
    PART_SUPPORTS,
    PART_PLANS,
    PART_FANS,
    PART_SOURCES,
    PART_NORMAL_CORNERS,
    PART_FILTER_FITS,
    PART_COUNT
};

/* It reads only the counts of `built`, which outlast its arrays. */
static void point_at_parts(clustess_mesh *mesh, const host_tables *built, const uint32_t *header,
                           const size_t *offsets) {
    const void *placed[PART_COUNT];
    for (int i = 0; i < PART_COUNT; i++)
        placed[i] = (char *)mesh->memory + offsets[i];
    const uint32_t *words = mesh->memory, *surfaces = words + header[CLUSTESS_TABLE_SURFACES],
                   *unplanned = surfaces;
    for (int kind = 0; kind < KIND_UNPLANNED; kind++)
        unplanned += built->surfaces[kind].count;
    const fan_list *fans = &built->fans;
    mesh->tables = (mesh_tables){
        .words = words,
        .patches = (const patch_record *)(words + header[CLUSTESS_TABLE_PATCHES]),
        .traits = placed[PART_TRAITS],
        .links = placed[PART_LINKS],
        .normal_links = placed[built->normal_links.count ? PART_NORMAL_LINKS : PART_LINKS],
        .twins = placed[PART_TWINS],
        .support_starts = placed[PART_SUPPORT_STARTS],
        .supports = placed[PART_SUPPORTS],
        .surfaces = surfaces,
        .plans = placed[PART_PLANS],
        .normal_corners = built->normal_corners.count ? placed[PART_NORMAL_CORNERS] : NULL,
        .filter_fits = built->filter_fits.count ? placed[PART_FILTER_FITS] : NULL,
        .patch_count = (uint32_t)built->patches.count,
        .edge_count = built->edge_count,
        .rings = {.fans = placed[PART_FANS],
                  .rules = mesh->rules,
                  .sources = placed[PART_SOURCES],
                  .surfaces = (const unplanned_surface *)unplanned,
                  .uv_points = mesh->uv_rings,
                  .counts = {(uint32_t)(fans->fans[RINGS_OF_VERTICES].count +
                                        (built->normal_corners.count ? fans->smoothed_points : 0)),
                             (uint32_t)fans->fans[RINGS_IN_FACES].count,
                             (uint32_t)(ARRAY_BYTES(built->surfaces[KIND_UNPLANNED]) /
                                        sizeof(unplanned_surface))},
                  .point_count = (uint32_t)fans->point_count}};
}

static clustess_status join_parts(const clustess_allocator *allocator, const host_tables *built,
                                  size_t offsets[PART_COUNT], clustess_span *block,
                                  clustess_error *error) {
    const plan_holdings *holdings = &built->holdings;
    const fan_list *fans = &built->fans;
    const clustess_span parts[PART_COUNT] = {SPAN_OF(built->traits),
                                             SPAN_OF(built->links),
                                             SPAN_OF(built->normal_links),
                                             SPAN_OF(built->twins),
                                             SPAN_OF(built->supports.starts),
                                             SPAN_OF(built->supports.edges),
                                             {NULL, holdings->plans.count * sizeof(plan_record)},
                                             {NULL, ARRAY_BYTES(fans->fans[RINGS_OF_VERTICES]) +
                                                        ARRAY_BYTES(fans->fans[RINGS_IN_FACES])},
                                             SPAN_OF(fans->sources),
                                             SPAN_OF(built->normal_corners),
                                             SPAN_OF(built->filter_fits)};
    TRY(ct_join_tables(allocator, built, parts, PART_COUNT, offsets, block, error));
    plan_record *plans = (plan_record *)((char *)block->data + offsets[PART_PLANS]);
    for (size_t i = 0; i < holdings->plans.count; i++)
        plans[i] = holdings->plans.items[i]->plan;
    fan_record *next_fan = (fan_record *)((char *)block->data + offsets[PART_FANS]);
    for (int stage = 0; stage < RINGS_TO_PROBES; stage++)
        for (size_t i = 0; i < fans->fans[stage].count; i++)
            *next_fan++ = fans->fans[stage].items[i];
    return CLUSTESS_OK;
}

static void count_queues(const host_tables *built, bool writes_uvs, clustess_mesh *mesh) {
    uint32_t *counts = mesh->patches_by_queue[writes_uvs];
    const patch_grid fine = {.width = CLUSTESS_MAX_RATE},
                     coarse = {.rates = {1, 1, 1, 1}, .width = 1, .height = 1};
    for (size_t i = 0; i < built->patches.count; i++) {
        const patch_record *patch = &built->patches.items[i];
        const uint32_t traits = built->traits.items[i];
        counts[queue_of_patch(patch, traits, &fine, false, writes_uvs)]++;
        counts[queue_of_patch(patch, traits, &fine, true, writes_uvs)]++;
        mesh->queues_of_cells[writes_uvs] |= 1u << queue_of_cell(patch, traits, false, writes_uvs) |
                                             1u << queue_of_cell(patch, traits, true, writes_uvs);
        if (traits & PATCH_HAS_LATTICE)
            counts[queue_of_patch(patch, traits, &coarse, false, writes_uvs)]++;
    }
}

/* These two can be most of the tables. Each is a block of its own, and leaves the host at once. */
static clustess_status place_rings(clustess_mesh *mesh, host_tables *built, clustess_error *error) {
    const clustess_span rules = SPAN_OF(built->book.rules), uv_rings = SPAN_OF(built->uv_rings);
    mesh->table_bytes = rules.bytes + uv_rings.bytes;
    if (rules.bytes)
        TRY(ct_place_asset(mesh->context, rules, &mesh->rules, error));
    ct_release(host_allocator(mesh->context), rules.data);
    built->book.rules.items = NULL;
    if (uv_rings.bytes)
        TRY(ct_place_asset(mesh->context, uv_rings, &mesh->uv_rings, error));
    ct_release(host_allocator(mesh->context), uv_rings.data);
    built->uv_rings.items = NULL;
    return CLUSTESS_OK;
}

static clustess_status keep_warnings(clustess_mesh *mesh, const cage_warnings *found,
                                     clustess_error *error) {
    if (!found->count)
        return CLUSTESS_OK;
    mesh->warnings = ct_allocate(host_allocator(mesh->context), found->count, sizeof *found->items);
    if (!mesh->warnings)
        return NO_MEMORY(error, "a mesh");
    memcpy(mesh->warnings, found->items, found->count * sizeof *found->items);
    mesh->warning_count = found->count;
    return CLUSTESS_OK;
}

/* Takes over what the mesh keeps on the host. */
static void adopt_tables(clustess_mesh *mesh, host_tables *built) {
    count_queues(built, false, mesh);
    count_queues(built, true, mesh);
    memcpy(mesh->patches_by_type, built->patches_by_type, sizeof mesh->patches_by_type);
    mesh->needs_stitch = built->needs_stitch;
    mesh->host_patches = built->patches.items;
    built->patches.items = NULL;
    for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
        mesh->uv_sets[set].corners = built->uv_sets[set].corners.items;
        built->uv_sets[set].corners.items = NULL;
        mesh->uv_sets[set].value_count = (uint32_t)built->uv_sets[set].values.count;
    }
    mesh->holdings = built->holdings;
    built->holdings = (plan_holdings){0};
}

/* The tables' arrays go before their block is placed, so that there are never three copies. */
static clustess_status build_mesh(clustess_mesh *mesh, const clustess_cage *cage,
                                  clustess_error *error) {
    clustess_context *context = mesh->context;
    const clustess_allocator *allocator = host_allocator(context);
    host_tables built;
    size_t offsets[PART_COUNT];
    clustess_span block = {NULL, 0};
    clustess_status status =
        ct_build_tables(&context->options, cage, &context->plans, &built, error);
    if (status == CLUSTESS_OK)
        status = place_rings(mesh, &built, error);
    if (status == CLUSTESS_OK)
        status = keep_warnings(mesh, &built.warnings, error);
    if (status == CLUSTESS_OK)
        status = join_parts(allocator, &built, offsets, &block, error);
    if (status == CLUSTESS_OK)
        adopt_tables(mesh, &built);
    ct_release_tables(allocator, &built);
    if (status == CLUSTESS_OK)
        status = ct_place_asset(context, block, &mesh->memory, error);
    if (status == CLUSTESS_OK)
        point_at_parts(mesh, &built, block.data, offsets);
    ct_release(allocator, block.data);
    if (status == CLUSTESS_OK)
        status = ct_copy_cage(allocator, cage, &mesh->cage, error);
    if (status == CLUSTESS_OUT_OF_MEMORY)
        ct_explain_costs(&built.costs, cage->face_count, error);
    mesh->point_count = cage->point_count;
    mesh->face_count = (uint32_t)cage->face_count;
    mesh->normal_count = cage->normal_indices ? (uint32_t)cage->normal_count : cage->point_count;
    mesh->is_polygon_mesh = cage->scheme == CLUSTESS_SCHEME_NONE;
    mesh->has_normal_indices = cage->normal_indices;
    mesh->table_bytes += block.bytes + mesh->holdings.placed_bytes;
    return status;
}

clustess_status clustess_mesh_create(clustess_context *context, const clustess_cage *cage,
                                     clustess_mesh **mesh, clustess_error *error) {
    REQUIRE(mesh, error);
    *mesh = NULL;
    REQUIRE(context, error);
    clustess_cage source = clustess_cage_defaults();
    TRY(ct_read_struct(&source, cage, "cage", error));
    /* More sets are refused below. */
    const size_t sets = source.uv_set_count <= CLUSTESS_MAX_UV_SETS ? source.uv_set_count : 0;
    clustess_mesh *made =
        ct_allocate(host_allocator(context), 1, sizeof *made + sets * sizeof *made->uv_sets);
    if (!made)
        return NO_MEMORY(error, "a mesh");
    made->context = context;
    made->references = 1;
    made->uv_set_count = (uint32_t)sets;
    made->hit_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    const clustess_status status = build_mesh(made, &source, error);
    if (status == CLUSTESS_OK)
        *mesh = made;
    else
        clustess_mesh_destroy(made);
    return status;
}

void clustess_mesh_destroy(clustess_mesh *mesh) {
    if (!mesh || --mesh->references)
        return;
    ct_close_holdings(&mesh->holdings);
    ct_destroy_asset_buffer(mesh->context, mesh->hit_tables.data);
    ct_destroy_asset_buffer(mesh->context, mesh->rules);
    ct_destroy_asset_buffer(mesh->context, mesh->uv_rings);
    ct_destroy_asset_buffer(mesh->context, mesh->memory);
    pthread_mutex_destroy(&mesh->hit_lock);
    ct_release(host_allocator(mesh->context), mesh->cage);
    ct_release(host_allocator(mesh->context), mesh->host_patches);
    for (uint32_t set = 0; set < mesh->uv_set_count; set++)
        ct_release(host_allocator(mesh->context), mesh->uv_sets[set].corners);
    ct_release(host_allocator(mesh->context), mesh->warnings);
    ct_release(host_allocator(mesh->context), mesh);
}

clustess_status clustess_mesh_get_info(const clustess_mesh *mesh, clustess_mesh_info *info,
                                       clustess_error *error) {
    REQUIRE(mesh, error);
    const uint32_t *counts = mesh->patches_by_type;
    const clustess_mesh_info known = {sizeof known,
                                      mesh->table_bytes,
                                      mesh->tables.patch_count,
                                      {counts[0], counts[1], counts[2]}};
    return ct_write_struct(info, &known, "info", error);
}

const clustess_warning *clustess_mesh_warning(const clustess_mesh *mesh, uint32_t index) {
    return mesh && index < mesh->warning_count ? &mesh->warnings[index] : NULL;
}

static clustess_status build_hit_tables(clustess_mesh *mesh, clustess_error *error) {
    clustess_context *context = mesh->context;
    clustess_span block;
    void *placed = NULL;
    TRY(ct_build_hit_tables(&context->options, mesh->cage, &block, error));
    const clustess_status status = ct_place_asset(context, block, &placed, error);
    ct_release(host_allocator(context), block.data);
    if (status != CLUSTESS_OK) {
        ct_destroy_asset_buffer(context, placed);
        return status;
    }
    mesh->hit_tables = (clustess_span){placed, block.bytes};
    ct_release(host_allocator(context), mesh->cage);
    mesh->cage = NULL;
    return CLUSTESS_OK;
}

clustess_status clustess_mesh_get_tables(const clustess_mesh *mesh, uint32_t format,
                                         clustess_span *tables, clustess_error *error) {
    REQUIRE(mesh, error);
    REQUIRE(tables, error);
    if (format != CLUSTESS_TABLE_FORMAT)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "this release has no table format %u", format);
    clustess_mesh *own = (clustess_mesh *)mesh;
    pthread_mutex_lock(&own->hit_lock);
    const clustess_status status = own->cage ? build_hit_tables(own, error) : CLUSTESS_OK;
    if (status == CLUSTESS_OK)
        *tables = own->hit_tables;
    pthread_mutex_unlock(&own->hit_lock);
    return status;
}

/* Patches are sorted by material. */
static uint32_t count_patches_below(const clustess_mesh *mesh, uint64_t material) {
    uint32_t low = 0, high = mesh->tables.patch_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (mesh->host_patches[middle].material < material)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t ct_count_patches_of(const clustess_mesh *mesh, uint32_t material) {
    return count_patches_below(mesh, (uint64_t)material + 1) - count_patches_below(mesh, material);
}
