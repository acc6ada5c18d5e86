// The maths library. The cases give each column's bound, from the OpenCL 1.2 specification.

kernel void float_trigonometry(global const float *a, global float2 *out) {
    size_t i = get_global_id(0);
    out[i] = (float2)(sin(a[i]), cos(a[i]));
}

kernel void float_exponentials(global const float *a, global float4 *out) {
    size_t i = get_global_id(0);
    out[i] = (float4)(exp(a[i]), exp2(a[i]), log(fabs(a[i])), tanh(a[i]));
}

kernel void float_power(global const float *a, global const float *b, global float *out) {
    size_t i = get_global_id(0);
    out[i] = pow(a[i], b[i]);
}

kernel void float_roots(global const float *a, global const float *b, global float4 *out) {
    size_t i = get_global_id(0);
    out[i] = (float4)(sqrt(a[i]), rsqrt(a[i]), a[i] / b[i], atan2(a[i], b[i]));
}

kernel void double_sine(global const double *a, global double *out) {
    out[get_global_id(0)] = sin(a[get_global_id(0)]);
}

kernel void double_exponential(global const double *a, global double2 *out) {
    size_t i = get_global_id(0);
    out[i] = (double2)(exp(a[i]), sqrt(fabs(a[i])));
}

kernel void double_power(global const double *a, global const double *b, global double *out) {
    size_t i = get_global_id(0);
    out[i] = pow(a[i], b[i]);
}
