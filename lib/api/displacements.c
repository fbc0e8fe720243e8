/* A scene's displacements, by material. */
#include "scene.h"

static clustess_status check_displacement(const clustess_scene *scene,
                                          const clustess_displacement *displacement,
                                          clustess_error *error) {
    REQUIRE(displacement->map, error);
    if (displacement->map->context != scene->context)
        return INVALID(error, "displacement.map belongs to another context");
    if ((uint32_t)displacement->kind > CLUSTESS_DISPLACE_TANGENT_SPACE)
        return INVALID(error, "displacement.kind is %d, which names no kind",
                       (int)displacement->kind);
    if (displacement->kind != CLUSTESS_DISPLACE_ALONG_NORMAL && displacement->map->channels != 3)
        return INVALID(error, "vector displacement needs a map with three channels");
    if (displacement->uv_set >= CLUSTESS_MAX_UV_SETS)
        return INVALID(error, "displacement.uv_set is %u, but must be below %u",
                       displacement->uv_set, CLUSTESS_MAX_UV_SETS);
    if (max_u32((uint32_t)displacement->wrap_u, (uint32_t)displacement->wrap_v) >
        CLUSTESS_WRAP_BLACK)
        return INVALID(error, "displacement.wrap_u or wrap_v names no mode");
    if (!isfinite(displacement->scale) || !isfinite(displacement->bias))
        return INVALID(error, "displacement.scale and bias must be finite");
    return CLUSTESS_OK;
}

static float bound_of(const clustess_map *map, const map_sampler *sampler) {
    float bound = 0;
    for (int i = 0; i < (sampler->kind == CLUSTESS_DISPLACE_ALONG_NORMAL ? 1 : 3); i++)
        bound = hypotf(bound, larger(fabsf(fmaf(sampler->scale, map->lowest[i], sampler->bias)),
                                     fabsf(fmaf(sampler->scale, map->highest[i], sampler->bias))));
    return bound;
}

static float range_of(const clustess_map *map, const map_sampler *sampler) {
    float range = 0;
    for (int i = 0; i < (sampler->kind == CLUSTESS_DISPLACE_ALONG_NORMAL ? 1 : 3); i++)
        range = hypotf(range, sampler->scale * (map->highest[i] - map->lowest[i]));
    return range;
}

static displacement_record record_of(const clustess_displacement *displacement, uint32_t material) {
    const clustess_map *map = displacement->map;
    const bool is_udim = map->traits & MAP_IS_UDIM;
    const clustess_wrap wrap_u = is_udim ? CLUSTESS_WRAP_CLAMP : displacement->wrap_u,
                        wrap_v = is_udim ? CLUSTESS_WRAP_CLAMP : displacement->wrap_v;
    const bool repeats = wrap_u == CLUSTESS_WRAP_REPEAT && wrap_v == CLUSTESS_WRAP_REPEAT,
               fades = wrap_u == CLUSTESS_WRAP_BLACK || wrap_v == CLUSTESS_WRAP_BLACK;
    const map_sampler sampler = {map->memory,
                                 displacement->scale,
                                 displacement->bias,
                                 map->traits | (repeats ? 0u : MAP_HAS_EDGES) |
                                     (fades ? MAP_FADES_TO_BLACK : 0u),
                                 displacement->kind,
                                 (float)map->tile_count,
                                 (uint16_t)wrap_u,
                                 (uint16_t)wrap_v};
    return (displacement_record){
        sampler, material, displacement->uv_set, bound_of(map, &sampler), range_of(map, &sampler),
        0};
}

/* The traits follow from these. */
static bool moves_alike(const displacement_record *a, const displacement_record *b) {
    const map_sampler *first = &a->sampler, *second = &b->sampler;
    return a->uv_set == b->uv_set && first->map == second->map && first->scale == second->scale &&
           first->bias == second->bias && first->kind == second->kind &&
           first->wrap_u == second->wrap_u && first->wrap_v == second->wrap_v;
}

/* The material's entry, or the place for it. */
static displacement_entry *find_entry(const clustess_scene *scene, uint32_t material) {
    size_t low = 0, high = scene->displacements.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (scene->displacements.items[middle].record.material < material)
            low = middle + 1;
        else
            high = middle;
    }
    return scene->displacements.items + low;
}

clustess_status clustess_scene_set_displacement(clustess_scene *scene, uint32_t material,
                                                const clustess_displacement *displacement,
                                                clustess_error *error) {
    REQUIRE(scene, error);
    clustess_displacement chosen = clustess_displacement_defaults();
    if (displacement) {
        TRY(ct_read_struct(&chosen, displacement, "displacement", error));
        TRY(check_displacement(scene, &chosen, error));
    }
    if (!ARRAY_RESERVE(host_allocator(scene->context), scene->displacements, 1))
        return NO_MEMORY(error, "a displacement");
    displacement_entry *entry = find_entry(scene, material),
                       *end = scene->displacements.items + scene->displacements.count;
    const bool exists = entry < end && entry->record.material == material;
    clustess_map *replaced = exists ? entry->map : NULL;
    memmove(entry + (displacement != NULL), entry + exists,
            (size_t)(end - entry - exists) * sizeof *entry);
    scene->displacements.count = scene->displacements.count + (displacement != NULL) - exists;
    if (displacement) {
        displacement_record record = record_of(&chosen, material);
        record.version = exists && moves_alike(&record, &entry->record) ? entry->record.version
                                                                        : ++scene->last_version;
        *entry = (displacement_entry){chosen.map, record};
        chosen.map->references++;
    }
    clustess_map_destroy(replaced);
    scene->has_no_edits = false;
    return CLUSTESS_OK;
}

void ct_renew_displacement_bounds(clustess_scene *scene) {
    for (size_t i = 0; i < scene->displacements.count; i++) {
        displacement_entry *entry = &scene->displacements.items[i];
        const float bound = bound_of(entry->map, &entry->record.sampler),
                    range = range_of(entry->map, &entry->record.sampler);
        scene->has_no_edits &= bound == entry->record.bound && range == entry->record.range;
        entry->record.bound = bound;
        entry->record.range = range;
    }
}

clustess_status ct_check_displaced_meshes(const clustess_scene *scene, clustess_error *error) {
    for (size_t i = 0; i < scene->displacements.count; i++) {
        const displacement_record *record = &scene->displacements.items[i].record;
        /* A mesh with no UVs at all may use set 0, for each patch's own (u, v). */
        for (size_t id = 0; record->uv_set && id < scene->tessellations.count; id++) {
            const clustess_tessellation *source = &scene->tessellations.items[id].source;
            const clustess_mesh *mesh = source->mesh;
            if (mesh && record->uv_set >= mesh->uv_set_count &&
                ct_count_patches_of(mesh, record->material - source->displacement_offset))
                return INVALID(error,
                               "material %u is displaced by UV set %u, but the mesh of "
                               "tessellation %zu has %u sets",
                               record->material, record->uv_set, id, mesh->uv_set_count);
        }
    }
    return CLUSTESS_OK;
}
