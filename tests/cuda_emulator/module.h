/* What a compiled module and the emulator know of each other. It includes nothing, since every
 * kernel's compile reads it. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_MODULE_H
#define WEFT_TESTS_CUDA_EMULATOR_MODULE_H

namespace emulator
{
using Word = unsigned long long;

struct Index {
    unsigned x, y, z;
};

enum class Access {
    READ,
    WRITE,
    ATOMIC
};

struct Site {
    const char *file;
    int line;
    void *frame; /* from which the calls that led here can be traced */
};

struct Services {
    void (*access)(const void *address, Word bytes, Access access);
    void (*misaligned)(const void *address);
    /* The list has each output's address, and then each input's bits. */
    void (*run_asm)(Site site, int statement, __builtin_va_list operands);
    void (*synchronize_block)(Site site);
    void (*synchronize_warp)(Site site, unsigned mask);
    void (*fence)();
    void (*let_others_run)();
    Word (*shared_address)(const void *pointer);
};

struct SharedArray {
    Word bytes; /* 0 for the dynamic one */
    Word alignment;
    void *address;
    SharedArray *next;
};

struct AsmText {
    const char *text, *constraints;
};

struct Kernel {
    const char *name;
    void (*start)(void **parameters);
    const int *parameter_bytes; /* ends with 0 */
    int max_threads;
};

/* The one symbol that a module exports, as `emulated_module`. */
struct Module {
    int architecture;
    bool has_specific_features; /* the "a" of sm_90a */
    const AsmText *statements;  /* both lists end with zeros */
    const Kernel *kernels;
    const char *image_start, *image_end;
    SharedArray *shared_arrays;
    /* Set by the emulator. */
    const Services *services;
    Index thread, block, block_size, grid_size;
};

/* Stands before the shared object in what NVRTC gives, as the driver is told no size. */
struct ImageHeader {
    static constexpr Word MAGIC = 0x646574616c756d65;
    Word magic, bytes;
};
} // namespace emulator

#endif
