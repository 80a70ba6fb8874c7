/* What the hardened calls that take a secret share. falconet_twice.h gives the method. */
#ifndef FALCONET_SIGN_TWICE_H
#define FALCONET_SIGN_TWICE_H

#include "falconet_cleanup.h"
#include "falconet_table_check.h"
#include "falconet_twice.h"

/* A run's signature. It stays in the work area until the other run has made the same one. */
typedef struct {
    size_t length;
    uint8_t bytes[FALCONET_SIGNATURE_BYTES];
} falconet_draft;

/* One run's own record of the arguments, and its status. Each call fills in those that it has. */
typedef volatile struct {
    uint32_t status, checksum;
    uint8_t *sig;
    size_t *sig_len;
    const uint8_t *msg;
    size_t msg_len;
    const falconet_mode *mode;
    const void *key;
    size_t key_len;
    const uint8_t *seed;
    size_t seed_len;
    falconet_stream *stream;
    void *work;
    falconet_draft *draft;
} falconet_sign_record;

/* Each run has its own half of a stream, and its own draft. They use the work area in turn. */
#define FALCONET_RECORD_STREAMS(whole)                                                             \
    (first.stream = (whole), second.stream = (falconet_stream *)(whole)->kept)
#define FALCONET_RECORD_WORK(area)                                                                 \
    (FALCONET_RECORD(work, area), first.draft = (falconet_draft *)(area)->kept,                    \
     second.draft = (falconet_draft *)(area)->kept + 1)

/* For a call that lacks one of the inputs which have a checksum. */
#define FALCONET_RECORD_NONE(bytes) (FALCONET_RECORD(bytes, NULL), FALCONET_RECORD(bytes##_len, 0))

#define FALCONET_DRAFTS_BYTES sizeof(((falconet_sign_work *)NULL)->kept)

typedef void falconet_sign_run(falconet_sign_record *record);

/*
 * A skip can leave a stale pointer in a register, so that the first run writes over an input before
 * it has read it. Both runs would then agree on the wrong message, or on a seed of zeros. So mode,
 * message and seed get a checksum before the first run and after the second. Keys need none, since
 * each run tests them.
 */
uint32_t falconet_checksum(uint32_t sum, const uint8_t *bytes, size_t length);
void falconet_note_inputs(falconet_sign_record *first);

/* If they have changed, record a fault and return 1. The stack must be wiped afterwards. */
uint32_t falconet_audit_inputs(falconet_sign_record *first, falconet_sign_record *second);

/* The status on which both runs agree. An external sampler that was busy for either is no fault. */
falconet_status falconet_sign_status(const falconet_sign_record *first,
                                     const falconet_sign_record *second);

/* The same, but a success whose signature or length has since been wiped is a fault. */
falconet_status falconet_signature_status(const falconet_sign_record *first,
                                          const falconet_sign_record *second);

/*
 * Copy the first draft to the caller, if both runs succeeded, the drafts are equal, and the
 * sampler's tables are still intact.
 */
void falconet_release_draft(const falconet_sign_record *first, const falconet_sign_record *second);

/*
 * Compare what the caller now has with the second draft. If it differs, or if a run failed, wipe it
 * and record the failure.
 */
void falconet_audit_release(const falconet_sign_record *first, falconet_sign_record *second);

/* Steps 2 and 3 of the method, for a call that gives no signature. */
FALCONET_INLINE falconet_status falconet_step_twice(falconet_sign_run *once,
                                                    falconet_sign_record *first,
                                                    falconet_sign_record *second)
{
    second->status = FALCONET_ERROR_FAULT;
    falconet_note_inputs(first);
    once(first);
    once(second);
    if (falconet_audit_inputs(first, second)) {
        /* Untracked: Only a fault of the hardware leads here. */
        falconet_wipe(first->stream, sizeof(falconet_stream));
    }
    falconet_clean_after_signing();
    falconet_status status = falconet_sign_status(first, second);
    return (falconet_status)(status | falconet_sign_status(first, second));
}

/*
 * The same for a call that signs. Nothing is written to sig until both runs have ended, so it may
 * hold the message, and a faulty signature is never there, not even for a moment.
 * `stream_len` is the size of the stream that the call ends, or 0.
 */
FALCONET_INLINE falconet_status falconet_sign_twice(falconet_sign_run *once,
                                                    falconet_sign_record *first,
                                                    falconet_sign_record *second, size_t stream_len)
{
    first->status = FALCONET_ERROR_FAULT;
    second->status = FALCONET_ERROR_FAULT;
    *second->sig_len = 0;
    if (falconet_sampler_tables_damaged()) {
        /* Untracked: Only a fault of the hardware leads here. */
        falconet_wipe(first->work, (size_t)((uint8_t *)first->draft - (uint8_t *)first->work));
        if (stream_len > 0) {
            /* Untracked: Only a fault of the hardware leads here. */
            falconet_wipe(first->stream, stream_len);
        }
    } else {
        falconet_note_inputs(first);
        once(first);
        once(second);
        (void)falconet_audit_inputs(first, second);
    }
    falconet_release_draft(first, second);
    falconet_audit_release(first, second);
    falconet_wipe(first->draft, FALCONET_DRAFTS_BYTES);
    /* Only now, since copying and comparing leave a draft's bytes in registers. */
    falconet_clean_after_signing();
    falconet_status status = falconet_signature_status(first, second);
    return (falconet_status)(status | falconet_signature_status(first, second));
}

#endif
