/* A header holds a module's source, its structs, and a launcher for each kernel. All that it
 * defines for itself is named by a hash of the module, so any number of headers can meet in one
 * file. */
#include "header/writing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <weft/typed.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

struct request {
    const char *path;
    const char *const *launchers;
    struct preprocess_options options;
    weft_module *module;
    weft_header *out;
};

static void write_list(struct text *out, const char *name, const char *const *items)
{
    text_format(out, "    static const char *const %s[] = {\n", name);
    for (; items && *items; items++) {
        text_add(out, "        ");
        text_add_quoted(out, *items, strlen(*items));
        text_add(out, ",\n");
    }
    text_add(out, "        WEFT_NULL_,\n    };\n");
}

/* The declarations of all that the module is made from. */
static const char *lists_text(const struct writing *w, const struct request *request)
{
    struct text out = {w->arena};
    const char **kernels = NEW_ARRAY(w->arena, const char *, (size_t)w->launchers.count + 1);
    for (int i = 0; i < w->launchers.count; i++)
        kernels[i] = w->launchers.items[i].text;
    text_add(&out, "    static const char weft_name[] = ");
    text_add_quoted(&out, request->path, strlen(request->path));
    text_add(&out, ";\n    static const char *const weft_source[] = {\n");
    write_pieces(&out, text_string(&request->options.flat->text), 8);
    text_add(&out, "    };\n");
    write_list(&out, "weft_defines", request->options.defines);
    write_list(&out, "weft_kernels", kernels);
    return text_string(&out);
}

static const char *identity_of(const struct writing *w, const char *lists, bool has_cpu_code)
{
    uint64_t hash = XXH3_64bits_withSeed(lists, strlen(lists), has_cpu_code);
    VEC_EACH (launcher, &w->launchers)
        hash = XXH3_64bits_withSeed(launcher->name, strlen(launcher->name), hash);
    return arena_format(w->arena, "%016" PRIx64, hash);
}

static void write_module(struct writing *w, const char *lists, bool has_cpu_code)
{
    const char *id = w->identity, *prebuilt = arena_format(w->arena, "weft_prebuilt_%s_", id);
    if (has_cpu_code)
        text_format(&w->out,
                    "#ifdef __cplusplus\nextern \"C\" const weft_prebuilt_ %s[];\n#else\n"
                    "extern const weft_prebuilt_ %s[];\n#endif\n\n",
                    prebuilt, prebuilt);
    text_format(
        &w->out,
        "static inline const weft_embedded_ *weft_module_%s_(void)\n{\n%s"
        "    static const weft_embedded_ weft_all = {\n"
        "        %d, UINT64_C(0x%s), weft_name, weft_source, weft_defines, weft_kernels, %s,\n"
        "    };\n    return &weft_all;\n}\n\n",
        id, lists, WEFT_EMBEDDED_FORMAT_, id, has_cpu_code ? prebuilt : "WEFT_NULL_");
}

static char *handed_over(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = host_allocate(length + 1);
    if (!copy)
        arena_leave(arena);
    return memcpy(copy, bytes, length);
}

static char *list_files(struct arena *arena, const struct flat_source *flat)
{
    struct text list = {arena};
    VEC_EACH (file, &flat->files)
        text_add_bytes(&list, *file, strlen(*file) + 1);
    return handed_over(arena, list.chars, list.length);
}

static void write_all(struct arena *arena, void *context)
{
    const struct request *request = context;
    weft_header *out = request->out;
    struct writing w = {arena, request->module, .out = {arena}};
    choose_launchers(&w, request->launchers);
    const char *lists = lists_text(&w, request);
    const char *notice =
        arena_format(arena, "/* Made by `weft header` from %s. Do not edit it. */\n",
                     harmless(arena, request->path));
    w.identity = identity_of(&w, lists, out->wants_cpu_code);
    text_format(&w.out,
                "%s#ifndef WEFT_HEADER_%s_\n#define WEFT_HEADER_%s_\n\n#include <weft/typed.h>\n\n",
                notice, w.identity, w.identity);
    write_module(&w, lists, out->wants_cpu_code);
    write_module_structs(&w);
    for (int i = 0; i < w.launchers.count; i++)
        write_launcher(&w, i);
    text_add(&w.out, "#endif\n");
    out->text = handed_over(arena, w.out.chars, w.out.length);
    out->files = list_files(arena, request->options.flat);
    if (out->wants_cpu_code) {
        const char *code = cpu_code_text(&w, notice);
        out->cpu_code = handed_over(arena, code, strlen(code));
    }
}

weft_status weft_emit_header(const char *path, const weft_options *options,
                             const char *const *launchers, weft_header *out)
{
    if (!path || !out)
        return error_set(WEFT_ERROR_ARGUMENT, "weft_emit_header: `path` or `out` is NULL");
    struct request request = {path, launchers, .out = out};
    if (check_struct_size(&out->size, sizeof *out, "weft_header") ||
        module_read_options(options, &request.options))
        return error_status();
    out->text = out->cpu_code = out->files = NULL;
    request.options.flat = &(struct flat_source){0};
    request.module = module_parse(NULL, path, NULL, &request.options);
    if (!request.module)
        return error_status();
    struct arena arena = {0};
    weft_status status = compiler_try(&arena, write_all, &request);
    arena_free(&arena);
    module_destroy(request.module);
    if (status) {
        free(out->text);
        free(out->files);
        out->text = out->files = NULL;
    }
    return status;
}
