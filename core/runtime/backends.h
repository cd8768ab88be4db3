/* The table of backends, which alone names them, and the text that chooses among them. */
#ifndef WEFT_RUNTIME_BACKENDS_H
#define WEFT_RUNTIME_BACKENDS_H

#include "runtime/backend.h"

struct backend_row {
    const char *name, *alias;
    const struct backend *backend;
    const char *absence; /* why it cannot start; `backend` is then NULL, or can only emit */
    bool is_fallback;    /* "auto" takes it even though it is no GPU */
    /* Starting it may load drivers for the CPU, which stay, with their threads and their compilers.
     */
    bool has_software_drivers;
};

/* Fails, saying why, unless the backend is in this build. */
weft_status backend_check_present(const struct backend_row *row);
/* The row that `name` means, if this build can emit for it. Else NULL, with the error set. */
const struct backend_row *backend_find(const char *name);

enum {
    MAX_CHOICES = 32
};

struct choice {
    const struct backend_row *row;
    int index;
    bool needs_gpu;
    bool is_numbered; /* else the process's local rank decides `index` */
};

/* The devices to try, in order. */
struct choices {
    struct choice items[MAX_CHOICES];
    int count;
};

/* Reads a value of WEFT_BACKEND. */
weft_status choices_parse(const char *spec, struct choices *out);

#endif
