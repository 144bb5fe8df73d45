// A kernel, decoded from its PTX, and the state that its instructions work on.
#pragma once
#include "machine.h"
#include <map>
#include <optional>
#include <string_view>

constexpr int LANES = 32;
using Mask = uint32_t;
using Row = uint64_t[LANES]; // one register of a whole warp
#define FOR_LANES(lane, mask) for (Mask rest = mask, lane; rest && (lane = __builtin_ctz(rest), true); rest &= rest - 1)

// The first registers of every kernel.
enum Special { TID, NTID = 3, CTAID = 6, NCTAID = 9, LANEID = 12, LANEMASK_LT, CARRY, DISCARDED, SPECIALS };
constexpr size_t STATIC_SHARED = 48 << 10; // the launch's own shared memory comes after this much
enum { OUT_OF_RESOURCES = 7, INVALID_CONFIGURATION = 9, NO_KERNEL_IMAGE = 48, ILLEGAL_ADDRESS = 77, INVALID_PTX = 78 };

struct Block {
    std::vector<char> parameters, shared;
    bool all_so_far = true, all = true; // of bar.red.and
};

struct Warp {
    Block *block;
    Row *registers;
    const Row *constants;
    char *local;
    size_t local_size; // of one lane
    Mask alive, at_barrier, waiting;
    int next[LANES];
    uint64_t *operator[](int operand) const
    {
        return operand >= 0 ? registers[operand] : (uint64_t *)constants[~operand];
    }
};

struct Instruction;
using Run = void (*)(const Instruction &, const Warp &, Mask);

struct Instruction {
    enum { PLAIN, BRANCH, RETURN, EXIT, BARRIER, COLLECTIVE } kind = PLAIN;
    Run run = nullptr;
    std::vector<int> operands; // registers from 0 up, constants from -1 down
    int64_t offset = 0;        // of an address; for a branch, its target
    int guard = -1;
    bool is_negated = false;
};

// Of the code that was compiled for the card. Where the driver would compile it, they are not known.
struct Needs {
    int registers = 32;
    size_t shared = 0;
    int most_threads() const;
};

struct Kernel {
    Needs needs;
    std::vector<Instruction> code;
    std::vector<uint64_t> constants;                   // each one LANES times
    std::vector<std::pair<size_t, size_t>> parameters; // offset and size
    size_t registers = SPECIALS, local_size = 0, shared_size = 0, parameters_size = 0;
};

struct Module {
    std::string text;
    int architecture = 0; // 70 for compute capability 7.0
    std::map<std::string, uint64_t> variables;
};

struct Dim3 {
    unsigned x, y, z;
};

Module load_module(const char *fat_binary, int capability); // the newest PTX that such a card takes
std::optional<Needs> compiled_needs(const char *fat_binary, int capability, const std::string &kernel); // for its family
std::optional<Needs> needs_in(std::string_view code, const std::string &kernel);
Kernel decode(Module &module, const std::string &name);
Run semantics(const std::vector<std::string> &opcode); // of add.rn.f32, split at the dots
void launch(const Kernel &kernel, Dim3 grid, Dim3 block, size_t shared, void **arguments);
