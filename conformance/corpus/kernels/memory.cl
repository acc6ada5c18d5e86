// Private, local and global memory; barriers and atomics. No result depends on the order of waves.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void gather_scatter(global const uint *index, global const short *in, global int *out) {
    uint i = get_global_id(0), last = get_global_size(0) - 1;
    out[i * 77 & last] = in[index[i] & last];
}

kernel void unaligned_vectors(global const uchar *bytes, global const uint *words, global uint *out) {
    size_t i = get_global_id(0);
    uint3 narrow = convert_uint3(vload3(i, bytes + 1));
    vstore3(narrow + vload3(0, words + i), i, out);
}

kernel void wide_vectors(global const uint16 *in, global uint16 *out) {
    size_t i = get_global_id(0);
    out[i] = in[i].sfedcba9876543210 + in[get_group_id(0)];
}

typedef struct {
    char tag, flags;
    ushort weight;
    int count;
    long total;
} Record;

kernel void records(global Record *records) {
    Record record = records[get_global_id(0)];
    record.total = (record.total >> 2) + record.weight * record.tag;
    record.flags ^= record.count;
    records[get_global_id(0)] = record;
}

kernel void constant_argument(constant int *taps, global const char *in, global int *out) {
    size_t i = get_global_id(0);
    int sum = 0;
    for (int tap = 0; tap < 8; tap++) sum += (taps[tap] >> 12) * in[i + tap];
    out[i] = sum ^ taps[i & 7];
}

// Small enough to live in registers, which are then indexed.
kernel void private_in_registers(global const uint *in, uint chosen, global uint *out) {
    size_t i = get_global_id(0);
    uint slots[12];
    for (uint k = 0; k < 12; k++) slots[k] = in[i] * (k + 1);
    slots[in[i] % 12] = i;
    slots[chosen] += 5;
    out[i] = slots[(in[i] >> 8) % 12] + slots[chosen ^ 1];
}

kernel void private_in_scratch(global const uint *in, global uint *out) {
    uint state = in[get_global_id(0)], table[80], sum = 0;
#pragma nounroll
    for (uint k = 0; k < 80; k++) table[k] = state = state * 1664525 + 1013904223;
    for (uint k = 0; k < 4; k++) sum += table[(state >> 8 * k) % 80];
    out[get_global_id(0)] = sum;
}

kernel void private_narrow(global const uint *in, global int *out) {
    uint x = in[get_global_id(0)];
    char bytes[40];
    short halves[40];
#pragma nounroll
    for (uint k = 0; k < 40; k++) bytes[k] = x >> k % 24, halves[k] = x * k;
    out[get_global_id(0)] = bytes[x % 40] * halves[(x >> 8) % 40] + (uchar)bytes[(x >> 16) % 40];
}

kernel void insertion_sort(global int *rows) {
    global int *row = rows + get_global_id(0) * 8;
    int sorted[8];
#pragma nounroll
    for (int next = 0; next < 8; next++) {
        int at = next;
        for (; at > 0 && sorted[at - 1] > row[next]; at--) sorted[at] = sorted[at - 1];
        sorted[at] = row[next];
    }
    for (int k = 0; k < 8; k++) row[k] = sorted[k];
}

kernel void reduce(global const float *in, local float *partial, global float *out) {
    uint item = get_local_id(0);
    partial[item] = in[get_global_id(0)];
    for (uint span = get_local_size(0) / 2; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < span) partial[item] += partial[item + span];
    }
    if (item == 0) out[get_group_id(0)] = partial[0];
}

kernel void prefix_sum(global ulong *values) {
    local ulong sums[2][128];
    uint item = get_local_id(0), side = 0;
    sums[0][item] = values[get_global_id(0)];
    for (uint span = 1; span < 128; span *= 2, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[side ^ 1][item] = sums[side][item] + (item >= span ? sums[side][item - span] : 0);
    }
    values[get_global_id(0)] = sums[side][item];
}

kernel void transpose(global const uint *in, global uint *out) {
    local uint tile[16][17];
    uint x = get_local_id(0), y = get_local_id(1), side = get_global_size(0);
    tile[y][x] = in[get_global_id(1) * side + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 16 + y) * side + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void bitonic_sort(global uint *values) {
    local uint keys[128];
    uint item = get_local_id(0);
    keys[item] = values[get_global_id(0)];
#pragma nounroll
    for (uint size = 2; size <= 128; size *= 2) {
        for (uint span = size / 2; span > 0; span /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint own = keys[item], other = keys[item ^ span];
            barrier(CLK_LOCAL_MEM_FENCE);
            keys[item] = !(item & span) == !(item & size) ? min(own, other) : max(own, other);
        }
    }
    values[get_global_id(0)] = keys[item];
}

kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void tiled_gemm(global const float *a, global const float *b, uint n, global float *c) {
    local float tile_a[8][8], tile_b[8][8];
    uint x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (uint first = 0; first < n; first += 8) {
        tile_a[y][x] = a[row * n + first + x];
        tile_b[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 8; k++) sum = fma(tile_a[y][k], tile_b[k][x], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

// Static and dynamic local memory side by side, in elements of every size.
kernel void local_widths(global const uint4 *in, local char *bytes, local uint4 *vectors,
                         global uint4 *out) {
    local ushort halves[128];
    uint item = get_local_id(0);
    uint4 own = in[get_global_id(0)];
    bytes[item] = own.x, halves[item] = own.y >> 16, vectors[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = vectors[127 - item] + (uint)(bytes[own.z & 127] * halves[own.w & 127]);
}

kernel void exchange_through_global(global uint *mailbox, global uint *out) {
    size_t i = get_global_id(0);
    mailbox[i] = i * i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = mailbox[i ^ 127];
}

kernel void global_atomics(global const int *in, global int *cells) {
    int x = in[get_global_id(0)];
    global uint *words = (global uint *)cells;
    atomic_add(words, x), atomic_sub(words + 1, x), atomic_inc(words + 2), atomic_dec(words + 3);
    atomic_min(cells + 4, x), atomic_max(cells + 5, x >> 1);
    atomic_min(words + 6, x | 64), atomic_max(words + 7, (uint)x >> 1);
    atomic_and(words + 8, x | 0xffff00), atomic_or(words + 9, x & 0xff00), atomic_xor(words + 10, x);
}

kernel void global_atomics_64(global const ulong *in, global ulong *cells) {
    ulong x = in[get_global_id(0)];
    atom_add(cells, x), atom_xor(cells + 1, x), atom_max(cells + 2, x >> 1);
    atom_min((global long *)cells + 3, (long)x);
}

// Each work-item has its own cell, so that the returned values are fixed.
kernel void returning_atomics(global uint *cells, global uint4 *out) {
    uint i = get_global_id(0), first = atomic_add(cells + i, i);
    uint swapped = atomic_cmpxchg(cells + i, first + (i & ~1), 7);
    uint exchanged = atomic_xchg(cells + i, ~first);
    out[i] = (uint4)(first, swapped, exchanged, atomic_max(cells + i, first));
}

kernel void compare_and_swap_loop(global const uint *in, global uint *products) {
    uint factor = in[get_global_id(0)] | 1, seen = 0, guess;
    global uint *product = products + get_global_id(0) % 32;
    do {
        guess = seen;
        seen = atomic_cmpxchg(product, guess, guess * factor);
    } while (seen != guess);
}

kernel void local_atomics(global const uint *in, global uint *out) {
    local uint cells[128];
    local ulong total;
    uint item = get_local_id(0), x = in[get_global_id(0)];
    cells[item] = 0x40000000;
    if (item == 0) total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(cells + (x & 15), x), atomic_xor(cells + 16 + (x & 15), x);
    atomic_min((local int *)cells + 32 + (x & 15), (int)x), atomic_max(cells + 48 + (x & 15), x);
    atom_add(&total, (ulong)x);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint old = atomic_xchg(cells + item, x);
    out[get_global_id(0)] = old + atomic_cmpxchg(cells + item, x, 0) + (uint)(total >> 16);
}

kernel void byte_histogram(global const uchar4 *in, global uint *bins) {
    local uint counts[128];
    uchar4 x = in[get_global_id(0)] >> (uchar)1;
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(counts + x.x), atomic_inc(counts + x.y), atomic_inc(counts + x.w);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (counts[get_local_id(0)]) atomic_add(bins + get_local_id(0), counts[get_local_id(0)]);
}
