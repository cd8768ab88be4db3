/* Parses PTX. Whatever is not in the tables is refused, so nothing is silently skipped. */
#include "ptx.h"

#include "text.h"

#include <algorithm>
#include <map>
#include <regex.h>
#include <stdexcept>

namespace emulator
{
namespace
{
using std::string;

constexpr Word GARBAGE = ~Word{0};

const Form *find_form(const string &signature)
{
    static const auto patterns = [] {
        std::vector<std::pair<const Form *, regex_t>> all;
        for (const Form *table : {scalar_forms, copy_forms, matrix_forms})
            for (const Form *form = table; form->pattern; form++)
                if (regcomp(&all.emplace_back(form, regex_t{}).second,
                            ("^" + string(form->pattern) + "$").c_str(), REG_EXTENDED | REG_NOSUB))
                    throw std::logic_error(form->pattern);
        return all;
    }();
    for (const auto &[form, pattern] : patterns)
        if (regexec(&pattern, signature.c_str(), 0, nullptr, 0) == 0)
            return form;
    return nullptr;
}

struct Parser {
    const string &text;
    Architecture architecture;
    size_t at = 0;
    Statement statement;
    std::map<string, int> names;

    [[noreturn]] void refuse(const string &reason) const
    {
        throw std::runtime_error(reason + ", in asm(\"" + text + "\")");
    }

    bool accept(char c)
    {
        at = std::min(text.find_first_not_of(" \t", at), text.size());
        bool is_next = text[at] == c;
        at += is_next;
        return is_next;
    }

    void expect(char c)
    {
        if (!accept(c))
            refuse(string("expected ") + c + " at character " + std::to_string(at));
    }

    string take_word()
    {
        accept(' ');
        size_t start = at;
        at = std::min(text.find_first_of(" \t,;{}[]+", at), text.size());
        return text.substr(start, at - start);
    }

    int add_register(Register added)
    {
        statement.registers.push_back(added);
        return static_cast<int>(statement.registers.size()) - 1;
    }

    void declare_operands(const string &constraints)
    {
        for (size_t i = 0; i < constraints.size(); i++) {
            char usage = is_word_character(constraints[i]) ? 'i' : constraints[i++];
            int index = add_register({constraints[i], usage, GARBAGE});
            names["%" + std::to_string(index)] = index;
        }
    }

    Word to_number(const string &word, int base) const
    {
        char *end = nullptr;
        Word value = std::strtoull(word.c_str(), &end, base);
        if (word.empty() || *end)
            refuse("'" + word + "' is neither an operand nor a number");
        return value;
    }

    int take_register(string &signature)
    {
        string word = take_word();
        int index = names.count(word) ? names[word]
                    : word.rfind("0f", 0) == 0
                        ? add_register({'f', '#', to_number(word.substr(2), 16)})
                        : add_register({'n', '#', to_number(word, 0)});
        signature += statement.registers[index].kind;
        return index;
    }

    Operand take_operand(string &signature)
    {
        Operand operand;
        if (accept('{')) {
            signature += '<';
            do
                operand.push_back(take_register(signature));
            while (accept(','));
            expect('}');
            signature += '>';
        } else if (accept('[')) {
            string offset_kind;
            signature += '[';
            operand = {take_register(signature)};
            if (accept('+'))
                operand.push_back(take_register(offset_kind));
            if (offset_kind != "n" && !offset_kind.empty())
                refuse("an address's offset must be a constant");
            expect(']');
            signature += ']';
        } else {
            operand = {take_register(signature)};
        }
        return operand;
    }

    void take_declaration()
    {
        if (take_word() != ".pred")
            refuse("the emulator declares only predicates");
        do
            names[take_word()] = add_register({'p', '.', GARBAGE});
        while (accept(','));
        expect(';');
    }

    void take_guard(Instruction &instruction)
    {
        instruction.is_guard_negated = accept('!');
        string kind;
        instruction.guard = take_register(kind);
        if (kind != "p")
            refuse("a guard must be a predicate");
    }

    void check(const Instruction &instruction, const string &signature) const
    {
        if (!instruction.form)
            refuse("the emulator has no instruction '" + signature + "'");
        int oldest = instruction.form->oldest_architecture;
        if (instruction.form->threads == WARPGROUP && !architecture.has_specific_features)
            refuse(instruction.name + " needs sm_90a");
        if (architecture.number < oldest)
            refuse(instruction.name + " needs sm_" + std::to_string(oldest));
        char first_kind = signature[instruction.name.size() + 1];
        if (instruction.operands.empty() || first_kind == '[' || first_kind == 'n')
            return;
        for (int index : instruction.operands[0])
            if (char usage = statement.registers[index].usage; usage == 'i' || usage == '#')
                refuse(instruction.name + " writes an operand that is not an output");
    }

    void take_instruction()
    {
        Instruction instruction{};
        if (accept('@'))
            take_guard(instruction);
        instruction.name = take_word();
        if (instruction.name == ".reg")
            return take_declaration();
        string signature = instruction.name + " ";
        while (!accept(';')) {
            if (!instruction.operands.empty()) {
                expect(',');
                signature += ',';
            }
            instruction.operands.push_back(take_operand(signature));
        }
        instruction.form = find_form(signature);
        check(instruction, signature);
        statement.instructions.push_back(instruction);
    }
};
} // namespace

Statement parse_statement(const string &text, const string &constraints, Architecture architecture)
{
    Parser parser{text, architecture};
    parser.declare_operands(constraints);
    while (!parser.accept('\0'))
        if (!parser.accept('{') && !parser.accept('}'))
            parser.take_instruction();
    return parser.statement;
}
} // namespace emulator
