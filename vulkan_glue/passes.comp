#version 460
// The glue's passes. That which hands BLAS addresses to the renderer's instances is here.
#extension GL_GOOGLE_include_directive : require
#include "clustess/decode.glsl"
#include "passes.h"

layout(local_size_x = PASS_THREADS) in;

layout(buffer_reference, std430) readonly buffer block_at { pass_block value; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer addresses { uint64_t at[]; };
layout(push_constant) uniform constants { pass_call call; };

const uint WORD_OF_INACTIVE_TRIANGLES = 23u;

#define FOR_ITEMS(name, count)                                                                     \
    for (uint name = gl_GlobalInvocationID.x; name < (count);                                      \
         name += gl_NumWorkGroups.x * PASS_THREADS)

uint64_t vertices_of(pass_block block, uint64_t cluster) {
    return clustess_element(block.vertices, clustess_load(cluster, 2u), 12u);
}

uint geometry_of(pass_block block, uint64_t cluster) {
    return min(clustess_load(cluster, 1u), block.material_count - 1u);
}

#include "cluster_records.glsl"
#include "khr_details.glsl"

void link_instance(pass_block block, uint index) {
    const uint64_t instance = clustess_element(call.instances, index, 64u);
    const uint tessellation = call.tessellations != 0u ? clustess_load(call.tessellations, index)
                                                       : clustess_load(instance, 12u) & 0xffffffu;
    addresses(instance).at[7] = tessellation < block.tessellation_count
                                    ? addresses(block.blas_addresses).at[tessellation]
                                    : 0u;
}

void main() {
    const pass_block block = block_at(call.block).value;
    if (call.pass == PASS_WRITE_RECORDS)
        write_records(block);
    else if (call.pass == PASS_SPREAD_ADDRESSES)
        spread_addresses(block);
    else if (call.pass == PASS_WRITE_DETAILS)
        write_details(block);
    else
        FOR_ITEMS(i, call.count) link_instance(block, i);
}
