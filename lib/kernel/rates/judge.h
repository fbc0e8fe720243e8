/* What one view asks of a patch or a cell, from its probes in that view. */
#ifndef CLUSTESS_JUDGE_H
#define CLUSTESS_JUDGE_H

#include "flatness.h"
#include "visibility.h"

/* What displacement adds to the probes, in their unit. */
typedef struct relief {
    float stray; /* the farthest that the surface is from them */
    float range; /* between its lowest and highest points */
    /* With a map, the probes are either of the displaced surface, or a guess from the base. */
    bool is_displaced, is_guess;
    bool is_known; /* the renderer adds none of its own */
    /* Along u and v, if the probes are displaced: the texels, and the length that counts if there
     * is a cliff. */
    float_pair texels, beside_cliffs;
} relief;

/* All else that a view needs to know. */
typedef struct judged_cell {
    relief rough;
    float rate_scale, handedness;
    uint32_t depth_on_edge;
    uint32_t depth;
    uint32_t growth; /* the most at its corners; see growth_at_corner */
    bool is_nested, is_plain, is_triangle;
    thread_team team; /* whose lanes have the same probes */
} judged_cell;

/* The highest of each, over all views. */
typedef struct verdict {
    patch_demand demand;
    float splitting_rate; /* see cell_node */
    float relief_segments;
    bool is_too_large; /* it would be split even if it could have no flat parts */
    bool needs_filter; /* it has relief that is in view */
    bool needs_warp;   /* a guess will not do */
} verdict;

/* A cell with a grid finer than these is split. Cells take slower fills, so a patch needs more. */
enum {
    UNEVEN_CELL_RATE = 32,
    UNEVEN_PATCH_RATE = 64,
    PARTLY_HIDDEN_CELL_RATE = 128,
    PARTLY_HIDDEN_PATCH_RATE = 256,
    /* A quarter of its patch wide, or more. A budget needs many grids to choose among. */
    LARGE_CELL_RATE = 256,
    ANY_CELL_RATE = 1024,
    ANY_PATCH_RATE = 512
};

/* A cell is uneven if its farthest point is this much farther than its nearest. */
#define UNEVEN_DEPTHS 1.15f

/* A slope that lengthens segments by more is a cliff, for which no rate would do. */
#define MOST_RELIEF_STRETCH 2.0f

SHARED float max_rate_of(const dicing_settings *settings, bool is_nested) {
    return is_nested && settings->max_rate == CLUSTESS_MAX_RATE ? CLUSTESS_MAX_NESTED_RATE
                                                                : settings->max_rate;
}

/* Both are 1 in a view whose density does not fall. */
typedef struct depth_span {
    float inverse_nearest, inverse_farthest;
} depth_span;

SHARED float inverse_depth_at(const view_settings *view, vec3 position) {
    return view->density_falls
               ? ELEMENT(newton_inverse_root(squared_depth(view, same3(position))), 0)
               : 1;
}

/* Distance over depth, which is the most that perspective stretches a step. */
SHARED float slant_at(const view_settings *view, vec3 position) {
    return view->density_falls ? larger(norm(position) * inverse_depth_at(view, position), 1) : 1;
}

SHARED depth_span depths_of(const view_settings *view, const patch_probes *probes,
                            thread_team team) {
    const box bound = bound_of_probes((const vec3 *)probes->at, team);
    const vec3 low = bound.low, high = bound.high,
               nearest = {clamped(0, low.x, high.x), clamped(0, low.y, high.y),
                          clamped(0, low.z, high.z)},
               farthest = {larger(-low.x, high.x), larger(-low.y, high.y), larger(-low.z, high.z)};
    const depth_span span = {inverse_depth_at(view, nearest), inverse_depth_at(view, farthest)};
    return span;
}

SHARED patch_demand demand_of_team(thread_team team, patch_demand own) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        own.at[i] = team.lanes > 1 ? largest_in_team(team, own.at[i]) : own.at[i];
    return own;
}

SHARED void scale_demand(patch_demand *demand, float along_u, float along_v) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        demand->at[i] *= i % 2 ? along_v : along_u;
}

/* How large a relief is in one view. */
typedef struct seen_relief {
    float slant;
    float density;  /* the most segments a unit */
    float segments; /* of its range */
    float nearness; /* the share of the depth by which it can come closer */
} seen_relief;

SHARED seen_relief see_relief(const dicing_settings *settings, const view_settings *view,
                              const patch_probes *probes, const judged_cell *cell) {
    seen_relief seen = {cell->is_nested ? slant_at(view, probes->at[1][1]) : 1, 0, 0, 0};
    if (settings->flatness > 0 ||
        (cell->is_nested && (cell->rough.stray > 0 || cell->rough.is_displaced))) {
        const float inverse_depth = depths_of(view, probes, cell->team).inverse_nearest;
        seen.density = larger(view->density.x, view->density.y) * inverse_depth * seen.slant;
        seen.segments = cell->is_nested ? cell->rough.range * seen.density : 0;
        seen.nearness =
            cell->is_nested && view->density_falls ? cell->rough.stray * inverse_depth : 0;
    }
    return seen;
}

SHARED void ignore_cliffs(const relief *rough, float density, patch_demand *demand) {
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        demand->at[i] = smaller(density * (i % 2 ? rough->beside_cliffs.y : rough->beside_cliffs.x),
                                demand->at[i]);
}

SHARED bool has_uneven_corners(const patch_probes *probes) {
    const vec3(*at)[4] = probes->at;
    const float farthest = larger(larger(at[0][0].z, at[0][3].z), larger(at[3][0].z, at[3][3].z));
    return farthest > 0 && farthest > UNEVEN_DEPTHS * smaller(smaller(at[0][0].z, at[0][3].z),
                                                              smaller(at[3][0].z, at[3][3].z));
}

/* Relief lengthens segments by coming closer, and by following a bend. */
SHARED void stretch_by_relief(const patch_probes *probes, const relief *rough, float nearness,
                              patch_demand *demand) {
    const vec3(*at)[4] = probes->at;
    const float closer = 1 / (1 - smaller(0.5f * nearness, 0.5f)),
                offset = rough->is_guess ? rough->stray : 0;
    scale_demand(
        demand,
        closer * smaller(fmaf(offset, curvature_of(at[1][0], at[1][1], at[1][2], at[1][3]), 1),
                         MOST_RELIEF_STRETCH),
        closer * smaller(fmaf(offset, curvature_of(at[0][2], at[1][2], at[2][2], at[3][2]), 1),
                         MOST_RELIEF_STRETCH));
}

/* By how much to raise a demand so that the step beside a pole stays under two segments, even if
 * the rate is rounded down. Probes are three steps, of up to LONGEST_SEGMENT. */
SHARED float stretch_beside_pole(const judged_cell *cell, const patch_demand *demand) {
    float finest = 0;
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++)
        finest = larger(demand->at[i], finest);
    const float share = LONGEST_SEGMENT / (3 * 2),
                excess = clamped(share * finest * cell->rate_scale, 1, CLUSTESS_MAX_NESTED_RATE);
    /* A float's bits are its logarithm to within 6%, and the same on every back end. */
    const float power = clustess_float_of_bits(
        bits_of_float(1) + (bits_of_float(excess) - bits_of_float(1)) / 16 * cell->growth);
    return larger(1.06f * 3 * 1.41421356f * share * power, 1);
}

SHARED bool is_flat(const dicing_settings *settings, const seen_relief *seen) {
    return settings->flatness > 0 && seen->segments <= settings->flatness;
}

SHARED void limit_by_flatness(const dicing_settings *settings, const patch_probes *probes,
                              const judged_cell *cell, const seen_relief *seen,
                              patch_demand *demand) {
    /* Each of the three errors gets a third. Creases and irregular corners bend more sharply than
     * the probes show, and a nested rate may be rounded down by √2. */
    const float parts = (cell->is_plain ? 3.0f : 12.0f) * (cell->is_nested ? 2.0f : 1.0f),
                per_texel = is_flat(settings, seen) ? 0 : 2;
    const float_pair enough = rates_of_flatness(probes, parts * seen->density / settings->flatness),
                     texels = cell->rough.texels;
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++) {
        const float for_shape = (i % 2 ? enough.y : enough.x) + settings->rounding_slack;
        demand->at[i] =
            smaller(larger(per_texel * (i % 2 ? texels.y : texels.x), for_shape), demand->at[i]);
    }
}

/* Why a cell might be split, found before its probes become a net. */
typedef struct split_reasons {
    bool is_uneven, is_partly_hidden, has_flat_parts;
} split_reasons;

SHARED split_reasons find_split_reasons(const dicing_settings *settings, const view_settings *view,
                                        const patch_probes *probes, const judged_cell *cell,
                                        const seen_relief *seen) {
    const depth_span depths = depths_of(view, probes, cell->team);
    const split_reasons reasons = {depths.inverse_nearest * (1 + seen->nearness) >
                                       UNEVEN_DEPTHS * depths.inverse_farthest,
                                   may_be_partly_hidden(settings, view, probes),
                                   settings->flatness > 0 && cell->rough.is_displaced &&
                                       cell->rough.is_known && !is_flat(settings, seen)};
    return reasons;
}

/* Halving a cell that is one segment wide would only add triangles. */
SHARED bool is_worth_splitting(const judged_cell *cell, split_reasons reasons, float finer,
                               float coarser) {
    const uint32_t limit = reasons.is_uneven ? (!cell->depth ? UNEVEN_PATCH_RATE : UNEVEN_CELL_RATE)
                           : reasons.is_partly_hidden
                               ? (!cell->depth ? PARTLY_HIDDEN_PATCH_RATE : PARTLY_HIDDEN_CELL_RATE)
                               : (!cell->depth      ? ANY_PATCH_RATE
                                  : cell->depth < 3 ? LARGE_CELL_RATE
                                                    : ANY_CELL_RATE);
    return finer > (float)(coarser < 2 ? CLUSTESS_MAX_RATE : limit);
}

/* Spares one thread the long judgement of a patch that is sure to be queued. */
SHARED bool is_vast(const view_settings *view, const patch_probes *probes) {
    const thread_team one_lane = {0, 1};
    return view->density_falls && has_uneven_corners(probes) &&
           norm(minus(probes->at[3][3], probes->at[0][0])) * view->density.y *
                   depths_of(view, probes, one_lane).inverse_nearest >
               CLUSTESS_MAX_RATE;
}

/* The map must be read if it can bring the surface closer, or have flat parts or long slopes. */
SHARED bool is_poor_guess(const dicing_settings *settings, const seen_relief *seen, float finer) {
    return seen->nearness > 0.03f || (settings->flatness > 0 && finer > 4) ||
           smaller(seen->segments, finer) > larger(16, finer / 4);
}

/* Raises `highest` to one view's demand, which falls to the hidden rate as the visible weight falls
 * to 0. Returns that weight. It overwrites the probes. */
SHARED float judge_probes(const dicing_settings *settings, const view_settings *view,
                          patch_probes *probes, const judged_cell *cell, verdict *highest) {
    /* What is not finite must not ask for the maximum rate, and so starve all others. */
    if (may_be_infinite(probes->at[1][1]))
        return 0;
    const float in_edge = (float)(1u << cell->depth_on_edge),
                max_rate = max_rate_of(settings, cell->is_nested),
                rate = settings->uniform_rate * cell->rate_scale;
    const relief *rough = &cell->rough;
    const seen_relief seen = see_relief(settings, view, probes, cell);
    patch_demand demand = {{rate, rate, rate, rate, rate, rate}};
    float at_pole = 1;
    if (settings->uniform_rate == 0) {
        const float upright = clamped(seen.segments - 0.5f, 0, 1);
        demand = demand_of_team(cell->team, demand_from_lengths(view, upright, probes, cell->team));
        /* A much finer grid will be split instead. */
        if (cell->is_nested && view->density_falls && has_uneven_corners(probes) &&
            demand.at[DEMAND_INTERIOR_U] < (float)LARGE_CELL_RATE) {
            raise_demand_at_probes(view, upright, probes, cell->team, &demand);
            demand = demand_of_team(cell->team, demand);
        }
        if (rough->is_displaced && !rough->is_guess)
            ignore_cliffs(rough, seen.density, &demand);
        /* At the side of a wide lens all steps point one way, so snapping adds half of one to the
         * other. */
        const float skew = clamped(0.8f * seen.slant, 1, 1.35f);
        scale_demand(&demand, skew, skew);
        if (cell->is_nested && rough->stray > 0)
            stretch_by_relief(probes, rough, seen.nearness, &demand);
        if (cell->growth) {
            at_pole = stretch_beside_pole(cell, &demand);
            scale_demand(&demand, at_pole, at_pole);
        }
        if (settings->flatness > 0 && rough->is_known && !rough->is_guess)
            limit_by_flatness(settings, probes, cell, &seen, &demand);
        scale_demand(&demand, in_edge * cell->rate_scale, in_edge * cell->rate_scale);
    }
    split_reasons reasons = {false, false, false};
    if (cell->is_nested &&
        larger(demand.at[DEMAND_INTERIOR_U], demand.at[DEMAND_INTERIOR_V]) >
            in_edge * (float)(!cell->depth ? UNEVEN_PATCH_RATE : UNEVEN_CELL_RATE))
        reasons = find_split_reasons(settings, view, probes, cell, &seen);
    reasons.is_uneven |= at_pole > 1;
    const float weight = needs_visibility_test(settings, view, probes->at[1][1])
                             ? visible_weight(settings, view, probes, cell->is_plain,
                                              cell->is_triangle, cell->handedness)
                             : 1;
    CLUSTESS_UNROLL
    for (int i = 0; i < DEMANDS_PER_PATCH; i++) {
        const float visible = clamped(demand.at[i], 0, max_rate),
                    hidden = smaller(visible, settings->hidden_rate);
        demand.at[i] = weight < 1 ? fmaf(weight, visible - hidden, hidden) : visible;
        highest->demand.at[i] = larger(demand.at[i], highest->demand.at[i]);
    }
    if (!cell->is_nested)
        return weight;
    const float along_u = demand.at[DEMAND_INTERIOR_U] / in_edge,
                along_v = demand.at[DEMAND_INTERIOR_V] / in_edge, finer = larger(along_u, along_v);
    highest->is_too_large |= is_worth_splitting(cell, reasons, finer, smaller(along_u, along_v));
    reasons.is_uneven |= reasons.has_flat_parts;
    if (is_worth_splitting(cell, reasons, finer, smaller(along_u, along_v)))
        highest->splitting_rate = larger(finer, highest->splitting_rate);
    highest->relief_segments = larger(weight > 0 ? seen.segments : 0, highest->relief_segments);
    highest->needs_filter |=
        weight > 0 && (settings->uniform_rate > 0 || !is_flat(settings, &seen));
    highest->needs_warp |= weight > 0 && rough->is_guess && is_poor_guess(settings, &seen, finer);
    return weight;
}

#endif
