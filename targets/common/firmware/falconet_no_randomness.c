/* Lets Falconet's own programs link a library with NIST's interface. They never ask for bytes. */
#include "falconet_nist.h"
#include "falconet_string.h"

int falconet_randombytes(uint8_t *buffer, size_t length)
{
    memset(buffer, 0, length);
    return -1;
}
