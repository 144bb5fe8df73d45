// CNTK's extension aborts on a dictionary with an axis that is neither static nor dynamic, such as
// "all static axes". In python/functions.py's copy of the attributes, this makes them dynamic ones.
#include "abi/library.h"

using CNTK::DictionaryValue;
using Entries = theirs::shared_ptr<theirs::unordered_map<theirs::wstring, DictionaryValue>>;

static void name_axes(const DictionaryValue &value)
{
    if (value.type == DictionaryValue::AXIS) {
        int &index = *static_cast<int *>(value.content);
        if (index == CNTK::ALL_STATIC_AXES || index == CNTK::UNKNOWN_AXES ||
            index == CNTK::ALL_AXES)
            index = CNTK::DYNAMIC_AXIS;
    } else if (value.type == DictionaryValue::LIST) {
        for (const auto &item : *static_cast<theirs::vector<DictionaryValue> *>(value.content))
            name_axes(item);
    } else if (value.type == DictionaryValue::DICTIONARY) {
        for (const auto &entry : **static_cast<Entries *>(value.content))
            name_axes(entry.second);
    }
}

extern "C" void cntk_env_name_axes(void *dictionary)
{
    name_axes({DictionaryValue::DICTIONARY, dictionary});
}
