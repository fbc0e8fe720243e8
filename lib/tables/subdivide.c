#include "subdivide.h"

#include "loop_leaf.h"

#include <string.h>

typedef struct subdivision {
    const stencil_patch *parent;
    stencil_patch *child;
    /* The child's points so far, plus one: by fan, by spoke, and by the face after a spoke. */
    uint32_t *vertex_points, *edge_points, *face_points;
    float *near_sharpnesses;  /* of each spoke's half at the fan's centre */
    const double *own_centre; /* a face of many sides would otherwise be summed for each of them */
} subdivision;

static const fan *fan_at(const subdivision *step, uint32_t corner) {
    return &step->parent->shape.fans.items[corner % step->parent->shape.fans.count];
}

static void add_point(const stencil_patch *patch, double *row, double weight, uint32_t point) {
    if (weight != 0)
        add_row(row, weight, row_of(patch, point), patch->row_length);
}

/* `offset` counts faces from the fan's own, as it does in all that follows. */
static void add_face_centre(const stencil_patch *patch, double *row, double weight,
                            const fan *around, int offset) {
    if (weight == 0)
        return;
    const neighbourhood *shape = &patch->shape;
    const spoke *leading = &shape->spokes.items[spoke_index(around, offset)];
    const double share = weight / (leading->inner_count + 3);
    add_point(patch, row, share, around->point);
    add_point(patch, row, share, leading->point);
    add_point(patch, row, share, shape->spokes.items[spoke_index(around, offset + 1)].point);
    for (uint32_t i = 0; i < leading->inner_count; i++)
        add_point(patch, row, share, shape->inner_points.items[leading->first_inner + i]);
}

static void add_any_centre(const stencil_patch *patch, const double *own_centre, double *row,
                           double weight, const fan *around, int offset) {
    if (spoke_index(around, offset) == spoke_index(around, 0))
        add_row(row, weight, own_centre, patch->row_length);
    else
        add_face_centre(patch, row, weight, around, offset);
}

/* Adds the weights of the fan's child vertex. */
static void add_vertex_mask(const stencil_patch *patch, double *row, const fan *around,
                            const double *own_centre) {
    const neighbourhood *shape = &patch->shape;
    const spoke *spokes = &shape->spokes.items[around->first_spoke];
    float sharpnesses[MAX_VERTEX_EDGES];
    vertex_mask mask;
    ct_fan_sharpnesses(shape, around, sharpnesses);
    ct_vertex_mask(shape->flags, around->sharpness, sharpnesses, around->spoke_count, false, &mask);
    add_point(patch, row, mask.vertex, around->point);
    for (uint32_t i = 0; i < mask.edge_count; i++)
        add_point(patch, row, mask.edges[i], spokes[i].point);
    for (uint32_t i = 0; i < mask.face_count; i++)
        add_any_centre(patch, own_centre, row, mask.faces[i], around,
                       (int)i - (int)around->own_face);
}

/* The zeroed row of a new point, or NULL if the point exists. */
static double *claim_point(subdivision *step, uint32_t *point_plus_one) {
    if (*point_plus_one)
        return NULL;
    *point_plus_one = ++step->child->shape.point_count;
    return row_of(step->child, *point_plus_one - 1);
}

static uint32_t vertex_point(subdivision *step, uint32_t corner) {
    uint32_t *known = &step->vertex_points[corner % step->parent->shape.fans.count];
    double *row = claim_point(step, known);
    if (row)
        add_vertex_mask(step->parent, row, fan_at(step, corner), step->own_centre);
    return *known - 1;
}

static uint32_t face_point(subdivision *step, uint32_t corner, int offset) {
    const fan *around = fan_at(step, corner);
    if (spoke_index(around, offset) == spoke_index(around, 0)) {
        around = fan_at(step, 0);
        offset = 0;
    }
    uint32_t *known = &step->face_points[spoke_index(around, offset)];
    double *row = claim_point(step, known);
    if (row)
        add_any_centre(step->parent, step->own_centre, row, 1, around, offset);
    return *known - 1;
}

static uint32_t edge_point(subdivision *step, uint32_t corner, int offset) {
    const neighbourhood *shape = &step->parent->shape;
    const fan *around = fan_at(step, corner);
    /* The face's own edges are in two fans each. Name them by the one they leave. */
    if (spoke_index(around, offset) == spoke_index(around, 1)) {
        around = fan_at(step, corner + (uint32_t)shape->fans.count - 1);
        offset = 0;
    }
    const uint32_t index = spoke_index(around, offset);
    double *row = claim_point(step, &step->edge_points[index]);
    if (row) {
        const spoke *edge = &shape->spokes.items[index];
        edge_mask mask = {0.5, {0, 0}};
        if (!is_infinite(edge->sharpness)) {
            const float children[] = {step->near_sharpnesses[index], edge->far_child_sharpness};
            const uint32_t sizes[] = {
                shape->spokes.items[spoke_index(around, offset - 1)].inner_count + 3,
                edge->inner_count + 3};
            mask = ct_edge_mask(shape->flags, edge->sharpness, children, sizes);
        }
        add_point(step->parent, row, mask.end, around->point);
        add_point(step->parent, row, mask.end, edge->point);
        for (int side = 0; side < 2 && mask.faces[side] != 0; side++) {
            if (shape->flags & RULES_LOOP)
                add_point(step->parent, row, mask.faces[side],
                          shape->spokes.items[spoke_index(around, offset + 2 * side - 1)].point);
            else
                add_any_centre(step->parent, step->own_centre, row, mask.faces[side], around,
                               offset + side - 1);
        }
    }
    return step->edge_points[index] - 1;
}

/* ct_subdivide has reserved room for everything that these add. */
static void begin_fan(subdivision *step, uint32_t point, float sharpness, bool is_closed,
                      uint32_t own_face) {
    neighbourhood *shape = &step->child->shape;
    shape->fans.items[shape->fans.count++] =
        (fan){point, sharpness, (uint32_t)shape->spokes.count, 0, 0, own_face, is_closed};
}

static void add_spoke(subdivision *step, spoke added) {
    neighbourhood *shape = &step->child->shape;
    shape->spokes.items[shape->spokes.count++] = added;
    shape->fans.items[shape->fans.count - 1].spoke_count++;
}

static void add_smooth_spoke(subdivision *step, uint32_t point) {
    add_spoke(step, (spoke){.point = point});
}

/* The half of a parent edge that runs from its middle to the vertex at `corner`. */
static void add_half_edge_spoke(subdivision *step, uint32_t corner, int offset) {
    const fan *far_fan = fan_at(step, corner);
    const float sharpness = step->near_sharpnesses[spoke_index(far_fan, offset)];
    add_spoke(step, (spoke){.point = vertex_point(step, corner),
                            .sharpness = sharpness,
                            .far_child_sharpness =
                                ct_child_sharpness(step->parent->shape.flags, sharpness,
                                                   step->near_sharpnesses + far_fan->first_spoke,
                                                   far_fan->spoke_count)});
}

static void add_triangle(subdivision *step) {
    step->child->shape.fans.items[step->child->shape.fans.count - 1].face_count++;
}

static void add_quad(subdivision *step, uint32_t far_corner) {
    neighbourhood *shape = &step->child->shape;
    spoke *leading = &shape->spokes.items[shape->spokes.count - 1];
    leading->first_inner = (uint32_t)shape->inner_points.count;
    leading->inner_count = 1;
    shape->inner_points.items[shape->inner_points.count++] = far_corner;
    add_triangle(step);
}

static void add_vertex_fan(subdivision *step, uint32_t corner) {
    const neighbourhood *shape = &step->parent->shape;
    const fan *around = fan_at(step, corner);
    begin_fan(step, vertex_point(step, corner), ct_decayed_sharpness(around->sharpness),
              around->is_closed, around->own_face);
    for (uint32_t i = 0; i < around->spoke_count; i++) {
        const spoke *edge = &shape->spokes.items[around->first_spoke + i];
        const float halves[] = {step->near_sharpnesses[around->first_spoke + i],
                                edge->far_child_sharpness};
        const int offset = (int)i - (int)around->own_face;
        if (edge->point != NO_INDEX)
            add_spoke(step, (spoke){edge_point(step, corner, offset), halves[0],
                                    ct_child_sharpness(shape->flags, halves[0], halves, 2), 0, 0});
        else if (halves[0] > 0)
            add_spoke(step, (spoke){.point = NO_INDEX, .sharpness = halves[0]});
        if (i < around->face_count && (shape->flags & RULES_LOOP))
            add_triangle(step);
        else if (i < around->face_count)
            add_quad(step, face_point(step, corner, offset));
    }
}

/* The fan at the middle of the edge from `corner` to the next. The child lies beside the edge's
 * first half, or its second. */
static void add_edge_fan(subdivision *step, uint32_t corner, bool is_beside_first_half) {
    const uint32_t next = corner + 1;
    const bool is_closed = !is_infinite(
        step->parent->shape.spokes.items[spoke_index(fan_at(step, corner), 0)].sharpness);
    const int first = is_closed && is_beside_first_half;
    begin_fan(step, edge_point(step, corner, 0), 0, is_closed, !is_closed && is_beside_first_half);
    for (int i = first; i < first + (is_closed ? 4 : 3); i++) {
        switch (i % 4) {
        case 0:
            add_half_edge_spoke(step, next, 1);
            add_quad(step, edge_point(step, next, 0));
            break;
        case 1:
            add_smooth_spoke(step, face_point(step, corner, 0));
            add_quad(step, edge_point(step, corner, 1));
            break;
        case 2:
            add_half_edge_spoke(step, corner, 0);
            if (is_closed)
                add_quad(step, edge_point(step, corner, -1));
            break;
        default:
            add_smooth_spoke(step, is_beside_first_half ? face_point(step, corner, -1)
                                                        : face_point(step, next, 1));
            add_quad(step, edge_point(step, next, 2));
        }
    }
}

/* As add_edge_fan, for the Loop scheme. Faces 0 to 2 are the child at the edge's end, the middle
 * one, and the one at its start. */
static void add_loop_edge_fan(subdivision *step, uint32_t corner, uint32_t own_face) {
    /* Each spoke's end: which end of the edge it is found from, and by which of that one's edges.
     */
    static const int ends[6][2] = {{1, 1}, {1, 0}, {0, 1}, {0, 0}, {0, -1}, {1, 2}};
    const bool is_closed = !is_infinite(
        step->parent->shape.spokes.items[spoke_index(fan_at(step, corner), 0)].sharpness);
    const uint32_t first = is_closed ? own_face : 0;
    begin_fan(step, edge_point(step, corner, 0), 0, is_closed, own_face - first);
    for (uint32_t i = first; i < first + (is_closed ? 6 : 4); i++) {
        const uint32_t from = corner + (uint32_t)ends[i % 6][0];
        if (i % 3 == 0)
            add_half_edge_spoke(step, from, ends[i % 6][1]);
        else
            add_smooth_spoke(step, edge_point(step, from, ends[i % 6][1]));
        if (is_closed || i < 3)
            add_triangle(step);
    }
}

static void add_loop_fans(subdivision *step, uint32_t corner) {
    if (corner < 3) {
        add_vertex_fan(step, corner);
        add_loop_edge_fan(step, corner, 2);
        add_loop_edge_fan(step, corner + 2, 0);
    }
    for (uint32_t edge = 0; corner == 3 && edge < 3; edge++)
        add_loop_edge_fan(step, edge, 1);
    if (ct_is_regular_triangle(&step->child->shape))
        ct_add_bezier_rows(step->child);
}

/* A sub-quad of a linear face is bilinear between its own four corners. So is a Catmull-Clark quad
 * whose sides and corners are all sharp, which this makes it. */
static void add_linear_fans(subdivision *step, uint32_t corner) {
    uint32_t points[4];
    points[0] = vertex_point(step, corner);
    points[1] = edge_point(step, corner, 0);
    points[2] = face_point(step, corner, 0);
    points[3] = edge_point(step, corner, 1);
    const float sharp = CLUSTESS_INFINITELY_SHARP;
    for (uint32_t i = 0; i < 4; i++) {
        begin_fan(step, points[i], sharp, false, 0);
        add_spoke(step, (spoke){points[(i + 1) % 4], sharp, sharp, 0, 0});
        add_quad(step, points[(i + 2) % 4]);
        add_spoke(step, (spoke){points[(i + 3) % 4], sharp, sharp, 0, 0});
    }
}

static void add_centre_fan(subdivision *step, uint32_t corner) {
    begin_fan(step, face_point(step, corner, 0), 0, true, 0);
    for (uint32_t i = 0; i < step->parent->shape.fans.count; i++) {
        add_smooth_spoke(step, edge_point(step, corner + i, 1));
        add_quad(step, vertex_point(step, corner + i));
    }
}

static void find_near_sharpnesses(subdivision *step) {
    const neighbourhood *shape = &step->parent->shape;
    for (size_t corner = 0; corner < shape->fans.count; corner++) {
        const fan *around = &shape->fans.items[corner];
        float sharpnesses[MAX_VERTEX_EDGES];
        ct_fan_sharpnesses(shape, around, sharpnesses);
        for (uint32_t i = 0; i < around->spoke_count; i++)
            if (sharpnesses[i] > 0)
                step->near_sharpnesses[around->first_spoke + i] = ct_child_sharpness(
                    shape->flags, sharpnesses[i], sharpnesses, around->spoke_count);
    }
}

bool ct_subdivide(const clustess_allocator *allocator, const stencil_patch *parent, uint32_t corner,
                  stencil_patch *child) {
    const size_t corners = parent->shape.fans.count, spokes = parent->shape.spokes.count;
    /* A vertex's fan or a face's, and up to three fans of six on edges. */
    const size_t most_spokes =
        parent->shape.fans.items[corner % corners].spoke_count + corners + 18;
    uint32_t *known = ct_allocate(allocator, corners + 2 * spokes, sizeof *known);
    float *near_sharpnesses = ct_allocate(allocator, spokes, sizeof *near_sharpnesses);
    double *own_centre = ct_allocate(allocator, parent->row_length, sizeof *own_centre);
    child->row_length = parent->row_length;
    child->shape.flags = parent->shape.flags;
    const bool has_room = known && near_sharpnesses && own_centre &&
                          ARRAY_RESERVE(allocator, child->shape.fans, 4) &&
                          ARRAY_RESERVE(allocator, child->shape.spokes, most_spokes) &&
                          ARRAY_RESERVE(allocator, child->shape.inner_points, most_spokes) &&
                          ARRAY_EXTEND(allocator, child->rows, 2 * most_spokes * child->row_length);
    if (has_room) {
        subdivision step = {
            parent,           child,     known, known + corners, known + corners + spokes,
            near_sharpnesses, own_centre};
        add_face_centre(parent, own_centre, 1, fan_at(&step, 0), 0);
        find_near_sharpnesses(&step);
        if (parent->shape.flags & RULES_LOOP) {
            add_loop_fans(&step, corner);
        } else if ((parent->shape.flags & RULES_LINEAR) && corners != 4) {
            add_linear_fans(&step, corner);
        } else {
            add_vertex_fan(&step, corner);
            add_edge_fan(&step, corner, true);
            add_centre_fan(&step, corner);
            add_edge_fan(&step, corner + (uint32_t)corners - 1, false);
        }
    }
    ct_release(allocator, known);
    ct_release(allocator, own_centre);
    ct_release(allocator, near_sharpnesses);
    return has_room;
}

bool ct_find_leaf_form(const stencil_patch *patch, spline_form *form) {
    if (!(patch->shape.flags & RULES_LOOP))
        return ct_find_spline_form(&patch->shape, form);
    *form = (spline_form){{0}, {0}};
    for (uint32_t i = 0; i < 16; i++)
        form->points[i] = patch->shape.point_count + i;
    return ct_is_regular_triangle(&patch->shape);
}

bool ct_set_identity_rows(const clustess_allocator *allocator, stencil_patch *patch) {
    patch->row_length = round_up(patch->shape.point_count, 4);
    patch->rows.count = 0;
    if (!ARRAY_EXTEND(allocator, patch->rows, patch->shape.point_count * patch->row_length))
        return false;

    for (uint32_t point = 0; point < patch->shape.point_count; point++)
        row_of(patch, point)[point] = 1;
    return true;
}

void ct_release_stencil_patch(const clustess_allocator *allocator, stencil_patch *patch) {
    ct_release_neighbourhood(allocator, &patch->shape);
    ct_release(allocator, patch->rows.items);
}
