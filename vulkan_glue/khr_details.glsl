// Writes what the host needs beyond the ranges, to choose how to build each KHR BLAS.

const uint FRAME_DETAILS_BYTES = 16u, BLAS_DETAILS_WORDS = 2u + 3u * PROBES;

uint64_t cluster_in_place(pass_block block, uint place) {
    return clustess_element(block.clusters, clustess_cluster_at(block.cluster_ids, place), 32u);
}

// Probes take turns to reach across one cluster, and from one to another far along the range.
void write_probe(pass_block block, uint64_t range, uint probe, words details) {
    const uint first = clustess_load(range, 0u);
    const uint64_t count = clustess_load(range, 1u);
    const uint64_t from = cluster_in_place(block, first + uint(count * probe / PROBES)),
                   to = cluster_in_place(block, first + uint(count * (probe + probe % 2u * 3u) / PROBES % count));
    const uint last_vertex = (clustess_load(to, 5u) >> 16) - 1u;
    for (uint axis = 0u; axis < 3u; axis++)
        details.at[2u + 3u * probe + axis] = floatBitsToUint(
            uintBitsToFloat(clustess_load(vertices_of(block, to), 3u * last_vertex + axis)) -
            uintBitsToFloat(clustess_load(vertices_of(block, from), axis)));
}

void write_geometries(pass_block block, uint64_t range, words details) {
    uint place = clustess_load(range, 0u);
    const uint count =
        geometry_of(block, cluster_in_place(block, place + clustess_load(range, 1u) - 1u)) + 1u;
    details.at[1] = count;
    for (uint material = 0u; material < count; material++) {
        if (clustess_load(cluster_in_place(block, place), 1u) < material)
            place = clustess_search_range(block.clusters, block.cluster_ids, range, 1u, material);
        details.at[BLAS_DETAILS_WORDS + material] = clustess_load(cluster_in_place(block, place), 3u);
    }
}

// A tessellation has an item for each probe, and one for the rest.
void write_details(pass_block block) {
    const bool is_kept = block.is_kept != 0u;
    if (is_kept && gl_GlobalInvocationID.x == 0u) {
        addresses(block.details).at[0] = addresses(block.changes).at[0];
        words(block.details).at[2] = clustess_load(block.counts, WORD_OF_INACTIVE_TRIANGLES);
    }
    FOR_ITEMS(item, call.count) {
        const uint tessellation = item / (PROBES + 1u), probe = item % (PROBES + 1u);
        const uint64_t range = clustess_element(block.ranges, tessellation, 32u);
        words details = words(clustess_element(block.details + FRAME_DETAILS_BYTES, tessellation,
                                               4u * (BLAS_DETAILS_WORDS + block.material_count)));
        if (clustess_load(range, 1u) == 0u)
            continue;
        if (probe == PROBES) {
            details.at[0] = is_kept ? clustess_load(block.tessellation_changes, tessellation) : 0u;
            write_geometries(block, range, details);
        } else if (is_kept) {
            write_probe(block, range, probe, details);
        }
    }
}
