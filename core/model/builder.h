#pragma once

#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/data/table.h"
#include "core/model/layer.h"
#include "core/model/parameter.h"
#include "core/model/shape.h"

namespace reprise {

// What the layers of one model share while it is built.
struct Workshop {
  std::deque<Parameter>& parameters;
  at::Device device;
  Notes notes;
  // A line for each layer: its name, its kind and what it yields.
  std::vector<std::string> outline;
  double weights = 0;
};

// What a layer's constructor works with. It finds its input's shape here and leaves its output's.
class Builder {
 public:
  // `fitted` is the preprocessing of the input that the layers belong to, if they do.
  Builder(Workshop& workshop, std::string section, Shape start, const v1::Fitted* fitted = nullptr);
  // The builder of a layer inside this one's section or layer.
  Builder Inside(const v1::Layer& layer) const;

  Shape shape;

  const std::string& name() const { return scopes_.back(); }
  const v1::Fitted* fitted() const { return fitted_; }
  Workshop& workshop() const { return *workshop_; }

  // Throws unless the input is numbers in one of these layouts, or if there are none, in any.
  void Expect(std::initializer_list<Layout> layouts, std::string_view wanted) const;
  void ExpectNumbers() const { Expect({}, "numbers"); }
  // The error for an input that the layer cannot take.
  Error Misfit(std::string_view wanted) const;

  // Adds `LAYER.name`. `standard` is how it starts unless the layer's `init` says otherwise.
  Parameter& AddWeight(std::string_view name, at::IntArrayRef sizes, Initializer standard);
  Parameter& AddBias(std::string_view name, int64_t size, Initializer standard);
  Parameter& AddBuffer(std::string_view name, at::IntArrayRef sizes, Initializer start,
                       at::ScalarType type = at::kFloat);

 private:
  Workshop* workshop_;
  std::vector<std::string> scopes_;
  const v1::Fitted* fitted_;
  const v1::Layer* layer_ = nullptr;
};

}  // namespace reprise
