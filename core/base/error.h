/* The calling thread's last failure, as weft_error() reports it. */
#ifndef WEFT_BASE_ERROR_H
#define WEFT_BASE_ERROR_H

#include <stdarg.h>
#include <weft/weft.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Records a failure and returns `status`. An argument may be error_message() itself. */
weft_status error_set(weft_status status, const char *format, ...) PRINTF_LIKE(2, 3);
weft_status error_set_v(weft_status status, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Never NULL. */
const char *error_message(void);
weft_status error_status(void);

#endif
