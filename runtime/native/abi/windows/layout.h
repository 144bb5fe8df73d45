// Where the fields lie in the objects of Microsoft's Windows binaries, in bytes. Those never
// change.
#pragma once
#include "abi/release.h"
#include <cstddef>
#include <cstdint>
#include <cstring>

static_assert(RELEASE == 270, "only CNTK 2.7 is served on Windows");

namespace layout {

constexpr size_t MATRIX_SIZE = 136;
constexpr size_t MATRIX_SPARSE_STORAGE = 24;

constexpr size_t GENERATOR_DEVICE = 8;
constexpr size_t GENERATOR_STATE = 16; // a theirs::Twister

constexpr size_t GEOMETRY_TABLES_SIZE = 176;

constexpr size_t NODE_NAME = 160;
constexpr size_t NODE_INPUTS = 192;
constexpr size_t NODE_SHAPE = 224;
constexpr size_t NODE_SEQUENCES = 448;
constexpr size_t NODE_OVERWRITER = 488;
constexpr size_t NODE_VALUE = 504;
constexpr size_t NODE_GRADIENT = 520;
constexpr size_t CROP_LEFT = 688;
constexpr size_t CROP_TOP = 696;
constexpr size_t CONVOLUTION_STRIDE = 1104;
constexpr size_t CONVOLUTION_IS_PADDED = 1360;
constexpr size_t CONVOLUTION_IS_TRANSPOSED = 1844;
constexpr size_t CONVOLUTION_ENGINE = 2120;
constexpr size_t CONVOLUTION_DILATION = 2136;
constexpr size_t DISTRIBUTION_GENERATOR = 656;
constexpr size_t DROPOUT_GENERATOR = 680;
constexpr size_t SAMPLER_GENERATOR = 664;
constexpr size_t SAMPLER_REPEATS = 704;
constexpr size_t SAMPLER_COUNT = 712;
constexpr size_t USER_FUNCTION_STATE = 840;

// These come after a number of the node's own type.
template <class T> constexpr size_t DELAY_STEPS = 680 + sizeof(T);
template <class T> constexpr size_t DELAY_OLD_VALUE = 904 + 2 * sizeof(T);
template <class T> constexpr size_t DELAY_OLD_SEQUENCES = DELAY_OLD_VALUE<T> + 16;

constexpr size_t LEARNER_PARAMETERS = 8;
constexpr size_t LEARNER_RATES = 32;
constexpr size_t LEARNER_COUNTS = 72;
constexpr size_t LEARNERS_LIST = 64;
constexpr size_t BLOCK_MOMENTUM_SAMPLES_IN_BLOCK = 392;
constexpr size_t BLOCK_MOMENTUM_OWN_SAMPLES = 400;

constexpr size_t TRANSFORMER_SETTINGS = 280;

constexpr size_t FUNCTION_INPUTS = 24;
constexpr size_t BLOCK_BODY = 264;
constexpr size_t BLOCK_OPERATION = 280;

template <class Field> Field &field_of(const void *object, size_t offset)
{
    return *reinterpret_cast<Field *>(static_cast<char *>(const_cast<void *>(object)) + offset);
}

constexpr const char *MATRIX_OF_FLOATS = "$Matrix@M";
constexpr const char *MATRIX_OF_DOUBLES = "$Matrix@N";

constexpr const char *ONEDNN = nullptr; // it is not built for Windows
constexpr const char *OPENCV = "opencv_world310.dll";
constexpr const char *OPENCV_RESIZE =
    "?resize@cv@@YAXAEBV_InputArray@1@AEBV_OutputArray@1@V?$Size_@H@1@NNH@Z";
constexpr const char *OPENCV_PAD =
    "?copyMakeBorder@cv@@YAXAEBV_InputArray@1@AEBV_OutputArray@1@HHHHHAEBV?$Scalar_@N@1@@Z";

// Before an object's table of methods comes a pointer to this. Its places count from the DLL's
// start.
struct Locator {
    uint32_t unused[3];
    uint32_t place_of_type;
    uint32_t place_of_bases;
    uint32_t own_place;
};

inline bool class_name_has(const void *object, const char *word)
{
    constexpr size_t NAME_IN_TYPE = 16;
    const Locator *locator = field_of<const Locator *const *>(object, 0)[-1];
    const char *library = reinterpret_cast<const char *>(locator) - locator->own_place;
    return std::strstr(library + locator->place_of_type + NAME_IN_TYPE, word) != nullptr;
}

} // namespace layout
