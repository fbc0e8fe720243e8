/* libclustess: subdivision cages to watertight clusters of micro-triangles, every frame.
 *
 * Conventions
 * - Start every struct that has a `struct_size` from its *_defaults() function.
 * - Every `error` may be NULL. After a failure all objects stay usable.
 * - "Back-end memory" is device memory on CUDA and host memory on the CPU. All other pointers are
 *   host memory and are not kept after the call. CUDA refuses host memory that is not pinned.
 * - A `stream` is a cudaStream_t, or NULL for the default one. The CPU back end ignores it and
 *   finishes before it returns.
 * - One thread at a time may use a context and the objects made from it, except that any thread may
 *   create, query and destroy meshes and maps at any time. Contexts are independent.
 * - Destroy functions accept NULL. Destroy a context last, and nothing that queued work uses. */
#ifndef CLUSTESS_H
#define CLUSTESS_H

#include <stddef.h>
#include <stdint.h>

#include "attributes.h"
#include "records.h"

/* Of these headers. clustess_version gives the library's. */
#define CLUSTESS_VERSION_MAJOR 0
#define CLUSTESS_VERSION_MINOR 2
#define CLUSTESS_VERSION_PATCH 0
#define CLUSTESS_VERSION_STRING "0.2.0"

/* For #if: CLUSTESS_VERSION >= CLUSTESS_MAKE_VERSION(0, 2, 0). */
#define CLUSTESS_MAKE_VERSION(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))
#define CLUSTESS_VERSION                                                                           \
    CLUSTESS_MAKE_VERSION(CLUSTESS_VERSION_MAJOR, CLUSTESS_VERSION_MINOR, CLUSTESS_VERSION_PATCH)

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
    CLUSTESS_UNSUPPORTED = 3,      /* a back end, a format or a size that the library lacks */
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

/* Give both functions or neither. `allocate` returns 16-byte-aligned memory, or NULL. One
 * context's calls never overlap, but may come from any thread that builds a mesh or a map. */
typedef struct clustess_allocator {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    void *user;
} clustess_allocator;

/* Calls task(data, i) once for each i below `count`, on any threads, and returns when all have.
 * If meshes are created on several threads, it is called from all of them at once. */
typedef void clustess_parallel_for(void *user, void (*task)(void *data, uint32_t index), void *data,
                                   uint32_t count);

typedef enum clustess_context_flags {
    CLUSTESS_CONTEXT_PORTABLE_CPU = 1 /* leave AVX2 unused; the output is the same */
} clustess_context_flags;

typedef struct clustess_context_options {
    size_t struct_size;
    clustess_backend backend;
    int32_t cuda_device;   /* -1: the calling thread's current device */
    uint32_t thread_count; /* for CPU frames and large meshes; 0: one per processor */
    uint32_t flags;        /* clustess_context_flags */
    clustess_allocator host_allocator;
    clustess_allocator device_allocator; /* CUDA only */
    clustess_parallel_for *parallel_for; /* replaces the library's own threads */
    void *parallel_for_user;
    const uint8_t *cuda_device_uuid; /* 16 bytes, as Vulkan's deviceUUID; replaces `cuda_device` */
    /* What all meshes together may spend on plans, besides 1.3 KB for each face of a large one. An
     * irregular patch that gets no plan is slower to dice. See docs/limits.md. */
    uint64_t plan_bytes;
} clustess_context_options;

static inline clustess_context_options clustess_context_defaults(void) {
    clustess_context_options options = CLUSTESS_ZERO;
    options.struct_size = sizeof options;
    options.cuda_device = -1;
    options.plan_bytes = 40000000;
    return options;
}

/* On CUDA it runs in the driver context that is current now, if that is on the chosen GPU, and else
 * in that GPU's primary context. No call changes which context is current. */
CLUSTESS_API clustess_status clustess_context_create(const clustess_context_options *options,
                                                     clustess_context **context,
                                                     clustess_error *error);
CLUSTESS_API void clustess_context_destroy(clustess_context *context);

/* The back end in use: never CLUSTESS_BACKEND_AUTO for a live context. */
CLUSTESS_API clustess_backend clustess_context_backend(const clustess_context *context);
/* The GPU's name, or "CPU (AVX2)" or "CPU (portable)". Lives as long as the context. */
CLUSTESS_API const char *clustess_context_device_name(const clustess_context *context);

/* 16 bytes that live as long as the context, or NULL on the CPU. */
CLUSTESS_API const uint8_t *clustess_context_device_uuid(const clustess_context *context);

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

/* ---- Sharing with a graphics API (CUDA only) --------------------------------------------------
 */

typedef struct clustess_import clustess_import;

typedef enum clustess_handle_type {
    CLUSTESS_HANDLE_OPAQUE_FD = 0
} clustess_handle_type;

/* An import that succeeds takes the descriptor. After a failure it is still open, and yours. */
typedef struct clustess_shared_handle {
    size_t struct_size;
    clustess_handle_type type;
    uint32_t is_dedicated; /* memory: nonzero if it was allocated for one resource */
    int64_t value;
    uint64_t bytes; /* memory: of the whole allocation */
} clustess_shared_handle;

static inline clustess_shared_handle clustess_shared_handle_defaults(void) {
    clustess_shared_handle handle = CLUSTESS_ZERO;
    handle.struct_size = sizeof handle;
    return handle;
}

/* `data` is back-end memory, and lives as long as the import. */
CLUSTESS_API clustess_status clustess_import_memory(clustess_context *context,
                                                    const clustess_shared_handle *handle,
                                                    clustess_import **import, void **data,
                                                    clustess_error *error);
/* A timeline semaphore. */
CLUSTESS_API clustess_status clustess_import_semaphore(clustess_context *context,
                                                       const clustess_shared_handle *handle,
                                                       clustess_import **import,
                                                       clustess_error *error);
CLUSTESS_API void clustess_import_destroy(clustess_import *import);
/* The stream waits or signals; the host does not. */
CLUSTESS_API clustess_status clustess_semaphore_wait(const clustess_import *semaphore,
                                                     uint64_t value, void *stream,
                                                     clustess_error *error);
CLUSTESS_API clustess_status clustess_semaphore_signal(const clustess_import *semaphore,
                                                       uint64_t value, void *stream,
                                                       clustess_error *error);

/* ---- Meshes ---------------------------------------------------------------------------------- */

typedef struct clustess_mesh clustess_mesh;

#define CLUSTESS_MAX_VALENCE 1024 /* edges at a vertex, and vertices in a face */

typedef enum clustess_scheme {
    CLUSTESS_SCHEME_CATMULL_CLARK = 0,
    CLUSTESS_SCHEME_LOOP = 1, /* triangles only */
    CLUSTESS_SCHEME_BILINEAR = 2,
    /* A polygon mesh. Faces are cut into flat triangles, which are displaced and shaded along
     * interpolated normals. A concave face needs `rest_points`. */
    CLUSTESS_SCHEME_NONE = 3
} clustess_scheme;

typedef enum clustess_boundary {
    CLUSTESS_BOUNDARY_NONE = 0, /* faces that touch a border have no surface */
    CLUSTESS_BOUNDARY_EDGE_AND_CORNER = 1,
    CLUSTESS_BOUNDARY_EDGE_ONLY = 2
} clustess_boundary;

typedef enum clustess_cage_flags {
    CLUSTESS_CAGE_LEFT_HANDED = 1, /* faces wind clockwise; output is always counter-clockwise */
    CLUSTESS_CAGE_CHAIKIN_CREASES = 2,
    CLUSTESS_CAGE_SMOOTH_TRIANGLES = 4,
    /* Equal UVs at a vertex are one, whatever their indices, and so make no seam. */
    CLUSTESS_CAGE_WELD_UVS = 8,
    /* Warns of, and leaves out, faces of under three vertices, and creases, corners and holes that
     * would be refused. The other faces keep their numbers. */
    CLUSTESS_CAGE_SKIP_BAD_PARTS = 16,
    /* Maps are filtered within this mesh's UV islands and UDIM tiles, and by the shorter of a
     * grid's two steps. Grids that need it are much slower. */
    CLUSTESS_CAGE_FIT_FILTER = 32
} clustess_cage_flags;

/* Which UVs are interpolated linearly, as UsdGeomMesh's faceVaryingLinearInterpolation says. */
typedef enum clustess_uv_interpolation {
    CLUSTESS_UV_LINEAR_NONE = 0,
    CLUSTESS_UV_LINEAR_CORNERS_ONLY = 1,
    CLUSTESS_UV_LINEAR_CORNERS_PLUS1 = 2,
    CLUSTESS_UV_LINEAR_CORNERS_PLUS2 = 3,
    CLUSTESS_UV_LINEAR_BOUNDARIES = 4,
    CLUSTESS_UV_LINEAR_ALL = 5
} clustess_uv_interpolation;

/* Face-varying pairs of floats. An edge is a seam where its faces have different indices. */
typedef struct clustess_uv_set {
    size_t struct_size;
    const float *values;    /* NULL for all 0, in a set that only face-varying primvars follow */
    const int32_t *indices; /* one for each of the cage's face_vertex_indices */
    uint32_t value_count;
    clustess_uv_interpolation interpolation;
} clustess_uv_set;

static inline clustess_uv_set clustess_uv_set_defaults(void) {
    clustess_uv_set set = CLUSTESS_ZERO;
    set.struct_size = sizeof set;
    set.interpolation = CLUSTESS_UV_LINEAR_CORNERS_PLUS1;
    return set;
}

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
    /* Any typical pose, three floats a point. It decides which patches count as neighbours when
     * they are packed into clusters. With NULL, the order of the faces decides. */
    const float *rest_points;

    /* Up to CLUSTESS_MAX_UV_SETS. A set that a mesh lacks reads as each patch's own (u, v). */
    const clustess_uv_set *uv_sets;
    size_t uv_set_count;

    /* Only for CLUSTESS_SCHEME_NONE: which of a tessellation's normals each of face_vertex_indices
     * has. With NULL, each point has its own. */
    const int32_t *normal_indices;
    size_t normal_count;
} clustess_cage;

static inline clustess_cage clustess_cage_defaults(void) {
    clustess_cage cage = CLUSTESS_ZERO;
    cage.struct_size = sizeof cage;
    cage.interpolate_boundary = CLUSTESS_BOUNDARY_EDGE_AND_CORNER;
    return cage;
}

/* Builds the tables, once per topology. It blocks, but does not wait for frames. */
CLUSTESS_API clustess_status clustess_mesh_create(clustess_context *context,
                                                  const clustess_cage *cage, clustess_mesh **mesh,
                                                  clustess_error *error);
/* The tables live on until the last tessellation that uses them is gone, and that is committed. */
CLUSTESS_API void clustess_mesh_destroy(clustess_mesh *mesh);

typedef struct clustess_mesh_info {
    size_t struct_size;
    uint64_t table_bytes; /* that frames read. A shared plan counts for the mesh that built it. */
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

/* A cage works with any of these, but its artist may want to know. Later releases may add kinds. */
typedef enum clustess_warning_kind {
    CLUSTESS_WARNING_REPEATED_VERTEX = 0,
    CLUSTESS_WARNING_ZERO_AREA = 1, /* only found with rest_points */
    CLUSTESS_WARNING_UNUSED_VERTEX = 2,
    CLUSTESS_WARNING_OPPOSED_WINDING = 3,
    CLUSTESS_WARNING_NON_MANIFOLD_EDGE = 4,
    CLUSTESS_WARNING_VALENCE_TWO = 5,
    CLUSTESS_WARNING_HIGH_VALENCE = 6,
    CLUSTESS_WARNING_UNWELDED_UVS = 7, /* see CLUSTESS_CAGE_WELD_UVS */
    /* Under CLUSTESS_CAGE_SKIP_BAD_PARTS. `first` counts the cage's parts of that kind. */
    CLUSTESS_WARNING_SKIPPED_FACE = 8,
    CLUSTESS_WARNING_SKIPPED_CREASE = 9,
    CLUSTESS_WARNING_SKIPPED_CORNER = 10,
    CLUSTESS_WARNING_SKIPPED_HOLE = 11
} clustess_warning_kind;

typedef struct clustess_warning {
    clustess_warning_kind kind;
    uint32_t count;
    uint32_t first; /* a vertex for an unused one or valence two, a skipped part, or else a face */
    char message[244];
} clustess_warning;

/* There is at most one of each kind, and NULL past the last. It lives as long as the mesh. */
CLUSTESS_API const clustess_warning *clustess_mesh_warning(const clustess_mesh *mesh,
                                                           uint32_t index);

/* Back-end memory, 16-byte aligned. */
typedef struct clustess_span {
    void *data;
    size_t bytes;
} clustess_span;

/* The tables that decode.h reads, for the `format` CLUSTESS_TABLE_FORMAT. They live as long as the
 * mesh, never change and hold no pointers, so they may be copied to where shaders can read them.
 * The first call builds them, which blocks, and can take far more memory than the mesh. */
CLUSTESS_API clustess_status clustess_mesh_get_tables(const clustess_mesh *mesh, uint32_t format,
                                                      clustess_span *tables, clustess_error *error);

/* ---- Displacement maps ----------------------------------------------------------------------- */

typedef struct clustess_map clustess_map;

#define CLUSTESS_MAX_MAP_SIDE 32768

typedef enum clustess_texel_format {
    CLUSTESS_TEXEL_UNORM8 = 0, /* 0 to 255 reads as 0 to 1 */
    CLUSTESS_TEXEL_UNORM16 = 1,
    CLUSTESS_TEXEL_FLOAT = 2
} clustess_texel_format;

typedef enum clustess_wrap {
    CLUSTESS_WRAP_REPEAT = 0,
    CLUSTESS_WRAP_CLAMP = 1,
    CLUSTESS_WRAP_MIRROR = 2,
    CLUSTESS_WRAP_BLACK = 3 /* texels outside are 0 */
} clustess_wrap;

/* The first row is the top one, at v = 1, as in image files. */
typedef struct clustess_image {
    size_t struct_size;
    const void *texels;
    size_t row_bytes; /* 0 for rows with no gaps */
    uint32_t width, height;
    clustess_texel_format format;
    /* 1 to 4. The map keeps three where its first image has that many, and else the first. */
    uint32_t channels;
    uint32_t udim; /* 1001 to 2000, or 0 for a map's only image */
    uint32_t reserved;
} clustess_image;

static inline clustess_image clustess_image_defaults(void) {
    clustess_image image = CLUSTESS_ZERO;
    image.struct_size = sizeof image;
    image.channels = 1;
    return image;
}

/* Copies the images, and builds their mip levels. It blocks, so keep it out of the frame. */
CLUSTESS_API clustess_status clustess_map_create(clustess_context *context,
                                                 const clustess_image *images, size_t image_count,
                                                 clustess_map **map, clustess_error *error);
/* Overwrites part of an image and of its mip levels, for the frames that follow on the stream. It
 * allocates nothing, does not wait, and can be captured. The region's texels are back-end memory,
 * and its first goes to column `x` and row `y`, counted from the top. They lie from `lowest` to
 * `highest`: where that widens the map's range, a scene's bounds follow at its next commit. */
CLUSTESS_API clustess_status clustess_map_update(clustess_map *map, const clustess_image *region,
                                                 uint32_t x, uint32_t y, float lowest,
                                                 float highest, void *stream,
                                                 clustess_error *error);
/* The map lives on until the last scene that uses it lets go. */
CLUSTESS_API void clustess_map_destroy(clustess_map *map);

typedef enum clustess_displacement_kind {
    CLUSTESS_DISPLACE_ALONG_NORMAL = 0, /* by the first channel */
    CLUSTESS_DISPLACE_OBJECT_SPACE = 1,
    /* x along the surface's direction of rising U, z along the normal, y on the side of rising V.
     */
    CLUSTESS_DISPLACE_TANGENT_SPACE = 2
} clustess_displacement_kind;

/* Moves vertices by scale × texel + bias, in object space. */
typedef struct clustess_displacement {
    size_t struct_size;
    clustess_map *map;
    clustess_displacement_kind kind;
    uint32_t uv_set;
    float scale, bias;
    clustess_wrap wrap_u, wrap_v; /* UDIM tiles always clamp, and missing ones are 0 */
} clustess_displacement;

static inline clustess_displacement clustess_displacement_defaults(void) {
    clustess_displacement displacement = CLUSTESS_ZERO;
    displacement.struct_size = sizeof displacement;
    displacement.scale = 1;
    return displacement;
}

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
    float displacement_bound; /* how far the renderer itself may move a vertex, in object space */
    const float *previous_points; /* the last frame's, laid out alike; NULL if they never move */

    /* Only for CLUSTESS_SCHEME_NONE: three floats each, at `point_stride` and of any length, read
     * by every frame. With NULL, which a cage with normal_indices does not allow, they are smooth.
     */
    const float *normals, *previous_normals;
    /* For clustess_scene_fill_step: all the points of each time step in turn, and likewise any
     * normals. A tessellation with fewer steps than another stays at its last, or at `points`. */
    const float *step_points, *step_normals;
    uint32_t step_count;
    /* A face of material m wears the displacement that was set for m plus this. */
    uint32_t displacement_offset;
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

/* Most flags ask frames for one more span of clustess_output, whose bytes count in the budget. */
typedef enum clustess_budget_flags {
    CLUSTESS_BUDGET_INDICES = 1,
    CLUSTESS_BUDGET_NORMALS = 2,
    CLUSTESS_BUDGET_PREVIOUS_VERTICES = 4,
    CLUSTESS_BUDGET_FACES = 8,
    CLUSTESS_BUDGET_INSTANCES = 16,
    /* A frame keeps what has not changed since the last, if it is given the same output, and says
     * what has. It needs nested dicing. See docs/kept.md. */
    CLUSTESS_BUDGET_KEPT = 32,
    /* No span: a tessellation's clusters and indices are in order of material, as kept ones are. */
    CLUSTESS_BUDGET_BY_MATERIAL = 64,
    CLUSTESS_BUDGET_UVS = 256 /* of set 0; shift it left by the number of any other */
} clustess_budget_flags;

/* A frame that would pass any limit scales its rates down until it fits. */
typedef struct clustess_budget {
    size_t struct_size;
    /* 0 derives a limit from the others, loosely enough never to bind before them. With all 0, a
     * frame may have 2^24 triangles more than the minimum. Bytes are 12 a vertex, 32 a cluster,
     * 32 a tile, what `flags` adds to those and to triangles, and `cluster_bytes`. */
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
 * removed while it has instances. Until a commit succeeds, frames show the one before, and read its
 * points and transforms. */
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

/* Sizes outputs for this many tessellations, with this many patches among them all, so that a scene
 * can grow within its budget and keep its buffers. It never lowers the range count. */
CLUSTESS_API clustess_status clustess_scene_reserve(clustess_scene *scene, uint32_t tessellations,
                                                    uint32_t patches, clustess_error *error);

/* For every face of the scene that has this material. NULL takes the displacement away. */
CLUSTESS_API clustess_status
clustess_scene_set_displacement(clustess_scene *scene, uint32_t material,
                                const clustess_displacement *displacement, clustess_error *error);

/* Applies the edits. It may allocate and wait, and cannot be captured. It refuses a budget that
 * the minimum rate does not fit in. A captured frame stays valid across commits that change only
 * transforms, rate scales, point pointers, displacement bounds and existing displacements. */
CLUSTESS_API clustess_status clustess_scene_commit(clustess_scene *scene, void *stream,
                                                   clustess_error *error);

typedef struct clustess_scene_info {
    size_t struct_size;
    clustess_amounts minimum; /* at the minimum rate; also set by a commit that refused a budget */
    clustess_amounts limits;  /* the budget, with the derived limits filled in */
    uint64_t scratch_bytes;   /* back-end memory that the scene holds */
    uint64_t range_count;     /* above every tessellation's id */
    uint64_t budget_flags;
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
    CLUSTESS_DICING_FORGET_SCALE = 2,
    /* Rates are powers of two and follow the displaced surface, and a large patch is split into
     * cells with a grid each. A captured frame keeps the setting that it was captured with. */
    CLUSTESS_DICING_NESTED = 4,
    /* Under nested dicing, also splits patches towards vertices of high valence, where their
     * segments would be several times too long. Their cells make a frame slower. */
    CLUSTESS_DICING_SPLIT_POLES = 8
} clustess_dicing_flags;

typedef struct clustess_dicing {
    size_t struct_size;
    const clustess_view *views;
    uint32_t view_count; /* up to CLUSTESS_MAX_VIEWS; 1 or more for CLUSTESS_RATE_SCREEN */
    clustess_rate_mode mode;
    uint32_t rate;
    float segment_length;
    /* If positive, patches stop refining once their triangles are about this close to the surface,
     * in the unit of `segment_length`. Displaced ones do so only under nested dicing. Ignored by
     * CLUSTESS_RATE_UNIFORM. */
    float flatness;
    uint32_t max_rate;    /* up to CLUSTESS_MAX_RATE, which nested dicing takes as no limit */
    uint32_t hidden_rate; /* the most that a hidden patch asks for */
    uint32_t visibility;  /* clustess_visibility */
    /* Rates fade to the hidden rate over this fraction of half the image, outside the frustum. */
    float frustum_margin;
    uint32_t flags; /* clustess_dicing_flags */
    /* In kept frames a tessellation holds all its rates, so that it can be refitted, until the
     * shares of its triangles that were out of date, summed over those frames, pass about this. */
    float patience;
    uint32_t reserved;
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

/* Tells the next kept frame whose points have changed in place. That and the one after it write
 * their vertices, so previous points may follow. Edits and map updates need no such call. Like
 * setting the dicing, it needs no commit, allocates nothing and does not wait. */
CLUSTESS_API clustess_status clustess_scene_mark_moved(clustess_scene *scene,
                                                       const uint32_t *tessellations, size_t count,
                                                       void *stream, clustess_error *error);

/* The smallest budget that would leave a frame unscaled. It waits for the stream. */
CLUSTESS_API clustess_status clustess_scene_measure(clustess_scene *scene, clustess_amounts *demand,
                                                    void *stream, clustess_error *error);

/* A buffer smaller than the budget's limit is itself a limit. */
typedef struct clustess_output {
    size_t struct_size;
    clustess_span vertices; /* three floats each, in object space */
    clustess_span clusters; /* clustess_cluster */
    clustess_span tiles;    /* clustess_tile */

    clustess_span ranges; /* clustess_range, indexed by tessellation id */
    clustess_span counts; /* one clustess_counts */

    /* These are written only if the budget's flags ask for them. */
    clustess_span indices; /* three uint32_t a triangle */
    clustess_span normals; /* three floats a vertex, of unit length; displacement included */
    clustess_span previous_vertices; /* this frame's samples, from the previous points */
    clustess_span faces;             /* one uint32_t a vertex: its face of the cage */
    clustess_span instances;         /* one uint32_t a tessellation; see clustess_hit_instance */
    clustess_span uvs[CLUSTESS_MAX_UV_SETS]; /* two floats a vertex */

    /* CLUSTESS_BUDGET_KEPT asks for these. All but the first hold uint32_t. */
    clustess_span changes;              /* one clustess_changes; zero it to get a whole frame */
    clustess_span tessellation_changes; /* clustess_change_flags, by tessellation id */
    clustess_span cluster_ids;          /* those of each range */
    clustess_span changed_clusters, gone_clusters;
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

/* Writes the last frame's vertices, and any normals, again at one time step of the tessellations.
 * `output` is that frame's, with other buffers of the same size for those two if you want to keep
 * them. No commit, dicing or measuring comes between, and the frame is not kept. Like a frame, it
 * allocates nothing, does not wait, and can be captured. */
CLUSTESS_API clustess_status clustess_scene_fill_step(clustess_scene *scene,
                                                      const clustess_output *output, uint32_t step,
                                                      void *stream, clustess_error *error);

/* Values that vary over one tessellation. For hits, see clustess_hit_primvar. */
typedef struct clustess_primvar {
    size_t struct_size;
    const float *values; /* back-end memory, so they may change every frame */
    size_t value_count;
    uint32_t tessellation;
    uint32_t floats;        /* 1 to 4 */
    uint32_t stride;        /* in bytes; 0 for no gaps */
    uint32_t interpolation; /* CLUSTESS_PRIMVAR_VERTEX, or one of its kin */
    uint32_t uv_set;        /* that a face-varying one follows */
    uint32_t reserved;
} clustess_primvar;

static inline clustess_primvar clustess_primvar_defaults(void) {
    clustess_primvar primvar = CLUSTESS_ZERO;
    primvar.struct_size = sizeof primvar;
    primvar.floats = 1;
    primvar.interpolation = CLUSTESS_PRIMVAR_VERTEX;
    return primvar;
}

/* `output` holds a frame of the last commit. `written` gets `floats` for each of its vertices,
 * which is the same for all these, and has room for as many as `output.vertices`. Other
 * tessellations' places are left alone. It calls clustess_mesh_get_tables; once that has built each
 * mesh's, it allocates nothing, does not wait, and can be captured. */
CLUSTESS_API clustess_status clustess_scene_write_primvars(clustess_scene *scene,
                                                           const clustess_output *output,
                                                           const clustess_primvar *primvars,
                                                           size_t count, clustess_span written,
                                                           void *stream, clustess_error *error);

/* ---- Plain meshes ---------------------------------------------------------------------------- */

/* One tessellation of a frame, for renderers that take indexed triangles. Its arrays are host
 * memory, 16-byte aligned, and four bytes past the end of each may be read. */
typedef struct clustess_plain_mesh {
    size_t struct_size;
    uint32_t vertex_count, triangle_count;

    /* By vertex. Those after the first are NULL unless the budget's flags ask for them. */
    float *vertices, *normals, *previous_vertices; /* three floats each */
    float *uvs[CLUSTESS_MAX_UV_SETS];              /* two floats each */
    /* A point of the surface has several vertices only where a seam of normals or of UVs parts
     * them, and they have the same position to the bit. This gives the first of them. */
    uint32_t *first_copies;

    /* By triangle. None is collapsed or inactive. */
    uint32_t *indices; /* three each, counter-clockwise */
    uint32_t *materials;
    uint32_t *faces; /* of the cage */
    /* Three each: the corners' places in the frame's per-vertex spans, and in written primvars. */
    uint32_t *frame_vertices;
} clustess_plain_mesh;

static inline clustess_plain_mesh clustess_plain_mesh_defaults(void) {
    clustess_plain_mesh mesh = CLUSTESS_ZERO;
    mesh.struct_size = sizeof mesh;
    return mesh;
}

/* `output` holds a frame of the last commit. Vertices are shared by the cage's topology, whatever
 * their positions. It allocates, waits for the stream, and cannot be captured. */
CLUSTESS_API clustess_status clustess_plain_mesh_create(const clustess_scene *scene,
                                                        const clustess_output *output,
                                                        uint32_t tessellation,
                                                        clustess_plain_mesh *mesh, void *stream,
                                                        clustess_error *error);
/* The mesh needs only its context to live on. */
CLUSTESS_API void clustess_plain_mesh_destroy(clustess_context *context, clustess_plain_mesh *mesh);

/* ---- Timing ---------------------------------------------------------------------------------- */

/* In the order that a frame runs them. On CUDA each is also an NVTX range, timed or not. */
typedef enum clustess_stage {
    CLUSTESS_STAGE_RATES = 0,
    CLUSTESS_STAGE_BUDGET = 1,
    CLUSTESS_STAGE_TILING = 2,
    CLUSTESS_STAGE_RECORDS = 3,
    CLUSTESS_STAGE_FILL_REGULAR = 4,
    CLUSTESS_STAGE_FILL_IRREGULAR = 5,
    CLUSTESS_STAGE_FILL_SHADED = 6, /* displacement, attributes, and very high valences */
    CLUSTESS_STAGE_STITCH = 7,
    CLUSTESS_STAGE_MOTION = 8, /* the previous vertices */
    CLUSTESS_STAGE_FINISH = 9  /* indices, and inactive triangles */
} clustess_stage;

#define CLUSTESS_MAX_STAGES 16

/* NULL past the last stage. */
CLUSTESS_API const char *clustess_stage_name(uint32_t stage);

/* Off by default. On CUDA, timers keep stages from overlapping, so a timed frame is a little
 * slower. A captured frame keeps the setting that it was captured with. */
CLUSTESS_API clustess_status clustess_scene_set_timing(clustess_scene *scene, int is_on,
                                                       clustess_error *error);

typedef struct clustess_timings {
    size_t struct_size;
    double frame_ms;
    double stage_ms[CLUSTESS_MAX_STAGES]; /* indexed by clustess_stage */
} clustess_timings;

static inline clustess_timings clustess_timings_defaults(void) {
    clustess_timings timings = CLUSTESS_ZERO;
    timings.struct_size = sizeof timings;
    return timings;
}

/* Of the last timed frame. It waits for that frame. */
CLUSTESS_API clustess_status clustess_scene_get_timings(clustess_scene *scene,
                                                        clustess_timings *timings,
                                                        clustess_error *error);

/* ---- The renderer's own displacement --------------------------------------------------------- */

typedef enum clustess_closing_flags {
    CLUSTESS_CLOSE_WITH_NEW_NORMALS = 1 /* from the moved triangles around each vertex of a patch */
} clustess_closing_flags;

/* Makes the last frame watertight again, after the renderer has moved its vertices, and previous
 * vertices, in any way. `output` is that frame's, and no commit comes between. Like a frame, it
 * allocates nothing, does not wait, and can be captured. */
CLUSTESS_API clustess_status clustess_scene_close_borders(clustess_scene *scene,
                                                          const clustess_output *output,
                                                          uint32_t flags, void *stream,
                                                          clustess_error *error);

/* One cluster's vertices. What the budget's flags did not ask for is NULL. */
typedef struct clustess_vertex_batch {
    size_t struct_size;
    const clustess_cluster *cluster;
    float *vertices, *previous_vertices;
    const float *normals;
    const uint32_t *faces;
    const float *uvs[CLUSTESS_MAX_UV_SETS];
} clustess_vertex_batch;

typedef void clustess_vertex_mover(void *user, const clustess_vertex_batch *batch);

/* On the CPU back end only: calls `move` for every cluster of the last frame, or the new and moved
 * ones of a kept frame, on the context's threads, and then closes the borders. */
CLUSTESS_API clustess_status clustess_scene_move_vertices(clustess_scene *scene,
                                                          const clustess_output *output,
                                                          clustess_vertex_mover *move, void *user,
                                                          uint32_t closing_flags,
                                                          clustess_error *error);

/* ---- Cluster topologies ---------------------------------------------------------------------- */

/* `tile_count` separate grids. clustess_triangle_corners gives the triangles. */
typedef struct clustess_topology {
    uint32_t tile_count, tile_width, tile_height; /* a height of 0 makes the tiles triangular */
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
