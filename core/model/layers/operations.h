#pragma once

// Operations that several layers use.

#include "core/kernels/convolution.h"
#include "core/kernels/elementwise.h"
#include "core/model/builder.h"

namespace reprise {

// A linear map of the last dimension, and optionally an activation.
struct Linear {
  Linear(Builder& builder, int64_t inputs, int64_t outputs, bool has_bias,
         std::string_view prefix = "");
  Linear(Parameter* weight, Parameter* bias, bool ragged)
      : weight(weight), bias(bias), ragged(ragged) {}

  at::Tensor operator()(const at::Tensor& input, const Pass& pass) const;

  Parameter* weight;
  Parameter* bias;
  bool ragged;
  kernels::Activation activation = kernels::Activation::kNone;
};

// Layer normalisation of the last dimension.
struct LayerNormalization {
  LayerNormalization(Builder& builder, double eps, std::string_view prefix = "");

  at::Tensor operator()(const at::Tensor& input) const;

  Parameter* weight;
  Parameter* bias;
  double eps;
};

// Contiguous sequences or images, with their channels last, through the CPU kernel.
at::Tensor Convolve(const at::Tensor& x, const kernels::ConvShape& shape, Parameter& weight,
                    Parameter* bias);

// The kernels' name for a layer's activation; kNone for any other layer.
kernels::Activation FusableActivation(const v1::Layer& layer);
at::Tensor PlainActivation(kernels::Activation activation, const at::Tensor& input);

at::Tensor Dropout(const at::Tensor& input, double rate, Pass& pass);

// Makes the next draws of ATen's generator on this device follow from the pass.
void SeedAten(at::Device device, Pass& pass);

// Replaces a Flow's tokens by their rows of its table.
Flow LookUp(const Flow& flow, const Pass& pass);

// For a Flow with lengths: [rows, steps], true within each sequence.
at::Tensor WithinLengths(const Flow& flow);
// A Flow's values with its padding, if it has any, set to `filler`.
at::Tensor WithPadding(const Flow& flow, double filler);
// Sequences with zeros for padding, and any under this many steps made up to it with zeros.
Flow AtLeast(const Flow& sequences, int64_t steps);
// Each sequence's length, whether or not they differ.
std::vector<int64_t> LengthsOf(const Flow& flow);

}  // namespace reprise
