/* Conversions, predicates, atomics, shuffles and votes. */
#include "floats.h"
#include "memory.h"
#include "text.h"

namespace emulator
{
namespace
{
float float_operand(const Instruction &in, Thread *self, int place)
{
    return from_bits<float>(self->operand(in, place));
}

float flush_subnormal(float value)
{
    return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

void widen_half(const Instruction &in, Thread *self)
{
    self->operand(in, 0) = to_bits(from_half(self->operand(in, 1)));
}

/* Of a pair, the first goes to the upper half. */
template <Word (*NARROW)(float)> void narrow(const Instruction &in, Thread *self)
{
    Word result = NARROW(float_operand(in, self, 1));
    if (in.operands.size() == 3)
        result = result << 16 | NARROW(float_operand(in, self, 2));
    self->operand(in, 0) = result;
}

void power_of_two(const Instruction &in, Thread *self)
{
    self->operand(in, 0) = to_bits(flush_subnormal(std::exp2(float_operand(in, self, 1))));
}

void reverse_bits(const Instruction &in, Thread *self)
{
    Word result = 0;
    for (int bit = 0; bit < 32; bit++)
        result = result << 1 | (self->operand(in, 1) >> bit & 1);
    self->operand(in, 0) = result;
}

void compare(const Instruction &in, Thread *self)
{
    const bool is_equal = static_cast<unsigned>(self->operand(in, 1) ^ self->operand(in, 2)) == 0;
    self->operand(in, 0) = is_equal == contains(in.name, ".eq");
}

template <class T> Word combine(const Instruction &in, Word old_bits, Word given_bits)
{
    const T old = from_bits<T>(old_bits);
    const T given = from_bits<T>(given_bits);
    if (contains(in.name, ".min"))
        return to_bits(std::min(old, given));
    return contains(in.name, ".max") ? to_bits(std::max(old, given)) : old_bits + given_bits;
}

Word atomic_result(const Instruction &in, Thread *self, Word old)
{
    const auto is = [&](const char *part) { return contains(in.name, part); };
    const Word given = self->operand(in, 2);
    if (is(".cas"))
        return old == given ? self->operand(in, 3) : old;
    if (is(".b"))
        return is(".and")   ? old & given
               : is(".or")  ? old | given
               : is(".xor") ? old ^ given
                            : given;
    if (is(".f64"))
        return to_bits(from_bits<double>(old) + from_bits<double>(given));
    if (is(".f32"))
        return to_bits(flush_subnormal(flush_subnormal(from_bits<float>(old)) +
                                       flush_subnormal(from_bits<float>(given))));
    return is(".s32")   ? combine<int>(in, old, given)
           : is(".s64") ? combine<long long>(in, old, given)
                        : combine<Word>(in, old, given);
}

/* Also a load. Either may be how the thread waits for another. */
void atomic(const Instruction &in, Thread *self)
{
    const Word bytes = contains(in.name, "64") ? 8 : 4;
    check_alignment(self->address(in, 1), bytes, "global");
    unsigned char *memory = reach_global(self->address(in, 1), bytes);
    Word old = 0;
    std::memcpy(&old, memory, bytes);
    if (in.operands.size() > 2) {
        const Word result = atomic_result(in, self, old);
        std::memcpy(memory, &result, bytes);
    }
    self->operand(in, 0) = old;
    let_others_run();
}

void require_whole_warp(const Instruction &in, Thread &lane)
{
    if (static_cast<unsigned>(lane.registers[in.operands.back()[0]]) != ~0U)
        fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "the emulator runs %s only for whole warps",
             in.name.c_str());
}

void shuffle(const Instruction &in, Thread *lanes)
{
    const bool is_butterfly = contains(in.name, ".bfly");
    Word results[WARP];
    for (int i = 0; i < WARP; i++) {
        require_whole_warp(in, lanes[i]);
        if (lanes[i].operand(in, 3) != WARP - 1)
            fail(CUDA_ERROR_ILLEGAL_INSTRUCTION, "the emulator's shuffles have no segments");
        const Word source = lanes[i].operand(in, 2) ^ (is_butterfly ? i : 0);
        results[i] = lanes[source % WARP].operand(in, 1);
    }
    for (int i = 0; i < WARP; i++)
        lanes[i].operand(in, 0) = results[i];
}

void ballot(const Instruction &in, Thread *lanes)
{
    Word votes = 0;
    for (int i = 0; i < WARP; i++) {
        require_whole_warp(in, lanes[i]);
        votes |= (lanes[i].operand(in, 1) & 1) << i;
    }
    for (int i = 0; i < WARP; i++)
        lanes[i].operand(in, 0) = votes;
}

void active_mask(const Instruction &in, Thread *lanes)
{
    for (int i = 0; i < WARP; i++)
        lanes[i].operand(in, 0) = ~0U;
}
} // namespace

#define ATOM "atom.(relaxed|acquire|release|acq_rel).gpu.global."

const Form scalar_forms[] = {
    {"cvt.f32.f16 f,h", 0, ALONE, widen_half},
    {"cvt.rn.f16.f32 h,f", 0, ALONE, narrow<to_half>},
    {"cvt.rn.f16x2.f32 r,f,f", 80, ALONE, narrow<to_half>},
    {"cvt.rn.(bf16.f32 h,f|bf16x2.f32 r,f,f)", 80, ALONE, narrow<to_bfloat>},
    {"ex2.approx.ftz.f32 f,f", 0, ALONE, power_of_two},
    {"brev.b32 r,r", 0, ALONE, reverse_bits},
    {"setp.(eq|ne).[bsu]32 p,[rn],[rn]", 0, ALONE, compare},
    {"ld.(relaxed|acquire).gpu.global.b(32 r|64 l),\\[l]", 0, ALONE, atomic},
    {ATOM "((add|min|max).[su]|(and|or|xor|exch).b)(32 r,\\[l],r|64 l,\\[l],l)", 0, ALONE, atomic},
    {ATOM "add.f(32 f,\\[l],f|64 d,\\[l],d)", 0, ALONE, atomic},
    {ATOM "cas.b(32 r,\\[l],r,r|64 l,\\[l],l,l)", 0, ALONE, atomic},
    {"shfl.sync.(idx|bfly).b32 [rf],[rf],[rn],[rn],[rn]", 0, WARP, shuffle},
    {"vote.sync.ballot.b32 r,p,[rn]", 0, WARP, ballot},
    {"activemask.b32 r", 0, WARP, active_mask},
    {},
};
} // namespace emulator
