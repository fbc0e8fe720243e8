#include "obj_tags.h"

#include <stdlib.h>

typedef struct tag {
    const char *name;
    index_list integers;
    float_list floats;
    const char *text; /* the first string, or an empty one */
} tag;

static bool parse_counts(char *word, size_t counts[3], clustess_error *error) {
    char *rest = NULL;
    for (int i = 0; i < 3; i++) {
        const char *field = strtok_r(i ? NULL : word, i < 2 ? "/" : "", &rest);
        int32_t count = 0;
        if (!field || !parse_integer(field, &count, error) || count < 0)
            return COMPLAIN(error, "a tag's counts must look like 2/1/0");
        counts[i] = (size_t)count;
    }
    return true;
}

static bool parse_tag(const obj_statement *statement, tag *parsed, clustess_error *error) {
    size_t counts[3];
    if (statement->words.count < 3)
        return COMPLAIN(error, "a tag needs a name and counts");
    parsed->name = statement->words.items[1];
    if (!parse_counts(statement->words.items[2], counts, error))
        return false;
    const size_t numbers = counts[0] + counts[1], given = statement->words.count - 3;
    if (given != numbers + counts[2])
        return COMPLAIN(error, "the tag announces %zu arguments, but has %zu", numbers + counts[2],
                        given);
    char *const *arguments = statement->words.items + 3;
    for (size_t i = 0; i < counts[0]; i++) {
        APPEND(parsed->integers, 0);
        if (!parse_integer(arguments[i], &parsed->integers.items[i], error))
            return false;
    }
    for (size_t i = 0; i < counts[1]; i++) {
        APPEND(parsed->floats, 0);
        if (!parse_float(arguments[counts[0] + i], &parsed->floats.items[i], error))
            return false;
    }
    parsed->text = counts[2] ? arguments[numbers] : "";
    return true;
}

/* Creases have two vertices each, and corners one. */
static bool apply_sharpness(const tag *parsed, size_t vertices_each, host_cage *cage,
                            clustess_error *error) {
    const size_t count = parsed->integers.count / vertices_each, values = parsed->floats.count;
    if (parsed->integers.count % vertices_each || !values || (values > 1 && values < count))
        return COMPLAIN(error, "a %s tag needs %s, and one sharpness or one for each", parsed->name,
                        vertices_each == 2 ? "pairs of vertices" : "vertices");
    for (size_t i = 0; i < count; i++) {
        const float sharpness = parsed->floats.items[values > 1 ? i : 0];
        const int32_t *vertices = parsed->integers.items + i * vertices_each;
        if (vertices_each == 2) {
            add_crease(cage, vertices[0], vertices[1], sharpness);
        } else {
            APPEND(cage->corners, vertices[0]);
            APPEND(cage->corner_sharpnesses, sharpness);
        }
    }
    return true;
}

static bool apply_switch(const tag *parsed, const char *off, const char *on, uint32_t flag,
                         host_cage *cage, clustess_error *error) {
    if (strcmp(parsed->text, on) == 0)
        cage->flags |= flag;
    else if (strcmp(parsed->text, off) == 0)
        cage->flags &= ~flag;
    else
        return COMPLAIN(error, "%s must be %s or %s", parsed->name, off, on);
    return true;
}

static bool apply_choice(const tag *parsed, int32_t last, int32_t *choice, clustess_error *error) {
    *choice = parsed->integers.count == 1 ? parsed->integers.items[0] : -1;
    return (*choice >= 0 && *choice <= last) ||
           COMPLAIN(error, "%s takes one number from 0 to %d", parsed->name, last);
}

static bool apply_tag(const tag *parsed, host_cage *cage, clustess_error *error) {
    const char *name = parsed->name;
    int32_t choice = 0;
    if (strcmp(name, "crease") == 0)
        return apply_sharpness(parsed, 2, cage, error);
    if (strcmp(name, "corner") == 0)
        return apply_sharpness(parsed, 1, cage, error);
    if (strcmp(name, "creasemethod") == 0)
        return apply_switch(parsed, "normal", "chaikin", CLUSTESS_CAGE_CHAIKIN_CREASES, cage,
                            error);
    if (strcmp(name, "smoothtriangles") == 0)
        return apply_switch(parsed, "catmark", "smooth", CLUSTESS_CAGE_SMOOTH_TRIANGLES, cage,
                            error);
    if (strcmp(name, "interpolateboundary") == 0) {
        if (!apply_choice(parsed, CLUSTESS_BOUNDARY_EDGE_ONLY, &choice, error))
            return false;
        cage->boundary = (clustess_boundary)choice;
    } else if (strcmp(name, "facevaryinginterpolateboundary") == 0) {
        if (!apply_choice(parsed, CLUSTESS_UV_LINEAR_ALL, &choice, error))
            return false;
        cage->uv_interpolation = (clustess_uv_interpolation)choice;
    } else if (strcmp(name, "hole") == 0) {
        for (size_t i = 0; i < parsed->integers.count; i++)
            APPEND(cage->holes, parsed->integers.items[i]);
    } else if (strcmp(name, "vertexedit") == 0 || strcmp(name, "edgeedit") == 0 ||
               strcmp(name, "faceedit") == 0) {
        cage->ignored_edits++;
    } else {
        return COMPLAIN(error, "unknown tag \"%.60s\"", name);
    }
    return true;
}

bool read_tag(const obj_statement *statement, host_cage *cage, clustess_error *error) {
    tag parsed = {0};
    const bool ok = parse_tag(statement, &parsed, error) && apply_tag(&parsed, cage, error);
    free(parsed.integers.items);
    free(parsed.floats.items);
    return ok;
}
