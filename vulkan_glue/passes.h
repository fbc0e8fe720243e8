/* What passes.comp and the host share. It compiles as C and as GLSL. */
#ifndef CLUSTESS_VK_PASSES_H
#define CLUSTESS_VK_PASSES_H

#define PASS_THREADS 128u
#define PASS_WRITE_RECORDS 0u
#define PASS_SPREAD_ADDRESSES 1u
#define PASS_LINK_INSTANCES 2u

/* The words at pass_block.counters. A cluster's worth of zero vertices follows them. */
#define COUNT_OF_CLUSTERS 0u
#define COUNT_OF_BLASES 1u
#define COUNT_OF_CLAS_UNITS 2u
#define COUNTER_BYTES 16u

/* The largest alignment that a CLAS may need. */
#define CLAS_UNIT 128u

CLUSTESS_TYPEDEF(pass_block)
struct pass_block {
    uint64_t vertices, clusters, ranges, counts;         /* the frame's output */
    uint64_t template_records, template_sizes;           /* by topology */
    uint64_t instantiations, clas_addresses, clas_sizes; /* by cluster */
    uint64_t blas_records, built_addresses;              /* with the empty tessellations left out */
    uint64_t blas_positions, blas_addresses;             /* by tessellation */
    uint64_t counters, clas_memory;
    uint64_t tessellation_count;
};

CLUSTESS_TYPEDEF(pass_call)
struct pass_call {
    uint64_t block, instances, tessellations;
    uint32_t pass, count; /* at most this many items */
};

#endif
