/* Picks the vector instructions for generated code. On x86-64, CPUID and the state that the system
 * saves decide; every other processor takes the portable form. */
#include "backends/cpu/processor.h"

#include "base/arena.h"
#include "runtime/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>
#define BASELINE_FLAG "-march=x86-64"
#else
#include <sys/utsname.h>
#define BASELINE_FLAG NULL
#endif

static const struct {
    const char *name;
    const char *flags[10];
} isas[] = {
    [CPU_PORTABLE] = {"portable", {BASELINE_FLAG}},
    [CPU_AVX2] = {"avx2",
                  {BASELINE_FLAG, "-mtune=native", "-mavx2", "-mfma", "-mf16c", "-mbmi", "-mbmi2",
                   "-mlzcnt", "-mpopcnt"}},
    [CPU_AVX512] = {"avx512", {"-march=native", "-mprefer-vector-width=512"}},
};

#ifdef __x86_64__

struct leaf {
    unsigned a, b, c, d;
};

/* Zeros if the processor has no such leaf. */
static struct leaf read_leaf(unsigned number, unsigned part)
{
    struct leaf leaf = {0};
    __get_cpuid_count(number, part, &leaf.a, &leaf.b, &leaf.c, &leaf.d);
    return leaf;
}

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* The registers that the system keeps across a switch of threads. */
static unsigned saved_registers(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

static enum cpu_isa best_isa(struct leaf basic, struct leaf structured, struct leaf extended)
{
    enum {
        SAVES_YMM = 0x06,
        SAVES_ZMM = 0xe6
    };
    if (!has_all(basic.c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_POPCNT) ||
        !has_all(structured.b, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(extended.c, bit_LZCNT) ||
        !has_all(saved_registers(), SAVES_YMM))
        return CPU_PORTABLE;
    unsigned avx512 = bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ | bit_AVX512CD;
    return has_all(structured.b, avx512) && has_all(saved_registers(), SAVES_ZMM) ? CPU_AVX512
                                                                                  : CPU_AVX2;
}

static void read_brand(char *name, size_t size)
{
    struct leaf brand[4] = {read_leaf(0x80000002, 0), read_leaf(0x80000003, 0),
                            read_leaf(0x80000004, 0)};
    const char *start = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        length--;
    (void)snprintf(name, size, "%.*s", length ? length : (int)size, length ? start : "x86-64");
}

static void read_hardware(struct processor *out)
{
    struct leaf basic = read_leaf(1, 0);
    struct leaf structured = read_leaf(7, 0);
    struct leaf extended = read_leaf(0x80000001, 0);
    out->isa = best_isa(basic, structured, extended);
    read_brand(out->name, sizeof out->name);
    (void)snprintf(out->identity, sizeof out->identity, "x86-64 %x %x %x %x %x %x %x", basic.a,
                   basic.c, structured.b, structured.c, structured.d, read_leaf(7, 1).a,
                   extended.c);
}

#else

static void read_hardware(struct processor *out)
{
    struct utsname system = {0};
    uname(&system);
    out->isa = CPU_PORTABLE;
    (void)snprintf(out->name, sizeof out->name, "%s", system.machine);
    (void)snprintf(out->identity, sizeof out->identity, "%s", system.machine);
}

#endif

static weft_status lower_isa(struct processor *processor, const char *setting)
{
    for (int isa = 0; isa < COUNT_OF(isas); isa++) {
        if (strcasecmp(setting, isas[isa].name) != 0)
            continue;
        if (isa > (int)processor->isa)
            return error_set(WEFT_ERROR_SYSTEM,
                             "WEFT_CPU_ISA is %s, but this processor (%s) lacks it; unset it, or "
                             "set it to %s",
                             setting, processor->name, isas[processor->isa].name);
        processor->isa = (enum cpu_isa)isa;
        return WEFT_OK;
    }
    return error_set(WEFT_ERROR_ARGUMENT,
                     "WEFT_CPU_ISA is \"%s\"; unset it, or set it to avx512, avx2 or portable",
                     setting);
}

weft_status processor_detect(struct processor *out)
{
    read_hardware(out);
    const char *setting = getenv("WEFT_CPU_ISA");
    weft_status status = setting && *setting ? lower_isa(out, setting) : WEFT_OK;
    out->flags = isas[out->isa].flags;
    out->isa_name = isas[out->isa].name;
    return status;
}

/* Linux lists the first level's two caches and then one for each other level. sysconf() would add
 * up the slices of a last level that no core can use together. */
int64_t processor_cache_bytes(int level)
{
    char path[64], kibibytes[32];
    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", level);
    file_read_start(path, kibibytes, sizeof kibibytes);
    return strtoll(kibibytes, NULL, 10) << 10;
}
