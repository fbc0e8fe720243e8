/* Files each vertex on a patch's border under its place on the cage, where all copies must agree.
 */
#include "checks.h"
#include "io/key_ids.h"
#include "io/triangle_mesh.h"

#include <stdlib.h>

typedef struct place {
    point at;
    bool is_set;
} place;

/* A cage edge, or a spoke from the middle of one to the centre of a face that is not a quad. */
typedef struct line {
    uint32_t rate, first_place;
} line;

typedef struct survey {
    diced_cage diced;
    LIST(place) places; /* the cage's vertices, its faces' centres, then the lines' samples */
    line *edges, *spokes;
    bool *patch_is_seen; /* by its first corner, as are the spokes */
    clustess_error *error;
} survey;

/* Where sample 0 of a patch's side lies along a line, and which way the others go. */
typedef struct side_route {
    const line *along;
    uint32_t start, start_place, end_place;
    bool is_backwards;
} side_route;

static uint32_t size_of_face(const survey *self, uint32_t face) {
    return (uint32_t)self->diced.cage->face_sizes.items[face];
}

static bool is_one_patch(const survey *self, uint32_t face) {
    return size_of_face(self, face) == (self->diced.cage->scheme == CLUSTESS_SCHEME_LOOP ? 3 : 4);
}

static const face_side *side_of_face(const survey *self, uint32_t face, uint32_t corner) {
    return sides_of_face(self->diced.reference, face) + corner % size_of_face(self, face);
}

static size_t number_of_side(const survey *self, const face_side *side) {
    return (size_t)(side - sides_of_face(self->diced.reference, 0));
}

static uint32_t count_sides(const clustess_tile *tile) {
    return tile->flags & CLUSTESS_TILE_LOOP ? 3 : 4;
}

static bool agree_on_rate(survey *self, line *shared, uint32_t rate, uint32_t face) {
    if (!shared->rate) {
        *shared = (line){rate, (uint32_t)self->places.count};
        for (uint32_t i = 0; i <= rate; i++)
            APPEND(self->places, (place){{0, 0, 0}, false});
    }
    return shared->rate == rate ||
           COMPLAIN(self->error, "face %u has %u segments where its neighbour has %u", face, rate,
                    shared->rate);
}

static uint32_t place_on(const side_route *route, uint32_t sample) {
    const uint32_t along = route->is_backwards ? route->start - sample : route->start + sample;
    if (along == 0 || route->start_place == route->end_place)
        return route->start_place;
    return along == route->along->rate ? route->end_place : route->along->first_place + along;
}

static bool route_along_edge(survey *self, uint32_t face, uint32_t corner, uint32_t rate,
                             uint32_t start, side_route *route) {
    static const line no_length = {0, 0};
    const face_side *side = side_of_face(self, face, corner);
    const bool is_backwards = side->from > side->to;
    *route = (side_route){side->from == side->to ? &no_length : &self->edges[side->edge],
                          is_backwards ? rate - start : start, is_backwards ? side->to : side->from,
                          is_backwards ? side->from : side->to, is_backwards};
    return side->from == side->to || agree_on_rate(self, &self->edges[side->edge], rate, face);
}

/* The routes of a patch's sides, counter-clockwise in the face's own (u, v). */
static bool find_routes(survey *self, const clustess_tile *tile, const uint32_t rates[4],
                        side_route routes[4]) {
    const uint32_t face = tile->face, size = size_of_face(self, face);
    bool ok = true;
    for (uint32_t side = 0; ok && is_one_patch(self, face) && side < size; side++)
        ok = route_along_edge(self, face, side, rates[side], 0, &routes[side]);
    if (is_one_patch(self, face))
        return ok;
    const uint32_t before = tile->subface + size - 1,
                   centre = (uint32_t)self->diced.cage->points.count + face;
    line *leading = &self->spokes[number_of_side(self, side_of_face(self, face, tile->subface))];
    line *trailing = &self->spokes[number_of_side(self, side_of_face(self, face, before))];
    if (!route_along_edge(self, face, tile->subface, 2 * rates[0], 0, &routes[0]) ||
        !route_along_edge(self, face, before, 2 * rates[3], rates[3], &routes[3]))
        return false;
    routes[1] = (side_route){leading, 0, place_on(&routes[0], rates[0]), centre, false};
    routes[2] = (side_route){trailing, rates[2], place_on(&routes[3], 0), centre, true};
    return agree_on_rate(self, leading, rates[1], face) &&
           agree_on_rate(self, trailing, rates[2], face);
}

/* `side` is the grid's. */
static bool file_vertex(survey *self, const tile_grid *grid, const side_route routes[4],
                        uint32_t side, uint32_t x, uint32_t y) {
    const clustess_sample at = grid_sample(grid, x, y);
    const bool is_transposed = grid->tile->flags & CLUSTESS_TILE_TRANSPOSED;
    const uint32_t sides = count_sides(grid->tile),
                   sample = side % 2 || (sides == 3 && side == 2) ? at.v : at.u;
    const uint32_t index =
        place_on(&routes[is_transposed ? sides - 1 - side : side],
                 (side < 2) != is_transposed ? sample : grid->tile->rates[side] - sample);
    place *known = &self->places.items[index];
    if (!known->is_set)
        *known = (place){grid_point(grid, x, y), true};
    return same_bits(known->at, grid_point(grid, x, y)) ||
           COMPLAIN(self->error, "face %u.%u cracks at (%u/%u, %u/%u)", grid->tile->face,
                    grid->tile->subface, at.u, at.u_steps, at.v, at.v_steps);
}

/* `before` is the tile to the left, or below, or NULL at the patch's border. */
static bool check_sides(survey *self, const tile_grid *grid, const tile_grid *before,
                        bool is_across, const side_route routes[4]) {
    const clustess_tile *tile = grid->tile;
    const uint32_t length = is_across ? grid->height : grid->width;
    const bool is_last = is_across ? tile->x + grid->width == tile->grid_width
                                   : tile->y + grid->height == tile->grid_height;
    if (before && (is_across ? before->height != length || before->tile->y != tile->y
                             : before->width != length || before->tile->x != tile->x))
        return COMPLAIN(self->error, "the tiles of face %u do not line up", tile->face);
    for (uint32_t i = 0; i <= length; i++) {
        const uint32_t x = is_across ? 0 : i, y = is_across ? i : 0;
        if (before &&
            !same_bits(grid_point(grid, x, y), grid_point(before, is_across ? before->width : i,
                                                          is_across ? i : before->height)))
            return COMPLAIN(self->error, "face %u cracks between its tiles", tile->face);
        if ((!before && !file_vertex(self, grid, routes, is_across ? 3 : 0, x, y)) ||
            (is_last && !file_vertex(self, grid, routes, is_across ? 1 : 2,
                                     is_across ? grid->width : i, is_across ? i : grid->height)))
            return false;
    }
    return true;
}

static bool start_patch(survey *self, const tile_grid *grid, side_route routes[4]) {
    const clustess_tile *tile = grid->tile;
    const host_cage *cage = self->diced.cage;
    if (tile->face >= cage->face_sizes.count ||
        !face_has_surface(self->diced.reference, tile->face))
        return COMPLAIN(self->error, "face %u has a tile, but no surface", tile->face);
    if (grid->cluster->material != (cage->materials.count ? cage->materials.items[tile->face] : 0))
        return COMPLAIN(self->error, "face %u is in a cluster of another material", tile->face);
    bool *is_seen =
        &self->patch_is_seen[number_of_side(self, side_of_face(self, tile->face, tile->subface))];
    if (*is_seen)
        return COMPLAIN(self->error, "face %u is covered twice", tile->face);
    *is_seen = true;
    uint32_t rates[4] = {0};
    for (uint32_t side = 0; side < count_sides(tile); side++) {
        /* With fewer steps than segments, a side would skip some of its edge's samples. */
        if (!tile->rates[side] ||
            tile->rates[side] > (side % 2 ? tile->grid_height : tile->grid_width))
            return COMPLAIN(self->error, "face %u has a grid that cannot meet its edges",
                            tile->face);
        rates[tile->flags & CLUSTESS_TILE_TRANSPOSED ? count_sides(tile) - 1 - side : side] =
            tile->rates[side];
    }
    return find_routes(self, tile, rates, routes);
}

static bool is_of_patch(const clustess_tile *tile, const clustess_tile *first) {
    const size_t from = offsetof(clustess_tile, grid_width);
    return memcmp(tile, first, offsetof(clustess_tile, x)) == 0 &&
           memcmp((const char *)tile + from, (const char *)first + from,
                  offsetof(clustess_tile, cluster) - from) == 0;
}

static bool survey_loop_tile(survey *self, const tile_grid *grid, const side_route routes[4],
                             place *inner) {
    const uint32_t size = grid->tile->grid_width;
    FOR_EACH_VERTEX (at, grid) {
        const uint32_t x = grid->tile->x + at.x, y = grid->tile->y + at.y;
        if (x > size || y > x)
            return COMPLAIN(self->error, "a tile leaves face %u", grid->tile->face);
        place *known = &inner[clustess_tile_vertex(size, 0, x, y)];
        if (known->is_set && !same_bits(known->at, grid_point(grid, at.x, at.y)))
            return COMPLAIN(self->error, "face %u cracks between its tiles", grid->tile->face);
        *known = (place){grid_point(grid, at.x, at.y), true};
        if ((y == 0 || x == size || x == y) && !file_vertex(self, grid, routes,
                                                            y == 0      ? 0
                                                            : x == size ? 1
                                                                        : 2,
                                                            at.x, at.y))
            return false;
    }
    return true;
}

/* Tiles that have all of a triangle's vertices, and just its number of triangles, cover it. */
static bool survey_loop_patch(survey *self, uint32_t *index, uint32_t end,
                              const side_route routes[4]) {
    const clustess_tile *tiles = self->diced.frame->tiles, *first = &tiles[*index];
    const uint32_t vertices = clustess_tile_vertices(first->grid_width, 0);
    place *inner = allocate_zeroed(vertices, sizeof *inner);
    uint32_t triangles = 0, found = 0;
    bool ok = true;
    for (; ok && *index < end && is_of_patch(&tiles[*index], first); ++*index) {
        const tile_grid grid = grid_of_tile(self->diced.frame, *index);
        triangles += clustess_tile_triangles(grid.width, grid.height);
        ok = survey_loop_tile(self, &grid, routes, inner);
    }
    for (uint32_t i = 0; i < vertices; i++)
        found += inner[i].is_set;
    free(inner);
    return ok &&
           ((found == vertices && triangles == clustess_tile_triangles(first->grid_width, 0)) ||
            COMPLAIN(self->error, "the tiles of face %u do not cover it", first->face));
}

/* A patch's tiles follow each other, row after row. Moves `index` past them. */
static bool survey_patch(survey *self, uint32_t *index, uint32_t end) {
    const host_frame *frame = self->diced.frame;
    const uint32_t first_index = *index;
    const tile_grid first = grid_of_tile(frame, first_index);
    side_route routes[4];
    if (!start_patch(self, &first, routes))
        return false;
    if (first.tile->flags & CLUSTESS_TILE_LOOP)
        return survey_loop_patch(self, index, end, routes);
    tile_grid left = first;
    for (uint32_t x = 0, y = 0, columns = 0; y != first.tile->grid_height; ++*index) {
        const tile_grid grid = grid_of_tile(frame, *index < end ? *index : first_index);
        if (*index == end || !is_of_patch(grid.tile, first.tile) || grid.tile->x != x ||
            grid.tile->y != y)
            return COMPLAIN(self->error, "face %u lacks its tile at (%u, %u)", first.tile->face, x,
                            y);
        const tile_grid below = grid_of_tile(frame, y ? *index - columns : first_index);
        if (!check_sides(self, &grid, x ? &left : NULL, true, routes) ||
            !check_sides(self, &grid, y ? &below : NULL, false, routes))
            return false;
        left = grid;
        columns += y == 0;
        x = x + grid.width == first.tile->grid_width ? 0 : x + grid.width;
        y += x ? 0 : grid.height;
    }
    return true;
}

static bool check_nothing_is_missing(const survey *self) {
    for (uint32_t face = 0; face < self->diced.cage->face_sizes.count; face++) {
        const uint32_t size = size_of_face(self, face);
        for (uint32_t i = 0; i < size; i++)
            if (self->patch_is_seen[number_of_side(self, side_of_face(self, face, i))] !=
                (face_has_surface(self->diced.reference, face) &&
                 (!is_one_patch(self, face) || i == 0)))
                return COMPLAIN(self->error, "face %u lacks a patch", face);
    }
    return true;
}

bool check_watertight(diced_cage diced, clustess_error *error) {
    const size_t sides = diced.cage->face_vertices.count;
    survey self = {.diced = diced,
                   .edges = allocate_zeroed(sides, sizeof(line)),
                   .spokes = allocate_zeroed(sides, sizeof(line)),
                   .patch_is_seen = allocate_zeroed(sides, sizeof(bool)),
                   .error = error};
    do
        APPEND(self.places, (place){{0, 0, 0}, false});
    while (self.places.count < diced.cage->points.count + diced.cage->face_sizes.count);
    const clustess_range *range = &diced.frame->ranges[diced.tessellation];
    const uint32_t end = range->first_tile + range->tile_count;
    bool ok = true;
    for (uint32_t index = range->first_tile; ok && index < end;)
        ok = survey_patch(&self, &index, end);
    ok = ok && check_nothing_is_missing(&self);
    free(self.places.items);
    free(self.edges);
    free(self.spokes);
    free(self.patch_is_seen);
    return ok;
}

size_t count_open_edges(const host_frame *frame) {
    triangle_mesh mesh = mesh_of_frame(frame, true);
    key_ids edges = {0};
    int32_t *balances = allocate_zeroed(3 * mesh.triangles.count, sizeof *balances);
    for (size_t i = 0; i < 3 * mesh.triangles.count; i++) {
        const uint32_t *corners = mesh.triangles.items[i / 3].corners;
        const uint32_t from = corners[i % 3], to = corners[(i + 1) % 3];
        const id_key key = {{from < to ? from : to, from < to ? to : from, 0, 0}};
        balances[id_of_key(&edges, key)] += from < to ? 1 : -1;
    }
    size_t open = 0;
    for (size_t i = 0; i < edges.keys.count; i++)
        open += (size_t)abs(balances[i]);
    free(balances);
    release_key_ids(&edges);
    release_triangle_mesh(&mesh);
    return open;
}
