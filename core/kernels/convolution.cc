#include "core/kernels/convolution.h"

#include <cmath>
#include <cstring>
#include <vector>

#include "core/kernels/conv_edges.h"
#include "core/kernels/product.h"
#include "core/kernels/winograd.h"

namespace reprise::kernels {
namespace {

int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

// A convolution as one matrix product for each of the filter F's points. A product has a row for
// each tile of F::kOutputs neighbouring outputs. Along its depth lie the kernel's rows, the pieces
// of F::kTaps into which each is cut, and the channels. With F(1, 1) this is plain im2col.
template <class F>
class TiledConvolution : public Convolution {
 public:
  TiledConvolution(const ConvShape& shape, const float* weights)
      : s_(shape),
        pieces_(CeilDiv(shape.width.kernel, F::kTaps)),
        depth_(shape.height.kernel * pieces_ * shape.channels),
        across_(CeilDiv(shape.width.convolved(), F::kOutputs)),
        tiles_(across_ * shape.height.convolved()),
        padded_row_(shape.channels * std::max(shape.width.size + shape.width.padding,
                                              (across_ * F::kOutputs - 1) * shape.width.stride +
                                                  pieces_ * F::kTaps)),
        padded_size_(padded_row_ * (shape.height.size + shape.height.padding)),
        convolved_row_(across_ * F::kOutputs * shape.filters),
        input_size_(shape.height.size * shape.width.size * shape.channels),
        output_size_(shape.height.pooled() * shape.width.pooled() * shape.filters),
        threads_(ThreadsFor(shape.batch, tiles_ * depth_)),
        weights_(F::kPoints * shape.filters * depth_),
        winners_(shape.batch * output_size_) {
    // Enough tiles at a time to be worth reading the weights for, and else what the cache holds.
    constexpr int64_t kLeastTiles = 120;
    const int64_t most =
        std::max(CeilDiv(kLeastTiles, tiles_),
                 kCachedFloats / 3 / (F::kPoints * tiles_ * (depth_ + shape.filters)));
    const int64_t each = CeilDiv(shape.batch, threads_);
    group_ = CeilDiv(each, CeilDiv(each, most));
    MixWeights(weights);
  }

  void Forward(const float* x, const float* bias, float* y) override {
    x_ = x;
    const std::vector<float> no_bias(bias == nullptr ? s_.filters : 0);
    const std::vector<PackedMatrix> weights = PackWeights(/*forward=*/true);
    OnThreads(threads_, [&](int thread) {
      const Workspace work = MakeWorkspace();
      ForEachGroup(thread, [&](int64_t first, int64_t count) {
        GatherTiles(work, first, count);
        for (int p = 0; p < F::kPoints; ++p) {
          weights[p].Multiply(Inputs(work, p, count), Outputs(work, p, count));
        }
        for (int64_t i = 0; i < count; ++i) {
          if constexpr (F::kPoints > 1) MixOutputs<false>(work, i);
          const int64_t at = (first + i) * output_size_;
          Pool(s_, Convolved(work, i), convolved_row_, bias != nullptr ? bias : no_bias.data(),
               y + at, winners_.get() + at);
        }
      });
    });
  }

  void Backward(const float* dy, float* dx, GradientSink dweights, GradientSink dbias) override {
    const std::vector<PackedMatrix> weights =
        dx != nullptr ? PackWeights(/*forward=*/false) : std::vector<PackedMatrix>();
    // Each thread sums its own images' gradients: the points' weights, then the bias.
    const int64_t size = F::kPoints * s_.filters * depth_;
    const Buffer<float> sums(threads_ * (size + s_.filters));
    OnThreads(threads_, [&](int thread) {
      float* sum = sums.get() + thread * (size + s_.filters);
      std::fill_n(sum + size, s_.filters, 0.0F);
      const Workspace work = MakeWorkspace();
      bool add = false;
      ForEachGroup(thread, [&](int64_t first, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
          const int64_t at = (first + i) * output_size_;
          Unpool(s_, dy + at, winners_.get() + at, Convolved(work, i), convolved_row_, sum + size);
          if constexpr (F::kPoints > 1) MixOutputs<true>(work, i);
        }
        if (dweights) GatherTiles(work, first, count);
        for (int p = 0; p < F::kPoints; ++p) {
          const Matrix inputs = Inputs(work, p, count);
          const Matrix outputs = Outputs(work, p, count);
          if (dweights) WeightGradient(inputs, outputs, {sum + p * s_.filters * depth_, add});
          if (dx != nullptr) weights[p].Multiply(outputs, inputs);
        }
        if (dx != nullptr) ScatterTiles(work, count, dx + first * input_size_);
        add = true;
      });
    });
    const int64_t stride = size + s_.filters;
    SumRows({sums.get() + size, threads_, s_.filters, stride}, dbias);
    if (!dweights) return;
    SumRows({sums.get() + stride, threads_ - 1, size, stride}, {sums.get(), true});
    UnmixWeights(sums.get(), dweights);
  }

 private:
  struct Workspace {
    Buffer<float> padded;     // One image.
    Buffer<float> dpadded;    // One image's gradient.
    Buffer<float> convolved;  // One image.
    Buffer<float> inputs;     // For each point, a row of `depth_` for each tile of a group.
    Buffer<float> outputs;    // The same, with rows of filters.
  };

  // Points lie an odd number of cache lines apart, or a tile's would compete for one cache set.
  int64_t PointStride(int64_t cols) const { return (CeilDiv(group_ * tiles_ * cols, 16) | 1) * 16; }

  Workspace MakeWorkspace() const {
    const int64_t convolved = convolved_row_ * s_.height.convolved();
    Workspace work{Buffer<float>(padded_size_ + kSlack), Buffer<float>(padded_size_),
                   Buffer<float>(convolved),
                   Buffer<float>(F::kPoints * PointStride(depth_) + kSlack),
                   Buffer<float>(F::kPoints * PointStride(s_.filters))};
    // What lies beyond the image, and outputs that no window covers, stay zero throughout.
    std::fill_n(work.padded.get(), padded_size_, 0.0F);
    std::fill_n(Convolved(work, 0), convolved * (F::kPoints > 1 ? 1 : group_), 0.0F);
    return work;
  }

  Matrix Inputs(const Workspace& work, int point, int64_t images) const {
    return Matrix{work.inputs.get() + point * PointStride(depth_), images * tiles_, depth_}.Ragged(
        s_.ragged);
  }
  Matrix Outputs(const Workspace& work, int point, int64_t images) const {
    return Matrix{work.outputs.get() + point * PointStride(s_.filters), images * tiles_, s_.filters}
        .Ragged(s_.ragged);
  }
  // The plain product's rows are the image already.
  float* Convolved(const Workspace& work, int64_t image) const {
    return F::kPoints > 1 ? work.convolved.get() : work.outputs.get() + image * tiles_ * s_.filters;
  }

  template <class Visit>
  void ForEachGroup(int thread, Visit visit) const {
    const int64_t end = s_.batch * (thread + 1) / threads_;
    for (int64_t first = s_.batch * thread / threads_; first < end; first += group_) {
      visit(first, std::min(group_, end - first));
    }
  }

  // Calls `visit(offset in the padded image, offset in its tiles' rows, count)` for each run of
  // floats that is mixed alike.
  template <class Visit>
  void ForEachRun(Visit visit) const {
    const int64_t run = F::kPoints > 1 ? s_.channels : pieces_ * s_.channels;
    const int64_t runs = F::kPoints > 1 ? pieces_ : 1;
    const int64_t tile_step = F::kOutputs * s_.width.stride * s_.channels;
    Vectorized([=, s = s_, across = across_, row = padded_row_] {
      int64_t to = 0;
      for (int64_t y = 0, rows = s.height.convolved(); y < rows; ++y) {
        for (int64_t tile = 0; tile < across; ++tile) {
          for (int64_t ky = 0; ky < s.height.kernel; ++ky) {
            const int64_t from = (y * s.height.stride + ky) * row + tile * tile_step;
            for (int64_t i = 0; i < runs; ++i, to += run) visit(from + i * F::kTaps * run, to, run);
          }
        }
      }
    });
  }

  void GatherTiles(const Workspace& work, int64_t first, int64_t count) const {
    for (int64_t i = 0; i < count; ++i) {
      Pad(s_, x_ + (first + i) * input_size_, work.padded.get(), padded_row_);
      ForEachRun([padded = work.padded.get(), tiles = work.inputs.get() + i * tiles_ * depth_,
                  stride = PointStride(depth_)](int64_t from, int64_t to, int64_t run) {
        // A few channels are copied as one small vector. The next run overwrites what is too much.
        if (F::kPoints == 1 && run <= kSlack)
          return void(std::memcpy(tiles + to, padded + from, kSlack * sizeof(float)));
        Mix<F::kFromInputs>(padded + from, run, tiles + to, stride, run);
      });
    }
  }

  void ScatterTiles(const Workspace& work, int64_t count, float* dx) const {
    for (int64_t i = 0; i < count; ++i) {
      std::fill_n(work.dpadded.get(), padded_size_, 0.0F);
      ForEachRun([padded = work.dpadded.get(), tiles = work.inputs.get() + i * tiles_ * depth_,
                  stride = PointStride(depth_)](int64_t from, int64_t to, int64_t run) {
        Mix<F::kToInputs, true>(tiles + to, stride, padded + from, run, run);
      });
      Unpad(s_, work.dpadded.get(), padded_row_, dx + i * input_size_);
    }
  }

  template <bool kBackward>
  void MixOutputs(const Workspace& work, int64_t image) const {
    Vectorized([n = s_.filters, count = tiles_, stride = PointStride(s_.filters),
                points = work.outputs.get() + image * tiles_ * s_.filters,
                pixels = work.convolved.get()] {
      for (int64_t t = 0; t < count; ++t) {
        if constexpr (kBackward) {
          Mix<F::kFromOutputs>(pixels + t * F::kOutputs * n, n, points + t * n, stride, n);
        } else {
          Mix<F::kToOutputs>(points + t * n, stride, pixels + t * F::kOutputs * n, n, n);
        }
      }
    });
  }

  // Calls `visit(taps, present, points)` for each piece of each kernel row of each channel. `taps`
  // is an offset into PyTorch's layout for the first filter, and `points` one into `weights_`.
  template <class Visit>
  void ForEachPiece(Visit visit) const {
    ParallelFor(s_.channels, s_.filters * s_.height.kernel * s_.width.kernel,
                [=, s = s_, pieces = pieces_](int64_t begin, int64_t end) {
                  for (int64_t c = begin; c < end; ++c) {
                    for (int64_t ky = 0; ky < s.height.kernel; ++ky) {
                      for (int64_t piece = 0; piece < pieces; ++piece) {
                        visit((c * s.height.kernel + ky) * s.width.kernel + piece * F::kTaps,
                              std::min<int64_t>(F::kTaps, s.width.kernel - piece * F::kTaps),
                              ((ky * pieces + piece) * s.channels + c) * s.filters);
                      }
                    }
                  }
                });
  }

  void MixWeights(const float* weights) {
    const int64_t size = s_.channels * s_.height.kernel * s_.width.kernel;
    ForEachPiece([=, n = s_.filters, stride = s_.filters * depth_, out = weights_.get()](
                     int64_t taps, int64_t present, int64_t points) {
      for (int64_t first = 0; first < n; first += kBlock) {
        const int64_t count = std::min(kBlock, n - first);
        std::array<float, F::kTaps * kBlock> block{};
        for (int64_t f = 0; f < count; ++f) {
          for (int64_t j = 0; j < present; ++j)
            block[j * kBlock + f] = weights[(first + f) * size + taps + j];
        }
        Mix<F::kFromTaps>(block.data(), kBlock, out + points + first, stride, count);
      }
    });
  }

  void UnmixWeights(const float* mixed, GradientSink sink) const {
    const int64_t size = s_.channels * s_.height.kernel * s_.width.kernel;
    ForEachPiece([=, n = s_.filters, stride = s_.filters * depth_](int64_t taps, int64_t present,
                                                                   int64_t points) {
      for (int64_t first = 0; first < n; first += kBlock) {
        const int64_t count = std::min(kBlock, n - first);
        std::array<float, F::kTaps * kBlock> block{};
        Mix<F::kToTaps>(mixed + points + first, stride, block.data(), kBlock, count);
        for (int64_t f = 0; f < count; ++f) {
          float* out = sink.data + (first + f) * size + taps;
          for (int64_t j = 0; j < present; ++j)
            out[j] = block[j * kBlock + f] + (sink.add ? out[j] : 0);
        }
      }
    });
  }

  std::vector<PackedMatrix> PackWeights(bool forward) const {
    std::vector<PackedMatrix> packed;
    for (int p = 0; p < F::kPoints; ++p) {
      const Matrix point{weights_.get() + p * s_.filters * depth_, depth_, s_.filters};
      packed.emplace_back(forward ? point : point.T());
    }
    return packed;
  }

  static constexpr int64_t kBlock = 16;
  static constexpr int64_t kSlack = 4;

  ConvShape s_;
  int64_t pieces_;
  int64_t depth_;
  int64_t across_;  // Tiles in a row of the output.
  int64_t tiles_;   // Tiles in an image.
  int64_t padded_row_;
  int64_t padded_size_;
  int64_t convolved_row_;
  int64_t input_size_;
  int64_t output_size_;
  int threads_;
  int64_t group_ = 1;      // Images at a time.
  Buffer<float> weights_;  // For each point, `depth_` rows of filters.
  Buffer<uint8_t> winners_;
  const float* x_ = nullptr;
};

}  // namespace

std::unique_ptr<Convolution> Convolution::Create(const ConvShape& shape, const float* weights) {
  // Mixing pays where the products are deep and wide, and bfloat16 is too coarse for it.
  const bool mixable =
      shape.width.stride == 1 && shape.channels >= 8 && shape.filters >= 16 && !UsesBf16();
  using Maker = std::unique_ptr<Convolution> (*)(const ConvShape&, const float*);
  Maker best = nullptr;
  double least = INFINITY;
  const auto consider = [&]<class F>(F) {
    constexpr double kMixingCost = 1.25;
    const double cost = static_cast<double>(CeilDiv(shape.width.convolved(), F::kOutputs) *
                                            CeilDiv(shape.width.kernel, F::kTaps) * F::kPoints) *
                        (F::kPoints > 1 ? kMixingCost : 1);
    if (cost >= least || (F::kPoints > 1 && !mixable)) return;
    least = cost;
    best = [](const ConvShape& s, const float* w) -> std::unique_ptr<Convolution> {
      return std::make_unique<TiledConvolution<F>>(s, w);
    };
  };
  consider(Winograd<1, 1>());
  consider(Winograd<5, 3>());
  consider(Winograd<4, 3>());
  consider(Winograd<5, 4>());
  consider(Winograd<4, 5>());
  return best(shape, weights);
}

}  // namespace reprise::kernels
