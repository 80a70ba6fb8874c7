/* All that the library takes from the C library. A freestanding compiler may have no string.h. */
#ifndef FALCONET_STRING_H
#define FALCONET_STRING_H

#if __STDC_HOSTED__
#include <string.h>
#else
#include <stddef.h>

void *memcpy(void *to, const void *from, size_t length);
void *memmove(void *to, const void *from, size_t length);
void *memset(void *memory, int value, size_t length);
#endif

#endif
