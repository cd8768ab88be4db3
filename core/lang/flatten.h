/* Follows the preprocessor, and writes a module as one text: each #include that it obeys gives way
 * to the file, between #line directives. Every call does nothing if `flat` is NULL. */
#ifndef WEFT_LANG_FLATTEN_H
#define WEFT_LANG_FLATTEN_H

#include "lang/source.h"
#include "lang/token.h"

void flat_open(struct flat_source *flat, struct arena *arena, const struct source_file *file,
               struct location start);
void flat_copy(struct flat_source *flat, const struct source *source, uint32_t from, uint32_t to);
/* In place of an #include of `file`, whose line ends at `end`. */
void flat_leave_include(struct flat_source *flat, const struct source_file *file,
                        struct location end);
/* What is copied next stands at `at`. */
void flat_go_to(struct flat_source *flat, struct location at);

#endif
