#pragma once

#include <string_view>

#include "core/data/column.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

// Calls `visit` with each code point of valid UTF-8.
template <class Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    size_t size = 1;
    while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
    visit(text.substr(0, size));
    text.remove_prefix(size);
  }
}

// A column of text as a list of tokens a row. The items of a list or a tree are tokens already.
Column Tokenize(const Column& text, const v1::TextInput& spec);

}  // namespace reprise
