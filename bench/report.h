/* Prints results, as text or as one JSON array. */
#ifndef CLUSTESS_BENCH_REPORT_H
#define CLUSTESS_BENCH_REPORT_H

#include "timer.h"

enum {
    FOLLOWED_FRAMES = 100
};

/* What was not measured is 0. */
typedef struct result {
    char name[64];
    const char *device;
    uint64_t faces, triangles, bytes;
    timing frame;
    timing floor; /* of only writing as many bytes */
    timing stages[CLUSTESS_MAX_STAGES];
    double build_ms;
    uint64_t resident_bytes;
    double rewritten_share; /* of the triangles of FOLLOWED_FRAMES kept frames */
    uint32_t whole_frames;  /* among those */
    bool is_checked, is_kept;
} result;

typedef struct set_up_result {
    const char *name;
    char device[256];
    uint64_t meshes, faces, patches;
    uint64_t mesh_peak_bytes, peak_bytes; /* before the scene is committed, and with that */
    double milliseconds;
} set_up_result;

typedef struct report {
    bool is_json;
    size_t count;
} report;

void add_result(report *self, const result *found);
void add_set_up_result(report *self, const set_up_result *found);
void end_report(const report *self);

#endif
