// Integer arithmetic of every width. Each work-item reads its inputs and writes a row of results.

kernel void divide_u32(global const uint *a, global const uint *b, global uint2 *out) {
    size_t i = get_global_id(0);
    uint divisor = max(b[i] >> (i & 31), 1u);
    out[i] = (uint2)(a[i] / divisor, a[i] % divisor);
}

kernel void divide_i32(global const int *a, global const int *b, global int2 *out) {
    size_t i = get_global_id(0);
    int divisor = b[i] >> (i & 31);
    if (divisor == 0 || divisor == -1) divisor = -7;
    out[i] = (int2)(a[i] / divisor, a[i] % divisor);
}

kernel void divide_u64(global const ulong *a, global const ulong *b, global ulong *out) {
    size_t i = get_global_id(0);
    out[i] = a[i] / max(b[i] >> (i & 63), 1ul);
}

kernel void remainder_i64(global const long *a, global const long *b, global long *out) {
    size_t i = get_global_id(0);
    long divisor = b[i] >> (i & 63);
    out[i] = a[i] % (divisor == 0 || divisor == -1 ? 11 : divisor);
}

kernel void divide_narrow(global const short *a, global const uchar *b, global short2 *out) {
    size_t i = get_global_id(0);
    uchar divisor = b[i] | 1;
    out[i] = (short2)((short)(a[i] / divisor), (short)((uchar)a[i] % divisor));
}

kernel void divide_by_constants(global const uint *a, global const long *b, global uint4 *out) {
    size_t i = get_global_id(0);
    out[i] = (uint4)(a[i] / 7, (uint)((int)a[i] % 1000), (uint)((int)a[i] / 16), (uint)(b[i] / 10));
}

kernel void multiply(global const uint *a, global const uint *b, global uint4 *out) {
    size_t i = get_global_id(0);
    uint x = a[i], y = b[i];
    int x16 = (int)x >> 17, y16 = (int)y >> 17;
    out[i] = (uint4)(x * y + mul_hi(x, y), (uint)mul_hi((int)x, (int)y),
                     mad24(x >> 20, y >> 12, y), (uint)mul24(x16, y16));
}

kernel void arithmetic_64(global const ulong *a, global const ulong *b, global ulong4 *out) {
    size_t i = get_global_id(0);
    ulong x = a[i], y = b[i];
    out[i] = (ulong4)(x * y - y, mul_hi(x, y), (ulong)((long)(int)x * (int)y) + x,
                      min(x, y) ^ (ulong)max((long)x, (long)y));
}

kernel void shift(global const ulong *a, global const uint *b, global ulong4 *out) {
    size_t i = get_global_id(0);
    ulong x = a[i];
    uint by = b[i], low = x;
    out[i] = (ulong4)((x << by) ^ (x >> (by >> 8)), (ulong)((long)x >> by), rotate(x, (ulong)by),
                      upsample(rotate(low, by), (low << by) + (uint)((int)low >> (by >> 8))));
}

kernel void count_bits(global const ulong *a, global uint4 *out) {
    size_t i = get_global_id(0);
    ulong x = a[i] >> (i & 63);
    uint low = x;
    out[i] = (uint4)(clz(low), (uint)clz(x), (uint)popcount(x), clz(low & -low));
}

kernel void bit_fields(global const uint *a, global const uint *b, global uint4 *out) {
    size_t i = get_global_id(0);
    uint x = a[i], y = b[i];
    uint swapped = x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
    out[i] = (uint4)(x >> 5 & 0x7ff, (uint)((int)(x << 7) >> 20), bitselect(x, y, swapped),
                     (x >> (y & 15)) & ((1u << (y >> 4 & 15)) - 1));
}

kernel void saturate(global const int *a, global const int *b, global int4 *out) {
    size_t i = get_global_id(0);
    int x = a[i], y = b[i];
    // ROCm 5.2's abs_diff subtracts signed numbers, so clang assumes that the difference fits.
    int distance = abs_diff(x >> 1, y >> 1);
    out[i] = (int4)(add_sat(x, y), (int)sub_sat((uint)x, (uint)y), hadd(x, y) ^ distance,
                    clamp(x >> 20, -100, 1000) ^ max(max(x, y), 5));
}

kernel void bytes(global const uchar4 *a, global const char4 *b, global uchar8 *out) {
    size_t i = get_global_id(0);
    uchar4 x = a[i], y = as_uchar4(b[i]);
    out[i] = (uchar8)(add_sat(x, y).wzyx, x * y + as_uchar4(min(b[i], as_char4(x)) >> (char)2));
}

kernel void shorts(global const ushort2 *a, global const short2 *b, global ushort8 *out) {
    size_t i = get_global_id(0);
    ushort2 x = a[i], y = as_ushort2(b[i]);
    out[i] = (ushort8)(x * y + x.yx, (x << y) - (x >> y.yx), as_ushort2(max(b[i], as_short2(x))),
                       as_ushort2(sub_sat(b[i], as_short2(x))));
}

kernel void dot_products(global const char4 *a, global const char4 *b, global int2 *out) {
    size_t i = get_global_id(0);
    int4 bytes = convert_int4(a[i]) * convert_int4(b[i]);
    uint2 halves = convert_uint2(as_ushort2(a[i])) * convert_uint2(as_ushort2(b[i]));
    out[i] = (int2)(bytes.x + bytes.y + bytes.z + bytes.w, (int)(halves.x + halves.y));
}

kernel void vector_select(global const int4 *a, global const int4 *b, global int4 *out) {
    size_t i = get_global_id(0);
    int4 x = a[i], y = b[i];
    int4 mixed = select(x, y.yzwx, x > y) ^ shuffle(x, as_uint4(y));
    out[i] = any(x < -0x70000000) ? mixed : ~mixed;
}

// Everything is the same for all work-items, so that the scalar unit computes it.
kernel void uniform_arithmetic(uint x, int y, ulong wide, global uint8 *out) {
    x += get_group_id(0) * 0x9e3779b9;
    wide ^= (ulong)x << 13;
    uint8 row = (uint8)(x / (uint)y, mul_hi(x, (uint)y), clz(x) + (uint)popcount(wide),
                        (uint)(wide * wide >> 29), (uint)((long)wide >> (x & 63)),
                        abs(y) + min(x, 99u), (x >> 3 & 0x3f) | (~x & (uint)y),
                        wide > 0x1234567800000000 ? (uint)(char)x : (uint)(short)x);
    if (get_local_id(0) == 0) out[get_group_id(0)] = row;
}

kernel void sha256_rounds(global const uint4 *message, global uint4 *out) {
    size_t i = get_global_id(0);
    uint4 m = message[i];
    uint a = m.x, b = m.y, c = m.z, d = m.w, e = ~a, f = ~b, g = ~c, h = ~d;
#pragma unroll 2
    for (uint round = 0; round < 16; round++) {
        uint t1 = h + (rotate(e, 26u) ^ rotate(e, 21u) ^ rotate(e, 7u)) + bitselect(g, f, e) + round;
        uint t2 = (rotate(a, 30u) ^ rotate(a, 19u) ^ rotate(a, 10u)) + bitselect(a, b, a ^ c);
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    out[i] = (uint4)(a ^ e, b ^ f, c ^ g, d ^ h);
}

kernel void add_256_bits(global const uint *a, global const uint *b, global uint *out) {
    size_t first = get_global_id(0) * 8;
    uint carry = 0;
    for (size_t limb = first; limb < first + 8; limb++) {
        ulong sum = (ulong)a[limb] + b[limb] + carry;
        out[limb] = sum;
        carry = sum >> 32;
    }
}

kernel void mixed_arguments(uchar tag, float4 scale, global float *out, local int *shared) {
    size_t item = get_local_id(0);
    shared[item] = item * tag;
    barrier(CLK_LOCAL_MEM_FENCE);
    float mirrored = shared[get_local_size(0) - 1 - item];
    out[get_global_id(0)] = fma(mirrored, scale.x, scale.y) * fmax(scale.z, scale.w);
}

typedef struct {
    int offset;
    short step;
    uchar shift, mask;
} Recipe;

kernel void small_arguments(char a, ushort b, char c, long d, short2 e, Recipe recipe, uint3 f,
                            global long *out) {
    size_t i = get_global_id(0);
    long part = (recipe.offset + (long)i * recipe.step) >> recipe.shift & recipe.mask;
    out[i] = a * b + c + d + e.x * e.y + part + (f.x ^ f.y ^ f.z);
}

kernel void work_item_ids(global uint4 *out) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    size_t i = (z * get_global_size(1) + y) * get_global_size(0) + x;
    out[i] = (uint4)(get_local_id(0) | get_local_id(1) << 8 | get_local_id(2) << 16,
                     get_group_id(0) | get_group_id(1) << 8 | get_group_id(2) << 16,
                     get_num_groups(0) | get_num_groups(1) << 8 | get_num_groups(2) << 16,
                     get_local_size(1) | get_local_size(2) << 8 | get_work_dim() << 16);
}
