/* The cages that the workloads are made of. */
#ifndef CLUSTESS_BENCH_SUBJECTS_H
#define CLUSTESS_BENCH_SUBJECTS_H

#include "trial.h"

typedef enum cage_name {
    CAGE_TORUS,
    CAGE_CAR,
    CAGE_CHARACTER,
    CAGE_SPOT,
    CAGE_BORDER, /* in this and all later ones, every patch is of the one type */
    CAGE_CREASE,
    CAGE_VALENCE_3,
    CAGE_VALENCE_5,
    CAGE_VALENCE_6,
    CAGE_VALENCE_12,
    CAGE_SEMI_SHARP,
    CAGE_LOOP
} cage_name;

/* `folder` holds OBJ cages, osd_car.obj, mh_base.obj and spot.obj among them. */
host_cage make_named_cage(cage_name name, const char *folder);

/* Every cage in `folder`, centred and with a diagonal of 1. For Loop and bilinear, its faces are
 * fanned into triangles. */
void add_real_cages(subject *what, const char *folder, clustess_scheme scheme);

#endif
