#include "patch_order.h"

#include "shared/arithmetic.h"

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

static void order_in_space(patch_origin *patches, uint32_t first, uint32_t end) {
    if (end - first < 3)
        return;
    /* The index in the range that is a multiple of the highest power of two. */
    const uint32_t shift = bit_width((first ^ (end - 1)) >> 1);
    const uint32_t split = (end - 1) >> shift << shift;
    partition_at(patches, first, end - 1, split, longest_axis(patches + first, end - first));
    order_in_space(patches, first, split);
    order_in_space(patches, split, end);
}

bool ct_list_patches(const clustess_allocator *allocator, const clustess_cage *cage,
                     const cage_topology *topology, patch_list *patches) {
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
        order_in_space(patches->items, first, end);
    }
    return true;
}
