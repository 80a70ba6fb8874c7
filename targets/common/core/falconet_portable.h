/*
 * FALCONET_PORTABLE(type, name) starts the definition of a function that a kernel may replace.
 *
 * It stands for "type name". In a build that replaces the function, the generator puts
 * "#define name_REPLACED ," at the top of the file, and it then stands for "static type
 * name_portable". That is called only where the kernel is chosen at run time and the CPU lacks it.
 */
#ifndef FALCONET_PORTABLE_H
#define FALCONET_PORTABLE_H

#if defined(__GNUC__)
#define FALCONET_SET_ASIDE static __attribute__((unused))
#else
#define FALCONET_SET_ASIDE static
#endif

/* The comma that name_REPLACED may stand for moves the static form into second place. */
#define FALCONET_PORTABLE(type, name)                                                              \
    FALCONET_PICK(name##_REPLACED FALCONET_SET_ASIDE type name##_portable, type name, unused)
#define FALCONET_PICK(...) FALCONET_SECOND(__VA_ARGS__)
#define FALCONET_SECOND(first, second, ...) second

#endif
