#include "budget.h"

#include "base/key_map.h"
#include "kernel/layout/serial_group.h"
#include "topologies.h"

enum {
    MAX_CLUSTER_BYTES = 1 << 30,
    DEFAULT_EXTRA_TRIANGLES = 1 << 24,
    LEAST_CELLS = 1 << 15,
    MOST_COARSE_CELLS = 1 << 12,
    TILES_FOR_A_CELL = 16,
    MOST_MORE_CELLS = 1 << 20
};

/* Records hold 32-bit positions; the search multiplies limits by percentages. */
#define MAX_COUNT ((uint64_t)UINT32_MAX)
#define MAX_BYTES ((uint64_t)1 << 56)

static size_t bytes_per_vertex(uint32_t flags) {
    return sizeof(vec3) * (1 + count_bits(flags & (CLUSTESS_BUDGET_NORMALS |
                                                   CLUSTESS_BUDGET_PREVIOUS_VERTICES))) +
           sizeof(uint32_t) * count_bits(flags & CLUSTESS_BUDGET_FACES) +
           sizeof(float_pair) * count_bits(flags & ALL_UV_FLAGS);
}

clustess_status clustess_scene_set_budget(clustess_scene *scene, const clustess_budget *budget,
                                          clustess_error *error) {
    REQUIRE(scene, error);
    clustess_budget chosen = clustess_budget_defaults();
    TRY(ct_read_struct(&chosen, budget, "budget", error));
    if (chosen.min_rate < 1 || chosen.min_rate > CLUSTESS_MAX_RATE)
        return INVALID(error, "budget.min_rate is %u, but must be 1 to %d", chosen.min_rate,
                       CLUSTESS_MAX_RATE);
    if (chosen.flags & ~(uint32_t)BUDGET_FLAGS)
        return INVALID(error, "budget.flags has unknown bits: %#x", chosen.flags);
    for (uint32_t i = 0, count = chosen.cluster_bytes ? clustess_topology_count() : 0; i < count;
         i++)
        if (chosen.cluster_bytes[i] > MAX_CLUSTER_BYTES)
            return INVALID(error, "budget.cluster_bytes[%u] is %u; the limit is %d", i,
                           chosen.cluster_bytes[i], MAX_CLUSTER_BYTES);
    scene->budget = chosen;
    scene->budget.cluster_bytes = NULL;
    ct_fill_topology_table(&scene->topologies, chosen.cluster_bytes, bytes_per_vertex(chosen.flags),
                           chosen.flags & CLUSTESS_BUDGET_INDICES ? sizeof(uint32_t[3]) : 0,
                           sizeof(clustess_cluster) +
                               (chosen.flags & CLUSTESS_BUDGET_KEPT ? sizeof(uint32_t[3]) : 0));
    for (size_t id = 0; id < scene->tessellations.count; id++)
        scene->tessellations.items[id].knows_minimum = false;
    scene->budget_is_new = true;
    scene->has_no_edits = false;
    return CLUSTESS_OK;
}

static clustess_amounts mesh_minimum(const clustess_scene *scene, const clustess_mesh *mesh) {
    static const patch_demand no_demands[GROUP_PATCHES];
    const rate_rule rule = {.min_rate = scene->budget.min_rate};
    clustess_amounts minimum = {0};
    for (uint32_t first = 0; first < mesh->tables.patch_count; first += GROUP_PATCHES) {
        const diced_group group =
            dice_group(rule, mesh->host_patches + first, no_demands,
                       min_u32(GROUP_PATCHES, mesh->tables.patch_count - first), 0);
        for (uint32_t i = 0; i < group.count; i++)
            tally_patch(&scene->topologies, &group.grids[i], &minimum);
    }
    return minimum;
}

/* Counts each mesh once, however many tessellations it has. False when memory runs out. */
static bool find_minimums(clustess_scene *scene) {
    const clustess_allocator *allocator = host_allocator(scene->context);
    key_map counted = {0};
    bool ok = true;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t id = 0; ok && id < scene->tessellations.count; id++) {
            tessellation_entry *entry = &scene->tessellations.items[id];
            const uintptr_t key = (uintptr_t)entry->source.mesh;
            uint32_t other = 0;
            if (!key || entry->knows_minimum != (pass == 0))
                continue;
            if (ct_key_map_find(&counted, &key, sizeof key, &other)) {
                entry->minimum = scene->tessellations.items[other].minimum;
            } else {
                if (!entry->knows_minimum)
                    entry->minimum = mesh_minimum(scene, entry->source.mesh);
                ok = ct_key_map_add(allocator, &counted, &key, sizeof key, id);
            }
            entry->knows_minimum = true;
        }
    }
    ct_key_map_release(allocator, &counted);
    return ok;
}

static uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t limit_or(uint64_t limit, uint64_t most) {
    return limit ? min_u64(limit, most) : most;
}

uint64_t ct_room_for_cells(uint64_t tiles) {
    return LEAST_CELLS + min_u64(tiles / TILES_FOR_A_CELL, MOST_MORE_CELLS);
}

/* A tile has more than half a vertex a triangle, and at most two more vertices than triangles. A
 * patch has at most one tile more than one for each 64 triangles, and only whole patches share a
 * cluster. Coarse cells add more, with no such bound. */
static clustess_amounts derive_limits(clustess_amounts given, const clustess_amounts *minimum,
                                      uint64_t patches, size_t vertex_bytes) {
    if (!(given.triangles | given.vertices | given.clusters | given.tiles | given.bytes))
        given.triangles = minimum->triangles + DEFAULT_EXTRA_TRIANGLES;
    clustess_amounts limits = {.bytes = limit_or(given.bytes, MAX_BYTES)};
    limits.tiles = limit_or(given.tiles, MAX_COUNT);
    limits.clusters = limit_or(given.clusters, limits.tiles);
    limits.vertices = limit_or(given.vertices, min_u64(MAX_COUNT, limits.bytes / vertex_bytes));
    limits.vertices = min_u64(limits.vertices, limits.clusters * CLUSTESS_MAX_CLUSTER_VERTICES);
    limits.triangles = limit_or(given.triangles, min_u64(MAX_COUNT, 2 * limits.vertices));
    limits.triangles = min_u64(limits.triangles, limits.clusters * CLUSTESS_MAX_CLUSTER_TRIANGLES);
    patches += given.tiles ? ct_room_for_cells(given.tiles)
                           : min_u64(limits.triangles / 16, MOST_COARSE_CELLS);
    limits.tiles = min_u64(limits.tiles, patches + min_u64(limits.clusters, limits.triangles / 64));
    limits.clusters = min_u64(limits.clusters, limits.tiles);
    limits.vertices = min_u64(limits.vertices, limits.triangles + 2 * limits.tiles);
    return limits;
}

static clustess_status check_limit(const char *name, uint64_t limit, uint64_t most,
                                   uint64_t minimum, uint32_t min_rate, clustess_error *error) {
    if (limit_or(limit, most) >= minimum)
        return CLUSTESS_OK;
    return FAIL(error, CLUSTESS_BUDGET_TOO_SMALL,
                "the budget allows %llu %s, but the scene needs a minimum of %llu at rate %u",
                (unsigned long long)limit_or(limit, most), name, (unsigned long long)minimum,
                min_rate);
}

clustess_status ct_resolve_budget(clustess_scene *scene, clustess_amounts *limits,
                                  clustess_error *error) {
    if (!find_minimums(scene))
        return NO_MEMORY(error, "counting the scene's minimum");
    clustess_amounts *minimum = &scene->minimum;
    *minimum = (clustess_amounts){0};
    uint64_t patches = 0;
    for (size_t id = 0; id < scene->tessellations.count; id++) {
        const tessellation_entry *entry = &scene->tessellations.items[id];
        if (entry->instance_count) {
            add_amounts(minimum, &entry->minimum);
            patches += entry->source.mesh->tables.patch_count;
        }
    }
    const clustess_amounts *given = &scene->budget.limits;
    const uint32_t rate = scene->budget.min_rate;
    TRY(check_limit("triangles", given->triangles, MAX_COUNT, minimum->triangles, rate, error));
    TRY(check_limit("vertices", given->vertices, MAX_COUNT, minimum->vertices, rate, error));
    TRY(check_limit("clusters", given->clusters, MAX_COUNT, minimum->clusters, rate, error));
    TRY(check_limit("tiles", given->tiles, MAX_COUNT, minimum->tiles, rate, error));
    TRY(check_limit("bytes", given->bytes, MAX_BYTES, minimum->bytes, rate, error));
    patches = patches > scene->reserved_patches ? patches : scene->reserved_patches;
    *limits = derive_limits(*given, minimum, patches, bytes_per_vertex(scene->budget.flags));
    return CLUSTESS_OK;
}
