/* What is untidy in a cage that works. */
#ifndef CLUSTESS_CAGE_WARNINGS_H
#define CLUSTESS_CAGE_WARNINGS_H

#include "kernel/core/tables.h"
#include "osd_adapter.h"

enum {
    WARNING_KINDS = CLUSTESS_WARNING_SKIPPED_HOLE + 1
};

typedef struct cage_warnings {
    clustess_warning items[WARNING_KINDS]; /* by kind, until ct_find_warnings closes the gaps */
    uint32_t count;
} cage_warnings;

static inline void note_warning(cage_warnings *warnings, clustess_warning_kind kind,
                                uint32_t element) {
    clustess_warning *warning = &warnings->items[kind];
    warning->first = warning->count++ ? min_u32(warning->first, element) : element;
}

/* The caller's number for a face. `given_faces` is NULL unless some were skipped. */
static inline uint32_t given_face(const uint32_t *given_faces, uint32_t face) {
    return given_faces ? given_faces[face] : face;
}

/* Adds those of the topology. False when memory runs out. */
bool ct_find_warnings(const clustess_allocator *allocator, const clustess_cage *cage,
                      const uint32_t *given_faces, const cage_topology *topology,
                      const patch_record *patches, const uint32_t *traits, size_t patch_count,
                      cage_warnings *warnings);

#endif
