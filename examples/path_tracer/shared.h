/* What the shaders and the host share. It compiles as C and as GLSL. */
#ifndef PATH_TRACER_SHARED_H
#define PATH_TRACER_SHARED_H

CLUSTESS_TYPEDEF(frame_constants)
struct frame_constants {
    uint64_t top_level, pixels, depths;
    uint64_t clusters, cluster_ids, tiles, ranges, vertices, previous_vertices;
    float eye[3], corner[3], across[3], down[3]; /* a ray's direction, by pixel position */
    float world_to_clip[16], previous_world_to_clip[16];
    uint32_t samples, seed;
};

CLUSTESS_TYPEDEF(traced_pixel)
struct traced_pixel {
    float colour[3];
    float depth;     /* reversed: 0 for the sky */
    float normal[3]; /* in world space */
    float albedo[3];
    float motion[2]; /* in pixels, from the last frame to this one */
    float face;      /* of the cage, or -1 for the sky */
};

#endif
