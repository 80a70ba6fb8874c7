/* All of the C library that Falconet needs, for its own programs. Firmware brings its own. */
#ifndef FALCONET_LIBC_STRING_H
#define FALCONET_LIBC_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t length);
void *memmove(void *to, const void *from, size_t length);
void *memset(void *memory, int value, size_t length);

#endif
