#include "obj_reader.h"

#include "obj_tags.h"

#include <errno.h>
#include <stdlib.h>

typedef struct obj_reader {
    host_cage *cage;
    obj_statement statement;
    LIST(char *) material_names;
    uint32_t material; /* the name's index plus one; 0 before any usemtl */
    bool has_unnamed_material;
    /* Faces may come before their vertices, so the highest index is checked last. */
    int32_t highest_vertex;
    size_t highest_vertex_line;
} obj_reader;

static bool read_vertex(obj_reader *reader, clustess_error *error) {
    const obj_statement *statement = &reader->statement;
    float values[4] = {0}; /* the last takes the weight or the colours */
    for (size_t i = 1; i < statement->words.count; i++)
        if (!parse_float(statement->words.items[i], &values[i < 4 ? i - 1 : 3], error))
            return false;
    if (statement->words.count < 4)
        return COMPLAIN(error, "a vertex needs three coordinates");
    APPEND(reader->cage->points, (point){values[0], values[1], values[2]});
    return true;
}

/* Reads v, v/vt, v//vn or v/vt/vn. An index that is left out is 0. */
static bool parse_face_vertex(char *word, int32_t indices[3], clustess_error *error) {
    for (int i = 0; word; i++) {
        char *slash = i < 2 ? strchr(word, '/') : NULL;
        if (slash)
            *slash = '\0';
        const bool is_left_out = i == 1 && slash == word;
        if (!is_left_out && !*word)
            return COMPLAIN(error, "a face has an index missing beside a slash");
        if (!is_left_out && !parse_integer(word, &indices[i], error))
            return false;
        if (!is_left_out && !indices[i])
            return COMPLAIN(error, "a face has index 0, but OBJ counts from 1");
        word = slash ? slash + 1 : NULL;
    }
    return true;
}

static bool read_face(obj_reader *reader, clustess_error *error) {
    host_cage *cage = reader->cage;
    const size_t size = reader->statement.words.count - 1;
    if (size < 3)
        return COMPLAIN(error, "a face needs at least three vertices");
    int first_form = 0;
    for (size_t i = 0; i < size; i++) {
        int32_t indices[3] = {0};
        if (!parse_face_vertex(reader->statement.words.items[i + 1], indices, error))
            return false;
        const int form = (indices[1] != 0) + 2 * (indices[2] != 0);
        if (i > 0 && form != first_form)
            return COMPLAIN(error, "a face's vertices must all have the same kinds of index");
        first_form = form;
        const int32_t vertex =
            indices[0] > 0 ? indices[0] : (int32_t)cage->points.count + 1 + indices[0];
        if (vertex < 1)
            return COMPLAIN(error, "index %d reaches back before the first vertex", indices[0]);
        if (vertex > reader->highest_vertex) {
            reader->highest_vertex = vertex;
            reader->highest_vertex_line = reader->statement.line;
        }
        APPEND(cage->face_vertices, vertex - 1);
    }
    APPEND(cage->face_sizes, (int32_t)size);
    reader->has_unnamed_material |= !reader->material;
    APPEND(cage->materials, reader->material - !reader->has_unnamed_material);
    return true;
}

static void use_material(obj_reader *reader) {
    const obj_statement *statement = &reader->statement;
    LIST(char) name = {0};
    for (size_t i = 1; i < statement->words.count; i++) {
        for (const char *letter = statement->words.items[i]; *letter; letter++)
            APPEND(name, *letter);
        APPEND(name, ' ');
    }
    APPEND(name, '\0');
    uint32_t index = 0;
    while (index < reader->material_names.count &&
           strcmp(reader->material_names.items[index], name.items) != 0)
        index++;
    if (index < reader->material_names.count)
        free(name.items);
    else
        APPEND(reader->material_names, name.items);
    reader->material = index + 1;
}

static bool read_statements(FILE *file, obj_reader *reader, clustess_error *error) {
    while (read_statement(file, &reader->statement, error)) {
        if (!reader->statement.words.count)
            return true;
        const char *keyword = reader->statement.words.items[0];
        if (strcmp(keyword, "usemtl") == 0)
            use_material(reader);
        if ((strcmp(keyword, "v") == 0 && !read_vertex(reader, error)) ||
            (strcmp(keyword, "f") == 0 && !read_face(reader, error)) ||
            (strcmp(keyword, "t") == 0 && !read_tag(&reader->statement, reader->cage, error)))
            break;
    }
    return false;
}

static bool check_whole(const obj_reader *reader, obj_error *error) {
    error->line = reader->highest_vertex_line;
    if (!reader->cage->face_sizes.count)
        return COMPLAIN(&error->cause, "the file has no faces");
    if ((size_t)reader->highest_vertex > reader->cage->points.count)
        return COMPLAIN(&error->cause, "a face uses vertex %d, but the file has %zu",
                        reader->highest_vertex, reader->cage->points.count);
    return true;
}

bool read_obj(FILE *file, host_cage *cage, obj_error *error) {
    *cage = (host_cage){.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY};
    obj_reader reader = {.cage = cage};
    bool ok = read_statements(file, &reader, &error->cause);
    error->line = ferror(file) ? 0 : reader.statement.line;
    ok = ok && check_whole(&reader, error);
    release_statement(&reader.statement);
    for (size_t i = 0; i < reader.material_names.count; i++)
        free(reader.material_names.items[i]);
    free(reader.material_names.items);
    if (!ok)
        release_cage(cage);
    return ok;
}

bool read_obj_file(const char *path, host_cage *cage, obj_error *error) {
    FILE *file = fopen(path, "rb");
    error->line = 0;
    if (!file)
        return COMPLAIN(&error->cause, "%s", strerror(errno));
    const bool ok = read_obj(file, cage, error);
    (void)fclose(file);
    return ok;
}
