#include "table_block.h"

#include "base/failure.h"

enum {
    PART_HEADER,
    PART_PATCHES,
    PART_SURFACES /* several. They are whole 16-byte units, so they stay adjacent. */
};

enum {
    PART_UV_SETS = PART_SURFACES + SURFACE_ARRAYS,
    UV_PARTS = 2 * CLUSTESS_MAX_UV_SETS,
    PART_SPARE = PART_UV_SETS + UV_PARTS,
    COMMON_PARTS = PART_SPARE + 1
};

static void copy_parts(const clustess_span *parts, const size_t *offsets, size_t count,
                       char *block) {
    for (size_t i = 0; i < count; i++)
        if (parts[i].data)
            memcpy(block + offsets[i], parts[i].data, parts[i].bytes);
}

clustess_status ct_join_tables(const clustess_allocator *allocator, const host_tables *tables,
                               const clustess_span *parts, size_t count, size_t *offsets,
                               clustess_span *block, clustess_error *error) {
    uint32_t header[CLUSTESS_TABLE_FACES + 2] = {0};
    clustess_span common[COMMON_PARTS] = {{header, sizeof header},
                                          SPAN_OF(tables->patches),
                                          [PART_SPARE] = {NULL, BYTES_READ_PAST_SURFACE}};
    for (int i = 0; i < SURFACE_ARRAYS; i++)
        common[PART_SURFACES + i] = SPAN_OF(tables->surfaces[i]);
    for (size_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++) {
        common[PART_UV_SETS + 2 * set] = SPAN_OF(tables->uv_sets[set].surfaces);
        common[PART_UV_SETS + 2 * set + 1] = SPAN_OF(tables->uv_sets[set].values);
    }
    size_t starts[COMMON_PARTS], bytes = 0;
    for (int i = 0; i < COMMON_PARTS; i++)
        starts[i] = append_to_block(&bytes, common[i].bytes);
    for (size_t i = 0; i < count; i++)
        offsets[i] = append_to_block(&bytes, parts[i].bytes);
    if (bytes / sizeof *header > UINT32_MAX)
        return FAIL(error, CLUSTESS_UNSUPPORTED,
                    "the mesh's tables would pass their limit of 16 GiB");
    header[CLUSTESS_TABLE_PATCHES] = (uint32_t)(starts[PART_PATCHES] / sizeof *header);
    header[CLUSTESS_TABLE_SURFACES] = (uint32_t)(starts[PART_SURFACES] / sizeof *header);
    for (size_t i = 0; i < UV_PARTS; i++)
        if (common[PART_UV_SETS + i].bytes)
            header[CLUSTESS_TABLE_UV_SETS + i] =
                (uint32_t)(starts[PART_UV_SETS + i] / sizeof *header);
    *block = (clustess_span){ct_allocate(allocator, bytes, 1), bytes};
    if (!block->data)
        return NO_MEMORY(error, "the mesh's tables");
    copy_parts(common, starts, COMMON_PARTS, block->data);
    copy_parts(parts, offsets, count, block->data);
    return CLUSTESS_OK;
}
