/* Each primitive of falconet_arch.h as a function on words in memory: x, y, then the result. */
#include "falconet_fixed_kernels.h"
#include "falconet_modq.h"
#include "falconet_point.h"

#define PRIMITIVE(name, expression)                                                                \
    void name(uint64_t v[3]);                                                                      \
    void name(uint64_t v[3])                                                                       \
    {                                                                                              \
        v[2] = (uint64_t)(expression);                                                             \
    }

PRIMITIVE(mul_wide, falconet_mul_wide((uint32_t)v[0], (uint32_t)v[1]))
PRIMITIVE(square, falconet_mul_wide((uint32_t)v[0], (uint32_t)v[0]))
PRIMITIVE(mul_wide_signed, falconet_mul_wide_signed((int32_t)v[0], (int32_t)v[1]))
PRIMITIVE(mul_low64, falconet_mul_low64(v[0], v[1]))
PRIMITIVE(mul_high64, falconet_mul_high64(v[0], v[1]))
PRIMITIVE(mask64, falconet_mask64(falconet_mask_negative((uint32_t)v[0])))
PRIMITIVE(shift_left, falconet_shift_left64(v[0], (unsigned)v[1]))
PRIMITIVE(shift_right, falconet_shift_right64(v[0], (unsigned)v[1]))
PRIMITIVE(shift_right_signed, falconet_shift_right_signed64((int64_t)v[0], (unsigned)v[1]))
PRIMITIVE(quotient, falconet_public_quotient((uint32_t)v[0], (uint32_t)v[1]))
PRIMITIVE(rest, falconet_public_remainder((uint32_t)v[0], (uint32_t)v[1]))
PRIMITIVE(modq_reduce, falconet_modq_reduce((uint32_t)v[0]))
PRIMITIVE(fixed_reduce,
          falconet_fixed_reduce((uint32_t)v[0], FALCONET_Q, FALCONET_FIXED_RECIPROCAL_OF_Q))
PRIMITIVE(second_reduce, falconet_second_reduce((uint32_t)v[0]))
PRIMITIVE(short_residue, falconet_short_residue((uint32_t)v[0]))
