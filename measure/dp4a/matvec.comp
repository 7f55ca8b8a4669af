// The quantised matrix-vector product. It is compiled once per way of taking the dot, with one of
// PACKED, UNPACKED and SCALAR defined. All three read the same bytes in the same order.
#version 450

const uint LANES = 32; // invocations that share a row
const uint ROWS = 4;   // DP4A_GROUP_ROWS

#ifndef SCALAR
// Older glslang lacks GL_EXT_integer_dot_product, so OpSDot (4450) is declared by number.
#extension GL_EXT_spirv_intrinsics : require
#endif

layout(local_size_x = LANES, local_size_y = ROWS) in;
layout(constant_id = 0) const uint SIZE = 4096;

layout(binding = 0) readonly buffer Weights { ivec4 weights[]; };
layout(binding = 1) readonly buffer Scales { float scales[]; };
layout(binding = 2) readonly buffer Vector { ivec4 vector[]; };
layout(binding = 3) writeonly buffer Result { float result[]; };

shared float partial[ROWS][LANES + 1];

ivec4 unpack(int word) {
    return ivec4(bitfieldExtract(word, 0, 8), bitfieldExtract(word, 8, 8), bitfieldExtract(word, 16, 8),
                 word >> 24);
}

#if defined(PACKED)
// Capabilities DotProduct and DotProductInput4x8BitPacked; format 0 is four bytes in a word.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6019, 6018], id = 4450)
int signed_dot(int a, int b, spirv_literal int format);

int dot4(int a, int b) {
    return signed_dot(a, b, 0);
}
#elif defined(UNPACKED)
// Capabilities DotProduct and DotProductInputAll.
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6019, 6016], id = 4450)
int signed_dot(ivec4 a, ivec4 b);

int dot4(int a, int b) {
    return signed_dot(unpack(a), unpack(b));
}
#else
int dot4(int a, int b) {
    ivec4 x = unpack(a), y = unpack(b);
    return x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
}
#endif

void main() {
    const uint pieces = SIZE / 16; // 16 bytes each, two to a scale
    uint lane = gl_LocalInvocationID.x, slot = gl_LocalInvocationID.y;
    uint row = gl_WorkGroupID.x * ROWS + slot;

    float sum = 0;
    for (uint turn = 0; turn < pieces / LANES; turn++) {
        uint column = turn * LANES + lane, piece = row * pieces + column;
        ivec4 w = weights[piece], x = vector[column];
        int dots = dot4(w.x, x.x) + dot4(w.y, x.y) + dot4(w.z, x.z) + dot4(w.w, x.w);
        sum += scales[piece / 2] * float(dots);
    }

    // Shared memory, because subgroup sizes differ from device to device.
    partial[slot][lane] = sum;
    barrier();
    if (slot == 0 && lane < ROWS) {
        float total = 0;
        for (uint i = 0; i < LANES; i++)
            total += partial[lane][i];
        result[row + lane] = total;
    }
}
