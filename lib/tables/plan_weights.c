#include "plan_weights.h"

#include "kernel/eval/leaves.h"
#include "kernel/layout/lattice.h"

/* Appends zeros, in whole 128-byte lines. */
static bool extend_weights(weighted_plan *plan, size_t count) {
    return ARRAY_EXTEND(plan->allocator, plan->weights, round_up(count, 8));
}

bool ct_append_weights(weighted_plan *plan, const double *const *rows, size_t row_count) {
    const size_t first = plan->weights.count, blocks = row_count / 4;
    if (!extend_weights(plan, blocks * plan->points))
        return false;
    for (size_t row = 0; row < row_count; row++)
        for (size_t source = 0; rows[row] && source < plan->points; source++)
            plan->weights.items[first + source * blocks + row / 4].at[row % 4] =
                (float)rows[row][source];
    return true;
}

bool ct_append_rows(weighted_plan *plan, const double *first, size_t row_count,
                    uint32_t *position) {
    const double *rows[16];
    for (size_t i = 0; i < row_count; i++)
        rows[i] = first + i * plan->points;
    *position = (uint32_t)plan->weights.count;
    return ct_append_weights(plan, rows, row_count);
}

/* Adds to `row` the weights of sum number `index`, from a table of `count` sums in the layout
 * [control point][sum]. */
static void add_weights(double *row, double scale, const float_quad *weights, size_t index,
                        size_t count, size_t points) {
    for (size_t i = 0; scale != 0 && i < points; i++)
        row[i] += scale * ((const float *)weights)[i * count + index];
}

static double weigh_leaf(const float *points, const float basis[16]) {
    double sum = 0;
    for (size_t i = 0; i < 16; i++)
        sum += (double)points[i] * basis[i];
    return sum;
}

/* Evaluates the trees on weights, as a frame does on points. */
static void find_sample_row(const weighted_plan *whole, clustess_sample at, bool is_triangle,
                            double *row) {
    const plan_record *plan = &whole->record;
    const size_t points = whole->points;
    memset(row, 0, points * sizeof *row);
    const float_quad *weights = whole->weights.items;
    const tree_place start = place_in_quadrant(
        (patch_point){fraction_of(at.u, at.u_steps), fraction_of(at.v, at.v_steps),
                      fraction_of(at.u_steps - at.u - (is_triangle ? at.v : 0), at.u_steps),
                      fraction_of(at.v_steps - at.v, at.v_steps)},
        is_triangle);
    if (start.u + start.v == 0) {
        add_weights(row, 1, weights + plan->corner_weights, (size_t)start.child, 12, points);
        return;
    }
    const quadrant_record *quadrant = &plan->quadrants[start.child];
    clustess_place place = {0, start.u, start.v, {1, 0}, {0, 1}};
    const uint32_t leaf = walk_to_leaf(quadrant->tree, quadrant->root, is_triangle, &place);
    const tree_leaf creases =
        quadrant->tree ? ((const tree_leaf *)(quadrant->tree + start_of_leaves(quadrant)))[leaf]
                       : quadrant->only_leaf;
    const clustess_surface_weights basis =
        clustess_leaf_weights(place, is_triangle, creases.sharpness_u, creases.sharpness_v);
    for (size_t i = 0; i < (quadrant->source_blocks ? 4u * quadrant->source_blocks : 16); i++) {
        const double weight =
            quadrant->source_blocks
                ? weigh_leaf(
                      weights_of_leaf_pair(quadrant->tree, quadrant->source_blocks, leaf / 2) +
                          LEAF_PAIR_POINTS * i + (size_t)16 * (leaf % 2),
                      basis.of[0])
                : basis.of[0][i];
        if (!plan->first_stage_blocks)
            row[i] = weight;
        else
            add_weights(row, weight, weights, (size_t)4 * quadrant->source_block + i,
                        (size_t)4 * plan->first_stage_blocks, points);
    }
}

/* A triangle is probed as a quad whose last side has shrunk to its corner 0. */
bool ct_add_probes(weighted_plan *plan, bool is_triangle) {
    const size_t points = plan->points;
    double *rows = ct_allocate(plan->allocator, 16 * points, sizeof *rows);
    for (uint32_t i = 0; rows && i < 16; i++) {
        const uint32_t x = i % 4, y = i / 4;
        find_sample_row(plan,
                        is_triangle ? (clustess_sample){x * (3 - y), 9, x * y, 9}
                                    : (clustess_sample){x, 3, y, 3},
                        is_triangle, rows + i * points);
    }
    const bool ok = rows && ct_append_rows(plan, rows, 16, &plan->record.probe_weights);
    ct_release(plan->allocator, rows);
    return ok;
}

bool ct_add_lattice(weighted_plan *plan, size_t lines) {
    struct {
        uint32_t sample, rate;
    } fractions[LARGE_LATTICE_LINES];
    for (uint32_t rate = MAX_LATTICE_RATE; rate; rate--) {
        for (uint32_t sample = 0; sample <= rate; sample++) {
            fractions[lattice_line(sample, rate)].sample = sample;
            fractions[lattice_line(sample, rate)].rate = rate;
        }
    }
    const size_t points = plan->points;
    plan->record.lattice_lines = (uint16_t)lines;
    plan->record.lattice_weights = (uint32_t)plan->weights.count;
    if (!extend_weights(plan, points / 4 * lines * lines))
        return false;
    float_quad *weights = plan->weights.items + plan->record.lattice_weights;
    for (size_t y = 0; y < lines; y++) {
        for (size_t x = 0; x < lines; x++) {
            double row[4 * MAX_LATTICE_BLOCKS];
            find_sample_row(plan,
                            (clustess_sample){fractions[x].sample, fractions[x].rate,
                                              fractions[y].sample, fractions[y].rate},
                            false, row);
            for (size_t i = 0; i < points; i++)
                weights[(i / 4 * lines + y) * lines + x].at[i % 4] = (float)row[i];
        }
    }
    return true;
}
