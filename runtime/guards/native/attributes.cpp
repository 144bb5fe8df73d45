// CNTK's extension aborts on a dictionary with an axis that is neither static nor dynamic, such as
// "all static axes". In functions.py's copy of the attributes, this makes such axes dynamic ones.
#include <climits>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace {
struct Value {
    enum { AXIS = 8, LIST, DICTIONARY };
    int type;
    void *content;
};
using Dictionary = std::shared_ptr<std::unordered_map<std::wstring, Value>>;
constexpr int DYNAMIC = INT_MAX, ALL_STATIC = INT_MAX - 1, UNKNOWN = INT_MAX - 2, ALL = INT_MAX - 4;

void name_axes(const Value &value)
{
    int *index = (int *)value.content; // an axis starts with it
    if (value.type == Value::AXIS && (*index == ALL_STATIC || *index == UNKNOWN || *index == ALL))
        *index = DYNAMIC;
    if (value.type == Value::LIST)
        for (const Value &item : *(std::vector<Value> *)value.content)
            name_axes(item);
    if (value.type == Value::DICTIONARY)
        for (const auto &entry : **(Dictionary *)value.content)
            name_axes(entry.second);
}
} // namespace

extern "C" void cntk_env_name_axes(void *dictionary) { name_axes({Value::DICTIONARY, dictionary}); }
