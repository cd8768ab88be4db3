/* The parser and the checker, through the front end's own interface: what kernels cannot show by
 * running, such as inference, the shape of the checked tree, failures and limits. */
#include "lang/lang.h"

#include <criterion/criterion.h>
#include <stddef.h>
#include <string.h>

static struct arena arena;
static struct unit *unit;
static struct generic_value generics[MAX_GENERICS];
static const struct kernel_info *kernel;
static const struct function *instance;
static const struct type *found_type;

static void free_arena(void)
{
    arena_free(&arena);
}

TestSuite(checker, .fini = free_arena);

static void parse(struct arena *in, void *text)
{
    unit = unit_parse(in, "main.weft", text, strlen(text), &(struct preprocess_options){0});
}

static void check(struct arena *in, void *text)
{
    parse(in, text);
    unit_check(in, unit);
}

static void find_kernel(struct arena *in, void *text)
{
    kernel = unit_find_kernel(in, unit, text, generics);
}

static void find_type(struct arena *in, void *text)
{
    found_type = unit_find_type(in, unit, text);
}

/* With a NULL name, takes the last kernel found and `generics` as they are. */
static void make_instance(struct arena *in, void *name)
{
    if (name)
        find_kernel(in, name);
    instance = kernel_instantiate(in, unit, kernel, generics);
}

static void succeeds(void (*work)(struct arena *, void *), const char *text)
{
    weft_status status = arena_try(&arena, work, (void *)text);
    cr_assert_eq(status, WEFT_OK, "%s", error_message());
}

static void fails(void (*work)(struct arena *, void *), const char *text, weft_status status,
                  const char *message)
{
    cr_assert_eq(arena_try(&arena, work, (void *)text), status, "wanted: %s", message);
    cr_assert(strstr(error_message(), message), "wanted: %s\ngot: %s", message, error_message());
}

static const struct type *type_called(const char *text)
{
    succeeds(find_type, text);
    return found_type;
}

static struct actual value_of(enum scalar scalar)
{
    return (struct actual){type_scalar(scalar), -1};
}

Test(checker, arrays_decide_generics_before_scalars)
{
    succeeds(check, "@kernel void k<T, int N, int G = 2 * N>(T s, T a[count, N, N]) {}");
    succeeds(find_kernel, "k");
    struct actual buffer = {type_scalar(SCALAR_F32), 3, (int64_t[]){7, 3, 3}};
    kernel_infer(kernel, (struct actual[]){value_of(SCALAR_F64), buffer}, generics);
    cr_assert_eq(generics[0].type, type_scalar(SCALAR_F32));
    cr_assert_eq(generics[1].integer, 3);
    cr_assert_not(generics[2].is_set);
    succeeds(make_instance, NULL);
    cr_assert_eq(generics[2].integer, 6);
    cr_assert_eq(instance->params[1]->type->shape[0], EXTENT_UNKNOWN);
    cr_assert_eq(instance->params[1]->type->shape[2], 3);
}

Test(checker, scalars_meet_in_their_common_type_and_given_generics_stay)
{
    succeeds(check, "@kernel void k<T, U>(T a, T b, U c) {}");
    succeeds(find_kernel, "k<U = half>");
    kernel_infer(
        kernel, (struct actual[]){value_of(SCALAR_I32), value_of(SCALAR_I64), value_of(SCALAR_F64)},
        generics);
    cr_assert_eq(generics[0].type, type_scalar(SCALAR_I64));
    cr_assert_eq(generics[1].type, type_scalar(SCALAR_F16));
}

Test(checker, a_cloned_struct_gives_its_generics)
{
    succeeds(check,
             "struct Box<T, int N> { T v[N]; }; @kernel void k<T, int N>(Box<T, N> x[n]) {}");
    const struct type *clone = type_clone(&arena, type_called("Box<short, 5>"));
    cr_assert(type_equal(clone, found_type));
    succeeds(find_kernel, "k");
    kernel_infer(kernel, &(struct actual){clone, 1, (int64_t[]){9}}, generics);
    cr_assert_eq(generics[0].type, type_scalar(SCALAR_I16));
    cr_assert_eq(generics[1].integer, 5);
}

Test(checker, each_set_of_generics_is_checked_once)
{
    succeeds(check, "@kernel void k<T = float, int N = 4>(T x[N]) {}");
    succeeds(make_instance, "k");
    const struct function *first = instance;
    succeeds(make_instance, "k<f32, N = 2 + 2>");
    cr_assert_eq(instance, first);
    succeeds(make_instance, "k<N = 5>");
    cr_assert_neq(instance, first);
}

Test(checker, a_failed_call_leaves_the_unit_usable)
{
    succeeds(parse, "const int broken = missing;\n"
                    "T rest<T>(T x) { return x % 2; }\n"
                    "@kernel void k<T>(T x[n]) { x[0] = rest(x[1]); }\n"
                    "@kernel void uses_broken(int x[n]) { x[0] = broken; }");
    for (int round = 0; round < 3; round++) {
        fails(make_instance, "k<float>", WEFT_ERROR_SOURCE,
              "main.weft:2:27: error: '%' needs integers");
        cr_assert(strstr(error_message(), "main.weft:3:36: note: in rest<T = float>"));
        fails(make_instance, "uses_broken", WEFT_ERROR_SOURCE, "'missing' is undeclared");
        fails(make_instance, "k", WEFT_ERROR_ARGUMENT, "cannot infer the generic 'T'");
        succeeds(make_instance, "k<int>");
    }
}

Test(checker, wrong_names_are_the_callers_mistake)
{
    succeeds(check, "@kernel void a<u8 N>() {} @kernel void b() {} void helper() {}");
    fails(find_kernel, "c", WEFT_ERROR_ARGUMENT, "its kernels are: a, b");
    fails(find_kernel, "helper", WEFT_ERROR_ARGUMENT, "not marked '@kernel'");
    fails(find_kernel, "a<M = 1>", WEFT_ERROR_ARGUMENT, "no generic named 'M'");
    fails(find_kernel, "a<float>", WEFT_ERROR_ARGUMENT, "an integer, not a type");
    fails(find_kernel, "b<1>", WEFT_ERROR_ARGUMENT, "has no generics");
    fails(make_instance, "a<256>", WEFT_ERROR_ARGUMENT, "N = 256 does not fit");
    fails(find_type, "struct { int x; }", WEFT_ERROR_ARGUMENT, "is not a type name");
    fails(find_type, "const typedef struct Lost", WEFT_ERROR_ARGUMENT, "unknown type 'Lost'");
    fails(find_type, "Lost", WEFT_ERROR_ARGUMENT, "unknown type 'Lost'");
}

Test(checker, parameters_are_described_as_written)
{
    succeeds(check,
             "typedef float Vec[3];\n"
             "@kernel void k<T>(const T a[m][n + 1], Vec v[n], unsigned long s, int r[]) {}");
    const struct param_info *params = unit_kernel(unit, 0)->params;
    cr_assert(params[0].is_view && params[0].read_only && params[0].rank == 2);
    cr_assert_str_eq(params[0].extent_text[1], "n + 1");
    cr_assert_eq(params[1].rank, 2);
    cr_assert_str_eq(params[1].type_text, "float");
    cr_assert_str_eq(params[1].extent_text[1], "3");
    cr_assert_str_eq(params[2].type_text, "unsigned long");
    cr_assert(params[3].is_view && params[3].rank == 0);
}

Test(checker, structs_have_the_hosts_layout)
{
    struct host {
        char tag;
        double mass;
        float position[3];
    };
    succeeds(check, "struct A { char tag; double mass; float position[3]; };"
                    "struct B { struct { i8 t; f64 m; } head; float x, y, z; };"
                    "struct C { char tag; double mass; float x, y; int z; };");
    const struct type *a = type_called("A");
    cr_assert_eq(a->size, sizeof(struct host));
    cr_assert_eq(a->members[2].offset, offsetof(struct host, position));
    cr_assert(type_same_layout(a, type_called("B")));
    cr_assert_not(type_equal(a, type_called("B")));
    cr_assert_not(type_same_layout(a, type_called("C")));
    char name[8];
    cr_assert_str_eq(type_name(type_called("float[3, 3]"), name, sizeof name), "float[3");
}

static bool mentions_double(const struct expr *expr)
{
    for (int i = 0; i < expr->operand_count; i++)
        if (mentions_double(expr->operands[i]))
            return true;
    return expr->type == type_scalar(SCALAR_F64);
}

Test(checker, weak_floats_leave_no_double_behind)
{
    succeeds(check, "@kernel void k(float x, u8 pixel) {"
                    "    x = x * (pixel / 255.0);"
                    "    x += pixel > 3 ? 1.0 / 3.0 : -M_PI * pixel;"
                    "    x = pow(x, 2) + fmax(x, 0.0) / sqrt(2.0) + (x < pixel * 0.5);"
                    "    x = x * (double)0.1;"
                    "}");
    succeeds(make_instance, "k");
    cr_assert_eq(instance->body->child_count, 4);
    for (int i = 0; i < 4; i++)
        cr_assert_eq(mentions_double(instance->body->children[i]->value), i == 3, "statement %d",
                     i);
}

Test(checker, writes_through_views_mark_their_variable)
{
    succeeds(check,
             "void set(float v[n]) { v[0] = 1; } float get(const float v[n]) { return v[0]; }"
             "@kernel void k(float a[n], float b[n], float c[m, n], float d[n]) {"
             "    set(a[1:]); get(b);"
             "    @view row = c[0, :]; @view part = row[1:]; part[0] = d[0];"
             "}");
    succeeds(make_instance, "k");
    for (int i = 0; i < 4; i++)
        cr_assert_eq(instance->params[i]->is_written, i % 2 == 0, "parameter %d", i);
}

Test(checker, unknown_generics_hide_only_what_depends_on_them)
{
    succeeds(check, "void f<T>(T x) { if (sizeof(T) == 3) missing(x); x.member = 1; }");
    succeeds(check, "void f<int N>(float x) { const int M = N; if (M > 3 && x > 0) missing(); }");
    succeeds(check, "int f<int N>() { if (N == 0) return 1; return N * f<N - 1>(); }");
    fails(check, "void f<T>(T x) { if (x > 0) x = missing; }", WEFT_ERROR_SOURCE, "undeclared");
    fails(check, "void f<T>(T x, float y) { y %= 2; }", WEFT_ERROR_SOURCE, "needs integers");
    fails(check, "void f<T>(const T x[n]) { x[0] = 1; }", WEFT_ERROR_SOURCE, "read-only");
    fails(check, "void f<T>(T x[m, n]) { x[0] = 1; }", WEFT_ERROR_SOURCE, "x[i, :]");
    fails(check, "T f<T>(T x) { return f(x); }", WEFT_ERROR_SOURCE, "recursion");
}

/* The function that a kernel's first statement calls. */
static const struct function *first_callee(const char *kernel_name)
{
    succeeds(make_instance, kernel_name);
    return instance->body->children[0]->value->callee;
}

Test(checker, functions_are_checked_again_only_for_a_group_that_they_use)
{
    succeeds(check, "long width() { return @groupsize(0); } long outer() { return width(); }"
                    "long position() { return @index(global); }"
                    "@kernel void a<int G>() @groupsize(G) { outer(); }"
                    "@kernel void b() @groupsize(8) { outer(); }"
                    "@kernel void c<int G>() @groupsize(G) { position(); }"
                    "@kernel void plain() { position(); }");
    cr_assert_eq(first_callee("a<8>"), first_callee("b"));
    cr_assert_neq(first_callee("a<16>"), first_callee("b"));
    cr_assert_eq(first_callee("c<8>"), first_callee("plain"));
}

Test(checker, the_group_size_fixes_the_rank)
{
    succeeds(check, "@kernel void k<int W>() @groupsize(2, W, 3) {}");
    succeeds(make_instance, "k<5>");
    cr_assert(instance->least_rank == 3 && instance->greatest_rank == 3);
    cr_assert(instance->group_rank == 3 && instance->group_size[1] == 5);
}

Test(checker, an_unknown_group_size_hides_only_what_depends_on_it)
{
    succeeds(check, "void f() { if (@groupsize(0) == 3) missing(); }");
    succeeds(check, "void f(float v[@groupsize(0)]); void g(float x[n]) { f(x); }"
                    "void f(float v[@groupsize(0)]) { v[0] = 1; }");
    fails(check, "void f(float y) { long g = @groupsize(0); y %= 2; }", WEFT_ERROR_SOURCE,
          "needs integers");
    fails(check, "long f() { return @groupsize(0); } void g() { f(); f(1); }", WEFT_ERROR_SOURCE,
          "too many arguments");
    fails(check, "@kernel void k<T>() @groupsize(4) { float v[4 - @groupsize(0)]; }",
          WEFT_ERROR_SOURCE, "must be positive");
}

Test(checker, a_generic_default_follows_the_group)
{
    succeeds(check, "void f<int N = @groupsize(0)>() { static_assert(N == 4); }"
                    "@kernel void k<int G>() @groupsize(G) { f(); }");
    succeeds(make_instance, "k<4>");
    fails(make_instance, "k<5>", WEFT_ERROR_SOURCE, "in f<N = 5>");
}

Test(checker, plain_kernels_may_skip_grouped_code)
{
    succeeds(check, "int f<bool GROUPED>(int x) { return GROUPED ? group_sum(x) : x; }"
                    "@kernel void k<bool GROUPED>() { if (GROUPED) @synchronize(); f<false>(1); }");
    succeeds(make_instance, "k<false>");
    fails(make_instance, "k<true>", WEFT_ERROR_SOURCE, "'k' is plain");
}

Test(checker, constants_are_worked_out_as_in_c)
{
    succeeds(check, "typedef struct { float x, y; } V; const V t[] = {1, 2, {3, 4}, [3].y = 5};"
                    "static_assert(sizeof t == 32 && t[1].y == 4 && t[2].x == 0 && t[3].y == 5);");
    succeeds(check, "const int t[2][3] = {{1, 2, 3}, {4, 5, 6}}; const auto u = -t[:, 1] * 2;"
                    "static_assert(sizeof t / sizeof t[0] == 2 && u[0] == -4 && u[1] == -10);");
    succeeds(check, "struct S { int a; struct { int b, c; }; char d; }; const S s = {.c = 3, 7};"
                    "static_assert(s.b == 0 && s.c == 3 && s.d == 7);");
    succeeds(check, "enum { A, B = 5, C, D = -1, E }; static_assert(C == 6 && E == 0 && -1 > 0u);");
    fails(check, "static_assert(1 + 1 == 3);", WEFT_ERROR_SOURCE, "failed: 1 + 1 == 3");
}

static const char *repeated(const char *before, const char *middle, int count, const char *after)
{
    struct text text = {&arena};
    text_add(&text, before);
    for (int i = 0; i < count; i++)
        text_add(&text, middle);
    text_add(&text, after);
    return text_string(&text);
}

Test(checker, long_chains_are_taken)
{
    succeeds(check, repeated("float f(float x) { return x", " + x", 4000, "; }"));
    succeeds(check, repeated("int f(int x) { ", "if (x) return 1; else ", 1500, "return 0; }"));
}

Test(checker, limits_are_refused_by_name)
{
    fails(check, repeated("float f(float x) { return x", " + x", 50000, "; }"), WEFT_ERROR_SOURCE,
          "too long");
    fails(check, repeated("const int x = ", "(", 50000, "1;"), WEFT_ERROR_SOURCE, "too deeply");
    fails(check, repeated("void f() ", "{", 50000, ""), WEFT_ERROR_SOURCE, "too deeply");
    fails(check, "int f<int N = 0>() { return f<N + 1>(); }", WEFT_ERROR_SOURCE, "too deeply");
    fails(check,
          "int f<int A = 25, int B = 1>() {"
          "    if (A == 0) return 0; else return f<A - 1, 2 * B>() + f<A - 1, 2 * B + 1>();"
          "}",
          WEFT_ERROR_SOURCE, "too many instances");
    fails(check, "void f() { float a[1L << 40, 1L << 40]; }", WEFT_ERROR_SOURCE, "too large");
    fails(check, "typedef char Big[1 << 24]; const Big a = {}, b = {}, c = {}, d = {}, e = {};",
          WEFT_ERROR_SOURCE, "more than 64 MiB");
}
