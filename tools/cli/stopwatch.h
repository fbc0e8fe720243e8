/* Wall-clock times, and their summary. */
#ifndef CLUSTESS_TOOLS_STOPWATCH_H
#define CLUSTESS_TOOLS_STOPWATCH_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct timing {
    double median_ms, least_ms, most_ms;
} timing;

double now_ms(void);
/* Sorts the times, of which there must be at least one. */
timing summarise(double *times, size_t count);

#ifdef __cplusplus
}
#endif

#endif
