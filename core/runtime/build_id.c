#include "runtime/build_id.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The linker defines this in each object that it makes. Unlike dl_iterate_phdr(), it needs no lock
 * that a fork could have left held. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static const void *search_notes(const char *notes, const ElfW(Phdr) * segment, size_t *size)
{
    size_t unit = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t contents = round_up(at + sizeof *note + note->n_namesz, unit);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            !memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU)) {
            *size = note->n_descsz;
            return notes + contents;
        }
        at = round_up(contents + note->n_descsz, unit);
    }
    return NULL;
}

const void *build_id(size_t *size)
{
    uintptr_t header = (uintptr_t)&__ehdr_start, base = header;
    const ElfW(Phdr) *segments = (const void *)(header + __ehdr_start.e_phoff);
    for (int i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_LOAD && !segments[i].p_offset)
            base = header - segments[i].p_vaddr;
    for (int i = 0; i < __ehdr_start.e_phnum; i++) {
        const char *start = (const char *)(base + segments[i].p_vaddr);
        const void *id =
            segments[i].p_type == PT_NOTE ? search_notes(start, &segments[i], size) : NULL;
        if (id)
            return id;
    }
    *size = sizeof WEFT_VERSION;
    return WEFT_VERSION;
}
