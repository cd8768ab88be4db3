/* The lexer and the preprocessor, from text to tokens. Expansions are compared as the tokens'
 * spellings with one space between them. */
#include "lang/source.h"
#include "lang/token.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct arena arena;
static char folder[] = "/tmp/weft preprocess XXXXXX";

static void enter_folder(void)
{
    cr_assert(mkdtemp(folder) && !chdir(folder));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void leave_folder(void)
{
    arena_free(&arena);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(preprocess, .init = enter_folder, .fini = leave_folder);

struct job {
    const char *text;
    size_t length;
    struct preprocess_options options;
    const struct token *tokens; /* NULL after a failure */
};

static void work(struct arena *job_arena, void *context)
{
    struct job *job = context;
    job->tokens = preprocess(job_arena, "main.weft", job->text, job->length, &job->options);
}

/* The tokens' spellings, or the error. */
static const char *outcome(struct job *job)
{
    job->length = job->length ? job->length : strlen(job->text);
    if (arena_try(&arena, work, job))
        return error_message();
    struct text text = {&arena};
    for (const struct token *token = job->tokens; token->kind != TOKEN_END; token++)
        text_format(&text, token->kind == TOKEN_STRING ? "%s<%s>" : "%s%s",
                    token > job->tokens ? " " : "", token->text);
    return text_string(&text);
}

static const struct token *tokens_of(const char *text)
{
    struct job job = {text};
    const char *error = outcome(&job);
    cr_assert(job.tokens, "%s", error);
    return job.tokens;
}

static void job_gives(struct job job, const char *expected)
{
    const char *got = outcome(&job);
    cr_expect(!strcmp(got, expected), "%.200s\ngave: %s\nnot:  %s", job.text, got, expected);
}

static void job_fails(struct job job, const char *part)
{
    const char *got = outcome(&job);
    cr_expect(!job.tokens && strstr(got, part), "%.200s\ngave: %.400s\nnot:  %s", job.text, got,
              part);
}

static void gives(const char *text, const char *expected)
{
    job_gives((struct job){text}, expected);
}

static void fails(const char *text, const char *part)
{
    job_fails((struct job){text}, part);
}

static void save(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

static const char *repeat(const char *before, const char *piece, int count, const char *after)
{
    struct text text = {&arena};
    text_add(&text, before);
    for (int i = 0; i < count; i++)
        text_add(&text, piece);
    text_add(&text, after);
    return text_string(&text);
}

Test(preprocess, cuts_tokens)
{
    gives("", "");
    gives("x[1:2] 1:n x[:,::]", "x [ 1 : 2 ] 1 : n x [ : , : : ]");
    gives("a+++b<<=c>>d->e...", "a ++ + b <<= c >> d -> e ...");
    gives("10*/*c*/x /*/ */ y // z", "10 * x y");
    gives("1e+5+.5e-1-0xe+1", "1e+5 + .5e-1 - 0xe + 1");
    gives("\"a//b\" /**/ \"\\x41\\101\\n\\u00e9\\\"\"", "<a//bAA\n\xc3\xa9\">");
    const struct token *tokens = tokens_of("@index(x) 'a'");
    cr_expect(tokens[0].kind == TOKEN_AT_NAME && !strcmp(tokens[0].text, "@index"));
    cr_expect(tokens[1].kind == TOKEN_PUNCT && !tokens[1].follows_space);
    cr_expect(tokens[2].kind == TOKEN_NAME);
    cr_expect(tokens[4].kind == TOKEN_NUMBER && tokens[4].follows_space);
    fails("a\n /* b", "main.weft:2:2: error: this comment has no closing");
    fails("\"abc\nd\"", "no closing \"");
    fails("@ index", "followed at once by a word");
    fails("\"\\q\"", "escape");
    fails("\"\\x100\"", "escape");
    fails("\"a\\0b\"", "NUL");
    fails("'ab'", "double quotes");
}

static void reads_as(const char *text, enum scalar type, uint64_t bits)
{
    const struct token *token = tokens_of(text);
    cr_expect(token->number.type == type && token->number.bits == bits, "%s is %s %#jx", text,
              scalar_table[token->number.type].name, (uintmax_t)token->number.bits);
    cr_expect(token->is_unsuffixed_float == (type == SCALAR_F64));
}

Test(preprocess, gives_integers_their_types)
{
    reads_as("0", SCALAR_I32, 0);
    reads_as("2147483647", SCALAR_I32, INT32_MAX);
    reads_as("2147483648", SCALAR_I64, 0x80000000);
    reads_as("0x80000000", SCALAR_U32, 0x80000000);
    reads_as("0X100000000", SCALAR_I64, 0x100000000);
    reads_as("4294967296u", SCALAR_U64, 0x100000000);
    reads_as("0xffffffffffffffff", SCALAR_U64, UINT64_MAX);
    reads_as("0x1f", SCALAR_I32, 31);
    reads_as("017", SCALAR_I32, 15);
    reads_as("0b101U", SCALAR_U32, 5);
    reads_as("1ll", SCALAR_I64, 1);
    reads_as("1LLu", SCALAR_U64, 1);
    reads_as("1ul", SCALAR_U64, 1);
    reads_as("'\\xff'", SCALAR_I32, UINT64_MAX);
    reads_as("'\\''", SCALAR_I32, 39);
    reads_as("'\\0'", SCALAR_I32, 0);
    fails("08", "octal");
    fails("18446744073709551616", "64 bits");
    fails("9223372036854775808", "LONG_MIN");
    fails("1f", "1.0f");
    fails("2x", "not a number");
    fails("0x", "not a number");
    fails("1uu", "not a number");
}

static void check_floats(void)
{
    reads_as("0.1f", SCALAR_F32, 0x3dcccccd);
    reads_as("0.1", SCALAR_F64, 0x3fb999999999999a);
    reads_as("3.40282347e+38F", SCALAR_F32, 0x7f7fffff);
    reads_as("1e-45f", SCALAR_F32, 1);
    reads_as("0x1.8p1", SCALAR_F64, 0x4008000000000000);
    reads_as("0x.fp-1f", SCALAR_F32, 0x3ef00000);
    reads_as("08.", SCALAR_F64, 0x4020000000000000);
    /* Just above halfway from 1 to the next float: by way of a double, it would round to 1. */
    reads_as("1.00000005960464477539062500000001f", SCALAR_F32, 0x3f800001);
}

Test(preprocess, rounds_floats_once)
{
    check_floats();
    fails("1e39f", "too large for a float");
    fails("1e309", "too large for a double");
    fails("1.0L", "drop the L");
    fails("1e+", "not a number");
    fails("1.2.3f", "not a number");
    fails("0x1.8", "exponent");
}

Test(preprocess, ignores_and_keeps_the_rounding_mode)
{
    cr_assert(!fesetround(FE_DOWNWARD));
    check_floats();
    cr_expect(fegetround() == FE_DOWNWARD);
}

Test(preprocess, ignores_the_locale)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        cr_skip_test("the locale de_DE.UTF-8 is not installed");
    check_floats();
}

#define BYTES(text) ((struct job){text, sizeof(text) - 1})

Test(preprocess, reads_text_as_editors_save_it)
{
    gives("\xef\xbb\xbf#define A 1 \\\r\n + 2\r\nA __LINE__", "1 + 2 3");
    gives("#define A 1\rA\r\r__LINE__", "1 4");
    gives("\ta\f\vb // caf\xc3\xa9\n/* caf\xe9 \xff*/ c //\xe9", "a b c");
    gives("lo\\\nng +\\  \n= // x \\\n y\n__LINE__", "long += 5");
    gives("\"\xe9\"", "<\xc3\xa9>");
    job_gives(BYTES("\xff\xfex\0\r\0\n\0\"\0\x3d\xd8\x00\xde\"\0"), "x <\xf0\x9f\x98\x80>");
    job_gives(BYTES("\xfe\xff\0x\0 \0y"), "x y");
    job_fails(BYTES("a\nb\0c"), "main.weft:2:2: error: a NUL byte");
    fails("a\xc2\xa0= 1", "1:2: error: a no-break space (U+00A0)");
    fails("a\xa0= 1", "no-break space");
    fails("#if 1\xc2\xa0\n#endif", "no-break space");
    fails("\xe2\x80\x9chi", "curly quote");
    fails("/* \xc3\xa9 */ \xe2\x88\x92", "1:9: error: a Unicode minus sign (U+2212)");
    fails("\xce\xb1", "'\xce\xb1' (U+03B1)");
}

Test(preprocess, locates_tokens_where_the_user_wrote_them)
{
    const struct token *tokens = tokens_of("#define F(x) -x\n\\\n F(\n  y)");
    cr_expect(tokens[0].at.line == 3 && tokens[0].at.offset == 19);
    cr_expect(tokens[1].at.line == 4 && tokens[1].at.offset == 24);
    gives("#define HERE __FILE__ __LINE__\n\nHERE", "<main.weft> 3");
    gives("#line 40 \"made.weft\"\n__FILE__ __LINE__", "<made.weft> 40");
}

Test(preprocess, expands_macros)
{
    gives("#define A B + A\n#define B A * 2\nA ; B", "A * 2 + A ; B + A * 2");
    gives("#define F(x) [x]\nF + F (F(1))\nF\n(2) F()", "F + [ [ 1 ] ] [ 2 ] [ ]");
    gives("#define F (x)\nF(1)", "( x ) ( 1 )");
    gives("#define F(x) x\n#define G F(G)\nG F(F)(1)", "G F ( 1 )");
    gives("#define CALL F\n#define F() 1\nCALL()", "1");
    gives("#define F(a, b) b a\nF(x[i, j], (1, 2))", "( 1 , 2 ) x [ i , j ]");
    gives("#define A 1\n#define A  1\n#undef A\nA\n#define A 2\nA", "A 2");
    gives("#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2");
    gives("#define index 1\n@index", "@index");
    fails("#define A 1\n#define A 2", "another meaning, from main.weft:1");
    fails("#define F(a, b)\nF(1)", "takes 2 arguments, but is given 1");
    fails("#define F()\nF(1)", "takes 0 arguments, but is given 1");
    fails("#define F(a)\nF((1)", "2:1: error: the arguments of the macro 'F' have no closing");
    fails("#define F(a, a)", "two parameters");
    fails("#define F(a", "expected ')'");
    fails("#define F(", "name of a parameter");
    fails("#define", "name of a macro");
}

Test(preprocess, stringizes_and_pastes)
{
    gives("#define S(x) #x\nS( a  +\n\"\\n\"  ) , S()", "<a + \"\\n\"> , <>");
    gives("#define S(x) #x\n#define X(x) S(x)\n#define N 4\nS(N) , X(-N)", "<N> , <-4>");
    gives("#define J(a, b, c) a##b##c\nJ(x,,z) J(,,) J(,1,.5) J(p q,r s,t) J(<,<,=)",
          "xz 1.5 p qr st <<=");
    gives("#define J(a, b) - a ## b\n#define N 1\n#define N2 7\nJ(N, 2) J(, N)", "- 7 - 1");
    fails("#define J(a, b) a##b\nJ(+, x)", "cannot join '+' and 'x'");
    fails("#define J(a) a##", "each side");
    fails("#define S(a) #b", "parameters");
}

Test(preprocess, takes_variable_arguments)
{
    gives("#define F(a, ...) a(__VA_ARGS__)\nF(f, 1, 2) F(g)", "f ( 1 , 2 ) g ( )");
    gives("#define F(a, ...) (a, ##__VA_ARGS__)\nF(1) F(1, 2)", "( 1 ) ( 1 , 2 )");
    gives("#define F(a, ...) (a __VA_OPT__(, (0),) __VA_ARGS__)\nF(1) F(1, 2)",
          "( 1 ) ( 1 , ( 0 ) , 2 )");
    gives("#define F(rest...) #rest\nF(1,2, 3)", "<1,2, 3>");
    fails("#define F(a, b, ...)\nF(1)", "at least 2");
    fails("#define F(...) __VA_OPT__(", "__VA_OPT__(text)");
}

Test(preprocess, evaluates_conditions)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 && 7 - 2 - 1 == 4",
        "-7 / 2 == -3 && -1 % 2 == -1",
        "-1 > 0u && -1 < 0xffffffff && (1 ? -1 : 0u) > 0",
        "1 << 40 > 0 && -8 >> 1u == -4",
        "(6 & 3 | 8 ^ 1) == 11 && ~0 == -1",
        "2 && 4",
        "!(0 && 1 / 0) && (0 || 5) == 1",
        "defined N && defined(N) && !defined M && N == 3 && M == 0",
        "true && !false && 'a' == 97",
    };
    for (int i = 0; i < COUNT_OF(truths); i++) {
        const char *format = "#define N 3\n#if %s(%s)\nyes\n#else\nno\n#endif";
        gives(arena_format(&arena, format, "", truths[i]), "yes");
        gives(arena_format(&arena, format, "!", truths[i]), "no");
    }
    fails("#if 1.5\n#endif", "integers only");
    fails("#if\n#endif", "expected a value");
    fails("#if (1\n#endif", "expected ')'");
    fails("#if N = 1\n#endif", "expected an operator");
    fails("#if sizeof(int)\n#endif", "'sizeof' is not a macro");
}

Test(preprocess, obeys_directives)
{
    gives("#if 0\na\n#elif 1\nb\n#elif (\nc\n#else\nd\n#endif", "b");
    gives("#if 0\ndon't 1x\n#if 1\na\n#else\nb\n#endif\n#what\n#error\n#endif\nc", "c");
    gives("#define A\n#ifndef A\na\n#elifdef A\nb\n#endif\n#ifdef B\nc\n#endif", "b");
    gives(" # pragma unroll 4\n#pragma omp for\n#\n#warning hm\n_Pragma(\"unroll\") a", "a");
    fails("#error N isn't set", "1:2: error: #error N isn't set");
    fails("\n#if 1\n", "2:2: error: this #if has no #endif");
    fails("#endif", "no #if");
    fails("#if 1\n#else\n#else\n#endif", "has had its #else");
    fails("#if 1\n#else if 0\n#endif", "write #elif");
    fails("#if 0\n#elseif 1\n#endif", "write #elif");
    fails("#ifdef A || B\n#endif", "#if defined");
    fails("# a comment", "a comment starts with //");
    fails("a #define B", "line of its own");
}

static struct job with_define(const char *text, const char *define)
{
    const char *defines[] = {"N=1", define, NULL};
    return (struct job){text, .options.defines = arena_copy(&arena, defines, sizeof defines)};
}

Test(preprocess, takes_defines)
{
    job_gives(with_define("N A", "A"), "1 1");
    job_gives(with_define("N", "N=(x)==2"), "( x ) == 2");
    job_gives(with_define("N A", "A="), "1");
    job_gives(with_define("F(2)", "F(x)=x*N"), "2 * 1");
    job_fails(with_define("", "A B=1"), "a define is NAME");
    job_fails(with_define("", "A=1\n#error"), "one line");
    job_fails(with_define("", "=1"), "name of a macro");
}

Test(preprocess, finds_includes)
{
    cr_assert(!mkdir("my lib", 0700) && !mkdir("other", 0700));
    save("my lib/a.weft", "#include \"b.weft\"\n#include \"c.weft\"\n__FILE__");
    save("my lib/b.weft", "near");
    save("other/b.weft", "far");
    save("other/c.weft", "\xef\xbb\xbf"
                         "c\r\n");
    save("other/math.h", "#error");
    struct job job = {"#define B <b.weft>\n#include \"my lib/a.weft\" // why\n#include B\n"
                      "#include <math.h>\n#include \"stdint.h\"\n__LINE__",
                      .options.include_dirs = (const char *[]){"absent", "other", NULL}};
    job_gives(job, "near c <my lib/a.weft> far 6");
    save("open.weft", "#if 1");
    fails("#include \"open.weft\"\n#endif", "open.weft:1:2: error: this #if has no #endif");
    fails("#include \"b.weft\"", "1:10: error: cannot find 'b.weft'");
    fails("#include <weft/absent.weft>", "no library of that name");
    fails("#include b.weft", "write #include \"file\"");
    fails("#include \"other\"", "is a folder");
    cr_assert(!mkfifo("pipe", 0600));
    fails("#include \"pipe\"", "must be an ordinary file");
}

Test(preprocess, knows_a_file_by_any_path)
{
    save("a.weft", "#pragma once\n#include \"main.weft\"\na");
    cr_assert(!symlink("a.weft", "link.weft"));
    const char *text = "#pragma once\n#include \"a.weft\"\n#include \"./link.weft\"\nmain";
    save("main.weft", text);
    gives(text, "a main");
}

static void preprocess_embedded(struct arena *job_arena, void *path)
{
    preprocess_library(job_arena, path);
}

Test(preprocess, reads_the_embedded_library)
{
    for (const char *path = source_library; *path;) {
        cr_expect(!arena_try(&arena, preprocess_embedded, (void *)path), "%s", error_message());
        struct source_file file = source_find_embedded(path);
        path = file.bytes + file.length + 1;
    }
    cr_expect(arena_try(&arena, preprocess_embedded, "absent.weft") == WEFT_ERROR_SYSTEM);
}

static const char *doubling_macros(const char *first, const char *format)
{
    struct text text = {&arena};
    text_add(&text, first);
    for (int i = 1; i <= 60; i++)
        text_format(&text, format, i, i - 1, i - 1);
    text_add(&text, "M60");
    return text_string(&text);
}

Test(preprocess, refuses_what_passes_its_limits)
{
    fails(doubling_macros("#define M0\n", "#define M%d M%d M%d\n"), "macros expand to more");
    fails(doubling_macros("#define J(a, b) a##b\n#define D(a) J(a, a)\n#define M0 x\n",
                          "#define M%d D(M%d) // %d\n"),
          "macros expand to more");
    fails(repeat(repeat("#define F(x) x\n", "F(", 300, ""), ")", 300, ""), "more than 256 deep");
    fails(repeat("#if ", "(", 100000, ""), "more than 256 deep");
    fails(repeat("", ";", 1000001, ""), "1000000 tokens");
    save("self.weft", "#include \"self.weft\"");
    fails("#include \"self.weft\"", "more than 64 deep");
    fails(repeat("", "#include <math.h>\n", 10001, ""), "more than 10000 includes");
    save("huge.weft", "");
    cr_assert(!truncate("huge.weft", MAX_SOURCE_BYTES + 1));
    fails("#include \"huge.weft\"", "limit of 16 MiB");
}
