/* Walks round every tile, and hashes each segment with the places and the bits of its ends. Inside
 * a patch the segments must cancel, and on a line all patches must have the same ones. */
#include "checks.h"
#include "io/key_ids.h"
#include "io/triangle_mesh.h"

#include <stdlib.h>

/* The segments that start in each half of a cage edge, or of a spoke from the middle of one to the
 * centre of a face that is not a quad. 0 stands for none. */
typedef struct line {
    uint64_t halves[2];
} line;

typedef struct survey {
    diced_cage diced;
    uint64_t *corners; /* by cage vertex */
    line *edges, *spokes;
    bool *patch_is_seen; /* by its first corner, as are the spokes */
    clustess_error *error;
} survey;

/* A patch's side covers one of the `parts` of a line. */
typedef struct side_route {
    line *shared; /* NULL for an edge whose ends are one vertex */
    uint32_t part, parts;
    bool is_backwards;
    uint64_t *start; /* the cage vertex there, or NULL */
    line own;
    double length;
} side_route;

/* The sides are counter-clockwise in the face's own (u, v). */
typedef struct patch_survey {
    side_route routes[4];
    uint64_t inner;
} patch_survey;

typedef struct border_vertex {
    clustess_sample at; /* in the face's (u, v) */
    uint64_t place, bits;
    uint32_t sides; /* a bit for each that it is on */
} border_vertex;

static uint64_t mixed(uint64_t first, uint64_t second) {
    uint64_t hash = (first ^ first >> 29) * 0x9e3779b97f4a7c15u + second;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 32;
}

/* Equal fractions round alike, and no two of a grid's are near enough to. */
static uint64_t bits_of_fraction(uint32_t top, uint32_t bottom) {
    const double value = (double)top / bottom;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t size_of_face(const survey *self, uint32_t face) {
    return (uint32_t)self->diced.cage->face_sizes.items[face];
}

static bool is_one_patch(const survey *self, uint32_t face) {
    return size_of_face(self, face) == (has_triangle_patches(self->diced.cage) ? 3 : 4);
}

static const face_side *side_of_face(const survey *self, uint32_t face, uint32_t corner) {
    return sides_of_face(self->diced.reference, face) + corner % size_of_face(self, face);
}

static size_t number_of_side(const survey *self, uint32_t face, uint32_t corner) {
    return (size_t)(side_of_face(self, face, corner) - sides_of_face(self->diced.reference, 0));
}

static uint32_t count_sides(const clustess_tile *tile) {
    return tile->flags & CLUSTESS_TILE_LOOP ? 3 : 4;
}

static side_route route_along_edge(const survey *self, const face_side *side, uint32_t part,
                                   uint32_t parts) {
    const bool is_point = side->from == side->to;
    return (side_route){.shared = is_point ? NULL : &self->edges[side->edge],
                        .part = part,
                        .parts = parts,
                        .is_backwards = side->from > side->to,
                        .start = part && !is_point ? NULL : &self->corners[side->from]};
}

static patch_survey find_routes(const survey *self, const clustess_tile *tile) {
    const uint32_t face = tile->face, size = size_of_face(self, face),
                   before = tile->subface + size - 1;
    if (!is_one_patch(self, face))
        return (patch_survey){
            .routes = {
                route_along_edge(self, side_of_face(self, face, tile->subface), 0, 2),
                {.shared = &self->spokes[number_of_side(self, face, tile->subface)], .parts = 1},
                {.shared = &self->spokes[number_of_side(self, face, before)],
                 .parts = 1,
                 .is_backwards = true},
                route_along_edge(self, side_of_face(self, face, before), 1, 2)}};
    patch_survey patch = {0};
    for (uint32_t side = 0; side < size; side++)
        patch.routes[side] = route_along_edge(self, side_of_face(self, face, side), 0, 1);
    return patch;
}

static border_vertex read_vertex(const tile_grid *grid, uint32_t x, uint32_t y) {
    const clustess_sample own = grid_sample(grid, x, y),
                          at = grid->tile->flags & CLUSTESS_TILE_TRANSPOSED
                                   ? (clustess_sample){own.v, own.v_steps, own.u, own.u_steps}
                                   : own;
    const point position = grid_point(grid, x, y);
    uint32_t words[3];
    memcpy(words, &position, sizeof words);
    const bool is_on_slant = (uint64_t)at.u * at.v_steps + (uint64_t)at.v * at.u_steps ==
                             (uint64_t)at.u_steps * at.v_steps;
    const int sides = grid->tile->flags & CLUSTESS_TILE_LOOP
                          ? (at.v == 0) | is_on_slant << 1 | (at.u == 0) << 2
                          : (at.v == 0) | (at.u == at.u_steps) << 1 | (at.v == at.v_steps) << 2 |
                                (at.u == 0) << 3;
    return (border_vertex){
        at, mixed(bits_of_fraction(at.u, at.u_steps), bits_of_fraction(at.v, at.v_steps)),
        mixed(words[0] | (uint64_t)words[1] << 32, words[2]) | 1, (uint32_t)sides};
}

static bool agree(uint64_t *known, uint64_t value) {
    *known = *known ? *known : value;
    return *known == value;
}

static bool add_outer_segment(side_route *route, uint32_t side, uint32_t sides,
                              const border_vertex ends[2]) {
    const bool is_along_v = side % 2 || side + 1 == sides;
    double on_line[2];
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        const clustess_sample at = ends[i].at;
        const uint32_t steps = is_along_v ? at.v_steps : at.u_steps,
                       rising = is_along_v ? at.v : at.u,
                       along = side < 2 ? rising : steps - rising, all = steps * route->parts,
                       forwards = along + route->part * steps,
                       step = route->is_backwards ? all - forwards : forwards;
        if (route->start && (!along || !route->shared) && !agree(route->start, ends[i].bits))
            return false;
        on_line[i] = (double)step / all;
        hashes[i] = mixed(bits_of_fraction(step, all), ends[i].bits);
    }
    /* Snapping can lay a line between two tiles on a side, where it must cancel too. */
    const bool falls = on_line[1] < on_line[0];
    const uint64_t hash = mixed(hashes[falls], hashes[!falls]);
    route->own.halves[on_line[falls] >= 0.5] += falls ? -hash : hash;
    route->length += on_line[1] - on_line[0];
    return true;
}

static bool add_segment(patch_survey *patch, const clustess_tile *tile,
                        const border_vertex ends[2]) {
    if (ends[0].place == ends[1].place)
        return ends[0].bits == ends[1].bits;
    const uint32_t common = ends[0].sides & ends[1].sides;
    if (common) {
        const uint32_t side = (uint32_t)__builtin_ctz(common);
        return add_outer_segment(&patch->routes[side], side, count_sides(tile), ends);
    }
    const uint64_t from = ends[0].place + ends[0].bits, to = ends[1].place + ends[1].bits;
    patch->inner += mixed(from, to) - mixed(to, from);
    return true;
}

static bool survey_tile(const survey *self, patch_survey *patch, const tile_grid *grid) {
    const clustess_tile *tile = grid->tile;
    if (grid->cluster->material !=
        (self->diced.cage->materials.count ? self->diced.cage->materials.items[tile->face] : 0))
        return COMPLAIN(self->error, "face %u is in a cluster of another material", tile->face);
    /* With fewer steps than segments, a side would skip some of its edge's samples. */
    for (uint32_t side = 0; side < count_sides(tile); side++)
        if (!(tile->rates[side] || tile->flags & CLUSTESS_TILE_CELL) ||
            tile->rates[side] > (side % 2 ? tile->grid_height : tile->grid_width))
            return COMPLAIN(self->error, "face %u has a grid that cannot meet its edges",
                            tile->face);
    const uint32_t rows = grid->height ? grid->height : grid->width;
    border_vertex ends[2] = {read_vertex(grid, 0, 0)};
    uint32_t x = 0, y = 0;
    do {
        if (y == 0 && x < grid->width)
            x++;
        else if (x == grid->width && y < rows)
            y++;
        else if (!grid->height)
            y = --x;
        else if (x)
            x--;
        else
            y--;
        ends[1] = read_vertex(grid, x, y);
        const clustess_sample at = ends[1].at;
        if (!add_segment(patch, tile, ends))
            return COMPLAIN(self->error, "face %u.%u cracks at (%u/%u, %u/%u)", tile->face,
                            tile->subface, at.u, at.u_steps, at.v, at.v_steps);
        ends[0] = ends[1];
    } while (x || y);
    return true;
}

/* Tiles whose inner segments cancel, and whose others go once round the patch, cover it. */
static bool finish_patch(const survey *self, const patch_survey *patch, const clustess_tile *tile) {
    if (patch->inner)
        return COMPLAIN(self->error, "face %u cracks between its tiles", tile->face);
    for (uint32_t side = 0; side < count_sides(tile); side++) {
        const side_route *route = &patch->routes[side];
        if (fabs(fabs(route->length) * route->parts - 1) > 1e-9)
            return COMPLAIN(self->error, "the tiles of face %u do not cover it", tile->face);
        for (uint32_t half = 0; route->shared && half < 2; half++) {
            const uint64_t sum = route->own.halves[half];
            if (sum && !agree(&route->shared->halves[half], route->length < 0 ? -sum : sum))
                return COMPLAIN(self->error,
                                "face %u.%u has other segments on side %u than its neighbour",
                                tile->face, tile->subface, side);
        }
    }
    return true;
}

/* A patch's tiles follow each other. Moves `index` past them. */
static bool survey_patch(const survey *self, uint32_t *index, uint32_t end) {
    const clustess_tile *tiles = self->diced.frame->tiles, *first = &tiles[*index];
    if (first->face >= self->diced.cage->face_sizes.count ||
        !face_has_surface(self->diced.reference, first->face))
        return COMPLAIN(self->error, "face %u has a tile, but no surface", first->face);
    bool *is_seen = &self->patch_is_seen[number_of_side(self, first->face, first->subface)];
    if (*is_seen)
        return COMPLAIN(self->error, "face %u is covered twice", first->face);
    *is_seen = true;
    patch_survey patch = find_routes(self, first);
    for (; *index < end && tiles[*index].patch == first->patch &&
           memcmp(&tiles[*index], first, offsetof(clustess_tile, x)) == 0;
         ++*index) {
        const tile_grid grid = grid_of_tile(self->diced.frame, *index);
        if (!survey_tile(self, &patch, &grid))
            return false;
    }
    return finish_patch(self, &patch, first);
}

static bool check_nothing_is_missing(const survey *self) {
    for (uint32_t face = 0; face < self->diced.cage->face_sizes.count; face++)
        for (uint32_t i = 0; i < size_of_face(self, face); i++)
            if (self->patch_is_seen[number_of_side(self, face, i)] !=
                (face_has_surface(self->diced.reference, face) &&
                 (!is_one_patch(self, face) || i == 0)))
                return COMPLAIN(self->error, "face %u lacks a patch", face);
    return true;
}

bool check_watertight(diced_cage diced, clustess_error *error) {
    const size_t sides = diced.cage->face_vertices.count;
    const survey self = {.diced = diced,
                         .corners = allocate_zeroed(diced.cage->points.count, sizeof(uint64_t)),
                         .edges = allocate_zeroed(sides, sizeof(line)),
                         .spokes = allocate_zeroed(sides, sizeof(line)),
                         .patch_is_seen = allocate_zeroed(sides, sizeof(bool)),
                         .error = error};
    const clustess_range *range = &diced.frame->ranges[diced.tessellation];
    const uint32_t end = range->first_tile + range->tile_count;
    bool ok = true;
    for (uint32_t index = range->first_tile; ok && index < end;)
        ok = survey_patch(&self, &index, end);
    ok = ok && check_nothing_is_missing(&self);
    free(self.corners);
    free(self.edges);
    free(self.spokes);
    free(self.patch_is_seen);
    return ok;
}

size_t count_open_edges(const host_frame *frame) {
    triangle_mesh mesh = {.welds = true};
    add_frame(&mesh, &(host_frame){.counts = frame->counts,
                                   .vertices = frame->vertices,
                                   .clusters = frame->clusters});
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
