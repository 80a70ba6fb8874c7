/*
 * A program written against the header of 0.1.0. It must never need a change.
 *
 * Standard input holds an expanded key, a prepared key and a signature that 0.1.0 stored, all for
 * the seed 0, 1, ... 47. The exit status is the number of the first step that goes wrong.
 */
#include "falconet.h"

#include <stdio.h>
#include <string.h>

static const uint8_t text[] = "firmware 1.2.3\n";
static const size_t text_len = sizeof text - 1;

static union {
    falconet_keygen_work keygen;
    falconet_key_work key;
    falconet_sign_work sign;
    falconet_sign_expanded_work expanded;
    falconet_verify_work verify;
    falconet_verify_batch_work batch;
    falconet_self_test_work self_test;
} work;
static falconet_expanded_key expanded;
static falconet_prepared_key prepared;
static uint8_t pk[FALCONET_PUBLIC_KEY_BYTES], sk[FALCONET_SECRET_KEY_BYTES], seed[48];
static uint8_t stored[FALCONET_SIGNATURE_BYTES], sig[FALCONET_SIGNATURE_BYTES];
static size_t sig_len;
static int steps, first_failure;

static void expect(int holds)
{
    steps++;
    if (!holds && first_failure == 0) {
        first_failure = steps;
    }
}

static void expect_stored_signature(falconet_status status)
{
    expect(status == FALCONET_OK && sig_len == sizeof stored && !memcmp(sig, stored, sig_len));
    memset(sig, 0, sizeof sig);
}

static void sign(void)
{
    falconet_stream stream;
    expect_stored_signature(
        falconet_sign(sig, &sig_len, text, text_len, sk, sizeof sk, seed, sizeof seed, &work.sign));
    expect_stored_signature(falconet_sign_expanded(sig, &sig_len, text, text_len, NULL, &expanded,
                                                   seed, sizeof seed, &work.expanded));
    expect(falconet_sign_init(&stream, NULL, sk, sizeof sk, seed, sizeof seed) == FALCONET_OK);
    expect(falconet_sign_update(&stream, text, text_len) == FALCONET_OK);
    expect_stored_signature(
        falconet_sign_final(sig, &sig_len, &stream, sk, sizeof sk, seed, sizeof seed, &work.sign));
    expect(falconet_sign(sig, &sig_len, text, text_len, sk, sizeof sk, seed, 1, &work.sign) ==
           FALCONET_ERROR_SEED_LENGTH);
}

static void verify(void)
{
    const falconet_mode plain = {FALCONET_INPUT_MESSAGE, NULL, 0};
    const falconet_batch_item item = {stored, sizeof stored, text, text_len, &plain, pk, sizeof pk};
    falconet_status verdict = FALCONET_ERROR_MODE;
    expect(falconet_verify(stored, sizeof stored, text, text_len, pk, sizeof pk, &work.verify) ==
           FALCONET_OK);
    expect(falconet_verify(stored, sizeof stored, text, 3, pk, sizeof pk, &work.verify) ==
           FALCONET_ERROR_SIGNATURE_MISMATCH);
    expect(falconet_verify_prepared(stored, sizeof stored, text, text_len, &plain, &prepared,
                                    &work.verify) == FALCONET_OK);
    expect(falconet_verify_batch(&verdict, &item, 1, &work.batch) == FALCONET_OK);
    expect(verdict == FALCONET_OK);
}

int main(void)
{
    expect(fread(&expanded, FALCONET_EXPANDED_KEY_BYTES, 1, stdin) == 1);
    expect(fread(&prepared, FALCONET_PREPARED_KEY_BYTES, 1, stdin) == 1);
    expect(fread(stored, sizeof stored, 1, stdin) == 1 && getchar() == EOF);
    for (size_t i = 0; i < sizeof seed; i++) {
        seed[i] = (uint8_t)i;
    }
    expect(falconet_keygen(pk, sk, seed, sizeof seed, &work.keygen) == FALCONET_OK);
    expect(falconet_check_secret_key(sk, sizeof sk, &work.sign) == FALCONET_OK);
    expect(falconet_public_key(pk, sk, sizeof sk, &work.key) == FALCONET_OK);
    sign();
    verify();
    expect(falconet_self_test(&work.self_test) == FALCONET_OK);
    return first_failure;
}
