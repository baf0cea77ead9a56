"""The adapters of the libraries that purerf ships none for. Run each from the top folder."""
