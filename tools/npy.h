/* NumPy's .npy files, versions 1 to 3. A file is a Python dict, which gives the dtype, the shape
 * and the order of the axes, followed by the elements. */
#ifndef WEFT_TOOLS_NPY_H
#define WEFT_TOOLS_NPY_H

#include "array.h"

#define NPY_MAGIC "\x93NUMPY"

/* One field of a structured dtype, or the whole dtype. */
struct npy_field {
    const char *name;
    const char *code; /* such as "<f4"; NULL if it has fields */
    weft_type type;   /* NULL if it has fields */
    struct npy_field *fields, *next;
    weft_shape shape;
    size_t offset, element_size;
};

struct npy {
    const char *path;
    struct npy_field dtype;
    weft_shape shape;
    bool is_fortran;
    char *data;
};

/* Reads and checks the file. */
const struct npy *npy_open(struct scope *scope, const char *path);
/* Its elements as `type`, which its dtype must match, in row-major order. */
struct array npy_array(struct scope *scope, const struct npy *npy, weft_type type);
void npy_save(struct scope *scope, const char *path, struct array array);

#endif
