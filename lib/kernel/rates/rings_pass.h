/* The passes that ready the patches that have no plan: one for each ring_stage. */
#ifndef CLUSTESS_RINGS_PASS_H
#define CLUSTESS_RINGS_PASS_H

#include "kernel/core/scene_records.h"
#include "kernel/core/settings.h"

/* It writes each tessellation's own `rings`. */
typedef struct rings_pass {
    const tessellation_record *tessellations; /* with the control points of one pose */
    const uint32_t *first_items;              /* of each tessellation: its fans, or its patches */
    const dicing_settings *settings;
    uint32_t tessellation_count, item_count, stage;
    uint32_t has_tangents; /* only fills with derivatives read them */
} rings_pass;

#endif
