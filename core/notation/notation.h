/* What the files of index notation share. All of them make new trees, and edit none. */
#ifndef WEFT_NOTATION_NOTATION_H
#define WEFT_NOTATION_NOTATION_H

#include "base/map.h"
#include "notation/program.h"

typedef VEC(const struct expr *) expr_list;

/* As struct program_check. */
struct requirement {
    const struct expr *size, *other;
    const char *pieces[2];
};

struct notation {
    struct arena *arena;
    const struct function *function;
    struct location at; /* of what is made */
    bool keeps_location;
    equation_list equations; /* the finished ones: with ranges, and with no @pad on the right */
    variable_list arrays;
    VEC(struct requirement) requirements;
    bool is_normalized; /* so that no more may be required of a launch */
    struct unit *slopes;
    struct map tangent_functions;
};

/* build.c. These fold constants, and drop what changes nothing. Operands of an op have one element
 * type, and if one is an array, so is the result. */
struct expr *make_expr(struct notation *n, enum expr_kind kind, const struct type *type,
                       const struct expr *const *operands, int count);
const struct expr *make_number(struct notation *n, enum scalar type, double value);
const struct expr *make_constant(struct notation *n, struct constant value);
const struct expr *make_long(struct notation *n, int64_t value);
const struct expr *make_zero(struct notation *n, const struct type *type);
const struct expr *make_read(struct notation *n, const struct variable *variable);
const struct expr *make_element(struct notation *n, const struct variable *array,
                                const struct expr *const *subscripts);
/* A member or a subscript, of another whole. */
const struct expr *make_like(struct notation *n, const struct expr *part, const struct expr *whole);
const struct expr *make_op(struct notation *n, enum op op, enum scalar result,
                           const struct expr *const *operands);
const struct expr *make_binary(struct notation *n, enum op op, const struct expr *a,
                               const struct expr *b);
const struct expr *make_negation(struct notation *n, const struct expr *x);
const struct expr *make_conversion(struct notation *n, const struct expr *x, enum scalar type);
const struct expr *make_choice(struct notation *n, const struct expr *condition,
                               const struct expr *yes, const struct expr *no);
/* Either may be NULL, for true; and so may the result. */
const struct expr *make_and(struct notation *n, const struct expr *a, const struct expr *b);
/* `guard ? x : 0`, where a NULL guard is true. */
const struct expr *make_guarded(struct notation *n, const struct expr *guard, const struct expr *x);
/* `x`, repeated if it is a scalar and `like` is not. */
const struct expr *make_spread(struct notation *n, const struct expr *x, const struct type *like);
const struct expr *make_assignment(struct notation *n, const struct expr *place,
                                   const struct expr *value);
struct variable *make_variable(struct notation *n, const char *name, const struct type *type);
void add_stmt(struct notation *n, stmt_list *out, struct stmt stmt);
const struct stmt *make_block(struct notation *n, const stmt_list *list);
bool is_number(const struct expr *x, double value);
/* The type in which arithmetic on it is done. */
enum scalar working_scalar(const struct type *type);

/* walk.c */
/* Its operands, then the ends of its subscripts, some of which are NULL. */
int part_count(const struct expr *x);
const struct expr *part_at(const struct expr *x, int index);
/* A copy of `x` that keeps `parts`. */
const struct expr *with_parts(struct notation *n, const struct expr *x, const struct expr **parts);
bool same_expr(const struct expr *a, const struct expr *b);
typedef bool expr_test(const struct expr *x, const void *context);
/* The first part of `x` that passes, or NULL. `x` may be NULL, here and below. */
const struct expr *find_part(const struct expr *x, expr_test *test, const void *context);
bool uses(const struct expr *x, const struct variable *variable);
/* Gives what stands for `x`, or NULL to have its parts rewritten. */
typedef const struct expr *rewrite_rule(struct notation *n, const struct expr *x, void *context);
const struct expr *rewrite(struct notation *n, const struct expr *x, rewrite_rule *rule,
                           void *context);
const struct expr *rewrite_parts(struct notation *n, const struct expr *x, rewrite_rule *rule,
                                 void *context);
const struct expr *replace(struct notation *n, const struct expr *x, const struct expr *old,
                           const struct expr *with);
const struct expr *substitute(struct notation *n, const struct expr *x,
                              const struct variable *variable, const struct expr *with);

/* linear.c, on longs */
/* A sum, difference, negation or product, with like terms gathered. */
const struct expr *linear_tidy(struct notation *n, const struct expr *x);
bool is_at_least(struct notation *n, const struct expr *a, const struct expr *b);
/* Whether the two are equal in any launch that is not refused. */
bool same_size(const struct notation *n, const struct expr *a, const struct expr *b);
/* Whether the host can work it out. */
bool is_size(const struct notation *n, const struct expr *x);
const struct expr *plus(struct notation *n, const struct expr *x, int64_t constant);
const struct expr *floor_divide(struct notation *n, const struct expr *x, const struct expr *by);

/* An expression as `rest + step * index`, or with `is_falling`, as `rest - step * index`. */
struct slope {
    const struct expr *step, *rest; /* the step is a size */
    bool is_falling;
};

/* False if it is not of that form, or lacks the index, or its step cannot be relied on. */
bool find_slope(struct notation *n, const struct expr *x, const struct variable *index,
                struct slope *out);
/* Has a launch refused unless the step is positive. */
void rely_on_slope(struct notation *n, const struct variable *index, struct slope slope);
/* Its least and greatest values, as sizes, over the equation's ranges; false if they are unknown.
 */
bool find_span(struct notation *n, const struct equation *e, const struct expr *x,
               const struct expr **least, const struct expr **greatest);

/* equation.c */
const struct variable *target_of(const struct equation *e);
bool is_left(const struct equation *e, const struct index *index);
bool has_fixed_range(const struct notation *n, const struct index *index);
const struct expr *length_of(struct notation *n, const struct index *index);
/* NULL if it is not known. */
const struct expr *extent_of(struct notation *n, const struct expr *array, int axis);
/* Whether the target's subscripts, the ranges or the right side mention it. */
bool equation_reads(const struct equation *e, const struct variable *variable);
/* Whether the subscript's value tells those of its indexes that are not known; if so, they now are.
 */
bool settle_indexes(struct notation *n, const struct equation *e, const struct expr *subscript,
                    bool *is_known);
/* Whether two values of the left side's indexes may reach one element. */
bool is_scatter(struct notation *n, const struct equation *e);
/* Whether it reaches each element of its target once. */
bool covers_target(struct notation *n, const struct equation *e);
void rewrite_equation(struct notation *n, struct equation *e, rewrite_rule *rule, void *context);
void rename_array(struct notation *n, struct equation *e, const struct variable *old,
                  const struct variable *with);
const struct expr *add_index(struct notation *n, struct equation *e, const char *name,
                             const struct expr *lo, const struct expr *hi);
/* `target = term`, over the indexes of the left side of `like`. */
struct equation over_left(struct notation *n, const struct equation *like,
                          const struct expr *target, const struct expr *term);
/* Sets all of `to` to `from`, or to zeros if that is NULL. */
struct equation copying(struct notation *n, const struct variable *to, const struct variable *from);
const struct variable *add_array(struct notation *n, const char *name, const struct type *element,
                                 int rank, const struct expr *const *extents);
const struct variable *add_array_like(struct notation *n, const char *name,
                                      const struct type *element, const struct variable *like);
/* Whether the padded subscripts of an element are in range; NULL if there are none. */
const struct expr *padding_test(struct notation *n, const struct expr *element);
/* An element with padded subscripts, as a plain expression. */
const struct expr *read_padded(struct notation *n, const struct expr *element);

/* ranges.c */
void infer_ranges(struct notation *n, struct equation *e);
/* Whether inference would give the index the range that it has. */
bool range_is_implied(struct notation *n, const struct equation *e, const struct index *index);
/* The extent of an axis that the index subscripts alone, under no condition; NULL if there is none.
 */
const struct expr *plain_extent(struct notation *n, const struct equation *e,
                                const struct index *index);

/* normalize.c. Fills the equations from the function's. */
void normalize(struct notation *n);

/* derive.c. Replaces them with those of the function's derivative. */
void derive(struct notation *n);

/* stages.c */
int program_size(struct notation *n, struct program *program, const struct expr *size);
/* Gives its number. */
int add_stage(struct notation *n, struct program *program, const struct equation *e,
              enum stage_role role, enum team team);

#endif
