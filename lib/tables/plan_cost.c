#include "plan_cost.h"

#include "base/failure.h"
#include "base/key_map.h"
#include "kernel/core/tables.h"

enum {
    MAX_PLAN_GIB = 2,
    /* Two corners of a patch usually need whole trees, of three leaves a level. */
    BYTES_PER_CONTROL = sizeof(float) * 2 * 3 * TREE_DEPTH * 16,
    /* Around smaller faces and valences, no patch has enough control points to matter. */
    LEAST_COSTLY_VALENCE = 16,
    BYTES_PER_FACE = 256 /* about what a face costs without its plan */
};

/* Marks the vertices of high valence, and those of large faces. False if there are none. */
static bool mark_high_valences(const cage_topology *topology, bool *has_high_valence) {
    bool has_any = false;
    for (uint32_t corner = 0; corner < topology->face_starts[topology->face_count]; corner++) {
        const face_corner *at = &topology->corners[corner];
        const uint32_t valence =
            topology->vertex_starts[at->vertex + 1] - topology->vertex_starts[at->vertex];
        has_high_valence[at->vertex] |=
            max_u32(valence, face_size(topology, at->face)) >= LEAST_COSTLY_VALENCE;
        has_any |= has_high_valence[at->vertex];
    }
    return has_any;
}

static bool touches_high_valence(const cage_topology *topology, const bool *has_high_valence,
                                 uint32_t face) {
    for (uint32_t corner = topology->face_starts[face]; corner < topology->face_starts[face + 1];
         corner++)
        if (has_high_valence[topology->corners[corner].vertex])
            return true;
    return false;
}

typedef struct plan_tally {
    key_map seen;
    byte_array key;
    uint64_t bytes;
} plan_tally;

static bool tally_plan(gatherer *gather, uint32_t corner, plan_tally *tally) {
    uint32_t unused = 0;
    if (!ct_gather_face(gather, corner) ||
        !ct_neighbourhood_key(gather->allocator, &gather->shape, 0, &tally->key))
        return false;
    /* The keys themselves are as large as the valence. An estimate can do with their hashes. */
    const uint32_t hash = ct_hash_key(tally->key.items, ARRAY_BYTES(tally->key));
    if (gather->shape.point_count <= 4 * MAX_CONTROL_BLOCKS ||
        ct_key_map_find(&tally->seen, &hash, sizeof hash, &unused))
        return true;
    tally->bytes += (uint64_t)BYTES_PER_CONTROL * gather->shape.point_count;
    return ct_key_map_add(gather->allocator, &tally->seen, &hash, sizeof hash, 0);
}

clustess_status ct_check_plan_cost(gatherer *gather, const patch_list *origins,
                                   clustess_error *error) {
    const cage_topology *topology = gather->topology;
    bool *has_high_valence =
        ct_allocate(gather->allocator, topology->vertex_count, sizeof *has_high_valence);
    if (!has_high_valence)
        return NO_MEMORY(error, "the mesh's tables");
    const bool has_any_high = mark_high_valences(topology, has_high_valence);
    plan_tally tally = {0};
    clustess_status status = CLUSTESS_OK;
    for (size_t i = 0; has_any_high && status == CLUSTESS_OK && i < origins->count; i++) {
        const uint32_t corner = origins->items[i].corner, face = topology->corners[corner].face;
        if (touches_high_valence(topology, has_high_valence, face) &&
            !tally_plan(gather, corner, &tally))
            status = NO_MEMORY(error, "the mesh's tables");
        else if (tally.bytes > (uint64_t)MAX_PLAN_GIB << 30)
            status = FAIL(error, CLUSTESS_UNSUPPORTED,
                          "faces like face %u, at a vertex or face of very high valence, would "
                          "need more than the limit of %d GiB of tables for decoding hits",
                          face, MAX_PLAN_GIB);
    }
    ct_key_map_release(gather->allocator, &tally.seen);
    ct_release(gather->allocator, tally.key.items);
    ct_release(gather->allocator, has_high_valence);
    return status;
}

cost_cause ct_cause_of_cost(const neighbourhood *shape) {
    uint32_t valence = (uint32_t)shape->fans.count;
    for (size_t i = 0; i < shape->fans.count; i++)
        valence = max_u32(valence, shape->fans.items[i].spoke_count);
    return valence >= LEAST_COSTLY_VALENCE ? CAUSE_HIGH_VALENCE
           : ct_is_semi_sharp(shape)       ? CAUSE_SEMI_SHARPNESS
                                           : CAUSE_IRREGULARITY;
}

void ct_explain_costs(const plan_costs *costs, size_t face_count, clustess_error *error) {
    static const char *const names[CAUSE_COUNT] = {"irregular vertices, faces or UV seams",
                                                   "semi-sharp creases or corners",
                                                   "vertices or faces of high valence"};
    if (!error)
        return;
    const clustess_error first = *error;
    size_t worst = 0;
    for (size_t cause = 1; cause < CAUSE_COUNT; cause++)
        worst = costs->bytes[cause] > costs->bytes[worst] ? cause : worst;
    if (costs->bytes[worst] <= face_count * BYTES_PER_FACE)
        ct_describe(error, "%s: the cage has %zu faces", first.message, face_count);
    else
        ct_describe(error, "%s: %zu different neighbourhoods with %s had taken %zu KB",
                    first.message, costs->counts[worst], names[worst], costs->bytes[worst] / 1000);
}
