#include "core/spec/files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>

#include "core/base/data_roots.h"
#include "core/base/file.h"
#include "core/spec/fields.h"

namespace reprise {

namespace {

std::string ExtensionOf(const std::filesystem::path& file) {
  return absl::AsciiStrToLower(file.extension().string());
}

}  // namespace

std::filesystem::path WithoutGzip(const std::filesystem::path& file) {
  return ExtensionOf(file) == ".gz" ? std::filesystem::path(file).replace_extension() : file;
}

bool NamesAnImage(const std::filesystem::path& file) {
  const std::string extension = ExtensionOf(file);
  return extension == ".png" || extension == ".jpg" || extension == ".jpeg";
}

std::vector<std::filesystem::path> NpyFiles(const std::filesystem::path& source) {
  RequireAllowed(source);
  std::error_code not_a_folder;
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(source, not_a_folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && ExtensionOf(WithoutGzip(entry)) == ".npy") files.push_back(entry);
  }
  std::ranges::sort(files);
  return not_a_folder ? std::vector{source} : files;
}

v1::DataSpec::Format FormatOf(const v1::DataSpec& data, const std::filesystem::path& file) {
  using Data = v1::DataSpec;
  RequireAllowed(file);
  if (data.format() != Data::FORMAT_AUTO) return data.format();
  if (data.has_pattern()) return Data::FORMAT_LINES;
  if (std::error_code unreadable; std::filesystem::is_directory(file, unreadable)) {
    return NpyFiles(file).empty() ? Data::FORMAT_IMAGES : Data::FORMAT_NPY;
  }
  static const std::map<std::string, Data::Format> kByExtension{
      {".jsonl", Data::FORMAT_JSONL}, {".ndjson", Data::FORMAT_JSONL},
      {".json", Data::FORMAT_JSONL},  {".parquet", Data::FORMAT_PARQUET},
      {".pq", Data::FORMAT_PARQUET},  {".safetensors", Data::FORMAT_SAFETENSORS},
      {".npy", Data::FORMAT_NPY}};
  const auto known = kByExtension.find(ExtensionOf(WithoutGzip(file)));
  if (known != kByExtension.end()) return known->second;
  if (NamesAnImage(file)) return Data::FORMAT_IMAGES;
  return absl::StrContainsIgnoreCase(file.filename().string(), "idx3") ? Data::FORMAT_IDX
                                                                       : Data::FORMAT_CSV;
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
  const v1::DataSpec::Format format = FormatOf(data, file);
  if (format == v1::DataSpec::FORMAT_IDX) return {file, IdxLabelsFile(file)};
  if (format == v1::DataSpec::FORMAT_NPY) return NpyFiles(file);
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
      if (key == "model.exported") return;
      const bool is_data = key.starts_with("data.");
      const bool images = is_data && FormatOf(spec.data(), file) == v1::DataSpec::FORMAT_IMAGES;
      for (const auto& part :
           is_data ? FilesFor(spec.data(), file) : std::vector<std::filesystem::path>{file}) {
        if (!images || !std::filesystem::is_directory(part)) CheckReadable(part);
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
