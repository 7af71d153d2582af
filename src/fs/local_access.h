// Who may reach local files, and how much room their disks have.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace skep {

inline constexpr std::array kAclAttributes = {"system.posix_acl_access", "system.posix_acl_default",
                                              "system.nfs4_acl"};

// As the kernel encodes it. Empty if there is none, or the file system has no such thing.
std::string ExtendedAttribute(const std::string& path, const char* name);

// Gives `path`, which this user owns, the group, mode and ACLs of `model`, and its owner if that is
// allowed. Where it cannot, only the owner keeps access. The owner can always change a directory.
void CopyAccessRules(const std::string& model, const std::string& path);

// Takes all access away from others than the owner.
void MakePrivate(const std::string& path);

// Lets their owner change all the directories of a tree, as far as this user may.
void MakeDirectoriesWritable(const std::string& path);

// Whether the two have the same group and ACL, and a mode that gives others the same.
bool HaveSameAccess(const std::string& left, const std::string& right);

// Whether everyone can enter the directory, and it has no default ACL. False for a remote one.
bool IsOpenToAll(const std::string& path);

// Whether an entry of one directory can be renamed into the other by this user.
bool CanRenameLocally(const std::string& from, const std::string& into);

struct DiskSpace {
  std::uint64_t device = 0;
  std::int64_t capacity = 0;
  std::int64_t free = 0;  // Zero too if it is about to run out of inodes.
};

// Nullopt for a path that is remote or missing, or whose disk does not say.
std::optional<DiskSpace> SpaceAt(const std::string& path);

}  // namespace skep
