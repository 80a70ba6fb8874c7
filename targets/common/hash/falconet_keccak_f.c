/* Keccak-f[1600] as FIPS 202 states it. Lane (x, y) is state[x + 5y]. */
#include "falconet_arch.h"
#include "falconet_keccak.h"
#include "falconet_keccak_tables.h"
#include "falconet_portable.h"

/* Requires: count in [1, 63]. */
static uint64_t rotate_lane(uint64_t lane, unsigned count)
{
    return falconet_shift_left64(lane, count) | falconet_shift_right64(lane, 64 - count);
}

/* Inlined, its frame would be added to each of several nested callers. */
FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_keccak_f)(uint64_t state[25])
{
    for (unsigned round = 0; round < FALCONET_KECCAK_ROUNDS; round++) {
        /* Theta. The ends of `parity` repeat columns 4 and 0, so that no index wraps. */
        uint64_t parity[7];
        for (unsigned x = 0; x < 5; x++) {
            parity[x + 1] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
        }
        parity[0] = parity[5];
        parity[6] = parity[1];
        for (unsigned x = 0; x < 5; x++) {
            uint64_t effect = parity[x] ^ rotate_lane(parity[x + 2], 1);
            state[x] ^= effect;
            state[x + 5] ^= effect;
            state[x + 10] ^= effect;
            state[x + 15] ^= effect;
            state[x + 20] ^= effect;
        }

        /* Rho and pi. Pi moves the 24 lanes other than lane 0 along a single cycle. */
        uint64_t moving = state[1];
        for (unsigned step = 0; step < 24; step++) {
            uint64_t *place = &state[falconet_keccak_cycle[step]];
            uint64_t displaced = *place;
            *place = rotate_lane(moving, falconet_keccak_cycle_rotations[step]);
            moving = displaced;
        }

        /* Chi, then iota. */
        for (uint64_t *row = state; row < state + 25; row += 5) {
            uint64_t first = row[0];
            uint64_t second = row[1];
            row[0] ^= ~second & row[2];
            row[1] ^= ~row[2] & row[3];
            row[2] ^= ~row[3] & row[4];
            row[3] ^= ~row[4] & first;
            row[4] ^= ~first & second;
        }
        state[0] ^= falconet_keccak_round_constants[round];
    }
}
