"""What lies between a user and `modeling`: their files as rows, and results as tables and pages."""
