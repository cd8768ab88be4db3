#include "data.h"

#include <stdlib.h>

int64_t large_count(void)
{
    return weft_device_describe(device)->is_gpu ? 5000011 : is_interpreted() ? 33331 : 140009;
}

uint64_t random_bits(void)
{
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

void *host_array(int64_t count, size_t size)
{
    static void *all[256];
    static int used;
    cr_assert(used < 256);
    all[used] = calloc((size_t)count + 1, size);
    cr_assert(all[used]);
    return all[used++];
}

int *random_ints(int64_t count, int lo, int hi)
{
    int *values = ARRAY(int, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = lo + (int)(random_bits() % (uint64_t)(hi - lo + 1));
    return values;
}

weft_buffer *vector_of(weft_type type, int64_t count, const void *data)
{
    return buffer_of(type, WEFT_SHAPE(count), data);
}

weft_buffer *single(weft_type type)
{
    return buffer_of(type, WEFT_SHAPE(), NULL);
}

void *contents(const weft_buffer *buffer)
{
    void *data = host_array((int64_t)weft_buffer_bytes(buffer), 1);
    OK(weft_read(buffer, data, weft_buffer_bytes(buffer)));
    return data;
}

struct Map compose(struct Map first, struct Map second)
{
    return (struct Map){second.scale * first.scale, second.scale * first.shift + second.shift};
}

struct Map *random_maps(int64_t count)
{
    struct Map *maps = ARRAY(struct Map, count);
    for (int64_t i = 0; i < count; i++)
        maps[i] = (struct Map){(uint32_t)random_bits() | 1, (uint32_t)random_bits()};
    return maps;
}

/* Its macros and names are ones that the library's own source uses too. */
weft_operator composition(weft_type *type)
{
    weft_module *module = module_of("#define T u32\n"
                                    "struct Map { T scale, shift; };\n"
                                    "T min(T a, T b) { return a * b; }\n"
                                    "Map a(Map f, Map g) { return (Map){min(g.scale, f.scale), "
                                    "g.scale * f.shift + g.shift}; }");
    struct Map identity = {1, 0};
    *type = weft_type_get(module, "Map", sizeof identity);
    return weft_operator_get(module, "a", WEFT_ARG(WEFT_STRUCT(identity)));
}
