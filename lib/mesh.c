#include "mesh.h"

#include "tables/build_tables.h"

enum {
    PART_PATCHES,
    PART_LINKS,
    PART_PLANS,
    PART_NODES,
    PART_LEAVES,
    PART_WEIGHTS,
    PART_SURFACES, /* one for each kind. They are whole 16-byte units, so they stay adjacent. */
};

enum {
    PART_COUNT = PART_SURFACES + KIND_COUNT
};

#define SPAN_OF(array) ((clustess_span){(array).items, ARRAY_BYTES(array)})

static clustess_status upload_tables(clustess_mesh *mesh, const host_tables *built,
                                     clustess_error *error) {
    const forest *trees = &built->plans.trees;
    clustess_span parts[PART_COUNT] = {SPAN_OF(built->patches),     SPAN_OF(built->links),
                                       SPAN_OF(built->plans.plans), SPAN_OF(trees->nodes),
                                       SPAN_OF(trees->leaves),      SPAN_OF(trees->weights)};
    for (int kind = 0; kind < KIND_COUNT; kind++)
        parts[PART_SURFACES + kind] = SPAN_OF(built->surfaces[kind]);
    size_t offsets[PART_COUNT];
    for (int i = 0; i < PART_COUNT; i++)
        offsets[i] = append_to_block(&mesh->table_bytes, parts[i].bytes);
    TRY(clustess_buffer_create(mesh->context, mesh->table_bytes, &mesh->memory, error));
    void *placed[PART_COUNT];
    for (int i = 0; i < PART_COUNT; i++) {
        placed[i] = (char *)mesh->memory + offsets[i];
        TRY(clustess_buffer_upload(mesh->context, placed[i], parts[i].data, parts[i].bytes, NULL,
                                   error));
    }
    mesh->tables = (mesh_tables){.patches = placed[PART_PATCHES],
                                 .links = placed[PART_LINKS],
                                 .surfaces = placed[PART_SURFACES],
                                 .plans = placed[PART_PLANS],
                                 .nodes = placed[PART_NODES],
                                 .leaves = placed[PART_LEAVES],
                                 .weights = placed[PART_WEIGHTS],
                                 .patch_count = (uint32_t)built->patches.count,
                                 .edge_count = built->edge_count};
    return CLUSTESS_OK;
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
    clustess_status status = ct_build_tables(host_allocator(context), &source, &built, error);
    if (status == CLUSTESS_OK)
        status = upload_tables(made, &built, error);
    if (status == CLUSTESS_OK) {
        for (size_t i = 0; i < built.patches.count; i++)
            made->patches_by_kind[built.patches.items[i].kind]++;
        made->host_patches = built.patches.items;
        built.patches.items = NULL;
        *mesh = made;
    } else {
        clustess_mesh_destroy(made);
    }
    ct_release_tables(host_allocator(context), &built);
    return status;
}

void clustess_mesh_destroy(clustess_mesh *mesh) {
    if (!mesh || --mesh->references)
        return;
    clustess_buffer_destroy(mesh->context, mesh->memory);
    ct_release(host_allocator(mesh->context), mesh->host_patches);
    ct_release(host_allocator(mesh->context), mesh);
}

clustess_status clustess_mesh_get_info(const clustess_mesh *mesh, clustess_mesh_info *info,
                                       clustess_error *error) {
    REQUIRE(mesh, error);
    const uint32_t *counts = mesh->patches_by_kind;
    const clustess_mesh_info known = {
        sizeof known,
        mesh->table_bytes,
        mesh->tables.patch_count,
        {counts[KIND_PLAIN], counts[KIND_CREASED], counts[KIND_IRREGULAR] + counts[KIND_WIDE]}};
    return ct_write_struct(info, &known, "info", error);
}
