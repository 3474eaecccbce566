#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>

#include "core/data/batch/tensors.h"
#include "core/data/read/vectors.h"
#include "core/kernels/bag.h"
#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {
namespace {

// The mean row of each run of `length` ids. An embedding is the case of one id a run.
class Embedding : public Layer {
 public:
  Embedding(const v1::Embedding& spec, bool bag, Builder& builder)
      : bag_(bag),
        table_(builder.AddWeight("weight", {builder.shape.width, spec.size()}, Normal(1))) {
    table_.sparse = spec.sparse();
    if (spec.has_vectors()) StartFromVectors(spec.vectors(), builder);
  }

  Flow Forward(const Flow& flow, Pass& pass) override {
    const at::Tensor& ids = flow.values;
    // Left for the next layer, which may do better than look each token up.
    if (!bag_ && !table_.sparse) return {ids, flow.lengths, flow.forest, table_.value};

    at::DimVector sizes(ids.sizes().slice(0, bag_ ? 1 : ids.dim()));
    sizes.push_back(table_.value.size(1));
    const int64_t length = bag_ ? ids.size(1) : 1;
    const at::Tensor means = pass.kernels ? NewTensor(sizes) : PlainMeans(ids, length).view(sizes);
    if (pass.kernels) {
      kernels::MeanOfRows(AsMatrix(table_.value), Integers(ids).data(), length, AsMatrix(means));
    }
    at::Tensor recorded = Record(
        means, ids, {&table_}, [=, this, kernels = pass.kernels](const at::Tensor& dy, bool) {
          Store(kernels ? SpreadOverIds(dy, ids, length) : PlainSpread(dy, ids, length));
          return at::Tensor();
        });
    return bag_ ? Flow{recorded} : flow.With(recorded);
  }

 private:
  void StartFromVectors(const std::string& file, const Builder& builder) {
    if (builder.fitted()->vocabularies_size() != 1)
      throw builder.Misfit("words, since it has `vectors`");
    table_.initializer = [file, words = builder.fitted()->vocabularies(0),
                          random = table_.initializer, notes = builder.workshop().notes](
                             at::Tensor& table, const at::Generator& g) {
      random(table, g);
      const int64_t found = ReadWordVectors(file, words, table.size(1),
                                            {Floats(table), static_cast<size_t>(table.numel())});
      notes(fmt::format("{} has vectors for {} of {} words", file, found, words.words_size()));
    };
  }

  // [runs, length, 1]: each id's weight in its mean.
  static at::Tensor Shares(const at::Tensor& ids, int64_t length) {
    const at::Tensor present = ids.view({-1, length, 1}).ge(0);
    return present / present.sum(1, /*keepdim=*/true).clamp_min(1);
  }

  at::Tensor PlainMeans(const at::Tensor& ids, int64_t length) const {
    const at::Tensor rows =
        at::embedding(table_.value.detach(), ids.view({-1, length}).clamp_min(0));
    return (rows * Shares(ids, length)).sum(1);
  }

  static Gradient PlainSpread(const at::Tensor& dy, const at::Tensor& ids, int64_t length) {
    return SumByRow(ids.flatten(),
                    (dy.view({-1, 1, dy.size(-1)}) * Shares(ids, length)).flatten(0, 1));
  }

  static Gradient SpreadOverIds(const at::Tensor& dy, const at::Tensor& ids, int64_t length) {
    std::vector<int64_t> places(ids.numel());
    std::vector<int64_t> distinct(ids.numel());
    distinct.resize(
        kernels::NumberDistinct(Integers(ids).data(), ids.numel(), places.data(), distinct.data()));
    Gradient gradient{NewTensor({std::ssize(distinct), dy.size(-1)}), IndexTensor(distinct)};
    std::fill_n(Floats(gradient.values), gradient.values.numel(), 0.0F);
    kernels::SpreadOverRows(AsMatrix(dy), places.data(), length, AsMatrix(gradient.values));
    return gradient;
  }

  void Store(Gradient gradient) {
    if (table_.sparse) return table_.AddRows(std::move(gradient));
    at::Tensor& dense = table_.value.mutable_grad();
    if (!dense.defined()) dense = at::zeros_like(table_.value);
    dense.index_add_(0, gradient.rows, gradient.values);
  }

  bool bag_;
  Parameter& table_;
};

}  // namespace

std::unique_ptr<Layer> MakeEmbedding(const v1::Layer& spec, Builder& builder) {
  Shape& shape = builder.shape;
  if (!shape.tokens) throw builder.Misfit("tokens");
  if (spec.has_bag() && shape.layout != Layout::kSequence) throw builder.Misfit("a sequence");
  const v1::Embedding& settings = spec.has_bag() ? spec.bag() : spec.embedding();
  auto layer = std::make_unique<Embedding>(settings, spec.has_bag(), builder);
  shape = spec.has_bag() ? Shape{Layout::kVector, settings.size()}
                         : Shape{shape.layout, settings.size(), shape.length};
  return layer;
}

std::unique_ptr<Layer> MakeOneHot(const v1::Layer& /*spec*/, Builder& builder) {
  constexpr int64_t kMostTokens = 10'000;
  if (!builder.shape.tokens || builder.shape.width > kMostTokens) {
    throw builder.Misfit(fmt::format("tokens of at most {} (try `embedding`)", kMostTokens));
  }
  builder.shape.tokens = false;
  return StatelessLayer([identity = at::eye(builder.shape.width, builder.workshop().device)](
                            const Flow& flow, const Pass&) {
    return Flow{flow.values, flow.lengths, flow.forest, identity};
  });
}

}  // namespace reprise
