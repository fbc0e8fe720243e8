// Writes the public records and, on request, plain indices.
#include "kernel/finish/indices.h"
#include "kernel/layout/write_records.h"
#include "scatter.cuh"

namespace clustess {

static __global__ void write_records(const __grid_constant__ records_pass pass) {
    follow_earlier_kernels();
    if (thread_in_grid() == 0)
        write_counts(&pass);
    // About a lane for each tile, so that neighbouring lanes write neighbouring records.
    const auto tiles = static_cast<uint32_t>(pass.jobs.used->tiles);
    const uint32_t lanes = 1u << bit_width(tiles / max_u32(count_all_jobs(pass.jobs), 1) / 2);
    for_each_job(pass.jobs, lanes, [&](const job_record &job) {
        write_job_records(&pass, &job, {threadIdx.x % lanes, lanes});
    });
}

static __global__ void __launch_bounds__(256, IS_DATA_CENTRE_GPU ? 8 : 4)
    write_indices(const __grid_constant__ indices_pass pass) {
    follow_earlier_kernels();
    const uint32_t count = clusters_to_visit(&pass);
    for (uint32_t number = thread_in_grid() / WARP; number < count;
         number += threads_in_grid() / WARP) {
        const clustess_cluster cluster = pass.clusters[number];
        const uint32_t triangles = triangles_to_write(&pass, &cluster);
        for (uint32_t first = 0; first < triangles; first += WARP)
            Scatter::in_a_row(cluster.first_triangle + first, triangles - first)
                .store(pass.triangles, triangle_of_cluster(&cluster, first + lane_in_warp()));
    }
}

ct_kernel records_kernel() {
    return kernel_of(write_records, 256, 3);
}

ct_kernel indices_kernel() {
    return kernel_of(write_indices, 256);
}

} // namespace clustess
