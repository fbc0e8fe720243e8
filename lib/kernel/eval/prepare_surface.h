/* Prepares one patch of positions or of UVs for evaluation. */
#ifndef CLUSTESS_PREPARE_SURFACE_H
#define CLUSTESS_PREPARE_SURFACE_H

#include "kernel/core/jobs.h"
#include "weighted_sums.h"

typedef enum surface_form {
    FORM_NONE, /* for UVs that nothing needs */
    FORM_BILINEAR,
    FORM_POLYNOMIAL, /* a spline, or a Bézier triangle */
    FORM_PLANNED,
    FORM_UNPLANNED
} surface_form;

/* What every prepared surface has. Beside it lie its coefficients, a leaf_cache or a window_cache.
 */
typedef struct surface_head {
    float_quad sides; /* a spline's sharpnesses */
    alignas(16) vec3 origin;
    uint32_t form;
} surface_head;

SHARED surface_source positions_of_job(const tessellation_record *tessellation,
                                       const job_record *job, uint32_t kind) {
    const surface_source source = {tessellation->tables.surfaces + job->surface,
                                   tessellation->points,
                                   tessellation->rings,
                                   tessellation->tables.rings.rules,
                                   tessellation->point_stride,
                                   kind};
    return source;
}

/* The result's `surface` is NULL if the mesh lacks the UV set. */
SHARED surface_source uvs_of_patch(const mesh_tables *tables, uint32_t patch_index, uint32_t set) {
    const uint32_t *parts = tables->words + CLUSTESS_TABLE_UV_SETS + (size_t)2 * set;
    const uint32_t first = parts[0], surface = first ? tables->words[first + patch_index] : 0;
    const surface_source source = {first ? tables->surfaces + (surface & ~3u) : NULL,
                                   (const char *)(tables->words + parts[1]),
                                   tables->rings.uv_points,
                                   tables->rings.rules,
                                   sizeof(vec3),
                                   surface & 3};
    return source;
}

/* Where a mesh lacks a UV set, each patch's own (u, v) stands in, as a bilinear surface. */
SHARED void prepare_own_uvs(bool is_transposed, surface_head *head, float_quad *terms,
                            thread_team team) {
    for (uint32_t i = team.lane; i < 4; i += team.lanes) {
        const float follows_u = (i % 2 != 0) == is_transposed ? 1.0f : 0.0f;
        const float_quad row = {{i < 2 ? 0 : 1 - follows_u, i < 2 ? follows_u : 0, 0, 0}};
        terms[i] = row;
    }
    const surface_head made = {{{0, 0, 0, 0}}, {0, 0, 0}, FORM_BILINEAR};
    if (team.lane == 0)
        *head = made;
}

/* Floors and walls have none, and nor does an infinitely sharp side. */
SHARED bool has_bend(const float_quad *rows, uint32_t axes, float_quad sides) {
    const bool along_u[4] = {true, true, sides.at[3] < CLUSTESS_INFINITELY_SHARP,
                             sides.at[1] < CLUSTESS_INFINITELY_SHARP},
               along_v[4] = {true, true, sides.at[0] < CLUSTESS_INFINITELY_SHARP,
                             sides.at[2] < CLUSTESS_INFINITELY_SHARP};
    bool is_bent = false;
    CLUSTESS_UNROLL
    for (size_t i = 2; i < 16; i++)
        is_bent |=
            (i & 10) && along_u[i % 4] && along_v[i / 4] && rows[i / 4 * axes].at[i % 4] != 0;
    return is_bent;
}

SHARED void prepare_spline(const surface_source *source, surface_head *head, float_quad *terms,
                           uint32_t axes, thread_team team) {
    for (uint32_t row = team.lane; row < 4; row += team.lanes) {
        const index_quad indices = ((const index_quad *)source->surface)[row];
        const vec3 points[4] = {value_at(source, indices.at[0]), value_at(source, indices.at[1]),
                                value_at(source, indices.at[2]), value_at(source, indices.at[3])};
        const point_block made = terms_of_row(points);
        float_quad *own = terms + (size_t)row * axes;
        own[0] = made.x;
        own[1] = made.y;
        if (axes == 3)
            own[2] = made.z;
    }
    const float_quad sides = side_sharpnesses(source->surface, source->kind == KIND_CREASED);
    sync_team(team);
    bool is_bent = false;
    for (uint32_t axis = team.lane; axis < axes; axis += team.lanes) {
        take_terms_along_v(terms, axes, axis, &head->origin);
        is_bent |= has_bend(terms + axis, axes, sides);
    }
    is_bent = in_team(team, is_bent);
    if (team.lane == 0) {
        head->sides = sides;
        head->form = is_bent ? FORM_POLYNOMIAL : FORM_BILINEAR;
    }
}

/* False for a planned surface, which then needs a cache at the head's origin. `controls`
 * is scratch memory of MAX_POLYNOMIAL_BLOCKS. */
SHARED bool prepare_polynomial(const mesh_tables *tables, const surface_source *source,
                               bool is_triangle, surface_head *head, float_quad *terms,
                               float_quad *controls, uint32_t axes, thread_team team) {
    if (!is_triangle && source->kind <= KIND_CREASED) {
        prepare_spline(source, head, terms, axes, team);
        return true;
    }
    const plan_record *plan = &tables->plans[source->surface[SURFACE_PLAN]];
    const uint32_t weights = plan->polynomial_weights, rows = plan->polynomial_rows,
                   blocks = source->surface[SURFACE_BLOCK_COUNT];
    const vec3 origin = value_at(source, source->surface[SURFACE_POINTS]);
    const surface_head made = {{{0, 0, 0, 0}},
                               origin,
                               (uint32_t)(!weights    ? FORM_PLANNED
                                          : rows == 4 ? FORM_POLYNOMIAL
                                                      : FORM_BILINEAR)};
    if (team.lane == 0)
        *head = made;
    if (!weights)
        return false;
    gather_blocks(source, origin, blocks, controls, axes, team);
    sync_team(team);
    const sum_table table = {plan->weights + weights, terms, rows}, none = {NULL, NULL, 0};
    weigh_into_tables(table, none, controls, blocks, axes, team);
    return true;
}

#endif
