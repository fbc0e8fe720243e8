/* Measures a cell on its displaced surface: a fill of sixteen vertices, for a whole warp. */
#ifndef CLUSTESS_PROBE_CELLS_H
#define CLUSTESS_PROBE_CELLS_H

#include "evaluated.h"
#include "kernel/eval/map_ranges.h"
#include "kernel/rates/cell_growth.h"

/* A team's scratch memory. */
typedef struct cell_samples {
    vec3 positions[PROBE_COUNT], uvs[PROBE_COUNT], mapped[PROBE_COUNT], bases[PROBE_COUNT];
} cell_samples;

/* The probes of a square in a Loop patch are a parallelogram. */
SHARED patch_point place_in_cell_probes(varying_int number, cell_name name) {
    const float ninths = (float)(9u << name.depth);
    const varying column = as_float(number & 3), row = as_float(number >> 2),
                  x = 3.0f * column + 9.0f * (float)name.x,
                  y = (is_triangular(name) ? column : same(3)) * row + 9.0f * (float)name.y;
    const bool is_loop = name.flags & CLUSTESS_TILE_LOOP;
    const varying u = is_loop ? x - y : x, inverse = same(1 / ninths);
    const patch_point at = {u * inverse, y * inverse, (ninths - x) * inverse,
                            (ninths - y) * inverse};
    return at;
}

SHARED void sample_cell(const tessellation_record *tessellation, cell_name name,
                        const displacement_record *displacement, const job_space *space,
                        cell_samples *samples) {
    const thread_team team = space->context.team;
    const patch_record *patch = &tessellation->tables.patches[name.patch];
    const job_record job = {name.tessellation, 0, patch->surface, 0};
    const evaluation kind = {1, (name.flags & CLUSTESS_TILE_LOOP) != 0, true, true};
    const surface_source positions = positions_of_job(tessellation, &job, patch->kind),
                         uvs = displacement ? uvs_of_patch(&tessellation->tables, name.patch,
                                                           displacement->uv_set)
                                            : positions;
    evaluated_job *own = space->own;
    sync_team(team);
    if (team.lane == 0) {
        const float step = 1 / (float)(3u << name.depth);
        own->steps.inner.x = own->steps.inner.y = step;
        own->beside_corner = beside_corner_at(3u << name.depth);
        own->heads[OF_UVS].form = FORM_NONE;
        set_cell(&own->steps, name, true);
        own->filter.clearances = NULL;
        own->filter.more_taps = 0;
        if (displacement)
            own->sampler = displacement->sampler;
    }
    if (displacement && !uvs.surface)
        prepare_own_uvs(name.flags & CLUSTESS_TILE_TRANSPOSED, &own->heads[OF_UVS],
                        terms_of(own, OF_UVS), team);
    prepare_surfaces(space, kind, 3, positions, uvs, 0, 1u + (displacement && uvs.surface));
    if (tessellation->tables.normal_corners)
        prepare_polygon_normals(tessellation, name.patch, own->terms, team);
    sync_team(team);
    const sweep_outputs outputs = {samples->positions,   NULL,  NULL,  NULL,
                                   displacement != NULL, false, false, false};
    for (uint32_t first = 0; first < PROBE_COUNT; first += ELEMENTS * team.lanes) {
        const uint32_t index = first + ELEMENTS * team.lane;
        const evaluated_vertex made = evaluate_vertex(
            kind, &outputs, space,
            place_in_cell_probes((int32_t)(index % PROBE_COUNT) + element_numbers(), name),
            zero3());
        if (index < PROBE_COUNT) {
            store_elements(samples->positions + index, ELEMENTS, made.position);
            store_elements(samples->uvs + index, ELEMENTS, made.uv);
            store_elements(samples->mapped + index, ELEMENTS, made.mapped);
            store_elements(samples->bases + index, ELEMENTS, made.undisplaced);
        }
    }
    sync_team(team);
}

/* The longer of two lines of probes, each `length` apart in the samples. */
SHARED float texels_between(const map_tile *tile, const vec3 *uvs, int second, int length) {
    const vec3 early = minus(uvs[length], uvs[0]), late = minus(uvs[second + length], uvs[second]);
    return larger(norm(make_vec3(early.x * tile->width, early.y * tile->height, 0)),
                  norm(make_vec3(late.x * tile->width, late.y * tile->height, 0)));
}

/* From the steps between probes that are `stride` apart. One up a cliff counts without its rise.
 * Infinite if there is no such step. */
SHARED float length_beside_cliffs(const cell_samples *samples, uint32_t stride, thread_team team) {
    float longest = 0;
    bool has_cliff = false;
    for (uint32_t i = team.lane; i < PROBE_COUNT; i += team.lanes) {
        const uint32_t next = i / stride % 4 < 3 ? i + stride : i;
        const vec3 step = minus(samples->positions[next], samples->positions[i]),
                   rise = minus(samples->mapped[next], samples->mapped[i]),
                   on_base = minus(samples->bases[next], samples->bases[i]);
        const float whole = dot(step, step),
                    level = larger(whole - dot(rise, rise), dot(on_base, on_base));
        const bool is_cliff = whole > MOST_RELIEF_STRETCH * MOST_RELIEF_STRETCH * level;
        has_cliff |= is_cliff;
        longest = larger(is_cliff ? level : whole, longest);
    }
    return in_team(team, has_cliff) ? 3 * sqrtf(largest_in_team(team, longest)) : INFINITY;
}

SHARED bool are_finite(const cell_samples *samples, thread_team team) {
    bool is_infinite = false;
    for (uint32_t i = team.lane; i < PROBE_COUNT; i += team.lanes)
        is_infinite |= may_be_infinite(samples->positions[i]);
    return !in_team(team, is_infinite);
}

SHARED relief relief_of_samples(const tessellation_record *tessellation,
                                const displacement_record *displacement,
                                const cell_samples *samples, thread_team team) {
    relief rough = guess_relief(tessellation, NULL);
    const map_sampler *sampler = &displacement->sampler;
    const map_area area = find_map_area(sampler, bound_of_probes(samples->uvs, team));
    const box read = bound_of_probes(samples->mapped, team);
    float squared_stray = area.tile ? 0 : INFINITY, squared_range = squared_stray;
    KEEP_ROLLED
    for (uint32_t channel = 0;
         area.tile && channel < (sampler->kind == CLUSTESS_DISPLACE_ALONG_NORMAL ? 1u : 3u);
         channel++) {
        const value_range values = range_of_area(sampler, area, channel, team);
        const float low = channel == 0   ? read.low.x
                          : channel == 1 ? read.low.y
                                         : read.low.z,
                    high = channel == 0   ? read.high.x
                           : channel == 1 ? read.high.y
                                          : read.high.z,
                    stray = larger(values.high - low, high - values.low),
                    range = values.high - values.low;
        squared_stray = fmaf(stray, stray, squared_stray);
        squared_range = fmaf(range, range, squared_range);
    }
    rough.stray += smaller(sqrtf(squared_stray), displacement->range);
    rough.range += smaller(sqrtf(squared_range), displacement->range);
    rough.is_displaced = true;
    rough.beside_cliffs.x = length_beside_cliffs(samples, 1, team);
    rough.beside_cliffs.y = length_beside_cliffs(samples, 4, team);
    rough.texels.x = area.tile ? texels_between(area.tile, samples->uvs, 12, 3) : INFINITY;
    rough.texels.y = area.tile ? texels_between(area.tile, samples->uvs, 3, 12) : INFINITY;
    return rough;
}

SHARED probe_sums sums_of_samples(const cell_samples *samples, vec3 slack) {
    probe_sums sums;
    sums.origin = samples->positions[0];
    sums.slack = slack;
    CLUSTESS_UNROLL
    for (int i = 0; i < PROBE_VECTORS; i++)
        *vector_of_sums(&sums, i) =
            minus3(load_elements(samples->positions + (ptrdiff_t)ELEMENTS * i, ELEMENTS),
                   same3(sums.origin));
    return sums;
}

SHARED verdict verdict_of_team(thread_team team, verdict own) {
    own.demand = demand_of_team(team, own.demand);
    own.splitting_rate = largest_in_team(team, own.splitting_rate);
    own.relief_segments = largest_in_team(team, own.relief_segments);
    own.is_too_large = in_team(team, own.is_too_large);
    own.needs_filter = in_team(team, own.needs_filter);
    return own;
}

/* Lanes share the views of the tessellation's instances. `probes` is each lane's own scratch
 * memory. */
SHARED verdict verdict_of_cell(const rates_pass *pass, cell_name name, job_space space,
                               cell_samples *samples, patch_probes *probes) {
    const thread_team team = space.context.team;
    const dicing_settings *settings = pass->settings;
    const tessellation_record *now = tessellation_in_pose(pass, name.tessellation, 0);
    const patch_record *patch = &now->tables.patches[name.patch];
    const displacement_record *displacement = find_displacement(&pass->scene, now, patch->material);
    const bool is_plain = patch->kind == KIND_PLAIN;
    space.context.tables = &now->tables;
    verdict highest = {{{0, 0, 0, 0, 0, 0}}, 0, 0, false, false, false};
    const uint32_t views = now->instance_count * settings->view_count,
                   lanes = max_u32(team.lanes >> min_u32(bit_width(views - 1), 5), 1);
    const thread_team of_view = {team.lane % lanes, lanes};
    bool reads_map = displacement;
    float range = 0;
    KEEP_ROLLED
    for (uint32_t pose = 0; pose < count_poses(pass);) {
        const tessellation_record *posed = tessellation_in_pose(pass, name.tessellation, pose);
        if (pose && posed->points == now->points)
            break;
        sample_cell(posed, name, reads_map ? displacement : NULL, &space, samples);
        /* One bad texel spoils the coarse levels, but must not decide the rates. */
        if (reads_map && !are_finite(samples, team)) {
            reads_map = false;
            continue;
        }
        pose++;
        const relief rough = reads_map ? relief_of_samples(now, displacement, samples, team)
                                       : guess_relief(now, displacement);
        range = rough.range;
        const box bound = bound_of_probes(samples->positions, team);
        const vec3 slack = times(is_plain ? 0 : 0.125f, minus(bound.high, bound.low));
        for (uint32_t i = team.lane / lanes; i < views; i += team.lanes / lanes) {
            const instance_record *instance =
                &pass->instances.records[now->first_instance + i / settings->view_count];
            const view_settings *view = &settings->views[i % settings->view_count];
            if (!has_finite_transform(instance))
                continue;
            probe_sums in_object = sums_of_samples(samples, slack);
            const matrix3 linear =
                probe_in_view(&in_object, rough.stray, transform_of(instance), view, probes);
            const judged_cell cell = {
                relief_in_camera(rough, &linear),
                instance->rate_scale,
                handedness_of(transform_of(instance), max_offset_of(now, displacement)),
                depth_on_edge(name),
                name.depth,
                growth_in_cell(pass, name),
                true,
                is_plain,
                is_triangular(name),
                of_view};
            judge_probes(settings, view, probes, &cell, &highest);
        }
    }
    highest = verdict_of_team(team, highest);
    if (reads_map && highest.splitting_rate > 0 && !highest.is_too_large) {
        const map_area area =
            find_map_area(&displacement->sampler, bound_of_probes(samples->uvs, team));
        if (area.tile &&
            !has_flat_blocks(&displacement->sampler, area,
                             (float)LEAST_SPLITTING_RATE / highest.splitting_rate,
                             settings->flatness * range / highest.relief_segments, team))
            highest.splitting_rate = 0;
    }
    return highest;
}

SHARED void measure_item(const rates_pass *pass, uint32_t item, job_space space,
                         cell_samples *samples, patch_probes *probes) {
    const cell_name name = name_of_item(pass, item);
    const uint32_t queued = pass->cells.counters->queued;
    const thread_team team = space.context.team;
    if (item >= queued && pass->cells.nodes[item - queued].children)
        return; /* it was an heir */
    verdict found;
    if (item < queued || !inherit_verdict(pass, &pass->cells.nodes[item - queued], &found))
        found = verdict_of_cell(pass, name, space, samples, probes);
    if (item >= queued) {
        sync_team(team);
        settle_node(pass, item - queued, &found, team);
        settle_heirs(pass, item - queued, team);
    } else if (team.lane == 0) {
        settle_patch(pass, name, &found);
    }
}

#endif
