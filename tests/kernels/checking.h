// What the kernels' tests share. Each array has just its own size, so the sanitizer sees any step
// outside it.
#pragma once
#include <initializer_list>
#include <vector>

// A test is run many times, with other numbers each time. Each file makes one of these for each.
struct Test {
    Test(const char *name, void (*body)(), int times);
};

long integer(long low, long high); // both ends are included
long pick(std::initializer_list<long> choices);

// A size on either side of a vector's width, or of a thread's piece, and no larger than that.
long width_up_to(long most);

std::vector<double> numbers(long count); // they are between -2 and 2, and floats hold them exactly
std::vector<double> few_values(long count); // with many ties

template <class T, class From> std::vector<T> as(const std::vector<From> &given)
{
    return {given.begin(), given.end()};
}

// The tolerance is a share of the largest right number, or of 1.
void require_close(const char *what, const std::vector<double> &found,
                   const std::vector<double> &right, double tolerance);
void require(const char *what, bool holds);
