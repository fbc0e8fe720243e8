#include "history.h"

enum {
    HISTORY_PARTS = 6 /* as kept_history has them */
};

typedef struct history_layout {
    size_t offsets[HISTORY_PARTS + 1];
} history_layout;

static history_layout lay_out_history(history_room room) {
    const size_t grids = room.patches * sizeof(kept_grid), cells = room.cells * sizeof(kept_cell),
                 sizes[HISTORY_PARTS] = {sizeof(kept_state),
                                         room.tessellations * sizeof(kept_tessellation),
                                         grids,
                                         grids,
                                         cells,
                                         cells};
    history_layout layout = {{0}};
    for (int part = 0; part < HISTORY_PARTS; part++)
        layout.offsets[part] = append_to_block(&layout.offsets[HISTORY_PARTS], sizes[part]);
    return layout;
}

kept_history ct_parts_of_history(const history_block *block) {
    if (!block->memory)
        return (kept_history){0};
    const history_layout layout = lay_out_history(block->room);
    void *parts[HISTORY_PARTS];
    for (int part = 0; part < HISTORY_PARTS; part++)
        parts[part] = (char *)block->memory + layout.offsets[part];
    return (kept_history){parts[0], parts[1], {parts[2], parts[3]}, {parts[4], parts[5]}};
}

/* With some to spare, so that a scene that grows seldom copies it. */
static size_t room_for(size_t needed, size_t present) {
    return needed <= present ? present : needed + present / 4;
}

static clustess_status fill_history(clustess_context *context, const history_block *old,
                                    const history_block *grown, void *stream,
                                    clustess_error *error) {
    const history_layout from = lay_out_history(old->room), to = lay_out_history(grown->room);
    /* Frames write the grids and the cells before they read them. */
    const size_t cleared = to.offsets[2];
    void *zeros = ct_allocate(host_allocator(context), cleared, 1);
    if (!zeros)
        return NO_MEMORY(error, "the scene's history");
    const clustess_status status = ct_upload_asset(context, grown->memory, zeros, cleared, error);
    ct_release(host_allocator(context), zeros);
    TRY(status);
    for (int part = 0; old->memory && part < HISTORY_PARTS; part++)
        TRY(clustess_buffer_upload(context, (char *)grown->memory + to.offsets[part],
                                   (char *)old->memory + from.offsets[part],
                                   from.offsets[part + 1] - from.offsets[part], stream, error));
    return CLUSTESS_OK;
}

clustess_status ct_grow_history(clustess_context *context, const history_block *old,
                                history_room needed, void *stream, history_block *grown,
                                clustess_error *error) {
    const history_room room = {room_for(needed.tessellations, old->room.tessellations),
                               room_for(needed.patches, old->room.patches),
                               room_for(needed.cells, old->room.cells)};
    *grown = (history_block){old->memory, room, lay_out_history(room).offsets[HISTORY_PARTS]};
    if (grown->bytes == old->bytes)
        return CLUSTESS_OK;
    TRY(ct_create_asset_buffer(context, grown->bytes, &grown->memory, error));
    const clustess_status status = fill_history(context, old, grown, stream, error);
    if (status != CLUSTESS_OK)
        ct_destroy_asset_buffer(context, grown->memory);
    return status;
}
