#include "layout/write_ids.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "skep/error.h"

namespace skep::acid {
namespace {

template <class Id>
std::int64_t CountBetween(const std::set<Id>& ids, Id first, Id last) {
  return std::distance(ids.lower_bound(first), ids.upper_bound(last));
}

}  // namespace

template <class Id>
ValidIds<Id> ValidIds<Id>::Parse(std::string_view text) {
  const auto malformed = [&] {
    return Error(ErrorCode::kInvalid, fmt::format("'{}' is not a list of valid write ids", text),
                 "The form is db.table:highWater:minOpen:openIds:abortedIds, such as "
                 "sales.orders:42:9223372036854775807::7,9.");
  };
  const auto number = [&](std::string_view digits) {
    const std::int64_t value = ParseInt64(digits).value_or(-1);
    return value >= 0 ? value : throw malformed();
  };
  const auto list = [&](const std::string& items) {
    std::set<Id> ids;
    for (const std::string& item : items.empty() ? std::vector<std::string>() : Split(items, ',')) {
      ids.insert(Id{number(item)});
    }
    return ids;
  };
  std::vector<std::string> parts = Split(Trim(text), ':');
  if (parts.size() < 3 || parts.size() > 5) {
    throw malformed();
  }
  parts.resize(5);
  number(parts[2]);
  ValidIds snapshot{Id{std::min(number(parts[1]), Number(Snapshot::Everything().high_water))},
                    list(parts[3]), list(parts[4])};
  std::erase_if(snapshot.aborted, [&](Id id) { return snapshot.open.contains(id); });
  return snapshot;
}

template <class Id>
bool ValidIds<Id>::SeesAll(Id first, Id last) const {
  return last <= high_water && CountBetween(open, first, last) == 0 &&
         CountBetween(aborted, first, last) == 0;
}

template <class Id>
bool ValidIds<Id>::SeesAny(Id first, Id last) const {
  last = std::min(last, high_water);
  return first <= last &&
         CountBetween(open, first, last) + CountBetween(aborted, first, last) <= last - first;
}

template <class Id>
Id ValidIds<Id>::Settled() const {
  return open.empty() ? high_water : std::min(high_water, *open.begin() - 1);
}

template struct ValidIds<WriteId>;
template struct ValidIds<std::int64_t>;

}  // namespace skep::acid
