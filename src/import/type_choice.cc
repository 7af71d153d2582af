#include "import/type_choice.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/strings.h"
#include "base/transformed.h"
#include "format/text/findings.h"
#include "hiveql/parser.h"
#include "import/names.h"

namespace skep::importing {
namespace {

constexpr std::array<std::string_view, kDateOrders.size()> kOrderFlags = {"ymd", "dmy", "mdy"};
constexpr std::array<std::string_view, kDateOrders.size()> kOrderWords = {"year", "day", "month"};

std::vector<DateOrder> PossibleOrders(const Profile& profile) {
  std::vector<DateOrder> orders;
  for (const DateOrder order : kDateOrders) {
    if (!profile.misfit_times[static_cast<std::size_t>(order)]) {
      orders.push_back(order);
    }
  }
  return orders;
}

// Each part of a nested column's path on its own.
std::string CleanPath(std::string_view path) {
  return Join(Transformed(Split(path, '.'), CleanName), ".");
}

Type ParseDeclaredType(const std::string& name, const std::string& text) {
  const auto refuse = [&] {
    return Error(ErrorCode::kInvalid,
                 fmt::format("column {} cannot be imported as {}", name, QuoteString(text)),
                 "--type takes BOOLEAN, DATE, TIMESTAMP, and the types of numbers and strings.");
  };
  Type type;
  try {
    type = ParseType(text);
  } catch (const Error&) {
    throw refuse();
  }
  if (type.kind() < TypeKind::kBoolean || type.kind() > TypeKind::kTimestamp) {
    throw refuse();
  }
  return type;
}

// Spreadsheets count days from 1900, which gives our decades five digits.
bool MayBeSerialDates(const std::string& name, const Profile& profile) {
  const std::vector<std::string> words = Split(name, '_');
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  const std::string& first = profile.numbers.text;
  return (has("date") || has("day") || has("time") || name.ends_with("_at") ||
          name.ends_with("_on")) &&
         profile.numbers_with('.').whole_digits == 5 &&
         std::min(first.find('.'), first.size()) == 5 && first[0] >= '2' && first[0] <= '5';
}

}  // namespace

TypeChooser::TypeChooser(const Context& context, const std::vector<const Profile*>& profiles,
                         MarkHint hint)
    : context_(context), hint_(hint) {
  for (const Profile* profile : profiles) {
    if (profile->others || profile->codes) {
      continue;
    }
    const bool point = !profile->numbers_with('.').misfits;
    if (point != !profile->numbers_with(',').misfits) {
      certain_marks_.insert(point ? '.' : ',');
    }
    if (const std::vector<DateOrder> orders = PossibleOrders(*profile); orders.size() == 1) {
      certain_orders_.insert(orders[0]);
    }
  }
  for (const auto& [name, type] : context.options.types) {
    declared_[CleanPath(name)] = ParseDeclaredType(name, type);
  }
}

Conversion TypeChooser::Choose(const std::string& name, const Profile& profile) {
  names_.push_back(name);
  Conversion conversion{.column = {name, TypeKind::kString}, .verbatim = context_.options.verbatim};
  const auto declared = declared_.find(name);
  if (declared == declared_.end()) {
    Infer(profile, conversion);
  } else {
    const Type& type = conversion.column.type = declared->second;
    if (type.IsNumeric()) {
      const char fallback = profile.numbers_with('.').misfits ? ',' : '.';
      conversion.decimal_mark = ChooseMark(name, profile).value_or(fallback);
    } else if (type.kind() >= TypeKind::kDate) {
      conversion.date_order = ChooseOrder(name, profile).value_or(DateOrder::kDayMonthYear);
    }
  }
  if (conversion.column.type.physical() != Physical::kString) {
    conversion.column.comment = profile.unit.empty() ? "" : "in " + profile.unit;
    ReportAssumptions(profile, conversion);
  }
  return conversion;
}

void TypeChooser::CheckDeclaredTypesWereUsed() const {
  for (const auto& [name, type] : declared_) {
    if (std::ranges::count(names_, name) == 0) {
      throw Error(ErrorCode::kColumnNotFound,
                  fmt::format("--type names '{}', which is not a column of single values", name),
                  fmt::format("Those are {}.", Join(names_, ", ")));
    }
  }
}

void TypeChooser::Infer(const Profile& profile, Conversion& conversion) const {
  const std::string& name = conversion.column.name;
  const std::array kinds = {&profile.numbers, &profile.times, &profile.truths};
  const Tally* most = *std::ranges::max_element(kinds, {}, &Tally::count);
  const bool numeric = most == &profile.numbers;
  if (!*most || (numeric && profile.codes)) {
    return;
  }
  if (profile.all_quoted && most != &profile.times) {
    if (numeric && !profile.others) {
      context_.note(fmt::format(
          "Column {0} is STRING, since its numbers are in quotes. --type {0}=TYPE converts them.",
          name));
    }
    return;
  }
  std::int64_t strays = 0;
  const Tally* stray = nullptr;
  for (const Tally* kind : {&profile.numbers, &profile.times, &profile.truths, &profile.codes,
                            &profile.infinities, &profile.others}) {
    if (*kind && kind != most && !(numeric && kind == &profile.infinities)) {
      strays += kind->count;
      stray = kind;
    }
  }
  std::string why;
  if (stray != nullptr && strays <= most->count) {
    why = fmt::format("{} among {}. If that stands for no value, give --null {}", stray->Example(),
                      Counted(most->count, numeric                  ? "number"
                                           : most == &profile.times ? "date"
                                                                    : "boolean"),
                      QuoteString(stray->text));
  } else if (stray == nullptr && most == &profile.truths) {
    conversion.column.type = TypeKind::kBoolean;
  } else if (stray == nullptr) {
    why = numeric ? ChooseNumber(profile, conversion) : ChooseTime(profile, conversion);
  }
  if (!why.empty()) {
    context_.warnings.Add(fmt::format("column {} is STRING, because {}.", name, why));
  }
}

std::string TypeChooser::ChooseNumber(const Profile& profile, Conversion& conversion) const {
  const std::string& name = conversion.column.name;
  if (profile.other_units) {
    return fmt::format("its units differ: {}, and others are in {}", profile.other_units.Example(),
                       profile.unit);
  }
  const std::optional<char> mark = ChooseMark(name, profile);
  const NumberFacts& facts = profile.numbers_with(mark.value_or('.'));
  if (facts.misfits) {
    return fmt::format("{}, and other numbers have a decimal {}", facts.misfits.Example(),
                       mark == ',' ? "comma" : "point");
  }
  const std::optional<Type> type = facts.BestType(profile.infinities.count > 0);
  if (!type) {
    return fmt::format(
        "no type keeps every digit of its numbers. To round them, give --type {}=DOUBLE", name);
  }
  conversion.column.type = *type;
  conversion.decimal_mark = mark.value_or('.');
  if (MayBeSerialDates(name, profile)) {
    context_.warnings.Add(
        fmt::format("column {0} holds numbers such as {1}. If those are a spreadsheet's dates, "
                    "date_add('1899-12-30', CAST({0} AS INT)) converts them.",
                    name, profile.numbers.text));
  }
  return {};
}

// Nullopt if the column has no mark that agrees with itself and the others.
std::optional<char> TypeChooser::ChooseMark(const std::string& name, const Profile& profile) const {
  const NumberFacts& with_point = profile.numbers_with('.');
  const NumberFacts& with_comma = profile.numbers_with(',');
  if (context_.options.decimal_mark) {
    return context_.options.decimal_mark;
  }
  if (with_point.misfits) {
    // Beside decimal points, "1,2" is more likely a list. Nor is 192.168.100.200 a number.
    const bool believable =
        !certain_marks_.contains('.') && (hint_ == MarkHint::kNone || with_comma.has_mark);
    return !with_comma.misfits && believable ? std::optional(',') : std::nullopt;
  }
  if (with_comma.misfits || !profile.two_way_numbers) {
    return '.';
  }
  if (certain_marks_.size() == 1) {
    return *certain_marks_.begin();
  }
  if (hint_ == MarkHint::kPoint || (hint_ == MarkHint::kLikelyPoint && !with_comma.has_mark)) {
    return '.';
  }
  throw Error(ErrorCode::kInvalid,
              fmt::format("{} in column {}, which may have three decimals or be in the thousands",
                          profile.two_way_numbers.Example(), name),
              "Say which mark is the decimal one: --decimal point or --decimal comma.");
}

std::string TypeChooser::ChooseTime(const Profile& profile, Conversion& conversion) const {
  if (profile.zoned_times && profile.unzoned_clock_times) {
    return fmt::format("only some of its times have an offset: {}, and {}",
                       profile.zoned_times.Example(), profile.unzoned_clock_times.Example());
  }
  const std::optional<DateOrder> order = ChooseOrder(conversion.column.name, profile);
  if (!order) {
    return fmt::format("its dates are in different orders: {}, and {}",
                       profile.misfit_times[1].Example(), profile.misfit_times[2].Example());
  }
  if (const Tally& misfits = profile.misfit_times[static_cast<std::size_t>(*order)]) {
    throw Error(
        ErrorCode::kInvalid,
        fmt::format("{} in column {}, which is no date with the {} first", misfits.Example(),
                    conversion.column.name, kOrderWords[static_cast<std::size_t>(*order)]),
        fmt::format("Check --date-order, or keep the text with --type {}=STRING.",
                    conversion.column.name));
  }
  conversion.column.type = profile.clock_times ? TypeKind::kTimestamp : TypeKind::kDate;
  conversion.date_order = *order;
  return {};
}

// Nullopt if no order fits all the values.
std::optional<DateOrder> TypeChooser::ChooseOrder(const std::string& name,
                                                  const Profile& profile) const {
  const std::vector<DateOrder> orders = PossibleOrders(profile);
  if (context_.options.date_order || orders.empty()) {
    return context_.options.date_order;
  }
  if (orders.size() == 1 || !profile.two_way_times) {
    return orders[0];
  }
  if (certain_orders_.size() == 1 && std::ranges::count(orders, *certain_orders_.begin()) > 0) {
    return *certain_orders_.begin();
  }
  std::vector<std::string> words(orders.size());
  std::vector<std::string> flags(orders.size());
  for (std::size_t i = 0; i < orders.size(); ++i) {
    words[i] = kOrderWords[static_cast<std::size_t>(orders[i])];
    flags[i] = fmt::format("--date-order {}", kOrderFlags[static_cast<std::size_t>(orders[i])]);
  }
  throw Error(
      ErrorCode::kInvalid,
      fmt::format("{} in column {}, and no date shows whether the {} comes first",
                  profile.two_way_times.Example(), name, Join(words, " or the ")),
      fmt::format("Give {}, or keep the text with --type {}=STRING.", Join(flags, " or "), name));
}

void TypeChooser::ReportAssumptions(const Profile& profile, const Conversion& conversion) const {
  const std::string& name = conversion.column.name;
  const auto note = [&](const std::string& what) {
    context_.note(fmt::format("In column {}, {}.", name, what));
  };
  if (conversion.decimal_mark == ',' &&
      (profile.numbers_with('.').misfits || profile.two_way_numbers)) {
    note("the decimal mark is a comma");
  } else if (hint_ != MarkHint::kPoint && profile.two_way_numbers && certain_marks_.empty()) {
    note("the decimal mark is taken to be a point. If it is not, give --decimal comma");
  }
  if (profile.two_way_times || PossibleOrders(profile).size() < kDateOrders.size()) {
    note(fmt::format("the {} comes first",
                     kOrderWords[static_cast<std::size_t>(conversion.date_order)]));
  }
  if (profile.zoned_times) {
    note("times with an offset are stored in UTC");
  }
  if (profile.null_words) {
    note(fmt::format("{} such as {} became NULL", Counted(profile.null_words.count, "value"),
                     text::QuoteSample(profile.null_words.text)));
  }
  if (profile.short_years) {
    context_.warnings.Add(
        fmt::format("{} in column {}. Years of two digits are taken to lie from 1969 to 2068.",
                    profile.short_years.Example(), name));
  }
}

}  // namespace skep::importing
