/* A scene: the caller's edits on the host, and their committed form in back-end memory. */
#ifndef CLUSTESS_SCENE_H
#define CLUSTESS_SCENE_H

#include "backend/frame.h"
#include "history.h"
#include "map.h"
#include "mesh.h"

typedef struct tessellation_entry {
    clustess_tessellation source;  /* no mesh: the id is free */
    clustess_mesh *committed_mesh; /* kept alive for frames, whatever is edited */
    tessellation_versions versions;
    uint32_t next_free;
    uint32_t instance_count;
    bool knows_minimum; /* until the mesh or the budget changes */
    clustess_amounts minimum;
} tessellation_entry;

typedef struct instance_entry {
    instance_record record;
    bool is_live;
    uint32_t next_free;
} instance_entry;

typedef struct displacement_entry {
    clustess_map *map;
    displacement_record record;
} displacement_entry;

/* Back-end memory that stays put for the scene's life. */
typedef struct scene_fixtures {
    dicing_settings settings;
    frame_state frame_state;
    frame_state measuring_state; /* so that measuring leaves the frames' history alone */
    topology_table topologies;
} scene_fixtures;

struct clustess_scene {
    clustess_context *context;
    ARRAY(tessellation_entry) tessellations;
    ARRAY(instance_entry) instances;
    ARRAY(displacement_entry) displacements;               /* by rising material */
    uint32_t first_free_tessellation, first_free_instance; /* ids plus one, as is next_free */
    clustess_budget budget;
    topology_table topologies; /* with the budget's costs */
    uint32_t reserved_patches;
    uint32_t last_version;    /* of any tessellation or displacement */
    clustess_amounts minimum; /* of the last commit, even if it was refused */
    bool has_no_edits, budget_is_new;

    scene_fixtures *fixtures;
    void *scratch;
    size_t scratch_bytes;
    history_block history;
    bool has_commit;
    frame_memory committed;               /* with no output */
    uint64_t last_vertex_limit;           /* of the last frame that was queued */
    uint32_t committed_flags;             /* the budget's */
    ARRAY(clustess_map *) committed_maps; /* kept alive for frames */

    stage_clock clock;
    bool is_timing, has_timed_frame;
};

/* For frames, which go on from the last commit. */
static inline clustess_status require_commit(const clustess_scene *scene, clustess_error *error) {
    REQUIRE(scene, error);
    return scene->has_commit ? CLUSTESS_OK : INVALID(error, "the scene is not committed");
}

/* NULL if the last commit has no such tessellation. */
static inline const clustess_mesh *ct_committed_mesh(const clustess_scene *scene, uint32_t id) {
    return id < scene->tessellations.count ? scene->tessellations.items[id].committed_mesh : NULL;
}

/* For sizes, which would not suit the edits. */
static inline clustess_status require_no_edits(const clustess_scene *scene, clustess_error *error) {
    REQUIRE(scene, error);
    return scene->has_no_edits ? CLUSTESS_OK
                               : INVALID(error, "the scene has edits that are not committed");
}

enum {
    ALL_UV_FLAGS = CLUSTESS_BUDGET_UVS * ((1 << CLUSTESS_MAX_UV_SETS) - 1),
    BUDGET_FLAGS = CLUSTESS_BUDGET_NORMALS | CLUSTESS_BUDGET_FACES | ALL_UV_FLAGS |
                   CLUSTESS_BUDGET_INDICES | CLUSTESS_BUDGET_PREVIOUS_VERTICES |
                   CLUSTESS_BUDGET_INSTANCES | CLUSTESS_BUDGET_KEPT | CLUSTESS_BUDGET_BY_MATERIAL
};

/* An update can widen a map's range. That counts as an edit. */
void ct_renew_displacement_bounds(clustess_scene *scene);

/* Every displaced face has the UV set that its material names. */
clustess_status ct_check_displaced_meshes(const clustess_scene *scene, clustess_error *error);

#endif
