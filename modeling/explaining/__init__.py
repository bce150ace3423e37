"""Why a detector said what it said, and how far that account can be trusted."""
