// Picking parts out of JSON and URLs.
#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/json_path.h"
#include "functions/shared_json.h"

namespace skep {
namespace {

using enum TypeKind;
using MaybeText = std::optional<Text>;

Kernel JsonPathKernel() {
  return [json = SharedJson(), last = LastUsed<JsonPath>()](Columns arguments, std::size_t rows,
                                                            ColumnWriter& out) mutable {
    json.StartBatch();
    VisitValidRows(arguments, rows, out, [&](std::size_t row) {
      const auto [document, root] = json.Parse(arguments[0].Get<Text>(row));
      if (document == nullptr) {
        return out.SetNull(row);
      }
      SetOptionalText(out, row, last.Get(arguments[1].Get<Text>(row)).Find(*document, root));
    });
  };
}

// The parts that java.net.URL finds.
class Url {
 public:
  bool Parse(Text text) {
    host_ = {};
    authority_.reset();
    user_.reset();
    const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    while (!text.empty() && (is_blank(text.front()) || is_blank(text.back()))) {
      is_blank(text.front()) ? text.remove_prefix(1) : text.remove_suffix(1);
    }
    if (!TakeProtocol(text)) {
      return false;
    }
    fragment_ = CutAfter(text, '#');
    const char* end = text.end();
    // These two have no host. A jar's is that of the URL within.
    const bool opaque = protocol_ == "jar" || protocol_ == "mailto";
    if (opaque && (protocol_ == "jar" ? text.find("!/") == Text::npos : Trim(text).empty())) {
      return false;
    }
    fragment_ = protocol_ == "mailto" ? std::nullopt : fragment_;
    query_ = CutAfter(text, '?');
    if (!opaque && text.starts_with("//") && !text.starts_with("////")) {
      authority_ = text.substr(2, FindByte(text, '/', 2) - 2);
      text.remove_prefix(2 + authority_->size());
    }
    path_ = text;
    file_ = {text.begin(), end};
    return ParseAuthority(authority_.value_or(""));
  }

  // `key` picks one parameter of the query.
  MaybeText Part(Text name, MaybeText key) const {
    if (key) {
      return name == "QUERY" && query_ ? Parameter(*query_, *key) : std::nullopt;
    }
    return name == "HOST"        ? host_
           : name == "PATH"      ? path_
           : name == "QUERY"     ? query_
           : name == "REF"       ? fragment_
           : name == "PROTOCOL"  ? protocol_
           : name == "FILE"      ? file_
           : name == "AUTHORITY" ? authority_
           : name == "USERINFO"  ? user_
                                 : MaybeText();
  }

  // Removes the first `mark` and all after it from `text`, and returns what was after it.
  [[gnu::always_inline]] static MaybeText CutAfter(Text& text, char mark) {
    const std::size_t at = FindByte(text, mark);
    if (at == Text::npos) {
      return std::nullopt;
    }
    const Text after(text.begin() + at + 1, text.end());
    text = {text.data(), at};
    return after;
  }

 private:
  bool TakeProtocol(Text& text) {
    if (text.starts_with("https:") || text.starts_with("http:")) {
      protocol_ = {text.data(), text[4] == 's' ? 5U : 4U};
    } else {
      text.remove_prefix(EqualsIgnoreCase(text.substr(0, 4), "url:") ? 4 : 0);
      const std::size_t colon = text.find(':');
      constexpr Text kProtocols[] = {"http", "https", "ftp", "file", "jar", "mailto", "netdoc"};
      const auto* protocol = std::ranges::find_if(
          kProtocols, [&](Text known) { return EqualsIgnoreCase(known, text.substr(0, colon)); });
      if (colon == Text::npos || protocol == std::end(kProtocols)) {
        return false;
      }
      protocol_ = *protocol;
    }
    text.remove_prefix(protocol_.size() + 1);
    return true;
  }

  bool ParseAuthority(Text text) {
    if (const MaybeText after = CutAfter(text, '@')) {
      if (after->find('@') != Text::npos) {
        return true;  // Java finds neither a user nor a host.
      }
      user_ = text;
      text = *after;
    }
    std::size_t end = FindByte(text, ':');
    if (text.starts_with('[')) {
      end = text.find(']') + 1;
      if (end == 0 || !IsIpv6Address(text.substr(1, end - 2))) {
        return false;
      }
    }
    host_ = text.substr(0, end);
    const Text rest = text.substr(host_.size());
    const std::int64_t port = rest.size() > 1 ? ParseInt64(rest.substr(1)).value_or(-2) : -1;
    return (rest.empty() || rest[0] == ':') && port >= -1 && port <= INT32_MAX;
  }

  static bool IsIpv6Address(Text text) {
    in6_addr address{};
    return inet_pton(AF_INET6, std::string(text.substr(0, text.find('%'))).c_str(), &address) == 1;
  }

  static MaybeText Parameter(Text query, Text key) {
    for (std::size_t start = 0; start < query.size();) {
      const std::size_t end = std::min(FindByte(query, '&', start), query.size());
      const std::size_t mark = start + key.size();
      if (mark < end && query[mark] == '=' && SameText({query.data() + start, key.size()}, key)) {
        // A name ends at the first =, so a key that has one is no name.
        return FindByte(key, '=') == Text::npos ? MaybeText(query.substr(mark + 1, end - mark - 1))
                                                : std::nullopt;
      }
      start = end + 1;
    }
    return std::nullopt;
  }

  Text protocol_;
  Text host_;
  Text path_;
  Text file_;
  MaybeText authority_;
  MaybeText user_;
  MaybeText query_;
  MaybeText fragment_;
};

BoundFunction BindParseUrl(const FunctionCall& call) {
  RequireCount(call, 2, 3);
  const auto plain = [url = Url()](Text text, Text name) mutable {
    return url.Parse(text) ? url.Part(name, std::nullopt) : std::nullopt;
  };
  const auto keyed = [url = Url()](Text text, Text name, Text key) mutable {
    return url.Parse(text) ? url.Part(name, key) : std::nullopt;
  };
  return Fixed(std::vector<Type>(call.arguments.size(), kString), kString,
               call.arguments.size() == 2 ? Strict(plain) : Strict(keyed))(call);
}

struct JsonFields {
  void StartBatch() { json.StartBatch(); }

  bool Parse(Text text) {
    parsed = json.Parse(text);
    return parsed.document != nullptr;
  }

  MaybeText Get(Text key) {
    JsonDocument& document = *parsed.document;
    const std::optional<JsonDocument::Node> member = document.Member(parsed.root, key);
    if (!member || document.IsNull(*member)) {
      return std::nullopt;
    }
    return document.AsText(*member, scratch);
  }

  SharedJson json;
  SharedJson::Parsed parsed;
  std::string scratch;
};

struct UrlFields : Url {
  void StartBatch() {}

  MaybeText Get(Text name) const {
    const MaybeText key = CutAfter(name, ':');
    return Part(name, key);
  }
};

// One row, with a column for each argument after the first. They are NULL if that does not parse.
template <class Fields>
BoundFunction BindTuple(const FunctionCall& call) {
  RequireCount(call, 2, kAnyNumber);
  std::vector<Field> columns;
  while (columns.size() + 1 < call.arguments.size()) {
    columns.push_back({fmt::format("c{}", columns.size()), kString});
  }
  auto pick = [fields = Fields()](Columns arguments, std::size_t rows, ColumnWriter& out) mutable {
    fields.StartBatch();
    for (std::size_t row = 0; row < rows; ++row) {
      const bool parsed = !arguments[0].IsNull(row) && fields.Parse(arguments[0].Get<Text>(row));
      const std::size_t element = out.SetList(row, 1);
      for (std::size_t i = 1; i < arguments.size(); ++i) {
        const bool known = parsed && !arguments[i].IsNull(row);
        SetOptionalText(out.child(0).child(i - 1), element,
                        known ? fields.Get(arguments[i].Get<Text>(row)) : std::nullopt);
      }
    }
  };
  return Fixed(std::vector<Type>(call.arguments.size(), kString),
               Type::Array(Type::Struct(std::move(columns))), std::move(pick))(call);
}

}  // namespace

void AddExtraction(Family family) {
  family.Scalar("get_json_object", "get_json_object(json, path)",
                "The value at a path such as '$.a[0].b' or '$.a[*]', as text. NULL for bad JSON.",
                Fixed({kString, kString}, kString, JsonPathKernel()));
  family.Table("json_tuple", "json_tuple(json, key, ...)",
               "One row, with the object's value for each key.", BindTuple<JsonFields>);
  family.Scalar("parse_url", "parse_url(url, part[, key])",
                "The 'HOST', 'PATH', 'QUERY', 'REF', 'PROTOCOL', 'FILE', 'AUTHORITY' or "
                "'USERINFO'; or one key's value in the query.",
                BindParseUrl);
  family.Table("parse_url_tuple", "parse_url_tuple(url, part, ...)",
               "One row, with each part of the URL. 'QUERY:key' is one key's value.",
               BindTuple<UrlFields>);
}

}  // namespace skep
