/* Stands in for libcuda, with one device. Every call does its work before it returns, so a kernel's
 * failure is its launch's, and does not outlast it. cuGetErrorString() gives the details. */
#include "memory.h"
#include "scratch.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <memory>
#include <mutex>

using namespace emulator;
using std::string;
using std::to_string;

struct CUfunc_st {
    CUmod_st *owner;
    const Kernel *kernel;
    Word max_dynamic_bytes;
};

struct CUmod_st {
    std::unique_ptr<void, int (*)(void *)> library{nullptr, dlclose};
    Module *module;
    Word static_bytes;
    std::vector<Statement> statements;
    std::vector<CUfunc_st> functions;
};

struct CUevent_st {
    std::chrono::steady_clock::time_point time;
};

/* Nodes run in the order that they were added, which suits any dependencies. */
struct CUgraph_st {
    std::vector<std::function<void()>> nodes;
};

struct CUgraphExec_st : CUgraph_st {
};

struct CUctx_st {
};

struct CUstream_st {
};

namespace
{
constexpr Word MEMORY_BYTES = Word{4} << 30;
constexpr Word POOL_BLOCK_BYTES = 32 << 20;
constexpr int DEFAULT_SHARED_BYTES = 48 << 10;

struct Card {
    int capability, max_shared_bytes, multiprocessors;
};

/* The T4, A100, A10, L4 and H100. */
const Card cards[] = {{75, 64 << 10, 40},
                      {80, 163 << 10, 108},
                      {86, 99 << 10, 72},
                      {89, 99 << 10, 58},
                      {90, 227 << 10, 132}};

struct Refusal : std::runtime_error {
    CUresult result;
    Refusal(CUresult code, const string &reason) : std::runtime_error(reason), result(code)
    {
    }
};

std::mutex device_lock;
CUctx_st primary_context;
thread_local CUcontext contexts[8];
thread_local int context_depth;
thread_local char last_error[1024];

CUresult attempt(const std::function<void()> &work)
{
    const std::lock_guard<std::mutex> guard(device_lock);
    try {
        work();
        return CUDA_SUCCESS;
    } catch (const std::exception &error) {
        std::snprintf(last_error, sizeof last_error, "%s", error.what());
        const auto *refusal = dynamic_cast<const Refusal *>(&error);
        return refusal ? refusal->result : CUDA_ERROR_UNKNOWN;
    }
}

void require(bool condition, const string &reason, CUresult result = CUDA_ERROR_INVALID_VALUE)
{
    if (!condition)
        throw Refusal(result, reason);
}

Card card()
{
    const char *chosen = std::getenv("WEFT_EMULATED_CAPABILITY");
    for (const Card &known : cards)
        if (to_string(known.capability) == (chosen ? chosen : "90"))
            return known;
    throw Refusal(CUDA_ERROR_INVALID_DEVICE,
                  "WEFT_EMULATED_CAPABILITY must be 75, 80, 86, 89 or 90");
}

int device_attribute(CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return card().capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return card().capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return card().multiprocessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        return MAX_THREADS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        return card().max_shared_bytes;
    default:
        throw Refusal(CUDA_ERROR_NOT_SUPPORTED, "the emulator lacks that attribute");
    }
}

/* Weft cuts small buffers from a block, within which an overrun cannot be seen. If the block is
 * refused, it allocates each alone. */
bool is_refused_as_pool(Word bytes, CUmemorytype type)
{
    return bytes == POOL_BLOCK_BYTES && type == CU_MEMORYTYPE_DEVICE &&
           std::getenv("WEFT_EMULATED_UNPOOLED");
}

Word new_allocation(Word bytes, CUmemorytype type)
{
    const bool is_refused = bytes > MEMORY_BYTES || is_refused_as_pool(bytes, type);
    const Word start = is_refused ? 0 : allocate(bytes, type);
    require(start, "out of memory", CUDA_ERROR_OUT_OF_MEMORY);
    return start;
}

char *device_bytes(CUdeviceptr address, Word bytes)
{
    require(!bytes || find_allocation(address, bytes), "the range is outside every allocation");
    return reinterpret_cast<char *>(address);
}

void copy_on_device(CUdeviceptr to, CUdeviceptr from, Word bytes)
{
    std::memmove(device_bytes(to, bytes), device_bytes(from, bytes), bytes);
}

void fill(CUdeviceptr to, unsigned value, Word size, Word count)
{
    char *bytes = device_bytes(to, size * count);
    for (Word i = 0; i < count; i++)
        std::memcpy(bytes + i * size, &value, size);
}

/* The caller's zeros stand for the first device, for memory that is not managed, and for none. */
void describe_pointer(CUpointer_attribute name, void *out, CUdeviceptr pointer)
{
    const Allocation *found = find_allocation(pointer, 1);
    if (found && name == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *static_cast<unsigned *>(out) = found->type;
    if (found && name == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *static_cast<CUdeviceptr *>(out) = found->start;
    if (found && name == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *static_cast<size_t *>(out) = found->bytes;
}

void open_image(const void *image, CUmod_st &out)
{
    ImageHeader header;
    std::memcpy(&header, image, sizeof header);
    require(header.magic == ImageHeader::MAGIC, "the emulator's NVRTC did not make this code",
            CUDA_ERROR_INVALID_IMAGE);
    const Scratch scratch;
    const string path = scratch.write(
        "module.so", {static_cast<const char *>(image) + sizeof header, header.bytes});
    out.library.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!out.library)
        throw Refusal(CUDA_ERROR_INVALID_IMAGE, dlerror());
    out.module = static_cast<Module *>(dlsym(out.library.get(), "emulated_module"));
}

CUmodule load_module(const void *image)
{
    auto loaded = std::make_unique<CUmod_st>();
    open_image(image, *loaded);
    const Module &module = *loaded->module;
    require(module.architecture <= card().capability,
            "the code is for sm_" + to_string(module.architecture), CUDA_ERROR_NO_BINARY_FOR_GPU);
    for (const SharedArray *array = module.shared_arrays; array; array = array->next)
        loaded->static_bytes += array->bytes;
    require(loaded->static_bytes <= DEFAULT_SHARED_BYTES, "static shared memory is over 48 KiB",
            CUDA_ERROR_INVALID_IMAGE);
    for (const AsmText *given = module.statements; given->text; given++)
        loaded->statements.push_back(parse_statement(
            given->text, given->constraints, {module.architecture, module.has_specific_features}));
    for (const Kernel *kernel = module.kernels; kernel->name; kernel++)
        loaded->functions.push_back(
            {loaded.get(), kernel, DEFAULT_SHARED_BYTES - loaded->static_bytes});
    return loaded.release();
}

CUfunction find_function(CUmodule module, const string &name)
{
    for (CUfunc_st &function : module->functions)
        if (function.kernel->name == name)
            return &function;
    throw Refusal(CUDA_ERROR_NOT_FOUND, "there is no kernel " + name);
}

void allow_shared_memory(CUfunction function, Word bytes)
{
    const Word most = card().max_shared_bytes - function->owner->static_bytes;
    require(bytes <= most, "the card allows this kernel " + to_string(most) +
                               " bytes of dynamic shared memory, not " + to_string(bytes));
    function->max_dynamic_bytes = bytes;
}

std::function<void()> prepare_launch(const CUDA_KERNEL_NODE_PARAMS &given)
{
    const CUfunc_st &function = *given.func;
    const Index grid = {given.gridDimX, given.gridDimY, given.gridDimZ};
    const Index size = {given.blockDimX, given.blockDimY, given.blockDimZ};
    const Word threads = Word{size.x} * size.y * size.z;
    require(grid.x && grid.y && grid.z && grid.x <= INT32_MAX && (grid.y | grid.z) <= UINT16_MAX,
            "the grid is empty or too large");
    require(threads && size.z <= 64 &&
                threads <= std::min<Word>(function.kernel->max_threads, MAX_THREADS),
            "the block is empty, or larger than the card or __launch_bounds__ allows");
    require(given.sharedMemBytes <= function.max_dynamic_bytes,
            "the kernel has not opted in to " + to_string(given.sharedMemBytes) +
                " bytes of dynamic shared memory");
    Launch launch = {
        function.owner->module, &function.owner->statements, function.kernel, grid, size,
        given.sharedMemBytes};
    for (int i = 0; function.kernel->parameter_bytes[i]; i++) {
        const char *value = static_cast<const char *>(given.kernelParams[i]);
        launch.parameters.emplace_back(value, value + function.kernel->parameter_bytes[i]);
    }
    return [launch] {
        string message;
        const CUresult result = run_launch(launch, message);
        require(result == CUDA_SUCCESS, message, result);
    };
}
} // namespace

/* NOLINTBEGIN(readability-*): the parameters are NVIDIA's */
#define DEFINE(name, parameters, ...)         \
    extern "C" CUresult name parameters       \
    {                                         \
        return attempt([&] { __VA_ARGS__; }); \
    }
#define DEFINE_NODE(name, node, ...)                                                           \
    DEFINE(name, (CUgraphNode * out, CUgraph graph, const CUgraphNode *, size_t, __VA_ARGS__), \
           graph->nodes.emplace_back(node);                                                    \
           *out = reinterpret_cast<CUgraphNode>(graph->nodes.size()))

/* The backend asks for the older symbol. */
#undef cuEventElapsedTime

/* clang-format off */
DEFINE(cuInit, (unsigned), card())
DEFINE(cuDriverGetVersion, (int *out), *out = 13000)
DEFINE(cuGetErrorName, (CUresult, const char **out), *out = "emulated")
DEFINE(cuGetErrorString, (CUresult, const char **out), *out = last_error)
DEFINE(cuDeviceGetCount, (int *out), *out = 1)
DEFINE(cuDeviceGet, (CUdevice *out, int index), *out = index)
DEFINE(cuDeviceGetName, (char *out, int size, CUdevice), std::snprintf(out, size, "Emulated GPU"))
DEFINE(cuDeviceGetAttribute, (int *out, CUdevice_attribute name, CUdevice), *out = device_attribute(name))
DEFINE(cuDeviceTotalMem, (size_t *out, CUdevice), *out = MEMORY_BYTES)
DEFINE(cuDevicePrimaryCtxRetain, (CUcontext *out, CUdevice), *out = &primary_context)
DEFINE(cuDevicePrimaryCtxRelease, (CUdevice), )
DEFINE(cuCtxGetCurrent, (CUcontext *out), *out = contexts[context_depth])
DEFINE(cuCtxPushCurrent, (CUcontext context), contexts[++context_depth] = context)
DEFINE(cuCtxPopCurrent, (CUcontext *out), *out = contexts[context_depth--])
DEFINE(cuCtxSynchronize, (), )

DEFINE(cuStreamCreate, (CUstream *out, unsigned), *out = new CUstream_st)
DEFINE(cuStreamDestroy, (CUstream stream), delete stream)
DEFINE(cuStreamSynchronize, (CUstream), )
DEFINE(cuStreamGetCtx, (CUstream, CUcontext *out), *out = &primary_context)
DEFINE(cuStreamWaitEvent, (CUstream, CUevent, unsigned), )
DEFINE(cuEventCreate, (CUevent *out, unsigned), *out = new CUevent_st)
DEFINE(cuEventDestroy, (CUevent event), delete event)
DEFINE(cuEventRecord, (CUevent event, CUstream), event->time = std::chrono::steady_clock::now())
DEFINE(cuEventSynchronize, (CUevent), )
DEFINE(cuEventElapsedTime, (float *out, CUevent start, CUevent end),
       *out = std::chrono::duration<float, std::milli>(end->time - start->time).count())

DEFINE(cuGraphCreate, (CUgraph *out, unsigned), *out = new CUgraph_st)
DEFINE(cuGraphDestroy, (CUgraph graph), delete graph)
DEFINE_NODE(cuGraphAddKernelNode, prepare_launch(*given), const CUDA_KERNEL_NODE_PARAMS *given)
DEFINE_NODE(cuGraphAddMemcpyNode, [c = *given] { copy_on_device(c.dstDevice, c.srcDevice, c.WidthInBytes); },
            const CUDA_MEMCPY3D *given, CUcontext)
DEFINE_NODE(cuGraphAddMemsetNode, [f = *given] { fill(f.dst, f.value, f.elementSize, f.width); },
            const CUDA_MEMSET_NODE_PARAMS *given, CUcontext)
DEFINE(cuGraphInstantiateWithFlags, (CUgraphExec *out, CUgraph graph, unsigned long long),
       *out = new CUgraphExec_st{*graph})
DEFINE(cuGraphExecDestroy, (CUgraphExec graph), delete graph)
DEFINE(cuGraphLaunch, (CUgraphExec graph, CUstream), for (const auto &node : graph->nodes) node())

DEFINE(cuPointerGetAttributes, (unsigned count, CUpointer_attribute *names, void **values, CUdeviceptr pointer),
       for (unsigned i = 0; i < count; i++) describe_pointer(names[i], values[i], pointer))
DEFINE(cuMemAlloc, (CUdeviceptr *out, size_t bytes), *out = new_allocation(bytes, CU_MEMORYTYPE_DEVICE))
DEFINE(cuMemFree, (CUdeviceptr start), require(release(start), "no allocation starts there"))
DEFINE(cuMemHostAlloc, (void **out, size_t bytes, unsigned),
       *out = reinterpret_cast<void *>(new_allocation(bytes, CU_MEMORYTYPE_HOST)))
DEFINE(cuMemFreeHost, (void *start), require(release(reinterpret_cast<Word>(start)), "no allocation starts there"))
DEFINE(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t bytes, CUstream),
       std::memcpy(device_bytes(to, bytes), from, bytes))
DEFINE(cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t bytes, CUstream),
       std::memcpy(to, device_bytes(from, bytes), bytes))
DEFINE(cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream), copy_on_device(to, from, bytes))
DEFINE(cuMemsetD8Async, (CUdeviceptr to, unsigned char value, size_t count, CUstream), fill(to, value, 1, count))
DEFINE(cuMemsetD16Async, (CUdeviceptr to, unsigned short value, size_t count, CUstream), fill(to, value, 2, count))
DEFINE(cuMemsetD32Async, (CUdeviceptr to, unsigned value, size_t count, CUstream), fill(to, value, 4, count))

DEFINE(cuModuleLoadData, (CUmodule *out, const void *image), *out = load_module(image))
DEFINE(cuModuleUnload, (CUmodule module), delete module)
DEFINE(cuModuleGetFunction, (CUfunction *out, CUmodule module, const char *name), *out = find_function(module, name))
DEFINE(cuFuncGetAttribute, (int *out, CUfunction_attribute name, CUfunction function),
       require(name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, "the emulator lacks that attribute");
       *out = function->kernel->max_threads)
DEFINE(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute name, int value),
       require(name == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, "the emulator lacks that attribute");
       allow_shared_memory(function, value))
DEFINE(cuLaunchKernel,
       (CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
        unsigned shared_bytes, CUstream, void **parameters, void **),
       prepare_launch({function, gx, gy, gz, bx, by, bz, shared_bytes, parameters})())
/* clang-format on */
/* NOLINTEND(readability-*) */
