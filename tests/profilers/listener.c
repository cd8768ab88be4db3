/* Stands in for a profiler: NVTX loads it, and it prints the ranges. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int print_push(const char *name)
{
    return fprintf(stderr, "push %s\n", name);
}

static int print_pop(void)
{
    return fprintf(stderr, "pop\n");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)print_push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)print_pop;
    return 1;
}
