#include "checks.h"

#include <stdlib.h>

static bool is_within(uint32_t first, uint32_t count, uint32_t range_first, uint32_t range_count) {
    return first >= range_first && (uint64_t)first + count <= (uint64_t)range_first + range_count;
}

static bool check_ranges(const host_frame *frame, clustess_error *error) {
    clustess_amounts end = {0};
    for (size_t i = 0; i < frame->range_count; i++) {
        const clustess_range *range = &frame->ranges[i];
        if (range->first_cluster != end.clusters || range->first_tile != end.tiles ||
            range->first_vertex != end.vertices || range->first_triangle != end.triangles)
            return COMPLAIN(error, "range %zu does not start where the last one ends", i);
        end.clusters += range->cluster_count;
        end.tiles += range->tile_count;
        end.vertices += range->vertex_count;
        end.triangles += range->triangle_count;
    }
    end.bytes = frame->counts.used.bytes;
    return memcmp(&end, &frame->counts.used, sizeof end) == 0 ||
           COMPLAIN(error, "the ranges do not add up to the counts");
}

static bool is_in_its_range(const host_frame *frame, uint32_t index) {
    const clustess_cluster *cluster = &frame->clusters[index];
    if (cluster->tessellation >= frame->range_count)
        return false;
    const clustess_range *range = &frame->ranges[cluster->tessellation];
    return is_within(index, 1, range->first_cluster, range->cluster_count) &&
           is_within(cluster->first_tile, cluster->tile_count, range->first_tile,
                     range->tile_count) &&
           is_within(cluster->first_vertex, cluster->vertex_count, range->first_vertex,
                     range->vertex_count) &&
           is_within(cluster->first_triangle, cluster->triangle_count, range->first_triangle,
                     range->triangle_count);
}

static bool has_its_topology(const clustess_cluster *cluster, clustess_topology *known) {
    clustess_topology *topology = &known[cluster->topology];
    if (!topology->tile_count)
        clustess_topology_get(cluster->topology, topology, NULL);
    return topology->tile_count && topology->tile_count == cluster->tile_count &&
           topology->tile_width == cluster->tile_width &&
           topology->tile_height == cluster->tile_height &&
           topology->vertex_count == cluster->vertex_count && cluster->vertex_count <= 256 &&
           topology->triangle_count == cluster->triangle_count && cluster->triangle_count <= 256;
}

static bool has_its_indices(const host_frame *frame, const clustess_cluster *cluster) {
    for (uint32_t i = 0; frame->indices && i < cluster->triangle_count; i++) {
        uint32_t corners[3];
        clustess_triangle_corners(cluster->tile_width, cluster->tile_height, i, corners);
        for (size_t k = 0; k < 3; k++)
            if (frame->indices[(size_t)3 * (cluster->first_triangle + i) + k] !=
                cluster->first_vertex + corners[k])
                return false;
    }
    return true;
}

static bool claim(char *is_claimed, uint32_t first, uint32_t count) {
    const bool was_free = !memchr(is_claimed + first, 1, count);
    memset(is_claimed + first, 1, count);
    return was_free;
}

bool check_records(const host_frame *frame, clustess_error *error) {
    const clustess_amounts *used = &frame->counts.used;
    clustess_topology *topologies = allocate_zeroed(UINT16_MAX + 1, sizeof *topologies);
    char *vertices = allocate_zeroed(used->vertices, 1),
         *triangles = allocate_zeroed(used->triangles, 1);
    uint64_t tile_count = 0;
    bool ok = check_ranges(frame, error);
    for (uint32_t i = 0; ok && i < used->clusters; i++) {
        const clustess_cluster *cluster = &frame->clusters[i];
        ok = (is_in_its_range(frame, i) || COMPLAIN(error, "cluster %u leaves its range", i)) &&
             (has_its_topology(cluster, topologies) ||
              COMPLAIN(error, "cluster %u differs from its topology", i)) &&
             (i == 0 || cluster[-1].first_triangle < cluster->first_triangle ||
              COMPLAIN(error, "the triangles of cluster %u are out of order", i)) &&
             (has_its_indices(frame, cluster) ||
              COMPLAIN(error, "cluster %u has wrong indices", i)) &&
             ((claim(vertices, cluster->first_vertex, cluster->vertex_count) &&
               claim(triangles, cluster->first_triangle, cluster->triangle_count)) ||
              COMPLAIN(error, "cluster %u overlaps another", i));
        for (uint32_t k = 0; ok && k < cluster->tile_count; k++, tile_count++)
            ok = frame->tiles[cluster->first_tile + k].cluster == i ||
                 COMPLAIN(error, "a tile of cluster %u names another", i);
    }
    if (ok && (tile_count != used->tiles || memchr(vertices, 0, used->vertices) ||
               memchr(triangles, 0, used->triangles)))
        ok = COMPLAIN(error, "some tiles, vertices or triangles belong to no cluster");
    free(topologies);
    free(vertices);
    free(triangles);
    return ok;
}
