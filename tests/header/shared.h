/* A struct that kernels and the host both get from here. */
#pragma once

typedef struct {
    int low, high;
} Limits;
