#include "lang/flatten.h"

#include <string.h>

/* The empty line ends one that a last backslash would carry on. */
void flat_go_to(struct flat_source *flat, struct location at)
{
    if (!flat)
        return;
    text_format(&flat->text, "\n\n#line %u ", at.line);
    text_add_quoted(&flat->text, at.source->name, strlen(at.source->name));
    text_add(&flat->text, "\n");
}

void flat_open(struct flat_source *flat, struct arena *arena, const struct source_file *file,
               struct location start)
{
    if (!flat || file->is_embedded)
        return;
    flat->text.arena = arena;
    if (flat->files.count)
        flat_go_to(flat, start);
    VEC_EACH (known, &flat->files)
        if (!strcmp(*known, start.source->name))
            return;
    VEC_PUSH(arena, &flat->files, start.source->name);
}

void flat_copy(struct flat_source *flat, const struct source *source, uint32_t from, uint32_t to)
{
    if (flat)
        text_add_bytes(&flat->text, source->text + from, to - from);
}

/* In brackets, what is built in is found without a look at the disk. */
void flat_leave_include(struct flat_source *flat, const struct source_file *file,
                        struct location end)
{
    if (flat && file->is_embedded)
        text_format(&flat->text, "#include <%s>", file->path);
    flat_go_to(flat, end);
}
