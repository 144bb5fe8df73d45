// A forward pass over a whole network.
#pragma once
#include "networks.h"

// Its nodes, in the order in which they run. It is null outside a pass.
inline thread_local const Nodes *nodes_of_the_pass = nullptr;

// gil.cpp
void run_sharing_the_gil(const Nodes &nodes, const std::function<void(const NodePtr &)> &forward);
