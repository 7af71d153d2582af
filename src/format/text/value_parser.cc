#include "format/text/value_parser.h"

#include <algorithm>
#include <utility>

#include "format/text/java_values.h"
#include "format/text/plain_values.h"
#include "functions/cast.h"
#include "types/decimal.h"
#include "types/utf8.h"
#include "types/value_text.h"

namespace skep::text {

ParseState::ParseState(const Dialect& its_dialect) : dialect(its_dialect) {
  const std::size_t size = std::min(dialect.null_text.size(), sizeof null_word_);
  std::memcpy(&null_word_, dialect.null_text.data(), size);
  null_mask_ = kFirstBytes[size];
}

// One test for size and content: a test of the size alone would often be mispredicted.
[[gnu::always_inline]] inline bool ParseState::IsNullText(std::string_view text) const {
  const std::uint64_t difference = ((LoadWord(text.data()) & null_mask_) ^ null_word_) |
                                   (text.size() ^ dialect.null_text.size());
  return difference == 0 && (text.size() <= sizeof null_word_ || text == dialect.null_text);
}

namespace {

class ParserBase : public ValueParser {
 public:
  ParserBase(Type type, ParseState& state) : type_(std::move(type)), state_(state) {}

  void ParseColumn(FieldColumn fields, ColumnWriter& out, std::size_t first_row) override {
    ParseEach(*this, fields, out, first_row);
  }

  // Hive's keys are primitive; others are told apart by their spelling.
  bool AppendIdentity(std::string_view text, std::string& out) override {
    out += text;
    return !state_.IsNullText(text);
  }

 protected:
  // Given a final class, the loop has its Parse inline.
  template <class Parser>
  void ParseEach(Parser& parser, FieldColumn fields, ColumnWriter& out, std::size_t first_row) {
    for (std::size_t row = 0; row < fields.rows; ++row) {
      const std::int32_t size = fields.size(row);
      if (size < 0) {
        out.SetNull(first_row + row);
      } else {
        state_.row = row;
        parser.Parse({fields.begin(row), static_cast<std::size_t>(size)}, out, first_row + row);
      }
    }
  }

  Type type_;
  ParseState& state_;
};

// `Read` takes text and a T to fill, and returns whether the text was a value.
template <class T, class Read>
class FixedParser final : public ParserBase {
 public:
  FixedParser(const Type& type, ParseState& state, Read read)
      : ParserBase(type, state), read_(std::move(read)) {}

  void ParseColumn(FieldColumn fields, ColumnWriter& out, std::size_t first_row) override {
    ParseEach(*this, fields, out, first_row);
  }

  [[gnu::always_inline]] void Parse(std::string_view text, ColumnWriter& out,
                                    std::size_t row) override {
    T value{};
    if (ReadValue(text, value)) {
      out.Set(row, value);
    } else {
      out.SetNull(row);
    }
  }

  bool AppendIdentity(std::string_view text, std::string& out) override {
    T value{};
    const bool valid = ReadValue(text, value);
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
    return valid;
  }

 private:
  [[gnu::always_inline]] bool ReadValue(std::string_view text, T& value) {
    if (state_.IsNullText(text)) {
      return false;
    }
    if (read_(text, value)) [[likely]] {
      return true;
    }
    state_.Reject(text, type_);
    return false;
  }

  Read read_;
};

// With kVerbatim, for STRING without escapes, a field is its own value.
template <bool kVerbatim>
class StringParser final : public ParserBase {
 public:
  using ParserBase::ParserBase;

  void ParseColumn(FieldColumn fields, ColumnWriter& out, std::size_t first_row) override {
    ParseEach(*this, fields, out, first_row);
  }

  [[gnu::always_inline]] void Parse(std::string_view text, ColumnWriter& out,
                                    std::size_t row) override {
    if (state_.IsNullText(text)) {
      return out.SetNull(row);
    }
    const std::string_view value = kVerbatim ? text : Decode(text);
    if (!kVerbatim && value.size() < text.size() && type_.length() > 0 && IsCut(text))
        [[unlikely]] {
      state_.NoteAltered(text, type_);
    }
    if (value.data() == text.data()) {
      out.Set(row, PointAt(value));
    } else {
      out.Set(row, value);
    }
  }

  bool AppendIdentity(std::string_view text, std::string& out) override {
    out += Decode(text);
    return !state_.IsNullText(text);
  }

 private:
  // For the text that has just been decoded.
  bool IsCut(std::string_view text) const {
    return IsCutShort(type_, HasEscapes(text) ? decoded_ : text);
  }

  bool HasEscapes(std::string_view text) const {
    const std::optional<char> escape = state_.dialect.escape;
    return escape && text.find(*escape) != std::string_view::npos;
  }

  // A prefix of `text`, or else valid until the next call.
  std::string_view Decode(std::string_view text) {
    if (type_.kind() != TypeKind::kBinary) {
      return FitText(Unescape(text), type_);
    }
    std::optional<std::string> bytes = DecodeBase64(text);
    if (!bytes || bytes->empty()) {
      return text;
    }
    decoded_ = std::move(*bytes);
    return decoded_;
  }

  std::string_view Unescape(std::string_view text) {
    if (!HasEscapes(text)) {
      return text;
    }
    decoded_.clear();
    for (std::size_t i = 0; i < text.size(); ++i) {
      char byte = text[i];
      if (byte == state_.dialect.escape && i + 1 < text.size()) {
        byte = text[++i];
        if (byte == 'n' || byte == 'r') {
          byte = byte == 'n' ? '\n' : '\r';
        }
      }
      decoded_ += byte;
    }
    return decoded_;
  }

  std::string decoded_;
};

class NestedParser : public ParserBase {
 public:
  NestedParser(const Type& type, std::size_t level, ParseState& state)
      : ParserBase(type, state), level_(level) {
    const bool map = type.kind() == TypeKind::kMap;
    for (const Field& member : (map ? type.element() : type).children()) {
      members_.push_back(ValueParser::Make(member.type, level + (map ? 2 : 1), state));
    }
  }

  void Parse(std::string_view text, ColumnWriter& out, std::size_t row) final {
    if (state_.IsNullText(text)) {
      out.SetNull(row);
    } else {
      ParseMembers(text, out, row);
    }
  }

 protected:
  using Rest = std::optional<std::string_view>;

  virtual void ParseMembers(std::string_view text, ColumnWriter& out, std::size_t row) = 0;

  std::string_view Take(Rest& rest, std::size_t levels_down = 0) const {
    const Dialect& dialect = state_.dialect;
    return TakeField(rest, dialect.separators[level_ + levels_down], dialect.escape);
  }

  // Text that is missing is NULL.
  void ParseMember(std::size_t index, Rest text, ColumnWriter& parent, std::size_t row) {
    if (text) {
      members_[index]->Parse(*text, parent.child(index), row);
    } else {
      parent.child(index).SetNull(row);
    }
  }

  std::size_t level_;
  std::vector<std::unique_ptr<ValueParser>> members_;
};

class ArrayParser final : public NestedParser {
 public:
  using NestedParser::NestedParser;

  void ParseMembers(std::string_view text, ColumnWriter& out, std::size_t row) override {
    elements_.clear();
    for (Rest rest = text; rest && !text.empty();) {
      elements_.push_back(Take(rest));
    }
    std::size_t next = out.SetList(row, elements_.size());
    for (const std::string_view element : elements_) {
      ParseMember(0, element, out, next++);
    }
  }

 private:
  std::vector<std::string_view> elements_;
};

// Drops entries whose key is NULL or has been seen.
class MapParser final : public NestedParser {
 public:
  using NestedParser::NestedParser;

  void ParseMembers(std::string_view text, ColumnWriter& out, std::size_t row) override {
    entries_.clear();
    identities_.clear();
    for (Rest rest = text; rest && !text.empty();) {
      Rest value = Take(rest);
      const std::string_view key = Take(value, 1);
      const std::size_t begin = identities_.size();
      if (members_[0]->AppendIdentity(key, identities_)) {
        entries_.push_back({key, value, begin, identities_.size() - begin});
      }
    }
    DropRepeatedKeys();
    std::size_t next = out.SetList(row, entries_.size());
    for (const Entry& entry : entries_) {
      ParseMember(0, entry.key, out.child(0), next);
      ParseMember(1, entry.value, out.child(0), next++);
    }
  }

 private:
  struct Entry {
    std::string_view key;
    Rest value;
    std::size_t identity_begin;
    std::size_t identity_size;
  };

  void DropRepeatedKeys() {
    const auto identity = [&](const Entry& entry) {
      return std::string_view(identities_).substr(entry.identity_begin, entry.identity_size);
    };
    const auto place = [](const Entry& entry) { return entry.key.data(); };
    std::ranges::sort(entries_, {},
                      [&](const Entry& entry) { return std::pair(identity(entry), place(entry)); });
    entries_.erase(std::ranges::unique(entries_, {}, identity).begin(), entries_.end());
    std::ranges::sort(entries_, {}, place);
  }

  std::vector<Entry> entries_;
  std::string identities_;
};

class StructParser final : public NestedParser {
 public:
  using NestedParser::NestedParser;

  void ParseMembers(std::string_view text, ColumnWriter& out, std::size_t row) override {
    Rest rest = text;
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const bool takes_rest = state_.dialect.last_takes_rest && i + 1 == members_.size();
      ParseMember(i, rest && !takes_rest ? Take(rest) : rest, out, row);
    }
  }
};

// The tag, a separator, and the value.
class UnionParser final : public NestedParser {
 public:
  using NestedParser::NestedParser;

  void ParseMembers(std::string_view text, ColumnWriter& out, std::size_t row) override {
    Rest value = text;
    const std::int64_t tag = ParseHiveInteger(Take(value)).value_or(-1);
    if (!value || tag < 0 || tag >= std::ssize(members_) - 1) {
      state_.Reject(text, type_);
      return out.SetNull(row);
    }
    out.child(0).SetInteger(row, tag);
    for (std::size_t i = 1; i < members_.size(); ++i) {
      ParseMember(i, std::cmp_equal(i, tag + 1) ? value : std::nullopt, out, row);
    }
  }
};

class VoidParser final : public ParserBase {
 public:
  using ParserBase::ParserBase;

  void Parse(std::string_view /*text*/, ColumnWriter& out, std::size_t row) override {
    out.SetNull(row);
  }
};

template <class T, class Read>
std::unique_ptr<ValueParser> MakeFixed(const Type& type, ParseState& state, Read read) {
  return std::make_unique<FixedParser<T, Read>>(type, state, std::move(read));
}

template <class T, class Parsed>
bool Assign(T& value, const std::optional<Parsed>& parsed) {
  value = static_cast<T>(parsed.value_or(0));
  return parsed.has_value();
}

template <class T>
bool AssignTime(T& value, const std::optional<T>& parsed, std::string_view text, const Type& type,
                ParseState& state) {
  if (parsed && (IsOddDate(text) || IsCutShort(type, text))) {
    state.NoteAltered(text, type);
  }
  return Assign(value, parsed);
}

std::unique_ptr<ValueParser> MakeTimestamp(const Type& type, ParseState& state) {
  const auto read = [&state, type](std::string_view text, Int128& value) {
    return ReadPlainTimestamp(text, value) ||
           AssignTime(value, ParseTimestamp(text, /*allow_bare_date=*/false), text, type, state);
  };
  const TimestampFormats& formats = state.dialect.timestamp_formats;
  if (formats.empty()) {
    return MakeFixed<Int128>(type, state, read);
  }
  return MakeFixed<Int128>(type, state, [&formats, read](std::string_view text, Int128& value) {
    return Assign(value, formats.Parse(text)) || read(text, value);
  });
}

template <class T>
std::unique_ptr<ValueParser> MakeInteger(const Type& type, ParseState& state) {
  return MakeFixed<T>(type, state, [&state, type](std::string_view text, T& value) {
    if (ReadPlainInteger(text, value)) [[likely]] {
      return true;
    }
    const std::optional<std::int64_t> wide = ParseHiveInteger(text);
    if (!Assign(value, wide) || value != *wide) {
      return false;
    }
    const std::size_t point = text.find('.');
    if (point < text.size() && text.find_first_not_of('0', point + 1) < text.size()) {
      state.NoteAltered(text, type);
    }
    return true;
  });
}

template <class T>
std::unique_ptr<ValueParser> MakeDecimal(const Type& type, ParseState& state) {
  return MakeFixed<T>(type, state, [&state, type](std::string_view text, T& value) {
    if (ReadPlainDecimal(text, type.precision(), type.scale(), value)) [[likely]] {
      return true;
    }
    const std::optional<Int128> parsed = ParseDecimal(text, type.precision(), type.scale());
    if (parsed && IsCutShort(type, text)) {
      state.NoteAltered(text, type);
    }
    return Assign(value, parsed);
  });
}

template <class T, auto kParse>
std::unique_ptr<ValueParser> MakeReal(const Type& type, ParseState& state) {
  return MakeFixed<T>(type, state, [&state, type](std::string_view text, T& value) {
    if (ReadPlainReal(text, value)) [[likely]] {
      return true;
    }
    const std::optional<T> parsed = kParse(text);
    if (parsed && LeavesRange(*parsed, text)) {
      state.NoteAltered(text, type);
    }
    return Assign(value, parsed);
  });
}

bool ReadBoolean(std::string_view text, bool extended, bool& value) {
  if (text.size() == 1) {
    value = text == "1" || text == "t" || text == "T";
    return extended && (value || text == "0" || text == "f" || text == "F");
  }
  constexpr std::uint64_t kLowerCase = 0x2020202020202020;
  const std::uint64_t word = LoadWord(text.data()) | kLowerCase;
  value = text.size() == 4;
  return value ? (word & kFirstBytes[4]) == LoadWord("true\0\0\0")
               : text.size() == 5 && (word & kFirstBytes[5]) == LoadWord("false\0\0");
}

}  // namespace

std::unique_ptr<ValueParser> ValueParser::Make(const Type& type, std::size_t level,
                                               ParseState& state) {
  const Dialect& dialect = state.dialect;
  switch (type.kind()) {
    case TypeKind::kVoid:
      break;
    case TypeKind::kBoolean:
      return MakeFixed<bool>(type, state, [&dialect](std::string_view text, bool& value) {
        return ReadBoolean(text, dialect.extended_booleans, value);
      });
    case TypeKind::kTinyInt:
      return MakeInteger<std::int8_t>(type, state);
    case TypeKind::kSmallInt:
      return MakeInteger<std::int16_t>(type, state);
    case TypeKind::kInt:
      return MakeInteger<std::int32_t>(type, state);
    case TypeKind::kBigInt:
      return MakeInteger<std::int64_t>(type, state);
    case TypeKind::kFloat:
      return MakeReal<float, ParseFloat>(type, state);
    case TypeKind::kDouble:
      return MakeReal<double, ParseDouble>(type, state);
    case TypeKind::kDecimal:
      return type.physical() == Physical::kInt64 ? MakeDecimal<std::int64_t>(type, state)
                                                 : MakeDecimal<Int128>(type, state);
    case TypeKind::kString:
      if (!dialect.escape) {
        return std::make_unique<StringParser<true>>(type, state);
      }
      [[fallthrough]];
    case TypeKind::kVarchar:
    case TypeKind::kChar:
    case TypeKind::kBinary:
      return std::make_unique<StringParser<false>>(type, state);
    case TypeKind::kDate:
      return MakeFixed<std::int32_t>(type, state,
                                     [&state, type](std::string_view text, std::int32_t& value) {
                                       return ReadPlainDate(text, value) ||
                                              AssignTime(value, ParseDate(text), text, type, state);
                                     });
    case TypeKind::kTimestamp:
      return MakeTimestamp(type, state);
    case TypeKind::kTimestampLocalTz:
      return MakeFixed<Int128>(type, state, [&dialect](std::string_view text, Int128& value) {
        const Value instant = CastValue(Value::String(std::string(text)), TypeKind::kString,
                                        TypeKind::kTimestampLocalTz, dialect.zone);
        value = instant.is_null() ? 0 : instant.integer();
        return !instant.is_null();
      });
    case TypeKind::kIntervalYearMonth:
      return MakeFixed<std::int32_t>(type, state, [](std::string_view text, std::int32_t& value) {
        return Assign(value, ParseYearMonthInterval(text));
      });
    case TypeKind::kIntervalDayTime:
      return MakeFixed<Int128>(type, state, [](std::string_view text, Int128& value) {
        return Assign(value, ParseDayTimeInterval(text));
      });
    case TypeKind::kArray:
      return std::make_unique<ArrayParser>(type, level, state);
    case TypeKind::kMap:
      return std::make_unique<MapParser>(type, level, state);
    case TypeKind::kStruct:
      return std::make_unique<StructParser>(type, level, state);
    case TypeKind::kUnion:
      return std::make_unique<UnionParser>(type, level, state);
  }
  return std::make_unique<VoidParser>(type, state);
}

}  // namespace skep::text
