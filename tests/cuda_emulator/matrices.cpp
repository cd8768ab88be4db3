/* The tensor cores' instructions. All their fragments are made of 8×8 blocks, in which lane `l`
 * holds row `l / 4`, columns `l % 4 * 2` and the next. */
#include "floats.h"
#include "memory.h"
#include "text.h"

namespace emulator
{
namespace
{
enum {
    MAX_DEPTH = 16,
    WGMMA_ROWS = 64,
    MAX_COLUMNS = 256,
    /* With the 128-byte swizzle, a pattern is 8 lines of 8 chunks. */
    LINE_BYTES = 128,
    PATTERN_BYTES = 1024
};

/* A row of A or a column of B. */
using Vector = std::array<float, MAX_DEPTH>;
using Decoder = float (*)(Word);

Decoder decoder_of(const Instruction &in)
{
    return contains(in.name, "bf16") ? from_bfloat : from_half;
}

void load_matrices(const Instruction &in, Thread *lanes)
{
    const int count = static_cast<int>(in.operands[0].size());
    const bool is_transposed = contains(in.name, ".trans");
    unsigned short rows[WARP][8] = {};
    for (int i = 0; i < count * 8; i++) {
        const Word address = lanes[i].shared_address(in, 1);
        check_alignment(address, CHUNK_BYTES, "shared");
        std::memcpy(rows[i], reach_shared(address, CHUNK_BYTES, Access::READ), CHUNK_BYTES);
    }
    for (int matrix = 0; matrix < count; matrix++) {
        const auto element = [&](int row, int column) -> Word {
            return is_transposed ? rows[matrix * 8 + column][row] : rows[matrix * 8 + row][column];
        };
        for (int l = 0; l < WARP; l++)
            lanes[l].operand(in, 0, matrix) =
                element(l / 4, l % 4 * 2) | element(l / 4, l % 4 * 2 + 1) << 16;
    }
}

/* A warp's registers go down `blocks_high` blocks, and then along the depth. */
void gather(const Instruction &in, Thread *lanes, int place, int blocks_high, Vector *out)
{
    const Decoder decode = decoder_of(in);
    for (int l = 0; l < WARP; l++)
        for (int r = 0; r < static_cast<int>(in.operands[place].size()); r++) {
            const Word pair = lanes[l].operand(in, place, r);
            float *to = &out[r % blocks_high * 8 + l / 4][r / blocks_high * 8 + l % 4 * 2];
            to[0] = decode(pair);
            to[1] = decode(pair >> 16);
        }
}

/* Tensor cores add exact products in a wider format, and truncate. */
float add_products(float addend, const Vector &a, const Vector &b)
{
    double sum = addend;
    for (int k = 0; k < MAX_DEPTH; k++)
        sum += static_cast<double>(a[k]) * b[k];
    const float nearest = static_cast<float>(sum);
    const bool is_too_far = std::isfinite(nearest) && std::fabs(nearest) > std::fabs(sum);
    return from_bits<float>(to_bits(nearest) - is_too_far);
}

/* A warp's 16 rows of the result. `addend` is an operand's place, or -1. */
void multiply(const Instruction &in, Thread *lanes, const Vector *a, const Vector *b, int addend)
{
    for (int l = 0; l < WARP; l++)
        for (int r = 0; r < static_cast<int>(in.operands[0].size()); r++) {
            const float old = addend < 0 ? 0 : from_bits<float>(lanes[l].operand(in, addend, r));
            lanes[l].operand(in, 0, r) = to_bits(
                add_products(old, a[r / 2 % 2 * 8 + l / 4], b[r / 4 * 8 + l % 4 * 2 + r % 2]));
        }
}

void mma(const Instruction &in, Thread *lanes)
{
    Vector a[16] = {};
    Vector b[8] = {};
    gather(in, lanes, 1, 2, a);
    gather(in, lanes, 2, 1, b);
    multiply(in, lanes, a, b, 3);
}

Word uniform_operand(const Instruction &in, Thread *threads, int place)
{
    for (int i = 1; i < WARPGROUP; i++)
        if (threads[i].operand(in, place) != threads[0].operand(in, place))
            fail(CUDA_ERROR_ILLEGAL_INSTRUCTION,
                 "threads %d and %d give wgmma different descriptors or predicates",
                 threads[0].index, threads[i].index);
    return threads[0].operand(in, place);
}

struct Descriptor {
    Word start, leading_offset, stride_offset;
};

/* Stricter than the hardware may be: each pattern must start at a multiple of its size. */
Descriptor decode_descriptor(Word bits, int count, bool is_transposed)
{
    constexpr Word FIELD = 0x3fff;
    if ((bits & ~(FIELD | FIELD << 16 | FIELD << 32)) != Word{1} << 62)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION,
             "descriptor %#llx must have the 128-byte swizzle, and no base offset or stray bits",
             bits);
    const Descriptor found = {(bits & FIELD) << 4, (bits >> 16 & FIELD) << 4,
                              (bits >> 32 & FIELD) << 4};
    const int line_elements = is_transposed ? std::min(count, LINE_BYTES / 2) : MAX_DEPTH;
    if (found.start % PATTERN_BYTES + line_elements * 2 > LINE_BYTES)
        fail(CUDA_ERROR_MISALIGNED_ADDRESS,
             "a descriptor starts at %#llx, so its first line is not within the first 128 bytes "
             "after a multiple of 1024",
             found.start);
    if (is_transposed || count > 8)
        check_alignment(found.stride_offset, PATTERN_BYTES, "a descriptor's stride");
    if (is_transposed && count > line_elements)
        check_alignment(found.leading_offset, PATTERN_BYTES, "a descriptor's leading offset");
    return found;
}

/* Of the chunk that starts with element `k` of vector `i`. A line runs along the depth, or if
 * transposed, across 64 vectors. */
Word chunk_address(const Descriptor &of, int i, int k, bool is_transposed)
{
    const int line = is_transposed ? k : i;
    const Word along = is_transposed ? i / 64 * of.leading_offset + i % 64 * 2 : k * 2;
    const Word plain = of.start + line / 8 * of.stride_offset + line % 8 * LINE_BYTES + along;
    return plain ^ plain / LINE_BYTES % 8 * CHUNK_BYTES;
}

void read_described(const Instruction &in, Thread *threads, int place, int count,
                    Word transposition, Vector *out)
{
    if (transposition > 1)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a transposition flag must be 0 or 1");
    const bool is_transposed = transposition;
    const Decoder decode = decoder_of(in);
    const Descriptor descriptor =
        decode_descriptor(uniform_operand(in, threads, place), count, is_transposed);
    for (int i = 0; i < count; i += is_transposed ? 8 : 1)
        for (int k = 0; k < MAX_DEPTH; k += is_transposed ? 1 : 8) {
            const Chunk chunk = read_for_wgmma(chunk_address(descriptor, i, k, is_transposed));
            threads->products.uncommitted.push_back(chunk);
            for (int e = 0; e < 8; e++)
                (is_transposed ? out[i + e][k] : out[i][k + e]) =
                    decode(chunk.bytes[2 * e] | chunk.bytes[2 * e + 1] << 8);
        }
}

void check_wgmma(const Instruction &in, Thread *threads, int columns)
{
    if (columns % 8 || columns > MAX_COLUMNS ||
        std::strtol(std::strstr(in.name.c_str(), "m64n") + 4, nullptr, 10) != columns)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "%s cannot have %d accumulators", in.name.c_str(),
             columns / 2);
    if (threads->operand(in, 4) != 1 || threads->operand(in, 5) != 1)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "the emulator scales A and B only by 1");
    if (!threads->has_wgmma_fence)
        fail(CUDA_ERROR_LAUNCH_FAILED,
             "wgmma needs a wgmma.fence since the kernel's start and the last wgmma.wait_group");
}

/* The result is there at once, so that kernels may copy accumulators that are in flight. */
void wgmma(const Instruction &in, Thread *threads)
{
    static Vector a[WGMMA_ROWS];
    static Vector b[MAX_COLUMNS];
    const int columns = static_cast<int>(in.operands[0].size()) * 2;
    const bool is_a_described = in.operands[1].size() == 1;
    check_wgmma(in, threads, columns);
    if (is_a_described)
        read_described(in, threads, 1, WGMMA_ROWS, threads->operand(in, 6), a);
    read_described(in, threads, 2, columns, threads->operand(in, is_a_described ? 7 : 6), b);
    const int addend = uniform_operand(in, threads, 3) ? 0 : -1;
    for (int warp = 0; warp < WARPGROUP / WARP; warp++) {
        if (!is_a_described)
            gather(in, threads + warp * WARP, 1, 2, a + warp * 16);
        multiply(in, threads + warp * WARP, a + warp * 16, b, addend);
    }
}

void fence(const Instruction &, Thread *threads)
{
    threads->has_wgmma_fence = true;
}

void commit(const Instruction &, Thread *threads)
{
    threads->products.commit();
}

/* A wait is how a kernel gets at its accumulators, so the next wgmma is taken to need a fence. */
void wait(const Instruction &in, Thread *threads)
{
    threads->products.wait(threads->operand(in, 0), finish_wgmma_read);
    threads->has_wgmma_fence = false;
}
} // namespace

#define LDMATRIX(count) "ldmatrix.sync.aligned.m8n8.x" #count "(.trans)?.shared.b16 <r{" #count "}>"
#define INPUT_TYPES "(f16.f16|bf16.bf16)"

const Form matrix_forms[] = {
    {"(" LDMATRIX(1) "|" LDMATRIX(2) "|" LDMATRIX(4) "),\\[[rl]]", 75, WARP, load_matrices},
    {"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 <ffff>,<rr>,<r>,<ffff>", 75, WARP, mma},
    {"mma.sync.aligned.m16n8k16.row.col.f32." INPUT_TYPES ".f32 <ffff>,<rrrr>,<rr>,<ffff>", 80,
     WARP, mma},
    {"wgmma.mma_async.sync.aligned.m64n[0-9]+k16.f32." INPUT_TYPES
     " <f+>,(l,l,[pn],n,n,n,n|<rrrr>,l,[pn],n,n,n)",
     90, WARPGROUP, wgmma},
    {"wgmma.fence.sync.aligned ", 90, WARPGROUP, fence},
    {"wgmma.commit_group.sync.aligned ", 90, WARPGROUP, commit},
    {"wgmma.wait_group.sync.aligned n", 90, WARPGROUP, wait},
    {},
};
} // namespace emulator
