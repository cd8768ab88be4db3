/* Finds source files, on disk or in the embedded library, and decodes them. Editors save text in
 * many ways; all become UTF-8 with "\n" here, so that nothing later needs to know. A byte that
 * is not part of valid UTF-8 is taken as Latin-1. */
#include "lang/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BYTE_ORDER_MARK = 0xfeff,
    REPLACEMENT_CHARACTER = 0xfffd,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 10
};

struct source_file source_find_embedded(const char *path)
{
    for (const char *entry = source_library; *entry;) {
        const char *text = entry + strlen(entry) + 1;
        size_t length = strlen(text);
        if (!strcmp(entry, path))
            return (struct source_file){entry, text, length, .is_embedded = true};
        entry = text + length + 1;
    }
    return (struct source_file){0};
}

/* Gives the count of bytes read, or -1 with errno set. */
static ssize_t read_start(const char *path, char *bytes, size_t room)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    size_t length = 0;
    ssize_t got = 0;
    while (length < room &&
           (got = TEMP_FAILURE_RETRY(read(descriptor, bytes + length, room - length))) > 0)
        length += (size_t)got;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return got < 0 ? -1 : (ssize_t)length;
}

static _Noreturn void fail_to_read(struct arena *arena, const char *path, struct location at)
{
    char cause[128];
    fail_at(arena, at, "cannot read '%s': %s", path, strerror_r(errno, cause, sizeof cause));
}

struct source_file source_read(struct arena *arena, const char *path, struct location at)
{
    struct stat status;
    if (stat(path, &status)) {
        if (errno == ENOENT || errno == ENOTDIR)
            return (struct source_file){0};
        fail_to_read(arena, path, at);
    }
    if (!S_ISREG(status.st_mode))
        fail_at(arena, at, "'%s' is %s; source must be an ordinary file", path,
                S_ISDIR(status.st_mode) ? "a folder" : "a device, pipe or socket");
    size_t room = status.st_size > MAX_SOURCE_BYTES ? MAX_SOURCE_BYTES + 1 : (size_t)status.st_size;
    char *bytes = NEW_ARRAY(arena, char, room + 1);
    ssize_t length = read_start(path, bytes, room);
    if (length < 0)
        fail_to_read(arena, path, at);
    return (struct source_file){path, bytes, (size_t)length};
}

const char *source_identity(struct arena *arena, const struct source_file *file)
{
    struct stat status;
    if (file->is_embedded || stat(file->path, &status))
        return arena_format(arena, "%s %s", file->is_embedded ? "embedded" : "text", file->path);
    return arena_format(arena, "%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static size_t utf8_length(unsigned char first)
{
    return first < 0xc0 ? 1 : 2 + (size_t)(first >= 0xe0) + (size_t)(first >= 0xf0);
}

uint32_t utf8_decode(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t length = utf8_length(bytes[0]);
    uint32_t character = length == 1 ? bytes[0] : bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++)
        character = character << 6 | (bytes[i] & 0x3fU);
    return character;
}

size_t utf8_encode(uint32_t character, char *bytes)
{
    size_t length = 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = length - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(length == 1 ? character : 0xff00U >> length | character);
    return length;
}

static bool is_character(uint32_t code)
{
    return code < HIGH_SURROGATE || (code >= 0xe000 && code <= 0x10ffff);
}

struct decoder {
    const char *next, *end;
    bool is_utf16, is_big_endian;
};

static uint32_t take_utf8_or_latin1(struct decoder *in)
{
    size_t length = utf8_length((unsigned char)*in->next);
    if (length > 1 && length <= (size_t)(in->end - in->next)) {
        /* Only valid UTF-8 comes back the same from a round trip. */
        uint32_t character = utf8_decode(in->next);
        char again[4];
        if (is_character(character) && utf8_encode(character, again) == length &&
            !memcmp(again, in->next, length)) {
            in->next += length;
            return character;
        }
    }
    return (unsigned char)*in->next++;
}

static uint32_t peek_utf16_unit(const struct decoder *in)
{
    if (in->end - in->next < 2)
        return REPLACEMENT_CHARACTER;
    const unsigned char *bytes = (const unsigned char *)in->next;
    return (uint32_t)bytes[!in->is_big_endian] << 8 | bytes[in->is_big_endian];
}

static uint32_t take_utf16(struct decoder *in)
{
    uint32_t first = peek_utf16_unit(in);
    in->next += in->end - in->next < 2 ? 1 : 2;
    uint32_t high = first - HIGH_SURROGATE;
    uint32_t low = peek_utf16_unit(in) - LOW_SURROGATE;
    if (high >> SURROGATE_BITS || low >> SURROGATE_BITS)
        return is_character(first) ? first : REPLACEMENT_CHARACTER;
    in->next += 2;
    return 0x10000 + (high << SURROGATE_BITS | low);
}

/* Writes the decoded text to `out`, unless that is NULL, and gives its length. */
static size_t decode(const struct source_file *file, char *out)
{
    struct decoder in = {file->bytes, file->bytes + file->length};
    in.is_big_endian = file->length >= 2 && !memcmp(file->bytes, "\xfe\xff", 2);
    in.is_utf16 = in.is_big_endian || (file->length >= 2 && !memcmp(file->bytes, "\xff\xfe", 2));
    size_t length = 0;
    for (uint32_t character = 0; in.next < in.end;) {
        bool follows_return = character == '\r';
        character = in.is_utf16 ? take_utf16(&in) : take_utf8_or_latin1(&in);
        if ((character == '\n' && follows_return) || (character == BYTE_ORDER_MARK && !length))
            continue;
        char unused[4];
        length += utf8_encode(character == '\r' ? '\n' : character, out ? out + length : unused);
    }
    return length;
}

static _Noreturn void fail_at_nul(struct arena *arena, const struct source *source)
{
    struct location at = {source, .line = 1};
    for (; source->text[at.offset]; at.offset++)
        at.line += source->text[at.offset] == '\n';
    fail_at(arena, at, "a NUL byte cannot stand in source; save the file as UTF-8 text");
}

struct source *source_decode(struct arena *arena, const struct source_file *file)
{
    char *text = NEW_ARRAY(arena, char, decode(file, NULL) + 1);
    size_t length = decode(file, text);
    struct source *source = NEW(arena, struct source);
    source->name = arena_format(arena, "%s%s", file->is_embedded ? "<weft>/" : "", file->path);
    source->text = text;
    if (strlen(text) != length)
        fail_at_nul(arena, source);
    return source;
}
