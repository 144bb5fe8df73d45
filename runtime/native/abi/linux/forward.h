// The call by which Python evaluates a network.
#pragma once
#include "abi/library.h"
#include <unordered_set>

template <> struct std::hash<::CNTK::Variable> {
    size_t operator()(const ::CNTK::Variable &variable) const;
};

namespace CNTK {

class BackPropState;
using Values = std::unordered_map<Variable, std::shared_ptr<Value>>;
using Variables = std::unordered_set<Variable>;

struct DeviceDescriptor {
    unsigned number;
    int is_gpu;
};

class Function {
public:
    // It keeps what a backward pass from the roots will need.
    std::shared_ptr<BackPropState> Forward(const Values &arguments, Values &outputs,
                                           const DeviceDescriptor &device, const Variables &roots,
                                           const Variables &excluded);
};

} // namespace CNTK
