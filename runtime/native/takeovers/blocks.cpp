// Some of CNTK's operations are blocks whose body is wrong for certain shapes. Those may be known
// only later, when a placeholder is replaced or a model is loaded. Whenever CNTK works such a
// block's shape out, this lets python/blocks.py look at the body, and put another in its place.
#include "abi/cntks.h"
#include "abi/library.h"
#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

using CNTK::BlockFunction;
using CNTK::Variable;

namespace {

using Inspector = void (*)(const wchar_t *operation, BlockFunction *block);

Inspector inspector = nullptr;
std::vector<std::wstring> inspected_operations;
thread_local std::string refusal; // no exception may pass through Python
thread_local size_t replaced_bodies = 0;

} // namespace

extern "C" {

void cntk_env_inspect_blocks(const wchar_t *operation, Inspector given)
{
    inspected_operations.emplace_back(operation);
    inspector = given;
}

// The inspector calls these. The first two fill in an empty Variable.
void cntk_env_output_of_body(BlockFunction *block, Variable *output)
{
    *output = Variable(block->body());
}

bool cntk_env_operand_of(const Variable *placeholder, Variable *operand)
{
    *operand = placeholder->BlockFunctionVariableMapping();
    return operand->exists();
}

// `pairs` has each of the body's placeholders, followed by its operand.
void cntk_env_replace_body(BlockFunction *block, const CNTK::FunctionPtr *body,
                           const Variable *const *pairs, size_t count)
{
    CNTK::Operands operands;
    for (size_t i = 0; i < count; i++)
        operands.emplace_back(*pairs[2 * i], *pairs[2 * i + 1]);
    try {
        block->inputs() = block->DetermineInputs(*body, operands, block->operation());
        block->body() = *body;
        replaced_bodies++;
    } catch (const std::exception &error) {
        refusal = error.what();
    }
}

void cntk_env_refuse_block(const char *cause) { refusal = cause; }

} // extern "C"

namespace CNTK {

void BlockFunction::InferOutputs(theirs::vector<Variable> &outputs)
{
    std::wstring_view name = operation();
    if (std::count(inspected_operations.begin(), inspected_operations.end(), name) > 0)
        inspector(operation().c_str(), this);
    if (!refusal.empty())
        throw std::invalid_argument(std::exchange(refusal, {}));
    size_t before = replaced_bodies;
    cntks<&BlockFunction::InferOutputs>(this, outputs);
    if (replaced_bodies != before) // a block inside this one may have other constants now
        inputs() = DetermineInputs(body(), CompositeArgumentsMap(), operation());
}

} // namespace CNTK
