/* The modules of generated headers, which a device keeps until it closes. */
#ifndef WEFT_RUNTIME_EMBEDDED_H
#define WEFT_RUNTIME_EMBEDDED_H

#include "base/text.h"

#include <weft/typed.h>

struct kept_module;

void kept_modules_free(struct kept_module *list);
/* Joins the pieces of a long text. */
const char *embedded_text(struct arena *arena, const char *const *pieces);

#endif
