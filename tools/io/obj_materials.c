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

bool use_material(obj_materials *self, const obj_statement *statement, clustess_error *error) {
    LIST(char) name = {0};
    for (size_t i = 1; i < statement->words.count; i++) {
        if (i > 1)
            APPEND(name, ' ');
        for (const char *letter = statement->words.items[i]; *letter; letter++)
            APPEND(name, *letter);
    }
    APPEND(name, '\0');
    material_name *added = allocate_zeroed(1, sizeof *added);
    *added = (material_name){name.items, self->name_count};
    material_name **found = (material_name **)tsearch(added, &self->names, compare_names);
    if (found && *found == added) {
        self->name_count++;
    } else {
        free(name.items);
        free(added);
    }
    if (!found)
        return COMPLAIN(error, "out of memory for a material's name");
    self->current = (*found)->index + 1;
    return true;
}

uint32_t material_of_next_face(obj_materials *self) {
    self->has_unnamed |= !self->current;
    return self->current - !self->has_unnamed;
}

name_list finish_materials(obj_materials *self) {
    name_list names = {0};
    while (self->name_count && names.count < self->name_count + self->has_unnamed)
        APPEND(names, NULL);
    while (self->names && names.items) {
        material_name *root = *(material_name **)self->names;
        (void)tdelete(root, &self->names, compare_names);
        names.items[root->index + self->has_unnamed] = root->text;
        free(root);
    }
    return names;
}
