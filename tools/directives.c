#include "directives.h"

#include <ctype.h>
#include <string.h>

#include "files.h"

#define BLANKS " \t"

static const char *const names[] = {
    [DIRECTIVE_RUN] = "run",       [DIRECTIVE_CHECK] = "check", [DIRECTIVE_EXPECT] = "expect",
    [DIRECTIVE_OUTPUT] = "output", [DIRECTIVE_ERROR] = "error", [DIRECTIVE_SKIP] = "skip",
};

struct scanner {
    struct scope *scope;
    const char *path;
    int line;
    bool in_block_comment;
    struct test_case *cases, *last_case;
    struct directive *last;
};

static _Noreturn void fail_on_line(const struct scanner *scanner, int line, const char *message)
{
    fail(scanner->scope, "%s:%d: error: %s", scanner->path, line, message);
}

/* -1 if `text` does not start with a directive's name. */
static int find_kind(const char *text)
{
    size_t length = strcspn(text, BLANKS);
    for (size_t kind = 0; kind < LENGTH(names); kind++)
        if (strlen(names[kind]) == length && strncmp(names[kind], text, length) == 0)
            return (int)kind;
    return -1;
}

const struct directive *directive_find(const struct directive *directive, enum directive_kind kind)
{
    while (directive && directive->kind != kind)
        directive = directive->next;
    return directive;
}

static void start_case(struct scanner *scanner, struct directive *start)
{
    struct test_case *test = allocate(scanner->scope, 1, sizeof *test);
    test->start = start;
    *(scanner->last_case ? &scanner->last_case->next : &scanner->cases) = test;
    scanner->last_case = test;
}

/* Takes a leading `--on NAME` out of the text. The rest is prose, so its quotes need not pair. */
static void take_device(const struct scanner *scanner, struct directive *directive)
{
    const char *at = directive->text + strspn(directive->text, BLANKS);
    if (strcspn(at, BLANKS "=") != strlen("--on") || strncmp(at, "--on", strlen("--on")) != 0) {
        if (directive->kind == DIRECTIVE_SKIP && *at == '-')
            fail_on_line(scanner, scanner->line, "the only option of 'skip' is --on NAME");
        return;
    }
    at += strlen("--on");
    at += strspn(at, BLANKS "=");
    char quote[] = {*at == '"' || *at == '\'' ? *at++ : '\0', '\0'};
    size_t length = strcspn(at, *quote ? quote : BLANKS);
    if (length == 0 || (*quote && !at[length]))
        fail_on_line(scanner, scanner->line,
                     "--on needs a backend, or part of a device's or driver's name, in quotes if "
                     "it has spaces");
    directive->device = copy_text(scanner->scope, at, length);
    at += length + strlen(quote);
    directive->text = at + strspn(at, BLANKS);
}

static void add_directive(struct scanner *scanner, const char *text, bool follows_code)
{
    int kind = find_kind(text);
    if (kind < 0)
        fail_on_line(scanner, scanner->line,
                     format(scanner->scope,
                            "unknown directive '%.*s'; use run, check, expect, output, error or "
                            "skip, or two spaces after //@ to continue the one above",
                            (int)strcspn(text, BLANKS), text));
    text += strlen(names[kind]);
    struct directive *directive = allocate(scanner->scope, 1, sizeof *directive);
    *directive = (struct directive){NULL, (enum directive_kind)kind, text + (*text != '\0'),
                                    scanner->line, follows_code};
    if (kind == DIRECTIVE_SKIP || kind == DIRECTIVE_ERROR)
        take_device(scanner, directive);
    if (kind == DIRECTIVE_RUN || kind == DIRECTIVE_CHECK)
        start_case(scanner, directive);
    else if (scanner->last)
        scanner->last->next = directive;
    else
        fail_on_line(scanner, scanner->line, "this needs a 'run' or 'check' directive before it");
    scanner->last = directive;
}

static void continue_directive(struct scanner *scanner, const char *text)
{
    if (!scanner->last)
        fail_on_line(scanner, scanner->line,
                     "there is no directive to continue; start one with a single space after //@");
    scanner->last->text = format(scanner->scope, "%s %s", scanner->last->text, text);
}

/* `text` follows the two slashes. */
static void scan_comment(struct scanner *scanner, const char *text, bool follows_code)
{
    if (*text != '@') {
        text += strspn(text, "/");
        text += strspn(text, BLANKS);
        if (*text == '@' && find_kind(text + 1 + strspn(text + 1, BLANKS)) >= 0)
            fail_on_line(scanner, scanner->line, "a directive starts with exactly //@");
        return;
    }
    size_t indent = strspn(++text, BLANKS);
    text += indent;
    if (indent >= 2 && find_kind(text) < 0)
        continue_directive(scanner, text);
    else if (*text)
        add_directive(scanner, text, follows_code);
}

/* A quote that is never closed is one character, so that tests can hold that mistake. */
static const char *skip_quoted(const char *start)
{
    for (const char *at = start + 1; *at; at += at[0] == '\\' && at[1] ? 2 : 1)
        if (*at == *start)
            return at + 1;
    return start + 1;
}

static void scan_line(struct scanner *scanner, const char *at)
{
    bool has_code = false;
    while (*at) {
        if (strncmp(at, scanner->in_block_comment ? "*/" : "/*", 2) == 0) {
            scanner->in_block_comment = !scanner->in_block_comment;
            at += 2;
        } else if (scanner->in_block_comment || isspace((unsigned char)*at)) {
            at++;
        } else if (strncmp(at, "//", 2) == 0) {
            scan_comment(scanner, at + 2, has_code);
            return;
        } else {
            has_code = true;
            at = *at == '"' || *at == '\'' ? skip_quoted(at) : at + 1;
        }
    }
}

static void check_case(const struct scanner *scanner, const struct directive *start)
{
    bool expects_error = false;
    for (const struct directive *each = start->next; each; each = each->next)
        expects_error |= each->kind == DIRECTIVE_ERROR && !each->device;
    for (const struct directive *each = start->next; each; each = each->next) {
        bool is_empty = !each->text[strspn(each->text, BLANKS)];
        if (each->kind == DIRECTIVE_ERROR && is_empty && !each->follows_code)
            fail_on_line(scanner, each->line, "'error' needs some of the message's text");
        if (each->kind == DIRECTIVE_EXPECT && expects_error)
            fail_on_line(scanner, each->line, "a case that must fail leaves no arrays to expect");
        if ((each->kind == DIRECTIVE_EXPECT || each->kind == DIRECTIVE_OUTPUT) &&
            start->kind == DIRECTIVE_CHECK)
            fail_on_line(scanner, each->line, "a 'check' case launches nothing; use 'run'");
    }
}

const struct test_case *cases_read(struct scope *scope, const char *path)
{
    struct scanner scanner = {scope, path};
    const char *at = text_read(scope, path);
    while (*at) {
        const char *end = at + strcspn(at, "\r\n"), *trimmed = end;
        while (trimmed > at && strchr(BLANKS, trimmed[-1]))
            trimmed--;
        scanner.line++;
        scan_line(&scanner, copy_text(scope, at, trimmed - at));
        at = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    }
    if (!scanner.cases)
        fail(scope, "%s has no test case; start one with the comment //@ run KERNEL NAME=VALUE...",
             path);
    for (const struct test_case *test = scanner.cases; test; test = test->next)
        check_case(&scanner, test->start);
    return scanner.cases;
}

/* Copies a word to `*to`, and moves both cursors past it. */
static void copy_word(struct scope *scope, const char **from, char **to)
{
    int depth = 0;
    char quote = 0;
    for (char symbol; (symbol = **from); ++*from) {
        if (!quote && depth <= 0 && strchr(BLANKS, symbol))
            break;
        if (quote ? symbol == quote : symbol == '"' || symbol == '\'') {
            quote = quote ? '\0' : symbol;
            continue;
        }
        if (!quote)
            depth += (symbol == '[' || symbol == '{') - (symbol == ']' || symbol == '}');
        *(*to)++ = symbol;
    }
    if (quote || depth > 0)
        fail(scope, "a %s is never closed", quote ? "quote" : "bracket or brace");
    *(*to)++ = '\0';
}

struct words directive_words(struct scope *scope, const struct directive *directive)
{
    struct words words = {0};
    const char *from = directive->text;
    char *to = allocate(scope, strlen(from) + 1, 1);
    while (*(from += strspn(from, BLANKS))) {
        words_add(scope, &words, to);
        copy_word(scope, &from, &to);
    }
    return words;
}
