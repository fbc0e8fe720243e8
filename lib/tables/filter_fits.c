#include "filter_fits.h"

#define NO_BORDER 1e30f

/* What is known of one UV. Corners count from 1 here, so that 0 is none. */
typedef struct uv_state {
    float clearance;
    uint32_t nearest_seam; /* the corner that leaves along it */
    uint32_t first_corner; /* of those that have this UV */
    uint32_t is_queued;
} uv_state;

typedef struct island_map {
    const cage_topology *topology;
    const uv_channel *channel;
    const vec3 *uvs;
    uv_state *states;
    uint32_t *later_corners; /* by corner: the next with the same UV */
    uint32_t *queue;         /* of UVs; it wraps round */
    size_t taken, queued;
} island_map;

static vec3 uv_at(const island_map *self, uint32_t corner) {
    return self->uvs[self->channel->values[corner]];
}

static uv_state *state_at(const island_map *self, uint32_t corner) {
    return &self->states[self->channel->values[corner]];
}

static float distance_to_seam(const island_map *self, vec3 uv, uint32_t seam) {
    if (!seam)
        return NO_BORDER;
    const vec3 start = uv_at(self, seam - 1), offset = minus(uv, start),
               along = minus(uv_at(self, next_corner(self->topology, seam - 1)), start);
    const float share = clamped(dot(offset, along) / larger(dot(along, along), 1e-30f), 0, 1);
    return smaller(norm(add_scaled(offset, -share, along)), NO_BORDER);
}

static void offer_seam(island_map *self, uint32_t corner, uint32_t seam) {
    uv_state *state = state_at(self, corner);
    const float distance = distance_to_seam(self, uv_at(self, corner), seam);
    if (state->nearest_seam && !(distance < 0.99f * state->clearance))
        return;
    state->clearance = distance;
    state->nearest_seam = seam;
    if (!state->is_queued)
        self->queue[self->queued++ % self->channel->value_count] = self->channel->values[corner];
    state->is_queued = true;
}

/* Each UV passes its nearest seam on to its neighbours. */
static void spread_seams(island_map *self) {
    const cage_topology *topology = self->topology;
    for (uint32_t corner = 0; corner < topology->face_starts[topology->face_count]; corner++) {
        self->later_corners[corner] = state_at(self, corner)->first_corner;
        state_at(self, corner)->first_corner = corner + 1;
        if (ct_is_seam(topology, self->channel, corner)) {
            offer_seam(self, corner, corner + 1);
            offer_seam(self, next_corner(topology, corner), corner + 1);
        }
    }
    while (self->taken < self->queued) {
        uv_state *state = &self->states[self->queue[self->taken++ % self->channel->value_count]];
        state->is_queued = false;
        for (uint32_t at = state->first_corner; at; at = self->later_corners[at - 1]) {
            offer_seam(self, next_corner(topology, at - 1), state->nearest_seam);
            offer_seam(self, previous_corner(topology, at - 1), state->nearest_seam);
        }
    }
}

/* A UV, with its clearance for z. Both faces of an edge find the same for its places. */
static vec3 cleared(const island_map *self, vec3 uv, uint32_t first_corner, uint32_t corners) {
    float clearance = NO_BORDER;
    for (uint32_t i = 0, corner = first_corner; i < corners;
         i++, corner = next_corner(self->topology, corner)) {
        const bool has_edge = corners > 2 || i + 1 < corners;
        if (has_edge && ct_is_seam(self->topology, self->channel, corner))
            clearance = smaller(distance_to_seam(self, uv, corner + 1), clearance);
        clearance =
            smaller(distance_to_seam(self, uv, state_at(self, corner)->nearest_seam), clearance);
    }
    return make_vec3(uv.x, uv.y, clearance);
}

/* Of a corner, an edge or a whole face. */
static vec3 middle_of(const island_map *self, uint32_t first_corner, uint32_t corners) {
    vec3 mean = {0, 0, 0};
    for (uint32_t i = 0, corner = first_corner; i < corners;
         i++, corner = next_corner(self->topology, corner))
        mean = add_scaled(mean, 1 / (float)corners, uv_at(self, corner));
    return cleared(self, mean, first_corner, corners);
}

static vec3 halfway(vec3 a, vec3 b) {
    return times(0.5f, plus(a, b));
}

/* The patch at (i / 2, j / 2). A triangle's far side is continued in planes. */
static void sample_patch(const island_map *self, uint32_t origin, vec3 at[3][3]) {
    const cage_topology *topology = self->topology;
    const uint32_t face = topology->corners[origin].face, size = face_size(topology, face),
                   last = previous_corner(topology, origin);
    const bool is_whole = is_one_patch(topology, face);
    at[0][0] = middle_of(self, origin, 1);
    at[0][2 - is_whole] = middle_of(self, origin, 2);
    at[2 - is_whole][0] = middle_of(self, last, 2);
    at[2 - is_whole][2 - is_whole] = topology->flags & RULES_LOOP
                                         ? middle_of(self, origin + 1, 2)
                                         : middle_of(self, topology->face_starts[face], size);
    if (!is_whole) {
        at[0][1] = halfway(at[0][0], at[0][2]);
        at[2][1] = halfway(at[2][0], at[2][2]);
        for (int i = 0; i < 3; i++)
            at[1][i] = halfway(at[0][i], at[2][i]);
        return;
    }
    at[0][2] = middle_of(self, origin + 1, 1);
    at[2][0] = middle_of(self, last, 1);
    at[1][2] =
        size == 4 ? middle_of(self, origin + 1, 2) : minus(plus(at[0][2], at[1][1]), at[0][1]);
    at[2][1] =
        size == 4 ? middle_of(self, origin + 2, 2) : minus(plus(at[2][0], at[1][1]), at[1][0]);
    at[2][2] =
        size == 4 ? middle_of(self, origin + 2, 1) : minus(plus(at[1][2], at[2][1]), at[1][1]);
}

static filter_fit fit_of_samples(vec3 at[3][3]) {
    const vec3 du = minus(at[1][2], at[1][0]), dv = minus(at[2][1], at[0][1]);
    filter_fit fit = {{du.x, du.y}, {dv.x, dv.y}, {0}};
    for (int i = 0; i < 9; i++)
        fit.clearances[i] = at[i / 3][i % 3].z;
    return fit;
}

bool ct_fit_filters(const clustess_allocator *allocator, const cage_topology *topology,
                    const uv_channel *channel, const vec3 *uvs, const patch_list *origins,
                    filter_fit *fits) {
    if (!channel) {
        const float turned = topology->flags & CLUSTESS_CAGE_LEFT_HANDED ? 1.0f : 0.0f;
        for (size_t i = 0; i < origins->count; i++) {
            fits[i] = (filter_fit){{1 - turned, turned}, {turned, 1 - turned}, {0}};
            for (int k = 0; k < 9; k++)
                fits[i].clearances[k] = NO_BORDER;
        }
        return true;
    }
    island_map self = {
        .topology = topology,
        .channel = channel,
        .uvs = uvs,
        .states = ct_allocate(allocator, channel->value_count, sizeof(uv_state)),
        .later_corners =
            ct_allocate(allocator, topology->face_starts[topology->face_count], sizeof(uint32_t)),
        .queue = ct_allocate(allocator, channel->value_count, sizeof(uint32_t))};
    const bool has_room = self.states && self.later_corners && self.queue;
    if (has_room)
        spread_seams(&self);
    for (size_t i = 0; has_room && i < origins->count; i++) {
        vec3 samples[3][3];
        sample_patch(&self, origins->items[i].corner, samples);
        fits[i] = fit_of_samples(samples);
    }
    ct_release(allocator, self.states);
    ct_release(allocator, self.later_corners);
    ct_release(allocator, self.queue);
    return has_room;
}
