/* Infers generics, for calls and launches alike, by laying each parameter's written type over its
 * argument's. Each finding has a weight, and the heaviest decides. A mismatch is not an error here:
 * it shows when the arguments meet the instance. */
#include "lang/checker.h"

#include <string.h>

enum weight {
    WEIGHT_NONE,
    WEIGHT_INTEGER,
    WEIGHT_WEAK_FLOAT,
    WEIGHT_FLOAT,
    WEIGHT_FIXED, /* given, or from an array or struct, which cannot convert */
};

struct inference {
    struct generic_value *values;
    enum weight weights[MAX_GENERICS];
};

static void offer(struct inference *inference, int index, struct generic_value value,
                  enum weight weight)
{
    struct generic_value *best = &inference->values[index];
    if (weight > inference->weights[index]) {
        *best = value;
        inference->weights[index] = weight;
    } else if (weight == inference->weights[index] && weight != WEIGHT_FIXED &&
               best->type->scalar != value.type->scalar) {
        best->type = type_scalar(scalar_common(best->type->scalar, value.type->scalar));
    }
}

static void match_integer(struct inference *inference, const struct node *pattern, int64_t value)
{
    if (pattern && pattern->kind == NODE_NAME && pattern->symbol &&
        pattern->symbol->kind == SYMBOL_GENERIC_INTEGER)
        offer(inference, pattern->symbol->index, (struct generic_value){true, NULL, value},
              WEIGHT_FIXED);
}

static void match_type(struct inference *inference, const struct node *pattern,
                       const struct type *type, enum weight weight);

/* `element` and `shape` are each NULL if unknown. */
static void match_axes(struct inference *inference, const struct node *pattern,
                       const struct type *element, int rank, const int64_t *shape,
                       enum weight weight)
{
    int axis = 0;
    for (; pattern->kind == NODE_TYPE_ARRAY; pattern = pattern->children[0])
        for (int i = 1; i < pattern->count && axis < rank; i++, axis++)
            if (shape && shape[axis] != EXTENT_UNKNOWN)
                match_integer(inference, pattern->children[i], shape[axis]);
    if (element)
        match_type(inference, pattern, element, weight);
}

static void match_tile(struct inference *inference, const struct node *pattern,
                       const struct type *type, enum weight weight)
{
    match_type(inference, pattern->children[0], type_element(type), weight);
    for (int axis = 0; type_is_tile(type) && axis < type->rank; axis++)
        match_integer(inference, pattern->children[1 + axis], type->shape[axis]);
}

static int labelled_index(const struct decl *decl, const struct node *label)
{
    int index = 0;
    while (index < decl->generics.count &&
           strcmp(decl->generics.items[index]->name, label->token->text) != 0)
        index++;
    return index;
}

static void match_struct(struct inference *inference, const struct node *pattern,
                         const struct type *type)
{
    if (type->kind != TYPE_STRUCT || strcmp(type->name, pattern->symbol->name) != 0)
        return;
    for (int i = 0; i < pattern->count; i++) {
        const struct node *argument = pattern->children[i];
        int index = i;
        if (argument->kind == NODE_LABELLED) {
            index = labelled_index(pattern->symbol->decl, argument);
            argument = argument->children[0];
        }
        if (index >= type->generic_count)
            continue;
        if (type->generics[index].type)
            match_type(inference, argument, type->generics[index].type, WEIGHT_FIXED);
        else
            match_integer(inference, argument, type->generics[index].integer);
    }
}

static void match_type(struct inference *inference, const struct node *pattern,
                       const struct type *type, enum weight weight)
{
    if (pattern->kind == NODE_TYPE_ARRAY)
        match_axes(inference, pattern, type_element(type), type->rank, type->shape, weight);
    else if (pattern->kind == NODE_TYPE_TILE)
        match_tile(inference, pattern, type, weight);
    else if (pattern->kind == NODE_TYPE_NAME && pattern->symbol->kind == SYMBOL_GENERIC_TYPE)
        offer(inference, pattern->symbol->index, (struct generic_value){true, type},
              type->kind == TYPE_SCALAR ? weight : WEIGHT_FIXED);
    else if (pattern->kind == NODE_TYPE_NAME)
        match_struct(inference, pattern, type);
}

static enum weight weight_of(const struct actual *actual, bool is_weak)
{
    if (is_weak)
        return WEIGHT_WEAK_FLOAT;
    if (actual->rank >= 0 || actual->type->kind != TYPE_SCALAR)
        return WEIGHT_FIXED;
    return scalar_in(actual->type->scalar, SCALARS_BITS) ? WEIGHT_INTEGER : WEIGHT_FLOAT;
}

void infer_generics(const struct decl *decl, const struct actual *actuals, const bool *is_weak,
                    struct generic_value *values)
{
    struct inference inference = {values};
    for (int i = 0; i < decl->generics.count; i++)
        inference.weights[i] = values[i].is_set ? WEIGHT_FIXED : WEIGHT_NONE;
    /* Views go first: unlike an array value, one cannot convert. */
    for (int views = 1; views >= 0 && decl->generics.count; views--)
        for (int i = 0; i < decl->params.count; i++) {
            const struct symbol *param = decl->params.items[i];
            const struct actual *actual = &actuals[i];
            if (param->is_view != views || (!actual->type && actual->rank < 0))
                continue;
            enum weight weight =
                actual->type ? weight_of(actual, is_weak && is_weak[i]) : WEIGHT_NONE;
            if (actual->rank >= 0)
                match_axes(&inference, param->type, actual->type, actual->rank, actual->shape,
                           weight);
            else
                match_type(&inference, param->type, actual->type, weight);
        }
}
