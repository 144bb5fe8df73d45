#include <string>

std::string describe(const std::string &wire);

int main() { return describe("\x08\x96\x01\x12\x02hi") == "x: 150 name: \"hi\"" ? 0 : 1; }
