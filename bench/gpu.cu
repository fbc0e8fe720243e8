#include "gpu.h"

#include "ablation/swap.cuh"
#include "cuda/kernels.cuh"

#include <cstdio>
#include <cstdlib>

void require_cuda(int result) {
    if (result == cudaSuccess)
        return;
    (void)fprintf(stderr, "clustess-bench: %s\n",
                  cudaGetErrorString(static_cast<cudaError_t>(result)));
    exit(EXIT_FAILURE);
}

static cudaGraphExec_t capture(timed_work *run, void *data, cudaStream_t stream) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    require_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    run(data, stream);
    require_cuda(cudaStreamEndCapture(stream, &graph));
    require_cuda(cudaGraphInstantiate(&replay, graph, 0));
    require_cuda(cudaGraphDestroy(graph));
    return replay;
}

timing time_on_gpu(timed_work *run, void *data, bool as_graph) {
    cudaStream_t stream = nullptr;
    require_cuda(cudaStreamCreate(&stream));
    cudaGraphExec_t replay = as_graph ? capture(run, data, stream) : nullptr;
    cudaEvent_t ends[WARMING_RUNS + TIMED_RUNS];
    for (cudaEvent_t &end : ends)
        require_cuda(cudaEventCreate(&end));
    for (cudaEvent_t end : ends) {
        if (replay)
            require_cuda(cudaGraphLaunch(replay, stream));
        else
            run(data, stream);
        require_cuda(cudaEventRecord(end, stream));
    }
    require_cuda(cudaStreamSynchronize(stream));
    double times[TIMED_RUNS];
    for (int i = 0; i < TIMED_RUNS; i++) {
        float elapsed = 0;
        require_cuda(
            cudaEventElapsedTime(&elapsed, ends[WARMING_RUNS + i - 1], ends[WARMING_RUNS + i]));
        times[i] = elapsed;
    }
    for (cudaEvent_t end : ends)
        require_cuda(cudaEventDestroy(end));
    if (replay)
        require_cuda(cudaGraphExecDestroy(replay));
    require_cuda(cudaStreamDestroy(stream));
    return summarise(times, TIMED_RUNS);
}

constexpr uint32_t WRITE_THREADS = 256, WRITES_PER_THREAD = 4;

static __global__ void write_only(float4 *quads, size_t count) {
#pragma unroll
    for (uint32_t i = 0; i < WRITES_PER_THREAD; i++) {
        const size_t index =
            (size_t{blockIdx.x} * WRITES_PER_THREAD + i) * WRITE_THREADS + threadIdx.x;
        const auto value = static_cast<float>(index);
        if (index < count)
            quads[index] = {value, value + 0.3f, value * 0.7f, -value};
    }
}

void write_on_gpu(void *data, void *stream) {
    const clustess_span &span = *static_cast<const clustess_span *>(data);
    const size_t count = span.bytes / sizeof(float4);
    const auto blocks = static_cast<uint32_t>(count / WRITES_PER_THREAD / WRITE_THREADS + 1);
    write_only<<<blocks, WRITE_THREADS, 0, static_cast<cudaStream_t>(stream)>>>(
        static_cast<float4 *>(span.data), count);
    require_cuda(cudaGetLastError());
}

void restore_kernels(clustess_context *context) {
    swap_kernel(context, &ct_cuda_state::count, clustess::count_kernel());
    swap_kernel(context, &ct_cuda_state::emit, clustess::emit_kernel());
    swap_kernel(context, &ct_cuda_state::records, clustess::records_kernel());
    swap_fill(context, FILL_PLAIN, clustess::fill_plain_kernel());
    swap_fill(context, FILL_CREASED, clustess::fill_creased_kernel());
    swap_fill(context, FILL_IRREGULAR, clustess::fill_irregular_kernel());
    swap_fill(context, FILL_COARSE, clustess::fill_coarse_kernel());
}
