// A forward pass over a whole network.
#pragma once
#include "networks.h"

// Its nodes, in the order in which they run. It is null outside a pass.
inline thread_local const Nodes *nodes_of_the_pass = nullptr;

size_t numbers_in(const Nodes &nodes); // in all their values, which tells how long a pass takes

void run_sharing_the_gil(const Nodes &nodes, const Action &forward);  // gil.cpp
void offer_for_repetition(const Nodes &nodes, const Action &forward); // repetitions.cpp
