#include "falconet_shake.h"
#include "falconet_bytes.h"

/* `volatile` keeps the clearing loops from becoming memset, so that a verifier needs no libc. */
void falconet_shake_start(falconet_shake *shake)
{
    volatile uint64_t *state = shake->state;
    for (size_t lane = 0; lane < sizeof shake->state / sizeof *state; lane++) {
        state[lane] = 0;
    }
    shake->offset = 0;
    FALCONET_YIELD();
}

void falconet_shake_absorb(falconet_shake *shake, const void *data, size_t length)
{
    const uint8_t *next = data;
    while (length > 0) {
        size_t room = FALCONET_SHAKE_RATE - shake->offset;
        size_t taken = length < room ? length : room;
        falconet_copy(shake->block.bytes + shake->offset, next, taken);
        shake->offset += (uint32_t)taken;
        next += taken;
        length -= taken;
        if (shake->offset == FALCONET_SHAKE_RATE) {
            falconet_keccak_xor_block(shake->state, &shake->block);
            falconet_keccak_f(shake->state);
            FALCONET_YIELD();
            shake->offset = 0;
        }
    }
}

void falconet_shake_finish(falconet_shake *shake)
{
    uint8_t *suffix = shake->block.bytes + shake->offset;
    volatile uint8_t *unused = shake->block.bytes + FALCONET_SHAKE_RATE;
    do {
        *--unused = 0;
    } while (unused != suffix);
    *suffix = FALCONET_SHAKE_SUFFIX;
    shake->block.bytes[FALCONET_SHAKE_RATE - 1] |= FALCONET_SHAKE_LAST_BIT;
    falconet_keccak_xor_block(shake->state, &shake->block);
    falconet_shake_next_block(shake);
}

void falconet_shake_next_block(falconet_shake *shake)
{
    falconet_keccak_f(shake->state);
    FALCONET_YIELD();
    falconet_keccak_read_block(&shake->block, shake->state);
    shake->offset = 0;
}

void falconet_shake_squeeze(falconet_shake *shake, void *output, size_t length)
{
    uint8_t *next = output;
    while (length > 0) {
        if (shake->offset == FALCONET_SHAKE_RATE) {
            /* Untracked: Falcon never squeezes more than one block with this function. */
            falconet_shake_next_block(shake);
        }
        size_t taken = FALCONET_SHAKE_RATE - shake->offset;
        if (taken > length) {
            taken = length;
        }
        falconet_copy(next, shake->block.bytes + shake->offset, taken);
        shake->offset += (uint32_t)taken;
        next += taken;
        length -= taken;
    }
}
