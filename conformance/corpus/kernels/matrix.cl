// Each kernel multiplies BLOCKS pairs of matrices, M x 2K by 2K x M, with two chained MFMA
// instructions. Any other compiler gets the plain product. The elements are small integers, so that
// every type holds them and their sums exactly. One wave runs each kernel.

#define A(block, row, k, M, K) a[((block) * M + (row)) * 2 * K + (k)]
#define B(block, k, column, M, K) b[((block) * 2 * K + (k)) * M + (column)]
#define SIGNATURE(name) kernel void name(global const char *a, global const char *b, global int *d)

#ifndef __AMDGCN__

#define PRODUCT(name, M, K, BLOCKS, ...)                                                           \
    SIGNATURE(name) {                                                                              \
        for (int i = get_local_id(0); i < BLOCKS * M * M; i += 64) {                               \
            int block = i / (M * M), row = i / M % M, column = i % M, sum = 0;                     \
            for (int k = 0; k < 2 * K; k++)                                                        \
                sum += A(block, row, k, M, K) * B(block, k, column, M, K);                         \
            d[i] = sum;                                                                            \
        }                                                                                          \
    }

#else

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A lane's consecutive elements along K, as the operand that the built-in takes.
#define F32(x) (float)x[0]
#define F64(x) (double)x[0]
#define F32X2(x) (float2)(x[0], x[1])
#define F16X4(x) (half4)((half)x[0], (half)x[1], (half)x[2], (half)x[3])
#define BF16(x) (short)(as_uint((float)x) >> 16)
#define BF16X2(x) (short2)(BF16(x[0]), BF16(x[1]))
#define BF16X4(x) (short4)(BF16X2(x), BF16X2((x + 2)))
#define I8X4(x) as_int(vload4(0, x))
#define I8X8(x) as_long(vload8(0, x))
#define FP8X2(x, old, high) __builtin_amdgcn_cvt_pk_fp8_f32(x[0], x[1], old, high)
#define FP8X4(x) FP8X2((x + 2), FP8X2(x, 0, false), true)
#define FP8X8(x) as_long((int2)(FP8X4(x), FP8X4((x + 4))))

// The layout is that of the CDNA manuals. Results come in runs of `height` rows, one row to a
// register; the lanes take the columns, then further runs, then further blocks.
#define PRODUCT(name, M, K, BLOCKS, OPERAND, Sum, builtin)                                         \
    SIGNATURE(name) {                                                                              \
        enum { depth = K * M * BLOCKS / 64, items = BLOCKS * M * M / 64 };                         \
        enum { height = sizeof(Sum) == 8 ? 1 : 4, across = M == 4 ? 16 : 1 };                      \
        enum { runs = 64 / across / M, groups = M / height / runs };                               \
        int lane = get_local_id(0), line = lane % M, block = lane / M % BLOCKS;                    \
        typedef Sum Sums __attribute__((ext_vector_type(items)));                                  \
        Sums sums = 0;                                                                             \
        for (int step = 0; step < 2; step++) {                                                     \
            char left[depth], right[depth];                                                        \
            for (int item = 0; item < depth; item++) {                                             \
                int k = step * K + lane / M / BLOCKS * depth + item;                               \
                left[item] = A(block, line, k, M, K), right[item] = B(block, k, line, M, K);       \
            }                                                                                      \
            sums = __builtin_amdgcn_##builtin(OPERAND(left), OPERAND(right), sums, 0, 0, 0);       \
        }                                                                                          \
        for (int item = 0; item < items; item++) {                                                 \
            int row = (item / height % groups * runs + lane / M % runs) * height + item % height;  \
            int owner = item / height / groups * across + lane / M / runs;                         \
            d[(owner * M + row) * M + line] = sums[item];                                          \
        }                                                                                          \
    }

#endif

PRODUCT(f32_32x32x2, 32, 2, 1, F32, float, mfma_f32_32x32x2f32)
PRODUCT(f32_16x16x4, 16, 4, 1, F32, float, mfma_f32_16x16x4f32)
PRODUCT(f32_16x16x1, 16, 1, 4, F32, float, mfma_f32_16x16x1f32)
PRODUCT(f32_4x4x1, 4, 1, 16, F32, float, mfma_f32_4x4x1f32)
PRODUCT(f16_32x32x4, 32, 4, 2, F16X4, float, mfma_f32_32x32x4f16)
PRODUCT(f16_16x16x16, 16, 16, 1, F16X4, float, mfma_f32_16x16x16f16)
PRODUCT(i8_4x4x4, 4, 4, 16, I8X4, int, mfma_i32_4x4x4i8)

#ifndef __gfx942__
PRODUCT(i8_16x16x16, 16, 16, 1, I8X4, int, mfma_i32_16x16x16i8)
PRODUCT(bf16_32x32x4, 32, 4, 1, BF16X2, float, mfma_f32_32x32x4bf16)
#endif

#ifndef __gfx908__
PRODUCT(bf16_16x16x16, 16, 16, 1, BF16X4, float, mfma_f32_16x16x16bf16_1k)
PRODUCT(f64_16x16x4, 16, 4, 1, F64, double, mfma_f64_16x16x4f64)
#endif

#if !defined(__gfx908__) && !defined(__gfx90a__)
PRODUCT(i8_32x32x16, 32, 16, 1, I8X8, int, mfma_i32_32x32x16_i8)
PRODUCT(xf32_16x16x8, 16, 8, 1, F32X2, float, mfma_f32_16x16x8_xf32)
PRODUCT(fp8_16x16x32, 16, 32, 1, FP8X8, float, mfma_f32_16x16x32_fp8_fp8)
#endif
