#include <ATen/Functions.h>
#include <ATen/core/grad_mode.h>

#include "core/data/batch/tensors.h"
#include "core/kernels/recurrence.h"
#include "core/model/initializers.h"
#include "core/model/layers/layers.h"
#include "core/model/layers/operations.h"
#include "core/model/record.h"

namespace reprise {
namespace {

using kernels::CellKind;

// One direction of one of the stacked layers.
class Direction {
 public:
  Direction(CellKind cell, int64_t inputs, int64_t units, int64_t level, bool reverse,
            Builder& builder)
      : cell_(cell), units_(units), reverse_(reverse) {
    const std::string suffix = fmt::format("_l{}{}", level, reverse ? "_reverse" : "");
    const int64_t gates = units * (cell == CellKind::kLstm ? 4 : cell == CellKind::kGru ? 3 : 1);
    p_ = {&builder.AddWeight("weight_ih" + suffix, {gates, inputs}, UniformForFan(units)),
          &builder.AddWeight("weight_hh" + suffix, {gates, units}, UniformForFan(units)),
          &builder.AddBias("bias_ih" + suffix, gates, UniformForFan(units)),
          &builder.AddBias("bias_hh" + suffix, gates, UniformForFan(units))};
    state_name_ = builder.name() + suffix;
  }

  at::Tensor Forward(const Flow& flow, Pass& pass) const {
    // A small vocabulary is cheaper to put through the input weights than its tokens are.
    const bool folds =
        pass.kernels && flow.table.defined() && flow.table.size(0) * 2 < flow.values.numel();
    if (flow.table.defined() && !folds) return Forward(LookUp(flow, pass), pass);
    const at::Tensor state = FirstState(flow.values.size(0), pass);
    return pass.kernels ? WithKernel(flow, state) : Plain(flow, state);
  }

 private:
  // Each row's h, then c, to be overwritten by the last. Undefined where nothing is carried.
  at::Tensor FirstState(int64_t rows, const Pass& pass) const {
    if (pass.carried == nullptr) return {};
    at::Tensor& carried = (*pass.carried)[state_name_];
    const at::Tensor before = carried;
    carried = p_.bias_ih->value.new_zeros({rows, units_ * (cell_ == CellKind::kLstm ? 2 : 1)});
    if (before.defined() && before.size(0) >= rows) carried.copy_(before.narrow(0, 0, rows));
    return carried;
  }

  at::Tensor WithKernel(const Flow& flow, const at::Tensor& state) const {
    const at::Tensor x = (flow.table.defined() ? flow.table : flow.values).contiguous();
    const at::Tensor y = NewTensor({flow.values.size(0), flow.values.size(1), units_});
    if (!flow.lengths.empty()) kernels::Fill(AsMatrix(y), 0);
    const auto kernel = std::make_shared<kernels::Recurrence>(
        cell_,
        kernels::RecurrentParameters<kernels::Matrix>{
            AsMatrix(p_.weight_ih->value), AsMatrix(p_.weight_hh->value),
            AsMatrix(p_.bias_ih->value), AsMatrix(p_.bias_hh->value)},
        LengthsOf(flow), y.size(1), reverse_);
    kernel->Forward(AsMatrix(x), flow.table.defined() ? Integers(flow.values).data() : nullptr,
                    AsMatrix(state), AsMatrix(y));
    return Record(y, x, {p_.weight_ih, p_.weight_hh, p_.bias_ih, p_.bias_hh},
                  [this, x, kernel](const at::Tensor& dy, bool wanted) {
                    at::Tensor dx = wanted ? NewTensor(x.sizes()) : at::Tensor();
                    kernels::Fill(AsMatrix(dx), 0);
                    kernel->Backward(AsMatrix(dy), AsMatrix(dx),
                                     {p_.weight_ih->Sink(), p_.weight_hh->Sink(),
                                      p_.bias_ih->Sink(), p_.bias_hh->Sink()});
                    return dx;
                  });
  }

  at::Tensor Plain(const Flow& flow, const at::Tensor& state) const {
    const at::Tensor& x = flow.values;
    const kernels::Packing packing = kernels::Pack(LengthsOf(flow), x.size(1), 1, reverse_);
    const at::Tensor positions = IndexTensor(packing.positions).to(x.device());
    const at::Tensor rows = IndexTensor(packing.lanes[0].rows).to(x.device());
    const at::Tensor packed = x.flatten(0, 1).index_select(0, positions);
    const at::Tensor counts = IndexTensor(packing.lanes[0].counts);
    const std::array weights{p_.weight_ih->value, p_.weight_hh->value, p_.bias_ih->value,
                             p_.bias_hh->value};
    const auto first = [&](int64_t part) {
      if (!state.defined()) return x.new_zeros({1, x.size(0), units_});
      return state.narrow(1, part * units_, units_).index_select(0, rows).unsqueeze(0);
    };
    const bool train = at::GradMode::is_enabled();
    at::Tensor y;
    at::Tensor h;
    at::Tensor c;
    if (cell_ == CellKind::kLstm) {
      std::tie(y, h, c) =
          at::lstm(packed, counts, {first(0), first(1)}, weights, true, 1, 0, train, false);
    } else if (cell_ == CellKind::kGru) {
      std::tie(y, h) = at::gru(packed, counts, first(0), weights, true, 1, 0, train, false);
    } else {
      std::tie(y, h) = at::rnn_tanh(packed, counts, first(0), weights, true, 1, 0, train, false);
    }
    if (state.defined())
      state.index_copy_(0, rows, (c.defined() ? at::cat({h, c}, 2) : h)[0].detach());
    return x.new_zeros({x.size(0) * x.size(1), units_})
        .index_copy(0, positions, y)
        .view({x.size(0), x.size(1), units_});
  }

  CellKind cell_;
  int64_t units_;
  bool reverse_;
  kernels::RecurrentParameters<Parameter*> p_{};
  std::string state_name_;
};

class Recurrent : public Layer {
 public:
  Recurrent(CellKind cell, const v1::Recurrent& spec, Builder& builder)
      : levels_(spec.layers()), dropout_(spec.dropout()) {
    Shape& shape = builder.shape;
    for (int64_t level = 0; level < spec.layers(); ++level) {
      levels_[level].emplace_back(cell, shape.width, spec.units(), level, false, builder);
      if (spec.bidirectional()) {
        levels_[level].emplace_back(cell, shape.width, spec.units(), level, true, builder);
      }
      shape.width = spec.units() * std::ssize(levels_[level]);
    }
    shape.bidirectional = spec.bidirectional();
  }

  bool TakesTables() const override { return true; }

  Flow Forward(const Flow& input, Pass& pass) override {
    Flow flow = input;
    for (const std::vector<Direction>& level : levels_) {
      at::Tensor y = level[0].Forward(flow, pass);
      if (level.size() > 1) y = at::cat({y, level[1].Forward(flow, pass)}, 2);
      flow = flow.With(&level == &levels_.back() ? y : Dropout(y, dropout_, pass));
    }
    return flow;
  }

 private:
  std::vector<std::vector<Direction>> levels_;
  double dropout_;
};

}  // namespace

std::unique_ptr<Layer> MakeRecurrent(const v1::Layer& spec, Builder& builder) {
  builder.Expect({Layout::kSequence}, "a sequence");
  if (spec.has_lstm()) return std::make_unique<Recurrent>(CellKind::kLstm, spec.lstm(), builder);
  if (spec.has_gru()) return std::make_unique<Recurrent>(CellKind::kGru, spec.gru(), builder);
  return std::make_unique<Recurrent>(CellKind::kRnn, spec.rnn(), builder);
}

}  // namespace reprise
