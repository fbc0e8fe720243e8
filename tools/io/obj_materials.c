#include "obj_materials.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct material_name {
    char *text;
    uint32_t index;
} material_name;

static int compare_names(const void *first, const void *second) {
    return strcmp(((const material_name *)first)->text, ((const material_name *)second)->text);
}

static void release_name(material_name *name) {
    free(name->text);
    free(name);
}

bool use_material(obj_materials *self, const obj_statement *statement, clustess_error *error) {
    LIST(char) name = {0};
    for (size_t i = 1; i < statement->words.count; i++) {
        for (const char *letter = statement->words.items[i]; *letter; letter++)
            APPEND(name, *letter);
        APPEND(name, ' ');
    }
    APPEND(name, '\0');
    material_name *added = allocate_zeroed(1, sizeof *added);
    *added = (material_name){name.items, self->name_count};
    material_name **found = (material_name **)tsearch(added, &self->names, compare_names);
    if (found && *found == added)
        self->name_count++;
    else
        release_name(added);
    if (!found)
        return COMPLAIN(error, "out of memory for a material's name");
    self->current = (*found)->index + 1;
    return true;
}

uint32_t material_of_next_face(obj_materials *self) {
    self->has_unnamed |= !self->current;
    return self->current - !self->has_unnamed;
}

void release_materials(obj_materials *self) {
    while (self->names) {
        material_name *root = *(material_name **)self->names;
        (void)tdelete(root, &self->names, compare_names);
        release_name(root);
    }
}
