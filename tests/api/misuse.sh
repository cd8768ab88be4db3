#!/bin/sh
# Usage: misuse.sh INCLUDE_FOLDER COMPILER [FLAGS...]
# Checks that right uses of the header compile without a warning, and that wrong ones do not compile.
set -u
include=$1
shift
command -v "$1" >/dev/null || exit 77
failures=0

# Takes a statement, then the command.
compiles() {
    statement=$1
    shift
    "$@" -I "$include" -c -o /dev/null - <<SOURCE
#include <weft/weft.h>
struct point { int x, y; };
weft_status use(weft_kernel *k, weft_buffer *b, weft_device *d, float *host, struct point p) {
    (void)k, (void)b, (void)d, (void)host, (void)p;
    $statement;
    return WEFT_OK;
}
SOURCE
}

fail() {
    echo "$1: $2" >&2
    failures=$((failures + 1))
}

ten='1, 2, 3, 4, 5, 6, 7, 8, 9, 10'
for right in 'return weft_launch(k)' \
    'return weft_launch(k, b, *host, WEFT_STRUCT(p), p.x, sizeof p)' \
    "return weft_launch(k, $ten, $ten, $ten, 31, 32)" \
    'return weft_launch_over(k, WEFT_SHAPE(1 << 4, 2))' \
    'return weft_fill(weft_buffer_new(d, WEFT_F32, WEFT_SHAPE(), host), 1.5)'; do
    compiles "$right" "$@" -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror ||
        fail "does not compile cleanly" "$right"
done

for wrong in 'weft_launch(k, host)' 'weft_launch(k, &p)' 'weft_launch(k, p)' 'weft_launch(k, d)' \
    'weft_launch(k, &b)' 'weft_launch(k, "text")' 'weft_launch(k, (void *)b)' \
    'weft_launch(k, WEFT_STRUCT(1))' 'weft_launch_over(k, 4, b)' 'weft_fill(b, host)' \
    "weft_launch(k, $ten, $ten, $ten, 31, 32, 33)"; do
    compiles "return $wrong" "$@" -w 2>/dev/null && fail "compiles" "$wrong"
done

for ignored in 'weft_launch(k, b)' 'weft_launch_over(k, WEFT_SHAPE(1))' 'weft_wait(d)' \
    'weft_fill(b, 0)' 'weft_copy(b, b)' 'weft_read(b, host, 4)' 'weft_write(b, host, 4)'; do
    compiles "$ignored" "$@" 2>&1 | grep -q unused-result || fail "draws no warning" "$ignored"
done

[ "$failures" -eq 0 ]
