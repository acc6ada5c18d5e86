// clang-19 -x cl -cl-std=CL1.2 -O2 -target amdgcn-amd-amdhsa -mcpu=gfx803 -mcode-object-version=4
//     -nogpulib -fno-ident -cl-kernel-arg-info -S add.cl
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void add(uchar bias, float4 weights, global float *x, global float *y, int n) {
    int i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    if (i < n)
        y[i] = x[i] * weights.w + bias;
}
