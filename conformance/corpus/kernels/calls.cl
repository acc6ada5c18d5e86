// Functions that stay functions, and data that lies in the code object.
#pragma OPENCL FP_CONTRACT OFF
#define CALLED __attribute__((noinline))

constant uint PRIMES[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
constant char DIGITS[] = "0123456789abcdef";
constant double SERIES[6] = {1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1};

kernel void constant_table(global const uint *in, global uint *out) {
    uint x = in[get_global_id(0)];
    out[get_global_id(0)] = PRIMES[x & 15] * PRIMES[x >> 28] + PRIMES[get_group_id(0)];
}

kernel void constant_text(global const uchar *in, global char2 *out) {
    uchar x = in[get_global_id(0)];
    out[get_global_id(0)] = (char2)(DIGITS[x >> 4], DIGITS[x & 15]);
}

kernel void constant_series(global const double *in, uint terms, global double *out) {
    double sum = 0;
    for (uint term = 0; term < terms; term++) sum = fma(sum, in[get_global_id(0)], SERIES[term]);
    out[get_global_id(0)] = sum;
}

CALLED uint scramble(uint x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    return x ^ x >> 15;
}

CALLED static uint scramble_twice(uint x, uint y) {
    return scramble(x) - scramble(y + PRIMES[x & 15]);
}

kernel void leaf_call(global uint *values) {
    values[get_global_id(0)] = scramble(values[get_global_id(0)]);
}

kernel void nested_calls(global uint *values) {
    uint x = values[get_global_id(0)];
    values[get_global_id(0)] = scramble_twice(x, get_global_id(0)) ^ x;
}

kernel void divergent_calls(global uint *values) {
    uint x = values[get_global_id(0)];
    for (uint left = x & 3; left; left--) x = x & 16 ? scramble(x) : scramble_twice(x, left);
    values[get_global_id(0)] = x;
}

CALLED static void running_sums(uint *values, uint count) {
    for (uint k = 1; k < count; k++) values[k] += values[k - 1];
}

kernel void pointer_to_private(global const uint *in, global uint *out) {
    uint x = in[get_global_id(0)], values[6];
    for (uint k = 0; k < 6; k++) values[k] = x >> k;
    running_sums(values, x % 7);
    out[get_global_id(0)] = values[(x >> 8) % 6];
}

// More arguments than registers carry them, so that some go on the stack.
CALLED uint16 blend(uint16 a, uint16 b, uint4 c) {
    return a * b + c.x - c.w;
}

kernel void stack_arguments(global uint16 *values) {
    uint16 x = values[get_global_id(0)];
    values[get_global_id(0)] = blend(x, ~x, x.s3210);
}

CALLED static uint neighbour(local uint *shared, uint own) {
    shared[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[get_local_id(0) ^ 65];
}

kernel void barrier_in_call(global uint *values) {
    local uint shared[128];
    values[get_global_id(0)] += neighbour(shared, values[get_global_id(0)]);
}
