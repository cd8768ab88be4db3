#include "print.h"

#include <stdio.h>
#include <string.h>

#include "number.h"

enum {
    FULL_LIMIT = 1000, /* a larger array shows only the edges of each axis */
    EDGE_ITEMS = 3,
    LINE_WIDTH = 75,
};

struct printer {
    struct scope *scope;
    bool is_shortened;
    int line_width, item_width, column;
};

/* The index after `index` that is shown. */
static int64_t next_shown(bool is_shortened, int64_t index, int64_t extent)
{
    bool skips = is_shortened && extent > 2 * EDGE_ITEMS && index + 1 == EDGE_ITEMS;
    return skips ? extent - EDGE_ITEMS : index + 1;
}

const char *item_text(struct scope *scope, struct array item)
{
    const struct scalar *scalar = scalar_of(item.type);
    struct words parts = {0};
    if (item.shape.rank > 0) {
        for (int64_t i = 0; i < item.shape.extents[0]; i++)
            words_add(scope, &parts, item_text(scope, array_row(item, i)));
        return format(scope, "[%s]", words_join(scope, &parts, ", "));
    }
    if (scalar) {
        char *text = allocate(scope, NUMBER_TEXT_SIZE, 1);
        number_format(scalar, item.data, text);
        return text;
    }
    const weft_member *member;
    for (int i = 0; (member = weft_type_member(item.type, i)); i++)
        words_add(scope, &parts, item_text(scope, array_member(item, member)));
    return format(scope, "{%s}", words_join(scope, &parts, ", "));
}

static void measure(struct printer *printer, struct array array)
{
    if (array.shape.rank == 0) {
        int width = (int)strlen(item_text(printer->scope, array));
        printer->item_width = width > printer->item_width ? width : printer->item_width;
        return;
    }
    int64_t extent = array.shape.extents[0];
    for (int64_t i = 0; i < extent; i = next_shown(printer->is_shortened, i, extent))
        measure(printer, array_row(array, i));
}

/* Rows go on lines of their own, with a blank line for each further axis. */
static void separate(struct printer *printer, int rank, int indent, int next_width)
{
    printer->column += printf(",");
    if (rank == 1 && printer->column + 1 + next_width <= printer->line_width) {
        printer->column += printf(" ");
        return;
    }
    for (int line = 2; line < rank; line++)
        printf("\n");
    printf("\n%*s", indent, "");
    printer->column = indent;
}

static void print_part(struct printer *printer, struct array array)
{
    if (array.shape.rank == 0) {
        printer->column += printf("%*s", printer->item_width, item_text(printer->scope, array));
        return;
    }
    int indent = printer->column += printf("[");
    for (int64_t i = 0, next, extent = array.shape.extents[0]; i < extent; i = next) {
        print_part(printer, array_row(array, i));
        next = next_shown(printer->is_shortened, i, extent);
        if (next > i + 1) {
            separate(printer, array.shape.rank, indent, strlen("..."));
            printer->column += printf("...");
        }
        if (next < extent)
            separate(printer, array.shape.rank, indent, printer->item_width);
    }
    printer->column += printf("]");
}

void array_print(struct scope *scope, const char *name, struct array array)
{
    int64_t count = shape_count(array.shape);
    /* Each line keeps room for the closing brackets. */
    struct printer printer = {scope, count > FULL_LIMIT, LINE_WIDTH - array.shape.rank};
    printer.column = printf("%s = ", name);
    if (count == 0) {
        printf("[]\n");
        return;
    }
    measure(&printer, array);
    print_part(&printer, array);
    printf("\n");
}
