/* Stands in for libnvrtc. Its "binary" is a shared object for the host, which g++ builds. */
#include "rewrite.h"
#include "scratch.h"

#include <algorithm>
#include <cstring>
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace emulator;
using std::string;

struct _nvrtcProgram {
    string source, log, image;
};

namespace
{
const int architectures[] = {75, 80, 86, 89, 90};

Architecture find_architecture(int count, const char *const *flags)
{
    for (int i = 0; i < count; i++) {
        const string flag = flags[i];
        if (flag.rfind("--gpu-architecture=", 0) != 0)
            continue;
        const string name = flag.substr(flag.find('_') + 1);
        for (int known : architectures)
            if (name == std::to_string(known) || (known == 90 && name == "90a"))
                return {known, name == "90a"};
    }
    throw std::runtime_error("there is no --gpu-architecture that the emulator knows");
}

void run_compiler(const Scratch &scratch, std::vector<string> arguments)
{
    arguments.insert(arguments.begin(), {EMULATOR_COMPILER, "-std=c++17", "-w"});
    std::vector<char *> list(arguments.size() + 1);
    std::transform(arguments.begin(), arguments.end(), list.begin(),
                   [](string &argument) { return argument.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch.path("log").c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int error = posix_spawn(&child, list[0], &actions, nullptr, list.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        throw std::runtime_error("cannot run " + arguments[0] + ": " + std::strerror(error));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (status)
        throw std::runtime_error(arguments[0] + " failed:\n" + scratch.read("log"));
}

string compile(const string &source, Architecture architecture)
{
    const Scratch scratch;
    run_compiler(scratch, {"-E", "-D__CUDA_ARCH__=" + std::to_string(architecture.number * 10),
                           scratch.write("given.cpp", "#line 1 \"kernel.cu\"\n" + source), "-o",
                           scratch.path("expanded")});
    const string rewritten =
        scratch.write("rewritten.cpp", rewrite(scratch.read("expanded"), architecture));
    /* Without optimization, every access is made as written, and every call has a frame. */
    run_compiler(scratch, {"-O0",
                           "-pipe",
                           "-shared",
                           "-fPIC",
                           "-fvisibility=hidden",
                           "-fno-exceptions",
                           "-fsigned-char",
                           "-ffp-contract=off",
                           "-fsanitize=thread,alignment",
                           "--param=tsan-instrument-func-entry-exit=0",
                           "--param=tsan-distinguish-volatile=1",
                           "-include",
                           EMULATOR_PRELUDE,
                           rewritten,
                           "-nodefaultlibs",
                           "-lm",
                           "-lc",
                           "-lgcc",
                           "-Wl,--no-undefined",
                           "-o",
                           scratch.path("module.so")});
    const string object = scratch.read("module.so");
    const ImageHeader header = {ImageHeader::MAGIC, object.size()};
    return string(reinterpret_cast<const char *>(&header), sizeof header) + object;
}
} // namespace

/* NOLINTBEGIN(readability-*): the parameters are NVIDIA's */
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *flags)
{
    try {
        program->image = compile(program->source, find_architecture(count, flags));
        return NVRTC_SUCCESS;
    } catch (const std::exception &error) {
        program->log = error.what();
        return NVRTC_ERROR_COMPILATION;
    }
}

const char *nvrtcGetErrorString(nvrtcResult)
{
    return "the emulator refused it";
}

#define DEFINE(name, parameters, ...) \
    nvrtcResult name parameters       \
    {                                 \
        __VA_ARGS__;                  \
        return NVRTC_SUCCESS;         \
    }
#define DEFINE_RESULT(name, member)                                                             \
    DEFINE(name##Size, (nvrtcProgram program, size_t * out), *out = program->member.size() + 1) \
    DEFINE(name, (nvrtcProgram program, char *out),                                             \
           std::memcpy(out, program->member.c_str(), program->member.size() + 1))

/* clang-format off */
DEFINE(nvrtcVersion, (int *major, int *minor), *major = 13; *minor = 0)
DEFINE(nvrtcGetNumSupportedArchs, (int *out), *out = std::size(architectures))
DEFINE(nvrtcGetSupportedArchs, (int *out), std::memcpy(out, architectures, sizeof architectures))
DEFINE(nvrtcCreateProgram,
       (nvrtcProgram *out, const char *source, const char *, int, const char *const *, const char *const *),
       *out = new _nvrtcProgram{source})
DEFINE(nvrtcDestroyProgram, (nvrtcProgram *program), delete *program)
DEFINE_RESULT(nvrtcGetProgramLog, log)
DEFINE_RESULT(nvrtcGetCUBIN, image)
DEFINE_RESULT(nvrtcGetPTX, image)
/* clang-format on */
/* NOLINTEND(readability-*) */
