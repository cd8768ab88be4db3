/* Macro expansion. A use of a macro is replaced by its body with the arguments put in, and that
 * list goes on a stack, to be read again before the rest of the source. The macros on the stack
 * are the hide set: a name of one, met there, is marked and never expands. An argument is expanded
 * alone, as a list on the same stack that cannot be read past. Every copy is counted against a
 * limit, so that a macro that explodes is refused quickly. */
#include "lang/macro.h"

#include "lang/source.h"

enum {
    MAX_MACRO_PARAMETERS = 256,
    MAX_MACRO_NESTING = 256,
    MAX_COPIED_LEXEMES = 2000000
};

struct macro {
    struct location at;
    const struct lexeme *body; /* ends with LEXEME_END */
    int body_length;
    lexeme_list parameters;
    bool takes_arguments, is_variadic;
    bool is_expanding;
};

struct expansion {
    const struct lexeme *next; /* up to LEXEME_END */
    struct macro *macro;       /* NULL for a list that is expanded alone */
};

struct argument {
    lexeme_list written, expanded; /* each ends with LEXEME_END; `expanded` is made on demand */
};

struct call {
    struct expander *expander;
    const struct lexeme *name;
    const struct macro *macro;
    VEC(struct argument) arguments;
};

static bool same_spelling(const struct lexeme *a, const struct lexeme *b)
{
    return a->length == b->length && !memcmp(a->chars, b->chars, (size_t)a->length);
}

static bool is_built_in(const struct lexeme *name)
{
    return lexeme_is(name, "__LINE__") || lexeme_is(name, "__FILE__");
}

static struct macro *find_macro(const struct expander *expander, const struct lexeme *name)
{
    if (name->kind != LEXEME_NAME)
        return NULL;
    return map_get(&expander->macros, name->chars, (size_t)name->length);
}

static void expect_name(struct arena *arena, const struct lexeme *name, const char *what)
{
    if (name->kind == LEXEME_STRAY)
        lexeme_fail_stray(arena, name);
    if (name->kind != LEXEME_NAME)
        fail_at(arena, name->at, "expected the name of a %s", what);
}

/* The built-in constants are macros in C, so conditions see them until an #undef. Elsewhere they
 * are ordinary names, which a module may hide. */
struct builtin macro_find_constant(const struct expander *expander, const struct lexeme *name)
{
    size_t length = (size_t)name->length;
    if (name->kind != LEXEME_NAME || map_get(&expander->undefined, name->chars, length))
        return (struct builtin){BUILTIN_NONE};
    return builtin_find_constant(name->chars, length);
}

bool macro_is_defined(const struct expander *expander, const struct lexeme *line)
{
    expect_name(expander->arena, line, "macro");
    return find_macro(expander, line) || is_built_in(line) ||
           macro_find_constant(expander, line).kind;
}

static int find_parameter(const struct macro *macro, const struct lexeme *name)
{
    for (int i = 0; i < macro->parameters.count; i++)
        if (same_spelling(&macro->parameters.items[i], name))
            return i + 1;
    return 0;
}

static const struct lexeme *read_parameter(struct arena *arena, struct macro *macro,
                                           const struct lexeme *next)
{
    struct lexeme name = lexeme_is(next, "...") ? lexeme_scan("__VA_ARGS__") : *next++;
    expect_name(arena, &name, "parameter");
    if (find_parameter(macro, &name))
        fail_at(arena, next[-1].at, "two parameters are named '%.*s'", SPELLING(&name));
    if (macro->parameters.count == MAX_MACRO_PARAMETERS)
        fail_at(arena, macro->at, "a macro may have at most %d parameters", MAX_MACRO_PARAMETERS);
    VEC_PUSH(arena, &macro->parameters, name);
    macro->is_variadic = lexeme_is(next, "...");
    return next + macro->is_variadic;
}

/* `next` is the opening parenthesis. Gives the body. */
static const struct lexeme *read_parameters(struct arena *arena, struct macro *macro,
                                            const struct lexeme *next)
{
    if (lexeme_is(next + 1, ")"))
        return next + 2;
    do
        next = read_parameter(arena, macro, next + 1);
    while (!macro->is_variadic && lexeme_is(next, ","));
    if (!lexeme_is(next, ")"))
        fail_at(arena, next->at, "expected ')' after the macro's parameters");
    return next + 1;
}

static bool is_optional(const struct macro *macro, const struct lexeme *lexeme)
{
    return macro->is_variadic && lexeme_is(lexeme, "__VA_OPT__");
}

/* The parenthesis that closes a __VA_OPT__. */
static const struct lexeme *end_of_optional(struct arena *arena, const struct lexeme *word)
{
    int depth = 0;
    for (const struct lexeme *next = word + 1;; next++) {
        depth += lexeme_is(next, "(") - lexeme_is(next, ")");
        if (!lexeme_is(word + 1, "(") || next->kind == LEXEME_END || same_spelling(next, word))
            fail_at(arena, word->at, "write __VA_OPT__(text), with no other __VA_OPT__ inside");
        if (!depth)
            return next;
    }
}

static void check_operators(struct arena *arena, const struct macro *macro,
                            const struct lexeme *start, const struct lexeme *end)
{
    for (const struct lexeme *next = start; next < end; next++) {
        if (lexeme_is(next, "##") && (next == start || next + 1 == end))
            fail_at(arena, next->at, "## needs something to join on each side");
        if (lexeme_is(next, "#") && macro->takes_arguments && !next[1].parameter)
            fail_at(arena, next->at, "# must be followed by one of the macro's parameters");
        if (is_optional(macro, next))
            check_operators(arena, macro, next + 2, end_of_optional(arena, next));
    }
}

static void read_body(struct arena *arena, struct macro *macro, const struct lexeme *written)
{
    while (written[macro->body_length].kind != LEXEME_END)
        macro->body_length++;
    struct lexeme *body =
        arena_copy(arena, written, (size_t)(macro->body_length + 1) * sizeof *body);
    for (int i = 0; i < macro->body_length; i++)
        body[i].parameter = find_parameter(macro, &body[i]);
    check_operators(arena, macro, body, body + macro->body_length);
    macro->body = body;
}

static bool same_definition(const struct macro *a, const struct macro *b)
{
    if (a->takes_arguments != b->takes_arguments || a->is_variadic != b->is_variadic ||
        a->parameters.count != b->parameters.count || a->body_length != b->body_length)
        return false;
    for (int i = 0; i < a->body_length; i++)
        if (a->body[i].parameter != b->body[i].parameter ||
            (!a->body[i].parameter && !same_spelling(&a->body[i], &b->body[i])))
            return false;
    return true;
}

static void set_macro(struct expander *expander, const struct lexeme *name, struct macro *macro)
{
    if (is_built_in(name) || lexeme_is(name, "defined"))
        fail_at(expander->arena, name->at, "'%.*s' is the preprocessor's own; use another name",
                SPELLING(name));
    map_put(expander->arena, &expander->macros, name->chars, (size_t)name->length, macro);
}

void macro_define(struct expander *expander, const struct lexeme *line, bool may_replace)
{
    struct arena *arena = expander->arena;
    expect_name(arena, line, "macro");
    struct macro *macro = NEW(arena, struct macro);
    macro->at = line->at;
    macro->takes_arguments = lexeme_is(line + 1, "(") && !line[1].follows_space;
    read_body(arena, macro,
              macro->takes_arguments ? read_parameters(arena, macro, line + 1) : line + 1);
    const struct macro *old = find_macro(expander, line);
    if (old && !may_replace && !same_definition(old, macro))
        fail_at(arena, line->at,
                "the macro '%.*s' already has another meaning, from %s:%u; put this definition "
                "under #ifndef, or #undef the other first",
                SPELLING(line), old->at.source->name, old->at.line);
    set_macro(expander, line, macro);
}

void macro_undefine(struct expander *expander, const struct lexeme *line)
{
    expect_name(expander->arena, line, "macro");
    set_macro(expander, line, NULL);
    map_put(expander->arena, &expander->undefined, line->chars, (size_t)line->length, expander);
}

static void count_copy(struct expander *expander, struct location at, int lexemes, int bytes)
{
    expander->copied_lexemes += (size_t)lexemes;
    expander->copied_bytes += (size_t)bytes;
    if (expander->copied_lexemes > MAX_COPIED_LEXEMES || expander->copied_bytes > MAX_SOURCE_BYTES)
        fail_at(expander->arena, at,
                "macros expand to more than the limit of %d tokens or %d MiB; write a loop or a "
                "function instead",
                MAX_COPIED_LEXEMES, MAX_SOURCE_MIB);
}

static void append(struct expander *expander, lexeme_list *list, struct lexeme lexeme)
{
    count_copy(expander, lexeme.at, 1, lexeme.length);
    VEC_PUSH(expander->arena, list, lexeme);
}

static struct lexeme end_at(struct location at)
{
    return (struct lexeme){.kind = LEXEME_END, .chars = "", .at = at};
}

/* Terminated `text`, standing where `place` does. */
static struct lexeme replacement_for(const struct lexeme *place, const char *text)
{
    struct lexeme lexeme = lexeme_scan(text);
    lexeme.at = place->at;
    lexeme.follows_space = place->follows_space;
    return lexeme;
}

static void push_expansion(struct expander *expander, struct expansion expansion,
                           struct location at)
{
    if (expander->expansions.count == MAX_MACRO_NESTING)
        fail_at(expander->arena, at,
                "macros are nested more than %d deep; write a loop or a function instead",
                MAX_MACRO_NESTING);
    VEC_PUSH(expander->arena, &expander->expansions, expansion);
}

static struct lexeme read_stack(struct expander *expander)
{
    for (; expander->expansions.count; expander->expansions.count--) {
        struct expansion *top = &expander->expansions.items[expander->expansions.count - 1];
        if (top->next->kind != LEXEME_END)
            return *top->next++;
        if (!top->macro)
            return *top->next;
        top->macro->is_expanding = false;
    }
    return expander->read(expander->context);
}

static struct lexeme next_unexpanded(struct expander *expander)
{
    struct lexeme lexeme = expander->unread;
    expander->unread.kind = LEXEME_END;
    if (lexeme.kind == LEXEME_END)
        lexeme = read_stack(expander);
    const struct macro *macro = find_macro(expander, &lexeme);
    lexeme.is_hidden |= macro && macro->is_expanding;
    return lexeme;
}

static bool accept(struct expander *expander, const char *spelling)
{
    struct lexeme lexeme = next_unexpanded(expander);
    if (!lexeme_is(&lexeme, spelling))
        expander->unread = lexeme;
    return lexeme_is(&lexeme, spelling);
}

/* Tells whether another follows. */
static bool read_argument(struct call *call, bool takes_the_rest)
{
    lexeme_list written = {0};
    for (int parentheses = 0, brackets = 0;;) {
        struct lexeme next = next_unexpanded(call->expander);
        if (next.kind == LEXEME_END)
            fail_at(call->expander->arena, call->name->at,
                    "the arguments of the macro '%.*s' have no closing ')'", SPELLING(call->name));
        bool separates = lexeme_is(&next, ",") && brackets <= 0 && !takes_the_rest;
        if (!parentheses && (separates || lexeme_is(&next, ")"))) {
            append(call->expander, &written, end_at(next.at));
            VEC_PUSH(call->expander->arena, &call->arguments, (struct argument){written});
            return separates;
        }
        parentheses += lexeme_is(&next, "(") - lexeme_is(&next, ")");
        brackets += lexeme_is(&next, "[") - lexeme_is(&next, "]");
        append(call->expander, &written, next);
    }
}

static void read_arguments(struct call *call)
{
    const struct macro *macro = call->macro;
    int wanted = macro->parameters.count;
    for (bool more = true; more;)
        more = read_argument(call, macro->is_variadic && call->arguments.count == wanted - 1);
    if (macro->is_variadic && call->arguments.count == wanted - 1) {
        lexeme_list nothing = {0};
        append(call->expander, &nothing, end_at(call->name->at));
        VEC_PUSH(call->expander->arena, &call->arguments, (struct argument){nothing});
    }
    int given = call->arguments.count;
    if (given == wanted || (!wanted && given == 1 && call->arguments.items->written.count == 1))
        return;
    wanted -= macro->is_variadic;
    fail_at(call->expander->arena, call->name->at,
            "the macro '%.*s' takes %s%d argument%s, but is given %d", SPELLING(call->name),
            macro->is_variadic ? "at least " : "", wanted, wanted == 1 ? "" : "s", given);
}

static struct lexeme read_defined(struct expander *expander, const struct lexeme *word)
{
    bool has_parenthesis = accept(expander, "(");
    struct lexeme name = next_unexpanded(expander);
    bool is_defined = macro_is_defined(expander, &name);
    if (has_parenthesis && !accept(expander, ")"))
        fail_at(expander->arena, name.at, "expected ')' after '%.*s'", SPELLING(&name));
    return replacement_for(word, is_defined ? "1" : "0");
}

static lexeme_list expand_alone(struct expander *expander, const struct lexeme *written,
                                bool is_condition)
{
    push_expansion(expander, (struct expansion){written}, written->at);
    lexeme_list expanded = {0};
    struct lexeme next;
    do {
        next = macro_next(expander);
        if (is_condition && lexeme_is(&next, "defined"))
            next = read_defined(expander, &next);
        append(expander, &expanded, next);
    } while (next.kind != LEXEME_END);
    expander->expansions.count--;
    return expanded;
}

const struct lexeme *macro_expand_line(struct expander *expander, const struct lexeme *line,
                                       bool is_condition)
{
    return expand_alone(expander, line, is_condition).items;
}

static const struct lexeme *get_argument(struct call *call, int parameter, bool as_written)
{
    struct argument *argument = &call->arguments.items[parameter - 1];
    if (as_written)
        return argument->written.items;
    if (!argument->expanded.count)
        argument->expanded = expand_alone(call->expander, argument->written.items, false);
    return argument->expanded.items;
}

static void add_escaped(struct text *out, const char *chars, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (chars[i] == '"' || chars[i] == '\\' || chars[i] == '\n')
            text_format(out, "\\%c", chars[i] == '\n' ? 'n' : chars[i]);
        else
            text_add_bytes(out, &chars[i], 1);
}

static struct lexeme stringize(struct call *call, const struct lexeme *argument)
{
    struct text text = {call->expander->arena};
    text_add(&text, "\"");
    for (const struct lexeme *next = argument; next->kind != LEXEME_END; next++) {
        text_add(&text, next > argument && next->follows_space ? " " : "");
        if (next->kind == LEXEME_STRING || next->kind == LEXEME_CHARACTER)
            add_escaped(&text, next->chars, (size_t)next->length);
        else
            text_add_bytes(&text, next->chars, (size_t)next->length);
    }
    text_add(&text, "\"");
    return replacement_for(call->name, text_string(&text));
}

static void paste(struct call *call, struct lexeme *left, const struct lexeme *right)
{
    struct arena *arena = call->expander->arena;
    int length = left->length + right->length;
    count_copy(call->expander, call->name->at, 1, length);
    struct lexeme joined =
        replacement_for(left, arena_format(arena, "%.*s%.*s", left->length, left->chars,
                                           right->length, right->chars));
    if (joined.length != length)
        fail_at(arena, call->name->at,
                "## cannot join '%.*s' and '%.*s' into one token; delete it from the macro '%.*s'",
                SPELLING(left), SPELLING(right), SPELLING(call->name));
    *left = joined;
}

static void substitute(struct call *call, const struct lexeme *start, const struct lexeme *end,
                       lexeme_list *out);

/* Adds what the piece of the body at `piece` stands for, and gives the next piece. */
static const struct lexeme *substitute_piece(struct call *call, const struct lexeme *piece,
                                             bool follows_paste, lexeme_list *out)
{
    const struct macro *macro = call->macro;
    if (piece->parameter) {
        bool as_written = follows_paste || lexeme_is(piece + 1, "##");
        for (const struct lexeme *next = get_argument(call, piece->parameter, as_written);
             next->kind != LEXEME_END; next++)
            append(call->expander, out, *next);
        return piece + 1;
    }
    if (macro->takes_arguments && lexeme_is(piece, "#")) {
        append(call->expander, out, stringize(call, get_argument(call, piece[1].parameter, true)));
        return piece + 2;
    }
    if (is_optional(macro, piece)) {
        const struct lexeme *end = end_of_optional(call->expander->arena, piece);
        if (get_argument(call, macro->parameters.count, false)->kind != LEXEME_END)
            substitute(call, piece + 2, end, out);
        return end + 1;
    }
    struct lexeme copy = *piece;
    copy.at = call->name->at;
    append(call->expander, out, copy);
    return piece + 1;
}

/* `, ## __VA_ARGS__` joins nothing: it drops the comma when there are no such arguments. */
static bool is_optional_comma(const struct macro *macro, const struct lexeme *right)
{
    return macro->is_variadic && right->parameter == macro->parameters.count &&
           lexeme_is(right - 2, ",");
}

/* Joins the lexeme at `seam` to the one before it. */
static void close_seam(struct call *call, lexeme_list *list, int seam)
{
    struct lexeme *right = &list->items[seam];
    paste(call, right - 1, right);
    list->count--;
    memmove(right, right + 1, (size_t)(list->count - seam) * sizeof *right);
}

static void substitute(struct call *call, const struct lexeme *start, const struct lexeme *end,
                       lexeme_list *out)
{
    int chain_start = 0; /* in `out`, of a run of pieces joined by ##, any of which may be empty */
    for (const struct lexeme *next = start; next < end;) {
        bool follows_paste = lexeme_is(next, "##");
        const struct lexeme *piece = next + follows_paste;
        int seam = out->count;
        chain_start = follows_paste ? chain_start : seam;
        next = substitute_piece(call, piece, follows_paste, out);
        bool is_empty = out->count == seam;
        if (!is_empty)
            out->items[seam].follows_space = piece->follows_space;
        if (chain_start >= seam)
            continue;
        if (is_optional_comma(call->macro, piece))
            out->count -= is_empty;
        else if (!is_empty)
            close_seam(call, out, seam);
    }
}

/* Tells whether `name` was a use of a macro, whose expansion now comes next. */
static bool expand(struct expander *expander, const struct lexeme *name)
{
    struct macro *macro = name->is_hidden ? NULL : find_macro(expander, name);
    if (!macro || (macro->takes_arguments && !accept(expander, "(")))
        return false;
    struct call call = {expander, name, macro};
    if (macro->takes_arguments)
        read_arguments(&call);
    /* Reading the body is work even where it yields nothing. */
    count_copy(expander, name->at, 0, macro->body_length);
    lexeme_list result = {0};
    substitute(&call, macro->body, macro->body + macro->body_length, &result);
    append(expander, &result, end_at(name->at));
    result.items[0].follows_space = name->follows_space;
    push_expansion(expander, (struct expansion){result.items, macro}, name->at);
    macro->is_expanding = true;
    return true;
}

static struct lexeme expand_built_in(struct expander *expander, const struct lexeme *name)
{
    struct text text = {expander->arena};
    if (lexeme_is(name, "__LINE__")) {
        text_format(&text, "%u", name->at.line);
    } else {
        text_add(&text, "\"");
        add_escaped(&text, name->at.source->name, strlen(name->at.source->name));
        text_add(&text, "\"");
    }
    count_copy(expander, name->at, 1, (int)text.length);
    return replacement_for(name, text_string(&text));
}

struct lexeme macro_next(struct expander *expander)
{
    struct lexeme next = next_unexpanded(expander);
    while (expand(expander, &next))
        next = next_unexpanded(expander);
    return is_built_in(&next) ? expand_built_in(expander, &next) : next;
}
