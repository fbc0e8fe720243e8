#include "triangulate.h"

#include <clustess/clustess.h>

typedef struct flat_corner {
    double x, y;
    uint32_t previous, next; /* among those that are left */
} flat_corner;

/* Seen along the largest axis of its area, so that it runs counter-clockwise. */
static void flatten(const float *points, const int32_t *vertices, uint32_t size,
                    flat_corner *ring) {
    const float *origin = points + (size_t)3 * (size_t)vertices[0];
    double area[3] = {0, 0, 0};
    for (uint32_t i = 2; i < size; i++) {
        const float *a = points + 3 * (size_t)vertices[i - 1],
                    *b = points + 3 * (size_t)vertices[i];
        for (int axis = 0; axis < 3; axis++) {
            const int x = (axis + 1) % 3, y = (axis + 2) % 3;
            area[axis] += ((double)a[x] - origin[x]) * ((double)b[y] - origin[y]) -
                          ((double)a[y] - origin[y]) * ((double)b[x] - origin[x]);
        }
    }
    int up = fabs(area[1]) > fabs(area[0]);
    up = fabs(area[2]) > fabs(area[up]) ? 2 : up;
    for (uint32_t i = 0; i < size; i++) {
        const float *at = points + 3 * (size_t)vertices[i];
        ring[i].x = at[(up + 1) % 3];
        ring[i].y = area[up] < 0 ? -at[(up + 2) % 3] : at[(up + 2) % 3];
    }
}

/* Positive if the way from a through b to c turns left. One that is straight to within the rounding
 * of floats gives 0, so that a vertex in the middle of a side makes no sliver. */
static double turn_of(const flat_corner *a, const flat_corner *b, const flat_corner *c) {
    const double turn = (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x),
                 reach =
                     fabs(b->x - a->x) + fabs(b->y - a->y) + fabs(c->x - a->x) + fabs(c->y - a->y);
    return fabs(turn) > 0x1p-22 * reach * (reach + fabs(a->x) + fabs(a->y)) ? turn : 0;
}

static bool coincide(const flat_corner *a, const flat_corner *b) {
    return a->x == b->x && a->y == b->y;
}

/* A face with a hole meets itself, so a corner at the same place as one of the ear's is no bar. */
static bool is_ear(const flat_corner *ring, uint32_t tip) {
    const flat_corner *b = &ring[tip], *a = &ring[b->previous], *c = &ring[b->next];
    if (!(turn_of(a, b, c) > 0))
        return false;
    for (const flat_corner *at = &ring[c->next]; at != a; at = &ring[at->next])
        if (turn_of(c, a, at) >= 0 && turn_of(a, b, at) >= 0 && turn_of(b, c, at) >= 0 &&
            !coincide(at, a) && !coincide(at, b) && !coincide(at, c))
            return false;
    return true;
}

/* One that crosses itself, or is all but straight, may have none. Then its flattest corner goes. */
static uint32_t find_ear(const flat_corner *ring, uint32_t start) {
    uint32_t tip = start, flattest = start;
    double least = INFINITY;
    do {
        if (is_ear(ring, tip))
            return tip;
        const double turn =
            fabs(turn_of(&ring[ring[tip].previous], &ring[tip], &ring[ring[tip].next]));
        flattest = turn < least ? tip : flattest;
        least = fmin(turn, least);
        tip = ring[tip].next;
    } while (tip != start);
    return flattest;
}

/* Taking every other corner keeps valences low, and gives a convex quad its first diagonal. */
void ct_triangulate(const float *points, const int32_t *vertices, uint32_t size,
                    uint32_t *corners) {
    flat_corner ring[CLUSTESS_MAX_VALENCE];
    for (uint32_t i = 0; i < size; i++)
        ring[i] = (flat_corner){0, 0, (i + size - 1) % size, (i + 1) % size};
    if (points && size > 3)
        flatten(points, vertices, size, ring);
    for (uint32_t left = size, tip = 1; left > 2; left--) {
        tip = points && left > 3 ? find_ear(ring, tip) : tip;
        const uint32_t before = ring[tip].previous, after = ring[tip].next;
        *corners++ = before;
        *corners++ = tip;
        *corners++ = after;
        ring[before].next = after;
        ring[after].previous = before;
        tip = ring[after].next;
    }
}
