/* The limit surface according to OpenSubdiv, in double precision. Shares no code with the library.
 */
#ifndef CLUSTESS_TESTS_ORACLE_H
#define CLUSTESS_TESTS_ORACLE_H

#include <clustess/clustess.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct oracle oracle;

typedef struct face_position {
    uint32_t face, subface;
    double u, v; /* across the quad, or across the sub-quad of any other face */
} face_position;

/* Sides that join the same two vertices have the same edge, which is below the number of sides. */
typedef struct face_side {
    uint32_t from, to, edge;
} face_side;

/* The surface is that of the cage's rest points. All is copied. */
oracle *create_oracle(const clustess_cage *cage);
void destroy_oracle(oracle *reference);
bool face_has_surface(const oracle *reference, uint32_t face);
/* Those of all faces are one array. */
const face_side *sides_of_face(const oracle *reference, uint32_t face);
/* Fastest when successive calls name the same face. */
void evaluate_limit(oracle *reference, face_position at, double position[3]);
/* The third coordinate is 0. */
void evaluate_uv_limit(oracle *reference, uint32_t set, face_position at, double uv[3]);

#ifdef __cplusplus
}
#endif

#endif
