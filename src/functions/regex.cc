#include "functions/regex.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <string>
#include <vector>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/format.h>
#include <pcre2.h>

#include "base/strings.h"
#include "functions/regex_syntax.h"
#include "skep/error.h"
#include "types/utf8.h"

namespace skep {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string DescribeError(int code) {
  PCRE2_UCHAR message[256] = {};
  pcre2_get_error_message(code, message, sizeof message);
  return reinterpret_cast<const char*>(message);
}

Owned<pcre2_code> CompileTranslation(std::string_view translation, std::string_view source) {
  const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                             pcre2_compile_context_free);
  pcre2_set_newline(context.get(), PCRE2_NEWLINE_LF);
  pcre2_set_max_varlookbehind(context.get(), UINT16_MAX);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translation.data()), translation.size(), PCRE2_UTF,
                    &error, &offset, context.get()),
      pcre2_code_free);
  if (!code) {
    ThrowBadRegex(source, DescribeError(error));
  }
  return code;
}

bool HasWideLineEnd(std::string_view text) {
  return std::ranges::any_of(std::array{"\u0085", "\u2028", "\u2029"}, [&](std::string_view end) {
    // The last byte is rarer than the first.
    for (std::size_t at = 0; (at = text.find(end.back(), at)) != std::string_view::npos;) {
      if (text.substr(0, ++at).ends_with(end)) {
        return true;
      }
    }
    return false;
  });
}

// A copy of some text with U+FFFD for each sequence that is not UTF-8.
class RepairedText {
 public:
  std::string_view Repair(std::string_view text) {
    copy_.clear();
    marks_.clear();
    for (std::size_t at = 0; at < text.size();) {
      const std::string_view character = FirstSequence(text.substr(at));
      at += character.size();
      if (CodePointOf(character)) {
        copy_ += character;
      } else {
        copy_ += kReplacementCharacter;
        marks_.push_back({copy_.size(), at});
      }
    }
    return copy_;
  }

  std::size_t OriginalOffset(std::size_t offset) const {
    const auto after = std::ranges::upper_bound(marks_, offset, {}, &Mark::in_copy);
    return after == marks_.begin() ? offset : after[-1].in_original + offset - after[-1].in_copy;
  }

 private:
  struct Mark {
    std::size_t in_copy;
    std::size_t in_original;
  };

  // The first byte, and as many of the continuation bytes after it as it calls for.
  static std::string_view FirstSequence(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t size = lead < 0xC2 || lead > 0xF4 ? 1 : std::countl_one(lead);
    return size == 1 ? text.substr(0, 1) : FirstCharacters(text.substr(0, size), 1);
  }

  std::string copy_;
  std::vector<Mark> marks_;  // The end of each replacement.
};

}  // namespace

struct Regex::Pattern {
  explicit Pattern(std::string_view pattern) : source(pattern), translated(TranslateRegex(source)) {
    Code(/*general=*/false, /*not_at_offset=*/false);
  }

  // Most forms are never needed, so each is compiled when it first is.
  const pcre2_code* Code(bool general, bool not_at_offset) const {
    Form& form = forms[general ? 1 : 0][not_at_offset ? 1 : 0];
    const std::lock_guard lock(mutex);
    if (!form.code) {
      const std::string& text = general ? translated.general : translated.quick;
      form.code = CompileTranslation(not_at_offset ? "(?!\\G)(?:" + text + ")" : text, source);
      if (!translated.needs_interpreter) {
        pcre2_jit_compile(form.code.get(), PCRE2_JIT_COMPLETE);  // Without, it is only slower.
      }
    }
    return form.code.get();
  }

  struct Form {
    Owned<pcre2_code> code{nullptr, pcre2_code_free};
  };

  std::string source;
  TranslatedRegex translated;
  mutable std::mutex mutex;
  mutable Form forms[2][2];
};

struct Regex::Matcher {
  // Each repetition of a group takes stack, and the default is only 32 kB.
  static constexpr std::size_t kLargestStack = std::size_t{64} << 20;
  // A few seconds' worth, since a match cannot be cancelled. Java has no limit, and the default is
  // reached by a few (.*) on a short line that does not match.
  static constexpr std::uint32_t kMostSteps = 1'000'000'000;

  explicit Matcher(int groups)
      : data(pcre2_match_data_create(groups + 1, nullptr), pcre2_match_data_free) {
    if (!data || !context) {
      throw std::bad_alloc();
    }
    pcre2_set_match_limit(context.get(), kMostSteps);
    bounds = pcre2_get_ovector_pointer(data.get());
  }

  const PCRE2_SIZE* Bounds(int group) const { return bounds + 2 * group; }

  Owned<pcre2_match_data> data;
  const PCRE2_SIZE* bounds = nullptr;
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
  Owned<pcre2_jit_stack> stack{nullptr, pcre2_jit_stack_free};
  const pcre2_code* codes[2][2] = {};  // The pattern's, without its lock.

  std::string_view subject;  // The text, or its repaired copy.
  bool general = false;      // Whether the subject needs the general translation.
  RepairedText repaired;
};

Regex::Regex(std::string_view pattern)
    : pattern_(std::make_shared<const Pattern>(pattern)),
      matcher_(std::make_unique<Matcher>(group_count())) {}

Regex::Regex(const Regex& other)
    : pattern_(other.pattern_), matcher_(std::make_unique<Matcher>(group_count())) {}

Regex::~Regex() = default;

bool Regex::Find(std::string_view text) {
  const TranslatedRegex& translated = pattern_->translated;
  if (translated.looks_far_behind && CountCharacters(text) > translated.kLongestLookbehind) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("the regular expression {} cannot look behind in text of more than {}",
                            QuoteString(pattern_->source),
                            Counted(translated.kLongestLookbehind, "character")),
                "Give the repetition in the lookbehind a bound, such as {0,100}.");
  }
  text_ = text.data() != nullptr ? text : "";
  const bool ascii = IsAscii(text_);
  matcher_->subject = ascii || IsValidUtf8(text_) ? text_ : matcher_->repaired.Repair(text_);
  matcher_->general = (translated.minds_word_edges && !ascii) ||
                      (translated.minds_line_ends && (text_.find('\r') != std::string_view::npos ||
                                                      (!ascii && HasWideLineEnd(text_))));
  return FindFrom(0, false);
}

// After an empty match Java moves on by a character, but \G stays where it was.
bool Regex::FindNext() {
  const std::string_view subject = matcher_->subject;
  const std::size_t end = matcher_->Bounds(0)[1];
  if (matcher_->Bounds(0)[0] != end) {
    return FindFrom(end, false);
  }
  if (end == subject.size()) {
    return false;
  }
  return pattern_->translated.continues_last_match
             ? FindFrom(end, true)
             : FindFrom(end + FirstCharacters(subject.substr(end), 1).size(), false);
}

bool Regex::FindFrom(std::size_t offset, bool not_at_offset) {
  Matcher& matcher = *matcher_;
  const pcre2_code*& code = matcher.codes[matcher.general ? 1 : 0][not_at_offset ? 1 : 0];
  if (code == nullptr) {
    code = pattern_->Code(matcher.general, not_at_offset);
  }
  const auto match_with = [&](auto function) {
    return function(code, reinterpret_cast<PCRE2_SPTR>(matcher.subject.data()),
                    matcher.subject.size(), offset, PCRE2_NO_UTF_CHECK, matcher.data.get(),
                    matcher.context.get());
  };
  int status = match_with(pcre2_jit_match);   // It skips the checks of its arguments.
  if (status == PCRE2_ERROR_JIT_BADOPTION) {  // The pattern has no machine code.
    status = match_with(pcre2_match);
  }
  if (status == PCRE2_ERROR_JIT_STACKLIMIT && !matcher.stack) {
    matcher.stack.reset(pcre2_jit_stack_create(1 << 20, Matcher::kLargestStack, nullptr));
    if (matcher.stack) {
      pcre2_jit_stack_assign(matcher.context.get(), nullptr, matcher.stack.get());
      return FindFrom(offset, not_at_offset);
    }
  }
  if (status < 0 && status != PCRE2_ERROR_NOMATCH) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("cannot match the regular expression {}: {}",
                            QuoteString(pattern_->source), DescribeError(status)),
                "Simplify the pattern; nested repetition can take too long.");
  }
  return status >= 0;
}

bool Regex::IsEmpty() const {
  return pattern_->source.empty();
}

int Regex::group_count() const {
  return pattern_->translated.group_count;
}

std::optional<int> Regex::GroupNumber(std::string_view name) const {
  const auto& numbers = pattern_->translated.group_numbers;
  const auto found = numbers.find(name);
  return found != numbers.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::string_view> Regex::Group(int number) const {
  std::size_t begin = matcher_->Bounds(number)[0];
  std::size_t end = matcher_->Bounds(number)[1];
  if (begin == PCRE2_UNSET) {
    return std::nullopt;
  }
  if (matcher_->subject.data() != text_.data()) {
    begin = matcher_->repaired.OriginalOffset(begin);
    end = matcher_->repaired.OriginalOffset(end);
  }
  return text_.substr(begin, end - begin);
}

}  // namespace skep
