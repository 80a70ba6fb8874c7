/* Timing: branches depend on the wrapper's flags and room alone, never on a sample. */
#include "falconet_sampler_driver.h"
#include "falconet_sampler_answers_tables.h"
#include "falconet_sampler_registers_tables.h"

/*
 * How often to poll before the core counts as stalled. A read takes at least two clock cycles. The
 * slowest form would reject all trials of both samples in half that many reads, even if every
 * BerExp read all its bytes.
 */
#define MOST_POLLS (UINT32_C(1) << 20)
#define CHACHA_KEY_WORDS 12
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The place in session->driver that says whether the core makes its own random bytes. */
#define IS_KEYED 0

static void write_wide(uint32_t offset, uint64_t value)
{
    falconet_sampler_write(offset, (uint32_t)value);
    falconet_sampler_write(offset, (uint32_t)(value >> 32));
}

static falconet_status wipe_core(uint32_t command)
{
    falconet_sampler_write(FALCONET_SAMPLER_AT_CONTROL, command);
    for (uint32_t polls = 0; polls < MOST_POLLS; polls++) {
        if (!(falconet_sampler_read(FALCONET_SAMPLER_AT_STATUS) & FALCONET_SAMPLER_FLAG_WIPING)) {
            return FALCONET_OK;
        }
    }
    return FALCONET_ERROR_SAMPLER;
}

static falconet_status start_stream(falconet_sampler_session *session, uint32_t flags)
{
    falconet_status status = wipe_core(FALCONET_SAMPLER_DO_WIPE);
    session->driver[IS_KEYED] = session->chacha_key != NULL && flags & FALCONET_SAMPLER_FLAG_CHACHA;
    if (status == FALCONET_OK && session->driver[IS_KEYED]) {
        for (size_t i = 0; i < CHACHA_KEY_WORDS; i++) {
            falconet_sampler_write(FALCONET_SAMPLER_AT_KEY, session->chacha_key[i]);
        }
        write_wide(FALCONET_SAMPLER_AT_KEY, session->chacha_counter);
    }
    return status;
}

/* A fault, or a lost claim, as after a reset of the core. */
static int is_disturbed(uint32_t flags)
{
    return (flags & (FALCONET_SAMPLER_FLAG_CLAIMED | FALCONET_SAMPLER_FLAG_FAULT |
                     FALCONET_SAMPLER_FLAG_WIPING)) != FALCONET_SAMPLER_FLAG_CLAIMED;
}

static int32_t signed_byte(uint32_t bits)
{
    return (int32_t)((bits & 0xFF) ^ 0x80) - 0x80;
}

falconet_status falconet_sampler_draw(falconet_sampler_session *session, int32_t samples[2],
                                      const uint64_t centres[2], uint64_t kappa)
{
    write_wide(FALCONET_SAMPLER_AT_REQUEST, centres[0]);
    write_wide(FALCONET_SAMPLER_AT_REQUEST, centres[1]);
    write_wide(FALCONET_SAMPLER_AT_REQUEST, kappa);
    for (uint32_t polls = 0; polls < MOST_POLLS; polls++) {
        uint32_t result = falconet_sampler_read(FALCONET_SAMPLER_AT_RESULT);
        if (is_disturbed(result)) {
            return FALCONET_ERROR_SAMPLER_FAULT;
        }
        if (result & FALCONET_SAMPLER_FLAG_VALID) {
            /* A request from anyone else would make us pair results with the wrong centres. */
            if (result & FALCONET_SAMPLER_FLAG_PENDING) {
                return FALCONET_ERROR_SAMPLER_FAULT;
            }
            samples[0] = signed_byte(result);
            samples[1] = signed_byte(result >> 8);
            return result & FALCONET_SAMPLER_FLAG_GAVE_UP ? FALCONET_ERROR_SAMPLER : FALCONET_OK;
        }
        if (!session->driver[IS_KEYED]) {
            for (uint32_t room = result >> FALCONET_SAMPLER_ROOM_SHIFT & 0xFF; room > 0; room--) {
                falconet_sampler_write(FALCONET_SAMPLER_AT_RANDOM,
                                       session->next_word(session->stream));
            }
        }
    }
    return FALCONET_ERROR_SAMPLER;
}

/* The test's stream, and zeros after it, since the core reads ahead. */
static uint32_t next_test_word(void *stream)
{
    size_t *used = stream;
    return *used < COUNT_OF(falconet_sampler_test_stream) ? falconet_sampler_test_stream[(*used)++]
                                                          : 0;
}

static int gives_known_answers(uint32_t flags, int keyed)
{
    const uint32_t *words = falconet_sampler_test_key;
    const int8_t *expected = falconet_sampler_test_samples;
    size_t used = 0;
    falconet_sampler_session test = {0, next_test_word, &used, NULL, 0, {0, 0}};
    if (keyed) {
        test.chacha_key = words;
        test.chacha_counter = words[CHACHA_KEY_WORDS] | (uint64_t)words[CHACHA_KEY_WORDS + 1] << 32;
        expected += (size_t)2 * FALCONET_SAMPLER_TEST_LEAVES;
    }
    int agrees = start_stream(&test, flags) == FALCONET_OK;
    for (size_t leaf = 0; agrees && leaf < FALCONET_SAMPLER_TEST_LEAVES; leaf++) {
        const uint64_t *request = falconet_sampler_test_requests + 3 * leaf;
        int32_t samples[2];
        agrees = falconet_sampler_draw(&test, samples, request, request[2]) == FALCONET_OK &&
                 samples[0] == expected[2 * leaf] && samples[1] == expected[2 * leaf + 1];
    }
    return agrees;
}

/* The wrapper remembers the verdict, so the test runs again after any reset or new bitstream. */
static falconet_status test_once(const falconet_sampler_session *session, uint32_t flags)
{
    if (flags & FALCONET_SAMPLER_FLAG_TESTED) {
        return FALCONET_OK;
    }
    int has_source = session->chacha_key != NULL && flags & FALCONET_SAMPLER_FLAG_CHACHA;
    if (!gives_known_answers(flags, 0) || (has_source && !gives_known_answers(flags, 1))) {
        return FALCONET_ERROR_SELF_TEST;
    }
    falconet_sampler_write(FALCONET_SAMPLER_AT_CONTROL, FALCONET_SAMPLER_DO_PASSED);
    return FALCONET_OK;
}

falconet_status falconet_sampler_open(falconet_sampler_session *session)
{
    /* Library, driver and core must all come from one scheme, degree and revision. */
    if (session->identity != FALCONET_SAMPLER_TEST_IDENTITY ||
        falconet_sampler_read(FALCONET_SAMPLER_AT_MAGIC) != FALCONET_SAMPLER_MAGIC ||
        falconet_sampler_read(FALCONET_SAMPLER_AT_VERSION) != (uint32_t)session->identity ||
        falconet_sampler_read(FALCONET_SAMPLER_AT_TABLES) != session->identity >> 32) {
        return FALCONET_ERROR_SAMPLER_FAULT;
    }
    if (falconet_sampler_read(FALCONET_SAMPLER_AT_CLAIM) != 1) {
        return FALCONET_ERROR_SAMPLER_BUSY;
    }
    uint32_t flags = falconet_sampler_read(FALCONET_SAMPLER_AT_STATUS);
    falconet_status status = test_once(session, flags);
    if (status == FALCONET_OK) {
        status = start_stream(session, flags);
    }
    if (status != FALCONET_OK) {
        (void)falconet_sampler_release();
    }
    return status;
}

falconet_status falconet_sampler_release(void)
{
    return wipe_core(FALCONET_SAMPLER_DO_RELEASE);
}

falconet_status falconet_sampler_close(falconet_sampler_session *session)
{
    (void)session;
    uint32_t flags = falconet_sampler_read(FALCONET_SAMPLER_AT_STATUS);
    falconet_status status = falconet_sampler_release();
    return is_disturbed(flags) || flags & FALCONET_SAMPLER_FLAG_PENDING
               ? FALCONET_ERROR_SAMPLER_FAULT
               : status;
}
