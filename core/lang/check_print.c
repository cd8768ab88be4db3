/* Checks @print: each conversion of C's format against its argument. Strings are known at compile
 * time, so a %s is written into the format. */
#include "lang/checker.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WIDTH = 1000,
    MAX_VALUES = 64
};

struct conversion {
    const char *start, *length, *end; /* its %, its length modifier, and what follows it */
    long width, precision;            /* the precision is -1 if there is none */
    char letter;
};

struct printing {
    struct checker *c;
    const struct node *node;
    struct text format;
    int next; /* among the node's children */
    VEC(const struct expr *) values;
};

static const char *spelling(const struct printing *p, const struct conversion *conversion)
{
    return arena_string(p->c->arena, conversion->start,
                        (size_t)(conversion->end - conversion->start));
}

static long read_number(const char **text)
{
    size_t digits = strspn(*text, "0123456789");
    long number = digits ? strtol(*text, NULL, 10) : 0;
    *text += digits;
    return number;
}

static bool has_length(const struct conversion *conversion, const char *length)
{
    size_t size = strlen(length);
    return conversion->length + size + 1 == conversion->end &&
           !strncmp(conversion->length, length, size);
}

static bool is_long(const struct conversion *conversion)
{
    return has_length(conversion, "l") || has_length(conversion, "ll") ||
           has_length(conversion, "z") || has_length(conversion, "j") ||
           has_length(conversion, "t");
}

static bool is_valid(const struct conversion *conversion)
{
    if (strchr("diuoxX", conversion->letter))
        return has_length(conversion, "") || has_length(conversion, "h") ||
               has_length(conversion, "hh") || is_long(conversion);
    if (strchr("fFeEgGaA", conversion->letter))
        return has_length(conversion, "") || has_length(conversion, "l");
    return strchr("cs", conversion->letter) && has_length(conversion, "");
}

static struct conversion read_conversion(const struct printing *p, const char *text)
{
    const struct node *format = p->node->children[0];
    struct conversion conversion = {.start = text++, .precision = -1};
    text += strspn(text, "-+ #0");
    conversion.width = read_number(&text);
    if (*text == '.') {
        text++;
        conversion.precision = read_number(&text);
    }
    conversion.length = text;
    text += strspn(text, "hlzjtL");
    conversion.letter = *text;
    conversion.end = text + (*text >= ' ' && *text <= '~');
    if (*text == '*')
        FAIL(p->c, format, "@print takes no '*' in its format: write the number, as in '%%8.3f'");
    if (!*text || !is_valid(&conversion))
        FAIL(p->c, format,
             "'%s' is not a conversion of @print's format: use %%d, %%ld, %%u, %%x, %%f, %%e, %%g, "
             "%%c or %%s, and %%%% for a percent sign",
             spelling(p, &conversion));
    if (conversion.width > MAX_WIDTH || conversion.precision > MAX_WIDTH)
        FAIL(p->c, format, "'%s' is too wide: the limit is %d", spelling(p, &conversion),
             MAX_WIDTH);
    return conversion;
}

static void add_string(struct printing *p, const struct conversion *conversion,
                       const struct node *argument)
{
    if (argument->kind != NODE_STRING)
        FAIL(p->c, argument, "'%%s' in the format takes only a string literal");
    bool pads_right = memchr(conversion->start, '-', (size_t)(conversion->end - conversion->start));
    const char *text = arena_format(p->c->arena, "%*.*s",
                                    (int)(pads_right ? -conversion->width : conversion->width),
                                    (int)conversion->precision, argument->token->text);
    for (; *text; text++)
        text_add_bytes(&p->format, *text == '%' ? "%%" : text, *text == '%' ? 2 : 1);
}

static const char *conversion_for(enum scalar type)
{
    static const char *const conversions[SCALAR_COUNT] = {
        [SCALAR_I32] = "%d",  [SCALAR_I64] = "%ld", [SCALAR_U32] = "%u",
        [SCALAR_U64] = "%lu", [SCALAR_F32] = "%g",  [SCALAR_F64] = "%g"};
    return conversions[type];
}

/* A size that is declared `int` is also an extent, which is a long, so it suits either width. */
static bool has_either_width(struct checker *c, const struct node *argument)
{
    const struct symbol *symbol = argument->kind == NODE_NAME ? argument->symbol : NULL;
    return symbol && (symbol->is_extent || symbol->kind == SYMBOL_GENERIC_INTEGER) &&
           check_type(c, symbol->type)->size <= 4;
}

static void add_value(struct printing *p, const struct conversion *conversion,
                      const struct node *argument)
{
    if (argument->kind == NODE_STRING)
        FAIL(p->c, argument, "'%s' in the format does not suit a string: write '%%s'",
             spelling(p, conversion));
    if (p->c->is_probe && !probe_knows(p->c, argument))
        return;
    const struct expr *value = check_scalar(p->c, argument);
    enum scalar given = scalar_promoted(value->type->scalar);
    bool wants_float = strchr("fFeEgGaA", conversion->letter);
    int size = is_long(conversion) ? 8 : 4;
    if (wants_float != scalar_in(given, SCALARS_FLOAT) ||
        (!wants_float && scalar_table[given].size != size && !has_either_width(p->c, argument)))
        FAIL(p->c, argument,
             "'%s' in the format does not suit this argument, of type %s: write '%s'",
             spelling(p, conversion), type_text(p->c, value->type), conversion_for(given));
    if (p->values.count == MAX_VALUES)
        FAIL(p->c, argument, "too many values for one @print: the limit is %d", MAX_VALUES);
    enum scalar read =
        wants_float ? given : scalar_integer(size, strchr("dic", conversion->letter));
    value = convert_to(p->c, value, read);
    VEC_PUSH(p->c->arena, &p->values, value);
    text_add(&p->format, spelling(p, conversion));
}

/* Gives the text after the conversion. */
static const char *add_conversion(struct printing *p, const char *text)
{
    struct conversion conversion = read_conversion(p, text);
    if (p->next == p->node->count)
        FAIL(p->c, p->node->children[0], "too few arguments: '%s' in the format has none",
             spelling(p, &conversion));
    const struct node *argument = p->node->children[p->next++];
    if (conversion.letter == 's')
        add_string(p, &conversion, argument);
    else
        add_value(p, &conversion, argument);
    return conversion.end;
}

const struct expr *check_print(struct checker *c, const struct node *node)
{
    if (node->children[0]->kind != NODE_STRING)
        FAIL(c, node->children[0], "@print starts with a format, as in '@print(\"%%g\\n\", x)'");
    struct printing p = {c, node, {c->arena}, 1};
    for (const char *text = node->children[0]->token->text; *text;) {
        size_t plain = strncmp(text, "%%", 2) ? strcspn(text, "%") : 2;
        text_add_bytes(&p.format, text, plain);
        text = plain ? text + plain : add_conversion(&p, text);
    }
    if (p.next < node->count)
        FAIL(c, node->children[p.next],
             "too many arguments: the format has no conversion for this one");
    struct checked_expr *made =
        expr_new(c, EXPR_PRINT, type_void(), node->token->at, p.values.items, p.values.count);
    made->expr.text = text_string(&p.format);
    return &made->expr;
}
