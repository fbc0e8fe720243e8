#include "cage_warnings.h"

#include <stdio.h>

static bool has_no_area(const float *points, const face_corner *corners, uint32_t size) {
    const vec3 *at = (const vec3 *)points, origin = at[corners[0].vertex];
    for (uint32_t i = 2; i < size; i++) {
        const vec3 a = minus(at[corners[i - 1].vertex], origin),
                   b = minus(at[corners[i].vertex], origin);
        if (!(norm(cross(a, b)) <= 1e-7f * norm(a) * norm(b)))
            return false;
    }
    return true;
}

/* How often faces have run an edge each way, up to 3. */
typedef struct edge_uses {
    uint8_t ways[2];
} edge_uses;

/* `last_faces` has, for each vertex, the last face that used it plus one. */
static void check_face(const cage_topology *topology, uint32_t face, uint32_t given,
                       uint32_t *last_faces, edge_uses *uses, cage_warnings *warnings) {
    bool repeats = false, is_opposed = false, is_third = false;
    for (uint32_t corner = topology->face_starts[face]; corner < topology->face_starts[face + 1];
         corner++) {
        const face_corner *at = &topology->corners[corner];
        repeats |= last_faces[at->vertex] == face + 1;
        last_faces[at->vertex] = face + 1;
        const uint32_t edge = topology->edges[at->edge].first_alike,
                       *ends = topology->edges[edge].vertices;
        if (at->twin != NO_INDEX || ends[0] == ends[1])
            continue;
        uint8_t *ways = uses[edge].ways, *own = &ways[ends[0] == at->vertex];
        is_opposed |= *own == 1 && ways[0] + ways[1] == 1;
        is_third |= ways[0] + ways[1] >= 2;
        *own = (uint8_t)min_u32(*own + 1u, 3);
    }
    if (repeats)
        note_warning(warnings, CLUSTESS_WARNING_REPEATED_VERTEX, given);
    if (is_opposed && !repeats)
        note_warning(warnings, CLUSTESS_WARNING_OPPOSED_WINDING, given);
    if (is_third)
        note_warning(warnings, CLUSTESS_WARNING_NON_MANIFOLD_EDGE, given);
}

static void check_vertices(const cage_topology *topology, cage_warnings *warnings) {
    const uint32_t *starts = topology->vertex_starts;
    for (uint32_t vertex = 0; vertex < topology->vertex_count; vertex++)
        if (starts[vertex] == starts[vertex + 1])
            note_warning(warnings, CLUSTESS_WARNING_UNUSED_VERTEX, vertex);
    for (uint32_t corner = 0; corner < topology->face_starts[topology->face_count]; corner++) {
        const face_corner *at = &topology->corners[corner];
        /* Of the vertex's two corners, the earlier reports it. */
        if (starts[at->vertex + 1] - starts[at->vertex] == 2 && at->twin != NO_INDEX &&
            corner < next_corner(topology, at->twin))
            note_warning(warnings, CLUSTESS_WARNING_VALENCE_TWO, at->vertex);
    }
}

static void describe(clustess_warning *warning, clustess_warning_kind kind) {
    static const char *const texts[WARNING_KINDS][2] = {
        {"faces that repeat a vertex", "face"},
        {"faces with no area", "face"},
        {"vertices that no face uses", "vertex"},
        {"faces wound against a neighbour, which makes their edge sharp", "face"},
        {"faces on an edge that already has two, which makes it sharp", "face"},
        {"inner vertices with only two edges, where the surface may fold", "vertex"},
        {"patches near a vertex or face of high valence, which are slower to dice", "in face"},
        {"equal UVs at a vertex that are not shared, which make seams unless "
         "CLUSTESS_CAGE_WELD_UVS is set",
         "in face"},
        {"faces of under three vertices, which are skipped", "face"},
        {"creases that are skipped in whole or in part, for lack of an edge or a valid sharpness",
         "crease"},
        {"corners that are skipped, for lack of a vertex or a valid sharpness", "corner"},
        {"holes that name no face, which are skipped", "hole"}};
    warning->kind = kind;
    (void)snprintf(warning->message, sizeof warning->message,
                   "%s: %u; the first is %s %u, counting from 0", texts[kind][0], warning->count,
                   texts[kind][1], warning->first);
}

bool ct_find_warnings(const clustess_allocator *allocator, const clustess_cage *cage,
                      const uint32_t *given_faces, const cage_topology *topology,
                      const patch_record *patches, const uint32_t *traits, size_t patch_count,
                      cage_warnings *warnings) {
    uint32_t *last_faces = ct_allocate(allocator, topology->vertex_count, sizeof *last_faces);
    edge_uses *uses = ct_allocate(allocator, topology->edge_count, sizeof *uses);
    const bool has_room = last_faces && uses;
    for (uint32_t face = 0; has_room && face < topology->face_count; face++) {
        const uint32_t given = given_face(given_faces, face);
        check_face(topology, face, given, last_faces, uses, warnings);
        if (cage->rest_points &&
            has_no_area(cage->rest_points, topology->corners + topology->face_starts[face],
                        face_size(topology, face)))
            note_warning(warnings, CLUSTESS_WARNING_ZERO_AREA, given);
    }
    ct_release(allocator, last_faces);
    ct_release(allocator, uses);
    check_vertices(topology, warnings);
    for (size_t i = 0; i < patch_count; i++)
        if (traits[i] & PATCH_IS_WIDE)
            note_warning(warnings, CLUSTESS_WARNING_HIGH_VALENCE, patches[i].face);
    for (int kind = 0; kind < WARNING_KINDS; kind++) {
        describe(&warnings->items[kind], (clustess_warning_kind)kind);
        if (warnings->items[kind].count)
            warnings->items[warnings->count++] = warnings->items[kind];
    }
    return has_room;
}
