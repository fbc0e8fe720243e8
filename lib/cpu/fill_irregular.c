/* Fills the positions of irregular quads on the CPU. */
#include "passes.h"

#include "job_sides.h"
#include "kernel/fill/residual_vertices.h"
#include "vertex_pairs.h"

enum {
    ARENA_QUADS = 1024
};

/* A leaf's columns or rows in one tile. */
typedef struct leaf_lines {
    line_run run;
    uint32_t offset; /* of the first, in the tile */
} leaf_lines;

/* Their parameters get the bits of parameter_of_line. */
static leaf_lines find_leaf_lines(leaf_side side, uint32_t steps, uint32_t tile_start,
                                  uint32_t tile_size) {
    const line_range lines = lines_in_tile(lines_of_leaf(side, steps), tile_start, tile_size);
    return (leaf_lines){{(float)(int32_t)(side.is_high ? steps - lines.first : lines.first),
                         side.is_high ? -1.0f : 1.0f, (float)(int32_t)steps, count_lines(lines),
                         axis_of_leaf(side)},
                        lines.first - tile_start};
}

/* The leaves of find_leaf_area, level by level, since those of a level share their lines. */
static void fill_chain(const float_quad *arena, quadrant_shape shape, float8 origin,
                       uint32_t number, const patch_grid *grid, const tile_area *tile,
                       vec3 *vertices) {
    const uint32_t levels = (uint32_t)shape.levels, stride = tile->width + 1,
                   end = quads_of_leaf(3) * leaves_with_areas(shape);
    uint32_t offset = 0;
    for (uint32_t level = levels > 0; offset < end; level++) {
        leaf_lines columns[2], rows[2];
        for (uint32_t is_far = 0; is_far <= (level > 0); is_far++) {
            columns[is_far] = find_leaf_lines((leaf_side){level, is_right_corner(number), is_far},
                                              grid->width, tile->x, tile->width);
            rows[is_far] = find_leaf_lines((leaf_side){level, is_top_corner(number), is_far},
                                           grid->height, tile->y, tile->height);
        }
        NOT_UNROLLED
        for (uint32_t child = !((shape.kept_and_ends & 1) && level == levels);
             child < 4 && offset < end; child++, offset += quads_of_leaf(3)) {
            const leaf_lines *across = &columns[is_right_corner(child)],
                             *up = &rows[is_top_corner(child)];
            if (!across->run.count || !up->run.count)
                continue;
            const tree_leaf creases = creases_in_label(arena + shape.first_label + offset);
            line_weights along_u, along_v;
            weigh_lines(across->run, creases.sharpness_u, 0, &along_u);
            weigh_lines(up->run, creases.sharpness_v, 0, &along_v);
            const packed_patch packed =
                pack_terms((const point_block *)(arena + shape.first_leaf + offset), origin);
            fill_rectangle(OF_TERMS, &packed, &along_u, &along_v,
                           (rectangle){vertices + (up->offset * stride + across->offset),
                                       across->run.count, up->run.count, stride});
        }
    }
}

static bool meets_tile(uint32_t quadrant_number, const patch_grid *grid, const tile_area *tile) {
    const leaf_side along_u = {0, is_right_corner(quadrant_number), false},
                    along_v = {0, is_top_corner(quadrant_number), false};
    return count_lines(lines_in_tile(lines_of_leaf(along_u, grid->width), tile->x, tile->width)) &&
           count_lines(lines_in_tile(lines_of_leaf(along_v, grid->height), tile->y, tile->height));
}

/* Vertices that wait until there are enough for a vector. */
typedef struct residual_batch {
    varying_int x, y;
    uint32_t indices[ELEMENTS], count;
} residual_batch;

static void fill_queued(const cache_context *context, const irregular_patch *form,
                        const patch_grid *grid, residual_batch *queue, vec3 *all_vertices) {
    const varying_bool is_queued = element_numbers() < (int32_t)queue->count;
    const varying3 made = evaluate_residual(
        context, form, grid, choose_int(is_queued, queue->x, same_int(ELEMENT(queue->x, 0))),
        choose_int(is_queued, queue->y, same_int(ELEMENT(queue->y, 0))));
    for (uint32_t i = 0; i < queue->count; i++)
        all_vertices[queue->indices[i]] =
            make_vec3(ELEMENT(made.x, i), ELEMENT(made.y, i), ELEMENT(made.z, i));
    queue->count = 0;
}

static void fill_residual(const cache_context *context, const irregular_patch *form,
                          const grid_area *parts, uint32_t part_count, const patch_grid *grid,
                          const tile_area *tile, vec3 *all_vertices) {
    residual_batch queue = {same_int(0), same_int(0), {0}, 0};
    for (uint32_t i = 0; i < part_count; i++) {
        const line_range columns = lines_in_tile(parts[i].columns, tile->x, tile->width),
                         rows = lines_in_tile(parts[i].rows, tile->y, tile->height);
        for (grid_vertex at = {0, rows.first}; at.y < rows.end; at.y++) {
            for (at.x = columns.first; at.x < columns.end; at.x++) {
                ELEMENT(queue.x, queue.count) = (int32_t)at.x;
                ELEMENT(queue.y, queue.count) = (int32_t)at.y;
                queue.indices[queue.count++] = index_in_tile(tile, at);
                if (queue.count == ELEMENTS)
                    fill_queued(context, form, grid, &queue, all_vertices);
            }
        }
    }
    if (queue.count)
        fill_queued(context, form, grid, &queue, all_vertices);
}

FLATTENED void VARIANT(ct_fill_irregular)(const fill_pass *pass, const job_record *job) {
    const patch_grid grid = quad_grid(pass->jobs.grids[job->grid_index]);
    float_quad arena[ARENA_QUADS], controls[3 * MAX_CONTROL_BLOCKS];
    const cache_context context = {
        &pass->scene.tessellations[job->tessellation].tables, arena, {0, 1}};
    irregular_patch form;
    prepare_irregular_job(pass, job, &grid, &context, ARENA_QUADS, controls, &form);
    grid_area residual[RESIDUAL_PARTS];
    uint32_t parts = 0;
    CLUSTESS_UNROLL
    for (uint32_t part = 0; part < RESIDUAL_PARTS; part++) {
        residual[parts] = find_residual(&form.cache, &grid, part, is_copied(pass, job, part % 4));
        parts += count_vertices(residual[parts]) > 0;
    }
    const float8 origin = pair_point(form.head.origin);
    for (tile_cursor at = first_tile_of_job(&grid, job->first_tile); at.left;
         next_tile(&grid, &at)) {
        vec3 *vertices = pass->vertices + at.tile.first_vertex;
        NOT_UNROLLED
        for (uint32_t i = 0; i < 4; i++)
            if (meets_tile(i, &grid, &at.tile))
                fill_chain(arena, shape_of_quadrant(&form.cache, i), origin, i, &grid, &at.tile,
                           vertices);
        put_corners(arena, &form, &grid, &at.tile, vertices, context.team);
        fill_residual(&context, &form, residual, parts, &grid, &at.tile, pass->vertices);
    }
}
