// Finds a kernel's PTX in a fat binary, and turns its text into instructions.
#include "ptx.h"
#include <algorithm>
#include <cstring>
#include <lz4.h>

using std::string;
using Words = std::vector<string>;

struct Entry {
    enum : uint16_t { PTX = 1, COMPILED } kind;
    uint16_t version;
    uint32_t size;
    uint64_t contents;
    uint32_t packed, unused[2], architecture, name[2];
    uint64_t flags, zero, unpacked;
};

static std::vector<const Entry *> entries_of(const char *fat_binary)
{
    struct Header {
        uint32_t magic;
        uint16_t version, size;
        uint64_t contents;
    } const *header = (const Header *)fat_binary;
    std::vector<const Entry *> found;
    for (const char *at = fat_binary + header->size, *end = at + header->contents; at < end;) {
        found.push_back((const Entry *)at);
        at += found.back()->size + found.back()->contents;
    }
    return found;
}

std::optional<Needs> compiled_needs(const char *fat_binary, int capability, const string &kernel)
{
    const Entry *best = nullptr;
    for (const Entry *entry : entries_of(fat_binary))
        if (entry->kind == Entry::COMPILED && int(entry->architecture) <= capability &&
            int(entry->architecture) / 10 == capability / 10 && (!best || entry->architecture > best->architecture))
            best = entry;
    return best ? needs_in({(const char *)best + best->size, best->contents}, kernel) : std::nullopt;
}

Module load_module(const char *fat_binary, int capability)
{
    const Entry *best = nullptr;
    for (const Entry *entry : entries_of(fat_binary))
        if (entry->kind == Entry::PTX && int(entry->architecture) <= capability &&
            (!best || entry->architecture > best->architecture))
            best = entry;
    REQUIRE(best, NO_KERNEL_IMAGE);
    Module module{string(best->unpacked, 0), int(best->architecture), {}};
    REQUIRE(LZ4_decompress_safe((const char *)best + best->size, module.text.data(), best->packed, best->unpacked) > 0,
            INVALID_PTX);
    return module;
}

static Words split(std::string_view text, const char *separators)
{
    Words words;
    for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
        words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at));
        at += words.back().size();
    }
    return words;
}
static const char *const BETWEEN_OPERANDS = " \t\n,(){}[]";

// As in ".shared .align 4 .b8 name[512]" or ".param .u64 name".
struct Declaration {
    string name;
    size_t size = 0, alignment = 0;
    std::vector<uint64_t> values;
    size_t element = 0;

    Declaration(std::string_view text)
    {
        Words words = split(text, " \t\n,{}[]=;");
        size_t at = 0;
        for (; words[at][0] == '.'; at++)
            if (words[at] == ".align")
                alignment = stoul(words[++at]);
            else if (isdigit(words[at].back()))
                element = stoul(words[at].substr(2)) / 8;
        name = words[at++];
        bool is_array = text.find('[') != text.npos && at < words.size();
        size = element * (is_array ? stoul(words[at++]) : 1);
        alignment = alignment ? alignment : element;
        for (; at < words.size(); at++)
            values.push_back(stoll(words[at], nullptr, 0));
    }

    size_t place_after(size_t &end) const
    {
        size_t start = (end + alignment - 1) / alignment * alignment;
        end = start + size;
        return start;
    }
};

class Decoder {
    Module &module;
    Kernel kernel;
    size_t shared_size = 0;
    string function;                              // the device function being read; empty in the kernel itself
    std::vector<std::map<string, int>> scopes{1}; // the operand for each name
    std::map<string, int> constants, labels, callees_registers;
    std::vector<std::pair<size_t, string>> jumps;
    Words callees;

    int constant(uint64_t value)
    {
        auto [entry, is_new] = constants.try_emplace(std::to_string(value), ~int(constants.size()));
        if (is_new) kernel.constants.insert(kernel.constants.end(), LANES, value);
        return entry->second;
    }

    // A device function's arguments, result and return address are registers of their own.
    int of_callee(const string &name) { return callees_registers.try_emplace(name, kernel.registers++).first->second; }

    int module_variable(const string &name)
    {
        size_t at = std::min(module.text.find(" " + name + "["), module.text.find(" " + name + ";"));
        REQUIRE(at != string::npos, INVALID_PTX);
        size_t start = module.text.rfind('\n', at) + 1;
        string line = module.text.substr(start, module.text.find(';', at) - start);
        Declaration variable(line);
        if (line.find(".shared") != line.npos)
            return constant(line.starts_with(".extern") ? STATIC_SHARED : variable.place_after(shared_size));
        if (!module.variables.count(name)) {
            char *memory = (char *)memset(allocate(variable.size, true), 0, variable.size);
            for (size_t n = 0; n < variable.values.size(); n++)
                memcpy(memory + n * variable.element, &variable.values[n], variable.element);
            module.variables[name] = uint64_t(memory);
        }
        return constant(module.variables[name]);
    }

    int operand(const string &word)
    {
        if (word.starts_with("0f") || word.starts_with("0d")) return constant(stoull(word.substr(2), nullptr, 16));
        if (isdigit(word[0]) || word[0] == '-') return constant(stoull(word, nullptr, 0));
        for (auto scope = scopes.rbegin(); scope != scopes.rend(); scope++)
            if (auto found = scope->find(word); found != scope->end()) return found->second;
        return scopes[0][word] = word[0] == '%' ? kernel.registers++ : module_variable(word);
    }

    Instruction &emit(const Words &opcode, std::vector<int> operands)
    {
        Instruction &made = kernel.code.emplace_back();
        made.run = opcode.empty() ? nullptr : semantics(opcode);
        made.operands = std::move(operands);
        return made;
    }

    Instruction &jump(const string &label)
    {
        jumps.emplace_back(kernel.code.size(), label);
        emit({}, {}).kind = Instruction::BRANCH;
        return kernel.code.back();
    }

    void call(const Words &words) // the result, the function, the arguments
    {
        const string &callee = words[1];
        if (std::find(callees.begin(), callees.end(), callee) == callees.end()) callees.push_back(callee);
        for (size_t n = 2; n < words.size(); n++)
            emit({"mov", "b64"}, {of_callee(callee + "_param_" + std::to_string(n - 2)), operand(words[n])});
        emit({"mov", "b64"}, {of_callee(callee), constant(kernel.code.size() + 2)});
        jump(callee);
        emit({"mov", "b64"}, {operand(words[0]), of_callee("func_retval0")});
    }

    // Loads and stores get their address first, and then their values.
    void access(Words opcode, Words words)
    {
        if (opcode[0] == "ld") std::rotate(words.begin(), words.end() - 1, words.end());
        Words address = split(words[0], "+");
        std::vector<int> operands{operand(address[0])};
        for (size_t n = 1; n < words.size(); n++)
            operands.push_back(operand(words[n]));
        bool is_argument = opcode[1] == "param" && address[0][0] != '%' && operands[0] >= 0;
        if (is_argument)
            emit({"mov", "b64"}, opcode[0] == "ld" ? std::vector{operands[1], operands[0]} : operands);
        else
            emit(opcode, operands).offset = address.size() > 1 ? stoll(address[1]) : 0;
    }

    void instruction(std::string_view text)
    {
        Words words = split(text, BETWEEN_OPERANDS);
        string guard = words[0][0] == '@' ? words[0] : "";
        Words opcode = split(words[!guard.empty()], ".");
        words.erase(words.begin(), words.begin() + 1 + !guard.empty());
        size_t first = kernel.code.size();
        const string &name = opcode[0];
        if (name == "bra")
            jump(function + words[0]);
        else if (name == "ret" && function.empty())
            emit({}, {}).kind = Instruction::EXIT;
        else if (name == "ret")
            emit({}, {of_callee(function)}).kind = Instruction::RETURN;
        else if (name == "call")
            call(words);
        else if (name == "ld" || name == "st")
            access(opcode, words);
        else if (name == "bar" && opcode[1] != "warp") {
            bool reduces = opcode[1] == "red";
            emit({}, {reduces ? operand(words[2]) : constant(1)}).kind = Instruction::BARRIER;
            if (reduces) emit(opcode, {operand(words[0])});
        }
        else
            plain(opcode, words, text);
        for (size_t n = first; !guard.empty() && n < kernel.code.size(); n++) {
            kernel.code[n].is_negated = guard[1] == '!';
            kernel.code[n].guard = operand(guard.substr(1 + kernel.code[n].is_negated));
        }
    }

    void plain(Words opcode, Words words, std::string_view text)
    {
        std::vector<int> operands;
        int64_t offset = 0;
        if (opcode[0] == "mov" && words.size() == 3) opcode[0] = text.find('{') < text.find(',') ? "unpack" : "pack";
        if (opcode[0] == "shfl" && words[0].find('|') == string::npos) words[0] += "|%discarded";
        if (size_t plus; opcode[0] == "atom" && (plus = words[1].find('+')) != string::npos)
            offset = stoll(words[1].substr(plus + 1)), words[1].resize(plus);
        for (const string &word : words)
            for (const string &part : split(word, "|"))
                operands.push_back(operand(part));
        Instruction &made = emit(opcode, operands);
        made.offset = offset;
        if (opcode[0] == "shfl" || opcode[0] == "vote" || opcode[0] == "bar")
            made.kind = Instruction::COLLECTIVE; // its last operand names the lanes that take part
    }

    void directive(std::string_view text)
    {
        if (text.starts_with(".reg") || text.starts_with(".param")) {
            for (const string &word : split(text, " \t\n,"))
                if (word[0] != '.' && word.back() != '>') // %r<9> are made when they are first used
                    scopes.back()[word] = kernel.registers++;
        }
        else if (!text.starts_with(".pragma")) {
            Declaration variable(text);
            scopes.back()[variable.name] =
                constant(variable.place_after(text.starts_with(".local") ? kernel.local_size : shared_size));
        }
    }

    void body(size_t at)
    {
        std::string_view text = module.text;
        do {
            at = text.find_first_not_of(" \t\n", at);
            if (text[at] == '{' || text[at] == '}') {
                text[at++] == '{' ? void(scopes.emplace_back()) : scopes.pop_back();
                continue;
            }
            size_t end = text.find_first_of(";:", at);
            std::string_view statement = text.substr(at, end - at);
            if (text[end] == ':')
                labels[function + string(statement)] = kernel.code.size();
            else
                statement[0] == '.' ? directive(statement) : instruction(statement);
            at = end + 1;
        } while (scopes.size() > 1);
    }

public:
    Decoder(Module &module) : module(module) {}

    Kernel read(const string &name)
    {
        scopes[0] = {{"%laneid", LANEID},
                     {"%lanemask_lt", LANEMASK_LT},
                     {"%discarded", DISCARDED},
                     {"WARP_SZ", constant(LANES)}};
        for (auto [vector, first] :
             {std::pair{"%tid.", TID}, {"%ntid.", NTID}, {"%ctaid.", CTAID}, {"%nctaid.", NCTAID}})
            for (int axis = 0; axis < 3; axis++)
                scopes[0][vector + string(1, "xyz"[axis])] = first + axis;

        size_t start = module.text.find(".entry " + name + "(");
        REQUIRE(start != string::npos, NO_KERNEL_IMAGE);
        start = module.text.find('(', start) + 1;
        for (const string &line : split(module.text.substr(start, module.text.find(')', start) - start), "\n")) {
            Declaration parameter(line);
            kernel.parameters.emplace_back(parameter.place_after(kernel.parameters_size), parameter.size);
            scopes[0][parameter.name] = constant(kernel.parameters.back().first);
        }
        body(module.text.find('{', start));
        emit({}, {}).kind = Instruction::EXIT;

        for (size_t n = 0; n < callees.size(); n++) {
            function = callees[n];
            std::erase_if(scopes[0], [](auto &entry) { return entry.first[0] == '%' && entry.second >= SPECIALS; });
            of_callee("func_retval0");
            for (auto [name, number] : callees_registers)
                scopes[0][name] = number;
            labels[function] = kernel.code.size();
            body(module.text.find('{', module.text.find(") " + function + "(")));
        }
        for (auto &[at, label] : jumps)
            kernel.code[at].offset = labels.at(label);
        REQUIRE(shared_size <= STATIC_SHARED, INVALID_PTX);
        kernel.shared_size = shared_size;
        kernel.local_size = (kernel.local_size + 15) / 16 * 16;
        return kernel;
    }
};

Kernel decode(Module &module, const string &name) { return Decoder(module).read(name); }
