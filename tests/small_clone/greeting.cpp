// It has two habits of CNTK's source. It relies on <memory> to bring <stdexcept>, and it has warnings.
#include <memory>
#include <string>

static void require_a_name(const std::string &path)
{
    int never_used;
    if (path.empty())
        throw std::runtime_error("no name");
}

#include <boost/filesystem/path.hpp>

std::string greeting(const std::string &path)
{
    require_a_name(path);
    return "hello " + boost::filesystem::path(path).stem().string();
}
