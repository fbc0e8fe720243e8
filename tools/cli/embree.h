/* What differs between Embree 3 and 4. */
#ifndef CLUSTESS_TOOLS_EMBREE_H
#define CLUSTESS_TOOLS_EMBREE_H

#include "tracer.h"

#if EMBREE_MAJOR == 3
#include <embree3/rtcore.h>
#else
#include <embree4/rtcore.h>
#endif

static inline struct RTCRayHit first_hit(RTCScene scene, ray path) {
    struct RTCRayHit query = {.ray = {.org_x = path.origin.x,
                                      .org_y = path.origin.y,
                                      .org_z = path.origin.z,
                                      .dir_x = path.direction.x,
                                      .dir_y = path.direction.y,
                                      .dir_z = path.direction.z,
                                      .tfar = INFINITY,
                                      .mask = UINT32_MAX},
                              .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
#if EMBREE_MAJOR == 3
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &query);
#else
    rtcIntersect1(scene, &query, NULL);
#endif
    return query;
}

#endif
