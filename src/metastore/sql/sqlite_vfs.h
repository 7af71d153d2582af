// How the metastore's SQLite reaches its files.
//
// SQLite's usual locks belong to the process, which loses them all when it closes any descriptor of
// the file, as it does when it copies the warehouse. Another process then takes itself for the last
// user and deletes the live log. These belong to the connection instead. A read-only connection
// also creates no file, so it needs neither permission to write nor free space.
//
// Only connections that name this VFS use it, so the host's own databases are not affected.
#pragma once

struct sqlite3;

namespace skep::sqlite {

// For sqlite3_open_v2. Registers the VFS on first use.
const char* VfsName();

// Whether a read-only connection must be opened again, and its last query repeated, because a
// writer has come since it was opened.
bool IsOutdated(sqlite3* connection);

}  // namespace skep::sqlite
