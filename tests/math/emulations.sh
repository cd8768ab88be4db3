#!/bin/bash
# Runs emulations.weft. The library's names are reserved, so it is given a copy under other names.
set -euo pipefail
here=$(dirname "$0")
library=$here/../../shaders/math
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
sed 's/weft_/library_/g' "$library/divide.weft" "$library/fma.weft" >"$copy/library.h"
"$1" test -I "$copy" -I "$library" "$here/emulations.weft"
