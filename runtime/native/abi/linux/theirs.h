// On Linux, CNTK was built with the standard library that we use.
#pragma once
#include "kernels/dropout.h"
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace theirs {

// NOLINTBEGIN(misc-unused-using-decls)
using kernels::Twister;
using std::get_deleter;
using std::map;
using std::shared_ptr;
using std::unordered_map;
using std::vector;
using std::weak_ptr;
using std::wstring;
// NOLINTEND(misc-unused-using-decls)

} // namespace theirs
