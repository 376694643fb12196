"""Private. Telling a quiet vault from a broken one."""
