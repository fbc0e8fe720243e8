/* From demands to rates, from rates to tiles, and from tiles to clusters. */
#ifndef CLUSTESS_TILING_H
#define CLUSTESS_TILING_H

#include "kernel/core/jobs.h"
#include "kernel/rates/measure.h"

/* A Loop patch is one triangular tile, or squares with triangles along the diagonal. */
enum {
    LARGEST_TRIANGLE = 16,
    LARGEST_SQUARE = 11,
    LARGEST_SQUARE_IN_CELL = 8 /* its tiles must all be of one size */
};

enum {
    MAX_TOPOLOGIES = 4096
};

typedef struct topology_table {
    uint16_t single_tile[MAX_TILE_SIDE][MAX_TILE_SIDE + 1]; /* [width - 1][height] */
    uint32_t cluster_bytes[MAX_TOPOLOGIES];                 /* all that a cluster costs */
} topology_table;

/* All that decides a patch's grid, besides the budget's scale. */
typedef struct dicing_inputs {
    scene_records scene;
    const dicing_settings *settings;
    const uint32_t *demands; /* see rates_pass */
    uint32_t min_rate;
    cell_tree cells;
} dicing_inputs;

typedef struct rate_rule {
    float scale, max_rate, rounding_slack;
    uint32_t min_rate;
    float spread; /* see WIDEST_SPREAD. Sides take all of it. */
    bool is_nested, has_cells;
} rate_rule;

/* At a scale of 0, a nested frame is the same minimum as any other. */
SHARED rate_rule rule_at_scale(const dicing_inputs *inputs, float scale) {
    const bool is_nested = inputs->cells.nodes && scale > 0;
    const rate_rule rule = {scale,
                            inputs->settings->max_rate,
                            inputs->settings->rounding_slack,
                            inputs->min_rate,
                            is_nested ? smaller(3 * (1 - scale), WIDEST_SPREAD) : 0,
                            is_nested,
                            is_nested && inputs->cells.counters->nodes};
    return rule;
}

/* Then it is laid out by cell_layout.h. */
SHARED bool has_node(const dicing_inputs *inputs, const rate_rule *rule, uint32_t grid_index) {
    return rule->has_cells && (inputs->cells.roots[grid_index] & ROOT_HAS_NODE);
}

/* Of a patch that has a node. See cell_node. */
SHARED allocation *size_of_root(const dicing_inputs *inputs, uint32_t grid_index) {
    return &inputs->cells.nodes[inputs->cells.roots[grid_index] >> ROOT_NODE_SHIFT].size;
}

/* Of the power of two that is nearest in ratio. `share` is of the spread. */
SHARED uint32_t nested_exponent(const rate_rule *rule, float demand, float share, float max_rate) {
    const float scaled = fabsf(demand) * rule->scale * fmaf(-share, rule->spread, 1);
    const uint32_t nearest = (bits_of_float(larger(scaled * 1.41421356f, 1)) >> 23) - 127;
    return max_u32(min_u32(nearest, (bits_of_float(max_rate) >> 23) - 127),
                   bit_width(rule->min_rate - 1));
}

SHARED uint32_t rounded_rate(const rate_rule *rule, float demand, float share) {
    if (rule->is_nested)
        return 1u << nested_exponent(rule, demand, share, rule->max_rate);
    const float scaled = fmaf(smaller(demand, rule->max_rate), rule->scale, -rule->rounding_slack);
    return max_u32((uint32_t)ceilf(larger(scaled, 0)), rule->min_rate);
}

SHARED uint32_t side_rate(const rate_rule *rule, float demand, float share, uint32_t edge) {
    const uint32_t rate = edge & EDGE_DEGENERATE ? 1 : rounded_rate(rule, demand, share);
    const uint32_t even = rate + rate % 2;
    return edge & EDGE_HALF ? even / 2 : edge & EDGE_EVEN ? even : rate;
}

SHARED uint32_t count_max_rate_edges(const rate_rule *rule, const patch_record *patch,
                                     const patch_demand *demand) {
    uint32_t count = 0;
    CLUSTESS_UNROLL
    for (int side = 0; side < 4; side++)
        count += (patch->edges[side] & EDGE_COUNTED) &&
                 demand->at[side] - rule->rounding_slack > rule->max_rate - 1;
    return count;
}

/* Picks the tile shape that covers the grid in the fewest clusters, squarer shapes first. */
SHARED void choose_tile_shape(patch_grid *grid) {
    const uint32_t width = grid->width, height = grid->height;
    const uint32_t widths[] = {16, 8, 11, 12, 10, 14, 9, 18, 7, 21, 6, 25, 5, 32, 4};
    const uint32_t fewest_possible = divide_up(width * height, MAX_TILE_QUADS);
    uint32_t fewest = UINT32_MAX;
    CLUSTESS_UNROLL
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        const uint32_t across = widths[i], down = MAX_TILE_QUADS / across;
        const uint32_t count = divide_up(width, across) * divide_up(height, down);
        if (count < fewest) {
            fewest = count;
            grid->tile_width = (uint8_t)min_u32(across, width);
            grid->tile_height = (uint8_t)min_u32(down, height);
        }
        if (fewest == fewest_possible)
            break;
    }
}

/* Sizes a grid that has its rates, for an interior of at least `width` by `height`, and tiles it. A
 * Loop patch's grids are as high as wide. */
SHARED void size_grid(patch_grid *grid, uint32_t width, uint32_t height, bool is_loop,
                      uint32_t square_side) {
    width = max_u32(max_u32(grid->rates[0], grid->rates[2]), width);
    height = max_u32(max_u32(grid->rates[1], grid->rates[3]), height);
    grid->width = (uint16_t)(is_loop ? max_u32(width, height) : width);
    grid->height = is_loop ? grid->width : (uint16_t)height;
    if (grid->rates[3])
        choose_tile_shape(grid);
    else
        grid->tile_width = grid->tile_height =
            (uint8_t)(grid->width <= LARGEST_TRIANGLE ? grid->width : square_side);
}

/* A patch's rates, grid size and tile shape. Packing and placing it come later. */
SHARED patch_grid dice_patch(const rate_rule *rule, const patch_record *patch,
                             const patch_demand *demand) {
    patch_grid grid = {{0, 0, 0, 0}, {0, 0, 0, 0}, 0, 0, 0, 0, 1, 0};
    CLUSTESS_UNROLL
    for (uint32_t side = 0; side < 4; side++)
        grid.rates[side] = (uint16_t)(has_demand(patch, side)
                                          ? side_rate(rule, demand->at[side], 1, patch->edges[side])
                                          : 0);
    const uint32_t interior = patch->flags & CLUSTESS_TILE_SUBFACE ? EDGE_HALF : 0,
                   number = 2 * (patch->face + patch->subface);
    size_grid(&grid,
              side_rate(rule, demand->at[DEMAND_INTERIOR_U], share_of_spread(number), interior),
              side_rate(rule, demand->at[DEMAND_INTERIOR_V], share_of_spread(number + 1), interior),
              patch->flags & CLUSTESS_TILE_LOOP, LARGEST_SQUARE);
    return grid;
}

SHARED bool is_triangle_grid(const patch_grid *grid) {
    return grid->rates[3] == 0;
}

SHARED uint32_t tile_columns(const patch_grid *grid) {
    return small_quotient(grid->width - 1u, grid->tile_width) + 1;
}

SHARED uint32_t tile_rows(const patch_grid *grid) {
    return small_quotient(grid->height - 1u, grid->tile_height) + 1;
}

SHARED uint32_t tile_count(const patch_grid *grid) {
    const uint32_t columns = tile_columns(grid);
    return is_triangle_grid(grid) ? columns * (columns + 1) / 2 : columns * tile_rows(grid);
}

SHARED uint32_t collapsed_triangles(const patch_grid *grid) {
    return 2u * grid->width + (is_triangle_grid(grid) ? 1u : 2u) * grid->height -
           (uint32_t)(grid->rates[0] + grid->rates[1] + grid->rates[2] + grid->rates[3]);
}

/* The functions of grid.h take a height of 0 for a triangle. */
SHARED uint32_t height_as_tile(const patch_grid *grid) {
    return is_triangle_grid(grid) ? 0 : grid->height;
}

SHARED uint32_t max_cluster_tiles(uint32_t width, uint32_t height) {
    return min_u32(
        small_quotient(CLUSTESS_MAX_CLUSTER_TRIANGLES, clustess_tile_triangles(width, height)),
        small_quotient(CLUSTESS_MAX_CLUSTER_VERTICES, clustess_tile_vertices(width, height)));
}

/* Patches with equal keys may share a cluster. 0 for a patch that cannot. */
SHARED uint64_t packing_key(const patch_grid *grid, const patch_record *patch) {
    if (grid->width != grid->tile_width || grid->height != grid->tile_height ||
        2 * clustess_tile_triangles(grid->width, height_as_tile(grid)) >
            CLUSTESS_MAX_CLUSTER_TRIANGLES)
        return 0;
    return (uint64_t)patch->material << 32 | (uint32_t)grid->width << 8 | grid->height;
}

/* Shares clusters among `alike`, the patches of a group that have the packing key of its patch
 * `index`, and returns the first patch of that one's cluster. Aligned runs of a group are compact,
 * so patches look only within a run a few clusters long. */
SHARED uint32_t pack_patch(patch_grid *grid, uint64_t alike, uint32_t index) {
    const uint32_t capacity = max_cluster_tiles(grid->width, height_as_tile(grid));
    const uint32_t run = 2u << bit_width(capacity - 1);
    if (run < GROUP_PATCHES)
        alike &= (((uint64_t)1 << run) - 1) << (index & ~(run - 1));
    const uint32_t rank = count_bits(alike & (((uint64_t)1 << index) - 1));
    const uint32_t leader_rank = small_quotient(rank, capacity) * capacity,
                   position = rank - leader_rank;
    grid->position = (uint8_t)position;
    grid->cluster_tiles = (uint8_t)min_u32(capacity, count_bits(alike) - leader_rank);
    uint32_t leader = 0;
    CLUSTESS_UNROLL
    for (uint32_t step = GROUP_PATCHES / 2; step; step /= 2)
        if (count_bits(alike & (((uint64_t)1 << (leader + step)) - 1)) <= leader_rank)
            leader += step;
    return leader;
}

/* Vertices on the borders between tiles count once for each. */
SHARED uint32_t patch_vertices(const patch_grid *grid) {
    const uint32_t columns = tile_columns(grid), across = grid->width + columns;
    return is_triangle_grid(grid) ? across * (across + 1) / 2
                                  : across * (grid->height + tile_rows(grid));
}

/* What a patch allocates: the first patch of a shared cluster allocates for all of them. */
SHARED allocation patch_allocation(const patch_grid *grid) {
    const uint32_t tiles = tile_count(grid), copies = grid->position ? 0 : grid->cluster_tiles;
    const allocation size = {grid->position ? 0 : tiles,
                             copies * clustess_tile_triangles(grid->width, height_as_tile(grid)),
                             copies * tiles, copies * patch_vertices(grid)};
    return size;
}

SHARED allocation allocation_sum(allocation a, allocation b) {
    const allocation sum = {a.clusters + b.clusters, a.triangles + b.triangles, a.tiles + b.tiles,
                            a.vertices + b.vertices};
    return sum;
}

/* `leader_first` is what the first patch of the cluster allocated. */
SHARED void place_patch(patch_grid *grid, allocation leader_first) {
    const uint32_t before = grid->position;
    const allocation within = {
        0, before * clustess_tile_triangles(grid->width, height_as_tile(grid)), before,
        before * clustess_tile_vertices(grid->width, height_as_tile(grid))};
    grid->first = allocation_sum(leader_first, within);
}

SHARED uint32_t topology_of(const topology_table *table, uint32_t width, uint32_t height,
                            uint32_t tiles) {
    return table->single_tile[width - 1][height] + tiles - 1;
}

SHARED void add_amounts(clustess_amounts *sum, const clustess_amounts *more) {
    sum->triangles += more->triangles;
    sum->vertices += more->vertices;
    sum->clusters += more->clusters;
    sum->tiles += more->tiles;
    sum->bytes += more->bytes;
}

/* Any number of threads may call this at once. */
SHARED void add_to_amounts(clustess_amounts *total, const clustess_amounts *more) {
    add_to_total(&total->triangles, more->triangles);
    add_to_total(&total->vertices, more->vertices);
    add_to_total(&total->clusters, more->clusters);
    add_to_total(&total->tiles, more->tiles);
    add_to_total(&total->bytes, more->bytes);
}

/* Any amounts that fit a budget also fit these 32 bits. */
SHARED allocation allocation_of_amounts(const clustess_amounts *amounts) {
    const allocation size = {(uint32_t)amounts->clusters, (uint32_t)amounts->triangles,
                             (uint32_t)amounts->tiles, (uint32_t)amounts->vertices};
    return size;
}

SHARED void tally_patch(const topology_table *table, const patch_grid *grid,
                        clustess_amounts *tally) {
    if (grid->position)
        return;
    const allocation size = patch_allocation(grid);
    clustess_amounts amounts = {size.triangles, size.vertices, size.clusters, size.tiles, 0};
    const uint32_t columns = small_quotient(grid->width, grid->tile_width),
                   rows = small_quotient(grid->height, grid->tile_height);
    /* Whole tiles, and those of the last column, the last row and their corner. On a triangle, the
     * diagonal stands in for the last row. */
    const bool is_triangle = is_triangle_grid(grid);
    CLUSTESS_UNROLL
    for (int shape = 0; shape < 4; shape++) {
        const uint32_t width =
            shape % 2 ? grid->width - columns * grid->tile_width : grid->tile_width;
        const uint32_t height = shape < 2     ? grid->tile_height
                                : is_triangle ? 0
                                              : grid->height - rows * grid->tile_height;
        const uint32_t count = shape == 0 && is_triangle
                                   ? columns * (columns - 1) / 2
                                   : (shape % 2 ? 1 : columns) * (shape / 2 ? 1 : rows);
        if (width && (height || is_triangle))
            amounts.bytes +=
                (uint64_t)count *
                table->cluster_bytes[topology_of(table, width, height, grid->cluster_tiles)];
    }
    add_amounts(tally, &amounts);
}

SHARED uint32_t job_count(const patch_grid *grid) {
    return divide_up(tile_count(grid), JOB_TILES);
}

#endif
