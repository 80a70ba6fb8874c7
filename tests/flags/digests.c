/*
 * Prints a digest of each thing that the library makes, for comparing builds. On a board it also
 * holds each call to its published stack bound, since a secret below that would not be wiped.
 */
#include "falconet.h"
#include "falconet_board.h"

#include <stddef.h>

#if defined(__OPTIMIZE__)
#define BOUND(call) FALCONET_##call##_STACK_BYTES
#else
#define BOUND(call) FALCONET_##call##_STACK_BYTES_UNOPTIMIZED
#endif

#define PAINT UINT32_C(0xA5C3E187)
#define PAINTED_WORDS 4096

static union {
    falconet_self_test_work self_test;
    falconet_keygen_work keygen;
    falconet_sign_work sign;
    falconet_sign_expanded_work expanded;
    falconet_verify_work verify;
} work;
static falconet_expanded_key expanded;
static uint8_t pk[FALCONET_PUBLIC_KEY_BYTES], sk[FALCONET_SECRET_KEY_BYTES];
static uint8_t sig[FALCONET_SIGNATURE_BYTES];
static size_t sig_len;
static const uint8_t seed[] = "any thirty-two bytes or more will do as a seed";

static void print_word(const char *name, uint32_t word)
{
    char digits[] = " 00000000\n";
    for (size_t i = 8; i > 0; i--, word >>= 4) {
        digits[i] = "0123456789abcdef"[word & 15];
    }
    falconet_board_print(name);
    falconet_board_print(digits);
}

/* FNV-1a */
static void print_digest(const char *name, const void *data, size_t length)
{
    uint32_t digest = UINT32_C(0x811C9DC5);
    for (size_t i = 0; i < length; i++) {
        digest = (digest ^ ((const uint8_t *)data)[i]) * UINT32_C(0x01000193);
    }
    print_word(name, digest);
}

#if defined(__arm__)
#define READ_SP "mov %0, sp"
#elif defined(__riscv)
#define READ_SP "mv %0, sp"
#endif

#if defined(READ_SP)
#define RUN(call, bound)                                                                           \
    do {                                                                                           \
        volatile uint32_t *top;                                                                    \
        __asm__ volatile(READ_SP : "=r"(top));                                                     \
        ptrdiff_t depth = 1;                                                                       \
        for (; depth < PAINTED_WORDS; depth++) {                                                   \
            top[-depth] = PAINT;                                                                   \
        }                                                                                          \
        failures += (call) != FALCONET_OK;                                                         \
        while (top[-(--depth)] == PAINT) {                                                         \
        }                                                                                          \
        if (4 * depth > (bound)) {                                                                 \
            print_word("stack excess in " #call, (uint32_t)(4 * depth - (bound)));                 \
        }                                                                                          \
    } while (0)
#else
#define RUN(call, bound) failures += (call) != FALCONET_OK
#endif

int main(void)
{
    int failures = falconet_self_test(&work.self_test) != FALCONET_OK;
    RUN(falconet_keygen(pk, sk, seed, sizeof seed, &work.keygen), BOUND(KEYGEN));
    print_digest("public key", pk, sizeof pk);
    print_digest("secret key", sk, sizeof sk);
    RUN(falconet_expand_key(&expanded, sk, sizeof sk, &work.expanded), BOUND(SIGN));
    print_digest("expanded key", &expanded, sizeof expanded);
    RUN(falconet_sign(sig, &sig_len, pk, sizeof pk, sk, sizeof sk, seed, sizeof seed, &work.sign),
        BOUND(SIGN));
    print_digest("signature", sig, sig_len);
    RUN(falconet_sign_expanded(sig, &sig_len, pk, sizeof pk, NULL, &expanded, seed, sizeof seed,
                               &work.expanded),
        BOUND(SIGN));
    print_digest("signature", sig, sig_len);
    RUN(falconet_verify(sig, sig_len, pk, sizeof pk, pk, sizeof pk, &work.verify), BOUND(VERIFY));
    return failures;
}
