/* libclustess: subdivision cages to watertight clusters of micro-triangles, every frame.
 *
 * Conventions
 * - Start every struct that has a `struct_size` from its *_defaults() function.
 * - Every `error` may be NULL. After a failure all objects stay usable.
 * - "Back-end memory" is device memory on CUDA and host memory on the CPU. All other pointers are
 *   host memory and are not kept after the call.
 * - A `stream` is a cudaStream_t, or NULL for the default one. The CPU back end ignores it and
 *   finishes before it returns.
 * - One thread at a time may use a context and the objects made from it. Contexts are independent.
 * - Destroy functions accept NULL. Destroy a context last, and nothing that queued work uses. */
#ifndef CLUSTESS_H
#define CLUSTESS_H

#include <stddef.h>
#include <stdint.h>

#include "records.h"

#if defined(__GNUC__)
#define CLUSTESS_API __attribute__((visibility("default")))
#else
#define CLUSTESS_API
#endif

#ifdef __cplusplus
#define CLUSTESS_ZERO                                                                              \
    {}
extern "C" {
#else
#define CLUSTESS_ZERO                                                                              \
    { 0 }
#endif

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum clustess_status {
    CLUSTESS_OK = 0,
    CLUSTESS_INVALID_ARGUMENT = 1,
    CLUSTESS_OUT_OF_MEMORY = 2,
    CLUSTESS_UNSUPPORTED = 3,      /* a back end, a scheme or a size that the library lacks */
    CLUSTESS_BUDGET_TOO_SMALL = 4, /* a limit or an output buffer is below the scene's minimum */
    CLUSTESS_DEVICE_ERROR = 5
} clustess_status;

/* Written only on failure. */
typedef struct clustess_error {
    char message[256];
} clustess_error;

/* The release, as "major.minor.patch". */
CLUSTESS_API const char *clustess_version(void);

/* ---- Context --------------------------------------------------------------------------------- */

typedef struct clustess_context clustess_context;

typedef enum clustess_backend {
    CLUSTESS_BACKEND_AUTO = 0, /* CUDA where it can run, else the CPU */
    CLUSTESS_BACKEND_CPU = 1,
    CLUSTESS_BACKEND_CUDA = 2
} clustess_backend;

/* Give both functions or neither. `allocate` returns 16-byte-aligned memory, or NULL. */
typedef struct clustess_allocator {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    void *user;
} clustess_allocator;

/* Calls task(data, i) once for each i below `count`, on any threads, and returns when all have. */
typedef void clustess_parallel_for(void *user, void (*task)(void *data, uint32_t index), void *data,
                                   uint32_t count);

typedef enum clustess_context_flags {
    CLUSTESS_CONTEXT_PORTABLE_CPU = 1 /* leave AVX2 unused; the output is the same */
} clustess_context_flags;

typedef struct clustess_context_options {
    size_t struct_size;
    clustess_backend backend;
    int32_t cuda_device;   /* -1: the calling thread's current device */
    uint32_t thread_count; /* for the CPU back end's own pool; 0: one per processor */
    uint32_t flags;        /* clustess_context_flags */
    clustess_allocator host_allocator;
    clustess_allocator device_allocator; /* CUDA only */
    clustess_parallel_for *parallel_for; /* replaces the pool */
    void *parallel_for_user;
} clustess_context_options;

static inline clustess_context_options clustess_context_defaults(void) {
    clustess_context_options options = CLUSTESS_ZERO;
    options.struct_size = sizeof options;
    options.cuda_device = -1;
    return options;
}

CLUSTESS_API clustess_status clustess_context_create(const clustess_context_options *options,
                                                     clustess_context **context,
                                                     clustess_error *error);
CLUSTESS_API void clustess_context_destroy(clustess_context *context);

/* The back end in use: never CLUSTESS_BACKEND_AUTO for a live context. */
CLUSTESS_API clustess_backend clustess_context_backend(const clustess_context *context);
/* The GPU's name, or "CPU (AVX2)" or "CPU (portable)". Lives as long as the context. */
CLUSTESS_API const char *clustess_context_device_name(const clustess_context *context);

/* Back-end memory, for callers that have no CUDA code of their own. Copies are ordered on the
 * stream, and wait for it. */
CLUSTESS_API clustess_status clustess_buffer_create(clustess_context *context, size_t bytes,
                                                    void **buffer, clustess_error *error);
CLUSTESS_API void clustess_buffer_destroy(clustess_context *context, void *buffer);
CLUSTESS_API clustess_status clustess_buffer_upload(clustess_context *context, void *buffer,
                                                    const void *host, size_t bytes, void *stream,
                                                    clustess_error *error);
CLUSTESS_API clustess_status clustess_buffer_download(clustess_context *context, void *host,
                                                      const void *buffer, size_t bytes,
                                                      void *stream, clustess_error *error);

/* ---- Meshes ---------------------------------------------------------------------------------- */

typedef struct clustess_mesh clustess_mesh;

#define CLUSTESS_INFINITELY_SHARP 10.0f
#define CLUSTESS_MAX_VALENCE 1024 /* edges at a vertex, and vertices in a face */

typedef enum clustess_scheme {
    CLUSTESS_SCHEME_CATMULL_CLARK = 0,
    CLUSTESS_SCHEME_LOOP = 1,    /* CLUSTESS_UNSUPPORTED */
    CLUSTESS_SCHEME_BILINEAR = 2 /* CLUSTESS_UNSUPPORTED */
} clustess_scheme;

typedef enum clustess_boundary {
    CLUSTESS_BOUNDARY_NONE = 0, /* faces that touch a border have no surface */
    CLUSTESS_BOUNDARY_EDGE_AND_CORNER = 1,
    CLUSTESS_BOUNDARY_EDGE_ONLY = 2
} clustess_boundary;

typedef enum clustess_cage_flags {
    CLUSTESS_CAGE_LEFT_HANDED = 1, /* faces wind clockwise; output is always counter-clockwise */
    CLUSTESS_CAGE_CHAIKIN_CREASES = 2,
    CLUSTESS_CAGE_SMOOTH_TRIANGLES = 4
} clustess_cage_flags;

/* A cage's topology. Fields mean what UsdGeomMesh's attributes of the same names mean. */
typedef struct clustess_cage {
    size_t struct_size;
    clustess_scheme scheme;
    clustess_boundary interpolate_boundary;
    uint32_t flags; /* clustess_cage_flags */
    uint32_t point_count;

    const int32_t *face_vertex_counts;
    size_t face_count;
    const int32_t *face_vertex_indices;
    size_t face_vertex_index_count;

    const int32_t *crease_lengths; /* vertices in each chain: 2 or more */
    size_t crease_count;
    const int32_t *crease_indices;
    size_t crease_index_count;
    const float *crease_sharpnesses; /* one per chain, or one per edge */
    size_t crease_sharpness_count;

    const int32_t *corner_indices;
    const float *corner_sharpnesses;
    size_t corner_count;

    const int32_t *hole_indices;
    size_t hole_count;

    const uint32_t *face_materials; /* one per face, or NULL for all 0 */
    /* Any typical pose, three floats a point. It only decides which patches count as neighbours
     * when they are packed into clusters. With NULL, the order of the faces decides. */
    const float *rest_points;
} clustess_cage;

static inline clustess_cage clustess_cage_defaults(void) {
    clustess_cage cage = CLUSTESS_ZERO;
    cage.struct_size = sizeof cage;
    cage.interpolate_boundary = CLUSTESS_BOUNDARY_EDGE_AND_CORNER;
    return cage;
}

/* Builds the tables, once per topology. It blocks, so keep it out of the frame. */
CLUSTESS_API clustess_status clustess_mesh_create(clustess_context *context,
                                                  const clustess_cage *cage, clustess_mesh **mesh,
                                                  clustess_error *error);
/* The tables live on until the last tessellation that uses them is gone. */
CLUSTESS_API void clustess_mesh_destroy(clustess_mesh *mesh);

typedef struct clustess_mesh_info {
    size_t struct_size;
    uint64_t table_bytes; /* in back-end memory */
    uint32_t patch_count;
    uint32_t patches_by_type[3]; /* indexed by clustess_patch_type */
} clustess_mesh_info;

static inline clustess_mesh_info clustess_mesh_info_defaults(void) {
    clustess_mesh_info info = CLUSTESS_ZERO;
    info.struct_size = sizeof info;
    return info;
}

CLUSTESS_API clustess_status clustess_mesh_get_info(const clustess_mesh *mesh,
                                                    clustess_mesh_info *info,
                                                    clustess_error *error);

/* ---- Views ----------------------------------------------------------------------------------- */

#define CLUSTESS_MAX_VIEWS 4

/* The farthest depths of a depth buffer, at every power-of-two size. */
typedef struct clustess_depth_pyramid clustess_depth_pyramid;

/* A perspective or orthographic camera, in Vulkan's clip space: 0 <= z <= w, and y = -w on the
 * image's first row. */
typedef struct clustess_view {
    size_t struct_size;
    float world_to_clip[16]; /* row after row; it multiplies column vectors */
    uint32_t width, height;  /* in pixels */
    uint32_t reversed_z;     /* nonzero if depth is 1 at the near plane */
    uint32_t reserved;
    const clustess_depth_pyramid *occluders; /* NULL: this view sees through everything */
} clustess_view;

static inline clustess_view clustess_view_defaults(void) {
    clustess_view view = CLUSTESS_ZERO;
    view.struct_size = sizeof view;
    view.width = 1920;
    view.height = 1080;
    return view;
}

/* For callers that have no matrix at hand. The world is right-handed. */
typedef struct clustess_camera {
    size_t struct_size;
    float eye[3], target[3], up[3];
    float fov_degrees;         /* vertical */
    float orthographic_height; /* in world units; 0 for perspective */
    float near_distance, far_distance;
    uint32_t reserved;
} clustess_camera;

static inline clustess_camera clustess_camera_defaults(void) {
    clustess_camera camera = CLUSTESS_ZERO;
    camera.struct_size = sizeof camera;
    camera.target[2] = -1;
    camera.up[1] = 1;
    camera.fov_degrees = 45;
    camera.near_distance = 0.01f;
    camera.far_distance = 1e6f;
    return camera;
}

/* Sets view->world_to_clip, for the view's size and depth direction. */
CLUSTESS_API clustess_status clustess_view_look_at(clustess_view *view,
                                                   const clustess_camera *camera,
                                                   clustess_error *error);

/* For depth buffers of up to 32,768 pixels a side. It occludes nothing until it is built. */
CLUSTESS_API clustess_status clustess_depth_pyramid_create(clustess_context *context,
                                                           uint32_t width, uint32_t height,
                                                           clustess_depth_pyramid **pyramid,
                                                           clustess_error *error);
CLUSTESS_API void clustess_depth_pyramid_destroy(clustess_depth_pyramid *pyramid);

/* `depth` is back-end memory: z / w for each pixel, rows `row_bytes` apart. `view` is the camera it
 * was drawn with, usually the last frame's. Allocates nothing and does not wait. */
CLUSTESS_API clustess_status clustess_depth_pyramid_build(clustess_depth_pyramid *pyramid,
                                                          const float *depth, size_t row_bytes,
                                                          const clustess_view *view, void *stream,
                                                          clustess_error *error);

/* ---- Scenes ---------------------------------------------------------------------------------- */

typedef struct clustess_scene clustess_scene;

CLUSTESS_API clustess_status clustess_scene_create(clustess_context *context,
                                                   clustess_scene **scene, clustess_error *error);
CLUSTESS_API void clustess_scene_destroy(clustess_scene *scene);

/* One mesh in one pose, diced once in object space for all its instances. Each edge takes the
 * highest rate that any of them asks for. With no instance, it has no clusters. */
typedef struct clustess_tessellation {
    size_t struct_size;
    clustess_mesh *mesh;
    const float *points;      /* back-end memory, read by every frame: change it to animate */
    uint32_t point_stride;    /* in bytes: 12 or more, and a multiple of 4 */
    float displacement_bound; /* how far the renderer may move a vertex, in object space */
} clustess_tessellation;

static inline clustess_tessellation clustess_tessellation_defaults(void) {
    clustess_tessellation tessellation = CLUSTESS_ZERO;
    tessellation.struct_size = sizeof tessellation;
    tessellation.point_stride = 12;
    return tessellation;
}

typedef struct clustess_instance {
    size_t struct_size;
    uint32_t tessellation;
    float rate_scale;          /* multiplies the rates that this instance asks for */
    float object_to_world[12]; /* three rows of four, as in VkTransformMatrixKHR */
    /* If not NULL, twelve floats in back-end memory that every frame reads instead. */
    const float *live_object_to_world;
} clustess_instance;

static inline clustess_instance clustess_instance_defaults(void) {
    clustess_instance instance = CLUSTESS_ZERO;
    instance.struct_size = sizeof instance;
    instance.rate_scale = 1;
    instance.object_to_world[0] = instance.object_to_world[5] = instance.object_to_world[10] = 1;
    return instance;
}

typedef enum clustess_budget_flags {
    CLUSTESS_BUDGET_INDICES = 1 /* frames also write plain triangles, at 12 bytes each */
} clustess_budget_flags;

/* A frame that would pass any limit scales its rates down until it fits. */
typedef struct clustess_budget {
    size_t struct_size;
    /* 0 derives a limit from the others, loosely enough never to bind before them. With all 0, a
     * frame may have 2^24 triangles more than the minimum. Bytes are 12 a vertex, 32 a cluster,
     * 32 a tile, the indices and `cluster_bytes`. */
    clustess_amounts limits;
    const uint32_t *cluster_bytes; /* NULL, or the caller's cost of one cluster, per topology */
    uint32_t min_rate;             /* no edge gets fewer segments, whatever else is set */
    uint32_t flags;                /* clustess_budget_flags */
} clustess_budget;

static inline clustess_budget clustess_budget_defaults(void) {
    clustess_budget budget = CLUSTESS_ZERO;
    budget.struct_size = sizeof budget;
    budget.min_rate = 1;
    return budget;
}

/* Edits take effect at clustess_scene_commit, and none rebuilds a mesh's tables. Ids are small,
 * count from 0 and are reused after removal; `id` may be NULL when adding. A tessellation cannot be
 * removed while it has instances. */
CLUSTESS_API clustess_status clustess_scene_add_tessellation(clustess_scene *scene,
                                                             const clustess_tessellation *added,
                                                             uint32_t *id, clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_set_tessellation(clustess_scene *scene, uint32_t id,
                                                             const clustess_tessellation *changed,
                                                             clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_remove_tessellation(clustess_scene *scene, uint32_t id,
                                                                clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_add_instance(clustess_scene *scene,
                                                         const clustess_instance *added,
                                                         uint32_t *id, clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_set_instance(clustess_scene *scene, uint32_t id,
                                                         const clustess_instance *changed,
                                                         clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_remove_instance(clustess_scene *scene, uint32_t id,
                                                            clustess_error *error);
CLUSTESS_API clustess_status clustess_scene_set_budget(clustess_scene *scene,
                                                       const clustess_budget *budget,
                                                       clustess_error *error);

/* Applies the edits. It may allocate and wait, and cannot be captured. It refuses a budget that
 * the minimum rate does not fit in. A captured frame stays valid across commits that change only
 * transforms, rate scales, point pointers and displacement bounds. */
CLUSTESS_API clustess_status clustess_scene_commit(clustess_scene *scene, void *stream,
                                                   clustess_error *error);

typedef struct clustess_scene_info {
    size_t struct_size;
    clustess_amounts minimum; /* at the minimum rate; also set by a commit that refused a budget */
    clustess_amounts limits;  /* the budget, with the derived limits filled in */
    uint64_t scratch_bytes;   /* back-end memory that the scene holds */
    uint64_t range_count;     /* above every tessellation's id */
} clustess_scene_info;

static inline clustess_scene_info clustess_scene_info_defaults(void) {
    clustess_scene_info info = CLUSTESS_ZERO;
    info.struct_size = sizeof info;
    return info;
}

/* As of the last commit. */
CLUSTESS_API clustess_status clustess_scene_get_info(const clustess_scene *scene,
                                                     clustess_scene_info *info,
                                                     clustess_error *error);

/* ---- Frames ---------------------------------------------------------------------------------- */

typedef enum clustess_rate_mode {
    CLUSTESS_RATE_UNIFORM = 0, /* `rate` segments on every edge */
    CLUSTESS_RATE_WORLD = 1,   /* segments of at most about `segment_length` world units */
    CLUSTESS_RATE_SCREEN = 2   /* segments of about `segment_length` pixels, in the finest view */
} clustess_rate_mode;

/* Tests that lower a patch to the hidden rate when no view sees it. They apply in every mode, if
 * there is a view. */
typedef enum clustess_visibility {
    CLUSTESS_HIDE_OUTSIDE_FRUSTUM = 1,
    CLUSTESS_HIDE_BACK_FACING = 2, /* for closed, opaque surfaces; spares displaced ones */
    CLUSTESS_HIDE_OCCLUDED = 4
} clustess_visibility;

typedef enum clustess_dicing_flags {
    /* The same calls give the same bytes on every run, thread count and back end. */
    CLUSTESS_DICING_DETERMINISTIC = 1,
    /* Fit the budget afresh, as after a cut, instead of holding the last frame's scale steady. */
    CLUSTESS_DICING_FORGET_SCALE = 2
} clustess_dicing_flags;

typedef struct clustess_dicing {
    size_t struct_size;
    const clustess_view *views;
    uint32_t view_count; /* up to CLUSTESS_MAX_VIEWS; 1 or more for CLUSTESS_RATE_SCREEN */
    clustess_rate_mode mode;
    uint32_t rate;
    float segment_length;
    /* If positive, undisplaced patches stop refining once their triangles are about this close to
     * the surface, in the unit of `segment_length`. Ignored by CLUSTESS_RATE_UNIFORM. */
    float flatness;
    uint32_t max_rate;    /* up to CLUSTESS_MAX_RATE */
    uint32_t hidden_rate; /* the most that a hidden patch asks for */
    uint32_t visibility;  /* clustess_visibility */
    /* Rates fade to the hidden rate over this fraction of half the image, outside the frustum. */
    float frustum_margin;
    uint32_t flags; /* clustess_dicing_flags */
} clustess_dicing;

static inline clustess_dicing clustess_dicing_defaults(void) {
    clustess_dicing dicing = CLUSTESS_ZERO;
    dicing.struct_size = sizeof dicing;
    dicing.rate = 4;
    dicing.segment_length = 1;
    dicing.max_rate = CLUSTESS_MAX_RATE;
    dicing.hidden_rate = 1;
    dicing.visibility = CLUSTESS_HIDE_OUTSIDE_FRUSTUM | CLUSTESS_HIDE_OCCLUDED;
    dicing.frustum_margin = 0.25f;
    return dicing;
}

/* Holds for all later frames, replays of captured ones too: call it outside the capture. It needs
 * no commit, allocates nothing and does not wait. */
CLUSTESS_API clustess_status clustess_scene_set_dicing(clustess_scene *scene,
                                                       const clustess_dicing *dicing, void *stream,
                                                       clustess_error *error);

/* The smallest budget that would leave a frame unscaled. It waits for the stream. */
CLUSTESS_API clustess_status clustess_scene_measure(clustess_scene *scene, clustess_amounts *demand,
                                                    void *stream, clustess_error *error);

/* Back-end memory, 16-byte aligned. */
typedef struct clustess_span {
    void *data;
    size_t bytes;
} clustess_span;

/* A buffer smaller than the budget's limit is itself a limit. */
typedef struct clustess_output {
    size_t struct_size;
    clustess_span vertices; /* three floats each, in object space */
    clustess_span clusters; /* clustess_cluster */
    clustess_span tiles;    /* clustess_tile */
    clustess_span indices;  /* three uint32_t a triangle; only with CLUSTESS_BUDGET_INDICES */
    clustess_span ranges;   /* clustess_range, indexed by tessellation id */
    clustess_span counts;   /* one clustess_counts */
} clustess_output;

static inline clustess_output clustess_output_defaults(void) {
    clustess_output output = CLUSTESS_ZERO;
    output.struct_size = sizeof output;
    return output;
}

/* Sets each span's `bytes` to what the committed budget can fill, and its `data` to NULL. */
CLUSTESS_API clustess_status clustess_output_get_sizes(const clustess_scene *scene,
                                                       clustess_output *output,
                                                       clustess_error *error);
/* The same, and allocates the spans, for callers that bring no memory. */
CLUSTESS_API clustess_status clustess_output_create(const clustess_scene *scene,
                                                    clustess_output *output, clustess_error *error);
CLUSTESS_API void clustess_output_destroy(clustess_context *context, clustess_output *output);

/* One frame. It allocates nothing, does not wait for the GPU, and can be captured in a CUDA graph.
 * A scene's frames share scratch memory, so they must be ordered, as on one stream. */
CLUSTESS_API clustess_status clustess_scene_tessellate(clustess_scene *scene,
                                                       const clustess_output *output, void *stream,
                                                       clustess_error *error);

/* ---- Cluster topologies ---------------------------------------------------------------------- */

/* `tile_count` separate grids. clustess_triangle_corners gives the triangles. */
typedef struct clustess_topology {
    uint32_t tile_count, tile_width, tile_height;
    uint32_t vertex_count, triangle_count;
    uint32_t reserved[3];
} clustess_topology;

/* At most 4,096. Build one template for each. */
CLUSTESS_API uint32_t clustess_topology_count(void);
CLUSTESS_API clustess_status clustess_topology_get(uint32_t index, clustess_topology *topology,
                                                   clustess_error *error);

#ifdef __cplusplus
}
#endif

#endif
