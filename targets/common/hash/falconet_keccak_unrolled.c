/* The fast Keccak-f[1600] for 64-bit cores, on plain lanes. Lane (x, y) is state[x + 5y]. */
#include "falconet_arch.h"
#include "falconet_keccak.h"
#include "falconet_keccak_tables.h"
#include "falconet_portable.h"

/* Requires: count in [0, 63]. */
FALCONET_INLINE uint64_t keccak_rotate(uint64_t lane, unsigned count)
{
    if (count == 0) {
        return lane;
    }
    return falconet_shift_left64(lane, count) | falconet_shift_right64(lane, 64 - count);
}

#define KECCAK_PARITY(x)                                                                           \
    (from[x] ^ from[(x) + 5] ^ from[(x) + 10] ^ from[(x) + 15] ^ from[(x) + 20])

/* Theta, rho and pi: b<x> becomes lane (x, y). */
#define KECCAK_FETCH(x, y)                                                                         \
    b##x = from[((x) + 3 * (y)) % 5 + 5 * (x)] ^ effect[((x) + 3 * (y)) % 5];                      \
    b##x = keccak_rotate(b##x, FALCONET_KECCAK_RHO_TO_##x##y)

/* Theta's effects, rho, pi and chi, for row y. */
#define KECCAK_ROW(y)                                                                              \
    KECCAK_FETCH(0, y);                                                                            \
    KECCAK_FETCH(1, y);                                                                            \
    KECCAK_FETCH(2, y);                                                                            \
    KECCAK_FETCH(3, y);                                                                            \
    KECCAK_FETCH(4, y);                                                                            \
    to[5 * (y) + 0] = b0 ^ (~b1 & b2);                                                             \
    to[5 * (y) + 1] = b1 ^ (~b2 & b3);                                                             \
    to[5 * (y) + 2] = b2 ^ (~b3 & b4);                                                             \
    to[5 * (y) + 3] = b3 ^ (~b4 & b0);                                                             \
    to[5 * (y) + 4] = b4 ^ (~b0 & b1)

/* One round without iota. */
static FALCONET_NOINLINE void keccak_round(uint64_t to[25], const uint64_t from[25])
{
    uint64_t parity[5] = {KECCAK_PARITY(0), KECCAK_PARITY(1), KECCAK_PARITY(2), KECCAK_PARITY(3),
                          KECCAK_PARITY(4)};
    uint64_t effect[5] = {
        parity[4] ^ keccak_rotate(parity[1], 1), parity[0] ^ keccak_rotate(parity[2], 1),
        parity[1] ^ keccak_rotate(parity[3], 1), parity[2] ^ keccak_rotate(parity[4], 1),
        parity[3] ^ keccak_rotate(parity[0], 1)};
    uint64_t b0, b1, b2, b3, b4;
    KECCAK_ROW(0);
    KECCAK_ROW(1);
    KECCAK_ROW(2);
    KECCAK_ROW(3);
    KECCAK_ROW(4);
}

/* Inlined, its frame would be added to each of several nested callers. */
FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_keccak_f)(uint64_t state[25])
{
    uint64_t copy[25];
    for (size_t round = 0; round < FALCONET_KECCAK_ROUNDS; round += 2) {
        keccak_round(copy, state);
        copy[0] ^= falconet_keccak_round_constants[round];
        keccak_round(state, copy);
        state[0] ^= falconet_keccak_round_constants[round + 1];
    }
}
