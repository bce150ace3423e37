"""Each network's JSON as posts, the same from a file as from its API."""
