/* Buffers whose element type, rank and constness the compiler checks, for the launchers that
 * `weft header` writes. This header is C11 and C++17.
 *
 * For each element type (bool, i8 to i64, u8 to u64, f16, bf16, f32, f64, and a generated header's
 * structs) and each rank from 0 to 8, there are these:
 *
 *     typedef struct { weft_buffer *buffer; } weft_f32_2d;
 *     typedef struct { const weft_buffer *buffer; } weft_const_f32_2d;
 *
 *     weft_f32_2d weft_f32_2d_new(weft_device *, int64_t rows, int64_t columns, const float *data);
 *     weft_f32_2d weft_f32_2d_from(weft_buffer *);
 *     weft_const_f32_2d weft_const_f32_2d_from(const weft_buffer *);
 *
 * The first function is weft_buffer_new(); free its `.buffer`. The other two only check a buffer,
 * which stays the caller's. After a failure `.buffer` is NULL, which fails a launch with the same
 * message. A launcher takes a writable handle for a const one. */
#ifndef WEFT_TYPED_H
#define WEFT_TYPED_H

#include <assert.h>
#include <weft/weft.h>

/* ---- All the rest is for generated code, and keeps working for all that was ever generated. ----
 */

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_EMBEDDED_FORMAT_ 1

/* In these two, each list ends with NULL, and a long text is a list of its pieces. */
typedef struct weft_prebuilt_ {
    void (*function)(void);
    int kernel;
    const char *const *plan;
} weft_prebuilt_;

typedef struct weft_embedded_ {
    int format;
    uint64_t identity;
    const char *name;
    const char *const *source;
    const char *const *defines;
    const char *const *kernels;
    const weft_prebuilt_ *prebuilt; /* may be NULL */
} weft_embedded_;

/* The device compiles the module at first need, and keeps it. */
WEFT_API weft_kernel *weft_embedded_kernel_(weft_device *device, const weft_embedded_ *embedded,
                                            int index);
/* `known` starts as NULL, and keeps the answer. */
WEFT_API weft_type weft_embedded_type_(const weft_embedded_ *embedded, const char *name,
                                       size_t size, weft_type *known);
/* If not, it sets the error. */
WEFT_API bool weft_buffer_is_(const weft_buffer *buffer, weft_type type, int rank,
                              bool is_writable);

/* A number keeps its own type on its way to the launch, which refuses one that does not fit. */
#ifdef __cplusplus
}

extern "C++" {
template <bool takes_floats> struct weft_number_of_ {
    weft_arg arg;
    template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T> ||
                                               (takes_floats && std::is_floating_point_v<T>),
                                           int> = 0>
    weft_number_of_(T value) : arg(weft_tag_(value))
    {
    }
};
}

typedef weft_number_of_<true> weft_number_;
typedef weft_number_of_<false> weft_integer_;
#define WEFT_NULL_ nullptr
#define WEFT_IS_(x, type) (std::is_same_v<std::decay_t<decltype(x)>, type>)
#define WEFT_IN_(type, member) (static_cast<type *>(nullptr)->member)
#define WEFT_TO_CONST_(to) \
    operator to() const    \
    {                      \
        return {buffer};   \
    }
#else
typedef struct {
    weft_arg arg;
} weft_number_, weft_integer_;

#define WEFT_NULL_ NULL
#define WEFT_IN_(type, member) (((type *)0)->member)
#define WEFT_TO_CONST_(to)
#define WEFT_NUMBER_(x) ((weft_number_){WEFT_ARG(+(x))})
#define WEFT_INTEGER_(x) ((weft_integer_){WEFT_ARG((x) | 0)})
/* clang-format off */
#define WEFT_IS_(x, type) _Generic((x), type: 1, default: 0) /* NOLINT(bugprone-macro-parentheses) */
#define WEFT_CONST_(name, x) \
    ((weft_const_##name){_Generic((x), weft_##name: (x), weft_const_##name: (x)).buffer})
/* clang-format on */
#endif

#define WEFT_BARE_(...) __VA_ARGS__
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WEFT_HANDLE_(name, rank, host, type, parameters, extents)                               \
    typedef struct weft_const_##name {                                                          \
        const weft_buffer *buffer;                                                              \
    } weft_const_##name;                                                                        \
    typedef struct weft_##name {                                                                \
        weft_buffer *buffer;                                                                    \
        WEFT_TO_CONST_(weft_const_##name)                                                       \
    } weft_##name;                                                                              \
    static inline weft_##name weft_##name##_new(weft_device *weft_on,                           \
                                                WEFT_BARE_ parameters const host *data)         \
    {                                                                                           \
        weft_shape shape = {rank, {WEFT_BARE_ extents}};                                        \
        weft_##name handle = {weft_buffer_new(weft_on, type, shape, data)};                     \
        return handle;                                                                          \
    }                                                                                           \
    static inline weft_##name weft_##name##_from(weft_buffer *buffer)                           \
    {                                                                                           \
        weft_##name handle = {weft_buffer_is_(buffer, type, rank, true) ? buffer : WEFT_NULL_}; \
        return handle;                                                                          \
    }                                                                                           \
    static inline weft_const_##name weft_const_##name##_from(const weft_buffer *buffer)         \
    {                                                                                           \
        weft_const_##name handle = {weft_buffer_is_(buffer, type, rank, false) ? buffer         \
                                                                               : WEFT_NULL_};   \
        return handle;                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
#define WEFT_HANDLES_(name, host, type) \
    WEFT_HANDLE_(name##_0d, 0, host, type, (), (0)) \
    WEFT_HANDLE_(name##_1d, 1, host, type, (int64_t n0,), (n0)) \
    WEFT_HANDLE_(name##_2d, 2, host, type, (int64_t n0, int64_t n1,), (n0, n1)) \
    WEFT_HANDLE_(name##_3d, 3, host, type, (int64_t n0, int64_t n1, int64_t n2,), (n0, n1, n2)) \
    WEFT_HANDLE_(name##_4d, 4, host, type, (int64_t n0, int64_t n1, int64_t n2, int64_t n3,), (n0, n1, n2, n3)) \
    WEFT_HANDLE_(name##_5d, 5, host, type, (int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4,), (n0, n1, n2, n3, n4)) \
    WEFT_HANDLE_(name##_6d, 6, host, type, (int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4, int64_t n5,), (n0, n1, n2, n3, n4, n5)) \
    WEFT_HANDLE_(name##_7d, 7, host, type, (int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4, int64_t n5, int64_t n6,), (n0, n1, n2, n3, n4, n5, n6)) \
    WEFT_HANDLE_(name##_8d, 8, host, type, (int64_t n0, int64_t n1, int64_t n2, int64_t n3, int64_t n4, int64_t n5, int64_t n6, int64_t n7,), (n0, n1, n2, n3, n4, n5, n6, n7))

WEFT_HANDLES_(bool, bool, WEFT_BOOL)
WEFT_HANDLES_(i8, int8_t, WEFT_I8)
WEFT_HANDLES_(i16, int16_t, WEFT_I16)
WEFT_HANDLES_(i32, int32_t, WEFT_I32)
WEFT_HANDLES_(i64, int64_t, WEFT_I64)
WEFT_HANDLES_(u8, uint8_t, WEFT_U8)
WEFT_HANDLES_(u16, uint16_t, WEFT_U16)
WEFT_HANDLES_(u32, uint32_t, WEFT_U32)
WEFT_HANDLES_(u64, uint64_t, WEFT_U64)
WEFT_HANDLES_(f16, void, WEFT_F16)
WEFT_HANDLES_(bf16, void, WEFT_BF16)
WEFT_HANDLES_(f32, float, WEFT_F32)
WEFT_HANDLES_(f64, double, WEFT_F64)
/* clang-format on */

#endif
