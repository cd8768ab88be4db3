/* Fills in a spelling's text. In it:
 *
 *     $0 .. $3   the operands               $T  the type, and $E that of one lane
 *     $F         the type converted from,   $U  the unsigned type in which $T wraps
 *                or of a gather's offsets   $I  the signed integer type of $T's size
 *     $M         the mask type              $N  the count of lanes
 *     $W         a lane's bits; $B, bytes   $V  the vector's width in bits
 *     $O         an atomic's order          $R  `a` once for each lane; $C, the lanes' numbers
 *     $A         all the operands           $S  the vector's size in bytes
 *     $(name)    the text of the row `name` for the type; $[name], for $F
 *
 * c_family.c shows the rows for types, literals and memory. There are also rows for what the IR
 * does with vectors: broadcast, lane_numbers, extract, insert, any, first, load, store,
 * load_masked, store_masked, gather, scatter and prefetch. "saturate" is a conversion that obeys
 * the arithmetic table, and "div_constant" and "rem_constant" may assume a divisor above 0.
 *
 * A thread's vectors are 8 or 16 bytes of unsigned words. They need rows for "define_type", "pack",
 * "extract", which also gets the lane's letter, and the places "words", "constant_words" and
 * "own_words", which get the array, the offset and an element's size. A dialect that cannot take a
 * local array both ways has "local_words_array" and "own_word". In place of the size, those on
 * local arrays get the offset again as a variable and a constant part.
 *
 * Threads need rows for groups: "barrier", "global_barrier", which orders buffers too, and "local_"
 * before an atomic's name. Those atomics are relaxed, and the printer orders them with "fence",
 * which is device-wide and covers both kinds of memory. "subgroup_shuffle" and "subgroup_ballot"
 * are optional. Beside them, "subgroup_item" is the item's place in its group, if that is not the
 * hardware's own. "define_coherent_type" serves kernels that order their accesses to buffers. A
 * target with a matrix unit needs "local_number" and "global_number": an address as an integer.
 * If the unit hides its layout, "local_index" makes one of an offset; see matrix_blocks.c. */
#include "emit/printer.h"

#include <string.h>

static const char *const order_names[] = {"relaxed", "acquire", "release", "acq_rel"};
static const char *const parameter_names[] = {"a", "b", "c", "d"};

bool is_new(struct printer *p, const char *name)
{
    if (map_get(&p->defined, name, strlen(name)))
        return false;
    map_put(p->arena, &p->defined, name, strlen(name), p);
    VEC_PUSH(p->arena, &p->names, name);
    return true;
}

static const char *mask_text(struct printer *p, int lanes)
{
    const char *name = arena_format(p->arena, "mask%d", lanes);
    if (!is_new(p, name))
        return name;
    const char *base =
        p->dialect->has_bit_masks
            ? type_spelling(p, scalar_integer((lanes + 7) / 8, false), 1)
            : type_spelling(p, scalar_integer(p->kernel->target->vector_bytes / lanes, true),
                            lanes);
    text_format(&p->types, "typedef %s %s;\n", base, name);
    return name;
}

const char *type_spelling(struct printer *p, enum scalar type, int lanes)
{
    if (type == SCALAR_BOOL)
        return lanes == 1 ? "bool" : mask_text(p, lanes);
    const struct scalar_info *info = &scalar_table[type];
    const char *name = lanes == 1 ? info->name : arena_format(p->arena, "%sx%d", info->name, lanes);
    if (!is_new(p, name))
        return name;
    enum scalar stored = scalar_in(type, SCALARS_HALF) ? SCALAR_U16 : type;
    struct phrase definition = {"define_type", type, type, lanes};
    add_argument(&definition, NULL, scalar_table[stored].c_name);
    if (p->interface->orders_buffers)
        prefer(p, &definition, "define_coherent_type");
    const char *text = spell(p, &definition); /* which may define the lanes' type first */
    text_format(&p->types, "%s\n", text);
    return name;
}

void add_argument(struct phrase *phrase, const char *type, const char *text)
{
    phrase->argument_types[phrase->count] = type;
    phrase->arguments[phrase->count++] = text;
}

static bool fills_register(const struct printer *p, enum scalar type, int lanes)
{
    int bytes = scalar_table[type].size * lanes;
    return type == SCALAR_BOOL || (bytes >= 16 && bytes <= p->kernel->target->vector_bytes);
}

static const struct spelling *row_for(const struct printer *p, const struct phrase *phrase)
{
    unsigned flags = phrase->lanes > 1 ? SPELL_VECTOR : 0;
    if (fills_register(p, phrase->type, phrase->lanes) &&
        fills_register(p, phrase->from, phrase->lanes))
        flags |= SPELL_REGISTER;
    return find_spelling(p->dialect->spellings, phrase->name, phrase->type, phrase->from, flags);
}

bool can_spell(const struct printer *p, const struct phrase *phrase)
{
    return row_for(p, phrase) != NULL;
}

void prefer(const struct printer *p, struct phrase *phrase, const char *name)
{
    struct phrase particular = *phrase;
    particular.name = name;
    if (can_spell(p, &particular))
        phrase->name = name;
}

static const struct spelling *required_row(struct printer *p, const struct phrase *phrase)
{
    const struct spelling *row = row_for(p, phrase);
    if (!row)
        arena_fail(p->arena, WEFT_ERROR_SYSTEM, "a bug in Weft: this backend cannot spell %s on %s",
                   phrase->name, scalar_table[phrase->type].name);
    return row;
}

static const char *list_lanes(struct printer *p, int lanes, bool numbers)
{
    struct text list = {p->arena};
    for (int lane = 0; lane < lanes; lane++) {
        text_add(&list, lane ? ", " : "");
        text_add(&list, numbers ? arena_format(p->arena, "%d", lane) : "a");
    }
    return text_string(&list);
}

static const char *list_arguments(struct printer *p, const struct phrase *phrase)
{
    struct text list = {p->arena};
    for (int i = 0; i < phrase->count; i++)
        text_format(&list, "%s%s", i ? ", " : "", phrase->arguments[i]);
    return text_string(&list);
}

static const char *variable_text(struct printer *p, const struct phrase *phrase, char letter)
{
    int size = scalar_table[phrase->type].size, lanes = phrase->lanes;
    // clang-format off
    switch (letter) {
    case 'T': return type_spelling(p, phrase->type, lanes);
    case 'E': return type_spelling(p, phrase->type, 1);
    case 'F': return type_spelling(p, phrase->from, lanes);
    case 'U': return type_spelling(p, scalar_integer(lanes == 1 && size < 4 ? 4 : size, false), lanes);
    case 'I': return type_spelling(p, scalar_integer(size, true), lanes);
    case 'M': return type_spelling(p, SCALAR_BOOL, lanes);
    case 'N': return arena_format(p->arena, "%d", lanes);
    case 'W': return arena_format(p->arena, "%d", 8 * size);
    case 'B': return arena_format(p->arena, "%d", size);
    case 'V': return arena_format(p->arena, "%d", 8 * size * lanes);
    case 'S': return arena_format(p->arena, "%d", size * lanes);
    case 'A': return list_arguments(p, phrase);
    case 'O': return order_names[phrase->order];
    case 'R': case 'C': return list_lanes(p, lanes, letter == 'C');
    default: return phrase->arguments[letter - '0'];
    }
    // clang-format on
}

static void fill_in(struct printer *p, struct text *out, const struct phrase *phrase,
                    const char *text)
{
    for (const char *mark; (mark = strchr(text, '$'));) {
        text_add_bytes(out, text, (size_t)(mark - text));
        if (mark[1] != '(' && mark[1] != '[') {
            text_add(out, variable_text(p, phrase, mark[1]));
            text = mark + 2;
            continue;
        }
        size_t length = strcspn(mark + 2, ")]");
        struct phrase part = {arena_string(p->arena, mark + 2, length),
                              mark[1] == '(' ? phrase->type : phrase->from, .lanes = 1};
        text_add(out, required_row(p, &part)->text);
        text = mark + length + 3;
    }
    text_add(out, text);
}

static const char *helper_name(struct printer *p, const struct phrase *phrase)
{
    struct text name = {p->arena};
    text_format(&name, "weft_%s_%s", phrase->name, type_spelling(p, phrase->type, phrase->lanes));
    if (phrase->from != phrase->type)
        text_format(&name, "_%s", scalar_table[phrase->from].name);
    if (phrase->order != ORDER_RELAXED)
        text_format(&name, "_%s", order_names[phrase->order]);
    return text_string(&name);
}

static void define_helper(struct printer *p, const struct phrase *phrase, const char *name,
                          const char *body)
{
    struct text *out = &p->helpers;
    text_format(out, "%s%s %s(", p->dialect->function_prefix,
                phrase->result_type ? phrase->result_type : "void", name);
    for (int i = 0; i < phrase->count; i++)
        text_format(out, "%s%s %s", i ? ", " : "", phrase->argument_types[i], parameter_names[i]);
    text_add(out, ")\n{\n    ");
    fill_in(p, out, phrase, body);
    text_add(out, "\n}\n");
}

static const char *call_text(struct printer *p, const struct phrase *phrase, const char *name)
{
    return arena_format(p->arena, "%s(%s)", name, list_arguments(p, phrase));
}

const char *spell(struct printer *p, const struct phrase *phrase)
{
    const struct spelling *row = required_row(p, phrase);
    if (row->flags & SPELL_FUNCTION) {
        const char *name = helper_name(p, phrase);
        if (is_new(p, name))
            define_helper(p, phrase, name, row->text);
        return call_text(p, phrase, name);
    }
    struct text out = {p->arena};
    fill_in(p, &out, phrase, row->text);
    return text_string(&out);
}

const char *spell_plain(struct printer *p, const char *name, enum scalar type, int count,
                        const char *const *arguments)
{
    struct phrase phrase = {name, type, type, 1};
    for (int i = 0; i < count; i++)
        add_argument(&phrase, NULL, arguments[i]);
    return spell(p, &phrase);
}

static const char *lane_text(struct printer *p, const char *vector, enum scalar type)
{
    return arena_format(p->arena, type == SCALAR_BOOL ? "weft_lane(%s, i)" : "%s[i]", vector);
}

const char *spell_by_lanes(struct printer *p, const struct phrase *phrase,
                           const struct ir_node *node)
{
    const char *name = helper_name(p, phrase);
    if (!is_new(p, name))
        return call_text(p, phrase, name);
    struct phrase scalar = {phrase->name, phrase->type, phrase->from, 1,
                            .result_type = type_spelling(p, node->type, 1)};
    for (int i = 0; i < phrase->count; i++) {
        enum scalar type = node->operands[i]->type;
        add_argument(&scalar, type_spelling(p, type, 1), lane_text(p, parameter_names[i], type));
    }
    const char *lane = spell(p, &scalar);
    const char *step = node->type != SCALAR_BOOL   ? "r[i] = %s;"
                       : p->dialect->has_bit_masks ? "r |= (%s) << i;"
                                                   : "r[i] = -(%s);";
    const char *body = arena_format(
        p->arena, "%s r = {0};\n    for (int i = 0; i < $N; i++)\n        %s\n    return r;",
        phrase->result_type, arena_format(p->arena, step, lane));
    define_helper(p, phrase, name, body);
    return call_text(p, phrase, name);
}
