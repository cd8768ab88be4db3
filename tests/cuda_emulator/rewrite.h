#ifndef WEFT_TESTS_CUDA_EMULATOR_REWRITE_H
#define WEFT_TESTS_CUDA_EMULATOR_REWRITE_H

#include "ptx.h"

namespace emulator
{
/* Turns preprocessed CUDA into C++ for prelude.h. Throws std::runtime_error for what it cannot
 * run, or the architecture lacks. */
std::string rewrite(const std::string &source, Architecture architecture);
} // namespace emulator

#endif
