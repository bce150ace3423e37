"""From items to better items: cleaning, language, pictures, duplicates, labels and splits."""
