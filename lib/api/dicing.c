/* Turns the caller's dicing options into the settings that frames read. */
#include "depth_pyramid.h"
#include "scene.h"
#include "view.h"

#include <stdio.h>

static clustess_status check_rate(uint32_t rate, const char *field, clustess_error *error) {
    if (rate < 1 || rate > CLUSTESS_MAX_RATE)
        return INVALID(error, "dicing.%s is %u, but must be 1 to %d", field, rate,
                       CLUSTESS_MAX_RATE);
    return CLUSTESS_OK;
}

static clustess_status check_not_negative(float value, const char *field, clustess_error *error) {
    if (!(value >= 0) || isinf(value))
        return INVALID(error, "dicing.%s is %g, but must be finite and 0 or more", field,
                       (double)value);
    return CLUSTESS_OK;
}

static clustess_status check_dicing(const clustess_dicing *dicing, clustess_error *error) {
    if ((uint32_t)dicing->mode > CLUSTESS_RATE_SCREEN)
        return INVALID(error, "dicing.mode is %d, which names no mode", (int)dicing->mode);
    if (dicing->visibility >= 2 * CLUSTESS_HIDE_OCCLUDED)
        return INVALID(error, "dicing.visibility has unknown bits: %#x", dicing->visibility);
    if (dicing->flags >= 2 * CLUSTESS_DICING_SPLIT_POLES)
        return INVALID(error, "dicing.flags has unknown bits: %#x", dicing->flags);
    if ((dicing->flags & CLUSTESS_DICING_SPLIT_POLES) && !(dicing->flags & CLUSTESS_DICING_NESTED))
        return INVALID(error, "CLUSTESS_DICING_SPLIT_POLES needs CLUSTESS_DICING_NESTED");
    if (dicing->view_count > CLUSTESS_MAX_VIEWS)
        return INVALID(error, "dicing.view_count is %u; the limit is %d", dicing->view_count,
                       CLUSTESS_MAX_VIEWS);
    if (dicing->mode == CLUSTESS_RATE_SCREEN && !dicing->view_count)
        return INVALID(error, "screen-space rates need a view");
    if (dicing->view_count)
        REQUIRE(dicing->views, error);
    if (dicing->mode == CLUSTESS_RATE_UNIFORM)
        TRY(check_rate(dicing->rate, "rate", error));
    else if (!isnormal(dicing->segment_length) || dicing->segment_length < 0)
        return INVALID(error, "dicing.segment_length is %g, but must be finite and positive",
                       (double)dicing->segment_length);
    TRY(check_rate(dicing->max_rate, "max_rate", error));
    TRY(check_rate(dicing->hidden_rate, "hidden_rate", error));
    TRY(check_not_negative(dicing->flatness, "flatness", error));
    TRY(check_not_negative(dicing->patience, "patience", error));
    return check_not_negative(dicing->frustum_margin, "frustum_margin", error);
}

static clustess_status read_views(const clustess_scene *scene, const clustess_dicing *dicing,
                                  dicing_settings *settings, clustess_error *error) {
    for (uint32_t i = 0; i < dicing->view_count; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "dicing.views[%u]", i);

        clustess_view view;
        TRY(ct_read_view(ct_struct_at(dicing->views, i), name, &view, &settings->views[i], error));
        if (view.occluders && view.occluders->context != scene->context)
            return INVALID(error, "%s.occluders belongs to another context", name);
        settings->views[i].occluders = view.occluders ? view.occluders->memory : NULL;
    }
    return CLUSTESS_OK;
}

clustess_status clustess_scene_set_dicing(clustess_scene *scene, const clustess_dicing *dicing,
                                          void *stream, clustess_error *error) {
    REQUIRE(scene, error);
    clustess_dicing chosen = clustess_dicing_defaults();
    TRY(ct_read_struct(&chosen, dicing, "dicing", error));
    TRY(check_dicing(&chosen, error));
    const bool is_uniform = chosen.mode == CLUSTESS_RATE_UNIFORM;
    const float per_length = is_uniform ? 0 : 1 / chosen.segment_length;
    dicing_settings settings = {
        /* With no view, world space stands in for one. */
        .views = {{.world_to_camera = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
        .view_count = max_u32(chosen.view_count, 1),
        .visibility = chosen.view_count ? chosen.visibility : 0,
        .flags = chosen.flags,
        .uniform_rate = is_uniform ? (float)chosen.rate : 0,
        .max_rate = (float)chosen.max_rate,
        .hidden_rate = (float)chosen.hidden_rate,
        /* On screen, one segment serves up to √2 pixels: a second would double the ideal count.
         * Elsewhere the slack only absorbs rounding. */
        .rounding_slack = chosen.mode == CLUSTESS_RATE_SCREEN ? 0.42f : 1e-3f,
        .flatness = chosen.flatness * per_length,
        .frustum_margin = chosen.frustum_margin,
        .patience = chosen.patience};
    TRY(read_views(scene, &chosen, &settings, error));
    for (uint32_t i = 0; i < settings.view_count; i++) {
        view_settings *view = &settings.views[i];
        if (chosen.mode != CLUSTESS_RATE_SCREEN) {
            view->density = make_vec3(1, 1, 1);
            view->density_falls = false;
        }
        view->density = times(per_length, view->density);
    }
    submission to = submit_to(scene->context, stream, error);
    to.device->passes->store_settings(&to, &scene->fixtures->settings, &settings);
    if (to.status == CLUSTESS_OK)
        scene->committed.input.is_nested = chosen.flags & CLUSTESS_DICING_NESTED;
    return to.status;
}
