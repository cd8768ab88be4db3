/* The front end: text, to tokens, to a parsed tree, to a checked copy for each instance.
 * Calls that take an arena run under arena_try(), and fail through it. */
#ifndef WEFT_LANG_LANG_H
#define WEFT_LANG_LANG_H

#include "lang/token.h"
#include "lang/tree.h"

enum {
    MAX_KERNEL_PARAMS = 32,
    MAX_GENERICS = 16,
    MAX_CHILD_KINDS = 64 /* that one kernel can lead to by @launch */
};

/* A parsed module. It lives in `arena`, where its instances are also made and kept, so the calls
 * that make them must be given that same arena, by one thread at a time. A failed call leaves the
 * unit usable, and fails the same way when repeated. */
struct unit;

struct generic_info {
    const char *name;
    bool is_type, has_default;
};

/* What is known of a kernel's parameter before its generics are. */
struct param_info {
    const char *name;
    bool is_view, read_only;
    int rank;
    const char *type_text;             /* the element or value type, as written */
    const char *extent_text[MAX_RANK]; /* each extent, as written */
};

struct kernel_info {
    const char *name;
    struct location at;
    const struct generic_info *generics;
    int generic_count;
    const struct param_info *params;
    int param_count;
    const struct decl *decl; /* the front end's own */
};

/* Parses `text`, whose includes are found relative to `name`. */
struct unit *unit_parse(struct arena *arena, const char *name, const char *text, size_t length,
                        const struct preprocess_options *options);
/* Parses a file of the embedded library, such as "math/exp.weft". */
struct unit *unit_parse_library(struct arena *arena, const char *path);
/* The same, then the `user` unit again, which must outlive it, and then `joint`: source that
 * defines what the library has only declared, in terms of the user's functions. */
struct unit *unit_parse_joined(struct arena *arena, const char *path, const struct unit *user,
                               const char *joint);
/* Checks all that can be checked without knowing generics. Without this, a function is checked
 * when first asked for. */
void unit_check(struct arena *arena, struct unit *unit);

int unit_kernel_count(const struct unit *unit);
const struct kernel_info *unit_kernel(const struct unit *unit, int index);

/* From index 0; NULL past the last. The front end does not know which backends there are. */
const struct native_body *unit_native(const struct unit *unit, int index);

typedef VEC(const char *) name_list;
/* The names that the module itself gives to types with no generics, in order. */
name_list unit_type_names(struct arena *arena, const struct unit *unit);

/* The kernel that "name" or "name<float, G = 128>" means, or a derivative such as "name.grad(a)".
 * Fills `generics`, of MAX_GENERICS, with those given. Fails with WEFT_ERROR_ARGUMENT, listing the
 * kernels, if there is none. */
const struct kernel_info *unit_find_kernel(struct arena *arena, struct unit *unit, const char *text,
                                           struct generic_value *generics);
/* The value type that "Particle", "Pair<float>" or "f32" means. */
const struct type *unit_find_type(struct arena *arena, struct unit *unit, const char *text);

/* A launch's argument, as far as generics can be read from it. */
struct actual {
    const struct type *type; /* the element or value type; NULL if unknown */
    int rank;                /* of a buffer; -1 for a value */
    const int64_t *shape;
};

/* Sets each unset generic that the arguments decide; arrays decide before scalars do. It never
 * fails, allocates or writes to the unit: mismatches show against the instance. */
void kernel_infer(const struct kernel_info *kernel, const struct actual *actuals,
                  struct generic_value *generics);
/* The checked instance. Unset generics take their defaults, which are written back; one without
 * a default is an error. The types given must outlive the unit. */
const struct function *kernel_instantiate(struct arena *arena, struct unit *unit,
                                          const struct kernel_info *kernel,
                                          struct generic_value *generics);

/* A library's own derivative of its function, weft_change_in_NAME; or NULL. */
const struct function *function_change_rule(struct arena *arena, const struct function *function);

bool unit_has_function(const struct unit *unit, const char *name);
/* The ordinary function `name`, or NULL. If it is generic, its one generic is `type`. */
const struct function *unit_function(struct arena *arena, struct unit *unit, const char *name,
                                     const struct type *type);

#endif
