/* Checks the integer built-ins, in every width, against bit-by-bit loops and 128-bit arithmetic. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

enum operation {
    POPCOUNT,
    CLZ,
    CTZ,
    MULHI,
    MIN,
    MAX,
    CLAMP,
    ABS,
    MOD,
    OPERATION_COUNT
};

static const char *const expressions[OPERATION_COUNT] = {
    [POPCOUNT] = "popcount(x)",  [CLZ] = "clz(x)",    [CTZ] = "ctz(x)",
    [MULHI] = "mulhi(x, y)",     [MIN] = "min(x, y)", [MAX] = "max(x, y)",
    [CLAMP] = "clamp(x, 3, 99)", [ABS] = "abs(x)",    [MOD] = "mod(x, y)",
};

struct integer {
    weft_type type;
    int width;
    bool is_signed;
};

static const struct integer integers[] = {
    {WEFT_I8, 8, true},   {WEFT_U8, 8, false},   {WEFT_I16, 16, true}, {WEFT_U16, 16, false},
    {WEFT_I32, 32, true}, {WEFT_U32, 32, false}, {WEFT_I64, 64, true}, {WEFT_U64, 64, false},
};

enum {
    EDGE_COUNT = 256
};

static wide wrap(struct integer integer, wide x)
{
    wide range = (wide)1 << integer.width;
    wide rest = x & (range - 1);
    return integer.is_signed && rest >= range / 2 ? rest - range : rest;
}

/* Every device is little-endian. */
static wide get(struct integer integer, struct array array, size_t i)
{
    uint64_t bits = 0;
    memcpy(&bits, (char *)array.data + i * integer.width / 8, integer.width / 8);
    return wrap(integer, bits);
}

static void set(struct integer integer, struct array array, size_t i, uint64_t bits)
{
    memcpy((char *)array.data + i * integer.width / 8, &bits, integer.width / 8);
}

static int count_bits(enum operation operation, wide x, int width)
{
    int count = 0;
    for (int i = 0; i < width; i++) {
        bool set = (x >> (operation == CLZ ? width - 1 - i : i)) & 1;
        if (set && operation != POPCOUNT)
            break;
        count += operation == POPCOUNT ? set : 1;
    }
    return count;
}

static wide reference(enum operation operation, wide x, wide y, int width)
{
    switch (operation) {
    case MULHI:
        return (wide)(((unsigned_wide)x * (unsigned_wide)y) >> width);
    case MIN:
        return x < y ? x : y;
    case MAX:
        return x > y ? x : y;
    case CLAMP:
        return x < 3 ? 3 : x > 99 ? 99 : x;
    case ABS:
        return x < 0 ? -x : x;
    case MOD:
        return y == 0 ? x : (x % y + y) % y;
    default:
        return count_bits(operation, x, width);
    }
}

/* Every value of a byte; of a wider type, the powers of two, their neighbours and their negatives.
 */
static uint64_t edge(struct integer integer, size_t i)
{
    uint64_t size = ((uint64_t)1 << (i / 4 % integer.width)) - i % 2;
    return integer.width == 8 ? i : i & 2 ? -size : size;
}

static uint64_t random_operand(struct run *run)
{
    uint64_t bits = random_bits(run);
    return random_below(run, 2) ? bits : bits >> random_below(run, 64);
}

static void check(struct run *run, struct integer integer, enum operation operation, size_t count,
                  const struct array *operands, struct array result)
{
    wide x = 0, y = 0, got = 0, wanted = 0;
    for (size_t i = 0; i < count && got == wanted; i++) {
        x = get(integer, operands[0], i);
        y = get(integer, operands[1], i);
        got = get(integer, result, i);
        wanted = wrap(integer, reference(operation, x, y, integer.width));
    }
    report(run, got == wanted, "%-15s %-3s at x = %.0Lf, y = %.0Lf: %.0Lf for %.0Lf",
           expressions[operation], weft_type_name(integer.type), (real)x, (real)y, (real)got,
           (real)wanted);
}

static void test_type(struct run *run, weft_module *module, struct integer integer)
{
    size_t edges = EDGE_COUNT * EDGE_COUNT, count = edges + (size_t)run->samples;
    struct array operands[] = {array_new(integer.type, count), array_new(integer.type, count)};
    struct array result = array_new(integer.type, count);
    for (size_t i = 0; i < count; i++) {
        set(integer, operands[0], i,
            i < edges ? edge(integer, i / EDGE_COUNT) : random_operand(run));
        set(integer, operands[1], i,
            i < edges ? edge(integer, i % EDGE_COUNT) : random_operand(run));
    }
    for (int operation = 0; operation < OPERATION_COUNT; operation++) {
        evaluate(run, module, operation, count, result, operands[0], operands[1]);
        check(run, integer, operation, count, operands, result);
    }
    free(operands[0].data);
    free(operands[1].data);
    free(result.data);
}

void test_integers(struct run *run)
{
    weft_module *module = compile_expressions(run, expressions, OPERATION_COUNT);
    for (size_t i = 0; i < COUNT(integers); i++)
        if (is_selected(run, weft_type_name(integers[i].type), "integer"))
            test_type(run, module, integers[i]);
    weft_module_free(module);
}
