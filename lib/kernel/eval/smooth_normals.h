/* Normals for a polygon mesh that brings none. */
#ifndef CLUSTESS_SMOOTH_NORMALS_H
#define CLUSTESS_SMOOTH_NORMALS_H

#include "kernel/core/scene_records.h"

/* To within 5e-5, and alike on every back end: Abramowitz and Stegun, 4.4.45. */
SHARED float angle_of_cosine(float cosine) {
    const float size = smaller(fabsf(cosine), 1),
                acute = sqrtf(1 - size) *
                        fmaf(fmaf(fmaf(-0.0187293f, size, 0.0742610f), size, -0.2121144f), size,
                             1.5707288f);
    return cosine < 0 ? 3.14159265f - acute : acute;
}

/* Each triangle counts by its angle at the point, so that it does not matter how faces were cut.
 * The rings' sources say where each point's list starts, and that has two neighbours a triangle. */
SHARED vec3 smooth_point_normal(const tessellation_record *tessellation, uint32_t point) {
    const uint32_t *words = tessellation->tables.rings.sources;
    const vec3 origin = control_point(tessellation, point);
    vec3 sum = {0, 0, 0};
    for (uint32_t i = words[point]; i < words[point + 1]; i += 2) {
        vec3 first, second, normal;
        if (find_direction(minus(control_point(tessellation, words[i]), origin), &first) &&
            find_direction(minus(control_point(tessellation, words[i + 1]), origin), &second) &&
            norm(cross(first, second)) > 1e-5f && find_direction(cross(first, second), &normal))
            sum = add_scaled(sum, angle_of_cosine(dot(first, second)), normal);
    }
    find_direction(sum, &sum);
    return sum;
}

#endif
