// Calls each library through its header.
#include <bzlib.h>
#include <cassert>
#include <mpi.h>
#include <opencv2/opencv.hpp>
#include <zip.h>
#include <zlib.h>

int main()
{
    int major, minor, error;
    assert(MPI_Get_version(&major, &minor) == MPI_SUCCESS && major == 3);

    std::vector<uchar> png;
    assert(cv::imencode(std::string(".png"), cv::Mat(2, 2, CV_8U, cv::Scalar(7)), png));
    assert(cv::imdecode(png, cv::IMREAD_GRAYSCALE).at<uchar>(1, 1) == 7);

    assert(!zip_open("absent.zip", 0, &error) && error == ZIP_ER_NOENT);
    assert(crc32(0, reinterpret_cast<const Bytef *>("123456789"), 9) == 0xCBF43926);
    assert(BZ2_bzlibVersion()[0] == '1');
}
