/* Makes all the rings of one fan. The lanes of a team share its spokes. */
#ifndef CLUSTESS_SUBDIVIDE_FAN_H
#define CLUSTESS_SUBDIVIDE_FAN_H

#include "kernel/core/rings.h"
#include "kernel/core/team.h"

enum {
    SUM_PARTS = BY_PROCESSOR(1, LANES_PER_FAN)
};

/* A CPU keeps a part for each of a GPU's lanes, so that both add in the same order. */
typedef struct spoke_sum {
    vec3 parts[SUM_PARTS];
} spoke_sum;

SHARED void add_to_sum(spoke_sum *sum, uint32_t index, spoke_rule rule, vec3 end, vec3 face) {
    vec3 *part = &sum->parts[index % SUM_PARTS];
    *part = add_scaled(add_scaled(*part, rule.end, end), rule.face, face);
}

SHARED vec3 total_of(spoke_sum sum, thread_team team) {
    CLUSTESS_UNROLL
    for (uint32_t distance = 1; distance < LANES_PER_FAN; distance *= 2) {
#ifdef __CUDA_ARCH__
        const vec3 own = sum.parts[0];
        const uint32_t lanes = lanes_of_team(team);
        sum.parts[0] = plus(own, make_vec3(__shfl_xor_sync(lanes, own.x, (int)distance),
                                           __shfl_xor_sync(lanes, own.y, (int)distance),
                                           __shfl_xor_sync(lanes, own.z, (int)distance)));
#else
        (void)team;
        for (uint32_t i = 0; i < SUM_PARTS; i += 2 * distance)
            sum.parts[i] = plus(sum.parts[i], sum.parts[i + distance]);
#endif
    }
    return sum.parts[0];
}

/* One fan in one pose, or in one UV set. */
typedef struct posed_fan {
    fan_record fan;
    const spoke_rule *rules;
    const uint32_t *sources;
    const char *values;
    uint32_t stride;
    vec3 *points;      /* of all fans */
    bool has_tangents; /* if not, they are left unset */
} posed_fan;

SHARED vec3 control_of_fan(const posed_fan *self, uint32_t index) {
    return *(const vec3 *)(self->values + (size_t)index * self->stride);
}

/* What a step reads, relative to `centre`: a ring, or with none the cage itself. */
typedef struct ring_view {
    const vec3 *ring;
    vec3 centre;
} ring_view;

SHARED vec3 end_of_spoke(const posed_fan *self, const ring_view *from, uint32_t index) {
    return minus(from->ring
                     ? from->ring[1 + index]
                     : control_of_fan(self, self->sources[self->fan.first_source + 3 * index]),
                 from->centre);
}

SHARED vec3 corner_of_face(const posed_fan *self, const ring_view *from, uint32_t face) {
    return face < self->fan.faces ? minus(from->ring[1 + self->fan.spokes + face], from->centre)
                                  : make_vec3(0, 0, 0);
}

SHARED vec3 centre_of_cage_face(const posed_fan *self, const ring_view *from, uint32_t face) {
    vec3 sum = {0, 0, 0};
    if (face >= self->fan.faces)
        return sum;
    const uint32_t *source = self->sources + (self->fan.first_source + 3 * face),
                   *vertices = self->sources + source[1], size = source[2];
    for (uint32_t i = 0; i < size; i++)
        sum = plus(sum, minus(control_of_fan(self, vertices[i]), from->centre));
    return times(fraction_of(1, size), sum);
}

/* `first` and `second` are the ends of its spokes. */
SHARED vec3 centre_of_face(const posed_fan *self, const ring_view *from, uint32_t face, vec3 first,
                           vec3 second) {
    return from->ring ? times(0.25f, plus(plus(first, second), corner_of_face(self, from, face)))
                      : centre_of_cage_face(self, from, face);
}

/* Where an open fan has nothing on one side of a spoke, what is read there has no weight. */
SHARED vec3 step_ring(const posed_fan *self, const ring_view *from, const spoke_rule *rules,
                      vec3 *to, thread_team team) {
    const uint32_t spokes = self->fan.spokes;
    spoke_sum sum = {{{0, 0, 0}}};
    for (uint32_t i = team.lane; i < spokes; i += team.lanes) {
        const uint32_t before = (i ? i : spokes) - 1, after = i + 1 < spokes ? i + 1 : 0;
        const spoke_rule rule = rules[i];
        const vec3 end = end_of_spoke(self, from, i);
        vec3 sides[2] = {end_of_spoke(self, from, before), end_of_spoke(self, from, after)};
        if (self->fan.faces) {
            sides[0] = centre_of_face(self, from, before, sides[0], end);
            sides[1] = centre_of_face(self, from, i, sides[1], end);
        }
        to[1 + i] = add_scaled(times(0.5f - rule.sides, end), rule.sides, plus(sides[0], sides[1]));
        if (i < self->fan.faces)
            to[1 + spokes + i] = sides[1];
        add_to_sum(&sum, i, rule, end, sides[1]);
    }
    const vec3 centre = total_of(sum, team);
    if (team.lane == 0)
        to[0] = centre;
    sync_team(team);
    return centre;
}

SHARED vec3 gather_first_ring(const posed_fan *self, vec3 anchor, vec3 *to, thread_team team) {
    const uint32_t *source = self->sources + self->fan.first_source;
    for (size_t i = team.lane; i < points_of_ring(&self->fan); i += team.lanes)
        to[i] = plus(minus(control_of_fan(self, source[2 * i]), anchor),
                     self->points[source[2 * i + 1]]);
    sync_team(team);
    return to[0];
}

/* `centre` is that of the ring, relative to the anchor. */
SHARED void find_limit_of_fan(const posed_fan *self, const ring_view *from, vec3 centre,
                              const spoke_rule *rules, vec3 *to, thread_team team) {
    KEEP_ROLLED
    for (uint32_t row = 0; row < (self->has_tangents ? (uint32_t)LIMIT_POINTS : 1);
         row++, rules += self->fan.spokes) {
        spoke_sum sum = {{{0, 0, 0}}};
        for (uint32_t i = team.lane; i < self->fan.spokes; i += team.lanes)
            add_to_sum(&sum, i, rules[i], end_of_spoke(self, from, i),
                       corner_of_face(self, from, i));
        const vec3 total = total_of(sum, team);
        if (team.lane == 0)
            to[row] = row ? total : plus(total, centre);
    }
}

SHARED void subdivide_fan(const posed_fan *self, uint32_t stage, thread_team team) {
    const size_t size = points_of_ring(&self->fan), spokes = self->fan.spokes;
    const spoke_rule *rules = self->rules + self->fan.first_rule;
    vec3 *first = self->points + self->fan.first_point;
    const ring_view cage = {NULL, control_of_fan(self, self->fan.anchor)};
    ring_view last = {first, stage == RINGS_OF_VERTICES
                                 ? step_ring(self, &cage, rules, first, team)
                                 : gather_first_ring(self, cage.centre, first, team)};
    vec3 centre = last.centre;
    KEEP_ROLLED
    for (uint32_t level = 1, rings = self->fan.rings;; level++) {
        if (level == min_u32(rings, LIMIT_LEVEL))
            find_limit_of_fan(self, &last, centre, rules + (rings + 1) * spokes,
                              first - LIMIT_POINTS, team);
        if (level == rings)
            return;
        last.centre = step_ring(self, &last, rules + level * spokes, first + level * size, team);
        last.ring += size;
        centre = plus(centre, last.centre);
    }
}

#endif
