#include "obj_reader.h"

#include "obj_tags.h"
#include "progress.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Faces may come before what they use, so the highest index is checked last. */
typedef struct highest_index {
    int32_t index;
    size_t line;
} highest_index;

typedef struct material_name {
    char *text;
    uint32_t index;
} material_name;

typedef struct obj_reader {
    host_cage *cage;
    obj_statement statement;
    void *material_names; /* a tree for tsearch */
    uint32_t name_count;
    uint32_t material; /* the name's index plus one; 0 before any usemtl */
    bool has_unnamed_material;
    host_uv_set uvs; /* an index is -1 where a face has none */
    highest_index highest_vertex, highest_uv;
    size_t last_line; /* that has a statement */
} obj_reader;

/* Numbers after the third, such as a weight or colours, are only checked. */
static bool read_numbers(const obj_statement *statement, float values[4], clustess_error *error) {
    for (size_t i = 1; i < statement->words.count; i++)
        if (!parse_float(statement->words.items[i], &values[i < 4 ? i - 1 : 3], error))
            return false;
    return true;
}

static bool read_vertex(obj_reader *reader, clustess_error *error) {
    float values[4] = {0};
    if (!read_numbers(&reader->statement, values, error))
        return false;
    APPEND(reader->cage->points, point_from(values));
    return reader->statement.words.count > 3 || COMPLAIN(error, "a vertex needs three coordinates");
}

static bool read_uv(obj_reader *reader, clustess_error *error) {
    float values[4] = {0};
    if (!read_numbers(&reader->statement, values, error))
        return false;
    APPEND(reader->uvs.values, values[0]);
    APPEND(reader->uvs.values, values[1]);
    return reader->statement.words.count > 1 || COMPLAIN(error, "a UV needs coordinates");
}

/* Normals are not used, but a file that is cut off in one must not pass. Exporters do write NaN
 * here. */
static bool read_normal(const obj_reader *reader, clustess_error *error) {
    return reader->statement.words.count > 3 || COMPLAIN(error, "a normal needs three coordinates");
}

/* Appends the index, counted from 0. `count` is how many there are so far. */
static bool add_index(const obj_reader *reader, int32_t given, size_t count, highest_index *highest,
                      index_list *indices, clustess_error *error) {
    const int32_t index = given < 0 ? (int32_t)count + 1 + given : given;
    if (index > highest->index)
        *highest = (highest_index){index, reader->statement.line};
    APPEND(*indices, index - 1);
    return index > 0 || !given ||
           COMPLAIN(error, "index %d reaches back before the first one", given);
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
        if (!add_index(reader, indices[0], cage->points.count, &reader->highest_vertex,
                       &cage->face_vertices, error) ||
            !add_index(reader, indices[1], reader->uvs.values.count / 2, &reader->highest_uv,
                       &reader->uvs.indices, error))
            return false;
    }
    APPEND(cage->face_sizes, (int32_t)size);
    reader->has_unnamed_material |= !reader->material;
    APPEND(cage->materials, reader->material - !reader->has_unnamed_material);
    return true;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(((const material_name *)first)->text, ((const material_name *)second)->text);
}

static void release_name(material_name *name) {
    free(name->text);
    free(name);
}

static bool use_material(obj_reader *reader, clustess_error *error) {
    const obj_statement *statement = &reader->statement;
    LIST(char) name = {0};
    for (size_t i = 1; i < statement->words.count; i++) {
        for (const char *letter = statement->words.items[i]; *letter; letter++)
            APPEND(name, *letter);
        APPEND(name, ' ');
    }
    APPEND(name, '\0');
    material_name *added = allocate_zeroed(1, sizeof *added);
    *added = (material_name){name.items, reader->name_count};
    material_name **found =
        (material_name **)tsearch(added, &reader->material_names, compare_names);
    if (found && *found == added)
        reader->name_count++;
    else
        release_name(added);
    if (!found)
        return COMPLAIN(error, "out of memory for a material's name");
    reader->material = (*found)->index + 1;
    return true;
}

static bool read_statements(FILE *file, obj_reader *reader, clustess_error *error) {
    struct stat status;
    const size_t size =
        fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (size_t count = 0; read_statement(file, &reader->statement, error); count++) {
        if (count % 4096 == 0)
            show_progress("Reading the cage", size ? (size_t)ftell(file) : 0, size);
        if (!reader->statement.words.count)
            return true;
        reader->last_line = reader->statement.line;
        const char *keyword = reader->statement.words.items[0];
        if ((strcmp(keyword, "usemtl") == 0 && !use_material(reader, error)) ||
            (strcmp(keyword, "v") == 0 && !read_vertex(reader, error)) ||
            (strcmp(keyword, "vt") == 0 && !read_uv(reader, error)) ||
            (strcmp(keyword, "vn") == 0 && !read_normal(reader, error)) ||
            (strcmp(keyword, "f") == 0 && !read_face(reader, error)) ||
            (strcmp(keyword, "t") == 0 && !read_tag(&reader->statement, reader->cage, error)))
            break;
    }
    return false;
}

static bool check_highest(highest_index highest, size_t count, const char *name, obj_error *error) {
    error->line = highest.line;
    return (size_t)highest.index <= count ||
           COMPLAIN(&error->cause, "a face uses %s %d, but the file has %zu", name, highest.index,
                    count);
}

static bool check_whole(const obj_reader *reader, obj_error *error) {
    const size_t uv_count = reader->uvs.values.count / 2;
    error->line = reader->last_line;
    if (!reader->cage->face_sizes.count)
        return COMPLAIN(&error->cause, "the file ends with no faces");
    /* Some programs strip the UVs and leave their indices. */
    return check_highest(reader->highest_vertex, reader->cage->points.count, "vertex", error) &&
           (!uv_count || check_highest(reader->highest_uv, uv_count, "UV", error));
}

/* Faces with no UVs get (0, 0). */
static void keep_uvs(obj_reader *reader) {
    host_uv_set *uvs = &reader->uvs;
    if (!uvs->values.count || !reader->highest_uv.index) {
        free(uvs->values.items);
        free(uvs->indices.items);
        return;
    }
    for (size_t i = 0; i < uvs->indices.count; i++)
        if (uvs->indices.items[i] < 0)
            uvs->indices.items[i] = (int32_t)(uvs->values.count / 2);
    APPEND(uvs->values, 0);
    APPEND(uvs->values, 0);
    add_uv_set(reader->cage, *uvs);
}

bool read_obj(FILE *file, host_cage *cage, obj_error *error) {
    *cage = (host_cage){.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY,
                        .uv_interpolation = CLUSTESS_UV_LINEAR_CORNERS_PLUS1};
    obj_reader reader = {.cage = cage};
    bool ok = read_statements(file, &reader, &error->cause);
    error->line = ferror(file) ? 0 : reader.statement.line;
    ok = ok && check_whole(&reader, error);
    keep_uvs(&reader);
    release_statement(&reader.statement);
    while (reader.material_names) {
        material_name *root = *(material_name **)reader.material_names;
        (void)tdelete(root, &reader.material_names, compare_names);
        release_name(root);
    }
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
