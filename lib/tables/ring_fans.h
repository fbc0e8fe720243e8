/* Lists the fans at the corners of patches that have no plan, each once. */
#ifndef CLUSTESS_RING_FANS_H
#define CLUSTESS_RING_FANS_H

#include "fan_rules.h"
#include "gather.h"
#include "plan_cost.h"

/* Of the positions, or of one UV set. */
typedef struct fan_list {
    ARRAY(fan_record) fans[RINGS_TO_PROBES]; /* by stage */
    word_array sources;
    size_t point_count;
    size_t smoothed_points; /* a polygon mesh has these in place of fans */
} fan_list;

void ct_release_fan_list(const clustess_allocator *allocator, fan_list *list);

/* A fan, seen from the face that follows one of its spokes. */
typedef struct fan_sector {
    fan_record fan;
    uint32_t spoke;
} fan_sector;

/* The number of the spoke that is `offset` on from the sector's, or NO_INDEX past an open end. */
uint32_t ct_spoke_of(const fan_sector *sector, int offset);

/* Places in a ring. What the fan lacks has no weight, and the centre stands in for it. */
uint32_t ct_slot_of_end(const fan_sector *sector, int offset);
uint32_t ct_slot_of_face(const fan_sector *sector, int offset);

typedef struct fan_lister {
    gatherer *gather;
    fan_list *list;
    rule_book *book;
    plan_costs *costs;
    /* By corner: its fan's number plus one, and its spoke. By face: where its vertices are among
     * the sources and where its own fans start, each plus one. */
    uint32_t *corner_fans, *corner_spokes, *face_sources, *face_fans;
} fan_lister;

/* These fail only when memory runs out. Release the lister after a failure too. */
bool ct_start_lister(fan_lister *self, gatherer *gather, fan_list *list, rule_book *book,
                     plan_costs *costs);
void ct_release_lister(fan_lister *self);

/* For each corner of the patch that starts at a face's corner. */
bool ct_find_sectors(fan_lister *self, uint32_t corner, fan_sector sectors[4]);

/* Of a sector's first or second spoke, at a level from its first ring's to one past its last. */
float ct_sharpness_at(const fan_lister *self, const fan_sector *sector, int offset, uint32_t level);

#endif
