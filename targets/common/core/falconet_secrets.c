#include "falconet_secrets.h"
#include "falconet_bytes.h"
#include "falconet_string.h"

/* Bytes between two yield points: few enough even for a memset that stores one at a time. */
#define WIPED_AT_ONCE 4096

FALCONET_NOINLINE void falconet_reuse(const void *memory)
{
    falconet_escape(memory);
}

void falconet_copy(void *to, const void *from, size_t length)
{
    uint8_t *target = to;
    const uint8_t *source = from;
    const uint8_t *words_end = source + (length & ~(size_t)3);
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        /* Opaque, so that the compiler does not turn this into memcpy: a verifier needs no libc. */
        for (; source != words_end; source += 4, target += 4) {
            uint32_t word = falconet_opaque(falconet_load_aligned32(source));
            falconet_store_aligned32(target, word);
        }
    }
    for (; source != words_end; source += 4, target += 4) {
        const falconet_lone_byte *in = source;
        falconet_lone_byte *out = target;
        /* Loads in a row take a cycle less each. */
        uint32_t first = in[0];
        uint32_t second = in[1];
        uint32_t third = in[2];
        uint32_t fourth = in[3];
        out[0] = (uint8_t)first;
        out[1] = (uint8_t)second;
        out[2] = (uint8_t)third;
        out[3] = (uint8_t)fourth;
    }
    for (size_t i = 0; i < length % 4; i++) {
        ((falconet_lone_byte *)target)[i] = ((const falconet_lone_byte *)source)[i];
    }
}

#if FALCONET_YIELDS
/* Apart, so that a short wipe computes no address that a skipped instruction could move. */
static FALCONET_NOINLINE void wipe_in_pieces(uint8_t *next, size_t length)
{
    for (; length > WIPED_AT_ONCE; length -= WIPED_AT_ONCE) {
        FALCONET_YIELD();
        memset(next, 0, WIPED_AT_ONCE);
        next += WIPED_AT_ONCE;
    }
    memset(next, 0, length);
    falconet_reuse(next);
}
#endif

/* Inlined, a short memset would become word stores at any alignment. */
FALCONET_NOINLINE void falconet_wipe(void *memory, size_t length)
{
#if FALCONET_YIELDS
    if (length > WIPED_AT_ONCE) {
        wipe_in_pieces(memory, length);
        return;
    }
#endif
    memset(memory, 0, length);
    falconet_reuse(memory);
}
