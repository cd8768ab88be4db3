/* Instructions on the blocks of a matrix unit that hides its layout. A block is no value of the IR,
 * but a variable of the whole kernel. The dialect's rows for them are:
 *
 *     declare_block                     its name, and "left", "right" or "sums"
 *     block_clear                       the sums
 *     block_product                     the left, the right, and the sums that it adds to
 *     block_load, block_load_columns,   the block, a local array, and in words, where the block
 *     block_store                       starts and how far apart its rows, or columns, are */
#include "emit/printer.h"

static const char *block_text(struct printer *p, enum block_role role, int number)
{
    static const char *const roles[] = {"left", "right", "sums"};
    const char *parts[] = {arena_format(p->arena, "weft_%s%d", roles[role], number), roles[role]};
    if (is_new(p, parts[0]))
        text_format(&p->variables, "    %s\n",
                    spell_plain(p, "declare_block", SCALAR_F32, COUNT_OF(parts), parts));
    return parts[0];
}

const char *block_instruction_text(struct printer *p, const struct ir_node *node)
{
    static const char *const rows[] = {[BLOCK_CLEAR] = "block_clear",
                                       [BLOCK_LOAD] = "block_load",
                                       [BLOCK_PRODUCT] = "block_product",
                                       [BLOCK_STORE] = "block_store"};
    const struct instruction_form *form = node->form;
    struct phrase phrase = {form->is_transposed[0] ? "block_load_columns" : rows[form->name],
                            SCALAR_F32, SCALAR_F32, 1};
    for (enum block_role role = BLOCK_LEFT; role < BLOCK_ROLES; role++)
        if (form->blocks[role])
            add_argument(&phrase, NULL, block_text(p, role, form->blocks[role]));
    if (form->array) {
        add_argument(&phrase, NULL, array_text(p, form->array));
        add_argument(&phrase, NULL, operand_text(p, node->operands[0]));
        add_argument(&phrase, NULL, arena_format(p->arena, "%d", form->number));
    }
    return spell(p, &phrase);
}
