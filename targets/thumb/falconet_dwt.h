/* The Data Watchpoint and Trace unit of Armv7-M and Armv8-M Mainline. */
#ifndef FALCONET_DWT_H
#define FALCONET_DWT_H

#include <stdint.h>

#define FALCONET_CYCLE_COUNTER UINT32_C(0xE0001004) /* DWT_CYCCNT */

#endif
