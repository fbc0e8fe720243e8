#include "polygon_normals.h"

#include "seams.h"

/* See smooth_point_normal. */
static bool list_neighbours(const clustess_allocator *allocator, const cage_topology *topology,
                            fan_list *fans) {
    const uint32_t points = topology->vertex_count, corners = 3 * topology->face_count;
    if (!ARRAY_EXTEND(allocator, fans->sources, (size_t)points + 1 + 2 * (size_t)corners))
        return false;
    uint32_t *words = fans->sources.items;
    for (uint32_t corner = 0; corner < corners; corner++)
        words[topology->corners[corner].vertex] += 2;
    /* Each starts at its list's end, and moves back. */
    for (uint32_t point = 0, end = points + 1; point <= points; point++)
        words[point] = end += words[point];
    for (uint32_t corner = 0; corner < corners; corner++) {
        uint32_t *pair = words + (words[topology->corners[corner].vertex] -= 2);
        pair[0] = topology->corners[next_corner(topology, corner)].vertex;
        pair[1] = topology->corners[previous_corner(topology, corner)].vertex;
    }
    fans->point_count = fans->smoothed_points = points;
    return true;
}

bool ct_list_polygon_normals(const clustess_allocator *allocator, cage_topology *topology,
                             const patch_list *origins, const uint32_t *normals,
                             host_tables *tables) {
    if (!ARRAY_EXTEND(allocator, tables->normal_corners, origins->count))
        return false;
    for (size_t i = 0; i < origins->count; i++)
        for (uint32_t k = 0, corner = origins->items[i].corner; k < 3; k++, corner++)
            tables->normal_corners.items[i].at[k] =
                normals ? normals[corner] : topology->corners[corner].vertex;
    const uv_channel channel = {.values = normals};
    for (uint32_t corner = 0; normals && corner < 3 * topology->face_count; corner++)
        if (ct_is_seam(topology, &channel, corner))
            topology->edges[topology->corners[corner].edge].sharpness = CLUSTESS_INFINITELY_SHARP;
    return normals || list_neighbours(allocator, topology, &tables->fans);
}
