// The source of blur.gfx803.s and blur.gfx900.s. For each target:
//
//   clang-19 -x cl -cl-std=CL1.2 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx803 -nogpulib \
//       -mcode-object-version=4 -fno-ident -S blur.cl -o blur.gfx803.s

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void blur(global const uint *input, global uint *output, uint n) {
    uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    if (i < n) {
        uint left = input[i == 0 ? i : i - 1];
        uint right = input[i == n - 1 ? i : i + 1];
        output[i] = (left + 2 * input[i] + right) / 4;
    }
}
