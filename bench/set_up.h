/* Times the set-up of costly cages and of many small ones, and finds its peak of memory. */
#ifndef CLUSTESS_BENCH_SET_UP_H
#define CLUSTESS_BENCH_SET_UP_H

#include "costly_cages.h"
#include "report.h"

/* Mesh `number` of many. `folder` holds OBJ cages. */
typedef host_cage small_cage_maker(uint32_t number, const char *folder);

/* spot.obj, and the same with a few creases of its own. */
small_cage_maker make_spot, make_own_spot;
/* Crates that are alike, and crates whose creases all differ. */
small_cage_maker make_same_crate, make_own_crate;

/* One cage of `size` faces, or `size` small ones. */
typedef struct set_up_workload {
    cage_maker *make_one;
    small_cage_maker *make_each;
    int32_t size;
} set_up_workload;

/* Sets all but the result's name. */
void measure_set_up(const set_up_workload *chosen, const char *folder, set_up_result *found);

#endif
