#include "cluster_scene.h"

#include "io/list.h"

#include <stdlib.h>

cluster_scene create_cluster_scene(void) {
    return (cluster_scene){rtcNewDevice(NULL), NULL,
                           allocate_zeroed(clustess_topology_count(), sizeof(RTCBuffer))};
}

void destroy_cluster_scene(cluster_scene *self) {
    for (uint32_t i = 0; i < clustess_topology_count(); i++)
        if (self->indices[i])
            rtcReleaseBuffer(self->indices[i]);
    free(self->indices);
    if (self->scene)
        rtcReleaseScene(self->scene);
    rtcReleaseDevice(self->device);
}

static RTCBuffer indices_of(cluster_scene *self, const clustess_cluster *cluster) {
    RTCBuffer *indices = &self->indices[cluster->topology];
    if (*indices)
        return *indices;
    *indices = rtcNewBuffer(self->device, cluster->triangle_count * sizeof(uint32_t[3]));
    uint32_t(*triangles)[3] = rtcGetBufferData(*indices);
    for (uint32_t i = 0; i < cluster->triangle_count; i++)
        clustess_triangle_corners(cluster->tile_width, cluster->tile_height, i, triangles[i]);
    return *indices;
}

static void add_cluster(cluster_scene *self, const clustess_output *output, uint32_t id) {
    const clustess_cluster *cluster = (const clustess_cluster *)output->clusters.data + id;
    RTCGeometry geometry = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               output->vertices.data, cluster->first_vertex * sizeof(float[3]),
                               sizeof(float[3]), cluster->vertex_count);
    rtcSetGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                         indices_of(self, cluster), 0, sizeof(uint32_t[3]),
                         cluster->triangle_count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(self->scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

void rebuild_cluster_scene(cluster_scene *self, const clustess_output *output) {
    if (self->scene)
        rtcReleaseScene(self->scene);
    self->scene = rtcNewScene(self->device);
    /* With these, Embree keeps a tree for each geometry, under one that it builds anew. */
    rtcSetSceneFlags(self->scene, RTC_SCENE_FLAG_DYNAMIC | RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(self->scene, RTC_BUILD_QUALITY_LOW);
    const clustess_changes *changes = output->changes.data;
    for (uint32_t id = 0; id < changes->cluster_end; id++)
        if (((const clustess_cluster *)output->clusters.data)[id].triangle_count)
            add_cluster(self, output, id);
    rtcCommitScene(self->scene);
}

void update_cluster_scene(cluster_scene *self, const clustess_output *output) {
    const clustess_changes *changes = output->changes.data;
    if (changes->is_whole) {
        rebuild_cluster_scene(self, output);
        return;
    }
    /* The gone come first, since a new cluster may take the id of one. */
    const uint32_t *gone = output->gone_clusters.data, *changed = output->changed_clusters.data;
    for (uint32_t i = 0; i < changes->gone_clusters; i++)
        rtcDetachGeometry(self->scene, gone[i]);
    for (uint32_t i = 0; i < changes->new_clusters; i++)
        add_cluster(self, output, *changed++);
    for (uint32_t i = 0; i < changes->moved_clusters + changes->mended_clusters; i++) {
        RTCGeometry geometry = rtcGetGeometry(self->scene, *changed++);
        rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
        rtcCommitGeometry(geometry);
    }
    rtcCommitScene(self->scene);
}
