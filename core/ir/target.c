#include "ir/target.h"

#include <string.h>

static bool fits(const struct spelling *row, enum scalar type, enum scalar from, unsigned flags)
{
    return scalar_in(type, row->types) && (!row->from || scalar_in(from, row->from)) &&
           (row->flags & SPELL_VECTOR) == (flags & SPELL_VECTOR) &&
           !(row->flags & SPELL_REGISTER & ~flags);
}

const struct spelling *find_spelling(const struct spelling *const *tables, const char *name,
                                     enum scalar type, enum scalar from, unsigned flags)
{
    for (; *tables; tables++)
        for (const struct spelling *row = *tables; row->name; row++)
            if (fits(row, type, from, flags) && !strcmp(row->name, name))
                return row->text ? row : NULL;
    return NULL;
}
