/* What a back end must provide. It knows nothing of scenes, or of the order of a frame's passes. */
#ifndef CLUSTESS_BACKEND_H
#define CLUSTESS_BACKEND_H

#include "base/failure.h"
#include "base/thread_pool.h"
#include "kernel/core/map_levels.h"
#include "kernel/fill/fill_pass.h"
#include "kernel/finish/close_borders.h"
#include "kernel/finish/deactivate.h"
#include "kernel/finish/indices.h"
#include "kernel/finish/primvars.h"
#include "kernel/finish/stitch_cells.h"
#include "kernel/layout/begin_pass.h"
#include "kernel/layout/cell_layout.h"
#include "kernel/layout/keep_pass.h"
#include "kernel/layout/write_records.h"
#include "kernel/rates/rings_pass.h"
#include "stage_clock.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct backend_device backend_device;

/* Some passes on their way to a stream. After a failure no more run, and `status` keeps it. */
typedef struct submission {
    const backend_device *device;
    void *stream;
    clustess_error *error;
    stage_clock *clock; /* NULL unless it is timed */
    clustess_status status;
} submission;

/* Each pass sees all that earlier ones wrote, except that fills in a row may overlap. None may
 * allocate, or make the host wait for a GPU. */
typedef struct pass_calls {
    void (*enter_stage)(submission *to, uint32_t stage); /* STAGE_COUNT leaves the last */
    void (*begin)(submission *to, const begin_pass *pass);
    void (*make_rings)(submission *to, const rings_pass *pass);
    void (*find_rates)(submission *to, const rates_pass *pass);
    void (*count)(submission *to, const count_pass *pass); /* idle once the search is over */
    void (*allocate)(submission *to, const allocate_pass *pass);
    void (*emit)(submission *to, const emit_pass *pass);
    void (*write_records)(submission *to, const records_pass *pass);
    void (*fill)(submission *to, const fill_pass *pass);
    void (*stitch)(submission *to, const stitch_pass *pass);
    void (*renew_normals)(submission *to, const normals_pass *pass);
    void (*write_indices)(submission *to, const indices_pass *pass);
    void (*deactivate)(submission *to, const deactivate_pass *pass);
    /* Only in nested frames. */
    void (*grow_cells)(submission *to, const rates_pass *pass);
    void (*count_cells)(submission *to, const count_pass *pass);
    void (*size_cells)(submission *to, const emit_pass *pass);
    void (*emit_cells)(submission *to, const emit_pass *pass);
    void (*stitch_cells)(submission *to, const stitch_pass *pass);
    /* Only in kept frames, and between them. */
    void (*keep)(submission *to, const keep_pass *pass);
    void (*mark_moved)(submission *to, const mark_pass *pass);
    /* Between any frames. */
    void (*write_primvars)(submission *to, const primvars_pass *pass);
    void (*clear_words)(submission *to, uint32_t *words, uint32_t count); /* fills wait for this */
    void (*reduce_depth)(submission *to, const pyramid_pass *pass);
    void (*write_map_level)(submission *to, const map_level_pass *pass);
    /* From the host to back-end memory. */
    void (*store_pyramid_header)(submission *to, pyramid_header *place,
                                 const pyramid_header *value);
    void (*store_settings)(submission *to, dicing_settings *place, const dicing_settings *value);
} pass_calls;

/* Assets, which are meshes and maps, come and go on any thread without waiting for a frame. */
typedef enum memory_use {
    FOR_FRAMES,
    FOR_ASSETS
} memory_use;

typedef struct memory_calls {
    void *(*allocate)(const backend_device *device, size_t bytes, memory_use use);
    void (*release)(const backend_device *device, void *memory, memory_use use);
    /* In either direction, ordered on the stream. It waits. */
    clustess_status (*copy)(const backend_device *device, void *to, const void *from, size_t bytes,
                            void *stream, clustess_error *error);
    /* False only for host memory that passes on the stream are sure not to reach. */
    bool (*may_reach)(const backend_device *device, const void *memory, void *stream);
} memory_calls;

typedef struct clock_calls {
    /* Makes the events that the clock lacks. They stay, since a captured frame may use them. */
    clustess_status (*start)(const backend_device *device, stage_clock *clock,
                             clustess_error *error);
    clustess_status (*read)(const backend_device *device, stage_clock *clock,
                            clustess_error *error);
    void (*release)(const backend_device *device, stage_clock *clock);
} clock_calls;

/* Another API's memory or semaphore. The handles are the back end's own. */
typedef struct imported_object {
    void *memory, *data, *semaphore;
} imported_object;

/* It takes the handle's descriptor even if it fails. Release the object after a failure too. */
typedef clustess_status import_call(const backend_device *device,
                                    const clustess_shared_handle *handle, imported_object *object,
                                    clustess_error *error);

typedef struct sharing_calls {
    import_call *import_memory, *import_semaphore;
    void (*release)(const backend_device *device, const imported_object *object);
    clustess_status (*wait)(const backend_device *device, void *semaphore, uint64_t value,
                            void *stream, clustess_error *error);
    clustess_status (*signal)(const backend_device *device, void *semaphore, uint64_t value,
                              void *stream, clustess_error *error);
} sharing_calls;

/* A back end that has been started. */
struct backend_device {
    const pass_calls *passes;
    const memory_calls *memory;
    const clock_calls *clock;     /* NULL on the CPU, whose passes write their own marks */
    const sharing_calls *sharing; /* NULL on the CPU, which has no UUID either */
    void (*stop)(const backend_device *device);

    void *state;
    void *asset_stream; /* for copies to assets */
    clustess_allocator host_allocator;
    task_runner threads; /* only on the CPU */
    char name[256];
    uint8_t uuid[16];
};

/* Each fills `device`, or leaves nothing behind. The options have a host allocator. */
clustess_status ct_start_cpu(const clustess_context_options *options, backend_device *device,
                             clustess_error *error);
clustess_status ct_start_cuda(const clustess_context_options *options, backend_device *device,
                              clustess_error *error);

#ifdef __cplusplus
}
#endif

#endif
