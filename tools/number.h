/* Numbers, between text and the bytes of each scalar type. Bytes need no alignment. */
#ifndef WEFT_TOOLS_NUMBER_H
#define WEFT_TOOLS_NUMBER_H

#include <weft/weft.h>

enum scalar_kind {
    SCALAR_BOOL,
    SCALAR_SIGNED,
    SCALAR_UNSIGNED,
    SCALAR_FLOAT
};

struct scalar {
    weft_type type;
    enum scalar_kind kind;
    size_t size;
    const char *numpy_code; /* without its byte order */
    int fraction_bits;      /* of a float */
};

/* NULL for a struct. */
const struct scalar *scalar_of(weft_type type);
/* By its short name, such as "f32"; else NULL. */
const struct scalar *scalar_named(const char *name);
/* NULL if Weft has no such type. */
const struct scalar *scalar_from_numpy(const char *code);

/* Held in each form, so that it is rounded only once, whichever type it meets. */
struct number {
    bool is_integer, is_negative;
    uint64_t magnitude; /* of an integer */
    double real;
    float single;
};

enum {
    NUMBER_TEXT_SIZE = 32
};

/* False unless all of `text` is one number. */
bool number_parse(const char *text, struct number *number);
struct number number_from_unsigned(uint64_t value);
struct number number_from_double(double value);
/* False if the number is out of the type's range, or is a float where an integer is needed. */
bool number_store(const struct number *number, const struct scalar *scalar, void *to);
struct number number_load(const struct scalar *scalar, const void *from);
/* The shortest text that reads back as the same value. */
void number_format(const struct scalar *scalar, const void *from, char text[NUMBER_TEXT_SIZE]);

#endif
