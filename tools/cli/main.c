/* The clustess command. */
#include "io/mesh_writer.h"
#include "io/obj_reader.h"
#include "io/output_file.h"
#include "io/progress.h"
#include "requested_scene.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    EXIT_BAD_USAGE = 2
};

static bool report(const char *path, const char *message) {
    clear_progress();
    (void)fprintf(stderr, "clustess: %s: %s\n", path, message);
    return false;
}

static bool is_same_file(const char *first_path, const char *second_path) {
    struct stat first, second;
    return stat(first_path, &first) == 0 && stat(second_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool report_line(const char *path, size_t line, const char *message) {
    clear_progress();
    if (!line)
        return report(path, message);
    (void)fprintf(stderr, "clustess: %s:%zu: %s\n", path, line, message);
    return false;
}

/* What is wrong with UVs or normals matters only if they are used. */
static bool report_notes(const request *wanted, const obj_note notes[OBJ_NOTE_KINDS]) {
    for (int kind = 0; kind < OBJ_NOTE_KINDS; kind++) {
        const obj_note *note = &notes[kind];
        const bool matters = kind >= OBJ_FACES_WITHOUT_NORMALS
                                 ? wanted->scheme == CLUSTESS_SCHEME_NONE
                                 : kind < OBJ_FACES_WITHOUT_UVS || needs_uvs(wanted);
        if (!note->count || !matters)
            continue;
        if (kind == OBJ_BAD_UVS || kind == OBJ_BAD_NORMALS)
            return report_line(wanted->cage_path, note->line, note->cause.message);
        clear_progress();
        (void)fprintf(stderr, "clustess: %s:%zu: warning: %s (%zu in all)\n", wanted->cage_path,
                      note->line, note->cause.message, note->count);
    }
    return true;
}

static bool load_cage(const request *wanted, host_cage *cage) {
    obj_report found;
    if (!read_obj_file(wanted->cage_path, cage, &found))
        return report_line(wanted->cage_path, found.line, found.cause.message);
    if (!report_notes(wanted, found.notes)) {
        release_cage(cage);
        return false;
    }
    if (cage->ignored_edits)
        report(wanted->cage_path, "warning: hierarchical-edit tags are ignored");
    cage->scheme = wanted->scheme;
    cage->flags |= CLUSTESS_CAGE_WELD_UVS | CLUSTESS_CAGE_FIT_FILTER |
                   (wanted->is_left_handed ? CLUSTESS_CAGE_LEFT_HANDED : 0);
    return true;
}

static bool load_map(const request *wanted, const host_cage *cage, image_list *images) {
    if (!wanted->displacement_path)
        return true;
    if (!cage->uv_sets.count)
        report(wanted->cage_path, "warning: it has no UVs, so each patch shows the whole map");
    clustess_error error;
    show_progress("Reading the map", 0, 0);
    return read_map(wanted->displacement_path,
                    wanted->displacement.kind != CLUSTESS_DISPLACE_ALONG_NORMAL, images, &error) ||
           report(wanted->displacement_path, error.message);
}

static bool write_picture(const request *wanted, const requested_scene *made, FILE *file,
                          clustess_error *error) {
    preview picture = {&made->frame, NULL, made->camera, made->view, wanted->style};
    if (wanted->has_onlooker) {
        store_point(picture.camera.eye, point_from(wanted->onlooker));
        settle_camera(&picture.camera, made->box);
        if (clustess_view_look_at(&picture.view, &picture.camera, error) != CLUSTESS_OK)
            return false;
    }
    show_progress("Preparing to trace", 0, 0);
    tracer *scene =
        create_tracer(&made->frame, made->instances.items, made->instances.count, error);
    if (!scene)
        return false;
    picture.scene = scene;
    const bool ok = write_preview_png(file, &picture, error);
    destroy_tracer(scene);
    return ok;
}

static bool write_mesh(const request *wanted, const host_cage *cage, const triangle_mesh *mesh,
                       FILE *file) {
    if (wanted->writes_ply)
        write_ply(file, mesh);
    else
        write_obj(file, mesh, &cage->material_names);
    return true;
}

static bool write_output(const request *wanted, const host_cage *cage,
                         const requested_scene *made) {
    output_file output = {0};
    clustess_error error;
    const bool ok = open_output(wanted->output_path, &output, &error) &&
                    (wanted->action == COMMAND_RENDER
                         ? write_picture(wanted, made, output.file, &error)
                         : write_mesh(wanted, cage, &made->exported, output.file)) &&
                    finish_output(&output, &error);
    close_output(&output);
    return ok || report(wanted->output_path, error.message);
}

static void print_json(const request *wanted, const host_cage *cage, const requested_scene *made) {
    const clustess_counts *counts = &made->frame.counts;
    unsigned most_triangles = 0, most_vertices = 0;
    for (size_t i = 0; i < counts->used.clusters; i++) {
        const clustess_cluster *cluster = &made->frame.clusters[i];
        if (cluster->triangle_count > most_triangles)
            most_triangles = cluster->triangle_count;
        if (cluster->vertex_count > most_vertices)
            most_vertices = cluster->vertex_count;
    }
    const struct {
        const char *name;
        unsigned long long value;
    } fields[] = {{"faces", cage->face_sizes.count},
                  {"clusters", counts->used.clusters},
                  {"tiles", counts->used.tiles},
                  {"triangles", counts->used.triangles},
                  {"collapsed_triangles", counts->collapsed_triangles},
                  {"inactive_triangles", counts->inactive_triangles},
                  {"vertices", counts->used.vertices},
                  {"bytes", counts->used.bytes},
                  {"max_cluster_triangles", most_triangles},
                  {"max_cluster_vertices", most_vertices},
                  {"max_rate_edges", counts->max_rate_edges},
                  {"demand_triangles", counts->demand.triangles}};
    printf("{\"backend\": \"%s\"",
           clustess_context_backend(made->context) == CLUSTESS_BACKEND_CUDA ? "cuda" : "cpu");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        printf(", \"%s\": %llu", fields[i].name, fields[i].value);
    if (is_kept(wanted))
        printf(", \"rewritten_triangles\": %.0f", ceil(made->rewritten_triangles));
    printf(", \"rate_scale\": %.9g, \"frame_ms\": %.4f}\n", (double)counts->rate_scale,
           made->frame_ms);
}

static void print_summary(const request *wanted, const host_cage *cage,
                          const requested_scene *made) {
    const clustess_counts *counts = &made->frame.counts;
    clear_progress();
    const clustess_warning *warning = NULL;
    for (uint32_t i = 0; (warning = clustess_mesh_warning(made->mesh, i)); i++)
        (void)fprintf(stderr, "clustess: %s: warning: %s\n", wanted->cage_path, warning->message);
    if (counts->inactive_triangles)
        (void)fprintf(stderr,
                      "clustess: %s: warning: %u triangles are not finite, and are left out\n",
                      wanted->cage_path, counts->inactive_triangles);
    if (counts->rate_scale < 1 && !wanted->has_triangle_limit &&
        counts->demand.triangles > wanted->budget.limits.triangles)
        report(wanted->cage_path, "warning: rates are scaled down to the default --max-triangles");
    if (wanted->prints_json) {
        print_json(wanted, cage, made);
        return;
    }
    printf("%zu faces: %llu triangles in %llu clusters, %.3g ms on %s\n", cage->face_sizes.count,
           (unsigned long long)(counts->used.triangles - counts->collapsed_triangles),
           (unsigned long long)counts->used.clusters, made->frame_ms,
           clustess_context_device_name(made->context));
    if (is_kept(wanted))
        printf("A frame rewrote %.0f triangles\n", ceil(made->rewritten_triangles));
    if (counts->rate_scale < 1)
        printf("Rates were scaled by %.3g to fit the budget, from %llu triangles\n",
               (double)counts->rate_scale, (unsigned long long)counts->demand.triangles);
}

static bool carry_out(const request *wanted) {
    if (wanted->output_path && is_same_file(wanted->cage_path, wanted->output_path))
        return report(wanted->output_path, "the output would replace the cage");
    if (wanted->output_path && wanted->displacement_path &&
        is_same_file(wanted->displacement_path, wanted->output_path))
        return report(wanted->output_path, "the output would replace the map");
    host_cage cage;
    if (!load_cage(wanted, &cage))
        return false;
    requested_scene made = {0};
    image_list images = {0};
    clustess_error error;
    const bool ok = load_map(wanted, &cage, &images) &&
                    (run_requested_scene(wanted, &cage, &images, &made, &error) ||
                     report(wanted->cage_path, error.message)) &&
                    (!wanted->output_path || write_output(wanted, &cage, &made));
    if (ok)
        print_summary(wanted, &cage, &made);
    release_requested_scene(&made);
    release_images(&images);
    release_cage(&cage);
    return ok;
}

int main(int count, char **arguments) {
    request wanted;
    clustess_error error;
    if (!parse_request(count, arguments, &wanted, &error)) {
        (void)fprintf(stderr, "clustess: %s\nSee clustess --help.\n", error.message);
        return EXIT_BAD_USAGE;
    }
    start_progress();
    (void)signal(SIGXFSZ,
                 SIG_IGN); /* so that a write past a quota fails, and its draft is removed */
    if (wanted.action == COMMAND_HELP)
        (void)fputs(usage, stdout);
    else if (wanted.action == COMMAND_VERSION)
        printf("clustess %s\n", clustess_version());
    else if (!carry_out(&wanted))
        return EXIT_FAILURE;
    return fflush(stdout) == 0 || report("standard output", "cannot be written") ? EXIT_SUCCESS
                                                                                 : EXIT_FAILURE;
}
