#version 460
// Writes the records of the cluster builds, and hands BLAS addresses to the renderer's instances.
#extension GL_GOOGLE_include_directive : require
#include "clustess/decode.glsl"
#include "passes.h"

layout(local_size_x = PASS_THREADS) in;

layout(buffer_reference, std430) readonly buffer block_at { pass_block value; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer addresses { uint64_t at[]; };
layout(push_constant) uniform constants { pass_call call; };

const uint NO_BLAS = 0xffffffffu, WORD_OF_INACTIVE_TRIANGLES = 23u;

// A vertex that is not finite is NaN in all its coordinates.
bool has_inactive_vertex(uint64_t vertices, uint count) {
    for (uint i = 0u; i < count; i++)
        if ((clustess_load(vertices, 3u * i) & 0x7f800000u) == 0x7f800000u)
            return true;
    return false;
}

void write_instantiation(pass_block block, uint index) {
    const uint64_t cluster = clustess_element(block.clusters, index, 32u);
    const uint topology = clustess_load(cluster, 5u) & 0xffffu;
    // The first word is the cluster id, and the second a geometry index of 0.
    addresses record = addresses(clustess_element(block.instantiations, index, 32u));
    record.at[0] = index;
    record.at[1] = addresses(block.template_records).at[4u * topology + 1u];
    // A NaN makes an instantiation undefined, so such a cluster collapses to a point.
    const uint64_t vertices = clustess_element(block.vertices, clustess_load(cluster, 2u), 12u);
    const bool is_inactive = clustess_load(block.counts, WORD_OF_INACTIVE_TRIANGLES) != 0u &&
                             has_inactive_vertex(vertices, clustess_load(cluster, 5u) >> 16);
    record.at[2] = is_inactive ? block.counters + COUNTER_BYTES : vertices;
    record.at[3] = 12u;

    // The budget counted these same sizes, so they fit.
    const uint units = (clustess_load(block.template_sizes, topology) + CLAS_UNIT - 1u) / CLAS_UNIT;
    const uint first_unit = atomicAdd(words(block.counters).at[COUNT_OF_CLAS_UNITS], units);
    addresses(block.clas_addresses).at[index] =
        clustess_element(block.clas_memory, first_unit, CLAS_UNIT);
    words(block.clas_sizes).at[index] = units * CLAS_UNIT;
}

void write_blas_record(pass_block block, uint tessellation) {
    const uint64_t range = clustess_element(block.ranges, tessellation, 32u);
    const uint count = clustess_load(range, 1u);
    const uint position =
        count == 0u ? NO_BLAS : atomicAdd(words(block.counters).at[COUNT_OF_BLASES], 1u);
    words(block.blas_positions).at[tessellation] = position;
    if (count == 0u)
        return;
    addresses record = addresses(clustess_element(block.blas_records, position, 16u));
    record.at[0] = packUint2x32(uvec2(count, 8u));
    record.at[1] = clustess_element(block.clas_addresses, clustess_load(range, 0u), 8u);
}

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
    const uint first = gl_GlobalInvocationID.x, stride = gl_NumWorkGroups.x * PASS_THREADS;
    if (call.pass == PASS_WRITE_RECORDS) {
        const uint cluster_count = clustess_load(block.counts, 4u);
        if (first == 0u)
            words(block.counters).at[COUNT_OF_CLUSTERS] = cluster_count;
        for (uint i = first; i < cluster_count; i += stride)
            write_instantiation(block, i);
        for (uint i = first; i < block.tessellation_count; i += stride)
            write_blas_record(block, i);
    } else if (call.pass == PASS_SPREAD_ADDRESSES) {
        for (uint i = first; i < call.count; i += stride) {
            const uint position = words(block.blas_positions).at[i];
            addresses(block.blas_addresses).at[i] =
                position == NO_BLAS ? 0u : addresses(block.built_addresses).at[position];
        }
    } else {
        for (uint i = first; i < call.count; i += stride)
            link_instance(block, i);
    }
}
