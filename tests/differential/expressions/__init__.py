"""Calls of every function and operator, judged by Hive 3.1.3."""
