"""The laws found no fault in it."""
