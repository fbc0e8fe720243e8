/* A scene on one back end, ready to be timed. Any failure ends the program. */
#ifndef CLUSTESS_BENCH_TRIAL_H
#define CLUSTESS_BENCH_TRIAL_H

#include "complaint.h"
#include "host_cage.h"
#include "host_frame.h"

extern clustess_error failure;

void require(bool holds);
void require_ok(clustess_status status);

/* What a scene holds and asks for, whichever back end runs it. */
typedef struct subject {
    LIST(host_cage) cages; /* each is its own mesh, tessellation and instance */
    uint32_t rate;         /* 0: from a camera, with the pixel size that gives the usual load */
    uint32_t outputs;      /* clustess_budget_flags */
    float amplitude;
    bool is_culled; /* at 3840×2160, with the frustum and back-facing tests */
    clustess_view view;
    clustess_dicing dicing; /* the first trial settles it */
} subject;

typedef struct trial {
    subject *what;
    clustess_context *context;
    clustess_scene *scene;
    LIST(void *) points;
    clustess_output output;
    double build_ms;
    uint64_t resident_bytes; /* tables and scratch */
    host_frame reference;    /* the CPU's, once a check has needed it */
} trial;

/* 0 threads is one for each processor. */
trial start_trial(subject *what, clustess_backend backend, uint32_t threads);
void end_trial(trial *self);
void release_subject(subject *what);

void run_frame(const trial *self, void *stream);

/* The last frame's records, every border, a sample of tiles against OpenSubdiv, and on CUDA every
 * vertex against the CPU. */
void check_last_frame(trial *self);

#endif
