/* A built-in operator's handle is its number. A user's lives in the arena of its module. */
#include "algorithms/operator.h"

#include "runtime/module.h"
#include "runtime/refusals.h"
#include "runtime/value.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct weft_operator_handle {
    weft_module *module, *joined;
    const char *name;
    weft_arg identity;
    _Atomic weft_type checked_type; /* the last that the function was found to take */
    weft_operator older;            /* in the module's list */
};

struct request {
    struct weft_operator_handle given;
    weft_operator made;
};

static bool is_same_value(const weft_arg *a, const weft_arg *b)
{
    if (a->kind != b->kind)
        return false;
    return a->kind == WEFT_ARG_STRUCT ? a->bytes == b->bytes && a->type == b->type &&
                                            !memcmp(a->as.data, b->as.data, a->bytes)
                                      : a->as.u64 == b->as.u64;
}

static weft_operator find_operator(const struct weft_operator_handle *given)
{
    weft_operator known = given->module->operators;
    while (known && (strcmp(known->name, given->name) != 0 ||
                     !is_same_value(&known->identity, &given->identity)))
        known = known->older;
    return known;
}

static void make_operator(struct arena *arena, void *context)
{
    struct request *request = context;
    struct weft_operator_handle *given = &request->given;
    if ((request->made = find_operator(given)))
        return;
    if (!unit_has_function(given->module->unit, given->name))
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "weft_operator_get: the module has no function '%s', other than kernels",
                   given->name);
    const char *joint = arena_format(arena,
                                     "weft_T weft_bulk_user<weft_T>(weft_T weft_a, weft_T weft_b) "
                                     "{ return %s(weft_a, weft_b); }",
                                     given->name);
    given->joined = module_joined(given->module, "algorithms/folds.weft", joint);
    if (!given->joined)
        arena_leave(arena);
    given->name = arena_string(arena, given->name, strlen(given->name));
    if (given->identity.kind == WEFT_ARG_STRUCT)
        given->identity.as.data = arena_copy(arena, given->identity.as.data, given->identity.bytes);
    given->older = given->module->operators;
    request->made = given->module->operators = arena_copy(arena, given, sizeof *given);
}

static weft_status check_request(const weft_module *module, const char *name,
                                 const weft_arg *identity)
{
    if (module_check(module))
        return error_status();
    const char *problem = NULL;
    if (!module->device)
        problem = "the module has no device; use weft_compile or weft_load";
    else if (!name)
        problem = "the name is NULL";
    else if (identity->kind < WEFT_ARG_SIGNED || identity->kind > WEFT_ARG_STRUCT ||
             (identity->kind == WEFT_ARG_STRUCT &&
              (!identity->as.data || identity->bytes > MAX_VALUE_BYTES)))
        problem = "the identity must be a number, or a WEFT_STRUCT() of up to 2048 bytes";
    return problem ? error_set(WEFT_ERROR_ARGUMENT, "weft_operator_get: %s", problem) : WEFT_OK;
}

weft_operator weft_operator_get(weft_module *module, const char *name, weft_arg identity)
{
    struct request request = {{module, NULL, name, identity}};
    if (check_request(module, name, &identity) ||
        module_ask(module, make_operator, &request, name, strlen(name)))
        return NULL;
    return request.made;
}

struct trial {
    weft_operator op;
    const struct type *type;
    bool fits;
};

static void try_function(struct arena *arena, void *context)
{
    struct trial *trial = context;
    const struct function *function =
        unit_function(arena, trial->op->module->unit, trial->op->name, trial->type);
    trial->fits = function->param_count == 2 && type_equal(function->result, trial->type) &&
                  type_equal(function->params[0]->type, trial->type) &&
                  type_equal(function->params[1]->type, trial->type);
}

static weft_status check_function(const struct call *call, weft_operator op, weft_type type)
{
    struct trial trial = {op, type_of(type), op->checked_type == type};
    const void *key[] = {op, type};
    if (!trial.fits && module_ask(op->module, try_function, &trial, key, sizeof key))
        return error_status();
    const char *name = weft_type_name(type);
    if (!trial.fits)
        return call_refuse(call, "in holds %s, so the operator must be %s %s(%s a, %s b)", name,
                           name, op->name, name, name);
    ((struct weft_operator_handle *)op)->checked_type = type;
    return WEFT_OK;
}

static weft_status prepare_users(struct fold *fold, weft_operator op, const weft_buffer *out,
                                 const weft_buffer *in)
{
    struct call *call = fold->call;
    int64_t number;
    if (op->module->device != call->device)
        return call_refuse(call, "the operator's module is on another device than the buffers");
    if (expect_type(call, (struct named){"out", out}, in->type) ||
        check_function(call, op, in->type))
        return error_status();
    if (!value_bytes(&op->identity, type_of(in->type), &number))
        return call_refuse(call, "the operator's identity %s", error_message());
    call->module = op->joined;
    fold->kind = OPERATOR_USER;
    fold->accumulator = in->type;
    fold->identity = op->identity;
    fold->identity.type = in->type;
    fold->identity.is_literal = false;
    return WEFT_OK;
}

/* Collectives and words of memory both want 32 bits or more. */
static enum scalar accumulator_for(enum scalar type)
{
    return scalar_in(type, SCALARS_HALF) ? SCALAR_F32 : scalar_bits(type) < 32 ? SCALAR_I32 : type;
}

/* min() and max() ignore a NaN, which makes it their identity. */
static struct constant identity_of(enum operator_kind kind, enum scalar type)
{
    bool is_least = kind == OPERATOR_MIN || kind == OPERATOR_ARGMIN;
    struct constant value = kind == OPERATOR_SUM             ? constant_integer(SCALAR_I32, 0)
                            : !scalar_in(type, SCALARS_BITS) ? constant_float(SCALAR_F64, NAN)
                            : is_least                       ? constant_max(type)
                                                             : constant_min(type);
    return constant_convert(value, accumulator_for(type));
}

static weft_status set_identity(struct fold *fold, struct constant value)
{
    weft_arg arg = {scalar_in(value.type, SCALARS_SIGNED) ? WEFT_ARG_SIGNED : WEFT_ARG_UNSIGNED,
                    .as.u64 = value.bits};
    if (scalar_in(value.type, SCALARS_FLOAT))
        arg = (weft_arg){WEFT_ARG_FLOAT, .as.f64 = constant_to_double(value)};
    arg.type = handle_of(type_scalar(value.type));
    if (gives_index(fold)) {
        char name[64];
        (void)snprintf(name, sizeof name, "weft_bulk_ranked<%s>", scalar_table[value.type].name);
        constant_store(value, fold->ranked);
        fold->ranked[1] = INT64_MAX;
        arg = (weft_arg){WEFT_ARG_STRUCT,
                         .type = weft_type_get(fold->call->module, name, sizeof fold->ranked),
                         .as.data = fold->ranked, .bytes = sizeof fold->ranked};
    }
    fold->identity = arg;
    fold->accumulator = arg.type;
    return arg.type ? WEFT_OK : error_status();
}

static weft_status check_sum(const struct call *call, const weft_buffer *out, const weft_buffer *in)
{
    unsigned floats = SCALARS_FLOAT | SCALARS_HALF;
    bool has_fractions = scalar_in(scalar_held(in->type), floats);
    return expect_scalars(call, (struct named){"out", out},
                          has_fractions ? floats : floats | SCALARS_INTEGER,
                          has_fractions ? "floats, as the input does" : "numbers");
}

weft_status fold_prepare(struct fold *fold, struct call *call, weft_operator op,
                         const weft_buffer *out, const weft_buffer *in)
{
    *fold = (struct fold){call};
    if (!op)
        return null_handle("operator");
    if ((uintptr_t)op >= OPERATOR_USER)
        return prepare_users(fold, op, out, in);
    fold->kind = (enum operator_kind)(uintptr_t)op;
    if (expect_scalars(call, (struct named){"in", in}, SCALARS_ALL,
                       "numbers, unless the operator is your own"))
        return error_status();
    bool is_sum = fold->kind == OPERATOR_SUM;
    if (is_sum ? check_sum(call, out, in)
               : expect_type(call, (struct named){"out", out},
                             gives_index(fold) ? WEFT_I64 : in->type))
        return error_status();
    return set_identity(fold, identity_of(fold->kind, scalar_held(is_sum ? out->type : in->type)));
}
