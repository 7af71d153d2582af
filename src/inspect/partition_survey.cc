#include "inspect/partition_survey.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "base/process.h"
#include "base/strings.h"
#include "base/transformed.h"
#include "fs/paths.h"
#include "fs/trees.h"
#include "layout/partition_name.h"
#include "settings/resources.h"
#include "table/acid/adoption.h"

namespace skep {
namespace {

// The part of "column=value" after the sign. Nullopt if it names another column, or no value.
// Other programs write an empty string as it is.
std::optional<std::string_view> ValueInName(const Field& column, std::string_view name) {
  const std::size_t sign = name.find('=');
  if (sign == std::string_view::npos || (sign + 1 == name.size() && !column.type.IsText()) ||
      !EqualsIgnoreCase(UnescapePathName(name.substr(0, sign)), column.name)) {
    return std::nullopt;
  }
  return name.substr(sign + 1);
}

void AddUpFiles(const TreeNode& directory, Statistics& statistics) {
  for (const TreeNode& child : directory.children) {
    if (child.is_directory) {
      AddUpFiles(child, statistics);
    } else if (!HoldsNoData(child.name) && !IsUnfinishedCopy(child.name)) {
      ++statistics.files;
      statistics.bytes += child.size;
    }
  }
}

class Surveyor {
 public:
  Surveyor(TableContext& context, const Table& table, const SurveyOptions& options)
      : context_(context),
        table_(table),
        columns_(table.partition_columns),
        options_(options),
        storage_(std::make_shared<const Storage>(table.storage)),
        default_name_(context.settings.Text("hive.exec.default.partition.name")) {}

  void AddRoot(const std::string& prefix, std::optional<TreeNode> tree) {
    Place place{table_.location};
    if (!prefix.empty()) {
      for (const std::string& name : Split(prefix, '/')) {
        place = Below(place, name);
      }
    }
    roots_.push_back({std::move(place), std::move(tree)});
  }

  void ListRoots() {
    if (options_.prefixes.empty()) {
      ListRoot("");
      // On an object store, a directory goes when its last file does.
      survey_.table_is_missing = !roots_[0].tree && !IsObjectPath(table_.location);
      return;
    }
    for (const std::string& prefix : options_.prefixes) {
      ListRoot(prefix);
    }
    if (std::ranges::none_of(roots_, [](const Root& root) { return root.tree.has_value(); })) {
      for (const std::string& prefix : FindOtherSpellings(options_.prefixes[0])) {
        ListRoot(prefix);
      }
    }
  }

  PartitionSurvey Finish() {
    if (survey_.table_is_missing) {
      return std::move(survey_);
    }
    MatchRegistered();
    for (const Root& root : roots_) {
      if (!root.tree) {
        continue;
      }
      if (root.place.level < columns_.size()) {
        VisitChildren(*root.tree, root.place);
      } else if (!taken_.contains(&*root.tree)) {
        Propose(*root.tree, root.place);
      }
    }
    KeepOneOfEachName();
    return std::move(survey_);
  }

 private:
  // A directory, and the leading values of the partitions in it.
  struct Place {
    std::string path;
    std::size_t level = 0;
    std::string name;
    std::string key;
    const Field* misfit = nullptr;  // A column whose value is not of its type.
  };

  struct Root {
    Place place;
    std::optional<TreeNode> tree;
  };

  enum class Presence { kThere, kGone, kNotListed };

  Place Below(const Place& parent, std::string_view directory) const {
    const Field& column = columns_[parent.level];
    const std::string text = UnescapePathName(ValueInName(column, directory).value_or(directory));
    const std::string part = EscapePathName(column.name) + "=" + EscapePathName(text);
    const std::string key = PartitionKey({&column, 1}, part);
    const bool reads_as_null = key[0] == '\0' && text != default_name_;
    return {JoinPath(parent.path, directory), parent.level + 1,
            parent.name.empty() ? part : parent.name + "/" + part, parent.key + key,
            reads_as_null ? &column : parent.misfit};
  }

  // A column's name may itself start with an underscore.
  bool IsPassedOver(std::string_view name, std::size_t level) const {
    return HoldsNoData(name) && !(name.starts_with('_') && !name.ends_with('$') &&
                                  level < columns_.size() && ValueInName(columns_[level], name));
  }

  bool IsValidName(std::string_view name, std::size_t level) const {
    return ValueInName(columns_[level], name) ||
           (options_.rule != PathRule::kName && !acid::LooksLikeDirectoryName(name));
  }

  void ListRoot(const std::string& prefix) {
    const std::size_t levels_above = PartitionTexts(prefix).size();
    const auto enters = [&](std::string_view name, std::size_t depth) {
      const std::size_t level = levels_above + depth - 1;
      return !IsPassedOver(name, level) && (level >= columns_.size() || IsValidName(name, level));
    };
    const std::string path = prefix.empty() ? table_.location : JoinPath(table_.location, prefix);
    AddRoot(prefix, ListTree(context_.fs, path, enters, context_.cancellation));
  }

  // Such as "Year=2015/month=06" for "year=2015/month=6".
  std::vector<std::string> FindOtherSpellings(const std::string& prefix) {
    const std::string key = PartitionKey(columns_, prefix);
    std::vector<Place> places = {{table_.location}};
    for (std::size_t level = 0; level < PartitionTexts(prefix).size(); ++level) {
      std::vector<Place> deeper;
      for (const Place& place : places) {
        const std::optional<Listing> entries = context_.fs.List(place.path);
        survey_.table_is_missing |= !entries && level == 0 && !IsObjectPath(place.path);
        for (const FileInfo& entry : entries.value_or(Listing())) {
          const std::string_view name = BaseName(entry.path);
          if (entry.is_directory && ValueInName(columns_[level], name) &&
              key.starts_with(Below(place, name).key)) {
            deeper.push_back(Below(place, name));
          }
        }
      }
      places = std::move(deeper);
    }
    return Transformed(
        places, [&](const Place& place) { return place.path.substr(table_.location.size() + 1); });
  }

  // Marks the directory as taken, and any that would read its rows a second time.
  Presence TakeLocation(std::string_view location) {
    std::string respelled;
    if (IsObjectPath(location) && IsObjectPath(table_.location)) {  // s3:// is also s3a://.
      respelled = table_.location.substr(0, table_.location.find(':'));
      location = respelled.append(location.substr(location.find(':')));
    }
    const auto root = std::ranges::find_if(
        roots_, [&](const Root& one) { return IsWithin(location, one.place.path); });
    if (root == roots_.end()) {
      return Presence::kNotListed;
    }
    const TreeNode* node = root->tree ? &*root->tree : nullptr;
    std::string_view rest = location.substr(root->place.path.size());
    for (std::size_t level = root->place.level; node != nullptr && !rest.empty(); ++level) {
      if (!node->is_listed) {
        return Presence::kNotListed;
      }
      if (level == columns_.size()) {
        taken_.insert(node);
      }
      const std::size_t end = std::min(rest.find('/', 1), rest.size());
      node = node->Child(rest.substr(1, end - 1));
      rest.remove_prefix(end);
    }
    if (node == nullptr) {
      return Presence::kGone;
    }
    taken_.insert(node);
    return Presence::kThere;
  }

  bool IsWanted(const std::string& name) const { return !options_.wanted || options_.wanted(name); }

  void MatchRegistered() {
    constexpr std::size_t kStatThreads = 8;
    registered_ = context_.catalog.ListPartitions(table_, KeysUnder(roots_[0].place.key));
    if (!options_.prefixes.empty()) {
      for (const Partition& partition : context_.catalog.ListDisplacedPartitions(table_)) {
        TakeLocation(partition.location);
      }
    }
    std::vector<const Partition*> doubtful;
    for (const Partition& partition : registered_) {
      locations_.emplace(partition.name, partition.location);
      const Presence presence = TakeLocation(partition.location);
      if (presence == Presence::kThere || !options_.find_missing || !IsWanted(partition.name)) {
        continue;
      }
      if (presence == Presence::kGone) {
        survey_.missing.push_back(partition.name);
      } else {
        doubtful.push_back(&partition);
      }
    }
    std::vector<Presence> presences(doubtful.size());
    ParallelFor(doubtful.size(), IoThreads(table_.location, kStatThreads), [&](std::size_t i) {
      context_.cancellation.ThrowIfRequested();
      presences[i] = context_.fs.Stat(doubtful[i]->location) ? Presence::kThere : Presence::kGone;
    });
    for (std::size_t i = 0; i < doubtful.size(); ++i) {
      if (presences[i] == Presence::kGone) {
        survey_.missing.push_back(doubtful[i]->name);
      }
    }
    std::ranges::sort(survey_.missing);
    if (options_.replace_missing) {
      for (const std::string& name : survey_.missing) {
        locations_.erase(name);
      }
    }
  }

  void VisitChildren(const TreeNode& directory, const Place& place) {
    std::vector<std::string_view> files;
    for (const TreeNode& child : directory.children) {
      if (IsPassedOver(child.name, place.level) || taken_.contains(&child)) {
        continue;
      }
      if (!child.is_directory) {
        if (!IsUnfinishedCopy(child.name)) {
          files.push_back(child.name);
        }
      } else if (!IsValidName(child.name, place.level)) {
        survey_.invalid.push_back(
            {JoinPath(place.path, child.name),
             fmt::format("its name is not of the form {}=VALUE", columns_[place.level].name)});
      } else if (child.is_listed) {
        Visit(child, Below(place, child.name));
      }
    }
    if (!files.empty()) {
      const std::int64_t others = std::ssize(files) - 1;
      survey_.invalid.push_back(
          {JoinPath(place.path, files[0]),
           fmt::format("it is a file{}, where directories for '{}' belong",
                       others > 0 ? " (beside " + Counted(others, "other") + ")" : "",
                       columns_[place.level].name)});
    }
  }

  void Visit(const TreeNode& directory, const Place& place) {
    if (place.level == columns_.size()) {
      return Propose(directory, place);
    }
    const bool goes_on = std::ranges::any_of(directory.children, [&](const TreeNode& child) {
      return child.is_directory && !IsPassedOver(child.name, place.level);
    });
    if (goes_on) {
      VisitChildren(directory, place);
    } else if (options_.rule != PathRule::kAny || !ProposeWithBorrowedNames(directory, place)) {
      survey_.invalid.push_back(
          {place.path, fmt::format("it is too shallow, with no directory for '{}' in it",
                                   columns_[place.level].name)});
    }
  }

  bool ProposeWithBorrowedNames(const TreeNode& directory, const Place& place) {
    const std::vector<std::string> parts = Split(place.path, '/');
    const auto names = std::span(parts).last(std::min(columns_.size(), parts.size()));
    if (std::ranges::any_of(names, &std::string::empty)) {
      return false;
    }
    Place borrowed;
    for (const std::string& name : names) {
      borrowed = Below(borrowed, name);
    }
    borrowed.path = place.path;
    survey_.remarks.push_back(
        fmt::format("{} is too shallow, so its partition {} borrows from the directories above it.",
                    place.path, borrowed.name));
    Propose(directory, borrowed);
    return true;
  }

  void RemarkOnClash(const std::string& path, std::string_view name, std::string_view location) {
    survey_.remarks.push_back(
        fmt::format("Skipped {}: the partition {} lies at {}.", path, name, location));
  }

  void Propose(const TreeNode& directory, const Place& place) {
    if (!IsWanted(place.name)) {
      return;
    }
    if (const auto found = locations_.find(place.name); found != locations_.end()) {
      return RemarkOnClash(place.path, place.name, found->second);
    }
    if (place.misfit != nullptr) {
      survey_.remarks.push_back(
          fmt::format("In the partition {}, '{}' is not a valid {}, and reads as NULL.", place.name,
                      place.misfit->name, place.misfit->type.ToString()));
    }
    Partition partition{
        .name = place.name, .location = place.path, .storage = storage_, .created = now_};
    const std::vector<acid::Directory> writes = AcidDirectoriesIn(directory, place.path);
    if (writes.empty()) {
      AddUpFiles(directory, partition.statistics.emplace());
    }
    std::ranges::copy(writes, std::back_inserter(survey_.acid_directories));
    survey_.unregistered.push_back({table_.name, place.key, std::move(partition)});
  }

  // Of several directories that spell one name, the one that spells it as Skep would is kept.
  void KeepOneOfEachName() {
    std::vector<PutPartition>& found = survey_.unregistered;
    const auto name_of = [](const PutPartition& one) {
      return std::string_view(one.partition.name);
    };
    if (std::ranges::adjacent_find(found, std::greater_equal(), name_of) == found.end()) {
      return;
    }
    std::ranges::sort(found, {}, [&](const PutPartition& one) {
      return std::tuple(name_of(one), !HomeOf(one.partition),
                        std::string_view(one.partition.location));
    });
    for (std::size_t i = 1, kept = 0; i < found.size(); ++i) {
      if (name_of(found[i]) != name_of(found[kept])) {
        kept = i;
      } else {
        RemarkOnClash(found[i].partition.location, name_of(found[i]),
                      found[kept].partition.location);
        survey_.twins = {found[kept].partition.location, found[i].partition.location};
      }
    }
    found.erase(std::ranges::unique(found, {}, name_of).begin(), found.end());
  }

  TableContext& context_;
  const Table& table_;
  const std::vector<Field>& columns_;
  const SurveyOptions& options_;
  const std::shared_ptr<const Storage> storage_;
  const std::string default_name_;
  const std::int64_t now_ = NowSeconds();
  std::vector<Root> roots_;
  std::vector<Partition> registered_;
  std::unordered_map<std::string_view, std::string_view> locations_;  // Of those, by name.
  std::unordered_set<const TreeNode*> taken_;
  PartitionSurvey survey_;
};

void WarnOfEach(Warnings& warnings, std::size_t count, std::string_view kind,
                const std::function<std::string(std::size_t)>& describe) {
  constexpr std::size_t kMostWarnings = 1000;
  for (std::size_t i = 0; i < std::min(count, kMostWarnings); ++i) {
    warnings.Add(describe(i));
  }
  if (count > kMostWarnings) {
    warnings.Add(fmt::format("That is the first {} of {} {}.", kMostWarnings, count, kind));
  }
}

}  // namespace

PartitionSurvey SurveyPartitions(TableContext& context, const Table& table,
                                 const SurveyOptions& options) {
  Surveyor surveyor(context, table, options);
  surveyor.ListRoots();
  return surveyor.Finish();
}

PartitionSurvey SurveyPartitions(TableContext& context, const Table& table, TreeNode tree) {
  const SurveyOptions options;
  Surveyor surveyor(context, table, options);
  surveyor.AddRoot("", std::move(tree));
  return surveyor.Finish();
}

void WarnOfInvalidPaths(Warnings& warnings, const PartitionSurvey& survey) {
  WarnOfEach(warnings, survey.invalid.size(), "invalid paths", [&](std::size_t i) {
    return fmt::format("Skipped {}: {}.", survey.invalid[i].path, survey.invalid[i].reason);
  });
}

void WarnOfRemarks(Warnings& warnings, const PartitionSurvey& survey) {
  WarnOfEach(warnings, survey.remarks.size(), "odd directories",
             [&](std::size_t i) { return survey.remarks[i]; });
}

bool HoldsNoData(std::string_view name) {
  return IsHiddenName(name) || name.ends_with("_$folder$");
}

}  // namespace skep
