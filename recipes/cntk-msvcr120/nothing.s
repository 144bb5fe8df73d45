# For the two hooks that only debuggers and C++ type information use.
    .text
    .globl nothing
nothing:
    ret
