#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* Fixed, so that running out of memory can be reported too. */
enum {
    MESSAGE_BYTES = 4096
};

static _Thread_local char last_message[MESSAGE_BYTES];
static _Thread_local weft_status last_status;

weft_status error_set_v(weft_status status, const char *format, va_list args)
{
    char message[MESSAGE_BYTES];
    if (vsnprintf(message, sizeof message, format, args) >= (int)sizeof message)
        memcpy(message + sizeof message - sizeof "...", "...", sizeof "...");
    memcpy(last_message, message, strlen(message) + 1);
    last_status = status;
    return status;
}

weft_status error_set(weft_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    error_set_v(status, format, args);
    va_end(args);
    return status;
}

const char *error_message(void)
{
    return last_status == WEFT_OK ? "no error" : last_message;
}

weft_status error_status(void)
{
    return last_status;
}
