#include <gmock/gmock.h>

#include "tests/support/sandbox.h"
#include "tests/support/specs.h"

namespace reprise {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

using Generating = Sandbox;

constexpr const char* kLanguageSpec = R"(
data: {format: text, train: text.txt, window: 16}
model:
  inputs: [{columns: text, text: characters, layers: [{embedding: 8}]}]
  trunk: [{gru: 16}]
  heads: [{target: next, task: classification}]
optimizer: {lr: 0.03}
train: {epochs: 2, batch_size: 8, samples: {length: 20, prompt: ab}}
resources: {threads: 1}
)";

TEST_F(Generating, StoresReportsAndSamplesWhileTheQueueIsFull) {
  std::string text;
  for (int i = 0; i < 1000; ++i) text += "abcdefg\n";
  const std::string data = folder_.Write("text.txt", text);
  const Finished followed = Cli({"submit", folder_.Write("letters.yaml", kLanguageSpec), "-f"});
  ASSERT_EQ(followed.status, 0) << followed;
  EXPECT_THAT(followed.err, ContainsRegex("report at step.*argmax.*cdefg"));
  EXPECT_THAT(Ok({"logs", "letters", "--reports"}),
              ContainsRegex("^[^\n]*report at step.*epoch 1.*report at step.*epoch 2"));

  std::filesystem::remove(data);
  const std::string blocker = Submit({kEndless, "resources.threads=2"});
  AwaitAttempt(blocker, 1);
  EXPECT_EQ(Ok({"generate", "letters", "--prompt", "abc", "--length", "7", "--temperature", "0"}),
            "abcdefg\nab\n");
  EXPECT_EQ(Cli({"generate", "letters", "--length", "0"}).status, 2);

  Ok({"stop", blocker});
  const Finished refused = Cli({"generate", blocker});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("text"));
}

}  // namespace
}  // namespace reprise
