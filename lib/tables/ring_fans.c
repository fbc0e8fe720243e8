#include "ring_fans.h"

void ct_release_fan_list(const clustess_allocator *allocator, fan_list *list) {
    for (int stage = 0; stage < RINGS_TO_PROBES; stage++)
        ct_release(allocator, list->fans[stage].items);
    ct_release(allocator, list->sources.items);
}

uint32_t ct_spoke_of(const fan_sector *sector, int offset) {
    const int spokes = sector->fan.spokes, index = (int)sector->spoke + offset;
    if (index >= 0 && index < spokes)
        return (uint32_t)index;
    return sector->fan.is_closed ? (uint32_t)((index + 2 * spokes) % spokes) : NO_INDEX;
}

uint32_t ct_slot_of_end(const fan_sector *sector, int offset) {
    const uint32_t index = ct_spoke_of(sector, offset);
    return index == NO_INDEX ? 0 : 1 + index;
}

uint32_t ct_slot_of_face(const fan_sector *sector, int offset) {
    const uint32_t index = ct_spoke_of(sector, offset);
    return index < sector->fan.faces ? 1 + sector->fan.spokes + index : 0;
}

float ct_sharpness_at(const fan_lister *self, const fan_sector *sector, int offset,
                      uint32_t level) {
    return self->book->rules
        .items[sector->fan.first_rule + (level - 1) * sector->fan.spokes +
               ct_spoke_of(sector, offset)]
        .sharpness;
}

bool ct_start_lister(fan_lister *self, gatherer *gather, fan_list *list, rule_book *book,
                     plan_costs *costs) {
    const size_t faces = gather->topology->face_count,
                 corners = gather->topology->face_starts[faces];
    uint32_t *words = ct_allocate(gather->allocator, 2 * (corners + faces), sizeof *words);
    *self = (fan_lister){gather, list, book, costs, words, NULL, NULL, NULL};
    if (!words)
        return false;
    self->corner_spokes = words + corners;
    self->face_sources = words + 2 * corners;
    self->face_fans = self->face_sources + faces;
    return true;
}

void ct_release_lister(fan_lister *self) {
    ct_release(self->gather->allocator, self->corner_fans);
}

/* The gatherer's shape is the fan. */
static bool add_fan(fan_lister *self, uint32_t stage, uint32_t least_rings, fan_record record) {
    neighbourhood *shape = &self->gather->shape;
    const size_t rule_bytes = ARRAY_BYTES(self->book->rules);
    const cost_cause cause = ct_cause_of_cost(shape);
    if (!ct_find_fan_rules(self->book, shape, stage == RINGS_IN_FACES, least_rings, &record))
        return false;
    const size_t points = record.rings * points_of_ring(&record) + LIMIT_POINTS;
    record.first_point = (uint32_t)self->list->point_count + LIMIT_POINTS;
    self->list->point_count += points;
    count_cost(self->costs, cause,
               points * sizeof(vec3) + ARRAY_BYTES(self->book->rules) - rule_bytes);
    return ARRAY_PUSH(self->gather->allocator, self->list->fans[stage], record);
}

static bool list_face(fan_lister *self, uint32_t face) {
    const cage_topology *topology = self->gather->topology;
    word_array *sources = &self->list->sources;
    if (self->face_sources[face] || (topology->flags & RULES_LOOP))
        return true;
    self->face_sources[face] = (uint32_t)sources->count + 1;
    bool ok = true;
    for (uint32_t i = topology->face_starts[face]; ok && i < topology->face_starts[face + 1]; i++)
        ok = ARRAY_PUSH(self->gather->allocator, *sources, value_of_corner(self->gather, i));
    return ok;
}

static bool add_vertex_fan(fan_lister *self, uint32_t corner) {
    gatherer *gather = self->gather;
    const cage_topology *topology = gather->topology;
    word_array *sources = &self->list->sources;
    if (!ct_gather_fan(gather, corner))
        return false;
    const fan around = gather->shape.fans.items[0];
    const size_t spokes = around.face_count + !around.is_closed;
    const fan_record record = {.anchor = value_of_corner(gather, corner),
                               .first_source = (uint32_t)sources->count};
    if (!ARRAY_EXTEND(gather->allocator, *sources, 3 * spokes))
        return false;
    for (size_t i = 0; i < spokes; i++)
        sources->items[record.first_source + 3 * i] =
            gather->vertices.items[gather->shape.spokes.items[i].point];
    for (uint32_t i = 0; i < around.own_face; i++)
        corner = next_corner(topology, topology->corners[corner].twin);
    /* Sub-quads start from the second ring, and triangles always take a step. */
    uint32_t least_rings = 1;
    for (uint32_t i = 0; i < around.face_count; i++) {
        const uint32_t face = topology->corners[corner].face, size = face_size(topology, face);
        if (!list_face(self, face))
            return false;
        sources->items[record.first_source + 3 * i + 1] = self->face_sources[face] - 1;
        sources->items[record.first_source + 3 * i + 2] = size;
        least_rings = size == 4 ? least_rings : 2;
        self->corner_fans[corner] = (uint32_t)self->list->fans[RINGS_OF_VERTICES].count + 1;
        self->corner_spokes[corner] = i;
        corner = topology->corners[previous_corner(topology, corner)].twin;
    }
    return add_fan(self, RINGS_OF_VERTICES, least_rings, record);
}

static fan_sector sector_of_corner(const fan_lister *self, uint32_t corner) {
    return (fan_sector){self->list->fans[RINGS_OF_VERTICES].items[self->corner_fans[corner] - 1],
                        self->corner_spokes[corner]};
}

/* Starts a fan inside a face, with smooth spokes. The caller sets its sources, and then ends it. */
static bool start_inner_fan(fan_lister *self, uint32_t faces, bool is_closed, float sharpness) {
    const clustess_allocator *allocator = self->gather->allocator;
    neighbourhood *shape = &self->gather->shape;
    const uint32_t spokes = faces + !is_closed;
    const fan around = {0, sharpness, 0, spokes, faces, 0, is_closed};
    ct_clear_neighbourhood(shape);
    if (!ARRAY_PUSH(allocator, shape->fans, around) ||
        !ARRAY_EXTEND(allocator, shape->spokes, spokes) ||
        !ARRAY_EXTEND(allocator, shape->inner_points, 1))
        return false;
    for (uint32_t i = 0; i < faces; i++)
        shape->spokes.items[i].inner_count = 1;
    return ARRAY_EXTEND(allocator, self->list->sources, (size_t)2 * (1 + spokes + faces));
}

static uint32_t *sources_of_inner_fan(const fan_lister *self) {
    const fan *around = self->gather->shape.fans.items;
    return self->list->sources.items + self->list->sources.count -
           (size_t)2 * (1 + around->spoke_count + around->face_count);
}

/* Point `slot` of the fan's first ring is point `from_slot` of a vertex's. */
static void set_source(const fan_lister *self, size_t slot, const fan_sector *from,
                       uint32_t from_slot) {
    uint32_t *source = sources_of_inner_fan(self) + 2 * slot;
    source[0] = from->fan.anchor;
    source[1] = from->fan.first_point + from_slot;
}

static bool end_inner_fan(fan_lister *self) {
    const uint32_t *sources = sources_of_inner_fan(self);
    return add_fan(self, RINGS_IN_FACES, 2,
                   (fan_record){.anchor = sources[0],
                                .first_source = (uint32_t)(sources - self->list->sources.items)});
}

/* Sector i is the sub-quad at the face's corner i. */
static bool add_centre_fan(fan_lister *self, uint32_t first, uint32_t size) {
    if (!start_inner_fan(self, size, true, 0))
        return false;
    for (uint32_t i = 0; i < size; i++) {
        const fan_sector corner = sector_of_corner(self, first + i);
        if (i == 0)
            set_source(self, 0, &corner, ct_slot_of_face(&corner, 0));
        set_source(self, 1 + i, &corner, ct_slot_of_end(&corner, 1));
        set_source(self, 1 + size + i, &corner, 0);
    }
    return end_inner_fan(self);
}

/* Sector 0 is the sub-quad at the edge's end, and sector 1 that at its start. */
static bool add_edge_fan(fan_lister *self, uint32_t corner) {
    const fan_sector start = sector_of_corner(self, corner),
                     end = sector_of_corner(self, next_corner(self->gather->topology, corner));
    const bool is_closed = !is_infinite(ct_sharpness_at(self, &start, 0, 1));
    const uint32_t spokes = 3 + is_closed;
    if (!start_inner_fan(self, is_closed ? 4 : 2, is_closed, 0))
        return false;
    spoke *edges = self->gather->shape.spokes.items;
    edges[0].sharpness = ct_sharpness_at(self, &end, 1, 1);
    edges[0].far_child_sharpness = ct_sharpness_at(self, &end, 1, 2);
    edges[2].sharpness = ct_sharpness_at(self, &start, 0, 1);
    edges[2].far_child_sharpness = ct_sharpness_at(self, &start, 0, 2);
    set_source(self, 0, &start, ct_slot_of_end(&start, 0));
    set_source(self, 1, &end, 0);
    set_source(self, 2, &start, ct_slot_of_face(&start, 0));
    set_source(self, 3, &start, 0);
    set_source(self, spokes + 1, &end, ct_slot_of_end(&end, 0));
    set_source(self, spokes + 2, &start, ct_slot_of_end(&start, 1));
    if (is_closed) {
        set_source(self, 4, &start, ct_slot_of_face(&start, -1));
        set_source(self, 7, &start, ct_slot_of_end(&start, -1));
        set_source(self, 8, &end, ct_slot_of_end(&end, 2));
    }
    return end_inner_fan(self);
}

/* A sub-quad of a linear face has the first ring of its vertex for corners, and all are sharp. */
static bool add_linear_fan(fan_lister *self, const fan_sector *vertex, uint32_t corner) {
    const float sharp = CLUSTESS_INFINITELY_SHARP;
    const uint32_t around[4] = {0, 1, 3, 2}; /* the slots of a ring with one face */
    if (!start_inner_fan(self, 1, false, sharp))
        return false;
    for (spoke *edge = self->gather->shape.spokes.items, *end = edge + 2; edge < end; edge++)
        edge->sharpness = edge->far_child_sharpness = sharp;
    for (uint32_t i = 0; i < 4; i++)
        set_source(self, around[i], vertex, around[(corner + i) % 4]);
    return end_inner_fan(self);
}

static bool list_vertex_fans(fan_lister *self, uint32_t first, uint32_t size) {
    bool ok = true;
    for (uint32_t corner = first; ok && corner < first + size; corner++)
        ok = self->corner_fans[corner] || add_vertex_fan(self, corner);
    return ok;
}

static bool list_inner_fans(fan_lister *self, uint32_t face, uint32_t first, uint32_t size) {
    const bool is_linear = self->gather->shape.flags & RULES_LINEAR;
    self->face_fans[face] = (uint32_t)self->list->fans[RINGS_IN_FACES].count + 1;
    bool ok =
        list_vertex_fans(self, first, size) && (is_linear || add_centre_fan(self, first, size));
    for (uint32_t corner = first; ok && corner < first + size; corner++) {
        const fan_sector vertex = sector_of_corner(self, corner);
        for (uint32_t i = 1; is_linear && i < 4; i++)
            ok = ok && add_linear_fan(self, &vertex, i);
        ok = ok && (is_linear || add_edge_fan(self, corner));
    }
    return ok;
}

bool ct_find_sectors(fan_lister *self, uint32_t corner, fan_sector sectors[4]) {
    const cage_topology *topology = self->gather->topology;
    const uint32_t face = topology->corners[corner].face, first = topology->face_starts[face],
                   size = face_size(topology, face), number = corner - first;
    if (is_one_patch(topology, face)) {
        if (!list_vertex_fans(self, first, size))
            return false;
        for (uint32_t i = 0; i < 4; i++)
            sectors[i] = sector_of_corner(self, first + i % size);
        return true;
    }
    if (!self->face_fans[face] && !list_inner_fans(self, face, first, size))
        return false;
    const fan_record *inner = self->list->fans[RINGS_IN_FACES].items + (self->face_fans[face] - 1);
    sectors[0] = sector_of_corner(self, corner);
    if (self->gather->shape.flags & RULES_LINEAR) {
        for (uint32_t i = 1; i < 4; i++)
            sectors[i] = (fan_sector){inner[3 * number + i - 1], 0};
        return true;
    }
    sectors[1] = (fan_sector){inner[1 + number], 1};
    sectors[2] = (fan_sector){inner[0], number};
    sectors[3] = (fan_sector){inner[number ? number : size], 0};
    return true;
}
