/* A mesh's tables, as frames read them. docs/architecture.md explains the plans.
 *
 * A patch's corners 0 to 3 are (0,0), (1,0), (1,1) and (0,1). Side k runs from corner k to corner
 * k + 1. Sixteen B-spline points are stored row after row, with u along a row. A Loop
 * triangle has no corner 3, and its corner 2 is (0,1). */
#ifndef CLUSTESS_TABLES_H
#define CLUSTESS_TABLES_H

#include "rings.h"

#include <clustess/clustess.h>

/* A Loop triangle is of one of the last two kinds. */
typedef enum patch_kind {
    KIND_PLAIN = CLUSTESS_PATCH_PLAIN,
    KIND_CREASED = CLUSTESS_PATCH_CREASED,
    KIND_IRREGULAR = CLUSTESS_PATCH_IRREGULAR,
    KIND_UNPLANNED = 3,
    KIND_COUNT = 4
} patch_kind;

/* A side's edge is its index << EDGE_INDEX_SHIFT, with these bits. The spokes between the
 * sub-quads of a face have indices too, and behave as halves of even edges. */
enum {
    EDGE_EVEN = 1,
    EDGE_HALF = 2,       /* the side is half of the edge */
    EDGE_DEGENERATE = 4, /* both ends are one vertex */
    EDGE_COUNTED = 8,    /* the one side that stands for its cage edge in statistics */
    EDGE_INDEX_SHIFT = 4
};

typedef struct patch_record {
    alignas(16) uint32_t edges[4];
    uint32_t surface; /* offset in mesh_tables.surfaces */
    uint32_t material;
    uint32_t face;
    uint16_t subface;
    uint8_t kind;
    uint8_t flags; /* clustess_tile_flags */
} patch_record;

/* A link names the side that owns some border vertices: its patch << LINK_PATCH_SHIFT, its number,
 * and these bits. A corner is the first vertex of the side it links to, or the middle one. */
enum {
    LINK_SIDE_MASK = 3,
    LINK_REVERSED = 4,
    LINK_FROM_MIDDLE = 8,
    LINK_SAME_BITS = 16, /* both are plain: undisplaced, their fills agree without a stitch */
    LINK_PATCH_SHIFT = 5
};

/* The sides on one edge form a ring. A side's twin is a link to the next, with these bits for
 * itself. */
enum {
    TWIN_IS_BACKWARDS = LINK_REVERSED, /* it runs against the edge */
    TWIN_IS_SECOND_HALF = LINK_FROM_MIDDLE,
    TWIN_BITS = TWIN_IS_BACKWARDS | TWIN_IS_SECOND_HALF
};

typedef struct patch_links {
    alignas(16) uint32_t sides[4];
    uint32_t corners[4];
} patch_links;

/* A surface is a run of 32-bit words:
 *   plain      16 point indices
 *   creased    16 point indices, then the sharpness of each side, as floats
 *   irregular  the plan's index, its number of point blocks, its public type, a spare word, then
 * four point indices a block
 *   unplanned  an unplanned_surface */
enum {
    SURFACE_SHARPNESS = 16,
    SURFACE_PLAN = 0,
    SURFACE_BLOCK_COUNT = 1,
    SURFACE_TYPE = 2,
    SURFACE_POINTS = 4,
    BYTES_READ_PAST_SURFACE = 128 /* at most, and not used */
};

static_assert(offsetof(unplanned_surface, type) == sizeof(uint32_t) * SURFACE_TYPE &&
                  offsetof(unplanned_surface, corners) == sizeof(uint32_t) * SURFACE_POINTS,
              "its type and its origin are where a planned surface has them");

typedef struct index_quad {
    alignas(16) uint32_t at[4];
} index_quad;

/* Four points, laid out for 16-byte loads. */
typedef struct point_block {
    float_quad x, y, z;
} point_block;

enum {
    MAX_CONTROL_BLOCKS = 16,     /* beyond this a patch is wide, and frames take no plan for it */
    MAX_FIRST_STAGE_BLOCKS = 48, /* likewise */
    MAX_POLYNOMIAL_BLOCKS = 4,
    LEAF_PAIR_POINTS = 32,
    QUADS_READ_PAST_PLAN = 3 /* at most, and not used */
};

/* Corner 0 of each child is a corner of its parent; see basis.h. */
typedef struct tree_node {
    int32_t children[4]; /* a node's place in its tree, in quads, or ~ a leaf's index */
} tree_node;

/* A Bézier triangle, or the terms of a B-spline whose only creases lie along u = 0 and v = 0. */
typedef struct tree_leaf {
    alignas(8) float sharpness_u;
    float sharpness_v;
} tree_leaf;

/* A quarter of an irregular patch. It is a quadtree of leaves, and each leaf's 16 coefficients are
 * weighted sums of the quadrant's source points. */
typedef struct quadrant_record {
    /* Its weights, as [pair of leaves][source point][leaf][row], then its leaves and its nodes. */
    alignas(16) const float_quad *tree;
    tree_leaf only_leaf; /* if it has no tree */
    int32_t root;        /* as tree_node.children */
    uint32_t leaf_count;
    uint16_t source_block;  /* in the arena */
    uint16_t source_blocks; /* 0 if the quadrant is one leaf, which the first stage computes */
    uint16_t plan_trees;    /* how many of the plan's quadrants have source blocks */
    uint16_t is_chain; /* only its corner child is ever split: three leaves a level, coarse to fine,
                          and up to four in the last */
} quadrant_record;

/* These two count quads from the start of the tree. */
SHARED uint32_t start_of_leaves(const quadrant_record *quadrant) {
    return divide_up(quadrant->leaf_count, 2) * quadrant->source_blocks * LEAF_PAIR_POINTS;
}

SHARED uint32_t start_of_nodes(const quadrant_record *quadrant) {
    return start_of_leaves(quadrant) + divide_up(quadrant->leaf_count, 2);
}

/* How to evaluate every patch that has one neighbourhood. The first stage turns the control points
 * into the arena's first blocks: the four limit corners, then each quadrant's source points.
 * Weights and trees belong to the context, whose meshes share them. */
typedef struct plan_record {
    quadrant_record quadrants[4];
    const float_quad *weights; /* they start with the first stage's: [control point][block] */
    uint32_t probe_weights;    /* [control point][row]: the limit at (i/3, j/3) */
    uint32_t corner_weights;  /* [control point][limit, tangent or other tangent]: at each corner */
    uint32_t lattice_weights; /* [control block][row][column]: the limit on its lattice */
    uint32_t polynomial_weights; /* [control point][row]: its coefficients; 0 if it is not one */
    uint32_t first_stage_blocks;
    uint16_t lattice_lines;   /* 0 if it has none */
    uint16_t polynomial_rows; /* 2 if it is bilinear, and 4 for a Bézier triangle */
} plan_record;

/* Tables never change, which lets a GPU read them ahead of other stores. */
SHARED float_quad table_quad(const float_quad *address) {
#if defined(__CUDA_ARCH__)
    const float4 read = __ldg((const float4 *)address);
    const float_quad quad = {{read.x, read.y, read.z, read.w}};
    return quad;
#else
    return *address;
#endif
}

SHARED float table_float(const float *address) {
#if defined(__CUDA_ARCH__)
    return __ldg(address);
#else
    return *address;
#endif
}

SHARED tree_leaf table_leaf(const tree_leaf *address) {
    const tree_leaf leaf = {table_float(&address->sharpness_u), table_float(&address->sharpness_v)};
    return leaf;
}

/* A patch's traits, which together with its kind choose its fill. A surface counts as planned only
 * if it is more than one polynomial. */
enum {
    PATCH_IS_PLANNED = 1,
    PATCH_HAS_PLANNED_UVS = 2, /* in some set */
    PATCH_HAS_UNPLANNED_UVS = 4,
    PATCH_HAS_LATTICE = 8,
    PATCH_HAS_LARGE_LATTICE = 16,
    PATCH_IS_WIDE = 32,
    PATCH_POLE_SHIFT = 16
};

/* Towards a vertex of high valence, even steps in parameter space grow. Dividing the first one by n
 * takes n^(1 + growth / 16) times as many. */
SHARED uint32_t growth_at_corner(uint32_t traits, uint32_t corner) {
    return traits >> (PATCH_POLE_SHIFT + 4 * corner) & 15;
}

typedef struct support_edge {
    alignas(8) uint32_t from;
    uint32_t to;
} support_edge;

/* A patch in one UV set, by the cage's own UVs. */
typedef struct filter_fit {
    float_pair du, dv;   /* across its middle */
    float clearances[9]; /* from (i / 2, j / 2) to its island's border, row after row */
} filter_fit;

typedef struct mesh_tables {
    const uint32_t *words;       /* all of the tables, which start as decode.h's do */
    const patch_record *patches; /* in packing order */
    const uint32_t *traits;
    const patch_links *links;
    const patch_links *normal_links; /* these stop at infinite creases */
    const index_quad *twins;         /* by patch: see TWIN_IS_BACKWARDS */
    const uint32_t *support_starts;  /* by group, with one more at the end */
    const support_edge *supports;    /* between the points that shape a group */
    const uint32_t *surfaces;        /* sorted by kind */
    const plan_record *plans;
    const index_quad *normal_corners; /* by patch; NULL unless it is a polygon mesh */
    const filter_fit *filter_fits;    /* by UV set and patch; NULL unless the cage asks for them */
    uint32_t patch_count, edge_count;
    ring_tables rings;
} mesh_tables;

SHARED uint32_t twin_of_side(const mesh_tables *tables, uint32_t link) {
    return tables->twins[link >> LINK_PATCH_SHIFT].at[link & LINK_SIDE_MASK];
}

#endif
