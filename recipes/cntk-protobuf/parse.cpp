#include "point.pb.h"

std::string describe(const std::string &wire)
{
    Point point;
    return point.ParseFromString(wire) ? point.ShortDebugString() : "unparsable";
}
