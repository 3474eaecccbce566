#pragma once

#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/train/generate.h"

namespace reprise {

// Draws text from a language model, a character at a time.
class Sampler {
 public:
  Sampler(const v1::JobSpec& spec, const Model& model, const v1::Preprocessing& preprocessing);

  std::string Continue(const Sampling& sampling) const;

 private:
  std::vector<int64_t> Encode(const std::string& text) const;

  const v1::JobSpec& spec_;
  const Model& model_;
  const v1::Preprocessing& preprocessing_;
  // Whether all that the model remembers is recurrent state. Otherwise it rereads a window.
  bool recurrent_;
  std::vector<int64_t> token_of_class_;
};

}  // namespace reprise
