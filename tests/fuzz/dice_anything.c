#include "dice_anything.h"

#include "checks.h"

#include <stdlib.h>

enum {
    MOST_CORNERS = 80 /* larger cages would only slow the search */
};

static clustess_error error;

static void require(bool holds) {
    if (!holds) {
        (void)fprintf(stderr, "%s\n", error.message);
        abort();
    }
}

static bool skips_parts(const clustess_mesh *mesh) {
    const clustess_warning *warning = NULL;
    for (uint32_t i = 0; (warning = clustess_mesh_warning(mesh, i)); i++)
        if (warning->kind >= CLUSTESS_WARNING_SKIPPED_FACE)
            return true;
    return false;
}

static bool cuts_faces(const host_cage *cage) {
    for (size_t i = 0; cage->scheme == CLUSTESS_SCHEME_NONE && i < cage->face_sizes.count; i++)
        if (cage->face_sizes.items[i] != 3)
            return true;
    return false;
}

static void dice(clustess_context *context, clustess_mesh *mesh, const host_cage *cage,
                 size_t choice) {
    clustess_scene *scene = NULL;
    clustess_tessellation tessellation = clustess_tessellation_defaults();
    tessellation.mesh = mesh;
    tessellation.points = (const float *)cage->points.items;
    clustess_instance instance = clustess_instance_defaults();
    clustess_budget budget = clustess_budget_defaults();
    budget.limits.triangles = 3000;
    budget.flags = choice % 3 ? 0 : CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_UVS;
    clustess_dicing dicing = clustess_dicing_defaults();
    dicing.mode = choice % 2 ? CLUSTESS_RATE_WORLD : CLUSTESS_RATE_UNIFORM;
    dicing.rate = 1 + (uint32_t)(choice % 7);
    dicing.segment_length = 0.3f;
    dicing.flags = (choice % 5 < 2 ? CLUSTESS_DICING_NESTED : 0u) |
                   (choice % 5 == 1 ? CLUSTESS_DICING_SPLIT_POLES : 0u);
    budget.flags |= choice % 10 < 2 ? CLUSTESS_BUDGET_KEPT : 0u;
    clustess_output output = clustess_output_defaults();
    require(!(clustess_scene_create(context, &scene, &error) ||
              clustess_scene_add_tessellation(scene, &tessellation, NULL, &error) ||
              clustess_scene_add_instance(scene, &instance, NULL, &error) ||
              clustess_scene_set_budget(scene, &budget, &error) ||
              clustess_scene_commit(scene, NULL, &error) ||
              clustess_output_create(scene, &output, &error) ||
              clustess_scene_set_dicing(scene, &dicing, NULL, &error) ||
              clustess_scene_tessellate(scene, &output, NULL, &error)));
    dicing.rate *= 2;
    require(!output.changes.data || !(clustess_scene_set_dicing(scene, &dicing, NULL, &error) ||
                                      clustess_scene_tessellate(scene, &output, NULL, &error)));
    host_frame frame = {0};
    const clustess_cage topology = describe_cage(cage);
    /* OpenSubdiv cannot take what the library skips, and does not cut polygons. */
    oracle *reference = skips_parts(mesh) || cuts_faces(cage) ? NULL : create_oracle(&topology);
    require(download_frame(context, &output, &frame, &error) && check_records(&frame, &error) &&
            (!reference || check_watertight((diced_cage){&frame, 0, cage, reference}, &error)));
    destroy_oracle(reference);
    release_frame(&frame);
    clustess_output_destroy(context, &output);
    clustess_scene_destroy(scene);
}

void dice_anything(const host_cage *cage, size_t choice) {
    if (cage->face_vertices.count > MOST_CORNERS)
        return;
    clustess_context_options options = clustess_context_defaults();
    options.thread_count = 1;
    const clustess_cage described = describe_cage(cage);
    clustess_context *context = NULL;
    clustess_mesh *mesh = NULL;
    require(clustess_context_create(&options, &context, &error) == CLUSTESS_OK);
    error.message[0] = '\0';
    if (clustess_mesh_create(context, &described, &mesh, &error) == CLUSTESS_OK)
        dice(context, mesh, cage, choice);
    else
        require(error.message[0]);
    clustess_mesh_destroy(mesh);
    clustess_context_destroy(context);
}
