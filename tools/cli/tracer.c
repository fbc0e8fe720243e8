#include "tracer.h"

#include "io/list.h"

#include <stdlib.h>

#include "embree.h"

struct tracer {
    const host_frame *frame;
    const clustess_instance *instances;
    RTCDevice device;
    RTCScene world;
    uint32_t *tile_of_triangle;
};

static RTCScene new_scene(RTCDevice device) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    /* There are about as many triangles as rays, so building costs more than tracing. */
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    return scene;
}

static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_LOW);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCScene scene_of_range(RTCDevice device, const host_frame *frame,
                               const clustess_range *range) {
    RTCScene scene = new_scene(device);
    RTCGeometry triangles = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               frame->vertices, 0, sizeof(point), frame->counts.used.vertices);
    rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               frame->indices + (size_t)3 * range->first_triangle, 0,
                               sizeof(uint32_t[3]), range->triangle_count);
    attach(scene, triangles);
    rtcCommitScene(scene);
    return scene;
}

static void build_world(tracer *scene, size_t count) {
    const host_frame *frame = scene->frame;
    RTCScene *objects = allocate_zeroed(frame->range_count, sizeof(RTCScene));
    for (size_t i = 0; i < frame->range_count; i++)
        objects[i] = scene_of_range(scene->device, frame, &frame->ranges[i]);
    scene->world = new_scene(scene->device);
    for (const clustess_instance *at = scene->instances; at < scene->instances + count; at++) {
        RTCGeometry placed = rtcNewGeometry(scene->device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(placed, objects[at->tessellation]);
        rtcSetGeometryTransform(placed, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, at->object_to_world);
        attach(scene->world, placed);
    }
    rtcCommitScene(scene->world);
    for (size_t i = 0; i < frame->range_count; i++)
        rtcReleaseScene(objects[i]);
    free(objects);
}

tracer *create_tracer(const host_frame *frame, const clustess_instance *instances, size_t count,
                      clustess_error *error) {
    tracer *scene = allocate_zeroed(1, sizeof *scene);
    *scene = (tracer){frame, instances, rtcNewDevice(NULL), NULL,
                      allocate_zeroed(frame->counts.used.triangles, sizeof(uint32_t))};
    for (size_t index = 0; index < frame->counts.used.clusters; index++) {
        const clustess_cluster *cluster = &frame->clusters[index];
        for (uint32_t i = 0; i < cluster->triangle_count; i++)
            scene->tile_of_triangle[cluster->first_triangle + i] =
                cluster->first_tile + i * cluster->tile_count / cluster->triangle_count;
    }
    if (scene->device)
        build_world(scene, count);
    const enum RTCError result = rtcGetDeviceError(scene->device);
    if (result == RTC_ERROR_NONE)
        return scene;
    (void)COMPLAIN(error, "Embree could not build the scene (its error %d%s)", (int)result,
                   result == RTC_ERROR_OUT_OF_MEMORY ? ": out of memory" : "");
    destroy_tracer(scene);
    return NULL;
}

void destroy_tracer(tracer *scene) {
    if (scene->world)
        rtcReleaseScene(scene->world);
    if (scene->device)
        rtcReleaseDevice(scene->device);
    free(scene->tile_of_triangle);
    free(scene);
}

bool trace(const tracer *scene, ray path, ray_hit *hit) {
    const struct RTCRayHit query = first_hit(scene->world, path);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    const uint32_t instance = query.hit.instID[0];
    const clustess_range *range = &scene->frame->ranges[scene->instances[instance].tessellation];
    *hit = (ray_hit){query.ray.tfar,
                     query.hit.u,
                     query.hit.v,
                     {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z},
                     instance,
                     scene->tile_of_triangle[range->first_triangle + query.hit.primID],
                     range->first_triangle + query.hit.primID};
    return true;
}

/* The ray starts in the eye's plane and advances one unit of depth, so a hit's distance is depth.
 */
ray camera_ray(const clustess_camera *camera, const clustess_view *view, float x, float y) {
    const point eye = point_from(camera->eye);
    const point forward = point_normalized(point_difference(point_from(camera->target), eye));
    const point right = point_normalized(point_cross(forward, point_from(camera->up)));
    const bool is_perspective = camera->orthographic_height == 0;
    const float height = is_perspective ? 2 * tanf(camera->fov_degrees * acosf(-1) / 360)
                                        : camera->orthographic_height;
    const float pixel = height / (float)view->height;
    const point across =
        point_sum(is_perspective ? forward : eye, (x - (float)view->width / 2) * pixel, right);
    const point moved =
        point_sum(across, (y - (float)view->height / 2) * pixel, point_cross(forward, right));
    return is_perspective ? (ray){eye, moved} : (ray){moved, forward};
}

static float device_depth(const clustess_camera *camera, const clustess_view *view, double depth) {
    const double at_zero = view->reversed_z ? camera->far_distance : camera->near_distance;
    const double at_one = view->reversed_z ? camera->near_distance : camera->far_distance;
    const double linear = (depth - at_zero) / (at_one - at_zero);
    return (float)(camera->orthographic_height == 0 ? linear * at_one / depth : linear);
}

float *trace_depth(const tracer *scene, const clustess_camera *camera, const clustess_view *view) {
    float *depths = allocate_zeroed((size_t)view->width * view->height, sizeof *depths);
#pragma omp parallel for schedule(dynamic)
    for (size_t y = 0; y < view->height; y++) {
        for (size_t x = 0; x < view->width; x++) {
            ray_hit hit = {.distance = camera->far_distance};
            trace(scene, camera_ray(camera, view, (float)x + 0.5f, (float)y + 0.5f), &hit);
            depths[y * view->width + x] = device_depth(camera, view, hit.distance);
        }
    }
    return depths;
}
