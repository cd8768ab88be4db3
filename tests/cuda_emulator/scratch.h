/* A temporary folder, removed with its files when it goes out of scope. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_SCRATCH_H
#define WEFT_TESTS_CUDA_EMULATOR_SCRATCH_H

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace emulator
{
class Scratch
{
    std::string folder = std::filesystem::temp_directory_path() / "weft-emulator-XXXXXX";

  public:
    Scratch()
    {
        if (!mkdtemp(folder.data()))
            throw std::runtime_error("cannot make " + folder);
    }

    Scratch(const Scratch &) = delete;

    ~Scratch()
    {
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
    }

    std::string path(const char *name) const
    {
        return folder + "/" + name;
    }

    std::string write(const char *name, std::string_view bytes) const
    {
        if (!(std::ofstream(path(name)) << bytes << std::flush))
            throw std::runtime_error("cannot write " + path(name));
        return path(name);
    }

    std::string read(const char *name) const
    {
        std::ostringstream bytes;
        bytes << std::ifstream(path(name)).rdbuf();
        return bytes.str();
    }
};
} // namespace emulator

#endif
