/* A module's arena never shrinks, so a program that repeated a mistake would grow without end. The
 * module therefore keeps each refusal, and gives it again with no more work. */
#ifndef WEFT_RUNTIME_REFUSALS_H
#define WEFT_RUNTIME_REFUSALS_H

#include "runtime/module.h"

/* As module_try(), for work whose outcome follows from the bytes of `key`. */
weft_status module_ask(weft_module *module, void (*work)(struct arena *, void *), void *context,
                       const void *key, size_t size);
/* The same, under the module's lock. */
weft_status module_ask_locked(weft_module *module, void (*work)(struct arena *, void *),
                              void *context, const void *key, size_t size);

#endif
