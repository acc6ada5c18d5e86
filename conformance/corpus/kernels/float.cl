// Floating-point operations whose result OpenCL fixes exactly. The file is built with correctly
// rounded division and square root.
#pragma OPENCL FP_CONTRACT OFF

kernel void float_arithmetic(global const float *a, global const float *b, global float4 *out) {
    size_t i = get_global_id(0);
    float x = a[i], y = b[i];
    out[i] = (float4)(x + y, fabs(x) * -y - 0.5f, fma(x, y, -x), (x - y) * 4);
}

kernel void float_divide(global const float *a, global const float *b, global float2 *out) {
    size_t i = get_global_id(0);
    out[i] = (float2)(a[i] / b[i], sqrt(a[i]));
}

kernel void float_round(global const float *a, global float4 *out) {
    size_t i = get_global_id(0);
    float x = a[i];
    out[i] = (float4)(floor(x), ceil(x), rint(x), trunc(x) + round(x));
}

kernel void float_compare(global const float *a, global const float *b, global int *out) {
    size_t i = get_global_id(0);
    float x = a[i], y = b[i];
    out[i] = (x < y) | (x >= y) << 1 | (x != y) << 2 | !(x > y) << 3 | isunordered(x, y) << 4 |
             islessgreater(x, y) << 5 | isinf(x) << 6 | isnormal(y) << 7 | isfinite(y) << 8;
}

kernel void float_limits(global const float *a, global const float *b, global float4 *out) {
    size_t i = get_global_id(0);
    float x = a[i], y = b[i];
    out[i] = (float4)(fmin(x, y), fmax(fmax(x, y), 3.0f), clamp(x * y, 0.25f, 1.0f), copysign(x, y));
}

kernel void float_parts(global const float *a, global float4 *out) {
    size_t i = get_global_id(0);
    int exponent;
    float whole, mantissa = frexp(a[i], &exponent), fraction = fract(fabs(a[i]), &whole);
    out[i] = (float4)(mantissa, exponent, ldexp(a[i], (int)(i & 31) - 16), fraction);
}

kernel void float_to_integer(global const float *a, global int4 *out) {
    size_t i = get_global_id(0);
    float x = a[i];
    long wide = x * 1e6f;
    out[i] = (int4)((int)x, (int)(uint)fabs(x), convert_int_rtn(x) + convert_uchar_sat_rte(x),
                    (int)(wide >> 20));
}

kernel void integer_to_float(global const ulong *a, global float4 *out) {
    size_t i = get_global_id(0);
    ulong x = a[i] >> (i & 63);
    out[i] = (float4)((float)(int)x, (float)(uint)x, (float)(long)x, (float)(uchar)(x >> 16));
}

kernel void double_arithmetic(global const double *a, global const double *b, global double4 *out) {
    size_t i = get_global_id(0);
    double x = a[i], y = b[i];
    out[i] = (double4)(x + y, fabs(x) * -y, fma(x, y, 0.1), x < y ? x * 2 : y - 1);
}

kernel void double_divide(global const double *a, global const double *b, global double2 *out) {
    size_t i = get_global_id(0);
    out[i] = (double2)(a[i] / b[i], sqrt(a[i]));
}

kernel void double_round(global const double *a, global double4 *out) {
    size_t i = get_global_id(0);
    int exponent;
    double x = a[i], mantissa = frexp(x, &exponent);
    out[i] = (double4)(floor(x) + ceil(x), rint(x), fmax(trunc(x), -9.0), ldexp(mantissa, -exponent));
}

kernel void double_convert(global const double *a, global const long *b, global double4 *out) {
    size_t i = get_global_id(0);
    double x = a[i];
    out[i] = (double4)((double)(float)x, (double)(int)x + (uint)b[i], (double)b[i],
                       (double)((long)(x * 1e9) >> 8));
}

kernel void half_storage(global const half *a, global const float *b, global half *out) {
    size_t i = get_global_id(0);
    vstore_half2_rte((float2)(vload_half(i, a) * 1.5f, b[i]), i, out);
}

// PoCL has no half arithmetic. Rounding a float's sum, difference or product to half gives the same.
// Nor has gfx7, where clang would carry a float's precision from one operation to the next.
#if defined(__GFX8__) || defined(__GFX9__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half2 pair;
#define LOAD(i, from) ((global const half2 *)(from))[i]
#define STORE(value, i, to) ((global half2 *)(to))[i] = (value)
#define ROUNDED(value) (value)
#else
typedef float2 pair;
#define LOAD vload_half2
#define STORE vstore_half2_rte
static float2 ROUNDED(float2 value) {
    uint bits;
    vstore_half2_rte(value, 0, (half *)&bits);
    return vload_half2(0, (half *)&bits);
}
#endif

kernel void half_arithmetic(global const half *a, global const half *b, global half *out) {
    size_t i = get_global_id(0);
    pair x = LOAD(i, a), y = LOAD(i, b);
    STORE(ROUNDED(x * y) - x.yx, 2 * i, out);
    STORE(x.x < y.y ? fmax(x, -y) : floor(ROUNDED(x + y)), 2 * i + 1, out);
}

kernel void half_accumulate(global const half *a, global const half *b, global float *out) {
    size_t i = get_global_id(0);
    float2 x = vload_half2(i, a), y = vload_half2(i, b);
    out[i] = fma(x.x, y.x, x.y * y.y);
}

kernel void polybench_gemm(global const float *a, global const float *b, global float *c,
                           float alpha, float beta, int ni, int nj, int nk) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < ni && j < nj) {
        c[i * nj + j] *= beta;
        for (int k = 0; k < nk; k++) c[i * nj + j] += alpha * a[i * nk + k] * b[k * nj + j];
    }
}

kernel void matrix_vector(global const double *matrix, global const double *x, int columns,
                          global double *y) {
    size_t row = get_global_id(0);
    double sum = 0;
    for (int column = 0; column < columns; column++) sum += matrix[row * columns + column] * x[column];
    y[row] = sum;
}

kernel void jacobi(global const float *in, int side, global float *out) {
    int x = get_global_id(0), y = get_global_id(1), i = y * side + x;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

kernel void gravity(global const float4 *bodies, int count, global float4 *out) {
    float4 self = bodies[get_global_id(0)], pull = 0;
    for (int other = 0; other < count; other++) {
        float4 apart = bodies[other] - self, squared = apart * apart;
        pull += apart * (bodies[other].w / (squared.x + squared.y + squared.z + 0.01f));
    }
    out[get_global_id(0)] = pull;
}
