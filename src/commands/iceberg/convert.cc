#include "commands/iceberg/commands.h"
namespace skep {
void Alter(Statement&, const ast::AlterTable&, const ast::alter::ConvertToIceberg&) {}
}  // namespace skep
