#include "core/spec/files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include "core/base/file.h"
#include "core/spec/fields.h"

namespace reprise {

v1::DataSpec::Format FormatOf(const v1::DataSpec& data, const std::filesystem::path& file) {
  using Data = v1::DataSpec;
  if (data.format() != Data::FORMAT_AUTO) return data.format();
  if (data.has_pattern()) return Data::FORMAT_LINES;
  std::filesystem::path name = absl::AsciiStrToLower(file.filename().string());
  if (name.extension() == ".gz") name = name.stem();
  if (name.extension() == ".jsonl" || name.extension() == ".ndjson") return Data::FORMAT_JSONL;
  if (absl::StrContains(name.string(), "idx3")) return Data::FORMAT_IDX;
  return Data::FORMAT_CSV;
}

bool IsRunningText(const v1::DataSpec& data) { return data.format() == v1::DataSpec::FORMAT_TEXT; }

std::filesystem::path IdxLabelsFile(const std::filesystem::path& images) {
  const std::string name = images.filename();
  const std::string labels = absl::StrReplaceAll(name, {{"images", "labels"}, {"idx3", "idx1"}});
  if (labels == name) {
    throw Invalid("cannot tell the labels file of {}: name it like train-images-idx3-ubyte",
                  images.string());
  }
  return images.parent_path() / labels;
}

namespace {

// The file, and any other that is read with it.
std::vector<std::filesystem::path> FilesFor(const v1::DataSpec& data, const std::string& file) {
  if (FormatOf(data, file) == v1::DataSpec::FORMAT_IDX) return {file, IdxLabelsFile(file)};
  return {file};
}

}  // namespace

std::vector<std::filesystem::path> DataFiles(const v1::DataSpec& data) {
  std::vector<std::filesystem::path> files;
  for (const auto* split : {&data.train(), &data.validation(), &data.test()}) {
    for (const std::string& file : *split) {
      for (const auto& part : FilesFor(data, file)) files.push_back(part);
    }
  }
  return files;
}

std::vector<std::filesystem::path> CheckInputFiles(const v1::JobSpec& spec) {
  std::vector<std::filesystem::path> files;
  const auto check = [&](const std::string& file, const std::string& key) {
    try {
      if (!file.starts_with('/')) throw Invalid("the path {} must be absolute", file);
      const bool is_data = key.starts_with("data.");
      for (const auto& part : FilesFor(is_data ? spec.data() : v1::DataSpec(), file)) {
        CheckReadable(part);
        files.push_back(part);
      }
    } catch (const Error& error) {
      throw KeyError(key, "{}", error.what());
    }
  };
  v1::JobSpec walked = spec;
  ForEachSection(walked, "", [&](const Message& section, const std::string& key) {
    const auto& reflection = *section.GetReflection();
    std::vector<const SpecField*> fields;
    reflection.ListFields(section, &fields);
    for (const SpecField* field : fields) {
      if (!RuleOf(field).path()) continue;
      const std::string field_key = Subkey(key, field->name());
      if (!field->is_repeated()) check(reflection.GetString(section, field), field_key);
      for (int i = 0; field->is_repeated() && i < reflection.FieldSize(section, field); ++i) {
        check(reflection.GetRepeatedString(section, field, i), Subkey(field_key, i));
      }
    }
  });
  return files;
}

}  // namespace reprise
