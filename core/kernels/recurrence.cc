#include "core/kernels/recurrence.h"

#include "core/kernels/cells.h"
#include "core/kernels/product.h"

namespace reprise::kernels {
namespace {

// Lanes need no waiting between steps, but each reads all the weights, so they pay only while those
// fit in a core's cache. Larger layers share out each step's product instead.
int LanesFor(const Matrix& weight_hh, int64_t rows) {
  const int64_t size = weight_hh.rows * weight_hh.cols;
  return size > kCachedFloats ? 1 : ThreadsFor(rows / 4, size);
}

template <class Work>
void WithCell(CellKind kind, Work work) {
  if (kind == CellKind::kRnn) work(RnnCell());
  if (kind == CellKind::kLstm) work(LstmCell());
  if (kind == CellKind::kGru) work(GruCell());
}

}  // namespace

Recurrence::Recurrence(CellKind cell, RecurrentParameters<Matrix> parameters,
                       std::span<const int64_t> lengths, int64_t steps, bool reverse)
    : cell_(cell),
      parameters_(parameters),
      units_(parameters.weight_hh.cols),
      packing_(Pack(lengths, steps, LanesFor(parameters.weight_hh, std::ssize(lengths)), reverse)) {
  const int64_t places = std::ssize(packing_.positions);
  gates_ = Allocate(places, parameters.weight_hh.rows);
  recurrent_ = cell == CellKind::kGru ? Allocate(places, gates_.cols) : gates_;
  h_before_ = Allocate(places, units_);
  c_ = Allocate(places, cell == CellKind::kLstm ? units_ : 0);
  first_c_ = Allocate(std::ssize(lengths), c_.cols);
}

Matrix Recurrence::Allocate(int64_t rows, int64_t cols) {
  return Matrix{buffers_.emplace_back(rows * cols).get(), rows, cols}.Ragged(packing_.ragged);
}

void Recurrence::Forward(Matrix x, const int64_t* ids, Matrix state, Matrix y) {
  const Matrix bias = Allocate(1, gates_.cols);
  SumRows(parameters_.bias_ih, {bias.data, false});
  if (cell_ != CellKind::kGru) SumRows(parameters_.bias_hh, {bias.data, true});

  Matrix folded;
  if (ids != nullptr) {
    for (const int64_t position : packing_.positions) ids_.push_back(ids[position]);
    inputs_ = x;
    // The row before the first serves the id -1, whose input is all zeros.
    folded = Allocate(1 + x.rows, gates_.cols).Rows(1, x.rows).Ragged(false);
    std::copy_n(bias.data, bias.cols, folded.Row(-1));
  } else {
    inputs_ = Allocate(gates_.rows, x.cols);
    GatherRows(x, packing_.positions.data(), inputs_);
  }
  Multiply(inputs_, parameters_.weight_ih.T(), ids != nullptr ? folded : gates_,
           {.bias = bias.data});
  WithCell(cell_, [&]<class Cell>(Cell) { ForwardSteps<Cell>(folded, state, y); });
}

template <class Cell>
void Recurrence::ForwardSteps(Matrix folded, Matrix state, Matrix y) {
  const PackedMatrix weights(parameters_.weight_hh.T());
  const ProductOptions options{.add = !Cell::kKeepsPartsApart,
                               .bias = Cell::kKeepsPartsApart ? parameters_.bias_hh.data : nullptr};
  OnThreads(static_cast<int>(packing_.lanes.size()), [&](int which) {
    const Packing::Lane& lane = packing_.lanes[which];
    for (size_t i = 0; i < lane.rows.size(); ++i) {
      const auto start = [&](int64_t offset, int64_t count, float* to) {
        if (state.data == nullptr) return void(std::fill_n(to, count, 0.0F));
        std::copy_n(state.Row(lane.rows[i]) + offset, count, to);
      };
      start(0, units_, h_before_.Row(lane.first + static_cast<int64_t>(i)));
      start(units_, c_.cols, first_c_.Row(lane.rows[i]));
    }
    for (int64_t step = 0, first = lane.first; step < std::ssize(lane.counts); ++step) {
      const int64_t count = lane.counts[step];
      const int64_t going_on = step + 1 < std::ssize(lane.counts) ? lane.counts[step + 1] : 0;
      for (int64_t place = first; folded.data != nullptr && place < first + count; ++place) {
        std::copy_n(folded.Row(ids_[place]), gates_.cols, gates_.Row(place));
      }
      weights.Multiply(h_before_.Rows(first, count), recurrent_.Rows(first, count), options);
      ParallelFor(count, gates_.cols * 4, [=, this, &lane](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t place = first + i;
          float* h = y.Row(packing_.positions[place]);
          Cell::Forward(RowAt(lane, step, first, i), h);
          if (i < going_on) {
            std::copy_n(h, units_, h_before_.Row(place + count));
          } else if (state.data != nullptr) {
            std::copy_n(c_.Row(place), c_.cols, std::copy_n(h, units_, state.Row(lane.rows[i])));
          }
        }
      });
      first += count;
    }
  });
}

CellRow Recurrence::RowAt(const Packing::Lane& lane, int64_t step, int64_t first, int64_t i) const {
  const int64_t place = first + i;
  return {
      .units = units_,
      .gates = gates_.Row(place),
      .recurrent = recurrent_.Row(place),
      .h_before = h_before_.Row(place),
      .c_before = step == 0 ? first_c_.Row(lane.rows[i]) : c_.Row(place - lane.counts[step - 1]),
      .c = c_.Row(place)};
}

template <class Cell>
void Recurrence::BackwardSteps(Matrix dy) {
  const PackedMatrix weights(parameters_.weight_hh);
  OnThreads(static_cast<int>(packing_.lanes.size()), [&](int which) {
    const Packing::Lane& lane = packing_.lanes[which];
    const int64_t rows = std::ssize(lane.rows);
    const Buffer<float> carried(2 * rows * units_);
    std::fill_n(carried.get(), 2 * rows * units_, 0.0F);
    const Matrix dh{carried.get(), rows, units_};
    const Matrix dc{dh.Row(rows), rows, units_};
    int64_t first = lane.first;
    for (const int64_t count : lane.counts) first += count;
    for (int64_t step = std::ssize(lane.counts) - 1; step >= 0; --step) {
      const int64_t count = lane.counts[step];
      first -= count;
      ParallelFor(count, gates_.cols * 2, [=, this, &lane](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          Cell::Backward(RowAt(lane, step, first, i),
                         {dy.Row(packing_.positions[first + i]), dh.Row(i), dc.Row(i)});
        }
      });
      if (step == 0) break;
      weights.Multiply(recurrent_.Rows(first, count), dh.Rows(0, count),
                       {.add = Cell::kKeepsPartsApart});
    }
  });
}

void Recurrence::Backward(Matrix dy, Matrix dx, const RecurrentParameters<GradientSink>& sinks) {
  WithCell(cell_, [&]<class Cell>(Cell) { BackwardSteps<Cell>(dy); });
  WeightGradient(recurrent_, h_before_, sinks.weight_hh);

  // The gradient of each input row's part of the gates, and of the bias in that part.
  Matrix dparts = gates_;
  const Matrix dbias = Allocate(1, gates_.cols);
  if (!ids_.empty()) {
    const Matrix all = Allocate(1 + inputs_.rows, gates_.cols).Ragged(false);
    Fill(all, 0);
    for (int64_t& id : ids_) ++id;
    ScatterAddRows(gates_, ids_.data(), all);
    SumRows(all, {dbias.data, false});
    dparts = all.Rows(1, inputs_.rows);
  } else {
    SumRows(gates_, {dbias.data, false});
  }
  SumRows(dbias, sinks.bias_ih);
  SumRows(cell_ == CellKind::kGru ? recurrent_ : dbias, sinks.bias_hh);
  WeightGradient(dparts, inputs_, sinks.weight_ih);

  if (dx.data == nullptr) return;
  if (!ids_.empty()) return Multiply(dparts, parameters_.weight_ih, dx, {.add = true});
  Multiply(dparts, parameters_.weight_ih, inputs_);
  ScatterAddRows(inputs_, packing_.positions.data(), dx);
}

}  // namespace reprise::kernels
