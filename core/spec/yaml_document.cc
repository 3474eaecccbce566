#include "core/spec/yaml_document.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <sstream>

#include "core/spec/yaml_reader.h"

namespace reprise {
namespace {

// What the parser cannot name, and nobody can see.
std::string_view HiddenCause(const std::string& yaml) {
  if (absl::StrContains(yaml, "\n\t")) return "; indent with spaces, not tabs";
  return absl::StrContains(yaml, "\u00a0") ? "; it has no-break spaces, which YAML takes for text"
                                           : "";
}

// At a stray comma the parser finds empty documents without end, and LoadAll would keep them all.
class StallCheck : public YAML::EventHandler {
 public:
  static void Run(const std::string& yaml) {
    std::istringstream stream(yaml);
    YAML::Parser parser(stream);
    for (StallCheck check; parser.HandleNextDocument(check);) {
    }
  }

 private:
  using Mark = YAML::Mark;
  using Text = const std::string&;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a comma or a bracket is out of place");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, YAML::anchor_t) override {}
  void OnAlias(const Mark&, YAML::anchor_t) override {}
  void OnScalar(const Mark&, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(const Mark&, Text, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, Text, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  int last_start_ = -1;
};

}  // namespace

YAML::Node ParseYaml(const std::string& text, const std::string& source) {
  // The parser takes no lone CR for a line break.
  const std::string lines =
      absl::StrContains(text, '\n') ? text : absl::StrReplaceAll(text, {{"\r", "\n"}});
  try {
    StallCheck::Run(lines);
    std::vector<YAML::Node> documents = YAML::LoadAll(lines);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw Invalid("{}:{}: a second YAML document starts here; a spec is one", source,
                    documents[1].Mark().line + 1);
    }
    return documents.empty() ? YAML::Node() : documents[0];
  } catch (const YAML::DeepRecursion& error) {
    throw Invalid("{}:{}: a spec nests at most {} deep", source, error.mark.line + 1,
                  kMaxSpecDepth);
  } catch (const YAML::Exception& error) {
    throw Invalid("{}:{}: not valid YAML: {}{}", source, error.mark.line + 1, error.msg,
                  HiddenCause(lines));
  }
}

}  // namespace reprise
