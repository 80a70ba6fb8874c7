/*
 * The fast Keccak-f[1600] for 32-bit cores, with its block functions.
 *
 * Lanes are bit-interleaved, as the Keccak team proposed: one word holds a lane's even bits and one
 * its odd bits, so that a lane rotation is two word rotations. Nothing here has 64-bit arithmetic.
 */
#include "falconet_bytes.h"
#include "falconet_keccak.h"
#include "falconet_keccak_tables.h"
#include "falconet_portable.h"

/* The union lets words be read and written in a state that is declared as uint64_t. */
typedef union {
    uint64_t whole;
    uint32_t half[2];
} keccak_lane;

#define KECCAK_ROTATE(word, count) ((word) << (count) % 32 | (word) >> (32 - (count)) % 32)

#define KECCAK_PARITY(x, h)                                                                        \
    (from[x].half[h] ^ from[(x) + 5].half[h] ^ from[(x) + 10].half[h] ^ from[(x) + 15].half[h] ^   \
     from[(x) + 20].half[h])

/* Theta, rho and pi: b<x> becomes half h of lane (x, y). An odd rotation swaps the halves. */
#define KECCAK_FETCH(x, y, h)                                                                      \
    KECCAK_FETCH_FROM(b##x, ((x) + 3 * (y)) % 5, x, ((h) + FALCONET_KECCAK_RHO_TO_##x##y) % 2,     \
                      (FALCONET_KECCAK_RHO_TO_##x##y + 1 - (h)) / 2)
#define KECCAK_FETCH_FROM(b, x, y, h, count)                                                       \
    (b) = from[(x) + 5 * (y)].half[h] ^ effect[x][h];                                              \
    (b) = KECCAK_ROTATE(b, count)

/* Theta's effects, rho, pi and chi, for half h of row y. */
#define KECCAK_HALF_ROW(y, h)                                                                      \
    KECCAK_FETCH(0, y, h);                                                                         \
    KECCAK_FETCH(1, y, h);                                                                         \
    KECCAK_FETCH(2, y, h);                                                                         \
    KECCAK_FETCH(3, y, h);                                                                         \
    KECCAK_FETCH(4, y, h);                                                                         \
    to[5 * (y) + 0].half[h] = b0 ^ (~b1 & b2);                                                     \
    to[5 * (y) + 3].half[h] = b3 ^ (~b4 & b0);                                                     \
    to[5 * (y) + 1].half[h] = b1 ^ (~b2 & b3);                                                     \
    to[5 * (y) + 4].half[h] = b4 ^ (~b0 & b1);                                                     \
    to[5 * (y) + 2].half[h] = b2 ^ (~b3 & b4)

/* One round without iota. Lane (x, y) is at index x + 5y. */
static FALCONET_NOINLINE void keccak_round(keccak_lane to[25], const keccak_lane from[25])
{
    uint32_t even[5] = {KECCAK_PARITY(0, 0), KECCAK_PARITY(1, 0), KECCAK_PARITY(2, 0),
                        KECCAK_PARITY(3, 0), KECCAK_PARITY(4, 0)};
    uint32_t odd[5] = {KECCAK_PARITY(0, 1), KECCAK_PARITY(1, 1), KECCAK_PARITY(2, 1),
                       KECCAK_PARITY(3, 1), KECCAK_PARITY(4, 1)};
    uint32_t effect[5][2] = {{even[4] ^ KECCAK_ROTATE(odd[1], 1), odd[4] ^ even[1]},
                             {even[0] ^ KECCAK_ROTATE(odd[2], 1), odd[0] ^ even[2]},
                             {even[1] ^ KECCAK_ROTATE(odd[3], 1), odd[1] ^ even[3]},
                             {even[2] ^ KECCAK_ROTATE(odd[4], 1), odd[2] ^ even[4]},
                             {even[3] ^ KECCAK_ROTATE(odd[0], 1), odd[3] ^ even[0]}};
    uint32_t b0, b1, b2, b3, b4;
    KECCAK_HALF_ROW(0, 0);
    KECCAK_HALF_ROW(0, 1);
    KECCAK_HALF_ROW(1, 0);
    KECCAK_HALF_ROW(1, 1);
    KECCAK_HALF_ROW(2, 0);
    KECCAK_HALF_ROW(2, 1);
    KECCAK_HALF_ROW(3, 0);
    KECCAK_HALF_ROW(3, 1);
    KECCAK_HALF_ROW(4, 0);
    KECCAK_HALF_ROW(4, 1);
}

/* Inlined, its frame would be added to each of several nested callers. */
FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_keccak_f)(uint64_t state[25])
{
    keccak_lane copy[25];
    keccak_lane *from = (keccak_lane *)state;
    keccak_lane *to = copy;
    /* The number of rounds is even, so the last one writes to the state. */
    for (size_t round = 0; round < FALCONET_KECCAK_ROUNDS; round++) {
        keccak_lane *written = to;
        keccak_round(to, from);
        to[0].half[0] ^= falconet_keccak_interleaved_constants[2 * round];
        to[0].half[1] ^= falconet_keccak_interleaved_constants[2 * round + 1];
        to = from;
        from = written;
    }
}

/* The bits of `second` under the mask trade places with those of `first` that are `distance` up. */
FALCONET_INLINE void keccak_exchange(uint32_t *first, uint32_t *second, unsigned distance,
                                     uint32_t mask)
{
    uint32_t difference = (*first >> distance ^ *second) & mask;
    *second ^= difference;
    *first ^= difference << distance;
}

FALCONET_PORTABLE(void, falconet_keccak_xor_block)
(uint64_t *state, const falconet_keccak_block *block)
{
    keccak_lane *lanes = (keccak_lane *)state;
    for (size_t lane = 0; lane < FALCONET_SHAKE_RATE / 8; lane++) {
        uint32_t even = falconet_load_aligned32(block->bytes + 8 * lane);
        uint32_t odd = falconet_load_aligned32(block->bytes + 8 * lane + 4);
        keccak_exchange(&even, &odd, 16, 0x0000FFFF);
        keccak_exchange(&even, &odd, 8, 0x00FF00FF);
        keccak_exchange(&even, &odd, 4, 0x0F0F0F0F);
        keccak_exchange(&even, &odd, 2, 0x33333333);
        keccak_exchange(&even, &odd, 1, 0x55555555);
        lanes[lane].half[0] ^= even;
        lanes[lane].half[1] ^= odd;
    }
}

FALCONET_PORTABLE(void, falconet_keccak_read_block)
(falconet_keccak_block *block, const uint64_t *state)
{
    const keccak_lane *lanes = (const keccak_lane *)state;
    for (size_t lane = 0; lane < FALCONET_SHAKE_RATE / 8; lane++) {
        uint32_t low = lanes[lane].half[0];
        uint32_t high = lanes[lane].half[1];
        keccak_exchange(&low, &high, 1, 0x55555555);
        keccak_exchange(&low, &high, 2, 0x33333333);
        keccak_exchange(&low, &high, 4, 0x0F0F0F0F);
        keccak_exchange(&low, &high, 8, 0x00FF00FF);
        keccak_exchange(&low, &high, 16, 0x0000FFFF);
        falconet_store_aligned32(block->bytes + 8 * lane, low);
        falconet_store_aligned32(block->bytes + 8 * lane + 4, high);
    }
}
