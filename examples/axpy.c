/* The smallest whole program: y += a * x, on the best device or the one WEFT_BACKEND names. */
#include <stdio.h>
#include <weft/weft.h>

int main(void)
{
    float x[4] = {1, 2, 3, 4}, y[4] = {0};

    weft_device *dev = weft_open(NULL);
    weft_module *mod =
        weft_compile(dev, "axpy.weft",
                     "@kernel void axpy(float y[n], const float x[n], float a) @ndrange(n) {"
                     "    long i = @index(global);"
                     "    y[i] += a * x[i];"
                     "}",
                     NULL);
    weft_buffer *dx = weft_buffer_new(dev, WEFT_F32, WEFT_SHAPE(4), x);
    weft_buffer *dy = weft_buffer_new(dev, WEFT_F32, WEFT_SHAPE(4), NULL); /* zeros */

    if (weft_launch(weft_kernel_get(mod, "axpy"), dy, dx, 2.0f) || weft_read(dy, y, sizeof y)) {
        fprintf(stderr, "%s\n", weft_error());
        return 1;
    }
    printf("%s: %g %g %g %g\n", weft_device_name(dev), y[0], y[1], y[2], y[3]);

    weft_buffer_free(dx);
    weft_buffer_free(dy);
    weft_module_free(mod);
    weft_close(dev);
}
