#pragma once

// One step of one row of each recurrent cell, in PyTorch's formulas and order of gates.
//
// Forward finds the gates' arguments in `gates` and leaves their values there. Backward replaces
// those by the arguments' gradients.

#include <cstdint>

#include "core/kernels/cpu.h"
#include "core/kernels/math.h"

namespace reprise::kernels {

struct CellRow {
  int64_t units;
  float* gates;
  // The GRU's part from the previous output, which it needs apart. Other cells find it in `gates`.
  float* recurrent;
  const float* h_before;
  const float* c_before;
  float* c;
};

struct CellGradients {
  const float* dy;  // From the layer's output.
  // Come from the next step. The cell leaves what reaches the step before, not through weights.
  float* dh;
  float* dc;
};

struct RnnCell {
  static constexpr int kGates = 1;
  static constexpr bool kKeepsPartsApart = false;

  static void Forward(CellRow r, float* h) {
    ForEachLane(r.units, [=](int64_t j) { h[j] = r.gates[j] = Tanh(r.gates[j]); });
  }
  static void Backward(CellRow r, CellGradients d) {
    ForEachLane(r.units, [=](int64_t j) {
      r.gates[j] = (d.dy[j] + d.dh[j]) * (1 - r.gates[j] * r.gates[j]);
    });
  }
};

struct LstmCell {
  static constexpr int kGates = 4;
  static constexpr bool kKeepsPartsApart = false;

  static void Forward(CellRow r, float* h) {
    const int64_t n = r.units;
    float* g = r.gates;
    ForEachLane(n, [=](int64_t j) {
      const float input = g[j] = Sigmoid(g[j]);
      const float forget = g[n + j] = Sigmoid(g[n + j]);
      const float update = g[2 * n + j] = Tanh(g[2 * n + j]);
      g[3 * n + j] = Sigmoid(g[3 * n + j]);
      r.c[j] = forget * r.c_before[j] + input * update;
    });
    ForEachLane(n, [=](int64_t j) { h[j] = g[3 * n + j] * Tanh(r.c[j]); });
  }
  static void Backward(CellRow r, CellGradients d) {
    const int64_t n = r.units;
    float* g = r.gates;
    ForEachLane(n, [=](int64_t j) {
      const float input = g[j];
      const float forget = g[n + j];
      const float update = g[2 * n + j];
      const float output = g[3 * n + j];
      const float squashed = Tanh(r.c[j]);
      const float dh = d.dy[j] + d.dh[j];
      const float dc = d.dc[j] + dh * output * (1 - squashed * squashed);
      g[j] = dc * update * input * (1 - input);
      g[n + j] = dc * r.c_before[j] * forget * (1 - forget);
      g[2 * n + j] = dc * input * (1 - update * update);
      g[3 * n + j] = dh * squashed * output * (1 - output);
      d.dc[j] = dc * forget;
    });
  }
};

struct GruCell {
  static constexpr int kGates = 3;
  static constexpr bool kKeepsPartsApart = true;

  static void Forward(CellRow r, float* h) {
    const int64_t n = r.units;
    float* g = r.gates;
    ForEachLane(2 * n, [=](int64_t j) { g[j] = Sigmoid(g[j] + r.recurrent[j]); });
    ForEachLane(n, [=](int64_t j) {
      const float fresh = g[2 * n + j] = Tanh(g[2 * n + j] + g[j] * r.recurrent[2 * n + j]);
      h[j] = fresh + g[n + j] * (r.h_before[j] - fresh);
    });
  }
  static void Backward(CellRow r, CellGradients d) {
    const int64_t n = r.units;
    float* g = r.gates;
    ForEachLane(n, [=](int64_t j) {
      const float reset = g[j];
      const float keep = g[n + j];
      const float fresh = g[2 * n + j];
      const float dh = d.dy[j] + d.dh[j];
      const float dfresh = g[2 * n + j] = dh * (1 - keep) * (1 - fresh * fresh);
      g[j] = r.recurrent[j] = dfresh * r.recurrent[2 * n + j] * reset * (1 - reset);
      g[n + j] = r.recurrent[n + j] = dh * (r.h_before[j] - fresh) * keep * (1 - keep);
      r.recurrent[2 * n + j] = dfresh * reset;
      d.dh[j] = dh * keep;
    });
  }
};

}  // namespace reprise::kernels
