/* Makes rings and their probes on the CPU. */
#include "passes.h"

#include "kernel/rates/ring_items.h"

FLATTENED void VARIANT(ct_subdivide_fan)(const void *pass, uint32_t item) {
    subdivide_item(pass, item, (thread_team){0, 1});
}

FLATTENED void VARIANT(ct_probe_rings)(const void *pass, uint32_t item) {
    probe_item(pass, item, (thread_team){0, 1});
}
