#include "hit_tables.h"

#include "base/failure.h"
#include "cage_check.h"
#include "table_block.h"

/* Goes over a cage's arrays twice: to add up their sizes, and then with a block to copy them. */
typedef struct array_copier {
    char *block;
    size_t bytes;
} array_copier;

/* All of a cage's elements have four bytes. */
static const void *copy_words(array_copier *copier, const void *words, size_t count) {
    if (!words)
        return NULL;
    const size_t offset = append_to_block(&copier->bytes, 4 * count);
    return copier->block ? memcpy(copier->block + offset, words, 4 * count) : words;
}

static void copy_arrays(array_copier *copier, clustess_cage *cage, clustess_uv_set *uv_sets) {
#define COPY(field, count) field = copy_words(copier, field, count)
    COPY(cage->face_vertex_counts, cage->face_count);
    COPY(cage->face_vertex_indices, cage->face_vertex_index_count);
    COPY(cage->crease_lengths, cage->crease_count);
    COPY(cage->crease_indices, cage->crease_index_count);
    COPY(cage->crease_sharpnesses, cage->crease_sharpness_count);
    COPY(cage->corner_indices, cage->corner_count);
    COPY(cage->corner_sharpnesses, cage->corner_count);
    COPY(cage->hole_indices, cage->hole_count);
    COPY(cage->normal_indices, cage->face_vertex_index_count);
    COPY(cage->face_materials, cage->face_count);
    COPY(cage->rest_points, (size_t)3 * cage->point_count);
    for (clustess_uv_set *set = uv_sets; set < uv_sets + cage->uv_set_count; set++) {
        COPY(set->values, (size_t)2 * set->value_count);
        COPY(set->indices, cage->face_vertex_index_count);
    }
#undef COPY
    cage->uv_sets = copy_words(copier, uv_sets, cage->uv_set_count * sizeof *uv_sets / 4);
}

clustess_status ct_copy_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                             clustess_cage **copy, clustess_error *error) {
    clustess_cage source = *cage;
    clustess_uv_set uv_sets[CLUSTESS_MAX_UV_SETS];
    TRY(ct_read_uv_sets(cage, uv_sets, error));
    array_copier copier = {NULL, sizeof source};
    copy_arrays(&copier, &source, uv_sets);
    clustess_cage *made = ct_allocate(allocator, copier.bytes, 1);
    if (!made)
        return NO_MEMORY(error, "the mesh's copy of its cage");
    *made = source;
    copy_arrays(&(array_copier){(char *)made, sizeof source}, made, uv_sets);
    *copy = made;
    return CLUSTESS_OK;
}

/* Format 1's records. Positions count through all of a mesh's nodes, leaves or quads of weights. */
typedef struct stored_quadrant {
    int32_t root;
    uint32_t first_leaf, weights;
    uint16_t source_block, source_blocks;
    uint32_t leaf_count, plan_trees, is_chain, spare;
} stored_quadrant;

typedef struct stored_plan {
    stored_quadrant quadrants[4];
    uint32_t first_stage_weights, first_stage_blocks, probe_weights, corner_weights, spare[4];
} stored_plan;

static_assert(sizeof(patch_record) == 32 && sizeof(stored_quadrant) == 32 &&
                  sizeof(stored_plan) == 160 && sizeof(tree_leaf) == 8,
              "decode.h knows these");

/* Likewise goes over the plans twice, first with no arrays. */
typedef struct plan_writer {
    stored_plan *plans;
    tree_node *nodes;
    tree_leaf *leaves;
    float_quad *weights;
    size_t node_count, leaf_count, weight_count;
} plan_writer;

static uint32_t write_weights(plan_writer *writer, const float_quad *weights, size_t count) {
    if (writer->weights)
        memcpy(writer->weights + writer->weight_count, weights, count * sizeof *weights);
    writer->weight_count += count;
    return (uint32_t)(writer->weight_count - count);
}

static int32_t stored_child(const plan_writer *writer, const quadrant_record *quadrant,
                            int32_t child) {
    return child < 0 ? ~(int32_t)(writer->leaf_count + (size_t)~child)
                     : (int32_t)(writer->node_count + (size_t)child - start_of_nodes(quadrant));
}

/* `tree` is NULL for a quadrant that is one leaf. */
static stored_quadrant write_tree(plan_writer *writer, const quadrant_record *quadrant,
                                  const shared_block *tree) {
    const float_quad *quads = tree ? tree->quads.items : NULL;
    const size_t node_count = tree ? tree->quads.count - start_of_nodes(quadrant) : 0;
    const stored_quadrant stored = {
        .root = stored_child(writer, quadrant, quadrant->root),
        .first_leaf = (uint32_t)writer->leaf_count,
        .weights = tree ? write_weights(writer, quads, start_of_leaves(quadrant)) : 0,
        .source_blocks = quadrant->source_blocks,
        .leaf_count = quadrant->leaf_count,
        .is_chain = quadrant->is_chain};
    if (writer->leaves)
        memcpy(writer->leaves + writer->leaf_count,
               tree ? (const void *)(quads + start_of_leaves(quadrant)) : &quadrant->only_leaf,
               quadrant->leaf_count * sizeof(tree_leaf));
    for (size_t i = 0; writer->nodes && i < node_count; i++) {
        tree_node *node = &writer->nodes[writer->node_count + i];
        memcpy(node, quads + start_of_nodes(quadrant) + i, sizeof *node);
        for (int child = 0; child < 4; child++)
            node->children[child] = stored_child(writer, quadrant, node->children[child]);
    }
    writer->node_count += node_count;
    writer->leaf_count += quadrant->leaf_count;
    return stored;
}

/* A tree that several plans use is written once. The map holds where, as 4 × plan + quadrant. */
static bool write_plans(const plan_holdings *holdings, key_map *first_uses, plan_writer *writer) {
    for (uint32_t i = 0; i < holdings->plans.count; i++) {
        const shared_block *block = holdings->plans.items[i];
        const uint32_t weights = write_weights(writer, block->quads.items, block->quads.count);
        stored_plan unused, *stored = writer->plans ? &writer->plans[i] : &unused;
        *stored = (stored_plan){.first_stage_weights = weights,
                                .first_stage_blocks = block->plan.first_stage_blocks,
                                .probe_weights = weights + block->plan.probe_weights,
                                .corner_weights = weights + block->plan.corner_weights};
        for (uint32_t k = 0; k < 4; k++) {
            const uintptr_t tree = (uintptr_t)block->trees[k];
            uint32_t use = 4 * i + k;
            if (tree && !ct_key_map_find_or_add(holdings->store->allocator, first_uses, &tree,
                                                sizeof tree, &use))
                return false;
            if (use == 4 * i + k)
                stored->quadrants[k] =
                    write_tree(writer, &block->plan.quadrants[k], block->trees[k]);
            else if (writer->plans)
                stored->quadrants[k] = writer->plans[use / 4].quadrants[use % 4];
            stored->quadrants[k].source_block = block->plan.quadrants[k].source_block;
            stored->quadrants[k].plan_trees = block->plan.quadrants[k].plan_trees;
        }
    }
    return true;
}

static clustess_status write_block(const clustess_allocator *allocator, const clustess_cage *cage,
                                   const host_tables *tables, key_map *first_uses,
                                   clustess_span *block, clustess_error *error) {
    plan_writer sizes = {0};
    if (!write_plans(&tables->holdings, first_uses, &sizes))
        return NO_MEMORY(error, "the mesh's tables");
    const clustess_span parts[] = {
        {NULL, tables->holdings.plans.count * sizeof(stored_plan)},
        {NULL, sizes.node_count * sizeof(tree_node)},
        {NULL, sizes.leaf_count * sizeof(tree_leaf)},
        {NULL, sizes.weight_count * sizeof(float_quad)},
        {NULL, (cage->face_count + 1) * sizeof(uint32_t)},
        {(void *)cage->face_vertex_indices, cage->face_vertex_index_count * sizeof(int32_t)}};
    /* Under a linear scheme, varying primvars are as the points are. */
    const size_t count = cage->scheme < CLUSTESS_SCHEME_BILINEAR ? 6 : 4;
    size_t offsets[6];
    TRY(ct_join_tables(allocator, tables, parts, count, offsets, block, error));
    void *starts[6];
    for (size_t i = 0; i < count; i++) {
        ((uint32_t *)block->data)[i < 4 ? CLUSTESS_TABLE_PLANS + i : CLUSTESS_TABLE_FACES + i - 4] =
            (uint32_t)(offsets[i] / sizeof(uint32_t));
        starts[i] = (char *)block->data + offsets[i];
    }
    for (size_t face = 0; count > 4 && face < cage->face_count; face++)
        ((int32_t *)starts[4])[face + 1] =
            ((int32_t *)starts[4])[face] + cage->face_vertex_counts[face];
    /* The map is complete, so this allocates nothing. */
    write_plans(&tables->holdings, first_uses,
                &(plan_writer){starts[0], starts[1], starts[2], starts[3], 0, 0, 0});
    return CLUSTESS_OK;
}

clustess_status ct_build_hit_tables(const clustess_context_options *options,
                                    const clustess_cage *cage, clustess_span *block,
                                    clustess_error *error) {
    const clustess_allocator *allocator = &options->host_allocator;
    plan_store *store = ct_allocate(allocator, 1, sizeof *store);
    if (!store)
        return NO_MEMORY(error, "the mesh's tables");
    ct_open_store(store, allocator, (block_sink){0}, 0);
    host_tables tables;
    key_map first_uses = {0};
    clustess_status status = ct_build_tables(options, cage, store, &tables, error);
    if (status == CLUSTESS_OK)
        status = write_block(allocator, cage, &tables, &first_uses, block, error);
    if (status == CLUSTESS_OUT_OF_MEMORY)
        ct_explain_costs(&tables.costs, cage->face_count, error);
    ct_key_map_release(allocator, &first_uses);
    ct_release_tables(allocator, &tables);
    ct_close_store(store);
    ct_release(allocator, store);
    return status;
}
