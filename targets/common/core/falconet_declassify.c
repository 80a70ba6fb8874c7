/* The calls that declassify a fact. A checker finds them by name, and reads their arguments. */
#include "falconet_secrets.h"

FALCONET_SEALED uint32_t falconet_declassify(falconet_public_fact fact, uint32_t bit)
{
    FALCONET_KEEP_WORD(fact, bit);
    return bit;
}

FALCONET_SEALED void falconet_declassify_bytes(falconet_public_fact fact, const void *bytes,
                                               size_t length)
{
    FALCONET_KEEP_BYTES(fact, bytes, length);
}
