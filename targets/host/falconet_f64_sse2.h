/* The double-precision instructions of x86-64, for falconet_f64.h. */
#ifndef FALCONET_F64_SSE2_H
#define FALCONET_F64_SSE2_H

/* Method 16 differs from 0 only for half precision. */
#if !defined(__SSE2_MATH__) || (__FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16)
#error                                                                                             \
    "Native binary64 refuses x87 arithmetic. Use -mfpmath=sse, or set binary64 = 'c' under [kernels] in the spec."
#endif

/* Mixed with AVX code, SSE encodings stall. {a|b} is a in AT&T syntax and b in Intel's. */
#if defined(__AVX__)
#define FALCONET_F64_SSE "v"
#define FALCONET_F64_OPERANDS " {%2, %1, %0|%0, %1, %2}"
#define FALCONET_F64_FIRST "x"
#else
#define FALCONET_F64_SSE ""
#define FALCONET_F64_OPERANDS " {%2, %0|%0, %2}"
#define FALCONET_F64_FIRST "0"
#endif

/* MXCSR */
typedef uint32_t falconet_f64_state;

FALCONET_INLINE void falconet_f64_leave(falconet_f64_state saved)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(saved) : "memory");
}

/* Round to nearest, no flushing to zero, every exception masked, no flag raised. */
FALCONET_INLINE falconet_f64_state falconet_f64_enter(void)
{
    falconet_f64_state saved;
    __asm__ volatile("stmxcsr %0" : "=m"(saved) : : "memory");
    falconet_f64_leave(0x1F80);
    return saved;
}

#define FALCONET_F64_BINARY(name)                                                                  \
    FALCONET_INLINE falconet_f64 falconet_f64_##name(falconet_f64 x, falconet_f64 y)               \
    {                                                                                              \
        falconet_f64 z;                                                                            \
        __asm__ volatile(FALCONET_F64_SSE #name "sd" FALCONET_F64_OPERANDS                         \
                         : "=x"(z)                                                                 \
                         : FALCONET_F64_FIRST(x), "x"(y));                                         \
        return z;                                                                                  \
    }

#define FALCONET_F64_TO_INT(type, name, instruction)                                               \
    FALCONET_INLINE type falconet_f64_##name(falconet_f64 x)                                       \
    {                                                                                              \
        type value;                                                                                \
        __asm__ volatile(FALCONET_F64_SSE instruction " {%1, %0|%0, %1}" : "=r"(value) : "x"(x));  \
        return value;                                                                              \
    }

FALCONET_F64_BINARY(add)
FALCONET_F64_BINARY(sub)
FALCONET_F64_BINARY(mul)
FALCONET_F64_BINARY(div)
FALCONET_F64_TO_INT(int32_t, round, "cvtsd2si")
FALCONET_F64_TO_INT(int32_t, trunc, "cvttsd2si")
FALCONET_F64_TO_INT(uint64_t, trunc_wide, "cvttsd2si")

FALCONET_INLINE falconet_f64 falconet_f64_sqrt(falconet_f64 x)
{
    falconet_f64 z;
    __asm__ volatile(FALCONET_F64_SSE "sqrtsd" FALCONET_F64_OPERANDS
                     : "=x"(z)
                     : FALCONET_F64_FIRST(x), "x"(x));
    return z;
}

/* Exact, so no mode bears on it. */
FALCONET_INLINE falconet_f64 falconet_f64_from_int(int32_t value)
{
    return (falconet_f64)value;
}

/* x less its nearest integer is exact. It is formed as a sum, which turns -0 into +0. */
FALCONET_INLINE int32_t falconet_f64_floor(falconet_f64 x)
{
    uint32_t nearest = (uint32_t)falconet_f64_round(x);
    falconet_f64 rest = falconet_f64_add(x, falconet_f64_from_int((int32_t)(0U - nearest)));
    return (int32_t)(nearest - (uint32_t)(falconet_f64_bits(rest) >> 63));
}

/* 2^63 is out of range and converts to -2^63, which is the same modulo 2^64. */
FALCONET_INLINE uint64_t falconet_f64_to_fixed(falconet_f64 x)
{
    return falconet_f64_trunc_wide(falconet_f64_mul(x, falconet_f64_power_of_two(63))) << 1;
}

#endif
