#include "falconet_portable.h"
#include "falconet_random.h"

#define CHACHA_BLOCKS 8
#define CHACHA_DOUBLE_ROUNDS 10

FALCONET_INLINE void chacha_step(uint32_t *sum, uint32_t addend, uint32_t *mixed, unsigned turn)
{
    *sum += addend;
    *mixed ^= *sum;
    *mixed = *mixed << turn | *mixed >> (32 - turn);
}

FALCONET_INLINE void chacha_quarter(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d)
{
    chacha_step(a, *b, d, 16);
    chacha_step(c, *d, b, 12);
    chacha_step(a, *b, d, 8);
    chacha_step(c, *d, b, 7);
}

static void chacha_rounds(uint32_t x[16])
{
    for (unsigned round = 0; round < CHACHA_DOUBLE_ROUNDS; round++) {
        chacha_quarter(x + 0, x + 4, x + 8, x + 12);
        chacha_quarter(x + 1, x + 5, x + 9, x + 13);
        chacha_quarter(x + 2, x + 6, x + 10, x + 14);
        chacha_quarter(x + 3, x + 7, x + 11, x + 15);
        chacha_quarter(x + 0, x + 5, x + 10, x + 15);
        chacha_quarter(x + 1, x + 6, x + 11, x + 12);
        chacha_quarter(x + 2, x + 7, x + 8, x + 13);
        chacha_quarter(x + 3, x + 4, x + 9, x + 14);
    }
}

FALCONET_PORTABLE(void, falconet_random_refill)(falconet_random *random)
{
    static const uint8_t constant[] = "expand 32-byte k";
    uint32_t input[16];
    for (size_t i = 0; i < 4; i++) {
        input[i] = falconet_load32(constant + 4 * i);
    }
    for (size_t i = 0; i < 10; i++) {
        input[4 + i] = random->key[i];
    }
    for (size_t block = 0; block < CHACHA_BLOCKS; block++) {
        uint32_t x[16];
        input[14] = random->key[10] ^ (uint32_t)random->counter;
        input[15] = random->key[11] ^ (uint32_t)(random->counter >> 32);
        random->counter++;
        /* The counter is secret. This stops a compiler from ending the loop by comparing it. */
        falconet_reuse(random);
        for (size_t i = 0; i < 16; i++) {
            x[i] = input[i];
        }
        chacha_rounds(x);
        for (size_t i = 0; i < 16; i++) {
            falconet_store_aligned32(random->buffer + 4 * (CHACHA_BLOCKS * i + block),
                                     x[i] + input[i]);
        }
    }
    random->offset = 0;
}
