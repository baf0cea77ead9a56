"""Tables in, and models in and out."""
