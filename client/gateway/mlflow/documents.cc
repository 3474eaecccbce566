#include "client/gateway/mlflow/documents.h"

#include <mutex>

#include "client/gateway/mlflow/terms.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

void RequireSmall(const std::string& path, const std::string& text) {
  constexpr size_t kLargestDocument = size_t{16} << 20;
  if (text.size() > kLargestDocument)
    throw Invalid("{} takes at most {} bytes", Quoted(path), kLargestDocument);
}

}  // namespace

Json ReadDocument(Client& client, const std::string& run, const std::string& path) try {
  std::string text;
  client.ReadFile(run, path, [&](const std::string& part) { RequireSmall(path, text += part); });
  return ParseObject(text);
} catch (const Error& error) {
  if (error.code() != Code::kNotFound) throw;
  return nullptr;
}

Json EditDocument(Client& client, const std::string& run, const std::string& path,
                  absl::FunctionRef<void(Json&)> edit) {
  static std::mutex turns;
  const std::scoped_lock turn(turns);
  Json document = ReadDocument(client, run, path);
  edit(document);
  const std::string text = Dump(document);
  RequireSmall(path, text);
  Client::Upload upload(client, run, path);
  upload.Write(text);
  upload.Finish();
  return document;
}

void MarkRun(Client& client, const std::string& run, const std::string& mark) {
  TextMap tags;
  tags[kHiddenTags + mark] = "";
  client.Update(Tagging(run, std::move(tags)));
}

}  // namespace reprise::mlflow
