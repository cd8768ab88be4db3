/* Small helpers for text, which the rewriter and the PTX parser share. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_TEXT_H
#define WEFT_TESTS_CUDA_EMULATOR_TEXT_H

#include <cctype>
#include <string>

namespace emulator
{
inline bool is_word_character(char c)
{
    return std::isalnum(static_cast<unsigned char>(c)) || c == '_';
}

inline bool contains(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}
} // namespace emulator

#endif
