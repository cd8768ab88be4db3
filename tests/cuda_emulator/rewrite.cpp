/* Replaces what macros cannot: asm statements and __shared__ declarations. All else is copied, on
 * the same lines, and the module's description is added at the end. */
#include "rewrite.h"

#include "text.h"

#include <algorithm>
#include <stdexcept>

namespace emulator
{
namespace
{
using std::string;
using std::to_string;

struct Rewriter {
    const string &source;
    Architecture architecture;
    size_t at = 0;
    int statement_count = 0;
    string statements, kernels; /* the rows of the module's tables */

    /* A word, a quoted literal, or one character. */
    string take_raw()
    {
        if (at >= source.size())
            throw std::runtime_error("the source ends in the middle of a statement");
        size_t start = at;
        char first = source[at++];
        if (first == '"' || first == '\'') {
            while (at < source.size() && source[at] != first)
                at += source[at] == '\\' ? 2 : 1;
            at++;
        }
        while (is_word_character(first) && is_word_character(source[at]))
            at++;
        return source.substr(start, at - start);
    }

    /* Passes over white space and the preprocessor's line markers. */
    char peek()
    {
        for (;; at = source.find('\n', at)) {
            at = std::min(source.find_first_not_of(" \t\r\n", at), source.size());
            if (source[at] != '#')
                return source[at];
        }
    }

    string take()
    {
        peek();
        return take_raw();
    }

    bool accept(char c)
    {
        bool is_next = peek() == c;
        at += is_next;
        return is_next;
    }

    string take_parenthesized()
    {
        if (!accept('('))
            throw std::runtime_error("expected ( before " + source.substr(at, 40));
        string inside;
        while (peek() != ')')
            inside += peek() == '(' ? "(" + take_parenthesized() + ")" : take_spaced();
        at++;
        return inside;
    }

    string take_spaced()
    {
        string token = take();
        return std::isspace(static_cast<unsigned char>(source[at])) ? token + " " : token;
    }

    /* Joins neighbouring literals. PTX has no use for escapes but as white space. */
    string take_strings()
    {
        string text;
        while (peek() == '"') {
            string literal = take();
            text += literal.substr(1, literal.size() - 2);
        }
        for (size_t escape = 0; (escape = text.find('\\')) != string::npos;)
            text.replace(escape, 2, " ");
        return text;
    }

    string take_operands(bool are_outputs, string &constraints)
    {
        string arguments;
        while (peek() == '"') {
            string constraint = take_strings();
            string letter = constraint.substr(constraint.find_first_of("=+") == 0);
            if (letter.size() != 1 || are_outputs != (constraint.size() == 2) ||
                !contains(are_outputs ? "hrlfd" : "hrlfdn", letter.c_str()))
                throw std::runtime_error("\"" + constraint +
                                         "\" is no constraint for that operand");
            constraints += constraint;
            if (letter == "n")
                arguments += ", emulator::constant<(" + take_parenthesized() + ")>";
            else
                arguments += (are_outputs ? ", emulator::output<'" : ", emulator::input<'") +
                             letter + "'>((" + take_parenthesized() + "))";
            accept(',');
        }
        return arguments;
    }

    string rewrite_asm()
    {
        while (take() != "(") {
        }
        string text = take_strings();
        string constraints;
        string arguments;
        for (int list = 0; list < 2 && accept(':'); list++)
            arguments += take_operands(list == 0, constraints);
        if (accept(':'))
            take_strings(); /* "memory" */
        if (!accept(')'))
            throw std::runtime_error("cannot read the operands of asm(\"" + text + "\")");
        parse_statement(text, constraints, architecture);
        statements += "{\"" + text + "\", \"" + constraints + "\"},\n";
        return "emulator::run_asm(__FILE__, __LINE__, " + to_string(statement_count++) + arguments +
               ")";
    }

    /* The declaration becomes a struct's member, so that the compiler works out its layout. */
    string rewrite_shared(bool is_dynamic)
    {
        string declaration;
        string name;
        while (peek() != ';' && peek() != '[') {
            if (peek() == ',')
                throw std::runtime_error("the emulator takes one name in each __shared__");
            name = peek() == '(' ? "(" + take_parenthesized() + ")" : take();
            declaration += name + " ";
        }
        while (peek() != ';')
            declaration += take_spaced();
        if (is_dynamic)
            declaration.insert(declaration.find('[') + 1, "1");
        string holder = "emulator_holder_" + name;
        return "struct " + holder + " { " + declaration + "; }; auto " + (is_dynamic ? "*" : "&") +
               name + " = ((" + holder + " *)emulator::shared_array<" + holder + ", " +
               (is_dynamic ? "true" : "false") + ">.address)->" + name;
    }

    void list_kernel()
    {
        string name;
        string bounds;
        while (peek() != '(')
            if ((name = take()) == "__launch_bounds__")
                bounds = ", " + take_parenthesized();
        kernels += "emulator::describe<" + name + ">(\"" + name + "\", " + name + bounds + "),\n";
    }

    string rewrite_next()
    {
        string token = take_raw();
        if (token == "asm" || token == "__asm__")
            return rewrite_asm();
        if (token == "__shared__")
            return rewrite_shared(false);
        size_t end = at;
        if (token == "extern" && take() == "__shared__")
            return rewrite_shared(true);
        if (token == "__global__")
            list_kernel();
        at = end;
        return token;
    }

    string describe_module() const
    {
        return "\nstatic const emulator::AsmText emulator_statements[] = {" + statements +
               "{}};\n" + "static constexpr emulator::Kernel emulator_kernels[] = {" + kernels +
               "{}};\n" + "emulator::Module emulated_module = {" + to_string(architecture.number) +
               ", " + (architecture.has_specific_features ? "true" : "false") +
               ", emulator_statements, emulator_kernels, __ehdr_start, _end};\n";
    }
};
} // namespace

string rewrite(const string &source, Architecture architecture)
{
    Rewriter rewriter{source, architecture};
    string out;
    while (rewriter.at < source.size()) {
        const char *start = source.data() + rewriter.at;
        string piece = rewriter.rewrite_next();
        out += piece;
        if (piece != "\n")
            out.append(std::count(start, source.data() + rewriter.at, '\n'), '\n');
    }
    return out + rewriter.describe_module();
}
} // namespace emulator
