/* The fills that evaluate every vertex on its own: of plans and triangles, and all that are
 * displaced or have attributes. A back end prepares jobs, and then shades their vertices. */
#ifndef CLUSTESS_FILL_EVALUATED_H
#define CLUSTESS_FILL_EVALUATED_H

#include "displace.h"
#include "fills.h"
#include "tile_points.h"

/* All that a job's vertices share. */
typedef struct evaluated_job {
    surface_head positions, uvs;
    float_quad position_terms[12], uv_terms[8];
    placement grid;
    map_sampler sampler; /* with no map, it is not displaced */
    grid_steps steps;
    float_pair *uv_output;
    uint32_t face;
    float beside_corner;
} evaluated_job;

/* What a job adds if it may have plans. An arena goes with it. */
typedef struct job_caches {
    leaf_cache positions, uvs;
    float_quad corners[9];
} job_caches;

typedef struct job_space {
    evaluated_job *own;
    job_caches *caches; /* NULL in a fill that has no plans */
    cache_setting setting;
    int32_t arena_quads; /* without plans, only scratch memory of MAX_POLYNOMIAL_BLOCKS */
} job_space;

/* What one pass writes besides UVs. The same for all jobs of a fill. */
typedef struct pass_outputs {
    vec3 *vertices, *normals;
    uint32_t *faces;
    vec3 *amounts; /* left in the previous vertices, whose fill then needs no map */
} pass_outputs;

SHARED pass_outputs outputs_of_pass(const frame *work, fill_order fill, evaluation kind,
                                    bool is_first) {
    const bool has_attributes = is_first && kind.order > 0;
    const pass_outputs outputs = {
        is_first && fill.has_positions ? work->vertices : NULL,
        has_attributes ? work->normals : NULL, has_attributes ? work->faces : NULL,
        has_attributes && is_displaced_queue(fill.queue) ? work->previous_vertices : NULL};
    return outputs;
}

SHARED void prepare_surfaces(const job_space *space, evaluation kind, bool is_transposed,
                             const surface_source *positions, const surface_source *uvs) {
    const cache_setting *setting = &space->setting;
    evaluated_job *own = space->own;
    job_caches *caches = space->caches;
    const int32_t controls_size = 3 * (caches ? MAX_CONTROL_BLOCKS : MAX_POLYNOMIAL_BLOCKS);
    float_quad *controls = setting->arena + (space->arena_quads - controls_size);
    vec3 origin = {0, 0, 0};
    int32_t end = 0;
    const bool plans_positions =
        positions &&
        !prepare_polynomial(setting->tables, positions, kind.is_triangle, &own->positions,
                            own->position_terms, controls, &origin, 3, setting->crew) &&
        caches;
    if (plans_positions)
        end = start_leaf_cache(setting, &caches->positions, positions, origin, end, controls,
                               kind.order ? caches->corners : NULL, 3);
    sync_team(setting->crew);
    if (uvs && !uvs->surface)
        prepare_own_uvs(is_transposed, &own->uvs, own->uv_terms, setting->crew);
    const bool plans_uvs = uvs && uvs->surface &&
                           !prepare_polynomial(setting->tables, uvs, kind.is_triangle, &own->uvs,
                                               own->uv_terms, controls, &origin, 2, setting->crew) &&
                           caches;
    if (plans_uvs) {
        end = start_leaf_cache(setting, &caches->uvs, uvs, origin, end, controls, NULL, 2);
        sync_team(setting->crew);
        const int32_t room = space->arena_quads - end;
        end = give_slots(setting, &caches->uvs, end, plans_positions ? room * 9 / 22 : room, 2);
    }
    if (plans_positions) {
        sync_team(setting->crew);
        give_slots(setting, &caches->positions, end, space->arena_quads - end, 3);
    }
}

/* A job takes a pass for each UV set. The first, with the displacement's set if there is one, also
 * writes all else. `later_sets` keeps those still to come. The team must sync after this. */
SHARED void prepare_job(const frame *work, const job *task, fill_order fill, evaluation kind,
                        bool is_first, uint32_t *later_sets, const job_space *space) {
    const team crew = space->setting.crew;
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t patch_index = task->slot - tessellation->first_slot;
    const patch *piece = &tessellation->tables.patches[patch_index];
    const placement grid = work->placements[task->slot];
    const displacement_record *displacement = kind.order && is_first && is_displaced_queue(fill.queue)
                                                  ? find_displacement(work, piece->material)
                                                  : NULL;
    const uint32_t sets = !kind.order ? 0 : is_first ? work->uv_sets : *later_sets,
                   set = displacement ? displacement->uv_set : bit_width(sets >> 1);
    *later_sets = sets & ~(1u << set);
    evaluated_job *own = space->own;
    if (crew.lane == 0) {
        own->grid = grid;
        own->beside_corner = beside_corner_at(max_u32(grid.width, grid.height));
        if (kind.order) {
            own->uv_output = sets >> set & 1 ? work->uvs[set] : NULL;
            own->face = piece->face;
            own->sampler.map = NULL;
        }
        if (displacement)
            own->sampler = displacement->sampler;
    }
    for (uint32_t side = crew.lane; displacement && side < 4; side += crew.lanes) {
        own->steps.sides.at[side] = fraction_of(1, max_u32(rate_of_side(&grid, side), 1));
        if (side < 2)
            ((float *)&own->steps.inner)[side] = fraction_of(1, steps_of_side(&grid, side));
    }
    const bool reads_map = displacement && !work->is_previous_pose;
    const bool needs_uvs =
        sets >> set & 1 || reads_map ||
        (displacement && displacement->sampler.kind == CLUSTESS_DISPLACE_TANGENT_SPACE);
    const surface_source positions = positions_of_job(tessellation, task, piece->kind),
                         uvs = needs_uvs ? uvs_of_patch(&tessellation->tables, patch_index, set)
                                         : positions;
    if (kind.order && crew.lane == 0 && !needs_uvs)
        own->uvs.form = FORM_NONE;
    prepare_surfaces(space, kind, piece->flags & CLUSTESS_TILE_TRANSPOSED,
                     is_first && (fill.has_positions || work->normals) ? &positions : NULL,
                     needs_uvs ? &uvs : NULL);
}

/* The wide fill takes quads and triangles alike. */
SHARED evaluation evaluation_of_job(const frame *work, const job *task, uint32_t fill_kind) {
    evaluation kind = evaluation_of(fill_kind);
    if (kind.may_be_wide)
        kind.is_triangle = is_triangle_grid(&work->placements[task->slot]);
    return kind;
}

SHARED varying_bool is_surely_finite(varying3 position) {
    return size3(position) < 1e38f;
}

typedef struct shaded_vertex {
    varying3 position, normal, uv, amount;
} shaded_vertex;

/* In the previous pose, `kept_amount` is what this frame's fill read from the map. */
SHARED shaded_vertex shade_vertex(const frame *work, evaluation kind, const pass_outputs *outputs,
                                  const job_space *space, patch_point at, varying3 kept_amount) {
    const evaluated_job *own = space->own;
    const job_caches *caches = space->caches;
    const evaluator positions = {&space->setting,
                                 &own->positions,
                                 own->position_terms,
                                 caches ? &caches->positions : NULL,
                                 caches ? caches->corners : NULL,
                                 own->beside_corner,
                                 3,
                                 kind.is_triangle},
                    uvs = {&space->setting,   &own->uvs, own->uv_terms, caches ? &caches->uvs : NULL,
                           NULL, own->beside_corner, 2,         kind.is_triangle};
    shaded_vertex made = {zero3(), zero3(), zero3(), zero3()};
    if (!kind.order) {
        made.position = evaluate(&positions, at).at.value;
        return made;
    }
    const jet uv = own->uvs.form == FORM_NONE ? zero_jet() : evaluate(&uvs, at).at;
    made.uv = uv.value;
    if (!outputs->vertices && !outputs->normals)
        return made;
    const bool is_displaced = own->sampler.map;
    displacement_amount amount = {kept_amount, zero3(), zero3()};
    if (is_displaced && !work->is_previous_pose)
        amount = read_displacement(&own->sampler, &own->steps, &uv, at, kind.is_triangle);
    const surface_point base = evaluate_with_normal(&positions, at);
    made.position = base.at.value;
    made.normal = base.normal;
    made.amount = amount.value;
    if (!is_displaced)
        return made;
    const jet moved = displace(own->sampler.kind, &base, &uv, &amount);
    made.position = moved.value;
    if (kind.order == 2) {
        const direction normal = find_normal(moved.du, moved.dv, LEAST_TRUSTED_SINE);
        made.normal = choose3(normal.is_found, normal.unit, base.normal);
    }
    return made;
}

#endif
