#include "format/text/scan_findings.h"

#include <fmt/format.h>

#include "base/strings.h"
#include "format/losses.h"

namespace skep::text {

void ScanFindings::Add(const Findings& findings) {
  const std::scoped_lock lock(mutex_);
  MergeFindings(findings_, findings);
}

void ScanFindings::AddLineCount(const std::string& path, ByteRange range, std::int64_t lines) {
  const std::scoped_lock lock(mutex_);
  ranges_[{path, range.end()}] = {range.offset, lines};
}

void ScanFindings::Report(Warnings& warnings) const {
  const std::scoped_lock lock(mutex_);
  Findings findings = findings_;
  for (auto& [oddity, finding] : findings) {
    if (const auto before = LinesBefore(finding.path, finding.range_offset)) {
      finding.line = LineNumber(*before + finding.row);
    }
  }
  if (!findings.empty()) {
    warnings.Add(fmt::format("some text in {} does not fit its columns.\n  {}", schema_.table,
                             Join(Describe(findings, schema_, dialect_), "\n  ")));
  }
}

void ScanFindings::Enforce(const Inspector& inspector, const std::string& path,
                           const std::function<std::int64_t()>& count_earlier) const {
  if (!inspector.found_loss() && (!dialect_.strict || inspector.findings().empty())) {
    return;
  }
  Findings findings = inspector.findings();
  const std::int64_t before = count_earlier();
  for (auto& [oddity, finding] : findings) {
    finding.line = LineNumber(before + finding.row);
  }
  const std::string causes = Join(Describe(findings, schema_, dialect_), "\n");
  if (inspector.found_loss()) {
    throw HiddenValuesError(schema_, "some text in " + path + " does not fit its columns", causes);
  }
  throw Error(ErrorCode::kCorruptFile,
              fmt::format("some text in {} does not fit its columns, and skep.text.strict is true",
                          schema_.table),
              causes);
}

// Nullopt if the query ended before it had read them all.
std::optional<std::int64_t> ScanFindings::LinesBefore(const std::string& path,
                                                      std::int64_t offset) const {
  std::int64_t lines = 0;
  while (offset > 0) {
    const auto found = ranges_.find({path, offset});
    if (found == ranges_.end()) {
      return std::nullopt;
    }
    lines += found->second.lines;
    offset = found->second.offset;
  }
  return lines;
}

}  // namespace skep::text
