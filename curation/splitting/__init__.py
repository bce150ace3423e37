"""Groups, and the split that each lies in."""
