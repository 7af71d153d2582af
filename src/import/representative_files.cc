#include "import/representative_files.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include <fmt/format.h>

#include "base/strings.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "import/csv_and_json.h"
#include "import/csv_files.h"
#include "import/csv_serde.h"
#include "import/json_records.h"
#include "import/json_shape.h"
#include "settings/resources.h"

namespace skep::importing {
namespace {

bool IsJsonText(const InputText& input) {
  return LooksLikeJson(ToLower(BaseName(input.place().path)), input.unread());
}

void AddInputTraits(const InputText& input, Traits& traits) {
  traits.Add(Traits::Of(input.charset().name()), input.is_named_for_codec());
  traits.Add(Traits::Of("is JSON"), IsJsonText(input));
}

// These two return false if they stopped after `most_bytes`.
bool AddJsonTraits(const Context& context, const FileInfo& file, std::int64_t most_bytes,
                   Traits& traits) {
  JsonRecords records(context, file);
  AddInputTraits(records.input(), traits);
  JsonShape::Survey survey{.context = context, .merges_spellings = false};
  JsonShape root(survey, 0);
  while (most_bytes >= 0 && records.Next()) {
    root.Add(records.document(), JsonDocument::kRoot, records.place());
    most_bytes -= std::ssize(records.document().Source(JsonDocument::kRoot));
  }
  root.AddTraits(0, traits);
  traits.Add(Traits::Of("one object a line"), records.has_one_object_a_line());
  traits.Add(Traits::Of("blank lines"), records.has_blank_lines());
  return most_bytes >= 0;
}

// Reads the file as a table with that layout would.
bool AddCsvTraits(const Context& context, const FileInfo& file, const CsvLayout& layout,
                  std::int64_t most_bytes, Traits& traits) {
  InputText input(context, file);
  AddInputTraits(input, traits);
  input.SkipLines(layout.lines_before);
  RecordParser record(layout.syntax);
  if (layout.has_header && record.Next(input)) {
    for (std::size_t i = 0; i < record.cells().size(); ++i) {
      traits.Add(Traits::Of(record.cells()[i]), i);
    }
  }
  std::vector<Profile> profiles;
  CsvSerde serde(layout.syntax);
  bool has_quotes = false;
  bool misread = false;
  bool spans_lines = false;
  for (Place place = input.place(); most_bytes >= 0 && record.Next(input); place = input.place()) {
    const std::vector<std::string_view>& cells = record.cells();
    profiles.resize(std::max(profiles.size(), std::min(cells.size(), kMostColumns)));
    for (std::size_t i = 0; i < std::min(cells.size(), profiles.size()); ++i) {
      if (!profiles[i].others && !cells[i].empty() && cells[i] != kHiveNullText) {
        profiles[i].Add(cells[i], Profile::Origin::kCsv, place, context.options);
      }
    }
    has_quotes = has_quotes || record.has_quotes();
    misread = misread || !serde.ReadsAlike(record);
    spans_lines = spans_lines || input.place().line - place.line > 1;
    most_bytes -= static_cast<std::int64_t>(record.size());
  }
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    profiles[i].AddTraits(i, traits);
  }
  traits.Add(Traits::Of("width"), profiles.size());
  traits.Add(Traits::Of("quotes"), has_quotes);
  traits.Add(Traits::Of("misread"), misread);
  traits.Add(Traits::Of("spans lines"), spans_lines);
  return most_bytes >= 0;
}

}  // namespace

Listing FindRepresentativeFiles(const Context& context, const Listing& files,
                                const Listing& samples) {
  constexpr std::int64_t kBytesForAll = std::int64_t{1} << 30;
  constexpr std::int64_t kLeastBytesForEach = 1 << 20;
  if (files.size() == samples.size()) {
    return samples;
  }
  const ImportOptions options = InPlaceOptions(context.options);
  const Context in_place{options,          context.fs,  context.settings, context.cancellation,
                         context.warnings, context.note};
  std::optional<CsvLayout> layout;
  if (options.layout ? options.layout == TextLayout::kCsv
                     : !IsJsonText(InputText(context, samples[0]))) {
    layout = CsvFiles(in_place, samples).files()[0].layout;
  }
  const std::int64_t most_bytes = std::max(kBytesForAll / std::ssize(files), kLeastBytesForEach);

  std::mutex mutex;
  std::unordered_map<std::uint64_t, std::size_t> first_with_trait;
  std::atomic<bool> read_all = true;
  ParallelFor(files.size(), ThreadsToOpenAll(files[0].path, context.settings), [&](std::size_t i) {
    Traits traits;
    try {
      if (!(layout ? AddCsvTraits(in_place, files[i], *layout, most_bytes, traits)
                   : AddJsonTraits(context, files[i], most_bytes, traits))) {
        read_all = false;
      }
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kIo || error.code() == ErrorCode::kCancelled) {
        throw;
      }
      traits.Add(Traits::Of(error.hint()), static_cast<std::uint64_t>(error.code()));
    }
    const std::scoped_lock lock(mutex);
    for (const std::uint64_t trait : traits.hashes) {
      std::size_t& first = first_with_trait.try_emplace(trait, i).first->second;
      first = std::min(first, i);
    }
  });
  if (!read_all) {
    context.note(fmt::format("The columns' types go by the first {} of most files.",
                             FormatBytes(most_bytes)));
  }

  std::vector<bool> is_first(files.size());
  for (const auto& [trait, index] : first_with_trait) {
    is_first[index] = true;
  }
  Listing representatives;
  auto sample = samples.begin();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const bool is_sample = sample != samples.end() && sample->path == files[i].path;
    sample += is_sample ? 1 : 0;
    if (is_sample || is_first[i]) {
      representatives.push_back(files[i]);
    }
  }
  return representatives;
}

}  // namespace skep::importing
