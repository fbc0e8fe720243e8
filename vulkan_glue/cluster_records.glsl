// Writes the records of the cluster builds: for all of a frame, or for what a kept one has changed.

const uint NO_BLAS = 0xffffffffu, SAME_BLAS = 0xfffffffeu;
const uint WORD_OF_CHANGED_TESSELLATIONS = 3u, WORD_OF_NEW_CLUSTERS = 4u, WORD_OF_CLUSTER_END = 9u;

// A vertex that is not finite is NaN in all its coordinates.
bool has_inactive_vertex(uint64_t vertices, uint count) {
    for (uint i = 0u; i < count; i++)
        if ((clustess_load(vertices, 3u * i) & 0x7f800000u) == 0x7f800000u)
            return true;
    return false;
}

uint topology_of(uint64_t cluster) {
    return clustess_load(cluster, 5u) & 0xffffu;
}

uint64_t align_up(uint64_t bytes, uint unit) {
    return (bytes + unit - 1u) / unit * unit;
}

uint clas_bytes_of(pass_block block, uint64_t cluster) {
    return uint(align_up(clustess_load(block.template_sizes, topology_of(cluster)), CLAS_UNIT));
}

uint64_t place_of_kept_clas(pass_block block, uint id) {
    const uint64_t cluster = clustess_element(block.clusters, id, 32u);
    return clas_bytes_of(block, cluster) <= block.spacing.small_clas_bytes
               ? clustess_element(block.clas_memory, id, block.spacing.small_clas_bytes)
               : align_up(clustess_element(block.large_clas_memory, clustess_load(cluster, 2u),
                                           block.spacing.large_clas_bytes_per_vertex),
                          CLAS_UNIT);
}

void write_instantiation(pass_block block, uint id, uint position) {
    const uint64_t cluster = clustess_element(block.clusters, id, 32u);
    addresses record = addresses(clustess_element(block.instantiations, position, 32u));
    const uint geometry = geometry_of(block, cluster),
               pattern = clustess_load(block.first_templates, geometry) + topology_of(cluster);
    record.at[0] = packUint2x32(uvec2(id, geometry));
    record.at[1] = addresses(block.template_records).at[4u * pattern + 1u];
    // A NaN makes an instantiation undefined, so such a cluster collapses to a point.
    const uint64_t vertices = vertices_of(block, cluster);
    const bool is_inactive = clustess_load(block.counts, WORD_OF_INACTIVE_TRIANGLES) != 0u &&
                             has_inactive_vertex(vertices, clustess_load(cluster, 5u) >> 16);
    record.at[2] = is_inactive ? block.counters + COUNTER_BYTES : vertices;
    record.at[3] = 12u;

    // The budget counted these same sizes, so a whole frame's fit end to end.
    const uint bytes = clas_bytes_of(block, cluster);
    words(block.clas_sizes).at[position] = bytes;
    addresses(block.clas_addresses).at[position] =
        block.is_kept != 0u
            ? place_of_kept_clas(block, id)
            : clustess_element(
                  block.clas_memory,
                  atomicAdd(words(block.counters).at[COUNT_OF_CLAS_UNITS], bytes / CLAS_UNIT),
                  CLAS_UNIT);
}

void write_blas_record(pass_block block, uint tessellation, bool is_same) {
    const uint64_t range = clustess_element(block.ranges, tessellation, 32u);
    const uint first = clustess_load(range, 0u), count = clustess_load(range, 1u);
    const uint position = count == 0u ? NO_BLAS
                          : is_same   ? SAME_BLAS
                                      : atomicAdd(words(block.counters).at[COUNT_OF_BLASES], 1u);
    words(block.blas_positions).at[tessellation] = position;
    if (position >= SAME_BLAS)
        return;
    addresses record = addresses(clustess_element(block.blas_records, position, 16u));
    record.at[0] = packUint2x32(uvec2(count, 8u));
    record.at[1] = clustess_element(block.references, first, 8u);
    if (block.is_kept != 0u)
        addresses(block.built_addresses).at[position] = align_up(
            clustess_element(block.blas_memory, tessellation, block.spacing.blas_bytes) +
                uint64_t(first) * block.spacing.blas_bytes_per_cluster,
            BLAS_UNIT);
}

// What lies between ranges is of no use, and may be anything.
void write_references(pass_block block) {
    const uint64_t last = clustess_element(block.ranges, block.tessellation_count - 1u, 32u);
    const uint end = clustess_load(block.changes, WORD_OF_CLUSTER_END);
    FOR_ITEMS(place, clustess_load(last, 0u) + clustess_load(last, 1u)) {
        const uint id = clustess_load(block.cluster_ids, place);
        if (id < end)
            addresses(block.references).at[place] = place_of_kept_clas(block, id);
    }
}

void write_records(pass_block block) {
    const bool is_kept = block.is_kept != 0u;
    // The lists are of no use after a frame that was not built.
    const bool continues =
        is_kept && addresses(block.changes).at[0] == addresses(block.built_frame).at[0] + (1ul << 32);
    if (is_kept && !continues) {
        FOR_ITEMS(id, clustess_load(block.changes, WORD_OF_CLUSTER_END)) {
            if (clustess_load(clustess_element(block.clusters, id, 32u), 5u) != 0u)
                write_instantiation(block, id,
                                    atomicAdd(words(block.counters).at[COUNT_OF_CLUSTERS], 1u));
        }
    } else {
        uint count = is_kept ? 0u : clustess_load(block.counts, 4u);
        for (uint list = 0u; is_kept && list < 3u; list++)
            count += clustess_load(block.changes, WORD_OF_NEW_CLUSTERS + list);
        if (gl_GlobalInvocationID.x == 0u)
            words(block.counters).at[COUNT_OF_CLUSTERS] = count;
        FOR_ITEMS(i, count)
            write_instantiation(block, clustess_cluster_at(block.changed_clusters, i), i);
    }
    FOR_ITEMS(i, block.tessellation_count)
        write_blas_record(block, i, continues && clustess_load(block.tessellation_changes, i) == 0u);
    if (is_kept && block.tessellation_count != 0u &&
        (!continues || clustess_load(block.changes, WORD_OF_CHANGED_TESSELLATIONS) != 0u))
        write_references(block);
}

void spread_addresses(pass_block block) {
    if (block.is_kept != 0u && gl_GlobalInvocationID.x == 0u)
        addresses(block.built_frame).at[0] = addresses(block.changes).at[0];
    FOR_ITEMS(i, block.tessellation_count) {
        const uint position = words(block.blas_positions).at[i];
        if (position != SAME_BLAS)
            addresses(block.blas_addresses).at[i] =
                position == NO_BLAS ? 0u : addresses(block.built_addresses).at[position];
    }
}
