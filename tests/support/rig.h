/* A scene under test. Every call asserts that it succeeds. */
#ifndef CLUSTESS_TESTS_RIG_H
#define CLUSTESS_TESTS_RIG_H

#include "testing.h"

typedef struct rig_object {
    const host_cage *cage; /* the caller's */
    oracle *reference;
    clustess_mesh *mesh;
    void *points, *normals;
} rig_object;

typedef struct rig {
    clustess_context *context;
    clustess_scene *scene;
    LIST(rig_object) objects; /* by tessellation id */
    LIST(clustess_instance) instances;
    uint32_t extra_outputs; /* clustess_budget_flags that run_full_frame adds */
    clustess_output output;
    host_frame frame;
} rig;

rig open_rig_with(const clustess_context_options *options);
rig open_rig_on(clustess_backend backend);
rig open_rig(void);
void close_rig(rig *self);

/* A copy of `host` in back-end memory. */
void *upload(const rig *self, const void *host, size_t bytes);

/* Adds a tessellation with no instance. */
uint32_t add_cage(rig *self, const host_cage *cage);
clustess_tessellation tessellation_of(const rig *self, uint32_t id);
clustess_instance instance_at(uint32_t tessellation, float scale, point offset);
uint32_t add_instance(rig *self, clustess_instance instance);
/* Adds a tessellation, and an instance that leaves it where it is. */
uint32_t place_cage(rig *self, const host_cage *cage);
/* Sends the cage's points again, after they have changed. */
void update_points(rig *self, uint32_t id);

/* The scene keeps a map made of the images. */
void displace(rig *self, uint32_t material, const clustess_image *images, size_t count,
              clustess_displacement how);
clustess_displacement scalar_displacement(float scale);
clustess_image float_image(const float *texels, uint32_t width, uint32_t height, uint32_t channels);

clustess_dicing uniform_dicing(uint32_t rate);
clustess_dicing world_dicing(float length);
clustess_dicing screen_dicing(const clustess_view *view, float pixels);
clustess_dicing nested(clustess_dicing dicing);
/* Nested, from so near the first object's surface that it has cells of many depths. */
clustess_dicing close_up_dicing(const rig *self, clustess_view *view, float pixels);
clustess_camera camera_at(point eye, point target);
clustess_view view_of(const clustess_camera *camera, uint32_t width, uint32_t height);
clustess_view view_from(point eye, point target, uint32_t width, uint32_t height);

/* Commits a budget, and makes buffers for it. */
void use_budget(rig *self, const clustess_budget *budget);
clustess_scene_info info_of(const rig *self);
clustess_amounts measure(rig *self, const clustess_dicing *dicing);
/* Downloads the output, and checks its records. */
const host_frame *fetch_frame(rig *self);
/* A frame within the budget in use. */
const host_frame *run_frame(rig *self, const clustess_dicing *dicing);
/* A frame, with indices, in a budget of exactly its demand. */
const host_frame *run_full_frame(rig *self, const clustess_dicing *dicing);

diced_cage diced_object(const rig *self, uint32_t id);
/* Each covers every object whose cage is not NULL. */
void assert_watertight(const rig *self);
void assert_on_limit_surface(const rig *self);

/* How many different grids the frame's cells have. */
uint32_t count_cell_sizes(const host_frame *frame);
uint32_t triangles_of(const rig *self, uint32_t id);
/* The lowest and highest finest_rate among a tessellation's tiles. */
uint32_t lowest_rate(const rig *self, uint32_t id);
uint32_t highest_rate(const rig *self, uint32_t id);

#endif
