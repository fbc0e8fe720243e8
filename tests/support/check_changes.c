/* Compares frames byte for byte: two of one scene, or a kept one with the one before it. */
#include "checks.h"

#include <stdlib.h>

static bool has_same_items(const void *first, const void *second, size_t start, size_t count,
                           size_t size) {
    return first && second ? memcmp((const char *)first + start * size,
                                    (const char *)second + start * size, count * size) == 0
                           : first == second;
}

#define SAME(member, start, count, size) has_same_items(a->member, b->member, start, count, size)

/* The bits of a NaN among these are the processor's own. */
static bool has_same_previous_vertices(const host_frame *a, const host_frame *b, size_t start,
                                       size_t count) {
    const float *first = (const float *)a->previous_vertices,
                *second = (const float *)b->previous_vertices;
    for (size_t i = 3 * start; first && second && i < 3 * (start + count); i++)
        if (!has_same_items(first, second, i, 1, sizeof(float)) &&
            !(isnan(first[i]) && isnan(second[i])))
            return false;
    return !first == !second;
}

/* NULL, or the first attribute that differs. */
static const char *compare_vertices(const host_frame *a, const host_frame *b, size_t start,
                                    size_t count) {
    for (size_t set = 0; set < CLUSTESS_MAX_UV_SETS; set++)
        if (!SAME(uvs[set], start, count, sizeof(float[2])))
            return "UVs";
    return !SAME(vertices, start, count, sizeof(point))      ? "vertices"
           : !SAME(normals, start, count, sizeof(point))     ? "normals"
           : !has_same_previous_vertices(a, b, start, count) ? "previous vertices"
           : !SAME(faces, start, count, sizeof(uint32_t))    ? "faces"
                                                             : NULL;
}

bool check_same_bytes(const host_frame *a, const host_frame *b, clustess_error *error) {
    const clustess_amounts *used = &a->counts.used;
    const char *differing =
        !has_same_items(&a->counts, &b->counts, 0, 1, sizeof a->counts) ? "counts"
        : a->range_count != b->range_count || !SAME(ranges, 0, a->range_count, sizeof *a->ranges)
            ? "ranges"
        : !SAME(clusters, 0, used->clusters, sizeof *a->clusters) ? "clusters"
        : !SAME(tiles, 0, used->tiles, sizeof *a->tiles)          ? "tiles"
        : !SAME(indices, 0, used->triangles, sizeof(uint32_t[3])) ? "indices"
        : !SAME(instances, 0, a->range_count, sizeof(uint32_t))
            ? "instances"
            : compare_vertices(a, b, 0, used->vertices);
    return !differing || COMPLAIN(error, "the frames have different %s", differing);
}

enum {
    IS_NEW = 1,
    IS_MOVED = 2,
    IS_MENDED = 4,
    IS_GONE = 8,
    IS_IN_RANGE = 16
};

static bool is_live(const host_frame *frame, uint32_t id) {
    return id < frame->changes.cluster_end && frame->clusters[id].tile_count;
}

/* `fates` has a byte for each id in either frame. */
static bool read_lists(const host_frame *before, const host_frame *after, uint8_t *fates,
                       clustess_error *error) {
    const clustess_changes *changes = &after->changes;
    const uint32_t counts[] = {changes->new_clusters, changes->moved_clusters,
                               changes->mended_clusters, changes->gone_clusters};
    const uint32_t *list = after->changed_clusters;
    uint32_t rewritten = 0;
    for (uint32_t kind = 0; kind < COUNT_OF(counts); list += counts[kind++]) {
        const bool is_gone = 1 << kind == IS_GONE;
        list = is_gone ? after->gone_clusters : list;
        for (uint32_t i = 0; i < counts[kind]; i++) {
            const uint32_t id = list[i];
            if ((i && id <= list[i - 1]) || !is_live(is_gone ? before : after, id) ||
                (!is_gone && fates[id]))
                return COMPLAIN(error, "list %u should not have cluster %u at %u", kind, id, i);
            fates[id] |= (uint8_t)(1 << kind);
            rewritten += is_gone ? 0 : after->clusters[id].triangle_count;
        }
    }
    return rewritten == changes->rewritten_triangles ||
           COMPLAIN(error, "%u triangles are listed, but %u are said to be rewritten", rewritten,
                    changes->rewritten_triangles);
}

static bool claim(char *is_taken, uint32_t end, uint32_t first, uint32_t count) {
    if (first + count > end || memchr(is_taken + first, 1, count))
        return false;
    memset(is_taken + first, 1, count);
    return true;
}

static bool check_pools(const host_frame *frame, uint8_t *fates, clustess_error *error) {
    const clustess_changes *ends = &frame->changes;
    char *tiles = allocate_zeroed(ends->tile_end, 1),
         *vertices = allocate_zeroed(ends->vertex_end, 1);
    bool ok = true;
    for (uint32_t t = 0, triangle = 0; ok && t < frame->range_count; t++) {
        const clustess_range *range = &frame->ranges[t];
        ok = range->first_triangle >= triangle || COMPLAIN(error, "range %u starts too soon", t);
        triangle = range->first_triangle;
        for (uint32_t i = 0; ok && i < range->cluster_count; i++) {
            const uint32_t id = frame->cluster_ids[range->first_cluster + i];
            const clustess_cluster *cluster = &frame->clusters[is_live(frame, id) ? id : 0];
            ok =
                (is_live(frame, id) && cluster->tessellation == t &&
                 cluster->first_triangle == triangle &&
                 claim(tiles, ends->tile_end, cluster->first_tile, cluster->tile_count) &&
                 claim(vertices, ends->vertex_end, cluster->first_vertex, cluster->vertex_count)) ||
                COMPLAIN(error, "cluster %u, in range %u, is out of place", id, t);
            triangle += cluster->triangle_count;
            fates[ok ? id : 0] |= IS_IN_RANGE;
        }
    }
    free(tiles);
    free(vertices);
    return ok;
}

/* Only its place in the index buffer may differ. */
static bool check_survivor(const host_frame *a, const host_frame *b, uint32_t id, uint8_t fate,
                           clustess_error *error) {
    clustess_cluster cluster = a->clusters[id];
    cluster.first_triangle = b->clusters[id].first_triangle;
    const char *differing =
        memcmp(&cluster, &b->clusters[id], sizeof cluster) != 0                  ? "records"
        : !SAME(tiles, cluster.first_tile, cluster.tile_count, sizeof *a->tiles) ? "tiles"
        : fate & (IS_MOVED | IS_MENDED)
            ? NULL
            : compare_vertices(a, b, cluster.first_vertex, cluster.vertex_count);
    return !differing ||
           COMPLAIN(error, "cluster %u has other %s than the lists allow", id, differing);
}

/* `seen` holds the fates of its clusters. */
static bool check_flags(const host_frame *before, const host_frame *after, uint32_t t, uint8_t seen,
                        clustess_error *error) {
    const clustess_range was = t < before->range_count ? before->ranges[t] : (clustess_range){0},
                         is = after->ranges[t];
    const bool has_slid =
        is.first_cluster != was.first_cluster || is.first_triangle != was.first_triangle;
    const uint32_t flags = after->tessellation_changes[t],
                   expected = !is.cluster_count ? (was.cluster_count ? CLUSTESS_CHANGE_GONE : 0)
                              : seen & (IS_NEW | IS_GONE)     ? CLUSTESS_CHANGE_NEW
                              : seen & (IS_MOVED | IS_MENDED) ? CLUSTESS_CHANGE_MOVED
                                                              : 0;
    return ((flags & ~(uint32_t)CLUSTESS_CHANGE_SLID) == expected &&
            (!is.cluster_count || !was.cluster_count ||
             has_slid == !!(flags & CLUSTESS_CHANGE_SLID))) ||
           COMPLAIN(error, "tessellation %u has changes %u, not %u", t, flags, expected);
}

bool check_changes(const host_frame *before, const host_frame *after, clustess_error *error) {
    const clustess_changes *changes = &after->changes;
    if (!changes->is_whole &&
        (changes->scene != before->changes.scene || changes->frame != before->changes.frame + 1))
        return COMPLAIN(error, "frame %u does not follow the one before", changes->frame);
    const uint32_t end = changes->cluster_end > before->changes.cluster_end
                             ? changes->cluster_end
                             : before->changes.cluster_end;
    uint8_t *fates = allocate_zeroed(end + 1, 1),
            *seen = allocate_zeroed(after->range_count + before->range_count, 1);
    bool ok = read_lists(before, after, fates, error) && check_pools(after, fates, error);
    for (uint32_t id = 0; ok && id < end; id++) {
        const bool survives = !changes->is_whole && is_live(before, id) && !(fates[id] & IS_GONE);
        ok = (survives + (fates[id] & IS_NEW) == is_live(after, id) &&
              is_live(after, id) == !!(fates[id] & IS_IN_RANGE)) ||
             COMPLAIN(error, "the lists or the ranges are wrong about cluster %u", id);
        ok = ok && (!survives || check_survivor(before, after, id, fates[id], error));
        if (is_live(after, id))
            seen[after->clusters[id].tessellation] |= fates[id] & (uint8_t)~IS_GONE;
        if (fates[id] & IS_GONE)
            seen[before->clusters[id].tessellation] |= IS_GONE;
    }
    uint32_t changed = 0;
    for (uint32_t t = 0; ok && t < after->range_count; t++) {
        ok = check_flags(before, after, t, seen[t], error);
        changed += after->tessellation_changes[t] != 0;
    }
    free(fates);
    free(seen);
    return ok && (changed == changes->changed_tessellations ||
                  COMPLAIN(error, "the count of changed tessellations is wrong"));
}
