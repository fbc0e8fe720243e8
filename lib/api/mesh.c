#include "mesh.h"

#include "kernel/layout/queues.h"
#include "tables/build_tables.h"

enum {
    PART_HEADER,
    PART_PATCHES,
    PART_TRAITS,
    PART_LINKS,
    PART_NORMAL_LINKS,
    PART_SUPPORT_STARTS,
    PART_SUPPORTS,
    PART_PLANS,
    PART_NODES,
    PART_LEAVES,
    PART_WEIGHTS,
    PART_SURFACES /* several. They are whole 16-byte units, so they stay adjacent. */
};

enum {
    PART_UV_SETS = PART_SURFACES + SURFACE_ARRAYS,
    UV_PARTS = 2 * CLUSTESS_MAX_UV_SETS,
    PART_SPARE = PART_UV_SETS + UV_PARTS,
    PART_COUNT = PART_SPARE + 1
};

#define SPAN_OF(array) ((clustess_span){(array).items, ARRAY_BYTES(array)})

static clustess_status upload_tables(clustess_mesh *mesh, const host_tables *built,
                                     clustess_error *error) {
    const forest *trees = &built->plans.trees;
    uint32_t header[CLUSTESS_TABLE_UV_SETS + UV_PARTS];
    clustess_span parts[PART_COUNT] = {
        {header, sizeof header},        SPAN_OF(built->patches),
        SPAN_OF(built->traits),         SPAN_OF(built->links),
        SPAN_OF(built->normal_links),   SPAN_OF(built->supports.starts),
        SPAN_OF(built->supports.edges), SPAN_OF(built->plans.plans),
        SPAN_OF(trees->nodes),          SPAN_OF(trees->leaves),
        SPAN_OF(trees->weights)};
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        parts[PART_SURFACES + i] = SPAN_OF(built->surfaces[i]);
    for (size_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++) {
        parts[PART_UV_SETS + 2 * set] = SPAN_OF(built->uv_sets[set].surfaces);
        parts[PART_UV_SETS + 2 * set + 1] = SPAN_OF(built->uv_sets[set].values);
    }
    char zeros[BYTES_READ_PAST_SURFACE] = {0};
    parts[PART_SPARE] = (clustess_span){zeros, sizeof zeros};
    size_t offsets[PART_COUNT];
    for (int i = 0; i < PART_COUNT; i++)
        offsets[i] = append_to_block(&mesh->table_bytes, parts[i].bytes);
    if (mesh->table_bytes / sizeof *header > UINT32_MAX)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "the mesh's tables would pass their limit of 16 GiB");
    static const size_t listed[CLUSTESS_TABLE_UV_SETS] = {
        PART_PATCHES, PART_SURFACES, PART_PLANS, PART_NODES, PART_LEAVES, PART_WEIGHTS};
    for (size_t i = 0; i < sizeof header / sizeof *header; i++) {
        const size_t part =
            i < CLUSTESS_TABLE_UV_SETS ? listed[i] : PART_UV_SETS + i - CLUSTESS_TABLE_UV_SETS;
        header[i] = part < PART_UV_SETS || parts[part].bytes
                        ? (uint32_t)(offsets[part] / sizeof *header)
                        : 0;
    }
    TRY(ct_create_asset_buffer(mesh->context, mesh->table_bytes, &mesh->memory, error));
    void *placed[PART_COUNT];
    for (int i = 0; i < PART_COUNT; i++) {
        placed[i] = (char *)mesh->memory + offsets[i];
        TRY(ct_upload_asset(mesh->context, placed[i], parts[i].data, parts[i].bytes, error));
        /* Callers copy the whole block, so the gaps are set too. */
        const size_t end = offsets[i] + parts[i].bytes;
        if (i + 1 < PART_COUNT)
            TRY(ct_upload_asset(mesh->context, (char *)mesh->memory + end, zeros,
                                offsets[i + 1] - end, error));
    }
    mesh->tables = (mesh_tables){
        .words = mesh->memory,
        .patches = placed[PART_PATCHES],
        .traits = placed[PART_TRAITS],
        .links = placed[PART_LINKS],
        .normal_links = placed[built->normal_links.count ? PART_NORMAL_LINKS : PART_LINKS],
        .support_starts = placed[PART_SUPPORT_STARTS],
        .supports = placed[PART_SUPPORTS],
        .surfaces = placed[PART_SURFACES],
        .plans = placed[PART_PLANS],
        .nodes = placed[PART_NODES],
        .leaves = placed[PART_LEAVES],
        .weights = placed[PART_WEIGHTS],
        .patch_count = (uint32_t)built->patches.count,
        .edge_count = built->edge_count};
    return CLUSTESS_OK;
}

static void count_queues(const host_tables *built, bool writes_uvs, uint32_t *counts) {
    const patch_grid fine = {.width = CLUSTESS_MAX_RATE};
    for (size_t i = 0; i < built->patches.count; i++) {
        const patch_record *patch = &built->patches.items[i];
        const uint32_t traits = built->traits.items[i];
        counts[queue_of_patch(patch, traits, &fine, false, writes_uvs)]++;
        counts[queue_of_patch(patch, traits, &fine, true, writes_uvs)]++;
        counts[QUEUE_COARSE] += (traits & PATCH_HAS_LATTICE) != 0;
    }
}

clustess_status clustess_mesh_create(clustess_context *context, const clustess_cage *cage,
                                     clustess_mesh **mesh, clustess_error *error) {
    REQUIRE(mesh, error);
    *mesh = NULL;
    REQUIRE(context, error);
    clustess_cage source = clustess_cage_defaults();
    TRY(ct_read_struct(&source, cage, "cage", error));
    clustess_mesh *made = ct_allocate(host_allocator(context), 1, sizeof *made);
    if (!made)
        return NO_MEMORY(error, "a mesh");
    made->context = context;
    made->references = 1;

    host_tables built;
    clustess_status status = ct_build_tables(&context->options, &source, &built, error);
    if (status == CLUSTESS_OK)
        status = upload_tables(made, &built, error);
    if (status == CLUSTESS_OK) {
        count_queues(&built, false, made->patches_by_queue[false]);
        count_queues(&built, true, made->patches_by_queue[true]);
        memcpy(made->patches_by_type, built.patches_by_type, sizeof made->patches_by_type);
        made->uv_set_count = (uint32_t)source.uv_set_count;
        made->needs_stitch = built.needs_stitch;
        made->warnings = built.warnings;
        made->host_patches = built.patches.items;
        built.patches.items = NULL;
        *mesh = made;
    } else {
        clustess_mesh_destroy(made);
    }
    if (status == CLUSTESS_OUT_OF_MEMORY)
        ct_explain_plan_costs(&built.plans.costs, source.face_count, error);
    ct_release_tables(host_allocator(context), &built);
    return status;
}

void clustess_mesh_destroy(clustess_mesh *mesh) {
    if (!mesh || --mesh->references)
        return;
    ct_destroy_asset_buffer(mesh->context, mesh->memory);
    ct_release(host_allocator(mesh->context), mesh->host_patches);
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
    return mesh && index < mesh->warnings.count ? &mesh->warnings.items[index] : NULL;
}

clustess_status clustess_mesh_get_tables(const clustess_mesh *mesh, uint32_t format,
                                         clustess_span *tables, clustess_error *error) {
    REQUIRE(mesh, error);
    REQUIRE(tables, error);
    if (format != CLUSTESS_TABLE_FORMAT)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "this release has no table format %u", format);
    *tables = (clustess_span){mesh->memory, mesh->table_bytes};
    return CLUSTESS_OK;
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
