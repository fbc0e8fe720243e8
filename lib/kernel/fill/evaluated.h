/* The fills that evaluate every vertex on its own: of plans and triangles, and all that are
 * displaced or have attributes. A back end prepares jobs, and then shades their vertices. */
#ifndef CLUSTESS_EVALUATED_H
#define CLUSTESS_EVALUATED_H

#include "fill_pass.h"
#include "kernel/eval/displace.h"
#include "kernel/eval/polygon.h"
#include "tile_points.h"

/* A job's two surfaces. */
enum {
    OF_POSITIONS,
    OF_UVS
};

/* All that a job's vertices share. */
typedef struct evaluated_job {
    surface_head heads[2];
    float_quad terms[12 + 8]; /* of three axes, and then of two */
    patch_grid grid;
    map_sampler sampler;
    grid_steps steps;
    fitted_filter filter;
    float_pair *uv_output;
    uint32_t face;
    float beside_corner;
} evaluated_job;

/* What a job also needs if it may have plans. The caches' leaves lie in the team's arena. */
typedef struct job_caches {
    leaf_cache of[2];
    float_quad corners[9];
} job_caches;

typedef struct job_space {
    evaluated_job *own;
    job_caches *caches;    /* NULL in a fill that has no plans */
    window_cache *windows; /* by surface; NULL in a fill that has no unplanned ones */
    cache_context context;
    uint32_t arena_quads; /* without caches, only scratch memory of MAX_POLYNOMIAL_BLOCKS */
} job_space;

/* A job sweeps over its vertices once for each UV set. This is what one sweep writes besides UVs,
 * which is the same for all jobs of a fill. */
typedef struct sweep_outputs {
    vec3 *vertices, *normals;
    uint32_t *faces;
    vec3 *map_values; /* left in the previous vertices, so that their fill needs no map */
    bool is_displaced,
        has_map_values;             /* the second in the previous pose, whose vertices hold them */
    bool has_usual_maps, is_nested; /* see knowing_usual_maps */
} sweep_outputs;

SHARED sweep_outputs outputs_of_sweep(const fill_pass *pass, evaluation kind, bool is_first) {
    const bool has_attributes = is_first && kind.order > 0,
               is_displaced = has_attributes && is_displaced_queue(pass->queue);
    const sweep_outputs outputs = {is_first && pass->has_positions ? pass->vertices : NULL,
                                   has_attributes ? pass->normals : NULL,
                                   has_attributes ? pass->faces : NULL,
                                   is_displaced ? pass->previous_vertices : NULL,
                                   is_displaced,
                                   is_displaced && pass->is_previous_pose,
                                   false,
                                   false};
    return outputs;
}

/* Most displacements are heights from one repeating image. */
SHARED bool reads_usual_map(const sweep_outputs *outputs, const evaluated_job *own) {
    return outputs->is_displaced && !outputs->has_map_values &&
           !((own->sampler.traits & ~(uint32_t)MAP_IS_FLOAT) | own->sampler.kind) &&
           !is_fitted(&own->filter);
}

/* The same outputs, with constants for what reads_usual_map has shown. A loop over vertices that is
 * inlined with them loses a dozen branches. */
SHARED sweep_outputs knowing_usual_maps(sweep_outputs outputs, bool is_nested) {
    outputs.is_nested = is_nested;
    outputs.is_displaced = outputs.has_usual_maps = true;
    outputs.has_map_values = false;
    return outputs;
}

SHARED bool is_nested_job(const sweep_outputs *outputs, const evaluated_job *own) {
    return outputs->has_usual_maps ? outputs->is_nested : own->steps.is_nested;
}

enum {
    LEAST_ARENA_QUADS = LEAST_POSITION_QUADS + LEAST_UV_QUADS
};

SHARED uint32_t axes_of(uint32_t surface) {
    return surface == OF_UVS ? 2 : 3;
}

SHARED float_quad *terms_of(evaluated_job *own, uint32_t surface) {
    return own->terms + (surface == OF_UVS ? 12 : 0);
}

SHARED bool is_unplanned(const job_space *space, const surface_source *source) {
    return space->windows && (!space->caches || source->kind == KIND_UNPLANNED);
}

/* Prepares the job's surfaces from number `first` to below `end`. The loops stay rolled, to keep
 * the code within a GPU's instruction cache. */
SHARED void prepare_surfaces(const job_space *space, evaluation kind, uint32_t steps,
                             surface_source positions, surface_source uvs, uint32_t first,
                             uint32_t end) {
    const cache_context *context = &space->context;
    evaluated_job *own = space->own;
    uint32_t cached = 0;
    KEEP_ROLLED
    for (uint32_t i = first; i < end; i++) {
        const surface_source source = i == OF_UVS ? uvs : positions;
        if (MAY_HAVE_WINDOWS && is_unplanned(space, &source)) {
            const surface_head head = {
                {{0, 0, 0, 0}}, origin_of_unplanned(&source), FORM_UNPLANNED};
            if (context->team.lane == 0)
                own->heads[i] = head;
            cached |= 1u << i;
        } else {
            cached |= (uint32_t)!prepare_polynomial(context->tables, &source, kind.is_triangle,
                                                    &own->heads[i], terms_of(own, i),
                                                    context->arena, axes_of(i), context->team)
                      << i;
        }
        sync_team(context->team);
    }
    if (!space->caches && !space->windows)
        return;
    const uint32_t quads = space->arena_quads,
                   split = cached == 3 ? quads * LEAST_POSITION_QUADS / LEAST_ARENA_QUADS
                                       : (cached & 1) * quads;
    KEEP_ROLLED
    for (uint32_t i = first; i < end; i++) {
        const surface_source source = i == OF_UVS ? uvs : positions;
        if (!(cached >> i & 1))
            continue;
        const cache_request request = {&source,
                                       own->heads[i].origin,
                                       axes_of(i),
                                       steps,
                                       UINT32_MAX,
                                       i == OF_UVS ? split : 0,
                                       i == OF_UVS ? quads : split,
                                       context->arena + (quads - axes_of(i) * MAX_CONTROL_BLOCKS),
                                       kind.order && i == OF_POSITIONS ? space->caches->corners
                                                                       : NULL};
        if (MAY_HAVE_WINDOWS && is_unplanned(space, &source))
            start_window_cache(context, &space->windows[i], &request, kind.is_triangle);
        else
            start_leaf_cache(context, &space->caches->of[i], &request);
        sync_team(context->team);
    }
}

SHARED evaluator evaluator_of(const job_space *space, uint32_t surface, bool is_triangle) {
    const job_caches *caches = space->caches;
    const evaluator made = {&space->context,
                            &space->own->heads[surface],
                            terms_of(space->own, surface),
                            caches ? &caches->of[surface] : NULL,
                            space->windows ? &space->windows[surface] : NULL,
                            caches && surface == OF_POSITIONS ? caches->corners : NULL,
                            space->own->beside_corner,
                            axes_of(surface),
                            is_triangle};
    return made;
}

SHARED void set_cell(grid_steps *steps, cell_name cell, bool is_nested) {
    steps->cell_x = cell.x;
    steps->cell_y = cell.y;
    steps->cell_depth = cell.depth;
    steps->is_nested = is_nested;
}

/* Only at the minimum of a budget can a nested frame have other rates. */
SHARED bool has_powers_of_two(const patch_grid *grid) {
    const uint32_t sizes[] = {grid->width,    grid->height,   grid->rates[0],
                              grid->rates[1], grid->rates[2], grid->rates[3]};
    uint32_t lower_bits = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < 6; i++)
        lower_bits |= sizes[i] & (sizes[i] - 1);
    return !lower_bits;
}

/* A GPU's kernels for plans never see any. */
SHARED bool takes_polygons(evaluation kind) {
    return kind.order && kind.is_triangle &&
           BY_PROCESSOR(!kind.has_plans || kind.has_windows, true);
}

/* See patch_demand. */
SHARED bool is_unfiltered(const fill_pass *pass, const tessellation_record *tessellation,
                          const job_record *job) {
    return is_of_cell(&pass->jobs, job)
               ? cell_of_job(&pass->jobs, job)->is_unfiltered
               : pass->jobs.cells &&
                     pass->demands[interior_demands(tessellation,
                                                    job->grid_index - tessellation->first_grid)] >>
                         31;
}

/* Prepares one sweep. The first, with the displacement's UV set if there is one, also writes all
 * but the other sets. `later_sets` has a bit for each set still to come. The team must sync after
 * this. */
SHARED void prepare_job(const fill_pass *pass, const job_record *job, evaluation kind,
                        bool is_first, uint32_t *later_sets, const job_space *space) {
    const thread_team team = space->context.team;
    const tessellation_record *tessellation = &pass->scene.tessellations[job->tessellation];
    const uint32_t patch_index = patch_of_job(&pass->jobs, tessellation, job);
    const patch_record *patch = &tessellation->tables.patches[patch_index];
    const patch_grid grid = pass->jobs.grids[job->grid_index];
    const displacement_record *displacement =
        kind.order && is_first && is_displaced_queue(pass->queue)
            ? find_displacement(&pass->scene, tessellation, patch->material)
            : NULL;
    const uint32_t sets = !kind.order ? 0
                          : is_first  ? pass->uv_sets
                                      : *later_sets,
                   set = displacement ? displacement->uv_set : bit_width(sets >> 1);
    *later_sets = sets & ~(1u << set);
    evaluated_job *own = space->own;
    const cell_name whole = {0, 0, 0, 0, 0, 0}, cell = is_of_cell(&pass->jobs, job)
                                                           ? cell_of_job(&pass->jobs, job)->name
                                                           : whole;
    const uint32_t steps = max_u32(grid.width, grid.height) << cell.depth;
    if (team.lane == 0) {
        own->grid = grid;
        own->beside_corner = beside_corner_at(steps);
        set_cell(&own->steps, cell, pass->jobs.cells && has_powers_of_two(&grid));
        if (kind.order) {
            own->uv_output = sets >> set & 1 ? pass->uvs[set] : NULL;
            own->face = patch->face;
        }
        const fitted_filter plain = {NULL, {0, 0}, 0, 0};
        if (displacement) {
            own->sampler = displacement->sampler;
            own->filter = plain;
        }
        const mesh_tables *tables = &tessellation->tables;
        if (displacement && tables->filter_fits && !is_unfiltered(pass, tessellation, job))
            own->filter =
                fit_filter(&tables->filter_fits[(size_t)set * tables->patch_count + patch_index],
                           &own->sampler, &own->grid, cell, kind.is_triangle, own->steps.is_nested);
    }
    for (uint32_t side = team.lane; displacement && side < 4; side += team.lanes) {
        own->steps.sides.at[side] = fraction_of(1, max_u32(rate_of_side(&grid, side), 1));
        if (side < 2)
            ((float *)&own->steps.inner)[side] =
                is_unfiltered(pass, tessellation, job)
                    ? 0
                    : fraction_of(1, steps_of_side(&grid, side) << cell.depth);
    }
    const bool reads_map = displacement && !pass->is_previous_pose;
    const bool needs_uvs =
        sets >> set & 1 || reads_map ||
        (displacement && displacement->sampler.kind == CLUSTESS_DISPLACE_TANGENT_SPACE);
    const surface_source positions = positions_of_job(tessellation, job, patch->kind),
                         uvs = needs_uvs ? uvs_of_patch(&tessellation->tables, patch_index, set)
                                         : positions;
    if (kind.order && team.lane == 0 && !needs_uvs)
        own->heads[OF_UVS].form = FORM_NONE;
    if (needs_uvs && !uvs.surface)
        prepare_own_uvs(patch->flags & CLUSTESS_TILE_TRANSPOSED, &own->heads[OF_UVS],
                        terms_of(own, OF_UVS), team);
    const bool needs_positions =
        !kind.order || (is_first && (pass->has_positions || pass->normals));
    prepare_surfaces(space, kind, steps, positions, uvs, !needs_positions,
                     1u + (needs_uvs && uvs.surface));
    if (takes_polygons(kind) && needs_positions && tessellation->tables.normal_corners)
        prepare_polygon_normals(tessellation, patch_index, own->terms, team);
}

SHARED bool is_on_loop_patch(const job_list *jobs, const job_record *job) {
    return is_of_cell(jobs, job) ? cell_of_job(jobs, job)->name.flags & CLUSTESS_TILE_LOOP
                                 : is_triangle_grid(&jobs->grids[job->grid_index]);
}

SHARED evaluation evaluation_of_job(const fill_pass *pass, const job_record *job,
                                    uint32_t fill_kind) {
    evaluation kind = evaluation_of(fill_kind);
    if (kind.has_windows)
        kind.is_triangle = is_on_loop_patch(&pass->jobs, job);
    return kind;
}

SHARED varying_bool is_surely_finite(varying3 position) {
    return size3(position) < 1e38f;
}

typedef struct evaluated_vertex {
    varying3 position, normal, uv, mapped, undisplaced;
} evaluated_vertex;

/* In the previous pose, `kept_value` is what this frame's fill read from the map. */
SHARED evaluated_vertex evaluate_vertex(evaluation kind, const sweep_outputs *outputs,
                                        const job_space *space, patch_point at,
                                        varying3 kept_value) {
    const evaluated_job *own = space->own;
    const evaluator positions = evaluator_of(space, OF_POSITIONS, kind.is_triangle),
                    uvs = evaluator_of(space, OF_UVS, kind.is_triangle);
    evaluated_vertex made = {zero3(), zero3(), zero3(), zero3(), zero3()};
    if (!kind.order) {
        made.position = evaluate(&positions, at).at.value;
        return made;
    }
    const bool is_usual = outputs->has_usual_maps;
    const jet uv = !is_usual && uvs.head->form == FORM_NONE ? zero_jet() : evaluate(&uvs, at).at;
    made.uv = uv.value;
    if (!is_usual && !outputs->vertices && !outputs->normals)
        return made;
    const bool is_displaced = outputs->is_displaced;
    map_sampler sampler = own->sampler;
    if (is_usual) {
        sampler.traits &= MAP_IS_FLOAT;
        sampler.kind = CLUSTESS_DISPLACE_ALONG_NORMAL;
    }
    map_value mapped = {kept_value, zero3(), zero3()};
    if (is_displaced && !outputs->has_map_values)
        mapped = read_displacement(&sampler, &own->steps, is_usual ? NULL : &own->filter, &uv, at,
                                   kind.is_triangle, is_nested_job(outputs, own));
    const bool is_polygon = takes_polygons(kind) && positions.head->form == FORM_BILINEAR;
    surface_point base = {zero_jet(), zero3()};
    if (!takes_polygons(kind) || in_any_lane(same_bool(!is_polygon)))
        base = evaluate_with_normal(&positions, at);
    if (is_polygon)
        base = evaluate_polygon(&positions, at);
    made.position = made.undisplaced = base.at.value;
    made.normal = base.normal;
    made.mapped = mapped.value;
    if (!is_displaced)
        return made;
    const jet moved = displace(is_usual ? sampler.kind : own->sampler.kind, &base, &uv, &mapped);
    made.position = moved.value;
    if (kind.order == 2) {
        const direction normal = find_normal(moved.du, moved.dv, LEAST_TRUSTED_SINE);
        made.normal = choose3(normal.is_found, normal.unit, base.normal);
    }
    return made;
}

#endif
