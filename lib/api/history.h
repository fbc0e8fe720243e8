/* The back-end memory in which kept frames remember each other. It only grows. */
#ifndef CLUSTESS_HISTORY_H
#define CLUSTESS_HISTORY_H

#include "context.h"

typedef struct history_room {
    size_t tessellations, patches, cells;
} history_room;

typedef struct history_block {
    void *memory; /* NULL unless frames are kept */
    history_room room;
    size_t bytes;
} history_block;

/* Gives `old` itself if that has the room, and else a larger copy, for which it waits for the
 * stream. A failure leaves nothing behind. */
clustess_status ct_grow_history(clustess_context *context, const history_block *old,
                                history_room needed, void *stream, history_block *grown,
                                clustess_error *error);

kept_history ct_parts_of_history(const history_block *block);

#endif
