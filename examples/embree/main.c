/* Flies towards a row of cages, one of which moves for a while and then leaves. Embree follows the
 * kept frames, and must see what a scene that is built afresh does. */
#include "cli/stopwatch.h"
#include "cli/tracer.h"
#include "cluster_scene.h"
#include "io/obj_reader.h"

#include <stdlib.h>

enum {
    COPIES = 4,
    FRAMES = 12,
    FIRST_MOVE = 3,
    LAST_MOVE = 5,
    LEAVING = 9,
    RAY_SPACING = 8
};

static clustess_error error;

static void require(clustess_status status) {
    if (status != CLUSTESS_OK) {
        (void)fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

typedef struct row_of_cages {
    clustess_context *context;
    clustess_scene *scene;
    clustess_output output;
    point *points; /* of each copy in turn */
} row_of_cages;

static row_of_cages create_row(const host_cage *cage, float spacing) {
    const size_t count = cage->points.count;
    row_of_cages self = {.output = clustess_output_defaults(),
                         .points = allocate_zeroed(COPIES * count, sizeof(point))};
    clustess_context_options options = clustess_context_defaults();
    options.backend = CLUSTESS_BACKEND_CPU;
    require(clustess_context_create(&options, &self.context, &error));
    require(clustess_scene_create(self.context, &self.scene, &error));
    const clustess_cage topology = describe_cage(cage);
    clustess_tessellation copy = clustess_tessellation_defaults();
    require(clustess_mesh_create(self.context, &topology, &copy.mesh, &error));
    for (size_t i = 0; i < COPIES; i++) {
        for (size_t k = 0; k < count; k++)
            self.points[i * count + k] =
                point_sum(cage->points.items[k], spacing * (float)i, (point){0.4f, 0, -1});
        copy.points = &self.points[i * count].x;
        clustess_instance instance = clustess_instance_defaults();
        require(clustess_scene_add_tessellation(self.scene, &copy, &instance.tessellation, &error));
        require(clustess_scene_add_instance(self.scene, &instance, NULL, &error));
    }
    clustess_mesh_destroy(copy.mesh);
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 4000000;
    budget.flags = CLUSTESS_BUDGET_KEPT;
    require(clustess_scene_set_budget(self.scene, &budget, &error));
    require(clustess_scene_commit(self.scene, NULL, &error));
    require(clustess_output_create(self.scene, &self.output, &error));
    self.output.vertices.bytes -= sizeof(point); /* for Embree to read into */
    return self;
}

static void animate(row_of_cages *self, size_t points, float step, uint32_t frame) {
    const uint32_t mover = 2;
    if (frame >= FIRST_MOVE && frame <= LAST_MOVE) {
        for (size_t i = 0; i < points; i++)
            self->points[mover * points + i].y += step;
        require(clustess_scene_mark_moved(self->scene, &mover, 1, NULL, &error));
    } else if (frame == LEAVING) {
        require(clustess_scene_remove_instance(self->scene, mover, &error));
        require(clustess_scene_commit(self->scene, NULL, &error));
    }
}

/* Returns the rays that hit, or 0 if the scenes disagree on any. */
static uint32_t compare_scenes(const cluster_scene *scenes, const clustess_camera *camera,
                               const clustess_view *view) {
    uint32_t hits = 0;
    for (uint32_t y = 0; y < view->height; y += RAY_SPACING) {
        for (uint32_t x = 0; x < view->width; x += RAY_SPACING) {
            const ray path = camera_ray(camera, view, (float)x + 0.3f, (float)y + 0.6f);
            const float kept = first_hit(scenes[0].scene, path).ray.tfar,
                        fresh = first_hit(scenes[1].scene, path).ray.tfar;
            if (kept != fresh && !(fabsf(kept - fresh) < 1e-5f * fresh))
                return 0;
            hits += kept < INFINITY;
        }
    }
    return hits;
}

static bool fly(const host_cage *cage) {
    const bounds box = cage_bounds(cage);
    const float size = point_length(size_of_bounds(box));
    row_of_cages row = create_row(cage, 0.6f * size);
    cluster_scene scenes[] = {create_cluster_scene(), create_cluster_scene()};
    clustess_camera camera = clustess_camera_defaults();
    clustess_view view = clustess_view_defaults();
    view.width = 1280, view.height = 720;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = CLUSTESS_RATE_SCREEN;
    dicing.flags = CLUSTESS_DICING_NESTED;
    dicing.views = &view, dicing.view_count = 1;
    puts("frame  triangles  rewritten  update, ms  afresh, ms   hits");
    uint32_t hits = 1;
    for (uint32_t frame = 0; hits && frame < FRAMES; frame++) {
        animate(&row, cage->points.count, 0.02f * size, frame);
        store_point(camera.target, centre_of_bounds(box));
        store_point(camera.eye, point_sum(centre_of_bounds(box), size * powf(0.995f, (float)frame),
                                          (point){0, 0.4f, 1.1f}));
        require(clustess_view_look_at(&view, &camera, &error));
        require(clustess_scene_set_dicing(row.scene, &dicing, NULL, &error));
        require(clustess_scene_tessellate(row.scene, &row.output, NULL, &error));
        const double start = now_ms();
        update_cluster_scene(&scenes[0], &row.output);
        const double updated = now_ms();
        rebuild_cluster_scene(&scenes[1], &row.output);
        const double rebuilt = now_ms();
        hits = compare_scenes(scenes, &camera, &view);
        printf("%5u %10llu %10u %11.1f %11.1f %6u\n", frame,
               (unsigned long long)((clustess_counts *)row.output.counts.data)->used.triangles,
               ((clustess_changes *)row.output.changes.data)->rewritten_triangles, updated - start,
               rebuilt - updated, hits);
    }
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        destroy_cluster_scene(&scenes[i]);
    clustess_output_destroy(row.context, &row.output);
    clustess_scene_destroy(row.scene);
    clustess_context_destroy(row.context);
    free(row.points);
    return hits;
}

int main(int count, char **arguments) {
    if (count != 2) {
        (void)fputs("Usage: embree-flight CAGE.obj\n", stderr);
        return 2;
    }
    host_cage cage;
    obj_report unread;
    if (!read_obj_file(arguments[1], &cage, &unread)) {
        (void)fprintf(stderr, "%s:%zu: %s\n", arguments[1], unread.line, unread.cause.message);
        return EXIT_FAILURE;
    }
    const bool agrees = fly(&cage);
    if (!agrees)
        (void)fputs("The scenes disagree, or no ray hits.\n", stderr);
    release_cage(&cage);
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
