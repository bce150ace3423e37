"""Files that a curator already has, read into items."""
