// The classes behind CNTK's Python: the graph as users build it, and the trainer.
#pragma once
#include "abi/nodes.h"
#include <climits>
#include <utility>

namespace CNTK {

class Dictionary;
class Function;
class Value;
using FunctionPtr = theirs::shared_ptr<Function>;

enum class DataType : unsigned { FLOAT = 1, DOUBLE = 2 };

// An axis starts with its index. These stand for the axes that have none.
enum AxisIndex {
    DYNAMIC_AXIS = INT_MAX,
    ALL_STATIC_AXES = INT_MAX - 1,
    UNKNOWN_AXES = INT_MAX - 2,
    ALL_AXES = INT_MAX - 4,
};

// A list's content is a vector of these, and a dictionary's a shared pointer to an unordered map
// from names to these.
struct DictionaryValue {
    enum Type { AXIS = 8, LIST, DICTIONARY };
    int type;
    void *content;
};

class Variable {
    const void *methods;
    theirs::shared_ptr<void> fields;
    theirs::shared_ptr<void> graph;

public:
    explicit Variable(const FunctionPtr &function); // its only output
    DataType GetDataType() const;
    // For a placeholder in a block's body, the variable outside that it stands for.
    const Variable &BlockFunctionVariableMapping() const;
    bool exists() const { return fields != nullptr; }
    bool operator==(const Variable &other) const { return fields == other.fields; }
};

// Each placeholder of a block's body, with the variable that it stands for.
using Operands = theirs::vector<std::pair<Variable, Variable>>;

struct BlockFunction {
    void InferOutputs(theirs::vector<Variable> &outputs);
    Operands CompositeArgumentsMap() const;
    theirs::vector<Variable> DetermineInputs(const FunctionPtr &body, const Operands &operands,
                                             const theirs::wstring &name) const;

    FunctionPtr &body() { return layout::field_of<FunctionPtr>(this, layout::BLOCK_BODY); }

    const theirs::wstring &operation() const
    {
        return layout::field_of<theirs::wstring>(this, layout::BLOCK_OPERATION);
    }

    theirs::vector<Variable> &inputs()
    {
        return layout::field_of<theirs::vector<Variable>>(this, layout::FUNCTION_INPUTS);
    }
};

struct CompositeFunction {
    static void GetNodeOutputOrGradient(Variable variable, theirs::shared_ptr<Value> &value,
                                        theirs::shared_ptr<ComputationNodeBase> &node,
                                        bool is_gradient);
};

struct Trainer {
    // save_checkpoint and training sessions go through this, on the main rank alone.
    void Save(const theirs::wstring &name, const theirs::vector<DictionaryValue> &learners,
              const Dictionary &users_state, const Dictionary &ranks_state);
};

} // namespace CNTK
