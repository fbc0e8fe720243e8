/* The records that a frame writes, and how to read a tile. Compiles as C99, C++ and CUDA.
 * Layouts never change; docs/buffers.md gives them to the byte. */
#ifndef CLUSTESS_RECORDS_H
#define CLUSTESS_RECORDS_H

#include "grid.h"

#define CLUSTESS_MAX_CLUSTER_TRIANGLES 256
#define CLUSTESS_MAX_CLUSTER_VERTICES 256
#define CLUSTESS_MAX_RATE 4096
#define CLUSTESS_MAX_NESTED_RATE 524288

typedef enum clustess_patch_type {
    CLUSTESS_PATCH_PLAIN = 0,    /* a bicubic B-spline, or for Loop a box spline */
    CLUSTESS_PATCH_CREASED = 1,  /* regular, with borders or straight creases along its sides */
    CLUSTESS_PATCH_IRREGULAR = 2 /* everything else */
} clustess_patch_type;

typedef enum clustess_tile_flags {
    CLUSTESS_TILE_SUBFACE = 1,    /* the patch is one sub-quad of a face that is not a quad */
    CLUSTESS_TILE_TRANSPOSED = 2, /* left-handed cage: a sample's u is the face's v */
    CLUSTESS_TILE_LOOP = 4,       /* the patch is a triangle; the tile may be one or not */
    /* Only under nested dicing: the patch is split. Then x and y count tiles of this size, the grid
     * and the rates are exponents of two, and the rates are those of the tile's own sides. */
    CLUSTESS_TILE_CELL = 8
} clustess_tile_flags;

/* `tile_count` grids of one shape, tessellation and material. */
typedef struct clustess_cluster {
    uint32_t tessellation;
    uint32_t material;
    uint32_t first_vertex;
    uint32_t first_triangle; /* in the index buffer */
    uint32_t first_tile;
    uint16_t topology; /* see clustess_topology_get */
    uint16_t vertex_count;
    uint16_t triangle_count; /* collapsed ones included */
    uint8_t tile_count;
    uint8_t tile_width;  /* in quads */
    uint8_t tile_height; /* 0 for triangular tiles */
    uint8_t reserved[3];
} clustess_cluster;

/* Where one of a cluster's grids lies on the cage. */
typedef struct clustess_tile {
    uint32_t face;
    uint16_t subface;   /* the face's corner at the sub-quad's origin, or a polygon's triangle */
    uint8_t patch_type; /* clustess_patch_type */
    uint8_t flags;      /* clustess_tile_flags */
    uint16_t x, y;      /* the tile's first vertex in the patch's grid */
    uint16_t grid_width, grid_height;
    uint16_t rates[4]; /* segments on each side, counter-clockwise from y = 0 */
    uint32_t patch;    /* stable for the life of the mesh */
    uint32_t cluster;
} clustess_tile;

/* What one tessellation owns of each buffer. In a kept frame its clusters lie anywhere:
 * `first_cluster` is then a place in clustess_output.cluster_ids, and the first tile and vertex are
 * 0. */
typedef struct clustess_range {
    uint32_t first_cluster, cluster_count;
    uint32_t first_tile, tile_count;
    uint32_t first_vertex, vertex_count;
    uint32_t first_triangle, triangle_count;
} clustess_range;

typedef struct clustess_amounts {
    uint64_t triangles; /* collapsed ones included */
    uint64_t vertices;
    uint64_t clusters;
    uint64_t tiles;
    uint64_t bytes; /* as clustess_budget counts them */
} clustess_amounts;

typedef struct clustess_counts {
    clustess_amounts used;
    clustess_amounts demand;      /* what the frame would take with no budget */
    uint32_t collapsed_triangles; /* those that snapping gave two equal corners */
    uint32_t max_rate_edges;      /* cage edges that ask for the maximum rate or more */
    float rate_scale;             /* 1 unless the budget bit; 0 puts every edge at the minimum */
    uint32_t inactive_triangles; /* those with a vertex that is not finite, which is then all NaN */
    uint32_t reserved[8];
} clustess_counts;

/* What a kept frame did to one tessellation. At most one of the first three is set. */
typedef enum clustess_change_flags {
    CLUSTESS_CHANGE_NEW = 1,   /* some of its clusters are new or gone: build it again */
    CLUSTESS_CHANGE_MOVED = 2, /* it has the same clusters, with other vertices: refit it */
    CLUSTESS_CHANGE_GONE = 4,  /* it had clusters, and has none */
    /* Its range starts elsewhere, and so do its ids and indices. No cluster has moved for that. */
    CLUSTESS_CHANGE_SLID = 8
} clustess_change_flags;

/* What a kept frame changed in its output. */
typedef struct clustess_changes {
    uint32_t scene, frame; /* a number for the scene, and one that rises by 1 with each frame */
    uint32_t is_whole; /* all earlier clusters are gone, without being listed, and all are new */
    uint32_t changed_tessellations;
    /* clustess_output.changed_clusters lists these three in turn, each by rising id. A moved
     * cluster has all its vertices written again. A mended one has only taken a neighbour's on its
     * border. */
    uint32_t new_clusters, moved_clusters, mended_clusters;
    uint32_t gone_clusters;       /* the id of one may be that of a new one too */
    uint32_t rewritten_triangles; /* of all the changed clusters */
    /* Nothing in use lies at or past these. Before the first, a free record is all zeros. */
    uint32_t cluster_end, tile_end, vertex_end;
    uint32_t reserved[4];
} clustess_changes;

/* The position of vertex (x, y) in a patch's grid, from the fields of a tile that is not of a cell.
 */
CLUSTESS_INLINE clustess_sample clustess_grid_sample(uint32_t width, uint32_t height,
                                                     const uint16_t rates[4], uint32_t x,
                                                     uint32_t y) {
    const clustess_grid grid = {width, height, {rates[0], rates[1], rates[2], rates[3]}};
    return clustess_sample_grid(grid, x, y);
}

/* The position in its patch of vertex (x, y) of a tile, of a cell or not. */
CLUSTESS_INLINE clustess_sample clustess_tile_sample(const clustess_cluster *cluster,
                                                     const clustess_tile *tile, uint32_t x,
                                                     uint32_t y) {
    const uint16_t *rates = tile->rates;
    const clustess_placed_tile placed = {
        tile->flags,
        tile->x,
        tile->y,
        cluster->tile_width,
        cluster->tile_height,
        {tile->grid_width, tile->grid_height, {rates[0], rates[1], rates[2], rates[3]}}};
    return clustess_sample_tile(placed, x, y);
}

/* The cluster-local vertices of one triangle of a cluster whose tiles are width × height. */
CLUSTESS_INLINE void clustess_triangle_corners(uint32_t width, uint32_t height, uint32_t index,
                                               uint32_t corners[3]) {
    const clustess_triangle triangle = clustess_cluster_triangle(width, height, index);
    CLUSTESS_UNROLL
    for (int i = 0; i < 3; i++)
        corners[i] = triangle.tile * clustess_tile_vertices(width, height) +
                     clustess_tile_vertex(width, height, triangle.x[i], triangle.y[i]);
}

#endif
