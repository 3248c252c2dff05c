// A symmetric matrix whose rows are replaced one after another.
#pragma once

#include <algorithm>
#include <cstddef>

// Writing a column touches a cache line in every row. So the latest rows are mirrored into their
// columns several at a time, and before that only into the rows that are read.
class SymmetricMatrix {
public:
    SymmetricMatrix(double* entries, size_t n) : entries(entries), n(n) {}
    ~SymmetricMatrix() { mirror_pending(); }

    const double* row(size_t i) {
        const bool is_pending = first_pending <= i && i < next;
        for (size_t j = is_pending ? i + 1 : first_pending; j < next; ++j) {
            entries[i * n + j] = entries[j * n + i];
        }
        return entries + i * n;
    }

    void replace_next_row(const double* values) {
        std::copy_n(values, n, entries + next++ * n);
        if (next - first_pending == most_pending) mirror_pending();
    }

private:
    static constexpr size_t most_pending = 16;
    double* entries;
    size_t n, first_pending = 0, next = 0;

    void mirror_pending() {
        for (size_t i = 0; i < n; ++i) row(i);
        first_pending = next;
    }
};
