#include "core/spec/metric_names.h"

#include "core/spec/fields.h"

namespace reprise {

std::string MetricName(std::string_view split, const v1::ModelSpec& model, const v1::Head& head,
                       std::string_view figure) {
  if (model.heads_size() == 1) return fmt::format("{}/{}", split, figure);
  return fmt::format("{}/{}/{}", split, head.name(), figure);
}

std::string MetricWord(int metric) {
  return EnumWord(v1::Head::Metric_descriptor()->FindValueByNumber(metric));
}

std::string TaskWord(const v1::Head& head) {
  return EnumWord(v1::Head::Task_descriptor()->FindValueByNumber(head.task()));
}

std::vector<std::string> MetricNames(std::string_view split, const v1::ModelSpec& model) {
  std::vector<std::string> names{fmt::format("{}/loss", split)};
  for (const v1::Head& head : model.heads()) {
    if (model.heads_size() > 1) names.push_back(MetricName(split, model, head, "loss"));
    for (const int metric : head.metrics()) {
      names.push_back(MetricName(split, model, head, MetricWord(metric)));
    }
  }
  return names;
}

bool HigherIsBetter(std::string_view metric) {
  return !metric.ends_with("loss") && !metric.ends_with("rmse") && !metric.ends_with("perplexity");
}

}  // namespace reprise
