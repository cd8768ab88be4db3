#!/bin/bash
# Runs pytest with the first Python that has it and NumPy: a distribution's packages serve only its
# own Python, which need not be first on the PATH.
for python in python3 /usr/bin/python3; do
    if "$python" -c 'import numpy, pytest' 2>/dev/null; then
        exec "$python" -B -m pytest -q -p no:cacheprovider "$@"
    fi
done
echo 'Skipped: there is no Python with NumPy and pytest'
exit 77
