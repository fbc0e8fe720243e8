/* The command line. */
#ifndef CLUSTESS_TOOLS_REQUEST_H
#define CLUSTESS_TOOLS_REQUEST_H

#include "preview.h"

typedef enum command {
    COMMAND_TESSELLATE,
    COMMAND_RENDER,
    COMMAND_HELP,
    COMMAND_VERSION
} command;

typedef struct request {
    command action;
    const char *cage_path, *output_path;
    bool writes_ply, welds, prints_json;
    preview_style style;
    clustess_scheme scheme;
    bool is_left_handed;
    clustess_context_options context;
    clustess_dicing dicing;
    clustess_budget budget;
    clustess_view view;
    clustess_camera camera;
    bool has_camera, has_onlooker, has_triangle_limit, flies;
    float onlooker[3], destination[3];
    uint32_t copies, frames;
    bool shares_tessellation;
    const char *displacement_path;
    clustess_displacement displacement;
} request;

extern const char usage[];

bool parse_request(int count, char **arguments, request *parsed, clustess_error *error);

static inline bool needs_uvs(const request *wanted) {
    return wanted->displacement_path || (wanted->budget.flags & CLUSTESS_BUDGET_UVS);
}

static inline bool is_kept(const request *wanted) {
    return wanted->budget.flags & CLUSTESS_BUDGET_KEPT;
}

#endif
