// What source.h does for each kind of text. All of these take files that are not empty.
#pragma once

#include "import/source.h"

namespace skep::importing {

inline constexpr std::size_t kMostColumns = 10'000;

std::unique_ptr<RowSource> OpenCsv(const Context& context, const Listing& files);
std::unique_ptr<RowSource> OpenJson(const Context& context, const Listing& files);

inline constexpr std::string_view kHiveNullText = "\\N";

// Changes the options so that CSV is read exactly as a table would read it in place.
ImportOptions InPlaceOptions(ImportOptions options);

TextDescription DescribeCsv(const Context& context, const Listing& files);
TextDescription DescribeJson(const Context& context, const Listing& files);

}  // namespace skep::importing
