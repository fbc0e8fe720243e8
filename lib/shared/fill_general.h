/* The fill for all that the specialised ones leave: Loop triangles, wide patches, displacement and
 * per-vertex attributes. */
#ifndef CLUSTESS_FILL_GENERAL_H
#define CLUSTESS_FILL_GENERAL_H

#include "displace.h"

typedef struct general_workspace {
    surface_cache positions, uvs;
    point_block controls[MAX_CONTROL_BLOCKS];
} general_workspace;

SHARED void prepare_uvs(patch_shader *self, uint32_t patch_index, uint32_t set,
                        general_workspace *space, team crew) {
    const mesh_tables *tables = self->setting.tables;
    const uint32_t *positions = tables->words + CLUSTESS_TABLE_UV_SETS + (size_t)2 * set;
    self->uvs.source.surface = NULL;
    if (!positions[0])
        return;
    const uint32_t surface = tables->words[positions[0] + patch_index];
    const surface_source source = {tables->surfaces + (surface & ~3u),
                                   (const char *)(tables->words + positions[1]), sizeof(vec3),
                                   surface & 3};
    self->uvs = prepare_evaluator(&self->setting, source, space->controls, &space->uvs, crew);
}

SHARED clustess_sample sample_of_vertex(const placement *grid, const tile_area *tile,
                                        uint32_t index) {
    const grid_vertex vertex = vertex_of_tile(tile, index);
    return sample_of(grid, vertex.x, vertex.y);
}

SHARED void fill_uvs(const patch_shader *self, const job *task, float_pair *uvs, team crew) {
    for (uint32_t index = task->first_tile, end = job_end(task, &self->grid); index < end;
         index++) {
        const tile_area tile = tile_at(&self->grid, index);
        for (uint32_t i = crew.lane; i < clustess_tile_vertices(tile.width, tile.height);
             i += crew.lanes) {
            const vec3 value = evaluate_uv(self, sample_of_vertex(&self->grid, &tile, i)).value;
            const float_pair uv = {value.x, value.y};
            uvs[tile.first_vertex + i] = uv;
        }
    }
}

SHARED void fill_vertices(const frame *work, const patch_shader *self, const job *task,
                          uint32_t face, team crew) {
    for (uint32_t index = task->first_tile, end = job_end(task, &self->grid); index < end;
         index++) {
        const tile_area tile = tile_at(&self->grid, index);
        for (uint32_t i = crew.lane; i < clustess_tile_vertices(tile.width, tile.height);
             i += crew.lanes) {
            const shaded_vertex made = shade_vertex(self, sample_of_vertex(&self->grid, &tile, i));
            work->vertices[tile.first_vertex + i] = made.position;
            if (work->normals)
                work->normals[tile.first_vertex + i] = made.normal;
            if (work->faces)
                work->faces[tile.first_vertex + i] = face;
        }
    }
}

SHARED void fill_general_job(const frame *work, const job *task, general_workspace *space,
                             team crew) {
    const tessellation_record *tessellation = &work->tessellations[task->tessellation];
    const uint32_t patch_index = task->slot - tessellation->first_slot;
    const patch piece = tessellation->tables.patches[patch_index];
    const placement grid = work->placements[task->slot];
    const patch_setting setting = {&tessellation->tables, max_u32(grid.width, grid.height),
                                   is_triangle_grid(&grid)};
    const evaluator positions =
        prepare_evaluator(&setting, positions_of_job(tessellation, task, piece.kind),
                          space->controls, &space->positions, crew);
    patch_shader self = {setting,
                         grid,
                         positions,
                         positions,
                         find_displacement(work, piece.material),
                         (piece.flags & CLUSTESS_TILE_TRANSPOSED) != 0,
                         work->normals != NULL};
    /* The displacement's own set comes last, and stays prepared. */
    const uint32_t last = self.displacement ? self.displacement->uv_set : 0;
    for (uint32_t i = 1; i <= CLUSTESS_MAX_UV_SETS; i++) {
        const uint32_t set = (last + i) % CLUSTESS_MAX_UV_SETS;
        if (work->uvs[set] || (self.displacement && set == last))
            prepare_uvs(&self, patch_index, set, space, crew);
        if (work->uvs[set])
            fill_uvs(&self, task, work->uvs[set], crew);
    }
    fill_vertices(work, &self, task, piece.face, crew);
}

#endif
