/* The preprocessor's two ends. At one, it reads the stack of open files and obeys their
 * directives, handing the other lexemes to the macro expander. At the other, it turns what the
 * expander gives into the parser's tokens. It works in an arena of its own, so that a module keeps
 * only its text and its tokens. */
#include "lang/condition.h"
#include "lang/flatten.h"
#include "lang/include.h"
#include "lang/literal.h"
#include "lang/macro.h"
#include "lang/token.h"

enum {
    MAX_INCLUDE_DEPTH = 64,
    MAX_INCLUDES = 10000,
    MAX_TOKENS = 1000000
};

/* An #if and its branches. */
struct group {
    struct location at;
    bool is_skipping; /* in this branch */
    bool is_decided;  /* no later branch can be taken */
    bool has_else;
};

struct input {
    struct source_file file;
    struct lexer lexer;
    VEC(struct group) groups; /* the innermost last */
    bool is_within_line;
    uint32_t directive_offset; /* of the latest */
    uint32_t flattened;        /* the bytes that the flat source has dealt with */
    int depth;
    struct input *includer;
};

struct preprocessor {
    struct arena *kept, *scratch;
    struct source_file root;
    struct preprocess_options options;
    struct expander expander;
    struct input *input;
    lexeme_list line;     /* of the current directive */
    struct map once_only; /* by the identities of files */
    struct map spellings; /* their kept copies */
    size_t source_bytes;
    int include_count;
    const struct token *tokens;
    struct text libraries; /* an #include for each that the module asks for */
};

static const struct source *decode_source(struct preprocessor *pp, const struct source_file *file,
                                          struct location at)
{
    if (file->length > MAX_SOURCE_BYTES - pp->source_bytes)
        fail_at(pp->scratch, at,
                "'%s' takes the source past its limit of %d MiB; pass large data in a buffer",
                file->path, MAX_SOURCE_MIB);
    pp->source_bytes += file->length;
    return source_decode(pp->kept, file);
}

static void open_input(struct preprocessor *pp, struct source_file file, struct location at)
{
    struct input *input = NEW(pp->scratch, struct input);
    input->file = file;
    input->lexer = lexer_start(pp->scratch, decode_source(pp, &file, at));
    input->includer = pp->input;
    input->depth = pp->input ? pp->input->depth + 1 : 0;
    pp->input = input;
    flat_open(pp->options.flat, pp->kept, &file, input->lexer.at);
}

static struct group *innermost_group(const struct preprocessor *pp)
{
    return pp->input->groups.count ? &pp->input->groups.items[pp->input->groups.count - 1] : NULL;
}

static bool is_skipping(const struct preprocessor *pp)
{
    return innermost_group(pp) && innermost_group(pp)->is_skipping;
}

static void check_token_count(struct preprocessor *pp, int count, struct location at)
{
    if (count >= MAX_TOKENS)
        fail_at(pp->scratch, at,
                "the source has more than the limit of %d tokens; pass large data in a buffer",
                MAX_TOKENS);
}

/* The line from `next` on, ending with LEXEME_END. It lasts until another is read. */
static const struct lexeme *read_line(struct preprocessor *pp, struct lexer *lexer,
                                      struct lexeme next)
{
    pp->line.count = 0;
    for (; !lexeme_ends_line(&next); next = lexer_next(lexer)) {
        check_token_count(pp, pp->line.count, next.at);
        VEC_PUSH(pp->scratch, &pp->line, next);
    }
    VEC_PUSH(pp->scratch, &pp->line, (struct lexeme){.chars = "", .at = next.at});
    return pp->line.items;
}

static const char *spell_line(struct preprocessor *pp, const struct lexeme *line)
{
    struct text text = {pp->scratch};
    for (const struct lexeme *next = line; next->kind != LEXEME_END; next++) {
        text_add(&text, next > line && next->follows_space ? " " : "");
        text_add_bytes(&text, next->chars, (size_t)next->length);
    }
    return text_string(&text);
}

struct directive {
    struct preprocessor *pp;
    struct lexeme name;
    const struct lexeme *line; /* what follows the name */
};

static void expect_end(const struct directive *directive, const struct lexeme *next)
{
    if (next->kind == LEXEME_STRAY)
        lexeme_fail_stray(directive->pp->scratch, next);
    if (next->kind != LEXEME_END)
        fail_at(directive->pp->scratch, next->at, "#%.*s takes nothing more; %s",
                SPELLING(&directive->name),
                lexeme_is(&directive->name, "else") ? "for another test, write #elif"
                                                    : "for several tests, write #if defined(...)");
}

/* The test of #if, #ifdef, #ifndef, or one of their #elif forms. */
static bool test_holds(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    const struct lexeme *name = &directive->name;
    if (lexeme_is(name, "if") || lexeme_is(name, "elif"))
        return condition_holds(&pp->expander, directive->line);
    bool is_defined = macro_is_defined(&pp->expander, directive->line);
    expect_end(directive, directive->line + 1);
    return is_defined == (lexeme_is(name, "ifdef") || lexeme_is(name, "elifdef"));
}

static void obey_if(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    bool is_taken = !is_skipping(pp) && test_holds(directive);
    struct group group = {directive->name.at, !is_taken, is_taken || is_skipping(pp)};
    VEC_PUSH(pp->scratch, &pp->input->groups, group);
}

static struct group *expect_group(const struct directive *directive)
{
    struct group *group = innermost_group(directive->pp);
    if (!group)
        fail_at(directive->pp->scratch, directive->name.at, "this #%.*s has no #if before it",
                SPELLING(&directive->name));
    return group;
}

static void obey_else(const struct directive *directive)
{
    struct group *group = expect_group(directive);
    if (group->has_else)
        fail_at(directive->pp->scratch, directive->name.at,
                "the #if on line %u has had its #else; only #endif can follow", group->at.line);
    group->has_else = lexeme_is(&directive->name, "else");
    if (group->has_else && lexeme_is(directive->line, "if"))
        expect_end(directive, directive->line);
    group->is_skipping = group->is_decided || !(group->has_else || test_holds(directive));
    group->is_decided |= !group->is_skipping;
}

static void obey_endif(const struct directive *directive)
{
    expect_group(directive);
    directive->pp->input->groups.count--;
}

static void obey_define(const struct directive *directive)
{
    macro_define(&directive->pp->expander, directive->line, false);
}

static void obey_undef(const struct directive *directive)
{
    macro_undefine(&directive->pp->expander, directive->line);
}

static struct include read_include(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    const struct lexeme *line = directive->line;
    if (line->kind == LEXEME_STRAY)
        lexeme_fail_stray(pp->scratch, line);
    const char *text = spell_line(pp, macro_expand_line(&pp->expander, line, false));
    const char *last = *text ? strchr(text + 1, *text == '<' ? '>' : '"') : NULL;
    if ((*text != '<' && *text != '"') || !last || last[1] || last == text + 1)
        fail_at(pp->scratch, line->at, "write #include \"file\" or #include <file>");
    return (struct include){arena_string(pp->scratch, text + 1, (size_t)(last - text - 1)),
                            *text == '"', line->at, &pp->input->file, pp->options.include_dirs};
}

static void obey_include(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    struct include include = read_include(directive);
    if (pp->input->depth == MAX_INCLUDE_DEPTH)
        fail_at(pp->scratch, include.at,
                "includes are nested more than %d deep; if a file includes itself, start it with "
                "#pragma once",
                MAX_INCLUDE_DEPTH);
    if (++pp->include_count > MAX_INCLUDES)
        fail_at(pp->scratch, include.at,
                "there are more than %d includes; start each included file with #pragma once",
                MAX_INCLUDES);
    struct source_file file = include_find(pp->scratch, &include);
    const char *identity = source_identity(pp->scratch, &file);
    struct input *input = pp->input;
    flat_copy(pp->options.flat, input->lexer.at.source, input->flattened, input->directive_offset);
    flat_leave_include(pp->options.flat, &file, input->lexer.at);
    input->flattened = input->lexer.at.offset;
    if (file.is_embedded && file.length && !pp->root.is_embedded)
        text_format(&pp->libraries, "#include <%s>\n", file.path);
    else if (!map_get(&pp->once_only, identity, strlen(identity)))
        open_input(pp, file, include.at);
}

static void obey_pragma(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    if (!lexeme_is(directive->line, "once"))
        return;
    const char *identity = source_identity(pp->scratch, &pp->input->file);
    map_put(pp->scratch, &pp->once_only, identity, strlen(identity), pp->input);
}

static void obey_error(const struct directive *directive)
{
    fail_at(directive->pp->scratch, directive->name.at, "#error %s",
            spell_line(directive->pp, directive->line));
}

static void obey_line(const struct directive *directive)
{
    struct preprocessor *pp = directive->pp;
    const struct lexeme *line = macro_expand_line(&pp->expander, directive->line, false);
    struct constant number = {0};
    if (line->kind == LEXEME_NUMBER)
        number = literal_number(pp->scratch, line);
    if (number.type != SCALAR_I32 || !number.bits)
        fail_at(pp->scratch, line->at, "write #line NUMBER or #line NUMBER \"file\"");
    struct lexer *lexer = &pp->input->lexer;
    /* The lexer stands on the end of this line, and has yet to count it. */
    lexer->at.line = (uint32_t)number.bits - 1;
    if (line[1].kind == LEXEME_STRING) {
        struct text name = {pp->kept};
        literal_add_string(&name, line + 1);
        struct source renamed = {text_string(&name), lexer->at.source->text};
        lexer->at.source = arena_copy(pp->kept, &renamed, sizeof renamed);
    }
}

static const struct {
    char name[9];
    bool is_conditional; /* so it counts in skipped text too */
    void (*obey)(const struct directive *);
} directives[] = {
    {"if", true, obey_if},
    {"ifdef", true, obey_if},
    {"ifndef", true, obey_if},
    {"elif", true, obey_else},
    {"elifdef", true, obey_else},
    {"elifndef", true, obey_else},
    {"else", true, obey_else},
    {"endif", true, obey_endif},
    {"define", false, obey_define},
    {"undef", false, obey_undef},
    {"include", false, obey_include},
    {"pragma", false, obey_pragma},
    {"error", false, obey_error},
    {"line", false, obey_line},
    {"warning", false, NULL}, /* the library never prints unasked */
};

static void read_directive(struct preprocessor *pp)
{
    struct lexer *lexer = &pp->input->lexer;
    struct lexeme name = lexer_next(lexer);
    if (lexeme_ends_line(&name))
        return;
    struct lexeme first =
        lexeme_is(&name, "include") ? lexer_next_header_name(lexer) : lexer_next(lexer);
    struct directive directive = {pp, name, read_line(pp, lexer, first)};
    for (int i = 0; i < COUNT_OF(directives); i++) {
        if (!lexeme_is(&name, directives[i].name))
            continue;
        if (directives[i].obey && (directives[i].is_conditional || !is_skipping(pp)))
            directives[i].obey(&directive);
        return;
    }
    /* Skipping these misspellings of #elif would silently take the wrong branch. */
    if (lexeme_is(&name, "elseif") || lexeme_is(&name, "elsif"))
        fail_at(pp->scratch, name.at, "there is no #%.*s; write #elif", SPELLING(&name));
    if (is_skipping(pp))
        return;
    if (name.kind == LEXEME_STRAY)
        lexeme_fail_stray(pp->scratch, &name);
    fail_at(pp->scratch, name.at, "there is no directive #%.*s; a comment starts with //",
            SPELLING(&name));
}

/* Tells whether another file goes on. */
static bool close_input(struct preprocessor *pp)
{
    if (innermost_group(pp))
        fail_at(pp->scratch, innermost_group(pp)->at, "this #if has no #endif");
    struct location end = pp->input->lexer.at;
    flat_copy(pp->options.flat, end.source, pp->input->flattened, end.offset);
    pp->input->flattened = end.offset;
    if (!pp->input->includer)
        return false;
    pp->input = pp->input->includer;
    flat_go_to(pp->options.flat, pp->input->lexer.at);
    return true;
}

/* The next lexeme that is neither part of a directive nor skipped. */
static struct lexeme read_source(void *context)
{
    struct preprocessor *pp = context;
    for (;;) {
        struct input *input = pp->input;
        struct lexeme next = lexer_next(&input->lexer);
        if (next.kind == LEXEME_END) {
            if (!close_input(pp))
                return next;
        } else if (!input->is_within_line && lexeme_is(&next, "#")) {
            input->directive_offset = next.at.offset;
            read_directive(pp);
        } else {
            next.follows_space |= !input->is_within_line;
            input->is_within_line = next.kind != LEXEME_NEWLINE;
            if (input->is_within_line && !is_skipping(pp))
                return next;
        }
    }
}

/* As with cc's -D, "NAME" alone means 1, and the last definition of a name wins. */
static void define_option(struct preprocessor *pp, const char *option)
{
    int name_length = (int)strcspn(option, "=");
    const char *text = arena_format(pp->scratch, "%.*s %s", name_length, option,
                                    option[name_length] ? option + name_length + 1 : "1");
    struct source_file file = {"<define>", text, strlen(text)};
    struct lexer lexer = lexer_start(pp->scratch, decode_source(pp, &file, (struct location){0}));
    const struct lexeme *line = read_line(pp, &lexer, lexer_next(&lexer));
    macro_define(&pp->expander, line, true);
    if (line->length != name_length && (!lexeme_is(line + 1, "(") || line[1].follows_space))
        fail_at(pp->scratch, line->at, "a define is NAME, NAME=text or NAME(x)=text, not '%s'",
                option);
    if (lexer_next(&lexer).kind != LEXEME_END)
        fail_at(pp->scratch, line->at, "the text of a define must be on one line");
}

static const char *keep_spelling(struct preprocessor *pp, const struct lexeme *lexeme)
{
    size_t length = (size_t)lexeme->length;
    char *kept = map_get(&pp->spellings, lexeme->chars, length);
    if (!kept) {
        kept = arena_string(pp->kept, lexeme->chars, length);
        map_put(pp->scratch, &pp->spellings, lexeme->chars, length, kept);
    }
    return kept;
}

/* _Pragma("…") is the form of #pragma that a macro can hold, and is ignored like it. */
static struct lexeme next_expanded(struct preprocessor *pp)
{
    struct lexeme next = macro_next(&pp->expander);
    for (; lexeme_is(&next, "_Pragma"); next = macro_next(&pp->expander)) {
        struct lexeme open = macro_next(&pp->expander);
        struct lexeme text = macro_next(&pp->expander);
        struct lexeme close = macro_next(&pp->expander);
        if (!lexeme_is(&open, "(") || text.kind != LEXEME_STRING || !lexeme_is(&close, ")"))
            fail_at(pp->scratch, next.at, "write _Pragma(\"text\")");
    }
    return next;
}

static const char *take_strings(struct preprocessor *pp, struct lexeme *next)
{
    struct text joined = {pp->scratch};
    for (; next->kind == LEXEME_STRING; *next = next_expanded(pp))
        literal_add_string(&joined, next);
    return arena_string(pp->kept, joined.chars, joined.length);
}

/* Makes a token that starts with `next`, and leaves there the lexeme after it. */
static struct token take_token(struct preprocessor *pp, struct lexeme *next)
{
    static const enum token_kind kinds[] = {
        [LEXEME_END] = TOKEN_END,         [LEXEME_NAME] = TOKEN_NAME,
        [LEXEME_AT_NAME] = TOKEN_AT_NAME, [LEXEME_PUNCT] = TOKEN_PUNCT,
        [LEXEME_NUMBER] = TOKEN_NUMBER,   [LEXEME_CHARACTER] = TOKEN_NUMBER,
        [LEXEME_STRING] = TOKEN_STRING,   [LEXEME_NATIVE] = TOKEN_NATIVE,
    };
    if (next->kind == LEXEME_STRAY)
        lexeme_fail_stray(pp->scratch, next);
    if (lexeme_is(next, "#"))
        fail_at(pp->scratch, next->at,
                "a directive needs a line of its own, and a comment starts with //");
    struct token token = {kinds[next->kind], .at = next->at, .follows_space = next->follows_space};
    if (token.kind == TOKEN_STRING) {
        token.text = take_strings(pp, next);
        return token;
    }
    token.text = keep_spelling(pp, next);
    if (token.kind == TOKEN_NUMBER) {
        token.number = literal_number(pp->scratch, next);
        token.is_unsuffixed_float = token.number.type == SCALAR_F64;
    }
    *next = next_expanded(pp);
    return token;
}

static void make_tokens(struct arena *arena, void *context)
{
    struct preprocessor *pp = context;
    pp->expander = (struct expander){pp->scratch, read_source, pp};
    for (const char *const *define = pp->options.defines; define && *define; define++)
        define_option(pp, *define);
    open_input(pp, pp->root, (struct location){0});

    VEC(struct token) tokens = {0};
    struct lexeme next = next_expanded(pp);
    while (next.kind != LEXEME_END) {
        check_token_count(pp, tokens.count, next.at);
        VEC_PUSH(pp->scratch, &tokens, take_token(pp, &next));
    }
    VEC_PUSH(pp->scratch, &tokens, take_token(pp, &next));
    pp->tokens = arena_copy(arena, tokens.items, (size_t)tokens.count * sizeof *tokens.items);
}

static struct module_tokens preprocess_file(struct arena *arena, struct source_file file,
                                            const struct preprocess_options *options)
{
    struct arena scratch = {0};
    struct preprocessor pp = {arena, &scratch, file, .libraries = {arena}};
    if (options)
        pp.options = *options;
    weft_status status = arena_try(arena, make_tokens, &pp);
    arena_free(&scratch);
    if (status)
        arena_leave(arena);
    struct source_file list = {"<libraries>", pp.libraries.chars, pp.libraries.length, true};
    return (struct module_tokens){list.length ? preprocess_file(arena, list, NULL).own : NULL,
                                  pp.tokens};
}

struct module_tokens preprocess_module(struct arena *arena, const char *name, const char *text,
                                       size_t length, const struct preprocess_options *options)
{
    return preprocess_file(arena, (struct source_file){name, text, length}, options);
}

const struct token *preprocess(struct arena *arena, const char *name, const char *text,
                               size_t length, const struct preprocess_options *options)
{
    return preprocess_module(arena, name, text, length, options).own;
}

const struct token *preprocess_library(struct arena *arena, const char *path)
{
    struct source_file file = source_find_embedded(path);
    if (!file.bytes)
        arena_fail(arena, WEFT_ERROR_SYSTEM, "this build of Weft lacks its library file %s", path);
    return preprocess_file(arena, file, NULL).own;
}
