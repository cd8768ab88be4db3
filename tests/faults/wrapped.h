/* For functions that meson.build has the linker wrap. */
#ifndef WEFT_TESTS_FAULTS_WRAPPED_H
#define WEFT_TESTS_FAULTS_WRAPPED_H

/* Starts the definition of what the library calls in place of `name`. */
#define WRAPPED(type, name, ...)                   \
    __typeof__(name) __real_##name, __wrap_##name; \
    type __wrap_##name(__VA_ARGS__)
#define REAL(name) __real_##name

#endif
