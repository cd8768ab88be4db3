/* The log: device memory, one for each stream, where kernels leave faults, prints and launches.
 * It starts as zeros, and is only as long as they have needed. A record is a run of 64-bit words:
 * (frame tag << 32 | site number), then the site's values, each as the `bits` of a struct constant.
 */
#ifndef WEFT_IR_LOG_H
#define WEFT_IR_LOG_H

#include "base/diagnostic.h"
#include "lang/type.h"

enum {
    LOG_FAULT_WORDS = 14,
    LOG_PRINT_WORDS = 2 << 20,
    LOG_LAUNCH_WORDS = 4 << 20
};

struct log_header {
    uint32_t has_fault; /* 0, or the frame tag of the latest launch to fault */
    /* Words claimed by prints. Past LOG_PRINT_WORDS, some did not fit: those that did come first,
     * and are followed by a zero word or the log's end. So a frame tag is never 0. */
    uint32_t print_words;
    uint64_t fault[LOG_FAULT_WORDS]; /* the first one */
};

struct log {
    struct log_header header;
    uint64_t prints[LOG_PRINT_WORDS];
    /* The records of ir/family.h. */
    uint64_t pending_words; /* claimed, as a u32; past LOG_LAUNCH_WORDS if some did not fit */
    uint64_t pending[LOG_LAUNCH_WORDS]; /* as kernels leave them */
    uint64_t running[LOG_LAUNCH_WORDS]; /* those of one dispatch */
};

/* A fault's values are those named here, as longs, then the work-item's coordinates. */
enum site_kind {
    SITE_INDEX,  /* index, extent */
    SITE_SLICE,  /* start, stop, extent */
    SITE_EXTENT, /* a function's view parameter: the extent given, the extent declared */
    SITE_ASSERT,
    SITE_DIVISION,   /* an integer's, by zero */
    SITE_LOOP_LIMIT, /* the limit, which the driver has cut a loop short at */
    SITE_PRINT,
};

/* A place in the source that can write a record. */
struct site {
    enum site_kind kind;
    struct location at;
    const char *text; /* the array's name, the assertion's text, or the format */
    int axis, rank;   /* of the array */
    int value_count;  /* without the coordinates */
    const enum scalar *value_types;
    int item_rank; /* the count of coordinates; 0 for that of the variant's range */
};

#endif
