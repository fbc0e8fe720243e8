#include "checks.h"
#include "io/key_ids.h"

face_position position_of_sample(const clustess_tile *tile, clustess_sample sample) {
    const double x = (double)sample.u / sample.u_steps, y = (double)sample.v / sample.v_steps;
    const bool is_transposed = tile->flags & CLUSTESS_TILE_TRANSPOSED;
    return (face_position){tile->face, tile->subface, is_transposed ? y : x, is_transposed ? x : y};
}

bool is_beside_corner(face_position at) {
    const double distance = fmax(fmin(at.u, 1 - at.u), fmin(at.v, 1 - at.v));
    return distance > 0 && distance <= 0x1p-10;
}

static bool check_tile(diced_cage diced, const tile_grid *grid, double tolerance,
                       clustess_error *error) {
    FOR_EACH_VERTEX (vertex, grid) {
        const face_position at =
            position_of_sample(grid->tile, grid_sample(grid, vertex.x, vertex.y));
        const point made = grid_point(grid, vertex.x, vertex.y);
        double limit[3];
        evaluate_limit(diced.reference, at, limit);
        const double dx = made.x - limit[0], dy = made.y - limit[1], dz = made.z - limit[2];
        const double distance = sqrt(dx * dx + dy * dy + dz * dz);
        if (!(distance <= tolerance) &&
            !(is_beside_corner(at) && distance <= tolerance + 2e-3 * cage_diagonal(diced.cage)))
            return COMPLAIN(error, "face %u.%u at (%g, %g) is %g off the surface; %g is allowed",
                            at.face, at.subface, at.u, at.v, distance, tolerance);
    }
    return true;
}

bool check_on_limit_surface(diced_cage diced, uint32_t tile_stride, double tolerance,
                            clustess_error *error) {
    const clustess_range *range = &diced.frame->ranges[diced.tessellation];
    for (uint32_t i = 0; i < range->tile_count; i += tile_stride) {
        const tile_grid grid = grid_of_tile(diced.frame, range->first_tile + i);
        if (!check_tile(diced, &grid, tolerance, error))
            return false;
    }
    return true;
}

static id_key name_of_tile(const tile_grid *grid) {
    const clustess_tile *tile = grid->tile;
    return (id_key){{grid->cluster->tessellation, tile->patch, tile->x | (uint32_t)tile->y << 16,
                     tile->flags & CLUSTESS_TILE_CELL
                         ? tile->grid_width | (uint32_t)tile->grid_height << 8 | grid->width << 16 |
                               grid->height << 24
                         : 0}};
}

static bool is_same_tile(const tile_grid *first, const tile_grid *second, float tolerance) {
    if (memcmp(first->tile, second->tile, offsetof(clustess_tile, cluster)) != 0 ||
        first->cluster->topology != second->cluster->topology)
        return false;
    for (uint32_t i = 0; i < first->vertex_count; i++)
        if (!same_bits(first->vertices[i], second->vertices[i]) &&
            !(point_distance(first->vertices[i], second->vertices[i]) <= tolerance))
            return false;
    return true;
}

/* `values` and `others` are NULL, or have `size` floats for each vertex. */
static bool has_same_attribute(const float *values, const tile_grid *grid, const float *others,
                               const tile_grid *other, size_t size, float tolerance) {
    for (size_t i = 0; values && others && i < size * grid->vertex_count; i++)
        if (!(fabsf(values[size * grid->first_vertex + i] -
                    others[size * other->first_vertex + i]) <= tolerance))
            return false;
    return !values == !others;
}

static bool has_same_attributes(const host_frame *frame, const tile_grid *grid,
                                const host_frame *other_frame, const tile_grid *other,
                                float tolerance) {
    return has_same_attribute((const float *)frame->normals, grid,
                              (const float *)other_frame->normals, other, 3, 1e-5f) &&
           has_same_attribute((const float *)frame->previous_vertices, grid,
                              (const float *)other_frame->previous_vertices, other, 3, tolerance) &&
           has_same_attribute(frame->uvs[0], grid, other_frame->uvs[0], other, 2, 1e-6f);
}

bool check_same_frame(const host_frame *first, const host_frame *second, float tolerance,
                      clustess_error *error) {
    if (memcmp(&first->counts, &second->counts, offsetof(clustess_counts, rate_scale)) != 0 ||
        first->counts.rate_scale != second->counts.rate_scale)
        return COMPLAIN(error, "the counts differ: %llu and %llu triangles",
                        (unsigned long long)first->counts.used.triangles,
                        (unsigned long long)second->counts.used.triangles);
    const size_t tiles = first->counts.used.tiles;
    key_ids names = {0};
    for (size_t i = 0; i < tiles; i++) {
        const tile_grid grid = grid_of_tile(first, i);
        id_of_key(&names, name_of_tile(&grid));
    }
    bool ok = true;
    for (size_t i = 0; ok && i < tiles; i++) {
        const tile_grid grid = grid_of_tile(second, i);
        const uint32_t match = id_of_key(&names, name_of_tile(&grid));
        const tile_grid other = grid_of_tile(first, match < tiles ? match : 0);
        ok = (match < tiles && is_same_tile(&other, &grid, tolerance) &&
              has_same_attributes(first, &other, second, &grid, tolerance)) ||
             COMPLAIN(error, "the frames differ on face %u", grid.tile->face);
    }
    release_key_ids(&names);
    return ok;
}
