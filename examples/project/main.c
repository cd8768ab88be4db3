/* Launches through a generated header, so that the C compiler checks the arguments. */
#include "matmul.weft.h"

#include <stdio.h>

int main(void)
{
    float product[4];
    weft_device *device = weft_open(NULL);
    weft_f32_2d a = weft_f32_2d_new(device, 2, 3, (float[]){1, 2, 3, 4, 5, 6});
    weft_f32_2d b = weft_f32_2d_new(device, 3, 2, (float[]){7, 8, 9, 10, 11, 12});
    weft_f32_2d c = weft_f32_2d_new(device, 2, 2, NULL);

    bool has_failed = matmul(device, c, a, b) || weft_read(c.buffer, product, sizeof product);
    if (has_failed)
        fprintf(stderr, "%s\n", weft_error());
    else
        printf("%s: %g %g %g %g\n", weft_device_name(device), product[0], product[1], product[2],
               product[3]);

    weft_buffer_free(a.buffer);
    weft_buffer_free(b.buffer);
    weft_buffer_free(c.buffer);
    weft_close(device);
    return has_failed;
}
