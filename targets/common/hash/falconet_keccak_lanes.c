/* The block functions of falconet_keccak.h, for a state of plain 64-bit lanes. */
#include "falconet_bytes.h"
#include "falconet_keccak.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_keccak_xor_block)
(uint64_t *state, const falconet_keccak_block *block)
{
    for (size_t lane = 0; lane < FALCONET_SHAKE_RATE / 8; lane++) {
        const uint8_t *bytes = block->bytes + 8 * lane;
        state[lane] ^= falconet_load_aligned32(bytes) | (uint64_t)falconet_load_aligned32(bytes + 4)
                                                            << 32;
    }
}

FALCONET_PORTABLE(void, falconet_keccak_read_block)
(falconet_keccak_block *block, const uint64_t *state)
{
    for (size_t lane = 0; lane < FALCONET_SHAKE_RATE / 8; lane++) {
        uint64_t value = state[lane];
        falconet_store_aligned32(block->bytes + 8 * lane, (uint32_t)value);
        falconet_store_aligned32(block->bytes + 8 * lane + 4, (uint32_t)(value >> 32));
    }
}
