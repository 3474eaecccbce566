#include "core/base/error.h"
#include "core/data/images/files.h"
#include "core/data/read/readers.h"

namespace reprise {

void ReadImageFolder(const Reading& reading) {
  std::map<std::string, Column> columns;
  Column& images = columns["image"] = ScalarColumn();
  Column& labels = columns["label"] = ScalarColumn();
  for (const std::string& name : ListImages(reading.file)) {
    images.AddWord(name);
    const size_t slash = name.find('/');
    labels.codes.push_back(
        slash == std::string::npos ? kMissing : labels.dictionary.Add(name.substr(0, slash)));
    labels.rows = ++images.rows;
  }
  if (images.rows == 0) throw Invalid("{} holds no JPEG, PNG or .npy files", reading.file);
  Deliver(std::move(columns), reading);
}

}  // namespace reprise
