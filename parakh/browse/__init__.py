"""`parakh browse`: the workbench as web pages, on this machine alone."""
