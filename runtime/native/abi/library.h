// The classes behind CNTK's Python: the graph as users build it, and the trainer.
#pragma once
#include "abi/nodes.h"
#include <climits>
#include <iosfwd>
#include <utility>

namespace CNTK {

class Dictionary;
class Function;
class Value;
using FunctionPtr = std::shared_ptr<Function>;

enum class DataType : unsigned { FLOAT = 1, DOUBLE = 2 };

// An axis starts with its index. These stand for the axes that have none.
enum AxisIndex {
    DYNAMIC_AXIS = INT_MAX,
    ALL_STATIC_AXES = INT_MAX - 1,
    UNKNOWN_AXES = INT_MAX - 2,
    ALL_AXES = INT_MAX - 4,
};

// A list's content is a std::vector of these, and a dictionary's a shared pointer to a
// std::unordered_map from std::wstring to these.
struct DictionaryValue {
    enum Type { AXIS = 8, LIST, DICTIONARY };
    int type;
    void *content;
};

class Variable {
    const void *methods;
    std::shared_ptr<void> fields;
    std::shared_ptr<void> graph;

public:
    explicit Variable(const FunctionPtr &function); // its only output
    DataType GetDataType() const;
    // For a placeholder in a block's body, the variable outside that it stands for.
    const Variable &BlockFunctionVariableMapping() const;
    bool exists() const { return fields != nullptr; }
    bool operator==(const Variable &other) const { return fields == other.fields; }
};

// Each placeholder of a block's body, with the variable that it stands for.
using Operands = std::vector<std::pair<Variable, Variable>>;

struct BlockFunction {
    void InferOutputs(std::vector<Variable> &outputs);
    Operands CompositeArgumentsMap() const;
    std::vector<Variable> DetermineInputs(const FunctionPtr &body, const Operands &operands,
                                          const std::wstring &name) const;

    FunctionPtr &body() { return layout::field_of<FunctionPtr>(this, layout::BLOCK_BODY); }

    const std::wstring &operation() const
    {
        return layout::field_of<std::wstring>(this, layout::BLOCK_OPERATION);
    }

    std::vector<Variable> &inputs()
    {
        return layout::field_of<std::vector<Variable>>(this, layout::FUNCTION_INPUTS);
    }
};

struct CompositeFunction {
    static void GetNodeOutputOrGradient(Variable variable, std::shared_ptr<Value> &value,
                                        std::shared_ptr<ComputationNodeBase> &node,
                                        bool is_gradient);
};

struct Trainer {
    // save_checkpoint and training sessions go through this, on the main rank alone.
    void Save(const std::wstring &name, const std::vector<DictionaryValue> &learners,
              const Dictionary &users_state, const Dictionary &ranks_state);
};

std::shared_ptr<std::fstream> GetFstream(const std::wstring &name, bool to_read);

} // namespace CNTK
