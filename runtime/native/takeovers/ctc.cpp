// forward_backward takes its blank and its labels unchecked. Where no path can spell the labels,
// its gradient is made of rounding errors.
#include "takeovers/support.h"

namespace {

// The states are a mark, a blank, each label with a blank after it, and a mark.
template <class T> void require_a_path(const T *states, size_t count, size_t steps, size_t blank)
{
    size_t needed = 0;
    for (size_t at = 2; at + 2 < count; at += 2) {
        if (states[at] == static_cast<T>(blank))
            refuse({}, "forward_backward has the blank, %zu, among its labels", blank);
        bool repeats = at > 2 && states[at] == states[at - 2];
        needed += repeats ? 2 : 1;
    }
    if (needed > steps) {
        refuse({},
               "the labels of forward_backward need %zu steps, with a blank between equal ones, "
               "but their sequence has %zu",
               needed, steps);
    }
}

} // namespace

namespace Microsoft::MSR::CNTK {

template <class T>
Matrix<T> &Matrix<T>::AssignCTCScore(const Matrix &scores, Matrix &alpha, Matrix &beta,
                                     const Matrix &states, const Matrix &bounds, Matrix &loss,
                                     Numbers lanes, Numbers begins, Numbers lengths,
                                     Numbers state_counts, size_t lane_count, size_t steps,
                                     size_t blank, int delay, bool by_column)
{
    if (size_t classes = scores.GetNumRows(); blank >= classes)
        refuse({}, "the blank of forward_backward, %zu, is not one of its %zu classes", blank,
               classes);
    OnHost<T> given(states);
    for (size_t i = 0; i < lengths.size(); i++) {
        if (begins[i] >= steps || begins[i] + lengths[i] > steps)
            refuse({}, "forward_backward needs whole sequences, and not truncated ones");
        require_a_path(given.data() + i * states.GetNumRows(), state_counts[i], lengths[i], blank);
    }
    return cntks<&Matrix::AssignCTCScore>(this, scores, alpha, beta, states, bounds, loss, lanes,
                                          begins, lengths, state_counts, lane_count, steps, blank,
                                          delay, by_column);
}

template class Matrix<float>;
template class Matrix<double>;

} // namespace Microsoft::MSR::CNTK
