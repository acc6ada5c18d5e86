// Branches and loops that lanes take differently.
#pragma OPENCL FP_CONTRACT OFF

kernel void collatz(global uint *out) {
    uint n = get_global_id(0) + 1, steps = 0;
    for (; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps;
}

kernel void greatest_divisor(global const uint *a, global const uint *b, global uint *out) {
    uint x = a[get_global_id(0)], y = b[get_global_id(0)] >> 12;
    while (y) {
        uint rest = x % y;
        x = y, y = rest;
    }
    out[get_global_id(0)] = x;
}

kernel void nested_exits(global const uint *in, global uint *out) {
    uint x = in[get_global_id(0)], sum = 0;
    for (uint outer = 0; outer < (x & 7); outer++) {
        if (x >> (outer + 3) & 1) continue;
        for (uint inner = outer; inner < (x >> 12 & 7); inner++) {
            sum = sum * 31 + in[inner];
            if (sum % 8 == 3) break;
            if (sum % 32 == 5) return;
        }
    }
    out[get_global_id(0)] = sum;
}

kernel void stack_machine(global const uint *programs, global uint *out) {
    uint top = get_global_id(0), below = 1;
    for (uint program = programs[get_global_id(0)]; program; program >>= 3) {
        switch (program & 7) {
        case 0: top += below; break;
        case 1: top *= below | 3; // falls through
        case 2: below = top ^ programs[top & 63]; break;
        case 4: top = rotate(top, below); break;
        case 5: if (top & 1) below -= top; else continue;
        default: top = ~top;
        }
    }
    out[get_global_id(0)] = top ^ below;
}

kernel void irreducible_loop(global const uint *in, global uint *out) {
    uint x = in[get_global_id(0)], fuel = x >> 28;
    if (x & 1) goto second;
first:
    x = x * 5 + 1;
second:
    x ^= x >> 7;
    if (fuel--) goto first;
    out[get_global_id(0)] = x;
}

kernel void lower_bound(global const uint *keys, uint count, global uint *out) {
    uint wanted = keys[get_global_id(0)] % (count * count), low = 0, high = count;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (middle * middle + (keys[middle] & 1) < wanted) low = middle + 1;
        else high = middle;
    }
    out[get_global_id(0)] = low;
}

kernel void julia(float2 c, uint limit, global uchar *out) {
    float2 z = (float2)(get_global_id(0), get_global_id(1)) * 0.125f - 1.5f;
    uint steps = 0;
    for (; steps < limit && z.x * z.x + z.y * z.y < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = steps;
}

kernel void grid_stride(global const uint *in, ulong count, global uint *out) {
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0))
        if (in[i] % 3) out[i] = in[i] + i;
}

kernel void uniform_branches(global const uint *script, uint steps, global uint *out) {
    uint x = get_global_id(0);
    for (uint step = 0; step < steps; step++) {
        uint order = script[step + get_group_id(0)];
        if (order < 0x40000000) x += order;
        else if (order & 2) out[get_global_id(0)] ^= x;
        else x = x * x + step;
    }
    out[get_global_id(0)] += x;
}

kernel void sparse_rows(global const uchar *lengths, global const uchar *columns,
                        global const float *x, global float *y) {
    size_t row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < lengths[row] % 9; k++) sum += x[columns[row * 8 + k]];
    y[row] = sum;
}
