/* Nested dicing halves a large patch into a tree of cells. See docs/architecture.md.
 *
 * A Loop patch is the half of a square where y <= x, so its cells are triangles along that
 * diagonal, with three children each, and squares below it. */
#ifndef CLUSTESS_CELLS_H
#define CLUSTESS_CELLS_H

#include "scene_records.h"

enum {
    /* In halvings of a cage edge. So a patch's own grid can meet the corners of any cells beside
     * it. */
    MAX_CELL_DEPTH = 12,
    LEAST_SPLITTING_RATE = 16, /* a budget undoes the splits that it scales to this */
    CELL_BITS = 20,
    CELL_UNIT = 1 << CELL_BITS /* a patch's side, in fixed point */
};

/* An offset in each of the four output buffers, or a size in each. */
typedef struct allocation {
    alignas(16) uint32_t clusters;
    uint32_t triangles, tiles, vertices;
} allocation;

/* Rates before rounding: the four sides, then the interior along u and along v. Those of a sub-quad
 * or a cell are scaled up, to be in the unit of whole cage edges. The interior along u is negative
 * if no map needs filtering there. */
enum {
    DEMAND_INTERIOR_U = 4,
    DEMAND_INTERIOR_V = 5,
    DEMANDS_PER_PATCH = 6
};

typedef struct patch_demand {
    float at[DEMANDS_PER_PATCH];
} patch_demand;

/* A patch is its own cell at depth 0. */
typedef struct cell_name {
    uint32_t tessellation, patch;
    uint16_t x, y;
    uint8_t depth;
    uint8_t flags; /* the patch's clustess_tile_flags */
} cell_name;

typedef struct cell_node {
    allocation size; /* of the leaves under it. Emitting a patch puts its offset here instead. */
    cell_name name;
    uint32_t parent, children;
    float
        splitting_rate; /* its own grid's, unscaled, and at most half its parent's; 0 for a leaf */
    uint32_t caps_children; /* it is split only to find flat parts, which must add no triangles */
    patch_demand demand;
    /* On each side, among the leaves under it: the highest demand, as bits, and the greatest depth
     * on the edge. */
    uint32_t side_demands[4], side_depths[4];
} cell_node;

/* A patch's word among the roots has these bits, and then its node. */
enum {
    ROOT_IS_QUEUED = 1,
    ROOT_SPLITS = 2,
    ROOT_HAS_NODE = 4,     /* it splits, or shares an edge with one that does */
    ROOT_IS_TOO_LARGE = 8, /* see verdict */
    ROOT_NODE_SHIFT = 4
};

/* One that must be measured on its displaced surface, and may split. */
typedef struct queued_patch {
    uint32_t tessellation, patch;
} queued_patch;

typedef struct cell_counters {
    uint32_t queued;   /* patches */
    uint32_t reserved; /* nodes. A level counts only if all of it has room. */
    uint32_t nodes;
    /* How far a GPU's warps have come. Those that wait read only `open`, which a gap keeps from
     * slowing the others. */
    uint32_t taken, done, gap[31], open;
} cell_counters;

/* What a nested frame finds before it knows its scale. All is NULL in any other frame. */
typedef struct cell_tree {
    cell_counters *counters;
    cell_node *nodes;
    queued_patch *queue;
    /* These three follow each other, and start at 0. */
    allocation *group_sizes; /* of the patches that have nodes. */
    uint32_t *roots;         /* by patch, as job_list.grids */
    uint32_t *tessellations; /* raised if one has a node */
    uint32_t capacity;
} cell_tree;

/* A node, as the frame was laid out. These outlast a measurement, which builds another tree. */
typedef struct placed_cell {
    cell_name name;
    uint32_t children; /* 0 unless it is split */
    uint16_t is_leaf, is_unfiltered;
} placed_cell;

SHARED bool is_triangular(cell_name name) {
    return (name.flags & CLUSTESS_TILE_LOOP) && name.x == name.y;
}

SHARED uint32_t sides_of_cell(cell_name name) {
    return is_triangular(name) ? 3 : 4;
}

SHARED uint32_t depth_on_edge(cell_name name) {
    return name.depth + (name.flags & CLUSTESS_TILE_SUBFACE ? 1u : 0u);
}

/* Powers of two would make the counts jump with a budget's scale. So each grid, and each split,
 * feels a scale that is lower by its own share of a spread. */
#define WIDEST_SPREAD 0.35f

/* From 0 to 1, and even over any run of numbers. */
SHARED float share_of_spread(uint32_t number) {
    return (float)(number * 0x9e3779b9u >> 16) * 0x1p-16f;
}

SHARED uint32_t number_of_cell(cell_name name) {
    return 7 * name.tessellation + name.patch + name.x + 21u * name.y;
}

/* Whether a side lies on the same side of the ancestor that is `levels` up. */
SHARED bool is_outer_side(cell_name name, uint32_t side, uint32_t levels) {
    const uint32_t last = (1u << levels) - 1, across = (side % 2 ? name.x : name.y) & last;
    const bool is_square_in_triangle =
        (name.flags & CLUSTESS_TILE_LOOP) && name.x >> levels == name.y >> levels;
    if (side >= 2 && is_square_in_triangle)
        return is_triangular(name);
    return across == (side == 1 || side == 2 ? last : 0);
}

SHARED cell_name child_of_cell(cell_name name, uint32_t number) {
    const uint32_t quarter = number + (is_triangular(name) && number == 2);
    name.x = (uint16_t)(2 * name.x + quarter % 2);
    name.y = (uint16_t)(2 * name.y + quarter / 2);
    name.depth++;
    return name;
}

/* A place in a patch's grid, in CELL_UNITs. */
typedef struct cell_point {
    uint32_t x, y;
} cell_point;

/* The number of the child that holds a point. A point between two goes to the later. */
SHARED uint32_t child_at(cell_name name, cell_point at) {
    const uint32_t shift = CELL_BITS - 1u - name.depth;
    return (min_u32(at.x, CELL_UNIT - 1) >> shift & 1) +
           (is_triangular(name) ? 1u : 2u) * (min_u32(at.y, CELL_UNIT - 1) >> shift & 1);
}

/* `along` runs counter-clockwise. */
SHARED cell_point point_on_patch_side(uint32_t flags, uint32_t side, uint32_t along) {
    const uint32_t rising = side < 2 ? along : CELL_UNIT - along,
                   top = flags & CLUSTESS_TILE_LOOP ? rising : (uint32_t)CELL_UNIT;
    const cell_point at = {side % 2 ? (side == 1 ? (uint32_t)CELL_UNIT : 0u) : rising,
                           side % 2 ? rising : (side == 2 ? top : 0u)};
    return at;
}

SHARED bool has_patch_corner(cell_name name, uint32_t number) {
    const cell_point corner = point_on_patch_side(name.flags, number, 0);
    const uint32_t shift = CELL_BITS - name.depth;
    return min_u32(corner.x, CELL_UNIT - 1) >> shift == name.x &&
           min_u32(corner.y, CELL_UNIT - 1) >> shift == name.y;
}

SHARED uint32_t along_patch_side(uint32_t side, cell_point at) {
    const uint32_t rising = side % 2 ? at.y : at.x;
    return side < 2 ? rising : CELL_UNIT - rising;
}

#endif
