/* The rates past which a patch's triangles come no closer to its surface. */
#ifndef CLUSTESS_FLATNESS_H
#define CLUSTESS_FLATNESS_H

#include "lengths.h"

/* The largest second derivative, across its chord, of the cubic through four probes. */
SHARED float bend_of(vec3 a, vec3 b, vec3 c, vec3 d) {
    const vec3 chord = minus(d, a);
    const vec3 early = minus(minus(c, b), minus(b, a)), late = minus(minus(d, c), minus(c, b));
    const float across = larger(norm(cross(minus(times(2, early), late), chord)),
                                norm(cross(minus(times(2, late), early), chord)));
    return 9 * across / norm(chord);
}

/* The rates along u and v at which chords stay within 1 / `strictness`. n steps leave
 * bend / 8n² along each direction and twist / 4n² across a quad. */
SHARED float_pair rates_of_flatness(const patch_probes *probes, float strictness) {
    float bend_u = 0, bend_v = 0, twist = 0;
    KEEP_ROLLED
    for (int k = 0; k < 4; k++) {
        const vec3(*at)[4] = probes->at;
        bend_u = larger(bend_of(at[k][0], at[k][1], at[k][2], at[k][3]), bend_u);
        bend_v = larger(bend_of(at[0][k], at[1][k], at[2][k], at[3][k]), bend_v);
    }
    KEEP_ROLLED
    for (int cell = 0; cell < 9; cell++) {
        const int i = cell % 3, j = cell / 3;
        const vec3 du = minus(probes->at[j][i + 1], probes->at[j][i]);
        const vec3 normal = cross(du, minus(probes->at[j + 1][i], probes->at[j][i]));
        const vec3 mixed = minus(minus(probes->at[j + 1][i + 1], probes->at[j + 1][i]), du);
        twist = larger(9 * fabsf(dot(mixed, normal)) / norm(normal), twist);
    }
    const float_pair enough = {sqrtf(strictness * larger(bend_u / 8, twist / 4)),
                               sqrtf(strictness * larger(bend_v / 8, twist / 4))};
    return enough;
}

/* The bend of such a cubic over its length squared, with one root and no division; 0 if it has no
 * length. */
SHARED float curvature_of(vec3 a, vec3 b, vec3 c, vec3 d) {
    const vec3 chord = minus(d, a);
    const float inverse =
        ELEMENT(newton_inverse_root(same(clamped(dot(chord, chord), 1e-30f, 1e30f))), 0);
    const vec3 early = minus(minus(c, b), minus(b, a)), late = minus(minus(d, c), minus(c, b)),
               along = times(inverse, chord), at_start = cross(add_scaled(late, -2, early), along),
               at_end = cross(add_scaled(early, -2, late), along);
    const float across =
        root_in_range(clamped(larger(dot(at_start, at_start), dot(at_end, at_end)), 1e-30f, 1e30f));
    return 9 * across * inverse * inverse;
}

#endif
