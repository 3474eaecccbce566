#include "core/model/layers/operations.h"

#include <ATen/Context.h>
#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/data/batch/tensors.h"
#include "core/model/record.h"

namespace reprise {

void SeedAten(at::Device device, Pass& pass) {
  at::Generator generator = at::globalContext().defaultGenerator(device);
  generator.set_current_seed(pass.random.Next());
}

Flow LookUp(const Flow& flow, const Pass& pass) {
  const at::Tensor& ids = flow.values;
  if (!pass.kernels) {
    return flow.With(at::embedding(flow.table, ids.clamp_min(0)) * ids.ge(0).unsqueeze(-1));
  }
  at::DimVector sizes(ids.sizes());
  sizes.push_back(flow.table.size(1));
  const at::Tensor rows = NewTensor(sizes);
  kernels::GatherRows(AsMatrix(flow.table), Integers(ids).data(), AsMatrix(rows));
  return flow.With(
      Record(rows, flow.table, {}, [ids, table = flow.table](const at::Tensor& dy, bool) {
        at::Tensor dtable = NewTensor(table.sizes());
        kernels::Fill(AsMatrix(dtable), 0);
        kernels::ScatterAddRows(AsMatrix(dy), Integers(ids).data(), AsMatrix(dtable));
        return dtable;
      }));
}

at::Tensor WithinLengths(const Flow& flow) {
  return at::arange(flow.values.size(1))
      .lt(IndexTensor(flow.lengths).unsqueeze(1))
      .to(flow.values.device());
}

at::Tensor WithPadding(const Flow& flow, double filler) {
  if (flow.lengths.empty()) return flow.values;
  return flow.values.where(WithinLengths(flow).unsqueeze(-1), filler);
}

Flow AtLeast(const Flow& sequences, int64_t steps) {
  Flow longer = sequences.With(WithPadding(sequences, 0));
  for (int64_t& length : longer.lengths) length = std::max(length, steps);
  const int64_t lacking = steps - longer.values.size(1);
  if (lacking > 0) longer.values = at::constant_pad_nd(longer.values, {0, 0, 0, lacking});
  return longer;
}

std::vector<int64_t> LengthsOf(const Flow& flow) {
  if (!flow.lengths.empty()) return flow.lengths;
  return std::vector<int64_t>(flow.values.size(0), flow.values.size(1));
}

}  // namespace reprise
