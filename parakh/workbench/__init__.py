"""What a curator does with a corpus: find its rows, see why they are there, and change many at once."""
