/* The C compiler that turns generated code into a shared library. */
#ifndef WEFT_BACKENDS_CPU_COMPILER_H
#define WEFT_BACKENDS_CPU_COMPILER_H

#include "backends/cpu/processor.h"
#include "runtime/backend.h"

typedef VEC(const char *) word_list;

struct compiler {
    struct arena arena;
    const char *setting;  /* as the user wrote it */
    bool debugs;          /* its code is for a debugger */
    const char *absence;  /* why there is none, and so no command or identity; else NULL */
    word_list command;    /* the program's absolute path, then all flags */
    const char *identity; /* changes when the same source might give another binary */
};

/* Finds WEFT_CC, or else cc. It starts no process, and does not fail for want of one. */
weft_status compiler_find(const struct processor *processor, struct compiler *out);
void compiler_free(struct compiler *compiler);

weft_status compiler_build(const struct compiler *compiler, const char *source, struct binary *out);

#endif
