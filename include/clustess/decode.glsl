// decode.h and attributes.h for Vulkan shaders, which need the bufferDeviceAddress and shaderInt64 features.
// Include it first, after: #extension GL_GOOGLE_include_directive : require
#ifndef CLUSTESS_GLSL
#define CLUSTESS_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#define CLUSTESS_INLINE
#define CLUSTESS_UNROLL [[unroll]]
#define CLUSTESS_TYPEDEF(name)
#define CLUSTESS_FLOAT float
#define CLUSTESS_UINT uint
#define CLUSTESS_FMA fma
// GLSL's root may be inexact, and grid.h takes the whole part of that of a whole number.
#define CLUSTESS_SQRT(value) sqrt((value) + 0.5)
#define CLUSTESS_ROOT sqrt
#define clustess_float_of_bits uintBitsToFloat

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer clustess_word {
    uint value;
};

uint clustess_load(uint64_t address, uint64_t index) {
    return clustess_word(address + 4u * index).value;
}

#include "attributes.h"

vec3 clustess_vec3(float values[3]) {
    return vec3(values[0], values[1], values[2]);
}

#endif
