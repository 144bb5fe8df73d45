// The columns of a minibatch that are no gaps between its sequences.
#pragma once
#include "abi/nodes.h"
#include "takeovers/support.h"

template <class T> class RealColumns {
    int device;
    std::vector<T> columns; // the number of each real one
    std::vector<T> places;  // each column's place among those, or -1

    void gather(std::vector<T> &numbers, const Matrix<T> &from, bool adds, Matrix<T> &to)
    {
        Matrix<T> indices(1, numbers.size(), device);
        indices.SetValue(1, numbers.size(), device, numbers.data());
        to.DoGatherColumnsOf(adds ? 1 : 0, indices, from, 1); // it passes over a negative index
    }

public:
    RealColumns(const MBLayout &sequences, const Matrix<T> &x) : device(x.GetDeviceId())
    {
        OnHost<char> is_real(sequences.GetColumnsValidityMask(device));
        for (size_t column = 0; column < x.GetNumCols(); column++) {
            places.push_back(is_real[column] ? static_cast<T>(columns.size()) : -1);
            if (is_real[column])
                columns.push_back(static_cast<T>(column));
        }
    }

    std::unique_ptr<Matrix<T>> of(const Matrix<T> &all)
    {
        auto real = std::make_unique<Matrix<T>>(all.GetNumRows(), columns.size(), device);
        gather(columns, all, false, *real);
        return real;
    }

    void put_back(const Matrix<T> &real, bool adds, Matrix<T> &all)
    {
        if (!adds)
            all.SetValue(0);
        gather(places, real, true, all);
    }
};
