/* The launches of a scheduled program, which its file describes in comments:
 *
 *     //! block TYPE COUNT LEAST GREATEST SPECIALS   memory, filled as data_fill_within() does
 *     //! view BLOCK OFFSET AXIS...                  the next argument, a view into a block
 *     //! integer VALUE                              the next argument, a number
 *     //! launch same-line|any-line                  whether only one line can fault
 *
 * An AXIS is PLACE:ROOM:START:EXTENT:STEP. From OFFSET, the block holds a row-major array, and the
 * view's axis is a slice of that array's axis number PLACE, which has ROOM elements. */
#ifndef TESTS_RANDOM_SCRIPT_H
#define TESTS_RANDOM_SCRIPT_H

#include "oracle.h"

#include <weft/weft.h>

struct scripted_launch {
    int block_count, argument_count;
    weft_buffer *blocks[WEFT_MAX_ARGS];
    weft_buffer *views[WEFT_MAX_ARGS]; /* NULL for a number */
    weft_arg args[WEFT_MAX_ARGS];
    bool faults_on_one_line;
};

/* Makes the arguments of the first launch in `text`. Gives the text after it, or NULL if there is
 * none. A buffer that could not be made is NULL, which the launch reports. */
const char *script_read(const char *text, weft_device *device, weft_module *module,
                        struct scripted_launch *out);
void script_free(struct scripted_launch *launch);
/* Cuts the axis of that number down. */
weft_buffer *script_slice(const weft_buffer *buffer, int number, struct axis axis);
/* Fills in an element's size and fields. */
void script_describe(weft_type type, struct argument *out);

#endif
