// One thread's scorers. In an experiment, a forced variable's own family leaves that row out, so
// children may be scored on different tables.
#pragma once

#include "scores/family.hpp"

struct Worker {
    std::vector<FamilyScorer> scorers;
    Set table_of;  // by child

    FamilyScorer& of(int child) { return scorers[table_of[child]]; }
};
