// Where the fields lie in the objects of Microsoft's Linux binaries, in bytes. Those never change.
#pragma once
#include "abi/release.h"
#include <cstddef>
#include <cstring>
#include <typeinfo>

namespace layout {

constexpr size_t MATRIX_SIZE = 136;
constexpr size_t MATRIX_SPARSE_STORAGE = 24;

constexpr size_t GENERATOR_DEVICE = 8;
constexpr size_t GENERATOR_STATE = 16; // a theirs::Twister

constexpr size_t GEOMETRY_TABLES_SIZE = 176;

constexpr size_t NODE_NEEDS_GRADIENT = 40;
constexpr size_t NODE_MAY_LEND_VALUE = 42;
constexpr size_t NODE_IS_IN_A_LOOP = 48;
constexpr size_t NODE_TIME_STAMP = 56;
constexpr size_t NODE_NAME = 224;
constexpr size_t NODE_INPUTS = 256;
constexpr size_t NODE_SHAPE = 288;
constexpr size_t NODE_SEQUENCES = 512;
constexpr size_t NODE_OVERWRITER = 552;
constexpr size_t NODE_BACKWARD_NEEDS_VALUE = 560;
constexpr size_t NODE_VALUE = 568;
constexpr size_t NODE_GRADIENT = 584;
constexpr size_t CROP_LEFT = 752;
constexpr size_t CROP_TOP = 760;
constexpr size_t CONVOLUTION_STRIDE = 1168;
constexpr size_t CONVOLUTION_IS_PADDED = 1432;
constexpr size_t CONVOLUTION_IS_TRANSPOSED = 1924;
constexpr size_t CONVOLUTION_ENGINE = 2200;
constexpr size_t CONVOLUTION_DILATION = IS_2_5_1 ? 2248 : 2216;
constexpr size_t DISTRIBUTION_GENERATOR = 720;
constexpr size_t DROPOUT_GENERATOR = 744;
constexpr size_t SAMPLER_GENERATOR = 728;
constexpr size_t SAMPLER_REPEATS = 768;
constexpr size_t SAMPLER_COUNT = 776;
constexpr size_t USER_FUNCTION_STATE = 920;

constexpr size_t LOOP_NODES = 568;
constexpr size_t LOOP_DIRECTION = 612;

// The places of two methods in a node's table of them.
constexpr size_t FORWARD_METHOD = 32;
constexpr size_t BACKWARD_METHOD = 96;

// These come after a number of the node's own type.
template <class T> constexpr size_t DELAY_STEPS = 744 + sizeof(T);
template <class T> constexpr size_t DELAY_OLD_VALUE = (IS_2_5_1 ? 944 : 952) + 2 * sizeof(T);
template <class T> constexpr size_t DELAY_OLD_SEQUENCES = DELAY_OLD_VALUE<T> + 16;

constexpr size_t LEARNER_PARAMETERS = 8;
constexpr size_t LEARNER_RATES = 32;
constexpr size_t LEARNER_COUNTS = 104;
constexpr size_t LEARNERS_LIST = 32;
constexpr size_t BLOCK_MOMENTUM_SAMPLES_IN_BLOCK = 440;
constexpr size_t BLOCK_MOMENTUM_OWN_SAMPLES = 448;

constexpr size_t TRANSFORMER_SETTINGS = 240;

constexpr size_t FUNCTION_INPUTS = 24;
constexpr size_t BLOCK_BODY = 248;
constexpr size_t BLOCK_OPERATION = 264;

template <class Field> Field &field_of(const void *object, size_t offset)
{
    return *reinterpret_cast<Field *>(static_cast<char *>(const_cast<void *>(object)) + offset);
}

constexpr const char *MATRIX_OF_FLOATS = "MatrixIfE";
constexpr const char *MATRIX_OF_DOUBLES = "MatrixIdE";

constexpr const char *ONEDNN = "libcntk-onednn.so";
constexpr const char *IMAGE_READER = "libcntk-image-reader.so";
constexpr const char *OPENCV = "libopencv_imgproc.so.3.1";
constexpr const char *OPENCV_RESIZE =
    "_ZN2cv6resizeERKNS_11_InputArrayERKNS_12_OutputArrayENS_5Size_IiEEddi";
constexpr const char *OPENCV_PAD =
    "_ZN2cv14copyMakeBorderERKNS_11_InputArrayERKNS_12_OutputArrayEiiiiiRKNS_7Scalar_IdEE";

// An object's class is named by the type information that comes before its table of methods.
inline bool class_name_has(const void *object, const char *word)
{
    const auto *methods = field_of<const std::type_info *const *>(object, 0);
    return std::strstr(methods[-1]->name(), word) != nullptr;
}

} // namespace layout
