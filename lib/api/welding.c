#include "welding.h"

#include "tables/seams.h"

enum {
    INSIDE = 4,                            /* in place of a side */
    ALL_CHANNELS = MAX_WELDED_CHANNELS + 1 /* in place of a channel */
};

/* A fraction of the way along a patch's side. A corner starts its side. */
typedef struct side_place {
    uint32_t side, step, steps;
} side_place;

static side_place find_side(clustess_sample at, bool is_loop) {
    if (at.v == 0 && at.u < at.u_steps)
        return (side_place){0, at.u, at.u_steps};
    if ((is_loop ? at.u + at.v : at.u) == at.u_steps && at.v < at.v_steps)
        return (side_place){1, at.v, at.v_steps};
    if (!is_loop && at.v == at.v_steps && at.u > 0)
        return (side_place){2, at.u_steps - at.u, at.u_steps};
    return (side_place){at.u > 0 ? INSIDE : is_loop ? 2 : 3, at.v_steps - at.v, at.v_steps};
}

static uint32_t link_at(const patch_links *links, side_place place) {
    return (place.step ? links->sides : links->corners)[place.side];
}

static uint32_t owning_side(uint32_t link) {
    return link & ~(uint32_t)(LINK_REVERSED | LINK_FROM_MIDDLE | LINK_SAME_BITS);
}

/* Division rounds equal fractions alike, and a double tells any two samples apart. */
typedef struct vertex_key {
    double u, v;
    uint32_t owner, channel;
    uint64_t islands[MAX_WELDED_CHANNELS];
} vertex_key;

static vertex_key key_on_side(const welding *self, uint32_t patch, side_place place) {
    const uint32_t link = link_at(&self->channels->links[patch], place),
                   step =
                       place.step && (link & LINK_REVERSED) ? place.steps - place.step : place.step;
    const bool is_half = self->patches[patch].flags &
                         ~self->patches[link >> LINK_PATCH_SHIFT].flags & CLUSTESS_TILE_SUBFACE;
    const double steps = is_half ? 2.0 * place.steps : place.steps;
    return (vertex_key){.u = (step + (link & LINK_FROM_MIDDLE ? steps / 2 : 0)) / steps,
                        .v = -1,
                        .owner = owning_side(link)};
}

/* The indices at the ends of the cage's edge, in an order that both its faces agree on. */
static uint64_t uv_island(const index_quad *corners, uint32_t patch_flags, side_place place) {
    const bool is_subface = patch_flags & CLUSTESS_TILE_SUBFACE;
    const uint32_t side = is_subface && place.side == 1 && !place.step ? 0 : place.side,
                   next = (side + 1) % (patch_flags & CLUSTESS_TILE_LOOP ? 3 : 4);
    if (is_subface && (side == 1 || side == 2))
        return 0;
    const uint64_t start = corners->at[side] & ~UV_RUNS_BACKWARDS,
                   end = corners->at[next] & ~UV_RUNS_BACKWARDS;
    if (!place.step && (!is_subface || place.side == 0))
        return start;
    return corners->at[side] & UV_RUNS_BACKWARDS ? end << 32 | start : start << 32 | end;
}

/* Equal for the copies of one point that no seam of the channel parts. */
static uint64_t island_of(const welding *self, const welded_channel *channel, uint32_t patch,
                          side_place place) {
    return channel->links ? owning_side(link_at(&channel->links[patch], place))
           : channel->uv_corners
               ? uv_island(&channel->uv_corners[patch], self->patches[patch].flags, place)
               : patch << LINK_PATCH_SHIFT | place.side;
}

static bool find_or_add(welding *self, const vertex_key *key, uint32_t island_count,
                        uint32_t *value) {
    const size_t bytes = offsetof(vertex_key, islands) + island_count * sizeof *key->islands;
    return ct_key_map_find_or_add(self->allocator, &self->on_tile_borders, key, bytes, value);
}

/* With a key, each channel takes its value from the first copy on the same side of its own seams.
 */
static bool add_vertex(welding *self, const vertex_key *key, uint32_t vertex) {
    for (uint32_t i = 0; i < self->channel_count; i++) {
        uint32_t source = vertex;
        if (key &&
            !find_or_add(self, &(vertex_key){key->u, key->v, key->owner, i, {key->islands[i]}}, 1,
                         &source))
            return false;
        if (!ARRAY_PUSH(self->allocator, self->channels[i].sources, source))
            return false;
    }
    return true;
}

bool ct_weld_vertex(welding *self, const clustess_cluster *cluster, const clustess_tile *tile,
                    uint32_t x, uint32_t y, uint32_t vertex) {
    const uint32_t fresh = (uint32_t)self->channels->sources.count;
    self->welded[vertex] = fresh;
    if (x > 0 && y > 0 && x < cluster->tile_width &&
        y < (cluster->tile_height ? cluster->tile_height : x))
        return add_vertex(self, NULL, vertex);

    const clustess_sample at = clustess_tile_sample(cluster, tile, x, y);
    const side_place place = find_side(at, tile->flags & CLUSTESS_TILE_LOOP);
    const bool may_be_split = place.side != INSIDE && self->channel_count > 1;
    vertex_key key = place.side == INSIDE ? (vertex_key){.u = (double)at.u / at.u_steps,
                                                         .v = (double)at.v / at.v_steps,
                                                         .owner = tile->patch}
                                          : key_on_side(self, tile->patch, place);
    key.channel = ALL_CHANNELS;
    const uint32_t island_count = may_be_split ? self->channel_count : 0;
    for (uint32_t i = 0; i < island_count; i++)
        key.islands[i] = island_of(self, &self->channels[i], tile->patch, place);
    return find_or_add(self, &key, island_count, &self->welded[vertex]) &&
           (self->welded[vertex] != fresh || add_vertex(self, may_be_split ? &key : NULL, vertex));
}

void ct_release_welding(welding *self) {
    for (uint32_t i = 0; i < self->channel_count; i++)
        ct_release(self->allocator, self->channels[i].sources.items);
    ct_key_map_release(self->allocator, &self->on_tile_borders);
}
