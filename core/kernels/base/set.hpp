#pragma once

#include <vector>

// Indices of variables, or of columns or rows where a comment says so.
using Set = std::vector<int>;
