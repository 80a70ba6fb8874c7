/* Notices that a run has overwritten the caller's inputs. falconet_sign_twice.h gives the reason.
 */
#include "falconet_sign_twice.h"
#include "falconet_stored.h"
#include "falconet_yield.h"

#define MOST_CONTEXT_BYTES 255
/* Not 0: after a skip, a stray jump to some return could pass a sum of 0 off as FALCONET_OK. */
#define FIRST_SUM 0xA5U

FALCONET_SEALED uint32_t falconet_checksum(uint32_t sum, const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        FALCONET_YIELD_EVERY(1024, i);
        sum = falconet_checksum_step(sum, bytes[i]);
    }
    return sum;
}

static uint32_t checksum_of_inputs(const falconet_sign_record *record)
{
    const falconet_mode *mode = record->mode;
    uint32_t sum = FIRST_SUM;
    if (mode != NULL) {
        sum ^= (uint32_t)mode->input << 8 ^ (uint32_t)mode->context_len;
        /* The runs refuse any other context without reading it. */
        if (mode->context != NULL && mode->context_len <= MOST_CONTEXT_BYTES) {
            sum = falconet_checksum(sum, mode->context, mode->context_len);
        }
    }
    sum = falconet_checksum(sum, record->msg, record->msg_len);
    return falconet_checksum(sum, record->seed, record->seed_len);
}

FALCONET_SEALED void falconet_note_inputs(falconet_sign_record *first)
{
    first->checksum = checksum_of_inputs(first);
}

FALCONET_SEALED uint32_t falconet_audit_inputs(falconet_sign_record *first,
                                               falconet_sign_record *second)
{
    first->checksum ^= checksum_of_inputs(second);
    uint32_t have_changed = falconet_declassify_any(FALCONET_PUBLIC_RUNS_DIFFER, first->checksum);
    first->checksum = 0;
    if (have_changed) {
        second->status = FALCONET_ERROR_FAULT;
    }
    return have_changed;
}
