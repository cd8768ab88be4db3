/* The processor that this process runs on. */
#ifndef WEFT_BACKENDS_CPU_PROCESSOR_H
#define WEFT_BACKENDS_CPU_PROCESSOR_H

#include "backends/cpu/target.h"
#include "base/error.h"

struct processor {
    enum cpu_isa isa;         /* the best that it has, unless WEFT_CPU_ISA lowers it */
    const char *const *flags; /* hold a C compiler to `isa`; NULL ends them */
    const char *isa_name;
    char name[96];
    char identity[96]; /* differs between processors for which a compiler's code may differ */
};

/* If WEFT_CPU_ISA is wrong this fails, but still describes the processor at its best. */
weft_status processor_detect(struct processor *out);
/* Of the first core's cache at that level, 2 or 3; 0 if the system does not say. */
int64_t processor_cache_bytes(int level);

#endif
