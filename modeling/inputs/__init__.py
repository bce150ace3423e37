"""What a model reads: a release's rows, and the view of them that it is shown."""
