// In a virtual environment, numpy has loaded the system's libstdc++, which may be as old as CNTK's.
// That lacks this function, which today's standard headers call.
#include <new>

namespace std {
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
}
__asm__(".hidden _ZSt28__throw_bad_array_new_lengthv");
