#include "client/output/tensorboard.h"

#include <absl/crc/crc32c.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <bit>

namespace reprise {
namespace {

using Fields = google::protobuf::UnknownFieldSet;

// The numbers of the few fields that scalars need.
constexpr int kEventWallTime = 1;
constexpr int kEventStep = 2;
constexpr int kEventFileVersion = 3;
constexpr int kEventSummary = 5;
constexpr int kSummaryValue = 1;
constexpr int kValueTag = 1;
constexpr int kValueSimpleValue = 2;

std::string Serialized(const Fields& fields) {
  std::string bytes;
  std::ignore = fields.SerializeToString(&bytes);
  return bytes;
}

template <class Integer>
std::string_view BytesOf(const Integer& number) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

void WriteChecked(std::ostream& out, std::string_view bytes) {
  constexpr uint32_t kMask = 0xa282ead8;
  const uint32_t masked = std::rotr(static_cast<uint32_t>(absl::ComputeCrc32c(bytes)), 15) + kMask;
  out << bytes << BytesOf(masked);
}

void WriteEvent(std::ostream& out, Fields& event, int64_t time_ms) {
  event.AddFixed64(kEventWallTime, std::bit_cast<uint64_t>(static_cast<double>(time_ms) / 1000));
  const std::string record = Serialized(event);
  const uint64_t length = record.size();
  WriteChecked(out, BytesOf(length));
  WriteChecked(out, record);
}

}  // namespace

std::filesystem::path EventFileName(const v1::Run& run) {
  std::string name = run.name().substr(0, 100);
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c) && c != '-' && c != '.'; }, '_');
  return fmt::format("{}-{}/events.out.tfevents.{}.reprise", run.id(), name,
                     run.create_time_ms() / 1000);
}

EventWriter::EventWriter(std::ostream& out, int64_t start_time_ms) : out_(out) {
  Fields event;
  event.AddLengthDelimited(kEventFileVersion, "brain.Event:2");
  WriteEvent(out_, event, start_time_ms);
}

void EventWriter::Add(const v1::Series& series) {
  for (int i = 0; i < series.steps_size(); ++i) {
    Fields value;
    value.AddLengthDelimited(kValueTag, series.name());
    value.AddFixed32(kValueSimpleValue,
                     std::bit_cast<uint32_t>(static_cast<float>(series.values(i))));
    Fields summary;
    summary.AddLengthDelimited(kSummaryValue, Serialized(value));
    Fields event;
    event.AddVarint(kEventStep, series.steps(i));
    event.AddLengthDelimited(kEventSummary, Serialized(summary));
    WriteEvent(out_, event, series.times_ms(i));
  }
}

}  // namespace reprise
