"""Tells a claim from the debunk, the byline and the section name that come with it."""
