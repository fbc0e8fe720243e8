#include "cage_mending.h"

#include "base/failure.h"
#include "base/key_map.h"
#include "cage_check.h"
#include "triangulate.h"

/* Of four bytes each, as all of a cage's elements are. NULL when memory runs out. */
static void *own_array(mended_cage *self, size_t count) {
    return self->own_arrays[self->own_count++] = ct_allocate(self->allocator, count, 4);
}

static bool has_all_arrays(const mended_cage *self) {
    for (uint32_t i = 0; i < self->own_count; i++)
        if (!self->own_arrays[i])
            return false;
    return true;
}

/* A copy without the elements of the faces that are too short. */
static const void *without_short_faces(mended_cage *self, const void *given, bool is_by_corner) {
    const clustess_cage *cage = &self->cage;
    const uint32_t *from = given;
    uint32_t *to = own_array(self, is_by_corner ? cage->face_vertex_index_count : cage->face_count);
    for (size_t face = 0, read = 0, kept = 0; to && face < cage->face_count; face++) {
        const size_t size = (size_t)cage->face_vertex_counts[face], count = is_by_corner ? size : 1;
        if (size >= 3) {
            memcpy(to + kept, from + read, count * sizeof *to);
            kept += count;
        }
        read += count;
    }
    return to;
}

static bool skip_faces_and_holes(mended_cage *self, cage_warnings *warnings) {
    clustess_cage *cage = &self->cage;
    uint32_t *given_faces = own_array(self, cage->face_count);
    int32_t *new_faces = own_array(self, cage->face_count),
            *holes = own_array(self, cage->hole_count);
    if (!given_faces || !new_faces || !holes)
        return false;
    size_t faces = 0, corners = 0, hole_count = 0;
    for (uint32_t face = 0; face < cage->face_count; face++) {
        const int32_t size = cage->face_vertex_counts[face];
        new_faces[face] = size < 3 ? -1 : (int32_t)faces;
        if (size < 3) {
            note_warning(warnings, CLUSTESS_WARNING_SKIPPED_FACE, face);
            continue;
        }
        given_faces[faces++] = face;
        corners += (size_t)size;
    }
    for (uint32_t i = 0; i < cage->hole_count; i++) {
        const int32_t face = cage->hole_indices[i];
        if (!is_index_below(face, cage->face_count))
            note_warning(warnings, CLUSTESS_WARNING_SKIPPED_HOLE, i);
        else if (new_faces[face] >= 0)
            holes[hole_count++] = new_faces[face];
    }
    cage->hole_indices = holes;
    cage->hole_count = hole_count;
    if (faces == cage->face_count)
        return true;
    cage->face_vertex_indices = without_short_faces(self, cage->face_vertex_indices, true);
    if (cage->face_materials)
        cage->face_materials = without_short_faces(self, cage->face_materials, false);
    for (size_t i = 0; i < cage->uv_set_count; i++)
        self->uv_sets[i].indices = without_short_faces(self, self->uv_sets[i].indices, true);
    if (cage->normal_indices)
        cage->normal_indices = without_short_faces(self, cage->normal_indices, true);
    cage->face_vertex_counts = without_short_faces(self, cage->face_vertex_counts, false);
    cage->face_count = faces;
    cage->face_vertex_index_count = corners;
    self->given_faces = given_faces;
    return has_all_arrays(self);
}

static bool skip_corners(mended_cage *self, cage_warnings *warnings) {
    clustess_cage *cage = &self->cage;
    int32_t *indices = own_array(self, cage->corner_count);
    float *sharpnesses = own_array(self, cage->corner_count);
    size_t count = 0;
    for (uint32_t i = 0; indices && sharpnesses && i < cage->corner_count; i++) {
        indices[count] = cage->corner_indices[i];
        sharpnesses[count] = cage->corner_sharpnesses[i];
        if (is_index_below(indices[count], cage->point_count) && sharpnesses[count] >= 0)
            count++;
        else
            note_warning(warnings, CLUSTESS_WARNING_SKIPPED_CORNER, i);
    }
    cage->corner_indices = indices;
    cage->corner_sharpnesses = sharpnesses;
    cage->corner_count = count;
    return indices && sharpnesses;
}

static uint64_t key_of_edge(int32_t from, int32_t to) {
    return (uint64_t)(uint32_t)(from < to ? from : to) << 32 | (uint32_t)(from < to ? to : from);
}

/* The cage's edges whose two ends are both on some crease. */
static bool list_edges(const mended_cage *self, key_map *edges) {
    const clustess_cage *cage = &self->cage;
    bool *is_creased = ct_allocate(self->allocator, cage->point_count, sizeof *is_creased);
    bool ok = is_creased;
    for (size_t i = 0; ok && i < cage->crease_index_count; i++)
        if (is_index_below(cage->crease_indices[i], cage->point_count))
            is_creased[cage->crease_indices[i]] = true;
    const int32_t *ring = cage->face_vertex_indices;
    for (size_t face = 0; ok && face < cage->face_count; ring += cage->face_vertex_counts[face++]) {
        for (int32_t i = 0, before = cage->face_vertex_counts[face] - 1;
             ok && i < cage->face_vertex_counts[face]; before = i++) {
            const uint64_t key = key_of_edge(ring[before], ring[i]);
            uint32_t unused = 0;
            ok = !is_creased[ring[before]] || !is_creased[ring[i]] ||
                 ct_key_map_find_or_add(self->allocator, edges, &key, sizeof key, &unused);
        }
    }
    ct_release(self->allocator, is_creased);
    return ok;
}

/* If the arrays disagree, no sharpness is known to belong to any edge. */
static bool do_creases_agree(const clustess_cage *cage) {
    size_t indices = 0, edges = 0;
    for (size_t i = 0; i < cage->crease_count; i++) {
        if (cage->crease_lengths[i] < 0)
            return false;
        indices += (size_t)cage->crease_lengths[i];
        edges += (size_t)cage->crease_lengths[i] - (cage->crease_lengths[i] > 0);
    }
    return indices == cage->crease_index_count &&
           (cage->crease_sharpness_count == cage->crease_count ||
            cage->crease_sharpness_count == edges);
}

/* Each good edge becomes a crease of its own, so a chain loses only its bad ones. */
static bool skip_creases(mended_cage *self, const key_map *edges, cage_warnings *warnings) {
    clustess_cage *cage = &self->cage;
    int32_t *lengths = own_array(self, cage->crease_index_count),
            *pairs = own_array(self, 2 * cage->crease_index_count);
    float *sharpnesses = own_array(self, cage->crease_index_count);
    if (!lengths || !pairs || !sharpnesses)
        return false;
    const bool agree = do_creases_agree(cage),
               is_per_crease = cage->crease_sharpness_count == cage->crease_count;
    size_t count = 0, first = 0, edges_seen = 0;
    for (uint32_t crease = 0; crease < cage->crease_count; crease++) {
        const size_t length = agree ? (size_t)cage->crease_lengths[crease] : 0, before = count;
        for (size_t i = first + 1; i < first + length; i++, edges_seen++) {
            memcpy(&pairs[2 * count], &cage->crease_indices[i - 1], 2 * sizeof *pairs);
            lengths[count] = 2;
            sharpnesses[count] = cage->crease_sharpnesses[is_per_crease ? crease : edges_seen];
            const uint64_t key = key_of_edge(pairs[2 * count], pairs[2 * count + 1]);
            uint32_t unused = 0;
            count += sharpnesses[count] >= 0 && ct_key_map_find(edges, &key, sizeof key, &unused);
        }
        if (length < 2 || count - before < length - 1)
            note_warning(warnings, CLUSTESS_WARNING_SKIPPED_CREASE, crease);
        first += length;
    }
    if (!agree && !cage->crease_count)
        note_warning(warnings, CLUSTESS_WARNING_SKIPPED_CREASE, 0);
    cage->crease_lengths = lengths;
    cage->crease_indices = pairs;
    cage->crease_sharpnesses = sharpnesses;
    cage->crease_count = cage->crease_sharpness_count = count;
    cage->crease_index_count = 2 * count;
    return true;
}

static bool skip_bad_parts(mended_cage *self, cage_warnings *warnings) {
    key_map edges = {0};
    const bool ok = skip_faces_and_holes(self, warnings) && skip_corners(self, warnings) &&
                    list_edges(self, &edges) && skip_creases(self, &edges, warnings);
    ct_key_map_release(self->allocator, &edges);
    return ok;
}

static bool are_equal_uvs(const clustess_uv_set *set, size_t corner, size_t other) {
    const float *first = set->values + 2 * (size_t)set->indices[corner],
                *second = set->values + 2 * (size_t)set->indices[other];
    return first[0] == second[0] && first[1] == second[1];
}

/* Gives each corner the index of the first at its vertex with an equal UV. Without `welded` it only
 * warns, if so many differ that their seams can hardly be meant. */
static bool weld_uvs(const mended_cage *self, const clustess_uv_set *set, int32_t *welded,
                     cage_warnings *warnings) {
    const clustess_cage *cage = &self->cage;
    /* For each vertex, a list of its corners that differ, counted from 1. */
    uint32_t *heads = ct_allocate(self->allocator,
                                  cage->point_count + cage->face_vertex_index_count, sizeof *heads);
    if (!heads)
        return false;
    uint32_t *next = heads + cage->point_count, unwelded = 0, first_face = 0;
    for (uint32_t face = 0, corner = 0; face < cage->face_count; face++) {
        for (int32_t left = cage->face_vertex_counts[face]; left; left--, corner++) {
            uint32_t *link = &heads[cage->face_vertex_indices[corner]];
            while (*link && !are_equal_uvs(set, corner, *link - 1))
                link = &next[*link - 1];
            *link = *link ? *link : corner + 1;
            if (welded)
                welded[corner] = set->indices[*link - 1];
            else if (set->indices[*link - 1] != set->indices[corner] && !unwelded++)
                first_face = given_face(self->given_faces, face);
        }
    }
    ct_release(self->allocator, heads);
    for (size_t i = 0; (size_t)8 * unwelded >= cage->face_vertex_index_count && i < unwelded; i++)
        note_warning(warnings, CLUSTESS_WARNING_UNWELDED_UVS, first_face);
    return true;
}

/* A copy of the elements at these places. */
static const void *picked(mended_cage *self, const void *given, const uint32_t *places,
                          size_t count) {
    uint32_t *copy = given ? own_array(self, count) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = ((const uint32_t *)given)[places[i]];
    return copy;
}

static bool cut_into_triangles(mended_cage *self) {
    clustess_cage *cage = &self->cage;
    const size_t most = cage->face_vertex_index_count - 2 * cage->face_count;
    uint32_t *corners = own_array(self, 3 * most), *faces = own_array(self, most),
             *subfaces = own_array(self, most), *is_hole = own_array(self, cage->face_count);
    int32_t *sizes = own_array(self, most), *holes = own_array(self, most);
    if (!has_all_arrays(self))
        return false;
    for (size_t i = 0; i < cage->hole_count; i++)
        is_hole[cage->hole_indices[i]] = true;
    uint32_t count = 0, hole_count = 0;
    for (uint32_t face = 0, first = 0; face < cage->face_count; face++) {
        const uint32_t size = (uint32_t)cage->face_vertex_counts[face];
        ct_triangulate(cage->rest_points, cage->face_vertex_indices + first, size,
                       corners + (size_t)3 * count);
        for (uint32_t i = 0; i + 2 < size; i++, count++) {
            for (size_t k = 0; k < 3; k++)
                corners[(size_t)3 * count + k] += first;
            faces[count] = face;
            subfaces[count] = i;
            sizes[count] = 3;
            holes[hole_count] = (int32_t)count;
            hole_count += is_hole[face];
        }
        first += size;
    }
    cage->face_vertex_counts = sizes, cage->face_count = most;
    cage->face_vertex_index_count = 3 * most;
    cage->hole_indices = holes, cage->hole_count = hole_count;
    cage->face_vertex_indices = picked(self, cage->face_vertex_indices, corners, 3 * most);
    cage->normal_indices = picked(self, cage->normal_indices, corners, 3 * most);
    for (size_t i = 0; i < cage->uv_set_count; i++)
        self->uv_sets[i].indices = picked(self, self->uv_sets[i].indices, corners, 3 * most);
    cage->face_materials = picked(self, cage->face_materials, faces, most);
    self->given_faces = self->given_faces ? picked(self, self->given_faces, faces, most) : faces;
    self->subfaces = subfaces;
    /* A polygon mesh has no use for these. */
    cage->crease_count = cage->crease_index_count = cage->crease_sharpness_count = 0;
    cage->corner_count = 0;
    cage->interpolate_boundary = CLUSTESS_BOUNDARY_EDGE_AND_CORNER;
    return has_all_arrays(self);
}

clustess_status ct_mend_cage(mended_cage *self, cage_warnings *warnings, clustess_error *error) {
    clustess_cage *cage = &self->cage;
    const bool welds = cage->flags & CLUSTESS_CAGE_WELD_UVS;
    bool ok = !skips_bad_parts(cage) || skip_bad_parts(self, warnings);
    for (clustess_uv_set *set = self->uv_sets; ok && set < self->uv_sets + cage->uv_set_count;
         set++) {
        if (!set->values)
            continue;
        int32_t *welded = welds ? own_array(self, cage->face_vertex_index_count) : NULL;
        ok = (welded || !welds) && weld_uvs(self, set, welded, warnings);
        set->indices = welded ? welded : set->indices;
    }
    /* Plans are shared by their flags, which these no longer affect. */
    cage->flags &= ~(uint32_t)(CLUSTESS_CAGE_WELD_UVS | CLUSTESS_CAGE_SKIP_BAD_PARTS |
                               CLUSTESS_CAGE_FIT_FILTER);
    if (ok && !cage->face_count)
        return INVALID(error, "the cage has no face of three vertices or more");
    const bool is_polygon_mesh = cage->scheme == CLUSTESS_SCHEME_NONE;
    if (!ok || (is_polygon_mesh && !cut_into_triangles(self)))
        return NO_MEMORY(error, "mending the cage");
    /* Its triangles must keep to the limits too. */
    return is_polygon_mesh ? ct_check_cage(self->allocator, cage, error) : CLUSTESS_OK;
}

void ct_release_mended_cage(mended_cage *self) {
    while (self->own_count)
        ct_release(self->allocator, self->own_arrays[--self->own_count]);
}
