"""Generated expressions and queries, with other engines as the judges. README.md has the method."""
