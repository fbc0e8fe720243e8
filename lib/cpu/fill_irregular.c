/* Fills irregular and coarse quads on the CPU. */
#include "stages.h"

#include "job_sides.h"
#include "shared/coarse.h"
#include "shared/left_over.h"
#include "vertex_pairs.h"

static const team alone = {0, 1};

/* A leaf's columns or rows in one tile. */
typedef struct leaf_lines {
    line_run run;
    uint32_t offset; /* of the first, in the tile */
} leaf_lines;

/* As parameter_of_line. */
static leaf_lines find_leaf_lines(leaf_side side, uint32_t steps, uint32_t tile_start,
                                  uint32_t tile_size) {
    const line_range lines = lines_in_tile(lines_of_leaf(side, steps), tile_start, tile_size);
    return (leaf_lines){{(float)(int32_t)(side.is_high ? steps - lines.first : lines.first),
                         side.is_high ? -1.0f : 1.0f, (float)(int32_t)steps, count_lines(lines),
                         axis_of_leaf(side)},
                        lines.first - tile_start};
}

/* The leaves of find_leaf_area, level by level, since those of a level share their lines. */
static void fill_chain(const irregular_workspace *space, lanes origin, uint32_t number,
                       const placement *grid, const tile_area *tile, vec3 *vertices) {
    const cached_quadrant part = space->cache.quadrants[number];
    const uint32_t levels = part.chain / 2u, stride = tile->width + 1;
    const float_quad *terms = (const float_quad *)space->arena + part.first_quad;
    const tree_leaf *creases = space->cache.creases + part.first_slot,
                    *end = creases + leaves_with_areas(part);
    for (uint32_t level = levels > 0; creases < end; level++) {
        leaf_lines columns[2], rows[2];
        for (uint32_t is_far = 0; is_far <= (level > 0); is_far++) {
            columns[is_far] = find_leaf_lines((leaf_side){level, is_right_corner(number), is_far},
                                              grid->width, tile->x, tile->width);
            rows[is_far] = find_leaf_lines((leaf_side){level, is_top_corner(number), is_far},
                                           grid->height, tile->y, tile->height);
        }
        NOT_UNROLLED
        for (uint32_t child = !(part.chain % 2 && level == levels); child < 4 && creases < end;
             child++, creases++, terms += LEAF_STRIDE) {
            const leaf_lines *across = &columns[is_right_corner(child)],
                             *up = &rows[is_top_corner(child)];
            if (!across->run.count || !up->run.count)
                continue;
            line_weights along_u, along_v;
            weigh_lines(across->run, creases->sharpness_u, 0, &along_u);
            weigh_lines(up->run, creases->sharpness_v, 0, &along_v);
            const packed_patch packed = pack_terms((const point_block *)terms, origin);
            fill_rectangle(OF_TERMS, &packed, &along_u, &along_v,
                           (rectangle){vertices + (up->offset * stride + across->offset),
                                       across->run.count, up->run.count, stride});
        }
    }
}

static bool meets_tile(uint32_t quadrant_number, const placement *grid, const tile_area *tile) {
    const leaf_side along_u = {0, is_right_corner(quadrant_number), false},
                    along_v = {0, is_top_corner(quadrant_number), false};
    return count_lines(lines_in_tile(lines_of_leaf(along_u, grid->width), tile->x, tile->width)) &&
           count_lines(lines_in_tile(lines_of_leaf(along_v, grid->height), tile->y, tile->height));
}

static void fill_left_over(const patch_setting *setting, const irregular_workspace *space,
                           grid_area area, const placement *grid, const tile_area *tile,
                           vec3 *all_vertices) {
    const line_range columns = lines_in_tile(area.columns, tile->x, tile->width),
                     rows = lines_in_tile(area.rows, tile->y, tile->height);
    for (grid_vertex at = {0, rows.first}; at.y < rows.end; at.y++)
        for (at.x = columns.first; at.x < columns.end; at.x++)
            all_vertices[index_in_tile(tile, at)] = evaluate_left_over(setting, space, grid, at);
}

FLATTENED void VARIANT(ct_fill_irregular)(const frame *work, const job *task) {
    const placement grid = quad_grid(work->placements[task->slot]);
    const patch_setting setting =
        make_setting(REACH_IRREGULAR, &work->tessellations[task->tessellation].tables, &grid);
    irregular_workspace space;
    point_block controls[MAX_CONTROL_BLOCKS];
    cache_irregular_job(work, task, &setting, controls, &space, alone);
    grid_area left_over[LEFT_OVER_PARTS];
    uint32_t parts = 0;
    CLUSTESS_UNROLL
    for (uint32_t part = 0; part < LEFT_OVER_PARTS; part++) {
        left_over[parts] =
            find_left_over(&space.cache, &grid, part, is_copied(work, task, part % 4));
        parts += count_vertices(left_over[parts]) > 0;
    }
    const lanes origin = pair_point(space.cache.origin);
    for (tile_cursor at = first_tile_of_job(&grid, task->first_tile); at.left;
         next_tile(&grid, &at)) {
        vec3 *vertices = work->vertices + at.tile.first_vertex;
        NOT_UNROLLED
        for (uint32_t i = 0; i < 4; i++)
            if (meets_tile(i, &grid, &at.tile))
                fill_chain(&space, origin, i, &grid, &at.tile, vertices);
        put_corners(&space, &grid, &at.tile, vertices, alone);
        for (uint32_t i = 0; i < parts; i++)
            fill_left_over(&setting, &space, left_over[i], &grid, &at.tile, work->vertices);
    }
}

FLATTENED void VARIANT(ct_fill_coarse)(const frame *work, const job *task) {
    coarse_patch form;
    load_coarse_patch(work, task, &form, alone);
    for (uint32_t i = 0; i < clustess_tile_vertices(form.grid.width, form.grid.height); i++)
        work->vertices[form.grid.first.vertices + i] = coarse_vertex(&form, i);
}
