"""From items to a Hugging Face dataset."""
