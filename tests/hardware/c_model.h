/* The library's own sampler, with its generator replaced by given bytes. */
#include "falconet_fixed_sampler.h"

#include <string.h>

static const uint8_t *given;

#ifdef FALCONET_RANDOM_BUFFER_BYTES
#define BLOCK_BYTES FALCONET_RANDOM_BUFFER_BYTES

void falconet_random_refill(falconet_random *random)
{
    memcpy(random->buffer, given, BLOCK_BYTES);
    given += BLOCK_BYTES;
    random->offset = 0;
}
#else
#define BLOCK_BYTES FALCONET_SHAKE_RATE

void falconet_shake_next_block(falconet_shake *shake)
{
    memcpy(shake->block.bytes, given, BLOCK_BYTES);
    given += BLOCK_BYTES;
    shake->offset = 0;
}

void falconet_shake_squeeze(falconet_shake *shake, void *output, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        ((uint8_t *)output)[i] = (uint8_t)falconet_random_byte(shake);
    }
}
#endif

/* Results as the core packs them. Requires: there are enough bytes, in whole blocks. */
__attribute__((visibility("default"))) void model_run(uint32_t *results, const uint64_t *requests,
                                                      size_t count, const uint8_t *bytes)
{
    falconet_random random;
    random.offset = BLOCK_BYTES;
    given = bytes;
    for (size_t i = 0; i < count; i++, requests += 3) {
        falconet_fixed_sampler sampler = {&random, 0};
        falconet_fixed_gaussian gaussian;
        falconet_fixed_set_width(&gaussian, requests[2]);
        results[i] = 0;
        for (size_t part = 0; part < 2; part++) {
            gaussian.centre = requests[part];
            results[i] |= (uint32_t)(falconet_fixed_samplerz(&sampler, &gaussian) & 0xFF)
                          << 8 * part;
        }
        results[i] = sampler.stalled ? 0x18080 : results[i];
    }
}
