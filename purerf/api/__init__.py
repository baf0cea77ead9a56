"""The public functions: they check what the caller gives, and hand it to `spec` and `fast`."""
