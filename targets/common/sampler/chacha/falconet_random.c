#include "falconet_random.h"

/* The assembly kernel relies on these offsets. */
FALCONET_STATIC_ASSERT(random_layout, offsetof(falconet_random, key) == 512 &&
                                          offsetof(falconet_random, counter) == 560 &&
                                          offsetof(falconet_random, offset) == 568);

void falconet_random_start(falconet_random *random, const uint8_t seed[FALCONET_RANDOM_SEED_BYTES])
{
    for (size_t i = 0; i < 12; i++) {
        random->key[i] = falconet_load32(seed + 4 * i);
    }
    random->counter = falconet_load32(seed + 48) | (uint64_t)falconet_load32(seed + 52) << 32;
    random->offset = FALCONET_RANDOM_BUFFER_BYTES;
}
