#include "size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Gives 0 unless there is a number that fits the peers' 32-bit indexes. */
static int64_t read_extent(const char **text)
{
    if (!isdigit((unsigned char)**text))
        return 0;
    char *end;
    int64_t number = strtoll(*text, &end, 10);
    int shift = *end == 'K' ? 10 : *end == 'M' ? 20 : 0;
    *text = end + (shift != 0);
    return number <= INT32_MAX >> shift ? number << shift : 0;
}

bool size_read(const char **list, int rank, struct size *out)
{
    *out = (struct size){0};
    const char *at = *list;
    int count = 0;
    for (;; at++) {
        if (count == rank || !(out->extents[count++] = read_extent(&at)))
            return false;
        if (*at != 'x')
            break;
    }
    size_t length = (size_t)(at - *list);
    if ((count != 1 && count != rank) || (*at && *at != ',') || length >= sizeof out->text)
        return false;
    for (; count < rank; count++)
        out->extents[count] = out->extents[0];
    memcpy(out->text, *list, length);
    *list = at + (*at == ',');
    return true;
}
