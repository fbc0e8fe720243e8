/* What the shaders and the host share. It compiles as C and as GLSL. */
#ifndef CLUSTESS_VK_PASSES_H
#define CLUSTESS_VK_PASSES_H

#define PASS_THREADS 128u
#define PASS_WRITE_RECORDS 0u
#define PASS_SPREAD_ADDRESSES 1u
#define PASS_LINK_INSTANCES 2u
#define PASS_WRITE_DETAILS 3u

/* The words at pass_block.counters. A cluster's worth of zero vertices follows them. */
#define COUNT_OF_CLUSTERS 0u
#define COUNT_OF_BLASES 1u
#define COUNT_OF_CLAS_UNITS 2u
#define COUNTER_BYTES 16u

/* The largest alignments that a CLAS and a BLAS may need. */
#define CLAS_UNIT 128u
#define BLAS_UNIT 256u

/* What the KHR path reads back for kept frames and for materials: this, and then a blas_details for
 * each tessellation. Each of those is followed by a word for each material: its first triangle. */
CLUSTESS_TYPEDEF(frame_details)
struct frame_details {
    uint64_t name; /* the first two words of clustess_changes */
    uint32_t inactive_triangles, reserved;
};

#define PROBES 16u

CLUSTESS_TYPEDEF(blas_details)
struct blas_details {
    uint32_t changes, geometry_count;
    float probes[3u * PROBES]; /* vectors between vertices, which show how the mesh is deformed */
};

/* The kept structures lie where the library's pools say, so they need no allocator. A small CLAS
 * goes by its id, a large one by its first vertex, and a BLAS by the start of its range. */
CLUSTESS_TYPEDEF(kept_spacing)
struct kept_spacing {
    uint32_t small_clas_bytes, large_clas_bytes_per_vertex;
    uint32_t blas_bytes, blas_bytes_per_cluster;
};

CLUSTESS_TYPEDEF(pass_block)
struct pass_block {
    uint64_t vertices, clusters, ranges, counts;                           /* the frame's output */
    uint64_t changes, tessellation_changes, cluster_ids, changed_clusters; /* if it is kept */
    uint64_t details;
    uint64_t template_records, template_sizes;           /* by topology; the first in each set */
    uint64_t first_templates;                            /* of each material's set */
    uint64_t instantiations, clas_addresses, clas_sizes; /* of the clusters that are built */
    uint64_t references;                                 /* as cluster_ids */
    uint64_t blas_records, built_addresses;              /* of the BLASes that are built */
    uint64_t blas_positions, blas_addresses;             /* by tessellation */
    uint64_t counters, built_frame, clas_memory, large_clas_memory, blas_memory;
    kept_spacing spacing;
    uint32_t tessellation_count, material_count, is_kept, reserved;
};

CLUSTESS_TYPEDEF(pass_call)
struct pass_call {
    uint64_t block, instances, tessellations;
    uint32_t pass, count; /* at most this many items */
};

#endif
