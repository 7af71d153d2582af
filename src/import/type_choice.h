// Chooses each column's type: the narrowest kind that loses no value, and else STRING.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "import/conversion.h"
#include "import/profile.h"

namespace skep::importing {

// What a file's separator says about its decimal mark, when the numbers leave that open.
enum class MarkHint {
  kPoint,        // Commas separate, or it is JSON.
  kLikelyPoint,  // Tabs and the like.
  kNone,         // Semicolons, as spreadsheets write where a comma is the decimal mark.
};

class TypeChooser {
 public:
  // `profiles` are all those of the import: a column that is in doubt follows the others.
  TypeChooser(const Context& context, const std::vector<const Profile*>& profiles, MarkHint hint);

  // Tells the user what is not obvious. Throws if the values can be read in two ways.
  Conversion Choose(const std::string& name, const Profile& profile);
  // Throws if --type has named a column that Choose has not been given.
  void CheckDeclaredTypesWereUsed() const;

 private:
  // These return why the column stays a STRING, or nothing.
  std::string ChooseNumber(const Profile& profile, Conversion& conversion) const;
  std::string ChooseTime(const Profile& profile, Conversion& conversion) const;

  std::optional<char> ChooseMark(const std::string& name, const Profile& profile) const;
  std::optional<DateOrder> ChooseOrder(const std::string& name, const Profile& profile) const;
  void Infer(const Profile& profile, Conversion& conversion) const;
  void ReportAssumptions(const Profile& profile, const Conversion& conversion) const;

  const Context& context_;
  const MarkHint hint_;
  std::set<char> certain_marks_;
  std::set<DateOrder> certain_orders_;
  std::map<std::string, Type> declared_;
  std::vector<std::string> names_;
};

}  // namespace skep::importing
