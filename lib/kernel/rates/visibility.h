/* Whether a view can see a patch. A NaN fails every comparison that would hide one. */
#ifndef CLUSTESS_VISIBILITY_H
#define CLUSTESS_VISIBILITY_H

#include "probes.h"
#include "pyramid.h"

/* A box as one corner and three edges, each in homogeneous coordinates. */
typedef struct clip_box {
    float_quad corner, edges[3];
} clip_box;

SHARED float_quad to_clip(const float matrix[16], vec3 a, float w) {
    float_quad clip;
    CLUSTESS_UNROLL
    for (size_t row = 0; row < 4; row++)
        clip.at[row] =
            fmaf(matrix[4 * row + 3], w,
                 dot(make_vec3(matrix[4 * row], matrix[4 * row + 1], matrix[4 * row + 2]), a));
    return clip;
}

SHARED clip_box camera_box_to_clip(const view_settings *view, box bound,
                                   const float world_to_clip[16]) {
    const matrix3 *axes = &view->world_to_camera;
    const vec3 size = minus(bound.high, bound.low);
    const clip_box clip = {
        to_clip(world_to_clip, plus(transformed_by_transpose(axes, bound.low), view->eye), 1),
        {to_clip(world_to_clip, times(size.x, axes->x), 0),
         to_clip(world_to_clip, times(size.y, axes->y), 0),
         to_clip(world_to_clip, times(size.z, axes->z), 0)}};
    return clip;
}

SHARED float_quad clip_corner(const clip_box *bound, int number) {
    float_quad corner = bound->corner;
    CLUSTESS_UNROLL
    for (int edge = 0; edge < 3; edge++) {
        CLUSTESS_UNROLL
        for (int i = 0; i < 4; i++)
            if (number >> edge & 1)
                corner.at[i] += bound->edges[edge].at[i];
    }
    return corner;
}

/* 1 inside the frustum, falling to 0 across the margin. */
SHARED float frustum_weight(const clip_box *bound, float margin) {
    float beyond_side[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    bool all_below_zero = true, all_above_one = true;
    CLUSTESS_UNROLL
    for (int number = 0; number < 8; number++) {
        const float_quad corner = clip_corner(bound, number);
        const float w = corner.at[3], inverse_w = w > 0 ? 1 / w : INFINITY;
        CLUSTESS_UNROLL
        for (int side = 0; side < 4; side++) {
            const float excess = (side % 2 ? -corner.at[side / 2] : corner.at[side / 2]) - w;
            beyond_side[side] = smaller(excess > 0 ? excess * inverse_w : 0, beyond_side[side]);
        }
        all_below_zero = all_below_zero && corner.at[2] < 0;
        /* Standard depth is within rounding of 1 long before the far plane. */
        all_above_one = all_above_one && corner.at[2] > fmaf(fabsf(w), 1e-5f, w);
    }
    if (all_below_zero || all_above_one)
        return 0;
    const float beyond =
        larger(larger(beyond_side[0], beyond_side[1]), larger(beyond_side[2], beyond_side[3]));
    return beyond > 0 ? clamped(1 - beyond / margin, 0, 1) : 1;
}

SHARED bool is_occluded(const view_settings *view, box bound) {
    const pyramid_header *pyramid = view->occluders;
    if (!pyramid || pyramid->depth_sign == 0)
        return false;
    const clip_box clip = camera_box_to_clip(view, bound, pyramid->world_to_clip);
    box projected = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    CLUSTESS_UNROLL
    for (int number = 0; number < 8; number++) {
        const float_quad corner = clip_corner(&clip, number);
        if (!(corner.at[3] > 0))
            return false;
        projected = box_with(
            projected, times(1 / corner.at[3], make_vec3(corner.at[0], corner.at[1],
                                                         pyramid->depth_sign * corner.at[2])));
    }
    return is_behind_pyramid(pyramid, projected);
}

/* Every corner of every cell of the net must face away by more than `min_sine`. */
SHARED bool is_back_facing(const view_settings *view, const patch_probes *net, float handedness,
                           float min_sine, bool is_triangle) {
    bool faces_away = true;
    KEEP_ROLLED
    for (int cell = 0; cell < 9 && faces_away; cell++) {
        const int i = cell % 3, j = cell / 3;
        CLUSTESS_UNROLL
        for (int corner = 0; corner < 4; corner++) {
            const int x = i + corner % 2, y = j + corner / 2;
            if (is_triangle && x == 0)
                continue;
            const vec3 normal = cross(minus(net->at[y][i + 1], net->at[y][i]),
                                      minus(net->at[j + 1][x], net->at[j][x]));
            const vec3 sight = view->is_perspective ? net->at[y][x] : make_vec3(0, 0, 1);
            const float along = handedness * dot(normal, sight);
            faces_away =
                faces_away && along > 0 &&
                along * along > min_sine * min_sine * dot(normal, normal) * dot(sight, sight);
        }
    }
    return faces_away;
}

/* From 0 for a hidden box to 1 for one in view. The box is in camera space. */
SHARED float visible_weight_of_box(const dicing_settings *settings, const view_settings *view,
                                   box bound) {
    float weight = 1;
    if (settings->visibility & CLUSTESS_HIDE_OUTSIDE_FRUSTUM) {
        const clip_box clip = camera_box_to_clip(view, bound, view->world_to_clip);
        weight = frustum_weight(&clip, settings->frustum_margin);
    }
    if (weight > 0 && (settings->visibility & CLUSTESS_HIDE_OCCLUDED) && is_occluded(view, bound))
        return 0;
    return weight;
}

SHARED float_quad probe_to_clip(const view_settings *view, vec3 probe) {
    return to_clip(view->world_to_clip,
                   plus(transformed_by_transpose(&view->world_to_camera, probe), view->eye), 1);
}

SHARED bool is_in_frustum(float_quad clip) {
    const float w = clip.at[3];
    return fabsf(clip.at[0]) < w && fabsf(clip.at[1]) < w && clip.at[2] >= 0 && clip.at[2] <= w;
}

/* Whether a part of a patch may be hidden. What lies across the frustum's border counts only if it
 * is wider than an eighth of the image. */
SHARED bool may_be_partly_hidden(const dicing_settings *settings, const view_settings *view,
                                 const patch_probes *probes) {
    const float_quad centre = probe_to_clip(view, probes->at[1][1]);
    const float inverse_w = 1 / centre.at[3];
    bool sticks_out = false, is_small = centre.at[3] > 0;
    KEEP_ROLLED
    for (size_t i = 0; i < 4; i++) {
        const float_quad clip = probe_to_clip(view, probes->at[i / 2 * 3][i % 2 * 3]);
        const float w = clip.at[3];
        sticks_out |= !is_in_frustum(clip);
        is_small &= larger(fabsf(clip.at[0] - w * centre.at[0] * inverse_w),
                           fabsf(clip.at[1] - w * centre.at[1] * inverse_w)) < w / 6;
    }
    return ((settings->visibility & CLUSTESS_HIDE_OCCLUDED) && view->occluders) ||
           ((settings->visibility & CLUSTESS_HIDE_OUTSIDE_FRUSTUM) && sticks_out && !is_small);
}

/* Spares most patches in the frustum their bound: one point inside it shows that they are seen. */
SHARED bool needs_visibility_test(const dicing_settings *settings, const view_settings *view,
                                  vec3 probe) {
    const uint32_t tests =
        settings->visibility & ~(view->occluders ? 0u : (uint32_t)CLUSTESS_HIDE_OCCLUDED);
    return tests == CLUSTESS_HIDE_OUTSIDE_FRUSTUM ? !is_in_frustum(probe_to_clip(view, probe))
                                                  : tests != 0;
}

/* 0 for a hidden patch, up to 1. `probes` are in camera space, their slack includes displacement,
 * and they are overwritten. `handedness` is -1 under a mirror, and 0 if normals are unknown. */
SHARED float visible_weight(const dicing_settings *settings, const view_settings *view,
                            patch_probes *probes, bool is_plain, bool is_triangle,
                            float handedness) {
    probes_to_net(probes);
    /* Normals turn faster near creases and irregular corners than the net shows. */
    if ((settings->visibility & CLUSTESS_HIDE_BACK_FACING) &&
        is_back_facing(view, probes, handedness, is_plain ? 0.1f : 0.5f, is_triangle))
        return 0;
    return visible_weight_of_box(settings, view, bound_of_net(probes));
}

#endif
