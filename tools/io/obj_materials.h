/* Numbers an OBJ file's materials in order of their first use. */
#ifndef CLUSTESS_TOOLS_OBJ_MATERIALS_H
#define CLUSTESS_TOOLS_OBJ_MATERIALS_H

#include "host_cage.h"
#include "obj_words.h"

/* It starts zeroed. */
typedef struct obj_materials {
    void *names; /* a tree for tsearch */
    uint32_t name_count;
    uint32_t current; /* the name's index plus one; 0 before any usemtl */
    bool has_unnamed;
} obj_materials;

bool use_material(obj_materials *self, const obj_statement *statement, clustess_error *error);
uint32_t material_of_next_face(obj_materials *self);
/* Releases the materials, and gives their names away. */
name_list finish_materials(obj_materials *self);

#endif
