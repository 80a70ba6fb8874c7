/* The attributes of a function that wipes the stack, and whose whole body is assembly. */
#ifndef FALCONET_NAKED_H
#define FALCONET_NAKED_H

#include "falconet_compiler.h"

/* A compiled function would have a frame: with gaps, and perhaps a secret pushed as padding. */
#define FALCONET_CLEANER                                                                           \
    __attribute__((naked, no_instrument_function, FALCONET_NO_CANARY)) FALCONET_SEALED

/* Under -fstack-protector-all, GCC would store a canary in the frame that is not there. */
#if defined(__clang__) || __GNUC__ >= 11
#define FALCONET_NO_CANARY no_stack_protector
#else
#define FALCONET_NO_CANARY optimize("no-stack-protector")
#endif

#endif
