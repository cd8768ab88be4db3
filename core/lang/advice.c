/* Advice is a table from words to what to write instead. It is read only once a word has failed to
 * mean anything, so it reserves no name. Suggestions go by edit distance. */
#include "lang/advice.h"

#include "lang/lexer.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_SUGGESTED = 48
};

#define INDEX_ADVICE(scope, what)                                                            \
    "write '@index(" scope ")' for " what ", '@index(" scope ", d)' for one coordinate, or " \
    "'auto [i, j] = @index(" scope ");' for all of them"

static const char global_index[] = INDEX_ADVICE("global", "the position");
static const char local_index[] = INDEX_ADVICE("local", "the position in the group");
static const char group_index[] = INDEX_ADVICE("group", "the group's position");

static const char at_words[] =
    "@kernel @ndrange @index @shape @view @accum @undef @unroll @print @assert @inbounds @nofuse "
    "@fastmath @acquire @release @acq_rel @groupsize @groups @inrange @localmem @synchronize "
    "@launch @tile @native @einsum @over @pad @sum @product @min @max";

/* Words of the language, for when they stand in the wrong place. */
static const struct advice {
    const char *words, *text;
} placements[] = {
    {"@kernel", "before a function's type, as in '@kernel void f(float x[n])'"},
    {"@ndrange", "after a kernel's parameters, or in an expression as '@ndrange(axis)'"},
    {"@groupsize", "after a kernel's parameters, or in an expression as '@groupsize(axis)'"},
    {"@localmem", "first in a declaration inside a function, as in '@localmem float tile[16];'"},
    {"@inbounds @nofuse @fastmath", "after a function's parameters"},
    {"@undef", "alone as an initialiser, as in 'float m[3] = @undef;'"},
    {"@launch", "first in a statement of a kernel or a function, as in '@launch child(x);'"},
    {"@tile", "where a type does, as in '@tile(float, 64, 64) sum = 0;'"},
    {"@unroll", "just before a loop"},
    {"@einsum", "before a function's type, as in '@einsum void f(float y[n], const float x[n])'"},
    {"@over", "last in a statement of an @einsum function, as in '@over(k = 0:3);'"},
    {"@sum @product @min @max", "on the right of a statement of an @einsum function"},
    {"@pad", "around a whole subscript in an @einsum function, as in 'x[@pad(i - 1)]'"},
    {"@native", "after a function's portable body, as in '@native(cuda) { return __brev(x); }'"},
};

static const struct advice foreign_words[] = {
    {"goto", "use a loop, 'break', 'continue' or 'return'"},
    {"union", "use a struct, or 'bitcast<T>(x)' to reinterpret bits"},
    {"volatile _Atomic", "use 'atomic_load(x[i])', 'atomic_add(x[i], v)' and their kin"},
    {"extern", "define the function or constant in this file, or #include it"},
    {"restrict __restrict __restrict__", "leave it out; overlap is found at each launch"},
    {"_Alignas alignas __attribute__", "leave it out"},
    {"_Complex complex", "use a struct of two floats"},
    {"_Generic template typename", "write generics after the name, as in 'T twice<T>(T x)'"},
    {"typeof decltype __typeof__ var let", "write 'auto'"},
    {"class", "write 'struct'"},
    {"namespace using std", "built-in functions need no prefix"},
    {"NULL nullptr", "there are no pointers; use an index, such as -1 for none"},
    {"__global__ __kernel kernel", "write '@kernel'"},
    {"__device__ __host__ __forceinline__", "leave it out; any function can be called by a kernel"},
    {"__global global __private", "leave it out, and write the parameter as 'float x[n]'"},
    {"__constant__ __constant constant", "write 'const'"},
    {"@Const @const", "write 'const' before the type, as in 'const float x[n]'"},
    {"@private @uniform", "declare an ordinary variable; it keeps its value across a barrier"},
    {"@atomic", "write 'atomic_add(x[i], v)' and its kin"},
    {"@relaxed", "leave it out; atomics are relaxed by default"},
    {"get_global_id gl_GlobalInvocationID Global Linear NTuple Cartesian", global_index},
    {"threadIdx blockIdx",
     "write '@index(global)' for the position in the range; in a kernel with '@groupsize(...)', "
     "'@index(local, d)' is the item's coordinate and '@index(group, d)' its group's"},
    {"get_local_id get_local_linear_id gl_LocalInvocationID gl_LocalInvocationIndex Local",
     local_index},
    {"get_group_id gl_WorkGroupID Group", group_index},
    {"get_global_size", "write '@ndrange(d)' for the range's length on axis d"},
    {"blockDim get_local_size gl_WorkGroupSize",
     "write '@groupsize(d)' for the group's length on axis d"},
    {"gridDim get_num_groups gl_NumWorkGroups",
     "write '@groups(d)' for the number of groups on axis d, or '@ndrange(d)' for that of items"},
    {"__launch_bounds__ reqd_work_group_size", "write '@groupsize(256)' after the parameters"},
    {"__shared__ __local shared groupshared threadgroup @shared @local",
     "write '@localmem float tile[16];' in the body; a function takes it as 'float tile[n]'"},
    {"__syncthreads __syncwarp barrier work_group_barrier sub_group_barrier subgroupBarrier "
     "memoryBarrierShared sync_threads CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE @barrier @sync",
     "write '@synchronize();'"},
    {"__threadfence __threadfence_block mem_fence memoryBarrier atomic_thread_fence",
     "write '@synchronize();' within a group; between groups, give an atomic '@release' or "
     "'@acquire'"},
    {"__syncthreads_or __syncthreads_and __syncthreads_count work_group_any work_group_all",
     "write 'group_any(c)', 'group_all(c)' or 'group_sum(c)', and '@synchronize();' to order "
     "memory"},
    {"work_group_reduce_add work_group_reduce_min work_group_reduce_max work_group_broadcast "
     "work_group_scan_inclusive_add work_group_scan_exclusive_add @groupreduce",
     "write 'group_sum(x)', or _min, _max, _scan (which is inclusive) or _broadcast"},
    {"__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync __shfl __shfl_up __shfl_down "
     "__shfl_xor sub_group_shuffle sub_group_broadcast subgroupShuffle subgroupBroadcast",
     "write 'subgroup_shuffle(x, lane)', where the item's own lane is '@index(local) % 32'"},
    {"__ballot_sync __any_sync __all_sync __ballot sub_group_ballot sub_group_any sub_group_all "
     "subgroupBallot subgroupAny subgroupAll",
     "write 'subgroup_ballot(c)', 'subgroup_any(c)' or 'subgroup_all(c)'"},
    {"__reduce_add_sync __reduce_min_sync __reduce_max_sync sub_group_reduce_add "
     "sub_group_reduce_min sub_group_reduce_max sub_group_scan_inclusive_add subgroupAdd "
     "subgroupMin subgroupMax subgroupInclusiveAdd",
     "write 'subgroup_sum(x)', or _min, _max or _scan"},
    {"warpSize get_sub_group_size get_sub_group_local_id gl_SubgroupSize gl_SubgroupInvocationID",
     "a subgroup always has 32 items, and an item's lane is '@index(local) % 32'"},
    {"printf fprintf puts print println @printf @println", "write '@print(\"x = %g\\n\", x);'"},
    {"assert abort exit", "write '@assert(condition, \"text\");'"},
    {"malloc calloc realloc free alloca new",
     "use an array of fixed size, as in 'float t[16];', or pass a buffer as a parameter"},
    {"memcpy memmove", "assign the array or a slice, as in 'a[0:3] = b[0:3];'"},
    {"memset", "variables start at zero, and 'a = 0;' fills an array"},
    {"length len size", "name the extent, as in 'float x[n]', or write '@shape(x, axis)'"},
    {"frexp frexpf", "write 'int e = ilogb(x) + 1;' and 'ldexp(x, -e)'"},
    {"modf modff", "write 'trunc(x)' and 'x - trunc(x)'"},
    {"sincos sincosf", "write 'sin(x)' and 'cos(x)'"},
    {"remquo remquof", "write 'remainder(x, y)' and 'rint(x / y)'"},
    {"nan nanf", "write 'NAN'"},
    {"fpclassify", "use 'isnan', 'isinf', 'isfinite' or 'isnormal'"},
    {"isgreater isgreaterequal isless islessequal islessgreater isunordered",
     "compare with '<' and its kin, and test with 'isnan'"},
    {"scalbln scalblnf", "write 'ldexp(x, e)'"},
    {"offsetof", "structs have the host compiler's layout; test it with 'sizeof'"},
    {"PRId32 PRIu32 PRIx32 PRId64 PRIi64 PRIu64 PRIx64",
     "write the conversion itself, such as %u, or %ld and %lu for 64 bits"},
    {"and or not", "write '&&', '||' or '!'"},
    {"div ldiv", "write 'a / b' and 'a % b'"},
    {"rand srand random", "hash the item's index, or pass random numbers in a buffer"},
    {"atomicAdd atomicSub atomicMin atomicMax atomicAnd atomicOr atomicXor atomicExch atomicCAS "
     "atomic_fetch_add atomic_inc atomic_xchg atomic_cmpxchg",
     "write 'atomic_add(x[i], v)', or _sub, _min, _max, _and, _or, _xor, _exchange or _cas"},
    {"__popc __popcll __builtin_popcount", "write 'popcount(x)'"},
    {"__clz __clzll __builtin_clz", "write 'clz(x)'"},
    {"__umulhi __mulhi mul_hi", "write 'mulhi(a, b)'"},
    {"__float_as_int __int_as_float as_int as_uint as_float", "write 'bitcast<T>(x)'"},
    {"uchar ushort uint ulong", "write 'u8', 'u16', 'u32' or 'u64'"},
    {"float2 float3 float4 double2 double3 double4 int2 int3 int4 vec2 vec3 vec4",
     "use an array value, as in 'float v[3];', or a struct"},
    {"Float32 Float64 Int32 Int64 float_t double_t", "write 'float', 'double', 'int' or 'long'"},
    {"pi PI", "write 'M_PI'"},
};

static const char *next_word(const char *word)
{
    word += strcspn(word, " ");
    return word + (*word == ' ');
}

static bool is_listed(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (; *words; words = next_word(words))
        if (strcspn(words, " ") == length && !memcmp(words, word, length))
            return true;
    return false;
}

static const char *look_up(const struct advice *table, int count, const char *word)
{
    for (int i = 0; i < count; i++)
        if (is_listed(table[i].words, word))
            return table[i].text;
    return NULL;
}

const char *advice_for_index(const char *scope)
{
    if (!strcmp(scope, "Local"))
        return local_index;
    return strcmp(scope, "Group") ? global_index : group_index;
}

const char *advice_for(struct arena *arena, const char *word)
{
    const char *text = look_up(foreign_words, COUNT_OF(foreign_words), word);
    if (text)
        return arena_format(arena, "Weft has no '%s': %s", word, text);
    if (word[0] != '@')
        return NULL;
    if (lexeme_scan(word).length < (int)strlen(word))
        word = "@native"; /* whose token has all of its body */
    if (is_listed(at_words, word)) {
        text = look_up(placements, COUNT_OF(placements), word);
        return text ? arena_format(arena, "'%s' cannot stand here: it goes %s", word, text) : NULL;
    }
    struct suggestion suggestion = {word};
    suggestion_offer_all(&suggestion, at_words);
    return arena_format(arena, "unknown word '%s'%s", word, suggestion_text(arena, &suggestion));
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* The fewest insertions, deletions, replacements and swaps that make `a` into `b`, in any case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    unsigned char cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {0};
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i && j) {
                bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best =
                    least(cost[i - 1][j - 1] + differs, 1 + least(cost[i - 1][j], cost[i][j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    return cost[a_length][b_length];
}

static void offer(struct suggestion *suggestion, const char *name, size_t length)
{
    size_t misspelt_length = strnlen(suggestion->misspelt, LONGEST_SUGGESTED + 1);
    if (length > LONGEST_SUGGESTED || misspelt_length > LONGEST_SUGGESTED)
        return;
    int distance = edit_distance(suggestion->misspelt, (int)misspelt_length, name, (int)length);
    if (3 * (size_t)distance > misspelt_length ||
        (suggestion->best && distance >= suggestion->distance))
        return;
    *suggestion = (struct suggestion){suggestion->misspelt, name, length, distance};
}

void suggestion_offer(struct suggestion *suggestion, const char *name)
{
    offer(suggestion, name, strlen(name));
}

void suggestion_offer_all(struct suggestion *suggestion, const char *names)
{
    for (; *names; names = next_word(names))
        offer(suggestion, names, strcspn(names, " "));
}

const char *suggestion_text(struct arena *arena, const struct suggestion *suggestion)
{
    if (!suggestion->best)
        return "";
    return arena_format(arena, "; did you mean '%.*s'?", (int)suggestion->best_length,
                        suggestion->best);
}
