"""Finding items by their words, their columns and what is wrong with them."""
