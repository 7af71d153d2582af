// Dates and times as formatted text, as seconds since the epoch, and in other zones.
#include <fmt/format.h>

#include "base/strings.h"
#include "functions/calendar.h"
#include "functions/cast.h"
#include "functions/date_pattern.h"
#include "functions/date_reader.h"
#include "functions/families.h"

namespace skep {
namespace {

using enum TypeKind;

constexpr const char* kDefaultPattern = "yyyy-MM-dd HH:mm:ss";

DatePattern RequirePattern(Text pattern) {
  std::optional<DatePattern> compiled = DatePattern::Compile(pattern);
  if (!compiled) {
    ThrowInvalidArgument("bad date pattern",
                         fmt::format("{} has an unknown letter, an open quote or more than three X",
                                     QuoteString(pattern)));
  }
  return std::move(*compiled);
}

Kernel DateFormatKernel() {
  return Strict([last = LastUsed<std::optional<DatePattern>>()](TextBuffer& out, Int128 time,
                                                                Text pattern) mutable {
    const std::optional<DatePattern>& compiled = last.Get(pattern, DatePattern::Compile);
    if (compiled) {
      compiled->Append(out, time, {});
    }
    return compiled.has_value();
  });
}

Kernel AddMonthsKernel() {
  return Strict([last = LastUsed<DatePattern>()](TextBuffer& out, Int128 time, std::int32_t months,
                                                 Text pattern) mutable {
    const std::int32_t from = DayOf(time);
    const std::int32_t to = AddMonths(from, months);
    time += Midnight((from == EndOfMonth(from) ? EndOfMonth(to) : to) - from);
    last.Get(pattern, RequirePattern).Append(out, time, {});
    constexpr std::int64_t kMostMonths = 12 * 5'000'000;  // Beyond, the count of days overflows.
    return std::abs(std::int64_t{months}) <= kMostMonths;
  });
}

BoundFunction BindFromEpoch(const FunctionCall& call) {
  auto format = [zone = call.context.zone, last = LastUsed<DatePattern>()](
                    TextBuffer& out, std::int64_t seconds, Text pattern) mutable {
    constexpr std::int64_t kLimit = std::numeric_limits<std::int32_t>::max() * kSecondsPerDay;
    last.Get(pattern, RequirePattern).Append(out, Int128{seconds} * kNanosPerSecond, zone);
    return seconds > -kLimit && seconds < kLimit;
  };
  return Fixed({kBigInt, kString}, kString, Strict(std::move(format)),
               {Value::String(kDefaultPattern)})(call);
}

BoundFunction BindToEpoch(const FunctionCall& call) {
  RequireCount(call, call.name == "unix_timestamp" ? 0 : 1, 2);
  const FunctionContext& context = call.context;
  if (call.arguments.empty()) {
    return Bound(call, {}, kBigInt,
                 ConstantKernel(Value::Integer(SplitNanos(context.now).seconds)));
  }
  const std::vector<Value> defaults = {Value::String(kDefaultPattern)};
  if (!TypeOf(call, 0).IsText()) {
    RequireType(call, 0, IsImplicitCast(TypeOf(call, 0), kTimestampLocalTz),
                "a string, a date or a timestamp");
    return Fixed({kTimestampLocalTz, kString}, kBigInt,
                 Strict([](Int128 instant) { return SplitNanos(instant).seconds; }),
                 defaults)(call);
  }
  auto parse = [reader = DateReader(context.zone, context.now), last = LastUsed<DatePattern>()](
                   Text text, Text pattern) mutable {
    return reader.Read(last.Get(pattern, RequirePattern), text);
  };
  return Fixed({kString, kString}, kBigInt, Strict(std::move(parse)), defaults)(call);
}

// Java takes a zone that it does not know for UTC.
Binder ChangingZone(Int128 (TimeZone::*shift)(Int128) const) {
  return [shift](const FunctionCall& call) {
    RequireCount(call, 2, 2);
    RequireType(call, 0, CanCast(TypeOf(call, 0), kTimestamp), "a time");
    const auto find = [](Text name) { return TimeZone::Find(name).value_or(TimeZone()); };
    return Bound(call, {kTimestamp, Accept(call, 1, kString)}, kTimestamp,
                 Strict([shift, find, last = LastUsed<TimeZone>()](Int128 time, Text zone) mutable {
                   return (last.Get(zone, find).*shift)(time);
                 }));
  };
}

}  // namespace

void AddDateFormats(Family family) {
  family.Scalar("to_epoch_milli", "to_epoch_milli(time)", "Milliseconds since 1970 in UTC.",
                Fixed({kTimestampLocalTz}, kBigInt, Strict([](Int128 instant) {
                        return static_cast<std::int64_t>(FloorDiv(instant, 1'000'000));
                      })));
  family.Scalar("date_format", "date_format(time, pattern)",
                "The time as text, in a Java pattern such as 'yyyy-MM-dd HH:mm:ss'.",
                Fixed({kTimestamp, kString}, kString, DateFormatKernel()));
  family.Scalar("add_months", "add_months(date, n[, pattern])",
                "The date n months later, as text. A month's last day stays the last.",
                Fixed({kTimestamp, kInt, kString}, kString, AddMonthsKernel(),
                      {Value::String("yyyy-MM-dd")}));
  family.Scalar("from_unixtime", "from_unixtime(seconds[, pattern])",
                "Seconds since 1970 as text, in the session's time zone.", BindFromEpoch);
  family.Scalar("unix_timestamp to_unix_timestamp", "unix_timestamp([time[, pattern]])",
                "Seconds since 1970 for a time in the session's zone, by default now.",
                BindToEpoch);
  family.Scalar("from_utc_timestamp", "from_utc_timestamp(time, zone)",
                "What clocks in the zone show at this UTC time.",
                ChangingZone(&TimeZone::ToWallClock));
  family.Scalar("to_utc_timestamp", "to_utc_timestamp(time, zone)",
                "The UTC time at which clocks in the zone show this.",
                ChangingZone(&TimeZone::ToInstant));
}

}  // namespace skep
