/*
 * Times each double-precision instruction on several classes of operand, to show whether the FPU's
 * time depends on them. The idea, and the runs of ten, are from Howe and Westerbaan, "Benchmarking
 * and Analysing NIST PQC Lattice-Based Signature Scheme Standards on ARM Cortex M7".
 */
#include "falconet_benchmark_parts.h"
#include "falconet_dwt.h"

#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP) && (__ARM_FP & 8)

/*
 * Each instruction, the kind of its destination, and its sources: x is in d10 and y in d11.
 * Conversions to a double take s20, the low word of x. A comparison has no destination.
 */
/* clang-format off */
#define EACH_DOUBLE_INSTRUCTION(X)                  \
    X(add,      "vadd.f64",       TO_D, "d10, d11") \
    X(sub,      "vsub.f64",       TO_D, "d10, d11") \
    X(mul,      "vmul.f64",       TO_D, "d10, d11") \
    X(nmul,     "vnmul.f64",      TO_D, "d10, d11") \
    X(div,      "vdiv.f64",       TO_D, "d10, d11") \
    X(sqrt,     "vsqrt.f64",      TO_D, "d10")      \
    X(mla,      "vmla.f64",       TO_D, "d10, d11") \
    X(mls,      "vmls.f64",       TO_D, "d10, d11") \
    X(nmla,     "vnmla.f64",      TO_D, "d10, d11") \
    X(nmls,     "vnmls.f64",      TO_D, "d10, d11") \
    X(fma,      "vfma.f64",       TO_D, "d10, d11") \
    X(fms,      "vfms.f64",       TO_D, "d10, d11") \
    X(fnma,     "vfnma.f64",      TO_D, "d10, d11") \
    X(fnms,     "vfnms.f64",      TO_D, "d10, d11") \
    X(mov,      "vmov.f64",       TO_D, "d10")      \
    X(abs,      "vabs.f64",       TO_D, "d10")      \
    X(neg,      "vneg.f64",       TO_D, "d10")      \
    X(cmp,      "vcmp.f64",       NONE, "d10, d11") \
    X(sel,      "vselge.f64",     TO_D, "d10, d11") \
    X(max,      "vmaxnm.f64",     TO_D, "d10, d11") \
    X(min,      "vminnm.f64",     TO_D, "d10, d11") \
    X(rintn,    "vrintn.f64",     TO_D, "d10")      \
    X(rintm,    "vrintm.f64",     TO_D, "d10")      \
    X(rinta,    "vrinta.f64",     TO_D, "d10")      \
    X(rintp,    "vrintp.f64",     TO_D, "d10")      \
    X(rintr,    "vrintr.f64",     TO_D, "d10")      \
    X(rintx,    "vrintx.f64",     TO_D, "d10")      \
    X(rintz,    "vrintz.f64",     TO_D, "d10")      \
    X(round,    "vcvtn.s32.f64",  TO_S, "d10")      \
    X(floor,    "vcvtm.s32.f64",  TO_S, "d10")      \
    X(away,     "vcvta.s32.f64",  TO_S, "d10")      \
    X(ceiling,  "vcvtp.s32.f64",  TO_S, "d10")      \
    X(by_mode,  "vcvtr.s32.f64",  TO_S, "d10")      \
    X(to_s32,   "vcvt.s32.f64",   TO_S, "d10")      \
    X(to_u32,   "vcvt.u32.f64",   TO_S, "d10")      \
    X(to_f32,   "vcvt.f32.f64",   TO_S, "d10")      \
    X(to_f16,   "vcvtb.f16.f64",  TO_S, "d10")      \
    X(from_f16, "vcvtb.f64.f16",  TO_D, "s20")      \
    X(from_s32, "vcvt.f64.s32",   TO_D, "s20")      \
    X(from_u32, "vcvt.f64.u32",   TO_D, "s20")      \
    X(from_f32, "vcvt.f64.f32",   TO_D, "s20")

#define TO_D(name, n, sources) name " d" #n ", " sources "\n"
#define TO_S(name, n, sources) name " s" #n ", " sources "\n"
#define NONE(name, n, sources) name " " sources "\n"

/* With ten destinations, one that accumulates also gets the same operands every time. */
#define TEN(name, to, sources)                                                         \
    to(name, 0, sources) to(name, 1, sources) to(name, 2, sources) to(name, 3, sources) \
    to(name, 4, sources) to(name, 5, sources) to(name, 6, sources) to(name, 7, sources) \
    to(name, 8, sources) to(name, 9, sources)

/*
 * Cycles from before `code` until its results are there, which reading the FPSCR waits for. It runs
 * in the library's mode, with subnormals; the caller's is restored.
 */
#define TIMER(function, code)                                                          \
    static uint32_t function(const uint64_t operands[2])                               \
    {                                                                                  \
        uint32_t saved, start, end;                                                    \
        __asm__ volatile("vmrs %[saved], fpscr\n"                                      \
                         "movs %[end], #0\n"                                           \
                         "vmsr fpscr, %[end]\n"                                        \
                         "vldm %[operands], {d10, d11}\n"                              \
                         TEN("vmov.f64", TO_D, "d10")                                  \
                         "dsb\n"                                                       \
                         ".p2align 3\n"                                                \
                         "isb\n"                                                       \
                         "ldr %[start], [%[counter]]\n"                                \
                         code                                                          \
                         "vmrs %[end], fpscr\n"                                        \
                         "ldr %[end], [%[counter]]\n"                                  \
                         "vmsr fpscr, %[saved]"                                        \
                         : [saved] "=&r"(saved), [start] "=&l"(start), [end] "=&l"(end) \
                         : [operands] "r"(operands), [counter] "l"(FALCONET_CYCLE_COUNTER) \
                         : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9", \
                           "d10", "d11", "cc", "memory");                              \
        return end - start;                                                            \
    }
/* clang-format on */

#define DEFINE_TIMER(id, name, to, sources) TIMER(ten_##id, TEN(name, to, sources))
#define LIST_TIMER(id, name, to, sources) {name, ten_##id},

typedef uint32_t (*double_timer)(const uint64_t operands[2]);

TIMER(ten_of_nothing, "")
EACH_DOUBLE_INSTRUCTION(DEFINE_TIMER)

static const struct {
    const char *name;
    double_timer timer;
} double_instructions[] = {EACH_DOUBLE_INSTRUCTION(LIST_TIMER)};

#define SIGN_BIT (UINT64_C(1) << 63)
#define FRACTION_BITS ((UINT64_C(1) << 52) - 1)
/* The bits of 2^e. From 2^1, the random exponents reach 2^32. */
#define TWO_TO(e) ((uint64_t)(1023 + (e)) << 52)
#define EXPONENT_BITS (UINT64_C(31) << 52)
#define NEAR_BITS UINT64_C(0xFF)

/* An operand has the `fixed` bits, with some of the `random` ones flipped. */
typedef struct {
    uint64_t fixed, random;
} operand_shape;

/* If `y_from_x`, y also has the bits of x. */
static const struct {
    const char *name;
    int y_from_x;
    operand_shape x, y;
} operand_classes[] = {
    {"random",
     0,
     {TWO_TO(1), EXPONENT_BITS | FRACTION_BITS},
     {TWO_TO(1), SIGN_BIT | EXPONENT_BITS | FRACTION_BITS}},
    {"same", 0, {TWO_TO(0), FRACTION_BITS}, {TWO_TO(0), FRACTION_BITS}},
    {"apart", 0, {TWO_TO(20), FRACTION_BITS}, {TWO_TO(0), FRACTION_BITS}},
    {"cancel", 1, {TWO_TO(0), FRACTION_BITS}, {0, SIGN_BIT | NEAR_BITS}},
    {"minus", 0, {SIGN_BIT | TWO_TO(0), FRACTION_BITS}, {TWO_TO(0), FRACTION_BITS}},
    {"power", 0, {TWO_TO(1), EXPONENT_BITS}, {TWO_TO(1), EXPONENT_BITS}},
    {"zero", 0, {0, 0}, {TWO_TO(0), FRACTION_BITS}},
    {"subnorm", 0, {1, FRACTION_BITS - 1}, {TWO_TO(0), FRACTION_BITS}},
};

#define INSTRUCTION_COUNT (sizeof double_instructions / sizeof double_instructions[0])
#define CLASS_COUNT (sizeof operand_classes / sizeof operand_classes[0])

enum {
    NAME_COLUMNS = 13,
    CLASS_COLUMNS = 8,
    OPERAND_PAIRS = 16,
    TRIES_PER_PAIR = 3
};

/* Marsaglia's xorshift: the operands need only be varied, and the same for every instruction. */
static uint64_t draw_operand(const operand_shape *shape, uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return shape->fixed ^ (*state & shape->random);
}

/* The least of a few tries, since the first fills the cache and an interrupt may hit another. */
static uint32_t least_cycles(double_timer timer, const uint64_t operands[2])
{
    uint32_t least = UINT32_MAX;
    for (int i = 0; i < TRIES_PER_PAIR; i++) {
        const uint32_t cycles = timer(operands);
        least = cycles < least ? cycles : least;
    }
    return least;
}

typedef struct {
    uint32_t least, most;
} cycle_range;

static void widen_range(cycle_range *range, uint32_t cycles)
{
    range->least = cycles < range->least ? cycles : range->least;
    range->most = cycles > range->most ? cycles : range->most;
}

static cycle_range range_in_class(double_timer timer, size_t class_index)
{
    cycle_range range = {UINT32_MAX, 0};
    uint64_t state = UINT64_C(0x9E3779B97F4A7C15);
    for (int pair = 0; pair < OPERAND_PAIRS; pair++) {
        uint64_t operands[2];
        operands[0] = draw_operand(&operand_classes[class_index].x, &state);
        operands[1] = draw_operand(&operand_classes[class_index].y, &state);
        operands[1] ^= operand_classes[class_index].y_from_x ? operands[0] : 0;
        widen_range(&range, least_cycles(timer, operands));
    }
    return range;
}

static void add_timings(falconet_line *line, double_timer timer, uint32_t overhead)
{
    cycle_range all = {UINT32_MAX, 0};
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        const cycle_range range = range_in_class(timer, i);
        const uint32_t excess = overhead < range.least ? overhead : range.least;
        const size_t start = line->length;
        falconet_line_add_number(line, range.least - excess, 1);
        if (range.most != range.least) {
            falconet_line_add(line, "-");
            falconet_line_add_number(line, range.most - excess, 1);
        }
        falconet_line_align(line, start, NAME_COLUMNS + CLASS_COLUMNS * (i + 1));
        widen_range(&all, range.least);
        widen_range(&all, range.most);
    }
    falconet_line_add(line, all.most != all.least ? " *" : "");
}

int falconet_time_doubles(falconet_line *line)
{
    const uint64_t zeros[2] = {0, 0};
    const uint32_t overhead = least_cycles(ten_of_nothing, zeros);

    line->print("\n");
    line->print("Cycles for ten in a row, by class of operand. * marks a time that varies.\n");
    falconet_line_add(line, "instruction");
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        const size_t start = line->length;
        falconet_line_add(line, operand_classes[i].name);
        falconet_line_align(line, start, NAME_COLUMNS + CLASS_COLUMNS * (i + 1));
    }
    falconet_line_end(line);
    for (size_t i = 0; i < INSTRUCTION_COUNT; i++) {
        falconet_line_add(line, double_instructions[i].name);
        add_timings(line, double_instructions[i].timer, overhead);
        if (!falconet_counter_runs()) {
            return 0;
        }
        falconet_line_end(line);
    }
    return 1;
}

#else

int falconet_time_doubles(falconet_line *line)
{
    line->print("Timing the FPU needs GCC or clang, and flags for a double-precision FPU.\n");
    return 1;
}

#endif
