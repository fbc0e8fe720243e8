#include "topologies.h"

#include "base/failure.h"

/* A tile shape, and the index of its topology with one tile. */
typedef struct shape_cursor {
    uint32_t width, height, first_topology;
} shape_cursor;

static const shape_cursor first_shape = {1, 1, 0};

static uint32_t topologies_of(shape_cursor shape) {
    return max_cluster_tiles(shape.width, shape.height);
}

/* Rectangles come first, then triangles, and last a shape with no topologies. */
static shape_cursor next_shape(shape_cursor shape) {
    const uint32_t first = shape.first_topology + topologies_of(shape);
    const shape_cursor taller = {shape.width, shape.height + 1, first};
    const shape_cursor wider = {shape.width + 1, shape.height != 0, first};
    if (!shape.height)
        return wider;
    return topologies_of(taller)  ? taller
           : topologies_of(wider) ? wider
                                  : (shape_cursor){1, 0, first};
}

static clustess_topology topology_with(shape_cursor shape, uint32_t tiles) {
    return (clustess_topology){
        .tile_count = tiles,
        .tile_width = shape.width,
        .tile_height = shape.height,
        .vertex_count = tiles * clustess_tile_vertices(shape.width, shape.height),
        .triangle_count = tiles * clustess_tile_triangles(shape.width, shape.height)};
}

uint32_t clustess_topology_count(void) {
    shape_cursor shape = first_shape;
    while (topologies_of(shape))
        shape = next_shape(shape);
    return shape.first_topology;
}

clustess_status clustess_topology_get(uint32_t index, clustess_topology *topology,
                                      clustess_error *error) {
    REQUIRE(topology, error);
    for (shape_cursor shape = first_shape; topologies_of(shape); shape = next_shape(shape)) {
        if (index < shape.first_topology + topologies_of(shape)) {
            *topology = topology_with(shape, index - shape.first_topology + 1);
            return CLUSTESS_OK;
        }
    }
    return INVALID(error, "there is no topology %u: there are %u", index,
                   clustess_topology_count());
}

void ct_fill_topology_table(topology_table *table, const uint32_t *extra_bytes, size_t vertex_bytes,
                            size_t triangle_bytes, size_t cluster_bytes) {
    for (shape_cursor shape = first_shape; topologies_of(shape); shape = next_shape(shape)) {
        if (shape.width <= MAX_TILE_SIDE && shape.height <= MAX_TILE_SIDE)
            table->single_tile[shape.width - 1][shape.height] = (uint16_t)shape.first_topology;
        for (uint32_t tiles = 1; tiles <= topologies_of(shape); tiles++) {
            const clustess_topology topology = topology_with(shape, tiles);
            const uint32_t index = shape.first_topology + tiles - 1;
            const size_t own_bytes = cluster_bytes + tiles * sizeof(clustess_tile) +
                                     topology.vertex_count * vertex_bytes +
                                     topology.triangle_count * triangle_bytes;
            table->cluster_bytes[index] =
                (uint32_t)own_bytes + (extra_bytes ? extra_bytes[index] : 0);
        }
    }
}
