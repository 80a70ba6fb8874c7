/*
 * Keccak-f[1600], and the two functions that move a SHAKE256 block into and out of its state.
 *
 * Each kernel chooses its own layout of the state. In every layout, 200 zero bytes are the zero
 * state.
 *
 * Timing:   no branch or address depends on the state or a block.
 */
#ifndef FALCONET_KECCAK_H
#define FALCONET_KECCAK_H

#include <stdint.h>

#define FALCONET_SHAKE_RATE 136

/* The bytes of one block in stream order, aligned for word access. */
typedef union {
    uint8_t bytes[FALCONET_SHAKE_RATE];
    uint64_t alignment;
} falconet_keccak_block;

void falconet_keccak_f(uint64_t state[25]);

/*
 * XOR a block into the first 17 lanes. Given the size of the state, GCC 12 with -flto takes it for
 * a smaller member of the same union, and warns of an overflow.
 */
void falconet_keccak_xor_block(uint64_t *state, const falconet_keccak_block *block);

/* Copy the first 17 lanes out. */
void falconet_keccak_read_block(falconet_keccak_block *block, const uint64_t *state);

#endif
