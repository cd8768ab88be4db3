#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_ERROR_ARGUMENT, /* the call's arguments are wrong */
    WEFT_ERROR_SOURCE,   /* a mistake in kernel source */
    WEFT_ERROR_KERNEL,   /* a running kernel did something wrong */
    WEFT_ERROR_MEMORY,   /* host or device memory ran out */
    WEFT_ERROR_SYSTEM,   /* a driver, compiler or file failed or is missing */
} weft_status;

#endif
