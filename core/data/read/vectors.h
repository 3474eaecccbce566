#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "reprise/v1/snapshot.pb.h"

namespace reprise {

// Reads a file in GloVe's text format into the rows of an embedding's table, whose row 0 is for
// unseen words. Returns how many of the vocabulary's words it held.
int64_t ReadWordVectors(const std::string& file, const v1::Vocabulary& vocabulary, int64_t size,
                        std::span<float> table);

}  // namespace reprise
