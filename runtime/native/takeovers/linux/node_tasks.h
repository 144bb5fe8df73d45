// The tasks by which a plan does a node's work.
#pragma once
#include "kernels/plans.h"
#include "networks.h"

using Node = ComputationNodeBase;
using Tasks = std::vector<std::unique_ptr<kernels::Task>>;
using Pass = void (Node::*)(size_t step); // forward or backward

// Gives nothing if the node must be called at each step. CNTK makes a gradient at its first use,
// and those that this has made are listed: they are yet to be set to zero.
std::optional<Tasks> tasks_of(Node &node, Pass pass, std::vector<kernels::Extent> &unzeroed);

bool is_delay(const Node &node);
bool is_plain_delay(Node &node); // as the next two need it to be
std::unique_ptr<kernels::Task> values_of_delay(Node &node);
std::unique_ptr<kernels::Task> gradient_of_delay(Node &node);
