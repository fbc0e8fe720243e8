/* The tables of patches that have no plan. A frame subdivides the fan at each of their corners,
 * level by level, into rings. Everywhere else such a patch is a regular grid.
 *
 * A ring is the fan's centre, the far end of each spoke, and under Catmull-Clark the far corner of
 * each face. The first ring is of level 1, and is relative to a control point, the fan's anchor.
 * Each later one is relative to the centre of the one before, so it keeps its precision as it
 * shrinks. */
#ifndef CLUSTESS_RINGS_H
#define CLUSTESS_RINGS_H

#include "arithmetic.h"

#include <assert.h>

enum {
    TREE_DEPTH = 11, /* below a quadrant: enough for CLUSTESS_MAX_RATE */
    /* OpenSubdiv's limit masks for darts and for valence 2 are approximate, so the level at which
     * they apply is part of the surface's definition. By this one, all finite sharpness has run
     * out. */
    LIMIT_LEVEL = 10,
    /* A fan's rings end where it has become regular. One that never does has this many. */
    MOST_RINGS = TREE_DEPTH + 2,
    /* Before the first ring come the limit, which is relative to the anchor, and two tangents. */
    LIMIT_POINTS = 3,
    LANES_PER_FAN = 8,
    PROBE_COUNT = 16
};

/* What a spoke does in one step. A fan has a row of these for each level from 0 to that of its last
 * ring, and then one for its limit and for each tangent. */
typedef struct spoke_rule {
    alignas(16) float sides; /* in the spoke's next end, the weight of what lies on either side */
    float end, face; /* in the next centre, the weights of its end and of the face after it */
    float sharpness; /* at the next level */
} spoke_rule;

/* What a frame does before it measures, in this order. */
typedef enum ring_stage {
    /* The sources are three words for each spoke: its end, and the start and the size of the list
     * of its face's vertices, which is also among the sources. */
    RINGS_OF_VERTICES,
    /* At the centres and mid-edges of faces that have sub-quads. The sources are two words for each
     * point of the first ring: the anchor and the point of a vertex's first ring. */
    RINGS_IN_FACES,
    RINGS_TO_PROBES,
    RING_STAGES
} ring_stage;

typedef struct fan_record {
    uint32_t anchor, first_point, first_rule, first_source;
    uint16_t spokes, faces; /* no faces under Loop */
    uint16_t rings;
    bool is_closed, is_sharp; /* the second if its centre is, for ever */
} fan_record;

SHARED uint32_t points_of_ring(const fan_record *record) {
    return 1u + record->spokes + record->faces;
}

/* One corner of a patch. Its quadrant is a window of 4×4 points in the rings of the patch's
 * corners, with this corner at (1, 1). On a quad, x runs along u. On a triangle it runs towards
 * the next corner. */
typedef struct ring_corner {
    alignas(16) uint32_t anchor;
    uint32_t first_point, ring_points; /* of the ring that the window starts from */
    uint32_t steps;                    /* to a polynomial, or as far as any sample goes */
    uint16_t slots[4][4];              /* each point's place in its ring */
    /* For the sides along x and y: the sharpness of the near half, of the far half, and of the
     * farthest quarter. */
    float sharpnesses[2][3];
    uint16_t spokes[2]; /* of those sides */
    uint16_t
        tangents[2]; /* 0 for the fan's own, or places in the ring that its limit is taken from */
    float far_shares[3]; /* how sharp the first step is along a triangle's third side */
    uint32_t first_rule;
} ring_corner;

enum {
    UNPLANNED_TRIANGLE = 1,
    UNPLANNED_SUB_QUAD = 2, /* its windows start from the second rings */
    UNPLANNED_CHAIKIN = 4
};

typedef struct unplanned_surface {
    uint32_t first_probe; /* among the rings' points */
    uint32_t flags;
    uint32_t type; /* at SURFACE_TYPE */
    uint32_t spare;
    ring_corner corners[4]; /* a triangle repeats its first */
} unplanned_surface;

static_assert(sizeof(ring_corner) == 96, "it is read as six quads");

typedef struct ring_tables {
    const fan_record *fans; /* by stage */
    const spoke_rule *rules;
    const uint32_t *sources;
    const unplanned_surface *surfaces; /* of the positions */
    const vec3 *uv_points;             /* UVs never move, so their rings are made with the mesh */
    uint32_t counts[RING_STAGES];      /* of fans, and for the last stage of surfaces */
    uint32_t point_count;              /* that each pose needs */
} ring_tables;

#endif
