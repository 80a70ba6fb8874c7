#include "falconet_cleanup.h"
#include "falconet_cleanup_tables.h"
#include "falconet_secrets.h"

/* Unoptimised code keeps every variable of every inlined function on the stack. */
#if defined(__OPTIMIZE__)
#define KEYGEN_DEPTH FALCONET_KEYGEN_WIPED_STACK
#define SIGNING_DEPTH FALCONET_SIGN_WIPED_STACK
#else
#define KEYGEN_DEPTH FALCONET_KEYGEN_WIPED_STACK_UNOPTIMIZED
#define SIGNING_DEPTH FALCONET_SIGN_WIPED_STACK_UNOPTIMIZED
#endif

/* Where falconet_arch.h has no way for this compiler and core, C can at least wipe the stack. */
#if !defined(FALCONET_CLEAN)
#define FALCONET_CLEANER FALCONET_SEALED
#define FALCONET_CLEAN(depth)                                                                      \
    volatile uint64_t dead_stack[(depth) / 8];                                                     \
    for (size_t left = (depth) / 8; left > 0; left--) {                                            \
        dead_stack[left - 1] = 0;                                                                  \
    }                                                                                              \
    (void)dead_stack
#endif

FALCONET_CLEANER void falconet_clean_after_keygen(void)
{
    FALCONET_CLEAN(KEYGEN_DEPTH);
}

FALCONET_CLEANER void falconet_clean_after_signing(void)
{
    FALCONET_CLEAN(SIGNING_DEPTH);
}
