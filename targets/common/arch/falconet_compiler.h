/* What the library asks of the compiler, on any core. */
#ifndef FALCONET_COMPILER_H
#define FALCONET_COMPILER_H

#include <stddef.h>
#include <stdint.h>

/* A FALCONET_INLINE function is always inlined; a FALCONET_LOCAL one if the compiler likes. */
#if defined(__GNUC__)
#define FALCONET_NOINLINE __attribute__((noinline))
#define FALCONET_INLINE static inline __attribute__((always_inline, unused))
#define FALCONET_LOCAL static inline __attribute__((unused))
#else
#define FALCONET_NOINLINE
#define FALCONET_INLINE static inline
#define FALCONET_LOCAL static inline
#endif

/* A function that every caller calls as it stands: no optimiser clones, trims or looks into it. */
#if defined(__clang__)
#define FALCONET_SEALED __attribute__((noinline, used))
#elif defined(__GNUC__)
#define FALCONET_SEALED __attribute__((noipa))
#else
#define FALCONET_SEALED
#endif

/*
 * Marks a table, or a function whose address is taken, as the library's own. Position-independent
 * firmware then reaches it relative to pc, and needs no global offset table.
 */
#if defined(__GNUC__) && defined(__PIC__) && (defined(__arm__) || defined(__riscv))
#define FALCONET_INTERNAL __attribute__((visibility("hidden")))
#else
#define FALCONET_INTERNAL
#endif

/*
 * For a function that is one short, hot loop. Thumb-2 takes a cycle more to branch to an
 * instruction that straddles two words, and at -Os only the link would decide whether it does.
 */
#if defined(__GNUC__) && defined(__thumb2__)
#define FALCONET_ALIGNED_CODE __attribute__((aligned(4)))
#else
#define FALCONET_ALIGNED_CODE
#endif

/* A public condition that is seldom true. */
#if defined(__GNUC__)
#define FALCONET_SELDOM(condition) __builtin_expect(condition, 0)
#else
#define FALCONET_SELDOM(condition) (condition)
#endif

/* Fails to compile unless the condition holds. C99 has no _Static_assert. */
#define FALCONET_STATIC_ASSERT(name, condition) typedef char falconet_##name[(condition) ? 1 : -1]

#endif
