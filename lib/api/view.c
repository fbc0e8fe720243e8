#include "view.h"

#include "base/failure.h"

#include <float.h>

/* Doubles, since a camera far from the origin is recovered from differences of large numbers. */
typedef struct axis {
    double x, y, z;
} axis;

static double axis_dot(axis a, axis b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static axis axis_cross(axis a, axis b) {
    return (axis){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static axis combine(double a_scale, axis a, double b_scale, axis b) {
    return (axis){a_scale * a.x + b_scale * b.x, a_scale * a.y + b_scale * b.y,
                  a_scale * a.z + b_scale * b.z};
}

static axis scaled(double scale, axis a) {
    return (axis){scale * a.x, scale * a.y, scale * a.z};
}

static axis unit(axis a) {
    return scaled(1 / sqrt(axis_dot(a, a)), a);
}

static axis widened(const float values[3]) {
    return (axis){values[0], values[1], values[2]};
}

static vec3 narrowed(axis a) {
    return make_vec3((float)a.x, (float)a.y, (float)a.z);
}

/* The p for which rows[i] · p is values[i]. */
static axis solve(const axis rows[3], axis values) {
    const axis first = axis_cross(rows[1], rows[2]);
    const axis sum = combine(1, combine(values.x, first, values.y, axis_cross(rows[2], rows[0])),
                             values.z, axis_cross(rows[0], rows[1]));
    return scaled(1 / axis_dot(rows[0], first), sum);
}

static void describe_perspective(const clustess_view *view, axis eye, axis forward,
                                 view_settings *settings) {
    const float *m = view->world_to_clip;
    const axis rows[3] = {widened(m), widened(m + 4), widened(m + 12)}, z_row = widened(m + 8);
    double cosine = 1;
    for (int corner = 0; corner < 4; corner++) {
        const axis ray = solve(rows, (axis){corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, 1});
        cosine = fmin(cosine, axis_dot(unit(ray), forward));
    }
    const double near_w = view->reversed_z ? axis_dot(rows[2], forward) : 0;
    const double near = (axis_dot(z_row, eye) + m[11]) / (near_w - axis_dot(z_row, forward));
    settings->cone_cosine = (float)cosine;
    settings->near_distance = isfinite(near) && near > FLT_MIN ? (float)near : FLT_MIN;
    settings->is_perspective = settings->density_falls = true;
}

/* False if the matrix is singular. */
static bool describe_view(const clustess_view *view, view_settings *settings) {
    const float *m = view->world_to_clip;
    const bool is_perspective = m[12] != 0 || m[13] != 0 || m[14] != 0;
    const float *depth_row = m + (is_perspective ? 12 : 8);
    const axis rows[3] = {widened(m), widened(m + 4), widened(depth_row)};
    const axis eye = solve(rows, (axis){-m[3], -m[7], -depth_row[3]});
    axis forward = unit(is_perspective ? rows[2] : axis_cross(rows[0], rows[1]));
    if (!is_perspective && (axis_dot(forward, rows[2]) < 0) != (view->reversed_z != 0))
        forward = scaled(-1, forward);
    const axis right = unit(combine(1, rows[0], -axis_dot(rows[0], forward), forward));
    const axis down = axis_cross(forward, right);
    const double w_scale = is_perspective ? axis_dot(rows[2], forward) : m[15];

    *settings = (view_settings){
        .world_to_camera = {narrowed(right), narrowed(down), narrowed(forward)},
        .eye = narrowed(eye),
        .density =
            narrowed((axis){axis_dot(rows[0], right) * view->width / (2 * w_scale),
                            fabs(axis_dot(rows[1], down)) * view->height / (2 * w_scale), 0})};
    memcpy(settings->world_to_clip, m, sizeof settings->world_to_clip);
    if (is_perspective)
        describe_perspective(view, eye, forward, settings);
    return isfinite(settings->eye.x + settings->eye.y + settings->eye.z + settings->density.x +
                    settings->density.y) &&
           settings->density.x > 0 && settings->density.y > 0;
}

static clustess_status read_view_size(const void *given, const char *name, clustess_view *view,
                                      clustess_error *error) {
    *view = clustess_view_defaults();
    TRY(ct_read_struct(view, given, name, error));
    if (!view->width || !view->height)
        return INVALID(error, "%s is %u by %u pixels", name, view->width, view->height);
    return CLUSTESS_OK;
}

clustess_status ct_read_view(const void *given, const char *name, clustess_view *view,
                             view_settings *settings, clustess_error *error) {
    TRY(read_view_size(given, name, view, error));
    for (int i = 0; i < 16; i++)
        if (!isfinite(view->world_to_clip[i]))
            return INVALID(error, "%s.world_to_clip[%d] is not finite", name, i);
    if (!describe_view(view, settings))
        return INVALID(error, "%s.world_to_clip is singular, so it describes no camera", name);
    return CLUSTESS_OK;
}

static clustess_status check_camera(const clustess_camera *camera, clustess_error *error) {
    for (int i = 0; i < 3; i++)
        if (!isfinite(camera->eye[i]) || !isfinite(camera->target[i]) || !isfinite(camera->up[i]))
            return INVALID(error, "the camera's eye, target and up must be finite");
    const axis sight = combine(1, widened(camera->target), -1, widened(camera->eye));
    if (axis_dot(sight, sight) == 0)
        return INVALID(error, "the camera's eye and target are the same point");
    const axis right = axis_cross(sight, widened(camera->up));
    if (axis_dot(right, right) == 0)
        return INVALID(error, "camera.up is zero or along the line of sight");
    if (!(camera->orthographic_height >= 0) || isinf(camera->orthographic_height))
        return INVALID(error, "camera.orthographic_height is %g",
                       (double)camera->orthographic_height);
    const bool is_perspective = camera->orthographic_height == 0;
    if (is_perspective && !(camera->fov_degrees > 0 && camera->fov_degrees < 180))
        return INVALID(error,
                       "the camera's field of view is %g degrees, but must be between 0 and 180",
                       (double)camera->fov_degrees);
    if (!(camera->near_distance < camera->far_distance) ||
        !isfinite(camera->near_distance - camera->far_distance) ||
        (is_perspective && camera->near_distance <= 0))
        return INVALID(error, "the camera's near and far distances are %g and %g",
                       (double)camera->near_distance, (double)camera->far_distance);
    return CLUSTESS_OK;
}

/* Sets a row that takes p to scale × direction · (p - eye) + offset. */
static void set_row(float row[4], double scale, axis direction, axis eye, double offset) {
    const vec3 linear = narrowed(scaled(scale, direction));
    row[0] = linear.x;
    row[1] = linear.y;
    row[2] = linear.z;
    row[3] = (float)(offset - axis_dot(widened(row), eye));
}

clustess_status clustess_view_look_at(clustess_view *view, const clustess_camera *camera,
                                      clustess_error *error) {
    clustess_view made;
    clustess_camera lens = clustess_camera_defaults();
    TRY(read_view_size(view, "view", &made, error));
    TRY(ct_read_struct(&lens, camera, "camera", error));
    TRY(check_camera(&lens, error));
    const axis eye = widened(lens.eye), forward = unit(combine(1, widened(lens.target), -1, eye));
    const axis right = unit(axis_cross(forward, widened(lens.up)));
    const bool is_perspective = lens.orthographic_height == 0;
    const double half_radians = lens.fov_degrees * acos(-1.0) / 360;
    const double zoom =
        is_perspective ? 1 / tan(half_radians) : 2 / (double)lens.orthographic_height;
    const double at_zero = made.reversed_z ? lens.far_distance : lens.near_distance;
    const double at_one = made.reversed_z ? lens.near_distance : lens.far_distance;
    const double z_scale = (is_perspective ? at_one : 1) / (at_one - at_zero);
    set_row(made.world_to_clip, zoom * made.height / made.width, right, eye, 0);
    set_row(made.world_to_clip + 4, zoom, axis_cross(forward, right), eye, 0);
    set_row(made.world_to_clip + 8, z_scale, forward, eye, -z_scale * at_zero);
    set_row(made.world_to_clip + 12, is_perspective, forward, eye, !is_perspective);
    return ct_write_struct(view, &made, "view", error);
}
