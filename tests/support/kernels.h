/* What a renderer's own kernels would do. Each waits, and is false if CUDA fails. */
#ifndef CLUSTESS_TESTS_KERNELS_H
#define CLUSTESS_TESTS_KERNELS_H

#include "hit_query.h"

#include <clustess/clustess.h>

#ifdef __cplusplus
extern "C" {
#endif

bool answer_queries_on_gpu(hit_sources from, hit_query *queries, uint32_t count);
/* Along the normal, by the UV, the face and the vertex's own index. */
bool move_vertices_on_gpu(const clustess_output *output, float noise);

#ifdef __cplusplus
}
#endif

#endif
