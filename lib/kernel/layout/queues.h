/* Which queue a patch's jobs join. */
#ifndef CLUSTESS_QUEUES_H
#define CLUSTESS_QUEUES_H

#include "lattice.h"

SHARED uint32_t queue_without_plan(const patch_record *patch, uint32_t traits,
                                   const patch_grid *grid) {
    if (patch->kind <= KIND_CREASED)
        return QUEUE_PLAIN_WITH_UNPLANNED_UVS + (uint32_t)patch->kind;
    return patch->kind == KIND_UNPLANNED ? QUEUE_UNPLANNED
           : is_on_lattice(grid, traits) ? QUEUE_COARSE_WITH_UNPLANNED_UVS
                                         : QUEUE_EVALUATED_WITH_UNPLANNED_UVS;
}

SHARED uint32_t queue_of_patch(const patch_record *patch, uint32_t traits, const patch_grid *grid,
                               bool is_displaced, bool writes_uvs) {
    const bool needs_uvs = is_displaced || writes_uvs,
               plans_uvs = needs_uvs && (traits & PATCH_HAS_PLANNED_UVS);
    if (patch->kind == KIND_UNPLANNED || (needs_uvs && (traits & PATCH_HAS_UNPLANNED_UVS)))
        return is_displaced ? (uint32_t)QUEUE_DISPLACED_UNPLANNED
                            : queue_without_plan(patch, traits, grid);
    if (!is_displaced && patch->kind <= KIND_CREASED)
        return patch->kind + (plans_uvs ? (uint32_t)QUEUE_PLAIN_WITH_PLANNED_UVS : 0);
    if (!is_displaced && is_on_lattice(grid, traits))
        return QUEUE_COARSE;
    return (is_displaced ? (uint32_t)QUEUE_DISPLACED : (uint32_t)QUEUE_EVALUATED) +
           (plans_uvs || (traits & PATCH_IS_PLANNED) ? (uint32_t)FOR_PLANS : 0) +
           (patch->flags & CLUSTESS_TILE_LOOP ? (uint32_t)FOR_TRIANGLES : 0);
}

/* Only the evaluated fills take cells. */
SHARED uint32_t queue_of_cell(const patch_record *patch, uint32_t traits, bool is_displaced,
                              bool writes_uvs) {
    patch_record irregular = *patch;
    irregular.kind = (uint8_t)max_u32(patch->kind, KIND_IRREGULAR);
    const uint32_t queue = queue_of_patch(&irregular, traits & ~(uint32_t)PATCH_HAS_LATTICE, NULL,
                                          is_displaced, writes_uvs);
    return queue == QUEUE_EVALUATED + FOR_PLANS ? (uint32_t)QUEUE_PLANNED_CELLS : queue;
}

SHARED uint32_t queue_in_scene(const scene_records *scene, bool writes_uvs,
                               const tessellation_record *tessellation, uint32_t patch_index,
                               const patch_record *patch, const patch_grid *grid, bool is_cell) {
    const uint32_t traits = tessellation->tables.traits[patch_index];
    const bool is_displaced =
        tessellation->is_displaced && find_displacement(scene, tessellation, patch->material);
    return is_cell ? queue_of_cell(patch, traits, is_displaced, writes_uvs)
                   : queue_of_patch(patch, traits, grid, is_displaced, writes_uvs);
}

SHARED bool is_coarse_queue(uint32_t queue) {
    return queue == QUEUE_COARSE || queue == QUEUE_COARSE_WITH_UNPLANNED_UVS;
}

SHARED bool is_displaced_queue(uint32_t queue) {
    return queue >= QUEUE_DISPLACED;
}

#endif
