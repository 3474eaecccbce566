#include "core/train/origins.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/data/fingerprint.h"
#include "core/snapshot/export.h"
#include "core/spec/patterns.h"
#include "core/train/tensor_io.h"

namespace reprise {
namespace {

using Layers = google::protobuf::RepeatedPtrField<v1::Layer>;

// Tells which of a spec's layers a transfer takes, before the model can be built.
struct Selection {
  const v1::Transfer& transfer;
  const SnapshotContents& source;

  // Nothing where the source has no weights for the layer.
  std::optional<bool> Takes(const std::string& layer, std::vector<std::string> aliases) const {
    const size_t scopes = aliases.size();
    for (const TensorView& view : source.model) {
      if (view.name.starts_with(layer + ".")) aliases.push_back(view.name);
    }
    if (aliases.size() == scopes) return std::nullopt;
    aliases.push_back(layer);
    return std::ranges::any_of(
        transfer.layers(), [&](const std::string& pattern) { return Matches(pattern, aliases); });
  }

  // The same for the first of these layers that has weights: the one that meets their input.
  std::optional<bool> TakesFirst(const Layers& layers,
                                 const std::vector<std::string>& scopes) const {
    for (const v1::Layer& layer : layers) {
      std::vector<std::string> inner = scopes;
      inner.push_back(layer.name());
      std::optional<bool> taken = TakesFirst(layer.residual().layers(), inner);
      if (!taken) taken = Takes(layer.name(), scopes);
      if (taken) return taken;
    }
    return std::nullopt;
  }

  const v1::Fitted* FittedFor(const v1::Input& input, const v1::ModelSpec& model) const {
    const std::optional<bool> own = TakesFirst(input.layers(), {input.name()});
    if (!own.value_or(TakesFirst(model.trunk(), {kTrunkName}).value_or(false))) return nullptr;
    const auto& inputs = source.preprocessing.inputs();
    const auto shares_weights = [&](const v1::Fitted& fitted) {
      return std::ranges::any_of(input.layers(), [&](const v1::Layer& layer) {
        return std::ranges::count(fitted.layers(), layer.name()) > 0 &&
               Takes(layer.name(), {}).has_value();
      });
    };
    auto found = std::ranges::find_if(inputs, shares_weights);
    if (found == inputs.end()) found = std::ranges::find(inputs, input.name(), &v1::Fitted::name);
    return found != inputs.end() ? &*found : nullptr;
  }

  const v1::Fitted* FittedFor(const v1::Head& head, const v1::ModelSpec& /*model*/) const {
    const auto& heads = source.preprocessing.heads();
    const auto found = std::ranges::find(heads, head.name(), &v1::Fitted::name);
    return found != heads.end() && Takes(head.name(), {}).value_or(false) ? &*found : nullptr;
  }
};

std::string ReadWeightsFile(const std::string& file) {
  CheckReadable(file);
  CheckFitsInMemory(static_cast<double>(std::filesystem::file_size(file)), file);
  return ReadWholeFile(file, UINTMAX_MAX);
}

exported::Archive ReadProgram(const Job& job) {
  const std::string& file = job.spec.model().exported();
  const std::string read = job.program.empty() ? ReadWeightsFile(file) : "";
  try {
    return exported::ReadArchive(job.program.empty() ? read : job.program);
  } catch (const Error& error) {
    throw Error(error.code(), "{}: {}", file, error.what());
  }
}

}  // namespace

Origins::Origins(const Job& job) : data_(job.spec.data()), spec_(job.spec.model()) {
  if (!job.parent.empty()) parent_ = ParseSnapshot(job.parent);
  const bool inherits_program =
      job.program.empty() && parent_ && parent_->preprocessing.has_program();
  if (spec_.has_exported() && !inherits_program) archive_ = ReadProgram(job);
  for (const v1::Transfer& transfer : spec_.transfer()) {
    if (transfer.has_run()) {
      if (job.transfers.size() <= transfers_.size()) {
        throw Invalid("the job lacks the snapshot of run {}", transfer.run());
      }
      transfers_.push_back(ParseSnapshot(job.transfers[transfers_.size()]));
      continue;
    }
    const std::string& bytes = files_.emplace_back(ReadWeightsFile(transfer.file()));
    try {
      transfers_.push_back(ImportWeights(bytes));
    } catch (const Error& error) {
      throw Invalid("{}: {}", transfer.file(), error.what());
    }
  }
}

v1::Preprocessing Origins::Preprocessing() const {
  // The first entry of a name counts, so the latest transfer goes first and the parent last.
  v1::Preprocessing inherited;
  for (int i = spec_.transfer_size() - 1; i >= 0; --i) {
    if (spec_.has_exported()) {
      // Which of a program's weights meet which column is unknown, so names alone decide.
      inherited.MergeFrom(transfers_[i].preprocessing);
      continue;
    }
    const Selection selection{spec_.transfer(i), transfers_[i]};
    const auto inherit = [&](const auto& parts, auto& out) {
      for (const auto& part : parts) {
        if (const v1::Fitted* fitted = selection.FittedFor(part, spec_)) {
          v1::Fitted& taken = *out.Add() = *fitted;
          taken.set_name(part.name());
          if (!selection.TakesFirst(spec_.trunk(), {kTrunkName}).value_or(false))
            taken.clear_position();
        }
      }
    };
    inherit(spec_.inputs(), *inherited.mutable_inputs());
    inherit(spec_.heads(), *inherited.mutable_heads());
  }
  inherited.clear_program();
  if (parent_) inherited.MergeFrom(parent_->preprocessing);
  if (archive_) *inherited.mutable_program() = archive_->program;
  if (!spec_.has_exported()) inherited.clear_program();

  inherited.clear_strata();
  const auto keep_split_of = [&](const SnapshotContents& source) {
    if (source.progress.has_step() && IsSameData(FingerprintData(data_), source.progress.files())) {
      *inherited.mutable_strata() = source.preprocessing.strata();
    }
  };
  std::ranges::for_each(transfers_, keep_split_of);
  if (parent_) keep_split_of(*parent_);
  return inherited;
}

void Origins::LoadInto(Model& model, const Notes& notes) const {
  for (size_t i = 0; archive_ && i < archive_->values.size(); ++i) {
    model.parameters()[i].value.detach().copy_(archive_->values[i]);
  }
  if (parent_) {
    const std::vector<std::string> fresh = LoadWeights(model, parent_->model);
    if (fresh.size() == model.parameters().size()) {
      throw Invalid("no layer has the name of one in the parent run, so there is nothing to fork");
    }
    if (!fresh.empty()) notes(fmt::format("not in the parent run: {}", fmt::join(fresh, ", ")));
  }
  for (int i = 0; i < spec_.transfer_size(); ++i) {
    const v1::Transfer& transfer = spec_.transfer(i);
    const std::string source = transfer.has_run() ? "run " + transfer.run() : transfer.file();
    const std::string key = fmt::format("model.transfer.{}.layers", i);
    const std::vector<Parameter*> selected = model.Select(transfer.layers(), key);
    const ViewsByName stored = ByName(transfers_[i].model);
    for (Parameter* parameter : selected) {
      if (!stored.contains(parameter->name)) {
        throw Invalid("{}: {} has no {}", key, source, Quoted(parameter->name));
      }
      Load(*parameter, *stored.at(parameter->name));
    }
    notes(fmt::format("took {} tensors from {}", selected.size(), source));
  }
}

}  // namespace reprise
