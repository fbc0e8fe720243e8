#include "patch_order.h"

#include "kernel/core/arithmetic.h"

#include <stdlib.h>

static vec3 rest_point(const clustess_cage *cage, const cage_topology *topology, uint32_t corner) {
    const float *point = cage->rest_points + (size_t)3 * topology->corners[corner].vertex;
    return make_vec3(point[0], point[1], point[2]);
}

static bool add_face(const clustess_allocator *allocator, const clustess_cage *cage,
                     const cage_topology *topology, uint32_t face, patch_list *patches) {
    const uint32_t first = topology->face_starts[face], size = face_size(topology, face);
    vec3 middle = {0, 0, 0};
    for (uint32_t i = 0; cage->rest_points && i < size; i++)
        middle = add_scaled(middle, 1 / (float)size, rest_point(cage, topology, first + i));
    for (uint32_t i = 0; i < (is_one_patch(topology, face) ? 1 : size); i++) {
        const vec3 centre = is_one_patch(topology, face) || !cage->rest_points
                                ? middle
                                : times(0.5f, plus(middle, rest_point(cage, topology, first + i)));
        const patch_origin origin = {first + i,
                                     cage->face_materials ? cage->face_materials[face] : 0,
                                     {centre.x, centre.y, centre.z}};
        if (!ARRAY_PUSH(allocator, *patches, origin))
            return false;
    }
    return true;
}

static int by_material(const void *first, const void *second) {
    const patch_origin *a = first, *b = second;
    if (a->material != b->material)
        return a->material < b->material ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

static int longest_axis(const patch_origin *patches, size_t count) {
    box bound = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++)
        bound = box_with(
            bound, make_vec3(patches[i].centre[0], patches[i].centre[1], patches[i].centre[2]));
    const vec3 size = minus(bound.high, bound.low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/* Quickselect: afterwards no patch before `split` lies beyond one after it. */
static void partition_at(patch_origin *patches, ptrdiff_t low, ptrdiff_t high, ptrdiff_t split,
                         int axis) {
    while (low < high) {
        const float pivot = patches[split].centre[axis];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (patches[left].centre[axis] < pivot)
                left++;
            while (pivot < patches[right].centre[axis])
                right--;
            if (left <= right) {
                const patch_origin moved = patches[left];
                patches[left++] = patches[right];
                patches[right--] = moved;
            }
        }
        if (right < split)
            low = left;
        if (split < left)
            high = right;
    }
}

typedef struct cell {
    uint32_t first, end;
} cell;

/* Returns where the second half starts: at the end, if the cell is too small to split. */
static uint32_t split_cell(patch_origin *patches, cell whole) {
    if (whole.end - whole.first < 3)
        return whole.end;
    /* The index in the range that is a multiple of the highest power of two. */
    const uint32_t shift = bit_width((whole.first ^ (whole.end - 1)) >> 1);
    const uint32_t split = (whole.end - 1) >> shift << shift;
    partition_at(patches, whole.first, whole.end - 1, split,
                 longest_axis(patches + whole.first, whole.end - whole.first));
    return split;
}

static void order_cell(patch_origin *patches, cell whole) {
    const uint32_t split = split_cell(patches, whole);
    if (split == whole.end)
        return;
    order_cell(patches, (cell){whole.first, split});
    order_cell(patches, (cell){split, whole.end});
}

enum {
    TOP_CELLS = 4 * MAX_CHUNKS, /* cells differ in size */
    LEAST_SHARED_CELL = 4096
};

/* The cells of one level near the tree's root. */
typedef struct tree_level {
    patch_origin *patches;
    cell cells[TOP_CELLS];
    uint32_t count;
} tree_level;

static void split_task(void *data, uint32_t index) {
    tree_level *level = data;
    const cell whole = level->cells[index];
    level->cells[index].end = split_cell(level->patches, whole);
    level->cells[level->count + index] = (cell){level->cells[index].end, whole.end};
}

static void order_task(void *data, uint32_t index) {
    const tree_level *level = data;
    order_cell(level->patches, level->cells[index]);
}

static void order_in_space(const build_threads *workers, patch_origin *patches, cell whole) {
    if (whole.end - whole.first < LEAST_SHARED_CELL) {
        order_cell(patches, whole);
        return;
    }
    tree_level level = {patches, {whole}, 1};
    for (; level.count < TOP_CELLS; level.count *= 2)
        ct_run_tasks(workers, split_task, &level, level.count);
    ct_run_tasks(workers, order_task, &level, level.count);
}

bool ct_list_patches(const build_threads *workers, const clustess_cage *cage,
                     const cage_topology *topology, patch_list *patches) {
    const clustess_allocator *allocator = &workers->allocator;
    if (!ARRAY_RESERVE(allocator, *patches, topology->face_count))
        return false;
    for (uint32_t face = 0; face < topology->face_count; face++)
        if (!topology->face_is_hole[face] && !add_face(allocator, cage, topology, face, patches))
            return false;
    if (cage->face_materials)
        qsort(patches->items, patches->count, sizeof *patches->items, by_material);
    for (uint32_t first = 0, end = 0; cage->rest_points && first < patches->count; first = end) {
        while (end < patches->count &&
               patches->items[end].material == patches->items[first].material)
            end++;
        order_in_space(workers, patches->items, (cell){first, end});
    }
    return true;
}
