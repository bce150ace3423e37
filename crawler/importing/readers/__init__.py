"""One reader for each kind of format. Each turns an input file into arrivals, skips and faults."""
