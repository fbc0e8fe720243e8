#include "unplanned.h"

#include "kernel/eval/subdivide_fan.h"
#include "kernel/eval/window.h"

/* A point of a window: whose ring it is in, counting corners on from the window's own, what it is
 * there, and of which spoke, counting from that corner's sector. */
typedef struct window_point {
    int corner;
    enum {
        CENTRE,
        END,
        FACE
    } kind;
    int spoke;
} window_point;

/* With x along the side that leaves the corner. */
static const window_point quad_window[4][4] = {
    {{0, FACE, 2}, {0, END, -1}, {0, FACE, -1}, {1, END, 2}},
    {{0, END, 2}, {0, CENTRE, 0}, {0, END, 0}, {1, CENTRE, 0}},
    {{0, FACE, 1}, {0, END, 1}, {0, FACE, 0}, {1, END, 0}},
    {{3, END, -1}, {3, CENTRE, 0}, {3, END, 1}, {2, CENTRE, 0}}};
static const window_point triangle_window[4][4] = {
    {{0, CENTRE, 0}, {0, END, -2}, {0, END, -1}, {1, END, 2}},
    {{0, END, 3}, {0, CENTRE, 0}, {0, END, 0}, {1, CENTRE, 0}},
    {{0, END, 2}, {0, END, 1}, {1, END, 0}, {1, END, -1}},
    {{2, END, -1}, {2, CENTRE, 0}, {2, END, 2}, {0, CENTRE, 0}}};

static uint16_t slot_of(const fan_sector *sector, window_point point) {
    return (uint16_t)(point.kind == CENTRE ? 0
                      : point.kind == END  ? ct_slot_of_end(sector, point.spoke)
                                           : ct_slot_of_face(sector, point.spoke));
}

static void share_third_side(const fan_lister *fans, const fan_sector *next, const fan_sector *last,
                             float shares[3]) {
    const float a = ct_sharpness_at(fans, next, 0, 1), b = ct_sharpness_at(fans, last, 1, 1),
                a_half = half_beside(a, b), b_half = half_beside(b, a);
    shares[0] = share_at_edge(a, ct_sharpness_at(fans, next, 0, 2), a_half);
    shares[1] = share_at_vertex(a, b, a_half, b_half);
    shares[2] = share_at_edge(b, ct_sharpness_at(fans, last, 1, 2), b_half);
}

/* `level` is that of the first windows. */
static ring_corner describe_corner(const fan_lister *fans, const fan_sector *sectors,
                                   uint32_t sides, uint32_t number, uint32_t level) {
    const fan_sector *own = &sectors[number],
                     *neighbours[2] = {&sectors[(number + 1) % sides],
                                       &sectors[(number + sides - 1) % sides]};
    const uint32_t points = points_of_ring(&own->fan);
    ring_corner corner = {.anchor = own->fan.anchor,
                          .first_point = own->fan.first_point + (level - 1) * points,
                          .ring_points = points,
                          .steps = min_u32(own->fan.rings - level, TREE_DEPTH),
                          .first_rule = own->fan.first_rule + level * own->fan.spokes};
    const bool is_turned = sides == 4 && number % 2;
    for (int i = 0; i < 16; i++) {
        const int x = is_turned ? i / 4 : i % 4, y = is_turned ? i % 4 : i / 4;
        const window_point point = sides == 4 ? quad_window[y][x] : triangle_window[y][x];
        corner.slots[i / 4][i % 4] =
            slot_of(&sectors[(number + (uint32_t)point.corner) % sides], point);
    }
    for (int line = 0; line < 2; line++) {
        const int side = line != is_turned;
        corner.sharpnesses[line][0] = ct_sharpness_at(fans, own, side, level);
        corner.sharpnesses[line][1] = ct_sharpness_at(fans, neighbours[side], !side, level);
        corner.sharpnesses[line][2] = ct_sharpness_at(fans, neighbours[side], !side, level + 1);
        corner.spokes[line] = (uint16_t)ct_spoke_of(own, side);
        /* A sharp vertex has no tangent plane of its own, so each face takes its two edges. */
        corner.tangents[line] = (uint16_t)(own->fan.is_sharp ? ct_slot_of_end(own, line) : 0);
    }
    if (sides == 3)
        share_third_side(fans, neighbours[0], neighbours[1], corner.far_shares);
    return corner;
}

bool ct_describe_unplanned(fan_lister *fans, uint32_t corner, unplanned_surface *surface) {
    const cage_topology *topology = fans->gather->topology;
    const uint32_t sides = patch_sides(topology->flags);
    const bool is_whole = is_one_patch(topology, topology->corners[corner].face);
    fan_sector sectors[4];
    if (!ct_find_sectors(fans, corner, sectors))
        return false;
    *surface = (unplanned_surface){
        .first_probe = (uint32_t)fans->list->point_count,
        .flags = (sides == 3 ? UNPLANNED_TRIANGLE : 0u) | (is_whole ? 0u : UNPLANNED_SUB_QUAD) |
                 (topology->flags & CLUSTESS_CAGE_CHAIKIN_CREASES ? UNPLANNED_CHAIKIN : 0u),
        .type = CLUSTESS_PATCH_IRREGULAR};
    fans->list->point_count += fans->gather->uvs ? 0 : PROBE_COUNT;
    for (uint32_t i = 0; i < 4; i++)
        surface->corners[i] = describe_corner(fans, sectors, sides, i % sides, is_whole ? 1 : 2);
    return true;
}

void ct_make_rings(const fan_list *list, const spoke_rule *rules, const vec3 *values,
                   vec3 *points) {
    for (uint32_t stage = 0; stage < RINGS_TO_PROBES; stage++) {
        for (size_t i = 0; i < list->fans[stage].count; i++) {
            const posed_fan posed = {list->fans[stage].items[i],
                                     rules,
                                     list->sources.items,
                                     (const char *)values,
                                     sizeof *values,
                                     points,
                                     false};
            subdivide_fan(&posed, stage, (thread_team){0, 1});
        }
    }
}
