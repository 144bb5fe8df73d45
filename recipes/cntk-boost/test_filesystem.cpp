#define BOOST_TEST_DYN_LINK
#define BOOST_TEST_MODULE filesystem
#include <boost/filesystem.hpp>
#include <boost/test/unit_test.hpp>
#include <boost/version.hpp>

BOOST_AUTO_TEST_CASE(makes_and_removes_folders)
{
    BOOST_CHECK_EQUAL(BOOST_VERSION, 106000);
    BOOST_CHECK(boost::filesystem::create_directories("outer/inner"));
    BOOST_CHECK_EQUAL(boost::filesystem::canonical("outer/inner/..").filename().string(), "outer");
    BOOST_CHECK_EQUAL(boost::filesystem::remove_all("outer"), 2u);
}
