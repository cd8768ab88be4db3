/* Cuts source text into lexemes. Spliced lines are joined first, and a second cursor walks the
 * original text in step, so that locations are those that the user sees. Text that #if skips need
 * not be code, so the only errors here are an unclosed comment or native body: the rest become
 * stray lexemes. */
#include "lang/lexer.h"

#include "lang/source.h"

static const char blanks[] = " \t\f\v";

/* A punctuator comes before those that it starts with. */
static const char long_punctuators[][4] = {
    "<<=", ">>=", "...", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "++",
    "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "->", "##",
};
static const char short_punctuators[] = "()[]{},;:?.+-*/%&|^~!=<>#";

/* What word processors, web pages and papers put into pasted code. */
static const struct {
    uint32_t first, last;
    char name[28], advice[28];
} lookalikes[] = {
    {0x00a0, 0x00a0, "a no-break space", "write an ordinary space"},
    {0x202f, 0x202f, "a no-break space", "write an ordinary space"},
    {0x2000, 0x200a, "a typographic space", "write an ordinary space"},
    {0x3000, 0x3000, "a wide space", "write an ordinary space"},
    {0x200b, 0x200f, "an invisible character", "delete it"},
    {0x00ad, 0x00ad, "a soft hyphen", "delete it"},
    {0xfeff, 0xfeff, "a byte-order mark", "delete it"},
    {0x2018, 0x2019, "a curly quote", "write '"},
    {0x201c, 0x201d, "a curly quote", "write \""},
    {0x0091, 0x0092, "a curly quote", "write '"}, /* in Windows-1252, as are the next two */
    {0x0093, 0x0094, "a curly quote", "write \""},
    {0x0096, 0x0097, "a dash", "write -"},
    {0x2010, 0x2015, "a dash", "write -"},
    {0x2212, 0x2212, "a Unicode minus sign", "write -"},
    {0x00d7, 0x00d7, "a multiplication sign", "write *"},
    {0x2217, 0x2217, "a Unicode asterisk", "write *"},
    {0x2264, 0x2264, "a less-or-equal sign", "write <="},
    {0x2265, 0x2265, "a greater-or-equal sign", "write >="},
    {0x2260, 0x2260, "a not-equal sign", "write !="},
    {0x0001, 0x001f, "a control character", "delete it"},
    {0x007f, 0x009f, "a control character", "delete it"},
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static const char *skip_name(const char *next)
{
    while (starts_name(*next) || is_digit(*next))
        next++;
    return next;
}

static const char *skip_number(const char *next)
{
    const char *exponent_letters = next[0] == '0' && (next[1] | 0x20) == 'x' ? "pP" : "eE";
    do
        next = skip_name(next + 1);
    while (*next == '.' || ((*next == '+' || *next == '-') && strchr(exponent_letters, next[-1])));
    return next;
}

static struct lexeme make_lexeme(enum lexeme_kind kind, const char *chars, const char *end)
{
    return (struct lexeme){.kind = kind, .chars = chars, .length = (int)(end - chars)};
}

static struct lexeme scan_quoted(const char *chars)
{
    const char *next = chars + 1;
    while (*next && *next != '\n' && *next != *chars)
        next += next[0] == '\\' && next[1] && next[1] != '\n' ? 2 : 1;
    if (*next != *chars)
        return make_lexeme(LEXEME_STRAY, chars, next);
    return make_lexeme(*chars == '"' ? LEXEME_STRING : LEXEME_CHARACTER, chars, next + 1);
}

static struct lexeme scan_punctuator(const char *chars)
{
    for (int i = 0; i < COUNT_OF(long_punctuators); i++) {
        const char *punctuator = long_punctuators[i];
        if (*chars == *punctuator && !strncmp(chars, punctuator, strlen(punctuator)))
            return make_lexeme(LEXEME_PUNCT, chars, chars + strlen(punctuator));
    }
    return make_lexeme(strchr(short_punctuators, *chars) ? LEXEME_PUNCT : LEXEME_STRAY, chars,
                       chars + 1);
}

struct lexeme lexeme_scan(const char *chars)
{
    if (!*chars)
        return make_lexeme(LEXEME_END, chars, chars);
    if (*chars == '\n')
        return make_lexeme(LEXEME_NEWLINE, chars, chars + 1);
    if (starts_name(*chars))
        return make_lexeme(LEXEME_NAME, chars, skip_name(chars));
    if (*chars == '@' && starts_name(chars[1]))
        return make_lexeme(LEXEME_AT_NAME, chars, skip_name(chars + 1));
    if (is_digit(*chars) || (*chars == '.' && is_digit(chars[1])))
        return make_lexeme(LEXEME_NUMBER, chars, skip_number(chars));
    if (*chars == '"' || *chars == '\'')
        return scan_quoted(chars);
    return scan_punctuator(chars);
}

/* Blanks between the backslash and the line's end are forgiven: no editor shows them. */
static size_t splice_length(const char *text)
{
    if (*text != '\\')
        return 0;
    size_t length = 1 + strspn(text + 1, blanks);
    return text[length] == '\n' ? length + 1 : 0;
}

static const char *join_spliced_lines(struct arena *arena, const char *text)
{
    if (!strchr(text, '\\'))
        return text;
    char *joined = NEW_ARRAY(arena, char, strlen(text) + 1);
    for (char *out = joined; *text;) {
        size_t splice = splice_length(text);
        if (!splice)
            *out++ = *text++;
        text += splice;
    }
    return joined;
}

struct lexer lexer_start(struct arena *arena, const struct source *source)
{
    const char *text = join_spliced_lines(arena, source->text);
    return (struct lexer){arena, text, text, {source, .line = 1}};
}

/* Where `lexer->next` is in the original text. */
static struct location locate(struct lexer *lexer)
{
    struct location *at = &lexer->at;
    for (;;) {
        size_t splice = splice_length(at->source->text + at->offset);
        if (!splice && lexer->located == lexer->next)
            return *at;
        at->line += splice || *lexer->located++ == '\n';
        at->offset += splice ? (uint32_t)splice : 1;
    }
}

static const char *skip_block_comment(struct lexer *lexer)
{
    for (const char *star = lexer->next + 1; (star = strchr(star + 1, '*'));)
        if (star[1] == '/')
            return star + 2;
    fail_at(lexer->arena, locate(lexer), "this comment has no closing */");
}

/* Tells whether there was any. */
static bool skip_space(struct lexer *lexer)
{
    const char *start = lexer->next;
    for (;;) {
        lexer->next += strspn(lexer->next, blanks);
        if (lexer->next[0] == '/' && lexer->next[1] == '/')
            lexer->next = strchrnul(lexer->next, '\n');
        else if (lexer->next[0] == '/' && lexer->next[1] == '*')
            lexer->next = skip_block_comment(lexer);
        else
            return lexer->next != start;
    }
}

static struct lexeme take(struct lexer *lexer, struct lexeme lexeme, bool follows_space)
{
    lexeme.at = locate(lexer);
    lexeme.follows_space = follows_space;
    lexer->next += lexeme.length;
    return lexeme;
}

/* Steps over the next lexeme that is not a line's end. */
static struct lexeme look_ahead(struct lexer *ahead)
{
    for (;;) {
        skip_space(ahead);
        struct lexeme next = lexeme_scan(ahead->next);
        ahead->next += next.length;
        if (next.kind != LEXEME_NEWLINE)
            return next;
    }
}

/* `word` with all that belongs to it; or alone, if that is malformed, for the parser to refuse. */
static struct lexeme scan_native(struct lexer *lexer, struct lexeme word)
{
    static const char *const opening[] = {"@native", "(", NULL, ")", "{"};
    struct lexer ahead = *lexer;
    for (int i = 0; i < COUNT_OF(opening); i++) {
        struct lexeme next = look_ahead(&ahead);
        if (opening[i] ? !lexeme_is(&next, opening[i]) : next.kind != LEXEME_NAME)
            return word;
    }
    for (int depth = 1; depth;) {
        struct lexeme next = look_ahead(&ahead);
        if (next.kind == LEXEME_END)
            fail_at(lexer->arena, locate(lexer), "this native body has no closing }");
        depth += lexeme_is(&next, "{") - lexeme_is(&next, "}");
    }
    return make_lexeme(LEXEME_NATIVE, word.chars, ahead.next);
}

struct lexeme lexer_next(struct lexer *lexer)
{
    bool follows_space = skip_space(lexer);
    struct lexeme next = lexeme_scan(lexer->next);
    bool is_native = next.kind == LEXEME_AT_NAME && lexeme_is(&next, "@native");
    return take(lexer, is_native ? scan_native(lexer, next) : next, follows_space);
}

struct native_parts lexeme_native_parts(const char *text)
{
    struct lexer ahead = {.next = text};
    struct lexeme parts[5];
    for (int i = 0; i < COUNT_OF(parts); i++)
        parts[i] = look_ahead(&ahead);
    return (struct native_parts){parts[2], parts[4].chars};
}

struct lexeme lexer_next_header_name(struct lexer *lexer)
{
    skip_space(lexer);
    const char *start = lexer->next;
    if (*start != '<' && *start != '"')
        return lexer_next(lexer);
    const char *last = start + 1 + strcspn(start + 1, *start == '<' ? ">\n" : "\"\n");
    if (!*last || *last == '\n')
        return lexer_next(lexer);
    return take(lexer, make_lexeme(LEXEME_STRING, start, last + 1), true);
}

static const char *explain_stray_ascii(char stray)
{
    switch (stray) {
    case '"':
        return "this string has no closing \" on its line";
    case '\'':
        return "this character constant has no closing ' on its line";
    case '@':
        return "'@' must be followed at once by a word, as in @index";
    case '\\':
        return "a backslash joins two lines only when it is the last thing on its line";
    default:
        return NULL;
    }
}

void lexeme_fail_stray(struct arena *arena, const struct lexeme *stray)
{
    const char *explanation = explain_stray_ascii(stray->chars[0]);
    if (explanation)
        fail_at(arena, stray->at, "%s", explanation);
    uint32_t character = utf8_decode(stray->chars);
    for (int i = 0; i < COUNT_OF(lookalikes); i++)
        if (character >= lookalikes[i].first && character <= lookalikes[i].last)
            fail_at(arena, stray->at, "%s (U+%04X) cannot stand in code; %s", lookalikes[i].name,
                    character, lookalikes[i].advice);
    char spelling[5] = "";
    utf8_encode(character, spelling);
    fail_at(arena, stray->at,
            "'%s' (U+%04X) cannot stand in code; names are made of ASCII letters, digits and _",
            spelling, character);
}
