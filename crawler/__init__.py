"""From the outside world to items: sources, policy, spiders, extraction and importers."""
