#include "core/data/batch/batch.h"

#include <algorithm>
#include <cmath>

#include "core/data/batch/tensors.h"
#include "core/kernels/images.h"

namespace reprise {
namespace {

int64_t LongestRow(const Column& column, std::span<const int64_t> rows) {
  int64_t longest = 0;
  for (const int64_t row : rows) longest = std::max(longest, column.length(row));
  return longest;
}

// Copies each row's values, padded to `steps`.
template <class To, class From>
void GatherPadded(const Column& column, const std::vector<From>& values,
                  std::span<const int64_t> rows, int64_t steps, To padding, To* out) {
  const int64_t width = column.width();
  // Shuffled rows are far apart, so their cache misses are best taken all at once.
  for (const int64_t row : rows) __builtin_prefetch(values.data() + column.begin(row) * width);
  for (const int64_t row : rows) {
    const int64_t count = column.length(row) * width;
    out = std::copy_n(values.data() + column.begin(row) * width, count, out);
    out = std::fill_n(out, steps * width - count, padding);
  }
}

at::Tensor Gather(const Column& column, std::span<const int64_t> rows, int64_t steps, bool codes,
                  float padding) {
  at::DimVector sizes{std::ssize(rows)};
  if (column.is_list()) sizes.push_back(steps);
  if (!codes || (!column.is_list() && column.width() > 1)) sizes.push_back(column.width());
  at::Tensor tensor = NewTensor(sizes, codes ? at::kLong : at::kFloat);
  if (codes) {
    GatherPadded<int64_t>(column, column.codes, rows, steps, kMissing, Integers(tensor).data());
  } else {
    GatherPadded(column, column.numbers, rows, steps, padding, Floats(tensor));
  }
  return tensor;
}

// The codes, or else the numbers, of the forest's first nodes.
at::Tensor GatherNodes(const Column& column, const Forest& forest, int64_t count) {
  const bool codes = column.numbers.empty();
  const int64_t width = column.width();
  at::Tensor tensor = codes ? NewTensor({count}, at::kLong) : NewTensor({count, width});
  const auto copy = [&](const auto& values, auto* out) {
    for (int64_t node = 0; node < count; ++node) {
      out = std::copy_n(&values[forest.values[node] * width], width, out);
    }
  };
  codes ? copy(column.codes, Integers(tensor).data()) : copy(column.numbers, Floats(tensor));
  return tensor;
}

at::Tensor GatherImages(const Column& column, const v1::Fitted& fitted, const v1::ImageInput& spec,
                        std::span<const int64_t> rows, Random* augmentation) {
  std::vector<kernels::ImageSource> sources;
  sources.reserve(rows.size());
  for (const int64_t row : rows) {
    kernels::ImageSource& source = sources.emplace_back(&column.pixels[row * column.width()]);
    if (augmentation == nullptr) continue;
    source.flip = spec.flip() && augmentation->Below(2) == 1;
    source.down = augmentation->Below(2 * spec.shift() + 1) - spec.shift();
    source.right = augmentation->Below(2 * spec.shift() + 1) - spec.shift();
  }
  const std::vector<int64_t>& shape = column.shape;
  at::Tensor images = NewTensor({std::ssize(rows), shape[0], shape[1], shape[2]});
  kernels::GatherImages(sources, shape[0], shape[1], fitted.mean(), fitted.scale(), Floats(images));
  return images;
}

// Each value as it is, then how far each of its numbers has come through each bin, about 0.
at::Tensor WithBins(const at::Tensor& numbers, const v1::Fitted& fitted) {
  at::Tensor encoded = NewTensorLike(numbers, NumbersWidth(fitted));
  const kernels::Matrix in = AsMatrix(numbers);
  float* out = Floats(encoded);
  for (int64_t row = 0; row < in.rows; ++row) {
    out = std::copy_n(in.Row(row), in.cols, out);
    for (int c = 0; c < fitted.bins_size(); ++c) {
      const float value = in.Row(row)[c];
      const float* edges = fitted.bins(c).edges().data();
      const int count = fitted.bins(c).edges_size() - 1;
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        const float share = (value - edges[i]) / (edges[i + 1] - edges[i]);
        out[i] = (share < 0 ? 0 : share > 1 ? 1 : share) - 0.5F;
      }
      out += count;
    }
  }
  return encoded;
}

Flow GatherInput(const Column& column, const v1::Input& input, std::span<const int64_t> rows) {
  const int64_t steps = LongestRow(column, rows);
  Flow flow{Gather(column, rows, steps, !input.has_number() && !input.has_date(), 0)};
  if (input.has_category()) flow.values = flow.values.view({std::ssize(rows), -1});
  if (std::ranges::any_of(rows, [&](int64_t row) { return column.length(row) != steps; })) {
    for (const int64_t row : rows) flow.lengths.push_back(column.length(row));
  }
  return flow;
}

int64_t CountPresent(const at::Tensor& target) {
  if (target.scalar_type() == at::kLong) {
    return std::ranges::count_if(Integers(target), [](int64_t label) { return label >= 0; });
  }
  return std::count_if(Floats(target), Floats(target) + target.numel(),
                       [](float value) { return !std::isnan(value); });
}

}  // namespace

int64_t NumbersWidth(const v1::Fitted& fitted) {
  int64_t width = fitted.mean_size() + fitted.flagged_size();
  for (const v1::Bins& bins : fitted.bins()) width += bins.edges_size() - 1;
  return width;
}

Batch MakeBatch(const Dataset& data, const v1::ModelSpec& model, std::span<const int64_t> rows,
                Random* augmentation) {
  Batch batch;
  std::shared_ptr<const Forest> forest;
  for (int i = 0; i < model.inputs_size(); ++i) {
    const Column& column = data.inputs[i];
    const v1::Input& input = model.inputs(i);
    const v1::Fitted& fitted = data.preprocessing.inputs(i);
    Flow& flow = batch.inputs.emplace_back();
    if (!column.children.empty()) {
      flow.forest = forest = std::make_shared<Forest>(GatherForest(column, rows));
      flow.values = GatherNodes(column, *forest, forest->leaves());
    } else if (input.has_image()) {
      flow.values = GatherImages(column, fitted, input.image(), rows, augmentation);
    } else {
      flow = GatherInput(column, input, rows);
    }
    if (!fitted.bins().empty()) flow.values = WithBins(flow.values, fitted);
  }
  for (size_t i = 0; i < data.targets.size(); ++i) {
    const Column& column = data.targets[i];
    const bool classes = model.heads(static_cast<int>(i)).task() == v1::Head::TASK_CLASSIFICATION;
    at::Tensor values = column.children.empty()
                            ? Gather(column, rows, LongestRow(column, rows), classes, NAN)
                            : GatherNodes(column, *forest, forest->nodes());
    const int64_t present = CountPresent(values);
    batch.targets.push_back({std::move(values), present});
  }
  return batch;
}

}  // namespace reprise
