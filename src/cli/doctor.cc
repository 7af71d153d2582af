#include "cli/doctor.h"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"

namespace skep::cli {
namespace {

using Json = nlohmann::ordered_json;

void AppendHistogram(std::string& out, std::string_view title,
                     const std::vector<SizeRange>& ranges) {
  constexpr std::int64_t kLongestBar = 40;
  if (ranges.empty()) {
    return;
  }
  const std::int64_t most = std::ranges::max(ranges, {}, &SizeRange::count).count;
  out += fmt::format("\n  {}\n", title);
  for (const SizeRange& range : ranges) {
    const std::int64_t bar = (range.count * kLongestBar + most - 1) / most;
    out += fmt::format("  {:>10} to {:<9}{:█<{}}{}{}\n", FormatBytes(range.from),
                       FormatBytes(range.to), "", bar, bar > 0 ? " " : "", range.count);
  }
}

void AppendProposal(std::string& out, const LayoutProposal& proposal) {
  std::vector<std::string> steps;
  for (const auto& [column, distinct] : proposal.cardinalities) {
    if (column == proposal.partition_column) {
      steps.insert(steps.begin(),
                   fmt::format("partition by {} ({})", column, Counted(distinct, "value")));
    } else if (column == proposal.bucket_column) {
      steps.push_back(fmt::format("cluster by {} ({}) into {}", column, Counted(distinct, "value"),
                                  Counted(proposal.buckets, "bucket")));
    }
  }
  out += fmt::format("\n  Proposal for its {}: {}.\n    {};\n", Counted(proposal.rows, "row"),
                     Join(steps, ", and "), proposal.statement);
}

void AppendUnchecked(std::string& out, const std::vector<std::string>& paths) {
  constexpr std::size_t kMostShown = 10;
  out += fmt::format("\n  Without Skep's checksums, so that damage can go unnoticed: {}.\n",
                     Counted(std::ssize(paths), "file"));
  for (std::size_t i = 0; i < std::min(paths.size(), kMostShown); ++i) {
    out += fmt::format("    {}\n", paths[i]);
  }
  if (paths.size() > kMostShown) {
    out += fmt::format("    and {} more, which --json lists\n", paths.size() - kMostShown);
  }
}

void AppendReport(std::string& out, const TableReport& report) {
  out += fmt::format("{}: {}{}, {}\n", report.table,
                     report.partitions > 0 ? Counted(report.partitions, "partition") + ", " : "",
                     Counted(report.files, "file"), FormatBytes(report.bytes));
  AppendHistogram(out, "Partition sizes", report.partition_sizes);
  AppendHistogram(out, "File sizes", report.file_sizes);
  if (report.files_without_checksums && !report.files_without_checksums->empty()) {
    AppendUnchecked(out, *report.files_without_checksums);
  }
  for (const Diagnosis& finding : report.findings) {
    out += fmt::format("\n  {}\n", finding.message);
    for (const std::string& statement : finding.statements) {
      out += fmt::format("    {};\n", statement);
    }
  }
  if (report.findings.empty()) {
    out += "\n  Nothing to mend.\n";
  }
  if (report.proposal) {
    AppendProposal(out, *report.proposal);
  }
}

Json ToJson(const std::vector<SizeRange>& ranges) {
  Json list = Json::array();
  for (const SizeRange& range : ranges) {
    list.push_back({{"from", range.from}, {"to", range.to}, {"count", range.count}});
  }
  return list;
}

Json ToJson(const LayoutProposal& proposal) {
  const auto or_null = [](const std::string& name) { return name.empty() ? Json() : Json(name); };
  Json cardinalities = Json::object();
  for (const auto& [column, distinct] : proposal.cardinalities) {
    cardinalities[column] = distinct;
  }
  return {{"rows", proposal.rows},
          {"cardinalities", cardinalities},
          {"partition_column", or_null(proposal.partition_column)},
          {"bucket_column", or_null(proposal.bucket_column)},
          {"buckets", proposal.buckets},
          {"statement", proposal.statement}};
}

Json ToJson(const TableReport& report) {
  Json findings = Json::array();
  for (const Diagnosis& finding : report.findings) {
    findings.push_back(
        {{"kind", finding.kind}, {"message", finding.message}, {"statements", finding.statements}});
  }
  return {{"table", report.table},
          {"partitions", report.partitions},
          {"files", report.files},
          {"bytes", report.bytes},
          {"partition_sizes", ToJson(report.partition_sizes)},
          {"file_sizes", ToJson(report.file_sizes)},
          {"findings", findings},
          {"proposal", report.proposal ? ToJson(*report.proposal) : Json()},
          {"files_without_checksums",
           report.files_without_checksums ? Json(*report.files_without_checksums) : Json()}};
}

}  // namespace

std::string DoctorText(const std::vector<TableReport>& reports) {
  std::string out;
  for (const TableReport& report : reports) {
    out += out.empty() ? "" : "\n";
    AppendReport(out, report);
  }
  return reports.empty() ? "There are no tables.\n" : out;
}

std::string DoctorJson(const std::vector<TableReport>& reports) {
  Json tables = Json::array();
  for (const TableReport& report : reports) {
    tables.push_back(ToJson(report));
  }
  // Paths and partition values need not be UTF-8.
  return Json{{"tables", tables}}.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace skep::cli
