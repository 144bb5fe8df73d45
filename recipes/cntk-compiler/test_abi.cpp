#include <string>

static_assert(sizeof(std::string) == sizeof(char *), "the old string is one pointer");

int main() { return std::to_string(6 * 7) == "42" ? 0 : 1; }
