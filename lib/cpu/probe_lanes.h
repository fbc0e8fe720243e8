/* A patch's probes side by side in vector registers, with the bits that shared/probes.h gives. */
#ifndef CLUSTESS_CPU_PROBE_LANES_H
#define CLUSTESS_CPU_PROBE_LANES_H

#include "lanes.h"
#include "shared/probes.h"

enum {
    PROBE_COUNT = 16,
    PADDED_PROBES = PROBE_COUNT + LANES /* so that every probe has a next, and one above */
};

/* Row by row. */
typedef struct probe_lanes {
    alignas(32) float x[PADDED_PROBES];
    float y[PADDED_PROBES], z[PADDED_PROBES];
} probe_lanes;

typedef struct lane_points {
    lanes x, y, z;
} lane_points;

static inline vec3 probe_at(const probe_lanes *probes, int index) {
    return make_vec3(probes->x[index], probes->y[index], probes->z[index]);
}

static inline void set_probe(probe_lanes *probes, int index, vec3 point) {
    probes->x[index] = point.x;
    probes->y[index] = point.y;
    probes->z[index] = point.z;
}

static inline lane_points point_in_all_lanes(vec3 point) {
    return (lane_points){in_all_lanes(point.x), in_all_lanes(point.y), in_all_lanes(point.z)};
}

static inline lane_points add_weighted_lanes(lane_points base, lanes weights, lane_points points) {
    return (lane_points){multiply_add_lanes(weights, points.x, base.x),
                         multiply_add_lanes(weights, points.y, base.y),
                         multiply_add_lanes(weights, points.z, base.z)};
}

static inline void store_two_probe_rows(probe_lanes *probes, int first, lane_points rows) {
    store_lanes(probes->x + first, rows.x);
    store_lanes(probes->y + first, rows.y);
    store_lanes(probes->z + first, rows.z);
}

static inline lane_points control_in_all_lanes(const tessellation_record *tessellation,
                                               uint32_t index, vec3 origin) {
    return point_in_all_lanes(minus(control_point(tessellation, index), origin));
}

/* For each control point of a row, its weights in the row's four probes. */
static inline void weigh_thirds(float sharpness_low, float sharpness_high, float_quad weights[4]) {
    CLUSTESS_UNROLL
    for (int probe = 0; probe < 4; probe++) {
        const clustess_curve_weights found =
            clustess_spline_weights((float)probe / 3, sharpness_low, sharpness_high);
        CLUSTESS_UNROLL
        for (int control = 0; control < 4; control++)
            weights[control].at[probe] = found.value[control];
    }
}

static inline void probe_spline_in_lanes(const tessellation_record *tessellation,
                                         const uint32_t *surface, bool is_creased, vec3 origin,
                                         probe_lanes *probes) {
    static const int32_t early_rows[LANES] = {0, 0, 0, 0, 1, 1, 1, 1},
                         late_rows[LANES] = {2, 2, 2, 2, 3, 3, 3, 3};
    const float_quad sides = side_sharpnesses(surface, is_creased);
    float_quad along_u[4], along_v[4];
    /* With no crease the weights are constants. */
    if (is_creased) {
        weigh_thirds(sides.at[3], sides.at[1], along_u);
        weigh_thirds(sides.at[0], sides.at[2], along_v);
    } else {
        weigh_thirds(0, 0, along_u);
        weigh_thirds(0, 0, along_v);
    }
    const lane_points zero = point_in_all_lanes(make_vec3(0, 0, 0));
    lane_points early = zero, late = zero;
    NOT_UNROLLED
    for (int row = 0; row < 4; row++) {
        lane_points curve = zero;
        for (int column = 0; column < 4; column++)
            curve = add_weighted_lanes(
                curve, lanes_of_quads(&along_u[column], &along_u[column]),
                control_in_all_lanes(tessellation, surface[4 * row + column], origin));
        const lanes weights = lanes_of_quads(&along_v[row], &along_v[row]);
        early = add_weighted_lanes(early, pick_lanes(weights, early_rows), curve);
        late = add_weighted_lanes(late, pick_lanes(weights, late_rows), curve);
    }
    store_two_probe_rows(probes, 0, early);
    store_two_probe_rows(probes, LANES, late);
}

static inline void probe_plan_in_lanes(const tessellation_record *tessellation,
                                       const uint32_t *surface, vec3 origin, probe_lanes *probes) {
    const mesh_tables *tables = &tessellation->tables;
    const float_quad *weights =
        tables->weights + tables->plans[surface[SURFACE_PLAN]].probe_weights;
    lane_points early = point_in_all_lanes(make_vec3(0, 0, 0)), late = early;
    for (uint32_t i = 0; i < 4 * surface[SURFACE_BLOCK_COUNT]; i++, weights += 4) {
        const lane_points point =
            control_in_all_lanes(tessellation, surface[SURFACE_POINTS + i], origin);
        early = add_weighted_lanes(early, lanes_of_quads(weights, weights + 1), point);
        late = add_weighted_lanes(late, lanes_of_quads(weights + 2, weights + 3), point);
    }
    store_two_probe_rows(probes, 0, early);
    store_two_probe_rows(probes, LANES, late);
}

/* Fills `probes` relative to the object-space point that it returns. */
static inline vec3 probe_in_lanes(const tessellation_record *tessellation, const patch *piece,
                                  probe_lanes *probes) {
    const uint32_t *surface = tessellation->tables.surfaces + piece->surface;
    const bool is_spline = piece->kind <= KIND_CREASED;
    const vec3 origin = control_point(tessellation, surface[is_spline ? 0 : SURFACE_POINTS]);
    if (is_spline)
        probe_spline_in_lanes(tessellation, surface, piece->kind == KIND_CREASED, origin, probes);
    else
        probe_plan_in_lanes(tessellation, surface, origin, probes);
    return origin;
}

static inline vec3 slack_of_patch(const tessellation_record *tessellation, const patch *piece,
                                  vec3 origin) {
    const uint32_t *surface = tessellation->tables.surfaces + piece->surface;
    const bool is_spline = piece->kind <= KIND_CREASED;
    const uint32_t *indices = is_spline ? surface : surface + SURFACE_POINTS;
    box controls = box_of_point(make_vec3(0, 0, 0));
    for (uint32_t i = 0; i < (is_spline ? 16 : 4 * surface[SURFACE_BLOCK_COUNT]); i++)
        controls = box_with(controls, minus(control_point(tessellation, indices[i]), origin));
    return slack_of_controls(piece, controls);
}

#endif
