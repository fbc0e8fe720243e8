/* A scene on one back end, ready to be timed. Any failure ends the program. */
#ifndef CLUSTESS_BENCH_TRIAL_H
#define CLUSTESS_BENCH_TRIAL_H

#include "io/complaint.h"
#include "io/host_cage.h"

extern clustess_error failure;

void require(bool holds);
void require_ok(clustess_status status);

typedef enum map_name {
    MAP_NONE,
    MAP_SMALL, /* heights, 2048 texels a side */
    MAP_HEIGHTS,
    MAP_VECTORS /* in tangent space */
} map_name;

/* What a scene holds and asks for, whichever back end runs it. */
typedef struct subject {
    LIST(host_cage) cages; /* each is one mesh */
    /* Tessellations, which take the cages in turn. They lie on a square x-z grid of step 1. */
    uint32_t object_count;
    uint32_t rate;    /* 0: from a camera, with the pixel size that gives the usual load */
    uint32_t outputs; /* clustess_budget_flags */
    map_name map;
    float amplitude;
    bool is_culled; /* at 3840×2160, with the default visibility tests */
    bool is_nested;
    bool is_walked_on; /* the camera is the walker of workloads.h, and not above the scene */
    bool is_flown;     /* each frame's eye is 0.5% closer to its target than the last one's */
    clustess_camera camera;
    clustess_view view;
    clustess_dicing dicing; /* the first trial settles it */
} subject;

/* A tessellation's cage, in this frame or the last. Free its points; the rest is the subject's. */
host_cage posed_cage(const subject *what, uint32_t object, bool is_previous);

typedef struct trial {
    subject *what;
    clustess_context *context;
    clustess_scene *scene;
    LIST(void *) points;
    clustess_output output;
    double build_ms;
    uint64_t resident_bytes; /* tables and scratch */
    uint32_t frames_to_fly;  /* before the frame that has the subject's own camera */
} trial;

/* 0 threads is one for each processor. */
trial start_trial(subject *what, clustess_backend backend, uint32_t threads);
void end_trial(trial *self);
void release_subject(subject *what);

void run_frame(trial *self, void *stream);

#endif
