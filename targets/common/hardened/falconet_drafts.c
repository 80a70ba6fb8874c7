/* From two runs of the signer to one signature. falconet_sign_twice.h states the contracts. */
#include "falconet_sign_twice.h"
#include "falconet_bytes.h"
#include "falconet_format_tables.h"

FALCONET_STATIC_ASSERT(drafts_fit, 2 * sizeof(falconet_draft) <= FALCONET_DRAFTS_BYTES);

FALCONET_SEALED falconet_status falconet_sign_status(const falconet_sign_record *first,
                                                     const falconet_sign_record *second)
{
    uint32_t status = first->status;
    uint32_t again = second->status;
    if (status == FALCONET_ERROR_SAMPLER_BUSY || again == FALCONET_ERROR_SAMPLER_BUSY) {
        /* Untracked: Only an external sampler can be busy, and its stand-in never is. */
        return FALCONET_ERROR_SAMPLER_BUSY;
    }
    return falconet_common_status(status, again);
}

FALCONET_SEALED falconet_status falconet_signature_status(const falconet_sign_record *first,
                                                          const falconet_sign_record *second)
{
    falconet_status status = falconet_sign_status(first, second);
    if (status == FALCONET_OK &&
        (second->sig[0] != FALCONET_SIGNATURE_HEADER || *second->sig_len == 0)) {
        return FALCONET_ERROR_FAULT;
    }
    return status;
}

/* Signatures are public, so this may branch. It is sealed, since it must compare twice. */
static FALCONET_SEALED int matches_draft(const uint8_t *sig, size_t sig_len,
                                         const falconet_draft *draft)
{
    return sig_len == draft->length && !falconet_difference(sig, draft->bytes, sig_len);
}

FALCONET_SEALED void falconet_release_draft(const falconet_sign_record *first,
                                            const falconet_sign_record *second)
{
    const falconet_draft *draft = first->draft;
    if (falconet_sign_status(first, second) == FALCONET_OK &&
        matches_draft(draft->bytes, draft->length, second->draft) &&
        !falconet_sampler_tables_damaged()) {
        falconet_copy(first->sig, draft->bytes, draft->length);
        *first->sig_len = draft->length;
    }
}

FALCONET_SEALED void falconet_audit_release(const falconet_sign_record *first,
                                            falconet_sign_record *second)
{
    falconet_status status = falconet_sign_status(first, second);
    /* A stray store of the length may have hit one of the drafts, so both must have that length. */
    if (status == FALCONET_OK && *second->sig_len == first->draft->length &&
        matches_draft(second->sig, *second->sig_len, second->draft)) {
        return;
    }
    falconet_wipe(second->sig, FALCONET_SIGNATURE_BYTES);
    *second->sig_len = 0;
    /* The status comes last, so that no skip reaches the wipe and still reports success. */
    if (falconet_opaque(status) == FALCONET_OK) {
        second->status = FALCONET_ERROR_FAULT;
    }
}
