#pragma once

#include "core/model/parameter.h"
#include "reprise/v1/model.pb.h"

namespace reprise {

Initializer Constant(double value);
Initializer Normal(double deviation);
Initializer Uniform(double bound);
// PyTorch's default for most weights and biases: uniform within 1/√fan.
Initializer UniformForFan(int64_t fan);
Initializer Xavier();

Initializer Chosen(const v1::Init& init);

}  // namespace reprise
