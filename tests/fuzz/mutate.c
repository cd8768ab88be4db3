/* Most changes to a source's bytes only make a syntax error. These swap whole tokens and lines, so
 * that a search reaches the checker and the passes. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum {
    TRIES = 32,
    LONGEST_PIECE = 512
};

struct piece {
    const char *start;
    size_t length;
};

struct source {
    char *text;
    size_t size, room;
    unsigned seed;
};

/* Each word of a family can stand for the others. */
static const char *const families[] = {
    " bool char short int long unsigned size_t u8 i8 u16 u32 u64 half bfloat16 float double auto "
    "T ",
    " 0 1 2 3 7 16 31 32 33 64 255 256 1024 65536 2147483647 2147483648 4294967295u 0.5f 1e39 0.0 "
    "9223372036854775807 18446744073709551615u (-1) INT_MIN LONG_MIN NAN INFINITY true 'a' ",
    " + - * / % << >> & | ^ && || < <= > >= == != , ",
    " = += -= *= /= %= <<= >>= &= |= ^= ",
    " sqrt exp log sin tanh erf fabs abs floor round isnan popcount clz group_sum group_scan "
    "group_max subgroup_sum tile_sum tile_max tile_transpose ",
    " min max mod pow fmod atan2 hypot copysign ldexp atomic_add atomic_max tile_matmul ",
    " break continue return @synchronize() ",
    " if while switch ",
    " global local group ",
    " const static @localmem @uniform @unroll @inbounds @fastmath ",
};

static size_t below(struct source *source, size_t limit)
{
    return (size_t)rand_r(&source->seed) % limit;
}

static int kind_of(char c)
{
    if (isalnum((unsigned char)c) || c == '_' || c == '@')
        return 'a';
    return c && strchr("+-*/%<>&|^=!", c) ? '+' : 0;
}

static struct piece any_token(struct source *source)
{
    size_t start = below(source, source->size), end = start + 1;
    int kind = kind_of(source->text[start]);
    while (kind && start > 0 && kind_of(source->text[start - 1]) == kind)
        start--;
    while (kind && end < source->size && kind_of(source->text[end]) == kind)
        end++;
    return (struct piece){source->text + start, end - start};
}

/* From a random place, back to one of `before` and on to one of `after`. */
static struct piece any_span(struct source *source, const char *before, const char *after)
{
    size_t start = below(source, source->size), end = start;
    while (start > 0 && !strchr(before, source->text[start - 1]))
        start--;
    while (end < source->size && !strchr(after, source->text[end]))
        end++;
    return (struct piece){source->text + start, end - start};
}

static bool replace(struct source *source, struct piece old, struct piece with)
{
    char copy[LONGEST_PIECE];
    if (with.length > sizeof copy || source->size - old.length + with.length > source->room)
        return false;
    memcpy(copy, with.start, with.length);
    size_t at = (size_t)(old.start - source->text);
    memmove(source->text + at + with.length, old.start + old.length,
            source->size - at - old.length);
    memcpy(source->text + at, copy, with.length);
    source->size += with.length - old.length;
    return true;
}

static bool has_word(const char *family, struct piece word)
{
    for (const char *space = family; space; space = strchr(space + 1, ' '))
        if (!strncmp(space + 1, word.start, word.length) && strlen(space + 1) > word.length &&
            space[1 + word.length] == ' ')
            return true;
    return false;
}

static bool swap_in_family(struct source *source)
{
    struct piece token = any_token(source);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (has_word(families[i], token)) {
            const char *word =
                strchr(families[i] + below(source, strlen(families[i]) - 1), ' ') + 1;
            return *word && replace(source, token, (struct piece){word, strcspn(word, " ")});
        }
    return false;
}

static bool swap_names(struct source *source)
{
    struct piece old = any_token(source), with = any_token(source);
    return kind_of(*old.start) == 'a' && kind_of(*with.start) == 'a' && replace(source, old, with);
}

static bool swap_operands(struct source *source)
{
    struct piece old = any_span(source, "=[(,", ";]),");
    return replace(source, old, any_span(source, "=", ";"));
}

static bool copy_line(struct source *source)
{
    struct piece place = any_span(source, "\n", "\n");
    place.length *= below(source, 2);
    return replace(source, place, any_span(source, "\n", "\n"));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static bool (*const changes[])(struct source *) = {swap_in_family, swap_in_family, swap_names,
                                                       swap_operands,  copy_line,      NULL};
    struct source source = {(char *)data, size, room, seed};
    bool (*change)(struct source *) = changes[below(&source, sizeof changes / sizeof *changes)];
    for (int i = 0; i < TRIES && change && size; i++)
        if (change(&source))
            return source.size;
    return LLVMFuzzerMutate(data, size, room);
}
