/* The caller's views and dicing options, in the form that frames read. */
#ifndef CLUSTESS_SETTINGS_H
#define CLUSTESS_SETTINGS_H

#include "arithmetic.h"

#include <clustess/clustess.h>

enum {
    MAX_PYRAMID_LEVELS = 16
};

/* A depth pyramid is this, then its texels. Level 0 has one for 2×2 pixels. Texels hold depth times
 * `depth_sign`, so that larger is always farther. */
typedef struct pyramid_header {
    alignas(16) float world_to_clip[16];
    float depth_sign; /* 0 until the pyramid is built */
    uint32_t width, height, level_count;
    uint32_t level_starts[MAX_PYRAMID_LEVELS];
} pyramid_header;

/* Camera space is rigid and right-handed, and looks along +z. */
typedef struct view_settings {
    matrix3 world_to_camera;
    vec3 eye;
    vec3 density; /* segments per unit along each camera axis; at z = 1 if `density_falls` */
    float near_distance;
    float cone_cosine; /* of the cone around +z that holds the frustum */
    uint32_t is_perspective;
    uint32_t density_falls;
    float world_to_clip[16];
    const pyramid_header *occluders;
} view_settings;

typedef struct dicing_settings {
    view_settings views[CLUSTESS_MAX_VIEWS];
    uint32_t view_count;
    uint32_t visibility;
    uint32_t flags;
    float uniform_rate; /* 0 if rates come from lengths */
    float max_rate, hidden_rate;
    float rounding_slack; /* a demand this little above a whole rate rounds down */
    float flatness;       /* in segment lengths */
    float frustum_margin;
    float patience;
} dicing_settings;

#endif
