#include "cage_check.h"

#include "base/failure.h"
#include "base/host_memory.h"

#include <stdio.h>

/* Patch and edge indices leave four bits of a word for flags. */
enum {
    MAX_CAGE_ELEMENTS = 1 << 26
};

static clustess_status check_indices(const int32_t *indices, size_t count, size_t limit,
                                     const char *field, const char *elements,
                                     clustess_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!is_index_below(indices[i], limit))
            return INVALID(error, "cage.%s[%zu] is %d, but the cage has %zu %s", field, i,
                           indices[i], limit, elements);
    return CLUSTESS_OK;
}

static clustess_status check_sharpnesses(const float *values, size_t count, const char *field,
                                         clustess_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= 0))
            return INVALID(error, "cage.%s[%zu] is %g, but a sharpness must be 0 or more", field, i,
                           (double)values[i]);
    return CLUSTESS_OK;
}

static clustess_status check_faces(const clustess_cage *cage, clustess_error *error) {
    if (!cage->face_count)
        return INVALID(error, "the cage has no faces");
    uint64_t index_count = 0;
    for (size_t face = 0; face < cage->face_count; face++) {
        const int32_t size = cage->face_vertex_counts[face];
        if (size < (skips_bad_parts(cage) ? 0 : 3))
            return INVALID(error, "face %zu has %d vertices, but needs at least 3", face, size);
        if (size > 3 && cage->scheme == CLUSTESS_SCHEME_LOOP)
            return INVALID(error,
                           "face %zu has %d vertices, but the Loop scheme takes only triangles",
                           face, size);
        if (size > CLUSTESS_MAX_VALENCE)
            return FAIL(error, CLUSTESS_UNSUPPORTED, "face %zu has %d vertices; the limit is %d",
                        face, size, CLUSTESS_MAX_VALENCE);
        index_count += (uint64_t)size;
    }
    if (index_count != cage->face_vertex_index_count)
        return INVALID(error, "cage.face_vertex_counts add up to %llu, but there are %zu indices",
                       (unsigned long long)index_count, cage->face_vertex_index_count);
    return check_indices(cage->face_vertex_indices, cage->face_vertex_index_count,
                         cage->point_count, "face_vertex_indices", "points", error);
}

static clustess_status check_valences(const clustess_allocator *allocator,
                                      const clustess_cage *cage, clustess_error *error) {
    uint16_t *valences = ct_allocate(allocator, cage->point_count, sizeof *valences);
    if (!valences)
        return NO_MEMORY(error, "checking the cage");
    clustess_status status = CLUSTESS_OK;
    for (size_t i = 0; i < cage->face_vertex_index_count && status == CLUSTESS_OK; i++)
        if (++valences[cage->face_vertex_indices[i]] > CLUSTESS_MAX_VALENCE)
            status = FAIL(error, CLUSTESS_UNSUPPORTED, "vertex %d is in more than %d faces",
                          cage->face_vertex_indices[i], CLUSTESS_MAX_VALENCE);
    ct_release(allocator, valences);
    return status;
}

static clustess_status check_creases(const clustess_cage *cage, clustess_error *error) {
    uint64_t index_count = 0;
    for (size_t crease = 0; crease < cage->crease_count; crease++) {
        if (cage->crease_lengths[crease] < 2)
            return INVALID(error, "crease %zu has %d vertices, but needs at least 2", crease,
                           cage->crease_lengths[crease]);
        index_count += (uint64_t)cage->crease_lengths[crease];
    }
    if (index_count != cage->crease_index_count)
        return INVALID(error, "cage.crease_lengths add up to %llu, but there are %zu indices",
                       (unsigned long long)index_count, cage->crease_index_count);
    const size_t edge_count = cage->crease_index_count - cage->crease_count;
    if (cage->crease_sharpness_count != cage->crease_count &&
        cage->crease_sharpness_count != edge_count)
        return INVALID(error,
                       "cage.crease_sharpness_count is %zu, but must be %zu (one per crease) or "
                       "%zu (one per edge)",
                       cage->crease_sharpness_count, cage->crease_count, edge_count);
    TRY(check_indices(cage->crease_indices, cage->crease_index_count, cage->point_count,
                      "crease_indices", "points", error));
    return check_sharpnesses(cage->crease_sharpnesses, cage->crease_sharpness_count,
                             "crease_sharpnesses", error);
}

static clustess_status check_arrays(const clustess_cage *cage, clustess_error *error) {
#define ARRAY_OF(items, count)                                                                     \
    { #items, #count, cage->items, cage->count }
    const struct {
        const char *name, *count_name;
        const void *items;
        size_t count;
    } arrays[] = {{NULL, "point_count", cage, cage->point_count},
                  ARRAY_OF(face_vertex_counts, face_count),
                  ARRAY_OF(face_vertex_indices, face_vertex_index_count),
                  ARRAY_OF(crease_lengths, crease_count),
                  ARRAY_OF(crease_indices, crease_index_count),
                  ARRAY_OF(crease_sharpnesses, crease_sharpness_count),
                  ARRAY_OF(corner_indices, corner_count),
                  ARRAY_OF(corner_sharpnesses, corner_count),
                  ARRAY_OF(hole_indices, hole_count)};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        if (arrays[i].count > MAX_CAGE_ELEMENTS)
            return FAIL(error, CLUSTESS_UNSUPPORTED, "cage.%s is %zu; the limit is %d",
                        arrays[i].count_name, arrays[i].count, MAX_CAGE_ELEMENTS);
        if (arrays[i].count && !arrays[i].items)
            return INVALID(error, "cage.%s is NULL", arrays[i].name);
    }
    return CLUSTESS_OK;
}

static clustess_status check_tags(const clustess_cage *cage, clustess_error *error) {
    TRY(check_creases(cage, error));
    TRY(check_indices(cage->corner_indices, cage->corner_count, cage->point_count, "corner_indices",
                      "points", error));
    TRY(check_sharpnesses(cage->corner_sharpnesses, cage->corner_count, "corner_sharpnesses",
                          error));
    return check_indices(cage->hole_indices, cage->hole_count, cage->face_count, "hole_indices",
                         "faces", error);
}

static clustess_status check_normals(const clustess_cage *cage, clustess_error *error) {
    if (!cage->normal_indices)
        return CLUSTESS_OK;
    if (cage->scheme != CLUSTESS_SCHEME_NONE)
        return INVALID(error, "cage.normal_indices is only for CLUSTESS_SCHEME_NONE");
    if (cage->normal_count > MAX_CAGE_ELEMENTS)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "cage.normal_count is %zu; the limit is %d",
                    cage->normal_count, MAX_CAGE_ELEMENTS);
    return check_indices(cage->normal_indices, cage->face_vertex_index_count, cage->normal_count,
                         "normal_indices", "normals", error);
}

clustess_status ct_check_cage(const clustess_allocator *allocator, const clustess_cage *cage,
                              clustess_error *error) {
    if ((uint32_t)cage->scheme > CLUSTESS_SCHEME_NONE)
        return INVALID(error, "cage.scheme is %d, which names no scheme", (int)cage->scheme);
    if ((uint32_t)cage->interpolate_boundary > CLUSTESS_BOUNDARY_EDGE_ONLY)
        return INVALID(error, "cage.interpolate_boundary is %d, which names no mode",
                       (int)cage->interpolate_boundary);
    if (cage->flags >= 2 * CLUSTESS_CAGE_FIT_FILTER)
        return INVALID(error, "cage.flags has unknown bits: %#x", cage->flags);
    TRY(check_arrays(cage, error));
    TRY(check_faces(cage, error));
    TRY(check_normals(cage, error));
    if (!skips_bad_parts(cage))
        TRY(check_tags(cage, error));
    return check_valences(allocator, cage, error);
}

static clustess_status check_uv_set(const clustess_cage *cage, const clustess_uv_set *set,
                                    size_t number, clustess_error *error) {
    if ((uint32_t)set->interpolation > CLUSTESS_UV_LINEAR_ALL)
        return INVALID(error, "cage.uv_sets[%zu].interpolation is %d, which names no mode", number,
                       (int)set->interpolation);
    if (set->value_count > MAX_CAGE_ELEMENTS)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "cage.uv_sets[%zu] has more than %d values",
                    number, MAX_CAGE_ELEMENTS);
    if (!set->indices)
        return INVALID(error, "cage.uv_sets[%zu].indices is NULL", number);
    for (size_t i = 0; set->values && i < (size_t)2 * set->value_count; i++)
        if (!isfinite(set->values[i]))
            return INVALID(error, "value %zu of cage.uv_sets[%zu] is not finite", i / 2, number);
    char field[48];
    (void)snprintf(field, sizeof field, "uv_sets[%zu].indices", number);
    return check_indices(set->indices, cage->face_vertex_index_count, set->value_count, field,
                         "values in that set", error);
}

clustess_status ct_read_uv_sets(const clustess_cage *cage, clustess_uv_set *sets,
                                clustess_error *error) {
    if (cage->uv_set_count > CLUSTESS_MAX_UV_SETS)
        return FAIL(error, CLUSTESS_UNSUPPORTED, "the cage has %zu UV sets; the limit is %u",
                    cage->uv_set_count, CLUSTESS_MAX_UV_SETS);
    for (size_t i = 0; i < cage->uv_set_count; i++) {
        sets[i] = clustess_uv_set_defaults();
        TRY(ct_read_struct(&sets[i], ct_struct_at(cage->uv_sets, i), "cage.uv_sets", error));
        TRY(check_uv_set(cage, &sets[i], i, error));
    }
    return CLUSTESS_OK;
}
