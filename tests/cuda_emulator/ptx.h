/* The PTX of an asm statement, parsed, and the tables of instructions that the emulator has. */
#ifndef WEFT_TESTS_CUDA_EMULATOR_PTX_H
#define WEFT_TESTS_CUDA_EMULATOR_PTX_H

#include "module.h"

#include <string>
#include <vector>

namespace emulator
{
struct Thread;
struct Instruction;

enum {
    ALONE = 1,
    WARP = 32,
    WARPGROUP = 128
};

struct Form {
    /* An extended regular expression for the name, a space, and the kinds of the operands: their
     * constraints' letters, `n` for a number and `p` for a predicate, with the brackets and commas
     * around them, and `<>` in place of braces. */
    const char *pattern;
    int oldest_architecture;
    int threads; /* that run it together; `run` gets the first */
    void (*run)(const Instruction &instruction, Thread *threads);
};

/* Each ends with zeros. */
extern const Form scalar_forms[], copy_forms[], matrix_forms[];

/* Its registers: one, or those between braces, or an address and its offset. */
using Operand = std::vector<int>;

struct Instruction {
    std::string name;
    const Form *form;
    std::vector<Operand> operands;
    int guard = -1; /* the predicate's register, after an @ */
    bool is_guard_negated;
};

struct Register {
    char kind;  /* as in a pattern */
    char usage; /* '=' or '+' for an output, 'i' for an input, '.' if declared, '#' for a number */
    Word initial;
};

struct Statement {
    std::vector<Register> registers; /* the asm's operands come first */
    std::vector<Instruction> instructions;
};

struct Architecture {
    int number;
    bool has_specific_features;
};

/* `constraints` has those of all operands, joined. Throws std::runtime_error. */
Statement parse_statement(const std::string &text, const std::string &constraints,
                          Architecture architecture);
} // namespace emulator

#endif
