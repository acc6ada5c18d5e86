// What OpenCL C 1.2 cannot say: clang builds the first half as OpenCL C 2.0 with AMD's built-ins,
// and PoCL the second, which spells out the same results.

#define KERNEL(name) kernel void name(global const uint *in, global uint4 *out)
#define ID get_global_id(0)
#define LANE get_local_id(0)
#define GROUP 128

static uint mix_a(uint x) { return x * 2654435761u ^ x >> 7; }
static uint mix_b(uint x) { return rotate(x, 9u) + 77; }

#ifdef __AMDGCN__

#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define CALLED static __attribute__((noinline))

CALLED uint bump(uint *anywhere, uint by) {
    ((uchar *)anywhere)[1] ^= by;
    return anywhere[1] += anywhere[0];
}

KERNEL(generic_pointers) {
    local uint shared[2 * GROUP];
    uint own[2], x = in[ID];
    uint *at = x % 3 == 0 ? (uint *)own : x % 3 == 1 ? (uint *)shared + 2 * LANE : (uint *)(out + ID);
    at[0] = x, at[1] = 5;
    uint sum = bump(at, 0x5a);
    out[ID] = (uint4)(sum, at[0], to_local(at) != 0, to_private(at) != 0);
}

global uint primes[4] = {2, 3, 5, 7}, notes[2 * GROUP];
global uint *global picks[2] = {primes + 1, primes + 3};

KERNEL(program_variables) {
    uint before = notes[ID];
    notes[ID] = in[ID];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[ID] = (uint4)(before, notes[ID ^ 65], primes[in[ID] & 3], *picks[in[ID] & 1]);
}

KERNEL(collectives) {
    uint x = in[ID];
    out[ID] = (uint4)(sub_group_reduce_add(x), sub_group_scan_inclusive_max(x),
                      work_group_scan_exclusive_add(x), work_group_broadcast(x, 70));
}

KERNEL(lane_built_ins) {
    uint x = in[ID];
    out[ID] = (uint4)(__builtin_amdgcn_readlane(x, 9), popcount(__builtin_amdgcn_uicmp(x & 1, 0, 33)),
                      __builtin_amdgcn_ds_swizzle(x, 0x1f | 5 << 10),
                      sub_group_broadcast(x, in[0] & 63));
}

KERNEL(function_pointers) {
    uint (*volatile mix)(uint) = in[ID] & 8 ? mix_a : mix_b;
    out[ID] = mix(in[ID]);
}

KERNEL(ordered_atomics) {
    local uint arrived;
    local float total;
    if (LANE == 0) arrived = 0, total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    __atomic_fetch_add(&arrived, in[ID] & 255, __ATOMIC_ACQ_REL);
    __atomic_fetch_add(&total, (float)(in[ID] & 15), __ATOMIC_RELAXED);
    uint *own = (uint *)(out + ID);
    __atomic_store_n(own, in[ID], __ATOMIC_RELEASE);
    uint old = __atomic_fetch_min(own, 1u << 30, __ATOMIC_SEQ_CST);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = (uint4)(arrived, (uint)total, old, __atomic_load_n(own, __ATOMIC_ACQUIRE));
}

#else

KERNEL(generic_pointers) {
    uint x = in[ID] ^ 0x5a00;
    out[ID] = (uint4)(x + 5, x, in[ID] % 3 == 1, in[ID] % 3 == 0);
}

KERNEL(program_variables) {
    uint primes[4] = {2, 3, 5, 7};
    out[ID] = (uint4)(0, in[ID ^ 65], primes[in[ID] & 3], in[ID] & 1 ? 7 : 3);
}

KERNEL(collectives) {
    uint sum = 0, most = 0, before = 0;
    for (size_t i = ID & -64; i <= (ID | 63); i++) sum += in[i];
    for (size_t i = ID & -64; i <= ID; i++) most = max(most, in[i]);
    for (size_t i = ID - LANE; i < ID; i++) before += in[i];
    out[ID] = (uint4)(sum, most, before, in[ID - LANE + 70]);
}

KERNEL(lane_built_ins) {
    uint odd = 0;
    for (size_t i = ID & -64; i <= (ID | 63); i++) odd += in[i] & 1;
    out[ID] = (uint4)(in[(ID & -64) + 9], odd, in[ID ^ 5], in[(ID & -64) + (in[0] & 63)]);
}

KERNEL(function_pointers) { out[ID] = in[ID] & 8 ? mix_a(in[ID]) : mix_b(in[ID]); }

KERNEL(ordered_atomics) {
    uint arrived = 0, total = 0;
    for (size_t i = ID - LANE; i < ID - LANE + GROUP; i++) arrived += in[i] & 255, total += in[i] & 15;
    out[ID] = (uint4)(arrived, total, in[ID], min(in[ID], 1u << 30));
}

#endif

KERNEL(group_copies) {
    local uint tile[GROUP];
    event_t copy = async_work_group_copy(tile, in + ID - LANE, GROUP, 0);
#ifdef __AMDGCN__
    // ROCm 5.2 has no wait_group_events under the name that newer compilers give it.
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    wait_group_events(1, &copy);
#endif
    out[ID] = (uint4)(tile[GROUP - 1 - LANE], get_num_groups(0), get_global_size(0), get_work_dim());
}
