// Picking parts out of JSON and URLs.
#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/strings.h"
#include "functions/families.h"
#include "functions/json.h"

namespace skep {
namespace {

using enum TypeKind;
using MaybeText = std::optional<Text>;

// Follows paths such as $.store.book[*].title.
class JsonPathReader {
 public:
  bool operator()(std::string& out, Text json, Text path) {
    if (!path.starts_with('$') || !document_.Parse(json)) {
      return false;
    }
    const bool takes_array = path == "$" || path.starts_with("$[") || path.starts_with("$.[");
    if (!document_.IsObject(kRoot) && !(takes_array && document_.IsArray(kRoot))) {
      return false;
    }
    nodes_.assign(1, kRoot);
    gathered_ = false;
    for (path.remove_prefix(path.starts_with("$.[") ? 2 : 1); !path.empty();) {
      if (!(path[0] == '.' ? TakeKey(path) : TakeIndexes(path)) || nodes_.empty()) {
        return false;
      }
    }
    if (!gathered_) {
      document_.AppendText(out, nodes_[0]);
      return !document_.IsNull(nodes_[0]);
    }
    for (const Node node : nodes_) {
      out += out.empty() ? '[' : ',';
      document_.AppendJson(out, node);
    }
    out += ']';
    return true;
  }

 private:
  using Node = JsonDocument::Node;
  static constexpr Node kRoot = JsonDocument::kRoot;

  // Replaces the nodes by the elements of those that are arrays: all, or the one at `index`.
  void Descend(std::optional<std::size_t> index) {
    next_.clear();
    for (const Node node : nodes_) {
      const std::size_t first = next_.size();
      if (document_.IsArray(node)) {
        document_.AppendElements(next_, node);
      }
      if (index) {
        const bool present = *index < next_.size() - first;
        if (present) {
          next_[first] = next_[first + *index];
        }
        next_.resize(first + (present ? 1 : 0));
      }
    }
    nodes_.swap(next_);
  }

  // A key applied to an array is applied to each element, and the results are gathered.
  bool TakeKey(Text& path) {
    const Text key = path.substr(1, path.find_first_of(".[", 1) - 1);
    path.remove_prefix(1 + key.size());
    if (!gathered_ && document_.IsArray(nodes_[0])) {
      Descend(std::nullopt);
      gathered_ = true;
    }
    next_.clear();
    for (const Node node : nodes_) {
      const std::optional<Node> member = document_.Member(node, key);
      if (member && gathered_ && document_.IsArray(*member)) {
        document_.AppendElements(next_, *member);
      } else if (member && !document_.IsNull(*member)) {
        next_.push_back(*member);
      }
    }
    nodes_.swap(next_);
    return !key.empty();
  }

  bool TakeIndexes(Text& path) {
    do {
      const std::size_t end = path.find(']');
      const Text inside = path.substr(1, end - 1);
      const std::optional<std::size_t> index = ParseInt64(inside);
      if (path[0] != '[' || end == Text::npos || (!index && inside != "*")) {
        return false;
      }
      path.remove_prefix(end + 1);
      if (!std::exchange(gathered_, false)) {
        Descend(index);
      } else if (index) {  // What was gathered stands for one array.
        nodes_.erase(nodes_.begin(), nodes_.begin() + std::min(*index, nodes_.size()));
        nodes_.resize(std::min<std::size_t>(nodes_.size(), 1));
      }
    } while (path.starts_with('['));
    gathered_ = nodes_.size() > 1;
    return true;
  }

  JsonDocument document_;
  std::vector<Node> nodes_;
  std::vector<Node> next_;
  bool gathered_ = false;  // Whether `nodes_` is a list of results, rather than one.
};

// The parts that java.net.URL finds.
class Url {
 public:
  bool Parse(Text text) {
    *this = {};
    const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    while (!text.empty() && (is_blank(text.front()) || is_blank(text.back()))) {
      is_blank(text.front()) ? text.remove_prefix(1) : text.remove_suffix(1);
    }
    text.remove_prefix(EqualsIgnoreCase(text.substr(0, 4), "url:") ? 4 : 0);
    const std::size_t colon = text.find(':');
    constexpr Text kProtocols[] = {"http", "https", "ftp", "file", "jar", "mailto", "netdoc"};
    const auto* protocol = std::ranges::find_if(
        kProtocols, [&](Text known) { return EqualsIgnoreCase(known, text.substr(0, colon)); });
    if (colon == Text::npos || protocol == std::end(kProtocols)) {
      return false;
    }
    protocol_ = *protocol;
    text.remove_prefix(colon + 1);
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
      authority_ = text.substr(2, text.find('/', 2) - 2);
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
    const std::pair<Text, MaybeText> parts[] = {
        {"HOST", host_},         {"PATH", path_}, {"QUERY", query_},         {"REF", fragment_},
        {"PROTOCOL", protocol_}, {"FILE", file_}, {"AUTHORITY", authority_}, {"USERINFO", user_}};
    const auto* found = std::ranges::find(parts, name, &std::pair<Text, MaybeText>::first);
    return found != std::end(parts) ? found->second : std::nullopt;
  }

  // Removes the first `mark` and all after it from `text`, and returns what was after it.
  static MaybeText CutAfter(Text& text, char mark) {
    const std::size_t at = text.find(mark);
    const MaybeText after = at == Text::npos ? MaybeText() : text.substr(at + 1);
    text = text.substr(0, at);
    return after;
  }

 private:
  bool ParseAuthority(Text text) {
    if (const MaybeText after = CutAfter(text, '@')) {
      if (after->find('@') != Text::npos) {
        return true;  // Java finds neither a user nor a host.
      }
      user_ = text;
      text = *after;
    }
    std::size_t end = text.find(':');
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
    for (MaybeText rest = query; rest;) {
      Text name = *rest;
      rest = CutAfter(name, '&');
      if (const MaybeText value = CutAfter(name, '='); value && name == key) {
        return value;
      }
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

MaybeText UrlPart(Text text, Text name, MaybeText key) {
  Url url;
  return url.Parse(text) ? url.Part(name, key) : std::nullopt;
}

BoundFunction BindParseUrl(const FunctionCall& call) {
  RequireCount(call, 2, 3);
  const auto plain = [](Text url, Text name) { return UrlPart(url, name, std::nullopt); };
  const auto keyed = [](Text url, Text name, Text key) { return UrlPart(url, name, key); };
  return Fixed(std::vector<Type>(call.arguments.size(), kString), kString,
               call.arguments.size() == 2 ? Strict(plain) : Strict(keyed))(call);
}

struct JsonFields {
  bool Parse(Text json) { return document.Parse(json); }

  MaybeText Get(Text key) {
    const std::optional<JsonDocument::Node> member = document.Member(JsonDocument::kRoot, key);
    if (!member || document.IsNull(*member)) {
      return std::nullopt;
    }
    text.clear();
    document.AppendText(text, *member);
    return text;
  }

  JsonDocument document;
  std::string text;
};

struct UrlFields : Url {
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
  auto pick = [fields = Fields()](Columns arguments, std::size_t row, ColumnWriter& out) mutable {
    const bool parsed = !arguments[0].IsNull(row) && fields.Parse(arguments[0].Get<Text>(row));
    const std::size_t element = out.SetList(row, 1);
    for (std::size_t i = 1; i < arguments.size(); ++i) {
      const bool known = parsed && !arguments[i].IsNull(row);
      SetOptionalText(out.child(0).child(i - 1), element,
                      known ? fields.Get(arguments[i].Get<Text>(row)) : std::nullopt);
    }
  };
  return Fixed(std::vector<Type>(call.arguments.size(), kString),
               Type::Array(Type::Struct(std::move(columns))), EachRow(std::move(pick)))(call);
}

}  // namespace

void AddExtraction(Family family) {
  family.Scalar("get_json_object", "get_json_object(json, path)",
                "The value at a path such as '$.a[0].b' or '$.a[*]', as text. NULL for bad JSON.",
                Fixed({kString, kString}, kString, Strict(JsonPathReader())));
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
