// Reads what a kernel takes of a multiprocessor from the code that NVIDIA's compiler made for it.
#include "ptx.h"
#include <cstring>
#include <elf.h>

std::optional<Needs> needs_in(std::string_view code, const std::string &kernel)
{
    constexpr int SIZED = 4, REGISTER_COUNT = 0x2f; // a form and a kind of the records in .nv.info
    auto *file = (const Elf64_Ehdr *)code.data();
    auto *sections = (const Elf64_Shdr *)&code[file->e_shoff];
    auto header = [&](const std::string &name) -> const Elf64_Shdr * {
        for (const Elf64_Shdr *each = sections; each < sections + file->e_shnum; each++)
            if (name == &code[sections[file->e_shstrndx].sh_offset + each->sh_name]) return each;
        return nullptr;
    };
    auto section = [&](const char *name) { return code.substr(header(name)->sh_offset, header(name)->sh_size); };
    const Elf64_Shdr *text = header(".text." + kernel), *shared = header(".nv.shared." + kernel);
    if (!text) return {};

    // CUDA 10 keeps the count in the section's header, and later compilers in a record.
    Needs needs{int(text->sh_info >> 24), shared ? shared->sh_size : 0};
    auto *symbols = (const Elf64_Sym *)section(".symtab").data();
    const char *names = section(".strtab").data();
    for (std::string_view records = section(".nv.info"); !records.empty();) {
        struct {
            uint8_t form, kind;
            uint16_t size;
            uint32_t symbol, value;
        } record{};
        memcpy(&record, records.data(), std::min(sizeof record, records.size()));
        if (record.kind == REGISTER_COUNT && kernel == names + symbols[record.symbol].st_name) needs.registers = record.value;
        records.remove_prefix(4 + (record.form == SIZED ? record.size : 0));
    }
    REQUIRE(needs.registers > 0, INVALID_PTX);
    return needs;
}

// A block has 65,536 registers. A thread's are counted in eights, and warps in fours.
int Needs::most_threads() const { return std::min(1024, 65536 / ((registers + 7) / 8 * 8 * LANES) / 4 * 4 * LANES); }
