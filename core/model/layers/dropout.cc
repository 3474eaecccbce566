#include <ATen/Functions.h>

#include "core/data/batch/tensors.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {

at::Tensor Dropout(const at::Tensor& input, double rate, Pass& pass) {
  if (!pass.training || rate == 0) return input;
  if (!pass.kernels) {
    SeedAten(input.device(), pass);
    return at::dropout(input, rate, /*train=*/true);
  }
  const auto drop = [rate, key = pass.random.Next()](const at::Tensor& values, bool) {
    at::Tensor kept = NewTensor(values.sizes());
    kernels::Dropout(Floats(values), Floats(kept), values.numel(), rate, key);
    return kept;
  };
  return Record(drop(input.contiguous(), true), input, {}, drop);
}

std::unique_ptr<Layer> MakeDropout(const v1::Layer& spec, Builder& builder) {
  builder.ExpectNumbers();
  return StatelessLayer([rate = spec.dropout().rate()](const Flow& flow, Pass& pass) {
    return flow.With(Dropout(flow.values, rate, pass));
  });
}

}  // namespace reprise
