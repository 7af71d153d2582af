// Commands whose text is not SQL: SET, RESET, dfs, SOURCE, ADD JAR and its kin, and "!".
// They hold paths and values, so "/*" starts no comment in them, "--" starts one only after white
// space, and a quote counts only if it is outside a word and is closed on its line.
#pragma once

#include <cstddef>
#include <string_view>

#include "hiveql/ast_statement.h"
#include "skep/script.h"

namespace skep::hiveql {

// In all of these, `command` starts at the first word.
bool IsRawCommand(std::string_view command);

// The length of the comment, quotation, escaped semicolon or single byte at `offset`.
std::size_t RawPieceLength(std::string_view command, std::size_t offset);

RawCommand ReadRawCommand(std::string_view command);

// `command` must be a raw command. SOURCE and "!" come back as Unsupported.
ast::Statement ParseRawCommand(std::string_view command, Position position);

}  // namespace skep::hiveql
