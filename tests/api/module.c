/* Modules, types, and what tools may ask of a kernel without a device. */
#include "support.h"

#include <stdlib.h>
#include <sys/stat.h>

SUITE(modules);

Test(modules, errors_point_into_the_source)
{
    GIVES_NULL(weft_compile(device, "bad.weft", "@kernel void k(int y[n]) {\n  y[0] = z;\n}", NULL),
               "bad.weft:2:10: error: ");
    SAYS("\n  y[0] = z;\n         ^");
    FAILS(weft_wait(NULL), WEFT_ERROR_SOURCE, "bad.weft:2:10");
    cr_assert(axpy_works(device));
}

Test(modules, load_finds_includes_and_takes_defines)
{
    mkdir(scratch_path("far"), 0700);
    write_file(scratch_path("far/far.h"), "#define FAR 100\n");
    write_file(scratch_path("near.h"), "#define NEAR 20\n");
    write_file(scratch_path("main.weft"), "#include \"near.h\"\n#include <far.h>\n"
                                          "@kernel void k(int y[]) @ndrange(1) {\n"
                                          "    y[] = FAR + NEAR + GIVEN;\n}");
    char *far = strdup(scratch_path("far"));
    weft_options options = {.defines = (const char *[]){"GIVEN=3", NULL},
                            .include_dirs = (const char *[]){far, NULL}};
    weft_module *module = weft_load(device, scratch_path("main.weft"), &options);
    free(far);
    weft_buffer *y = buffer_of(WEFT_I32, WEFT_SHAPE(), NULL);
    OK(weft_launch(weft_kernel_get(module, "k"), y));
    weft_module_free(module);
    HOLDS(y, int, 123);
    GIVES_NULL(weft_load(device, scratch_path("absent.weft"), NULL), "absent.weft");
    GIVES_NULL(weft_load(device, scratch_path("far"), NULL), "folder");
}

Test(modules, options_may_grow)
{
    struct {
        weft_options known;
        size_t later;
    } options = {{.size = sizeof options}};
    weft_module *module = weft_check("a.weft", axpy_source, &options.known);
    cr_assert(module, "%s", weft_error());
    weft_module_free(module);
    options.later = 1;
    GIVES_NULL(weft_check("a.weft", axpy_source, &options.known), "a field that Weft");
    options.known.size = 1;
    GIVES_NULL(weft_check("a.weft", axpy_source, &options.known), "sizeof(weft_options)");
}

Test(modules, kernels_are_listed_and_found)
{
    weft_module *module = module_of("@kernel void first() {} void helper() {}\n"
                                    "@kernel void second() {}");
    cr_assert_str_eq(weft_module_kernel_name(module, 0), "first");
    cr_assert_str_eq(weft_module_kernel_name(module, 1), "second");
    cr_assert_null(weft_module_kernel_name(module, 2));
    weft_kernel *second = weft_kernel_get(module, "second");
    cr_assert(second && second == weft_kernel_get(module, "second"));
    GIVES_NULL(weft_kernel_get(module, "third"), "third");
    SAYS("second");
}

Test(modules, scalar_types)
{
    static const struct {
        weft_type type;
        const char *name;
        size_t size;
    } scalars[] = {
        {WEFT_BOOL, "bool", 1}, {WEFT_I8, "i8", 1},   {WEFT_I16, "i16", 2},   {WEFT_I32, "i32", 4},
        {WEFT_I64, "i64", 8},   {WEFT_U8, "u8", 1},   {WEFT_U16, "u16", 2},   {WEFT_U32, "u32", 4},
        {WEFT_U64, "u64", 8},   {WEFT_F16, "f16", 2}, {WEFT_BF16, "bf16", 2}, {WEFT_F32, "f32", 4},
        {WEFT_F64, "f64", 8},
    };
    weft_module *module = module_of("");
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        cr_assert_str_eq(weft_type_name(scalars[i].type), scalars[i].name);
        cr_assert(weft_type_size(scalars[i].type) == scalars[i].size);
        cr_assert(weft_type_get(module, scalars[i].name, scalars[i].size) == scalars[i].type);
        cr_assert_null(weft_type_member(scalars[i].type, 0));
    }
}

typedef struct {
    char tag;
    double mass;
    float at[3];
} Particle;

Test(modules, struct_types_outlive_their_module_and_match_by_layout)
{
    weft_module *module =
        weft_check("p.weft", "struct Particle { char tag; double mass; float at[3]; };", NULL);
    GIVES_NULL(weft_type_get(module, "Particle", 24), "32 bytes in the module, but 24");
    GIVES_NULL(weft_type_get(module, "Partical", 32), "Partical");
    weft_type type = weft_type_get(module, "Particle", sizeof(Particle));
    weft_module_free(module);
    cr_assert_str_eq(weft_type_name(type), "Particle");
    const weft_member *at = weft_type_member(type, 2);
    cr_assert(!strcmp(at->name, "at") && at->offset == offsetof(Particle, at));
    cr_assert(at->type == WEFT_F32 && at->shape.rank == 1 && at->shape.extents[0] == 3);
    cr_assert_null(weft_type_member(type, 3));

    Particle host = {'a', 2, {3, 4, 5}};
    weft_buffer *one = buffer_of(type, WEFT_SHAPE(), &host);
    OK(weft_launch(kernel_of("struct Body { i8 t; f64 m; f32 x, y, z; };"
                             "@kernel void k(Body b[]) @ndrange(1) { b[].m += b[].z; }"),
                   one));
    OK(weft_read(one, &host, sizeof host));
    cr_assert(host.tag == 'a' && host.mass == 7 && host.at[2] == 5);
    REFUSED(weft_launch(kernel_of("struct Particle { char tag; long mass; float at[3]; };"
                                  "@kernel void k(Particle p[]) @ndrange(1) {}"),
                        one),
            "with another layout");
}

static const char sums_source[] =
    "@kernel void sums<T, int N = 2>(T y[n, N], long ends[n + 1], const T x[m], T a, long k,\n"
    "                                T spare[k]) @ndrange(n) { y[@index(global), 0] = a; }";

Test(modules, kernels_describe_their_parameters)
{
    weft_kernel *kernel = kernel_of(sums_source);
    const weft_param *ends = weft_kernel_param(kernel, 1), *x = weft_kernel_param(kernel, 2);
    cr_assert(!strcmp(ends->name, "ends") && !strcmp(ends->type, "long") && ends->is_writable);
    cr_assert(ends->rank == 1 && !strcmp(ends->extents[0], "n + 1"));
    cr_assert(x->is_buffer && !x->is_writable && !weft_kernel_param(kernel, 3)->is_buffer);
    const weft_generic *t = weft_kernel_generic(kernel, 0), *n = weft_kernel_generic(kernel, 1);
    cr_assert(!strcmp(t->name, "T") && t->is_type && !t->has_default);
    cr_assert(!strcmp(n->name, "N") && !n->is_type && n->has_default);
    cr_assert(!weft_kernel_param(kernel, 6) && !weft_kernel_generic(kernel, 2));
}

static weft_arg array(weft_type type, const weft_shape *shape)
{
    return (weft_arg){WEFT_ARG_ARRAY, .type = type, .as.shape = shape};
}

Test(modules, what_is_left_out_follows_from_the_rest)
{
    weft_kernel *kernel = kernel_of(sums_source);
    weft_shape five = WEFT_SHAPE(5), eight = WEFT_SHAPE(8), shapes[6];
    weft_type types[6];
    weft_arg args[6] = {[2] = array(WEFT_F64, &five), [4] = WEFT_ARG(9)};
    REFUSED(weft_kernel_resolve(kernel, args, 6, NULL, types, shapes), "the shape of y needs n");

    const weft_extent given[] = {{"n", 3}, {NULL}};
    OK(weft_kernel_resolve(kernel, args, 6, given, types, shapes));
    cr_assert(types[0] == WEFT_F64 && types[1] == WEFT_I64 && types[3] == WEFT_F64);
    cr_assert(shapes[0].rank == 2 && shapes[0].extents[0] == 3 && shapes[0].extents[1] == 2);
    cr_assert(shapes[1].extents[0] == 4 && shapes[3].rank == 0 && shapes[5].extents[0] == 9);

    args[1] = array(NULL, &eight);
    OK(weft_kernel_resolve(kernel, args, 6, NULL, types, shapes));
    cr_assert(shapes[0].extents[0] == 7);
    REFUSED(weft_kernel_resolve(kernel, args, 6, given, types, shapes),
            "ends has 8 elements, but n + 1 = 4, with n = 3");
    REFUSED(weft_kernel_resolve(kernel, args, 6, (weft_extent[]){{"q", 1}, {NULL}}, types, shapes),
            "no extent named q; its extents are n, m");
    args[4] = (weft_arg){WEFT_ARG_NONE};
    REFUSED(weft_kernel_resolve(kernel, args, 6, NULL, types, shapes), "spare needs k");
}

Test(modules, an_extent_is_never_guessed)
{
    weft_shape one = WEFT_SHAPE(1), shapes[2];
    weft_type types[2];
    weft_arg args[2] = {[1] = array(WEFT_I32, &one)};
    REFUSED(weft_kernel_resolve(kernel_of("@kernel void k(int y[n], int x[(n + 1) / 2]) {}"), args,
                                2, NULL, types, shapes),
            "needs n");
}

Test(modules, a_literal_decides_a_generic_only_as_a_last_resort)
{
    weft_kernel *kernel = kernel_of("@kernel void k<A, B, C = u8>(A a[n], A x, B b[n], C c[n]) {}");
    weft_shape two = WEFT_SHAPE(2), shapes[4];
    weft_type types[4];
    weft_arg list = array(WEFT_F32, &two);
    list.is_literal = true;
    weft_arg args[] = {list, WEFT_ARG(1L), list, list};
    OK(weft_kernel_resolve(kernel, args, 4, NULL, types, shapes));
    cr_assert(types[0] == WEFT_I64 && types[2] == WEFT_F32 && types[3] == WEFT_U8);
}

Test(modules, emitting_needs_no_device)
{
    weft_module *module = weft_check("axpy.weft", axpy_source, NULL);
    weft_kernel *kernel = weft_kernel_get(module, "axpy");
    weft_shape huge = WEFT_SHAPE(1L << 40), four = WEFT_SHAPE(4);
    weft_arg args[] = {array(WEFT_F32, &huge), array(WEFT_F32, &huge), WEFT_ARG(2)};
    char *source = weft_emit(kernel, "CPU", NULL, args, 3);
    cr_assert(source && strstr(source, "axpy"), "%s", weft_error());
    free(source);
    GIVES_NULL(weft_emit(kernel, "metal", NULL, args, 3), "no backend \"metal\"");
    REFUSED(weft_launch_args(kernel, NULL, args, 3), "a module with no device");
    REFUSED(weft_launch_args(kernel_of(axpy_source), NULL, args, 3), "an array's description");
    args[1] = array(WEFT_F32, &four);
    GIVES_NULL(weft_emit(kernel, "cpu", NULL, args, 3), "x has 4 elements");
    weft_module_free(module);
}
