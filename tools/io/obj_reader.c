#include "obj_reader.h"

#include "key_ids.h"
#include "obj_materials.h"
#include "obj_tags.h"
#include "progress.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A vertex, a UV or a normal that cannot be read. That matters only if a face uses it. */
typedef struct bad_value {
    size_t index, line;
    char *cause;
} bad_value;

/* Faces may come before what they use, so their indices are checked last. */
typedef struct value_uses {
    const char *name;
    int32_t highest;
    size_t line_of_highest;
    LIST(bad_value) bad;
} value_uses;

typedef struct obj_reader {
    host_cage *cage;
    obj_report *report;
    obj_statement statement;
    obj_materials materials;
    host_uv_set uvs; /* an index is -1 where a face has none */
    value_uses of_vertices, of_uvs, of_normals;
    index_list kept_faces; /* for each of the file's, its number in the cage, or -1 */
    size_t last_line;      /* that has a statement */
} obj_reader;

static void note(const obj_reader *reader, obj_note_kind kind, const char *cause) {
    obj_note *made = &reader->report->notes[kind];
    if (made->count++)
        return;
    made->line = reader->statement.line;
    (void)COMPLAIN(&made->cause, "%s", cause);
}

/* Reads `most` numbers, and none after them, such as a weight or colours. */
static bool parse_numbers(const obj_statement *statement, const char *name, size_t most,
                          float *values, clustess_error *error) {
    for (size_t i = 0; i < most && i + 1 < statement->words.count; i++)
        if (!parse_float(statement->words.items[i + 1], &values[i], error))
            return false;
    return statement->words.count > (most == 3 ? 3 : 1) ||
           COMPLAIN(error, "a %s needs %scoordinates", name, most == 3 ? "three " : "");
}

/* A bad value becomes zero. */
static bool read_value(const obj_statement *statement, size_t size, size_t index, value_uses *uses,
                       float *values, clustess_error *error) {
    if (parse_numbers(statement, uses->name, size, values, error))
        return true;
    memset(values, 0, size * sizeof *values);
    const size_t bytes = strlen(error->message) + 1;
    APPEND(uses->bad, (bad_value){index, statement->line,
                                  memcpy(allocate_zeroed(bytes, 1), error->message, bytes)});
    return !statement->may_be_cut || statement->words.count > size;
}

static bool read_vertex(obj_reader *reader, clustess_error *error) {
    float values[3] = {0};
    const bool ok = read_value(&reader->statement, 3, reader->cage->points.count,
                               &reader->of_vertices, values, error);
    APPEND(reader->cage->points, point_from(values));
    return ok;
}

static bool read_uv(obj_reader *reader, clustess_error *error) {
    float values[2] = {0};
    const bool ok = read_value(&reader->statement, 2, reader->uvs.values.count / 2, &reader->of_uvs,
                               values, error);
    APPEND(reader->uvs.values, values[0]);
    APPEND(reader->uvs.values, values[1]);
    return ok;
}

static bool read_normal(obj_reader *reader, clustess_error *error) {
    float values[3] = {0};
    const bool ok = read_value(&reader->statement, 3, reader->cage->normals.count,
                               &reader->of_normals, values, error);
    APPEND(reader->cage->normals, point_from(values));
    return ok;
}

/* Counted from 0. `count` is how many values there are so far. */
static bool parse_index(const char *word, size_t count, size_t line, value_uses *uses,
                        int32_t *index, clustess_error *error) {
    int32_t given = 0;
    if (!parse_integer(word, &given, error))
        return false;
    if (!given)
        return COMPLAIN(error, "a face has %s index 0, but OBJ counts from 1", uses->name);
    const int32_t from_one = given < 0 ? (int32_t)count + 1 + given : given;
    if (from_one < 1)
        return COMPLAIN(error, "%s index %d reaches back before the first one", uses->name, given);
    if (from_one > uses->highest) {
        uses->highest = from_one;
        uses->line_of_highest = line;
    }
    *index = from_one - 1;
    return true;
}

/* Ends the word at its first slash, and returns what follows that. */
static char *split_at_slash(char *word) {
    char *rest = word + strcspn(word, "/");
    if (*rest)
        *rest++ = '\0';
    return rest;
}

/* Reads v, v/vt, v//vn or v/vt/vn. Any index but the first may be left out. */
static bool read_face_vertex(obj_reader *reader, char *word, clustess_error *error) {
    const size_t line = reader->statement.line;
    char *uv_word = split_at_slash(word), *normal_word = split_at_slash(uv_word);
    split_at_slash(normal_word);
    int32_t vertex = 0, uv = -1, normal = -1;
    if (!parse_index(word, reader->cage->points.count, line, &reader->of_vertices, &vertex, error))
        return false;
    if (*uv_word &&
        !parse_index(uv_word, reader->uvs.values.count / 2, line, &reader->of_uvs, &uv, error))
        note(reader, OBJ_BAD_UVS, error->message);
    if (*normal_word && !parse_index(normal_word, reader->cage->normals.count, line,
                                     &reader->of_normals, &normal, error))
        note(reader, OBJ_BAD_NORMALS, error->message);
    APPEND(reader->cage->face_vertices, vertex);
    APPEND(reader->cage->normal_indices, normal);
    APPEND(reader->uvs.indices, uv);
    return true;
}

/* Which of its three indices a face's vertex has, and its slashes. */
static unsigned form_of(const char *word) {
    unsigned form = 0;
    for (const char *slash = strchr(word, '/'); slash; slash = strchr(slash + 1, '/'))
        form = 4 * form + 2 + (slash[1] && slash[1] != '/');
    return form;
}

static bool read_face(obj_reader *reader, clustess_error *error) {
    host_cage *cage = reader->cage;
    char *const *words = reader->statement.words.items + 1;
    const size_t size = reader->statement.words.count - 1;
    if (reader->statement.may_be_cut && (size < 3 || form_of(words[size - 1]) != form_of(words[0])))
        return COMPLAIN(error, "the file ends inside a face");
    APPEND(reader->kept_faces, size < 3 ? -1 : (int32_t)cage->face_sizes.count);
    size_t with_uvs = 0, with_normals = 0;
    if (size < 3) {
        note(reader, OBJ_SHORT_FACES, "a face of under three vertices is skipped");
        return true;
    }
    for (size_t i = 0; i < size; i++) {
        if (!read_face_vertex(reader, words[i], error))
            return false;
        with_uvs += reader->uvs.indices.items[reader->uvs.indices.count - 1] >= 0;
        with_normals += cage->normal_indices.items[cage->normal_indices.count - 1] >= 0;
    }
    if (with_normals < size)
        note(reader, OBJ_FACES_WITHOUT_NORMALS, "a face lacks normals, and is shaded flat there");
    if (!with_uvs)
        note(reader, OBJ_FACES_WITHOUT_UVS, "a face has no UVs, and gets (0, 0) all over");
    else if (with_uvs < size)
        note(reader, OBJ_BAD_UVS, "only some of a face's vertices have UVs");
    APPEND(cage->face_sizes, (int32_t)size);
    APPEND(cage->materials, material_of_next_face(&reader->materials));
    return true;
}

static bool skip_statement(const obj_reader *reader, clustess_error *error) {
    const obj_statement *statement = &reader->statement;
    const char *keyword = statement->words.items[0];
    if (is_naming(keyword) || is_one_of(keyword, " s l p vp mg "))
        return true;
    if (looks_like_geometry(statement))
        return COMPLAIN(error, "\"%.60s\" is no statement, but the line may be a vertex or a face",
                        keyword);
    (void)COMPLAIN(error, "\"%.60s\" is an unknown statement, and is skipped", keyword);
    note(reader, OBJ_UNKNOWN_STATEMENTS, error->message);
    return true;
}

static bool apply_statement(obj_reader *reader, clustess_error *error) {
    const obj_statement *statement = &reader->statement;
    const char *keyword = statement->words.items[0];
    for (size_t i = 1; i < statement->words.count; i++)
        if (hides_statement(statement, i))
            return COMPLAIN(error,
                            "\"%.60s\" seems to start another statement; is a line break missing?",
                            statement->words.items[i]);
    return strcmp(keyword, "v") == 0        ? read_vertex(reader, error)
           : strcmp(keyword, "vt") == 0     ? read_uv(reader, error)
           : strcmp(keyword, "vn") == 0     ? read_normal(reader, error)
           : strcmp(keyword, "f") == 0      ? read_face(reader, error)
           : strcmp(keyword, "t") == 0      ? read_tag(statement, reader->cage, error)
           : strcmp(keyword, "usemtl") == 0 ? use_material(&reader->materials, statement, error)
                                            : skip_statement(reader, error);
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
        if (!apply_statement(reader, error))
            break;
    }
    return false;
}

/* Whether all the values that faces use are there, and good. */
static bool check_uses(const value_uses *uses, const index_list *indices, size_t count,
                       size_t *line, clustess_error *error) {
    *line = uses->line_of_highest;
    if ((size_t)uses->highest > count)
        return COMPLAIN(error, "a face uses %s %d, but the file has %zu", uses->name, uses->highest,
                        count);
    bool *is_used = allocate_zeroed(count, sizeof *is_used), ok = true;
    for (size_t i = 0; uses->bad.count && i < indices->count; i++)
        if (indices->items[i] >= 0)
            is_used[indices->items[i]] = true;
    for (size_t i = 0; ok && i < uses->bad.count; i++) {
        *line = uses->bad.items[i].line;
        ok = !is_used[uses->bad.items[i].index] || COMPLAIN(error, "%s", uses->bad.items[i].cause);
    }
    free(is_used);
    return ok;
}

static bool check_faces(const obj_reader *reader, obj_report *report) {
    const host_cage *cage = reader->cage;
    const value_uses *uses = &reader->of_vertices;
    report->line = uses->bad.count ? uses->bad.items->line : reader->last_line;
    if (!cage->face_sizes.count)
        return COMPLAIN(&report->cause, "%s",
                        uses->bad.count ? uses->bad.items->cause : "the file ends with no faces");
    return check_uses(uses, &cage->face_vertices, cage->points.count, &report->line,
                      &report->cause);
}

/* Tags count the faces that were skipped. The library refuses a hole that names no face. */
static void renumber_holes(const obj_reader *reader) {
    index_list *holes = &reader->cage->holes;
    size_t count = 0;
    for (size_t i = 0; i < holes->count; i++) {
        const int32_t face = holes->items[i];
        const bool is_face = face >= 0 && (size_t)face < reader->kept_faces.count;
        holes->items[count] = is_face ? reader->kept_faces.items[face] : face;
        count += !is_face || holes->items[count] >= 0;
    }
    holes->count = count;
}

/* Some programs strip the UVs and leave their indices. */
static void keep_uvs(obj_reader *reader) {
    host_uv_set *uvs = &reader->uvs;
    const size_t count = uvs->values.count / 2;
    obj_note *notes = reader->report->notes, *bad = &notes[OBJ_BAD_UVS];
    if (!count || !reader->of_uvs.highest) {
        notes[OBJ_FACES_WITHOUT_UVS].count = bad->count = 0;
        return;
    }
    if (!bad->count)
        bad->count = !check_uses(&reader->of_uvs, &uvs->indices, count, &bad->line, &bad->cause);
    if (bad->count)
        return;
    for (size_t i = 0; i < uvs->indices.count; i++)
        if (uvs->indices.items[i] < 0)
            uvs->indices.items[i] = (int32_t)count;
    APPEND(uvs->values, 0);
    APPEND(uvs->values, 0);
    add_uv_set(reader->cage, *uvs);
    *uvs = (host_uv_set){0};
}

/* Exporters write equal normals many times over, and each copy would make a seam. For a missing
 * one, zero makes the library take the face's own. */
static void keep_normals(obj_reader *reader) {
    host_cage *cage = reader->cage;
    index_list *indices = &cage->normal_indices;
    const size_t count = cage->normals.count;
    obj_note *notes = reader->report->notes, *bad = &notes[OBJ_BAD_NORMALS];
    const bool has_any = count && reader->of_normals.highest;
    if (!has_any)
        notes[OBJ_FACES_WITHOUT_NORMALS].count = bad->count = 0;
    else if (!bad->count)
        bad->count = !check_uses(&reader->of_normals, indices, count, &bad->line, &bad->cause);
    if (!has_any || bad->count) {
        free(indices->items);
        *indices = (index_list){0};
        cage->normals.count = 0;
        return;
    }
    key_ids known = {0};
    int32_t *firsts = allocate_zeroed(count, sizeof *firsts);
    for (size_t i = 0, distinct = 0; i < indices->count; i++) {
        if (indices->items[i] < 0) {
            indices->items[i] = (int32_t)cage->normals.count;
            APPEND(cage->normals, (point){0, 0, 0});
            continue;
        }
        id_key key = {{0}};
        memcpy(&key, &cage->normals.items[indices->items[i]], sizeof(point));
        const uint32_t id = id_of_key(&known, key);
        if (id == distinct)
            firsts[distinct++] = indices->items[i];
        indices->items[i] = firsts[id];
    }
    free(firsts);
    release_key_ids(&known);
}

static void release_uses(const value_uses *uses) {
    for (size_t i = 0; i < uses->bad.count; i++)
        free(uses->bad.items[i].cause);
    free(uses->bad.items);
}

bool read_obj(FILE *file, host_cage *cage, obj_report *report) {
    *cage = (host_cage){.boundary = CLUSTESS_BOUNDARY_EDGE_ONLY,
                        .uv_interpolation = CLUSTESS_UV_LINEAR_CORNERS_PLUS1};
    *report = (obj_report){0};
    obj_reader reader = {.cage = cage,
                         .report = report,
                         .of_vertices.name = "vertex",
                         .of_uvs.name = "UV",
                         .of_normals.name = "normal"};
    bool ok = read_statements(file, &reader, &report->cause);
    report->line = ferror(file) ? 0 : reader.statement.line;
    cage->material_names = finish_materials(&reader.materials);
    ok = ok && check_faces(&reader, report);
    if (ok) {
        renumber_holes(&reader);
        keep_uvs(&reader);
        keep_normals(&reader);
    } else {
        release_cage(cage);
    }
    release_statement(&reader.statement);
    release_uses(&reader.of_vertices);
    release_uses(&reader.of_uvs);
    release_uses(&reader.of_normals);
    free(reader.uvs.values.items);
    free(reader.uvs.indices.items);
    free(reader.kept_faces.items);
    return ok;
}

bool read_obj_file(const char *path, host_cage *cage, obj_report *report) {
    FILE *file = fopen(path, "rb");
    report->line = 0;
    if (!file)
        return COMPLAIN(&report->cause, "%s", strerror(errno));
    const bool ok = read_obj(file, cage, report);
    (void)fclose(file);
    return ok;
}
