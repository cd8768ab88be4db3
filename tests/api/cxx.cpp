// The header as C++17 sees it.
#include "support.h"

#include <memory>
#include <vector>

TestSuite(cxx, .init = open_device, .fini = close_device);

Test(cxx, launches_fills_and_reads)
{
    std::vector<float> x{1, 2, 3};
    const weft_buffer *dx = buffer_of(WEFT_F32, WEFT_SHAPE(x.size()), x.data());
    std::unique_ptr<weft_buffer, decltype(&weft_buffer_free)> dy(
        weft_buffer_new(device, WEFT_F32, WEFT_SHAPE(3), nullptr), weft_buffer_free);
    weft_kernel *axpy = kernel_of(axpy_source);
    OK(weft_fill(dy.get(), 10));
    OK(weft_launch(axpy, dy.get(), dx, 2.0F));
    OK(weft_launch_over(axpy, WEFT_SHAPE(1), dy.get(), dx, 100));
    HOLDS(dy.get(), float, 112, 14, 16);
    REFUSED(weft_launch(axpy, dx, dx, 1), "const weft_buffer *");
    REFUSED(weft_launch(axpy), "but 0 were given");
}

Test(cxx, tags_each_argument_with_its_type)
{
    enum class Mode : short {
        fast = -3
    };
    struct Pair {
        int a, b;
    } pair{4, 5};
    struct Handle {
        weft_buffer *buffer;
        operator weft_buffer *() const
        {
            return buffer;
        }
    } y{buffer_of(WEFT_I64, WEFT_SHAPE(), nullptr)};
    weft_kernel *kernel = kernel_of("struct Pair { int a, b; };"
                                    "@kernel void k<T>(long y[], T x, Pair p) @ndrange(1)"
                                    "{ y[] = 1000 * (long)sizeof(T) + 100 * p.b + (long)x; }");
    OK(weft_launch(kernel, y, Mode::fast, WEFT_STRUCT(pair)));
    HOLDS(y, long, 2497);
    OK(weft_launch(kernel, y, true, WEFT_STRUCT(pair)));
    HOLDS(y, long, 1501);
    OK(weft_launch(kernel, y, 7.5, WEFT_STRUCT(pair)));
    HOLDS(y, long, 8507);
    cr_assert(WEFT_ARG(0).type == WEFT_I32 && WEFT_ARG(0U).type == WEFT_U32);
    cr_assert(WEFT_ARG(0.F).type == WEFT_F32 && WEFT_ARG(size_t{0}).type == WEFT_U64);
}
