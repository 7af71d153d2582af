// LIKE, and the functions that take a regular expression.
#include <unordered_map>

#include <fmt/format.h>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/regex.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;

class LikePattern {
 public:
  explicit LikePattern(Text pattern) : pieces_(1) {
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      const bool escape = pattern[i] == '\\' && i + 1 < pattern.size() &&
                          (pattern[i + 1] == '%' || pattern[i + 1] == '_');
      if (escape) {
        pieces_.back().back() += pattern[++i];
      } else if (pattern[i] == '%') {
        pieces_.emplace_back();
      } else if (pattern[i] == '_') {
        pieces_.back().emplace_back();
      } else {
        pieces_.back().back() += pattern[i];
      }
    }
  }

  bool Matches(Text text) const {
    if (!TakePrefix(pieces_.front(), text)) {
      return false;
    }
    if (pieces_.size() == 1) {
      return text.empty();
    }
    for (std::size_t i = 1; i + 1 < pieces_.size(); ++i) {
      if (!TakeThroughFirst(pieces_[i], text)) {
        return false;
      }
    }
    return IsSuffix(pieces_.back(), text);
  }

 private:
  // What lies between two % signs: literals, with one character of any kind between each two.
  struct Piece : std::vector<std::string> {
    Piece() : vector(1) {}
  };

  static bool TakePrefix(const Piece& piece, Text& text) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      if (i > 0) {
        if (text.empty()) {
          return false;
        }
        text.remove_prefix(FirstCharacters(text, 1).size());
      }
      if (!SameText(text.substr(0, piece[i].size()), piece[i])) {
        return false;
      }
      text.remove_prefix(piece[i].size());
    }
    return true;
  }

  static bool TakeThroughFirst(const Piece& piece, Text& text) {
    for (std::size_t at = 0; (at = FindText(text, piece[0], at)) != Text::npos;) {
      if (piece.size() == 1) {
        text.remove_prefix(at + piece[0].size());
        return true;
      }
      if (Text rest = text.substr(at); TakePrefix(piece, rest)) {
        text = rest;
        return true;
      }
      at += std::max<std::size_t>(1, FirstCharacters(text.substr(at), 1).size());
    }
    return false;
  }

  static bool EndsWith(Text text, Text end) {
    return text.size() >= end.size() && SameText({text.end() - end.size(), end.size()}, end);
  }

  static bool IsSuffix(const Piece& piece, Text text) {
    for (std::size_t i = piece.size() - 1; EndsWith(text, piece[i]); --i) {
      text.remove_suffix(piece[i].size());
      if (i == 0 || text.empty()) {
        return i == 0;
      }
      text.remove_suffix(LastCharacters(text, 1).size());
    }
    return false;
  }

  std::vector<Piece> pieces_;
};

// Compiles a constant pattern once, and others whenever they change. A bad constant is reported
// before the query runs.
template <class Pattern, class Test>
Binder Matching(Test test) {
  return [test](const FunctionCall& call) {
    RequireCount(call, 2, 2);
    if (const Value pattern =
            call.arguments[1].constant ? RequireConstant(call, 1, kString) : Value();
        !pattern.is_null()) {
      auto fixed = [test, compiled = Pattern(pattern.string())](Text text) mutable {
        return test(compiled, text);
      };
      return Fixed({kString, kString}, kBoolean, Strict(std::move(fixed)))(call);
    }
    auto varying = [test, last = LastUsed<Pattern>()](Text text, Text pattern) mutable {
      return test(last.Get(pattern), text);
    };
    return Fixed({kString, kString}, kBoolean, Strict(std::move(varying)))(call);
  };
}

// Reads the group's number or {name} that follows a $, and removes it from `replacement`.
int TakeGroupReference(const Regex& regex, Text& replacement) {
  const auto at_digit = [&] { return !replacement.empty() && IsDigit(replacement[0]); };
  std::optional<int> group;
  if (const std::size_t end = replacement.find('}');
      replacement.starts_with('{') && end != Text::npos) {
    group = regex.GroupNumber(replacement.substr(1, end - 1));
    replacement.remove_prefix(end + 1);
  } else {
    while (at_digit() && group.value_or(0) * 10 + replacement[0] - '0' <= regex.group_count()) {
      group = group.value_or(0) * 10 + replacement[0] - '0';
      replacement.remove_prefix(1);
    }
  }
  if (!group) {
    ThrowInvalidArgument("regexp_replace", "a $ in the replacement names no group of the pattern");
  }
  return *group;
}

void AppendReplacement(TextBuffer& out, const Regex& regex, Text replacement) {
  while (!replacement.empty()) {
    const char c = replacement[0];
    replacement.remove_prefix(1);
    if (c == '$') {
      out += regex.Group(TakeGroupReference(regex, replacement)).value_or("");
    } else if (c != '\\') {
      out += c;
    } else if (replacement.empty()) {
      ThrowInvalidArgument("regexp_replace", "the replacement ends with a lone backslash");
    } else {
      out += replacement[0];
      replacement.remove_prefix(1);
    }
  }
}

Kernel ReplaceKernel() {
  return Strict([last = LastUsed<Regex>()](TextBuffer& out, Text text, Text pattern,
                                           Text replacement) mutable {
    Regex& regex = last.Get(pattern);
    const char* copied = text.begin();
    for (bool found = regex.Find(text); found; found = regex.FindNext()) {
      const Text match = *regex.Group(0);
      out += Text(copied, match.begin());
      AppendReplacement(out, regex, replacement);
      copied = match.end();
    }
    out += Text(copied, text.end());
  });
}

Kernel ExtractKernel() {
  return Strict([last = LastUsed<Regex>()](Text text, Text pattern,
                                           std::int32_t group) mutable -> std::optional<Text> {
    Regex& regex = last.Get(pattern);
    if (!regex.Find(text)) {
      return "";
    }
    if (group < 0 || group > regex.group_count()) {
      ThrowInvalidArgument("regexp_extract", fmt::format("the pattern has no group {}", group));
    }
    return regex.Group(group);
  });
}

// Java's String.split, with a short cut for a separator that is plain text.
class Splitter {
 public:
  explicit Splitter(Text pattern) : literal_(pattern) {
    constexpr Text kSpecial = ".$|()[{^?*+\\";
    if (pattern.size() == 2 && pattern[0] == '\\' && kSpecial.find(pattern[1]) != Text::npos) {
      literal_.erase(0, 1);
    } else if (pattern.empty() || pattern.find_first_of(kSpecial) != Text::npos) {
      regex_.emplace(pattern);
    }
  }

  // At most `limit` parts, which last until the next call. The limit is at least 2.
  std::vector<Text>& Split(Text text, std::size_t limit = kAnyNumber) {
    parts_.clear();
    std::size_t start = 0;
    if (regex_) {
      for (bool found = regex_->Find(text); found && parts_.size() + 1 < limit;
           found = regex_->FindNext()) {
        const Text match = *regex_->Group(0);
        if (match.end() != text.begin()) {
          parts_.emplace_back(text.begin() + start, match.begin());
          start = match.end() - text.begin();
        }
      }
    } else {
      VisitOccurrences(text, literal_, 0, [&](std::size_t at) {
        if (at >= start) {
          parts_.emplace_back(text.data() + start, at - start);
          start = at + literal_.size();
        }
        return parts_.size() + 1 < limit;
      });
    }
    parts_.emplace_back(text.data() + start, text.size() - start);
    return parts_;
  }

 private:
  std::string literal_;
  std::optional<Regex> regex_;
  std::vector<Text> parts_;
};

Kernel SplitKernel() {
  return EachValidRow(
      [last = LastUsed<Splitter>()](Columns arguments, std::size_t row, ColumnWriter& out) mutable {
        Splitter& splitter = last.Get(arguments[1].Get<Text>(row));
        SetTextList(out, row, splitter.Split(arguments[0].Get<Text>(row)));
      });
}

// Keeps the keys in the order in which they first come, each with its last value.
class TextToMap {
 public:
  void operator()(Columns arguments, std::size_t row, ColumnWriter& out) {
    const auto delimiter = [&](std::size_t index, Text usual) {
      return arguments[index].IsNull(row) ? usual : arguments[index].Get<Text>(row);
    };
    entries_.clear();
    if (!places_.empty()) {
      places_ = Places();
    }
    if (!arguments[0].IsNull(row)) {
      const auto text = arguments[0].Get<Text>(row);
      std::vector<Text>& pairs = outer_.Get(delimiter(1, ",")).Split(text);
      while (!text.empty() && !pairs.empty() && pairs.back().empty()) {
        pairs.pop_back();
      }
      for (const Text pair : pairs) {
        const std::vector<Text>& sides = inner_.Get(delimiter(2, ":")).Split(pair, 2);
        EntryFor(sides[0], pairs.size()).second =
            sides.size() > 1 ? std::optional(sides[1]) : std::nullopt;
      }
    }
    std::size_t element = out.SetList(row, entries_.size());
    for (const auto& [key, value] : entries_) {
      out.child(0).child(0).Set(element, key);
      SetOptionalText(out.child(0).child(1), element++, value);
    }
  }

 private:
  using Entry = std::pair<Text, std::optional<Text>>;
  using Places = std::unordered_map<Text, std::size_t>;

  Entry& EntryFor(Text key, std::size_t pair_count) {
    constexpr std::size_t kMostToScan = 64;
    const auto has_key = [key](const Entry& entry) { return SameText(entry.first, key); };
    const std::size_t place = pair_count <= kMostToScan
                                  ? std::ranges::find_if(entries_, has_key) - entries_.begin()
                                  : places_.try_emplace(key, entries_.size()).first->second;
    return place < entries_.size() ? entries_[place] : entries_.emplace_back(key, std::nullopt);
  }

  LastUsed<Splitter> outer_;
  LastUsed<Splitter> inner_;
  std::vector<Entry> entries_;
  Places places_;
};

}  // namespace

void AddPatterns(Family family) {
  family.Scalar(
      "like", "text LIKE pattern",
      "Whether all of text matches. In the pattern, % is any text and _ is one character.",
      Matching<LikePattern>([](LikePattern& like, Text text) { return like.Matches(text); }));
  family.Scalar("rlike regexp", "text RLIKE regex",
                "Whether some part of text matches. An empty regex matches nothing.",
                Matching<Regex>(
                    [](Regex& regex, Text text) { return !regex.IsEmpty() && regex.Find(text); }));
  family.Scalar("regexp_replace", "regexp_replace(text, regex, replacement)",
                "Replaces every match. In the replacement, $1 is the first group.",
                Fixed({kString, kString, kString}, kString, ReplaceKernel()));
  family.Scalar("regexp_extract", "regexp_extract(text, regex[, group])",
                "A group of the first match, by default the first. Empty if nothing matches.",
                Fixed({kString, kString, kInt}, kString, ExtractKernel(), {Value::Integer(1)}));
  family.Scalar("split", "split(text, regex)", "An array of the parts between matches.",
                Fixed({kString, kString}, Type::Array(kString), SplitKernel()));
  family.Scalar("str_to_map", "str_to_map(text[, between_pairs[, within_pair]])",
                "Splits text into a map at two regular expressions, by default ',' and ':'. NULL "
                "gives an empty map.",
                Fixed({kString, kString, kString}, Type::Map(kString, kString),
                      EachRow(TextToMap()), {Value::String(","), Value::String(":")}));
}

}  // namespace skep
