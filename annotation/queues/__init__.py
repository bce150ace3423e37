"""The kinds of question that people are asked."""
