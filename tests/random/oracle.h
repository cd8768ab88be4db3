/* What the C form of a random program gives the runner, and what it calls in the runner. */
#ifndef TESTS_RANDOM_ORACLE_H
#define TESTS_RANDOM_ORACLE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_AXES = 4,
    MAX_FIELDS = 128,
    MAX_ARGUMENTS = 16,
    MAX_ELEMENT_BYTES = 8 * MAX_FIELDS,
    EXIT_SKIPPED = 77,
};

/* Any array or element. `at` is NULL after an index out of range. Strides are in bytes. */
struct view {
    char *at;
    long extents[MAX_AXES], strides[MAX_AXES];
};

// clang-format off
enum type {
    TYPE_BOOL, TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_U8, TYPE_U16, TYPE_U32, TYPE_U64,
    TYPE_F16, TYPE_BF16, TYPE_F32, TYPE_F64,
};
// clang-format on

struct field {
    enum type type;
    size_t offset;
};

/* A buffer's axis is a slice of one that has `room` elements. */
struct axis {
    long extent, start, step, room;
};

struct argument {
    const char *type;
    size_t size;
    int field_count;
    struct field fields[MAX_FIELDS]; /* the scalars of one element */
    bool is_given;                   /* it is `value`, and not random */
    long value;
    bool is_buffer, is_transposed, has_twin;
    int rank, twin; /* the twin is an earlier argument, passed again */
    struct axis axes[MAX_AXES];
};

struct launch {
    int count;
    struct argument arguments[MAX_ARGUMENTS];
};

struct program {
    unsigned long seed;
    void (*run)(const struct view *arguments);
    const struct launch *launches;
    int launch_count;
};

/* What the runs so far have met. */
struct findings {
    bool fault, subnormal, division_by_zero, long_run;
};
extern struct findings findings;

/* Gives why the program is no fair test, or NULL. */
const char *run_oracle(const struct program *program, struct view *views);
/* Ends the run. */
void refuse(const char *reason);

struct view whole(void *at, long size, long rows, long columns);
struct view part(struct view view, size_t offset, long size, long rows, long columns);
struct view pick(struct view view, int axis, long index);
struct view cut(struct view view, long start, long stop);
struct view copy(struct view to, struct view from, size_t size);
const void *reading(struct view view, size_t size);
void *writing(struct view view, size_t size);
void count_trip(void);
float note_f32(float x);
double note_f64(double x);

/* To find races, each byte of a watched block remembers which groups have touched it, and which
 * items have since the last barrier. An item of a plain kernel is a group of its own. */
void watch(const char *block, size_t size);
/* Each group finds the block unwritten. It may be watched already. */
void watch_local(const void *block, size_t size);
void unwatch_all(void);
void start_group(void);
void start_phase(void);
void *updating(struct view view, size_t size);

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define AT_LOAD __attribute__((constructor))
#define LOAD(T, view) (*(const T *)reading(view, sizeof(T)))
#define STORE(T, view, value)                                                 \
    do {                                                                      \
        const T stored_ = value;                                              \
        __builtin_memcpy(writing(view, sizeof(T)), &stored_, sizeof stored_); \
    } while (0)
#define ATOMIC(T, name, view, value)                                 \
    ({                                                               \
        const T given_ = value;                                      \
        __typeof__(T) *at_ = updating(view, sizeof(T)), old_ = *at_; \
        *at_ = (T)ATOMIC_##name(old_, given_);                       \
        old_;                                                        \
    })
#define ATOMIC_add(a, b) ((a) + (b))
#define ATOMIC_sub(a, b) ((a) - (b))
#define ATOMIC_and(a, b) ((a) & (b))
#define ATOMIC_or(a, b) ((a) | (b))
#define ATOMIC_xor(a, b) ((a) ^ (b))
#define ATOMIC_min integer_min
#define ATOMIC_max integer_max
#define ATOMIC_exchange(a, b) (b)

#endif
