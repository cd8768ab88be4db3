/* CUDA's built-in names for g++, read before each kernel. Kernels are compiled with the thread and
 * alignment sanitizers, but not linked with them: the hooks here show the emulator each access. */
#include "module.h"

#define EMULATOR_UNWATCHED __attribute__((no_sanitize("thread", "alignment")))

extern "C" {
__attribute__((visibility("default"))) extern emulator::Module emulated_module;
/* The linker's names for the bounds of the shared object. */
__attribute__((visibility("hidden"))) extern const char __ehdr_start[], _end[];
}

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define threadIdx (emulated_module.thread)
#define blockIdx (emulated_module.block)
#define blockDim (emulated_module.block_size)
#define gridDim (emulated_module.grid_size)
#define __syncthreads() emulator::synchronize_block(__FILE__, __LINE__)
#define __syncwarp(...) emulator::synchronize_warp(__FILE__, __LINE__ __VA_OPT__(, ) __VA_ARGS__)

EMULATOR_UNWATCHED inline void __threadfence()
{
    emulated_module.services->fence();
}

EMULATOR_UNWATCHED inline unsigned long __cvta_generic_to_shared(const void *pointer)
{
    return emulated_module.services->shared_address(pointer);
}

/* What the rewritten source calls. */
namespace emulator
{
constexpr bool fits(char constraint, int bytes)
{
    return bytes == (constraint == 'h' ? 2 : constraint == 'r' || constraint == 'f' ? 4 : 8);
}

template <class T> constexpr bool is_float = false;
template <> constexpr bool is_float<float> = true;
template <> constexpr bool is_float<double> = true;

template <char CONSTRAINT, class T> EMULATOR_UNWATCHED Word output(T &variable)
{
    static_assert(fits(CONSTRAINT, sizeof(T)) &&
                      is_float<T> == (CONSTRAINT == 'f' || CONSTRAINT == 'd'),
                  "an asm operand's type does not match its constraint");
    return (Word)&variable;
}

template <char CONSTRAINT, class T> EMULATOR_UNWATCHED Word input(T value)
{
    Word bits = 0;
    __builtin_memcpy(&bits, (void *)output<CONSTRAINT>(value), sizeof value);
    return bits;
}

template <long long VALUE> constexpr Word constant = VALUE;

EMULATOR_UNWATCHED inline void run_asm(const char *file, int line, int statement, ...)
{
    __builtin_va_list operands;
    __builtin_va_start(operands, statement);
    emulated_module.services->run_asm({file, line, __builtin_frame_address(0)}, statement,
                                      operands);
    __builtin_va_end(operands);
}

EMULATOR_UNWATCHED inline void synchronize_block(const char *file, int line)
{
    emulated_module.services->synchronize_block({file, line, __builtin_frame_address(0)});
}

EMULATOR_UNWATCHED inline void synchronize_warp(const char *file, int line, unsigned mask = ~0U)
{
    emulated_module.services->synchronize_warp({file, line, __builtin_frame_address(0)}, mask);
}

/* Each declaration lists itself as the module loads, so that all are known before a launch. */
struct ListedArray : SharedArray {
    EMULATOR_UNWATCHED ListedArray(Word bytes, Word alignment)
        : SharedArray{bytes, alignment, nullptr, emulated_module.shared_arrays}
    {
        emulated_module.shared_arrays = this;
    }
};

template <class Holder, bool IS_DYNAMIC>
ListedArray shared_array{IS_DYNAMIC ? 0 : sizeof(Holder), alignof(Holder)};

template <class... Parameters> struct Signature {
    static constexpr int bytes[] = {sizeof(Parameters)..., 0};

    template <auto KERNEL, int... PLACES> EMULATOR_UNWATCHED static void start(void **parameters)
    {
        KERNEL(*(Parameters *)parameters[PLACES]...);
    }
};

template <auto KERNEL, class... Parameters>
constexpr Kernel describe(const char *name, void (*)(Parameters...), int max_threads = 1024,
                          int resident_blocks = 0)
{
    using Own = Signature<Parameters...>;
    return {name, Own::template start<KERNEL, __integer_pack(int(sizeof...(Parameters)))...>,
            Own::bytes, max_threads};
}

/* Unlike the C library's, these put -0 below 0. */
template <class T> T least(T a, T b)
{
    return a < b || b != b || (a == b && __builtin_signbit(a)) ? a : b;
}

template <class T> T greatest(T a, T b)
{
    return a > b || b != b || (a == b && !__builtin_signbit(a)) ? a : b;
}
} // namespace emulator

#define EMULATOR_HOOK(name, parameters, ...)           \
    extern "C" EMULATOR_UNWATCHED void name parameters \
    {                                                  \
        __VA_ARGS__;                                   \
    }                                                  \
    __asm__(".hidden " #name);
#define EMULATOR_ACCESS(address, bytes, kind) \
    emulated_module.services->access(address, bytes, emulator::Access::kind)
/* A volatile read may be waiting for another thread. */
#define EMULATOR_HOOKS(bytes)                                                                \
    EMULATOR_HOOK(__tsan_read##bytes, (void *p), EMULATOR_ACCESS(p, bytes, READ))            \
    EMULATOR_HOOK(__tsan_write##bytes, (void *p), EMULATOR_ACCESS(p, bytes, WRITE))          \
    EMULATOR_HOOK(__tsan_volatile_write##bytes, (void *p), EMULATOR_ACCESS(p, bytes, WRITE)) \
    EMULATOR_HOOK(__tsan_volatile_read##bytes, (void *p),                                    \
                  emulated_module.services->let_others_run(), EMULATOR_ACCESS(p, bytes, ATOMIC))

/* Threads take turns, so a plain update is atomic. */
#define EMULATOR_ATOMIC(name, result, ...)                                              \
    template <class T, class U> EMULATOR_UNWATCHED T name(T *p, U given, ##__VA_ARGS__) \
    {                                                                                   \
        EMULATOR_ACCESS(p, sizeof(T), ATOMIC);                                          \
        T old = *p, value = given;                                                      \
        *p = result;                                                                    \
        emulated_module.services->let_others_run();                                     \
        return old;                                                                     \
    }

#define EMULATOR_MATH_1(name)       \
    extern "C" double name(double); \
    extern "C" float name##f(float);
#define EMULATOR_MATH_2(name)               \
    extern "C" double name(double, double); \
    extern "C" float name##f(float, float);

/* clang-format off */
EMULATOR_HOOKS(1) EMULATOR_HOOKS(2) EMULATOR_HOOKS(4) EMULATOR_HOOKS(8) EMULATOR_HOOKS(16)
EMULATOR_HOOK(__tsan_read_range, (void *p, long bytes), EMULATOR_ACCESS(p, bytes, READ))
EMULATOR_HOOK(__tsan_write_range, (void *p, long bytes), EMULATOR_ACCESS(p, bytes, WRITE))
EMULATOR_HOOK(__tsan_init, (), )
EMULATOR_HOOK(__ubsan_handle_type_mismatch_v1, (void *, void *p), emulated_module.services->misaligned(p))

EMULATOR_ATOMIC(atomicAdd, old + value) EMULATOR_ATOMIC(atomicExch, value)
EMULATOR_ATOMIC(atomicMin, value < old ? value : old) EMULATOR_ATOMIC(atomicMax, value > old ? value : old)
EMULATOR_ATOMIC(atomicAnd, old & value) EMULATOR_ATOMIC(atomicOr, old | value)
EMULATOR_ATOMIC(atomicXor, old ^ value) EMULATOR_ATOMIC(atomicCAS, old == value ? next : old, U next)

EMULATOR_MATH_1(fabs) EMULATOR_MATH_1(sqrt) EMULATOR_MATH_1(cbrt) EMULATOR_MATH_2(hypot) EMULATOR_MATH_2(pow)
EMULATOR_MATH_1(floor) EMULATOR_MATH_1(ceil) EMULATOR_MATH_1(trunc) EMULATOR_MATH_1(rint) EMULATOR_MATH_1(round)
EMULATOR_MATH_2(copysign) EMULATOR_MATH_2(fmod) EMULATOR_MATH_2(remainder)
EMULATOR_MATH_1(exp) EMULATOR_MATH_1(exp2) EMULATOR_MATH_1(exp10) EMULATOR_MATH_1(expm1)
EMULATOR_MATH_1(log) EMULATOR_MATH_1(log2) EMULATOR_MATH_1(log10) EMULATOR_MATH_1(log1p)
EMULATOR_MATH_1(sin) EMULATOR_MATH_1(cos) EMULATOR_MATH_1(tan)
EMULATOR_MATH_1(asin) EMULATOR_MATH_1(acos) EMULATOR_MATH_1(atan) EMULATOR_MATH_2(atan2)
EMULATOR_MATH_1(sinh) EMULATOR_MATH_1(cosh) EMULATOR_MATH_1(tanh)
EMULATOR_MATH_1(asinh) EMULATOR_MATH_1(acosh) EMULATOR_MATH_1(atanh)
EMULATOR_MATH_1(erf) EMULATOR_MATH_1(erfc) EMULATOR_MATH_1(tgamma) EMULATOR_MATH_1(lgamma)
extern "C" double fma(double, double, double), ldexp(double, int);
extern "C" float fmaf(float, float, float), ldexpf(float, int);
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return (float)rsqrt(x); }
#define fmin(a, b) emulator::least<double>(a, b)
#define fminf(a, b) emulator::least<float>(a, b)
#define fmax(a, b) emulator::greatest<double>(a, b)
#define fmaxf(a, b) emulator::greatest<float>(a, b)

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }
inline int __float2int_rz(float x) { return x != x ? 0 : (int)fmin(fmax(x, -0x1p31), 0x1p31 - 1); }
inline unsigned __float2uint_rz(float x) { return (unsigned)fmin(fmax(x, 0), 0x1p32 - 1); }
/* clang-format on */
