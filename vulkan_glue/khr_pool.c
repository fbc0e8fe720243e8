/* Finds room for KHR BLASes, which share one buffer. No earlier frame is in flight meanwhile. */
#include "glue.h"

void ctvk_release_blas(clustess_vk *glue, khr_blas *blas) {
    if (blas->handle)
        glue->vk.DestroyAccelerationStructureKHR(glue->options.device, blas->handle,
                                                 glue->options.allocator);
    blas->handle = VK_NULL_HANDLE;
    blas->place = (pool_piece){0, 0};
}

/* A kept BLAS has some to spare, so that most rebuilds stay where they are. */
static VkDeviceSize room_for(const clustess_vk *glue, const khr_blas *blas) {
    return blas->bytes +
           (glue->is_kept ? blas->bytes / 8 / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT : 0);
}

static int by_start(const void *first, const void *second) {
    const VkDeviceSize a = ((const pool_piece *)first)->start,
                       b = ((const pool_piece *)second)->start;
    return (a > b) - (a < b);
}

/* Returns how many it has written to `pieces`. */
static uint32_t find_gaps(const clustess_vk *glue, pool_piece *pieces) {
    const khr_path *path = &glue->khr;
    uint32_t taken = 0, gaps = 0;
    for (uint32_t i = 0; i < glue->tessellation_count; i++)
        if (path->blases[i].place.bytes)
            pieces[taken++] = path->blases[i].place;
    qsort(pieces, taken, sizeof *pieces, by_start);
    pieces[taken++] = (pool_piece){path->structures.bytes, 0};
    VkDeviceSize end = 0;
    for (uint32_t i = 0; i < taken; i++) {
        const pool_piece next = pieces[i];
        if (next.start > end)
            pieces[gaps++] = (pool_piece){end, next.start - end};
        end = next.start + next.bytes;
    }
    return gaps;
}

/* Each BLAS that has no place takes the tightest gap. False if one finds none. */
static bool fill_gaps(clustess_vk *glue) {
    pool_piece *gaps = glue->khr.pieces;
    uint32_t gap_count = 0;
    for (khr_blas *blas = glue->khr.blases; blas < glue->khr.blases + glue->tessellation_count;
         blas++) {
        if (!blas->bytes || blas->place.bytes)
            continue;
        gap_count = gap_count ? gap_count : find_gaps(glue, gaps);
        const VkDeviceSize bytes = room_for(glue, blas);
        pool_piece *best = NULL;
        for (pool_piece *gap = gaps; gap < gaps + gap_count; gap++)
            best = gap->bytes >= bytes && (!best || gap->bytes < best->bytes) ? gap : best;
        if (!best)
            return false;
        blas->place = (pool_piece){best->start, bytes};
        *best = (pool_piece){best->start + bytes, best->bytes - bytes};
    }
    return true;
}

/* With some to spare, as far as the plan goes, so that a slow rise seldom allocates. */
static clustess_status make_room(clustess_vk *glue, VkDeviceSize bytes, buffer *pool,
                                 clustess_error *error) {
    if (bytes <= pool->bytes)
        return CLUSTESS_OK;
    const bool is_scratch = pool == &glue->scratch;
    const VkDeviceSize planned = bytes_on_line(glue->khr.lines[glue->is_kept][is_scratch],
                                               glue->tessellation_count, glue->limits.triangles),
                       ample = bytes + bytes / 4 < planned ? bytes + bytes / 4 : planned;
    return ctvk_create_buffer(glue, ample > bytes ? ample : bytes, ON_DEVICE, !is_scratch, pool,
                              error);
}

static clustess_status place_afresh(clustess_vk *glue, clustess_error *error) {
    khr_path *path = &glue->khr;
    VkDeviceSize bytes = 0;
    for (khr_blas *blas = path->blases; blas < path->blases + glue->tessellation_count; blas++) {
        ctvk_release_blas(glue, blas);
        blas->work = blas->bytes ? WORK_BUILD : WORK_NONE;
        bytes += room_for(glue, blas);
    }
    PASS_ON(make_room(glue, bytes, &path->structures, error));
    fill_gaps(glue);
    return CLUSTESS_OK;
}

static clustess_status create_handle(clustess_vk *glue, uint32_t tessellation,
                                     clustess_error *error) {
    khr_blas *blas = &glue->khr.blases[tessellation];
    const VkAccelerationStructureCreateInfoKHR structure = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = glue->khr.structures.handle,
        .offset = blas->place.start,
        .size = blas->place.bytes,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR};
    VkAccelerationStructureDeviceAddressInfoKHR which = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR};
    PASS_ON(CALL(glue, error, CreateAccelerationStructureKHR, &structure, glue->options.allocator,
                 &which.accelerationStructure));
    blas->handle = which.accelerationStructure;
    ((VkDeviceAddress *)glue->blas_addresses.data)[tessellation] =
        glue->vk.GetAccelerationStructureDeviceAddressKHR(glue->options.device, &which);
    return CLUSTESS_OK;
}

clustess_status ctvk_place_blases(clustess_vk *glue, clustess_error *error) {
    khr_blas *blases = glue->khr.blases;
    for (khr_blas *blas = blases; blas < blases + glue->tessellation_count; blas++)
        if (!glue->is_kept || blas->bytes > blas->place.bytes ||
            blas->bytes < blas->place.bytes / 4 * 3)
            ctvk_release_blas(glue, blas);
    if (!fill_gaps(glue))
        PASS_ON(place_afresh(glue, error));
    VkDeviceSize scratch = 0;
    for (uint32_t i = 0; i < glue->tessellation_count; i++) {
        scratch += blases[i].work == WORK_NONE ? 0 : blases[i].scratch_bytes;
        if (!blases[i].bytes)
            ((VkDeviceAddress *)glue->blas_addresses.data)[i] = 0;
        else if (!blases[i].handle)
            PASS_ON(create_handle(glue, i, error));
    }
    return make_room(glue, scratch, &glue->scratch, error);
}
