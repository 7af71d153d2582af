// XPath 1.0 over XML held in strings.
#include <cmath>
#include <memory>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "base/strings.h"
#include "functions/digits.h"
#include "functions/families.h"
#include "functions/java.h"
#include "functions/xml_paths.h"
#include "types/utf8.h"

namespace skep {
namespace {

using enum TypeKind;
using pugi::xml_document;
using pugi::xpath_query;
using Query = std::shared_ptr<const xpath_query>;

Query CompileQuery(Text path) {
  try {
    return std::make_shared<const xpath_query>(std::string(path).c_str());
  } catch (const pugi::xpath_exception& error) {
    ThrowInvalidArgument("xpath", fmt::format("bad path {}: {}", QuoteString(path), error.what()));
  }
}

// A path, ready to be evaluated on a document.
struct Evaluation {
  xml_document document;
  Query query;
  ByteAlphabet alphabet;
};

// The parser expands no entities of the document's own, so it never opens a file or an address.
void ParseDocument(xml_document& document, Text xml) {
  constexpr unsigned kOptions =
      pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments | pugi::parse_pi;
  const pugi::xml_parse_result parsed =
      document.load_buffer(xml.data(), xml.size(), kOptions, pugi::encoding_utf8);
  if (!parsed) {
    ThrowInvalidArgument(
        "xpath", fmt::format("bad XML at byte {}: {}", parsed.offset, parsed.description()));
  }
  if (xml.find("<!") == Text::npos) {
    return;
  }
  JoinTextNodes(document);
  if (xml.substr(0, document.document_element().offset_debug()).find("<!ENTITY") != Text::npos) {
    ThrowInvalidArgument("xpath", "the XML declares entities, which are not supported");
  }
}

using Store = void (*)(const Evaluation&, ColumnWriter&, std::size_t row);

Binder Querying(Type result, Store store) {
  auto run = [store, plain = LastUsed<Query>(), local = LastUsed<Query>()](
                 Columns arguments, std::size_t row, ColumnWriter& out) mutable {
    const auto xml = arguments[0].Get<Text>(row);
    const auto path = arguments[1].Get<Text>(row);
    if (xml.empty() || path.empty()) {
      return out.type().IsNested() ? SetTextList(out, row, {}) : out.SetNull(row);
    }
    Evaluation evaluation;
    evaluation.query = plain.Get(path, CompileQuery);
    ParseDocument(evaluation.document, xml);
    const auto compile_local = [](Text text) { return CompileQuery(MatchLocalNames(text)); };
    if (ByteAlphabet::IsNeededBy(path) &&
        (!IsAscii(xml) || !IsAscii(path) || xml.find("&#") != Text::npos)) {
      evaluation.alphabet.Encode(evaluation.document);
      evaluation.query = local.Get(evaluation.alphabet.Encode(path), compile_local);
    } else if (xml.find(':') != Text::npos) {
      evaluation.query = local.Get(path, compile_local);
    }
    store(evaluation, out, row);
  };
  return Fixed({kString, kString}, std::move(result), EachValidRow(std::move(run)));
}

// Elements have no value of their own, and are left out.
void StoreValues(const Evaluation& evaluation, ColumnWriter& out, std::size_t row) {
  if (evaluation.query->return_type() != pugi::xpath_type_node_set) {
    ThrowInvalidArgument("xpath", "the path must select nodes");
  }
  pugi::xpath_node_set nodes = evaluation.query->evaluate_node_set(evaluation.document);
  nodes.sort();
  std::vector<std::string> values;
  for (const pugi::xpath_node& node : nodes) {
    if (!node.attribute().empty()) {
      values.push_back(evaluation.alphabet.Decode(node.attribute().value()));
    } else if (node.node().type() > pugi::node_element) {
      values.push_back(evaluation.alphabet.Decode(node.node().value()));
    }
  }
  SetTextList(out, row, std::vector<Text>(values.begin(), values.end()));
}

// pugixml would show only 15 digits of a number.
void StoreText(const Evaluation& evaluation, ColumnWriter& out, std::size_t row) {
  const auto& [document, query, alphabet] = evaluation;
  const bool is_number = query->return_type() == pugi::xpath_type_number;
  const double value = is_number ? query->evaluate_number(document) : 0;
  if (value == 0 || !std::isfinite(value)) {
    return out.Set(row, alphabet.Decode(query->evaluate_string(document)));
  }
  const Digits number = Digits::Shortest(value);
  const std::string places =
      number.Range(number.point, static_cast<int>(number.digits.size()) - number.point);
  out.Set(row,
          fmt::format("{}{}{}{}", number.negative ? "-" : "",
                      number.point > 0 ? number.Whole() : "0", places.empty() ? "" : ".", places));
}

void StoreTruth(const Evaluation& evaluation, ColumnWriter& out, std::size_t row) {
  out.Set(row, evaluation.query->evaluate_boolean(evaluation.document));
}

void StoreNumber(const Evaluation& evaluation, ColumnWriter& out, std::size_t row) {
  const double number = evaluation.query->evaluate_number(evaluation.document);
  if (out.type().IsFloating()) {
    out.SetValue(row, Value::Real(number));
  } else {
    out.SetInteger(row, out.type().kind() == kBigInt ? SaturatingCast<std::int64_t>(number)
                                                     : SaturatingCast<std::int32_t>(number));
  }
}

}  // namespace

void AddXml(Family family) {
  family.Scalar("xpath", "xpath(xml, path)", "An array of the texts and attributes that match.",
                Querying(Type::Array(kString), StoreValues));
  family.Scalar("xpath_string", "xpath_string(xml, path)", "The text of the first match.",
                Querying(kString, StoreText));
  family.Scalar("xpath_boolean", "xpath_boolean(xml, path)",
                "Whether the path is true or matches something.", Querying(kBoolean, StoreTruth));
  constexpr Text kWhole = "The path's value as a whole number, or 0.";
  family.Scalar("xpath_short", "xpath_short(xml, path)", kWhole, Querying(kSmallInt, StoreNumber));
  family.Scalar("xpath_int", "xpath_int(xml, path)", kWhole, Querying(kInt, StoreNumber));
  family.Scalar("xpath_long", "xpath_long(xml, path)", kWhole, Querying(kBigInt, StoreNumber));
  constexpr Text kReal = "The path's value as a number, or NaN.";
  family.Scalar("xpath_float", "xpath_float(xml, path)", kReal, Querying(kFloat, StoreNumber));
  family.Scalar("xpath_double xpath_number", "xpath_double(xml, path)", kReal,
                Querying(kDouble, StoreNumber));
}

}  // namespace skep
