/* Which queue a patch's jobs join. */
#ifndef CLUSTESS_QUEUES_H
#define CLUSTESS_QUEUES_H

#include "lattice.h"

SHARED uint32_t queue_of_patch(const patch_record *patch, uint32_t traits, const patch_grid *grid,
                               bool is_displaced, bool writes_uvs) {
    const bool needs_uvs = is_displaced || writes_uvs,
               plans_uvs = needs_uvs && (traits & PATCH_HAS_PLANNED_UVS);
    if (patch->kind == KIND_WIDE || (needs_uvs && (traits & PATCH_HAS_WIDE_UVS)))
        return is_displaced ? QUEUE_WIDE_DISPLACED : QUEUE_WIDE;
    if (!is_displaced && patch->kind <= KIND_CREASED)
        return patch->kind + (plans_uvs ? (uint32_t)QUEUE_PLAIN_WITH_PLANNED_UVS : 0);
    if (!is_displaced && is_on_lattice(grid, traits))
        return QUEUE_COARSE;
    return (is_displaced ? (uint32_t)QUEUE_DISPLACED : (uint32_t)QUEUE_EVALUATED) +
           (plans_uvs || (traits & PATCH_IS_PLANNED) ? (uint32_t)FOR_PLANS : 0) +
           (patch->flags & CLUSTESS_TILE_LOOP ? (uint32_t)FOR_TRIANGLES : 0);
}

SHARED uint32_t queue_in_scene(const scene_records *scene, bool writes_uvs,
                               const tessellation_record *tessellation, uint32_t patch_index,
                               const patch_record *patch, const patch_grid *grid) {
    return queue_of_patch(patch, tessellation->tables.traits[patch_index], grid,
                          tessellation->is_displaced && find_displacement(scene, patch->material),
                          writes_uvs);
}

SHARED bool is_displaced_queue(uint32_t queue) {
    return queue >= QUEUE_DISPLACED;
}

#endif
