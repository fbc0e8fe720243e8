/* The fills that evaluate every vertex on its own: wide patches, Loop triangles, displacement
 * and attributes. They differ only in their fill_reach. */
#ifndef CLUSTESS_FILL_EVALUATED_H
#define CLUSTESS_FILL_EVALUATED_H

#include "displace.h"
#include "stores.h"

typedef struct shading_workspace {
    surface_cache cache, uv_cache;
    union {
        point_block arena[POSITION_ARENA_BLOCKS];
        spline_lines lines;
    };
    point_block uv_arena[UV_ARENA_BLOCKS];
    union {
        point_block controls[MAX_CONTROL_BLOCKS];
        tile_points points;
    };
    shading_constants constants;
} shading_workspace;

SHARED void start_workspace(shading_workspace *space) {
    space->constants.copied = NULL;
}

/* What a fill knows of its patches beforehand. */
typedef enum known_kind {
    KNOWN_SPLINE,
    KNOWN_IRREGULAR,
    NOT_KNOWN
} known_kind;

SHARED uint32_t kind_of_patch(const patch *piece, fill_reach reach, known_kind known) {
    return known == KNOWN_IRREGULAR
               ? (uint32_t)KIND_IRREGULAR
               : min_u32(piece->kind, known == KNOWN_SPLINE    ? KIND_CREASED
                                      : reach == REACH_GENERAL ? KIND_WIDE
                                                               : KIND_IRREGULAR);
}

/* A team steps through a tile from a multiple of 8 vertices, which is the start of a sector in
 * every buffer. Lanes outside the tile repeat its first or last vertex. */
typedef struct tile_walk {
    tile_area tile;
    int32_t first;
    uint32_t count, row_reciprocal;
} tile_walk;

SHARED void prepare_tile(const placement *grid, const tile_area *tile, bool needs_lines,
                         shading_workspace *space, team crew) {
    sync_team();
    KEEP_ROLLED
    for (uint32_t i = crew.lane; i < count_tile_lines(grid, tile); i += crew.lanes) {
        const tile_line line = find_tile_line(grid, tile, i, &space->points);
        if (needs_lines)
            collapse_along_line(line, space->cache.sides, &space->lines);
    }
    sync_team();
}

SHARED tile_walk start_walk(tile_area tile, team crew) {
    const tile_walk walk = {tile, crew.lanes > 1 ? -(int32_t)(tile.first_vertex % 8) : 0,
                            clustess_tile_vertices(tile.width, tile.height),
                            small_quotient(65536, (uint8_t)tile.width + 1u) + 1};
    return walk;
}

SHARED uint32_t index_of_walk(const tile_walk *walk, team crew) {
    const int32_t own = walk->first + (int32_t)crew.lane;
    return min_u32(own > 0 ? (uint32_t)own : 0, walk->count - 1);
}

SHARED patch_point point_on_triangle(const placement *grid, const tile_area *tile, uint32_t index) {
    const grid_vertex vertex = vertex_of_tile(tile, index);
    return point_of_sample(sample_of(grid, vertex.x, vertex.y), true);
}

SHARED line_pair lines_of_walk(const placement *grid, const tile_walk *walk, uint32_t index) {
    const uint32_t y = index * walk->row_reciprocal >> 16; /* exact for a cluster's 256 vertices */
    return lines_of_vertex(grid, &walk->tile, index - y * (walk->tile.width + 1), y);
}

SHARED float_quad bilinear_terms(float low_left, float low_right, float high_left,
                                 float high_right) {
    const float_quad terms = {{low_left, low_right - low_left, high_left - low_left,
                               (high_right - high_left) - (low_right - low_left)}};
    return terms;
}

/* A set that the mesh lacks is bilinear, and so is a spline whose sides are all sharp. */
SHARED void prepare_uvs(patch_shader *self, const patch *piece, uint32_t patch_index, uint32_t set,
                        bool is_wanted, shading_workspace *space, team crew) {
    const mesh_tables *tables = self->setting.tables;
    const uint32_t *parts = tables->words + CLUSTESS_TABLE_UV_SETS + (size_t)2 * set;
    const float is_transposed = piece->flags & CLUSTESS_TILE_TRANSPOSED ? 1.0f : 0.0f;
    vec3 corners[4] = {{0, 0, 0},
                       {1 - is_transposed, is_transposed, 0},
                       {is_transposed, 1 - is_transposed, 0},
                       {1, 1, 0}};
    self->has_bilinear_uvs = true;
    if (is_wanted && parts[0]) {
        const uint32_t surface = tables->words[parts[0] + patch_index];
        const surface_source source = {tables->surfaces + (surface & ~3u),
                                       (const char *)(tables->words + parts[1]), sizeof(vec3),
                                       surface & 3};
        const bool is_creased = source.kind == KIND_CREASED;
        const float_quad sides = side_sharpnesses(source.surface, is_creased);
        CLUSTESS_UNROLL
        for (uint32_t i = 0; i < 4; i++)
            if (is_creased)
                corners[i] = value_of_source(&source, 5 + i % 2 + i / 2 * 4);
        if (smaller(smaller(sides.at[0], sides.at[1]), smaller(sides.at[2], sides.at[3])) <
            CLUSTESS_INFINITELY_SHARP) {
            const cache_request request = {self->setting.steps, UV_ARENA_BLOCKS, false};
            self->uvs.kind = source.kind;
            cache_surface(tables, &source, request, space->controls, &space->uv_cache,
                          space->uv_arena, crew);
            self->has_bilinear_uvs = false;
            return;
        }
    }
    sync_team();
    if (crew.lane == 0) {
        space->constants.bilinear_uvs[0] =
            bilinear_terms(corners[0].x, corners[1].x, corners[2].x, corners[3].x);
        space->constants.bilinear_uvs[1] =
            bilinear_terms(corners[0].y, corners[1].y, corners[2].y, corners[3].y);
    }
    sync_team();
}

/* Returns the map's traits. */
SHARED uint32_t prepare_displacement(const displacement_record *displacement, const placement *grid,
                                     shading_constants *constants, team crew) {
    sync_team();
    for (uint32_t i = crew.lane; i < 6; i += crew.lanes)
        *(i < 4 ? &constants->inverse_rates[i] : &constants->inverse_sizes[i - 4]) =
            fraction_of(1, max_u32(i < 4 ? rate_of_side(grid, i) : steps_of_side(grid, i), 1));
    if (constants->copied != displacement) {
        sync_team();
        start_sampler(displacement, &constants->sampler, crew);
        if (crew.lane == 0)
            constants->copied = displacement;
        sync_team();
    }
    return constants->sampler.traits;
}

/* What one pass over a job's tiles writes. The others are NULL. */
typedef struct shading_pass {
    float_pair *uvs;
    vec3 *vertices, *normals;
} shading_pass;

/* False if a vertex may not be finite. */
SHARED bool shade_tile(const patch_shader *self, const shading_pass *pass, const placement *grid,
                       uint32_t tile, shading_workspace *space, team crew) {
    float size = 0;
    tile_walk walk = start_walk(tile_at(grid, tile), crew);
    const bool has_lines = self->setting.reach != REACH_GENERAL &&
                           self->positions.kind <= KIND_CREASED &&
                           walk.tile.height < MAX_SPLINE_ROWS;
    if (!self->setting.is_triangle)
        prepare_tile(grid, &walk.tile, has_lines && (pass->vertices || pass->normals), space, crew);
    for (; walk.first < (int32_t)walk.count; walk.first += (int32_t)crew.lanes) {
        const uint32_t index = index_of_walk(&walk, crew);
        const line_pair lines = lines_of_walk(grid, &walk, index);
        const patch_point at = self->setting.is_triangle
                                   ? point_on_triangle(grid, &walk.tile, index)
                                   : point_in_tile(&walk.tile, &space->points, lines);
        const uint32_t own = (uint32_t)walk.first + crew.lane,
                       first_vertex = walk.tile.first_vertex;
        const jet uv = evaluate_uv(self, at);
        const float_pair pair = {uv.value.x, uv.value.y};
        if (pass->uvs && own < walk.count)
            pass->uvs[first_vertex + own] = pair;
        if (!pass->vertices && !pass->normals)
            continue;
        const shaded_vertex made =
            self->setting.reach == REACH_GENERAL
                ? shade_vertex(self, at, uv)
                : shade_along_normal(self, at, has_lines ? &space->lines : NULL, lines, &uv);
        if (pass->vertices)
            store_vectors(pass->vertices + first_vertex, walk.first, walk.count, made.position,
                          crew);
        if (pass->normals)
            store_vectors(pass->normals + first_vertex, walk.first, walk.count, made.normal, crew);
        size += (fabsf(made.position.x) + fabsf(made.position.y)) + fabsf(made.position.z);
    }
    return self->setting.reach == REACH_ATTRIBUTES || !may_be_infinite(make_vec3(size, 0, 0));
}

SHARED placement grid_of_job(const frame *work, const job *task, fill_reach reach) {
    return reach == REACH_GENERAL ? work->placements[task->slot]
                                  : quad_grid(work->placements[task->slot]);
}

/* A job's vertices follow one another. */
SHARED void write_faces(uint32_t *faces, uint32_t face, const job *task, const placement *grid,
                        team crew) {
    const tile_area last = tile_at(grid, job_end(task, grid) - 1);
    const uint32_t first = tile_at(grid, task->first_tile).first_vertex,
                   end = last.first_vertex + clustess_tile_vertices(last.width, last.height);
    KEEP_ROLLED
    for (uint32_t i = first / 8 * 8 + crew.lane; i < end; i += crew.lanes)
        if (i >= first)
            faces[i] = face;
}

/* Undisplaced splines and coarse grids get their positions from their own fills, so that their bits
 * are the same with attributes and without. */
SHARED void shade_job(const frame *work, const job *task, fill_reach reach, known_kind known,
                      shading_workspace *space, team crew) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t patch_index = task->slot - tessellation->first_slot;
    const patch piece = tessellation->tables.patches[patch_index];
    const uint32_t kind = kind_of_patch(&piece, reach, known);
    const placement grid = grid_of_job(work, task, reach);
    if (work->faces)
        write_faces(work->faces, piece.face, task, &grid, crew);
    const patch_setting setting = make_setting(reach, &tessellation->tables, &grid);
    const displacement_record *displacement =
        reach == REACH_ATTRIBUTES ? NULL : find_displacement(work, piece.material);
    if (reach == REACH_DISPLACED && !displacement)
        __builtin_unreachable();
    const bool has_normals = reach != REACH_DISPLACED && work->normals;
    const surface_source source = positions_of_job(tessellation, task, kind);
    const cache_request request = {setting.steps, POSITION_ARENA_BLOCKS, true};
    cache_surface(setting.tables, &source, request, space->controls, &space->cache, space->arena,
                  crew);
    patch_shader self = {setting,
                         {kind, &space->cache, space->arena,
                          known == KNOWN_SPLINE ? FOR_RARE_VERTICES : FOR_POSITIONS},
                         {KIND_PLAIN, &space->uv_cache, space->uv_arena, FOR_UVS},
                         &space->constants,
                         0,
                         true,
                         displacement != NULL,
                         has_normals};
    /* Undisplaced, only control points can be at fault, and a spline's own fill checks those. */
    if (reach == REACH_ATTRIBUTES && kind == KIND_IRREGULAR && space->cache.has_huge_values)
        suspect_inactive(work);
    if (displacement)
        self.map_traits = prepare_displacement(displacement, &grid, &space->constants, crew);

    /* One UV set shares its pass with all else: the displacement's, if there is one. */
    const uint32_t main_set = displacement ? displacement->uv_set : bit_width(work->uv_sets >> 1);
    for (uint32_t sets = work->uv_sets | 1u << main_set; sets;) {
        const uint32_t set = bit_width(sets >> 1);
        sets -= 1u << set;
        const bool is_main = set == main_set,
                   writes_positions = displacement || reach == REACH_GENERAL ||
                                      (kind == KIND_IRREGULAR && !is_coarse(&grid));
        const shading_pass pass = {work->uv_sets >> set & 1 ? work->uvs[set] : NULL,
                                   is_main && writes_positions ? work->vertices : NULL,
                                   is_main && has_normals ? work->normals : NULL};
        prepare_uvs(&self, &piece, patch_index, set, pass.uvs || displacement, space, crew);
        /* Read again, to spare registers while the caches are built. */
        const placement tiled = grid_of_job(work, task, reach);
        for (uint32_t index = task->first_tile, end = job_end(task, &tiled); index < end; index++)
            if (!shade_tile(&self, &pass, &tiled, index, space, crew))
                suspect_inactive(work);
    }
}

#endif
