/* The instructions of NVIDIA's tensor cores, as inline PTX. Each takes its node's operands in the
 * order given here. Outputs are variables, named after the node. */
#include "emit/printer.h"

/* "{%first, ...}" */
static const char *registers(struct printer *p, int first, int count)
{
    struct text list = {p->arena};
    for (int i = 0; i < count; i++)
        text_format(&list, "%s%%%d", i ? ", " : "{", first + i);
    text_add(&list, "}");
    return text_string(&list);
}

/* Sums, the left's words, the right's words. */
static const char *subgroup_product(struct printer *p, const struct instruction_form *form)
{
    const char *type = scalar_table[form->factors].name, *sums = registers(p, 0, form->outputs);
    int words = form->number / 8;
    return arena_format(p->arena, "mma.sync.aligned.m16n8k%d.row.col.f32.%s.%s.f32 %s, %s, %s, %s;",
                        form->number, type, type, sums, registers(p, form->outputs, 2 * words),
                        registers(p, form->outputs + 2 * words, words), sums);
}

/* Sums, the left's four words or its description, the right's description. */
static const char *wide_product(struct printer *p, const struct ir_node *node)
{
    const struct instruction_form *form = node->form;
    const char *type = scalar_table[form->factors].name;
    bool has_words = node->operand_count > form->outputs + 2;
    return arena_format(
        p->arena,
        "{ .reg .pred p; setp.eq.b32 p, 0, 0; wgmma.mma_async.sync.aligned.m64n%dk16.f32.%s.%s "
        "%s, %s, %%%d, p, 1, 1, %s%d; }",
        2 * form->outputs, type, type, registers(p, 0, form->outputs),
        has_words ? registers(p, form->outputs, 4) : arena_format(p->arena, "%%%d", form->outputs),
        node->operand_count - 1,
        has_words                   ? ""
        : form->is_transposed[ROWS] ? "1, "
                                    : "0, ",
        form->is_transposed[COLUMNS]);
}

static const char *ptx_text(struct printer *p, const struct ir_node *node)
{
    const struct instruction_form *form = node->form;
    switch (form->name) {
    case COPY_START: /* to, from, and how many of the 16 bytes are not zeros */
        return "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;";
    case WHOLE_COPY_START: /* to, from, and whether to copy */
        return "{ .reg .pred p; setp.ne.b32 p, %2, 0; "
               "@p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }";
    case COPY_COMMIT: /* ends a batch */
        return "cp.async.commit_group;";
    case COPY_WAIT:
        return arena_format(p->arena, "cp.async.wait_group %d;", form->number);
    case STAGES_PUBLISH: /* lets wide products see what this thread has written */
        return "fence.proxy.async.shared::cta;";
    case MATRICES_LOAD: /* the address of one line of one of the four */
        return arena_format(p->arena, "ldmatrix.sync.aligned.m8n8.x4%s.shared.b16 %s, [%%4];",
                            form->is_transposed[0] ? ".trans" : "", registers(p, 0, 4));
    case ACTIVE_LANES:
        return "activemask.b32 %0;";
    case SUBGROUP_PRODUCT:
        return subgroup_product(p, form);
    case WIDE_PRODUCT_BEGIN: /* the registers that the products will use */
        return "wgmma.fence.sync.aligned;";
    case WIDE_PRODUCT:
        return wide_product(p, node);
    case WIDE_PRODUCT_COMMIT:
        return "wgmma.commit_group.sync.aligned;";
    default: /* the sums that are read afterwards */
        return arena_format(p->arena, "wgmma.wait_group.sync.aligned %d;", form->number);
    }
}

const char *output_text(struct printer *p, const struct ir_node *instruction, int index)
{
    return arena_format(p->arena, "weft_out%d_%d", instruction->id, index);
}

static char constraint_for(enum scalar type)
{
    return type == SCALAR_F32 ? 'f' : scalar_bits(type) == 64 ? 'l' : 'r';
}

const char *instruction_text(struct printer *p, const struct ir_node *node)
{
    struct text out = {p->arena};
    int outputs = node->form->outputs, updated = node->type == SCALAR_F32 ? outputs : 0;
    for (int i = 0; i < outputs; i++)
        text_format(&out, "%s %s%s%s%s", i ? "," : type_spelling(p, node->type, 1),
                    output_text(p, node, i), updated ? " = " : "",
                    updated ? value_text(p, node->operands[i]) : "", i + 1 < outputs ? "" : "; ");
    text_format(&out, "asm volatile(\"%s\" :", ptx_text(p, node));
    for (int i = 0; i < outputs; i++)
        text_format(&out, "%s \"%c%c\"(%s)", i ? "," : "", updated ? '+' : '=',
                    constraint_for(node->type), output_text(p, node, i));
    text_add(&out, " :");
    for (int i = updated; i < node->operand_count; i++)
        text_format(&out, "%s \"%c\"(%s)", i > updated ? "," : "",
                    constraint_for(node->operands[i]->type), value_text(p, node->operands[i]));
    text_add(&out, node->form->name == SUBGROUP_PRODUCT ? ")" : " : \"memory\")");
    return text_string(&out);
}
