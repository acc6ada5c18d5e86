#pragma OPENCL FP_CONTRACT OFF
#define OVERLOADED static inline __attribute__((overloadable))
#define WIDTHS(F, ...) F(, __VA_ARGS__) F(2, __VA_ARGS__) F(4, __VA_ARGS__)

// Where there is no arithmetic on halves, a float that is rounded after each step stands in.
#if defined(__GFX8__) || defined(__GFX9__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define NARROW(n, _)                                                                               \
    typedef half##n narrow##n;                                                                     \
    OVERLOADED half##n rounded(half##n x) { return x; }                                            \
    OVERLOADED half##n rounded(float##n x) { return convert_half##n(x); }
#else
#define NARROW(n, _)                                                                               \
    typedef float##n narrow##n;                                                                    \
    OVERLOADED float##n rounded(float##n x) {                                                      \
        ushort4 bits;                                                                              \
        vstore_half##n(x, 0, (private half *)&bits);                                               \
        return vload_half##n(0, (private half *)&bits);                                            \
    }
#endif
WIDTHS(NARROW, )

// Keeps a float so moderate that no expression of it becomes denormal or NaN.
#define TAME(n, T)                                                                                 \
    OVERLOADED T##n tame(T##n x) {                                                                 \
        return fabs(x) > (T)0.03 && fabs(x) < (T)30 ? x : (T##n)((T)-1.375);                       \
    }
WIDTHS(TAME, float)
WIDTHS(TAME, double)

// A value's bits, but for those that OpenCL leaves open: a NaN's, and the sign of a zero.
OVERLOADED ulong bits(ulong x) { return x; }
OVERLOADED ulong bits(float x) { return x == x && x != 0 ? as_uint(x) : 0; }
OVERLOADED ulong bits(double x) { return x == x && x != 0 ? as_ulong(x) : 0; }
#define FOLD(T)                                                                                    \
    OVERLOADED ulong bits(T##2 x) { return bits(x.x) + 0x100000001 * bits(x.y); }                  \
    OVERLOADED ulong bits(T##4 x) { return bits(x.lo) + 0x10001 * bits(x.hi); }
FOLD(ulong)
FOLD(float)
FOLD(double)
