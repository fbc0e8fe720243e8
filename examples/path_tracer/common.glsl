#extension GL_EXT_ray_tracing : require
#extension GL_EXT_scalar_block_layout : require
#include "clustess/decode.glsl"
#include "shared.h"

layout(buffer_reference, scalar) readonly buffer constants_at { frame_constants value; };
layout(push_constant) uniform pushed { constants_at constants; };
#define frame constants.value

struct surface {
    vec3 position, previous_position, normal, albedo;
    float face;
};
