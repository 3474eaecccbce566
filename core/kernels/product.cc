#include "core/kernels/product.h"

#include <absl/container/node_hash_map.h>

#include <array>
#include <bit>
#include <cmath>
#include <oneapi/dnnl/dnnl.hpp>

#include "core/kernels/cpu.h"

namespace reprise::kernels {
namespace {

using Desc = dnnl::memory::desc;
using Type = dnnl::memory::data_type;

// Below this size, waking a second thread costs more than it saves.
int ThreadsForProduct(int64_t multiplications) {
  return multiplications < (1 << 19) ? 1 : omp_get_max_threads();
}

// Where an instruction set is faster with other choices than oneDNN's own.
struct Tuning {
  // A product with no side shorter than this takes oneDNN's second choice, its classic GEMM.
  int64_t gemm_from = INT64_MAX;
  // A sum over more rows than this is cut to fit the cache, as a ragged one always is.
  int64_t longest_whole_sum = INT64_MAX;
  // Whether a factor that fits the cache serves as well in plain rows as in oneDNN's layout.
  bool plain_rows = false;
};

const Tuning& Tuned() {
  static const Tuning kTuning = []() -> Tuning {
    if (BestIsa() == Isa::kAvx512) return {.plain_rows = true};
    if (BestIsa() == Isa::kAvx2) return {.gemm_from = 512, .longest_whole_sum = 512};
    return {};
  }();
  return kTuning;
}

const dnnl::engine& Engine() {
  static const dnnl::engine kEngine(dnnl::engine::kind::cpu, 0);
  return kEngine;
}

int64_t RowsOf(const Matrix& m) { return m.transposed ? m.cols : m.rows; }
int64_t ColsOf(const Matrix& m) { return m.transposed ? m.rows : m.cols; }
Type OperandType() { return UsesBf16() ? Type::bf16 : Type::f32; }

Desc Describe(const Matrix& m, Type type) {
  using Dims = dnnl::memory::dims;
  return {{RowsOf(m), ColsOf(m)}, type, m.transposed ? Dims{1, m.stride} : Dims{m.stride, 1}};
}

// A compiled primitive and its arguments, ready to be pointed at data.
class Call {
 public:
  Call(const dnnl::primitive_desc_base& description, std::initializer_list<int> arguments)
      : primitive_(description.get()),
        scratch_size_(static_cast<int64_t>(description.scratchpad_desc().get_size())) {
    for (const int argument : arguments) Bind(description, argument);
    Bind(description, DNNL_ARG_SCRATCHPAD);
  }

  void Run(std::initializer_list<const void*> data) const {
    thread_local const dnnl::stream stream(Engine());
    thread_local Buffer<char> scratch;
    thread_local int64_t scratch_size = 0;
    if (scratch_size < scratch_size_) scratch = Buffer<char>(scratch_size = scratch_size_);
    auto memory = memories_.begin();
    for (const void* pointer : data) memory++->set_data_handle(const_cast<void*>(pointer));
    memory->set_data_handle(scratch.get());
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), stream.get(), static_cast<int>(arguments_.size()),
                               arguments_.data()),
        "a oneDNN primitive failed");
  }

 private:
  void Bind(const dnnl::primitive_desc_base& description, int argument) {
    memories_.emplace_back(description.query_md(dnnl::query::exec_arg_md, argument), Engine(),
                           nullptr);
    arguments_.push_back({argument, memories_.back().get()});
  }

  dnnl::primitive primitive_;
  int64_t scratch_size_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

// What `make` gave for this key on this thread before. Compiling takes half a millisecond.
template <size_t kSize, class Make>
const auto& Cached(const std::array<int64_t, kSize>& key, Make make) {
  thread_local absl::node_hash_map<std::array<int64_t, kSize>, decltype(make())> cache;
  constexpr size_t kMaxEntries = 4096;
  auto entry = cache.find(key);
  if (entry != cache.end()) return entry->second;
  if (cache.size() == kMaxEntries) cache.clear();
  return cache.emplace(key, make()).first->second;
}

dnnl::primitive_attr Attributes(const ProductOptions& options = {}) {
  dnnl::post_ops then;
  if (options.scale != 1) then.append_eltwise(dnnl::algorithm::eltwise_linear, options.scale, 0);
  if (options.add) then.append_sum();
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(then);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  attributes.set_deterministic(true);
  return attributes;
}

// The layout in which oneDNN likes a right-hand factor of this shape.
const Desc& PackedLayout(int64_t rows, int64_t cols) {
  return Cached(std::array<int64_t, 3>{rows, cols, UsesBf16()}, [&] {
    constexpr int64_t kTypicalRows = 32;
    const ThreadLimit alone(1);
    return dnnl::matmul::primitive_desc(
               Engine(), Describe({nullptr, kTypicalRows, rows}, OperandType()),
               Desc({rows, cols}, OperandType(), dnnl::memory::format_tag::any),
               Describe({nullptr, kTypicalRows, cols}, Type::f32))
        .weights_desc();
  });
}

// A factor as the product reads it: itself, or a copy rounded to bfloat16.
class Operand {
 public:
  explicit Operand(const Matrix& m) : shape_(m), data_(m.data) {
    if (!UsesBf16()) return;
    shape_.stride = m.cols;
    data_ = (rounded_ = Buffer<uint16_t>(m.rows * m.cols)).get();
    ParallelFor(m.rows, m.cols, [m, out = rounded_.get()](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        ForEachLane(m.cols, [in = m.Row(row), to = out + row * m.cols](int64_t c) {
          const auto bits = std::bit_cast<uint32_t>(in[c]);
          const uint32_t to_even = std::isnan(in[c]) ? 0 : 0x7fff + ((bits >> 16) & 1);
          to[c] = static_cast<uint16_t>((bits + to_even) >> 16);
        });
      }
    });
  }
  Operand(const Matrix& shape, const void* packed) : shape_(shape), data_(packed), packed_(true) {}

  const Matrix& shape() const { return shape_; }
  const void* data() const { return data_; }
  // Tells apart the layouts that a matrix of one shape can have.
  int64_t layout() const { return packed_ ? 0 : shape_.stride * (shape_.transposed ? -1 : 1); }
  Desc desc() const {
    return packed_ ? PackedLayout(RowsOf(shape_), ColsOf(shape_)) : Describe(shape_, OperandType());
  }

 private:
  Matrix shape_;
  const void* data_;
  bool packed_ = false;
  Buffer<uint16_t> rounded_;
};

dnnl::matmul::primitive_desc ChooseKernel(const Operand& a, const Operand& b, const Matrix& out,
                                          const ProductOptions& options) {
  const Desc bias = options.bias != nullptr ? Describe({nullptr, 1, out.cols}, Type::f32) : Desc();
  const auto first_choice = [&] {
    return dnnl::matmul::primitive_desc(Engine(), a.desc(), b.desc(), bias,
                                        Describe(out, Type::f32), Attributes(options));
  };
  if (std::min({out.rows, out.cols, ColsOf(a.shape())}) >= Tuned().gemm_from) {
    auto choice = first_choice();
    if (choice.next_impl() && std::string_view(choice.impl_info_str()).starts_with("gemm"))
      return choice;
  }
  return first_choice();
}

void MultiplyWhole(const Operand& a, const Operand& b, const Matrix& out,
                   const ProductOptions& options) {
  const int64_t depth = ColsOf(a.shape());
  const int threads = ThreadsForProduct(out.rows * out.cols * depth);
  const ThreadLimit limit(threads);
  const int64_t flags = (options.add ? 1 : 0) | (options.bias != nullptr ? 2 : 0) |
                        (UsesBf16() ? 4 : 0) | threads << 3;
  const std::array key{
      out.rows,   out.cols,   depth, a.layout(),
      b.layout(), out.stride, flags, int64_t{std::bit_cast<int32_t>(options.scale)}};
  Cached(key, [&] {
    return Call(ChooseKernel(a, b, out, options),
                {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_BIAS, DNNL_ARG_DST});
  }).Run({a.data(), b.data(), options.bias, out.data});
}

// Calls `visit(first, count)` on all the rows: at once, or if they are ragged, in pieces from a
// small set of sizes up to `most`.
template <class Visit>
void ForEachPiece(const Matrix& m, int64_t most, Visit visit) {
  for (int64_t first = 0, count = 0; first < m.rows; first += count) {
    count = std::min(m.rows - first, m.ragged ? most : m.rows);
    if (m.ragged && count > 32) {
      count -=
          count % std::max<int64_t>(32, static_cast<int64_t>(std::bit_floor<uint64_t>(count) / 8));
    }
    visit(first, count);
  }
}

void MultiplyRows(const Matrix& a, const Operand& b, const Matrix& out,
                  const ProductOptions& options, int64_t most = INT64_MAX) {
  ForEachPiece(a, most, [&](int64_t first, int64_t count) {
    MultiplyWhole(Operand(a.Rows(first, count)), b, out.Rows(first, count), options);
  });
}

}  // namespace

void Multiply(Matrix a, Matrix b, Matrix out, const ProductOptions& options) {
  if (!a.transposed) return MultiplyRows(a, Operand(b), out, options);
  if (a.rows == 0 && !options.add) Fill(out, 0);
  // oneDNN does not cut a long sum to fit the cache where its shape is odd.
  constexpr int64_t kPieceOfSum = 256;
  const bool cut = a.ragged || a.rows > Tuned().longest_whole_sum;
  if (!cut || b.transposed) return MultiplyWhole(Operand(a), Operand(b), out, options);
  ForEachPiece(a.Ragged(), kPieceOfSum, [&](int64_t first, int64_t count) {
    MultiplyWhole(Operand(a.Rows(first, count)), Operand(b.Rows(first, count)), out,
                  {.add = options.add || first > 0,
                   .bias = first == 0 ? options.bias : nullptr,
                   .scale = options.scale});
  });
}

void WeightGradient(Matrix dy, Matrix x, GradientSink sink) {
  if (sink) Multiply(dy.T(), x, {sink.data, dy.cols, x.cols}, {.add = sink.add});
}

void TransposeEach(const float* in, int64_t count, int64_t rows, int64_t cols, float* out) {
  const int threads = ThreadsFor(count, rows * cols);
  const ThreadLimit limit(threads);
  Cached(std::array<int64_t, 4>{count, rows, cols, threads}, [&] {
    const dnnl::memory::dims sizes{count, rows, cols};
    return Call(dnnl::reorder::primitive_desc(
                    Engine(), {sizes, Type::f32, dnnl::memory::format_tag::abc}, Engine(),
                    {sizes, Type::f32, dnnl::memory::format_tag::acb}, Attributes()),
                {DNNL_ARG_FROM, DNNL_ARG_TO});
  }).Run({in, out});
}

PackedMatrix::PackedMatrix(Matrix b) : shape_(b) {
  if (Tuned().plain_rows && !b.transposed && !UsesBf16() && b.rows * b.cols <= kCachedFloats) {
    // Each row must start on a cache line, and rows must not all compete for one cache set.
    if (b.stride % 16 == 0 && b.stride % 512 != 0) return;
    shape_.stride = ((b.cols + 15) / 16 | 1) * 16;
    const auto rows = std::make_shared<Buffer<float>>(b.rows * shape_.stride);
    data_ = {rows, shape_.data = rows->get()};
    ParallelFor(b.rows, b.cols, [b, to = shape_](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) std::copy_n(b.Row(row), b.cols, to.Row(row));
    });
    return;
  }
  shape_.data = nullptr;
  const Desc& layout = PackedLayout(RowsOf(b), ColsOf(b));
  const auto buffer = std::make_shared<Buffer<char>>(layout.get_size());
  data_ = {buffer, buffer->get()};
  const int threads = ThreadsFor(b.rows, b.cols);
  const ThreadLimit limit(threads);
  Cached(std::array<int64_t, 6>{b.rows, b.cols, b.stride, b.transposed, UsesBf16(), threads}, [&] {
    return Call(dnnl::reorder::primitive_desc(Engine(), Describe(b, Type::f32), Engine(), layout,
                                              Attributes()),
                {DNNL_ARG_FROM, DNNL_ARG_TO});
  }).Run({b.data, data_.get()});
}

void PackedMatrix::Multiply(Matrix a, Matrix out, const ProductOptions& options) const {
  constexpr int64_t kLargestPiece = 128;
  MultiplyRows(a, shape_.data != nullptr ? Operand(shape_) : Operand(shape_, data_.get()), out,
               options, kLargestPiece);
}

}  // namespace reprise::kernels
