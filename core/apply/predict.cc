#include <ATen/core/grad_mode.h>
#include <utf8_validity.h>

#include <algorithm>

#include "core/apply/apply.h"
#include "core/base/text.h"
#include "core/data/batch/tensors.h"
#include "core/data/images/files.h"
#include "core/data/order.h"
#include "core/kernels/losses.h"
#include "core/spec/files.h"
#include "core/train/runtime.h"
#include "core/train/tensor_io.h"

namespace reprise {
namespace {

using google::protobuf::ListValue;
using google::protobuf::Value;

constexpr int kMostClassColumns = 100;
constexpr size_t kPartBytes = 1 << 20;

// A column of the table, and how a cell follows from one position's probabilities or values.
struct OutputColumn {
  std::string name;
  std::function<void(const float* answers, Value& cell)> fill;
};

// The double that prints as the float does, so that 0.1 does not become 0.10000000149.
void SetFloat(float number, Value& cell) {
  cell.set_number_value(ParseNumber(fmt::to_string(number)).value_or(number));
}

std::vector<OutputColumn> ClassColumns(const std::string& name, const v1::Vocabulary& classes) {
  const int count = classes.words_size();
  std::vector<OutputColumn> columns{
      {name,
       [&classes, count](const float* p, Value& cell) {
         cell.set_string_value(classes.words(static_cast<int>(kernels::ArgMax(p, count))));
       }},
      {name + "_probability",
       [count](const float* p, Value& cell) { SetFloat(p[kernels::ArgMax(p, count)], cell); }}};
  for (int i = 0; i < count && count <= kMostClassColumns; ++i) {
    columns.push_back({fmt::format("{}_probability_{}", name, classes.words(i)),
                       [i](const float* p, Value& cell) { SetFloat(p[i], cell); }});
  }
  return columns;
}

// `names` has one for each output, or one for them all.
std::vector<OutputColumn> NumberColumns(std::span<const std::string> names, bool binary,
                                        const v1::Fitted& fitted) {
  std::vector<OutputColumn> columns;
  const int each = fitted.mean_size() / static_cast<int>(names.size());
  const auto add = [&](std::string name, int first, auto answer) {
    columns.push_back({std::move(name), [=](const float* values, Value& cell) {
                         for (int i = first; i < first + each; ++i) {
                           SetFloat(answer(values[i], i),
                                    each == 1 ? cell : *cell.mutable_list_value()->add_values());
                         }
                       }});
  };
  for (int n = 0; n < std::ssize(names); ++n) {
    if (binary) {
      add(names[n], n * each, [](float p, int) { return p > 0.5F ? 1.0F : 0.0F; });
      add(names[n] + "_probability", n * each, [](float p, int) { return p; });
    } else {
      add(names[n], n * each,
          [&fitted](float x, int i) { return x * fitted.scale(i) + fitted.mean(i); });
    }
  }
  return columns;
}

std::vector<OutputColumn> ColumnsOf(const v1::ModelSpec& model, int position,
                                    const v1::Fitted& fitted) {
  const v1::Head& head = model.heads(position);
  std::vector<std::string> names(head.target().begin(), head.target().end());
  for (std::string& name : names) {
    const auto has_it = [&](const v1::Head& any) {
      return std::ranges::count(any.target(), name) > 0;
    };
    if (std::ranges::count_if(model.heads(), has_it) > 1)
      name = fmt::format("{}/{}", head.name(), name);
  }
  if (head.task() == v1::Head::TASK_CLASSIFICATION)
    return ClassColumns(names[0], fitted.vocabularies(0));
  return NumberColumns(names, head.task() == v1::Head::TASK_BINARY, fitted);
}

// Adds one head's cells to a batch's rows. A tree answers at its root.
void AddCells(const v1::Head& head, std::span<const OutputColumn> columns, const Flow& output,
              std::span<ListValue> rows) {
  at::Tensor values = output.values;
  if (head.task() == v1::Head::TASK_CLASSIFICATION) values = values.softmax(-1);
  if (head.task() == v1::Head::TASK_BINARY) values = values.sigmoid();
  values = values.cpu().contiguous();
  const kernels::Matrix answers = AsMatrix(values);
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (const OutputColumn& column : columns) {
      Value& cell = *rows[row].add_values();
      if (values.dim() == 2) {
        column.fill(answers.Row(output.forest ? output.forest->roots[row] : row), cell);
        continue;
      }
      const int64_t steps = output.lengths.empty() ? values.size(1) : output.lengths[row];
      for (int64_t step = 0; step < steps; ++step) {
        column.fill(answers.Row(row * values.size(1) + step),
                    *cell.mutable_list_value()->add_values());
      }
    }
  }
}

// A folder's rows have no order that its user could see, so each is named. Empty for other data.
std::vector<std::string> NamesOfRows(const v1::DataSpec& data) {
  std::vector<std::string> names;
  for (const std::string& source : data.test()) {
    if (FormatOf(data, source) != v1::DataSpec::FORMAT_IMAGES) return {};
    const std::filesystem::path folder = ImageFolder(source);
    for (const std::string& name : ListImages(source)) names.push_back(folder / name);
  }
  return names;
}

void PredictOn(at::Device device, const v1::JobSpec& spec, const SnapshotContents& contents,
               const std::function<void(const v1::Predictions&)>& take) {
  v1::JobSpec inputs_alone = spec;
  inputs_alone.mutable_model()->clear_heads();
  Dataset data = LoadDataset(inputs_alone, contents.preprocessing, [](std::string_view) {});
  *data.preprocessing.mutable_heads() = contents.preprocessing.heads();
  const Model model = TrainedModel(spec.model(), contents, data.preprocessing, device);

  v1::Predictions part;
  const std::vector<std::string> names = NamesOfRows(spec.data());
  if (!names.empty()) part.add_columns("file");
  std::vector<std::vector<OutputColumn>> columns;
  for (int i = 0; i < spec.model().heads_size(); ++i) {
    columns.push_back(ColumnsOf(spec.model(), i, contents.preprocessing.heads(i)));
    for (const OutputColumn& column : columns.back()) part.add_columns(column.name);
  }

  const at::NoGradGuard no_grad;
  Pass pass{.kernels = device.is_cpu()};
  BatchOrder order(data.rows(Split::kTest), spec.train().batch_size() * 4, /*streams=*/false);
  size_t bytes = 0;
  for (int64_t number = 0; number < order.batches(); ++number) {
    const std::span<const int64_t> batch = order.Rows(0, number);
    const std::vector<Flow> outputs =
        model.Forward(MakeBatch(data, spec.model(), batch).inputs, pass);
    std::vector<ListValue> rows(batch.size());
    for (size_t i = 0; i < rows.size() && !names.empty(); ++i) {
      // Protobuf takes only UTF-8, which a file's name need not be.
      const std::string& name = names.at(batch[i]);
      rows[i].add_values()->set_string_value(utf8_range::IsStructurallyValid(name) ? name
                                                                                   : Quoted(name));
    }
    for (int i = 0; i < spec.model().heads_size(); ++i) {
      AddCells(spec.model().heads(i), columns[i], outputs[i], rows);
    }
    for (ListValue& row : rows) {
      bytes += row.ByteSizeLong();
      *part.add_rows() = std::move(row);
      if (bytes < kPartBytes) continue;
      take(std::exchange(part, {}));
      bytes = 0;
    }
  }
  if (!part.rows().empty()) take(part);
}

}  // namespace

void Predict(const v1::JobSpec& spec, std::string_view snapshot,
             const std::function<void(const v1::Predictions&)>& take) {
  WithRuntime(spec,
              [&](at::Device device) { PredictOn(device, spec, ParseSnapshot(snapshot), take); });
}

}  // namespace reprise
