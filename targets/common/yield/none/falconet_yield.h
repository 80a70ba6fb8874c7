/* This library calls no yield hook, so its yield points stand for nothing. */
#ifndef FALCONET_YIELD_H
#define FALCONET_YIELD_H

#define FALCONET_YIELDS 0
#define FALCONET_YIELD() ((void)0)
#define FALCONET_YIELD_IF(condition) ((void)0)
#define FALCONET_YIELD_EVERY(period, index) ((void)0)

#endif
