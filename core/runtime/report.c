#include "runtime/report.h"

#include "runtime/process.h"
#include "runtime/variant.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The position of the first variant whose tag is not below `tag`. */
static int tags_search(const struct tags *tags, uint32_t tag)
{
    int low = 0;
    for (int high = tags->count; low < high;) {
        int middle = (low + high) / 2;
        if (tags->items[middle]->tag < tag)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

weft_status tags_add(struct tags *tags, const struct variant *variant)
{
    int at = tags_search(tags, variant->tag);
    if (at < tags->count && tags->items[at] == variant)
        return WEFT_OK;
    if (tags->count == tags->capacity) {
        int capacity = 2 * tags->capacity + 16;
        size_t bytes = (size_t)capacity * sizeof *tags->items;
        const struct variant **larger = realloc(tags->items, bytes);
        if (!larger)
            return out_of_host_memory(bytes);
        *tags = (struct tags){larger, tags->count, capacity};
    }
    memmove(tags->items + at + 1, tags->items + at,
            (size_t)(tags->count++ - at) * sizeof *tags->items);
    tags->items[at] = variant;
    return WEFT_OK;
}

struct record {
    const struct variant *variant;
    const struct site *site;
    const uint64_t *values;
};

/* False if the words name no site, as after a stray store from an @inbounds kernel. */
static bool record_find(const struct tags *tags, const uint64_t *words, struct record *out)
{
    uint32_t tag = (uint32_t)(words[0] >> 32), number = (uint32_t)words[0];
    int at = tags_search(tags, tag);
    if (at == tags->count || tags->items[at]->tag != tag)
        return false;
    const struct variant *variant = tags->items[at];
    if (number >= (uint32_t)variant->plan->site_count)
        return false;
    *out = (struct record){variant, &variant->plan->sites[number], words + 1};
    return true;
}

weft_status report_damage(void)
{
    return error_set(WEFT_ERROR_KERNEL, "a kernel wrote outside its arrays, over the device's log; "
                                        "remove @inbounds to find where");
}

static void add_array(struct text *out, const struct site *site)
{
    if (site->rank > 1)
        text_format(out, "axis %d of ", site->axis);
    text_add(out, site->text);
}

static void add_cause(struct text *out, const struct site *site, const int64_t *values)
{
    if (site->kind == SITE_ASSERT) {
        bool has_text = site->text && *site->text;
        text_format(out, "assertion failed%s%s", has_text ? ": " : "", has_text ? site->text : "");
        return;
    }
    if (site->kind == SITE_DIVISION) {
        text_add(out, "integer division by zero");
        return;
    }
    if (site->kind == SITE_LOOP_LIMIT) {
        text_format(
            out,
            "this driver ends all loops after %" PRId64 " trips in total, which made the results "
            "wrong, as older versions of lavapipe do; use a newer driver, or WEFT_BACKEND=cpu",
            values[0]);
        return;
    }
    if (site->kind == SITE_EXTENT) {
        add_array(out, site);
        text_format(out, " is given extent %" PRId64 ", but declared with extent %" PRId64,
                    values[0], values[1]);
        return;
    }
    if (site->kind == SITE_SLICE)
        text_format(out, "slice %" PRId64 ":%" PRId64, values[0], values[1]);
    else
        text_format(out, "index %" PRId64, values[0]);
    text_add(out, " is out of range for ");
    add_array(out, site);
    text_format(out, ", which has extent %" PRId64, values[site->value_count - 1]);
}

void report_add_work_item(struct text *out, const int64_t *coordinates, int rank)
{
    text_add(out, rank > 1 ? "work-item (" : "work-item ");
    for (int axis = 0; axis < rank; axis++)
        text_format(out, "%s%" PRId64, axis ? ", " : "", coordinates[axis]);
    text_add(out, rank > 1 ? ")" : "");
}

static void fail_with_fault(struct arena *arena, void *context)
{
    const struct record *record = context;
    const int64_t *values = (const int64_t *)record->values;
    struct text message = {arena}, whole = {arena};
    add_cause(&message, record->site, values);
    text_add(&message, ", in ");
    int rank = record->site->item_rank;
    report_add_work_item(&message, values + record->site->value_count,
                         rank ? rank : record->variant->facts.range_rank);
    text_format(&message, " of %s", record->variant->kernel_name);
    diagnostic_add(&whole, record->site->at, "error", text_string(&message));
    arena_fail(arena, WEFT_ERROR_KERNEL, "%s", text_string(&whole));
}

weft_status report_fault(const struct tags *tags, const uint64_t record[LOG_FAULT_WORDS])
{
    struct record fault;
    if (!record_find(tags, record, &fault) || fault.site->kind == SITE_PRINT)
        return report_damage();
    /* A message of the usual length needs no memory, so that none is lost for want of it. */
    _Alignas(max_align_t) char room[4096] = {0};
    struct arena arena = {.next = room, .end = room + sizeof room};
    weft_status status = arena_try(&arena, fail_with_fault, &fault);
    arena_free(&arena);
    return status;
}

weft_status report_lost_prints(void)
{
    return error_set(WEFT_ERROR_KERNEL,
                     "some @print output was lost: the log holds %d words between two waits, one "
                     "for each print and one for each value; print less, or wait more often",
                     LOG_PRINT_WORDS);
}

/* Prints the conversion that starts at `format`, and returns what follows it. The length modifier
 * is chosen here, to fit the C type that is passed. */
static const char *print_conversion(const char *format, struct constant value)
{
    int head = 1 + (int)strspn(format + 1, "-+ #0'123456789.");
    const char *length = format + head;
    const char *letter = length + strspn(length, "hljztL");
    bool is_float = strchr("aAeEfFgG", *letter), is_integer = strchr("diouxX", *letter);
    bool is_wide = is_integer && scalar_bits(value.type) == 64;
    const char *modifier = is_wide                         ? "ll"
                           : !is_integer || *length != 'h' ? ""
                           : length[1] == 'h'              ? "hh"
                                                           : "h";
    char spec[96];
    snprintf(spec, sizeof spec, "%.*s%s%c", head < 64 ? head : 64, format, modifier,
             is_float || is_integer ? *letter : 'c');
    if (is_float)
        printf(spec, constant_to_double(value));
    else if (is_wide)
        printf(spec, (long long)value.bits);
    else
        printf(spec, (int)value.bits);
    return letter + 1;
}

static void print_record(const struct record *record)
{
    const struct site *site = record->site;
    const char *rest = site->text;
    for (int next = 0; *rest;) {
        size_t plain = strcspn(rest, "%");
        if (plain) {
            fwrite(rest, 1, plain, stdout);
            rest += plain;
        } else if (rest[1] == '%') {
            putchar('%');
            rest += 2;
        } else {
            struct constant value =
                constant_from_bits(site->value_types[next], record->values[next]);
            rest = print_conversion(rest, value);
            next++;
        }
    }
}

weft_status report_prints(const struct tags *tags, const uint64_t *words, int64_t count)
{
    bool is_intact = true;
    flockfile(stdout);
    for (int64_t at = 0; at < count && words[at];) {
        struct record record;
        is_intact = record_find(tags, words + at, &record) && record.site->kind == SITE_PRINT &&
                    record.site->value_count < count - at;
        if (!is_intact)
            break;
        print_record(&record);
        at += 1 + record.site->value_count;
    }
    fflush(stdout);
    funlockfile(stdout);
    return is_intact ? WEFT_OK : report_damage();
}
